//! What is asked of a top-k solver: how many triplets, and how accurate.

use super::cost::Shape;
use super::lanczos::{Lanczos, Process};
use crate::error::{Error, Result};
use crate::kernel::vector;
use crate::matrix::Precision;

/// How many triplets are wanted.
#[derive(Clone, Copy)]
pub(crate) enum Count {
    Exactly(usize),
    /// The fewest that leave at most this share of the squared Frobenius norm.
    Leaving(f64),
}

impl Count {
    /// The fewest that keep a share, called `what` in an error, of the squared Frobenius norm.
    pub(crate) fn keeping(what: &str, share: f64) -> Result<Self> {
        if share > 0.0 && share <= 1.0 {
            return Ok(Self::Leaving((1.0 - share).max(f64::EPSILON.powf(1.5))));
        }
        Err(Error::InvalidOption(format!(
            "{what} must be above 0 and at most 1, but it is {share}"
        )))
    }

    pub(crate) fn check(self, most: usize) -> Result<()> {
        match self {
            Self::Exactly(count) if count == 0 || count > most => {
                Err(Error::InvalidOption(format!(
                    "the number of components must be between 1 and {most}, the shorter side of the matrix, \
                 but it is {count}"
                )))
            }
            _ => Ok(()),
        }
    }

    /// The count, if these leading values of a matrix with this norm settle it.
    pub(super) fn within(self, values: &[f64], most: usize, norm: f64) -> Option<usize> {
        let share = match self {
            Self::Exactly(count) => return Some(count),
            Self::Leaving(share) => share,
        };
        let left = |count| tail(values, count, most, norm);
        let counts: Vec<usize> = (1..=values.len()).collect();
        counts.get(counts.partition_point(|&count| left(count) > share.sqrt() * norm)).copied()
    }

    /// The count to try after these values fell short: at least what values as large as the last
    /// would need.
    pub(super) fn next(self, values: &[f64], most: usize, norm: f64) -> usize {
        const FIRST_TRY: usize = 8;
        match (self, values.last()) {
            (Self::Exactly(count), _) => count,
            (Self::Leaving(_), None) => FIRST_TRY.min(most),
            (Self::Leaving(share), Some(last)) => {
                let missing = (tail(values, values.len(), most, norm) / norm).powi(2) - share;
                let needed = values.len() as f64 + missing * (norm / last).powi(2);
                (2 * values.len()).max((1.5 * needed) as usize).min(most)
            }
        }
    }

    /// Asks for more and more leading values until they settle the count.
    pub(super) fn resolve(
        self,
        most: usize,
        norm: f64,
        mut leading_values: impl FnMut(usize) -> Result<Vec<f64>>,
    ) -> Result<usize> {
        let mut values = Vec::new();
        loop {
            match self.within(&values, most, norm) {
                Some(count) => return Ok(count),
                None => values = leading_values(self.next(&values, most, norm))?,
            }
        }
    }
}

/// The norm of all singular values after the first `count`, of which `values` are the leading ones.
pub(super) fn tail(values: &[f64], count: usize, most: usize, norm: f64) -> f64 {
    match values.len() == most {
        true => vector::norm(&values[count..]),
        false => vector::other_leg(norm, vector::norm(&values[..count])),
    }
}

/// What the residuals must meet, and how long that may take.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// The type that the input was rounded to, even if it has been widened since.
    pub(crate) precision: Precision,
    pub(crate) tolerance: f64,
    pub(crate) most_passes: Option<usize>,
}

impl Goal {
    pub(crate) fn of(precision: Precision) -> Self {
        Self { precision, tolerance: precision.tolerance(), most_passes: None }
    }

    pub(super) fn allows_single(self) -> bool {
        self.tolerance >= Precision::Single.tolerance()
    }

    /// Without a shape, the operator is a user's, whose products are taken to be dear.
    pub(super) fn lanczos<'a>(
        self,
        process: Process<'a>,
        count: usize,
        shape: Option<Shape>,
        arithmetic: Precision,
    ) -> Lanczos<'a> {
        let (long, short) = process.operator().shape();
        Lanczos {
            process,
            rough: None,
            count,
            block: shape.map_or(count.min(4), Shape::block),
            tolerance: self.tolerance,
            arithmetic,
            most_passes: self.most_passes.unwrap_or((5 * short).max(1000)),
            has_rival: false,
            pass_cost: shape.map_or(1e6 + 1e3 * long as f64, Shape::pass),
        }
    }
}
