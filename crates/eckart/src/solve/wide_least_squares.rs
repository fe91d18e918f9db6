//! Least squares with more features than rows, through the factor of the rows' Gram matrix:
//! `x = Aᵀ (A Aᵀ + ridge)⁻¹ b`, refined.

use super::dependence::rank_cutoff;
use super::least_squares::{Problem, Sensitivity, Solution};
use super::reduced::penalty_rows;
use crate::error::{Error, Input, Result};
use crate::factor::triangular::{self, Norms};
use crate::factor::{Quality, TallFactor, Vectors, svd};
use crate::kernel::{Columns, Extended, Moments, Standardized, vector};
use crate::matrix::{Data, Matrix, Operator, Precision, Rounding, Rows};

/// A problem with its means taken out and its weights applied, for routes that use only products.
pub(super) struct Centred {
    pub(super) problem: Problem,
    pub(super) moments: Moments,
    /// Rows × targets.
    pub(super) targets: Matrix,
    target_moments: Moments,
}

impl Centred {
    pub(super) fn new(problem: Problem, rows: Rows) -> Result<Self> {
        let targets = rows.targets.expect("a regression has targets");
        let moments = Moments::of(rows)?;
        targets.check_finite(Input::Targets)?;
        let target_rows = Rows { features: targets, ..rows.without_targets() };
        let target_moments = Moments::of(target_rows)?;
        let targets =
            Standardized::new(target_rows, shifts(problem, &target_moments)).to_matrix()?;
        Ok(Self { problem, moments, targets, target_moments })
    }

    /// The features as the problem sees them, each multiplied by its scale.
    pub(super) fn features<'a>(&self, rows: Rows<'a>, scale: Vec<f64>) -> Standardized<'a> {
        Standardized::new(
            rows.without_targets(),
            Columns { scale, ..shifts(self.problem, &self.moments) },
        )
    }

    /// The norm of a feature as the problem sees it.
    pub(super) fn size(&self, j: usize) -> f64 {
        if self.problem.intercept { self.moments.spread[j] } else { self.moments.norm(j) }
    }

    pub(super) fn norms(&self) -> Vec<f64> {
        (0..self.moments.origin.len()).map(|j| self.moments.norm(j)).collect()
    }

    /// The solution with these coefficients. The caller adds what it knows about the rank.
    pub(super) fn solution(
        &self,
        coefficients: Matrix,
        residual_norms: Vec<f64>,
        (sensitivity, roundings): (Sensitivity, f64),
        condition: f64,
        method: crate::Method,
    ) -> Solution {
        let targets = 0..coefficients.cols();
        let intercept = |k: usize| {
            let terms = coefficients.col(k).iter().enumerate();
            let mean = self.target_moments.exact_mean(k);
            terms.fold(mean, |rest: Extended, (j, &x)| rest - self.moments.exact_mean(j) * x).high
        };
        let error = |k: usize| {
            let sizes = [self.target_moments.norm(k), residual_norms[k], 0.0];
            sensitivity.error(coefficients.col(k), sizes, roundings)
        };
        let error = targets.clone().map(error).fold(0.0, f64::max);
        Solution {
            intercepts: targets
                .clone()
                .map(|k| if self.problem.intercept { intercept(k) } else { 0.0 })
                .collect(),
            standard_errors: None,
            total_norms: targets.map(|k| vector::norm(self.targets.col(k))).collect(),
            rank: Some(coefficients.rows()),
            collinear: Vec::new(),
            singular_values: None,
            accuracy: sensitivity.rounding.accuracy(error, condition, method),
            coefficients,
            residual_norms,
        }
    }
}

fn shifts(problem: Problem, moments: &Moments) -> Columns {
    if problem.intercept {
        moments.centring(false)
    } else {
        Columns::scaled(vec![1.0; moments.origin.len()])
    }
}

/// A factor that may be refined is good to eight digits, so two steps finish; the third measures.
const STEPS: usize = 3;

/// Nothing if there is no ridge and the rows are not clearly independent.
pub(super) fn solve(problem: Problem, rows: Rows, rounding: Rounding) -> Result<Option<Solution>> {
    let (count, features) = (rows.count(), rows.features.cols());
    let centred = Centred::new(problem, rows)?;
    let norms = centred.norms();
    let size = vector::norm(&(0..features).map(|j| centred.size(j)).collect::<Vec<_>>());
    let scale = vector::normalizer((size / (count as f64).sqrt()).hypot(problem.ridge.sqrt()));
    let transpose = centred.features(rows, vec![scale; features]).transpose();
    let ridge = problem.ridge * scale * scale;

    let extra = extra_rows(rows, problem.intercept, ridge)?;
    let gram = transpose.gram(count, Precision::Double, None)?;
    let factor = TallFactor::new(&transpose, count, Some(&extra), Some(gram), Quality::Refinable)?;
    let r = factor.trapezoid.r();
    let extremes = Norms::of(r);
    let inverse_norm = extremes.inverse * scale * vector::max_abs(&norms);
    let condition = inverse_norm * extremes.forward.max(1.0);
    if ridge == 0.0
        && !(0.0..0.01).contains(&(inverse_norm * rank_cutoff(rounding.features, extremes.forward)))
    {
        return Ok(None);
    }

    let mut x = Matrix::zeros(features, centred.targets.cols())?;
    let (mut dual, mut residuals) = (Matrix::zeros(count, x.cols())?, centred.targets.clone());
    let steps =
        if factor.error <= 64.0 * f64::EPSILON && extremes.condition() < 8.0 { 1 } else { STEPS };
    for _ in 0..steps {
        let mut step = residuals;
        vector::add_scaled(step.values_mut(), -ridge, dual.as_slice());
        triangular::solve_transposed(r, step.mat_mut());
        triangular::solve(r, step.mat_mut());
        vector::add_scaled(dual.values_mut(), 1.0, step.as_slice());
        vector::add_scaled(x.values_mut(), 1.0, transpose.apply(step.view())?.as_slice());
        residuals = centred.targets.clone();
        vector::add_scaled(
            residuals.values_mut(),
            -1.0,
            transpose.apply_transpose(x.view())?.as_slice(),
        );
    }
    vector::scale(x.values_mut(), scale);
    if Data::from(&x).check_finite(Input::Matrix).is_err() {
        return Err(Error::Overflow("the solution"));
    }

    let residual_norms = (0..x.cols()).map(|k| vector::norm(residuals.col(k))).collect();
    let sensitivity = (Sensitivity { norms: &norms, inverse_norm, rounding }, 2.0);
    let mut solution = centred.solution(x, residual_norms, sensitivity, condition, factor.method);
    if ridge == 0.0 {
        let counted =
            rows.weights.map_or(count, |weights| weights.iter().filter(|&&w| w > 0.0).count());
        solution.rank = Some(counted - usize::from(problem.intercept));
        solution.collinear = (0..features).collect();
        let undefined = || Matrix::from_fn(features + 1, dual.cols(), |_, _| f64::NAN);
        solution.standard_errors = problem.has_standard_errors().then(undefined);
    }
    if problem.singular_values {
        solution.singular_values = Some(singular_values(r, &extra, ridge, scale)?);
    }
    Ok(Some(solution))
}

/// The ridge's rows, then a row for each direction that the features cannot reach: that of the
/// mean, and that of each row without weight. The targets have no part in those either, so filling
/// them in changes nothing but keeps the factor invertible.
fn extra_rows(rows: Rows, intercept: bool, ridge: f64) -> Result<Matrix> {
    let count = rows.count();
    let weight = |i: usize| rows.weights.map_or(1.0, |weights| weights[i]);
    let unreached: Vec<usize> = (0..count).filter(|&i| weight(i) == 0.0).collect();
    let total: f64 = (0..count).map(weight).sum();
    let fill = Matrix::from_fn(unreached.len() + usize::from(intercept), count, |k, i| {
        match unreached.get(k) {
            Some(&row) => f64::from(i == row),
            None => (weight(i) / total).sqrt(),
        }
    });
    let penalty = penalty_rows(if ridge > 0.0 { count } else { 0 }, count, 0, ridge, |_| 1.0)?;
    Matrix::stack(penalty.mat(), fill.mat())
}

/// The features' own singular values: those of the factor, with the extra rows taken out again.
fn singular_values(
    r: crate::matrix::Ref,
    extra: &Matrix,
    ridge: f64,
    scale: f64,
) -> Result<Vec<f64>> {
    let fill = extra.mat().get(if ridge > 0.0 { r.nrows() } else { 0 }.., ..);
    let mut reached = Matrix::copy_of(r)?;
    let along = crate::kernel::multiply(r, fill.transpose())?;
    crate::kernel::multiply_into(
        reached.mat_mut(),
        crate::kernel::Update::Subtract,
        along.mat(),
        fill,
    )?;
    let values = svd(reached, Vectors::None)?.values;
    Ok(values.into_iter().map(|value| vector::other_leg(value, ridge.sqrt()) / scale).collect())
}
