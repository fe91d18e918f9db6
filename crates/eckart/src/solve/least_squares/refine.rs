//! Iterative refinement of a least-squares solution against the rows themselves.
//!
//! Each step solves `RᵀR δ = Aᵀ(b − A x)`: the corrected seminormal equations of Björck (1987).
//! With residuals in working precision that is as accurate as Householder QR. With residuals and
//! the solution in extended precision it converges to the exact solution of the stored numbers.

use super::system::{Estimate, System};
use crate::error::Result;
use crate::factor::triangular;
use crate::kernel::{Columns, Extended, Gradient, Standardized, vector};
use crate::matrix::{Matrix, Rows};

/// The arithmetic in which residuals are computed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Residuals {
    Working,
    Extended,
}

/// Corrections at least halve, and nearly always shrink by many digits at once.
const MOST_STEPS: usize = 16;
/// How far the true rate of convergence may exceed its estimate.
const RATE_MARGIN: f64 = 8.0;
/// Extended refinement goes this far below one rounding, or further if a coefficient is smaller
/// still, so that each comes out exact and not only the largest.
const EXTENDED_REACH: f64 = 1e-8;

impl System<'_> {
    pub(super) fn refine(
        &self,
        rows: Rows,
        estimate: &mut Estimate,
        residuals: Residuals,
    ) -> Result<()> {
        let norms = self.basis.norms;
        let rate = RATE_MARGIN * (self.reduced.error + f64::EPSILON * norms.condition());
        // Targets have a norm near 1, so these are shares of a rounding of the fitted values.
        let negligible = |estimate: &Estimate| match residuals {
            Residuals::Working => f64::EPSILON / 4.0,
            Residuals::Extended => {
                let sizes = estimate.coefficients.as_slice().iter().map(|z| z.high.abs());
                let smallest = sizes.filter(|&size| size > 0.0).fold(1.0, f64::min);
                f64::EPSILON * EXTENDED_REACH.min(smallest / norms.inverse / 100.0)
            }
        };
        let mut previous = f64::INFINITY;
        for _ in 0..MOST_STEPS {
            let gradient = self.gradient(rows, estimate, residuals)?;
            let (correction, moves) = self.correction(estimate, &gradient)?;
            let size = vector::max_abs(&moves);
            if !(0.0..=previous / 2.0).contains(&size) {
                estimate.residual_norms = gradient.squares.iter().map(|sum| sum.sqrt()).collect();
                estimate.fit_errors = moves;
                break;
            }
            self.apply(estimate, &gradient, &correction, &moves);
            estimate.fit_errors = moves.iter().map(|size| size * rate.min(1.0)).collect();
            if size * rate <= negligible(estimate) {
                break;
            }
            previous = size;
        }
        estimate.roundings = if residuals == Residuals::Working { 1.0 } else { 0.0 };
        Ok(())
    }

    fn gradient(&self, rows: Rows, estimate: &Estimate, residuals: Residuals) -> Result<Gradient> {
        let (mut columns, z) = (Columns::scaled(self.scales.clone()), &estimate.coefficients);
        if residuals == Residuals::Extended {
            let exact = Standardized::new(Rows { weights: None, ..rows }, columns);
            return exact.extended_gradient(rows.weights, z, &estimate.intercepts);
        }
        for (j, mean) in self.means.iter().enumerate() {
            (columns.origin[j], columns.rest[j]) =
                (mean.high / self.scales[j], mean.low / self.scales[j]);
        }
        let rounded = Matrix::from_fn(z.rows(), z.cols(), |j, k| z[(j, k)].high);
        Standardized::new(rows, columns).gradient(rounded.mat())
    }

    /// The step for the coefficients, and how far it moves each target's fitted values.
    fn correction(&self, estimate: &Estimate, gradient: &Gradient) -> Result<(Matrix, Vec<f64>)> {
        let (independent, r) = (&self.basis.independent, self.basis.trapezoid.r());
        let mut step = Matrix::from_fn(independent.len(), gradient.sums.len(), |i, k| {
            let (j, z) = (independent[i], &estimate.coefficients);
            let penalty = z[(j, k)] * (self.problem.ridge * self.scales[j] * self.scales[j]);
            (gradient.products[(j, k)] - self.means[j] * gradient.sums[k] - penalty).high
        });
        triangular::solve_transposed(r, step.mat_mut());
        let moves =
            (0..step.cols()).map(|k| vector::norm(step.col(k)).hypot(self.lift(gradient, k)));
        let moves = moves.collect();
        triangular::solve(r, step.mat_mut());
        Ok((self.basis.share(&step)?, moves))
    }

    /// The norm of the residuals' component along the intercept's column.
    fn lift(&self, gradient: &Gradient, target: usize) -> f64 {
        f64::from(self.problem.intercept) * gradient.sums[target].high / self.reduced.weight.sqrt()
    }

    fn apply(
        &self,
        estimate: &mut Estimate,
        gradient: &Gradient,
        correction: &Matrix,
        moves: &[f64],
    ) {
        for (k, moved) in moves.iter().enumerate() {
            // The step lowers the residuals' and the penalty's squares together by `moved²`.
            let mut squares = gradient.squares[k] - moved * moved;
            for (j, &step) in correction.col(k).iter().enumerate() {
                let z = &mut estimate.coefficients[(j, k)];
                squares -= self.damping(j).powi(2) * step * (2.0 * z.high + step);
                *z = *z + step.into();
            }
            let lift = Extended::from(self.lift(gradient, k) / self.reduced.weight.sqrt());
            estimate.intercepts[k] =
                estimate.intercepts[k] + lift - self.at_mean(correction.col(k));
            estimate.residual_norms[k] = squares.max(0.0).sqrt();
        }
    }
}
