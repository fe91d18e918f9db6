//! Files for Eckart: tables, arrays, images and saved models.

mod atomic;
pub mod eck;
mod error;
pub mod picture;

pub use atomic::{AtomicFile, write_atomically};
pub use error::{Error, Result};
