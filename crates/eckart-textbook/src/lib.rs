//! The linear algebra behind Eckart, written out to be read.

pub mod checks;
pub mod datasets;
pub mod eigen;
mod error;
mod matrix;
pub mod power;
pub mod signs;
pub mod svd;
pub mod vectors;

pub use error::{Error, Result};
pub use matrix::Matrix;
