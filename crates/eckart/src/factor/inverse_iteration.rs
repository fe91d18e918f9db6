//! Eigenvectors by inverse iteration on the Hessenberg form.
//!
//! faer's back substitution neither pivots nor rescales, so its eigenvectors can be wrong or
//! overflow when eigenvalues cluster or the matrix is defective. This repairs those.

use super::Complex;
use super::householder::{apply_reflection, make_reflection};
use crate::error::Result;
use crate::kernel::{checkpoint, multiply, vector};
use crate::matrix::Matrix;

/// A solution that has grown this much is scaled down before it can overflow.
const GROWN: f64 = 1e100;

/// `A = Q H Qᵀ`, with `H` zero below its first subdiagonal.
pub(super) struct Hessenberg {
    h: Matrix,
    q: Matrix,
}

impl Hessenberg {
    pub(super) fn new(a: &Matrix) -> Result<Self> {
        let n = a.rows();
        let (mut h, mut q) = (a.clone(), Matrix::identity(n, n)?);
        for j in 1..n.saturating_sub(1) {
            checkpoint(j, n)?;
            let mut v = h.col(j - 1)[j..].to_vec();
            let (_, tau) = make_reflection(&mut v);
            (j - 1..n).for_each(|k| apply_reflection(&mut h.col_mut(k)[j..], &v, tau));
            for matrix in [&mut h, &mut q] {
                let mut image = vec![0.0; n];
                (j..n).for_each(|k| vector::add_scaled(&mut image, v[k - j], matrix.col(k)));
                (j..n).for_each(|k| vector::add_scaled(matrix.col_mut(k), -tau * v[k - j], &image));
            }
        }
        Ok(Self { h, q })
    }

    /// The real and imaginary part of `(A − value·I)⁻¹ x` for a random `x`, up to a factor. With
    /// an eigenvalue that is exact for a nearby matrix, that is an eigenvector.
    pub(super) fn eigenvector(
        &self,
        value: Complex<f64>,
        random: &mut fastrand::Rng,
    ) -> Result<Matrix> {
        let n = self.h.rows();
        let size = |z: Complex<f64>| z.re.abs() + z.im.abs();
        let shifted = |i: usize, j: usize| self.h[(i, j)] - if i == j { value } else { 0.0.into() };
        let mut rows: Vec<Vec<_>> =
            (0..n).map(|i| (0..n).map(|j| shifted(i, j)).collect()).collect();
        let smallest_pivot = f64::EPSILON * vector::max_abs(self.h.as_slice());
        for j in 0..n {
            if j + 1 < n && size(rows[j + 1][j]) > size(rows[j][j]) {
                rows.swap(j, j + 1);
            }
            if size(rows[j][j]) < smallest_pivot {
                rows[j][j] = smallest_pivot.into();
            }
            if let [pivot, next, ..] = &mut rows[j..] {
                let factor = next[j] / pivot[j];
                (j + 1..n).for_each(|k| next[k] -= factor * pivot[k]);
            }
        }
        // A random right side stays random under the row operations, so they are not applied to it.
        let mut x: Vec<Complex<f64>> = (0..n).map(|_| (random.f64() - 0.5).into()).collect();
        for i in (0..n).rev() {
            let known: Complex<f64> = (i + 1..n).map(|k| rows[i][k] * x[k]).sum();
            x[i] = (x[i] - known) / rows[i][i];
            if size(x[i]) > GROWN {
                x.iter_mut().for_each(|entry| *entry /= GROWN);
            }
        }
        multiply(self.q.mat(), Matrix::from_fn(n, 2, |i, part| [x[i].re, x[i].im][part]).mat())
    }
}
