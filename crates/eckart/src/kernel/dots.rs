//! Dot products of columns in register tiles: the Gram matrix, and products with a narrow side.
//!
//! A general matrix product first repacks its operands, which costs as much as the arithmetic when
//! one side is narrow. This reads contiguous columns where they lie.

use std::array::from_fn;

use pulp::{Simd, WithSimd};

use super::lane::{Lane, lanes, tile_totals};
use super::memory::{Ahead, Prefetcher};
use super::simd::arch;
use crate::matrix::{Mut, Ref};

/// Bytes of a column that one tile reads: its columns then fit the first-level cache.
pub(super) const RUN_BYTES: usize = 3072;
/// Columns that stay in the second-level cache while the other side's columns pass by.
const PANEL: usize = 60;

/// `out[i, j] += sign · xᵢ·yⱼ` for the columns of `x` and `y`, which must be contiguous.
pub(super) struct Dots<'a, T> {
    pub(super) out: Mut<'a>,
    pub(super) x: Ref<'a, T>,
    pub(super) y: Ref<'a, T>,
    pub(super) sign: f64,
    /// Whether only entries with `i ≤ j` are needed. Some others are still written.
    pub(super) upper: bool,
    pub(super) ahead: Ahead,
}

impl<T: Lane> Dots<'_, T> {
    pub(super) fn run(self) {
        assert!(self.x.row_stride() == 1 && self.y.row_stride() == 1);
        assert!(self.x.nrows() == self.y.nrows());
        assert!(self.out.shape() == (self.x.ncols(), self.y.ncols()));
        arch().dispatch(self);
    }

    #[inline(always)]
    fn float_tiles<S: Simd, const I: usize, const J: usize>(self, simd: S) {
        let sign = self.sign;
        self.tiles::<I, J>(
            lanes::<S, T>(),
            #[inline(always)]
            // SAFETY: `tiles` passes columns of this length.
            |xs, ys, length, prefetcher| unsafe { dot_tile(simd, xs, ys, length, prefetcher) },
            |_, _| sign,
        );
    }

    /// Adds `factor(i, j)` times the sums that `tile` finds, in place of the sign. A tile gets the
    /// starts and the length of its columns, and fetches ahead once for each `step` of them.
    #[inline(always)]
    pub(super) fn tiles<const I: usize, const J: usize>(
        self,
        step: usize,
        tile: impl Fn([*const T; I], [*const T; J], usize, &mut Prefetcher) -> [[f64; J]; I],
        factor: impl Fn(usize, usize) -> f64,
    ) {
        const { assert!(PANEL.is_multiple_of(I), "a tile must not reach into the next panel") };
        let (x, y) = (self.x, self.y);
        let first_j = |panel: usize| if self.upper { panel / J * J } else { 0 };
        let last_i = |j: usize| if self.upper { x.ncols().min(j + J) } else { x.ncols() };
        let tiles: usize = (0..y.ncols()).step_by(J).map(|j| last_i(j).div_ceil(I)).sum();
        let mut prefetcher = self.ahead.spread_over(tiles * (x.nrows() / step));
        let (out_rows, out_cols) = (self.out.row_stride(), self.out.col_stride());
        let (out, run) = (self.out.as_ptr_mut(), RUN_BYTES / size_of::<T>());
        // A tile over the edge repeats the last column and drops those results.
        let start = |matrix: Ref<T>, row: usize, j: usize| {
            let offset = j.min(matrix.ncols() - 1) as isize * matrix.col_stride();
            matrix.as_ptr().wrapping_add(row).wrapping_offset(offset)
        };
        for row in (0..x.nrows()).step_by(run) {
            let length = run.min(x.nrows() - row);
            for panel in (0..x.ncols()).step_by(PANEL) {
                for j in (first_j(panel)..y.ncols()).step_by(J) {
                    let ys = from_fn(|k| start(y, row, j + k));
                    for i in (panel..last_i(j).min(panel + PANEL)).step_by(I) {
                        let xs = from_fn(|k| start(x, row, i + k));
                        let inside = i + I <= x.ncols() && j + J <= y.ncols();
                        let sums = tile(xs, ys, length, &mut prefetcher);
                        // SAFETY: only entries inside `out` are written.
                        unsafe {
                            let add = |di: usize, dj: usize| {
                                let offset =
                                    (i + di) as isize * out_rows + (j + dj) as isize * out_cols;
                                *out.offset(offset) += factor(i + di, j + dj) * sums[di][dj];
                            };
                            if inside {
                                (0..J).for_each(|dj| (0..I).for_each(|di| add(di, dj)));
                            } else {
                                for dj in 0..J.min(y.ncols() - j) {
                                    (0..I.min(x.ncols() - i)).for_each(|di| add(di, dj));
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

impl<T: Lane> WithSimd for Dots<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.y.ncols() {
            ..=2 => self.float_tiles::<S, 6, 1>(simd),
            // More registers hold a larger tile, which asks less of the second-level cache.
            5 | 6 | 9.. if S::REGISTER_COUNT >= 32 => self.float_tiles::<S, 4, 6>(simd),
            _ if S::REGISTER_COUNT >= 32 => self.float_tiles::<S, 6, 4>(simd),
            _ => self.float_tiles::<S, 3, 4>(simd),
        }
    }
}

/// # Safety
///
/// `length` entries must be readable from each pointer.
#[inline(always)]
unsafe fn dot_tile<S: Simd, T: Lane, const I: usize, const J: usize>(
    simd: S,
    xs: [*const T; I],
    ys: [*const T; J],
    length: usize,
    prefetcher: &mut Prefetcher,
) -> [[f64; J]; I] {
    let zero = T::splat(simd, T::default());
    let mut sums = [[zero; J]; I];
    let vectors = length / lanes::<S, T>();
    // SAFETY: every read ends at or before `length`.
    unsafe {
        for at in 0..vectors {
            let mut x = [zero; I];
            for i in 0..I {
                x[i] = xs[i].cast::<T::Vector<S>>().add(at).read_unaligned();
            }
            for j in 0..J {
                let y = ys[j].cast::<T::Vector<S>>().add(at).read_unaligned();
                for i in 0..I {
                    sums[i][j] = T::multiply_add(simd, [x[i], y, sums[i][j]]);
                }
            }
            prefetcher.step();
        }
        let mut totals = tile_totals::<S, T, I, J>(simd, sums);
        for at in vectors * lanes::<S, T>()..length {
            for i in 0..I {
                for j in 0..J {
                    totals[i][j] += (*xs[i].add(at)).to_f64() * (*ys[j].add(at)).to_f64();
                }
            }
        }
        totals
    }
}
