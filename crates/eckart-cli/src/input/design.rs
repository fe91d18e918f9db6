//! The part that each column of a table plays.

use eckart_io::model::{Coding, Input};
use eckart_io::table::ReadOptions;

use super::args::{Missing, Opened};

#[derive(Debug)]
pub(crate) struct Feature {
    pub(crate) column: usize,
    pub(crate) input: Input,
    /// Named by `--columns`, so it may not be set aside.
    pub(super) insisted: bool,
    /// Named by `--categories`, so its levels are taken as they are.
    pub(super) declared: bool,
}

impl Feature {
    pub(super) fn is_category(&self) -> bool {
        matches!(self.input.coding, Coding::Category { .. })
    }
}

/// The part that each column plays, by its index in the table.
#[derive(Debug)]
pub(crate) struct Design {
    pub(crate) features: Vec<Feature>,
    pub(crate) target: Option<usize>,
    pub(crate) weights: Option<usize>,
    /// Set aside without being asked.
    pub(crate) ignored: Vec<usize>,
    pub(super) missing: Missing,
    pub(super) options: ReadOptions,
}

/// Columns that are only carried along, to be shown beside the results.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Annotations {
    pub(crate) labels: Option<usize>,
    pub(crate) color: Option<usize>,
}

impl Design {
    pub(super) fn new(opened: &Opened) -> Self {
        Self {
            features: Vec::new(),
            target: None,
            weights: None,
            ignored: Vec::new(),
            missing: opened.missing,
            options: opened.options.clone(),
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.features.iter().map(|f| f.input.features()).sum()
    }

    /// Whether each feature is a column as it stands.
    pub(super) fn is_plain(&self) -> bool {
        let is_plain = |f: &Feature| matches!(f.input.coding, Coding::Number { degree: 1, .. });
        self.features.iter().all(is_plain)
    }
}
