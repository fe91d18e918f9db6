//! Singular triplets by Lanczos: on `AᵀA` first, and on `A` itself if squaring cost too much.

use super::cost::Shape;
use super::goal::Goal;
use super::lanczos::{Lanczos, Process, Ritz};
use super::leading::Leading;
use crate::accuracy::Method;
use crate::error::{Error, Result};
use crate::kernel::ViewOperator;
use crate::matrix::{Operator, Precision, View};

impl Leading {
    /// Lanczos on `AᵀA` with sparse products in `f32`, if the goal allows them and the check passes.
    pub(super) fn by_rough_lanczos(
        a: &ViewOperator,
        shape: Shape,
        count: usize,
        goal: Goal,
        alternative: f64,
    ) -> Result<Option<Self>> {
        let (ViewOperator::Sparse(operator), true) = (a, goal.allows_single()) else {
            return Ok(None);
        };
        let rough = |x: View| operator.rough_gram(x);
        let lanczos =
            goal.lanczos(Process::Squared(operator), count, Some(shape), Precision::Single);
        match (Lanczos { rough: Some(&rough), block: 8, ..lanczos }).run_within(alternative) {
            Ok(ritz) => {
                Ok(ritz.and_then(|ritz| Self::from_squares(ritz, count, goal, Method::Lanczos)))
            }
            Err(Error::Overflow(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Lanczos on `AᵀA`, and on `A` itself if squaring cost too much. Nothing if the route that
    /// costs `alternative` is better.
    pub(super) fn by_lanczos(
        a: &dyn Operator,
        count: usize,
        goal: Goal,
        shape: Option<Shape>,
        alternative: f64,
        arithmetic: Precision,
    ) -> Result<Option<Self>> {
        let mut passes = 0;
        match goal.lanczos(Process::Squared(a), count, shape, arithmetic).run_within(alternative) {
            Ok(None) => return Ok(None),
            Ok(Some(ritz)) => {
                passes = ritz.passes;
                if let Some(leading) = Self::from_squares(ritz, count, goal, Method::Lanczos) {
                    return Ok(Some(leading));
                }
            }
            // The square of a finite matrix can overflow; the matrix itself is tried next.
            Err(Error::Overflow(_) | Error::NonFinite { .. }) => {}
            Err(error) => return Err(error),
        }
        let two_sided = goal.lanczos(Process::TwoSided(a), count, shape, arithmetic);
        let Some(ritz) = two_sided.run_within(2.0 * alternative)? else { return Ok(None) };
        let passes = passes + 2 * ritz.passes;
        Ok(Some(Self::from_ritz(Ritz { passes, ..ritz }, Method::Bidiagonalization)))
    }
}
