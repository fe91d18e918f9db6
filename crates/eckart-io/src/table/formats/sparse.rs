//! A sparse matrix in memory, as a table.

use std::sync::Arc;

use super::{Format, Head, Opened, Pieces, pieces_of_rows, rows_per_piece};
use crate::table::SparseMatrix;
use crate::table::batch::Plan;
use crate::table::fault::Fault;

struct SparseTable(Arc<SparseMatrix>);

pub(crate) fn opened(matrix: SparseMatrix) -> Opened {
    let head = Head::Numbers { width: matrix.cols(), single: false };
    Opened::new(SparseTable(Arc::new(matrix)), head)
}

impl Format for SparseTable {
    /// For the callers that need dense rows, a few at a time.
    fn pieces<'a>(&'a self, plan: &'a Plan<'a>) -> Result<Pieces<'a>, Fault> {
        let matrix = &self.0;
        Ok(pieces_of_rows(plan, matrix.rows(), rows_per_piece(matrix.cols()), move |mut rows| {
            Ok(Box::new(move |builder| {
                let mut numbers = vec![0.0; matrix.cols()];
                rows.try_for_each(|row| {
                    numbers.fill(0.0);
                    matrix.row(row).for_each(|(column, value)| numbers[column] += value);
                    builder.push_numbers(row as u64 + 1, &numbers)
                })
            }))
        }))
    }

    fn sparse(&self) -> Option<&Arc<SparseMatrix>> {
        Some(&self.0)
    }
}
