//! PCA. A fitted model lives in Python as scikit-learn's attributes, and is rebuilt for each use.

use eckart::{Keep, Pca, PcaOptions};
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::accuracy::Accuracy;
use crate::array::{Array, in_precision, to_indices, to_numpy};
use crate::operator::Products;
use crate::rows::Rows;
use crate::run::run;
use crate::summary::{Moments, Summary};

/// `n_components`, `scale` and `whiten`, which Python has checked.
struct Options(PcaOptions);

impl FromPyObject<'_, '_> for Options {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (keep, scale, whiten): (Option<Bound<PyAny>>, bool, bool) = object.extract()?;
        let keep = match keep {
            None => Keep::All,
            Some(name) if name.is_instance_of::<PyString>() => Keep::MinkaMle,
            Some(number) => match number.extract() {
                Ok(count) => Keep::Count(count),
                Err(_) => Keep::Variance(number.extract()?),
            },
        };
        Ok(Self(PcaOptions { keep, scale, whiten }))
    }
}

/// The estimator's fitted attributes, by name.
pub fn attributes(py: Python<'_>, pca: Pca) -> PyResult<Bound<'_, PyDict>> {
    let fitted = PyDict::new(py);
    fitted.set_item("n_samples_", pca.rows)?;
    fitted.set_item("total_weight_", pca.weight)?;
    fitted.set_item("n_components_", pca.components.rows())?;
    fitted.set_item("mean_", pca.mean.into_pyarray(py))?;
    fitted.set_item("scale_", pca.scale.map(|scale| scale.into_pyarray(py)))?;
    fitted.set_item("constant_columns_", to_indices(py, pca.constant_columns))?;
    fitted.set_item("components_", to_numpy(py, pca.components))?;
    fitted.set_item("singular_values_", pca.singular_values.into_pyarray(py))?;
    fitted.set_item("explained_variance_", pca.explained_variance.into_pyarray(py))?;
    fitted.set_item("explained_variance_ratio_", pca.explained_variance_ratio.into_pyarray(py))?;
    fitted.set_item("noise_variance_", pca.noise_variance)?;
    fitted.set_item("rank_", pca.rank)?;
    fitted.set_item("accuracy_", Accuracy(pca.accuracy))?;
    Ok(fitted)
}

/// The model that an estimator's attributes describe now, since users may edit them.
pub fn model(estimator: &Bound<'_, PyAny>) -> PyResult<Pca> {
    let get = |name: &str| estimator.getattr(name);
    let components = get("components_")?.extract::<Array<f64>>()?;
    // Read by rows, as they are stored.
    let components = components.matrix()?.transposed().to_matrix().transposed();
    let (kept, columns) = (components.rows(), components.cols());
    let leading = |name: &str, count: usize| -> PyResult<Vec<f64>> {
        let values = get(name)?.extract::<Array<f64>>()?;
        let values = values.vector()?.get(..count).map(<[f64]>::to_vec);
        values.ok_or_else(|| PyValueError::new_err(format!("{name} is too short for components_")))
    };
    Ok(Pca {
        rows: get("n_samples_")?.extract()?,
        weight: get("total_weight_")?.extract()?,
        mean: leading("mean_", columns)?,
        scale: if get("scale_")?.is_none() { None } else { Some(leading("scale_", columns)?) },
        constant_columns: get("constant_columns_")?.extract()?,
        singular_values: leading("singular_values_", kept)?,
        explained_variance: leading("explained_variance_", kept)?,
        explained_variance_ratio: leading("explained_variance_ratio_", kept)?,
        noise_variance: get("noise_variance_")?.extract()?,
        rank: kept.min(get("rank_")?.extract()?),
        whiten: get("whiten")?.is_truthy()?,
        accuracy: get("accuracy_")?.extract::<Accuracy>()?.0,
        components,
    })
}

#[pyfunction]
fn pca_fit<'py>(
    py: Python<'py>,
    options: Options,
    rows: Rows<'py>,
) -> PyResult<(Bound<'py, PyDict>, Option<Summary>)> {
    let (pca, summary) = rows.run(py, |rows| options.0.fit_resumable(rows))?;
    Ok((attributes(py, pca)?, summary.map(Summary)))
}

#[pyfunction]
fn pca_fit_summary<'py>(
    py: Python<'py>,
    options: Options,
    summary: &Summary,
) -> PyResult<Bound<'py, PyDict>> {
    attributes(py, run(py, || options.0.fit_summary(&summary.0))?)
}

#[pyfunction]
fn pca_fit_operator<'py>(
    py: Python<'py>,
    options: Options,
    products: Products,
    moments: &Moments,
) -> PyResult<Bound<'py, PyDict>> {
    attributes(py, run(py, || options.0.fit_operator(&products, &moments.0))?)
}

#[pyfunction]
fn pca_transform<'py>(
    estimator: &Bound<'py, PyAny>,
    rows: Rows<'py>,
    single: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, pca) = (estimator.py(), model(estimator)?);
    in_precision!(py, single, |T| rows.run(py, |rows| pca.transform::<T>(rows.features))?)
}

#[pyfunction]
fn pca_inverse_transform<'py>(
    estimator: &Bound<'py, PyAny>,
    rows: Rows<'py>,
    single: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, pca) = (estimator.py(), model(estimator)?);
    in_precision!(py, single, |T| rows.run(py, |rows| pca.inverse_transform::<T>(rows.features))?)
}

#[pyfunction]
fn pca_log_likelihoods<'py>(
    estimator: &Bound<'py, PyAny>,
    rows: Rows<'py>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (py, pca) = (estimator.py(), model(estimator)?);
    Ok(rows.run(py, |rows| pca.log_likelihoods(rows.features))?.into_pyarray(py))
}

#[pyfunction]
fn pca_covariance<'py>(
    estimator: &Bound<'py, PyAny>,
    inverse: bool,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let (py, pca) = (estimator.py(), model(estimator)?);
    Ok(to_numpy(py, run(py, || if inverse { pca.precision() } else { pca.covariance() })?))
}

exports!(
    pca_fit,
    pca_fit_summary,
    pca_fit_operator,
    pca_transform,
    pca_inverse_transform,
    pca_log_likelihoods,
    pca_covariance
);
