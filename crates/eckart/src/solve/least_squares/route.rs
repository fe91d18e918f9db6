//! The choice of route.

use super::refine::Residuals;
use super::{System, sparse, wide};
use crate::accuracy::Accuracy;
use crate::error::Result;
use crate::factor::Quality;
use crate::matrix::{Matrix, Rounding, Rows};
use crate::solve::{Reduced, is_small_decomposition};

/// Problems of up to this many entries are refined to the exact solution of the stored numbers.
pub(crate) const SMALL_ENTRIES: usize = 1 << 20;
/// That takes time in proportion to rows × features × targets, which is held to this.
const EXACT_PRODUCTS: f64 = 8.0 * SMALL_ENTRIES as f64;
/// Up to this many features, a wide ridge problem is quickest with a triangle of that size.
const NARROW_RIDGE: usize = 256;

/// What is wanted of the features' singular values.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spectrum {
    None,
    Values,
    /// A matrix that has them, where the route has one; otherwise the values.
    Deferred,
}

/// What is to be solved, and what is wanted besides the coefficients.
#[derive(Clone, Copy)]
pub(crate) struct Problem {
    pub(crate) intercept: bool,
    pub(crate) ridge: f64,
    pub(crate) spectrum: Spectrum,
    /// Whether standard errors are wanted, which a ridge does not have.
    pub(crate) statistics: bool,
}

pub(crate) struct Solution {
    /// Features × targets.
    pub(crate) coefficients: Matrix,
    pub(crate) intercepts: Vec<f64>,
    /// Features × targets, with a last row for the intercept.
    pub(crate) standard_errors: Option<Matrix>,
    pub(crate) residual_norms: Vec<f64>,
    /// The residual norms of the fit without features.
    pub(crate) total_norms: Vec<f64>,
    pub(crate) rank: Option<usize>,
    pub(crate) collinear: Vec<usize>,
    pub(crate) singular_values: Option<Vec<f64>>,
    /// See [`Spectrum::Deferred`].
    pub(crate) triangle: Option<Matrix>,
    pub(crate) accuracy: Accuracy,
}

impl Problem {
    /// Solves for rows that have been validated and have some weight. With `keep`, a small problem
    /// also returns the factor that can stand in for its rows.
    pub(crate) fn solve(
        self,
        rows: Rows,
        rounding: Rounding,
        keep: bool,
    ) -> Result<(Solution, Option<Reduced>)> {
        let (count, features) = (rows.count(), rows.features.cols());
        let small = count.saturating_mul(rows.width()) <= SMALL_ENTRIES;
        if !small && let Some(solution) = sparse::solve(self, rows, rounding)? {
            return Ok((solution, None));
        }
        let cheap = is_small_decomposition(count, rows.width());
        let narrow = if self.ridge > 0.0 { features <= NARROW_RIDGE } else { cheap };
        let too_wide = features + usize::from(self.intercept) > count && !(small && narrow);
        if too_wide && let Some(solution) = wide::solve(self, rows, rounding)? {
            return Ok((solution, None));
        }
        let keep = keep && cheap;
        let reduced = match keep || cheap && self.spectrum != Spectrum::None {
            true => Reduced::new(rows, rounding, keep || self.intercept, 0.0, Quality::Final)?,
            false => Reduced::new(rows, rounding, self.intercept, self.ridge, Quality::Refinable)?,
        };
        let system = System::new(&reduced, self)?;
        let settled = system.settled()?;
        let suffices = settled.is_some();
        let mut estimate = settled.map_or_else(|| system.estimate(), Ok)?;
        let affordable =
            small && (count * features) as f64 * rows.target_count() as f64 <= EXACT_PRODUCTS;
        if affordable && !system.is_exact_in_single() {
            system.refine(rows, &mut estimate, Residuals::Extended)?;
        } else if !(suffices || system.suffices(&estimate)) {
            system.refine(rows, &mut estimate, Residuals::Working)?;
        }
        Ok((system.finish(estimate)?, keep.then_some(reduced)))
    }
}
