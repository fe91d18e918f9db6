//! Rows with their targets and weights.

use serde::{Deserialize, Serialize};

use super::{Data, Precision};
use crate::error::{Error, Input, Result, expect_size};

/// Observations to fit a model to, one in each row.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    /// Rows × features.
    pub features: Data<'a>,
    /// Rows × targets, for a regression.
    pub targets: Option<Data<'a>>,
    /// Frequencies: a weight of 2 counts its row twice.
    pub weights: Option<&'a [f64]>,
}

impl<'a> Rows<'a> {
    /// Rows of equal weight, without targets.
    pub fn new(features: impl Into<Data<'a>>) -> Self {
        Self { features: features.into(), targets: None, weights: None }
    }

    /// Adds one column for each target.
    pub fn with_targets(self, targets: impl Into<Data<'a>>) -> Self {
        Self { targets: Some(targets.into()), ..self }
    }

    /// Adds one weight for each row.
    pub fn with_weights(self, weights: &'a [f64]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    pub(crate) fn count(self) -> usize {
        self.features.rows()
    }

    #[inline]
    pub(crate) fn weight(self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    pub(crate) fn target_count(self) -> usize {
        self.targets.map_or(0, Data::cols)
    }

    /// Features and targets together.
    pub(crate) fn width(self) -> usize {
        self.features.cols() + self.target_count()
    }

    /// The features, then the targets if there are any.
    pub(crate) fn parts(self) -> impl Iterator<Item = Data<'a>> {
        std::iter::once(self.features).chain(self.targets)
    }

    pub(crate) fn without_targets(self) -> Self {
        Self { targets: None, ..self }
    }

    pub(crate) fn rounding(self) -> Rounding {
        let targets = self.targets.map_or(Precision::Double, Data::precision);
        Rounding { features: self.features.precision(), targets }
    }

    /// Checks the shapes and the weights.
    pub(crate) fn validate(self) -> Result<()> {
        if let Some(targets) = self.targets {
            expect_size("the number of target rows", targets.rows(), self.count())?;
        }
        let Some(weights) = self.weights else { return Ok(()) };
        expect_size("the number of weights", weights.len(), self.count())?;
        match weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
            None => Ok(()),
            Some(row) if weights[row].is_finite() => Err(Error::NegativeWeight { row }),
            Some(row) => {
                Err(Error::NonFinite { input: Input::Weights, row, column: 0, value: weights[row] })
            }
        }
    }

    pub(crate) fn check_finite(self) -> Result<()> {
        self.features.check_finite(Input::Matrix)?;
        self.targets.map_or(Ok(()), |targets| targets.check_finite(Input::Targets))
    }

    /// Explains a result, called `what`, that came out non-finite.
    pub(crate) fn explain_non_finite(self, what: &'static str) -> Error {
        self.check_finite().err().unwrap_or(Error::Overflow(what))
    }
}

impl<'a, D: Into<Data<'a>>> From<D> for Rows<'a> {
    fn from(features: D) -> Self {
        Self::new(features)
    }
}

/// The types to which the input was rounded, which it remembers after it has been widened.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rounding {
    pub(crate) features: Precision,
    pub(crate) targets: Precision,
}

impl Rounding {
    pub(crate) fn coarser(self, other: Self) -> Self {
        Self {
            features: self.features.min(other.features),
            targets: self.targets.min(other.targets),
        }
    }
}
