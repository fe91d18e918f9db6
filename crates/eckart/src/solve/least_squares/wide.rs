//! Least squares with more features than rows, through the factor of the rows' Gram matrix:
//! `x = Aᵀ (A Aᵀ + ridge)⁻¹ b`, refined.

use super::centred::Centred;
use super::dependence::rank_cutoff;
use super::route::{Problem, Solution, Spectrum};
use super::sensitivity::Sensitivity;
use crate::error::{Error, Result};
use crate::factor::triangular::{self, Norms};
use crate::factor::{Quality, TallFactor, Vectors, svd};
use crate::kernel::{Update, multiply, multiply_into, vector};
use crate::matrix::{Matrix, Operator, Precision, Ref, Rounding, Rows};
use crate::solve::reduced::penalty_rows;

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
        && !(0.0..0.01)
            .contains(&(inverse_norm * rank_cutoff(rounding.features, count, extremes.forward)))
    {
        return Ok(None);
    }

    let is_easy = factor.error <= 64.0 * f64::EPSILON && extremes.condition() < 8.0;
    let steps = if is_easy { 1 } else { STEPS };
    let (mut x, residuals) = refined(&transpose, r, &centred.targets, ridge, steps)?;
    vector::scale(x.values_mut(), scale);
    if !vector::all_finite(x.as_slice()) {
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
        let undefined = || Matrix::from_fn(features + 1, centred.targets.cols(), |_, _| f64::NAN);
        solution.standard_errors = problem.statistics.then(undefined);
    }
    if problem.spectrum != Spectrum::None {
        let mut reached = without_fill(r, &extra, ridge)?;
        if problem.spectrum == Spectrum::Deferred && ridge == 0.0 {
            vector::scale(reached.values_mut(), scale.recip());
            solution.triangle = Some(reached);
        } else {
            let own = |value: &f64| vector::other_leg(*value, ridge.sqrt()) / scale;
            solution.singular_values =
                Some(svd(reached, Vectors::None)?.values.iter().map(own).collect());
        }
    }
    Ok(Some(solution))
}

/// The solution and its residuals, given `Aᵀ` and the factor of `A Aᵀ + ridge`.
fn refined(
    transpose: &dyn Operator,
    r: Ref,
    targets: &Matrix,
    ridge: f64,
    steps: usize,
) -> Result<(Matrix, Matrix)> {
    let mut x = Matrix::zeros(transpose.shape().0, targets.cols())?;
    let (mut dual, mut residuals) = (Matrix::zeros(targets.rows(), x.cols())?, targets.clone());
    for _ in 0..steps {
        let mut step = residuals;
        vector::add_scaled(step.values_mut(), -ridge, dual.as_slice());
        triangular::solve_transposed(r, step.mat_mut());
        triangular::solve(r, step.mat_mut());
        vector::add_scaled(dual.values_mut(), 1.0, step.as_slice());
        vector::add_scaled(x.values_mut(), 1.0, transpose.apply(step.view())?.as_slice());
        let fitted = transpose.apply_transpose(x.view())?;
        residuals = targets.clone();
        vector::add_scaled(residuals.values_mut(), -1.0, fitted.as_slice());
    }
    Ok((x, residuals))
}

/// The ridge's rows, then a row for each direction that the features cannot reach: that of the
/// mean, and that of each row without weight. The targets have no part in those either, so filling
/// them in changes nothing but keeps the factor invertible.
fn extra_rows(rows: Rows, intercept: bool, ridge: f64) -> Result<Matrix> {
    let count = rows.count();
    let (weight, total) = (|i: usize| rows.weight(i), rows.total_weight());
    let unreached: Vec<usize> = (0..count).filter(|&i| weight(i) == 0.0).collect();

    let fill = Matrix::from_fn(unreached.len() + usize::from(intercept), count, |k, i| {
        match unreached.get(k) {
            Some(&row) => f64::from(i == row),
            None => (weight(i) / total).sqrt(),
        }
    });
    let penalty = penalty_rows(if ridge > 0.0 { count } else { 0 }, count, 0, ridge, |_| 1.0)?;
    Matrix::stack(penalty.mat(), fill.mat())
}

/// The factor with the filled-in directions taken out again.
fn without_fill(r: Ref, extra: &Matrix, ridge: f64) -> Result<Matrix> {
    let fill = extra.mat().get(if ridge > 0.0 { r.nrows() } else { 0 }.., ..);
    let mut reached = Matrix::copy_of(r)?;
    let along = multiply(r, fill.transpose())?;
    multiply_into(reached.mat_mut(), Update::Subtract, along.mat(), fill)?;
    Ok(reached)
}
