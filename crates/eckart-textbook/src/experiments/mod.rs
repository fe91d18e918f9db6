//! Where the readable routines hold and where they fail, measured beside the engine.
//!
//! This is the only part of the crate that calls the engine.

pub mod comparisons;
pub mod convergence;
mod engine;
pub mod pitfalls;
pub mod scree;
pub mod stability;
