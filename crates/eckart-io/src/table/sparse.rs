//! A sparse matrix that owns its entries.

use std::sync::Arc;

use eckart::Sparse;

use crate::check_memory;

/// Indices are 32 bits wide, which keeps a pass over the entries short.
pub(crate) const MAX_INDEX: usize = i32::MAX as usize;

/// A row, a column and a value.
pub(crate) type Entry = (u32, u32, f64);

/// A matrix in compressed sparse rows. Entries for the same place add up.
#[derive(Debug, Clone)]
pub struct SparseMatrix {
    cols: usize,
    offsets: Vec<i32>,
    indices: Vec<i32>,
    values: Vec<f64>,
}

impl SparseMatrix {
    /// Checks that a matrix of this size can be built and worked on.
    pub(crate) fn check_size(rows: usize, cols: usize, entries: usize) -> Result<(), String> {
        /// As read, as compressed, and the slack of a growing vector.
        const ENTRY_BYTES: u128 = 32;
        /// A solver's block of vectors on either side.
        const SIDE_BYTES: u128 = 256;
        let what = format!("a {rows} × {cols} matrix with {entries} entries");
        if rows.max(cols).max(entries) > MAX_INDEX {
            return Err(format!("{what} is past the limit of {MAX_INDEX} for each"));
        }
        check_memory(what, entries as u128 * ENTRY_BYTES + (rows + cols) as u128 * SIDE_BYTES)
    }

    /// Sorts `entries`, which lie within a checked size, by row.
    pub(crate) fn from_entries(
        rows: usize,
        cols: usize,
        entries: impl Iterator<Item = Entry> + Clone,
    ) -> Self {
        let mut offsets = vec![0; rows + 1];
        entries.clone().for_each(|(row, ..)| offsets[row as usize + 1] += 1);
        for row in 0..rows {
            offsets[row + 1] += offsets[row];
        }
        let count = offsets[rows] as usize;
        let (mut indices, mut values) = (vec![0; count], vec![0.0; count]);
        let mut next = offsets.clone();
        entries.for_each(|(row, column, value)| {
            let slot = &mut next[row as usize];
            (indices[*slot as usize], values[*slot as usize]) = (column as i32, value);
            *slot += 1;
        });
        Self { cols, offsets, indices, values }
    }

    /// The given distinct `columns` of `matrices`, one above the other.
    pub(crate) fn stack(matrices: &[&Arc<Self>], columns: &[usize]) -> Result<Self, String> {
        let rows = matrices.iter().map(|matrix| matrix.rows()).sum();
        let entries = matrices.iter().map(|matrix| matrix.values.len()).sum();
        Self::check_size(rows, columns.len(), entries)?;
        let mut places = vec![None; matrices[0].cols];
        for (place, &column) in (0..).zip(columns) {
            places[column] = Some(place);
        }
        let places = &places;
        let all_rows = matrices.iter().flat_map(|m| (0..m.rows()).map(|row| m.row(row)));
        let entries = (0..).zip(all_rows).flat_map(|(row, entries)| {
            entries.filter_map(move |(column, value)| Some((row, places[column]?, value)))
        });
        Ok(Self::from_entries(rows, columns.len(), entries))
    }

    pub(crate) fn transposed(&self) -> Self {
        let entries = (0..self.rows()).flat_map(|row| {
            (self.row(row)).map(move |(column, value)| (column as u32, row as u32, value))
        });
        Self::from_entries(self.cols, self.rows(), entries)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The columns and values stored for one row.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let range = self.offsets[row] as usize..self.offsets[row + 1] as usize;
        range.map(|at| (self.indices[at] as usize, self.values[at]))
    }

    /// The matrix as the engine takes it.
    pub fn view(&self) -> eckart::Result<Sparse<'_>> {
        Sparse::csr(self.rows(), self.cols, &self.offsets, &self.indices, &self.values)
    }
}
