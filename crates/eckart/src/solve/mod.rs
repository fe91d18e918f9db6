//! Solvers that choose a route, check it, and move to a safer one when the check fails.

mod least_squares;
mod norms;
mod reduced;
mod subspaces;
mod top_k;

pub use least_squares::{LeastSquares, least_squares};
pub use norms::{Norm, condition_number, matrix_norm, row_norms, vector_norm};
pub use subspaces::{
    column_space, left_null_space, multiply, null_space, project, pseudo_inverse, rank, row_space,
};
pub use top_k::{Eigenpairs, Which};

pub(crate) use least_squares::{Problem, SMALL_ENTRIES, Solution, Spectrum, System};
pub(crate) use reduced::Reduced;
pub(crate) use top_k::{Count, Goal, Leading, eigenpairs, fix_signs, is_small_decomposition};
