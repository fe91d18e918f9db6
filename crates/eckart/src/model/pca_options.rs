//! Fitting principal components.

use serde::{Deserialize, Serialize};

use super::minka::most_likely_count;
use super::summary::Contents;
use super::{Pca, Summary, check_rows, check_size};
use crate::error::{Error, Result, expect_size};
use crate::kernel::{Moments, vector};
use crate::matrix::{Operator, Rounding, Rows};
use crate::solve::{Count, Goal, Leading, Reduced, fix_signs, is_small_decomposition};

/// Weights that were divided by their sum, even in `f32`, add up to 1 within this.
const NORMALIZED_SLACK: f64 = 1e-5;

/// How many components to keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Keep {
    /// As many as there are rows or columns, whichever is fewer.
    #[default]
    All,
    /// This many. With 0, the model is the mean and the noise variance.
    Count(usize),
    /// The fewest that explain this share of the variance, above 0 and at most 1.
    Variance(f64),
    /// The count that Minka's rule finds most likely. It needs at least as many rows as columns.
    MinkaMle,
}

/// How to fit a [`Pca`].
///
/// ```
/// use eckart::{Keep, Matrix, PcaOptions};
///
/// let data = Matrix::from_rows(&[[2.0, 2.0], [4.0, 2.0], [7.0, 3.0], [7.0, 5.0]]);
/// let pca = PcaOptions { keep: Keep::Variance(0.9), ..Default::default() }.fit(&data)?;
/// assert_eq!(pca.components.rows(), 1);
/// assert!((pca.explained_variance[0] - 22.0 / 3.0).abs() < 1e-14);
/// let scores = pca.transform::<f64>(&data)?;
/// assert!((scores[(3, 0)] - 6.0 / 5.0_f64.sqrt()).abs() < 1e-14);
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PcaOptions {
    /// How many components to keep.
    pub keep: Keep,
    /// Whether to divide each column by its standard deviation.
    pub scale: bool,
    /// Whether scores are divided by their standard deviations.
    pub whiten: bool,
}

impl PcaOptions {
    /// Fits dense or sparse rows, which may have weights.
    pub fn fit<'a>(&self, rows: impl Into<Rows<'a>>) -> Result<Pca> {
        let rows = rows.into();
        Ok(self.fit_rows(rows, rows.rounding())?.0)
    }

    /// Like [`fit`](Self::fit). A small problem also returns a [`Summary`] that holds none of its
    /// rows, to which more can be added.
    pub fn fit_resumable<'a>(&self, rows: impl Into<Rows<'a>>) -> Result<(Pca, Option<Summary>)> {
        let rows = rows.into();
        let (pca, reduced) = self.fit_rows(rows, rows.rounding())?;
        Ok((pca, reduced.map(Summary::of_factor).transpose()?))
    }

    /// Fits all rows of a summary.
    pub fn fit_summary(&self, summary: &Summary) -> Result<Pca> {
        match summary.contents()? {
            Contents::Rows(rows, rounding) => Ok(self.fit_rows(rows, rounding)?.0),
            Contents::Factor(reduced) => self.fit_factor(&reduced),
        }
    }

    /// Fits rows that are known only by products: `standardized` must be all partitions of the
    /// rows that `moments` describes, each as [`Moments::standardize`] gives it for this `scale`.
    pub fn fit_operator(&self, standardized: &dyn Operator, moments: &Moments) -> Result<Pca> {
        let (rows, columns) = standardized.shape();
        expect_size("the number of columns of the operator", columns, moments.origin.len())?;
        expect_size("the number of rows of the operator", rows, moments.rows as usize)?;
        let count = self.count(moments.rows, columns, moments.weight)?;
        let norm = vector::norm(&self.scaled(moments, |j| moments.spread[j]));
        let leading = Leading::of_operator(
            standardized,
            Some(norm),
            count,
            Goal::of(moments.precision),
            false,
        )?;
        Ok(self.model(moments, leading))
    }

    fn fit_rows(&self, rows: Rows, rounding: Rounding) -> Result<(Pca, Option<Reduced>)> {
        let (rows, weight) = (rows.without_targets(), check_rows(rows)?);
        let count = self.count(rows.count() as u64, rows.features.cols(), weight)?;
        if is_small_decomposition(rows.count(), rows.features.cols()) {
            let reduced = Reduced::of(rows, rounding)?;
            return Ok((self.fit_factor(&reduced)?, Some(reduced)));
        }
        let (moments, leading) =
            Leading::of_rows(rows, (true, self.scale), count, Goal::of(rounding.features), false)?;
        Ok((self.model(&moments, leading), None))
    }

    fn fit_factor(&self, reduced: &Reduced) -> Result<Pca> {
        let count = self.count(reduced.rows, reduced.features(), reduced.weight)?;
        let (moments, factor) = (reduced.moments(), reduced.factor(true)?);
        let scale = moments.centring(self.scale).scale;
        let leading = Leading::of_factor(factor.r(), reduced, scale, count)?;
        Ok(self.model(&moments, leading))
    }

    /// Checks the options against the size of the data.
    fn count(&self, rows: u64, columns: usize, weight: f64) -> Result<Count> {
        check_size(rows, columns, weight)?;
        if weight <= 1.0 + NORMALIZED_SLACK {
            return Err(Error::NotEnoughData(match weight == rows as f64 {
                true => "a variance needs at least 2 rows, but there is only 1 sample (row)".into(),
                false => format!(
                    "weights are frequencies, and a variance needs them to sum to more than 1, but they sum to {weight:.4}"
                ),
            }));
        }
        let most = rows.min(columns as u64) as usize;
        let count = match self.keep {
            Keep::MinkaMle if most < columns => {
                let message = format!(
                    "Minka's rule needs at least as many rows as columns, but there are {rows} and {columns}"
                );
                return Err(Error::InvalidOption(message));
            }
            Keep::All | Keep::MinkaMle => Count::Exactly(most),
            Keep::Count(count) => Count::Exactly(count.max(1)),
            Keep::Variance(share) => Count::keeping("the share of variance", share)?,
        };
        count.check(most).map(|()| count)
    }

    /// A size of each column, in the units in which the components are found.
    fn scaled(&self, moments: &Moments, size: impl Fn(usize) -> f64) -> Vec<f64> {
        moments
            .centring(self.scale)
            .scale
            .iter()
            .enumerate()
            .map(|(j, scale)| size(j) * scale)
            .collect()
    }

    fn model(&self, moments: &Moments, mut leading: Leading) -> Pca {
        let (columns, root) = (moments.origin.len(), (moments.weight - 1.0).sqrt());
        let norm = vector::norm(&self.scaled(moments, |j| moments.spread[j]));
        let ratio = |value: &f64| if norm > 0.0 { (value / norm).powi(2) } else { 0.0 };
        if self.keep == Keep::MinkaMle {
            let shares: Vec<f64> = leading.values.iter().map(ratio).collect();
            leading = leading.first(most_likely_count(&shares, moments.weight));
        }
        if self.keep == Keep::Count(0) {
            leading = leading.first(0);
        }
        fix_signs(&mut leading.v, None, moments.precision);
        // Rounding reaches a variance through the entries, and once more through the scales.
        let reach = if self.scale { 2.0 } else { 1.0 };
        let norms = self.scaled(moments, |j| reach * moments.norm(j));
        let (accuracy, rank) = leading.accuracy(Some(&norms), moments.precision, 2.0);
        let left_out = (moments.rows.min(columns as u64) - leading.values.len() as u64).max(1);
        let divisor = |(j, deviation)| if moments.is_constant(j) { 1.0 } else { deviation };
        Pca {
            rows: moments.rows,
            weight: moments.weight,
            mean: moments.mean(),
            scale: self.scale.then(|| {
                moments.standard_deviation().into_iter().enumerate().map(divisor).collect()
            }),
            constant_columns: (0..columns).filter(|&j| moments.is_constant(j)).collect(),
            explained_variance: leading.values.iter().map(|value| (value / root).powi(2)).collect(),
            explained_variance_ratio: leading.values.iter().map(ratio).collect(),
            noise_variance: (leading.tail.unwrap_or(0.0) / root).powi(2) / left_out as f64,
            components: leading.v.transposed(),
            singular_values: leading.values,
            rank,
            whiten: self.whiten,
            accuracy,
        }
    }
}
