//! Register tiles for products in which one side is only a few columns wide.
//!
//! A general matrix product first repacks its operands, which costs as much as the arithmetic when
//! one side is narrow. These read contiguous columns where they lie.

use std::array::from_fn;

use faer::prelude::ReborrowMut;
use pulp::{Arch, Simd, WithSimd};

use super::memory::{Ahead, Prefetcher};
use crate::matrix::{Mut, Real, Ref};

/// A floating-point type with its SIMD operations.
pub(crate) trait Lane: Real + faer::traits::RealField {
    type Vector<S: Simd>: Copy;
    fn zeros<S: Simd>(simd: S) -> Self::Vector<S>;
    fn multiply_add<S: Simd>(simd: S, terms: [Self::Vector<S>; 3]) -> Self::Vector<S>;
    fn total<S: Simd>(simd: S, vector: Self::Vector<S>) -> f64;
}

macro_rules! lane {
    ($type:ty, $vector:ident, $splat:ident, $mul_add:ident, $reduce:ident) => {
        impl Lane for $type {
            type Vector<S: Simd> = S::$vector;
            #[inline(always)]
            fn zeros<S: Simd>(simd: S) -> S::$vector {
                simd.$splat(0.0)
            }
            #[inline(always)]
            fn multiply_add<S: Simd>(simd: S, [a, b, c]: [S::$vector; 3]) -> S::$vector {
                simd.$mul_add(a, b, c)
            }
            #[inline(always)]
            fn total<S: Simd>(simd: S, vector: S::$vector) -> f64 {
                simd.$reduce(vector).to_f64()
            }
        }
    };
}

lane!(f32, f32s, splat_f32s, mul_add_e_f32s, reduce_sum_f32s);
lane!(f64, f64s, splat_f64s, mul_add_e_f64s, reduce_sum_f64s);

/// Bytes of a column that one tile reads: its seven columns then fit the first-level cache.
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
        Arch::new().dispatch(self);
    }

    #[inline(always)]
    fn tiles<S: Simd, const I: usize, const J: usize>(mut self, simd: S) {
        let (x, y) = (self.x, self.y);
        let first_j = |panel: usize| if self.upper { panel / J * J } else { 0 };
        let last_i = |j: usize| if self.upper { x.ncols().min(j + J) } else { x.ncols() };
        let tiles: usize = (0..y.ncols()).step_by(J).map(|j| last_i(j).div_ceil(I)).sum();
        let mut prefetcher = self.ahead.spread_over(tiles * (x.nrows() / lanes::<S, T>()));
        let run = RUN_BYTES / size_of::<T>();
        for row in (0..x.nrows()).step_by(run) {
            let length = run.min(x.nrows() - row);
            for panel in (0..x.ncols()).step_by(PANEL) {
                for j in (first_j(panel)..y.ncols()).step_by(J) {
                    for i in (panel..last_i(j).min(panel + PANEL)).step_by(I) {
                        // A tile over the edge repeats the last column and drops those results.
                        let xs = from_fn(|k| x.ptr_at(row, (i + k).min(x.ncols() - 1)));
                        let ys = from_fn(|k| y.ptr_at(row, (j + k).min(y.ncols() - 1)));
                        // SAFETY: each pointer starts `length` entries of one contiguous column.
                        let sums = unsafe {
                            dot_tile::<S, T, I, J>(simd, xs, ys, length, &mut prefetcher)
                        };
                        for (dj, sums) in sums.iter().enumerate() {
                            for (di, sum) in sums.iter().enumerate() {
                                if i + di < x.ncols() && j + dj < y.ncols() {
                                    self.out[(i + di, j + dj)] += self.sign * sum;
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
            ..=2 => self.tiles::<S, 6, 1>(simd),
            _ => self.tiles::<S, 3, 4>(simd),
        }
    }
}

#[inline(always)]
const fn lanes<S: Simd, T: Lane>() -> usize {
    size_of::<T::Vector<S>>() / size_of::<T>()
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
) -> [[f64; I]; J] {
    let mut sums = [[T::zeros(simd); I]; J];
    let mut totals = [[0.0; I]; J];
    let mut at = 0;
    // SAFETY: every read ends at or before `length`.
    unsafe {
        while at + lanes::<S, T>() <= length {
            let mut x = [T::zeros(simd); I];
            for i in 0..I {
                x[i] = xs[i].add(at).cast::<T::Vector<S>>().read_unaligned();
            }
            for j in 0..J {
                let y = ys[j].add(at).cast::<T::Vector<S>>().read_unaligned();
                for i in 0..I {
                    sums[j][i] = T::multiply_add(simd, [x[i], y, sums[j][i]]);
                }
            }
            prefetcher.step();
            at += lanes::<S, T>();
        }
        for j in 0..J {
            for i in 0..I {
                totals[j][i] = T::total(simd, sums[j][i]);
            }
        }
        for at in at..length {
            for j in 0..J {
                for i in 0..I {
                    totals[j][i] += (*xs[i].add(at)).to_f64() * (*ys[j].add(at)).to_f64();
                }
            }
        }
    }
    totals
}

/// Columns of `x` that are read side by side; the hardware follows only so many streams.
const STREAMS: usize = 32;

/// Combinations of contiguous columns, with coefficients of any stride.
pub(super) struct Combine<'a> {
    pub(super) out: Mut<'a>,
    pub(super) coefficients: Ref<'a>,
    pub(super) task: Task<'a>,
    pub(super) ahead: Ahead,
}

#[derive(Clone, Copy)]
pub(super) enum Task<'a> {
    /// `out += sign · x · coefficients`.
    Add { x: Ref<'a>, sign: f64 },
    /// `out ← out · coefficients⁻¹` for upper triangular coefficients, by substitution.
    Solve { reciprocals: &'a [f64] },
}

impl Combine<'_> {
    pub(super) fn run(self) {
        let (rows, cols) = self.out.shape();
        assert!(self.out.row_stride() == 1 && self.coefficients.ncols() == cols);
        assert!(match self.task {
            Task::Add { x, .. } =>
                x.row_stride() == 1 && x.shape() == (rows, self.coefficients.nrows()),
            Task::Solve { reciprocals } =>
                reciprocals.len() == cols && self.coefficients.nrows() == cols,
        });
        Arch::new().dispatch(self);
    }

    /// Covers the rows with tiles of `V` vectors, then of one vector, then of one number.
    #[inline(always)]
    fn tiles<S: Simd, const V: usize, const J: usize>(mut self, simd: S) {
        let (rows, cols, inner) = (self.out.nrows(), self.out.ncols(), self.coefficients.nrows());
        let steps = rows / (V * S::F64_LANES) * cols.div_ceil(J) * inner;
        let prefetcher = &mut self.ahead.spread_over(steps);
        let group = if matches!(self.task, Task::Add { .. }) { STREAMS } else { inner.max(1) };
        for first in (0..inner).step_by(group) {
            let terms = (first, inner.min(first + group));
            let row = self.strips::<S, V, J>(simd, 0, terms, prefetcher);
            let row = self.strips::<S, 1, J>(simd, row, terms, prefetcher);
            self.strips::<_, 1, J>(pulp::Scalar, row, terms, prefetcher);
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
        let (out, coefficients) = (self.out.rb_mut(), self.coefficients);
        let (rows, cols) = out.shape();
        let (out_stride, out) = (out.col_stride(), out.as_ptr_mut());
        while row + V * S::F64_LANES <= rows {
            for j in (0..cols).step_by(J) {
                let (x, x_stride, last) = match self.task {
                    Task::Add { x, .. } => (x.as_ptr(), x.col_stride(), last),
                    Task::Solve { .. } => (out.cast_const(), out_stride, j),
                };
                // A tile over the edge repeats the last column and drops those results.
                let factors: [_; J] = from_fn(|k| coefficients.ptr_at(0, (j + k).min(cols - 1)));
                let mut sums = [[simd.splat_f64s(0.0); V]; J];
                // SAFETY: `run` checked the shapes, the strip lies within the rows, `term` is
                // below the inner size, and only columns below `cols` are written.
                unsafe {
                    let factor = |term: usize, k: usize| {
                        *factors[k].offset(term as isize * coefficients.row_stride())
                    };
                    for term in first..last {
                        let x = x.offset(term as isize * x_stride).add(row);
                        let x = x.cast::<[S::f64s; V]>().read_unaligned();
                        for k in 0..J {
                            let factor = simd.splat_f64s(factor(term, k));
                            for v in 0..V {
                                sums[k][v] = simd.mul_add_e_f64s(x[v], factor, sums[k][v]);
                            }
                        }
                        prefetcher.step();
                    }
                    for k in 0..J {
                        if j + k >= cols {
                            break;
                        }
                        let place = out.offset((j + k) as isize * out_stride).add(row);
                        let place = place.cast::<[S::f64s; V]>();
                        let mut entries = place.read_unaligned();
                        for v in 0..V {
                            match self.task {
                                Task::Add { sign, .. } => {
                                    let sign = simd.splat_f64s(sign);
                                    entries[v] = simd.mul_add_e_f64s(sums[k][v], sign, entries[v]);
                                }
                                Task::Solve { reciprocals } => {
                                    let rest = simd.sub_f64s(entries[v], sums[k][v]);
                                    let reciprocal = simd.splat_f64s(reciprocals[j + k]);
                                    entries[v] = simd.mul_f64s(rest, reciprocal);
                                    for later in k + 1..J {
                                        let factor = simd.splat_f64s(factor(j + k, later));
                                        sums[later][v] =
                                            simd.mul_add_e_f64s(entries[v], factor, sums[later][v]);
                                    }
                                }
                            }
                        }
                        place.write_unaligned(entries);
                    }
                }
            }
            row += V * S::F64_LANES;
        }
        row
    }
}

impl WithSimd for Combine<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.out.ncols() {
            ..=2 => self.tiles::<S, 6, 1>(simd),
            _ => self.tiles::<S, 3, 4>(simd),
        }
    }
}
