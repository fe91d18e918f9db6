//! What is kept of a batch or a partition: mergeable, and picklable so that it can travel.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::rows::Rows;
use crate::run::run;

/// What `__reduce__` returns: a class, and the state to call it with.
type Pickled<'py> = (Bound<'py, PyType>, (Bound<'py, PyBytes>,));

fn pickle<'py>(class: Bound<'py, PyType>, value: &impl Serialize) -> PyResult<Pickled<'py>> {
    let state = rmp_serde::to_vec_named(value).map_err(|e| PyValueError::new_err(e.to_string()))?;
    let state = PyBytes::new(class.py(), &state);
    Ok((class, (state,)))
}

fn unpickle<T: DeserializeOwned>(state: &[u8]) -> PyResult<T> {
    rmp_serde::from_slice(state).map_err(|error| {
        PyValueError::new_err(format!("the pickle is damaged or from another version: {error}"))
    })
}

/// All that a PCA or a regression needs to know of the rows added so far.
#[pyclass(module = "eckart._native")]
pub struct Summary(pub eckart::Summary);

#[pymethods]
impl Summary {
    #[new]
    #[pyo3(signature = (state = None))]
    fn new(state: Option<&[u8]>) -> PyResult<Self> {
        state.map_or_else(|| Ok(eckart::Summary::new()), unpickle).map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        pickle(py.get_type::<Self>(), &self.0)
    }

    fn add(&mut self, py: Python<'_>, rows: Rows<'_>) -> PyResult<()> {
        rows.run(py, |rows| self.0.add(rows))
    }

    fn compact(&mut self, py: Python<'_>) -> PyResult<()> {
        run(py, || self.0.compact())
    }

    /// Leaves the parts as they are, because a cluster may run the same merge again.
    #[staticmethod]
    fn merged(py: Python<'_>, parts: Vec<PyRef<'_, Self>>) -> PyResult<Self> {
        let parts: Vec<&eckart::Summary> = parts.iter().map(|part| &part.0).collect();
        run(py, || {
            let mut whole = eckart::Summary::new();
            parts.into_iter().try_for_each(|part| whole.merge(part.clone()))?;
            Ok(Self(whole))
        })
    }

    #[getter]
    fn rows(&self) -> u64 {
        self.0.rows()
    }

    #[getter]
    fn targets(&self) -> usize {
        self.0.targets()
    }
}

/// The weight of some rows, and the mean and spread of each column.
#[pyclass(module = "eckart._native", frozen)]
pub struct Moments(pub eckart::Moments);

#[pymethods]
impl Moments {
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        unpickle(state).map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        pickle(py.get_type::<Self>(), &self.0)
    }

    #[staticmethod]
    fn of(py: Python<'_>, rows: Rows<'_>) -> PyResult<Self> {
        rows.run(py, |rows| eckart::Moments::of(rows)).map(Self)
    }

    #[staticmethod]
    fn merged(py: Python<'_>, parts: Vec<PyRef<'_, Self>>) -> PyResult<Self> {
        let parts: Vec<&eckart::Moments> = parts.iter().map(|part| &part.0).collect();
        let (first, rest) = parts
            .split_first()
            .ok_or_else(|| PyValueError::new_err("there is nothing to merge"))?;
        run(py, || {
            let mut whole = eckart::Moments::clone(first);
            rest.iter().try_for_each(|part| whole.merge(part))?;
            Ok(Self(whole))
        })
    }

    #[getter]
    fn rows(&self) -> u64 {
        self.0.rows()
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("KEPT_ENTRIES", eckart::Summary::KEPT_ENTRIES)?;
    module.add_class::<Summary>()?;
    module.add_class::<Moments>()
}
