//! The owned dense matrix.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::{Mut, Real, Ref, View};
use crate::error::{Error, Result, expect_size};

/// How a contiguous matrix lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// Row after row, as in C and NumPy.
    RowMajor,
    /// Column after column, as in Fortran and R.
    ColumnMajor,
}

impl Order {
    pub(crate) fn flipped(self) -> Self {
        match self {
            Self::RowMajor => Self::ColumnMajor,
            Self::ColumnMajor => Self::RowMajor,
        }
    }
}

/// An owned matrix, contiguous in either [`Order`].
///
/// ```
/// let a = eckart::Matrix::from_rows(&[[1.0, 2.0], [3.0, 4.0]]);
/// assert_eq!(a[(1, 0)], 3.0);
/// assert_eq!(a.transposed().row(0), [1.0, 3.0]);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Matrix<T = f64> {
    rows: usize,
    cols: usize,
    order: Order,
    values: Vec<T>,
}

impl<T: Copy> Matrix<T> {
    /// Takes over `rows × cols` values.
    pub fn from_vec(rows: usize, cols: usize, order: Order, values: Vec<T>) -> Result<Self> {
        expect_size("the number of values", values.len(), rows.saturating_mul(cols))?;
        Ok(Self { rows, cols, order, values })
    }

    /// Copies a list of rows.
    pub fn from_rows<const N: usize>(rows: &[[T; N]]) -> Self {
        let values = rows.as_flattened().to_vec();
        Self { rows: rows.len(), cols: N, order: Order::RowMajor, values }
    }

    /// Calls `entry(row, column)` for every entry, column by column.
    pub fn from_fn(rows: usize, cols: usize, mut entry: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(rows * cols);
        for j in 0..cols {
            values.extend((0..rows).map(|i| entry(i, j)));
        }
        Self { rows, cols, order: Order::ColumnMajor, values }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The order of [`as_slice`](Self::as_slice) and [`into_vec`](Self::into_vec).
    pub fn order(&self) -> Order {
        self.order
    }

    /// All values, in this matrix's [`order`](Self::order).
    pub fn as_slice(&self) -> &[T] {
        &self.values
    }

    /// Gives up the values, in this matrix's [`order`](Self::order).
    pub fn into_vec(self) -> Vec<T> {
        self.values
    }

    /// A borrowed view of the whole matrix.
    pub fn view(&self) -> View<'_, T> {
        View(self.mat())
    }

    /// The transpose; nothing is moved.
    pub fn transposed(self) -> Self {
        Self { rows: self.cols, cols: self.rows, order: self.order.flipped(), values: self.values }
    }

    /// The same matrix in the given order; free if it already is.
    pub fn to_order(self, order: Order) -> Self {
        if order == self.order || self.rows <= 1 || self.cols <= 1 {
            return Self { order, ..self };
        }
        match order {
            Order::ColumnMajor => {
                Self { order, values: transpose(&self.values, self.cols), ..self }
            }
            Order::RowMajor => Self { order, values: transpose(&self.values, self.rows), ..self },
        }
    }

    /// A copy of one row.
    pub fn row(&self, row: usize) -> Vec<T> {
        (0..self.cols).map(|j| self[(row, j)]).collect()
    }

    /// A copy of one column.
    pub fn column(&self, column: usize) -> Vec<T> {
        (0..self.rows).map(|i| self[(i, column)]).collect()
    }

    pub(crate) fn mat(&self) -> Ref<'_, T> {
        match self.order {
            Order::RowMajor => Ref::from_row_major_slice(&self.values, self.rows, self.cols),
            Order::ColumnMajor => Ref::from_column_major_slice(&self.values, self.rows, self.cols),
        }
    }

    pub(crate) fn mat_mut(&mut self) -> Mut<'_, T> {
        let (rows, cols) = (self.rows, self.cols);
        match self.order {
            Order::RowMajor => Mut::from_row_major_slice_mut(&mut self.values, rows, cols),
            Order::ColumnMajor => Mut::from_column_major_slice_mut(&mut self.values, rows, cols),
        }
    }

    pub(crate) fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// One column of a column-major matrix.
    pub(crate) fn col(&self, j: usize) -> &[T] {
        debug_assert_eq!(self.order, Order::ColumnMajor);
        &self.values[j * self.rows..][..self.rows]
    }

    pub(crate) fn col_mut(&mut self, j: usize) -> &mut [T] {
        debug_assert_eq!(self.order, Order::ColumnMajor);
        &mut self.values[j * self.rows..][..self.rows]
    }

    /// The chosen columns, in the order given.
    pub(crate) fn select_columns(&self, columns: &[usize]) -> Self {
        if self.order == Order::RowMajor {
            return Self::from_fn(self.rows, columns.len(), |i, j| self[(i, columns[j])]);
        }
        let values = columns.iter().map(|&j| self.col(j)).collect::<Vec<_>>().concat();
        Self { rows: self.rows, cols: columns.len(), order: self.order, values }
    }

    /// Swaps two columns of a column-major matrix, of which `i` is the earlier.
    pub(crate) fn swap_columns(&mut self, i: usize, j: usize) {
        debug_assert_eq!(self.order, Order::ColumnMajor);
        let (before, after) = self.values.split_at_mut(j * self.rows);
        before[i * self.rows..][..self.rows].swap_with_slice(&mut after[..self.rows]);
    }

    /// Moves each column `j` of a column-major matrix to `places[j]`, a permutation.
    pub(crate) fn move_columns(&mut self, mut places: Vec<usize>) {
        for j in 0..places.len() {
            while places[j] != j {
                let place = places[j];
                self.swap_columns(j, place);
                places.swap(j, place);
            }
        }
    }

    /// This column-major matrix with the columns of another after its own.
    pub(crate) fn with_columns(mut self, more: &Self) -> Self {
        self.values.extend_from_slice(&more.values);
        Self { cols: self.cols + more.cols, ..self }
    }

    pub(crate) fn first_columns(self, count: usize) -> Self {
        let mut matrix = self.to_order(Order::ColumnMajor);
        matrix.values.truncate(matrix.rows * count);
        matrix.values.shrink_to_fit();
        Self { cols: count, ..matrix }
    }

    #[inline]
    fn position(&self, (row, column): (usize, usize)) -> usize {
        assert!(row < self.rows && column < self.cols, "matrix index out of bounds");
        match self.order {
            Order::RowMajor => row * self.cols + column,
            Order::ColumnMajor => column * self.rows + row,
        }
    }
}

impl<T: Real> Matrix<T> {
    /// A column-major matrix of zeros, or an error if it cannot fit in memory.
    pub fn zeros(rows: usize, cols: usize) -> Result<Self> {
        let values = zeroed(rows as u128 * cols as u128)?;
        Ok(Self { rows, cols, order: Order::ColumnMajor, values })
    }

    /// Fails if a matrix of this shape could not be allocated.
    pub(crate) fn check_fits(rows: usize, cols: usize) -> Result<()> {
        check_room::<T>(rows as u128 * cols as u128).map(drop)
    }

    /// The same matrix in the other floating-point type.
    pub fn cast<U: Real>(&self) -> Matrix<U> {
        let values = self.values.iter().map(|value| U::from_f64(value.to_f64())).collect();
        Matrix { rows: self.rows, cols: self.cols, order: self.order, values }
    }
}

impl Matrix {
    /// The first `cols` columns of the identity.
    pub(crate) fn identity(rows: usize, cols: usize) -> Result<Self> {
        let mut identity = Self::zeros(rows, cols)?;
        (0..rows.min(cols)).for_each(|i| identity[(i, i)] = 1.0);
        Ok(identity)
    }

    /// The symmetric matrix whose entry `(i, j)` is `upper(i, j)` for `i ≤ j`.
    pub(crate) fn symmetric(size: usize, upper: impl Fn(usize, usize) -> f64) -> Self {
        Self::from_fn(size, size, |i, j| upper(i.min(j), i.max(j)))
    }

    /// A column-major copy.
    pub(crate) fn copy_of(source: Ref) -> Result<Self> {
        let mut copy = Self::zeros(source.nrows(), source.ncols())?;
        copy.mat_mut().copy_from(source);
        Ok(copy)
    }

    /// `top` above `bottom`.
    pub(crate) fn stack(top: Ref, bottom: Ref) -> Result<Self> {
        let mut stacked = Self::zeros(top.nrows() + bottom.nrows(), top.ncols())?;
        let (mut upper, mut lower) = stacked.mat_mut().split_at_row_mut(top.nrows());
        upper.copy_from(top);
        lower.copy_from(bottom);
        Ok(stacked)
    }

    /// Entries uniform between −1 and 1.
    pub(crate) fn random(rows: usize, cols: usize, random: &mut fastrand::Rng) -> Self {
        Self::from_fn(rows, cols, |_, _| 2.0 * random.f64() - 1.0)
    }

    pub(crate) fn scale_columns(&mut self, factor: impl Fn(usize) -> f64) {
        self.scale_by(&(0..self.cols).map(factor).collect::<Vec<_>>(), Order::ColumnMajor);
    }

    pub(crate) fn scale_rows(&mut self, factor: impl Fn(usize) -> f64) {
        self.scale_by(&(0..self.rows).map(factor).collect::<Vec<_>>(), Order::RowMajor);
    }

    /// There is one factor for each line of a matrix in this order.
    fn scale_by(&mut self, factors: &[f64], order: Order) {
        let length = if self.order == Order::RowMajor { self.cols } else { self.rows };
        for (line, values) in self.values.chunks_mut(length.max(1)).enumerate() {
            if order == self.order {
                let factor = factors[line];
                values.iter_mut().for_each(|value| *value *= factor);
            } else {
                values.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
            }
        }
    }
}

/// Lines of `length` values turned across, a strip at a time so that both sides stay in cache.
fn transpose<T: Copy>(values: &[T], length: usize) -> Vec<T> {
    const STRIP: usize = 16;
    let (lines, mut turned) = (values.len() / length, values.to_vec());
    for (strip, source) in values.chunks(STRIP * length).enumerate() {
        for place in 0..length {
            let run = turned[place * lines + strip * STRIP..].iter_mut();
            run.zip(source[place..].iter().step_by(length)).for_each(|(to, from)| *to = *from);
        }
    }
    turned
}

/// Smaller allocations fail only when nothing else works either.
const CHECKED_BYTES: u128 = 1 << 26;

/// Asks for room for `count` values and gives it back, so that `vec!` will not abort.
fn check_room<T>(count: u128) -> Result<usize> {
    let bytes = count.saturating_mul(size_of::<T>() as u128);
    let count = usize::try_from(count).map_err(|_| Error::OutOfMemory { bytes })?;
    if bytes >= CHECKED_BYTES {
        let mut trial = Vec::<T>::new();
        trial.try_reserve_exact(count).map_err(|_| Error::OutOfMemory { bytes })?;
        std::hint::black_box(&mut trial);
    }
    Ok(count)
}

/// `count` zeros, whose pages stay untouched until they are written.
pub(crate) fn zeroed<T: Copy + Default>(count: u128) -> Result<Vec<T>> {
    Ok(vec![T::default(); check_room::<T>(count)?])
}

/// One column of a working view, whose columns are contiguous.
#[inline]
pub(crate) fn column<T>(matrix: Ref<'_, T>, j: usize) -> &[T] {
    matrix.col(j).try_as_col_major().expect("working views are column-major").as_slice()
}

#[inline]
pub(crate) fn column_mut<T>(matrix: Mut<'_, T>, j: usize) -> &mut [T] {
    matrix.col_mut(j).try_as_col_major_mut().expect("working views are column-major").as_slice_mut()
}

impl<T: Copy> Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: (usize, usize)) -> &T {
        &self.values[self.position(index)]
    }
}

impl<T: Copy> IndexMut<(usize, usize)> for Matrix<T> {
    #[inline]
    fn index_mut(&mut self, index: (usize, usize)) -> &mut T {
        let position = self.position(index);
        &mut self.values[position]
    }
}

/// Matrices are equal when their entries are, whatever their order in memory.
impl<T: Copy + PartialEq> PartialEq for Matrix<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.rows, self.cols) == (other.rows, other.cols)
            && (0..self.cols).all(|j| (0..self.rows).all(|i| self[(i, j)] == other[(i, j)]))
    }
}
