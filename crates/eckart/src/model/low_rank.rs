//! The leading singular triplets and eigenpairs of a matrix as it is, without centring.

use serde::{Deserialize, Serialize};

use super::summary::Contents;
use super::{Summary, check_rows, check_size};
use crate::accuracy::Accuracy;
use crate::error::{Error, Result, expect_size};
use crate::kernel::{Moments, multiply, vector};
use crate::matrix::{Matrix, Precision, Rows, Source};
use crate::solve::{Count, Eigenpairs, Goal, Leading, Which, eigenpairs, fix_signs};

/// Where to cut off an SVD.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Truncation {
    /// After this many triplets.
    Rank(usize),
    /// At the lowest rank that keeps this share of the squared Frobenius norm.
    Energy(f64),
    /// At the lowest rank whose error is at most this share of the Frobenius norm.
    Error(f64),
}

impl Truncation {
    fn count(self) -> Result<Count> {
        match self {
            Self::Rank(rank) => Ok(Count::Exactly(rank)),
            Self::Energy(share) => Count::keeping("the share of energy", share),
            Self::Error(error) if error >= 0.0 => Ok(Count::Leaving(error * error)),
            Self::Error(error) => Err(Error::InvalidOption(format!(
                "the error target must not be negative, but it is {error}"
            ))),
        }
    }
}

/// The solver for a few singular triplets or eigenpairs of a dense, sparse or matrix-free operator.
///
/// ```
/// use eckart::{Matrix, TopK, Truncation};
///
/// let a = Matrix::from_rows(&[[-3.0, -1.0], [-1.0, -1.0], [2.0, 0.0], [2.0, 2.0]]);
/// let best = TopK::default().svd(&a, Truncation::Rank(1))?;
/// assert!((best.to_matrix()?[(0, 0)] + 2.8).abs() < 1e-14);
/// assert!((best.error.unwrap() - 2.0_f64.sqrt()).abs() < 1e-14);
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TopK {
    /// A relative residual below the default, which is [`Precision::tolerance`]. A larger one is
    /// ignored.
    pub tolerance: Option<f64>,
    /// The passes after which an iteration gives up with [`Error::NoConvergence`].
    pub max_passes: Option<usize>,
    /// Whether [`svd`](Self::svd) returns the left singular vectors. The default is to.
    pub left_vectors: bool,
}

impl Default for TopK {
    fn default() -> Self {
        Self { tolerance: None, max_passes: None, left_vectors: true }
    }
}

/// `U Σ Vᵀ` from the leading singular triplets: by the Eckart-Young theorem, the matrix of its rank
/// that is nearest to the original.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LowRank {
    /// The left singular vectors as columns, if they were asked for.
    pub u: Option<Matrix>,
    /// Descending.
    pub singular_values: Vec<f64>,
    /// The right singular vectors as columns, each with its largest entry positive.
    pub v: Matrix,
    /// The Frobenius norm of the original; unknown for an operator.
    pub norm: Option<f64>,
    /// The Frobenius norm of the difference from the original, which is that of the singular values
    /// left out; unknown for an operator.
    pub error: Option<f64>,
    /// For each triplet, a bound on `‖A v − σ u‖` and `‖Aᵀ u − σ v‖`, to within rounding.
    pub residuals: Vec<f64>,
    /// How often the matrix was read.
    pub passes: usize,
    /// How far the singular values can be trusted.
    pub accuracy: Accuracy,
}

impl TopK {
    /// The leading singular triplets.
    pub fn svd<'a>(&self, a: impl Into<Source<'a>>, truncation: Truncation) -> Result<LowRank> {
        self.svd_of(a.into(), truncation)
    }

    /// `count` eigenpairs of a symmetric matrix.
    pub fn eigen<'a>(
        &self,
        a: impl Into<Source<'a>>,
        count: usize,
        which: Which,
    ) -> Result<Eigenpairs> {
        let a = a.into();
        eigenpairs(a, count, which, self.goal(a.precision()))
    }

    fn goal(&self, precision: Precision) -> Goal {
        let tolerance = precision.tolerance().min(self.tolerance.unwrap_or(1.0)).max(0.0);
        Goal { precision, tolerance, most_passes: self.max_passes }
    }

    fn svd_of(&self, a: Source, truncation: Truncation) -> Result<LowRank> {
        let ((rows, columns), precision) = (a.shape(), a.precision());
        check_size(rows as u64, columns, 1.0)?;
        match a {
            Source::Data(data) => self.svd_of_rows(data.into(), precision, truncation),
            Source::Operator(operator) => {
                let leading = Leading::of_operator(
                    operator,
                    None,
                    truncation.count()?,
                    self.goal(precision),
                    self.left_vectors,
                )?;
                Ok(LowRank::new(leading, None, precision))
            }
        }
    }

    fn svd_of_rows(
        &self,
        rows: Rows,
        precision: Precision,
        truncation: Truncation,
    ) -> Result<LowRank> {
        let count = truncation.count()?;
        count.check(rows.count().min(rows.features.cols()))?;
        let (moments, leading) =
            Leading::of_rows(rows, (false, false), count, self.goal(precision), self.left_vectors)?;
        Ok(LowRank::new(leading, Some(&moments), precision))
    }
}

impl Summary {
    /// The leading singular values and right vectors of the features, weighted but not centred.
    pub fn truncated_svd(&self, truncation: Truncation) -> Result<LowRank> {
        match self.contents()? {
            Contents::Rows(rows, rounding) => {
                check_rows(rows)?;
                TopK { left_vectors: false, ..TopK::default() }.svd_of_rows(
                    rows.without_targets(),
                    rounding.features,
                    truncation,
                )
            }
            Contents::Factor(reduced) => {
                let (factor, scale) = (reduced.factor(false)?, vec![1.0; reduced.features()]);
                let leading = Leading::of_factor(factor.r(), &reduced, scale, truncation.count()?)?;
                Ok(LowRank::new(leading, Some(&reduced.moments()), reduced.rounding.features))
            }
        }
    }
}

impl LowRank {
    fn new(mut leading: Leading, moments: Option<&Moments>, precision: Precision) -> Self {
        fix_signs(&mut leading.v, leading.u.as_mut(), precision);
        let norms: Option<Vec<f64>> =
            moments.map(|moments| (0..leading.v.rows()).map(|j| moments.norm(j)).collect());
        let (accuracy, _) = leading.accuracy(norms.as_deref(), precision, 1.0);
        let Leading { values, v, u, residuals, tail, passes, .. } = leading;
        Self {
            u,
            singular_values: values,
            v,
            norm: norms.as_deref().map(vector::norm),
            error: tail,
            residuals,
            passes,
            accuracy,
        }
    }

    /// The approximation as a dense matrix, for which the left vectors must have been asked for.
    pub fn to_matrix(&self) -> Result<Matrix> {
        let missing =
            || Error::InvalidOption("the left singular vectors were not asked for".into());
        let (u, mut v) = (self.u.as_ref().ok_or_else(missing)?, self.v.clone());
        expect_size("the number of left vectors", u.cols(), v.cols())?;
        expect_size("the number of singular values", self.singular_values.len(), v.cols())?;
        v.scale_columns(|j| self.singular_values[j]);
        multiply(u.mat(), v.mat().transpose())
    }
}
