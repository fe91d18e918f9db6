//! Least squares and ridge regression: the choice of route.

use super::refine::Residuals;
use super::{Reduced, System, sparse_least_squares, wide_least_squares};
use crate::accuracy::Accuracy;
use crate::error::{Error, Result};
use crate::factor::{Cutoff, Quality, Vectors, finished, svd};
use crate::kernel::{Update, multiply, multiply_into, vector};
use crate::matrix::{Data, Matrix, Real, Rounding, Rows, View, narrow};

/// Problems of up to this many entries are refined to the exact solution of the stored numbers.
pub(crate) const SMALL_ENTRIES: usize = 1 << 20;
/// That takes time in proportion to rows × features × targets, which is held to this.
const EXACT_PRODUCTS: f64 = 8.0 * SMALL_ENTRIES as f64;
/// Up to this many features, a wide ridge problem is quickest with a triangle of that size.
const NARROW_RIDGE: usize = 256;

/// What is to be solved, and what is wanted besides the coefficients.
#[derive(Clone, Copy)]
pub(crate) struct Problem {
    pub(crate) intercept: bool,
    pub(crate) ridge: f64,
    pub(crate) singular_values: bool,
    pub(crate) statistics: bool,
}

pub(crate) struct Solution {
    /// Features × targets.
    pub(crate) coefficients: Matrix,
    pub(crate) intercepts: Vec<f64>,
    /// Features × targets, with a last row for the intercept.
    pub(crate) standard_errors: Option<Matrix>,
    pub(crate) residual_norms: Vec<f64>,
    /// The residual norms of the fit without features.
    pub(crate) total_norms: Vec<f64>,
    pub(crate) rank: Option<usize>,
    pub(crate) collinear: Vec<usize>,
    pub(crate) singular_values: Option<Vec<f64>>,
    pub(crate) accuracy: Accuracy,
}

impl Problem {
    pub(super) fn has_standard_errors(self) -> bool {
        self.statistics && self.ridge == 0.0
    }

    /// Solves for rows that have been validated and have some weight. With `keep`, a small problem
    /// also returns the factor that can stand in for its rows.
    pub(crate) fn solve(
        self,
        rows: Rows,
        rounding: Rounding,
        keep: bool,
    ) -> Result<(Solution, Option<Reduced>)> {
        let (count, features) = (rows.count(), rows.features.cols());
        let small = count.saturating_mul(rows.width()) <= SMALL_ENTRIES;
        if !small && let Some(solution) = sparse_least_squares::solve(self, rows, rounding)? {
            return Ok((solution, None));
        }
        let too_wide = features > count && (!small || self.ridge > 0.0 && features > NARROW_RIDGE);
        if too_wide && let Some(solution) = wide_least_squares::solve(self, rows, rounding)? {
            return Ok((solution, None));
        }
        let keep = keep && small;
        let reduced = match keep || small && self.singular_values {
            true => Reduced::new(rows, rounding, keep || self.intercept, 0.0, Quality::Final)?,
            false => Reduced::new(rows, rounding, self.intercept, self.ridge, Quality::Refinable)?,
        };
        let system = System::new(&reduced, self)?;
        let mut estimate = system.estimate()?;
        if small && (count * features) as f64 * rows.target_count() as f64 <= EXACT_PRODUCTS {
            system.refine(rows, &mut estimate, Residuals::Extended)?;
        } else if !system.suffices(&estimate) {
            system.refine(rows, &mut estimate, Residuals::Working)?;
        }
        Ok((system.finish(estimate)?, keep.then_some(reduced)))
    }
}

/// How the coefficients, scaled by their columns' norms, answer to a change in the input.
pub(super) struct Sensitivity<'a> {
    /// The uncentred norm of each feature.
    pub(super) norms: &'a [f64],
    /// An estimate of the 2-norm of the pseudo-inverse of the features divided by those norms.
    pub(super) inverse_norm: f64,
    pub(super) rounding: Rounding,
}

/// Covers an estimate of a norm that falls short.
const ESTIMATE_MARGIN: f64 = 1.5;

impl Sensitivity<'_> {
    /// A first-order bound on the relative error, from `δx = A⁺(δb − δA x) + (AᵀA)⁻¹ δAᵀ r`.
    ///
    /// The sizes are the norms of the target, of the residual and of the computed fit's own error.
    /// `roundings` is the computation's backward error.
    pub(super) fn error(&self, coefficients: &[f64], sizes: [f64; 3], roundings: f64) -> f64 {
        let [target, residual, fit_error] = sizes;
        let scaled: Vec<f64> =
            coefficients.iter().zip(self.norms).map(|(x, norm)| x * norm).collect();
        let [in_features, in_targets] = [self.rounding.features, self.rounding.targets]
            .map(|precision| precision.epsilon() / 2.0 + roundings * f64::EPSILON);
        let inverse = ESTIMATE_MARGIN * self.inverse_norm;
        let moved =
            in_targets * target + in_features * vector::sum_of(&scaled, f64::abs) + fit_error;
        let tilted = in_features * (scaled.len() as f64).sqrt() * residual;
        // A ridge can make the inverse small, and then `A⁺ = (AᵀA + ridge)⁻¹ Aᵀ` is smaller still.
        let pseudo_inverse = inverse.min(inverse * inverse * (scaled.len() as f64).sqrt());
        let error = pseudo_inverse * moved + inverse * inverse * tilted;
        if error == 0.0 { 0.0 } else { error / vector::norm(&scaled) }
    }
}

/// The result of [`least_squares`].
#[derive(Clone, Debug)]
pub struct LeastSquares<T = f64> {
    /// The solution of least norm, one column for each right-hand side.
    pub x: Matrix<T>,
    /// `‖b − A x‖` for each right-hand side.
    pub residual_norms: Vec<T>,
    /// The number of independent columns.
    pub rank: usize,
    /// The singular values of `A`, descending.
    pub singular_values: Vec<T>,
    /// The columns that take part in a dependency.
    pub collinear: Vec<usize>,
    /// How far `x` can be trusted.
    pub accuracy: Accuracy,
}

/// The `x` of least norm among those that minimize `‖b − A x‖`, for any shape and rank.
///
/// The rank is decided on columns divided by their norms, so their units do not matter. With
/// `rcond`, singular values of `A` itself up to `rcond · σ₁` are dropped instead.
///
/// ```
/// use eckart::{Matrix, linalg::least_squares};
///
/// let a = Matrix::from_rows(&[[-3.0, -1.0], [-1.0, -1.0], [2.0, 0.0], [2.0, 2.0]]);
/// let fit = least_squares(&a, &Matrix::from_rows(&[[-5.0], [-3.0], [3.0], [5.0]]), None)?;
/// assert_eq!(fit.x.as_slice(), [15.0 / 11.0, 13.0 / 11.0]);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn least_squares<'a, 'b, T: Real>(
    a: impl Into<View<'a, T>>,
    b: impl Into<View<'b, T>>,
    rcond: Option<f64>,
) -> Result<LeastSquares<T>> {
    let fit = solve_plain(a.into().into(), b.into().into(), rcond)?;
    Ok(LeastSquares {
        x: fit.x.narrow(),
        residual_norms: narrow(&fit.residual_norms),
        rank: fit.rank,
        singular_values: narrow(&fit.singular_values),
        collinear: fit.collinear,
        accuracy: fit.accuracy,
    })
}

fn solve_plain(a: Data, b: Data, rcond: Option<f64>) -> Result<LeastSquares> {
    let rows = Rows::new(a).with_targets(b);
    rows.validate()?;
    if rcond.is_some_and(f64::is_nan) {
        return Err(Error::InvalidOption("rcond is NaN".into()));
    }
    let problem =
        Problem { intercept: false, ridge: 0.0, singular_values: true, statistics: false };
    let (solution, _) = problem.solve(rows, rows.rounding(), false)?;
    let mut fit = LeastSquares {
        x: solution.coefficients,
        residual_norms: solution.residual_norms,
        rank: solution.rank.unwrap_or_default(),
        singular_values: solution.singular_values.unwrap_or_default(),
        collinear: solution.collinear,
        accuracy: solution.accuracy,
    };
    let rank = rcond.map(|rcond| Cutoff::Relative(rcond).rank(&fit.singular_values, a.precision()));
    if let Some(rank) = rank.filter(|&rank| rank != fit.rank) {
        truncate(&mut fit, rows, rank)?;
    }
    Ok(LeastSquares { x: finished(fit.x, a.precision(), "the solution")?, ..fit })
}

/// Replaces a fit by that of the matrix with only `rank` singular values.
fn truncate(fit: &mut LeastSquares, rows: Rows, rank: usize) -> Result<()> {
    let rounding = rows.rounding();
    let reduced = Reduced::new(rows, rounding, false, 0.0, Quality::Final)?;
    let factor = reduced.factor(false)?;
    let svd = svd(Matrix::copy_of(factor.r())?, Vectors::Thin)?;
    let rank = svd.values[..rank].iter().take_while(|&&value| value > 0.0).count();
    let mut coordinates = multiply(svd.u.mat().get(.., ..rank).transpose(), factor.c())?;
    coordinates.scale_rows(|i| svd.values[i].recip());
    (fit.x, fit.rank) = (multiply(svd.v.mat().get(.., ..rank), coordinates.mat())?, rank);
    let mut misfit = Matrix::copy_of(factor.c())?;
    multiply_into(misfit.mat_mut(), Update::Subtract, factor.r(), fit.x.mat())?;
    // Dropping values mixes the columns, so each counts as large as the whole matrix.
    let norms = vec![svd.values[0]; fit.x.rows()];
    let condition = rank.checked_sub(1).map_or(1.0, |last| svd.values[0] / svd.values[last]);
    let sensitivity = Sensitivity { norms: &norms, inverse_norm: condition, rounding };
    let mut error = 0.0_f64;
    for (k, residual) in fit.residual_norms.iter_mut().enumerate() {
        *residual = vector::norm(misfit.col(k)).hypot(factor.residual_norms[k]);
        let sizes = [factor.column_norm(factor.lead() + k), *residual, 0.0];
        error = error.max(sensitivity.error(fit.x.col(k), sizes, 4.0));
    }
    fit.accuracy = rounding.accuracy(error, condition, crate::Method::Dense);
    Ok(())
}
