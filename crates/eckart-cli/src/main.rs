//! The `eckart` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    eckart_cli::run(std::env::args_os()).into()
}
