//! Cutting text into chunks of whole records, which threads can parse apart.

use std::io::Read;

use memchr::{memchr, memchr_iter, memchr2, memrchr2};

use crate::table::fault::Fault;

/// A chunk and the numbers parsed from it stay in a core's cache.
pub(crate) const CHUNK_BYTES: usize = 1 << 19;
/// Room for five million numbers at full precision.
const MAX_LINE_BYTES: usize = 1 << 27;

pub(crate) struct Chunk {
    pub(crate) text: Vec<u8>,
    pub(crate) first_line: u64,
    pub(crate) is_last: bool,
}

pub(crate) struct Chunks<R> {
    /// `None` after the end or a failure.
    reader: Option<R>,
    /// After this byte a quote opens a cell; `None` for text without quoting.
    separator: Option<u8>,
    chunk_bytes: usize,
    /// The start of a record that the last read did not finish.
    carry: Vec<u8>,
    line: u64,
}

impl<R: Read> Chunks<R> {
    pub(crate) fn new(
        reader: R,
        separator: Option<u8>,
        first_line: u64,
        chunk_bytes: usize,
    ) -> Self {
        Self { reader: Some(reader), separator, chunk_bytes, carry: Vec::new(), line: first_line }
    }

    fn read(&mut self, mut reader: R) -> Result<Chunk, Fault> {
        let mut text = std::mem::take(&mut self.carry);
        let is_last = loop {
            // Doubling keeps the rescans of a long record linear.
            let wanted = self.chunk_bytes.max(text.len());
            text.reserve_exact(wanted);
            let ended = (&mut reader).take(wanted as u64).read_to_end(&mut text)? < wanted;
            let scan = scan(&text, self.separator);
            let too_long = text.len() > MAX_LINE_BYTES;
            match (scan.end, scan.open_quote) {
                (_, None) if ended => break true,
                (Some(end), _) => {
                    self.carry = text.split_off(end);
                    self.reader = Some(reader);
                    break false;
                }
                (None, Some(_)) if ended || too_long || scan.misquoted => {
                    let line = self.line;
                    return Err(
                        format!("line {line} opens a quote (\") and never closes it").into()
                    );
                }
                (None, None) if too_long => {
                    let (line, limit) = (self.line, MAX_LINE_BYTES >> 20);
                    return Err(format!("line {line} is longer than the limit, {limit} MiB").into());
                }
                (None, _) => {}
            }
        };
        let first_line = self.line;
        self.line += count_lines(&text);
        Ok(Chunk { text, first_line, is_last })
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = Result<Chunk, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        let reader = self.reader.take()?;
        Some(self.read(reader))
    }
}

/// Counts line ends: LF, CRLF or CR.
pub(crate) fn count_lines(text: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}

#[derive(Default)]
struct Scan {
    /// Just after the last whole record.
    end: Option<usize>,
    /// A quote that the text does not close.
    open_quote: Option<usize>,
    /// More text cannot close it: it ran over lines into the opening quote of another cell.
    misquoted: bool,
}

/// Finds the last line end outside quotes in `text`, which starts at a record.
fn scan(text: &[u8], separator: Option<u8>) -> Scan {
    let is_boundary = |byte: u8| Some(byte) == separator || byte == b'\n' || byte == b'\r';
    // A final CR may be half of a CRLF.
    let text = text.strip_suffix(b"\r").unwrap_or(text);
    let mut scan = Scan::default();
    let mut at = 0;
    loop {
        let quote = separator.and_then(|_| memchr(b'"', &text[at..]));
        let quote = quote.map(|offset| at + offset);
        if let Some(offset) = memrchr2(b'\n', b'\r', &text[at..quote.unwrap_or(text.len())]) {
            scan.end = Some(at + offset + 1);
        }
        let Some(quote) = quote else { return scan };
        at = quote + 1;
        if quote > 0 && !is_boundary(text[quote - 1]) {
            continue; // An inch mark or the like, inside a cell.
        }
        let length = quoted_length(&text[at..]);
        scan.misquoted = length.is_some_and(|length| {
            let follower = text.get(at + length);
            follower.is_some_and(|&byte| !is_boundary(byte) && byte != b' ')
                && memchr2(b'\n', b'\r', &text[at..at + length]).is_some()
        });
        match length {
            Some(length) if !scan.misquoted => at += length,
            _ => {
                scan.open_quote = Some(quote);
                return scan;
            }
        }
    }
}

/// The bytes up to and including the closing quote; a doubled quote does not close.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr(b'"', &text[at..])? + 1;
        if text.get(at) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::Records;
    use super::*;
    use crate::table::cell::Record;

    fn records(text: &str, chunk_bytes: usize) -> Option<Vec<Record>> {
        let chunks = Chunks::new(text.as_bytes(), Some(b','), 1, chunk_bytes);
        let mut all = Vec::new();
        for chunk in chunks {
            let chunk = chunk.ok()?;
            all.extend(Records::new(&chunk.text, b',', chunk.first_line));
        }
        Some(all)
    }

    proptest! {
        #![proptest_config(Config {
            cases: 3000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn the_cuts_change_no_record(text in "[a1,,\"\n\n\r ]{0,40}", chunk_bytes in 1..12usize) {
            prop_assert_eq!(records(&text, chunk_bytes), records(&text, 100));
        }
    }
}
