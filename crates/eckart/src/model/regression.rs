//! Linear and ridge regression.

use serde::{Deserialize, Serialize};

use super::summary::Contents;
use super::{Summary, check_rows};
use crate::accuracy::Accuracy;
use crate::error::{Error, Result};
use crate::kernel::{affine_map, vector};
use crate::matrix::{Data, Matrix, Real, Rounding, Rows};
use crate::solve::{Problem, Solution, Spectrum, System};

/// How to fit `targets ≈ features · coefficientsᵀ + intercepts`.
///
/// ```
/// use eckart::{Matrix, RegressionOptions, Rows};
///
/// let x = Matrix::from_rows(&[[2.0, 2.0], [4.0, 2.0], [7.0, 3.0], [7.0, 5.0]]);
/// let y = Matrix::from_rows(&[[1.0], [3.0], [9.0], [11.0]]);
/// let model = RegressionOptions::default().fit(Rows::new(&x).with_targets(&y))?;
/// assert_eq!(model.coefficients.row(0), [15.0 / 11.0, 13.0 / 11.0]);
/// assert_eq!(model.intercepts, [-48.0 / 11.0]);
/// assert!(model.accuracy.digits > 13.0);
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegressionOptions {
    /// Whether to fit an intercept, which is never penalized. The default is to.
    pub intercept: bool,
    /// The `α` in `‖y − X β‖² + α ‖β‖²`. The default is 0.
    pub ridge: f64,
    /// Whether to report the singular values of the features, which takes a little longer.
    pub singular_values: bool,
}

impl Default for RegressionOptions {
    fn default() -> Self {
        Self { intercept: true, ridge: 0.0, singular_values: false }
    }
}

/// A fitted linear model. Where columns depend on each other, it is the one of least norm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regression {
    /// The number of rows fitted.
    pub rows: u64,
    /// Targets × features.
    pub coefficients: Matrix,
    /// One for each target; zeros if none was fitted.
    pub intercepts: Vec<f64>,
    /// Targets × features, with weights taken as frequencies. NaN marks a coefficient that the data
    /// does not determine. A ridge fit and the iterative route for sparse input have none.
    pub standard_errors: Option<Matrix>,
    /// One for each target, if there are standard errors and an intercept was fitted.
    pub intercept_standard_errors: Option<Vec<f64>>,
    /// The weighted norm of each target's residuals.
    pub residual_norms: Vec<f64>,
    /// For each target: about its mean, or about zero if there is no intercept.
    pub r_squared: Vec<f64>,
    /// The rank of the features, centred if there is an intercept. The iterative route knows it
    /// only when it is full.
    pub rank: Option<usize>,
    /// The features that take part in a dependency, ascending.
    pub collinear: Vec<usize>,
    /// Of the features as for the rank, if they were asked for; the iterative route has none.
    pub singular_values: Option<Vec<f64>>,
    /// How far the coefficients can be trusted.
    pub accuracy: Accuracy,
}

/// What [`RegressionOptions::fit_resumable`] leaves of the rows. It holds none of them.
#[derive(Clone, Debug)]
pub struct Remains {
    /// For a small problem, a summary to which more rows can be added.
    pub summary: Option<Summary>,
    /// Where singular values were asked for and the model has none: a matrix that has them.
    /// Finding them can take longer than the fit, so it is left to whoever needs them.
    pub triangle: Option<Matrix>,
}

impl RegressionOptions {
    /// Fits rows that have targets.
    pub fn fit(&self, rows: Rows) -> Result<Regression> {
        self.fit_rows(rows, rows.rounding())
    }

    /// Like [`fit`](Self::fit), and also returns what later work can start from.
    pub fn fit_resumable(&self, rows: Rows) -> Result<(Regression, Remains)> {
        check_rows(rows)?;
        let problem = self.problem(rows.target_count(), Spectrum::Deferred)?;
        let (mut solution, reduced) = problem.solve(rows, rows.rounding(), true)?;
        let summary = reduced.map(Summary::of_factor).transpose()?;
        let remains = Remains { summary, triangle: solution.triangle.take() };
        Ok((self.model(solution, rows.count() as u64)?, remains))
    }

    /// Fits all rows of a summary.
    pub fn fit_summary(&self, summary: &Summary) -> Result<Regression> {
        match summary.contents()? {
            Contents::Rows(rows, rounding) => self.fit_rows(rows, rounding),
            Contents::Factor(reduced) => {
                let problem = self.problem(reduced.targets(), Spectrum::Values)?;
                self.model(System::new(&reduced, problem)?.solve()?, reduced.rows)
            }
        }
    }

    fn fit_rows(&self, rows: Rows, rounding: Rounding) -> Result<Regression> {
        check_rows(rows)?;
        let problem = self.problem(rows.target_count(), Spectrum::Values)?;
        self.model(problem.solve(rows, rounding, false)?.0, rows.count() as u64)
    }

    /// `spectrum` is the form in which singular values are given, if they are wanted.
    fn problem(&self, targets: usize, spectrum: Spectrum) -> Result<Problem> {
        let Self { intercept, ridge, singular_values } = *self;
        if targets == 0 {
            return Err(Error::NotEnoughData("a regression needs at least one target".into()));
        }
        if !(0.0..f64::INFINITY).contains(&ridge) {
            let message =
                format!("the ridge penalty must be finite and not negative, but it is {ridge}");
            return Err(Error::InvalidOption(message));
        }
        let spectrum = if singular_values { spectrum } else { Spectrum::None };
        Ok(Problem { intercept, ridge, spectrum, statistics: ridge == 0.0 })
    }

    fn model(&self, solution: Solution, rows: u64) -> Result<Regression> {
        if !(vector::all_finite(solution.coefficients.as_slice())
            && vector::all_finite(&solution.intercepts))
        {
            return Err(Error::Overflow("a coefficient"));
        }
        let (features, errors) = (solution.coefficients.rows(), solution.standard_errors.as_ref());
        // A constant target that is fitted exactly is fitted perfectly.
        let explained = |(&residual, &total): (&f64, &f64)| {
            if total > 0.0 { 1.0 - (residual / total).powi(2) } else { 1.0 }
        };
        Ok(Regression {
            rows,
            standard_errors: errors
                .map(|errors| errors.view().row_range(0..features).to_matrix().transposed()),
            intercept_standard_errors: errors
                .filter(|_| self.intercept)
                .map(|errors| errors.row(features)),
            r_squared: solution
                .residual_norms
                .iter()
                .zip(&solution.total_norms)
                .map(explained)
                .collect(),
            coefficients: solution.coefficients.transposed(),
            intercepts: solution.intercepts,
            residual_norms: solution.residual_norms,
            rank: solution.rank,
            collinear: solution.collinear,
            singular_values: solution.singular_values,
            accuracy: solution.accuracy,
        })
    }
}

impl Regression {
    /// The predictions, rows × targets.
    pub fn predict<'a, T: Real>(&self, features: impl Into<Data<'a>>) -> Result<Matrix<T>> {
        affine_map(features, None, self.coefficients.view().transposed(), Some(&self.intercepts))
    }
}
