//! The options that say how to read a table and which of its columns to use.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{ValueEnum, ValueHint};
use eckart_io::table::{Decimal, Encoding, ReadOptions, Table};

use crate::Result;
use crate::failure::Failure;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Missing {
    /// Leave the row out
    Drop,
    /// Put the column's mean in its place
    Mean,
    /// Stop, naming the line and the column
    Error,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum DecimalMark {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

#[derive(Debug, clap::Args)]
pub(crate) struct InputArgs {
    /// CSV, TSV or whitespace text, .xlsx, Parquet, .npy or Matrix Market, gzipped or not; `-` is
    /// standard input; several files count as one table
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::FilePath)]
    pub(crate) files: Vec<PathBuf>,

    /// What to do about a missing cell
    #[arg(long, value_enum, default_value = "drop", help_heading = READING)]
    pub(crate) missing: Missing,

    /// A further word or number that stands for a missing value (may be repeated)
    #[arg(long, value_name = "WORD", allow_hyphen_values = true, help_heading = READING)]
    na: Vec<String>,

    /// The file has a column for each observation and a row for each variable
    #[arg(long, help_heading = READING)]
    transpose: bool,

    /// The column of row labels [default: the first unnamed or all-different text column]
    #[arg(long, value_name = "COLUMN", help_heading = READING)]
    labels: Option<String>,

    /// The first row that is not skipped holds the column names
    #[arg(long, conflicts_with = "no_header", help_heading = READING)]
    header: bool,

    /// The file has no column names; they become x1, x2…
    #[arg(long, help_heading = READING)]
    no_header: bool,

    /// Lines to leave out, such as 1-3,120
    #[arg(long, value_name = "LINES", value_delimiter = ',', value_parser = line_range,
        help_heading = READING)]
    skip_lines: Vec<RangeInclusive<u64>>,

    /// The character between cells, or `tab` or `space` [default: inferred]
    #[arg(long, value_name = "CHAR", alias = "delimiter", value_parser = separator,
        help_heading = READING)]
    separator: Option<u8>,

    /// The decimal mark [default: inferred]
    #[arg(long, value_name = "MARK", help_heading = READING)]
    decimal: Option<DecimalMark>,

    /// The text's encoding, such as windows-1252 [default: UTF-8, or its byte-order mark]
    #[arg(long, value_name = "NAME", value_parser = encoding, help_heading = READING)]
    encoding: Option<&'static Encoding>,

    /// The sheet of a workbook [default: the first with numbers]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    sheet: Option<String>,
}

const READING: &str = "Reading the file";
pub(crate) const CHOOSING: &str = "Choosing columns";

#[derive(Debug, clap::Args)]
pub(crate) struct ColumnArgs {
    /// Use only these columns: names, positions from 1, or ranges such as 2-5, with commas between
    #[arg(long, value_name = "COLUMNS", help_heading = CHOOSING)]
    pub(crate) columns: Vec<String>,

    /// Leave out these columns
    #[arg(long, value_name = "COLUMNS", help_heading = CHOOSING)]
    pub(crate) exclude: Vec<String>,
}

/// An open table, and what the command line says about its cells.
pub(crate) struct Opened {
    pub(crate) table: Table,
    pub(crate) labels: Option<usize>,
    /// Whether the user chose the labels, which are then no data whatever they hold.
    pub(crate) labels_chosen: bool,
    pub(crate) options: ReadOptions,
    pub(crate) missing: Missing,
}

impl InputArgs {
    pub(crate) fn open(&self) -> Result<Opened> {
        if self.files.iter().filter(|file| *file == "-").count() > 1 {
            return Err(Failure::usage("standard input can be named only once"));
        }
        let options = self.read_options();
        let mut table = Table::open(&self.files, &options)?;
        let chosen = self.labels.as_deref().map(|name| table.find(name));
        let mut chosen = chosen.transpose()?;
        if self.transpose {
            let names = chosen.take().or(table.labels());
            table = table.transposed(names)?;
        }
        Ok(Opened {
            labels: chosen.or(table.labels()),
            labels_chosen: chosen.is_some(),
            table,
            options,
            missing: self.missing,
        })
    }

    fn read_options(&self) -> ReadOptions {
        ReadOptions {
            separator: self.separator,
            decimal: self.decimal.map(|mark| match mark {
                DecimalMark::Point => Decimal::Point,
                DecimalMark::Comma => Decimal::Comma,
            }),
            encoding: self.encoding,
            header: (self.header || self.no_header).then_some(self.header),
            skip_lines: self.skip_lines.clone(),
            na: self.na.clone(),
            sheet: self.sheet.clone(),
        }
    }
}

fn line_range(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected a line number from 1, or a range such as 1-3"),
    }
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" | b"\t" => Ok(b'\t'),
        b"space" | b" " => Ok(b' '),
        &[byte] if byte.is_ascii_punctuation() && !b"\".+-".contains(&byte) => Ok(byte),
        _ => Err("expected `tab`, `space` or one punctuation mark that is no part of a number"),
    }
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a name such as windows-1252, latin1, utf-16le or shift_jis")
}
