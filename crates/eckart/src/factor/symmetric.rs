//! The eigendecomposition of a symmetric matrix.

use faer::diag::DiagMut;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::{
    ComputeEigenvectors, SelfAdjointEvdParams, self_adjoint_evd, self_adjoint_evd_scratch,
};

use super::bisection::tridiagonal_values;
use super::divide::divide_and_conquer;
use super::jacobi::{TINY, jacobi_eigen};
use super::selected_vectors::eigenvectors;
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
/// Inverse iteration is quicker still for up to one vector in this many …
const FEW: usize = 4;
/// … until orthogonalizing them one at a time no longer works in cache.
const MOST_ITERATED: usize = 160;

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
    let least_size = if FEW * count <= a.rows() { DIVIDE_SIZE / 2 } else { DIVIDE_SIZE };
    let mut pairs = if a.rows() >= least_size { by_tridiagonal(&a, count)? } else { None };
    if pairs.is_none() && a.rows() > TINY {
        pairs = by_qr_iteration(&a, vectors)?;
    }
    let (mut values, vectors) = pairs.map_or_else(|| jacobi_eigen(a, vectors), Ok)?;
    vector::scale(&mut values, scale.recip());
    Ok((values, vectors))
}

/// The eigenvalues and the first `count` vectors through the tridiagonal form, if they pass the
/// check: by inverse iteration if they are few, and otherwise by divide and conquer.
pub(super) fn by_tridiagonal(a: &Matrix, count: usize) -> Result<Option<Pairs>> {
    let Tridiagonal { diagonal, off_diagonal, q } =
        Tridiagonal::new(Standardized::copy(a.into())?)?;
    if count == 0 {
        let values = tridiagonal_values(&diagonal, &off_diagonal)?;
        return Ok(norm_agrees(a, &values).then_some((values, Matrix::zeros(0, 0)?)));
    }
    let q = q.gathered()?;
    let checked = |values: Vec<f64>, mut z: Matrix| {
        q.apply(z.mat_mut())?;
        let right = norm_agrees(a, &values) && holds(a.mat(), z.mat(), &values, z.mat())?;
        Ok::<_, Error>(right.then_some((values, z)))
    };
    if count <= MOST_ITERATED.min(a.rows() / FEW) {
        let values = tridiagonal_values(&diagonal, &off_diagonal)?;
        let z = eigenvectors(&diagonal, &off_diagonal, &values[..count]);
        if let Some(pairs) = checked(values, z)? {
            return Ok(Some(pairs));
        }
    }
    let (values, mut z) = divide_and_conquer(&diagonal, &off_diagonal)?;
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&i, &j| values[j].total_cmp(&values[i]));
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &j)| places[j] = place);
    z.move_columns(places);
    checked(order.iter().map(|&i| values[i]).collect(), z.first_columns(count))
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
