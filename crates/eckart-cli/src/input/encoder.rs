//! From batches of cells to blocks of features: missing cells, powers and categories.

use std::borrow::Cow;
use std::collections::HashMap;

use eckart_io::model::{Coding, Input};
use eckart_io::table::{Batch, Kind, Selection, Table, listed, quoted};
use unicode_normalization::UnicodeNormalization;

use super::args::Missing;
use super::block::{Block, Colors, Features};
use super::design::{Annotations, Design};
use super::powers::powers;
use crate::Result;

/// A design made ready for one pass.
///
/// A batch's numbers are the numeric features, the target and the weights; its texts are the
/// categories and the labels. The colours come last among either. A *slot* counts through the
/// cells that a row needs: the numbers, then the categories.
pub(super) struct Encoder<'a> {
    design: &'a Design,
    annotations: Annotations,
    pub(super) selection: Selection,
    pub(super) slot_names: Vec<String>,
    /// For each numeric feature, what replaces a missing cell, or NaN.
    fills: Vec<f64>,
    /// For each category, the feature of each level; the baseline has none.
    levels: Vec<HashMap<&'a str, Option<usize>>>,
    /// Slots that are numbers.
    number_slots: usize,
    single_precision: bool,
}

/// Which rows of a batch are complete.
pub(super) struct Screened {
    pub(super) kept: Vec<bool>,
    /// Missing cells in each slot; empty if there are none.
    pub(super) missing: Vec<u64>,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(design: &'a Design, table: &Table, annotations: Annotations) -> Self {
        let (mut numbers, mut categories) = (Vec::new(), Vec::new());
        let (mut fills, mut levels) = (Vec::new(), Vec::new());
        for feature in &design.features {
            match &feature.input.coding {
                Coding::Number { mean, .. } => {
                    numbers.push(feature.column);
                    fills
                        .push(mean.filter(|_| design.missing == Missing::Mean).unwrap_or(f64::NAN));
                }
                Coding::Category { baseline, levels: others } => {
                    categories.push(feature.column);
                    let others = others.iter().zip(0..).map(|(l, i)| (l.as_str(), Some(i)));
                    levels.push(others.chain(baseline.as_deref().map(|b| (b, None))).collect());
                }
            }
        }
        let columns = table.columns();
        let single_precision =
            design.is_plain() && numbers.iter().all(|&c| columns[c].single_precision);
        numbers.extend(design.target.into_iter().chain(design.weights));
        let slots = numbers.iter().chain(&categories);
        let slot_names = slots.map(|&column| columns[column].name.clone()).collect();
        let (number_slots, mut texts) = (numbers.len(), categories);
        texts.extend(annotations.labels);
        match annotations.color {
            Some(color) if columns[color].kind == Kind::Number => numbers.push(color),
            color => texts.extend(color),
        }
        let undeclared = design.features.iter().filter(|f| !f.declared).map(|f| f.column);
        let watched = design.ignored.iter().copied().chain(undeclared);
        Self {
            design,
            annotations,
            slot_names,
            number_slots,
            selection: Selection {
                numbers,
                texts,
                expanded_width: design.width(),
                watched: watched.filter(|&c| columns[c].kind == Kind::Text).collect(),
            },
            fills,
            levels,
            single_precision,
        }
    }

    /// Applies `--missing` to a batch.
    pub(super) fn screen(&self, batch: &mut Batch<'_>) -> Result<Screened> {
        let width = self.selection.numbers.len();
        let mut screened = Screened { kept: vec![true; batch.rows()], missing: Vec::new() };
        // Without a short circuit, so that it is vectorised.
        let any_nan = batch.numbers.iter().fold(false, |any, x| any | x.is_nan());
        if !any_nan && self.levels.is_empty() {
            return Ok(screened);
        }
        screened.missing = vec![0; self.slot_names.len()];
        for row in 0..batch.rows() {
            for (slot, name) in self.slot_names.iter().enumerate() {
                let is_missing = match slot.checked_sub(self.number_slots) {
                    None => batch.numbers[row * width + slot].is_nan(),
                    Some(text) => self.design.options.is_missing(&batch.texts[text][row]),
                };
                if !is_missing {
                    continue;
                }
                if self.design.missing == Missing::Error {
                    let problem = "the value is missing; --missing drop would leave out the row";
                    return Err(batch.error(row, name, problem).into());
                }
                screened.missing[slot] += 1;
                match self.fills.get(slot).filter(|fill| !fill.is_nan()) {
                    Some(&fill) => batch.numbers[row * width + slot] = fill,
                    None => screened.kept[row] = false,
                }
            }
        }
        Ok(screened)
    }

    pub(super) fn encode(&self, mut batch: Batch<'_>) -> Result<Block> {
        let Screened { kept, missing } = self.screen(&mut batch)?;
        let rows = || (0..kept.len()).filter(|&row| kept[row]);
        let width = self.selection.numbers.len();
        let column = |slot: usize| rows().map(|row| batch.numbers[row * width + slot]).collect();
        let targets: Option<Vec<f64>> = self.design.target.map(|_| column(self.fills.len()));
        let weights: Option<Vec<f64>> = self.design.weights.map(|_| column(self.number_slots - 1));
        if let Some((row, _)) = rows().zip(weights.iter().flatten()).find(|pair| *pair.1 < 0.0) {
            let name = &self.slot_names[self.number_slots - 1];
            return Err(batch.error(row, name, "a weight cannot be negative").into());
        }
        let colors = self.annotations.color.map(|_| self.take_colors(&mut batch));
        let mut values = Vec::new();
        if !self.design.is_plain() {
            values.reserve(batch.rows() * self.design.width());
            rows().try_for_each(|row| self.expand(&batch, row, &mut values))?;
        } else if width > self.fills.len() || kept.contains(&false) {
            values.reserve(batch.numbers.len());
            rows().for_each(|row| values.extend(&batch.numbers[row * width..][..self.fills.len()]));
        } else {
            values = batch.numbers;
        }
        Ok(Block {
            features: Features::dense(values, self.design.width(), self.single_precision),
            targets,
            weights,
            colors,
            labels: self.annotations.labels.and_then(|_| batch.texts.pop()),
            kept,
            missing,
        })
    }

    fn take_colors(&self, batch: &mut Batch<'_>) -> Colors {
        let width = self.selection.numbers.len();
        if width > self.number_slots {
            return Colors::Numbers(
                batch.numbers.chunks(width).map(|row| row[width - 1]).collect(),
            );
        }
        let mut texts = batch.texts.pop().unwrap_or_default();
        let missing = texts.iter_mut().filter(|text| self.design.options.is_missing(text));
        missing.for_each(String::clear);
        Colors::Texts(texts)
    }

    /// Appends the features of one row.
    fn expand(&self, batch: &Batch<'_>, row: usize, values: &mut Vec<f64>) -> Result<()> {
        let (mut number, mut text) = (row * self.selection.numbers.len(), 0);
        for Input { column, coding } in self.design.features.iter().map(|f| &f.input) {
            match coding {
                Coding::Number { degree, .. } => {
                    values.extend(powers(batch.numbers[number]).take(usize::from(*degree)));
                    if values.last().is_some_and(|power| !power.is_finite()) {
                        let problem = format!("its power {degree} is too large for a double");
                        return Err(batch.error(row, column, problem).into());
                    }
                    number += 1;
                }
                Coding::Category { baseline, levels } => {
                    let level = level_of(&batch.texts[text][row]);
                    let Some(&feature) = self.levels[text].get(&*level) else {
                        let known = listed(baseline.iter().chain(levels).map(String::as_str));
                        let problem =
                            format!("{} is not a level of the model: {known}", quoted(&level));
                        return Err(batch.error(row, column, problem).into());
                    };
                    values.extend((0..levels.len()).map(|i| f64::from(feature == Some(i))));
                    text += 1;
                }
            }
        }
        Ok(())
    }
}

/// One spelling for cells that cannot differ in meaning: 2 and 2.0, or é in one or two characters.
pub(super) fn level_of(cell: &str) -> Cow<'_, str> {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c.is_control());
    match cell.split_once('.') {
        Some((whole, zeros))
            if whole.parse::<i64>().is_ok() && zeros.bytes().all(|b| b == b'0') =>
        {
            whole.into()
        }
        _ if cell.is_ascii() => cell.into(),
        _ => cell.nfc().collect::<String>().into(),
    }
}
