//! What a column holds, as far as a sample can tell.

use std::collections::HashSet;

use super::cell::{Cell, Notation, Value};

/// So many different words are no slip of the hand...
const MANY_WORDS: usize = 10;
/// ...if they also fill one cell in this many.
const WORD_SHARE: usize = 10;

/// What a column holds. When files disagree, the later kind in this list wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// No value in any row.
    Empty,
    /// Names, codes, dates or categories.
    Text,
    /// Numbers; a word among them is an error.
    Number,
}

/// A column of a [`Table`](super::Table).
#[derive(Debug, Clone)]
pub struct Column {
    /// The name in the header, or `x1`, `x2`… by position.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// Whether the file stores it in single precision or less.
    pub single_precision: bool,
    /// For text, what the first rows hold.
    pub words: Option<Box<Words>>,
}

/// The first rows of a text column.
#[derive(Debug, Clone)]
pub struct Words {
    /// The first value that is not a number.
    pub example: String,
    /// How many different values there are.
    pub distinct: usize,
    /// Whether no value is repeated, as in a column of row labels.
    pub unique: bool,
    /// Whether the words are so many that numbers among them are only more codes.
    pub(crate) varied: bool,
}

impl Column {
    pub(crate) fn numeric(name: String, single_precision: bool) -> Self {
        Self { name, kind: Kind::Number, single_precision, words: None }
    }

    /// Judges a column by its first cells. In doubt it is numeric, so that a stray word is met
    /// with an error instead of costing the column.
    pub(crate) fn infer<'a>(
        name: String,
        cells: impl Iterator<Item = &'a Cell<'a>> + Clone,
        notation: &Notation,
    ) -> Self {
        let (mut words, mut numbers) = (Vec::new(), Vec::new());
        for cell in cells {
            match notation.value(cell) {
                Value::Missing => {}
                Value::Word => words.push(cell),
                Value::Number(_) | Value::Unclear => numbers.push(cell),
            }
        }
        let mut column = Self::numeric(name, false);
        let Some(example) = words.first() else {
            column.kind = if numbers.is_empty() { Kind::Empty } else { Kind::Number };
            return column;
        };
        let distinct = |cells: &[&Cell<'_>]| {
            let texts: HashSet<_> = cells.iter().map(|cell| cell.to_text()).collect();
            texts.len()
        };
        let (distinct_words, distinct_numbers) = (distinct(&words), distinct(&numbers));
        let filled = words.len() + numbers.len();
        let varied = distinct_words >= MANY_WORDS && words.len() * WORD_SHARE >= filled;
        if varied || (words.len() > numbers.len() && distinct_words > distinct_numbers) {
            column.kind = Kind::Text;
            column.words = Some(Box::new(Words {
                example: example.to_text().into_owned(),
                distinct: distinct_words + distinct_numbers,
                unique: distinct_words + distinct_numbers == filled,
                varied,
            }));
        }
        column
    }
}

/// What a pass has met in a column that it did not read as numbers.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tally {
    pub(crate) numbers: u64,
    pub(crate) words: u64,
    /// The file's index among the parts, the line and the word.
    pub(crate) first_word: Option<(usize, u64, String)>,
}

impl Tally {
    pub(crate) fn add(&mut self, later: Self) {
        self.numbers += later.numbers;
        self.words += later.words;
        self.first_word = self.first_word.take().or(later.first_word);
    }
}
