//! Fitted attributes in the type of `f32` input.

use numpy::prelude::*;
use numpy::{PyArrayDyn, dtype};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyFloat};

/// A variance can be out of the range of `f32`, and then stays as it is.
fn fits<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    let largest = values.into_iter().fold(0.0_f64, |most, value| most.max(value.abs()));
    largest == 0.0 || (f64::from(f32::MIN_POSITIVE)..=f64::from(f32::MAX)).contains(&largest)
}

/// Replaces each of NumPy's `float64` arrays and numbers by its `float32` form, where it fits.
#[pyfunction]
fn narrow(fitted: &Bound<'_, PyDict>) -> PyResult<()> {
    static SINGLE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = fitted.py();
    for (name, value) in fitted.copy()? {
        if let Ok(array) = value.cast::<PyArrayDyn<f64>>() {
            let array = array.readonly();
            if fits(array.as_array()) {
                fitted.set_item(name, array.as_array().mapv(|x| x as f32).into_pyarray(py))?;
            }
        } else if value.is_instance(&dtype::<f64>(py).typeobj())?
            && fits([&value.cast::<PyFloat>()?.value()])
        {
            fitted.set_item(name, SINGLE.import(py, "numpy", "float32")?.call1((value,))?)?;
        }
    }
    Ok(())
}

exports!(narrow);
