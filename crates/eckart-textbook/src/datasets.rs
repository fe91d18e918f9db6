//! Generated data. The same seed always gives the same numbers.

use std::f64::consts::TAU;

use crate::Matrix;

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
        let stripes = if in_stripes {
            0.16 * (TAU * (x + y) / 18.0).sin()
        } else {
            0.0
        };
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

    pub(crate) fn vector(&mut self, length: usize) -> Vec<f64> {
        (0..length).map(|_| self.draw()).collect()
    }
}
