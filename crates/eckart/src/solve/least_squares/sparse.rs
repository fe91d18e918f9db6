//! Least squares on a sparse matrix with too many columns for a triangular factor to be quick.

use super::centred::Centred;
use super::lsmr::{Iterate, VectorMap, lsmr};
use super::route::{Problem, Solution};
use super::sensitivity::{FACTOR_ROUNDINGS, Sensitivity};
use crate::accuracy::Method;
use crate::error::{Error, Result};
use crate::kernel::{SparseOperator, vector};
use crate::matrix::{Matrix, Operator, Rounding, Rows, View};

/// A factor that takes fewer operations than this is always used, since it gives standard errors.
const QUICK_FACTOR_FLOPS: f64 = 2e9;
/// The largest side for which a factor is the fallback when the iteration is slow.
const LARGEST_FACTOR: usize = 8192;
/// What one step costs for each stored entry, and for each row and column, in dense operations.
const STEP_FLOPS: f64 = 200.0;
/// A column is in a dependency if a random vector's part along it is this far from being recovered.
const UNRECOVERED: f64 = 1e-6;

/// The centred features, each multiplied by its scale, above the ridge's rows.
struct Scaled<'a> {
    features: &'a SparseOperator<'a>,
    scale: Vec<f64>,
    damping: f64,
}

impl Scaled<'_> {
    fn unscale(&self, z: &[f64]) -> Vec<f64> {
        z.iter().zip(&self.scale).map(|(z, scale)| z * scale).collect()
    }
}

impl VectorMap for Scaled<'_> {
    fn apply(&self, z: &[f64]) -> Result<Vec<f64>> {
        let x = self.unscale(z);
        let mut image = self.features.apply(View::column_vector(&x))?.into_vec();
        if self.damping > 0.0 {
            image.extend(x.iter().map(|x| self.damping * x));
        }
        Ok(image)
    }

    fn apply_transpose(&self, y: &[f64]) -> Result<Vec<f64>> {
        let (data, penalty) = y.split_at(self.features.shape().0);
        let mut image = self.features.apply_transpose(View::column_vector(data))?.into_vec();
        vector::add_scaled(&mut image, self.damping, penalty);
        Ok(self.unscale(&image))
    }
}

/// Nothing if the features are dense, or if a factor is the better route.
pub(super) fn solve(problem: Problem, rows: Rows, rounding: Rounding) -> Result<Option<Solution>> {
    let Some(sparse) = rows.features.sparse() else { return Ok(None) };
    let (short, long) = (sparse.rows().min(sparse.cols()), sparse.rows().max(sparse.cols()));
    let factor_flops = long as f64 * short as f64 * (short + 100) as f64;
    let step_flops = STEP_FLOPS * (sparse.stored() + long + short) as f64;
    let has_fallback = short <= LARGEST_FACTOR;
    let most_steps = if has_fallback { (factor_flops / step_flops) as usize } else { 20 * short };
    if factor_flops <= QUICK_FACTOR_FLOPS || has_fallback && most_steps < 100 {
        return Ok(None);
    }
    let centred = Centred::new(problem, rows)?;
    let features = SparseOperator::new(sparse, &centred.features(rows, vec![1.0; sparse.cols()]))?;
    match iterate(&centred, &features, rounding, most_steps) {
        Err(Error::NoConvergence(_)) if has_fallback => Ok(None),
        result => result.map(Some),
    }
}

fn iterate(
    centred: &Centred,
    features: &SparseOperator,
    rounding: Rounding,
    most_steps: usize,
) -> Result<Solution> {
    let (problem, count) = (centred.problem, features.shape().1);
    let damping = problem.ridge.sqrt();
    let is_empty =
        |j| centred.size(j) == 0.0 || problem.intercept && centred.moments.is_constant(j);
    let scale =
        (0..count).map(|j| if is_empty(j) { 0.0 } else { centred.size(j).hypot(damping).recip() });
    let unit_columns = Scaled { features, scale: scale.collect(), damping };
    let run = |map: &Scaled, b: &[f64], known: f64| converge(map, b, known, most_steps);

    let (mut norm, mut inverse_norm, mut collinear) = (1.0_f64, 0.0_f64, Vec::new());
    if damping == 0.0 {
        // What least squares cannot recover of a random vector lies in the null space.
        let probe = Matrix::random(count, 1, &mut fastrand::Rng::with_seed(1)).into_vec();
        let recovered = run(&unit_columns, &unit_columns.apply(&probe)?, 0.0)?;
        collinear.extend((0..count).filter(|&j| (probe[j] - recovered.x[j]).abs() > UNRECOVERED));
        inverse_norm = recovered.inverse_norm;
    }
    // Scaling the columns changes which solution is the shortest, so the dependent ones are solved
    // again, unscaled, for the same fit.
    let mut dependent = Scaled { features, scale: vec![0.0; count], damping };
    collinear.iter().filter(|&&j| !is_empty(j)).for_each(|&j| dependent.scale[j] = 1.0);

    let mut coefficients = Matrix::zeros(count, centred.targets.cols())?;
    for k in 0..coefficients.cols() {
        let mut b = centred.targets.column(k);
        b.resize(b.len() + if damping > 0.0 { count } else { 0 }, 0.0);
        let fit = run(&unit_columns, &b, if damping > 0.0 { f64::INFINITY } else { inverse_norm })?;
        (norm, inverse_norm) = (norm.max(fit.norm), inverse_norm.max(fit.inverse_norm));
        let mut x = unit_columns.unscale(&fit.x);
        if !collinear.is_empty() {
            let shortest = run(&dependent, &dependent.apply(&x)?, 0.0)?.x;
            collinear.iter().for_each(|&j| x[j] = shortest[j]);
        }
        coefficients.col_mut(k).copy_from_slice(&x);
    }

    let mut residuals = features.apply(coefficients.view())?;
    vector::add_scaled(residuals.values_mut(), -1.0, centred.targets.as_slice());
    let residual_norms = (0..residuals.cols()).map(|k| vector::norm(residuals.col(k))).collect();
    let norms = centred.norms();
    inverse_norm *= vector::max_abs(&unit_columns.unscale(&norms));
    let sensitivity = (Sensitivity { norms: &norms, inverse_norm, rounding }, FACTOR_ROUNDINGS);
    let solution = centred.solution(
        coefficients,
        residual_norms,
        sensitivity,
        norm * inverse_norm,
        Method::Lsmr,
    );
    Ok(Solution { rank: collinear.is_empty().then_some(count), collinear, ..solution })
}

fn converge(
    map: &Scaled,
    b: &[f64],
    known_inverse_norm: f64,
    most_steps: usize,
) -> Result<Iterate> {
    let iterate = lsmr(map, b, known_inverse_norm, most_steps)?;
    if iterate.converged {
        return Ok(iterate);
    }
    Err(Error::NoConvergence(format!(
        "sparse least squares stopped after {most_steps} steps at a backward error of {:.1e}; \
         a ridge penalty would make it converge sooner",
        iterate.backward_error
    )))
}
