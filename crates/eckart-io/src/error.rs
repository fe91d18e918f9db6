//! What can go wrong with a file.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// The result of reading or writing a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to read or write a file. Its `Display` is a full message for users.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// The file's content is malformed, ambiguous or past a limit.
    #[error("{}: {message}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The cause, and the place within the file.
        message: String,
    },
    /// The engine refused the numbers.
    #[error(transparent)]
    Engine(#[from] eckart::Error),
}

impl Error {
    /// A system error on `path`.
    pub fn io(path: impl AsRef<Path>, source: io::Error) -> Self {
        let path = path.as_ref().to_owned();
        Self::Io { path, source }
    }

    /// A fault in the content of `path`.
    pub fn invalid(path: impl AsRef<Path>, message: impl Display) -> Self {
        let (path, message) = (path.as_ref().to_owned(), message.to_string());
        Self::Invalid { path, message }
    }
}
