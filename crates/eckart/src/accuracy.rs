//! What every result says about its own reliability.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::matrix::Precision;

/// How far a result can be trusted, and how it was obtained.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// Decimal digits that survive both the rounding of the input and the computation: of the
    /// coefficients scaled by their columns' norms for a regression, and of the worst kept value
    /// that is not numerically zero for a decomposition.
    pub digits: f64,
    /// For a regression, the condition number of its independent columns, each divided by its
    /// norm. For a decomposition, the first kept value over the last that is not numerically zero.
    pub condition: f64,
    /// The route whose check passed.
    pub method: Method,
}

impl Accuracy {
    /// The result is rounded to the input's type, so its error is never below that rounding.
    pub(crate) fn new(error: f64, precision: Precision, condition: f64, method: Method) -> Self {
        let digits = -(error + precision.epsilon() / 2.0).log10();
        Self { digits: digits.max(0.0), condition: condition.max(1.0), method }
    }
}

/// A route to a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Through `AᵀA`.
    Gram,
    /// Through `AᵀA` formed in `f32` or in integers, corrected by a pass in `f64`.
    CorrectedGram,
    /// Through the triangular factor, found by repeated Cholesky factorizations.
    CholeskyQr,
    /// Through the triangular factor, found by Householder reflections.
    Householder,
    /// Block Lanczos on a symmetric operator or on `AᵀA`.
    Lanczos,
    /// Block Golub-Kahan bidiagonalization, which does not square the condition number.
    Bidiagonalization,
    /// The LSMR iteration for sparse least squares.
    Lsmr,
    /// A full dense decomposition.
    Dense,
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
