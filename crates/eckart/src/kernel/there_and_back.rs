//! A product with a matrix's transpose and then one with the matrix, in one reading of it.

use faer::Par;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::simd::arch;
use super::threads::awake_threads_for;
use super::vector;
use crate::matrix::{Ref, column};

/// Columns read side by side, so that the vectors are loaded once for all of them.
const GROUP: usize = 4;

/// `r ← r + factor · Aᵀ u`, and returns `A r`. It must be called inside
/// [`with_threads`](super::with_threads), whose `par` this takes.
pub(crate) fn there_and_back(a: Ref, u: &[f64], factor: f64, r: &mut [f64], par: Par) -> Vec<f64> {
    let (rows, cols) = a.shape();
    let parts = awake_threads_for(rows * cols, par);
    let each = cols.div_ceil(parts).next_multiple_of(GROUP);
    let share = |(part, r): (usize, &mut [f64])| {
        let (columns, mut image) = (a.subcols(part * each, r.len()), vec![0.0; rows]);
        arch().dispatch(Sweep { columns, u, factor, r, image: &mut image });
        image
    };
    if parts == 1 {
        return share((0, r));
    }
    vector::sum_each(r.par_chunks_mut(each).enumerate().map(share).collect())
}

struct Sweep<'a> {
    columns: Ref<'a>,
    u: &'a [f64],
    factor: f64,
    r: &'a mut [f64],
    image: &'a mut [f64],
}

impl WithSimd for Sweep<'_> {
    type Output = ();

    /// While one group of columns arrives from memory, the one before it is read again from cache.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { columns, u, factor, r, image } = self;
        let ((u, u_rest), (image, image_rest)) = (S::as_simd_f64s(u), S::as_mut_simd_f64s(image));
        let image = &mut image[..u.len()];
        let (mut earlier, mut weights) = ([(u, u_rest); GROUP], [0.0; GROUP]);
        for first in (0..r.len() + GROUP).step_by(GROUP) {
            // Past the last column, `u` stands in and gets no weight.
            let (mut group, mut sums) = ([(u, u_rest); GROUP], [simd.splat_f64s(0.0); GROUP]);
            let mut factors = sums;
            for k in 0..GROUP {
                if first + k < r.len() {
                    group[k] = S::as_simd_f64s(column(columns, first + k));
                }
                (group[k].0, earlier[k].0) = (&group[k].0[..u.len()], &earlier[k].0[..u.len()]);
                factors[k] = simd.splat_f64s(weights[k]);
            }
            for i in 0..u.len() {
                let mut total = image[i];
                for k in 0..GROUP {
                    sums[k] = simd.mul_add_e_f64s(group[k].0[i], u[i], sums[k]);
                    total = simd.mul_add_e_f64s(earlier[k].0[i], factors[k], total);
                }
                image[i] = total;
            }
            for k in 0..GROUP {
                vector::add_scaled(image_rest, weights[k], earlier[k].1);
                weights[k] = r.get_mut(first + k).map_or(0.0, |r| {
                    *r +=
                        factor * (simd.reduce_sum_f64s(sums[k]) + vector::dot(group[k].1, u_rest));
                    *r
                });
            }
            earlier = group;
        }
    }
}
