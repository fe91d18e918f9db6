//! Generated data. The same seed always gives the same numbers.

use std::f64::consts::TAU;

use crate::orthogonal::{Variant, gram_schmidt};
use crate::{Error, Matrix, Result, checks};

/// Independent standard normal entries.
pub fn random_matrix(rows: usize, cols: usize, seed: u64) -> Result<Matrix> {
    Normal::new(seed).matrix(rows, cols)
}

/// The columns 1, t, …, t^degree at evenly spaced points from 0 to 1.
pub fn polynomial_design(points: usize, degree: usize) -> Result<Matrix> {
    if points < 2 {
        return Err(Error::Shape("a design from 0 to 1 needs at least two points".into()));
    }
    checks::fits("the design", points, degree.saturating_add(1))?;
    let t = |i| i as f64 / (points - 1) as f64;
    Ok(Matrix::from_fn(points, degree + 1, |i, power| t(i).powi(power as i32)))
}

/// U diag(`values`) Vᵀ with random orthonormal U and V. Any further singular values are zero.
pub fn matrix_with_singular_values(
    rows: usize,
    cols: usize,
    values: &[f64],
    seed: u64,
) -> Result<Matrix> {
    checks::vector("the list of singular values", values)?;
    values.iter().try_for_each(|&value| checks::not_negative("a singular value", value))?;
    checks::fits("the matrix", rows, cols)?;
    let count = values.len();
    if count > rows.min(cols) {
        return Err(Error::Shape(format!(
            "a {rows}×{cols} matrix cannot have {count} singular values"
        )));
    }
    let mut normal = Normal::new(seed);
    let u = gram_schmidt(&normal.matrix(rows, count)?, Variant::Modified)?;
    let v = gram_schmidt(&normal.matrix(cols, count)?, Variant::Modified)?;
    Ok(&(&u * &Matrix::diagonal(values)) * &v.transposed())
}

/// Examples whose features are mixtures of a few hidden factors, plus a mean and normal noise of
/// standard deviation `noise`. The factors have the strengths `factors`, …, 2, 1.
pub fn latent_factor_data(
    samples: usize,
    features: usize,
    factors: usize,
    noise: f64,
    seed: u64,
) -> Result<Matrix> {
    checks::not_negative("the noise", noise)?;
    checks::fits("the data", samples, features)?;
    let mut normal = Normal::new(seed);
    let (hidden, loadings) = (normal.matrix(samples, factors)?, normal.matrix(factors, features)?);
    let mixing = Matrix::from_fn(factors, features, |k, j| (factors - k) as f64 * loadings[(k, j)]);
    let (signal, mean) = (&hidden * &mixing, normal.vector(features));
    Ok(Matrix::from_fn(samples, features, |i, j| mean[j] + signal[(i, j)] + noise * normal.draw()))
}

/// A 192×256 grey test image with values from 0 (black) to 1 (white).
///
/// The gradient, the waves and the rectangle follow the rows and columns, so each has rank one.
/// The disc and the diagonal stripes need many triplets, and the noise needs them all.
pub fn synthetic_image(seed: u64) -> Matrix {
    const NOISE: f64 = 0.02;
    let mut normal = Normal::new(seed);
    Matrix::from_fn(192, 256, |row, column| {
        let (y, x) = (row as f64, column as f64);
        let in_rectangle = (28..88).contains(&row) && (26..104).contains(&column);
        let in_disc = (x - 182.0).hypot(y - 66.0) < 40.0;
        let in_stripes = (x - 96.0).abs() + 2.0 * (y - 142.0).abs() < 72.0;

        let gradient = 0.36 + 0.3 * x / 255.0;
        let waves = 0.05 * (TAU * y / 48.0).sin();
        let rectangle = if in_rectangle { -0.28 } else { 0.0 };
        let disc = if in_disc { 0.26 } else { 0.0 };
        let stripes = if in_stripes { 0.16 * (TAU * (x + y) / 18.0).sin() } else { 0.0 };
        (gradient + waves + rectangle + disc + stripes + NOISE * normal.draw()).clamp(0.0, 1.0)
    })
}

/// A seeded source of standard normal numbers.
pub(crate) struct Normal(fastrand::Rng);

impl Normal {
    pub(crate) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// The Box-Muller transform.
    pub(crate) fn draw(&mut self) -> f64 {
        let radius = (-2.0 * (1.0 - self.0.f64()).ln()).sqrt();
        radius * (TAU * self.0.f64()).cos()
    }

    fn matrix(&mut self, rows: usize, cols: usize) -> Result<Matrix> {
        checks::fits("a random matrix", rows, cols)?;
        Ok(Matrix::from_fn(rows, cols, |_, _| self.draw()))
    }

    pub(crate) fn vector(&mut self, length: usize) -> Vec<f64> {
        (0..length).map(|_| self.draw()).collect()
    }
}
