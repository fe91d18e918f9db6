//! Turning a table on its side.

use eckart::{Matrix, Order};

use super::cell::Cell;
use super::formats::{grid, sparse};
use super::names::{clean_name, listed, positional_name};
use super::part::{Part, check_width};
use super::{Batch, Kind, ReadOptions, Selection, Table};
use crate::{Error, Result, check_memory};

impl Table {
    /// The table whose rows are this one's numeric columns. Row labels become column names, and
    /// names become labels. Text files are read into memory for it.
    pub fn transposed(mut self, labels: Option<usize>) -> Result<Self> {
        let path = self.path().to_owned();
        let mut numbers = self.numeric_columns();
        numbers.retain(|&column| Some(column) != labels);
        let flipped = match (&mut self.parts[..], labels) {
            ([only], None) if only.takes_all() => only.format.transposed(),
            _ => None,
        };
        let opened = match flipped {
            Some(opened) => opened,
            None => match self.to_sparse(&numbers)? {
                Some(matrix) => sparse::opened(matrix.transposed()),
                None => self.read_transposed(numbers, labels)?,
            },
        };
        let part = Part::new(&path, opened, &ReadOptions::default());
        let mut table = Self::from_parts(vec![part.map_err(|fault| fault.in_file(&path))?])?;
        table.notes.splice(..0, self.notes);
        Ok(table)
    }

    fn read_transposed(
        &mut self,
        numbers: Vec<usize>,
        labels: Option<usize>,
    ) -> Result<super::formats::Opened> {
        let path = self.path().to_owned();
        let is_text = |&c: &usize| self.columns()[c].kind == Kind::Text && Some(c) != labels;
        let selection = Selection {
            watched: (0..self.columns().len()).filter(is_text).collect(),
            texts: labels.into_iter().collect(),
            numbers,
            ..Selection::default()
        };
        let (mut rows, mut values, mut names) = (0, Vec::new(), Vec::new());
        let unpack = |batch: Batch<'_>| Ok((batch.rows(), batch.numbers, batch.texts));
        self.read(&selection, unpack, |(count, more, texts), _| {
            rows += count;
            values.extend(more);
            names.extend(texts.into_iter().flatten());
            // It is held once here and once more by the fit.
            check_memory("the transposed table", 16 * values.len() as u128)
                .and_then(|()| check_width(rows.max(1)))
                .map_err(|message| Error::invalid(&path, message))
        })?;

        let name_of = |&column: &usize| self.columns()[column].name.as_str();
        let old_names = selection.numbers.iter().map(|c| name_of(c).to_owned());
        let new_labels = self.is_named().then(|| old_names.collect());
        let new_name = |row| match names.get(row).map(|name| clean_name(&Cell::owned(name))) {
            Some(name) if !name.is_empty() => name,
            _ => positional_name(row),
        };
        let new_names = (labels.is_some() || self.is_named()).then(|| (0..rows).map(new_name));
        let matrix = Matrix::from_vec(selection.numbers.len(), rows, Order::ColumnMajor, values)?;
        let mut opened = grid::opened(matrix, new_names.map(Iterator::collect), new_labels);
        if !selection.watched.is_empty() {
            let texts = listed(selection.watched.iter().map(name_of));
            (opened.notes).push(format!("text columns were set aside before transposing: {texts}"));
        }
        Ok(opened)
    }
}
