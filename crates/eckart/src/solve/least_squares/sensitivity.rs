//! How many digits of a least-squares solution survive rounding.

use crate::kernel::vector;
use crate::matrix::Rounding;

/// How the coefficients, scaled by their columns' norms, answer to a change in the input.
pub(super) struct Sensitivity<'a> {
    /// The uncentred norm of each feature.
    pub(super) norms: &'a [f64],
    /// An estimate of the 2-norm of the pseudo-inverse of the features divided by those norms.
    pub(super) inverse_norm: f64,
    pub(super) rounding: Rounding,
}

/// Roundings by which a stable factorization, merged in a tree, perturbs the rows.
pub(super) const FACTOR_ROUNDINGS: f64 = 4.0;
/// Covers an estimate of a norm that falls short.
const ESTIMATE_MARGIN: f64 = 1.5;

impl Sensitivity<'_> {
    /// A first-order bound on the relative error, from `δx = A⁺(δb − δA x) + (AᵀA)⁻¹ δAᵀ r`.
    ///
    /// The sizes are the norms of the target, of the residual and of the computed fit's own error.
    /// `roundings` is the computation's backward error.
    pub(super) fn error(&self, coefficients: &[f64], sizes: [f64; 3], roundings: f64) -> f64 {
        let [target, residual, fit_error] = sizes;
        let scaled: Vec<f64> =
            coefficients.iter().zip(self.norms).map(|(x, norm)| x * norm).collect();
        let [in_features, in_targets] = [self.rounding.features, self.rounding.targets]
            .map(|precision| precision.epsilon() / 2.0 + roundings * f64::EPSILON);
        let inverse = ESTIMATE_MARGIN * self.inverse_norm;
        let moved =
            in_targets * target + in_features * vector::sum_of(&scaled, f64::abs) + fit_error;
        let tilted = in_features * (scaled.len() as f64).sqrt() * residual;
        // A ridge can make the inverse small, and then `A⁺ = (AᵀA + ridge)⁻¹ Aᵀ` is smaller still.
        let pseudo_inverse = inverse.min(inverse * inverse * (scaled.len() as f64).sqrt());
        let error = pseudo_inverse * moved + inverse * inverse * tilted;
        if error == 0.0 { 0.0 } else { error / vector::norm(&scaled) }
    }
}
