//! The one-sided Jacobi SVD. It is slow for large matrices, but it converges where the QR iteration
//! does not, and finds small singular values to full relative accuracy when only the scales of the
//! columns make them small (Demmel and Veselić, 1992).

use super::support::{descending, normalize};
use super::{Householder, Triplets};
use crate::error::{Error, Result};
use crate::kernel::{checkpoint, vector};
use crate::matrix::Matrix;

/// Convergence is quadratic, and takes about ten sweeps.
const MOST_SWEEPS: usize = 60;
/// Beside a largest entry near 1, the square of a column this small is lost to underflow.
const NEGLIGIBLE_SQUARE: f64 = 1e-290;

/// The thin SVD of a column-major matrix that is not wide.
pub(crate) fn jacobi_svd(mut a: Matrix) -> Result<Triplets> {
    let (n, scale) = (a.cols(), normalize(&mut a));
    let mut v = Matrix::identity(n, n)?;
    for sweep in 0.. {
        if sweep == MOST_SWEEPS {
            let message = format!("the Jacobi SVD did not converge in {MOST_SWEEPS} sweeps");
            return Err(Error::NoConvergence(message));
        }
        let mut rotated = false;
        for j in 1..n {
            checkpoint(j, n)?;
            (0..j).for_each(|i| rotated |= orthogonalize_pair(&mut a, &mut v, i, j));
        }
        if !rotated {
            break;
        }
    }
    let norms: Vec<f64> = (0..n).map(|j| vector::norm(a.col(j))).collect();
    let order = descending(&norms);
    // QR normalizes the columns, and completes them where they are zero.
    let qr = Householder::new(a.select_columns(&order), n)?;
    let mut u = qr.q(n)?;
    u.scale_columns(|j| qr.r[(j, j)].signum());
    let values = order.iter().map(|&j| norms[j] / scale).collect();
    Ok(Triplets { u, values, v: v.select_columns(&order) })
}

/// Rotates two columns until they are orthogonal, and says whether they were not already.
fn orthogonalize_pair(a: &mut Matrix, v: &mut Matrix, i: usize, j: usize) -> bool {
    let (x, y) = (a.col(i), a.col(j));
    let (xx, yy, xy) = (vector::dot(x, x), vector::dot(y, y), vector::dot(x, y));
    let threshold = f64::EPSILON * (a.rows() as f64).sqrt();
    if xx.min(yy) < NEGLIGIBLE_SQUARE || xy.abs() <= threshold * xx.sqrt() * yy.sqrt() {
        return false;
    }
    let cotangent = (yy - xx) / (2.0 * xy);
    let tangent = cotangent.signum() / (cotangent.abs() + cotangent.hypot(1.0));
    let cosine = (1.0 + tangent * tangent).sqrt().recip();
    for matrix in [a, v] {
        let rows = matrix.rows();
        let (before, after) = matrix.values_mut().split_at_mut(j * rows);
        for (x, y) in before[i * rows..][..rows].iter_mut().zip(after) {
            (*x, *y) = (cosine * (*x - tangent * *y), cosine * (*y + tangent * *x));
        }
    }
    true
}
