//! Model files, through the same code as the command line.

use std::collections::BTreeMap;
use std::path::PathBuf;

use eckart_io::model::{Model, SavedModel};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

use crate::top_k::Leading;
use crate::{pca, regression, top_k};

type Extras = BTreeMap<String, Vec<f64>>;

fn to_python(error: eckart_io::Error) -> PyErr {
    match error {
        // Given a number, `OSError` becomes its fitting subclass, such as `FileNotFoundError`.
        eckart_io::Error::Io { path, source } => PyOSError::new_err((
            source.raw_os_error(),
            source.kind().to_string(),
            path.into_os_string(),
        )),
        eckart_io::Error::Engine(error) => crate::error::to_python(error),
        _ => PyValueError::new_err(error.to_string()),
    }
}

#[pyfunction]
fn save_model(
    path: PathBuf,
    kind: &str,
    estimator: &Bound<'_, PyAny>,
    columns: Option<Vec<String>>,
    options: &str,
    extras: Extras,
) -> PyResult<()> {
    let model = match kind {
        "pca" => Model::Pca(pca::model(estimator)?),
        "svd" => Model::TruncatedSvd(top_k::model(estimator)?),
        _ => Model::Regression(regression::model(estimator)?),
    };
    let options = serde_json::from_str(options)
        .map_err(|error| PyValueError::new_err(format!("a parameter cannot be saved: {error}")))?;
    let saved = SavedModel { columns, options, extras, ..SavedModel::new(model) };
    estimator.py().detach(|| saved.save(&path)).map_err(to_python)
}

/// The kind of model, its results, its column names, its options as JSON, and its further vectors.
type Loaded<'py> = (&'static str, Bound<'py, PyAny>, Option<Vec<String>>, String, Extras);

#[pyfunction]
fn load_model(py: Python<'_>, path: PathBuf) -> PyResult<Loaded<'_>> {
    let saved = py.detach(|| SavedModel::load(&path)).map_err(to_python)?;
    let (kind, results) = match saved.model {
        Model::Pca(model) => ("pca", pca::attributes(py, model)?.into_any()),
        Model::TruncatedSvd(model) => {
            ("svd", Bound::new(py, Leading::triplets(py, model)?)?.into_any())
        }
        Model::Regression(model) => ("regression", regression::attributes(py, model)?.into_any()),
    };
    let options = serde_json::Value::Object(saved.options).to_string();
    Ok((kind, results, saved.columns, options, saved.extras))
}

exports!(save_model, load_model);
