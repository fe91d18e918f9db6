//! Passes ahead of a fit, for the means that fill missing cells and the levels of categories.

use std::collections::{BTreeSet, HashMap};

use eckart_io::model::Coding;
use eckart_io::table::{Batch, Selection, Table, quoted};
use unicode_normalization::UnicodeNormalization;

use super::design::{Annotations, Design, Feature};
use super::encoder::{Encoder, Screened, level_of};
use crate::Result;
use crate::failure::Failure;
use crate::output::Progress;

/// A text column with more values is names or notes, unless the user says otherwise.
pub(super) const FEW_LEVELS: usize = 50;
/// Each level is a dense column, and a fit grows with the square of their number.
const MAX_LEVELS: usize = 2000;

/// Sets the mean of every numeric feature that lacks one.
pub(super) fn find_means(table: &mut Table, design: &mut Design) -> Result<()> {
    let (mut columns, mut slots): (Vec<usize>, Vec<_>) = (design.features.iter_mut())
        .filter_map(|feature| match &mut feature.input.coding {
            Coding::Number { mean, .. } if mean.is_none() => Some((feature.column, mean)),
            _ => None,
        })
        .unzip();
    if columns.is_empty() || table.is_sparse() {
        return Ok(());
    }
    let width = columns.len();
    columns.extend(design.weights);
    let stride = columns.len();
    let selection = Selection { numbers: columns, ..Selection::default() };
    let of_batch = |batch: Batch<'_>| {
        let mut means = vec![Mean::default(); width];
        for row in batch.numbers.chunks(stride) {
            let count = row.get(width).copied().unwrap_or(1.0);
            let present = means.iter_mut().zip(row).filter(|pair| !pair.1.is_nan());
            present.for_each(|(mean, &value)| mean.add(Mean { value, count }));
        }
        Ok::<_, Failure>((means, batch.rows()))
    };
    let mut totals = vec![Mean::default(); width];
    let mut progress = Progress::start("Finding means");
    table.keep()?;
    table.read(&selection, of_batch, |(means, rows), share| {
        totals.iter_mut().zip(means).for_each(|(total, mean)| total.add(mean));
        progress.advance(rows, share);
        Ok(())
    })?;
    for (slot, total) in slots.iter_mut().zip(totals) {
        **slot = (total.count > 0.0).then_some(total.value);
    }
    Ok(())
}

/// A running mean, which unlike a sum leaves a constant column exactly constant.
#[derive(Clone, Copy, Default)]
struct Mean {
    value: f64,
    count: f64,
}

impl Mean {
    fn add(&mut self, other: Self) {
        if other.count > 0.0 {
            self.count += other.count;
            self.value += (other.value - self.value) * (other.count / self.count);
        }
    }
}

/// Finds the levels of every category, and sets aside the text columns that are none.
pub(super) fn find_levels(table: &mut Table, design: &mut Design, intercept: bool) -> Result<()> {
    // Setting a column aside brings back the rows that it lacked, so the others are read again.
    while design.features.iter().any(Feature::is_category) {
        let Levels { names: all_levels, missing, rows } = read_levels(table, design)?;
        let categories = design.features.iter().filter(|feature| feature.is_category());
        let is_no_category = |&(feature, levels): &(&Feature, &BTreeSet<String>)| {
            let is_few = (2..=FEW_LEVELS).contains(&levels.len()) && 2 * levels.len() <= rows;
            !(feature.insisted || feature.declared || is_few)
        };
        let judged = categories.zip(&all_levels).zip(missing);
        let mut rejected: Vec<(usize, u64)> = judged
            .filter(|(pair, _)| is_no_category(pair))
            .map(|((feature, _), gaps)| (feature.column, gaps))
            .collect();
        // The column with the most gaps may be all that makes the others look unfit.
        let most_gaps = rejected.iter().map(|&(_, gaps)| gaps).max();
        rejected.retain(|&(_, gaps)| Some(gaps) == most_gaps);
        let rejected: Vec<usize> = rejected.into_iter().map(|(column, _)| column).collect();
        if rejected.is_empty() {
            return code_levels(design, all_levels, intercept);
        }
        design.features.retain(|feature| !rejected.contains(&feature.column));
        design.ignored.extend(rejected);
        design.ignored.sort_unstable();
    }
    Ok(())
}

/// What a pass finds of each category.
struct Levels {
    /// Among the complete rows, up to just past the limit.
    names: Vec<BTreeSet<String>>,
    missing: Vec<u64>,
    /// The complete rows.
    rows: usize,
}

fn read_levels(table: &mut Table, design: &Design) -> Result<Levels> {
    let encoder = Encoder::new(design, table, Annotations::default());
    let of_batch = |mut batch: Batch<'_>| {
        let Screened { kept, missing } = encoder.screen(&mut batch)?;
        let levels_of = |cells: &Vec<String>| {
            let cells = cells.iter().zip(&kept).filter(|pair| *pair.1);
            let levels: BTreeSet<_> = cells.map(|(cell, _)| level_of(cell)).collect();
            levels.into_iter().map(String::from).collect()
        };
        let levels: Vec<Vec<String>> = batch.texts.iter().map(levels_of).collect();
        Ok::<_, Failure>((levels, missing, kept.iter().filter(|&&kept| kept).count()))
    };
    let (mut all_levels, mut rows) = (vec![BTreeSet::new(); encoder.selection.texts.len()], 0);
    let mut missing = vec![0; all_levels.len()];
    let mut progress = Progress::start("Finding categories");
    table.keep()?;
    table.read(&encoder.selection, of_batch, |(levels, gaps, count), share| {
        // The categories take the last slots.
        missing.iter_mut().rev().zip(gaps.iter().rev()).for_each(|(sum, gaps)| *sum += gaps);
        let open = all_levels.iter_mut().zip(levels).filter(|(all, _)| all.len() <= MAX_LEVELS);
        open.for_each(|(all, more)| all.extend(more));
        rows += count;
        progress.advance(count, share);
        Ok(())
    })?;
    Ok(Levels { names: all_levels, missing, rows })
}

fn code_levels(
    design: &mut Design,
    all_levels: Vec<BTreeSet<String>>,
    intercept: bool,
) -> Result<()> {
    let categories = design.features.iter_mut().filter(|feature| feature.is_category());
    for (index, (feature, levels)) in categories.zip(all_levels).enumerate() {
        let name = quoted(&feature.input.column);
        let mut levels: Vec<String> = levels.into_iter().collect();
        if levels.len() > MAX_LEVELS {
            let message = format!("column {name} has more than {MAX_LEVELS} levels, the limit");
            return Err(Failure::input(message));
        }
        if let Some((first, second)) = look_alikes(&levels).filter(|_| !feature.declared) {
            return Err(Failure::input(format!(
                "column {name} has both {} and {}; spell them alike or, if they are different \
                 levels, pass --categories {name}",
                quoted(first),
                quoted(second)
            )));
        }
        sort_levels(&mut levels);
        // Without an intercept to stand for it, the first category's first level needs a feature.
        let has_baseline = (intercept || index > 0) && !levels.is_empty();
        let baseline = has_baseline.then(|| levels.remove(0));
        feature.input.coding = Coding::Category { baseline, levels };
    }
    Ok(())
}

/// By value if all are numbers, otherwise alphabetically: the order of the rows never matters.
fn sort_levels(levels: &mut [String]) {
    let value = |level: &String| level.parse::<f64>().ok();
    if levels.iter().all(|level| value(level).is_some()) {
        levels.sort_by(|a, b| value(a).unwrap_or(0.0).total_cmp(&value(b).unwrap_or(0.0)));
    } else {
        levels.sort_by_cached_key(|level| level.to_lowercase());
    }
}

/// Two levels that differ only in letter case, width or a final period.
fn look_alikes(levels: &[String]) -> Option<(&str, &str)> {
    let mut seen: HashMap<String, &str> = HashMap::new();
    levels.iter().find_map(|level| {
        let key = level.trim_end_matches('.').nfkc().flat_map(char::to_lowercase);
        Some((seen.insert(key.collect(), level)?, level.as_str()))
    })
}
