//! What a user can say about a file when its reading cannot be inferred.

use std::ops::RangeInclusive;

use encoding_rs::Encoding;

use super::Decimal;
use super::cell::is_missing_text;

/// How to read a table. The default infers everything.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// The byte between the cells of a text file; a space stands for any run of spaces and tabs.
    pub separator: Option<u8>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The encoding of a text file without a byte-order mark, if it is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// Whether the first row that is not skipped holds the column names.
    pub header: Option<bool>,
    /// Lines to leave out, counted from 1.
    pub skip_lines: Vec<RangeInclusive<u64>>,
    /// Further words or numbers that stand for a missing value.
    pub na: Vec<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
}

impl ReadOptions {
    /// Whether `text`, in a text column, stands for a missing value.
    pub fn is_missing(&self, text: &str) -> bool {
        is_missing_text(text.as_bytes(), &self.na)
    }

    pub(crate) fn skips(&self, line: u64) -> bool {
        self.skip_lines.iter().any(|range| range.contains(&line))
    }
}
