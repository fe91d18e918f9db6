//! The linear algebra behind Eckart, written out to be read.
//!
//! Each module holds one idea, built from the sums and products of [`Matrix`] alone. The routines
//! are for learning and for small problems: they keep the weaknesses of the methods as they are
//! taught. Each module says what those are, and names the routine of the engine (the crate
//! `eckart`) to use for real work. The engine calls nothing here.
//!
//! | To read, in this order | About |
//! |---|---|
//! | [`vectors`], [`maps`] | lengths and angles; matrices as maps |
//! | [`elimination`], [`echelon`] | solving; rank and the four subspaces |
//! | [`orthogonal`], [`least_squares`] | Gram-Schmidt and QR; projection |
//! | [`power`], [`integer_power`], [`eigen`] | eigenvalues |
//! | [`svd`], [`pca`], [`signs`] | the SVD, low rank and principal components |
//! | [`trace`] | all of it on one small table |
//! | [`experiments`] | where digits are lost, and twelve pitfalls |
//!
//! ```
//! let trace = eckart_textbook::trace::trace_worked_example()?;
//! assert!((trace.fit.coefficients[0] - 15.0 / 11.0).abs() < 1e-15);
//! println!("{}", trace.report(&[], "target"));
//! # Ok::<(), eckart_textbook::Error>(())
//! ```

pub mod checks;
pub mod datasets;
pub mod echelon;
pub mod eigen;
pub mod elimination;
mod error;
pub mod experiments;
pub mod integer_power;
pub mod least_squares;
pub mod maps;
mod matrix;
pub mod notation;
pub mod orthogonal;
pub mod pca;
pub mod power;
pub mod samples;
pub mod signs;
pub mod svd;
pub mod trace;
pub mod vectors;

pub use error::{Error, Result};
pub use matrix::Matrix;
