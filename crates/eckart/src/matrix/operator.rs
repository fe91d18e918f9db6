//! Matrices that are known only by their products.

use super::{Data, Matrix, Order, Precision, Real, Sparse, View};
use crate::error::{Input, Result, expect_size};

/// A matrix `A` that can multiply a block of column vectors. It is called on the calling thread.
pub trait Operator {
    /// Rows and columns.
    fn shape(&self) -> (usize, usize);

    /// `A x`.
    fn apply(&self, x: View) -> Result<Matrix>;

    /// `Aᵀ x`.
    fn apply_transpose(&self, x: View) -> Result<Matrix>;

    /// `Aᵀ (A x)`. Override it when one pass over the matrix can do both products.
    fn apply_gram(&self, x: View) -> Result<Matrix> {
        self.apply_transpose(self.apply(x)?.view())
    }

    /// The precision of the entries or of the arithmetic, whichever is lower.
    fn precision(&self) -> Precision {
        Precision::Double
    }
}

type Product<'a> = Box<dyn Fn(View) -> Result<Matrix> + 'a>;

/// An [`Operator`] made of closures.
///
/// ```
/// use eckart::{FnOperator, Matrix, TopK, Which};
///
/// // The diagonal matrix with entries 1, 2, … 500.
/// let diagonal = FnOperator::symmetric(500, |x| {
///     Ok(Matrix::from_fn(500, x.cols(), |i, j| (i + 1) as f64 * x.get(i, j)))
/// });
/// let top = TopK::default().eigen(&diagonal, 2, Which::Largest)?;
/// assert!((top.values[1] - 499.0).abs() < 1e-9);
/// # Ok::<(), eckart::Error>(())
/// ```
pub struct FnOperator<'a> {
    shape: (usize, usize),
    apply: Product<'a>,
    apply_transpose: Option<Product<'a>>,
}

impl<'a> FnOperator<'a> {
    /// The matrix of this shape whose products `A x` and `Aᵀ x` the closures compute.
    pub fn new(
        shape: (usize, usize),
        apply: impl Fn(View) -> Result<Matrix> + 'a,
        apply_transpose: impl Fn(View) -> Result<Matrix> + 'a,
    ) -> Self {
        Self { shape, apply: Box::new(apply), apply_transpose: Some(Box::new(apply_transpose)) }
    }

    /// The symmetric matrix of this size whose product the closure computes.
    pub fn symmetric(size: usize, apply: impl Fn(View) -> Result<Matrix> + 'a) -> Self {
        Self { shape: (size, size), apply: Box::new(apply), apply_transpose: None }
    }
}

impl Operator for FnOperator<'_> {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn apply(&self, x: View) -> Result<Matrix> {
        (self.apply)(x)
    }

    fn apply_transpose(&self, x: View) -> Result<Matrix> {
        self.apply_transpose.as_ref().unwrap_or(&self.apply)(x)
    }
}

/// What a top-k solver works on: stored numbers or an [`Operator`].
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// A dense or sparse matrix.
    Data(Data<'a>),
    /// A matrix known by its products.
    Operator(&'a dyn Operator),
}

impl Source<'_> {
    pub(crate) fn shape(self) -> (usize, usize) {
        match self {
            Self::Data(data) => (data.rows(), data.cols()),
            Self::Operator(operator) => operator.shape(),
        }
    }

    pub(crate) fn precision(self) -> Precision {
        match self {
            Self::Data(data) => data.precision(),
            Self::Operator(operator) => operator.precision(),
        }
    }
}

impl<'a> From<Data<'a>> for Source<'a> {
    fn from(data: Data<'a>) -> Self {
        Self::Data(data)
    }
}

impl<'a, T: Real> From<View<'a, T>> for Source<'a> {
    fn from(view: View<'a, T>) -> Self {
        Self::Data(view.into())
    }
}

impl<'a, T: Real> From<&'a Matrix<T>> for Source<'a> {
    fn from(matrix: &'a Matrix<T>) -> Self {
        Self::Data(matrix.into())
    }
}

impl<'a> From<Sparse<'a>> for Source<'a> {
    fn from(sparse: Sparse<'a>) -> Self {
        Self::Data(sparse.into())
    }
}

impl<'a, O: Operator> From<&'a O> for Source<'a> {
    fn from(operator: &'a O) -> Self {
        Self::Operator(operator)
    }
}

/// The transpose of an operator.
pub(crate) struct Transposed<O>(pub(crate) O);

impl<O: Operator> Operator for Transposed<O> {
    fn shape(&self) -> (usize, usize) {
        let (rows, cols) = self.0.shape();
        (cols, rows)
    }

    fn apply(&self, x: View) -> Result<Matrix> {
        self.0.apply_transpose(x)
    }

    fn apply_transpose(&self, x: View) -> Result<Matrix> {
        self.0.apply(x)
    }

    fn precision(&self) -> Precision {
        self.0.precision()
    }
}

/// A user's operator, whose products are made sure to be column-major, finite and of the right shape.
pub(crate) struct Checked<'a>(pub(crate) &'a dyn Operator);

fn checked(product: Matrix, rows: usize, x: View) -> Result<Matrix> {
    expect_size("the number of rows that the operator returned", product.rows(), rows)?;
    expect_size("the number of columns that the operator returned", product.cols(), x.cols())?;
    Data::from(&product).check_finite(Input::Product)?;
    Ok(product.to_order(Order::ColumnMajor))
}

impl Operator for Checked<'_> {
    fn shape(&self) -> (usize, usize) {
        self.0.shape()
    }

    fn apply(&self, x: View) -> Result<Matrix> {
        checked(self.0.apply(x)?, self.shape().0, x)
    }

    fn apply_transpose(&self, x: View) -> Result<Matrix> {
        checked(self.0.apply_transpose(x)?, self.shape().1, x)
    }

    fn apply_gram(&self, x: View) -> Result<Matrix> {
        checked(self.0.apply_gram(x)?, self.shape().1, x)
    }

    fn precision(&self) -> Precision {
        self.0.precision()
    }
}
