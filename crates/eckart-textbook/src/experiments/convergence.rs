//! Power iteration against the gap between the two leading eigenvalues.

use crate::power::{Stopping, power_iteration};
use crate::vectors::length;
use crate::{Matrix, Result};

/// The values of λ₂/λ₁ that are tried.
pub const RATIOS: [f64; 3] = [0.5, 0.9, 0.99];

/// A run on diag(1, ratio, 0.1) from (1, 1, 1).
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Convergence {
    /// λ₂/λ₁.
    pub ratio: f64,
    /// The steps to the default tolerance.
    pub iterations: usize,
    /// For each iterate, the sine of its angle with the eigenvector. Theory says ratioᵏ.
    pub errors: Vec<f64>,
}

/// One run for each of the [`RATIOS`].
pub fn convergence_runs() -> Result<Vec<Convergence>> {
    RATIOS.into_iter().map(run).collect()
}

fn run(ratio: f64) -> Result<Convergence> {
    let a = Matrix::diagonal(&[1.0, ratio, 0.1]);
    let run = power_iteration(&a, &[1.0; 3], Stopping::default())?;
    let errors = run.history.iter().map(|iterate| length(&iterate.vector[1..])).collect();
    Ok(Convergence { ratio, iterations: run.iterations, errors })
}
