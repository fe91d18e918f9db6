//! Batches of rows, and turning the cells of any format into them.

use std::fmt::Display;

use super::cell::{Cell, Record, Value, is_blank, is_totals};
use super::column::Tally;
use super::fault::Fault;
use super::part::Part;
use super::quoted;
use crate::Error;

/// Which columns a pass reads, by index, and as what.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Read as numbers.
    pub numbers: Vec<usize>,
    /// Read as text.
    pub texts: Vec<usize>,
    /// Taken for text by their first rows; the pass fails if they turn out to be mostly numbers.
    pub watched: Vec<usize>,
    /// How many numbers the caller makes of a row. Batches shrink if it is more than a row has.
    pub expanded_width: usize,
}

/// Consecutive rows of one file.
#[derive(Debug)]
pub struct Batch<'a> {
    /// The selected numbers, row by row. They are finite, or NaN where the cell is missing.
    pub numbers: Vec<f64>,
    /// The selected texts, column by column.
    pub texts: Vec<Vec<String>>,
    lines: Vec<u64>,
    part: &'a Part,
}

impl Batch<'_> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// An error about one cell, which names its file, line and column.
    pub fn error(&self, row: usize, column: &str, problem: impl Display) -> Error {
        let message = self.part.about_cell(self.lines[row], column, problem);
        Error::invalid(&self.part.path, message)
    }
}

/// A [`Selection`] in the column numbers of one file.
#[derive(Debug)]
pub(crate) struct Plan<'a> {
    pub(crate) part: &'a Part,
    pub(crate) part_index: usize,
    pub(crate) columns: Selection,
    /// Whether a row of numbers can be copied as it is.
    copies_rows: bool,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(part: &'a Part, part_index: usize, columns: Selection) -> Self {
        let copies_rows = columns.numbers.iter().copied().eq(0..part.width);
        Self { part, part_index, columns, copies_rows }
    }

    /// The size of a piece, in any unit, that expands to about the `usual` size.
    pub(crate) fn shrink(&self, usual: usize) -> usize {
        usual.div_ceil((self.columns.expanded_width / self.part.width).max(1))
    }

    /// Whether a row's cells matter only by their value as numbers.
    pub(crate) fn wants_only_numbers(&self) -> bool {
        self.columns.texts.is_empty()
            && self.columns.watched.is_empty()
            && self.part.margins.is_empty()
            && !self.part.notation.has_na_numbers()
    }
}

/// A batch, with what else its cells showed.
pub(crate) struct Filled<'a> {
    pub(crate) batch: Batch<'a>,
    pub(crate) tallies: Vec<Tally>,
    pub(crate) totals_line: Option<u64>,
}

pub(crate) struct Builder<'a> {
    pub(crate) plan: &'a Plan<'a>,
    batch: Batch<'a>,
    tallies: Vec<Tally>,
    /// A row that is totals if nothing follows it.
    held: Option<Record>,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(plan: &'a Plan<'a>) -> Self {
        let batch = Batch {
            numbers: Vec::new(),
            texts: vec![Vec::new(); plan.columns.texts.len()],
            lines: Vec::new(),
            part: plan.part,
        };
        Self {
            plan,
            batch,
            tallies: vec![Tally::default(); plan.columns.watched.len()],
            held: None,
        }
    }

    pub(crate) fn reserve(&mut self, rows: usize) {
        let width = self.plan.columns.numbers.len();
        self.batch.numbers.reserve(rows * width);
        self.batch.lines.reserve(rows);
    }

    /// Adds a row that has a number, or NaN, for every column of the file.
    #[inline]
    pub(crate) fn push_numbers(&mut self, line: u64, row: &[f64]) -> Result<(), Fault> {
        // Without a short circuit, so that it is vectorised.
        let infinite = row.iter().fold(false, |any, x| any | x.is_infinite());
        if infinite || self.held.is_some() || !self.plan.wants_only_numbers() {
            let cells: Vec<_> = row.iter().copied().map(Cell::Number).collect();
            return self.push_cells(line, &cells);
        }
        if self.plan.part.is_data(line) {
            if self.plan.copies_rows {
                self.batch.numbers.extend_from_slice(row);
            } else {
                let selected = self.plan.columns.numbers.iter().map(|&column| row[column]);
                self.batch.numbers.extend(selected);
            }
            self.batch.lines.push(line);
        }
        Ok(())
    }

    /// Adds a row, unless it is blank, a comment or not part of the table.
    pub(crate) fn push_cells(&mut self, line: u64, cells: &[Cell<'_>]) -> Result<(), Fault> {
        let part = self.plan.part;
        if !part.is_data(line) || is_blank(cells) || !part.is_row(cells) {
            return Ok(());
        }
        self.release_held()?;
        if part.may_end_in_totals && is_totals(cells) {
            self.held = Some(Record::new(line, cells));
            return Ok(());
        }
        self.add(line, cells)
    }

    pub(crate) fn finish(mut self, ends_file: bool) -> Result<Filled<'a>, Fault> {
        if !ends_file {
            self.release_held()?;
        }
        Ok(Filled {
            batch: self.batch,
            tallies: self.tallies,
            totals_line: self.held.map(|record| record.line),
        })
    }

    fn release_held(&mut self) -> Result<(), Fault> {
        let held = self.held.take();
        held.map_or(Ok(()), |record| self.add(record.line, &record.cells))
    }

    fn add(&mut self, line: u64, cells: &[Cell<'_>]) -> Result<(), Fault> {
        let Plan { part, columns, .. } = self.plan;
        if part.repeats_header(cells) {
            return Ok(());
        }
        part.check_shape(line, cells)?;
        for &column in &columns.numbers {
            let number = match part.notation.value(&cells[column]) {
                Value::Number(number) if number.is_finite() => number,
                Value::Missing => f64::NAN,
                value => {
                    return Err(part.not_a_number(line, cells, column, value).into());
                }
            };
            self.batch.numbers.push(number);
        }
        for (texts, &column) in self.batch.texts.iter_mut().zip(&columns.texts) {
            let text = cells[column].to_text();
            if !text.is_ascii() && str::from_utf8(cells[column].bytes()).is_err() {
                let problem = format!("{} is not UTF-8; {ENCODING_HINT}", quoted(&text));
                return Err(part.about_cell(line, part.name(column), problem).into());
            }
            texts.push(text.into_owned());
        }
        for (tally, &column) in self.tallies.iter_mut().zip(&columns.watched) {
            match part.notation.value(&cells[column]) {
                Value::Missing => {}
                Value::Number(_) | Value::Unclear => tally.numbers += 1,
                Value::Word => {
                    tally.words += 1;
                    let word = || (self.plan.part_index, line, cells[column].to_text().into());
                    tally.first_word.get_or_insert_with(word);
                }
            }
        }
        self.batch.lines.push(line);
        Ok(())
    }
}

pub(crate) const ENCODING_HINT: &str = "name the encoding, as in --encoding windows-1252";
