//! One module for each command: its `Args` and its `run`.

mod apply;
mod completions;
mod compress;
mod decompress;
mod explain;
mod fit;
mod inspect;
mod model_output;
mod pca;
mod svd;
mod values;

use std::io::Write;

use crate::Result;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Pca(pca::Args),
    Fit(fit::Args),
    Svd(svd::Args),
    Inspect(inspect::Args),
    Apply(apply::Args),
    Compress(compress::Args),
    Decompress(decompress::Args),
    Explain(explain::Args),
    Completions(completions::Args),
}

impl Command {
    /// Runs the command. Results go to `out`; notes and progress go to standard error.
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Pca(args) => pca::run(&args, out),
            Self::Fit(args) => fit::run(&args, out),
            Self::Svd(args) => svd::run(&args, out),
            Self::Inspect(args) => inspect::run(&args, out),
            Self::Apply(args) => apply::run(&args, out),
            Self::Compress(args) => compress::run(&args, out),
            Self::Decompress(args) => decompress::run(&args, out),
            Self::Explain(args) => explain::run(&args, out),
            Self::Completions(args) => completions::run(&args, out),
        }
    }
}
