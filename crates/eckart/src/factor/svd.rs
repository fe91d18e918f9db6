//! The singular value decomposition.

use faer::diag::DiagMut;
use faer::dyn_stack::MemStack;

use faer::linalg::svd::{ComputeSvdVectors, SvdParams, svd_scratch};

use super::bidiagonal::bidiagonalize;
use super::bisection::bidiagonal_values;
use super::implicit_q::ImplicitQ;
use super::jacobi::TINY;
use super::squared_svd::by_squaring;
use super::support::{check_range, cubed, holds, norm_agrees, normalize, scratch, sort_descending};
use super::{
    Cutoff, Householder, Quality, TallFactor, Vectors, finished, jacobi_svd, qr, read_right_side,
};
use crate::error::{Error, Input, Result};
use crate::kernel::{Standardized, allocate, vector, widen, with_threads};
use crate::matrix::{Data, Matrix, Order, Precision, Real, View, narrow};

/// `A = U Σ Vᵀ`, with orthonormal columns in `U` and `V` and the singular values descending.
///
/// ```
/// use eckart::{Matrix, linalg::{Cutoff, Svd}};
///
/// let svd = Svd::new(&Matrix::from_rows(&[[-3.0_f64, -1.0], [-1.0, -1.0], [2.0, 0.0], [2.0, 2.0]]))?;
/// assert!((svd.values()[0] - 22.0_f64.sqrt()).abs() < 1e-14);
/// assert_eq!(svd.rank(Cutoff::Default), 2);
/// let x = svd.solve(&Matrix::from_rows(&[[-5.0], [-3.0], [3.0], [5.0]]))?;
/// assert!((x[(0, 0)] - 15.0 / 11.0).abs() < 1e-14);
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Svd<T = f64> {
    u: Matrix<T>,
    values: Vec<T>,
    v: Matrix<T>,
}

impl<T: Real> Svd<T> {
    /// The thin decomposition: `U` and `V` have min(m, n) columns.
    pub fn new<'a>(a: impl Into<View<'a, T>>) -> Result<Self> {
        svd_of(a.into().into(), Vectors::Thin).map(Self::from_working)
    }

    /// The full decomposition: `U` and `V` are square.
    pub fn full<'a>(a: impl Into<View<'a, T>>) -> Result<Self> {
        svd_of(a.into().into(), Vectors::Full).map(Self::from_working)
    }

    fn from_working(Triplets { u, values, v }: Triplets) -> Self {
        Self { u: u.narrow(), values: narrow(&values), v: v.narrow() }
    }

    /// The left singular vectors, as columns.
    pub fn u(&self) -> &Matrix<T> {
        &self.u
    }

    /// The singular values, descending.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The right singular vectors, as columns.
    pub fn v(&self) -> &Matrix<T> {
        &self.v
    }

    /// `(U, σ, V)`.
    pub fn into_parts(self) -> (Matrix<T>, Vec<T>, Matrix<T>) {
        (self.u, self.values, self.v)
    }

    /// The number of singular values above the cut-off.
    pub fn rank(&self, cutoff: Cutoff) -> usize {
        cutoff.rank(&self.working_values(), T::PRECISION)
    }

    /// The minimum-norm least-squares solution of `A x = b`, at the default cut-off.
    pub fn solve<'a>(&self, b: impl Into<View<'a, T>>) -> Result<Matrix<T>> {
        let rank = self.rank(Cutoff::Default);
        let [u, v] = [&self.u, &self.v].map(|vectors| vectors.view().column_range(0..rank).into());
        solve(u, &self.working_values(), v, b.into().into()).map(Matrix::narrow)
    }

    fn working_values(&self) -> Vec<f64> {
        self.values.iter().map(|value| value.to_f64()).collect()
    }
}

fn solve(u: Data, values: &[f64], v: Data, b: Data) -> Result<Matrix> {
    let mut coordinates = Standardized::transposed_product(u, read_right_side(b, u.rows())?.mat())?;
    coordinates.scale_rows(|i| values[i].recip());
    let x = Standardized::transposed_product(v.transposed(), coordinates.mat())?;
    finished(x, b.precision(), "the solution")
}

/// The values of [`Svd`] alone.
///
/// ```
/// let a = eckart::Matrix::from_rows(&[[0.0, -2.0], [1.0, 0.0]]);
/// assert_eq!(eckart::linalg::singular_values(&a)?, [2.0, 1.0]);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn singular_values<'a, T: Real>(a: impl Into<View<'a, T>>) -> Result<Vec<T>> {
    Ok(narrow(&svd_of(a.into().into(), Vectors::None)?.values))
}

/// A working SVD. Without vectors, `u` and `v` mean nothing.
#[derive(Clone)]
pub(crate) struct Triplets {
    pub(crate) u: Matrix,
    pub(crate) values: Vec<f64>,
    pub(crate) v: Matrix,
}

impl Triplets {
    pub(crate) fn transposed(self) -> Self {
        Self { u: self.v, values: self.values, v: self.u }
    }
}

/// The SVD of dense input of any shape.
pub(crate) fn svd_of(a: Data, vectors: Vectors) -> Result<Triplets> {
    if a.rows() < a.cols() {
        return svd_of(a.transposed(), vectors).map(Triplets::transposed).map_err(|error| {
            // The place of a bad entry was found in the transpose.
            a.check_finite(Input::Matrix).err().unwrap_or(error)
        });
    }
    let triplets = match by_cholesky(a, vectors)? {
        Some(triplets) => triplets,
        None => svd(widen(a, Input::Matrix)?, vectors)?,
    };
    check_range(&triplets.values, a.precision(), "a singular value").map(|()| triplets)
}

/// The SVD of a tall matrix through its triangular factor, found without copying the matrix.
pub(super) fn by_cholesky(a: Data, vectors: Vectors) -> Result<Option<Triplets>> {
    if vectors == Vectors::Full || !TallFactor::suits_gram(a.rows(), a.cols(), Quality::Final) {
        return Ok(None);
    }
    if vectors == Vectors::None {
        return svd(qr::unsigned_r(a)?, vectors).map(Some);
    }
    let Some((q, r)) = ImplicitQ::new(a)? else { return Ok(None) };
    let triplets = svd(finished(r, Precision::Double, "the norm of a column")?, vectors)?;
    Ok(Some(Triplets { u: q.times(triplets.u)?, ..triplets }))
}

/// From this ratio of rows to columns, a QR factorization first saves work. It is below the ratio
/// at which faer would call its own, faulty one.
const TALL_RATIO: f64 = 1.5;
/// From this size on, divide and conquer is quicker than the QR iteration.
pub(super) const DIVIDE_SIZE: usize = 32;

/// From this size on, bisection finds values alone more quickly than the QR iteration.
const BISECTION_SIZE: usize = 28;
/// From this size on, a symmetric eigenproblem and a QR factorization are quicker than one SVD.
const SQUARING_SIZE: usize = 450;

/// The SVD of a finite working matrix. Each route is checked, and the next is slower but surer.
pub(crate) fn svd(a: Matrix, vectors: Vectors) -> Result<Triplets> {
    let (m, n) = (a.rows(), a.cols());
    if m < n {
        return svd(a.transposed(), vectors).map(Triplets::transposed);
    }
    let mut a = a.to_order(Order::ColumnMajor);
    if m <= TINY && (m == n || vectors != Vectors::Full) {
        return jacobi_svd(a, vectors);
    }
    let scale = normalize(&mut a);
    let mut triplets = None;
    if n > 0 && m as f64 <= TALL_RATIO * n as f64 {
        if n >= SQUARING_SIZE && vectors != Vectors::None {
            triplets = by_squaring(&a, vectors)?;
        } else if n >= BISECTION_SIZE && vectors == Vectors::None {
            triplets = values_alone(&a)?;
        }
        for divide_size in [DIVIDE_SIZE, usize::MAX] {
            if triplets.is_none() {
                triplets = by_bidiagonal(&a, vectors, divide_size)?;
            }
        }
    }
    let mut triplets = match triplets {
        Some(triplets) => triplets,
        None if m == n => jacobi_svd(a, vectors)?,
        None => by_householder(a, vectors)?,
    };
    vector::scale(&mut triplets.values, scale.recip());
    Ok(triplets)
}

fn by_householder(a: Matrix, vectors: Vectors) -> Result<Triplets> {
    let (m, n) = (a.rows(), a.cols());
    let qr = Householder::new(a, n)?;
    let triplets = svd(qr.r.clone(), vectors)?;
    if vectors == Vectors::None {
        return Ok(triplets);
    }
    let mut u = allocate(m, if vectors == Vectors::Full { m } else { n }, Order::ColumnMajor)?;
    u.mat_mut().get_mut(..n, ..n).copy_from(triplets.u.mat());
    (n..u.cols()).for_each(|j| u[(j, j)] = 1.0);
    qr.apply(u.mat_mut())?;
    Ok(Triplets { u, ..triplets })
}

/// The singular values of the bidiagonal form, if they pass the check.
fn values_alone(a: &Matrix) -> Result<Option<Triplets>> {
    let (m, n) = (a.rows(), a.cols());
    let (diagonal, beside) = bidiagonalize(Standardized::copy(a.into())?)?;
    let values = bidiagonal_values(&diagonal, &beside)?;
    let (u, v) = (Matrix::zeros(m, 0)?, Matrix::zeros(n, 0)?);
    Ok(norm_agrees(a, &values).then_some(Triplets { u, values, v }))
}

/// faer's decomposition, if it converges and passes its check.
pub(super) fn by_bidiagonal(
    a: &Matrix,
    vectors: Vectors,
    divide_size: usize,
) -> Result<Option<Triplets>> {
    let (m, n, wanted) = (a.rows(), a.cols(), vectors != Vectors::None);
    let (compute, u_cols, v_cols) = match vectors {
        Vectors::None => (ComputeSvdVectors::No, 0, 0),
        Vectors::Thin => (ComputeSvdVectors::Thin, n, n),
        Vectors::Full => (ComputeSvdVectors::Full, m, n),
    };
    let (mut u, mut v) = (Matrix::zeros(m, u_cols)?, Matrix::zeros(n, v_cols)?);
    let mut values = vec![0.0; n];
    let mut parameters: SvdParams = faer::Auto::<f64>::auto();
    parameters.recursion_threshold = divide_size;
    let converged = with_threads(cubed(n) / 2.0, |par| {
        let mut memory =
            scratch(svd_scratch::<f64>(m, n, compute, compute, par, parameters.into()))?;
        let (u, v) = (wanted.then(|| u.mat_mut()), wanted.then(|| v.mat_mut()));
        let (values, stack) = (DiagMut::from_slice_mut(&mut values), MemStack::new(&mut memory));
        let outcome = faer::linalg::svd::svd(a.mat(), values, u, v, par, stack, parameters.into());
        Ok::<_, Error>(outcome.is_ok())
    })?;
    // Divide and conquer leaves values that are only rounding out of order.
    sort_descending(&mut values, [&mut u, &mut v]);
    let divided = wanted && n >= divide_size;
    let right = converged
        && norm_agrees(a, &values)
        && (!divided || holds(a.mat(), u.mat(), &values, v.mat())?);
    Ok(right.then_some(Triplets { u, values, v }))
}
