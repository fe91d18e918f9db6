//! A few singular triplets or eigenpairs.

mod cost;
mod driver;
mod eigenpairs;
mod goal;
mod gram_route;
mod iterative_route;
mod krylov;
mod lanczos;
mod leading;
mod plan;
mod rounded_gram;
mod schedule;

pub use eigenpairs::Eigenpairs;
pub use lanczos::Which;

pub(crate) use cost::is_small_decomposition;
pub(crate) use eigenpairs::eigenpairs;
pub(crate) use goal::{Count, Goal};
pub(crate) use leading::{Leading, fix_signs};
