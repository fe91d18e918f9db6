//! The options for what is written of a fitted model, which `pca` and `fit` share.

use std::path::{Path, PathBuf};

use crate::output::{Requests, WRITING};

#[derive(Debug, clap::Args)]
pub(super) struct ModelOutputArgs {
    /// Save the model, for `eckart apply` or Python's `eckart.load`
    #[arg(long, value_name = "MODEL", help_heading = WRITING)]
    save: Option<PathBuf>,

    /// Write a page of charts that works offline
    #[arg(long, value_name = "OUT.html", help_heading = WRITING)]
    pub(super) report: Option<PathBuf>,

    /// The column that colours the report's points
    #[arg(long, alias = "colour", value_name = "COLUMN", requires = "report", help_heading = WRITING)]
    color: Option<String>,

    /// Print JSON, with every digit
    #[arg(long, help_heading = WRITING)]
    pub(super) json: bool,
}

impl ModelOutputArgs {
    /// These files, and the one for scores or predictions.
    pub(super) fn requests<'a>(&'a self, rows: Option<&'a Path>) -> Requests<'a> {
        let (model, report) = (self.save.as_deref(), self.report.as_deref());
        Requests { rows, model, report, color: self.color.as_deref() }
    }
}
