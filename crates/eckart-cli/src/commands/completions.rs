//! `eckart completions`.

use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, Result};

const EXAMPLES: &str = "\
Examples:
  eckart completions bash > ~/.local/share/bash-completion/completions/eckart
  eckart completions fish > ~/.config/fish/completions/eckart.fish";

/// Print a script that completes commands and options in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell
    shell: Shell,
}

pub(crate) fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    // The generator panics on a failed write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "eckart", &mut script);
    Ok(out.write_all(&script)?)
}
