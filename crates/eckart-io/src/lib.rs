//! Files for Eckart: tables, arrays, images and saved models.

mod atomic;
pub mod eck;
mod error;
mod memory;
pub mod model;
pub mod picture;
pub mod table;

pub use atomic::{AtomicFile, write_atomically};
pub use error::{Error, Result};
pub use memory::check_memory;
