//! Gram-Schmidt, and the factorization A = Q R that records its steps.
//!
//! **Weakness.** In floating point Q drifts from orthogonal: like κ²ε in the classical variant
//! and like κε in the modified one. The engine's `eckart::linalg::Qr` stays near ε.

use crate::vectors::{direction, inner, length, plus_multiple};
use crate::{Error, Matrix, Result, checks};

/// A column that keeps less than this share of its length has only rounding left.
const DEPENDENCE_TOLERANCE: f64 = 1e-12;

/// Where Gram-Schmidt measures each projection. On paper it makes no difference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    /// On the original column.
    Classical,
    /// On what is left of the column, which also removes the rounding of the earlier steps.
    Modified,
}

/// A = Q R.
#[derive(Debug, Clone, PartialEq)]
pub struct Qr {
    /// Orthonormal columns, m×n. The first j of them span the first j columns of A.
    pub q: Matrix,
    /// Upper triangular with a positive diagonal, n×n.
    pub r: Matrix,
}

/// The QR factorization of a matrix with independent columns.
pub fn qr_decomposition(a: &Matrix, variant: Variant) -> Result<Qr> {
    checks::matrix("the matrix", a)?;
    if a.cols() > a.rows() {
        let (rows, cols) = (a.rows(), a.cols());
        return Err(Error::Shape(format!(
            "{cols} columns of {rows} entries cannot be independent"
        )));
    }
    let mut q: Vec<Vec<f64>> = Vec::new();
    let mut r = Matrix::zeros(a.cols(), a.cols());
    for (j, column) in a.columns().enumerate() {
        let mut rest = column.clone();
        for (i, earlier) in q.iter().enumerate() {
            r[(i, j)] = match variant {
                Variant::Classical => inner(earlier, &column),
                Variant::Modified => inner(earlier, &rest),
            };
            rest = plus_multiple(&rest, -r[(i, j)], earlier);
        }
        r[(j, j)] = length(&rest);
        checks::in_range("the length of a column", &[length(&column)])?;
        if r[(j, j)] <= DEPENDENCE_TOLERANCE * length(&column) {
            return Err(Error::DependentColumn { column: j });
        }
        q.push(direction("the rest of a column", &rest)?);
    }
    Ok(Qr { q: Matrix::from_columns(a.rows(), &q), r })
}

/// An orthonormal basis of the columns of A: the Q of [`qr_decomposition`].
pub fn gram_schmidt(a: &Matrix, variant: Variant) -> Result<Matrix> {
    Ok(qr_decomposition(a, variant)?.q)
}

/// Qᵀb, taken as modified Gram-Schmidt would take one more column: read one coordinate, remove
/// that part, and go on with the rest. Unlike the plain product, this stays accurate when Q has
/// drifted from orthogonal (Björck's observation).
pub fn orthogonal_coordinates(q: &Matrix, b: &[f64]) -> Result<Vec<f64>> {
    checks::system(q, b)?;
    let mut rest = b.to_vec();
    let mut coordinates = Vec::new();
    for direction in q.columns() {
        let coordinate = inner(&direction, &rest);
        rest = plus_multiple(&rest, -coordinate, &direction);
        coordinates.push(coordinate);
    }
    checks::in_range("a coordinate", &coordinates)?;
    Ok(coordinates)
}

/// ‖QᵀQ − I‖ in the Frobenius norm: zero for orthonormal columns.
pub fn orthogonality_loss(q: &Matrix) -> Result<f64> {
    checks::matrix("the matrix", q)?;
    checks::fits("QᵀQ", q.cols(), q.cols())?;
    Ok((&q.gram() - &Matrix::identity(q.cols())).length())
}
