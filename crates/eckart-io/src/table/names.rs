//! Column names: making them from a header, and finding the one that a user means.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::cell::Cell;
use super::{Column, quoted};

/// Jaro-Winkler similarity from which a name is worth suggesting.
const SIMILAR: f64 = 0.75;
/// Names that a message lists.
const LISTED: usize = 12;

pub(crate) fn positional_name(index: usize) -> String {
    format!("x{}", index + 1)
}

/// A header cell on one line, without characters that could command a terminal.
pub(crate) fn clean_name(cell: &Cell<'_>) -> String {
    let text = cell.to_text();
    let words = text.split(char::is_control).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").trim().nfc().collect()
}

/// Renames repeats to `name_2`, `name_3`… and returns the new names.
pub(crate) fn make_unique(columns: &mut [Column]) -> Vec<String> {
    let taken: HashSet<String> = columns.iter().map(|column| column.name.clone()).collect();
    let mut suffixes: HashMap<String, usize> = HashMap::new();
    let mut renamed = Vec::new();
    for column in columns {
        let Some(suffix) = suffixes.get_mut(&column.name) else {
            suffixes.insert(column.name.clone(), 1);
            continue;
        };
        let stem = column.name.clone();
        while taken.contains(&column.name) {
            *suffix += 1;
            column.name = format!("{stem}_{suffix}");
        }
        renamed.push(column.name.clone());
    }
    renamed
}

/// Some names in quotes, for a message.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    abridged(names.into_iter().map(quoted))
}

/// The first items with commas between, and how many more there are.
pub fn abridged(mut items: impl Iterator<Item = String>) -> String {
    let list: Vec<String> = items.by_ref().take(LISTED).collect();
    match items.count() {
        0 => list.join(", "),
        more => format!("{} and {more} more", list.join(", ")),
    }
}

/// Looks up columns by name: exactly, or else whatever the letter case and word spacing.
pub struct Names<'a> {
    columns: &'a [Column],
    exact: HashMap<&'a str, usize>,
    /// `None` where several columns fold to the same key.
    folded: std::cell::OnceCell<HashMap<String, Option<usize>>>,
}

impl<'a> Names<'a> {
    pub(crate) fn new(columns: &'a [Column]) -> Self {
        let names = columns.iter().map(|column| column.name.as_str());
        Self { columns, exact: names.zip(0..).collect(), folded: std::cell::OnceCell::new() }
    }

    /// The index of the column called `name`.
    pub fn get(&self, name: &str) -> Option<usize> {
        let folded = || {
            let mut keys = HashMap::new();
            for (index, column) in self.columns.iter().enumerate() {
                let entry = keys.entry(fold(&column.name));
                entry.and_modify(|slot| *slot = None).or_insert(Some(index));
            }
            keys
        };
        let exact = self.exact.get(name).copied();
        exact.or_else(|| *self.folded.get_or_init(folded).get(&fold(name))?)
    }

    /// The column whose name is most like `name`, if any is close.
    pub fn suggest(&self, name: &str) -> Option<&'a str> {
        let wanted = fold(name);
        let similarity = |column: &Column| strsim::jaro_winkler(&wanted, &fold(&column.name));
        let scored = self.columns.iter().rev().map(|c| (similarity(c), c));
        let (score, column) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (score >= SIMILAR).then_some(&column.name)
    }
}

fn fold(name: &str) -> String {
    let letters: String = name.nfkc().flat_map(char::to_lowercase).collect();
    let words = letters.split(|c: char| c == '_' || c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
