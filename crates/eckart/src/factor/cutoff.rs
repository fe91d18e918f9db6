//! When a singular value counts as zero.

use crate::kernel::vector;
use crate::matrix::Precision;

/// The size at or below which a singular value counts as zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cutoff {
    /// What rounding the entries and the decomposition can produce: `2·ε·‖A‖F`, with the ε of the
    /// input's type, plus `64 + 2·min(m, n)` roundings of `σ₁` in `f64`. It does not grow with the
    /// longer side.
    #[default]
    Default,
    /// This multiple of the largest singular value.
    Relative(f64),
    /// This value.
    Absolute(f64),
}

/// Roundings of the input's type by which data that is dependent on paper may miss being so.
pub(crate) const INPUT_ROUNDINGS: f64 = 2.0;
/// Roundings of the largest singular value that a stable decomposition usually adds to any other.
pub(crate) const WORKING_ROUNDINGS: f64 = 16.0;

/// What it can add to a value that should be zero, for a matrix with this shorter side. Repeated
/// rows or columns are rounded alike, so their errors add up: to three quarters of a rounding for
/// each column in measurements, for LAPACK as well.
pub(crate) fn zero_roundings(short: usize) -> f64 {
    4.0 * WORKING_ROUNDINGS + 2.0 * short as f64
}

impl Cutoff {
    pub(crate) fn rank(self, values: &[f64], precision: Precision) -> usize {
        let largest = values.first().copied().unwrap_or(0.0);
        let threshold = match self {
            Self::Default => {
                INPUT_ROUNDINGS * precision.epsilon() * vector::norm(values)
                    + zero_roundings(values.len()) * f64::EPSILON * largest
            }
            Self::Relative(share) => share.max(0.0) * largest,
            Self::Absolute(threshold) => threshold,
        };
        values.iter().take_while(|&&value| value > threshold).count()
    }
}
