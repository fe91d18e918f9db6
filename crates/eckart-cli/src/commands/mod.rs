//! One module for each command: its `Args` and its `run`.

mod completions;

use std::io::Write;

use crate::Result;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Completions(completions::Args),
}

impl Command {
    /// Runs the command. Results go to `out`; notes and progress go to standard error.
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Completions(args) => completions::run(&args, out),
        }
    }
}
