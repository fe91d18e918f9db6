//! Input of any kind, and rows with their targets and weights.

use serde::{Deserialize, Serialize};

use super::{Matrix, Order, Precision, Real, Sparse, View};
use crate::accuracy::{Accuracy, Method};
use crate::error::{Error, Input, Result, expect_size};

/// A borrowed matrix, dense or sparse, of either floating-point type.
#[derive(Clone, Copy, Debug)]
pub enum Data<'a> {
    /// Dense `f32`.
    F32(View<'a, f32>),
    /// Dense `f64`.
    F64(View<'a, f64>),
    /// CSR or CSC.
    Sparse(Sparse<'a>),
}

impl<'a> Data<'a> {
    /// The number of rows.
    pub fn rows(self) -> usize {
        match self {
            Self::F32(view) => view.rows(),
            Self::F64(view) => view.rows(),
            Self::Sparse(sparse) => sparse.rows(),
        }
    }

    /// The number of columns.
    pub fn cols(self) -> usize {
        self.transposed().rows()
    }

    /// The type in which the entries are stored.
    pub fn precision(self) -> Precision {
        match self {
            Self::F32(_) => Precision::Single,
            Self::F64(_) => Precision::Double,
            Self::Sparse(sparse) => sparse.precision(),
        }
    }

    /// The transpose; nothing is moved.
    pub fn transposed(self) -> Self {
        match self {
            Self::F32(view) => Self::F32(view.transposed()),
            Self::F64(view) => Self::F64(view.transposed()),
            Self::Sparse(sparse) => Self::Sparse(sparse.transposed()),
        }
    }

    pub(crate) fn order(self) -> Order {
        match self {
            Self::F32(view) => view.order(),
            Self::F64(view) => view.order(),
            Self::Sparse(sparse) => sparse.order,
        }
    }

    pub(crate) fn sparse(self) -> Option<Sparse<'a>> {
        if let Self::Sparse(sparse) = self { Some(sparse) } else { None }
    }

    pub(crate) fn check_square(self) -> Result<()> {
        let (rows, cols) = (self.rows(), self.cols());
        if rows == cols { Ok(()) } else { Err(Error::NotSquare { rows, cols }) }
    }

    /// Searches for a non-finite entry. Passes call this only after their result showed one.
    pub(crate) fn check_finite(self, input: Input) -> Result<()> {
        let mut first: Option<(usize, usize, f64)> = None;
        let mut visit = |row, column, value: f64| {
            if !value.is_finite() && first.is_none_or(|(i, j, _)| (row, column) < (i, j)) {
                first = Some((row, column, value));
            }
        };
        match self {
            Self::F32(view) => for_each_entry(view, &mut visit),
            Self::F64(view) => for_each_entry(view, &mut visit),
            Self::Sparse(sparse) => sparse.for_each(&mut visit),
        }
        first.map_or(Ok(()), |(row, column, value)| {
            Err(Error::NonFinite { input, row, column, value })
        })
    }
}

fn for_each_entry<T: Real>(view: View<T>, visit: &mut impl FnMut(usize, usize, f64)) {
    let (rows, cols) = (view.rows(), view.cols());
    let mut visit = |i, j| visit(i, j, view.get(i, j).to_f64());
    match view.order() {
        Order::RowMajor => (0..rows).for_each(|i| (0..cols).for_each(|j| visit(i, j))),
        Order::ColumnMajor => (0..cols).for_each(|j| (0..rows).for_each(|i| visit(i, j))),
    }
}

impl<'a, T: Real> From<View<'a, T>> for Data<'a> {
    fn from(view: View<'a, T>) -> Self {
        T::erase_view(view)
    }
}

impl<'a, T: Real> From<&'a Matrix<T>> for Data<'a> {
    fn from(matrix: &'a Matrix<T>) -> Self {
        matrix.view().into()
    }
}

impl<'a> From<Sparse<'a>> for Data<'a> {
    fn from(sparse: Sparse<'a>) -> Self {
        Self::Sparse(sparse)
    }
}

/// Observations to fit a model to, one in each row.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    /// Rows × features.
    pub features: Data<'a>,
    /// Rows × targets, for a regression.
    pub targets: Option<Data<'a>>,
    /// Frequencies: a weight of 2 counts its row twice.
    pub weights: Option<&'a [f64]>,
}

impl<'a> Rows<'a> {
    /// Rows of equal weight, without targets.
    pub fn new(features: impl Into<Data<'a>>) -> Self {
        Self { features: features.into(), targets: None, weights: None }
    }

    /// Adds one column for each target.
    pub fn with_targets(self, targets: impl Into<Data<'a>>) -> Self {
        Self { targets: Some(targets.into()), ..self }
    }

    /// Adds one weight for each row.
    pub fn with_weights(self, weights: &'a [f64]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    pub(crate) fn count(self) -> usize {
        self.features.rows()
    }

    pub(crate) fn target_count(self) -> usize {
        self.targets.map_or(0, Data::cols)
    }

    /// Features and targets together.
    pub(crate) fn width(self) -> usize {
        self.features.cols() + self.target_count()
    }

    /// The features, then the targets if there are any.
    pub(crate) fn parts(self) -> impl Iterator<Item = Data<'a>> {
        std::iter::once(self.features).chain(self.targets)
    }

    pub(crate) fn without_targets(self) -> Self {
        Self { targets: None, ..self }
    }

    pub(crate) fn rounding(self) -> Rounding {
        let targets = self.targets.map_or(Precision::Double, Data::precision);
        Rounding { features: self.features.precision(), targets }
    }

    /// Checks the shapes and the weights.
    pub(crate) fn validate(self) -> Result<()> {
        if let Some(targets) = self.targets {
            expect_size("the number of target rows", targets.rows(), self.count())?;
        }
        let Some(weights) = self.weights else { return Ok(()) };
        expect_size("the number of weights", weights.len(), self.count())?;
        match weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
            None => Ok(()),
            Some(row) if weights[row].is_finite() => Err(Error::NegativeWeight { row }),
            Some(row) => {
                Err(Error::NonFinite { input: Input::Weights, row, column: 0, value: weights[row] })
            }
        }
    }

    pub(crate) fn check_finite(self) -> Result<()> {
        self.features.check_finite(Input::Matrix)?;
        self.targets.map_or(Ok(()), |targets| targets.check_finite(Input::Targets))
    }

    /// Explains a result, called `what`, that came out non-finite.
    pub(crate) fn explain_non_finite(self, what: &'static str) -> Error {
        self.check_finite().err().unwrap_or(Error::Overflow(what))
    }
}

impl<'a, D: Into<Data<'a>>> From<D> for Rows<'a> {
    fn from(features: D) -> Self {
        Self::new(features)
    }
}

/// The types to which the input was rounded, which it remembers after it has been widened.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rounding {
    pub(crate) features: Precision,
    pub(crate) targets: Precision,
}

impl Rounding {
    /// Results are returned in the type of the features.
    pub(crate) fn accuracy(self, error: f64, condition: f64, method: Method) -> Accuracy {
        Accuracy::new(error, self.features, condition, method)
    }

    pub(crate) fn coarser(self, other: Self) -> Self {
        Self {
            features: self.features.min(other.features),
            targets: self.targets.min(other.targets),
        }
    }
}
