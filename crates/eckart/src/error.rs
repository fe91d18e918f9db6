//! Every way in which a computation can fail.

use std::fmt;

/// The result of any fallible call in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Which of a call's inputs an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// The matrix, or the features of a model.
    Matrix,
    /// The right-hand sides, or the targets of a regression.
    Targets,
    /// The row weights.
    Weights,
    /// What a user's [`Operator`](crate::Operator) returned.
    Product,
}

impl fmt::Display for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Matrix => "the input",
            Self::Targets => "the target",
            Self::Weights => "the weight vector",
            Self::Product => "the operator's product",
        })
    }
}

/// Why a computation failed. Rows and columns count from 0.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what its fields are")]
pub enum Error {
    /// An entry is NaN or infinite; the first one in row order is named.
    #[error("{input} contains {} at row {row}, column {column}", describe(*.value))]
    NonFinite { input: Input, row: usize, column: usize, value: f64 },
    /// Weights are frequencies, so none may be below zero.
    #[error("the weight of row {row} is negative")]
    NegativeWeight { row: usize },
    /// The sizes of two inputs do not agree.
    #[error("{0}")]
    Shape(String),
    /// An option is outside its range.
    #[error("{0}")]
    InvalidOption(String),
    /// There are too few rows or columns, or too little weight, for the answer to exist.
    #[error("{0}")]
    NotEnoughData(String),
    /// The arrays of a sparse matrix contradict each other.
    #[error("malformed sparse matrix: {0}")]
    MalformedSparse(String),
    /// The input is finite but the named result is beyond the range of its type.
    #[error("{0} would overflow; rescale the input")]
    Overflow(&'static str),
    /// The routine needs a square matrix.
    #[error("the matrix must be square, but it is {rows}×{cols}")]
    NotSquare { rows: usize, cols: usize },
    /// The routine needs a symmetric matrix.
    #[error("the matrix is not symmetric: entries ({row}, {column}) and ({column}, {row}) differ")]
    NotSymmetric { row: usize, column: usize },
    /// The matrix has no inverse at working precision.
    #[error("Singular matrix: column {column} depends on the columns before it")]
    Singular { column: usize },
    /// The Cholesky factorization met a pivot that is not positive.
    #[error("Matrix is not positive definite: the pivot of column {column} is not positive")]
    NotPositiveDefinite { column: usize },
    /// An iteration stopped short of its tolerance; the text says how far it got.
    #[error("{0}")]
    NoConvergence(String),
    /// An allocation was refused.
    #[error("not enough memory: {:.1} GB were asked for in one piece", *.bytes as f64 / 1e9)]
    OutOfMemory { bytes: u128 },
    /// The observer given to [`watch`](crate::watch) asked to stop.
    #[error("the computation was cancelled")]
    Cancelled,
    /// A user's [`Operator`](crate::Operator) failed.
    #[error("the operator failed: {0}")]
    Operator(#[source] Box<dyn std::error::Error + Send + Sync>),
}

fn describe(value: f64) -> &'static str {
    if value.is_nan() { "NaN" } else { "infinity" }
}

/// Fails unless a size, called `what` in the message, is the expected one.
pub(crate) fn expect_size(what: &str, found: usize, expected: usize) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::Shape(format!("{what} is {found}, but {expected} was expected")))
}
