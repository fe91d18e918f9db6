//! The `eckart` command as a library: arguments in, text out.

mod commands;
mod failure;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};

use clap::Parser;

use commands::Command;
use failure::Result;

/// Least squares, SVD and PCA, with the number of digits to trust.
#[derive(Debug, Parser)]
#[command(name = "eckart", bin_name = "eckart", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Runs the command line `args`, whose first item is the program's name.
///
/// Returns the exit status: 0 for success, 1 for bad input, 2 for bad usage.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    match execute(args) {
        Ok(()) => 0,
        Err(failure) => failure.report(),
    }
}

fn execute(args: impl IntoIterator<Item = OsString>) -> Result<()> {
    let cli = Cli::try_parse_from(args)?;
    let mut out = BufWriter::new(io::stdout());
    cli.command.run(&mut out)?;
    Ok(out.flush()?)
}
