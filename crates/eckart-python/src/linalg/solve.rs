//! Linear systems, inverses and least squares.

use eckart::linalg::{self, Cutoff, Lu};
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::{Cutoffs, DIRECT, ITERATIVE, Object, cubic};
use crate::accuracy::Accuracy;
use crate::array::{Array, Float, Floats, to_indices, tuple_text, with_floats};
use crate::error::LinAlgError;
use crate::stack::{Part, Stack, compute};

#[pyfunction]
fn solve<'py>(a: Floats<'py>, b: Floats<'py>) -> PyResult<Object<'py>> {
    match (a, b) {
        (Floats::F32(a), Floats::F32(b)) => solve_stack(&a, &b),
        (a, b) => solve_stack(&a.into_f64()?, &b.into_f64()?),
    }
}

fn solve_stack<'py, T: Float>(a: &Array<'py, T>, b: &Array<'py, T>) -> PyResult<Object<'py>> {
    let mismatch = || PyValueError::new_err(incompatible(a, b));
    let (py, axes) = (a.py(), b.shape().len().min(2));
    let (mut a, mut b) = (Stack::squares(a)?, Stack::new(b, axes));
    let (n, sides) = b.shape();
    if axes == 0 || n != a.shape().0 {
        return Err(mismatch());
    }
    let factor_flops = cubic(a.shape(), 1);
    let one_for_many = a.leading().is_empty() && !b.leading().is_empty();
    let shared = one_for_many.then(|| compute(py, factor_flops, || Lu::new(a.get(0))));
    let shared = shared.transpose()?;
    a.broadcast(&mut b)?;
    let flops = factor_flops.saturating_add(n.saturating_mul(n).saturating_mul(2 * sides));
    let [x] = a.map(py, [&[n, sides][..axes]], flops, &|index| {
        let x = match &shared {
            Some(factors) => factors.solve(b.get(index))?,
            None => Lu::new(a.get(index))?.solve(b.get(index))?,
        };
        Ok([if axes == 1 { Part::Vector(x.into_vec()) } else { Part::Matrix(x) }])
    })?;
    Ok(x)
}

fn incompatible<T: Float>(a: &Array<T>, b: &Array<T>) -> String {
    let (a, b) = (tuple_text(a.shape()), tuple_text(b.shape()));
    format!("Incompatible dimensions: a has shape {a} and b has shape {b}")
}

#[pyfunction]
fn inv<'py>(py: Python<'py>, a: Floats<'py>) -> PyResult<Object<'py>> {
    with_floats!(a, |a| {
        let a = Stack::squares(&a)?;
        let (n, _) = a.shape();
        let [inverse] = a.map(py, [&[n, n]], cubic(a.shape(), DIRECT), &|index| {
            Ok([Part::Matrix(Lu::new(a.get(index))?.inverse()?)])
        })?;
        Ok(inverse)
    })
}

#[pyfunction]
fn pinv<'py>(
    py: Python<'py>,
    a: Floats<'py>,
    rcond: Option<Array<'py, f64>>,
) -> PyResult<Object<'py>> {
    with_floats!(a, |a| {
        let mut a = Stack::matrices(&a)?;
        let cutoffs = Cutoffs::new(&mut a, rcond.as_ref(), Cutoff::Relative)?;
        let (m, n) = a.shape();
        let [inverse] = a.map(py, [&[n, m]], cubic(a.shape(), ITERATIVE), &|index| {
            Ok([Part::Matrix(linalg::pseudo_inverse(a.get(index), cutoffs.get(index))?)])
        })?;
        Ok(inverse)
    })
}

/// NumPy's four results, then the accuracy and the dependent columns.
type Solution<'py> =
    ((Object<'py>, Object<'py>, Object<'py>, Object<'py>), Accuracy, Bound<'py, PyArray1<isize>>);

#[pyfunction]
fn lstsq<'py>(a: Floats<'py>, b: Floats<'py>, rcond: Option<f64>) -> PyResult<Solution<'py>> {
    match (a, b) {
        (Floats::F32(a), Floats::F32(b)) => least_squares(&a, &b, rcond),
        (a, b) => least_squares(&a.into_f64()?, &b.into_f64()?, rcond),
    }
}

fn least_squares<'py, T: Float>(
    a: &Array<'py, T>,
    b: &Array<'py, T>,
    rcond: Option<f64>,
) -> PyResult<Solution<'py>> {
    let (m, n, is_vector) = match (a.shape(), b.shape()) {
        (&[m, n], &[rows] | &[rows, _]) if rows == m => (m, n, b.shape().len() == 1),
        _ => return Err(LinAlgError::new_err(incompatible(a, b))),
    };
    // LAPACK reads a negative cut-off as the unit roundoff.
    let rcond = rcond.map(|given| if given < 0.0 { T::PRECISION.epsilon() / 2.0 } else { given });
    let (py, a, b) = (a.py(), a.matrix()?, b.columns()?);
    let flops = cubic((m, n + b.cols()), ITERATIVE);
    let found = compute(py, flops, || linalg::least_squares(a, b, rcond))?;

    let x = if is_vector { Part::Vector(found.x.into_vec()) } else { Part::Matrix(found.x) };
    let reported = if found.rank == n && m > n { &found.residual_norms[..] } else { &[] };
    let squares = reported.iter().map(|norm| T::from_f64(norm.to_f64().powi(2)));
    let results = (
        x.into_python(py)?,
        PyArray1::from_iter(py, squares).into_any(),
        Part::Scalar(found.rank as i32).into_python(py)?,
        PyArray1::from_vec(py, found.singular_values).into_any(),
    );
    Ok((results, Accuracy(found.accuracy), to_indices(py, found.collinear)))
}

exports!(solve, inv, pinv, lstsq);
