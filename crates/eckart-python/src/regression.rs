//! Least squares and ridge regression.

use eckart::{Matrix, Order, Regression, RegressionOptions};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::accuracy::Accuracy;
use crate::array::{Array, to_indices, to_numpy};
use crate::error::to_python;
use crate::rows::Rows;
use crate::run::run;
use crate::stack::Stack;
use crate::summary::Summary;

/// `fit_intercept`, `alpha`, and whether singular values are wanted.
type Options = (bool, f64, bool);

fn options((intercept, ridge, singular_values): Options) -> RegressionOptions {
    RegressionOptions { intercept, ridge, singular_values }
}

/// The estimator's fitted attributes, by name, each with one row or entry for each target.
pub fn attributes(py: Python<'_>, fit: Regression) -> PyResult<Bound<'_, PyDict>> {
    let vector = |values: Vec<f64>| values.into_pyarray(py);
    let fitted = PyDict::new(py);
    fitted.set_item("n_samples_", fit.rows)?;
    fitted.set_item("coef_", to_numpy(py, fit.coefficients))?;
    fitted.set_item("intercept_", vector(fit.intercepts))?;
    fitted.set_item("standard_errors_", fit.standard_errors.map(|errors| to_numpy(py, errors)))?;
    fitted.set_item("intercept_standard_error_", fit.intercept_standard_errors.map(vector))?;
    fitted.set_item("residual_norm_", vector(fit.residual_norms))?;
    fitted.set_item("r_squared_", vector(fit.r_squared))?;
    fitted.set_item("rank_", fit.rank)?;
    fitted.set_item("collinear_", to_indices(py, fit.collinear))?;
    fitted.set_item("singular_", fit.singular_values.map(vector))?;
    fitted.set_item("accuracy_", Accuracy(fit.accuracy))?;
    Ok(fitted)
}

/// The model that an estimator's attributes describe, with or without their axis for the targets.
pub fn model(estimator: &Bound<'_, PyAny>) -> PyResult<Regression> {
    let get = |name: &str| estimator.getattr(name);
    let flat = |name: &str| -> PyResult<Option<Vec<f64>>> {
        let Some(values) = get(name)?.extract::<Option<Array<f64>>>()? else { return Ok(None) };
        let matrix = Stack::new(&values, values.shape().len().min(2)).get(0);
        Ok(Some(matrix.transposed().to_matrix().into_vec()))
    };
    let columns: usize = get("n_features_in_")?.extract()?;
    let by_target = |values: Vec<f64>| {
        Matrix::from_vec(values.len() / columns.max(1), columns, Order::RowMajor, values)
            .map_err(to_python)
    };
    let coefficients = by_target(flat("coef_")?.unwrap_or_default())?;
    let intercepts = match flat("intercept_")?.unwrap_or_default() {
        shared if shared.len() == 1 => shared.repeat(coefficients.rows()),
        each => each,
    };
    Ok(Regression {
        rows: get("n_samples_")?.extract()?,
        coefficients,
        intercepts,
        standard_errors: flat("standard_errors_")?.map(by_target).transpose()?,
        intercept_standard_errors: flat("intercept_standard_error_")?,
        residual_norms: flat("residual_norm_")?.unwrap_or_default(),
        r_squared: flat("r_squared_")?.unwrap_or_default(),
        rank: get("rank_")?.extract()?,
        collinear: get("collinear_")?.extract()?,
        singular_values: flat("singular_")?,
        accuracy: get("accuracy_")?.extract::<Accuracy>()?.0,
    })
}

#[pyfunction]
fn regression_fit<'py>(
    py: Python<'py>,
    given: Options,
    rows: Rows<'py>,
) -> PyResult<(Bound<'py, PyDict>, Option<Summary>)> {
    let (fit, remains) = rows.run(py, |rows| options(given).fit_resumable(rows))?;
    let fitted = attributes(py, fit)?;
    if let Some(triangle) = remains.triangle {
        fitted.del_item("singular_")?;
        fitted.set_item("_triangle", to_numpy(py, triangle))?;
    }
    Ok((fitted, remains.summary.map(Summary)))
}

#[pyfunction]
fn regression_fit_summary<'py>(
    py: Python<'py>,
    given: Options,
    summary: &Summary,
) -> PyResult<Bound<'py, PyDict>> {
    attributes(py, run(py, || options(given).fit_summary(&summary.0))?)
}

exports!(regression_fit, regression_fit_summary);
