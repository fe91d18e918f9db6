//! Determinants, ranks, condition numbers and norms.

use eckart::linalg::{self, Cutoff, Lu, Norm};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::{Cutoffs, ITERATIVE, Object, cubic};
use crate::array::{Array, Floats, with_floats};
use crate::error::LinAlgError;
use crate::stack::{Part, Stack, compute};

#[pyfunction]
fn det<'py>(py: Python<'py>, a: Floats<'py>) -> PyResult<Object<'py>> {
    with_floats!(a, |a| {
        let a = Stack::squares(&a)?;
        let [determinant] = a.map(py, [&[]], cubic(a.shape(), 1), &|index| {
            Ok([Part::Scalar(Lu::new(a.get(index))?.determinant())])
        })?;
        Ok(determinant)
    })
}

#[pyfunction]
fn slogdet<'py>(py: Python<'py>, a: Floats<'py>) -> PyResult<[Object<'py>; 2]> {
    with_floats!(a, |a| {
        let a = Stack::squares(&a)?;
        a.map(py, [&[], &[]], cubic(a.shape(), 1), &|index| {
            let (sign, logarithm) = Lu::new(a.get(index))?.log_determinant();
            Ok([Part::Scalar(sign), Part::Scalar(logarithm)])
        })
    })
}

#[pyfunction]
fn matrix_rank<'py>(
    py: Python<'py>,
    a: Floats<'py>,
    cutoff: Option<Array<'py, f64>>,
    absolute: bool,
) -> PyResult<Object<'py>> {
    let kind = if absolute { Cutoff::Absolute } else { Cutoff::Relative };
    with_floats!(a, |a| {
        let mut a = Stack::matrices(&a)?;
        let cutoffs = Cutoffs::new(&mut a, cutoff.as_ref(), kind)?;
        let [rank] = a.map(py, [&[]], cubic(a.shape(), ITERATIVE), &|index| {
            Ok([Part::Scalar(linalg::rank(a.get(index), cutoffs.get(index))?.cast_signed())])
        })?;
        Ok(rank)
    })
}

fn norm_named(name: &str) -> PyResult<Norm> {
    Ok(match name {
        "frobenius" => Norm::Frobenius,
        "nuclear" => Norm::Nuclear,
        "spectral" => Norm::Spectral,
        "smallest-singular" => Norm::SmallestSingular,
        "max-column-sum" => Norm::MaxColumnSum,
        "min-column-sum" => Norm::MinColumnSum,
        "max-row-sum" => Norm::MaxRowSum,
        "min-row-sum" => Norm::MinRowSum,
        _ => return Err(PyValueError::new_err(format!("unknown norm {name:?}"))),
    })
}

#[pyfunction]
fn cond<'py>(py: Python<'py>, a: Floats<'py>, norm: &str) -> PyResult<Object<'py>> {
    let norm = norm_named(norm)?;
    with_floats!(a, |a| {
        let a = match norm {
            Norm::Spectral | Norm::SmallestSingular => Stack::matrices(&a)?,
            _ => Stack::squares(&a)?,
        };
        if matches!(a.shape(), (0, _) | (_, 0)) {
            return Err(LinAlgError::new_err("cond is not defined on empty arrays"));
        }
        let [condition] = a.map(py, [&[]], cubic(a.shape(), ITERATIVE), &|index| {
            Ok([Part::Scalar(linalg::condition_number(a.get(index), norm)?)])
        })?;
        Ok(condition)
    })
}

#[pyfunction]
fn matrix_norm<'py>(py: Python<'py>, a: Floats<'py>, norm: &str) -> PyResult<Object<'py>> {
    let norm = norm_named(norm)?;
    with_floats!(a, |a| {
        let a = Stack::matrices(&a)?;
        let flops = match norm {
            Norm::Nuclear | Norm::Spectral | Norm::SmallestSingular => cubic(a.shape(), ITERATIVE),
            _ => a.shape().0 * a.shape().1,
        };
        let [norms] = a.map(py, [&[]], flops, &|index| {
            Ok([Part::Scalar(linalg::matrix_norm(a.get(index), norm)?)])
        })?;
        Ok(norms)
    })
}

/// The `p`-norm of a vector.
#[pyfunction]
fn vector_norm<'py>(py: Python<'py>, x: Floats<'py>, p: f64) -> PyResult<Object<'py>> {
    with_floats!(x, |x| {
        // As a row of any stride, so that a column of a large matrix is not copied.
        let row = x.columns()?.transposed();
        Part::Scalar(compute(py, row.cols(), || Ok(linalg::row_norms(row, p)?[0]))?).into_python(py)
    })
}

/// The `p`-norm of each row of a matrix.
#[pyfunction]
fn row_norms<'py>(py: Python<'py>, a: Floats<'py>, p: f64) -> PyResult<Object<'py>> {
    with_floats!(a, |a| {
        let a = a.matrix()?;
        let norms = compute(py, a.rows() * a.cols(), || linalg::row_norms(a, p))?;
        Part::Vector(norms).into_python(py)
    })
}

exports!(det, slogdet, matrix_rank, cond, matrix_norm, vector_norm, row_norms);
