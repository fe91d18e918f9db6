//! Writing rows of numbers with their labels: CSV, TSV or `.npy`.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

/// How rows are spelled. Formatting is apart from writing so that it can run on all cores.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowFormat {
    /// Text with this separator; a missing number is an empty cell.
    Delimited(u8),
    /// Doubles without names or labels; a missing number is NaN.
    Npy,
}

impl RowFormat {
    /// The format that the name of `path` asks for, and whether it is gzipped.
    pub fn of(path: &Path) -> Result<(Self, bool), String> {
        let name = path.to_string_lossy().to_lowercase();
        let (name, gzipped) = name.strip_suffix(".gz").map_or((&*name, false), |n| (n, true));
        let format = match name.rsplit_once('.').map(|(_, extension)| extension) {
            Some("npy") => Self::Npy,
            Some("tsv" | "tab") => Self::Delimited(b'\t'),
            Some(other @ ("xlsx" | "xls" | "parquet" | "mtx" | "npz" | "json")) => {
                return Err(format!("cannot write .{other} files; use .csv, .tsv or .npy"));
            }
            _ => Self::Delimited(b','),
        };
        Ok((format, gzipped))
    }

    /// Spells rows of `width` numbers each, after their labels if there are any.
    pub fn rows(self, labels: Option<&[String]>, numbers: &[f64], width: usize) -> Vec<u8> {
        let Self::Delimited(separator) = self else {
            return numbers.iter().flat_map(|x| x.to_le_bytes()).collect();
        };
        let mut text = Vec::with_capacity(20 * numbers.len());
        let mut digits = zmij::Buffer::new();
        for (index, row) in numbers.chunks(width.max(1)).enumerate() {
            if let Some(labels) = labels {
                push_text(&mut text, &labels[index]);
                text.push(separator);
            } else if let [only] = row
                && only.is_nan()
            {
                text.extend(b"\"\""); // Readers skip an empty line, which would shift the rows.
            }
            for number in row {
                if !number.is_nan() {
                    text.extend(digits.format(*number).as_bytes());
                }
                text.push(separator);
            }
            text.pop();
            text.push(b'\n');
        }
        text
    }
}

/// Writes a cell that a spreadsheet shows as text instead of running it as a formula.
fn push_text(text: &mut Vec<u8>, cell: &str) {
    let is_number = cell.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && !is_number;
    // A spreadsheet may split at any of these, whichever of them we meant.
    let needs_quotes = cell.contains([',', ';', '\t', '"', '\n', '\r']);
    text.extend(needs_quotes.then_some(b'"'));
    text.extend(is_formula.then_some(b'\''));
    for byte in cell.bytes() {
        text.extend((byte == b'"').then_some(b'"'));
        text.push(byte);
    }
    text.extend(needs_quotes.then_some(b'"'));
}

/// Puts spelled rows under their header.
pub struct TableWriter<W: Write> {
    sink: Sink<W>,
    width: usize,
    /// The rows of an array wait here, since its header holds their count.
    array: Option<BufWriter<File>>,
}

enum Sink<W: Write> {
    Plain(W),
    Gzip(Box<GzEncoder<W>>),
}

impl<W: Write> Sink<W> {
    fn get(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(out) => out,
            Self::Gzip(out) => out,
        }
    }
}

impl<W: Write> TableWriter<W> {
    /// Starts a table with these names for its labels, if any, and its numbers.
    pub fn new(
        out: W,
        (format, gzipped): (RowFormat, bool),
        labels: Option<&str>,
        names: &[String],
    ) -> io::Result<Self> {
        let mut sink = match gzipped {
            true => Sink::Gzip(Box::new(GzEncoder::new(out, Compression::fast()))),
            false => Sink::Plain(out),
        };
        let mut array = None;
        if let RowFormat::Delimited(separator) = format {
            let mut header = Vec::new();
            for name in labels.into_iter().chain(names.iter().map(String::as_str)) {
                push_text(&mut header, name);
                header.push(separator);
            }
            header.pop();
            header.push(b'\n');
            sink.get().write_all(&header)?;
        } else {
            array = Some(BufWriter::new(tempfile::tempfile()?));
        }
        let width = names.len();
        Ok(Self { sink, width, array })
    }

    /// Adds rows spelled by [`RowFormat::rows`].
    pub fn write(&mut self, rows: &[u8]) -> io::Result<()> {
        match &mut self.array {
            Some(array) => array.write_all(rows),
            None => self.sink.get().write_all(rows),
        }
    }

    /// Ends the table.
    pub fn finish(mut self) -> io::Result<()> {
        if let Some(array) = self.array {
            let mut array = array.into_inner()?;
            let rows = array.stream_position()? / (8 * self.width.max(1)) as u64;
            self.sink.get().write_all(&npy_header(rows, self.width))?;
            array.rewind()?;
            io::copy(&mut array, self.sink.get())?;
        }
        match self.sink {
            Sink::Plain(mut out) => out.flush(),
            Sink::Gzip(out) => out.finish()?.flush(),
        }
    }
}

/// Version 1.0, padded to 128 bytes.
fn npy_header(rows: u64, cols: usize) -> Vec<u8> {
    let fields = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({rows}, {cols}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{fields:117}\n").as_bytes()].concat()
}
