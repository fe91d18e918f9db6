//! Tables in any format, read as batches of rows on all cores.
//!
//! ```
//! use eckart_io::table::{ReadOptions, Table};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("sizes.csv");
//! # std::fs::write(&path, "name;width;height\nA;1,5;2\nB;3;4,25\n")?;
//!
//! let mut table = Table::open(&[path], &ReadOptions::default())?;
//! let matrix = table.to_matrix(&table.numeric_columns(), 100)?;
//! assert_eq!(matrix.as_slice(), [1.5, 2.0, 3.0, 4.25]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod cell;
mod column;
mod fault;
mod formats;
mod layout;
mod names;
mod number;
mod options;
mod parallel;
mod part;
mod pass;
mod source;
mod sparse;
mod text;
mod transpose;
mod writer;

use std::path::Path;
use std::sync::Arc;

use eckart::{Matrix, Order};

pub use batch::{Batch, Selection};
pub use column::{Column, Kind, Words};
pub use encoding_rs::Encoding;
pub use fault::quoted;
pub use names::{Names, abridged, listed};
pub use number::Decimal;
pub use options::ReadOptions;
pub use sparse::SparseMatrix;
pub use writer::{RowFormat, TableWriter};

use crate::{Error, Result};
use part::Part;

/// The most columns that a table may have; each costs a name and a few vectors' entries.
const MAX_COLUMNS: usize = 10_000_000;

/// One or more files with the same columns, read as one table.
#[derive(Debug)]
pub struct Table {
    parts: Vec<Part>,
    /// For each later part, the index among its columns of each column of the first.
    orders: Vec<Vec<usize>>,
    notes: Vec<String>,
}

impl Table {
    /// Opens `paths`, where `-` is standard input, and learns the columns from their first rows.
    pub fn open(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self> {
        let parts = paths.iter().map(|path| Part::open(path.as_ref(), options));
        let mut table = Self::from_parts(parts.collect::<Result<_>>()?)?;
        table.decide_empty_columns()?;
        Ok(table)
    }

    fn from_parts(mut parts: Vec<Part>) -> Result<Self> {
        let several = parts.len() > 1;
        let mut notes = Vec::new();
        for part in &mut parts {
            let prefix = if several { format!("{}: ", part.path.display()) } else { String::new() };
            notes.extend(part.notes.drain(..).map(|note| format!("{prefix}{note}")));
        }
        let Some((first, later)) = parts.split_first_mut() else {
            return Err(Error::invalid("input", "no file was named"));
        };
        let orders = later.iter().map(|part| join(first, part));
        let orders = orders.collect::<Result<_>>()?;
        Ok(Self { parts, orders, notes })
    }

    /// The first file, as messages name it.
    pub fn path(&self) -> &Path {
        &self.parts[0].path
    }

    /// The number of files.
    pub fn files(&self) -> usize {
        self.parts.len()
    }

    /// The columns, in the order of the first file.
    pub fn columns(&self) -> &[Column] {
        &self.parts[0].columns
    }

    /// Whether the columns have names of their own.
    pub fn is_named(&self) -> bool {
        self.parts[0].named
    }

    /// The column of row labels: the one under an empty header, or else the first text column
    /// that repeats no value.
    pub fn labels(&self) -> Option<usize> {
        let unique = |column: &Column| column.words.as_ref().is_some_and(|words| words.unique);
        (self.parts[0].labels).or_else(|| self.columns().iter().position(unique))
    }

    /// Whether the file itself marks a column as row labels.
    pub fn marks_labels(&self) -> bool {
        self.parts[0].labels.is_some()
    }

    /// The columns of numbers, other than row labels.
    pub fn numeric_columns(&self) -> Vec<usize> {
        let is_data = |&index: &usize| {
            self.columns()[index].kind == Kind::Number && self.parts[0].labels != Some(index)
        };
        (0..self.columns().len()).filter(is_data).collect()
    }

    /// What the reader decided that the user should know. A pass can add to it.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// An index of the column names.
    pub fn names(&self) -> Names<'_> {
        Names::new(self.columns())
    }

    /// The column with this name or, failing that, this position counted from 1.
    pub fn find(&self, name: &str) -> Result<usize> {
        let names = self.names();
        let position = || name.parse::<usize>().ok()?.checked_sub(1);
        let position = || position().filter(|&index| index < self.columns().len());
        names.get(name).or_else(position).ok_or_else(|| {
            let all = self.columns().iter().map(|column| column.name.as_str());
            let hint = match names.suggest(name) {
                Some(similar) => format!("did you mean {}?", quoted(similar)),
                None => format!("the columns are {}", listed(all)),
            };
            Error::invalid(self.path(), format!("no column is named {}; {hint}", quoted(name)))
        })
    }

    /// Prepares for more than one pass, by copying any pipe to a temporary file.
    pub fn keep(&mut self) -> Result<()> {
        (self.parts.iter_mut())
            .try_for_each(|part| part.format.keep().map_err(|e| Error::io(&part.path, e)))
    }

    /// Whether every file is a sparse matrix.
    pub fn is_sparse(&self) -> bool {
        self.parts.iter().all(|part| part.format.sparse().is_some())
    }

    /// These columns of a table that [is sparse](Self::is_sparse), or `None` for any other.
    pub fn to_sparse(&self, columns: &[usize]) -> Result<Option<Arc<SparseMatrix>>> {
        let matrices: Option<Vec<_>> = self.parts.iter().map(|p| p.format.sparse()).collect();
        match matrices.as_deref() {
            None => Ok(None),
            Some([only]) if columns.iter().copied().eq(0..only.cols()) => {
                Ok(Some(Arc::clone(only)))
            }
            Some(matrices) => match SparseMatrix::stack(matrices, columns) {
                Ok(stacked) => Ok(Some(Arc::new(stacked))),
                Err(message) => Err(Error::invalid(self.path(), message)),
            },
        }
    }

    /// Reads `columns` whole. A missing cell, or a row past `max_rows`, is an error.
    pub fn to_matrix(&mut self, columns: &[usize], max_rows: usize) -> Result<Matrix> {
        let path = self.path().to_owned();
        let names: Vec<String> = columns.iter().map(|&c| self.columns()[c].name.clone()).collect();
        let selection = Selection { numbers: columns.to_vec(), ..Selection::default() };
        let complete = |batch: Batch<'_>| match batch.numbers.iter().position(|x| x.is_nan()) {
            Some(at) => Err(batch.error(at / names.len(), &names[at % names.len()], "no value")),
            None => Ok((batch.rows(), batch.numbers)),
        };
        let (mut rows, mut numbers) = (0, Vec::new());
        self.read(&selection, complete, |(count, more), _| {
            rows += count;
            numbers.extend(more);
            if rows > max_rows {
                return Err(Error::invalid(&path, format!("it has more than {max_rows} rows")));
            }
            Ok(())
        })?;
        Ok(Matrix::from_vec(rows, columns.len(), Order::RowMajor, numbers)?)
    }
}

/// Matches the columns of `part` to those of `first`, which learns what `part` knows of them.
fn join(first: &mut Part, part: &Part) -> Result<Vec<usize>> {
    let (ours, theirs) = (first.columns.len(), part.columns.len());
    let differs = |problem: String| {
        let message = format!("{problem}, unlike {}", first.path.display());
        Error::invalid(&part.path, message)
    };
    let order: Vec<usize> = if first.named && part.named {
        let names = Names::new(&part.columns);
        let find = |column: &Column| {
            let lacking = || differs(format!("it has no column {}", quoted(&column.name)));
            names.get(&column.name).ok_or_else(lacking)
        };
        first.columns.iter().map(find).collect::<Result<_>>()?
    } else {
        (0..ours).collect()
    };
    if ours != theirs {
        return Err(differs(format!("it has {theirs} columns")));
    }
    for (column, &index) in first.columns.iter_mut().zip(&order) {
        let other = &part.columns[index];
        if other.kind > column.kind {
            (column.kind, column.words) = (other.kind, other.words.clone());
        }
        column.single_precision &= other.single_precision;
    }
    Ok(order)
}
