//! Singular triplets from the eigenpairs of the Gram matrix, where a check shows that squaring
//! cost too little to matter.

use super::cost;
use super::eigenpairs::largest_pairs;
use super::goal::{Count, Goal};
use super::lanczos::Ritz;
use super::leading::Leading;
use crate::accuracy::Method;
use crate::error::Result;
use crate::factor::{Vectors, symmetric_eigen};
use crate::kernel::{Columns, Gram, Standardized, Update, multiply, multiply_into, vector};
use crate::matrix::{Matrix, Operator, Precision};

/// Entry `(i, j)` of a Gram matrix summed in blocks is off by about this many `ε·dᵢ·dⱼ`, where `d`
/// holds the norms of the columns that were multiplied.
const ENTRY_ROUNDINGS: f64 = 4.0;
/// The share of the tolerance that the small eigenproblem may use.
const EIGEN_SHARE: f64 = 0.25;

/// A computed Gram matrix, with what is known of its error `E`.
pub(super) struct RoundedGram {
    pub(super) matrix: Matrix,
    /// `d`. It is above the root of the diagonal when a mean was taken out afterwards.
    pub(super) column_norms: Vec<f64>,
    pub(super) precision: Precision,
}

impl RoundedGram {
    pub(super) fn of(a: &Standardized, precision: Precision) -> Result<Self> {
        let gram = a.gram(a.width(), precision, None)?;
        let column_norms = gram.squares().into_iter().map(f64::sqrt).collect();
        Ok(Self { matrix: gram.symmetric(), column_norms, precision })
    }

    /// The Gram matrix of the rows centred and scaled by `columns`, from that of the shifted rows
    /// behind their column of ones.
    pub(super) fn centred(
        shifted: &Standardized,
        gram: &Gram,
        columns: &Columns,
        precision: Precision,
    ) -> Self {
        let (upper, size) = (&gram.upper, columns.scale.len());
        let factors: Vec<f64> =
            (0..size).map(|j| columns.scale[j] / shifted.columns.scale[j + 1]).collect();
        // A column of zeros has any scale, which must not overflow beside that of the others.
        let factors: Vec<f64> =
            (0..size).map(|j| if upper[(j + 1, j + 1)] > 0.0 { factors[j] } else { 0.0 }).collect();
        let along_ones: Vec<f64> =
            (0..size).map(|j| upper[(0, j + 1)] / upper[(0, 0)].sqrt()).collect();
        let entry = |i: usize, j: usize| {
            (upper[(i + 1, j + 1)] - along_ones[i] * along_ones[j]) * factors[i] * factors[j]
        };
        Self {
            matrix: Matrix::from_fn(size, size, |i, j| entry(i.min(j), i.max(j))),
            column_norms: (0..size).map(|j| upper[(j + 1, j + 1)].sqrt() * factors[j]).collect(),
            precision,
        }
    }

    /// `‖E v‖` for a unit vector whose entries times `d` have this norm. Rounding errors have no
    /// common sign, so they add as squares.
    fn error(&self, weighted_norm: f64) -> f64 {
        ENTRY_ROUNDINGS
            * self.precision.epsilon()
            * vector::norm(&self.column_norms)
            * weighted_norm
    }

    fn error_along(&self, v: &[f64]) -> f64 {
        self.error(vector::norm(
            &v.iter().zip(&self.column_norms).map(|(v, d)| v * d).collect::<Vec<_>>(),
        ))
    }

    /// The triplets, if their residuals meet the goal.
    pub(super) fn leading(&self, count: usize, goal: Goal) -> Result<Option<Leading>> {
        let mut pairs = largest_pairs(&self.matrix, count, EIGEN_SHARE * goal.tolerance)?;
        for i in 0..pairs.values.len() {
            let error = self.error_along(pairs.vectors.col(i));
            pairs.residuals[i] += error;
            // Along a vector whose entries share a sign, the roundings need not cancel.
            pairs.errors[i] += error
                + ENTRY_ROUNDINGS
                    * (self.precision.epsilon() + 2.0 * f64::EPSILON)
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
    /// eigenvector that lies outside `V`, so its effect is of second order.
    pub(super) fn corrected(
        mut self,
        a: &Standardized,
        count: usize,
        goal: Goal,
    ) -> Result<Option<Leading>> {
        let span = corrected_span(count);
        if span >= self.matrix.rows() {
            return Ok(None);
        }
        let rough = largest_pairs(&self.matrix, span, goal.tolerance.sqrt() / 1e3)?;
        let error_norm = 2.0 * self.error(vector::max_abs(&self.column_norms));
        // Otherwise an eigenvector that belongs among the leading ones might lie outside `V`.
        if rough.values[count - 1] - rough.values[span - 1] <= 2.0 * error_norm {
            return Ok(None);
        }
        let v = rough.vectors.first_columns(span);

        // With `D = −E V`, adding `F Vᵀ + V Fᵀ` for `F = D − V (VᵀD)/2` adds `D` to the product with `V`.
        let mut f = a.apply_gram(v.view())?;
        multiply_into(f.mat_mut(), Update::Subtract, self.matrix.mat(), v.mat())?;
        let mut inside = multiply(v.mat().transpose(), f.mat())?;
        vector::scale(inside.values_mut(), 0.5);
        multiply_into(f.mat_mut(), Update::Subtract, v.mat(), inside.mat())?;
        multiply_into(self.matrix.mat_mut(), Update::Add, f.mat(), v.mat().transpose())?;
        multiply_into(self.matrix.mat_mut(), Update::Add, v.mat(), f.mat().transpose())?;

        let mut pairs =
            largest_pairs(&self.matrix, count, EIGEN_SHARE * goal.tolerance)?.first(count);
        let mut outside = pairs.vectors.clone();
        let coordinates = multiply(v.mat().transpose(), outside.mat())?;
        multiply_into(outside.mat_mut(), Update::Subtract, v.mat(), coordinates.mat())?;
        self.precision = Precision::Double;
        for i in 0..count {
            let (leak, rounding) =
                (vector::norm(outside.col(i)), self.error_along(pairs.vectors.col(i)));
            pairs.residuals[i] += error_norm * leak + rounding;
            pairs.errors[i] += error_norm * leak * leak + rounding;
        }
        Ok(Leading::from_squares(Ritz { passes: 2, ..pairs }, count, goal, Method::CorrectedGram))
    }
}

/// How many vectors are corrected for `count` triplets. The extra ones put a gap between the last
/// wanted value and those whose vectors stay rough.
pub(super) fn corrected_span(count: usize) -> usize {
    (count + 2).next_multiple_of(4)
}
