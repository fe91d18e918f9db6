//! The textbook's matrices, vectors and errors as Python sees them. All are small, and are copied.

use eckart_textbook::{Error, Matrix, checks};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::array::Array;
use crate::error::LinAlgError;

pub(super) type Result<T> = std::result::Result<T, Failure>;

/// A two-dimensional array.
pub(super) struct Table(pub Matrix);

/// A one-dimensional array.
pub(super) struct Vector(pub Vec<f64>);

/// An integer that is not negative.
pub(super) struct Count(pub usize);

/// An exception, from the textbook or from Python code that it called.
pub(super) struct Failure(PyErr);

impl<'py> FromPyObject<'_, 'py> for Table {
    type Error = Failure;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<Self> {
        let array: Array<'py, f64> = object.extract()?;
        let view = array.matrix()?;
        checks::fits("the matrix", view.rows(), view.cols())?;
        Ok(Self(Matrix::from_fn(view.rows(), view.cols(), |i, j| view.get(i, j))))
    }
}

impl<'py> FromPyObject<'_, 'py> for Vector {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(object.extract::<Array<'py, f64>>()?.vector()?.into_owned()))
    }
}

impl<'py> FromPyObject<'_, 'py> for Count {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let count: i64 = object.extract()?;
        let negative =
            |_| PyValueError::new_err(format!("a count cannot be negative, but is {count}"));
        count.try_into().map(Self).map_err(negative)
    }
}

impl<'py> IntoPyObject<'py> for Table {
    type Target = PyArray2<f64>;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let shape = [self.0.rows(), self.0.cols()];
        PyArray1::from_vec(py, self.0.into_vec()).reshape(shape)
    }
}

impl<'py> IntoPyObject<'py> for Vector {
    type Target = PyArray1<f64>;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(PyArray1::from_vec(py, self.0))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error {
            Error::Shape(_)
            | Error::InvalidArgument(_)
            | Error::NonFinite { .. }
            | Error::Overflow(_)
            | Error::TooLarge(_) => PyValueError::new_err(message),
            _ => LinAlgError::new_err(message),
        })
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

/// Runs a routine with the GIL released.
pub(super) fn run<T: Send>(
    py: Python<'_>,
    routine: impl FnOnce() -> eckart_textbook::Result<T> + Send,
) -> Result<T> {
    Ok(py.detach(routine)?)
}
