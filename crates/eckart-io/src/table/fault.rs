//! A failure inside one file, before the file's name is attached.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::Error;

/// Characters of a cell that a message shows.
const QUOTED_LENGTH: usize = 40;

#[derive(Debug)]
pub(crate) enum Fault {
    Io(io::Error),
    Invalid(String),
}

impl Fault {
    pub(crate) fn in_file(self, path: &Path) -> Error {
        match self {
            Self::Io(error) if error.kind() == ErrorKind::UnexpectedEof => {
                Error::invalid(path, "the file is cut short")
            }
            Self::Io(error) => Error::io(path, error),
            Self::Invalid(message) => Error::invalid(path, message),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::Invalid(message)
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        Self::Invalid(message.to_owned())
    }
}

/// A user's text for a message: in quotes, short, and without control characters.
pub fn quoted(text: &str) -> String {
    let mut shown: String = text.chars().take(QUOTED_LENGTH).collect();
    if shown.len() < text.len() {
        shown.push('…');
    }
    format!("{shown:?}")
}
