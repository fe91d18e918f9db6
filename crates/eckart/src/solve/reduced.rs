//! Rows reduced to their mean and triangular factor.

use serde::{Deserialize, Serialize};

use super::SMALL_ENTRIES;
use crate::accuracy::Method;
use crate::error::Result;
use crate::factor::{Quality, TallFactor, Trapezoid};
use crate::kernel::{Extended, Moments, Standardized, vector};
use crate::matrix::{Matrix, Rounding, Rows};

/// The factor of `√weights · [1 | features − origin | targets − origin]`. Its first row holds the
/// mean's distance from the origin, and the others are the factor of the centred rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Reduced {
    pub(crate) rows: u64,
    pub(crate) weight: f64,
    pub(crate) rounding: Rounding,
    /// One entry for each feature and target. Without it, there is no column of ones either.
    origin: Option<Vec<f64>>,
    trapezoid: Trapezoid,
    /// The factor includes the rows `√ridge · I` of this penalty.
    pub(super) ridge: f64,
    pub(crate) method: Method,
    /// See [`TallFactor::error`].
    pub(super) error: f64,
    /// Features × targets; see [`TallFactor::solution`].
    #[serde(skip)]
    solution: Option<Matrix>,
}

impl Reduced {
    /// A factor that can replace the rows for any purpose.
    pub(crate) fn of(rows: Rows, rounding: Rounding) -> Result<Self> {
        Self::new(rows, rounding, true, 0.0, Quality::Final)
    }

    /// Like [`Self::of`], for a batch among many. Without targets it can serve only PCA, whose
    /// promise is met in fewer passes.
    pub(crate) fn of_batch(rows: Rows, rounding: Rounding) -> Result<Self> {
        let quality = if rows.targets.is_some() { Quality::Final } else { Quality::Variances };
        Self::new(rows, rounding, true, 0.0, quality)
    }

    pub(super) fn new(
        rows: Rows,
        rounding: Rounding,
        centre: bool,
        ridge: f64,
        quality: Quality,
    ) -> Result<Self> {
        let (first, features) = (usize::from(centre), rows.features.cols());
        let mut a = Standardized::sampled(rows, centre)?;
        let penalty = |a: &Standardized| {
            let scale = |j: usize| a.columns.scale[first + j];
            (ridge > 0.0)
                .then(|| penalty_rows(features, a.width(), first, ridge, scale))
                .transpose()
        };
        let TallFactor { mut trapezoid, method, error, solution, .. } =
            TallFactor::of_input(&mut a, first + features, &penalty, quality)?;
        if centre && method == Method::Householder && a.length() * a.width() <= SMALL_ENTRIES {
            sum_first_row(&a, &mut trapezoid.factor)?;
        }
        trapezoid.scale_columns(|j| a.columns.scale[j].recip());
        let norms: Vec<f64> = (0..a.width()).map(|j| trapezoid.column_norm(j)).collect();
        if !vector::all_finite(&norms) {
            return Err(rows.explain_non_finite("the norm of a column"));
        }
        let (scale, lead) = (&a.columns.scale, first + features);
        let solution = solution.map(|z| {
            let entry = |j: usize, k: usize| z[(j, k)] * (scale[j] / scale[lead + k]);
            Matrix::from_fn(features, z.cols(), |j, k| entry(first + j, k))
        });
        Ok(Self {
            solution,
            rows: rows.count() as u64,
            weight: rows.total_weight(),
            rounding,
            origin: centre.then(|| a.columns.origin.split_off(1)),
            trapezoid,
            ridge,
            method,
            error,
        })
    }

    pub(crate) fn features(&self) -> usize {
        self.trapezoid.lead() - usize::from(self.origin.is_some())
    }

    /// The number of rows or of features, whichever is less.
    pub(crate) fn shorter_side(&self) -> usize {
        self.rows.min(self.features() as u64) as usize
    }

    pub(crate) fn targets(&self) -> usize {
        self.trapezoid.residual_norms.len()
    }

    /// The coefficients for this intercept and penalty, if the factorization has settled them.
    pub(super) fn solution(&self, intercept: bool, ridge: f64) -> Option<&Matrix> {
        let same_problem = intercept == self.origin.is_some() && ridge == self.ridge;
        self.solution.as_ref().filter(|x| same_problem && vector::all_finite(x.as_slice()))
    }

    /// The mean of each feature and target; zeros if the rows were not centred.
    pub(super) fn means(&self) -> Vec<Extended> {
        let factor = &self.trapezoid.factor;
        match &self.origin {
            Some(origin) if self.weight > 0.0 => (1..factor.cols())
                .map(|j| Extended::sum(origin[j - 1], factor[(0, j)] / factor[(0, 0)]))
                .collect(),
            _ => vec![Extended::default(); self.features() + self.targets()],
        }
    }

    /// The moments of the features.
    pub(crate) fn moments(&self) -> Moments {
        let mut moments = Moments::new(self.rows, self.weight, self.rounding.features);
        for (j, mean) in self.means().into_iter().take(self.features()).enumerate() {
            moments.push(mean, vector::norm(&self.trapezoid.factor.col(j + 1)[1..]));
        }
        moments
    }

    /// The factor of the features and targets, centred or as they were given.
    pub(crate) fn factor(&self, centred: bool) -> Result<Trapezoid> {
        if self.origin.is_none() {
            return Ok(self.trapezoid.clone());
        }
        if centred {
            let factor = Matrix::copy_of(self.trapezoid.factor.mat().get(1.., 1..))?;
            return Ok(Trapezoid { factor, residual_norms: self.trapezoid.residual_norms.clone() });
        }
        let moved = self.moved_to(&vec![0.0; self.features() + self.targets()]);
        moved.refactored(Matrix::copy_of(moved.factor.mat().get(.., 1..))?, self.features())
    }

    /// The factor about another origin, which differs only in its first row.
    fn moved_to(&self, origin: &[f64]) -> Trapezoid {
        let mut moved = self.trapezoid.clone();
        let root = moved.factor[(0, 0)];
        for (j, (old, new)) in self.origin.iter().flatten().zip(origin).enumerate() {
            moved.factor[(0, j + 1)] += root * (old - new);
        }
        moved
    }

    /// Both sets of rows together, about their common mean so that no offset builds up.
    pub(crate) fn merge(&self, other: &Self) -> Result<Self> {
        let weight = self.weight + other.weight;
        let share = if weight > 0.0 { other.weight / weight } else { 0.0 };
        let means = self.means().into_iter().zip(other.means());
        let origin: Vec<f64> =
            means.map(|(own, other)| (own + (other - own) * share).high).collect();
        Ok(Self {
            rows: self.rows + other.rows,
            weight,
            rounding: self.rounding.coarser(other.rounding),
            trapezoid: self.moved_to(&origin).merge(&other.moved_to(&origin))?,
            origin: Some(origin),
            ridge: 0.0,
            method: match (self.method, other.method) {
                (own, other) if own == other => own,
                (Method::Householder, _) | (_, Method::Householder) => Method::Householder,
                _ => Method::CholeskyQr,
            },
            error: self.error.max(other.error),
            solution: None,
        })
    }
}

/// Replaces the row of means by plain sums. A reflection leaves a rounding in each, which shows in
/// a mean that should be a round number.
fn sum_first_row(a: &Standardized, factor: &mut Matrix) -> Result<()> {
    let (rows, root) = (a.to_matrix()?, factor[(0, 0)]);
    if root != 0.0 {
        (1..rows.cols())
            .for_each(|j| factor[(0, j)] = vector::dot(rows.col(0), rows.col(j)) / root);
    }
    Ok(())
}

/// The rows `√ridge · diag(scale)`, starting at column `first` of `width`.
pub(super) fn penalty_rows(
    count: usize,
    width: usize,
    first: usize,
    ridge: f64,
    scale: impl Fn(usize) -> f64,
) -> Result<Matrix> {
    let mut rows = Matrix::zeros(count, width)?;
    (0..count).for_each(|j| rows[(j, first + j)] = ridge.sqrt() * scale(j));
    Ok(rows)
}
