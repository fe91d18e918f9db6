//! Input of any kind.

use super::{Matrix, Order, Precision, Real, Sparse, View};
use crate::error::{Error, Input, Result};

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
