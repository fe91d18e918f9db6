//! Leading singular triplets as every route returns them, and the steps that finish them.

use super::goal::Goal;
use super::lanczos::{FLOOR_ROUNDINGS, Ritz};
use crate::accuracy::{Accuracy, Method};
use crate::error::Result;
use crate::factor::{
    Vectors, WORKING_ROUNDINGS, jacobi_svd, qr, sort_descending, svd, svd_of, zero_roundings,
};
use crate::kernel::{Standardized, multiply, vector};
use crate::matrix::{Matrix, Operator, Precision};

/// Leading singular triplets.
pub(crate) struct Leading {
    pub(crate) values: Vec<f64>,
    /// The right singular vectors.
    pub(crate) v: Matrix,
    /// The left ones, if they were asked for.
    pub(crate) u: Option<Matrix>,
    pub(crate) residuals: Vec<f64>,
    /// What the computation may have added to each value.
    pub(super) errors: Vec<f64>,
    /// At least how far each value is from those that were not found; empty if that is unknown.
    pub(super) gaps: Vec<f64>,
    /// How many times its error a value that should be zero can be.
    pub(super) zero_errors: f64,
    /// The Frobenius norm of what the triplets leave of the matrix, if it is known.
    pub(crate) tail: Option<f64>,
    pub(crate) passes: usize,
    pub(super) method: Method,
}

/// Jacobi rotations keep small values accurate beside large ones, and are affordable to this size.
const LARGEST_JACOBI: usize = 96;

/// They are used when the columns' norms differ by more than this.
const GRADED: f64 = 100.0;

/// They do not rotate columns smaller than this share of the largest.
const JACOBI_RANGE: f64 = 1e-64;
/// A tail whose square is below this many errors of the whole's square is measured in a pass.
const TAIL_MARGIN: f64 = 1e4;

impl Leading {
    /// Triplets whose values are singular values already.
    pub(super) fn from_ritz(ritz: Ritz, method: Method) -> Self {
        let Ritz { values, vectors: v, residuals, errors, gaps, passes, .. } = ritz;
        Self {
            values,
            v,
            u: None,
            residuals,
            errors,
            gaps,
            zero_errors: 0.0,
            tail: None,
            passes,
            method,
        }
    }

    /// Triplets from eigenpairs of `AᵀA`, if the first `count` meet the goal.
    pub(super) fn from_squares(
        pairs: Ritz,
        count: usize,
        goal: Goal,
        method: Method,
    ) -> Option<Self> {
        /// Below this, squares have lost digits to underflow.
        const SMALLEST_SQUARE: f64 = 1e-250;
        let Ritz { values: squares, vectors, residuals, errors, gaps, passes, .. } =
            pairs.first(count);
        let values: Vec<f64> = squares.iter().map(|square| square.max(0.0).sqrt()).collect();
        let floor = FLOOR_ROUNDINGS / 2.0 * f64::EPSILON * values[0];
        let residuals: Vec<f64> =
            residuals.iter().zip(&values).map(|(r, value)| r / value).collect();
        let errors =
            errors.iter().zip(&values).map(|(error, value)| error / (2.0 * value)).collect();
        let gaps = gaps.iter().zip(&values).map(|(gap, value)| gap / (2.0 * value)).collect();
        let meets = |i: usize| residuals[i] <= floor.max(goal.tolerance * values[i]);
        let holds = (0..count).all(meets) && squares[0] > SMALLEST_SQUARE;
        let norm = values[0];
        holds.then(|| {
            Self::from_ritz(Ritz { values, vectors, residuals, errors, gaps, norm, passes }, method)
        })
    }

    /// All triplets of a finite working matrix that is not wide, whose columns are good to `epsilon`.
    pub(super) fn in_full(a: Matrix, method: Method, epsilon: f64) -> Result<Self> {
        let norms: Vec<f64> = (0..a.cols()).map(|j| vector::norm(a.col(j))).collect();
        let largest = vector::max_abs(&norms);
        let graded = a.cols() <= LARGEST_JACOBI && is_graded(&norms);
        let mut svd = if graded {
            jacobi_svd(a.clone(), Vectors::Thin)?
        } else {
            svd(a.clone(), Vectors::Thin)?
        };
        // The decomposition's error in a value grows with the size; that of `‖A v‖ / ‖v‖` does not.
        let images = multiply(a.mat(), svd.v.mat())?;
        svd.values = (0..a.cols())
            .map(|i| vector::norm(images.col(i)) / vector::norm(svd.v.col(i)))
            .collect();
        sort_descending(&mut svd.values, [&mut svd.v]);
        let rounding = WORKING_ROUNDINGS / 2.0 * epsilon;
        let size =
            |i: usize| if graded { weighted_sum(svd.v.col(i), &norms) } else { svd.values[0] };
        let errors =
            (0..norms.len()).map(|i| rounding * size(i) + JACOBI_RANGE * largest).collect();
        let residuals = vec![rounding * svd.values[0]; norms.len()];
        Ok(Self {
            values: svd.values,
            v: svd.v,
            u: None,
            residuals,
            errors,
            gaps: Vec::new(),
            zero_errors: zero_roundings(norms.len()) / (WORKING_ROUNDINGS / 2.0),
            tail: None,
            passes: 1,
            method,
        })
    }

    /// Makes small values accurate beside large ones, given all triplets of the transpose of a
    /// matrix whose columns have these norms. `‖A v‖` meets each column only in proportion to its
    /// entry of `v`, and the error of `v` only to second order.
    pub(super) fn sharpened(mut self, transpose: &Standardized, norms: &[f64]) -> Result<Self> {
        if self.values.len() > LARGEST_JACOBI || !is_graded(norms) {
            return Ok(self);
        }
        let (v, _) = qr((&transpose.apply(self.v.view())?).into(), Vectors::Thin)?;
        let (images, rough) = (transpose.apply_transpose(v.view())?, self.values.clone());
        let (rounding, mut previous) = (WORKING_ROUNDINGS / 2.0 * f64::EPSILON, f64::INFINITY);
        for (i, value) in rough.iter().enumerate() {
            let others = rough[..i].iter().chain(&rough[i + 1..]);
            let gap = others.fold(*value, |gap, other| gap.min((value - other).abs()));
            let blur = rounding * rough[0];
            previous = vector::norm(images.col(i)).min(previous);
            self.values[i] = previous;
            self.errors[i] =
                rounding * weighted_sum(v.col(i), norms) + blur * (blur / gap).min(1.0);
        }
        Ok(Self { passes: self.passes + 2, ..self })
    }

    /// Adds the error of a factor that came from a Gram matrix, whose columns have these norms. Its
    /// relative error is reached only by the smallest values.
    pub(super) fn add_factor_error(&mut self, relative: f64, norms: &[f64]) {
        for (i, (error, value)) in self.errors.iter_mut().zip(&self.values).enumerate() {
            let along = 2.0 * f64::EPSILON * weighted_sum(self.v.col(i), norms).powi(2) / value;
            *error += (relative * value).min(along);
        }
    }

    fn is_from_factor(&self) -> bool {
        matches!(self.method, Method::CholeskyQr | Method::Householder)
    }

    /// Measures a tail that is too small to be found by subtracting from the whole.
    pub(super) fn measure_tail(&mut self, a: &Standardized, norm: f64) -> Result<()> {
        let is_sum = self.is_from_factor() || self.values.len() == a.width();
        let error =
            2.0 * vector::dot(&self.errors, &self.values) + 4.0 * f64::EPSILON * norm * norm;
        let margin = if a.rows.features.precision() == Precision::Single {
            TAIL_MARGIN.sqrt()
        } else {
            TAIL_MARGIN
        };
        if !is_sum
            && a.sparse().is_none()
            && self.tail.is_some_and(|tail| tail * tail < margin * error)
        {
            self.tail = Some(vector::norm(&a.distances_from(self.v.mat())?));
            self.passes += 1;
        }
        Ok(())
    }

    /// Adds the long side's vectors where they are needed. The SVD of `A V` makes them orthonormal
    /// even where a value is zero.
    pub(super) fn completed(mut self, tall: &dyn Operator, wide: bool, left: bool) -> Result<Self> {
        if !(wide || left) {
            return Ok(self);
        }
        let image = tall.apply(self.v.view())?;
        let (long, short) = if self.is_from_factor() {
            // These columns are orthogonal but for rounding already.
            let (mut q, r) = qr((&image).into(), Vectors::Thin)?;
            q.scale_columns(|j| r[(j, j)].signum());
            (q, self.v)
        } else {
            let image = svd_of((&image).into(), Vectors::Thin)?;
            let roundings = WORKING_ROUNDINGS + 2.0 * (image.values.len() as f64).sqrt();
            let rounding = roundings * f64::EPSILON * image.values[0];
            // These values come from `A` itself, so the residuals reach them only to second order.
            let blur = vector::norm(&self.residuals);
            for (i, error) in self.errors.iter_mut().enumerate() {
                let gap = self.gaps.get(i).map_or(0.0, |gap| (gap - 2.0 * blur).max(0.0));
                *error = error.min(blur / gap * blur + rounding).max(rounding);
            }
            self.values = image.values;
            (image.u, multiply(self.v.mat(), image.v.mat())?)
        };

        let (u, v) = if wide { (short, long) } else { (long, short) };
        Ok(Self { v, u: left.then_some(u), passes: self.passes + 1, ..self })
    }

    /// The first `count` of triplets that have no left vectors.
    pub(crate) fn first(mut self, count: usize) -> Self {
        if count < self.values.len() {
            self.gaps.clear();
        }
        self.tail = self.tail.map(|tail| tail.hypot(vector::norm(&self.values[count..])));
        for list in [&mut self.values, &mut self.residuals, &mut self.errors] {
            list.truncate(count);
        }
        Self { v: self.v.first_columns(count), ..self }
    }

    pub(super) fn scaled(mut self, factor: f64) -> Self {
        for list in [&mut self.values, &mut self.residuals, &mut self.errors] {
            vector::scale(list, factor);
        }
        Self { tail: self.tail.map(|tail| tail * factor), ..self }
    }

    /// The accuracy of the values raised to `power`, and how many are not numerically zero.
    ///
    /// Rounding the entries moves `σ` by at most `ε/2 · Σⱼ |vⱼ| nⱼ`, where `n` holds the uncentred
    /// norms of the columns. Without those, the matrix's norm stands in.
    pub(crate) fn accuracy(
        &self,
        norms: Option<&[f64]>,
        precision: Precision,
        power: f64,
    ) -> (Accuracy, usize) {
        /// A value must be this far above its error to count as more than zero.
        const SIGNIFICANT: f64 = 8.0;
        let error = |i: usize| {
            let size =
                norms.map_or(2.0 * self.values[0], |norms| weighted_sum(self.v.col(i), norms));
            precision.epsilon() / 2.0 * size + self.errors[i]
        };
        let relative: Vec<f64> =
            (0..self.values.len()).map(|i| error(i) / self.values[i]).collect();
        let is_real = |&i: &usize| {
            relative[i] * SIGNIFICANT < 1.0 && self.values[i] > self.zero_errors * self.errors[i]
        };
        // Below a value that is only rounding, others may be made of the same rounding.
        let rank = (0..relative.len()).take_while(is_real).count();
        let condition = rank.checked_sub(1).map_or(1.0, |last| self.values[0] / self.values[last]);
        // With no value above its error, only exact zeros can be trusted.
        let worst = if rank == 0 {
            f64::from(vector::max_abs(&self.values) > 0.0)
        } else {
            vector::max_abs(&relative[..rank])
        };
        (Accuracy::new(power * worst, precision, condition, self.method), rank)
    }
}

fn is_graded(norms: &[f64]) -> bool {
    let largest = vector::max_abs(norms);
    norms.iter().any(|&norm| norm > 0.0 && norm * GRADED < largest)
}

fn weighted_sum(v: &[f64], weights: &[f64]) -> f64 {
    v.iter().zip(weights).map(|(v, weight)| v.abs() * weight).sum()
}

/// Makes the largest entry of each column of `v` positive, flipping `u` along with it. Among
/// entries that tie within the tolerance the first decides, so that rounding does not.
pub(crate) fn fix_signs(v: &mut Matrix, mut u: Option<&mut Matrix>, precision: Precision) {
    for j in 0..v.cols() {
        let tied = vector::max_abs(v.col(j)) * (1.0 - precision.tolerance());
        if v.col(j).iter().find(|entry| entry.abs() >= tied).is_some_and(|&entry| entry < 0.0) {
            vector::scale(v.col_mut(j), -1.0);
            u.iter_mut().for_each(|u| vector::scale(u.col_mut(j), -1.0));
        }
    }
}
