//! What can go wrong. Rows and columns count from 0.

/// A result whose error is a textbook [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a routine gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message names its fields")]
pub enum Error {
    /// Sizes that do not fit together, or nothing to work on.
    #[error("{0}")]
    Shape(String),
    /// An argument for which the routine is not defined.
    #[error("{0}")]
    InvalidArgument(String),
    /// NaN or infinity in the input.
    #[error("{name} holds {value} at {place}")]
    NonFinite { name: &'static str, value: f64, place: String },
    /// A result beyond the range of its number type.
    #[error("{0} overflows; rescale the input")]
    Overflow(&'static str),
    /// A problem for the engine, not for code that is written to be read.
    #[error("{0}; use the engine for problems of this size")]
    TooLarge(String),
    /// A routine for square matrices got another shape.
    #[error("the matrix must be square, but it is {rows}×{cols}")]
    NotSquare { rows: usize, cols: usize },
    /// A routine for symmetric matrices got another matrix.
    #[error(
        "the matrix must be symmetric, but entries ({row}, {column}) and ({column}, {row}) differ"
    )]
    NotSymmetric { row: usize, column: usize },
    /// Elimination found no usable pivot.
    #[error("the matrix is singular to working precision: column {column} has no pivot")]
    Singular { column: usize },
    /// Gram-Schmidt found nothing new in a column.
    #[error("column {column} is a combination of the columns before it")]
    DependentColumn { column: usize },
    /// Power iteration swings between two directions for ever.
    #[error("power iteration cannot separate eigenvalues of equal size (here {size:.6})")]
    EqualMagnitudes { size: f64 },
    /// The engine failed in an experiment.
    #[error("{0}")]
    Engine(String),
    /// Power iteration ran out of steps.
    #[error(
        "power iteration still has a residual of {residual:.1e} after {iterations} steps: \
         the two leading eigenvalues are too close in size"
    )]
    NoConvergence { iterations: usize, residual: f64 },
}
