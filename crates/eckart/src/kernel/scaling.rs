//! Choosing the shifts and scales of the columns, and correcting them when a pass shows the need.

use std::ops::Range;

use faer::prelude::{Reborrow, ReborrowMut};

use super::sparse_moments::sparse_moments;
use super::{Block, Columns, Standardized, vector};
use crate::error::Result;
use crate::matrix::{Data, Order, Precision, Real, Rows, View, column};

/// The shift is a whole number of this many steps to a column's size.
const SHIFT_STEPS: f64 = 65536.0;
/// A sample this large puts the origin within a sixteenth of the spread from the mean.
const SAMPLE_ROWS: usize = 256;

impl Columns {
    fn push(&mut self, origin: f64, size: f64) {
        self.origin.push(origin);
        self.rest.push(0.0);
        self.scale.push(vector::normalizer(size));
    }

    /// Appends the columns of a dense matrix, judged by some of its rows.
    fn push_sampled<T: Real>(&mut self, view: View<T>, sample: &[usize], centre: bool) {
        for j in 0..view.cols() {
            let values = sample.iter().map(|&i| view.get(i, j).to_f64());
            // Averaging differences from one entry leaves a constant column exactly zero.
            let first = values.clone().next().filter(|_| centre).unwrap_or(0.0);
            let share = 1.0 / sample.len().max(1) as f64;
            let (mean, size) = values.fold((0.0, 0.0_f64), |(mean, size), value| {
                (mean + (value - first) * share, size.max((value - first).abs()))
            });
            // With a short shift, the differences of short numbers are exact, and so is their sum.
            let unit = vector::normalizer(size);
            let shift = (mean * unit * SHIFT_STEPS).round() / SHIFT_STEPS / unit;
            self.push(if centre { first + shift } else { 0.0 }, size);
        }
    }
}

impl<'a> Standardized<'a> {
    /// Columns scaled by powers of two to a size near 1, as far as a sample of rows can tell. With
    /// `centre` they are also shifted near their means, and a column of ones comes first, so that
    /// one pass finds the exact means along with everything else.
    pub(crate) fn sampled(rows: Rows<'a>, centre: bool) -> Result<Self> {
        let sample = sample_rows(rows);
        let mut columns = Columns::default();
        if centre {
            columns.push(0.0, 1.0);
        }
        for part in rows.parts() {
            match part {
                Data::F32(view) => columns.push_sampled(view, &sample, centre),
                Data::F64(view) => columns.push_sampled(view, &sample, centre),
                Data::Sparse(sparse) => {
                    let moments = sparse_moments(sparse, rows.weights)?;
                    for j in 0..sparse.cols() {
                        match centre {
                            true => columns.push(moments.origin[j], moments.spread[j]),
                            false => columns.push(0.0, moments.norm(j)),
                        }
                    }
                }
            }
        }
        Ok(Self { ones: centre, ..Self::new(rows, columns) })
    }

    /// Runs a pass that sums squares in the given precision. If those show that the sample
    /// misjudged a column's size, this rescales the columns and runs it again; if the input is not
    /// finite, this finds where.
    pub(crate) fn with_safe_scales<R>(
        &mut self,
        precision: Precision,
        pass: impl Fn(&Self) -> Result<R>,
        squares: impl Fn(&R) -> Vec<f64>,
    ) -> Result<R> {
        let safe = safe_squares(precision);
        let result = pass(self)?;
        let sums = squares(&result);
        if sums.iter().all(|sum| safe.contains(sum)) {
            return Ok(result);
        }
        let scale = self.columns.scale.clone();
        let sizes = self.rescale()?;
        if sums.iter().zip(&sizes).all(|(sum, &size)| safe.contains(sum) || size == 0.0) {
            self.columns.scale = scale;
            return Ok(result);
        }
        pass(self)
    }

    /// Scales each column by its largest entry, and returns those, unless one is not finite.
    pub(crate) fn rescale(&mut self) -> Result<Vec<f64>> {
        let sizes = self.largest_entries()?;
        if !vector::all_finite(&sizes) {
            return Err(self.rows.explain_non_finite("the distance between two entries"));
        }
        self.columns.scale = sizes.iter().copied().map(vector::normalizer).collect();
        Ok(sizes)
    }

    /// The largest magnitude in each column before scaling.
    fn largest_entries(&self) -> Result<Vec<f64>> {
        let width = self.width();
        let mut unscaled = self.clone();
        unscaled.columns.scale.fill(1.0);
        let split = self.split(Order::ColumnMajor, 0.0, 8 * width);
        let larger = |most: &mut f64, size: f64| *most = vector::max_abs(&[*most, size]);
        split.sum(
            || Ok((Block::new(split.block(), width, Order::ColumnMajor)?, vec![0.0; width])),
            |block, sizes, range| {
                let mut block = block.rows(range.len());
                unscaled.fill(range, block.rb_mut());
                for (j, most) in sizes.iter_mut().enumerate() {
                    larger(most, vector::max_abs(column(block.rb(), j)));
                }
                Ok(())
            },
            |sizes, other| sizes.iter_mut().zip(other).for_each(|(most, size)| larger(most, size)),
        )
    }
}

/// Sums of squares within this range have lost nothing to overflow or underflow.
pub(super) fn safe_squares(precision: Precision) -> Range<f64> {
    match precision {
        Precision::Single => 1e-15..1e25,
        Precision::Double => 1e-150..1e150,
    }
}

/// Rows at equal steps of cumulative weight, so that their plain mean is near the weighted one.
fn sample_rows(rows: Rows) -> Vec<usize> {
    let count = rows.count();
    let wanted = (count / 16).clamp(8, SAMPLE_ROWS);
    let Some(weights) = rows.weights else {
        let wanted = wanted.min(count);
        return (0..wanted).map(|step| (2 * step + 1) * count / (2 * wanted)).collect();
    };
    let step = vector::sum(weights) / wanted as f64;
    let (mut sample, mut passed) = (Vec::with_capacity(wanted), 0.0);
    for (row, weight) in weights.iter().enumerate() {
        passed += weight;
        while sample.len() < wanted && passed > (sample.len() as f64 + 0.5) * step {
            sample.push(row);
        }
    }
    sample
}
