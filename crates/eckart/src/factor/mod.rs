//! Dense factorizations. This is the only caller of faer's decompositions, and guards each of them.
//!
//! Every factorization works in `f64`. The public types are thin generic shells that round the
//! results to the caller's type.

mod bidiagonal;
mod bisection;
mod cholesky;
mod cholesky_step;
mod cutoff;
mod divide;
mod eigen;
mod householder;
mod implicit_q;
mod inverse_iteration;
mod jacobi;
mod lu;
mod pilot;
mod pivoted_qr;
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
pub use cutoff::Cutoff;
pub use eigen::{Complex, Eigen, eigenvalues};
pub use lu::Lu;
pub use pivoted_qr::PivotedQr;
pub use qr::{Qr, qr_r};
pub use support::Triangle;
pub use svd::{Svd, singular_values};
pub use symmetric::{SymmetricEigen, symmetric_eigenvalues};

pub(crate) use cutoff::{INPUT_ROUNDINGS, WORKING_ROUNDINGS, zero_roundings};
pub(crate) use householder::Householder;
pub(crate) use jacobi::jacobi_svd;
pub(crate) use pivoted_qr::pivot_order;
pub(crate) use qr::{orthonormalize, qr};
pub(crate) use support::{Vectors, check_symmetric, finished, read_right_side, sort_descending};
pub(crate) use svd::{Triplets, svd, svd_of};
pub(crate) use symmetric::{leading_eigen, symmetric_eigen};
pub(crate) use tall::{Quality, TallFactor};
pub(crate) use trapezoid::{Pile, Trapezoid};

#[cfg(test)]
mod tests;
