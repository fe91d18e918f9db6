//! Jacobi's rotations. They are slow for large matrices, but quickest for tiny ones, and converge
//! where the QR iteration does not. The one-sided form finds small singular values to full relative
//! accuracy when only the scales of the columns make them small (Demmel and Veselić, 1992).

use super::support::{normalize, sort_descending};
use super::{Householder, Triplets, Vectors};
use crate::error::{Error, Result};
use crate::kernel::{checkpoint, vector};
use crate::matrix::Matrix;

/// Up to this size, rotations are done before a library routine has set itself up.
pub(super) const TINY: usize = 4;
/// Convergence is quadratic, and takes about ten sweeps.
const MOST_SWEEPS: usize = 60;
/// Beside a largest entry near 1, products of two squares this small are lost to underflow.
const NEGLIGIBLE_SQUARE: f64 = 1e-130;

/// Calls `rotate` on every pair of columns, again and again until it declines them all.
#[inline]
fn sweep(size: usize, mut rotate: impl FnMut(usize, usize) -> bool) -> Result<()> {
    for _ in 0..MOST_SWEEPS {
        let mut rotated = false;
        for j in 1..size {
            if size > TINY {
                checkpoint(j, size)?;
            }
            (0..j).for_each(|i| rotated |= rotate(i, j));
        }
        if !rotated {
            return Ok(());
        }
    }
    Err(Error::NoConvergence(format!("Jacobi's method did not converge in {MOST_SWEEPS} sweeps")))
}

/// The smaller rotation that makes `[[first, cross], [cross, second]]` diagonal.
#[derive(Clone, Copy)]
struct Rotation {
    /// `(1 − cosine) / sine`. Rotating with this keeps lengths where the cosine would round to 1.
    half_tangent: f64,
    sine: f64,
    tangent: f64,
}

impl Rotation {
    #[inline]
    fn new(first: f64, second: f64, cross: f64) -> Self {
        let half_gap = (second - first) / 2.0;
        let radius = (half_gap * half_gap + cross * cross).sqrt();
        let (adjacent, opposite) = (half_gap.abs() + radius, cross * half_gap.signum());
        let length = (2.0 * radius * adjacent).sqrt();
        Self {
            half_tangent: opposite / (length + adjacent),
            sine: opposite / length,
            tangent: opposite / adjacent,
        }
    }

    #[inline]
    fn turn_columns(self, matrix: &mut Matrix, i: usize, j: usize) {
        let rows = matrix.rows();
        let (before, after) = matrix.values_mut().split_at_mut(j * rows);
        for (x, y) in before[i * rows..][..rows].iter_mut().zip(after) {
            (*x, *y) = (
                *x - self.sine * (*y + self.half_tangent * *x),
                *y + self.sine * (*x - self.half_tangent * *y),
            );
        }
    }
}

/// The thin SVD of a finite column-major matrix that is not wide.
pub(crate) fn jacobi_svd(mut a: Matrix, vectors: Vectors) -> Result<Triplets> {
    let (n, scale) = (a.cols(), normalize(&mut a));
    let mut v = Matrix::identity(if vectors == Vectors::None { 0 } else { n }, n)?;
    let threshold = f64::EPSILON * f64::EPSILON * a.rows() as f64;
    sweep(n, |i, j| {
        let (x, y) = (a.col(i), a.col(j));
        let (xx, yy, xy) = (vector::dot(x, x), vector::dot(y, y), vector::dot(x, y));
        let skew = xx.min(yy) >= NEGLIGIBLE_SQUARE && xy * xy > threshold * xx * yy;
        if skew {
            let rotation = Rotation::new(xx, yy, xy);
            rotation.turn_columns(&mut a, i, j);
            rotation.turn_columns(&mut v, i, j);
        }
        skew
    })?;
    let mut values: Vec<f64> = (0..n).map(|j| vector::norm(a.col(j))).collect();
    sort_descending(&mut values, [&mut a, &mut v]);
    if values.iter().all(|value| value * value > 2.0 * NEGLIGIBLE_SQUARE) {
        a.scale_columns(|j| values[j].recip());
    } else if vectors != Vectors::None {
        // QR completes the columns where they are zero.
        let qr = Householder::new(a, n)?;
        a = qr.q(n)?;
        a.scale_columns(|j| qr.r[(j, j)].signum());
    }
    vector::scale(&mut values, scale.recip());
    Ok(Triplets { u: a, values, v })
}

/// Descending eigenpairs of a symmetric matrix whose largest entry is near 1.
pub(super) fn jacobi_eigen(mut a: Matrix, vectors: Vectors) -> Result<(Vec<f64>, Matrix)> {
    let n = a.cols();
    let mut v = Matrix::identity(if vectors == Vectors::None { 0 } else { n }, n)?;
    sweep(n, |i, j| {
        let entries = a.as_slice();
        let (first, second, cross) = (entries[i * n + i], entries[j * n + j], entries[j * n + i]);
        if cross.abs() <= f64::EPSILON / 4.0 {
            return false;
        }
        let rotation = Rotation::new(first, second, cross);
        rotation.turn_columns(&mut a, i, j);
        rotation.turn_columns(&mut v, i, j);
        // Turning the rows gives the mirror image of the columns, but for the four shared entries.
        let entries = a.values_mut();
        for k in 0..n {
            (entries[k * n + i], entries[k * n + j]) = (entries[i * n + k], entries[j * n + k]);
        }
        let moved = rotation.tangent * cross;
        (entries[i * n + i], entries[j * n + j]) = (first - moved, second + moved);
        (entries[i * n + j], entries[j * n + i]) = (0.0, 0.0);
        true
    })?;
    let mut values: Vec<f64> = (0..n).map(|j| a[(j, j)]).collect();
    sort_descending(&mut values, [&mut v]);
    Ok((values, v))
}
