//! The eigendecomposition of a symmetric matrix.

use faer::diag::DiagMut;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::{
    ComputeEigenvectors, SelfAdjointEvdParams, self_adjoint_evd, self_adjoint_evd_scratch,
};

use super::divide::divide_and_conquer;
use super::jacobi::{TINY, jacobi_eigen};
use super::support::{check_range, cubed, holds, norm_agrees, normalize, read_symmetric, scratch};
use super::tridiagonal::Tridiagonal;
use super::{Triangle, Vectors};
use crate::error::{Error, Result};
use crate::kernel::{Standardized, vector, with_threads};
use crate::matrix::{Data, Matrix, Real, View, narrow};

/// `A = Z Λ Zᵀ` for a symmetric matrix, with `Z` orthogonal and the eigenvalues descending.
///
/// ```
/// use eckart::{Matrix, linalg::SymmetricEigen};
///
/// let eigen = SymmetricEigen::new(&Matrix::from_rows(&[[18.0_f64, 8.0], [8.0, 6.0]]))?;
/// assert!((eigen.values()[0] - 22.0).abs() < 1e-13);
/// let top = eigen.vectors().column(0);
/// assert!((top[0] / top[1] - 2.0).abs() < 1e-14);
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SymmetricEigen<T = f64> {
    values: Vec<T>,
    vectors: Matrix<T>,
}

impl<T: Real> SymmetricEigen<T> {
    /// Decomposes a matrix, after checking that it is symmetric.
    pub fn new<'a>(a: impl Into<View<'a, T>>) -> Result<Self> {
        Self::of(a.into(), None)
    }

    /// Decomposes the symmetric matrix that has this triangle; the other is not read.
    pub fn from_triangle<'a>(a: impl Into<View<'a, T>>, triangle: Triangle) -> Result<Self> {
        Self::of(a.into(), Some(triangle))
    }

    fn of(a: View<T>, triangle: Option<Triangle>) -> Result<Self> {
        let (values, vectors) = decompose(a.into(), triangle, Vectors::Full)?;
        Ok(Self { values: narrow(&values), vectors: vectors.narrow() })
    }

    /// The eigenvalues, descending.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The eigenvectors, as columns.
    pub fn vectors(&self) -> &Matrix<T> {
        &self.vectors
    }

    /// The eigenvalues and eigenvectors.
    pub fn into_parts(self) -> (Vec<T>, Matrix<T>) {
        (self.values, self.vectors)
    }
}

/// The values of [`SymmetricEigen`] alone. Without a triangle, the matrix is checked to be symmetric.
///
/// ```
/// let a = eckart::Matrix::from_rows(&[[1.0, 0.0], [0.0, 3.0]]);
/// assert_eq!(eckart::linalg::symmetric_eigenvalues(&a, None)?, [3.0, 1.0]);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn symmetric_eigenvalues<'a, T: Real>(
    a: impl Into<View<'a, T>>,
    triangle: Option<Triangle>,
) -> Result<Vec<T>> {
    Ok(narrow(&decompose(a.into().into(), triangle, Vectors::None)?.0))
}

type Pairs = (Vec<f64>, Matrix);

fn decompose(a: Data, triangle: Option<Triangle>, vectors: Vectors) -> Result<Pairs> {
    let pairs = symmetric_eigen(read_symmetric(a, triangle)?, vectors)?;
    check_range(&pairs.0, a.precision(), "an eigenvalue").map(|()| pairs)
}

/// From this size on, divide and conquer is quicker than faer's QR iteration.
const DIVIDE_SIZE: usize = 64;

/// Descending eigenpairs of a finite symmetric matrix with both triangles filled.
pub(crate) fn symmetric_eigen(a: Matrix, vectors: Vectors) -> Result<Pairs> {
    let count = if vectors == Vectors::None { 0 } else { a.rows() };
    leading_eigen(a, count)
}

/// All eigenvalues, descending, and at least the first `count` vectors. Each route is checked, and
/// the next is slower but surer.
pub(crate) fn leading_eigen(mut a: Matrix, count: usize) -> Result<Pairs> {
    let (scale, vectors) =
        (normalize(&mut a), if count == 0 { Vectors::None } else { Vectors::Full });
    let mut pairs = match count {
        0 if a.rows() >= DIVIDE_SIZE / 2 => values_alone(&a)?,
        1.. if a.rows() >= DIVIDE_SIZE => by_division(&a, count)?,
        _ => None,
    };
    if pairs.is_none() && a.rows() > TINY {
        pairs = by_qr_iteration(&a, vectors)?;
    }
    let (mut values, vectors) = pairs.map_or_else(|| jacobi_eigen(a, vectors), Ok)?;
    vector::scale(&mut values, scale.recip());
    Ok((values, vectors))
}

/// The eigenvalues of the tridiagonal form, if they pass the check.
fn values_alone(a: &Matrix) -> Result<Option<Pairs>> {
    let values = Tridiagonal::new(Standardized::copy(a.into())?)?.eigenvalues();
    let Some(mut values) = values.filter(|values| norm_agrees(a, values)) else { return Ok(None) };
    values.sort_by(|a, b| b.total_cmp(a));
    Ok(Some((values, Matrix::zeros(0, 0)?)))
}

/// Divide and conquer on the tridiagonal form, if its result passes the check.
pub(super) fn by_division(a: &Matrix, count: usize) -> Result<Option<Pairs>> {
    let tridiagonal = Tridiagonal::new(Standardized::copy(a.into())?)?;
    let (values, all) = divide_and_conquer(&tridiagonal.diagonal, &tridiagonal.off_diagonal)?;
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&i, &j| values[j].total_cmp(&values[i]));
    let (values, mut z): (Vec<f64>, _) =
        (order.iter().map(|&i| values[i]).collect(), all.select_columns(&order[..count]));
    tridiagonal.apply(z.mat_mut())?;
    let right = norm_agrees(a, &values) && holds(a.mat(), z.mat(), &values, z.mat())?;
    Ok(right.then_some((values, z)))
}

/// faer's decomposition, if it converges and passes its check.
pub(super) fn by_qr_iteration(a: &Matrix, vectors: Vectors) -> Result<Option<Pairs>> {
    let (n, wanted) = (a.rows(), vectors != Vectors::None);
    let (mut values, mut z) = (vec![0.0; n], Matrix::zeros(n, if wanted { n } else { 0 })?);
    let mut parameters: SelfAdjointEvdParams = faer::Auto::<f64>::auto();
    parameters.recursion_threshold = usize::MAX;
    let converged = with_threads(cubed(n) / 2.0, |par| {
        let compute = if wanted { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
        let needed = self_adjoint_evd_scratch::<f64>(n, compute, par, parameters.into());
        let (mut memory, values) = (scratch(needed)?, DiagMut::from_slice_mut(&mut values));
        // The columns are written in ascending order and reversed below.
        let (z, stack) = (wanted.then(|| z.mat_mut()), MemStack::new(&mut memory));
        Ok::<_, Error>(self_adjoint_evd(a.mat(), values, z, par, stack, parameters.into()).is_ok())
    })?;
    if !(converged && norm_agrees(a, &values)) {
        return Ok(None);
    }
    values.reverse();
    z.values_mut().reverse();
    (0..z.cols()).for_each(|j| z.col_mut(j).reverse());

    Ok(Some((values, z)))
}
