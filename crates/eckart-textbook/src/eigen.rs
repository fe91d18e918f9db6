//! Eigenvalues: in closed form for 2×2, and by power iteration with deflation for the rest.
//!
//! A symmetric matrix is Q Λ Qᵀ with real eigenvalues and orthonormal eigenvectors.
//!
//! **Weakness.** Deflation inherits the slowness of power iteration, and its eigenvectors are only
//! good to the stopping tolerance divided by the gap to the next eigenvalue. The engine's
//! counterparts are `eckart::linalg::SymmetricEigen` and, for any square matrix, `Eigen`.

use crate::power::{Stopping, converge, random_start};
use crate::signs::with_largest_entry_positive;
use crate::vectors::{inner, plus_multiple};
use crate::{Error, Matrix, Result, checks};

/// The most work that deflation takes on, counted as pairs × side²: all the pairs of a 256×256
/// matrix, which already takes thousands of steps a pair.
pub const MAX_DEFLATION_WORK: usize = 1 << 24;

/// Eigenvalues and eigenvectors of a symmetric matrix.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Eigen {
    /// The eigenvalues, descending.
    pub values: Vec<f64>,
    /// The matching unit eigenvectors as columns, each with its largest entry positive.
    pub vectors: Matrix,
}

/// The roots of the characteristic equation λ² − trace·λ + determinant = 0 of any 2×2 matrix,
/// as (real part, imaginary part), the larger first.
pub fn eigenvalues_2x2(a: &Matrix) -> Result<[(f64, f64); 2]> {
    check_2x2(a)?;
    let unit = a.largest_entry().max(f64::MIN_POSITIVE);
    let b = a.map(|entry| entry / unit);
    let middle = unit * (b.trace() / 2.0);
    let discriminant = ((b[(0, 0)] - b[(1, 1)]) / 2.0).powi(2) + b[(0, 1)] * b[(1, 0)];
    let root = unit * discriminant.abs().sqrt();
    Ok(if discriminant >= 0.0 {
        [(middle + root, 0.0), (middle - root, 0.0)]
    } else {
        [(middle, root), (middle, -root)]
    })
}

/// The closed form for a symmetric 2×2 matrix, whose eigenvectors are the two axes turned by the
/// angle θ with tan 2θ = 2a₁₂ / (a₁₁ − a₂₂).
pub fn symmetric_eigen_2x2(a: &Matrix) -> Result<Eigen> {
    let [(larger, _), (smaller, _)] = eigenvalues_2x2(a)?;
    checks::symmetric(a)?;
    let angle = f64::atan2(a[(0, 1)], a[(0, 0)] / 2.0 - a[(1, 1)] / 2.0) / 2.0;
    let (sin, cos) = angle.sin_cos();
    Ok(Eigen::sorted(2, vec![(larger, vec![cos, sin]), (smaller, vec![-sin, cos])]))
}

/// A − λ q qᵀ: the symmetric matrix A with the eigenvalue λ of its unit eigenvector q set to zero.
pub fn deflate(a: &Matrix, value: f64, vector: &[f64]) -> Result<Matrix> {
    checks::symmetric(a)?;
    checks::vector("the eigenvalue", &[value])?;
    checks::vector_of_length("the eigenvector", vector, a.rows())?;
    let rest = without_pair(a, value, vector);
    checks::in_range("the deflated matrix", rest.as_slice())?;
    Ok(rest)
}

/// Every eigenpair of a symmetric matrix. Eigenvalues below 1e-12 of its Frobenius norm come back
/// as zero, and a pair such as 3 and −3 is [`Error::EqualMagnitudes`].
pub fn symmetric_eigen(a: &Matrix) -> Result<Eigen> {
    leading_eigenpairs(a, a.rows())
}

/// The `count` eigenpairs of largest magnitude, or all of them if there are fewer.
pub fn leading_eigenpairs(a: &Matrix, count: usize) -> Result<Eigen> {
    checks::symmetric(a)?;
    let (n, size, stopping) = (a.rows(), a.length(), Stopping::default());
    check_work(n, count)?;
    let mut rest = a.clone();
    let mut found = Vec::new();
    for seed in 0..count.min(n) as u64 {
        // On paper deflation is enough. Rounding lets the directions already found creep back, so
        // they are taken out of every iterate. A start loses most of its length that way, and
        // needs a second pass.
        let start = away_from(&found, away_from(&found, random_start(n, seed)));
        let apply = |x: &[f64]| Ok::<_, Error>(away_from(&found, rest.apply(x)));
        let pair = converge(apply, &start, size, stopping, |_| Ok(()))?;
        rest = without_pair(&rest, pair.value, &pair.vector);
        let negligible = pair.value.abs() <= stopping.tolerance * size;
        found.push((if negligible { 0.0 } else { pair.value }, pair.vector));
    }
    Ok(Eigen::sorted(n, found))
}

impl Eigen {
    /// Q Λ Qᵀ.
    pub fn to_matrix(&self) -> Matrix {
        &(&self.vectors * &Matrix::diagonal(&self.values)) * &self.vectors.transposed()
    }

    /// Sorts whole pairs, so that a value cannot be parted from its vector.
    fn sorted(n: usize, mut pairs: Vec<(f64, Vec<f64>)>) -> Self {
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let vectors: Vec<_> = pairs.iter().map(|(_, q)| with_largest_entry_positive(q)).collect();
        let values = pairs.iter().map(|(value, _)| *value).collect();
        Self { values, vectors: Matrix::from_columns(n, &vectors) }
    }
}

pub(crate) fn check_work(side: usize, count: usize) -> Result<()> {
    let count = count.min(side);
    if count.max(1).saturating_mul(side).saturating_mul(side) > MAX_DEFLATION_WORK {
        let problem = format!("{count} eigenpairs of a {side}×{side} matrix");
        return Err(Error::TooLarge(format!("{problem} are too many for power iteration")));
    }
    Ok(())
}

fn without_pair(a: &Matrix, value: f64, vector: &[f64]) -> Matrix {
    a - &(&Matrix::outer(vector, vector) * value)
}

fn away_from(pairs: &[(f64, Vec<f64>)], x: Vec<f64>) -> Vec<f64> {
    pairs.iter().fold(x, |x, (_, q)| plus_multiple(&x, -inner(q, &x), q))
}

fn check_2x2(a: &Matrix) -> Result<()> {
    if (a.rows(), a.cols()) != (2, 2) {
        let found = format!("{}×{}", a.rows(), a.cols());
        return Err(Error::Shape(format!("the closed form is for a 2×2 matrix, not {found}")));
    }
    checks::square(a)
}
