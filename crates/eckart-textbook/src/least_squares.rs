//! Least squares as a projection: A x̂ is the point of the column space closest to b, so the
//! residual b − A x̂ is perpendicular to every column.
//!
//! **Weakness.** The normal equations have the condition number κ², and lose twice as many digits
//! as QR does. Neither route takes dependent columns. The engine's counterparts are
//! `eckart::linalg::{least_squares, project}` and `eckart::RegressionOptions`.

use crate::elimination::{back_substitution, inverse, solve_linear_system};
use crate::orthogonal::{Qr, Variant, orthogonal_coordinates, qr_decomposition};
use crate::{Error, Matrix, Result, checks};

/// Solves the normal equations AᵀA x = Aᵀb.
pub fn least_squares_normal(a: &Matrix, b: &[f64]) -> Result<Vec<f64>> {
    ridge_normal(a, b, 0.0)
}

/// Solves (AᵀA + αI) x = Aᵀb. The penalty α lifts every σ² by α, which tames the condition number
/// and pulls x a little towards zero.
pub fn ridge_normal(a: &Matrix, b: &[f64], alpha: f64) -> Result<Vec<f64>> {
    checks::system(a, b)?;
    checks::not_negative("the penalty", alpha)?;
    let lifted = &gram(a)? + &(&Matrix::identity(a.cols()) * alpha);
    let moments = a.transposed().apply(b);
    checks::in_range("Aᵀb", &moments)?;
    solve_linear_system(&lifted, &moments)
}

/// Solves R x = Qᵀb, and never forms AᵀA.
///
/// ```
/// # use eckart_textbook::{Matrix, least_squares::least_squares_qr};
/// let line = Matrix::from_rows(&[[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]);
/// let x = least_squares_qr(&line, &[1.0, 2.0, 6.0])?;
/// assert!((x[0] - 0.5).abs() < 1e-14 && (x[1] - 2.5).abs() < 1e-14);
/// # Ok::<(), eckart_textbook::Error>(())
/// ```
pub fn least_squares_qr(a: &Matrix, b: &[f64]) -> Result<Vec<f64>> {
    checks::system(a, b)?;
    let Qr { q, r } = qr_decomposition(a, Variant::Modified)?;
    back_substitution(&r, &orthogonal_coordinates(&q, b)?)
}

/// P = A (AᵀA)⁻¹ Aᵀ, the m×m matrix that sends each vector to its projection.
pub fn projection_matrix(a: &Matrix) -> Result<Matrix> {
    checks::matrix("the matrix", a)?;
    checks::fits("the projection matrix", a.rows(), a.rows())?;
    Ok(&(a * &inverse(&gram(a)?)?) * &a.transposed())
}

/// A x̂: the point of the column space that is closest to b.
pub fn project_onto_column_space(a: &Matrix, b: &[f64]) -> Result<Vec<f64>> {
    Ok(a.apply(&least_squares_qr(a, b)?))
}

/// AᵀA, provided that the squares in it neither overflow nor vanish.
pub(crate) fn gram(a: &Matrix) -> Result<Matrix> {
    checks::fits("AᵀA", a.cols(), a.cols())?;
    let gram = a.gram();
    checks::in_range("AᵀA", gram.as_slice())?;
    if a.largest_entry() > 0.0 && !gram.largest_entry().is_normal() {
        return Err(Error::InvalidArgument("AᵀA underflows; rescale the input".into()));
    }
    Ok(gram)
}
