//! Copying a rectangle of the input into a block, standardizing it on the way.

use super::vectorized;
use crate::matrix::{Mut, Real, Ref};

/// Entry `(i, j)` becomes `((entry − origin[j]) − rest[j]) · scale[j] · roots[i]`.
#[derive(Clone, Copy)]
pub(super) struct Conversion<'a> {
    pub(super) origin: &'a [f64],
    pub(super) rest: &'a [f64],
    pub(super) scale: &'a [f64],
    pub(super) roots: &'a [f64],
}

/// Entries converted together: one cache line of `f64`.
const RUN: usize = 8;

impl Conversion<'_> {
    #[inline(always)]
    pub(super) fn entry(self, i: usize, j: usize, value: f64) -> f64 {
        ((value - self.origin[j]) - self.rest[j]) * self.scale[j] * self.roots[i]
    }

    /// `out` must have contiguous rows or columns; `source` may have any stride.
    pub(super) fn copy<S: Real, T: Real>(self, source: Ref<S>, out: Mut<T>) {
        let Self { origin, rest, scale, roots } = self;
        let (rows, cols) = source.shape();
        assert!(out.shape() == (rows, cols) && roots.len() == rows);
        assert!(origin.len() == cols && rest.len() == cols && scale.len() == cols);
        vectorized(
            #[inline(always)]
            move || {
                if out.row_stride() == 1 {
                    copy_lines(source, out, |j| {
                        let (origin, rest, scale) = (origin[j], rest[j], scale[j]);
                        // SAFETY: `i` is a row, and there is one root for each.
                        move |i, value| unsafe {
                            ((value - origin) - rest) * scale * roots.get_unchecked(i)
                        }
                    });
                } else {
                    copy_lines(source.transpose(), out.transpose_mut(), |i| {
                        let root = roots[i];
                        // SAFETY: `j` is a column, and the three slices have an entry for each.
                        move |j, value| unsafe {
                            let centred = (value - origin.get_unchecked(j)) - rest.get_unchecked(j);
                            centred * scale.get_unchecked(j) * root
                        }
                    });
                }
            },
        );
    }
}

/// Writes `rule(line)(place, source[place, line])` to each entry of the contiguous columns of `out`.
#[inline(always)]
fn copy_lines<S: Real, T: Real, F: Fn(usize, f64) -> f64>(
    source: Ref<S>,
    out: Mut<T>,
    rule: impl Fn(usize) -> F,
) {
    assert!(out.row_stride() == 1 && out.shape() == source.shape());
    let (length, lines) = source.shape();
    let (step, line_step, out_step) = (source.row_stride(), source.col_stride(), out.col_stride());
    let (source, out) = (source.as_ptr(), out.as_ptr_mut());
    let starts = |line: usize| {
        (
            source.wrapping_offset(line as isize * line_step),
            out.wrapping_offset(line as isize * out_step),
        )
    };
    // SAFETY: both matrices are `length × lines`, and every place and line is below those.
    unsafe {
        if step == 1 {
            for line in 0..lines {
                let ((from, to), rule) = (starts(line), rule(line));
                for place in 0..length {
                    *to.add(place) = T::from_f64(rule(place, (*from.add(place)).to_f64()));
                }
            }
            return;
        }
        // Crossing the source a few places at a time reads each of its cache lines only once.
        let whole = length / RUN * RUN;
        for first in (0..whole).step_by(RUN) {
            for line in 0..lines {
                let ((from, to), rule) = (starts(line), rule(line));
                let mut run = [T::default(); RUN];
                for (place, entry) in (first..).zip(&mut run) {
                    let value = *from.offset(place as isize * step);
                    *entry = T::from_f64(rule(place, value.to_f64()));
                }
                to.add(first).cast::<[T; RUN]>().write_unaligned(run);
            }
        }
        for line in 0..lines {
            let ((from, to), rule) = (starts(line), rule(line));
            for place in whole..length {
                let value = *from.offset(place as isize * step);
                *to.add(place) = T::from_f64(rule(place, value.to_f64()));
            }
        }
    }
}
