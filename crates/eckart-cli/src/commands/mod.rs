//! One module for each command: its `Args` and its `run`.

mod completions;
mod compress;
mod decompress;

use std::io::Write;

use crate::Result;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Compress(compress::Args),
    Decompress(decompress::Args),
    Completions(completions::Args),
}

impl Command {
    /// Runs the command. Results go to `out`; notes and progress go to standard error.
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Compress(args) => compress::run(&args, out),
            Self::Decompress(args) => decompress::run(&args, out),
            Self::Completions(args) => completions::run(&args, out),
        }
    }
}
