//! Options that go in and fitted models that come out.

mod diagnosis;
mod low_rank;
mod minka;
mod pca;
mod pca_options;
mod regression;
mod summary;

pub use diagnosis::Diagnosis;
pub use low_rank::{LowRank, TopK, Truncation};
pub use pca::Pca;
pub use pca_options::{Keep, PcaOptions};
pub use regression::{Regression, RegressionOptions, Remains};
pub use summary::Summary;

use crate::error::{Error, Result};

use crate::matrix::Rows;

/// Fails unless there is at least one row, one column and some weight.
fn check_size(rows: u64, columns: usize, weight: f64) -> Result<()> {
    let missing = match weight {
        _ if rows == 0 => "there are no rows",
        _ if columns == 0 => "there are no columns",
        0.0 => "all weights are zero",
        f64::INFINITY => return Err(Error::Overflow("the sum of the weights")),
        _ => return Ok(()),
    };
    Err(Error::NotEnoughData(missing.into()))
}

/// Checks rows that are about to be fitted, and returns their weight.
fn check_rows(rows: Rows) -> Result<f64> {
    rows.validate()?;
    let weight = rows.total_weight();
    check_size(rows.count() as u64, rows.features.cols(), weight).map(|()| weight)
}
