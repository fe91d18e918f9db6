//! Matrices known by their products: Python's functions for the engine, and the engine's products
//! with one partition for Python.

use eckart::{Data, FnOperator, Matrix, Operator, Precision, View, affine_map};
use numpy::PyArray2;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::array::{Array, Floats, in_precision, to_numpy};
use crate::error::from_python;
use crate::rows::Rows;
use crate::summary::Moments;

/// `eckart._types.Products`: functions that multiply a block of column vectors.
#[derive(FromPyObject)]
pub struct Products {
    shape: (usize, usize),
    single: bool,
    apply: Py<PyAny>,
    apply_transpose: Py<PyAny>,
    apply_gram: Option<Py<PyAny>>,
}

fn call(function: &Py<PyAny>, x: View) -> eckart::Result<Matrix> {
    let x = x.to_matrix();
    let product = Python::attach(|py| -> PyResult<Matrix> {
        let product: Array<f64> = function.bind(py).call1((to_numpy(py, x),))?.extract()?;
        Ok(product.matrix()?.to_matrix())
    });
    product.map_err(from_python)
}

impl Operator for Products {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn apply(&self, x: View) -> eckart::Result<Matrix> {
        call(&self.apply, x)
    }

    fn apply_transpose(&self, x: View) -> eckart::Result<Matrix> {
        call(&self.apply_transpose, x)
    }

    fn apply_gram(&self, x: View) -> eckart::Result<Matrix> {
        match &self.apply_gram {
            Some(fused) => call(fused, x),
            None => self.apply_transpose(self.apply(x)?.view()),
        }
    }

    fn precision(&self) -> Precision {
        if self.single { Precision::Single } else { Precision::Double }
    }
}

/// One partition's product with `x`, after centring by the moments of the whole if they are given.
#[pyfunction]
fn partition_product<'py>(
    py: Python<'py>,
    rows: Rows<'py>,
    moments: Option<&Moments>,
    scale: bool,
    product: &str,
    x: Array<'py, f64>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let multiply: fn(&dyn Operator, View) -> eckart::Result<Matrix> = match product {
        "apply" => |operator, x| operator.apply(x),
        "transpose" => |operator, x| operator.apply_transpose(x),
        "gram" => |operator, x| operator.apply_gram(x),
        _ => return Err(PyValueError::new_err(format!("unknown product {product:?}"))),
    };
    let x = x.matrix()?;
    let result = rows.run(py, |rows| match moments {
        Some(moments) => multiply(&moments.0.standardize(rows, scale)?, x),
        None => multiply(&uncentred(rows.features), x),
    })?;
    Ok(to_numpy(py, result))
}

fn uncentred(data: Data) -> FnOperator {
    FnOperator::new(
        (data.rows(), data.cols()),
        move |x| affine_map(data, None, x, None),
        move |x| affine_map(data.transposed(), None, x, None),
    )
}

/// `(rows − origin) · map + offset`, rounded to `f32` if `single` is set.
#[pyfunction]
fn linear_map<'py>(
    py: Python<'py>,
    rows: Rows<'py>,
    origin: Option<Floats<'py>>,
    map: Floats<'py>,
    offset: Option<Floats<'py>>,
    single: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let offset = offset.as_ref().map(Floats::widened).transpose()?;
    let origin = origin.as_ref().map(Floats::widened).transpose()?;
    let (origin, map, offset) = (origin.as_deref(), map.columns()?, offset.as_deref());
    in_precision!(py, single, |T| {
        rows.run(py, |rows| affine_map::<T>(rows.features, origin, map, offset))?
    })
}

exports!(partition_product, linear_map);
