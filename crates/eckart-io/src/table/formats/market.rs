//! Matrix Market files: coordinate or array; real, integer or pattern; general, symmetric or skew.

use std::io::{BufRead, BufReader, Read};

use eckart::Matrix;

use super::{Opened, grid, sparse};
use crate::check_memory;
use crate::table::fault::Fault;
use crate::table::parallel::for_each_in_order;
use crate::table::part::check_width;
use crate::table::source::Source;
use crate::table::sparse::Entry;
use crate::table::text::{CHUNK_BYTES, Chunk, Chunks, decoded};
use crate::table::{Decimal, ReadOptions, SparseMatrix, quoted};

const BANNER: &[u8] = b"%%matrixmarket";
/// The format allows 1024 characters to a line; comments in the wild are longer.
const MAX_HEADER_LINE: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Storage {
    Array,
    Coordinate,
    Pattern,
}

#[derive(Debug)]
struct Header {
    storage: Storage,
    /// What an entry is multiplied by across the diagonal, if only one triangle is stored.
    mirror: Option<f64>,
    rows: usize,
    cols: usize,
    /// Lines of data.
    stored: usize,
    next_line: u64,
}

pub(super) fn is_announced_by(magic: &[u8], options: &ReadOptions) -> bool {
    let mut start = [0; BANNER.len()];
    decoded(magic, options).read_exact(&mut start).is_ok() && start.eq_ignore_ascii_case(BANNER)
}

pub(super) fn open(source: &Source, options: &ReadOptions) -> Result<Opened, Fault> {
    if !options.na.is_empty() || !options.skip_lines.is_empty() {
        return Err("--na and --skip-lines do not apply to a Matrix Market file".into());
    }
    let most_bytes = source.most_bytes();
    let mut reader = BufReader::new(decoded(source.pass()?.0, options));
    let header = Header::read(&mut reader)?;
    header.check_size(most_bytes)?;

    let (mut pieces, mut count) = (Vec::new(), 0);
    let chunks = Chunks::new(reader, None, header.next_line, CHUNK_BYTES);
    let miscount = |held: &dyn std::fmt::Display| {
        format!("the header promises {} entries, and the file holds {held}", header.stored)
    };
    for_each_in_order(
        chunks,
        |chunk| header.parse(&chunk?),
        |entries| {
            let entries = entries?;
            count += entries.len();
            pieces.push(entries);
            if count > header.stored {
                return Err(Fault::from(miscount(&"more")));
            }
            Ok(())
        },
    )?;
    if count < header.stored {
        return Err(miscount(&count).into());
    }
    let entries = pieces.iter().flatten().copied();
    Ok(match header.storage {
        Storage::Array => grid::opened(header.dense(entries), None, None),
        _ => sparse::opened(header.sparse(entries)),
    })
}

impl Header {
    fn read(reader: &mut impl BufRead) -> Result<Self, Fault> {
        let mut next_line = 1;
        let mut read_line = || -> Result<String, Fault> {
            let mut line = Vec::new();
            if reader.take(MAX_HEADER_LINE).read_until(b'\n', &mut line)? == 0 {
                return Err("the file ends before the line that gives the matrix's size".into());
            }
            next_line += 1;
            Ok(String::from_utf8_lossy(&line).trim().to_lowercase())
        };
        let (storage, mirror) = parse_banner(&read_line()?)?;
        let size = loop {
            let line = read_line()?;
            if !line.is_empty() && !line.starts_with('%') {
                break line;
            }
        };
        let numbers: Result<Vec<usize>, _> = size.split_whitespace().map(str::parse).collect();
        let (rows, cols, stored) = match (storage, numbers.as_deref()) {
            (Storage::Array, Ok(&[rows, cols])) => {
                let off_diagonal = rows.saturating_mul(rows.saturating_sub(1)) / 2;
                let stored = match mirror {
                    None => rows.saturating_mul(cols),
                    Some(sign) if sign < 0.0 => off_diagonal,
                    Some(_) => off_diagonal.saturating_add(rows),
                };
                (rows, cols, stored)
            }
            (Storage::Coordinate | Storage::Pattern, Ok(&[rows, cols, stored])) => {
                (rows, cols, stored)
            }
            _ => {
                let (line, size) = (next_line - 1, quoted(&size));
                return Err(format!("line {line}: {size} is not the size of the matrix").into());
            }
        };
        Ok(Self { storage, mirror, rows, cols, stored, next_line })
    }

    fn check_size(&self, most_bytes: Option<u64>) -> Result<(), String> {
        let Self { rows, cols, stored, .. } = *self;
        if self.mirror.is_some() && rows != cols {
            return Err(format!("a {rows} × {cols} matrix cannot be symmetric"));
        }
        // An entry takes at least a digit and a line end.
        if most_bytes.is_some_and(|bytes| stored as u64 > bytes / 2) {
            return Err(format!("the header promises {stored} entries, more than the file holds"));
        }
        check_width(cols)?;
        if self.storage == Storage::Array {
            let bytes = 16 * stored as u128 + 8 * rows as u128 * cols as u128;
            return check_memory(format!("a {rows} × {cols} matrix"), bytes);
        }
        let copies = if self.mirror.is_some() { 2 } else { 1 };
        SparseMatrix::check_size(rows, cols, stored.saturating_mul(copies))
    }

    /// The entries of a chunk; those of an array have no place yet.
    fn parse(&self, chunk: &Chunk) -> Result<Vec<Entry>, Fault> {
        let mut entries = Vec::new();
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', &chunk.text).chain([chunk.text.len()]);
        for (end, line) in ends.zip(chunk.first_line..) {
            let text = chunk.text[std::mem::replace(&mut start, end + 1)..end].trim_ascii();
            if !text.is_empty() && !text.starts_with(b"%") {
                entries.push(self.parse_entry(text).map_err(|problem| {
                    let text = quoted(&String::from_utf8_lossy(text));
                    format!("line {line}: {text} {problem}")
                })?);
            }
        }
        entries.shrink_to_fit();
        Ok(entries)
    }

    fn parse_entry(&self, mut text: &[u8]) -> Result<Entry, String> {
        let (mut row, mut column) = (0, 0);
        if self.storage != Storage::Array {
            let place = take_index(&mut text).zip(take_index(&mut text));
            let (i, j) = place.ok_or("does not start with a row and a column")?;
            if !(1..=self.rows).contains(&i) || !(1..=self.cols).contains(&j) {
                let Self { rows, cols, .. } = self;
                return Err(format!(
                    "lies outside the {rows} × {cols} matrix; indices count from 1"
                ));
            }
            (row, column) = (i as u32 - 1, j as u32 - 1);
        }
        let fortran = || {
            let text = str::from_utf8(text).ok()?;
            Decimal::Point.parse_plain(text.replace(['d', 'D'], "e").as_bytes())
        };
        let value = match self.storage {
            Storage::Pattern if text.is_empty() => Some(1.0),
            Storage::Pattern => return Err("has a value, but the file is a pattern".to_owned()),
            _ => Decimal::Point.parse_plain(text).or_else(fortran),
        };
        let value = value.filter(|value| value.is_finite());
        Ok((row, column, value.ok_or("does not hold one finite value")?))
    }

    fn sparse(&self, entries: impl Iterator<Item = Entry> + Clone) -> SparseMatrix {
        let Some(sign) = self.mirror else {
            return SparseMatrix::from_entries(self.rows, self.cols, entries);
        };
        let off_diagonal = entries.clone().filter(|(row, column, _)| row != column);
        let mirrored = off_diagonal.map(move |(row, column, value)| (column, row, sign * value));
        SparseMatrix::from_entries(self.rows, self.cols, entries.chain(mirrored))
    }

    /// An array runs down the columns, of the lower triangle only if it is mirrored.
    fn dense(&self, entries: impl Iterator<Item = Entry>) -> Matrix {
        let top = |column| self.mirror.map_or(0, |sign| column + usize::from(sign < 0.0));
        let places = (0..self.cols).flat_map(|j| (top(j)..self.rows).map(move |i| (i, j)));
        let mut matrix = Matrix::from_fn(self.rows, self.cols, |_, _| 0.0);
        for ((row, column), (_, _, value)) in places.zip(entries) {
            if let Some(sign) = self.mirror {
                matrix[(column, row)] = sign * value;
            }
            matrix[(row, column)] = value;
        }
        matrix
    }
}

fn parse_banner(banner: &str) -> Result<(Storage, Option<f64>), String> {
    let words: Vec<&str> = banner.split_whitespace().collect();
    let unknown = |word| format!("line 1: {} is not a kind of real matrix", quoted(word));
    let [_, "matrix", layout, field, symmetry] = words[..] else {
        return Err(
            "line 1 should be like \"%%MatrixMarket matrix coordinate real general\"".into()
        );
    };
    let storage = match (layout, field) {
        ("coordinate", "pattern") => Storage::Pattern,
        ("coordinate", "real" | "double" | "integer" | "unsigned-integer") => Storage::Coordinate,
        ("array", "real" | "double" | "integer" | "unsigned-integer") => Storage::Array,
        ("coordinate" | "array", _) => return Err(unknown(field)),
        _ => return Err(unknown(layout)),
    };
    let mirror = match symmetry {
        "general" => None,
        "symmetric" | "hermitian" => Some(1.0),
        "skew-symmetric" => Some(-1.0),
        _ => return Err(unknown(symmetry)),
    };
    Ok((storage, mirror))
}

/// Takes a whole number and the space after it from the start of `text`.
fn take_index(text: &mut &[u8]) -> Option<usize> {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (digits, rest) = text.split_at(length);
    if digits.is_empty() || rest.first().is_some_and(|byte| !byte.is_ascii_whitespace()) {
        return None;
    }
    *text = rest.trim_ascii_start();
    let append = |index: usize, digit: &u8| {
        index.saturating_mul(10).saturating_add(usize::from(digit - b'0'))
    };
    Some(digits.iter().fold(0, append))
}
