//! The `eckart` command as a library: arguments in, text out.

mod commands;
mod failure;
mod input;
mod output;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};

use clap::Parser;

use commands::Command;
use failure::Result;

const EXAMPLES: &str = "\
Examples:
  eckart pca orchards.csv --scale --report pca.html
  eckart fit orchards.csv --target yield --save model.safetensors
  eckart apply model.safetensors new.csv -o predictions.csv
  eckart help pca

Results go to standard output and notes to standard error. The exit status is 0 for success,
1 for bad input and 2 for bad usage.";

/// More than any machine has cores; a slip of the finger should not exhaust the system's threads.
const MAX_THREADS: i64 = 1024;

/// Least squares, SVD and PCA, with the number of digits to trust.
#[derive(Debug, Parser)]
#[command(name = "eckart", bin_name = "eckart", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", help_heading = "Resources",
        value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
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
    if let Some(threads) = cli.threads {
        eckart::set_threads(threads.into());
    }
    let mut out = BufWriter::new(io::stdout());
    cli.command.run(&mut out)?;
    Ok(out.flush()?)
}
