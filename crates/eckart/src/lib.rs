//! Least squares, SVD and PCA that are fast, checked, and say how many digits to trust.
//!
//! Every solver takes the fastest route, checks cheaply that it was accurate enough for this
//! input, and moves to a safer one when it was not. Options go in, and a result with its
//! [`Accuracy`] or a typed [`Error`] comes out.
//!
//! | To get | Use |
//! |---|---|
//! | Principal components | [`PcaOptions`] |
//! | Linear and ridge regression | [`RegressionOptions`] |
//! | A few singular triplets or eigenpairs, low-rank approximation | [`TopK`] |
//! | Any of these from batches, or from many machines | [`Summary`] |
//! | LU, Cholesky, QR, eigen, SVD, subspaces, norms | [`linalg`] |
//!
//! ```
//! use eckart::{Keep, Matrix, PcaOptions};
//!
//! // Points along a line, a billion away from the origin.
//! let data = Matrix::from_fn(1001, 2, |i, j| 1e9 + (i * (j + 1)) as f64);
//! let pca = PcaOptions { keep: Keep::Count(1), ..Default::default() }.fit(&data)?;
//! assert!((pca.explained_variance[0] - 417_917.5).abs() < 1e-8);
//! println!("{:.0} digits by {}", pca.accuracy.digits, pca.accuracy.method);
//! # Ok::<(), eckart::Error>(())
//! ```

mod accuracy;
mod error;
mod factor;
mod kernel;
mod matrix;
mod model;
mod solve;

pub use accuracy::{Accuracy, Method};
pub use error::{Error, Input, Result};
pub use kernel::{Moments, Progress, affine_map, map_parallel, set_threads, threads, watch};
pub use matrix::{
    Data, FnOperator, Matrix, Operator, Order, Precision, Real, Rows, Source, Sparse, SparseIndex,
    View,
};
pub use model::{
    Diagnosis, Keep, LowRank, Pca, PcaOptions, Regression, RegressionOptions, Remains, Summary,
    TopK, Truncation,
};
pub use solve::{Eigenpairs, Which};

/// Dense factorizations and what follows from them, for `f32` and `f64`.
pub mod linalg {
    pub use crate::factor::{
        Cholesky, Complex, Cutoff, Eigen, Lu, PivotedQr, Qr, Svd, SymmetricEigen, Triangle,
        eigenvalues, qr_r, singular_values, symmetric_eigenvalues,
    };
    pub use crate::solve::{
        LeastSquares, Norm, column_space, condition_number, least_squares, left_null_space,
        matrix_norm, multiply, null_space, project, pseudo_inverse, rank, row_norms, row_space,
        vector_norm,
    };
}

/// Runs the samples in the manual's Rust page as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
