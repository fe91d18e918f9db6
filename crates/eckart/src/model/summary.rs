//! All that the models need of any number of rows.

use serde::{Deserialize, Serialize};

use super::check_size;
use crate::error::{Result, expect_size};
use crate::factor::Pile;
use crate::kernel::{Columns, Standardized, vector};
use crate::matrix::{Matrix, Mut, Order, Rounding, Rows, View};
use crate::solve::{Reduced, SMALL_ENTRIES};

/// The weight, mean and triangular factor of rows that arrive in batches, on one machine or many.
/// PCA, least squares and ridge regression follow from it without the rows.
///
/// Up to [`KEPT_ENTRIES`](Self::KEPT_ENTRIES), or up to twice as many rows as features, it keeps
/// the rows themselves, and a fit is exactly that of the rows in memory. Beyond that its size
/// grows only with the logarithm of the number of rows.
///
/// ```
/// use eckart::{Matrix, RegressionOptions, Rows, Summary};
///
/// let mut summary = Summary::new();
/// for (x, y) in [(1.0, 3.0), (2.0, 5.0), (4.0, 9.0)] {
///     let (x, y) = (Matrix::from_rows(&[[x]]), Matrix::from_rows(&[[y]]));
///     summary.add(Rows::new(&x).with_targets(&y))?;
/// }
/// let line = RegressionOptions::default().fit_summary(&summary)?;
/// assert_eq!((line.coefficients[(0, 0)], line.intercepts[0]), (2.0, 1.0));
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    /// The numbers of features and targets, once a batch has fixed them.
    widths: Option<(usize, usize)>,
    rows: u64,
    rounding: Rounding,
    /// Rows not yet folded, each with its features and then its targets.
    kept: Vec<f64>,
    kept_weights: Vec<f64>,
    folded: Pile<Reduced>,
}

/// What a [`Summary`] has to fit a model to.
pub(super) enum Contents<'a> {
    Rows(Rows<'a>, Rounding),
    Factor(Reduced),
}

impl Summary {
    /// The most entries that are kept as rows, unless there are at most twice as many rows as features.
    pub const KEPT_ENTRIES: usize = SMALL_ENTRIES;

    /// A summary of no rows.
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn of_factor(reduced: Reduced) -> Result<Self> {
        let widths = Some((reduced.features(), reduced.targets()));
        let mut summary =
            Self { widths, rows: reduced.rows, rounding: reduced.rounding, ..Self::new() };
        summary.folded.push(reduced, Reduced::merge)?;
        Ok(summary)
    }

    /// The number of rows added.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The number of features, or 0 before the first batch.
    fn features(&self) -> usize {
        self.widths.unwrap_or_default().0
    }

    /// The number of targets.
    pub fn targets(&self) -> usize {
        self.widths.unwrap_or_default().1
    }

    /// Adds a batch. A failure leaves the summary as it was, and names a row of the batch.
    pub fn add<'a>(&mut self, batch: impl Into<Rows<'a>>) -> Result<()> {
        let batch = batch.into();
        self.add_rounded(batch, batch.rounding())
    }

    fn add_rounded(&mut self, batch: Rows, rounding: Rounding) -> Result<()> {
        batch.validate()?;
        let widths = (batch.features.cols(), batch.target_count());
        self.check_widths(widths)?;
        let before =
            (self.widths.replace(widths), self.rounding, self.kept.len(), self.kept_weights.len());
        self.rounding = self.rounding.coarser(rounding);
        let outcome = if self.is_worth_folding(batch.count()) {
            Reduced::of_batch(batch, rounding)
                .and_then(|reduced| self.folded.push(reduced, Reduced::merge))
        } else {
            self.keep(batch)
        };
        match outcome {
            Ok(()) => self.rows += batch.count() as u64,
            Err(_) => {
                (self.widths, self.rounding) = (before.0, before.1);
                self.kept.truncate(before.2);
                self.kept_weights.truncate(before.3);
            }
        }
        outcome
    }

    /// Takes in the rows of another summary. A failure leaves this one as it was.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        let Some(widths) = other.widths else { return Ok(()) };
        self.check_widths(widths)?;
        let Some(reduced) = other.folded_total()? else {
            return self.add_rounded(other.kept_rows()?, other.rounding);
        };
        self.folded.push(reduced, Reduced::merge)?;
        self.widths = Some(widths);
        self.rows += other.rows;
        self.rounding = self.rounding.coarser(other.rounding);
        Ok(())
    }

    /// Folds everything into one factor, the smallest form for storing or sending. A factor cannot
    /// be refined, so small regressions then have Householder's accuracy and are no longer exact.
    pub fn compact(&mut self) -> Result<()> {
        self.fold_kept()?;
        if let Some(total) = self.folded_total()? {
            *self = Self::of_factor(total)?;
        }
        Ok(())
    }

    fn check_widths(&self, (features, targets): (usize, usize)) -> Result<()> {
        let (own_features, own_targets) = self.widths.unwrap_or((features, targets));
        expect_size("the number of features", features, own_features)?;
        expect_size("the number of targets", targets, own_targets)
    }

    fn width(&self) -> usize {
        self.features() + self.targets()
    }

    fn is_worth_folding(&self, rows: usize) -> bool {
        rows.saturating_mul(self.width()) > SMALL_ENTRIES && rows > 2 * self.features()
    }

    fn keep(&mut self, batch: Rows) -> Result<()> {
        let (start, count, width) = (self.kept.len(), batch.count(), self.width());
        Matrix::<f64>::check_fits(2 * (self.kept_weights.len() + count), width)?;
        self.kept.resize(start + count * width, 0.0);
        let plain =
            Standardized::new(Rows { weights: None, ..batch }, Columns::scaled(vec![1.0; width]));
        let copy = Mut::from_column_major_slice_mut(&mut self.kept[start..], width, count);
        plain.fill(0..count, copy.transpose_mut());
        if !vector::all_finite(&self.kept[start..]) {
            return Err(batch.explain_non_finite("a sum of duplicate entries"));
        }
        self.kept_weights.extend((0..count).map(|i| batch.weight(i)));
        if self.is_worth_folding(self.kept_weights.len()) { self.fold_kept() } else { Ok(()) }
    }

    fn kept_rows(&self) -> Result<Rows<'_>> {
        let all =
            View::from_slice(&self.kept, self.kept_weights.len(), self.width(), Order::RowMajor)?;
        let weighted = self.kept_weights.iter().any(|&weight| weight != 1.0);
        Ok(Rows {
            features: all.column_range(0..self.features()).into(),
            targets: (self.targets() > 0)
                .then(|| all.column_range(self.features()..self.width()).into()),
            weights: weighted.then_some(&self.kept_weights),
        })
    }

    fn kept_factor(&self) -> Result<Option<Reduced>> {
        (!self.kept_weights.is_empty())
            .then(|| Reduced::of_batch(self.kept_rows()?, self.rounding))
            .transpose()
    }

    fn fold_kept(&mut self) -> Result<()> {
        self.kept_factor()?
            .into_iter()
            .try_for_each(|reduced| self.folded.push(reduced, Reduced::merge))?;
        self.kept.clear();
        self.kept_weights.clear();
        Ok(())
    }

    /// The factor of all rows, unless all are still kept.
    fn folded_total(&self) -> Result<Option<Reduced>> {
        if self.folded.is_empty() {
            return Ok(None);
        }
        self.folded.total(self.kept_factor()?, Reduced::merge)
    }

    pub(super) fn contents(&self) -> Result<Contents<'_>> {
        let Some(reduced) = self.folded_total()? else {
            return Ok(Contents::Rows(self.kept_rows()?, self.rounding));
        };
        check_size(reduced.rows, reduced.features(), reduced.weight)?;
        Ok(Contents::Factor(reduced))
    }

    /// The factor of all rows.
    pub(super) fn factor(&self) -> Result<Reduced> {
        match self.contents()? {
            Contents::Rows(rows, rounding) => {
                super::check_rows(rows).and_then(|_| Reduced::of(rows, rounding))
            }
            Contents::Factor(reduced) => Ok(reduced),
        }
    }
}
