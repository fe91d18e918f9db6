//! QR factorizations.

use faer::prelude::{Reborrow, ReborrowMut};

use super::cholesky_step::CholeskyStep;
use super::implicit_q::ImplicitQ;
use super::{Householder, Quality, TallFactor, Vectors, finished, read_right_side, triangular};
use crate::error::{Error, Input, Result};
use crate::kernel::{
    Gram, Standardized, Update, multiply, multiply_into, solve_right, vector, widen,
};
use crate::matrix::{Data, Matrix, Mut, Precision, Real, View};

/// `A = Q R`, with orthonormal columns in `Q` and `R` upper triangular. The signs are LAPACK's on
/// every route.
///
/// ```
/// use eckart::{Matrix, linalg::Qr};
///
/// let qr = Qr::new(&Matrix::from_rows(&[[3.0_f64, 1.0], [4.0, 3.0], [0.0, 0.0]]))?;
/// assert!((qr.r()[(0, 0)] + 5.0).abs() < 1e-15);
/// let x = qr.solve(&Matrix::from_rows(&[[5.0], [10.0], [7.0]]))?;
/// assert!((x[(1, 0)] - 2.0).abs() < 1e-14);
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Qr<T = f64> {
    q: Matrix<T>,
    r: Matrix<T>,
}

impl<T: Real> Qr<T> {
    /// The thin factorization: `Q` is m × min(m, n).
    pub fn new<'a>(a: impl Into<View<'a, T>>) -> Result<Self> {
        qr(a.into().into(), Vectors::Thin).map(Self::from_working)
    }

    /// The full factorization: `Q` is m × m and `R` is m × n.
    pub fn full<'a>(a: impl Into<View<'a, T>>) -> Result<Self> {
        qr(a.into().into(), Vectors::Full).map(Self::from_working)
    }

    pub(super) fn from_working((q, r): (Matrix, Matrix)) -> Self {
        Self { q: q.narrow(), r: r.narrow() }
    }

    /// The orthonormal factor.
    pub fn q(&self) -> &Matrix<T> {
        &self.q
    }

    /// The triangular factor.
    pub fn r(&self) -> &Matrix<T> {
        &self.r
    }

    /// `(Q, R)`.
    pub fn into_parts(self) -> (Matrix<T>, Matrix<T>) {
        (self.q, self.r)
    }

    /// The least-squares solution of `A x = b`, for independent columns. For dependent ones, use
    /// [`least_squares`](crate::linalg::least_squares).
    pub fn solve<'a>(&self, b: impl Into<View<'a, T>>) -> Result<Matrix<T>> {
        solve((&self.q).into(), (&self.r).into(), b.into().into()).map(Matrix::narrow)
    }
}

/// The `R` of [`Qr::new`], without forming `Q` or copying a tall matrix.
///
/// ```
/// let r = eckart::linalg::qr_r(&eckart::Matrix::from_rows(&[[3.0], [4.0]]))?;
/// assert_eq!(r.as_slice(), [-5.0]);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn qr_r<'a, T: Real>(a: impl Into<View<'a, T>>) -> Result<Matrix<T>> {
    Ok(qr(a.into().into(), Vectors::None)?.1.narrow())
}

pub(crate) fn qr(a: Data, vectors: Vectors) -> Result<(Matrix, Matrix)> {
    let fast = if vectors == Vectors::Full { None } else { by_cholesky(a, vectors)? };
    let (q, r) = fast.map_or_else(|| by_householder(a, vectors), Ok)?;
    Ok((q, finished(r, a.precision(), "the triangular factor")?))
}

pub(super) fn by_cholesky(a: Data, vectors: Vectors) -> Result<Option<(Matrix, Matrix)>> {
    let Some((q, mut r)) = ImplicitQ::new(a)? else { return Ok(None) };
    let mut signs = vec![0.0; a.cols()];
    householder_signs(q.top()?.mat_mut(), &mut signs)?;
    r.scale_rows(|i| signs[i]);
    if vectors == Vectors::None {
        return Ok(Some((Matrix::zeros(0, 0)?, r)));
    }
    Ok(Some((q.with_signs(&signs)?, r)))
}

pub(super) fn by_householder(a: Data, vectors: Vectors) -> Result<(Matrix, Matrix)> {
    if vectors == Vectors::Full {
        Matrix::<f64>::check_fits(a.rows(), a.rows())?;
    }
    let qr = Householder::new(widen(a, Input::Matrix)?, a.cols())?;
    Ok(match vectors {
        Vectors::None => (Matrix::zeros(0, 0)?, qr.r),
        Vectors::Thin => (qr.q(qr.r.rows())?, qr.r),
        Vectors::Full => {
            let zeros = Matrix::zeros(a.rows() - qr.r.rows(), a.cols())?;
            (qr.q(a.rows())?, Matrix::stack(qr.r.mat(), zeros.mat())?)
        }
    })
}

/// The signs that Householder QR gives the diagonal of `R`. They are those that keep the pivots
/// large in the LU factorization of the top of `Q` less the signs (Ballard and others, 2014).
fn householder_signs(mut top: Mut, signs: &mut [f64]) -> Result<()> {
    if let [sign] = signs {
        *sign = -top[(0, 0)].signum();
        top[(0, 0)] -= *sign;
        return Ok(());
    }
    let half = signs.len() / 2;
    let (mut corner, mut right, mut below, mut rest) = top.split_at_mut(half, half);
    householder_signs(corner.rb_mut(), &mut signs[..half])?;
    solve_right(below.rb_mut(), corner.rb())?;
    super::lu::solve_unit_lower(corner.rb(), right.rb_mut());
    multiply_into(rest.rb_mut(), Update::Subtract, below.rb(), right.rb())?;
    householder_signs(rest, &mut signs[half..])
}

fn solve(q: Data, r: Data, b: Data) -> Result<Matrix> {
    let (n, precision) = (r.cols(), r.precision());
    let (b, r) = (read_right_side(b, q.rows())?, Standardized::copy(r)?);
    let dependent = |&j: &usize| {
        j >= r.rows() || r[(j, j)].abs() <= 4.0 * precision.epsilon() * vector::norm(r.col(j))
    };
    if let Some(column) = (0..n).find(dependent) {
        return Err(Error::Singular { column });
    }
    let coordinates = Standardized::transposed_product(q, b.mat())?;
    let mut x = Matrix::copy_of(coordinates.mat().get(..n, ..))?;
    triangular::solve(r.mat().get(..n, ..), x.mat_mut());
    finished(x, precision, "the solution")
}

/// One round of Cholesky QR leaves the columns near enough to orthonormal for a second to finish.
const ONE_ROUND_CONDITION: f64 = 1e6;

/// Replaces a few finite columns by `Q`, and returns `R` with its condition number. `Q` is
/// orthonormal to within the square of that in roundings.
pub(crate) fn orthonormalize(block: &mut Matrix) -> Result<(Matrix, f64)> {
    let upper = multiply(block.mat().transpose(), block.mat())?;
    let step = CholeskyStep::of(&Gram { upper, trailing_squares: Vec::new() }, false)?;
    match step.filter(|step| step.condition <= ONE_ROUND_CONDITION && step.zero_columns.is_empty())
    {
        Some(step) => {
            solve_right(block.mat_mut(), step.trapezoid.r())?;
            Ok((step.trapezoid.factor, step.condition))
        }
        None => {
            let qr = Householder::new(block.clone(), block.cols())?;
            *block = qr.q(block.cols())?;
            Ok((qr.r, f64::INFINITY))
        }
    }
}

/// The `R` of a tall matrix, with any signs, and never a copy of the matrix.
pub(super) fn unsigned_r(a: Data) -> Result<Matrix> {
    let mut scaled = Standardized::sampled(a.into(), false)?;
    let mut factor = TallFactor::of_input(&mut scaled, a.cols(), &|_| Ok(None), Quality::Final)?;
    factor.trapezoid.scale_columns(|j| scaled.columns.scale[j].recip());
    finished(factor.trapezoid.factor, Precision::Double, "the norm of a column")
}
