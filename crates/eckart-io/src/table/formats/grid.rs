//! A dense matrix in memory, as a table.

use eckart::Matrix;

use super::{Format, Head, Opened, Pieces, pieces_of_rows, rows_per_piece};
use crate::table::batch::{Builder, Plan};
use crate::table::cell::Cell;
use crate::table::fault::Fault;
use crate::table::{Column, Kind};

struct Grid {
    matrix: Matrix,
    /// They make a last column, so that the numbers keep their positions.
    labels: Option<Vec<String>>,
}

/// `labels` are only used together with `names`.
pub(crate) fn opened(
    matrix: Matrix,
    names: Option<Vec<String>>,
    labels: Option<Vec<String>>,
) -> Opened {
    let width = matrix.cols();
    let labels = labels.filter(|_| names.is_some());
    let head = match names {
        None => Head::Numbers { width, single: false },
        Some(names) => {
            let label_column = labels
                .as_ref()
                .map(|_| Column { kind: Kind::Text, ..Column::numeric(String::new(), false) });
            let columns = names.into_iter().map(|name| Column::numeric(name, false));
            Head::Known {
                columns: columns.chain(label_column).collect(),
                labels: labels.as_ref().map(|_| width),
            }
        }
    };
    Opened::new(Grid { matrix, labels }, head)
}

impl Format for Grid {
    fn pieces<'a>(&'a self, plan: &'a Plan<'a>) -> Result<Pieces<'a>, Fault> {
        let rows_each = rows_per_piece(self.matrix.cols());
        Ok(pieces_of_rows(plan, self.matrix.rows(), rows_each, move |mut rows| {
            Ok(Box::new(move |builder| rows.try_for_each(|row| self.push(row, builder))))
        }))
    }
}

impl Grid {
    fn push(&self, row: usize, builder: &mut Builder<'_>) -> Result<(), Fault> {
        let (line, numbers) = (row as u64 + 1, self.matrix.row(row));
        let Some(labels) = &self.labels else {
            return builder.push_numbers(line, &numbers);
        };
        let label = Cell::text(labels[row].as_bytes());
        let cells: Vec<_> = numbers.into_iter().map(Cell::Number).chain([label]).collect();
        builder.push_cells(line, &cells)
    }
}
