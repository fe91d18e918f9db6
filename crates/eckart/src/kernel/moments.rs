//! The mean and spread of every column.

use faer::prelude::{Reborrow, ReborrowMut};
use serde::{Deserialize, Serialize};

use super::sparse_moments::sparse_moments;
use super::{Block, Columns, Extended, Standardized, ViewOperator, vector, vectorized};
use crate::error::{Result, expect_size};
use crate::matrix::{Operator, Order, Precision, Ref, Rows, column};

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

    pub(super) fn empty(rows: Rows) -> Self {
        Self::new(rows.count() as u64, rows.total_weight(), rows.features.precision())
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
    pub(crate) fn mean(&self) -> Vec<f64> {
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

impl Rows<'_> {
    pub(crate) fn total_weight(self) -> f64 {
        self.weights.map_or(self.count() as f64, vector::sum)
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
