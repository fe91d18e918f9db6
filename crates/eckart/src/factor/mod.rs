//! Dense factorizations. This is the only caller of faer's decompositions, and guards each of them.
//!
//! Every factorization works in `f64`. The public types are thin generic shells that round the
//! results to the caller's type.

mod bidiagonal;
mod bisection;
mod cholesky;
mod divide;
mod eigen;
mod householder;
mod implicit_q;
mod inverse_iteration;
mod jacobi;
mod lu;
mod pilot;
mod qr;
mod secular;
mod selected_vectors;
mod squared_svd;
mod support;
mod svd;
mod symmetric;
mod tall;
mod trapezoid;
pub(crate) mod triangular;
mod tridiagonal;

pub use cholesky::Cholesky;
pub use eigen::{Complex, Eigen, eigenvalues};
pub use lu::Lu;
pub use qr::{PivotedQr, Qr, qr_r};
pub use support::Triangle;
pub use svd::{Cutoff, Svd, singular_values};
pub use symmetric::{SymmetricEigen, symmetric_eigenvalues};

pub(crate) use householder::Householder;
pub(crate) use jacobi::jacobi_svd;
pub(crate) use qr::{orthonormalize, pivot_order, qr};
pub(crate) use support::{Vectors, check_symmetric, finished, read_right_side, sort_descending};
pub(crate) use svd::{INPUT_ROUNDINGS, Triplets, WORKING_ROUNDINGS, svd, svd_of, zero_roundings};
pub(crate) use symmetric::{leading_eigen, symmetric_eigen};
pub(crate) use tall::{Quality, TallFactor};
pub(crate) use trapezoid::{Pile, Trapezoid};

#[cfg(test)]
mod tests;
