//! One small regression carried through every idea of this crate, with each quantity kept.
//!
//! X and y are the centred features and targets throughout. [`Trace::report`] prints the steps.

mod least_squares;
mod report;
mod spectrum;

use serde::{Serialize, Serializer};

pub use least_squares::{Fit, NormalRoute, QrRoute, Subspaces};
pub use report::Report;
pub use spectrum::{PowerStep, Spectrum};

use crate::least_squares::gram;
use crate::pca::centre;
use crate::{Error, Matrix, Result, checks, samples};

/// The most rows that can still be followed by eye.
pub const MAX_ROWS: usize = 100;
/// The most features whose matrices still fit across a screen.
pub const MAX_FEATURES: usize = 12;

/// Every quantity of one small regression. A route that this data defeats holds its error.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Trace {
    /// The features as given, one observation a row.
    pub features: Matrix,
    /// The targets as given.
    pub targets: Vec<f64>,
    /// The mean of each feature.
    pub feature_means: Vec<f64>,
    /// The mean target.
    pub target_mean: f64,
    /// X.
    pub x: Matrix,
    /// y.
    pub y: Vec<f64>,
    /// XᵀX.
    pub gram: Matrix,
    /// Xᵀy.
    pub moments: Vec<f64>,
    /// The rank and the null spaces of X.
    pub subspaces: Subspaces,
    /// The least-squares fit.
    pub fit: Fit,
    /// The coefficients by the normal equations.
    #[serde(serialize_with = "value_or_error")]
    pub normal: Result<NormalRoute>,
    /// The coefficients by Gram-Schmidt.
    #[serde(serialize_with = "value_or_error")]
    pub qr: Result<QrRoute>,
    /// Everything that follows from the eigenpairs of XᵀX.
    #[serde(serialize_with = "value_or_error")]
    pub spectrum: Result<Spectrum>,
}

/// The trace of [`samples::worked_example`].
pub fn trace_worked_example() -> Result<Trace> {
    let (features, targets) = samples::worked_example();
    trace(&features, &targets)
}

/// The trace of a regression with an intercept, on at most [`MAX_ROWS`] × [`MAX_FEATURES`].
pub fn trace(features: &Matrix, targets: &[f64]) -> Result<Trace> {
    check_table(features, targets)?;
    let (x, feature_means) = centre(features)?;
    let (y, target_mean) = centre(&Matrix::from_columns(targets.len(), &[targets.to_vec()]))?;
    let (y, target_mean) = (y.into_vec(), target_mean[0]);
    if x.largest_entry() == 0.0 {
        return Err(Error::InvalidArgument("every feature is constant".into()));
    }
    let gram = gram(&x)?;
    let moments = x.transposed().apply(&y);
    let subspaces = Subspaces::of(&x)?;
    Ok(Trace {
        fit: Fit::new(&x, &y, &subspaces, &feature_means, target_mean)?,
        normal: subspaces.independent().and_then(|()| NormalRoute::new(&gram, &moments)),
        qr: subspaces.independent().and_then(|()| QrRoute::new(&x, &y)),
        spectrum: Spectrum::new(features, &x, &y, &gram),
        features: features.clone(),
        targets: targets.to_vec(),
        feature_means,
        target_mean,
        x,
        y,
        gram,
        moments,
        subspaces,
    })
}

fn check_table(features: &Matrix, targets: &[f64]) -> Result<()> {
    let (rows, cols) = (features.rows(), features.cols());
    if rows > MAX_ROWS || cols > MAX_FEATURES {
        return Err(Error::TooLarge(format!(
            "a trace takes at most {MAX_ROWS} rows and {MAX_FEATURES} features, not {rows}×{cols}"
        )));
    }
    if rows < 2 {
        return Err(Error::Shape(format!("a regression needs at least two rows, not {rows}")));
    }
    checks::matrix("the table of features", features)?;
    checks::vector_of_length("the target", targets, rows)
}

fn value_or_error<T: Serialize, S: Serializer>(
    route: &Result<T>,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    match route {
        Ok(value) => value.serialize(serializer),
        Err(error) => serializer.collect_map([("error", error.to_string())]),
    }
}
