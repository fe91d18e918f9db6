//! Borrowed CSR and CSC matrices.

use std::ops::Range;

use super::{Order, Precision, Real, zeroed};
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub enum Indices<'a> {
    I32 { offsets: &'a [i32], indices: &'a [i32] },
    I64 { offsets: &'a [i64], indices: &'a [i64] },
}

#[derive(Clone, Copy, Debug)]
pub enum Values<'a> {
    F32(&'a [f32]),
    F64(&'a [f64]),
}

mod private {
    pub trait Sealed: Sized {
        fn erase<'a>(offsets: &'a [Self], indices: &'a [Self]) -> super::Indices<'a>;
    }
}

/// `i32` or `i64`, the index types of SciPy and of most sparse libraries.
pub trait SparseIndex: Copy + Into<i64> + Sync + private::Sealed {
    /// The index as a position; one that is negative comes out beyond every bound.
    #[inline(always)]
    fn position(self) -> usize {
        self.into() as usize
    }
}

impl SparseIndex for i32 {}
impl private::Sealed for i32 {
    fn erase<'a>(offsets: &'a [Self], indices: &'a [Self]) -> Indices<'a> {
        Indices::I32 { offsets, indices }
    }
}

impl SparseIndex for i64 {}
impl private::Sealed for i64 {
    fn erase<'a>(offsets: &'a [Self], indices: &'a [Self]) -> Indices<'a> {
        Indices::I64 { offsets, indices }
    }
}

/// Evaluates `$body` with a sparse matrix's three arrays at their own types.
macro_rules! with_arrays {
    ($sparse:expr, |$offsets:ident, $indices:ident, $values:ident| $body:expr) => {{
        use $crate::matrix::{Indices::*, Values::*};
        match ($sparse.indices, $sparse.values) {
            (I32 { offsets: $offsets, indices: $indices }, F32($values)) => $body,
            (I32 { offsets: $offsets, indices: $indices }, F64($values)) => $body,
            (I64 { offsets: $offsets, indices: $indices }, F32($values)) => $body,
            (I64 { offsets: $offsets, indices: $indices }, F64($values)) => $body,
        }
    }};
}
pub(crate) use with_arrays;

/// A borrowed sparse matrix. Indices may be unsorted, and duplicate entries add up.
///
/// ```
/// // The rows are (5, 0, 7) and (0, 6, 0).
/// let a = eckart::Sparse::csr(2, 3, &[0, 2, 3], &[0, 2, 1], &[5.0, 7.0, 6.0])?;
/// assert_eq!(a.stored(), 3);
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Sparse<'a> {
    /// A *line* is a row of a CSR matrix or a column of a CSC matrix.
    pub(crate) lines: usize,
    pub(crate) line_length: usize,
    pub(crate) order: Order,
    /// Whether the indices of every line strictly increase.
    pub(crate) sorted: bool,
    pub(crate) indices: Indices<'a>,
    pub(crate) values: Values<'a>,
}

impl<'a> Sparse<'a> {
    /// Compressed rows: row `i` has its column numbers and values at `offsets[i]..offsets[i + 1]`.
    pub fn csr<I: SparseIndex, T: Real>(
        rows: usize,
        cols: usize,
        offsets: &'a [I],
        indices: &'a [I],
        values: &'a [T],
    ) -> Result<Self> {
        Self::new(rows, cols, Order::RowMajor, I::erase(offsets, indices), T::erase_slice(values))
    }

    /// Compressed columns: column `j` has its row numbers and values at
    /// `offsets[j]..offsets[j + 1]`.
    pub fn csc<I: SparseIndex, T: Real>(
        rows: usize,
        cols: usize,
        offsets: &'a [I],
        indices: &'a [I],
        values: &'a [T],
    ) -> Result<Self> {
        let indices = I::erase(offsets, indices);
        Self::new(cols, rows, Order::ColumnMajor, indices, T::erase_slice(values))
    }

    fn new(
        lines: usize,
        line_length: usize,
        order: Order,
        indices: Indices<'a>,
        values: Values<'a>,
    ) -> Result<Self> {
        let sparse = Self { lines, line_length, order, sorted: false, indices, values };
        let sorted = with_arrays!(sparse, |offsets, indices, values| {
            sparse.validate(offsets, indices, values.len())
        });
        Ok(Self { sorted: sorted.map_err(Error::MalformedSparse)?, ..sparse })
    }

    /// Says whether every line is sorted, or what is wrong.
    fn validate<I: SparseIndex + Ord>(
        self,
        offsets: &[I],
        indices: &[I],
        values: usize,
    ) -> std::result::Result<bool, String> {
        let (lines, length) = (self.lines, self.line_length);
        let (line_name, index_name) = match self.order {
            Order::RowMajor => ("row", "column"),
            Order::ColumnMajor => ("column", "row"),
        };
        if offsets.len().checked_sub(1) != Some(lines) {
            return Err(format!(
                "{lines} {line_name}s need one more offset, not {}",
                offsets.len()
            ));
        }
        if indices.len() != values {
            return Err(format!("there are {} indices for {values} values", indices.len()));
        }
        if offsets[0].position() != 0 {
            return Err("the first offset is not 0".into());
        }
        let mut sorted = true;
        for (line, ends) in offsets.windows(2).enumerate() {
            let Some(entries) = indices.get(ends[0].position()..ends[1].position()) else {
                return Err(format!(
                    "the offsets of {line_name} {line} fall or pass the last entry"
                ));
            };
            let pairs = entries.iter().zip(entries.iter().skip(1));
            let increasing = pairs.fold(true, |increasing, (a, b)| increasing & (a < b));
            sorted &= increasing;
            let extremes = match increasing {
                true => [entries.first().copied(), entries.last().copied()],
                false => [entries.iter().copied().min(), entries.iter().copied().max()],
            };
            if let Some(index) = extremes.into_iter().flatten().find(|i| i.position() >= length) {
                let index: i64 = index.into();
                return Err(format!(
                    "{line_name} {line} has the {index_name} index {index}, \
                     but there are {length} {index_name}s"
                ));
            }
        }
        Ok(sorted)
    }

    /// The number of rows.
    pub fn rows(self) -> usize {
        if self.order == Order::RowMajor { self.lines } else { self.line_length }
    }

    /// The number of columns.
    pub fn cols(self) -> usize {
        self.transposed().rows()
    }

    /// The number of stored entries.
    pub fn stored(self) -> usize {
        with_arrays!(self, |offsets, _indices, _values| offsets[self.lines].position())
    }

    /// The transpose; nothing is moved.
    pub fn transposed(self) -> Self {
        Self { order: self.order.flipped(), ..self }
    }

    pub(crate) fn precision(self) -> Precision {
        match self.values {
            Values::F32(_) => Precision::Single,
            Values::F64(_) => Precision::Double,
        }
    }

    /// Calls `visit(row, column, value)` for each stored entry inside a rectangle.
    #[inline(always)]
    pub(crate) fn for_each_in(
        self,
        rows: Range<usize>,
        columns: Range<usize>,
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        let by_rows = self.order == Order::RowMajor;
        let (lines, window) = if by_rows { (rows, columns) } else { (columns, rows) };
        let search = self.sorted && window.len() < self.line_length;
        with_arrays!(self, |offsets, indices, values| for line in lines {
            let mut span = offsets[line].position()..offsets[line + 1].position();
            if search {
                let first_from = |bound| {
                    span.start + indices[span.clone()].partition_point(|i| i.position() < bound)
                };
                span = first_from(window.start)..first_from(window.end);
            }
            for (index, value) in indices[span.clone()].iter().zip(&values[span]) {
                let index = index.position();
                if window.contains(&index) {
                    let (row, column) = if by_rows { (line, index) } else { (index, line) };
                    visit(row, column, value.to_f64());
                }
            }
        });
    }

    /// Calls `visit(row, column, value)` for every stored entry.
    pub(crate) fn for_each(self, visit: impl FnMut(usize, usize, f64)) {
        self.for_each_in(0..self.rows(), 0..self.cols(), visit);
    }
}

/// A copy of a sparse matrix in the other order, for reading across unsorted lines.
pub(crate) struct Regrouped {
    offsets: Vec<i64>,
    indices: Vec<i64>,
    values: Vec<f64>,
}

impl Regrouped {
    pub(crate) fn new(sparse: Sparse) -> Result<Self> {
        let by_rows = Sparse { order: Order::RowMajor, ..sparse };
        let mut offsets = zeroed::<i64>(sparse.line_length as u128 + 1)?;
        by_rows.for_each(|_, index, _| offsets[index + 1] += 1);
        (0..sparse.line_length).for_each(|index| offsets[index + 1] += offsets[index]);
        let stored = sparse.stored() as u128;
        let (mut next, mut indices, mut values) =
            (offsets.clone(), zeroed(stored)?, zeroed(stored)?);
        by_rows.for_each(|line, index, value| {
            let place = next[index].position();
            (indices[place], values[place]) = (line as i64, value);
            next[index] += 1;
        });
        Ok(Self { offsets, indices, values })
    }

    /// The matrix that `original`, from which this was made, also is.
    pub(crate) fn view(&self, original: Sparse) -> Sparse<'_> {
        Sparse {
            lines: original.line_length,
            line_length: original.lines,
            order: original.order.flipped(),
            sorted: false,
            indices: Indices::I64 { offsets: &self.offsets, indices: &self.indices },
            values: Values::F64(&self.values),
        }
    }
}
