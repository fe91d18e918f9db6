//! A least-squares problem as a small triangular system, and everything that follows from it.

use super::dependence::Basis;
use super::route::{Problem, Solution, Spectrum};
use super::sensitivity::{FACTOR_ROUNDINGS, Sensitivity};
use crate::accuracy::Accuracy;
use crate::error::Result;
use crate::factor::{Vectors, svd, triangular};
use crate::kernel::{Extended, vector};
use crate::matrix::{Matrix, Precision};
use crate::solve::reduced::{Reduced, penalty_rows};

/// Every feature and target is scaled by a power of two to an uncentred norm near 1, so that
/// nothing here depends on their units.
pub(crate) struct System<'a> {
    pub(super) reduced: &'a Reduced,
    pub(super) problem: Problem,
    pub(super) basis: Basis,
    /// For each feature, then each target.
    pub(super) scales: Vec<f64>,
    /// Scaled; zero without an intercept.
    pub(super) means: Vec<Extended>,
    /// Scaled and uncentred.
    norms: Vec<f64>,
    /// The scaled norm of each target about its mean, or about zero without an intercept.
    totals: Vec<f64>,
    pub(crate) singular_values: Option<Vec<f64>>,
    triangle: Option<Matrix>,
}

/// A solution in the units of a [`System`].
pub(super) struct Estimate {
    /// Features × targets.
    pub(super) coefficients: Matrix<Extended>,
    pub(super) intercepts: Vec<Extended>,
    pub(super) residual_norms: Vec<f64>,
    /// The computation is as if the input had been off by this many roundings of `f64` …
    pub(super) roundings: f64,
    /// … and the fitted values were then off by this much, for each target.
    pub(super) fit_errors: Vec<f64>,
}

impl<'a> System<'a> {
    pub(crate) fn new(reduced: &'a Reduced, problem: Problem) -> Result<Self> {
        let (features, width) = (reduced.features(), reduced.features() + reduced.targets());
        let mut factor = reduced.factor(problem.intercept)?;
        let is_plain_triangle = reduced.ridge == 0.0 && reduced.rows > features as u64;
        let (singular_values, triangle) = match problem.spectrum {
            Spectrum::None => (None, None),
            Spectrum::Deferred if is_plain_triangle => (None, Some(Matrix::copy_of(factor.r())?)),
            _ => (Some(data_singular_values(Matrix::copy_of(factor.r())?, reduced)?), None),
        };
        if problem.ridge > reduced.ridge {
            factor = factor
                .with_rows(penalty_rows(features, width, 0, problem.ridge, |_| 1.0)?.mat())?;
        }
        let mut means = reduced.means();
        if !problem.intercept {
            means.fill(Extended::default());
        }
        let norm = |j: usize| factor.column_norm(j).hypot(means[j].high * reduced.weight.sqrt());
        let mut norms: Vec<f64> = (0..width).map(norm).collect();
        let scales: Vec<f64> = norms.iter().copied().map(vector::normalizer).collect();
        factor.scale_columns(|j| scales[j]);
        (0..width)
            .for_each(|j| (norms[j], means[j]) = (norms[j] * scales[j], means[j] * scales[j]));
        let totals = (features..width).map(|j| factor.column_norm(j)).collect();
        let basis = Basis::new(factor, &norms, &scales, reduced.rounding.features)?;
        Ok(Self {
            reduced,
            problem,
            basis,
            scales,
            means,
            norms,
            totals,
            singular_values,
            triangle,
        })
    }

    pub(super) fn features(&self) -> usize {
        self.reduced.features()
    }

    /// The root of the penalty on one scaled coefficient.
    pub(super) fn damping(&self, j: usize) -> f64 {
        self.problem.ridge.sqrt() * self.scales[j]
    }

    /// The solution as the factor alone gives it.
    pub(super) fn estimate(&self) -> Result<Estimate> {
        let trapezoid = &self.basis.trapezoid;
        let mut independent = Matrix::copy_of(trapezoid.c())?;
        triangular::solve(trapezoid.r(), independent.mat_mut());
        self.estimate_at(&self.basis.share(&independent)?)
    }

    /// The solution that was found along with the factor, if it needs no refinement.
    pub(super) fn settled(&self) -> Result<Option<Estimate>> {
        let (features, Problem { intercept, ridge, .. }) = (self.features(), self.problem);
        let full_rank = self.basis.independent.len() == features;
        let Some(x) = self.reduced.solution(intercept, ridge).filter(|_| full_rank) else {
            return Ok(None);
        };
        let unit = |j: usize, k: usize| self.scales[features + k] / self.scales[j];
        let z = Matrix::from_fn(features, x.cols(), |j, k| x[(j, k)] * unit(j, k));
        Ok(Some(Estimate { fit_errors: vec![0.0; x.cols()], ..self.estimate_at(&z)? }))
    }

    fn estimate_at(&self, z: &Matrix) -> Result<Estimate> {
        let (trapezoid, features) = (&self.basis.trapezoid, self.features());
        let targets = 0..z.cols();
        let penalty = |k| {
            vector::norm(&(0..features).map(|j| self.damping(j) * z[(j, k)]).collect::<Vec<_>>())
        };
        let residual_norm = |k| vector::other_leg(trapezoid.residual_norms[k], penalty(k));
        Ok(Estimate {
            coefficients: Matrix::from_fn(features, z.cols(), |j, k| z[(j, k)].into()),
            intercepts: targets
                .clone()
                .map(|k| self.means[features + k] - self.at_mean(z.col(k)))
                .collect(),
            residual_norms: targets.clone().map(residual_norm).collect(),
            roundings: FACTOR_ROUNDINGS,
            fit_errors: targets.map(|k| self.unrefined_error(k)).collect(),
        })
    }

    /// What a factor from a Gram matrix adds to the error of the fitted values. Its relative error
    /// is the square of a condition number, of which the coefficients' sensitivity has one part.
    fn unrefined_error(&self, target: usize) -> f64 {
        (self.reduced.error * f64::EPSILON).sqrt() * self.totals[target]
    }

    /// The features' part of the prediction at their mean.
    pub(super) fn at_mean(&self, coefficients: &[f64]) -> Extended {
        let terms = self.means.iter().zip(coefficients);
        terms.fold(Extended::default(), |sum, (&mean, &coefficient)| sum + mean * coefficient)
    }

    /// Whether the factor alone gives the coefficients and residuals to the input's precision.
    pub(super) fn suffices(&self, estimate: &Estimate) -> bool {
        /// A residual sum of squares needs fewer digits than the coefficients do.
        const RESIDUAL_SLACK: f64 = 1e4;
        let allowed = FACTOR_ROUNDINGS * self.reduced.rounding.features.epsilon();
        let cancellation = |(total, residual): (&f64, &f64)| (total / residual).powi(2);
        let mut cancellations = self.totals.iter().zip(&estimate.residual_norms).map(cancellation);
        self.reduced.error <= allowed
            && cancellations.all(|factor| factor * f64::EPSILON <= RESIDUAL_SLACK * allowed)
    }

    /// Whether the result will be rounded to `f32`, and `f64` arithmetic is exact to far below that.
    pub(super) fn is_exact_in_single(&self) -> bool {
        /// Leaves room for coefficients that are small beside the others.
        const MARGIN: f64 = 1e-4;
        let error = self.reduced.error + f64::EPSILON * self.dependence().2.powi(2);
        self.reduced.rounding.features == Precision::Single
            && error <= MARGIN * Precision::Single.epsilon()
    }

    /// The rank, the columns that take part in a dependency, and the scaled condition number.
    pub(crate) fn dependence(&self) -> (usize, Vec<usize>, f64) {
        let norms = self.basis.norms;
        let condition = (norms.inverse * norms.forward.max(1.0)).max(1.0);
        (self.basis.independent.len(), self.basis.collinear(), condition)
    }

    pub(crate) fn solve(self) -> Result<Solution> {
        let estimate = self.estimate()?;
        self.finish(estimate)
    }

    /// Back to the user's units, with the statistics of the fit.
    pub(super) fn finish(self, estimate: Estimate) -> Result<Solution> {
        let (features, targets) = (self.features(), estimate.intercepts.len());
        let (rank, collinear, condition) = self.dependence();
        let target_scale = |k: usize| self.scales[features + k];
        let unit = |j: usize, k: usize| self.scales[j] / target_scale(k);
        let z = Matrix::from_fn(features, targets, |j, k| estimate.coefficients[(j, k)].high);
        let inverse = match self.problem.statistics || rank < features {
            true => Some(triangular::inverse(self.basis.trapezoid.r())?),
            false => None,
        };
        let error = self.error(&z, &estimate, inverse.as_ref().filter(|_| rank < features))?;
        let mut solution = Solution {
            coefficients: Matrix::from_fn(features, targets, |j, k| z[(j, k)] * unit(j, k)),
            intercepts: (0..targets)
                .map(|k| estimate.intercepts[k].high / target_scale(k))
                .collect(),
            standard_errors: None,
            residual_norms: (0..targets)
                .map(|k| estimate.residual_norms[k] / target_scale(k))
                .collect(),
            total_norms: (0..targets).map(|k| self.totals[k] / target_scale(k)).collect(),
            rank: Some(rank),
            collinear,
            singular_values: None,
            triangle: None,
            accuracy: Accuracy::new(
                error + self.basis.sharing_error(&self.scales),
                self.reduced.rounding.features,
                condition,
                self.reduced.method,
            ),
        };
        if let Some(inverse) = inverse.filter(|_| self.problem.statistics) {
            solution.standard_errors = Some(self.standard_errors(&inverse, &solution));
        }
        (solution.singular_values, solution.triangle) = (self.singular_values, self.triangle);
        Ok(solution)
    }

    /// The worst relative error of any target's coefficients.
    fn error(&self, z: &Matrix, estimate: &Estimate, inverse: Option<&Matrix>) -> Result<f64> {
        let features = self.features();
        // The penalty's rows are exact, so they are no part of a column's rounding.
        let norms: Vec<f64> =
            (0..features).map(|j| vector::other_leg(self.norms[j], self.damping(j))).collect();
        let shares: Vec<f64> = (0..features).map(|j| norms[j] / self.norms[j].max(1.0)).collect();
        let mut inverse_norm = self.basis.norms.inverse * vector::max_abs(&shares);
        if let Some(inverse) = inverse {
            let mut shared = self.basis.share(inverse)?;
            shared.scale_rows(|j| norms[j]);
            inverse_norm = vector::norm(shared.as_slice());
        }
        let sensitivity =
            Sensitivity { norms: &norms, inverse_norm, rounding: self.reduced.rounding };
        Ok((0..z.cols()).fold(0.0, |worst, k| {
            let sizes =
                [self.norms[features + k], estimate.residual_norms[k], estimate.fit_errors[k]];
            sensitivity.error(z.col(k), sizes, estimate.roundings).max(worst)
        }))
    }

    /// Features × targets, with a last row for the intercept. A coefficient that takes part in a
    /// dependency has none, because the data does not determine it.
    fn standard_errors(&self, inverse: &Matrix, solution: &Solution) -> Matrix {
        let (features, weight, basis) = (self.features(), self.reduced.weight, &self.basis);
        let freedom = weight - basis.independent.len() as f64 - f64::from(self.problem.intercept);
        let mut factors = vec![f64::NAN; features + 1];
        for (&j, norm) in basis.independent.iter().zip(triangular::row_norms(inverse)) {
            factors[j] = norm * self.scales[j];
        }
        solution.collinear.iter().for_each(|&j| factors[j] = f64::NAN);
        if self.problem.intercept && basis.determines(|j| self.means[j].high) {
            let means: Vec<f64> = basis.independent.iter().map(|&j| self.means[j].high).collect();
            let leverage: Vec<f64> =
                (0..means.len()).map(|i| vector::dot(inverse.col(i), &means)).collect();
            factors[features] = vector::norm(&leverage).hypot(weight.sqrt().recip());
        }
        let root = if freedom > 0.0 { freedom.sqrt() } else { f64::NAN };
        let residuals = &solution.residual_norms;
        Matrix::from_fn(features + 1, residuals.len(), |j, k| factors[j] * residuals[k] / root)
    }
}

/// The singular values of the features, from a factor that may include a penalty.
fn data_singular_values(r: Matrix, reduced: &Reduced) -> Result<Vec<f64>> {
    let count = reduced.shorter_side();
    let mut values = svd(r, Vectors::None)?.values;
    if reduced.ridge > 0.0 {
        values
            .iter_mut()
            .for_each(|value| *value = vector::other_leg(*value, reduced.ridge.sqrt()));
    }
    values.resize(count, 0.0);
    Ok(values)
}
