//! Finding the header and the first row of data among titles, comments and blank rows.

use super::cell::{Cell, Notation, Record, Value, is_comment};

/// Rows of data needed before a first row can be said to stand out from them.
const ENOUGH_ROWS: usize = 10;
/// So many numbers do not ascend by chance.
const LONG_ASCENT: usize = 8;
const YEARS: std::ops::RangeInclusive<f64> = 1700.0..=2200.0;

/// Where the table lies in its file.
#[derive(Debug)]
pub(crate) struct Layout {
    /// One cell for each column.
    pub(crate) header: Option<Vec<Cell<'static>>>,
    pub(crate) width: usize,
    /// Records of the sample above the table.
    pub(crate) titles: usize,
    /// The index in the sample of the first record of data.
    pub(crate) body: usize,
    /// Whether numbers were taken for names, which the user should hear of.
    pub(crate) numbers_as_names: bool,
}

impl Layout {
    /// Whether a single name stands above pairs of whole numbers, which commas may have split.
    pub(crate) fn could_be_one_column(&self, sample: &[Record]) -> bool {
        let (titles, body) = sample.split_at(self.titles);
        let is_name = |title: &Record| title.cells.len() == 1 && !is_comment(&title.cells);
        let is_whole = |cell: &Cell<'_>| cell.to_text().parse::<i64>().is_ok();
        self.header.is_none()
            && self.width == 2
            && titles.last().is_some_and(is_name)
            && body.iter().flat_map(|record| &record.cells).all(is_whole)
    }
}

struct Row<'a> {
    record: &'a Record,
    values: Vec<Value>,
    numbers: usize,
}

impl<'a> Row<'a> {
    fn new(record: &'a Record, notation: &Notation) -> Self {
        let values: Vec<Value> = record.cells.iter().map(|cell| notation.value(cell)).collect();
        let numbers = values.iter().filter(|value| value.is_numeric()).count();
        Self { record, values, numbers }
    }

    fn filled(&self) -> usize {
        self.record.cells.iter().filter(|c| !c.is_empty()).count()
    }

    fn is_comment(&self) -> bool {
        is_comment(&self.record.cells) && self.numbers == 0
    }
}

/// The rows that are surely data, and which of their columns hold numbers.
struct Body<'a> {
    rows: &'a [Row<'a>],
    numeric: Vec<bool>,
    notation: &'a Notation,
}

/// Finds the layout of `sample`, which has records and no blank ones.
pub(crate) fn find_layout(
    sample: &[Record],
    notation: &Notation,
    header: Option<bool>,
) -> Result<Layout, String> {
    let rows: Vec<Row<'_>> = sample.iter().map(|record| Row::new(record, notation)).collect();
    let runs = || rows.chunk_by(|a, b| a.values.len() == b.values.len());
    let numbers = |run: &[Row<'_>]| run.iter().map(|row| row.numbers).sum::<usize>();
    let richest = runs().rev().max_by_key(|run| (numbers(run), run.len()));
    let body = Body::new(richest.unwrap_or(&rows), notation);
    match header {
        Some(true) => Ok(body.headed_by(&rows, 0).unwrap_or(Layout {
            header: Some(sample[0].cells.clone()),
            body: 1,
            ..headless(&rows, 0)
        })),
        Some(false) => Ok(headless(&rows, body.top(&rows))),
        None => body.infer(&rows),
    }
}

fn headless(rows: &[Row<'_>], top: usize) -> Layout {
    Layout {
        header: None,
        width: rows[top].values.len(),
        titles: top,
        body: top,
        numbers_as_names: false,
    }
}

impl<'a> Body<'a> {
    fn new(rows: &'a [Row<'a>], notation: &'a Notation) -> Self {
        let is_numeric = |column: usize| {
            let values = rows.iter().filter(|row| row.numbers > 0);
            let values = values.map(|row| row.values[column]);
            let numbers = values.clone().filter(|value| value.is_numeric()).count();
            numbers > 0 && numbers >= values.filter(|&value| value == Value::Word).count()
        };
        let numeric = (0..rows[0].values.len()).map(is_numeric).collect();
        Self { rows, numeric, notation }
    }

    fn width(&self) -> usize {
        self.numeric.len()
    }

    fn numeric_columns(&self) -> usize {
        self.numeric.iter().filter(|&&numeric| numeric).count()
    }

    /// The values of `cells` in the columns where the body has numbers.
    fn among_numbers(&self, cells: &[Cell<'_>]) -> Vec<Value> {
        let cells = cells.iter().zip(&self.numeric).filter(|pair| *pair.1);
        cells.map(|(cell, _)| self.notation.value(cell)).collect()
    }

    /// Counts numbers and words in those columns.
    fn tally(&self, cells: &[Cell<'_>]) -> (usize, usize) {
        let values = self.among_numbers(cells);
        let numbers = values.iter().filter(|value| value.is_numeric()).count();
        let words = values.iter().filter(|&&v| v == Value::Word).count();
        (numbers, words)
    }

    fn infer(&self, rows: &[Row<'_>]) -> Result<Layout, String> {
        if self.numeric_columns() == 0 {
            let top = self.top(rows);
            return Ok(self.headed_by(rows, top).unwrap_or(headless(rows, top)));
        }
        if let Some(layout) = self.with_worded_header(rows) {
            return Ok(layout);
        }
        let top = self.top(rows);
        let (first, line) = (&rows[top], rows[top].record.line);
        if let Some(layout) = self.headed_by(rows, top)
            && self.numbers_are_names(first, layout.header.as_deref().unwrap_or_default())?
        {
            return Ok(Layout { numbers_as_names: true, ..layout });
        }
        if first.values.len() == self.width() {
            return Ok(headless(rows, top));
        }
        // Either row may be the odd one out, so the message names both.
        let other = rows[top..].iter().find(|row| row.values.len() == self.width());
        Err(format!(
            "line {line} has {} cells but line {} has {}; if line {line} is not part of the table, \
             pass --skip-lines {line}, and if the lines are split wrongly, --separator",
            first.values.len(),
            other.map_or(line, |row| row.record.line),
            self.width()
        ))
    }

    /// The first row that is not plainly a comment or a title.
    fn top(&self, rows: &[Row<'_>]) -> usize {
        let is_title = |row: &Row<'_>| {
            let is_sentence = row.numbers * 2 < row.filled() && row.filled() > self.width() + 1;
            let stands_alone = row.filled() == 1 && row.numbers == 0 && self.width() > 1;
            let is_note = is_comment(&row.record.cells) && row.values.len() != self.width();
            row.is_comment() || is_note || is_sentence || stands_alone
        };
        rows.iter().position(|row| !is_title(row)).unwrap_or(0)
    }

    /// The usual case: above the first row of numbers, a row has words in their place.
    fn with_worded_header(&self, rows: &[Row<'_>]) -> Option<Layout> {
        let is_data = |row: &Row<'_>, least: usize| {
            let (numbers, words) = self.tally(&row.record.cells);
            row.values.len() == self.width() && words == 0 && numbers > least
        };
        let data = (rows.iter())
            .position(|row| is_data(row, self.numeric_columns() / 2))
            .or_else(|| rows.iter().position(|row| is_data(row, 0)))
            .unwrap_or(rows.len() - 1);
        let words_in = |index: usize| {
            let (numbers, words) = self.tally(&self.as_names(&rows[index])?);
            (words > numbers && 2 * words > self.numeric_columns()).then_some(words)
        };
        let nearest = (0..data).rev().find(|&index| words_in(index).is_some())?;
        let line = |index: usize| rows[index].record.line;
        let is_set_apart = nearest > 0
            && line(nearest - 1) + 1 < line(nearest)
            && line(nearest) + 1 == line(nearest + 1);
        if is_set_apart && words_in(nearest) >= Some(self.numeric_columns().max(2)) {
            return self.headed_by(rows, nearest);
        }
        // It may be a row of stray words below the header, so the first of the wordiest wins.
        let block = (0..=nearest).rev().take_while(|&index| {
            index == nearest || (!rows[index].is_comment() && self.as_names(&rows[index]).is_some())
        });
        self.headed_by(rows, block.max_by_key(|&index| words_in(index))?)
    }

    fn headed_by(&self, rows: &[Row<'_>], index: usize) -> Option<Layout> {
        Some(Layout {
            header: Some(self.as_names(&rows[index])?),
            width: self.width(),
            titles: index,
            body: index + 1,
            numbers_as_names: false,
        })
    }

    /// The cells of `row` lined up with the body's columns, if they can be.
    fn as_names(&self, row: &Row<'_>) -> Option<Vec<Cell<'static>>> {
        let (mut names, width) = (row.record.cells.clone(), self.width());
        // NumPy writes "# a b c"; other programs write "Columns: a b c".
        let first = names[0].bytes();
        if names.len() == width + 1 && (first == b"#" || first.ends_with(b":")) {
            names.remove(0);
        } else if let Some(name) = first.strip_prefix(b"# ") {
            names[0] = Cell::text(name).to_static();
        }
        while names.len() > width && names.last()?.is_empty() {
            names.pop();
        }
        let data = || self.rows.iter().filter(|row| row.numbers > 0);
        if names.len() + 1 == width {
            if data().all(|row| row.record.cells[width - 1].is_empty()) {
                names.push(Cell::EMPTY);
            } else if !self.numeric[0] || data().all(|row| row.record.quoted > 0) {
                names.insert(0, Cell::EMPTY); // R leaves the row labels without a name.
            }
        }
        (names.len() == width).then_some(names)
    }

    /// Decides about a first row with numbers: years, wavelengths and 0, 1, 2… can be names.
    fn numbers_are_names(&self, first: &Row<'_>, names: &[Cell<'_>]) -> Result<bool, String> {
        let numbers_of = |cells: &[Cell<'_>]| -> Vec<f64> {
            let values = self.among_numbers(cells).into_iter();
            let number = |value| match value {
                Value::Number(number) => Some(number),
                _ => None,
            };
            values.filter_map(number).collect()
        };
        // Files that were joined repeat their header.
        let later = |row: &&Row<'_>| {
            row.record.line > first.record.line && row.record.cells != first.record.cells
        };
        let below: Vec<&Row<'_>> = self.rows.iter().filter(later).collect();
        let data: Vec<Vec<f64>> = below.iter().map(|r| numbers_of(&r.record.cells)).collect();
        let most = |test: &dyn Fn(&[f64]) -> bool| {
            10 * data.iter().filter(|row| test(row)).count() > 9 * data.len()
        };
        let ascends = |row: &[f64]| row.len() > 1 && row.is_sorted_by(|a, b| a < b);
        let are_years = |row: &[f64]| row.iter().all(|x| x.fract() == 0.0 && YEARS.contains(x));

        let numbers = numbers_of(names);
        let has_words = self.tally(names).1 > 0;
        let counts = ascends(&numbers)
            && (numbers[0] == 0.0 || numbers[0] == 1.0)
            && numbers.is_sorted_by(|a, b| a + 1.0 == *b);
        let long_ascent =
            numbers.len() >= LONG_ASCENT && ascends(&numbers) && most(&|row| !ascends(row));
        let counts_above_fractions = counts
            && data.len() >= ENOUGH_ROWS
            && most(&|row| row.iter().any(|x| x.fract() != 0.0));
        let only_it_is_quoted = first.record.quoted >= numbers.len().max(1)
            && (below.first()).is_some_and(|row| row.record.quoted < first.record.quoted)
            && first.record.quoted == first.values.len();
        let labels_below = names[0].is_empty()
            && !below.is_empty()
            && below.iter().all(|row| !row.record.cells[0].is_empty())
            && (!self.numeric[0]
                || (counts && numbers[0] == 0.0)
                || ((counts || numbers == [0.0]) && data.len() >= ENOUGH_ROWS));
        let years = ascends(&numbers) && are_years(&numbers) && most(&|row| !are_years(row));

        if only_it_is_quoted
            || labels_below
            || years
            || (long_ascent && (counts || has_words))
            || (counts_above_fractions && numbers.len() > 2)
        {
            return Ok(true);
        }
        let aligned = first.values.len() == self.width();
        if aligned && (has_words || long_ascent || counts_above_fractions) {
            return Err(format!(
                "line {} could be column names or data; pass --header or --no-header",
                first.record.line
            ));
        }
        Ok(false)
    }
}
