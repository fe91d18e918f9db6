//! The borrowed dense matrix.

use std::ops::Range;

use super::{Matrix, Order, Ref};
use crate::error::{Result, expect_size};

/// A borrowed dense matrix of any stride.
///
/// ```
/// use eckart::{Order, View};
///
/// let values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
/// let view = View::from_slice(&values, 3, 2, Order::RowMajor)?;
/// assert_eq!(view.row_range(1..3).get(0, 1), 4.0);
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct View<'a, T = f64>(pub(crate) Ref<'a, T>);

impl<'a, T: Copy> View<'a, T> {
    /// Borrows `rows × cols` values.
    pub fn from_slice(values: &'a [T], rows: usize, cols: usize, order: Order) -> Result<Self> {
        expect_size("the number of values", values.len(), rows.saturating_mul(cols))?;
        Ok(Self(match order {
            Order::RowMajor => Ref::from_row_major_slice(values, rows, cols),
            Order::ColumnMajor => Ref::from_column_major_slice(values, rows, cols),
        }))
    }

    /// Borrows a vector as a matrix of one column.
    pub fn column_vector(values: &'a [T]) -> Self {
        Self(Ref::from_column_major_slice(values, values.len(), 1))
    }

    /// The number of rows.
    pub fn rows(self) -> usize {
        self.0.nrows()
    }

    /// The number of columns.
    pub fn cols(self) -> usize {
        self.0.ncols()
    }

    /// One entry. Panics outside the matrix, as indexing a slice does.
    #[inline]
    pub fn get(self, row: usize, column: usize) -> T {
        self.0[(row, column)]
    }

    /// The transpose.
    pub fn transposed(self) -> Self {
        Self(self.0.transpose())
    }

    /// Some of the rows. Panics outside the matrix, as slicing does.
    pub fn row_range(self, rows: Range<usize>) -> Self {
        Self(self.0.subrows(rows.start, rows.len()))
    }

    /// Some of the columns. Panics outside the matrix, as slicing does.
    pub fn column_range(self, columns: Range<usize>) -> Self {
        Self(self.0.subcols(columns.start, columns.len()))
    }

    /// A column-major copy.
    pub fn to_matrix(self) -> Matrix<T> {
        Matrix::from_fn(self.rows(), self.cols(), |i, j| self.get(i, j))
    }

    /// The order in which the entries are quicker to read.
    pub(crate) fn order(self) -> Order {
        let by_rows = self.0.col_stride().unsigned_abs() < self.0.row_stride().unsigned_abs();
        if by_rows && self.cols() > 1 { Order::RowMajor } else { Order::ColumnMajor }
    }
}

impl<'a, T: Copy> From<&'a Matrix<T>> for View<'a, T> {
    fn from(matrix: &'a Matrix<T>) -> Self {
        matrix.view()
    }
}
