//! Solvers that choose a route, check it, and move to a safer one when the check fails.

mod cost;
mod dependence;
mod eigenpairs;
mod gram_route;
mod lanczos;
mod leading;
mod least_squares;
mod lsmr;
mod norms;
mod reduced;
mod refine;
mod sparse_least_squares;
mod subspaces;
mod system;
mod wide_least_squares;

pub use eigenpairs::Eigenpairs;
pub use lanczos::Which;
pub use least_squares::{LeastSquares, least_squares};
pub use norms::{Norm, condition_number, matrix_norm, row_norms, vector_norm};
pub use subspaces::{
    column_space, left_null_space, multiply, null_space, project, pseudo_inverse, rank, row_space,
};

pub(crate) use cost::is_small_decomposition;
pub(crate) use eigenpairs::eigenpairs;
pub(crate) use leading::{Count, Goal, Leading, fix_signs};
pub(crate) use least_squares::{Problem, SMALL_ENTRIES, Solution};
pub(crate) use reduced::Reduced;
pub(crate) use system::System;
