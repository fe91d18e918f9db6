//! Why a command stopped, and the exit status that says so.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use clap::CommandFactory;

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    /// The arguments are wrong whatever the files hold, or help was asked for.
    #[error(transparent)]
    Usage(#[from] clap::Error),
    /// The data cannot give what was asked.
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    File(#[from] eckart_io::Error),
    #[error(transparent)]
    Engine(#[from] eckart::Error),
    /// Only for standard output: errors on files carry their path in `File`.
    #[error("cannot write to standard output: {0}")]
    Output(#[from] io::Error),
}

impl Failure {
    pub(crate) fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self::Usage(crate::Cli::command().error(clap::error::ErrorKind::InvalidValue, message))
    }

    /// Prints the failure and returns the exit status.
    pub(crate) fn report(&self) -> u8 {
        // If even the message cannot be written, the status is all that is left to say.
        match self {
            Self::Usage(error) => {
                let _ = error.print();
                if error.use_stderr() { BAD_USAGE } else { 0 }
            }
            // The reader, such as `head`, has all that it wants.
            Self::Output(error) if error.kind() == ErrorKind::BrokenPipe => 0,
            _ => {
                let _ = writeln!(io::stderr(), "error: {self}");
                BAD_INPUT
            }
        }
    }
}
