//! The second half of a trace: eigenpairs, power iteration, the SVD, PCA and conditioning.

use serde::Serialize;

use crate::eigen::{Eigen, symmetric_eigen};
use crate::integer_power::{IntegerStep, integer_power_iteration};
use crate::pca::{Pca, covariance, pca};
use crate::power::power_steps;
use crate::svd::{Svd, condition_number, solve_with_svd, svd_via_eigen};
use crate::{Matrix, Result};

/// Enough steps to see the shrink factor settle.
const POWER_STEPS: usize = 5;

/// What follows from the eigenpairs of XᵀX.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Spectrum {
    /// The eigenpairs of XᵀX.
    pub eigen: Eigen,
    /// The first steps of power iteration on XᵀX, from the axis of the widest feature.
    pub power: Vec<PowerStep>,
    /// The same steps in whole numbers, if XᵀX holds whole numbers and they stay within 64 bits.
    pub integer_power: Option<Vec<IntegerStep>>,
    /// The SVD of X.
    pub svd: Svd,
    /// Uᵀy.
    pub coordinates: Vec<f64>,
    /// Σ⁻¹Uᵀy.
    pub scaled_coordinates: Vec<f64>,
    /// w = V Σ⁻¹Uᵀy.
    pub coefficients: Vec<f64>,
    /// σ₁u₁v₁ᵀ.
    pub rank_one: Matrix,
    /// X − σ₁u₁v₁ᵀ.
    pub remainder: Matrix,
    /// XᵀX / (m − 1).
    pub covariance: Matrix,
    /// The principal components of the features.
    pub pca: Pca,
    /// The observations moved onto the first principal axis.
    pub projected_points: Matrix,
    /// κ(X), unless a singular value is zero or was dropped. κ(XᵀX) is its square.
    pub condition: Option<f64>,
}

/// One iterate x of power iteration, on its way to the eigenvector q₁.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PowerStep {
    /// x, of length 1.
    pub vector: Vec<f64>,
    /// The Rayleigh quotient of x.
    pub rayleigh: f64,
    /// The first entry of x over the second, where that is defined.
    pub ratio: Option<f64>,
    /// How far that ratio is from the same ratio of q₁.
    pub distance: Option<f64>,
    /// The previous distance over this one. It tends to λ₁/λ₂.
    pub shrink: Option<f64>,
}

impl Spectrum {
    pub(super) fn new(features: &Matrix, x: &Matrix, y: &[f64], gram: &Matrix) -> Result<Self> {
        let eigen = symmetric_eigen(gram)?;
        let start = widest_axis(gram);
        let svd = svd_via_eigen(x)?;
        let coordinates = svd.u.transposed().apply(y);
        let rank_one = svd.truncated(1).to_matrix();
        let pca = pca(features, None)?;
        let all_values_kept = svd.s.len() == x.cols();
        Ok(Self {
            power: power_table(gram, &start, &eigen.vectors.column(0))?,
            integer_power: integer_power_iteration(gram, &start, POWER_STEPS).ok(),
            scaled_coordinates: coordinates.iter().zip(&svd.s).map(|(c, s)| c / s).collect(),
            coefficients: solve_with_svd(x, y)?,
            remainder: x - &rank_one,
            covariance: covariance(features)?,
            projected_points: pca.reconstruct(1),
            condition: all_values_kept.then_some(condition_number(x)?),
            eigen,
            svd,
            coordinates,
            rank_one,
            pca,
        })
    }
}

fn widest_axis(gram: &Matrix) -> Vec<i64> {
    let wider = |best, j| {
        if gram[(j, j)] > gram[(best, best)] { j } else { best }
    };
    let widest = (0..gram.rows()).fold(0, wider);
    (0..gram.rows()).map(|j| i64::from(j == widest)).collect()
}

fn power_table(gram: &Matrix, start: &[i64], limit: &[f64]) -> Result<Vec<PowerStep>> {
    let quotient = |top: f64, bottom: f64| Some(top / bottom).filter(|value| value.is_finite());
    let ratio_of = |x: &[f64]| quotient(x[0], *x.get(1)?);
    let start: Vec<f64> = start.iter().map(|&entry| entry as f64).collect();
    let mut table = Vec::new();
    let mut previous = None;
    for iterate in power_steps(gram, &start, POWER_STEPS)? {
        let ratio = ratio_of(&iterate.vector);
        let distance = ratio.zip(ratio_of(limit)).map(|(now, goal)| (now - goal).abs());
        let shrink = previous.zip(distance).and_then(|(before, now)| quotient(before, now));
        previous = distance;
        table.push(PowerStep {
            vector: iterate.vector,
            rayleigh: iterate.value,
            ratio,
            distance,
            shrink,
        });
    }
    Ok(table)
}
