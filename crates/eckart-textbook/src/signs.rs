//! If v is an eigenvector or a singular vector, so is −v. These routines settle the choice.

use crate::vectors::{inner, largest_magnitude, scaled};
use crate::{Error, Matrix, Result, checks};

/// Entries this close in size count as tied, so that the error of an iterated vector cannot
/// decide its sign.
const TIE: f64 = 1e-8;

/// `v` or `−v`, whichever has its largest entry positive (the first, among tied entries).
/// The engine follows the same rule.
pub fn with_largest_entry_positive(v: &[f64]) -> Vec<f64> {
    scaled(v, conventional_sign(v))
}

/// `other`, with each column flipped if it points away from the same column of `reference`.
pub fn align_signs(reference: &Matrix, other: &Matrix) -> Result<Matrix> {
    checks::matrix("the reference", reference)?;
    checks::matrix("the matrix to align", other)?;
    let (rows, cols) = (reference.rows(), reference.cols());
    if (other.rows(), other.cols()) != (rows, cols) {
        let found = format!("{}×{}", other.rows(), other.cols());
        return Err(Error::Shape(format!(
            "cannot align a {found} matrix with a {rows}×{cols} one"
        )));
    }
    let align = |(wanted, column): (Vec<f64>, Vec<f64>)| {
        if inner(&wanted, &column) < 0.0 { scaled(&column, -1.0) } else { column }
    };
    let columns: Vec<_> = reference.columns().zip(other.columns()).map(align).collect();
    Ok(Matrix::from_columns(rows, &columns))
}

/// The factor, 1 or −1, that [`with_largest_entry_positive`] applies.
pub(crate) fn conventional_sign(v: &[f64]) -> f64 {
    let tied = (1.0 - TIE) * largest_magnitude(v);
    v.iter().find(|entry| entry.abs() >= tied).map_or(1.0, |entry| entry.signum())
}
