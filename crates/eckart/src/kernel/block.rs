//! The buffer that holds a block of rows while it is in cache.

use super::memory::CACHE_LINE;
use crate::error::Result;
use crate::matrix::{Mut, Order, Real, zeroed};

/// Scratch space for up to `rows × cols` entries, each line starting on a cache line.
pub(crate) struct Block<T = f64> {
    values: Vec<T>,
    cols: usize,
    stride: usize,
    order: Order,
}

impl<T: Real> Block<T> {
    pub(crate) fn new(rows: usize, cols: usize, order: Order) -> Result<Self> {
        let (lines, length) = if order == Order::RowMajor { (rows, cols) } else { (cols, rows) };
        let per_cache_line = CACHE_LINE / size_of::<T>();
        // An odd number of cache lines keeps neighbouring lines out of each other's cache sets.
        let stride = (length.div_ceil(per_cache_line) | 1) * per_cache_line;
        let values = zeroed(lines as u128 * stride as u128 + per_cache_line as u128)?;
        Ok(Self { values, cols, stride, order })
    }

    /// One contiguous row or column, with the padding that follows it.
    pub(super) fn line(&self, index: usize) -> &[T] {
        &self.values[self.values.as_ptr().align_offset(CACHE_LINE) + index * self.stride..]
            [..self.stride]
    }

    /// The first `rows` rows.
    pub(crate) fn rows(&mut self, rows: usize) -> Mut<'_, T> {
        let skipped = self.values.as_ptr().align_offset(CACHE_LINE);
        let values = &mut self.values[skipped..];
        let by_columns = Mut::from_column_major_slice_with_stride_mut;
        match self.order {
            Order::ColumnMajor => by_columns(values, rows, self.cols, self.stride),
            Order::RowMajor => by_columns(values, self.cols, rows, self.stride).transpose_mut(),
        }
    }
}
