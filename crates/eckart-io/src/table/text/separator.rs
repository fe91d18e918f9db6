//! Choosing the separator under which a text is most like a table of numbers.

use std::collections::BTreeMap;

use super::{Records, WHITESPACE};
use crate::table::cell::{Cell, Notation, Record, is_blank, is_comment};
use crate::table::{Decimal, ReadOptions};

/// In order of preference on a tie: a comma also occurs inside numbers. Spaces are last.
const CANDIDATES: [u8; 5] = [b'\t', b';', b',', b'|', WHITESPACE];
/// Cells looked at under each candidate, unless that is fewer than `MIN_RECORDS` rows.
const CELL_BUDGET: usize = 5000;
const MIN_RECORDS: usize = 4;

pub(crate) fn infer_separator(text: &[u8], options: &ReadOptions) -> u8 {
    let samples = CANDIDATES.map(|separator| (separator, sample(text, separator, options)));
    let best = |among: &[(u8, Vec<Record>)]| {
        let scored =
            among.iter().enumerate().rev().filter_map(|(index, (separator, sample))| {
                Some((index, score(sample, *separator)?))
            });
        scored.max_by_key(|&(_, score)| score).map(|(index, _)| index)
    };
    // Spaces would find more numbers in labels such as "Plot 1", so they come second.
    let marked = best(&samples[..samples.len() - 1]).filter(|&index| is_sound(&samples[index].1));
    // If nothing splits the lines, there is a single column.
    marked.or_else(|| best(&samples)).map_or(b'\t', |index| samples[index].0)
}

fn is_number(cell: &Cell<'_>) -> bool {
    Notation::new(Some(Decimal::Point), false, &[]).value(cell).is_numeric()
}

/// Whether most rows have numbers, those have one width, and no cell is several numbers unsplit.
fn is_sound(sample: &[Record]) -> bool {
    let is_unsplit = |cell: &Cell<'_>| {
        let words = cell.bytes().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        words.clone().count() > 1
            && words.map(Cell::text).all(|w| is_number(&w))
            && !is_number(cell)
    };
    let rows = || sample.iter().map(|row| &row.cells);
    let widths: Vec<usize> = rows().filter(|row| row.iter().any(is_number)).map(Vec::len).collect();
    2 * widths.len() >= sample.len()
        && widths.iter().all(|&width| width == widths[0])
        && !rows().flatten().any(is_unsplit)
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
    let digits = |cell: &Cell<'_>| cell.bytes().iter().filter(|b| b.is_ascii_digit()).count();
    let is_torn =
        |cell: &Cell<'_>| !is_number(cell) && cell.bytes().iter().any(|byte| b",;|".contains(byte));
    let torn_rows = sample.iter().filter(|row| row.cells.iter().any(is_torn));
    if separator == WHITESPACE && 2 * torn_rows.count() > sample.len() {
        return None; // Spaces inside the cells of a file with another separator.
    }
    let mut by_width = BTreeMap::new();
    for record in sample {
        let (explained, rows) = by_width.entry(record.cells.len()).or_insert((0, 0));
        *explained += record.cells.iter().filter(|cell| is_number(cell)).map(digits).sum::<usize>();
        *rows += 1;
    }
    let all_digits: usize = sample.iter().flat_map(|row| &row.cells).map(digits).sum();
    let (width, (explained, rows)) = by_width.into_iter().max_by_key(|&(_, score)| score)?;
    let percent = (100 * explained).div_ceil(all_digits.max(1));
    // Samples differ in length, so rows only count where there are no numbers to go by.
    (width > 1).then_some((percent, if percent == 0 { rows } else { 0 }))
}
