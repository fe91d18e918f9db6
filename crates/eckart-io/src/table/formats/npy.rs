//! NumPy's `.npy` arrays, in any order, byte order and real type, read a block at a time.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::{Format, Head, Opened, Pieces, pieces_of_rows, rows_per_piece};
use crate::table::batch::{Builder, Plan};
use crate::table::fault::Fault;
use crate::table::source::Source;

/// A plain array's header has about a hundred bytes, and its parser recurses on brackets.
const MAX_HEADER_BYTES: usize = 1024;
const MAX_BRACKETS: usize = 4;
/// A block in column order takes one read for each column, so it is made this tall...
const COLUMN_RUN: usize = 512;
/// ...if it then has no more cells than this.
const MAX_BLOCK_CELLS: usize = 1 << 21;

/// Appends the values of items in little-endian order.
type Widen = fn(&[u8], &mut Vec<f64>);

#[derive(Clone)]
struct Npy {
    source: Arc<Source>,
    data_start: u64,
    rows: usize,
    cols: usize,
    by_columns: bool,
    item_bytes: usize,
    big_endian: bool,
    widen: Widen,
    single: bool,
}

pub(super) fn open(mut source: Source) -> Result<Opened, Fault> {
    source.make_seekable()?;
    let (header, data_start) = read_header(&source.first_bytes(MAX_HEADER_BYTES)?)?;
    let (rows, cols) = match *header.shape() {
        [rows] => (rows, 1),
        [rows, cols] => (rows, cols),
        ref shape => {
            let axes = shape.len();
            return Err(format!("the array has {axes} dimensions; a table needs 1 or 2").into());
        }
    };
    let DType::Plain(item) = header.dtype() else {
        return Err(RECORDS.into());
    };
    let item_bytes = item.num_bytes().unwrap_or(0);
    let widen = widener(item.type_char(), item_bytes)
        .ok_or_else(|| format!("the array's type, {item}, is not a real number"))?;
    let promised = (u128::from(rows) * u128::from(cols)).saturating_mul(item_bytes as u128);
    let held = source.file()?.metadata()?.len() - data_start;
    if promised > held.into() {
        return Err(format!(
            "the file is cut short: its header promises {rows} × {cols} numbers, {promised} bytes, \
             and {held} follow"
        )
        .into());
    }
    let array = Npy {
        source: Arc::new(source),
        data_start,
        rows: rows as usize,
        cols: cols as usize,
        by_columns: header.order() == Order::Fortran,
        item_bytes,
        big_endian: item.endianness() == Endianness::Big,
        widen,
        single: item.type_char() == TypeChar::Float && item_bytes <= 4,
    };
    Ok(array.opened())
}

const RECORDS: &str = "the array holds records; save a plain array of numbers";

/// The header at the start of `bytes`, and its length.
fn read_header(bytes: &[u8]) -> Result<(NpyHeader, u64), Fault> {
    let length = match *bytes {
        [_, _, _, _, _, _, 1, _, a, b, ..] => 10 + u64::from(u16::from_le_bytes([a, b])),
        [_, _, _, _, _, _, _, _, a, b, c, d, ..] => {
            12 + u64::from(u32::from_le_bytes([a, b, c, d]))
        }
        _ => u64::MAX,
    };
    let header = bytes.get(..length as usize);
    let header = header.ok_or("the .npy header is cut short, or too long for a plain array")?;
    if header[10..].iter().filter(|byte| b"([{".contains(byte)).count() > MAX_BRACKETS {
        return Err(RECORDS.into());
    }
    // The parser multiplies the sides without a check.
    let sides = header[10..].split(|byte| !byte.is_ascii_digit());
    if sides.map(|digits| digits.len().saturating_sub(1)).sum::<usize>() > 15 {
        return Err("the header promises more numbers than any file holds".into());
    }
    match NpyHeader::from_reader(header) {
        Ok(header) => Ok((header, length)),
        Err(error) => {
            let reason = error.to_string();
            let reason = reason.lines().next().unwrap_or_default().escape_debug();
            Err(format!("the .npy header is damaged: {reason}").into())
        }
    }
}

fn widener(kind: TypeChar, bytes: usize) -> Option<Widen> {
    macro_rules! widen {
        ($convert:expr) => {
            |bytes, values| values.extend(bytes.as_chunks().0.iter().map(|&item| $convert(item)))
        };
    }
    Some(match (kind, bytes) {
        (TypeChar::Float, 16) => widen!(from_extended),
        (TypeChar::Float, 8) => widen!(f64::from_le_bytes),
        (TypeChar::Float, 4) => widen!(|item| f64::from(f32::from_le_bytes(item))),
        (TypeChar::Float, 2) => widen!(|item| half::f16::from_le_bytes(item).to_f64()),
        (TypeChar::Int, 8) => widen!(|item| i64::from_le_bytes(item) as f64),
        (TypeChar::Int, 4) => widen!(|item| f64::from(i32::from_le_bytes(item))),
        (TypeChar::Int, 2) => widen!(|item| f64::from(i16::from_le_bytes(item))),
        (TypeChar::Int, 1) => widen!(|item| f64::from(i8::from_le_bytes(item))),
        (TypeChar::Uint, 8) => widen!(|item| u64::from_le_bytes(item) as f64),
        (TypeChar::Uint, 4) => widen!(|item| f64::from(u32::from_le_bytes(item))),
        (TypeChar::Uint, 2) => widen!(|item| f64::from(u16::from_le_bytes(item))),
        (TypeChar::Uint | TypeChar::Bool, 1) => widen!(|item| f64::from(u8::from_le_bytes(item))),
        _ => return None,
    })
}

/// NumPy's `longdouble` is this machine's own: 80 bits and padding on x86, binary128 elsewhere.
fn from_extended(item: [u8; 16]) -> f64 {
    let bits = u128::from_le_bytes(item);
    let (top, significand) = if cfg!(any(target_arch = "x86", target_arch = "x86_64")) {
        ((bits >> 64) as u16, bits << 64)
    } else {
        ((bits >> 112) as u16, 1 << 127 | bits << 16 >> 1)
    };
    let size = match i32::from(top & 0x7fff) {
        0 => 0.0,
        0x7fff if significand << 1 == 0 => f64::INFINITY,
        0x7fff => f64::NAN,
        exponent => significand as f64 * 2f64.powi(-127) * f64::from(exponent - 16383).exp2(),
    };
    if top >> 15 == 1 { -size } else { size }
}

impl Npy {
    fn opened(self) -> Opened {
        let (width, single) = (self.cols, self.single);
        Opened::new(self, Head::Numbers { width, single })
    }

    /// The bytes of some rows, in the file's order.
    fn read(&self, file: &mut File, rows: &Range<usize>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; rows.len() * self.cols * self.item_bytes];
        let (runs, first) = match self.by_columns {
            true => (self.cols, rows.start),
            false => (1, rows.start * self.cols),
        };
        let run_bytes = bytes.len() / runs;
        for (column, run) in bytes.chunks_exact_mut(run_bytes).enumerate() {
            let item = (first + column * self.rows) as u64;
            file.seek(SeekFrom::Start(self.data_start + item * self.item_bytes as u64))?;
            file.read_exact(run)?;
        }
        Ok(bytes)
    }

    fn push(
        &self,
        rows: Range<usize>,
        mut bytes: Vec<u8>,
        builder: &mut Builder<'_>,
    ) -> Result<(), Fault> {
        if self.big_endian {
            bytes.chunks_exact_mut(self.item_bytes).for_each(<[u8]>::reverse);
        }
        let (mut values, mut gathered) = (Vec::new(), Vec::new());
        (self.widen)(&bytes, &mut values);
        builder.reserve(rows.len());
        for (offset, row) in rows.clone().enumerate() {
            let numbers = if self.by_columns {
                gathered.clear();
                gathered.extend(values[offset..].iter().step_by(rows.len()));
                &gathered[..]
            } else {
                &values[offset * self.cols..][..self.cols]
            };
            builder.push_numbers(row as u64 + 1, numbers)?;
        }
        Ok(())
    }
}

impl Format for Npy {
    fn pieces<'a>(&'a self, plan: &'a Plan<'a>) -> Result<Pieces<'a>, Fault> {
        let mut file = self.source.file()?;
        let mut rows_each = rows_per_piece(self.cols);
        if self.by_columns {
            rows_each = rows_each.max(COLUMN_RUN.min(MAX_BLOCK_CELLS / self.cols));
        }
        Ok(pieces_of_rows(plan, self.rows, rows_each, move |rows| {
            let bytes = self.read(&mut file, &rows)?;
            Ok(Box::new(move |builder| self.push(rows, bytes, builder)))
        }))
    }

    fn transposed(&mut self) -> Option<Opened> {
        let flipped =
            Self { rows: self.cols, cols: self.rows, by_columns: !self.by_columns, ..self.clone() };
        Some(flipped.opened())
    }
}
