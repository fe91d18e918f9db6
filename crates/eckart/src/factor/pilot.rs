//! A head start for Cholesky QR, from the factor of a sample of the rows.
//!
//! The sample's triangle makes ill-conditioned columns nearly orthogonal, and its fit leaves the
//! targets little more than their residuals. Each saves a pass over all rows. A sample can
//! miss an outlier or a direction, so the pass that it prepares must show that it did no harm.

use super::triangular::{self, Norms};
use super::{Quality, TallFactor};
use crate::error::Result;
use crate::kernel::{Standardized, vector};
use crate::matrix::{Matrix, Precision};

/// One row in this many is sampled …
const SPACING: usize = 48;
/// … but no fewer than this many for each column, which leaves a condition number near 3 …
const LEAST_ASPECT: usize = 4;
/// … and if that is more than one in this many, the sample costs more than it is likely to save.
const LEAST_SPACING: usize = 24;
/// A larger sample of narrow rows improves the fit by less than it costs.
const ENOUGH_ROWS: usize = 1 << 14;
/// Below this many entries a pass is over before a sample has been factored.
const LEAST_ENTRIES: usize = 1 << 17;
/// Beyond this the sample has missed a direction, or the columns are dependent.
const SINGULAR_CONDITION: f64 = 1e14;

/// The trapezoid `[P C]` to [`eliminate`](crate::kernel::eliminate) the rows with, if one helps.
/// `P` is the identity where the columns are well enough conditioned as they are.
pub(super) fn head_start(
    a: &Standardized,
    lead: usize,
    extra_rows: Option<&Matrix>,
    quality: Quality,
) -> Result<Option<Matrix>> {
    let (length, width) = (a.length(), a.width());
    let count = (length / SPACING).min(ENOUGH_ROWS).max(LEAST_ASPECT * lead);
    let one_pass_is_usual = match quality {
        Quality::Final => false,
        Quality::Variances => true,
        Quality::Refinable => a.rows.features.precision() == Precision::Single,
    };
    if one_pass_is_usual || length < LEAST_SPACING * count || length * width < LEAST_ENTRIES {
        return Ok(None);
    }
    let sample = a.sample(count)?;
    let extra_rows = extra_rows.cloned().map(|mut rows| {
        vector::scale(rows.values_mut(), (sample.rows() as f64 / length as f64).sqrt());
        rows
    });
    let sample = Standardized::plain((&sample).into());
    let gram = sample.gram(lead, Precision::Double, None)?;
    let factor =
        TallFactor::new(&sample, lead, extra_rows.as_ref(), Some(gram), Quality::Refinable)?;
    let mut trapezoid = factor.trapezoid;

    let mut unit = Matrix::copy_of(trapezoid.r())?;
    unit.scale_columns(|j| trapezoid.column_norm(j).recip());
    let condition = Norms::of(unit.mat()).condition();
    if !(condition <= SINGULAR_CONDITION && vector::all_finite(trapezoid.factor.as_slice())) {
        return Ok(None);
    }
    if condition > quality.condition_limit() {
        return Ok(Some(trapezoid.factor));
    }
    let (mut triangle, fit) = trapezoid.factor.mat_mut().split_at_col_mut(lead);
    triangular::solve(triangle.as_ref(), fit);
    triangle.fill(0.0);
    triangle.diagonal_mut().fill(1.0);
    Ok((width > lead).then_some(trapezoid.factor))
}
