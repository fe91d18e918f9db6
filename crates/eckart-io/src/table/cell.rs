//! Cells as a file gives them, and what they mean.

use std::borrow::Cow;

use super::Decimal;

/// Mean "no value" in any column, in any letter case.
const MISSING: &[&str] = &[
    "", "na", "n/a", "n.a.", "nan", "-nan", "null", "<na>", "\\n", "?", ".", "#n/a", "#na",
    "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
];
/// Mean "no value" among numbers, but can be real levels of a category.
const MISSING_AMONG_NUMBERS: &[&str] = &["none", "nil", "missing", "–", "—"];

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Cell<'a> {
    /// Without surrounding ASCII space.
    Text(Cow<'a, [u8]>),
    Number(f64),
}

impl<'a> Cell<'a> {
    pub(crate) const EMPTY: Cell<'static> = Cell::Text(Cow::Borrowed(b""));

    pub(crate) fn text(bytes: &'a [u8]) -> Self {
        Self::Text(Cow::Borrowed(bytes.trim_ascii()))
    }

    pub(crate) fn owned(text: impl ToString) -> Cell<'static> {
        Cell::text(text.to_string().as_bytes()).to_static()
    }

    pub(crate) fn to_static(&self) -> Cell<'static> {
        match self {
            Self::Text(bytes) => Cell::Text(Cow::Owned(bytes.to_vec())),
            Self::Number(number) => Cell::Number(*number),
        }
    }

    /// The text of the cell; empty for a stored number.
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(bytes) => bytes,
            Self::Number(_) => b"",
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self::Text(bytes) if bytes.is_empty())
    }

    pub(crate) fn to_text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(bytes) => String::from_utf8_lossy(bytes),
            Self::Number(number) if number.is_nan() => "".into(),
            Self::Number(number) => number.to_string().into(),
        }
    }
}

/// One row of the sample from which a table's layout is learned.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Record {
    pub(crate) line: u64,
    pub(crate) cells: Vec<Cell<'static>>,
    /// How many cells stood in quotes.
    pub(crate) quoted: usize,
}

impl Record {
    pub(crate) fn new(line: u64, cells: &[Cell<'_>]) -> Self {
        let cells = cells.iter().map(Cell::to_static).collect();
        Self { line, cells, quoted: 0 }
    }
}

pub(crate) fn is_blank(cells: &[Cell<'_>]) -> bool {
    cells.iter().all(Cell::is_empty)
}

/// Whether a row starts like a comment or a Markdown code fence.
pub(crate) fn is_comment(cells: &[Cell<'_>]) -> bool {
    let first = cells.first().map_or(&[][..], Cell::bytes);
    (first.starts_with(b"#") && !is_listed(first, MISSING)) || first.starts_with(b"```")
}

/// Whether a row starts like the totals that spreadsheets put below the data.
pub(crate) fn is_totals(cells: &[Cell<'_>]) -> bool {
    let first = cells.iter().find(|cell| !cell.is_empty());
    first.is_some_and(|cell| is_listed(cell.bytes(), &["total", "totals", "grand total", "sum"]))
}

pub(crate) fn is_missing_text(text: &[u8], na: &[String]) -> bool {
    is_listed(text, MISSING) || na.iter().any(|word| word.trim().as_bytes() == text)
}

fn is_listed(text: &[u8], list: &[&str]) -> bool {
    list.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(text))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Value {
    Missing,
    Number(f64),
    /// A number whose decimal mark is in doubt, or is not the file's.
    Unclear,
    Word,
}

impl Value {
    pub(crate) fn is_numeric(self) -> bool {
        matches!(self, Self::Number(_) | Self::Unclear)
    }
}

/// How one file writes numbers and missing values.
#[derive(Debug, Clone, Default)]
pub(crate) struct Notation {
    /// `None` while the sample has shown no fraction that settles it.
    decimal: Option<Decimal>,
    /// The mark with which a plain number is read without a second thought.
    plain: Option<Decimal>,
    na_words: Vec<String>,
    na_numbers: Vec<f64>,
}

impl Notation {
    /// `semicolons` are the habit of countries that write 1.234 for a thousand and more.
    pub(crate) fn new(decimal: Option<Decimal>, semicolons: bool, na: &[String]) -> Self {
        Self {
            decimal,
            plain: decimal.or((!semicolons).then_some(Decimal::Point)),
            na_words: na.to_vec(),
            na_numbers: na.iter().filter_map(|w| w.trim().parse().ok()).collect(),
        }
    }

    /// The mark that most of the sample's fractions can only be read with.
    pub(crate) fn infer_decimal(sample: &[Record], commas_separate: bool) -> Option<Decimal> {
        let (mut points, mut commas) = (0, 0);
        let cells = sample.iter().flat_map(|record| &record.cells);
        for text in cells.map(Cell::to_text) {
            if text.contains(['.', ',']) {
                match (Decimal::Point.parse(&text), Decimal::Comma.parse(&text)) {
                    (Some(_), None) => points += 1,
                    (None, Some(_)) => commas += 1,
                    _ => {}
                }
            }
            /// Evidence enough; the rest of the file is still checked against the choice.
            const SETTLED: usize = 200;
            if points + commas == SETTLED {
                break;
            }
        }
        if commas > points && !(commas_separate && points > 0) {
            Some(Decimal::Comma)
        } else {
            (points > 0).then_some(Decimal::Point)
        }
    }

    pub(crate) fn reads_plain_points(&self) -> bool {
        self.plain == Some(Decimal::Point)
    }

    pub(crate) fn has_na_numbers(&self) -> bool {
        !self.na_numbers.is_empty()
    }

    #[inline]
    pub(crate) fn value(&self, cell: &Cell<'_>) -> Value {
        let value = match cell {
            Cell::Number(number) => Value::Number(*number),
            Cell::Text(text) => match self.plain.and_then(|mark| mark.parse_plain(text)) {
                Some(number) => Value::Number(number),
                None => self.unusual_value(text),
            },
        };
        match value {
            Value::Number(x) if x.is_nan() || self.na_numbers.contains(&x) => Value::Missing,
            other => other,
        }
    }

    fn unusual_value(&self, text: &[u8]) -> Value {
        let filler = |mark| text.iter().all(|&byte| byte == mark);
        if is_missing_text(text, &self.na_words)
            || is_listed(text, MISSING_AMONG_NUMBERS)
            || [b'*', b'-', b'.'].into_iter().any(filler)
        {
            return Value::Missing;
        }
        let (true, Ok(text)) = (text.iter().any(u8::is_ascii_digit), str::from_utf8(text)) else {
            return Value::Word;
        };
        let mark = self.decimal.unwrap_or(Decimal::Point);
        match (mark.parse(text), mark.other().parse(text), self.decimal) {
            (None, None, _) => Value::Word,
            (Some(x), _, Some(_)) | (Some(x), None, None) | (None, Some(x), None) => {
                Value::Number(x)
            }
            (Some(x), Some(y), None) if x == y => Value::Number(x),
            _ => Value::Unclear,
        }
    }
}
