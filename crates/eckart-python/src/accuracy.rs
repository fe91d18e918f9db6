//! `eckart.Accuracy`, to and from the engine's.

use eckart::Method;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

pub struct Accuracy(pub eckart::Accuracy);

impl<'py> IntoPyObject<'py> for Accuracy {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let eckart::Accuracy { digits, condition, method } = self.0;
        CLASS.import(py, "eckart._types", "Accuracy")?.call1((
            digits,
            condition,
            method.to_string(),
        ))
    }
}

impl FromPyObject<'_, '_> for Accuracy {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (digits, condition, name): (f64, f64, String) = object.extract()?;
        let method = Method::deserialize(StrDeserializer::<Error>::new(&name))
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(Self(eckart::Accuracy { digits, condition, method }))
    }
}
