//! Norms and condition numbers.

use std::ops::Range;

use crate::error::{Error, Input, Result};
use crate::factor::{Lu, Vectors, svd_of};
use crate::kernel::{READ_FLOPS, map_parallel, vector, widen};
use crate::matrix::{Data, Matrix, Order, Real, Values, View, narrow};

/// A measure of a matrix's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    /// The square root of the sum of squared entries.
    Frobenius,
    /// The sum of the singular values.
    Nuclear,
    /// The largest singular value; the 2-norm.
    Spectral,
    /// The smallest singular value.
    SmallestSingular,
    /// The largest sum of magnitudes in a column; the 1-norm.
    MaxColumnSum,
    /// The smallest sum of magnitudes in a column.
    MinColumnSum,
    /// The largest sum of magnitudes in a row; the ∞-norm.
    MaxRowSum,
    /// The smallest sum of magnitudes in a row.
    MinRowSum,
}

/// `(Σ|xᵢ|ᵖ)^(1/p)`, without overflow on the way. `p = ±∞` gives the largest and smallest magnitude,
/// and `p = 0` counts the entries that are not zero. NaN is passed on.
///
/// ```
/// assert_eq!(eckart::linalg::vector_norm(&[2.0, -1.0, 2.0], 2.0), 3.0);
/// assert_eq!(eckart::linalg::vector_norm(&[2.0, -1.0, 2.0], 1.0), 5.0);
/// ```
pub fn vector_norm<T: Real>(x: &[T], p: f64) -> T {
    T::from_f64(norms_in_tiles(View::column_vector(x).transposed(), p)[0])
}

/// The [`vector_norm`] of each row.
///
/// ```
/// let a = eckart::Matrix::from_rows(&[[3.0, 4.0], [0.0, -1.0]]);
/// assert_eq!(eckart::linalg::row_norms(&a, 2.0)?, [5.0, 1.0]);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn row_norms<'a, T: Real>(a: impl Into<View<'a, T>>, p: f64) -> Result<Vec<T>> {
    Ok(narrow(&norms_of_rows(a.into().into(), p)?))
}

/// The norm of a matrix. Those that are sums pass NaN on; the others refuse it.
///
/// ```
/// use eckart::{Matrix, linalg::{Norm, matrix_norm}};
///
/// assert_eq!(matrix_norm(&Matrix::from_rows(&[[1.0, -2.0], [3.0, 4.0]]), Norm::MaxRowSum)?, 7.0);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn matrix_norm<'a, T: Real>(a: impl Into<View<'a, T>>, norm: Norm) -> Result<T> {
    norm_of(a.into().into(), norm).map(T::from_f64)
}

/// `‖A‖·‖A⁻¹‖`, which is infinite for a singular matrix. With [`Norm::Spectral`] it is `σ₁/σₙ`, and
/// the matrix need not be square.
///
/// ```
/// use eckart::{Matrix, linalg::{Norm, condition_number}};
///
/// assert_eq!(condition_number(&Matrix::from_rows(&[[8.0, 0.0], [0.0, 2.0]]), Norm::Spectral)?, 4.0);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn condition_number<'a, T: Real>(a: impl Into<View<'a, T>>, norm: Norm) -> Result<T> {
    condition_of(a.into().into(), norm).map(T::from_f64)
}

fn p_norm(x: &[f64], p: f64) -> f64 {
    let smallest = || {
        x.iter().fold(
            f64::INFINITY,
            |least, x| if x.is_nan() || x.abs() < least { x.abs() } else { least },
        )
    };
    match p {
        0.0 => x.iter().filter(|&&x| x != 0.0).count() as f64,
        1.0 => vector::sum_of(x, f64::abs),
        2.0 => vector::norm(x),
        f64::INFINITY => vector::max_abs(x),
        f64::NEG_INFINITY => smallest(),
        _ => match if p > 0.0 { vector::max_abs(x) } else { smallest() } {
            size if size == 0.0 || !size.is_finite() => size,
            size => size * vector::sum_of(x, |x| (x.abs() / size).powf(p)).powf(p.recip()),
        },
    }
}

/// The norm of a vector from the norms of its pieces.
fn combine(pieces: &[f64], p: f64) -> f64 {
    if p == 0.0 { vector::sum(pieces) } else { p_norm(pieces, p) }
}

/// Rows and columns of the tiles in which a matrix is read.
const TILE: (usize, usize) = (16, 512);

fn norms_in_tiles<T: Real>(a: View<T>, p: f64) -> Vec<f64> {
    let (mut norms, mut buffer, mut pieces) = (Vec::new(), Vec::new(), Vec::new());
    for top in (0..a.rows()).step_by(TILE.0) {
        let rows = a.row_range(top..a.rows().min(top + TILE.0));
        let count = a.cols().div_ceil(TILE.1).max(1);
        pieces.resize(rows.rows() * count, 0.0);
        for piece in 0..count {
            let tile = rows.column_range(piece * TILE.1..a.cols().min((piece + 1) * TILE.1)).0;
            for i in 0..tile.nrows() {
                buffer.clear();
                let row = tile.row(i).try_as_row_major().map(|row| T::erase_slice(row.as_slice()));
                match row {
                    Some(Values::F64(_)) => {}
                    Some(Values::F32(row)) => buffer.extend(row.iter().map(|x| x.to_f64())),
                    None => buffer.extend(tile.row(i).iter().map(|x| x.to_f64())),
                }
                pieces[i * count + piece] =
                    p_norm(if let Some(Values::F64(row)) = row { row } else { &buffer }, p);
            }
        }
        norms.extend(pieces.chunks(count).map(|x| if count == 1 { x[0] } else { combine(x, p) }));
    }
    norms
}

fn norms_of_rows(a: Data, p: f64) -> Result<Vec<f64>> {
    let part = |rows: Range<usize>, columns: Range<usize>| match a {
        Data::F32(a) => norms_in_tiles(a.row_range(rows).column_range(columns), p),
        Data::F64(a) => norms_in_tiles(a.row_range(rows).column_range(columns), p),
        Data::Sparse(_) => unreachable!("norms are taken of dense views"),
    };
    let (rows, cols) = (a.rows(), a.cols());
    Matrix::<f64>::check_fits(rows, 2)?;
    if rows.saturating_mul(cols.max(1)) < 1 << 18 {
        return Ok(part(0..rows, 0..cols));
    }
    if rows == 1 {
        return Ok(vec![combine(
            &map_parallel(cols, READ_FLOPS, |range| Ok(part(0..1, range)[0]))?,
            p,
        )]);
    }
    let strips = |strips: Range<usize>| {
        Ok(part(strips.start * TILE.0..rows.min(strips.end * TILE.0), 0..cols))
    };
    Ok(map_parallel(rows.div_ceil(TILE.0), READ_FLOPS * TILE.0 * cols, strips)?.concat())
}

fn norm_of(a: Data, norm: Norm) -> Result<f64> {
    let values = || svd_of(a, Vectors::None).map(|svd| svd.values);
    let (most, least) = (f64::INFINITY, f64::NEG_INFINITY);
    let (sizes, p) = match norm {
        Norm::Frobenius if a.order() == Order::RowMajor => (norms_of_rows(a, 2.0)?, 2.0),
        Norm::Frobenius => (norms_of_rows(a.transposed(), 2.0)?, 2.0),
        Norm::Nuclear => (values()?, 1.0),
        Norm::Spectral => (values()?, most),
        Norm::SmallestSingular => (values()?, least),
        Norm::MaxColumnSum => (norms_of_rows(a.transposed(), 1.0)?, most),
        Norm::MinColumnSum => (norms_of_rows(a.transposed(), 1.0)?, least),
        Norm::MaxRowSum => (norms_of_rows(a, 1.0)?, most),
        Norm::MinRowSum => (norms_of_rows(a, 1.0)?, least),
    };
    if sizes.is_empty() && p == least {
        return Err(Error::NotEnoughData("an empty matrix has no smallest value".into()));
    }
    Ok(p_norm(&sizes, p))
}

fn condition_of(a: Data, norm: Norm) -> Result<f64> {
    if a.rows() == 0 || a.cols() == 0 {
        return Err(Error::NotEnoughData("an empty matrix has no condition number".into()));
    }
    if matches!(norm, Norm::Spectral | Norm::SmallestSingular) {
        let values = svd_of(a, Vectors::None)?.values;
        let (first, last) = (values[0], values[values.len() - 1]);
        let ratio = if norm == Norm::Spectral { first / last } else { last / first };
        return Ok(if ratio.is_nan() { f64::INFINITY } else { ratio });
    }
    let a = widen(a, Input::Matrix)?;
    match Lu::new(&a)?.inverse() {
        Ok(inverse) => Ok(norm_of((&a).into(), norm)? * norm_of((&inverse).into(), norm)?),
        Err(Error::Singular { .. } | Error::Overflow(_)) => Ok(f64::INFINITY),
        Err(error) => Err(error),
    }
}
