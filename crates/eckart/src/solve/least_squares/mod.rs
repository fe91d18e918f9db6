//! Least squares and ridge regression.

mod centred;
mod dependence;
mod lsmr;
mod plain;
mod refine;
mod route;
mod sensitivity;
mod sparse;
mod system;
mod wide;

pub use plain::{LeastSquares, least_squares};

pub(crate) use route::{Problem, SMALL_ENTRIES, Solution, Spectrum};
pub(crate) use system::System;
