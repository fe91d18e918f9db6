//! Principal component analysis: the SVD of the centred data, one example a row.
//!
//! With X = U Σ Vᵀ, the directions are the columns of V, the scores are U Σ, and the variances
//! are σ² / (m − 1).
//!
//! **Weakness.** [`crate::svd`] goes through XᵀX, so components with less than about 1e-12 of the
//! leading variance are lost. The engine's counterpart is `eckart::PcaOptions`.

use crate::least_squares::gram;
use crate::svd::leading_triplets;
use crate::{Error, Matrix, Result, checks};

/// The k leading principal components of m examples with n features.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Pca {
    /// The mean of each feature.
    pub mean: Vec<f64>,
    /// The directions as rows, k×n, each with its largest entry positive.
    pub components: Matrix,
    /// The variance along each direction, with the divisor m − 1.
    pub variances: Vec<f64>,
    /// Each variance as a share of the total over all directions.
    pub ratios: Vec<f64>,
    /// The coordinates of each example along the directions, m×k.
    pub scores: Matrix,
}

/// The first `count` components, or all. Directions with no variance are left out, so fewer may
/// come back.
pub fn pca(data: &Matrix, count: Option<usize>) -> Result<Pca> {
    let divisor = sample_divisor(data)?;
    let most = data.rows().min(data.cols());
    let count = count.unwrap_or(most);
    if !(1..=most).contains(&count) {
        let problem = format!("this data has 1 to {most} components, not {count}");
        return Err(Error::InvalidArgument(problem));
    }
    let (centred, mean) = centre(data)?;
    let svd = leading_triplets(&centred, count)?;
    let variances: Vec<f64> = svd.s.iter().map(|s| s * s / divisor).collect();
    checks::in_range("the variance", &variances)?;
    let total = centred.length();
    let ratios = svd.s.iter().map(|s| (s / total).powi(2)).collect();
    Ok(Pca { mean, components: svd.v.transposed(), variances, ratios, scores: svd.scores() })
}

/// The data with the mean of each column subtracted, and those means.
pub fn centre(data: &Matrix) -> Result<(Matrix, Vec<f64>)> {
    checks::matrix("the data", data)?;
    let means: Vec<f64> = data.columns().map(|column| mean(&column)).collect();
    let centred = Matrix::from_fn(data.rows(), data.cols(), |i, j| data[(i, j)] - means[j]);
    checks::in_range("the centred data", centred.as_slice())?;
    Ok((centred, means))
}

/// The sample covariance XᵀX / (m − 1) of the centred data X, n×n.
pub fn covariance(data: &Matrix) -> Result<Matrix> {
    let divisor = sample_divisor(data)?;
    Ok(gram(&centre(data)?.0)?.map(|entry| entry / divisor))
}

impl Pca {
    /// The data rebuilt from its first `count` components and the mean.
    pub fn reconstruct(&self, count: usize) -> Matrix {
        let directions = self.components.transposed().first_columns(count);
        let centred = &self.scores.first_columns(count) * &directions.transposed();
        Matrix::from_fn(centred.rows(), centred.cols(), |i, j| centred[(i, j)] + self.mean[j])
    }
}

/// Summed as distances from the first value, so that a constant column centres to exactly zero.
fn mean(values: &[f64]) -> f64 {
    let first = values[0];
    first + values.iter().map(|value| value - first).sum::<f64>() / values.len() as f64
}

fn sample_divisor(data: &Matrix) -> Result<f64> {
    checks::matrix("the data", data)?;
    if data.rows() < 2 {
        return Err(Error::Shape("a variance needs at least two rows".into()));
    }
    Ok(data.rows() as f64 - 1.0)
}
