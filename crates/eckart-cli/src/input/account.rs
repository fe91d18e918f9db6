//! Accounting for every row and column: which were used, which were not, and why.

use std::collections::BTreeMap;

use eckart_io::model::Coding;
use eckart_io::table::{Kind, abridged, listed, quoted};
use serde::Serialize;

use super::args::Missing;
use super::{Block, Dataset};
use crate::failure::Failure;
use crate::output::text::counted;

/// What a pass met.
#[derive(Debug, Default)]
pub(super) struct Counts {
    pub(super) read: u64,
    pub(super) used: u64,
    weight: f64,
    /// Missing cells in each column that was read.
    missing: Vec<(String, u64)>,
}

impl Counts {
    pub(super) fn new(names: &[String]) -> Self {
        Self { missing: names.iter().map(|name| (name.clone(), 0)).collect(), ..Self::default() }
    }

    pub(super) fn add(&mut self, block: &Block) {
        let used = block.features.rows();
        self.read += block.kept.len() as u64;
        self.used += used as u64;
        self.weight += block.weights.as_ref().map_or(used as f64, |w| w.iter().sum());
        for ((_, total), count) in self.missing.iter_mut().zip(&block.missing) {
            *total += count;
        }
    }

    /// The columns with missing cells, the worst first.
    fn gaps(&self) -> String {
        let mut gaps: Vec<_> = self.missing.iter().filter(|(_, count)| *count > 0).collect();
        gaps.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        abridged(gaps.iter().map(|(name, count)| format!("{} ({count})", quoted(name))))
    }
}

/// The keys that every command's JSON has about its input.
#[derive(Debug, Serialize)]
pub(crate) struct Account {
    #[serde(skip)]
    pub(crate) title: String,
    pub(crate) rows: u64,
    pub(crate) dropped_rows: u64,
    /// The sum of the weights of the rows used.
    #[serde(skip)]
    pub(crate) weight: f64,
    pub(crate) columns: Vec<String>,
    ignored_columns: Vec<String>,
    missing_cells: BTreeMap<String, u64>,
    pub(crate) notes: Vec<String>,
}

impl Account {
    pub(crate) fn names(&self, features: &[usize]) -> Vec<String> {
        features.iter().map(|&index| self.columns[index].clone()).collect()
    }

    /// Such as "342 rows (2 left out), 5 columns".
    pub(crate) fn size(&self) -> String {
        let dropped = match self.dropped_rows {
            0 => String::new(),
            dropped => format!(" ({dropped} left out)"),
        };
        let columns = counted(self.columns.len() as u64, "column");
        format!("{}{dropped}, {columns}", counted(self.rows, "row"))
    }
}

impl Dataset {
    /// The account of the last pass.
    pub(crate) fn account(&self) -> Account {
        let counts = &self.counts;
        let ignored = self.design.ignored.iter().map(|&c| self.column_name(c).to_owned());
        let missing = counts.missing.iter().filter(|(_, count)| *count > 0);
        let notes = (self.table.notes().iter().chain(&self.notes).cloned())
            .chain(self.column_notes())
            .chain(self.missing_note());
        let others = match self.table.files() {
            1 => String::new(),
            files => format!(" and {}", counted(files as u64 - 1, "more file")),
        };
        let path = self.table.path();
        Account {
            title: format!("{}{others}", path.file_name().unwrap_or(path.as_os_str()).display()),
            rows: counts.used,
            dropped_rows: counts.read - counts.used,
            weight: counts.weight,
            columns: self.design.features.iter().flat_map(|f| f.input.feature_names()).collect(),
            ignored_columns: ignored.collect(),
            missing_cells: missing.cloned().collect(),
            notes: notes.collect(),
        }
    }

    fn column_notes(&self) -> Vec<String> {
        let columns = self.table.columns();
        let ignored = |kind| {
            let ignored = self.design.ignored.iter().map(|&column| &columns[column]);
            ignored.filter(move |column| column.kind == kind)
        };
        let texts = abridged(ignored(Kind::Text).map(|column| match &column.words {
            Some(words) => format!("{} (such as {})", quoted(&column.name), quoted(&words.example)),
            None => quoted(&column.name),
        }));
        let empties = listed(ignored(Kind::Empty).map(|column| column.name.as_str()));
        let categories = abridged(self.design.features.iter().filter_map(|feature| {
            let Coding::Category { baseline, .. } = &feature.input.coding else {
                return None;
            };
            Some(format!(
                "{} against {}",
                quoted(&feature.input.column),
                quoted(baseline.as_ref()?)
            ))
        }));
        let numeric_labels = (self.labels.map(|labels| &columns[labels]))
            .filter(|labels| labels.kind == Kind::Number)
            .filter(|_| self.design.features.iter().all(|f| Some(f.column) != self.labels))
            .map_or(String::new(), |labels| match labels.name.as_str() {
                "" => "the first column, which has no name".to_owned(),
                name => quoted(name),
            });
        [
            ("row labels", &numeric_labels),
            ("text columns set aside", &texts),
            ("empty columns set aside", &empties),
            ("categories coded", &categories),
        ]
        .into_iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(what, list)| format!("{what}: {list}"))
        .collect()
    }

    fn missing_note(&self) -> Option<String> {
        let Counts { read, used, .. } = self.counts;
        let gaps = Some(self.counts.gaps()).filter(|gaps| !gaps.is_empty())?;
        let dropped = format!("{} of {} left out", read - used, counted(read, "row"));
        Some(match self.design.missing {
            Missing::Mean if read == used => {
                format!("missing cells were filled with the mean in {gaps}")
            }
            Missing::Mean => format!(
                "missing cells in {gaps} were filled with the mean where one applies; {dropped}"
            ),
            _ if 2 * used < read => {
                format!("{dropped} for missing cells in {gaps}; see --exclude and --missing mean")
            }
            _ => format!("{dropped} for missing cells in {gaps}"),
        })
    }
}

pub(super) fn no_rows(dataset: &Dataset) -> Failure {
    let problem = match dataset.counts.read {
        0 => "the table has no rows of data".to_owned(),
        _ => format!(
            "every row has a missing cell, in {}; see --exclude and --missing mean",
            dataset.counts.gaps()
        ),
    };
    eckart_io::Error::invalid(dataset.table.path(), problem).into()
}

pub(super) fn no_columns(dataset: &Dataset) -> Failure {
    if dataset.table.columns().iter().all(|column| column.kind == Kind::Empty) {
        return no_rows(dataset);
    }
    let reasons: String = dataset.column_notes().iter().map(|note| format!("; {note}")).collect();
    let problem = format!("no column of numbers is left to use{reasons}");
    eckart_io::Error::invalid(dataset.table.path(), problem).into()
}
