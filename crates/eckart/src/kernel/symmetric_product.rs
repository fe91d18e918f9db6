//! Products with a symmetric matrix of which only the lower triangle is stored.

use faer::Par;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::simd::arch;
use super::threads::awake_threads_for;
use super::vector;
use crate::matrix::{Ref, column};

/// Columns read side by side, so that the vectors are loaded once for all of them.
const GROUP: usize = 4;

/// `A x`, reading each stored entry once for both of its places. It must be called inside
/// [`with_threads`](super::with_threads), whose `par` this takes.
pub(crate) fn symmetric_times(lower: Ref, x: &[f64], par: Par) -> Vec<f64> {
    let n = x.len();
    assert!(lower.shape() == (n, n) && lower.row_stride() == 1);
    let parts = awake_threads_for(n * n / 2, par);
    // Later columns are shorter, so equal shares of the entries are unequal numbers of columns.
    let start = |part: usize| n - (n as f64 * (1.0 - part as f64 / parts as f64).sqrt()) as usize;
    let share = |part: usize| {
        let mut y = vec![0.0; n];
        arch().dispatch(Columns { lower, first: start(part), end: start(part + 1), x, y: &mut y });
        y
    };
    if parts == 1 {
        return share(0);
    }
    vector::sum_each((0..parts).into_par_iter().map(share).collect())
}

struct Columns<'a> {
    lower: Ref<'a>,
    first: usize,
    end: usize,
    x: &'a [f64],
    y: &'a mut [f64],
}

impl WithSimd for Columns<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { lower, first, end, x, y } = self;
        let n = x.len();
        for j in (first..end).step_by(GROUP) {
            // Whole vectors end at the last row; the rows above them are done one at a time.
            let (count, below) = (GROUP.min(end - j), n.saturating_sub(j + GROUP));
            let top = if count == GROUP { n - below / S::F64_LANES * S::F64_LANES } else { n };
            for k in j..j + count {
                let entries = column(lower, k);
                y[k] += entries[k] * x[k];
                for i in k + 1..top {
                    y[i] += entries[i] * x[k];
                    y[k] += entries[i] * x[i];
                }
            }
            if top == n {
                continue;
            }
            let (xs, ys) = (S::as_simd_f64s(&x[top..]).0, S::as_mut_simd_f64s(&mut y[top..]).0);
            let (mut columns, mut factors) = ([xs; GROUP], [simd.splat_f64s(0.0); GROUP]);
            let mut sums = factors;
            for k in 0..GROUP {
                columns[k] = &S::as_simd_f64s(&column(lower, j + k)[top..]).0[..xs.len()];
                factors[k] = simd.splat_f64s(x[j + k]);
            }
            for (i, (y, &x)) in ys.iter_mut().zip(xs).enumerate() {
                let mut total = *y;
                for k in 0..GROUP {
                    total = simd.mul_add_e_f64s(columns[k][i], factors[k], total);
                    sums[k] = simd.mul_add_e_f64s(columns[k][i], x, sums[k]);
                }
                *y = total;
            }
            for k in 0..GROUP {
                y[j + k] += simd.reduce_sum_f64s(sums[k]);
            }
        }
    }
}
