//! `(x − origin) · map` in `f64` for a map with few columns, reading `x` where it lies. Copying a
//! block first would take longer than the product.

use std::array::from_fn;

use faer::prelude::ReborrowMut;
use pulp::{Simd, WithSimd};

use super::lane::Lane;
use super::simd::{arch, inlined};
use crate::matrix::{Mut, Real, Ref, column, column_mut};

/// Rows or columns that are read side by side.
const GROUP: usize = 4;

/// `out += (x − origin) · map`, where `map` and `out` have contiguous columns.
pub(super) fn add_narrow_product<T: Real>(out: Mut, x: Ref<T>, origin: &[f64], map: Ref) {
    assert!(out.shape() == (x.nrows(), map.ncols()) && map.nrows() == x.ncols());
    assert!(origin.len() == x.ncols());
    arch().dispatch(Product { out, x, origin, map });
}

struct Product<'a, T> {
    out: Mut<'a>,
    x: Ref<'a, T>,
    origin: &'a [f64],
    map: Ref<'a>,
}

impl<T: Real> WithSimd for Product<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let ((rows, terms), outputs) = (self.x.shape(), self.map.ncols());
        let paired = outputs / 2 * 2;
        if self.x.col_stride() == 1 && self.x.row_stride() != 1 && terms >= S::F64_LANES {
            for top in (0..rows).step_by(GROUP) {
                for first in (0..paired).step_by(2) {
                    self.along_rows::<S, 2>(simd, top, first);
                }
                if paired < outputs {
                    self.along_rows::<S, 1>(simd, top, paired);
                }
            }
            return;
        }
        for term in (0..terms).step_by(GROUP) {
            match terms - term {
                1 => self.all_outputs::<S, 1>(term),
                2 => self.all_outputs::<S, 2>(term),
                3 => self.all_outputs::<S, 3>(term),
                _ => self.all_outputs::<S, GROUP>(term),
            }
        }
    }
}

impl<T: Real> Product<'_, T> {
    /// `J` outputs of one group of contiguous rows.
    #[inline(always)]
    fn along_rows<S: Simd, const J: usize>(&mut self, simd: S, top: usize, first: usize) {
        let (x, lanes, zero) = (self.x, S::F64_LANES, simd.splat_f64s(0.0));
        let (count, last) = (GROUP.min(x.nrows() - top), x.ncols() - lanes);
        // A group over the edge repeats the last row and drops those results.
        let start = |i: usize| (top + i.min(count - 1)) as isize * x.row_stride();
        let rows: [_; GROUP] = from_fn(|i| x.as_ptr().wrapping_offset(start(i)));
        let maps: [_; J] = from_fn(|j| column(self.map, first + j).as_ptr());
        let mut sums = [[zero; GROUP]; J];
        // SAFETY: each vector starts at or before `last`, so it lies within the row, the origin and
        // the map's column. The mask starts within the first half of its table.
        unsafe {
            let read = |from: *const f64| from.cast::<S::f64s>().read_unaligned();
            let mut add = inlined(
                #[inline(always)]
                |at: usize, mask: Option<S::f64s>| {
                    let origin = read(self.origin.as_ptr().add(at));
                    let mut factors = [zero; J];
                    for j in 0..J {
                        factors[j] = read(maps[j].add(at));
                        if let Some(mask) = mask {
                            factors[j] = simd.mul_f64s(factors[j], mask);
                        }
                    }
                    for i in 0..GROUP {
                        let mut entries = zero;
                        for lane in 0..lanes {
                            *(&raw mut entries).cast::<f64>().add(lane) =
                                (*rows[i].add(at + lane)).to_f64();
                        }
                        let entries = simd.sub_f64s(entries, origin);
                        for j in 0..J {
                            sums[j][i] = simd.mul_add_e_f64s(entries, factors[j], sums[j][i]);
                        }
                    }
                },
            );
            for vector in 0..x.ncols() / lanes {
                add(vector * lanes, None);
            }
            // The last vector overlaps the one before, and gives those entries no weight.
            static MASKS: [[f64; 8]; 2] = [[0.0; 8], [1.0; 8]];
            if let rest @ 1.. = x.ncols() % lanes {
                add(last, Some(read(MASKS.as_flattened().as_ptr().add(8 - lanes + rest))));
            }
        }
        for j in 0..J {
            let (out, totals) =
                (column_mut(self.out.rb_mut(), first + j), f64::totals(simd, sums[j]));
            match out[top..].first_chunk_mut::<GROUP>() {
                Some(out) => (0..GROUP).for_each(|i| out[i] += totals[i]),
                None => out[top..].iter_mut().zip(totals).for_each(|(out, total)| *out += total),
            }
        }
    }

    /// What `N` columns add to every output, two at a time.
    #[inline(always)]
    fn all_outputs<S: Simd, const N: usize>(&mut self, term: usize) {
        let outputs = self.map.ncols();
        for first in (0..outputs / 2 * 2).step_by(2) {
            self.down_columns::<S, N, 2>(term, first);
        }
        if outputs % 2 == 1 {
            self.down_columns::<S, N, 1>(term, outputs - 1);
        }
    }

    #[inline(always)]
    fn down_columns<S: Simd, const N: usize, const J: usize>(&mut self, term: usize, first: usize) {
        let (x, (left, right)) = (self.x, self.out.rb_mut().split_at_col_mut(first + 1));
        let (out, second) =
            (column_mut(left, first), if J == 2 { column_mut(right, 0) } else { &mut [] });
        let columns: [_; N] = from_fn(|k| x.col(term + k).as_ptr());
        let origins: [_; N] = from_fn(|k| self.origin[term + k]);
        let factors: [[_; J]; N] = from_fn(|k| from_fn(|j| self.map[(term + k, first + j)]));
        // A stride that is known when compiling lets the loop be vectorized.
        match x.row_stride() {
            1 => add_columns::<S, T, N, J>(out, second, columns, 1, origins, factors),
            stride if stride == N as isize && x.col_stride() == 1 => {
                let neighbours = from_fn(|k| columns[0].wrapping_add(k));
                add_columns::<S, T, N, J>(out, second, neighbours, N as isize, origins, factors);
            }
            stride => add_columns::<S, T, N, J>(out, second, columns, stride, origins, factors),
        }
    }
}

/// Adds to `out` and, if `J` is 2, to `second`.
#[inline(always)]
fn add_columns<S: Simd, T: Real, const N: usize, const J: usize>(
    out: &mut [f64],
    second: &mut [f64],
    columns: [*const T; N],
    stride: isize,
    origins: [f64; N],
    factors: [[f64; J]; N],
) {
    assert!(J == 1 || second.len() == out.len());
    for i in 0..out.len() {
        let mut sums = [out[i], if J == 2 { second[i] } else { 0.0 }];
        for k in 0..N {
            // SAFETY: the one caller passes columns as long as `out`, with their stride.
            let entry = unsafe { *columns[k].offset(i as isize * stride) }.to_f64() - origins[k];
            for j in 0..J {
                sums[j] = f64::scalar_multiply_add::<S>([entry, factors[k][j], sums[j]]);
            }
        }
        out[i] = sums[0];
        if J == 2 {
            second[i] = sums[1];
        }
    }
}
