//! Combinations of contiguous columns in register tiles: products with a narrow side, and
//! substitution with a small triangle.

use std::array::from_fn;

use faer::prelude::ReborrowMut;
use pulp::{Scalar, Simd, WithSimd};

use super::memory::{Ahead, Prefetcher};
use super::simd::arch;
use crate::matrix::{Mut, Ref};

/// Columns of `x` that are read side by side; the hardware follows only so many streams.
const STREAMS: usize = 32;

/// `out += sign · x · coefficients`. The coefficients may have any stride.
pub(super) fn combine(out: Mut, x: Ref, coefficients: Ref, sign: f64, ahead: Ahead) {
    assert!(out.row_stride() == 1 && x.row_stride() == 1 && x.ncols() == coefficients.nrows());
    assert!(out.shape() == (x.nrows(), coefficients.ncols()));
    let x = (x.as_ptr(), x.col_stride());
    arch().dispatch(Tiles::<false> { out, x, coefficients, factors: &[sign], ahead });
}

/// `out ← out · triangle⁻¹` for an upper triangle, given the reciprocals of its diagonal.
pub(super) fn substitute(mut out: Mut, triangle: Ref, reciprocals: &[f64]) {
    assert!(out.row_stride() == 1 && reciprocals.len() == out.ncols());
    assert!(triangle.shape() == (out.ncols(), out.ncols()));
    let x = (out.rb_mut().as_ptr_mut().cast_const(), out.col_stride());
    let (coefficients, ahead) = (triangle, Ahead::default());
    arch().dispatch(Tiles::<true> { out, x, coefficients, factors: reciprocals, ahead });
}

struct Tiles<'a, const SOLVE: bool> {
    out: Mut<'a>,
    /// The start and column stride of the columns to combine; when solving, those of `out`.
    x: (*const f64, isize),
    coefficients: Ref<'a>,
    /// The sign, or when solving the reciprocals.
    factors: &'a [f64],
    ahead: Ahead,
}

impl<const SOLVE: bool> WithSimd for Tiles<'_, SOLVE> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.out.ncols() {
            ..=2 if !SOLVE => self.cover::<S, 6, 1>(simd),
            3 | 4 | 7 | 8 if !SOLVE => self.cover::<S, 2, 4>(simd),
            _ if S::REGISTER_COUNT >= 32 && !SOLVE => self.cover::<S, 4, 6>(simd),
            // Twelve sums leave a register spare, without which the compiler spills one.
            _ => self.cover::<S, 2, 6>(simd),
        }
    }
}

impl<const SOLVE: bool> Tiles<'_, SOLVE> {
    /// Covers the rows with tiles of `V` vectors, then of one vector, then of one number.
    #[inline(always)]
    fn cover<S: Simd, const V: usize, const J: usize>(mut self, simd: S) {
        let (rows, cols, inner) = (self.out.nrows(), self.out.ncols(), self.coefficients.nrows());
        let steps = rows / (V * S::F64_LANES) * cols.div_ceil(J) * inner;
        let prefetcher = &mut self.ahead.spread_over(steps);
        // With many columns out, arithmetic hides the reading, and longer sums are stored less often.
        let streams = if cols > 8 { 4 * STREAMS } else { STREAMS };
        let group = if SOLVE { inner } else { inner.div_ceil(inner.div_ceil(streams).max(1)) };
        for first in (0..inner).step_by(group.max(1)) {
            let terms = (first, inner.min(first + group));
            let row = self.strips::<S, V, J>(simd, 0, terms, prefetcher);
            let row = self.strips::<S, 1, J>(simd, row, terms, prefetcher);
            self.strips::<_, 1, J>(Scalar, row, terms, prefetcher);
        }
    }

    /// Does as many strips of `V` vectors as fit from `row` on, and returns the next row.
    #[inline(always)]
    fn strips<S: Simd, const V: usize, const J: usize>(
        &mut self,
        simd: S,
        mut row: usize,
        (first, last): (usize, usize),
        prefetcher: &mut Prefetcher,
    ) -> usize {
        let ((rows, cols), (x, x_stride)) = (self.out.shape(), self.x);
        let (out_stride, out) = (self.out.col_stride(), self.out.rb_mut().as_ptr_mut());
        let (down, across) = (self.coefficients.row_stride(), self.coefficients.col_stride());
        while row + V * S::F64_LANES <= rows {
            for j in (0..cols).step_by(J) {
                // A tile over the edge repeats the last column and drops those results.
                let columns: [_; J] = from_fn(|k| (j + k).min(cols - 1) as isize);
                let mut sums = [[simd.splat_f64s(0.0); V]; J];
                // SAFETY: the shapes were checked, the strip lies within the rows, every term is
                // below the inner size, and every column is below `cols`.
                unsafe {
                    let coefficient = |term: isize, k: usize| {
                        *self.coefficients.as_ptr().offset(term * down + columns[k] * across)
                    };
                    for term in first as isize..if SOLVE { j } else { last } as isize {
                        let x = x.offset(term * x_stride).add(row).cast::<[S::f64s; V]>();
                        add_multiples(simd, &mut sums, x.read_unaligned(), 0, |k| {
                            coefficient(term, k)
                        });
                        prefetcher.step();
                    }
                    for k in 0..J {
                        let place =
                            out.offset(columns[k] * out_stride).add(row).cast::<[S::f64s; V]>();
                        let factor = *self.factors.get_unchecked(if SOLVE {
                            columns[k] as usize
                        } else {
                            0
                        });
                        let (mut entries, factor) =
                            (place.read_unaligned(), simd.splat_f64s(factor));
                        for v in 0..V {
                            entries[v] = match SOLVE {
                                true => {
                                    simd.mul_f64s(simd.sub_f64s(entries[v], sums[k][v]), factor)
                                }
                                false => simd.mul_add_e_f64s(sums[k][v], factor, entries[v]),
                            };
                        }
                        if SOLVE {
                            add_multiples(simd, &mut sums, entries, k + 1, |later| {
                                coefficient(columns[k], later)
                            });
                        }
                        if j + k < cols {
                            place.write_unaligned(entries);
                        }
                    }
                }
            }
            row += V * S::F64_LANES;
        }
        row
    }
}

/// `sums[k] += coefficient(k) · x` for each `k` from `first` on.
#[inline(always)]
fn add_multiples<S: Simd, const V: usize, const J: usize>(
    simd: S,
    sums: &mut [[S::f64s; V]; J],
    x: [S::f64s; V],
    first: usize,
    coefficient: impl Fn(usize) -> f64,
) {
    for k in 0..J {
        if k >= first {
            let factor = simd.splat_f64s(coefficient(k));
            for v in 0..V {
                sums[k][v] = simd.mul_add_e_f64s(x[v], factor, sums[k][v]);
            }
        }
    }
}
