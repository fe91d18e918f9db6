//! The engine's errors as Python exceptions.

use eckart::Error;
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyValueError};
use pyo3::prelude::*;

pyo3::import_exception!(numpy.linalg, LinAlgError);
pyo3::import_exception!(eckart._types, UnsupportedTypeError);

/// The exception that an error stands for.
pub fn to_python(error: Error) -> PyErr {
    let message = error.to_string();
    with_message(error, message)
}

/// The exception that `numpy.linalg` has for an error, with the place in a stack if there is one.
pub fn to_linalg(error: Error, place: Option<&str>) -> PyErr {
    let message = match place {
        Some(place) => format!("{error}, in matrix {place} of the stack"),
        None => error.to_string(),
    };
    match error {
        Error::NonFinite { .. } => LinAlgError::new_err(message),
        other => with_message(other, message),
    }
}

fn with_message(error: Error, message: String) -> PyErr {
    match error {
        Error::NotSquare { .. }
        | Error::NotSymmetric { .. }
        | Error::Singular { .. }
        | Error::NotPositiveDefinite { .. }
        | Error::NoConvergence(_) => LinAlgError::new_err(message),
        Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(message),
        Error::Operator(cause) => match cause.downcast::<PyErr>() {
            Ok(raised) => *raised,
            Err(_) => PyValueError::new_err(message),
        },
        _ => PyValueError::new_err(message),
    }
}

/// Carries an exception through the engine, so that it comes back unchanged.
pub fn from_python(raised: PyErr) -> Error {
    Error::Operator(Box::new(raised))
}
