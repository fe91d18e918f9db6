//! The mean and spread of every column.

use faer::prelude::{Reborrow, ReborrowMut};
use serde::{Deserialize, Serialize};

use super::{Block, Columns, Extended, Split, Standardized, ViewOperator, vector, vectorized};
use crate::error::{Result, expect_size};
use crate::matrix::{
    Operator, Order, Precision, Real, Ref, Rows, Sparse, SparseIndex, column, with_arrays, zeroed,
};

/// The weight, mean and spread of the columns of some rows. Moments of separate partitions merge
/// into those of the whole, which [`PcaOptions::fit_operator`](crate::PcaOptions::fit_operator)
/// needs for data too wide for a [`Summary`](crate::Summary).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Moments {
    pub(crate) rows: u64,
    pub(crate) weight: f64,
    pub(crate) precision: Precision,
    /// The mean is `origin + rest`, of which `origin` is the nearest `f64`.
    pub(crate) origin: Vec<f64>,
    pub(crate) rest: Vec<f64>,
    /// The norm of each centred, weighted column.
    pub(crate) spread: Vec<f64>,
}

impl Moments {
    /// Measures the features of some rows.
    pub fn of<'a>(rows: impl Into<Rows<'a>>) -> Result<Self> {
        Self::measure(rows.into().without_targets())
    }

    fn measure(rows: Rows) -> Result<Self> {
        rows.validate()?;
        if let Some(sparse) = rows.features.sparse() {
            return sparse_moments(sparse, rows.weights);
        }
        let mut shifted = Standardized::sampled(rows, true)?;
        let (sums, squares) =
            shifted.with_safe_scales(Precision::Double, column_sums, |sums| sums.1.clone())?;
        Ok(Self::from_sums(&shifted, &sums, &squares))
    }

    /// From each column's product with the leading column of ones, and with itself.
    pub(crate) fn from_sums(shifted: &Standardized, sums: &[f64], squares: &[f64]) -> Self {
        let Columns { origin, scale, .. } = &shifted.columns;
        let mut moments = Self::empty(shifted.rows);
        for j in 1..sums.len() {
            let share = if sums[0] > 0.0 { sums[j] / sums[0] } else { 0.0 };
            let spread = (squares[j] - share * sums[j]).max(0.0).sqrt();
            moments.push(Extended::sum(origin[j], share * scale[0] / scale[j]), spread / scale[j]);
        }
        moments
    }

    fn empty(rows: Rows) -> Self {
        let weight = rows.weights.map_or(rows.count() as f64, vector::sum);
        Self::new(rows.count() as u64, weight, rows.features.precision())
    }

    /// Moments of no columns yet.
    pub(crate) fn new(rows: u64, weight: f64, precision: Precision) -> Self {
        Self { rows, weight, precision, origin: vec![], rest: vec![], spread: vec![] }
    }

    pub(crate) fn push(&mut self, mean: Extended, spread: f64) {
        self.origin.push(mean.high);
        self.rest.push(mean.low);
        self.spread.push(spread);
    }

    /// Becomes the moments of both sets of rows together.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        expect_size("the number of columns", other.origin.len(), self.origin.len())?;
        let weight = self.weight + other.weight;
        let share = if weight > 0.0 { other.weight / weight } else { 0.0 };
        let precision = self.precision.min(other.precision);
        let mut merged = Self::new(self.rows + other.rows, weight, precision);
        for j in 0..self.origin.len() {
            let gap = other.exact_mean(j) - self.exact_mean(j);
            let between = gap.high * (self.weight * share).sqrt();
            let spread = self.spread[j].hypot(other.spread[j]).hypot(between);
            merged.push(self.exact_mean(j) + gap * share, spread);
        }
        *self = merged;
        Ok(())
    }

    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The weighted mean of each column.
    pub fn mean(&self) -> Vec<f64> {
        self.origin.clone()
    }

    /// The standard deviation of each column, with the total weight less one as the divisor.
    pub fn standard_deviation(&self) -> Vec<f64> {
        let root = (self.weight - 1.0).sqrt();
        self.spread.iter().map(|spread| spread / root).collect()
    }

    /// One partition, centred by these moments, weighted, and divided by the standard deviations
    /// if `scale` is set.
    pub fn standardize<'a>(
        &self,
        rows: impl Into<Rows<'a>>,
        scale: bool,
    ) -> Result<impl Operator + 'a> {
        let rows = rows.into().without_targets();
        rows.validate()?;
        expect_size("the number of columns", rows.features.cols(), self.origin.len())?;
        ViewOperator::new(Standardized::new(rows, self.centring(scale)))
    }

    pub(crate) fn exact_mean(&self, j: usize) -> Extended {
        Extended { high: self.origin[j], low: self.rest[j] }
    }

    /// The norm of a column that is weighted but not centred.
    pub(crate) fn norm(&self, j: usize) -> f64 {
        self.spread[j].hypot(self.origin[j] * self.weight.sqrt())
    }

    /// Whether a column varies by no more than the rounding of its entries.
    pub(crate) fn is_constant(&self, j: usize) -> bool {
        self.spread[j] <= self.precision.epsilon() / 2.0 * self.norm(j)
    }

    /// The shifts that centre the columns, with the scales that standardize them if asked. A
    /// constant column then contributes nothing.
    pub(crate) fn centring(&self, standardize: bool) -> Columns {
        let deviations = self.standard_deviation();
        let scale = (0..deviations.len()).map(|j| match standardize {
            false => 1.0,
            true if self.is_constant(j) => 0.0,
            true => deviations[j].recip(),
        });
        Columns { origin: self.origin.clone(), rest: self.rest.clone(), scale: scale.collect() }
    }
}

/// Each column's product with the first column, and with itself.
fn column_sums(a: &Standardized) -> Result<(Vec<f64>, Vec<f64>)> {
    let width = a.width();
    let (split, order) = a.product_blocks(1, 2);
    split.sum(
        || Ok((Block::new(split.block(), width, order)?, (vec![0.0; width], vec![0.0; width]))),
        |block, (sums, squares), range| {
            let mut block = block.rows(range.len());
            a.fill(range, block.rb_mut());
            add_column_sums(block.rb(), order, sums, squares);
            Ok(())
        },
        |(sums, squares), (more_sums, more_squares)| {
            vector::add_scaled(sums, 1.0, &more_sums);
            vector::add_scaled(squares, 1.0, &more_squares);
        },
    )
}

fn add_column_sums(block: Ref, order: Order, sums: &mut [f64], squares: &mut [f64]) {
    if order == Order::ColumnMajor {
        for (j, (sum, square)) in sums.iter_mut().zip(squares).enumerate() {
            *sum += vector::dot(column(block, 0), column(block, j));
            *square += vector::dot(column(block, j), column(block, j));
        }
        return;
    }
    /// Columns whose sums over the block are finished before they join the totals.
    const STRIP: usize = 64;
    vectorized(
        #[inline(always)]
        || {
            for first in (0..block.ncols()).step_by(STRIP) {
                let (mut strip_sums, mut strip_squares) = ([0.0; STRIP], [0.0; STRIP]);
                for row in (0..block.nrows()).map(|i| column(block.transpose(), i)) {
                    let strip = strip_sums.iter_mut().zip(&mut strip_squares);
                    for ((sum, square), value) in strip.zip(&row[first..]) {
                        *sum += row[0] * value;
                        *square += value * value;
                    }
                }
                sums[first..].iter_mut().zip(strip_sums).for_each(|(sum, more)| *sum += more);
                squares[first..].iter_mut().zip(strip_squares).for_each(|(sum, more)| *sum += more);
            }
        },
    );
}

/// A column whose mean's square is above this share of its mean square has a variance that the
/// difference of the two would blur.
const LARGE_MEAN: f64 = 0.8;

/// One pass over the stored entries, and a second, about the means, if any column needs it.
pub(super) fn sparse_moments(sparse: Sparse, weights: Option<&[f64]>) -> Result<Moments> {
    let rows = Rows { features: sparse.into(), targets: None, weights };
    let mut moments = Moments::empty(rows);
    let total = moments.weight.max(f64::MIN_POSITIVE);
    let weight = |i: usize| weights.map_or(1.0, |weights| weights[i]);
    let first = fold_entries(sparse, |[sum, size, squares, _], i, _, value| {
        *sum += weight(i) * value;
        *size += weight(i) * value.abs();
        *squares += weight(i) * value * value;
    })?;
    if !first.iter().all(|sums| sums[1].is_finite()) {
        return Err(rows.explain_non_finite("the sum of a column"));
    }
    let settled = |&[sum, size, squares, _]: &[f64; 4]| {
        size == 0.0
            || (1e-150..1e150).contains(&squares) && sum / total * sum <= LARGE_MEAN * squares
    };
    if first.iter().all(settled) {
        for [sum, _, squares, _] in first {
            moments.push((sum / total).into(), (squares - sum / total * sum).sqrt());
        }
        return Ok(moments);
    }
    let frames: Vec<_> = first
        .iter()
        .map(|[sum, size, ..]| (sum / total, vector::normalizer(size / total)))
        .collect();
    let second = fold_entries(sparse, |[count, present, sum, squares], i, j, value| {
        let distance = (value - frames[j].0) * frames[j].1;
        *count += f64::from(weight(i) > 0.0);
        *present += weight(i);
        *sum += weight(i) * distance;
        *squares += weight(i) * distance * distance;
    })?;
    let counted = (0..sparse.rows()).filter(|&i| weight(i) > 0.0).count() as f64;
    for ((origin, scale), [count, present, sum, squares]) in frames.into_iter().zip(second) {
        // Counting makes a full column exact, where the difference of two weights would not be.
        let missing = if count == counted { 0.0 } else { (total - present).max(0.0) };
        let zero = -origin * scale;
        let (sum, squares) = (sum + missing * zero, squares + missing * zero * zero);
        let spread = (squares - sum * sum / total).max(0.0).sqrt();
        moments.push(Extended::sum(origin, sum / total / scale), spread / scale);
    }
    Ok(moments)
}

/// Adds up, for each column, what `visit(sums, row, column, value)` makes of its non-zero entries.
/// Duplicates are merged first.
fn fold_entries(
    sparse: Sparse,
    visit: impl Fn(&mut [f64; 4], usize, usize, f64) + Sync,
) -> Result<Vec<[f64; 4]>> {
    const LINES: usize = 256;
    let (cols, by_rows) = (sparse.cols(), sparse.order == Order::RowMajor);
    let flops_each = 100.0 * sparse.stored() as f64 / sparse.lines.max(1) as f64;
    let merged_length = if sparse.sorted { 0 } else { sparse.line_length as u128 };
    Split::new(sparse.lines, LINES, flops_each, 32 * cols).sum(
        || Ok((zeroed::<f64>(merged_length)?, zeroed(cols as u128)?)),
        |merged, sums: &mut Vec<[f64; 4]>, lines| {
            let (merged, sums) = (&mut merged[..], &mut sums[..]);
            with_arrays!(sparse, |offsets, indices, values| for line in lines {
                let span = offsets[line].position()..offsets[line + 1].position();
                let entries = indices[span.clone()].iter().zip(&values[span]);
                let entries = entries.map(|(index, value)| (index.position(), value.to_f64()));
                let mut add = |(index, value): (usize, f64)| {
                    let (i, j) = if by_rows { (line, index) } else { (index, line) };
                    if value != 0.0 {
                        visit(&mut sums[j], i, j, value);
                    }
                };
                if sparse.sorted {
                    entries.for_each(add);
                } else {
                    entries.clone().for_each(|(index, value)| merged[index] += value);
                    entries.for_each(|(index, _)| add((index, std::mem::take(&mut merged[index]))));
                }
            });
            Ok(())
        },
        |sums, more| vector::add_scaled(sums.as_flattened_mut(), 1.0, more.as_flattened()),
    )
}
