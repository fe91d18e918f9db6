//! The checks that routines run on their input before they compute anything.

use crate::{Error, Matrix, Result};

/// The most entries that a routine will produce in one result: a gigabyte.
pub(crate) const MAX_ENTRIES: usize = 1 << 27;

/// Mirrored entries may differ by this share of the largest entry, which is far more than the
/// rounding in a product such as Q Λ Qᵀ.
const SYMMETRY_TOLERANCE: f64 = 1e-12;

/// Requires at least one entry, and no NaN or infinity.
pub(crate) fn vector(name: &'static str, x: &[f64]) -> Result<()> {
    entries(name, x, |at| format!("entry {at}"))
}

/// Requires at least one entry, and no NaN or infinity.
pub fn matrix(name: &'static str, a: &Matrix) -> Result<()> {
    entries(name, a.as_slice(), |at| format!("row {}, column {}", at / a.cols(), at % a.cols()))
}

/// Requires a [`matrix`] with as many rows as columns.
pub(crate) fn square(a: &Matrix) -> Result<()> {
    matrix("the matrix", a)?;
    if a.rows() != a.cols() {
        return Err(Error::NotSquare { rows: a.rows(), cols: a.cols() });
    }
    Ok(())
}

/// Requires a [`square`] matrix that equals its transpose, up to rounding.
pub(crate) fn symmetric(a: &Matrix) -> Result<()> {
    square(a)?;
    let tolerance = SYMMETRY_TOLERANCE * a.largest_entry();
    for row in 0..a.rows() {
        for column in 0..row {
            if (a[(row, column)] - a[(column, row)]).abs() > tolerance {
                return Err(Error::NotSymmetric { row, column });
            }
        }
    }
    Ok(())
}

/// Requires a [`square`] matrix with only zeros below its diagonal.
pub(crate) fn upper_triangular(a: &Matrix) -> Result<()> {
    square(a)?;
    for row in 0..a.rows() {
        if let Some(column) = a.row(row)[..row].iter().position(|&entry| entry != 0.0) {
            return Err(Error::InvalidArgument(format!(
                "the matrix must be upper triangular, but entry ({row}, {column}) is not zero"
            )));
        }
    }
    Ok(())
}

/// Requires a finite number that is zero or more.
pub(crate) fn not_negative(name: &'static str, value: f64) -> Result<()> {
    if value.is_finite() && value >= 0.0 {
        return Ok(());
    }
    Err(Error::InvalidArgument(format!("{name} must be finite and not negative, but is {value}")))
}

/// Requires a [`vector`] of exactly `expected` entries.
pub(crate) fn vector_of_length(name: &'static str, x: &[f64], expected: usize) -> Result<()> {
    if x.len() != expected {
        return Err(Error::Shape(format!("{name} needs {expected} entries, but has {}", x.len())));
    }
    vector(name, x)
}

/// Requires the two sides of A x = b: a [`matrix`], and a [`vector`] with one entry a row.
pub(crate) fn system(a: &Matrix, b: &[f64]) -> Result<()> {
    matrix("the matrix", a)?;
    vector_of_length("the right-hand side", b, a.rows())
}

/// Requires that a result of this shape stays within 2²⁷ entries.
pub fn fits(name: &'static str, rows: usize, cols: usize) -> Result<()> {
    if rows.max(1).saturating_mul(cols.max(1)) > MAX_ENTRIES {
        let problem = format!("{name} would be {rows}×{cols}, more than {MAX_ENTRIES} entries");
        return Err(Error::TooLarge(problem));
    }
    Ok(())
}

/// Requires that a record of `steps` vectors of this length [`fits`].
pub(crate) fn history_fits(steps: usize, length: usize) -> Result<()> {
    // Each step takes about this many entries' worth of memory besides its vector.
    const OVERHEAD: usize = 16;
    if steps.saturating_mul(length + OVERHEAD) > MAX_ENTRIES {
        let problem = format!("a history of {steps} vectors of {length} entries is too long");
        return Err(Error::TooLarge(problem));
    }
    Ok(())
}

/// Requires that a result computed from finite input is still finite.
pub(crate) fn in_range(name: &'static str, result: &[f64]) -> Result<()> {
    if result.iter().all(|entry| entry.is_finite()) { Ok(()) } else { Err(Error::Overflow(name)) }
}

fn entries(name: &'static str, values: &[f64], place: impl Fn(usize) -> String) -> Result<()> {
    if values.is_empty() {
        return Err(Error::Shape(format!("{name} has no entries")));
    }
    match values.iter().position(|value| !value.is_finite()) {
        Some(at) => Err(Error::NonFinite { name, value: values[at], place: place(at) }),
        None => Ok(()),
    }
}
