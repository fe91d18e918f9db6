//! Cholesky factorization.

use faer::dyn_stack::MemStack;
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};

use super::support::{cubed, read_symmetric, scratch};
use super::{Triangle, finished, read_right_side, triangular};
use crate::error::{Error, Result};
use crate::kernel::{Standardized, with_threads};
use crate::matrix::{Data, Matrix, Order, Real, View};

/// `A = L Lᵀ` for a symmetric positive definite matrix, with `L` lower triangular.
///
/// ```
/// use eckart::{Matrix, linalg::Cholesky};
///
/// let cholesky = Cholesky::new(&Matrix::from_rows(&[[4.0, 2.0], [2.0, 5.0]]))?;
/// assert_eq!(cholesky.l().row(1), [1.0, 2.0]);
/// assert_eq!(cholesky.solve(&Matrix::from_rows(&[[6.0], [7.0]]))?.as_slice(), [1.0, 1.0]);
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cholesky<T = f64> {
    l: Matrix<T>,
}

impl<T: Real> Cholesky<T> {
    /// Factors a matrix, after checking that it is symmetric.
    pub fn new<'a>(a: impl Into<View<'a, T>>) -> Result<Self> {
        Ok(Self { l: factor(a.into().into(), None)?.narrow() })
    }

    /// Factors the symmetric matrix that has this triangle; the other is not read.
    pub fn from_triangle<'a>(a: impl Into<View<'a, T>>, triangle: Triangle) -> Result<Self> {
        Ok(Self { l: factor(a.into().into(), Some(triangle))?.narrow() })
    }

    /// The lower triangular factor.
    pub fn l(&self) -> &Matrix<T> {
        &self.l
    }

    /// Gives up the lower triangular factor.
    pub fn into_l(self) -> Matrix<T> {
        self.l
    }

    /// The solution of `A x = b` for each column of `b`.
    pub fn solve<'a>(&self, b: impl Into<View<'a, T>>) -> Result<Matrix<T>> {
        solve((&self.l).into(), b.into().into()).map(Matrix::narrow)
    }
}

fn factor(a: Data, triangle: Option<Triangle>) -> Result<Matrix> {
    cholesky_lower(read_symmetric(a, triangle)?)?
        .map_err(|column| Error::NotPositiveDefinite { column })
}

fn solve(l: Data, b: Data) -> Result<Matrix> {
    let mut x = read_right_side(b, l.rows())?;
    let widened;
    let r = match l {
        Data::F64(l) => l.0.transpose(),
        _ => {
            widened = Standardized::copy(l)?;
            widened.mat().transpose()
        }
    };
    triangular::solve_transposed(r, x.mat_mut());
    triangular::solve(r, x.mat_mut());
    finished(x, b.precision(), "the solution")
}

/// `L` from the lower triangle, or the column whose pivot is not positive.
fn cholesky_lower(mut a: Matrix) -> Result<std::result::Result<Matrix, usize>> {
    let n = a.rows();
    let outcome = with_threads(cubed(n) / 8.0, |par| {
        let mut memory = scratch(cholesky_in_place_scratch::<f64>(n, par, Default::default()))?;
        let stack = MemStack::new(&mut memory);
        Ok::<_, Error>(cholesky_in_place(
            a.mat_mut(),
            Default::default(),
            par,
            stack,
            Default::default(),
        ))
    })?;
    (0..n).for_each(|j| a.col_mut(j)[..j].fill(0.0));
    Ok(outcome.map(|_| a).map_err(|LltError::NonPositivePivot { index }| index))
}

/// Like [`cholesky_lower`], but returns `Lᵀ` with contiguous columns.
pub(super) fn cholesky_upper(a: Matrix) -> Result<std::result::Result<Matrix, usize>> {
    Ok(cholesky_lower(a)?.map(|l| l.transposed().to_order(Order::ColumnMajor)))
}
