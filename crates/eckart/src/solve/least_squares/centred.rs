//! What the routes that use only products with the features share.

use super::route::{Problem, Solution};
use super::sensitivity::Sensitivity;
use crate::accuracy::{Accuracy, Method};
use crate::error::{Input, Result};
use crate::kernel::{Columns, Extended, Moments, Standardized, vector};
use crate::matrix::{Matrix, Rows};

/// A problem with its means taken out and its weights applied, for routes that use only products.
pub(super) struct Centred {
    pub(super) problem: Problem,
    pub(super) moments: Moments,
    /// Rows × targets.
    pub(super) targets: Matrix,
    target_moments: Moments,
}

impl Centred {
    pub(super) fn new(problem: Problem, rows: Rows) -> Result<Self> {
        let targets = rows.targets.expect("a regression has targets");
        let moments = Moments::of(rows)?;
        targets.check_finite(Input::Targets)?;
        let target_rows = Rows { features: targets, ..rows.without_targets() };
        let target_moments = Moments::of(target_rows)?;
        let targets =
            Standardized::new(target_rows, shifts(problem, &target_moments)).to_matrix()?;
        Ok(Self { problem, moments, targets, target_moments })
    }

    /// The features as the problem sees them, each multiplied by its scale.
    pub(super) fn features<'a>(&self, rows: Rows<'a>, scale: Vec<f64>) -> Standardized<'a> {
        Standardized::new(
            rows.without_targets(),
            Columns { scale, ..shifts(self.problem, &self.moments) },
        )
    }

    /// The norm of a feature as the problem sees it.
    pub(super) fn size(&self, j: usize) -> f64 {
        if self.problem.intercept { self.moments.spread[j] } else { self.moments.norm(j) }
    }

    pub(super) fn norms(&self) -> Vec<f64> {
        (0..self.moments.origin.len()).map(|j| self.moments.norm(j)).collect()
    }

    /// The solution with these coefficients. The caller adds what it knows about the rank.
    pub(super) fn solution(
        &self,
        coefficients: Matrix,
        residual_norms: Vec<f64>,
        (sensitivity, roundings): (Sensitivity, f64),
        condition: f64,
        method: Method,
    ) -> Solution {
        let targets = 0..coefficients.cols();
        let intercept = |k: usize| {
            let terms = coefficients.col(k).iter().enumerate();
            let mean = self.target_moments.exact_mean(k);
            terms.fold(mean, |rest: Extended, (j, &x)| rest - self.moments.exact_mean(j) * x).high
        };
        let error = |k: usize| {
            let sizes = [self.target_moments.norm(k), residual_norms[k], 0.0];
            sensitivity.error(coefficients.col(k), sizes, roundings)
        };
        let error = targets.clone().map(error).fold(0.0, f64::max);
        Solution {
            intercepts: targets
                .clone()
                .map(|k| if self.problem.intercept { intercept(k) } else { 0.0 })
                .collect(),
            standard_errors: None,
            total_norms: targets.map(|k| vector::norm(self.targets.col(k))).collect(),
            rank: Some(coefficients.rows()),
            collinear: Vec::new(),
            singular_values: None,
            triangle: None,
            accuracy: Accuracy::new(error, sensitivity.rounding.features, condition, method),
            coefficients,
            residual_norms,
        }
    }
}

fn shifts(problem: Problem, moments: &Moments) -> Columns {
    if problem.intercept {
        moments.centring(false)
    } else {
        Columns::scaled(vec![1.0; moments.origin.len()])
    }
}
