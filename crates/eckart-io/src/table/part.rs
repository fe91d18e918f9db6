//! One file of a table: its columns, and which of its rows are data.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::batch::ENCODING_HINT;
use super::cell::{Cell, Notation, Record, Value, is_blank, is_comment, is_totals};
use super::fault::Fault;
use super::formats::{self, Format, Head, Opened, Sample};
use super::layout::find_layout;
use super::names::{clean_name, listed, make_unique, positional_name};
use super::{Column, Kind, MAX_COLUMNS, ReadOptions, quoted};

/// What pandas calls the column of row labels, once it has lost its empty name.
const INDEX_NAMES: [&str; 2] = ["Unnamed: 0", "__index_level_0__"];

/// A row of words this near the top may be the true header, below titles that look like a table.
const MAX_TITLE_LINES: u64 = 30;

pub(crate) struct Part {
    pub(crate) path: PathBuf,
    pub(crate) format: Box<dyn Format>,
    pub(crate) notation: Notation,
    /// The columns that are not margins.
    pub(crate) columns: Vec<Column>,
    /// The cell that each of them is in.
    pub(crate) positions: Vec<usize>,
    /// Cells in a row, margins included.
    pub(crate) width: usize,
    /// Positions without a name or a value, as a trailing separator leaves.
    pub(crate) margins: Vec<usize>,
    pub(crate) named: bool,
    /// The index in `columns` of the row labels, if the file marks them as such.
    pub(crate) labels: Option<usize>,
    /// Whether the columns were judged on all the rows.
    pub(crate) seen_whole: bool,
    pub(crate) may_end_in_totals: bool,
    pub(crate) notes: Vec<String>,
    may_have_comments: bool,
    header: Option<Vec<Cell<'static>>>,
    first_line: u64,
    options: ReadOptions,
}

impl std::fmt::Debug for Part {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(formatter)
    }
}

impl Part {
    pub(crate) fn open(path: &Path, options: &ReadOptions) -> crate::Result<Self> {
        let shown = if path == "-" { Path::new("standard input") } else { path };
        formats::open(path, options)
            .and_then(|opened| Self::new(shown, opened, options))
            .map_err(|fault| fault.in_file(shown))
    }

    pub(crate) fn new(path: &Path, opened: Opened, options: &ReadOptions) -> Result<Self, Fault> {
        let mut part = Self {
            path: path.to_owned(),
            format: opened.format,
            notation: Notation::new(options.decimal, false, &options.na),
            columns: Vec::new(),
            positions: Vec::new(),
            width: 0,
            margins: Vec::new(),
            named: false,
            labels: None,
            seen_whole: true,
            may_end_in_totals: false,
            notes: opened.notes,
            may_have_comments: false,
            header: None,
            first_line: 1,
            options: options.clone(),
        };
        match opened.head {
            Head::Numbers { width, single } => {
                check_width(width)?;
                let column = |index| Column::numeric(positional_name(index), single);
                part.set_columns((0..width).map(column).collect());
            }
            Head::Known { columns, labels } => {
                (part.named, part.labels) = (true, labels);
                part.set_columns(columns);
            }
            Head::Cells(sample) => part.learn(sample)?,
        }
        if part.named {
            part.review_names();
        }
        Ok(part)
    }

    fn set_columns(&mut self, columns: Vec<Column>) {
        self.width = columns.len();
        self.positions = (0..self.width).collect();
        self.columns = columns;
    }

    /// Learns the notation, the layout and the columns from the first rows.
    fn learn(&mut self, sample: Sample) -> Result<(), Fault> {
        let mut records = sample.records;
        records.retain(|record| !is_blank(&record.cells) && !self.options.skips(record.line));
        if records.is_empty() && sample.schema.is_none() {
            return Err("the file is empty".into());
        }
        let commas_separate = sample.separator == Some(b',');
        let decimal =
            (self.options.decimal).or_else(|| Notation::infer_decimal(&records, commas_separate));
        self.notation = Notation::new(decimal, sample.separator == Some(b';'), &self.options.na);
        self.seen_whole = sample.is_whole;

        let header = match &sample.schema {
            Some(schema) => {
                self.width = schema.len();
                Some(schema.iter().map(|(name, _)| Cell::owned(name)).collect())
            }
            None => {
                self.find_table(&mut records, commas_separate)?;
                self.header.clone()
            }
        };
        check_width(self.width)?;
        records.retain(|record| self.is_row(&record.cells) && !self.repeats_header(&record.cells));
        self.infer_columns(header.as_deref(), &records);
        for (column, &position) in self.columns.iter_mut().zip(&self.positions) {
            column.single_precision = sample.schema.as_ref().is_some_and(|s| s[position].1);
        }
        Ok(())
    }

    /// Finds the header, and leaves in `records` only what lies below it.
    fn find_table(&mut self, records: &mut Vec<Record>, commas: bool) -> Result<(), Fault> {
        let layout = find_layout(records, &self.notation, self.options.header)?;
        let (unit, top) = (self.format.unit(), records[layout.titles].line);
        if records[..layout.titles].iter().any(|r| !is_comment(&r.cells)) {
            let note = format!("the table starts at {unit} {top}; what is above it was left out");
            self.notes.push(note);
        }
        let is_unsaid = self.options.separator.is_none() && self.options.header.is_none();
        if commas && is_unsaid && layout.could_be_one_column(records) {
            return Err(format!(
                "line {top} could be two columns under a title, or one number with a decimal \
                 comma; pass --separator \",\" or --separator \";\""
            )
            .into());
        }
        if layout.numbers_as_names {
            self.notes.push(format!(
                "the numbers in {unit} {top} were taken for column names; if they are data, pass \
                 --no-header"
            ));
        }
        self.first_line = top + u64::from(layout.header.is_some());
        (self.header, self.width) = (layout.header, layout.width);
        records.drain(..layout.body);
        self.may_have_comments = true;
        self.may_end_in_totals = records.iter().filter(|r| is_totals(&r.cells)).count() <= 1;
        Ok(())
    }

    fn infer_columns(&mut self, header: Option<&[Cell<'_>]>, records: &[Record]) {
        self.named = header.is_some();
        for position in 0..self.width {
            let cells = records.iter().filter_map(|record| record.cells.get(position));
            let name = header.map_or(String::new(), |names| clean_name(&names[position]));
            // Without a header, an inner column may merely start late.
            let could_be_margin = self.named || self.seen_whole || position + 1 == self.width;
            if name.is_empty() && could_be_margin && cells.clone().all(Cell::is_empty) {
                self.margins.push(position);
                continue;
            }
            let index = self.columns.len();
            let is_unnamed_first = self.named && index == 0 && name.is_empty();
            if is_unnamed_first || INDEX_NAMES.contains(&name.as_str()) {
                self.labels.get_or_insert(index);
            }
            let unnamed = name.is_empty() && !is_unnamed_first;
            let name = if unnamed { positional_name(index) } else { name };
            self.columns.push(Column::infer(name, cells, &self.notation));
            self.positions.push(position);
        }
    }

    fn review_names(&mut self) {
        let renamed = make_unique(&mut self.columns);
        if !renamed.is_empty() {
            let names = listed(renamed.iter().map(String::as_str));
            self.notes.push(format!("repeated column names became {names}"));
        }
        let is_garbled = |column: &&Column| column.name.contains(char::REPLACEMENT_CHARACTER);
        if let Some(column) = self.columns.iter().find(is_garbled) {
            let name = quoted(&column.name);
            (self.notes).push(format!("the name {name} is not UTF-8; {ENCODING_HINT}"));
        }
    }

    /// Whether a column's first rows were all missing, so that its kind is still open.
    pub(crate) fn is_undecided(&self, column: usize) -> bool {
        !self.seen_whole && self.columns[column].kind == Kind::Empty
    }

    pub(crate) fn name(&self, position: usize) -> &str {
        let index = self.positions.binary_search(&position);
        index.map_or("", |index| &self.columns[index].name)
    }

    /// Whether the user has said nothing that makes a row or a number count as absent.
    pub(crate) fn takes_all(&self) -> bool {
        self.options.skip_lines.is_empty() && self.options.na.is_empty()
    }

    #[inline]
    pub(crate) fn is_data(&self, line: u64) -> bool {
        line >= self.first_line && !self.options.skips(line)
    }

    /// Tells a row whose label starts with `#` from a comment.
    pub(crate) fn is_row(&self, cells: &[Cell<'_>]) -> bool {
        let is_number = |cell| self.notation.value(cell).is_numeric();
        let starts_with_text = self.columns.first().is_none_or(|c| c.kind != Kind::Number);
        !(self.may_have_comments && is_comment(cells))
            || (cells.len() == self.width && starts_with_text && cells.iter().any(is_number))
    }

    /// Files joined by `cat` repeat their header.
    pub(crate) fn repeats_header(&self, cells: &[Cell<'_>]) -> bool {
        self.header.as_deref() == Some(cells)
            && cells.iter().any(|cell| !self.notation.value(cell).is_numeric())
    }

    pub(crate) fn check_shape(&self, line: u64, cells: &[Cell<'_>]) -> Result<(), String> {
        let needed = self.positions.last().map_or(0, |last| last + 1);
        let beyond = self.margins.iter().copied().chain(self.width..cells.len());
        let mut beyond = beyond.filter_map(|position| cells.get(position));
        let problem = match beyond.find(|cell| !cell.is_empty()) {
            Some(cell) => format!("has {} outside the table's columns", quoted(&cell.to_text())),
            None if cells.len() < needed => {
                format!("has {} of the table's {needed} cells", cells.len())
            }
            None => return Ok(()),
        };
        let unit = self.format.unit();
        Err(format!("{unit} {line} {problem}; to leave it out, pass --skip-lines {line}"))
    }

    pub(crate) fn about_cell(&self, line: u64, column: &str, problem: impl Display) -> String {
        format!("{} {line}, column {}: {problem}", self.format.unit(), quoted(column))
    }

    #[cold]
    pub(crate) fn not_a_number(
        &self,
        line: u64,
        cells: &[Cell<'_>],
        at: usize,
        value: Value,
    ) -> String {
        let (name, text) = (self.name(at), quoted(&cells[at].to_text()));
        let could_be_header = (2..=self.first_line + MAX_TITLE_LINES).contains(&line)
            && cells.iter().all(|cell| !self.notation.value(cell).is_numeric());
        let problem = match value {
            Value::Word if could_be_header => format!(
                "{}; if this row is the header, pass --skip-lines 1-{}",
                stray_word(&text, name, line),
                line - 1
            ),
            Value::Unclear => format!(
                "the decimal mark of {text} is in doubt, or differs from the rest of the file; \
                 pass --decimal point or --decimal comma"
            ),
            Value::Word => stray_word(&text, name, line),
            _ => format!("{text} is infinite; if it stands for a missing value, pass --na {text}"),
        };
        self.about_cell(line, name, problem)
    }
}

pub(crate) fn stray_word(quoted_word: &str, column: &str, line: u64) -> String {
    format!(
        "{quoted_word} is not a number; pass --na {quoted_word} if it stands for a missing value, \
         --skip-lines {line} to leave out the row, or --exclude {} to leave out the column",
        quoted(column)
    )
}

pub(crate) fn check_width(width: usize) -> Result<(), String> {
    match width {
        0 => Err("the table has no columns".to_owned()),
        1..=MAX_COLUMNS => Ok(()),
        _ => Err(format!("{width} columns are more than the limit, {MAX_COLUMNS}")),
    }
}
