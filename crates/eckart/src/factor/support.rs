//! What the factorizations share: reading input, rescaling, scratch space and checking results.

use faer::dyn_stack::{MemBuffer, StackReq};

use crate::error::{Error, Input, Result, expect_size};
use crate::kernel::{Standardized, Update, multiply, multiply_into, vector, widen};
use crate::matrix::{Data, Matrix, Precision, Ref};

/// The half of a symmetric matrix that is read, diagonal included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    /// On and below the diagonal.
    Lower,
    /// On and above the diagonal.
    Upper,
}

/// How many singular or orthogonal vectors are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Vectors {
    None,
    Thin,
    Full,
}

/// Mirror entries may differ by this many roundings of the largest entry, as they do in a product
/// that is symmetric on paper.
const SYMMETRY_ROUNDINGS: f64 = 256.0;

/// A symmetric working copy: of one triangle, or of the whole after checking that it is symmetric.
pub(super) fn read_symmetric(a: Data, triangle: Option<Triangle>) -> Result<Matrix> {
    a.check_square()?;
    let n = a.rows();
    let Some(triangle) = triangle else {
        check_symmetric(widen(a, Input::Matrix)?.mat(), a.precision())?;
        return read_symmetric(a, Some(Triangle::Lower));
    };
    let upper = triangle == Triangle::Upper;
    let mut copy = Standardized::copy(if upper { a.transposed() } else { a })?;
    const TILE: usize = 32;
    for first in (0..n).step_by(TILE) {
        for i in first..n {
            (first..i.min(first + TILE)).for_each(|j| copy[(j, i)] = copy[(i, j)]);
        }
    }
    if !vector::all_finite(copy.as_slice()) {
        let read =
            Matrix::from_fn(
                n,
                n,
                |i, j| if (i <= j) == upper || i == j { copy[(i, j)] } else { 0.0 },
            );
        Data::from(&read).check_finite(Input::Matrix)?;
    }
    Ok(copy)
}

pub(crate) fn check_symmetric(a: Ref, precision: Precision) -> Result<()> {
    let allowed = SYMMETRY_ROUNDINGS * precision.epsilon() * a.norm_max();
    for row in 0..a.nrows() {
        if let Some(column) = (0..row).find(|&j| (a[(row, j)] - a[(j, row)]).abs() > allowed) {
            return Err(Error::NotSymmetric { row, column });
        }
    }
    Ok(())
}

/// A working copy of right-hand sides for a matrix with this many rows.
pub(crate) fn read_right_side(b: Data, rows: usize) -> Result<Matrix> {
    expect_size("the number of rows of the right-hand side", b.rows(), rows)?;
    widen(b, Input::Targets)
}

/// Refuses a result, called `what`, that does not fit the caller's type.
pub(crate) fn finished(result: Matrix, precision: Precision, what: &'static str) -> Result<Matrix> {
    check_range(result.as_slice(), precision, what).map(|()| result)
}

pub(super) fn check_range(values: &[f64], precision: Precision, what: &'static str) -> Result<()> {
    let largest = if precision == Precision::Single { f64::from(f32::MAX) } else { f64::MAX };
    if vector::max_abs(values) <= largest { Ok(()) } else { Err(Error::Overflow(what)) }
}

/// Scales by a power of two so that the largest entry is near 1, and returns the factor. faer's
/// decompositions use absolute thresholds, and are wrong far from that size.
pub(super) fn normalize(a: &mut Matrix) -> f64 {
    let factor = vector::normalizer(vector::max_abs(a.as_slice()));
    vector::scale(a.values_mut(), factor);
    factor
}

pub(super) fn scratch(requirement: StackReq) -> Result<MemBuffer> {
    let bytes = requirement.size_bytes() as u128;
    MemBuffer::try_new(requirement).map_err(|_| Error::OutOfMemory { bytes })
}

/// A cube of the size, as the number of operations of a decomposition.
pub(super) fn cubed(size: usize) -> f64 {
    (size as f64).powi(3)
}

/// A decomposition fails its check when it is off by this many roundings times `√size`.
const CHECK_ROUNDINGS: f64 = 16.0;

/// Whether `A v = u σ` holds for all columns, and `u` and `v` are orthonormal, judged by one random
/// combination of the columns. That costs a few products with a vector.
pub(super) fn holds(a: Ref, u: Ref, values: &[f64], v: Ref) -> Result<bool> {
    let count = values.len().min(v.ncols());
    let (u, v) = (u.subcols(0, count), v.subcols(0, count));
    let mix = Matrix::random(count, 1, &mut fastrand::Rng::with_seed(1));
    let allowed =
        CHECK_ROUNDINGS * f64::EPSILON * (a.nrows() as f64).sqrt() * vector::norm(mix.as_slice());
    for basis in [u, v] {
        let (mut gap, combination) = (mix.clone(), multiply(basis, mix.mat())?);
        multiply_into(gap.mat_mut(), Update::Subtract, basis.transpose(), combination.mat())?;
        if !(0.0..=allowed).contains(&vector::norm(gap.as_slice())) {
            return Ok(false);
        }
    }
    let mut stretched = mix.clone();
    stretched.scale_rows(|i| values[i]);
    let mut gap = multiply(a, multiply(v, mix.mat())?.mat())?;
    multiply_into(gap.mat_mut(), Update::Subtract, u, stretched.mat())?;
    Ok(vector::norm(gap.as_slice()) <= allowed * vector::max_abs(values))
}

/// Whether singular values or eigenvalues of a symmetric matrix have the matrix's Frobenius norm.
pub(super) fn norm_agrees(a: &Matrix, values: &[f64]) -> bool {
    let norm = vector::norm(a.as_slice());
    let allowed = CHECK_ROUNDINGS * f64::EPSILON * a.rows() as f64;
    (vector::norm(values) - norm).abs() <= allowed * norm
}

/// Sorts values that are nearly or few enough in order, and the columns of some matrices with them.
pub(crate) fn sort_descending<const N: usize>(values: &mut [f64], mut matrices: [&mut Matrix; N]) {
    if values.is_sorted_by(|a, b| a >= b) {
        return;
    }
    for i in 0..values.len() {
        let j = (i + 1..values.len())
            .fold(i, |best, j| if values[j] > values[best] { j } else { best });
        values.swap(i, j);
        for matrix in matrices.iter_mut().filter(|matrix| i < j && j < matrix.cols()) {
            matrix.swap_columns(i, j);
        }
    }
}
