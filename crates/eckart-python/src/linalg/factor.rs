//! Factorizations and subspaces.

use eckart::linalg::{self, Cholesky, Complex, Cutoff, Eigen, Qr, Svd, SymmetricEigen, Triangle};
use eckart::{Matrix, Order};
use numpy::Element;
use pyo3::prelude::*;

use super::{DIRECT, ITERATIVE, Object, cubic};
use crate::array::{Array, Float, Floats, to_numpy, with_floats};
use crate::stack::{Part, Stack, compute};

fn triangle(upper: bool) -> Triangle {
    if upper { Triangle::Upper } else { Triangle::Lower }
}

#[pyfunction]
fn cholesky<'py>(py: Python<'py>, a: Floats<'py>, upper: bool) -> PyResult<Object<'py>> {
    with_floats!(a, |a| {
        let a = Stack::squares(&a)?;
        let (n, _) = a.shape();
        let [factor] = a.map(py, [&[n, n]], cubic(a.shape(), 1), &|index| {
            let lower = Cholesky::from_triangle(a.get(index), triangle(upper))?.into_l();
            Ok([Part::Matrix(if upper { lower.transposed() } else { lower })])
        })?;
        Ok(factor)
    })
}

#[pyfunction]
fn qr<'py>(py: Python<'py>, a: Floats<'py>, full: bool) -> PyResult<[Object<'py>; 2]> {
    with_floats!(a, |a| {
        let a = Stack::matrices(&a)?;
        let (m, n) = a.shape();
        let k = if full { m } else { m.min(n) };
        a.map(py, [&[m, k], &[k, n]], cubic((m, n.max(k)), DIRECT), &|index| {
            let factors = if full { Qr::full(a.get(index)) } else { Qr::new(a.get(index)) };
            let (q, r) = factors?.into_parts();
            Ok([Part::Matrix(q), Part::Matrix(r)])
        })
    })
}

#[pyfunction]
fn qr_r<'py>(py: Python<'py>, a: Floats<'py>) -> PyResult<Object<'py>> {
    with_floats!(a, |a| {
        let a = Stack::matrices(&a)?;
        let (m, n) = a.shape();
        let [r] = a.map(py, [&[m.min(n), n]], cubic(a.shape(), DIRECT), &|index| {
            Ok([Part::Matrix(linalg::qr_r(a.get(index))?)])
        })?;
        Ok(r)
    })
}

#[pyfunction]
fn eigh<'py>(py: Python<'py>, a: Floats<'py>, upper: bool) -> PyResult<[Object<'py>; 2]> {
    with_floats!(a, |a| {
        let a = Stack::squares(&a)?;
        let (n, _) = a.shape();
        a.map(py, [&[n], &[n, n]], cubic(a.shape(), ITERATIVE), &|index| {
            let eigen = SymmetricEigen::from_triangle(a.get(index), triangle(upper))?;
            let (mut values, vectors) = eigen.into_parts();
            values.reverse();
            Ok([Part::Vector(values), Part::Matrix(reverse_columns(vectors)?)])
        })
    })
}

fn reverse_columns<T: Float>(matrix: Matrix<T>) -> eckart::Result<Matrix<T>> {
    let (rows, cols) = (matrix.rows(), matrix.cols());
    let mut values = matrix.to_order(Order::ColumnMajor).into_vec();
    values.reverse();
    values.chunks_mut(rows.max(1)).for_each(<[T]>::reverse);
    Matrix::from_vec(rows, cols, Order::ColumnMajor, values)
}

#[pyfunction]
fn eigvalsh<'py>(py: Python<'py>, a: Floats<'py>, upper: bool) -> PyResult<Object<'py>> {
    with_floats!(a, |a| {
        let a = Stack::squares(&a)?;
        let [values] = a.map(py, [&[a.shape().0]], cubic(a.shape(), ITERATIVE), &|index| {
            let mut values = linalg::symmetric_eigenvalues(a.get(index), Some(triangle(upper)))?;
            values.reverse();
            Ok([Part::Vector(values)])
        })?;
        Ok(values)
    })
}

#[pyfunction]
fn eig<'py>(a: Floats<'py>) -> PyResult<[Object<'py>; 2]> {
    with_floats!(a, |a| eigenpairs(&a))
}

fn eigenpairs<'py, T: Float>(a: &Array<'py, T>) -> PyResult<[Object<'py>; 2]>
where
    Complex<T>: Element,
{
    let (py, a) = (a.py(), Stack::squares(a)?);
    let (n, _) = a.shape();
    a.map(py, [&[n], &[n, n]], cubic(a.shape(), ITERATIVE), &|index| {
        let (values, vectors) = Eigen::new(a.get(index))?.into_parts();
        Ok([Part::Vector(values), Part::Matrix(vectors)])
    })
}

#[pyfunction]
fn eigvals<'py>(py: Python<'py>, a: Floats<'py>) -> PyResult<Object<'py>> {
    with_floats!(a, |a| {
        let a = Stack::squares(&a)?;
        let [values] = a.map(py, [&[a.shape().0]], cubic(a.shape(), ITERATIVE), &|index| {
            Ok([Part::Vector(linalg::eigenvalues(a.get(index))?)])
        })?;
        Ok(values)
    })
}

#[pyfunction]
fn svd<'py>(py: Python<'py>, a: Floats<'py>, full: bool) -> PyResult<[Object<'py>; 3]> {
    with_floats!(a, |a| {
        let a = Stack::matrices(&a)?;
        let (m, n) = a.shape();
        let k = m.min(n);
        let (left, right) = if full { (m, n) } else { (k, k) };
        let flops = cubic((m.max(n), left.max(right)), ITERATIVE);
        a.map(py, [&[m, left], &[k], &[right, n]], flops, &|index| {
            let factors = if full { Svd::full(a.get(index)) } else { Svd::new(a.get(index)) };
            let (u, values, v) = factors?.into_parts();
            Ok([Part::Matrix(u), Part::Vector(values), Part::Matrix(v.transposed())])
        })
    })
}

#[pyfunction]
fn svdvals<'py>(py: Python<'py>, a: Floats<'py>) -> PyResult<Object<'py>> {
    with_floats!(a, |a| {
        let a = Stack::matrices(&a)?;
        let (m, n) = a.shape();
        let [values] = a.map(py, [&[m.min(n)]], cubic(a.shape(), ITERATIVE), &|index| {
            Ok([Part::Vector(linalg::singular_values(a.get(index))?)])
        })?;
        Ok(values)
    })
}

/// An orthonormal basis of the null space or of the column space of one matrix.
#[pyfunction]
fn basis<'py>(
    py: Python<'py>,
    a: Floats<'py>,
    null: bool,
    rcond: Option<f64>,
) -> PyResult<Object<'py>> {
    let cutoff = rcond.map_or(Cutoff::Default, Cutoff::Relative);
    with_floats!(a, |a| {
        let a = a.matrix()?;
        let basis = compute(py, cubic((a.rows().max(a.cols()), a.cols()), ITERATIVE), || {
            if null { linalg::null_space(a, cutoff) } else { linalg::column_space(a, cutoff) }
        })?;
        Ok(to_numpy(py, basis).into_any())
    })
}

exports!(cholesky, qr, qr_r, eigh, eigvalsh, eig, eigvals, svd, svdvals, basis);
