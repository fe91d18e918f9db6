//! What the SVD hands over: the rank, the four subspaces, projections and the pseudo-inverse.

use crate::error::{Input, Result, expect_size};
use crate::factor::{Cutoff, Triplets, Vectors, finished, read_right_side, svd_of};
use crate::kernel::{self, Standardized, vector, widen};
use crate::matrix::{Data, Matrix, Real, View};

/// The number of singular values above the cut-off.
///
/// ```
/// use eckart::{Matrix, linalg::{Cutoff, rank}};
///
/// assert_eq!(rank(&Matrix::from_rows(&[[1.0, 2.0], [2.0, 4.0]]), Cutoff::Default)?, 1);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn rank<'a, T: Real>(a: impl Into<View<'a, T>>, cutoff: Cutoff) -> Result<usize> {
    Ok(ranked(a.into().into(), Vectors::None, cutoff)?.1)
}

/// `A⁺ = V Σ⁺ Uᵀ`, which inverts each singular value above the cut-off.
///
/// ```
/// use eckart::{Matrix, linalg::{Cutoff, pseudo_inverse}};
///
/// let inverse = pseudo_inverse(&Matrix::from_rows(&[[2.0, 0.0]]), Cutoff::Default)?;
/// assert_eq!(inverse.column(0), [0.5, 0.0]);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn pseudo_inverse<'a, T: Real>(a: impl Into<View<'a, T>>, cutoff: Cutoff) -> Result<Matrix<T>> {
    invert(a.into().into(), cutoff).map(Matrix::narrow)
}

/// Orthonormal columns that span those of `A`.
///
/// ```
/// use eckart::{Matrix, linalg::{self, Cutoff}};
///
/// let a = Matrix::from_rows(&[[1.0, 2.0, 1.0, 3.0], [2.0, 4.0, 0.0, 2.0], [3.0, 6.0, 1.0, 5.0]]);
/// assert_eq!(linalg::column_space(&a, Cutoff::Default)?.cols(), 2);
/// assert_eq!(linalg::row_space(&a, Cutoff::Default)?.cols(), 2);
/// assert_eq!(linalg::null_space(&a, Cutoff::Default)?.cols(), 2);
/// assert_eq!(linalg::left_null_space(&a, Cutoff::Default)?.cols(), 1);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn column_space<'a, T: Real>(a: impl Into<View<'a, T>>, cutoff: Cutoff) -> Result<Matrix<T>> {
    let (svd, rank) = ranked(a.into().into(), Vectors::Thin, cutoff)?;
    Ok(svd.u.first_columns(rank).narrow())
}

/// Orthonormal columns that span the rows of `A`; see [`column_space`].
pub fn row_space<'a, T: Real>(a: impl Into<View<'a, T>>, cutoff: Cutoff) -> Result<Matrix<T>> {
    let (svd, rank) = ranked(a.into().into(), Vectors::Thin, cutoff)?;
    Ok(svd.v.first_columns(rank).narrow())
}

/// Orthonormal columns that span the solutions of `A x = 0`; see [`column_space`].
pub fn null_space<'a, T: Real>(a: impl Into<View<'a, T>>, cutoff: Cutoff) -> Result<Matrix<T>> {
    complement(a.into().into(), cutoff, false).map(Matrix::narrow)
}

/// Orthonormal columns that span the solutions of `Aᵀ x = 0`; see [`column_space`].
pub fn left_null_space<'a, T: Real>(
    a: impl Into<View<'a, T>>,
    cutoff: Cutoff,
) -> Result<Matrix<T>> {
    complement(a.into().into(), cutoff, true).map(Matrix::narrow)
}

/// `A A⁺ b`: the point of `A`'s column space nearest to each column of `b`.
///
/// ```
/// use eckart::{Matrix, linalg::project};
///
/// let line = Matrix::from_rows(&[[1.0_f64], [0.0], [1.0]]);
/// let foot = project(&line, &Matrix::from_rows(&[[2.0], [1.0], [2.0]]))?;
/// assert!((foot[(0, 0)] - 2.0).abs() < 1e-14 && foot[(1, 0)] == 0.0);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn project<'a, 'b, T: Real>(
    a: impl Into<View<'a, T>>,
    b: impl Into<View<'b, T>>,
) -> Result<Matrix<T>> {
    projection(a.into().into(), b.into().into()).map(Matrix::narrow)
}

/// The matrix product `A B`.
///
/// ```
/// use eckart::{Matrix, linalg::multiply};
///
/// let product = multiply(&Matrix::from_rows(&[[1.0, 2.0]]), &Matrix::from_rows(&[[3.0], [4.0]]))?;
/// assert_eq!(product.as_slice(), [11.0]);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn multiply<'a, 'b, T: Real>(
    a: impl Into<View<'a, T>>,
    b: impl Into<View<'b, T>>,
) -> Result<Matrix<T>> {
    product(a.into().into(), b.into().into()).map(Matrix::narrow)
}

fn ranked(a: Data, vectors: Vectors, cutoff: Cutoff) -> Result<(Triplets, usize)> {
    let svd = svd_of(a, vectors)?;
    let rank = cutoff.rank(&svd.values, a.precision());
    Ok((svd, rank))
}

fn invert(a: Data, cutoff: Cutoff) -> Result<Matrix> {
    let (Triplets { u, values, v }, rank) = ranked(a, Vectors::Thin, cutoff)?;
    let mut v = v.first_columns(rank);
    v.scale_columns(|j| values[j].recip());
    let transpose = kernel::multiply(u.mat().get(.., ..rank), v.mat().transpose())?;
    finished(transpose.transposed(), a.precision(), "the pseudo-inverse")
}

fn complement(a: Data, cutoff: Cutoff, left: bool) -> Result<Matrix> {
    let thin_is_square = if left { a.rows() <= a.cols() } else { a.cols() <= a.rows() };
    let (svd, rank) =
        ranked(a, if thin_is_square { Vectors::Thin } else { Vectors::Full }, cutoff)?;
    Matrix::copy_of(if left { &svd.u } else { &svd.v }.mat().get(.., rank..))
}

fn projection(a: Data, b: Data) -> Result<Matrix> {
    let (b, mut columns) = (read_right_side(b, a.rows())?, widen(a, Input::Matrix)?);
    // The span does not depend on the columns' units, so neither may its dimension.
    for j in 0..columns.cols() {
        let factor = vector::normalizer(vector::norm(columns.col(j)));
        vector::scale(columns.col_mut(j), factor);
    }
    let svd = svd_of((&columns).into(), Vectors::Thin)?;
    let basis = svd.u.mat().get(.., ..Cutoff::Default.rank(&svd.values, a.precision()));
    kernel::multiply(basis, kernel::multiply(basis.transpose(), b.mat())?.mat())
}

fn product(a: Data, b: Data) -> Result<Matrix> {
    expect_size("the number of rows on the right", b.rows(), a.cols())?;
    match b {
        Data::F64(b) => Standardized::transposed_product(a.transposed(), b.0),
        _ => kernel::multiply(Standardized::copy(a)?.mat(), Standardized::copy(b)?.mat()),
    }
}
