//! The file formats, each of which hands out its rows in pieces that threads can read apart.

mod delimited;
pub(super) mod grid;
mod market;
mod npy;
mod parquet;
mod sheet;
pub(super) mod sparse;

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::batch::{Builder, Plan};
use super::cell::Record;
use super::fault::Fault;
use super::source::Source;
use super::{Column, ReadOptions, SparseMatrix};

/// Cells in a piece of a binary format: about what a chunk of text holds.
const PIECE_CELLS: usize = 1 << 16;
/// The layout and the columns' kinds are learned from this many rows...
const SAMPLE_ROWS: usize = 2000;
/// ...or this many cells, whichever comes first.
const SAMPLE_CELLS: usize = 1 << 20;

/// The first bytes of files that are tables to their owners, but not to us.
const FOREIGN: [(&[u8], &str); 7] = [
    (b"\xd0\xcf\x11\xe0", "an .xls or password-protected workbook; save it as plain .xlsx"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through `zstd -dc` to `-`"),
    (b"\xfd7zXZ", "compressed with xz; pipe it through `xz -dc` to `-`"),
    (b"BZh9", "compressed with bzip2; pipe it through `bzip2 -dc` to `-`"),
    (b"\x89HDF", "HDF5; export it as .npy, Matrix Market, Parquet or CSV"),
    (b"ARROW1", "an Arrow file; export it as Parquet or CSV"),
    (b"\x89PNG", "an image, not a table"),
];

pub(crate) trait Format: Send + Sync {
    /// Starts a pass.
    fn pieces<'a>(&'a self, plan: &'a Plan<'a>) -> Result<Pieces<'a>, Fault>;

    /// What messages call the place of a record.
    fn unit(&self) -> &'static str {
        "row"
    }

    /// Prepares for more than one pass.
    fn keep(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn sparse(&self) -> Option<&Arc<SparseMatrix>> {
        None
    }

    /// Gives up the file to a reader of its transpose, if that takes no copy.
    fn transposed(&mut self) -> Option<Opened> {
        None
    }
}

pub(crate) type Pieces<'a> = Box<dyn Iterator<Item = Result<Piece<'a>, Fault>> + Send + 'a>;
type Fill<'a> = Box<dyn FnOnce(&mut Builder<'_>) -> Result<(), Fault> + Send + 'a>;

/// Some consecutive rows, not yet parsed.
pub(crate) struct Piece<'a> {
    pub(crate) fill: Fill<'a>,
    /// The share of the file up to here.
    pub(crate) share: Option<f64>,
    pub(crate) ends_file: bool,
}

pub(crate) struct Opened {
    pub(crate) format: Box<dyn Format>,
    pub(crate) head: Head,
    pub(crate) notes: Vec<String>,
}

impl Opened {
    fn new(format: impl Format + 'static, head: Head) -> Self {
        Self { format: Box::new(format), head, notes: Vec::new() }
    }
}

/// What a format knows of its columns.
pub(crate) enum Head {
    Numbers { width: usize, single: bool },
    Known { columns: Vec<Column>, labels: Option<usize> },
    Cells(Sample),
}

/// The first rows of a file.
pub(crate) struct Sample {
    pub(crate) records: Vec<Record>,
    pub(crate) is_whole: bool,
    pub(crate) separator: Option<u8>,
    /// Names, and whether the column is single precision, if the file keeps them apart from rows.
    pub(crate) schema: Option<Vec<(String, bool)>>,
}

impl Sample {
    fn of(records: impl Iterator<Item = Record>, options: &ReadOptions) -> Self {
        let mut records = records
            .filter(|record| !options.skips(record.line) && !super::cell::is_blank(&record.cells));
        let (mut taken, mut cells) = (Vec::new(), 0);
        // However wide, a title, a header and some data are needed.
        while (taken.len() < SAMPLE_ROWS && cells < SAMPLE_CELLS) || taken.len() < 4 {
            let Some(record) = records.next() else { break };
            cells += record.cells.len();
            taken.push(record);
        }
        Self { records: taken, is_whole: records.next().is_none(), separator: None, schema: None }
    }
}

/// Opens a file in the format that its first bytes show; its name does not matter.
pub(crate) fn open(path: &Path, options: &ReadOptions) -> Result<Opened, Fault> {
    let mut source = Source::open(path)?;
    let magic = source.first_bytes(32)?;
    if let Some((_, what)) = FOREIGN.iter().find(|(start, _)| magic.starts_with(start)) {
        return Err(format!("the file is {what}").into());
    }
    if magic.starts_with(b"\x93NUMPY") {
        npy::open(source)
    } else if magic.starts_with(b"PK\x03\x04") {
        sheet::open(source, options)
    } else if is_parquet(&magic) {
        parquet::open(source, options)
    } else if market::is_announced_by(&magic, options) {
        market::open(&source, options)
    } else {
        delimited::open(source, options)
    }
}

/// A text table could start with the same four letters, but not with Parquet's next byte.
fn is_parquet(magic: &[u8]) -> bool {
    let next = magic.strip_prefix(b"PAR1").and_then(<[u8]>::first);
    next.is_some_and(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

/// Pieces of a format that knows its number of rows: `read` fetches what a range of them needs.
fn pieces_of_rows<'a>(
    plan: &Plan<'_>,
    rows: usize,
    rows_each: usize,
    mut read: impl FnMut(Range<usize>) -> Result<Fill<'a>, Fault> + Send + 'a,
) -> Pieces<'a> {
    let rows_each = plan.shrink(rows_each);
    Box::new((0..rows).step_by(rows_each).map(move |start| {
        let end = rows.min(start + rows_each);
        Ok(Piece {
            fill: read(start..end)?,
            share: Some(end as f64 / rows as f64),
            ends_file: end == rows,
        })
    }))
}

fn rows_per_piece(width: usize) -> usize {
    PIECE_CELLS.div_ceil(width.max(1))
}
