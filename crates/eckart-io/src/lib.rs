//! Files for Eckart: tables, arrays, images and saved models.

mod atomic;
mod error;

pub use atomic::{AtomicFile, write_atomically};
pub use error::{Error, Result};
