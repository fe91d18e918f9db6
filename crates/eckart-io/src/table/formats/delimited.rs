//! CSV, TSV and whitespace tables.

use std::io::{self, Read};

use super::{Format, Head, Opened, Piece, Pieces, Sample};
use crate::table::batch::{Builder, Plan};
use crate::table::fault::Fault;
use crate::table::source::Source;
use crate::table::text::{
    CHUNK_BYTES, Chunk, Chunks, Records, count_lines, decoded, infer_separator,
};
use crate::table::{Kind, ReadOptions};

/// The sample is cut from at least this much text...
const HEAD_BYTES: usize = 1 << 18;
/// ...and from more, up to this, until it has `HEAD_LINES` lines that are not skipped.
const MAX_HEAD_BYTES: usize = 1 << 28;
const HEAD_LINES: u64 = 16;

struct Delimited {
    source: Source,
    separator: u8,
    options: ReadOptions,
}

pub(super) fn open(mut source: Source, options: &ReadOptions) -> Result<Opened, Fault> {
    let (head, is_whole) = read_head(&mut source, options)?;
    // A stray NUL may pad a cell; a text table has no more than that.
    if 8 * memchr::memchr_iter(0, &head).count() > head.len() {
        return Err(
            "the file is not a text table; if it is UTF-16, pass --encoding utf-16le".into()
        );
    }
    let separator = (options.separator).unwrap_or_else(|| infer_separator(&head, options));
    let mut sample = Sample::of(Records::new(&head, separator, 1), options);
    sample.is_whole &= is_whole;
    sample.separator = Some(separator);
    if is_whole {
        // An unclosed quote explains more than the strange layout that it would cause.
        Chunks::new(&head[..], Some(separator), 1, CHUNK_BYTES)
            .try_for_each(|chunk| chunk.map(drop))?;
    }
    let format = Delimited { source, separator, options: options.clone() };
    Ok(Opened::new(format, Head::Cells(sample)))
}

/// The first whole lines, and whether they are the whole file.
fn read_head(source: &mut Source, options: &ReadOptions) -> Result<(Vec<u8>, bool), Fault> {
    let mut reader = decoded(source.preview()?, options);
    let mut head = Vec::new();
    loop {
        let wanted = HEAD_BYTES.max(head.len());
        if (&mut reader).take(wanted as u64).read_to_end(&mut head)? < wanted {
            return Ok((head, true));
        }
        let mut lines = (1..=count_lines(&head)).filter(|&line| !options.skips(line));
        if lines.nth(HEAD_LINES as usize).is_some() || head.len() >= MAX_HEAD_BYTES {
            let end = memchr::memrchr2(b'\n', b'\r', &head);
            head.truncate(end.ok_or("line 1 is longer than the limit, 128 MiB")?);
            return Ok((head, false));
        }
    }
}

impl Format for Delimited {
    fn pieces<'a>(&'a self, plan: &'a Plan<'a>) -> Result<Pieces<'a>, Fault> {
        let (reader, gauge) = self.source.pass()?;
        let chunks = Chunks::new(
            decoded(reader, &self.options),
            Some(self.separator),
            1,
            plan.shrink(CHUNK_BYTES),
        );
        Ok(Box::new(chunks.map(move |chunk| {
            let chunk = chunk?;
            Ok(Piece {
                share: gauge.fraction(),
                ends_file: chunk.is_last,
                fill: Box::new(move |builder| self.parse(&chunk, builder)),
            })
        })))
    }

    fn unit(&self) -> &'static str {
        "line"
    }

    fn keep(&mut self) -> io::Result<()> {
        self.source.keep()
    }
}

impl Delimited {
    fn parse(&self, chunk: &Chunk, builder: &mut Builder<'_>) -> Result<(), Fault> {
        let part = builder.plan.part;
        let all_numbers = builder.plan.wants_only_numbers()
            && part.notation.reads_plain_points()
            && part.columns.iter().all(|column| column.kind == Kind::Number);
        // Blank lines hold nothing, and a cell takes at least its separator.
        let lines = count_lines(&chunk.text) as usize;
        builder.reserve(lines.min(chunk.text.len() / part.width) + 1);
        let mut records = Records::new(&chunk.text, self.separator, chunk.first_line);
        let mut row = vec![0.0; part.width];
        loop {
            if all_numbers && let Some(line) = records.next_numbers(&mut row) {
                builder.push_numbers(line, &row)?;
            } else {
                match records.next_cells(|line, cells| builder.push_cells(line, cells)) {
                    Some(outcome) => outcome?,
                    None => return Ok(()),
                }
            }
        }
    }
}
