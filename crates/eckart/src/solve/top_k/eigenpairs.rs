//! A few eigenpairs of a symmetric matrix or operator.

use super::cost::{self, Shape};
use super::goal::{Count, Goal};
use super::lanczos::{FLOOR_ROUNDINGS, Lanczos, Process, Ritz, Which};
use super::leading::fix_signs;
use crate::accuracy::{Accuracy, Method};
use crate::error::{Error, Input, Result};
use crate::factor::{WORKING_ROUNDINGS, check_symmetric, leading_eigen};
use crate::kernel::{Standardized, ViewOperator, multiply, vector, widen};
use crate::matrix::{Checked, Data, FnOperator, Matrix, Operator, Precision, Rows, Source};

/// Some eigenpairs of a symmetric matrix, the most wanted first.
#[derive(Clone, Debug)]
pub struct Eigenpairs {
    /// The eigenvalues.
    pub values: Vec<f64>,
    /// The eigenvectors, as orthonormal columns.
    pub vectors: Matrix,
    /// `‖A v − λ v‖` for each pair, to within rounding.
    pub residuals: Vec<f64>,
    /// How often the matrix was read.
    pub passes: usize,
    /// How far the eigenvalues can be trusted.
    pub accuracy: Accuracy,
}

/// A matrix up to this size is decomposed in full once the iteration has cost as much.
const LARGEST_DENSE: usize = 4096;

pub(crate) fn eigenpairs(
    source: Source,
    count: usize,
    which: Which,
    goal: Goal,
) -> Result<Eigenpairs> {
    let ((size, cols), precision) = (source.shape(), source.precision());
    if size != cols {
        return Err(Error::NotSquare { rows: size, cols });
    }
    Count::Exactly(count).check(size)?;
    let (operator, shape): (Box<dyn Operator>, _) = match source {
        Source::Operator(operator) => (Box::new(Checked(operator)), None),
        Source::Data(data) => {
            let operator = ViewOperator::new(Standardized::plain(data))?;
            probe_symmetry(data, &operator)?;
            (Box::new(operator), Some(Shape { long: size, short: size, sparse: data.sparse() }))
        }
    };
    let lanczos = goal.lanczos(Process::Symmetric(&*operator, which), count, shape, precision);
    // Eigenvalues in the middle of the spectrum converge slowly and can be missed.
    let has_fallback = size <= LARGEST_DENSE && goal.most_passes.is_none();
    let dense_cost = if has_fallback { cost::full_eigen(size) } else { f64::INFINITY };
    let iterated = match has_fallback && which == Which::SmallestMagnitude {
        true => None,
        false => lanczos.run_within(dense_cost)?,
    };
    let method = if iterated.is_some() { Method::Lanczos } else { Method::Dense };
    let mut ritz = match iterated {
        Some(ritz) => ritz,
        None => dense_pairs(materialize(source, &*operator)?, count, which)?,
    };
    fix_signs(&mut ritz.vectors, None, precision);
    let accuracy = accuracy(&ritz, precision, method);
    let Ritz { values, vectors, residuals, passes, .. } = ritz;
    Ok(Eigenpairs { values, vectors, residuals, passes, accuracy })
}

/// Rounding the entries moves an eigenvalue by at most `ε/2 · ‖|A|‖`, taken here as `ε ‖A‖`.
fn accuracy(ritz: &Ritz, precision: Precision, method: Method) -> Accuracy {
    let errors = ritz.errors.iter().map(|error| error + precision.epsilon() * ritz.norm);
    let kept = ritz
        .values
        .iter()
        .map(|value| value.abs())
        .zip(errors)
        .filter(|(value, error)| value > error);
    let (smallest, error) = kept.fold((ritz.norm, 0.0_f64), |(smallest, worst), (value, error)| {
        (smallest.min(value), worst.max(error / value))
    });
    Accuracy::new(error, precision, ritz.norm / smallest, method)
}

fn materialize(source: Source, operator: &dyn Operator) -> Result<Matrix> {
    let size = source.shape().0;
    let matrix = match source {
        Source::Data(data) => widen(data, Input::Matrix)?,
        Source::Operator(_) => operator.apply(Matrix::identity(size, size)?.view())?,
    };
    check_symmetric(matrix.mat(), source.precision())?;
    Ok(Matrix::symmetric(size, |i, j| matrix[(j, i)]))
}

/// Compares `A x` with `Aᵀ x` for a random `x`, and only if they differ looks for the place.
fn probe_symmetry(data: Data, operator: &dyn Operator) -> Result<()> {
    let size = data.rows();
    let worst_gap = |x: &Matrix| {
        let (mut gaps, other) = (operator.apply(x.view())?, operator.apply_transpose(x.view())?);
        let scale = vector::max_abs(gaps.as_slice());
        vector::add_scaled(gaps.values_mut(), -1.0, other.as_slice());
        let largest = vector::max_abs(gaps.as_slice());
        let place = gaps.as_slice().iter().position(|gap| gap.abs() == largest).unwrap_or(0);
        Ok::<_, Error>((place, largest, scale))
    };
    let (row, gap, scale) = worst_gap(&Matrix::random(size, 1, &mut fastrand::Rng::with_seed(1)))?;
    if !gap.is_finite() {
        return Err(Rows::new(data).explain_non_finite("a product with the matrix"));
    }
    if gap <= 4.0 * FLOOR_ROUNDINGS * data.precision().epsilon() * scale {
        return Ok(());
    }
    let (column, ..) = worst_gap(&Matrix::from_fn(size, 1, |i, _| f64::from(i == row)))?;
    Err(Error::NotSymmetric { row: row.max(column), column: row.min(column) })
}

fn dense_pairs(matrix: Matrix, count: usize, which: Which) -> Result<Ritz> {
    let needed = if which == Which::Largest { count } else { matrix.rows() };
    let (all, vectors) = leading_eigen(matrix, needed)?;
    let (order, norm) = (which.order(&all), vector::max_abs(&all));
    let (order, others) = order.split_at(count);
    let gap = |&i: &usize| others.iter().fold(norm, |gap, &j| gap.min((all[i] - all[j]).abs()));
    let errors = vec![WORKING_ROUNDINGS * f64::EPSILON * norm; count];
    let values = order.iter().map(|&i| all[i]).collect();
    Ok(Ritz {
        gaps: order.iter().map(gap).collect(),
        values,
        vectors: vectors.select_columns(order),
        residuals: errors.clone(),
        errors,
        norm,
        passes: 1,
    })
}

/// The `count` largest eigenpairs of a finite symmetric working matrix.
pub(super) fn largest_pairs(matrix: &Matrix, count: usize, tolerance: f64) -> Result<Ritz> {
    let size = matrix.rows();
    // The transpose has contiguous rows, which is the quicker way to multiply.
    let operator = FnOperator::symmetric(size, |x| multiply(matrix.mat().transpose(), x.0));
    let (shape, process) = (Shape::square(size), Process::Symmetric(&operator, Which::Largest));
    let goal = Goal { tolerance, ..Goal::of(Precision::Double) };
    let lanczos = Lanczos {
        pass_cost: shape.symmetric_pass(),
        ..goal.lanczos(process, count, Some(shape), Precision::Double)
    };
    match lanczos.run_within(cost::dense_top_eigen(size, count))? {
        Some(ritz) => Ok(ritz),
        None => dense_pairs(matrix.clone(), count, Which::Largest),
    }
}
