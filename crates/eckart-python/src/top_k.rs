//! The leading singular triplets and eigenpairs.

use eckart::linalg::vector_norm;
use eckart::{Accuracy as EngineAccuracy, LowRank, Matrix, Source, TopK, Truncation, Which};
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::accuracy::Accuracy;
use crate::array::{Array, to_numpy};
use crate::operator::Products;
use crate::rows::Table;
use crate::run::run;
use crate::summary::{Moments, Summary};

/// Values, most wanted first, with their vectors as columns.
#[pyclass(module = "eckart._native", frozen, get_all)]
pub struct Leading {
    values: Py<PyArray1<f64>>,
    left: Option<Py<PyArray2<f64>>>,
    right: Py<PyArray2<f64>>,
    residuals: Py<PyArray1<f64>>,
    passes: usize,
    accuracy: Py<PyAny>,
}

impl Leading {
    fn new(
        py: Python<'_>,
        values: Vec<f64>,
        (left, right): (Option<Matrix>, Matrix),
        (residuals, passes, accuracy): (Vec<f64>, usize, EngineAccuracy),
    ) -> PyResult<Self> {
        Ok(Self {
            values: values.into_pyarray(py).unbind(),
            left: left.map(|left| to_numpy(py, left).unbind()),
            right: to_numpy(py, right).unbind(),
            residuals: residuals.into_pyarray(py).unbind(),
            passes,
            accuracy: Accuracy(accuracy).into_pyobject(py)?.unbind(),
        })
    }

    pub fn triplets(py: Python<'_>, found: LowRank) -> PyResult<Self> {
        let checks = (found.residuals, found.passes, found.accuracy);
        Self::new(py, found.singular_values, (found.u, found.v), checks)
    }
}

/// The decomposition that the attributes of a `TruncatedSVD` describe.
pub fn model(estimator: &Bound<'_, PyAny>) -> PyResult<LowRank> {
    let values: Array<f64> = estimator.getattr("singular_values_")?.extract()?;
    let components: Array<f64> = estimator.getattr("components_")?.extract()?;
    Ok(LowRank {
        u: None,
        singular_values: values.vector()?.into_owned(),
        v: components.matrix()?.transposed().to_matrix(),
        norm: None,
        error: None,
        residuals: Vec::new(),
        passes: 0,
        accuracy: estimator.getattr("accuracy_")?.extract::<Accuracy>()?.0,
    })
}

/// Runs `work` on a matrix, or on the named tuple of functions that stands for one.
fn with_source<R: Send>(
    matrix: &Bound<'_, PyAny>,
    work: impl FnOnce(Source) -> eckart::Result<R> + Send,
) -> PyResult<R> {
    if matrix.is_instance_of::<PyTuple>() {
        let products: Products = matrix.extract()?;
        return run(matrix.py(), || work(Source::Operator(&products)));
    }
    let table: Table = matrix.extract()?;
    let data = table.data()?;
    run(matrix.py(), || work(Source::Data(data)))
}

#[pyfunction]
#[pyo3(signature = (matrix, k, tolerance = None, max_passes = None, left_vectors = false))]
fn top_svd(
    matrix: &Bound<'_, PyAny>,
    k: usize,
    tolerance: Option<f64>,
    max_passes: Option<usize>,
    left_vectors: bool,
) -> PyResult<Leading> {
    let solver = TopK { tolerance, max_passes, left_vectors };
    Leading::triplets(matrix.py(), with_source(matrix, |a| solver.svd(a, Truncation::Rank(k)))?)
}

#[pyfunction]
fn top_svd_of_summary(py: Python<'_>, summary: &Summary, k: usize) -> PyResult<Leading> {
    Leading::triplets(py, run(py, || summary.0.truncated_svd(Truncation::Rank(k)))?)
}

#[pyfunction]
fn top_eigen(
    matrix: &Bound<'_, PyAny>,
    k: usize,
    which: &str,
    tolerance: Option<f64>,
    max_passes: Option<usize>,
) -> PyResult<Leading> {
    let which = match which {
        "LA" => Which::Largest,
        "SA" => Which::Smallest,
        "LM" => Which::LargestMagnitude,
        "SM" => Which::SmallestMagnitude,
        _ => {
            let message = format!("which='{which}' is not offered: use 'LM', 'SM', 'LA' or 'SA'");
            return Err(PyValueError::new_err(message));
        }
    };
    let solver = TopK { tolerance, max_passes, ..TopK::default() };
    let found = with_source(matrix, |a| solver.eigen(a, k, which))?;
    let checks = (found.residuals, found.passes, found.accuracy);
    Leading::new(matrix.py(), found.values, (None, found.vectors), checks)
}

/// Each score's variance, with the row count as the divisor, and its share of the data's variance.
#[pyfunction]
fn variance_shares(scores: &Moments, data: &Moments) -> (Vec<f64>, Vec<f64>) {
    let rows = scores.0.rows() as f64;
    let total = vector_norm(&data.0.standard_deviation(), 2.0);
    let shares = |spread: f64| match total > 0.0 {
        true => (spread * spread * ((rows - 1.0) / rows), (spread / total).powi(2)),
        false => (0.0, 0.0),
    };
    scores.0.standard_deviation().into_iter().map(shares).unzip()
}

exports!(top_svd, top_svd_of_summary, top_eigen, variance_shares; Leading);
