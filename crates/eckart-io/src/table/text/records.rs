//! Splitting a chunk into records and cells.

use csv_core::{ReadRecordResult, ReaderBuilder};
use memchr::{memchr_iter, memchr3};

use super::{WHITESPACE, count_lines};
use crate::table::cell::{Cell, Record};

/// A cursor over whole records. Lines without quotes are split in place; `csv_core` reads the rest.
pub(crate) struct Records<'a> {
    text: &'a [u8],
    separator: u8,
    line: u64,
    unquoter: Option<Box<Unquoter>>,
}

impl<'a> Records<'a> {
    pub(crate) fn new(text: &'a [u8], separator: u8, first_line: u64) -> Self {
        Self { text, separator, line: first_line, unquoter: None }
    }

    /// Reads the next line into `row` if it is exactly that many plain numbers, and gives its
    /// line number. This is the path that large files take: each byte is looked at once.
    #[inline]
    pub(crate) fn next_numbers(&mut self, row: &mut [f64]) -> Option<u64> {
        let mut rest = self.text;
        for (index, slot) in row.iter_mut().enumerate() {
            if index > 0 {
                rest = rest.strip_prefix(&[self.separator])?;
            }
            rest = skip_spaces(rest);
            let (number, length) = fast_float2::parse_partial(rest).ok()?;
            *slot = number;
            rest = &rest[length..];
        }
        self.text = after_line_end(skip_spaces(rest))?;
        self.line += 1;
        Some(self.line - 1)
    }

    /// Calls `visit` with the next record's line number and cells.
    pub(crate) fn next_cells<R>(&mut self, visit: impl FnOnce(u64, &[Cell<'_>]) -> R) -> Option<R> {
        if self.text.is_empty() {
            return None;
        }
        let line = self.line;
        let end = memchr3(b'\n', b'\r', b'"', self.text).unwrap_or(self.text.len());
        if let Some(rest) = after_line_end(&self.text[end..]) {
            let cells = split(&self.text[..end], self.separator);
            (self.text, self.line) = (rest, line + 1);
            return Some(visit(line, &cells));
        }
        let separator = self.separator;
        let unquoter = self.unquoter.get_or_insert_with(|| Unquoter::new(separator));
        let (length, mut cells) = unquoter.read(self.text);
        if separator == WHITESPACE {
            cells.retain(|cell| !cell.is_empty());
        }
        let (record, rest) = self.text.split_at(length);
        self.line += count_lines(record);
        self.text = match rest {
            [b'\n', rest @ ..] if record.ends_with(b"\r") => rest,
            _ => rest,
        };
        Some(visit(line, &cells))
    }
}

impl Iterator for Records<'_> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        let before = self.text;
        let mut record = self.next_cells(Record::new)?;
        let raw = &before[..before.len() - self.text.len()];
        record.quoted = memchr_iter(b'"', raw).count() / 2;
        Some(record)
    }
}

#[inline]
fn skip_spaces(mut text: &[u8]) -> &[u8] {
    while let [b' ', rest @ ..] = text {
        text = rest;
    }
    text
}

#[inline]
fn after_line_end(text: &[u8]) -> Option<&[u8]> {
    match text {
        [] => Some(text),
        [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] => Some(rest),
        _ => None,
    }
}

fn split(line: &[u8], separator: u8) -> Vec<Cell<'_>> {
    if separator == WHITESPACE {
        let words = line.split(u8::is_ascii_whitespace);
        return words.filter(|w| !w.is_empty()).map(Cell::text).collect();
    }
    let mut cells = Vec::with_capacity(memchr_iter(separator, line).count() + 1);
    let mut start = 0;
    for end in memchr_iter(separator, line).chain([line.len()]) {
        cells.push(Cell::text(&line[start..end]));
        start = end + 1;
    }
    cells
}

struct Unquoter {
    reader: csv_core::Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Unquoter {
    fn new(separator: u8) -> Box<Self> {
        Box::new(Self {
            reader: ReaderBuilder::new().delimiter(separator).build(),
            bytes: vec![0; 256],
            ends: vec![0; 16],
        })
    }

    /// The length of the record that starts `text`, and its cells.
    fn read(&mut self, text: &[u8]) -> (usize, Vec<Cell<'_>>) {
        let (mut length, mut bytes, mut cells) = (0, 0, 0);
        self.reader.reset();
        loop {
            let (outcome, read, written, ended) = self.reader.read_record(
                &text[length..],
                &mut self.bytes[bytes..],
                &mut self.ends[cells..],
            );
            (length, bytes, cells) = (length + read, bytes + written, cells + ended);
            match outcome {
                ReadRecordResult::InputEmpty => {} // The next, empty, input ends the record.
                ReadRecordResult::OutputFull => self.bytes.resize(self.bytes.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                ReadRecordResult::Record | ReadRecordResult::End => break,
            }
        }
        let mut start = 0;
        let cells = self.ends[..cells].iter().map(|&end| {
            let cell = &self.bytes[std::mem::replace(&mut start, end)..end];
            // In `a, "b"` the space hides the quotes from the reader.
            match (cell.first(), cell.trim_ascii()) {
                (Some(b' '), [b'"', inner @ .., b'"']) => Cell::text(inner),
                _ => Cell::text(cell),
            }
        });
        (length, cells.collect())
    }
}
