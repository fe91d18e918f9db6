//! Polynomial fits of rising degree, by every least-squares route.
//!
//! The powers of t look more and more alike, so κ grows about sixfold with each degree. The
//! targets lie exactly on a known polynomial, so all of the error is rounding.

use super::engine;
use crate::datasets::polynomial_design;
use crate::elimination::{back_substitution, inverse};
use crate::least_squares::{least_squares_normal, least_squares_qr};
use crate::orthogonal::{Qr, Variant, orthogonality_loss, qr_decomposition};
use crate::vectors::{difference, length};
use crate::{Matrix, Result};

/// The number of points, evenly spaced from 0 to 1.
pub const POINTS: usize = 40;
/// The degree at which the sweep ends, just after the normal equations do.
pub const MAX_DEGREE: usize = 12;

/// One degree of the sweep. The routes hold the relative error of their coefficients.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct PolynomialFit {
    /// The degree.
    pub degree: usize,
    /// κ(A).
    pub condition: f64,
    /// The normal equations, unless rounding has left AᵀA without a pivot.
    pub normal: Option<f64>,
    /// (AᵀA)⁻¹ times Aᵀb, likewise.
    pub inverse: Option<f64>,
    /// Classical Gram-Schmidt, with Qᵀb as a plain product.
    pub classical: f64,
    /// Modified Gram-Schmidt, with Qᵀb as a plain product.
    pub plain_product: f64,
    /// [`least_squares_qr`]: modified Gram-Schmidt, with Qᵀb taken one direction at a time.
    pub qr: f64,
    /// `eckart::linalg::least_squares`.
    pub engine: f64,
    /// ‖QᵀQ − I‖ of classical Gram-Schmidt.
    pub classical_loss: f64,
    /// ‖QᵀQ − I‖ of modified Gram-Schmidt.
    pub modified_loss: f64,
    /// ‖QᵀQ − I‖ of `eckart::linalg::Qr`.
    pub engine_loss: f64,
}

/// The fits of degree 1 to [`MAX_DEGREE`].
pub fn stability_sweep() -> Result<Vec<PolynomialFit>> {
    (1..=MAX_DEGREE).map(polynomial_fit).collect()
}

pub(super) fn polynomial_fit(degree: usize) -> Result<PolynomialFit> {
    let a = polynomial_design(POINTS, degree)?;
    let truth = vec![1.0; degree + 1];
    let b = a.apply(&truth);
    let error = |x: Vec<f64>| length(&difference(&x, &truth)) / length(&truth);

    let classical = qr_decomposition(&a, Variant::Classical)?;
    let modified = qr_decomposition(&a, Variant::Modified)?;
    Ok(PolynomialFit {
        degree,
        condition: engine::condition_number(&a)?,
        normal: least_squares_normal(&a, &b).ok().map(error),
        inverse: by_inverse(&a, &b).ok().map(error),
        classical: error(by_plain_product(&classical, &b)?),
        plain_product: error(by_plain_product(&modified, &b)?),
        qr: error(least_squares_qr(&a, &b)?),
        engine: error(engine::least_squares(&a, &b)?),
        classical_loss: orthogonality_loss(&classical.q)?,
        modified_loss: orthogonality_loss(&modified.q)?,
        engine_loss: orthogonality_loss(&engine::orthonormal_basis(&a)?)?,
    })
}

fn by_inverse(a: &Matrix, b: &[f64]) -> Result<Vec<f64>> {
    Ok(inverse(&a.gram())?.apply(&a.transposed().apply(b)))
}

fn by_plain_product(Qr { q, r }: &Qr, b: &[f64]) -> Result<Vec<f64>> {
    back_substitution(r, &q.transposed().apply(b))
}
