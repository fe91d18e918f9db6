//! Copying a rectangle of the input into a block, standardizing it on the way.

use super::memory::Ahead;
use super::simd::{inlined, vectorized};
use crate::matrix::{Mut, Real, Ref};

/// Entry `(i, j)` becomes `((entry − origin[j]) − rest[j]) · scale[j] · roots[i]`.
#[derive(Clone, Copy)]
pub(super) struct Conversion<'a> {
    pub(super) origin: &'a [f64],
    pub(super) rest: &'a [f64],
    pub(super) scale: &'a [f64],
    pub(super) roots: &'a [f64],
    pub(super) ahead: Ahead,
}

/// Entries converted together: one cache line of `f64`.
const RUN: usize = 8;
/// Entries of a line done before the next line, so that the shifts and scales stay in cache.
const STRETCH: usize = 512;

#[inline(always)]
fn standardize(value: f64, [origin, rest, scale]: [f64; 3], root: f64) -> f64 {
    ((value - origin) - rest) * scale * root
}

impl Conversion<'_> {
    #[inline(always)]
    pub(super) fn entry(self, i: usize, j: usize, value: f64) -> f64 {
        standardize(value, [self.origin[j], self.rest[j], self.scale[j]], self.roots[i])
    }

    /// `out` must have contiguous rows or columns; `source` may have any stride.
    pub(super) fn copy<S: Real, T: Real>(self, source: Ref<S>, out: Mut<T>) {
        let Self { origin, rest, scale, roots, ahead } = self;
        let (rows, cols) = source.shape();
        assert!(out.shape() == (rows, cols) && roots.len() == rows);
        assert!(origin.len() == cols && rest.len() == cols && scale.len() == cols);
        // SAFETY: `copy_lines` asks only for columns of `source`, and there is an entry for each.
        let column = move |j: usize| unsafe {
            [*origin.get_unchecked(j), *rest.get_unchecked(j), *scale.get_unchecked(j)]
        };
        // SAFETY: likewise for its rows.
        let root = move |i: usize| unsafe { *roots.get_unchecked(i) };
        vectorized(
            #[inline(always)]
            move || {
                if out.row_stride() == 1 {
                    copy_lines(source, out, ahead, column, root, standardize);
                } else {
                    let rule = |value, root, column| standardize(value, column, root);
                    copy_lines(source.transpose(), out.transpose_mut(), ahead, root, column, rule);
                }
            },
        );
    }
}

/// Writes `rule(entry, of_line(line), of_place(place))` to the contiguous columns of `out`, which
/// are called lines here.
#[inline(always)]
fn copy_lines<S: Real, T: Real, L: Copy, P: Copy>(
    source: Ref<S>,
    out: Mut<T>,
    ahead: Ahead,
    of_line: impl Fn(usize) -> L,
    of_place: impl Fn(usize) -> P,
    rule: impl Fn(f64, L, P) -> f64,
) {
    assert!(out.row_stride() == 1 && out.shape() == source.shape());
    let (length, lines) = source.shape();
    let (step, line_step, out_step) = (source.row_stride(), source.col_stride(), out.col_stride());
    let (source, out) = (source.as_ptr(), out.as_ptr_mut());
    let starts = |line: usize| {
        let line = line as isize;
        (source.wrapping_offset(line * line_step), out.wrapping_offset(line * out_step))
    };
    let convert = |value: S, line: L, place: P| T::from_f64(rule(value.to_f64(), line, place));
    let whole = if step == 1 { 0 } else { length / RUN * RUN };
    let mut prefetcher = ahead.spread_over(whole / RUN * lines);
    #[cfg(target_arch = "x86_64")]
    let in_squares =
        line_step == 1 && lines >= RUN && matches!(super::simd::arch(), pulp::Arch::V4(_));
    // SAFETY: both matrices are `length × lines`, and every place and line is below those. Squares
    // are read only with AVX-512.
    unsafe {
        // Crossing the source a few places at a time reads each of its cache lines only once.
        for first in (0..whole).step_by(RUN) {
            let mut places = [of_place(first); RUN];
            (0..RUN).for_each(|k| places[k] = of_place(first + k));
            let mut write = inlined(
                #[inline(always)]
                |line: usize, values: [f64; RUN]| {
                    let (to, line, mut run) = (starts(line).1, of_line(line), [T::default(); RUN]);
                    for k in 0..RUN {
                        run[k] = T::from_f64(rule(values[k], line, places[k]));
                    }
                    to.add(first).cast::<[T; RUN]>().write_unaligned(run);
                    prefetcher.step();
                },
            );
            let top = |line: usize| starts(line).0.offset(first as isize * step);
            #[cfg(target_arch = "x86_64")]
            if in_squares {
                // The last square overlaps the one before it.
                for left in (0..lines).step_by(RUN).map(|left| left.min(lines - RUN)) {
                    let square = super::x86::read_transposed(top(left), step);
                    for k in 0..RUN {
                        write(left + k, square[k]);
                    }
                }
                continue;
            }
            for line in 0..lines {
                let mut values = [0.0; RUN];
                for k in 0..RUN {
                    values[k] = (*top(line).offset(k as isize * step)).to_f64();
                }
                write(line, values);
            }
        }
        for first in (whole..length).step_by(STRETCH) {
            for line in 0..lines {
                let ((from, to), line) = (starts(line), of_line(line));
                let places = first..length.min(first + STRETCH);
                if step == 1 {
                    for k in places {
                        *to.add(k) = convert(*from.add(k), line, of_place(k));
                    }
                } else {
                    for k in places {
                        *to.add(k) = convert(*from.offset(k as isize * step), line, of_place(k));
                    }
                }
            }
        }
    }
}
