//! Least squares on a matrix as it is, without an intercept or statistics.

use super::route::{Problem, Spectrum};
use super::sensitivity::{FACTOR_ROUNDINGS, Sensitivity};
use crate::accuracy::{Accuracy, Method};
use crate::error::{Error, Result};
use crate::factor::{Cutoff, Quality, Vectors, finished, svd};
use crate::kernel::{Update, multiply, multiply_into, vector};
use crate::matrix::{Data, Matrix, Real, Rows, View, narrow};
use crate::solve::Reduced;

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
        Problem { intercept: false, ridge: 0.0, spectrum: Spectrum::Values, statistics: false };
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
        error = error.max(sensitivity.error(fit.x.col(k), sizes, FACTOR_ROUNDINGS));
    }
    fit.accuracy = Accuracy::new(error, rounding.features, condition, Method::Dense);
    Ok(())
}
