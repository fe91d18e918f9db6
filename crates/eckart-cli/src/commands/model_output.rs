//! The options for what is written of a fitted model, which `pca` and `fit` share.

use std::path::PathBuf;

use crate::output::WRITING;

#[derive(Debug, clap::Args)]
pub(super) struct ModelOutputArgs {
    /// Save the model, for `eckart apply` or Python's `eckart.load`
    #[arg(long, value_name = "MODEL", help_heading = WRITING)]
    pub(super) save: Option<PathBuf>,

    /// Write a page of charts that works offline
    #[arg(long, value_name = "OUT.html", help_heading = WRITING)]
    pub(super) report: Option<PathBuf>,

    /// The column that colours the report's points
    #[arg(long, alias = "colour", value_name = "COLUMN", requires = "report", help_heading = WRITING)]
    pub(super) color: Option<String>,

    /// Print JSON, with every digit
    #[arg(long, help_heading = WRITING)]
    pub(super) json: bool,
}
