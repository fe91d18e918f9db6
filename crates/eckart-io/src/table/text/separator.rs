//! Choosing the separator under which a text is most like a table of numbers.

use std::collections::BTreeMap;

use super::{Records, WHITESPACE};
use crate::table::cell::{Cell, Notation, Record, is_blank, is_comment};
use crate::table::{Decimal, ReadOptions};

/// In order of preference on a tie: a comma or a space also occurs inside cells.
const CANDIDATES: [u8; 5] = [b'\t', b';', b',', b'|', WHITESPACE];
/// Cells looked at under each candidate, unless that is fewer than `MIN_RECORDS` rows.
const CELL_BUDGET: usize = 5000;
const MIN_RECORDS: usize = 4;

pub(crate) fn infer_separator(text: &[u8], options: &ReadOptions) -> u8 {
    let scored = CANDIDATES.into_iter().rev().filter_map(|separator| {
        let sample = sample(text, separator, options);
        Some((separator, score(&sample, separator)?))
    });
    // Nothing splits the lines, or only spaces inside text do: a single column.
    let best = scored.max_by_key(|&(_, score)| score);
    best.map_or(b'\t', |(separator, _)| separator)
}

fn sample(text: &[u8], separator: u8, options: &ReadOptions) -> Vec<Record> {
    let (mut cells, mut sample) = (0, Vec::new());
    for record in Records::new(text, separator, 1) {
        if cells > CELL_BUDGET && sample.len() >= MIN_RECORDS {
            break;
        }
        if !(options.skips(record.line) || is_blank(&record.cells) || is_comment(&record.cells)) {
            // Long unsplit lines use up the budget too.
            let bytes: usize = record.cells.iter().map(|cell| cell.bytes().len()).sum();
            cells += record.cells.len().max(bytes / 16);
            sample.push(record);
        }
    }
    sample
}

/// Among the rows of the best width: the share of the digits that lie in numbers, then the rows.
fn score(sample: &[Record], separator: u8) -> Option<(usize, usize)> {
    let notation = Notation::new(Some(Decimal::Point), false, &[]);
    let is_number = |cell: &&Cell<'_>| notation.value(cell).is_numeric();
    let digits = |cell: &Cell<'_>| cell.bytes().iter().filter(|b| b.is_ascii_digit()).count();
    let is_torn = |cell: &Cell<'_>| {
        !is_number(&cell) && cell.bytes().iter().any(|byte| b",;|".contains(byte))
    };
    let torn_rows = sample.iter().filter(|row| row.cells.iter().any(is_torn));
    if separator == WHITESPACE && 2 * torn_rows.count() > sample.len() {
        return None; // Spaces inside the cells of a file with another separator.
    }
    let mut by_width = BTreeMap::new();
    for record in sample {
        let (explained, rows) = by_width.entry(record.cells.len()).or_insert((0, 0));
        *explained += record.cells.iter().filter(is_number).map(digits).sum::<usize>();
        *rows += 1;
    }
    let all_digits: usize = sample.iter().flat_map(|row| &row.cells).map(digits).sum();
    let (width, (explained, rows)) = by_width.into_iter().max_by_key(|&(_, score)| score)?;
    let percent = (100 * explained).div_ceil(all_digits.max(1));
    // Samples differ in length, so rows only count where there are no numbers to go by.
    (width > 1).then_some((percent, if percent == 0 { rows } else { 0 }))
}
