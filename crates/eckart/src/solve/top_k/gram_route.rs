//! Singular triplets from the eigenpairs of the Gram matrix, where a check shows that squaring
//! cost too little to matter.

use super::cost;
use super::eigenpairs::largest_pairs;
use super::goal::{Count, Goal};
use super::lanczos::Ritz;
use super::leading::Leading;
use super::rounded_gram::{Arithmetic, ENTRY_ROUNDINGS, RoundedGram};
use crate::accuracy::Method;
use crate::error::Result;
use crate::factor::{Vectors, symmetric_eigen};
use crate::kernel::{Standardized, Update, multiply, multiply_into, vector};
use crate::matrix::{Matrix, Operator};

/// The share of the tolerance that the small eigenproblem may use.
const EIGEN_SHARE: f64 = 0.25;

impl RoundedGram {
    /// The triplets, if their residuals meet the goal.
    pub(super) fn leading(&self, count: usize, goal: Goal) -> Result<Option<Leading>> {
        let mut pairs = largest_pairs(&self.matrix, count, EIGEN_SHARE * goal.tolerance)?;
        for i in 0..pairs.values.len() {
            let error = self.error_along(pairs.vectors.col(i), pairs.values[i], pairs.norm);
            pairs.residuals[i] += error;
            // Along a vector whose entries share a sign, the roundings need not cancel.
            pairs.errors[i] += error
                + ENTRY_ROUNDINGS
                    * (self.arithmetic.precision().epsilon() + 2.0 * f64::EPSILON)
                    * pairs.values[i].abs();
        }
        Ok(Leading::from_squares(Ritz { passes: 1, ..pairs }, count, goal, Method::Gram))
    }

    /// The count that a target needs, as far as this matrix can tell.
    pub(super) fn count_for(&self, count: Count, norm: f64) -> Result<usize> {
        /// Eigenvalues converge twice as fast as residuals, so this is plenty for a sum of them.
        const TOLERANCE: f64 = 1e-6;
        let size = self.matrix.rows();
        let values = |count| {
            let squares = match cost::top_eigen(size, count) < cost::full_eigen(size) / 4.0 {
                true => largest_pairs(&self.matrix, count, TOLERANCE)?.values,
                false => symmetric_eigen(self.matrix.clone(), Vectors::None)?.0,
            };
            Ok(squares.iter().map(|square| square.max(0.0).sqrt()).collect())
        };
        count.resolve(self.matrix.rows(), norm, values)
    }

    /// Like [`leading`](Self::leading), after one pass in `f64` has made the matrix exact on the
    /// span of its leading eigenvectors `V`.
    ///
    /// The error left is `(I − VVᵀ) E (I − VVᵀ)`. It meets only the small part of each new
    /// eigenvector that lies outside `V`, so its effect is of second order. Each further one of the
    /// `rounds` shrinks that part again.
    pub(super) fn corrected(
        mut self,
        a: &Standardized,
        count: usize,
        goal: Goal,
        rounds: usize,
    ) -> Result<Option<Leading>> {
        let span = corrected_span(count);
        for round in (1..=rounds).filter(|_| span < a.width()) {
            let rough = largest_pairs(&self.matrix, span, goal.tolerance.sqrt() / 1e3)?.first(span);
            let error_norm = self.error_beyond(&rough.values, &rough.vectors);
            // Otherwise an eigenvector that belongs among the leading ones might lie outside `V`.
            if rough.values[count - 1] - rough.values[span - 1] <= 2.0 * error_norm {
                break;
            }
            self.make_exact(a, &rough.vectors)?;
            let pairs = Ritz {
                passes: 1 + round,
                ..self.pairs_near(&rough.vectors, error_norm, count, goal)?
            };
            if let Some(leading) = Leading::from_squares(pairs, count, goal, Method::CorrectedGram)
            {
                return Ok(Some(leading));
            }
        }
        Ok(None)
    }

    /// With `D = −E V`, adding `F Vᵀ + V Fᵀ` for `F = D − V (VᵀD)/2` adds `D` to the product with `V`.
    fn make_exact(&mut self, a: &Standardized, v: &Matrix) -> Result<()> {
        let mut f = a.apply_gram(v.view())?;
        multiply_into(f.mat_mut(), Update::Subtract, self.matrix.mat(), v.mat())?;
        let mut inside = multiply(v.mat().transpose(), f.mat())?;
        vector::scale(inside.values_mut(), 0.5);
        multiply_into(f.mat_mut(), Update::Subtract, v.mat(), inside.mat())?;
        multiply_into(self.matrix.mat_mut(), Update::Add, f.mat(), v.mat().transpose())?;
        multiply_into(self.matrix.mat_mut(), Update::Add, v.mat(), f.mat().transpose())
    }

    /// The leading pairs of a matrix that is exact on `v`, and has an error of this norm beyond it.
    fn pairs_near(&self, v: &Matrix, error_norm: f64, count: usize, goal: Goal) -> Result<Ritz> {
        let mut pairs =
            largest_pairs(&self.matrix, count, EIGEN_SHARE * goal.tolerance)?.first(count);
        let mut outside = pairs.vectors.clone();
        let coordinates = multiply(v.mat().transpose(), outside.mat())?;
        multiply_into(outside.mat_mut(), Update::Subtract, v.mat(), coordinates.mat())?;

        for i in 0..count {
            let (leak, rounding) = (
                vector::norm(outside.col(i)),
                self.rounding_along(pairs.vectors.col(i), Arithmetic::Double),
            );
            pairs.residuals[i] += error_norm * leak + rounding;
            pairs.errors[i] += error_norm * leak * leak + rounding;
            pairs.gaps[i] -= error_norm;
        }
        Ok(pairs)
    }
}

/// How many vectors are corrected for `count` triplets. The extra ones put a gap between the last
/// wanted value and those whose vectors stay rough.
pub(super) fn corrected_span(count: usize) -> usize {
    (count + 2).next_multiple_of(4)
}
