//! The leading singular triplets of a matrix: the choice of route.
//!
//! Every route works on the matrix or its transpose, whichever is tall, and finds the vectors of
//! the short side. Those of the long side take one more product.

use super::Reduced;
use super::cost::{Shape, is_small_decomposition};
use super::gram_route::{RoundedGram, corrected_span};
use super::lanczos::{Lanczos, Process, Ritz};
use crate::accuracy::{Accuracy, Method};
use crate::error::{Error, Result};
use crate::factor::{Quality, TallFactor, Vectors, WORKING_ROUNDINGS, jacobi_svd, svd, svd_of};
use crate::kernel::{Columns, Gram, Moments, SparseOperator, Standardized, multiply, vector};
use crate::matrix::{Checked, Matrix, Operator, Precision, Ref, Rows, Transposed, View};

/// No residual is promised below this many roundings of the matrix's norm.
pub(super) const FLOOR_ROUNDINGS: f64 = 100.0;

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
    fn within(self, values: &[f64], most: usize, norm: f64) -> Option<usize> {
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
    fn next(self, values: &[f64], most: usize, norm: f64) -> usize {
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
fn tail(values: &[f64], count: usize, most: usize, norm: f64) -> f64 {
    match values.len() == most {
        true => vector::norm(&values[count..]),
        false => vector::other_leg(norm, vector::norm(&values[..count])),
    }
}

/// What the residuals must meet, and how long that may take.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub(crate) tolerance: f64,
    pub(crate) most_passes: Option<usize>,
}

impl Goal {
    pub(crate) fn of(precision: Precision) -> Self {
        Self { tolerance: precision.tolerance(), most_passes: None }
    }

    fn allows_single(self) -> bool {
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
            floor: 2.0 * arithmetic.epsilon(),
            most_passes: self.most_passes.unwrap_or((5 * short).max(1000)),
            pass_cost: shape.map_or(1e6 + 1e3 * long as f64, Shape::pass),
        }
    }
}

/// Leading singular triplets.
pub(crate) struct Leading {
    pub(crate) values: Vec<f64>,
    /// The right singular vectors.
    pub(crate) v: Matrix,
    /// The left ones, if they were asked for.
    pub(crate) u: Option<Matrix>,
    pub(crate) residuals: Vec<f64>,
    /// What the computation may have added to each value.
    errors: Vec<f64>,
    /// The Frobenius norm of what the triplets leave of the matrix, if it is known.
    pub(crate) tail: Option<f64>,
    pub(crate) passes: usize,
    method: Method,
}

/// Jacobi rotations keep small values accurate beside large ones, and are affordable to this size.
const LARGEST_JACOBI: usize = 96;
/// They are used when the columns' norms differ by more than this.
const GRADED: f64 = 100.0;
/// A tail whose square is below this many errors of the whole's square is measured in a pass.
const TAIL_MARGIN: f64 = 1e4;
/// The largest short side for which a sparse matrix may take a dense route.
const LARGEST_SPARSE_GRAM: usize = 8192;

impl Leading {
    /// The triplets of some rows: centred or not, and with `standardize` scaled to unit variance.
    pub(crate) fn of_rows(
        rows: Rows,
        (centre, standardize): (bool, bool),
        count: Count,
        goal: Goal,
        left: bool,
    ) -> Result<(Moments, Self)> {
        let (long, short) = (rows.count(), rows.features.cols());
        let shape = Shape { long, short, sparse: rows.features.sparse() };
        let precision = rows.features.precision();
        let one_pass = centre && long >= short && shape.sparse.is_none();
        let (moments, shifted) = match plan(shape, count, goal).filter(|_| one_pass) {
            Some(Plan { gram, corrected: false, lanczos: false }) if gram == precision => {
                let mut shifted = Standardized::sampled(rows, true)?;
                let gram = shifted.first_gram(short + 1, gram)?;
                (
                    Moments::from_sums(&shifted, &gram.upper.row(0), &gram.squares()),
                    Some((shifted, gram)),
                )
            }
            _ => (Moments::of(rows)?, None),
        };
        let mut columns =
            if centre { moments.centring(standardize) } else { Columns::scaled(vec![1.0; short]) };
        let sizes: Vec<f64> =
            (0..short).map(|j| if centre { moments.spread[j] } else { moments.norm(j) }).collect();
        let (unit, norm) = normalize(&mut columns, &sizes)?;
        let gram =
            shifted.map(|(shifted, gram)| centred_gram(&shifted, &gram, &columns, precision));
        let leading =
            Self::of_view(Standardized::new(rows, columns), norm, gram, count, goal, left)?;
        Ok((moments, leading.scaled(unit)))
    }

    /// The triplets of `r`, a factor of `reduced`, with each column multiplied by its scale.
    pub(crate) fn of_factor(
        r: Ref,
        reduced: &Reduced,
        scale: Vec<f64>,
        count: Count,
        goal: Goal,
    ) -> Result<Self> {
        // Centring takes a row from the factor, but not from the number of components.
        let height = r.ncols().min(usize::try_from(reduced.rows).unwrap_or(usize::MAX));
        let r =
            Matrix::stack(r, Matrix::zeros(height.saturating_sub(r.nrows()), r.ncols())?.mat())?;
        let sizes: Vec<f64> = (0..r.cols()).map(|j| vector::norm(r.col(j))).collect();
        let mut columns = Columns::scaled(scale);
        let (unit, norm) = normalize(&mut columns, &sizes)?;
        let scaled_sizes: Vec<f64> =
            sizes.iter().zip(&columns.scale).map(|(size, scale)| size * scale).collect();
        let mut leading =
            Self::of_view(Standardized::new((&r).into(), columns), norm, None, count, goal, false)?;
        leading.add_factor_error(reduced.error, &scaled_sizes);
        if leading.method == Method::Householder && reduced.method != Method::Householder {
            leading.method = Method::CholeskyQr;
        }
        Ok(leading.scaled(unit))
    }

    /// The triplets of a user's operator, whose Frobenius norm may be known.
    pub(crate) fn of_operator(
        a: &dyn Operator,
        norm: Option<f64>,
        count: Count,
        goal: Goal,
        left: bool,
    ) -> Result<Self> {
        let (rows, cols) = a.shape();
        if let (Count::Leaving(_), None) = (count, norm) {
            let message = "an energy or error target needs the matrix's norm, which an operator does not give";
            return Err(Error::InvalidOption(message.into()));
        }
        let tall: Box<dyn Operator> =
            if rows < cols { Box::new(Transposed(Checked(a))) } else { Box::new(Checked(a)) };
        let most = rows.min(cols);
        let leading = Self::grown(count, most, norm, |count| {
            match Self::by_lanczos(&tall, count, goal, None, f64::INFINITY, a.precision())? {
                Some(leading) => Ok(leading),
                None => Self::in_full(
                    tall.apply(Matrix::identity(most, most)?.view())?,
                    Method::Dense,
                    a.precision().epsilon(),
                ),
            }
        })?;
        leading.completed(&tall, rows < cols, left)
    }

    /// `a` is scaled to the Frobenius norm `norm`, near 1.
    fn of_view(
        a: Standardized,
        norm: f64,
        mut gram: Option<RoundedGram>,
        count: Count,
        goal: Goal,
        left: bool,
    ) -> Result<Self> {
        let wide = a.length() < a.width();
        let a = if wide { a.transpose() } else { a };
        let shape = Shape { long: a.length(), short: a.width(), sparse: a.sparse() };
        let operator = SparseOperator::or_dense(a.clone())?;
        let mut leading = Self::grown(count, shape.short, Some(norm), |attempt| {
            let Some(plan) = plan(shape, count.or(attempt), goal) else {
                return Self::by_factor(&a, None);
            };
            let plan =
                if gram.is_none() { Plan::new(shape, attempt, goal) } else { plan.with_gram() };
            if plan.lanczos
                && let Some(leading) =
                    Self::by_rough_lanczos(&a, shape, attempt, goal, plan.cost(shape, attempt))?
            {
                return Ok(leading);
            }
            if plan.lanczos
                && let Some(leading) = Self::by_lanczos(
                    &operator,
                    attempt,
                    goal,
                    Some(shape),
                    plan.cost(shape, attempt),
                    Precision::Double,
                )?
            {
                return Ok(leading);
            }
            Self::by_gram(&a, gram.take(), plan, (count, norm), goal)
        })?;
        leading.measure_tail(&a, norm)?;
        leading.completed(&operator, wide, left)
    }

    /// Calls `solve` with growing counts until its values settle the count, and keeps that many.
    fn grown(
        count: Count,
        most: usize,
        norm: Option<f64>,
        mut solve: impl FnMut(usize) -> Result<Self>,
    ) -> Result<Self> {
        count.check(most)?;
        let (mut values, size) = (Vec::new(), norm.unwrap_or(0.0));
        loop {
            let mut leading = solve(count.next(&values, most, size))?;
            values = std::mem::take(&mut leading.values);
            if let Some(count) = count.within(&values, most, size) {
                let known = norm.is_some() || values.len() == most;
                let tail = known.then(|| tail(&values, values.len(), most, size));
                return Ok(Self { values, tail, ..leading }.first(count));
            }
        }
    }

    /// Lanczos on `AᵀA` with sparse products in `f32`, if the goal allows them and the check passes.
    fn by_rough_lanczos(
        a: &Standardized,
        shape: Shape,
        count: usize,
        goal: Goal,
        alternative: f64,
    ) -> Result<Option<Self>> {
        let Some(sparse) = shape.sparse.filter(|_| goal.allows_single() && !a.transposed) else {
            return Ok(None);
        };
        let operator = SparseOperator::new(sparse, a)?;
        let rough = |x: View| operator.rough_gram(x);
        let lanczos =
            goal.lanczos(Process::Squared(&operator), count, Some(shape), Precision::Single);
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
    fn by_lanczos(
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
        let floor = FLOOR_ROUNDINGS * arithmetic.epsilon() * ritz.norm;
        if let Some(i) =
            (0..count).find(|&i| ritz.residuals[i] > floor.max(goal.tolerance * ritz.values[i]))
        {
            return Err(Error::NoConvergence(format!(
                "triplet {i} has the residual {:.1e} although the iteration converged; \
                 the operator's two products may not be transposes of each other",
                ritz.residuals[i]
            )));
        }
        let Ritz { values, vectors: v, residuals, errors, .. } = ritz;
        let (passes, method) = (passes + 2 * ritz.passes, Method::Bidiagonalization);
        Ok(Some(Self { values, v, u: None, residuals, errors, tail: None, passes, method }))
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
        let Ritz { values: squares, vectors: v, residuals, errors, passes, .. } =
            pairs.first(count);
        let values: Vec<f64> = squares.iter().map(|square| square.max(0.0).sqrt()).collect();
        let floor = FLOOR_ROUNDINGS / 2.0 * f64::EPSILON * values[0];
        let residuals: Vec<f64> =
            residuals.iter().zip(&values).map(|(r, value)| r / value).collect();
        let errors =
            errors.iter().zip(&values).map(|(error, value)| error / (2.0 * value)).collect();
        let meets = |i: usize| residuals[i] <= floor.max(goal.tolerance * values[i]);
        ((0..count).all(meets) && squares[0] > SMALLEST_SQUARE).then_some(Self {
            values,
            v,
            u: None,
            residuals,
            errors,
            tail: None,
            passes,
            method,
        })
    }

    /// The Gram matrix in `f32`, then corrected, then in `f64`, and then the triangular factor,
    /// each only if the one before fails its check.
    fn by_gram(
        a: &Standardized,
        known: Option<RoundedGram>,
        plan: Plan,
        (count, norm): (Count, f64),
        goal: Goal,
    ) -> Result<Self> {
        let shape = Shape { long: a.length(), short: a.width(), sparse: a.sparse() };
        let mut gram = known.map_or_else(|| RoundedGram::of(a, plan.gram), Ok)?;
        let wanted = gram.count_for(count, norm)?;
        let mut passes = 0;
        if gram.precision == Precision::Single {
            let mut leading = if plan.corrected { None } else { gram.leading(wanted, goal)? };
            let correction = shape.corrected_gram(corrected_span(wanted))
                - shape.gram(wanted, Precision::Single);
            if leading.is_none() && correction < shape.gram(wanted, Precision::Double) {
                leading = gram.corrected(a, wanted, goal)?;
            }
            if let Some(leading) = leading {
                return Ok(leading);
            }
            (gram, passes) = (RoundedGram::of(a, Precision::Double)?, 1);
        }
        let leading = match gram.leading(wanted, goal)? {
            Some(leading) => leading,
            None => {
                Self::by_factor(a, Some(Gram { upper: gram.matrix, trailing_squares: Vec::new() }))?
            }
        };
        Ok(Self { passes: leading.passes + passes, ..leading })
    }

    /// All triplets, from the triangular factor.
    fn by_factor(a: &Standardized, gram: Option<Gram>) -> Result<Self> {
        let (length, width) = (a.length(), a.width());
        let gram = match TallFactor::suits_gram(length, width, Quality::Final) {
            true => Some(gram.map_or_else(|| a.gram(width, Precision::Double, None), Ok)?),
            false => None,
        };
        let factor = TallFactor::new(a, width, None, gram, Quality::Final)?;
        let leading = Self::in_full(factor.trapezoid.factor, factor.method, f64::EPSILON)?;
        let errors = leading
            .errors
            .iter()
            .zip(&leading.values)
            .map(|(error, value)| error + factor.error * value);
        let passes = if factor.method == Method::CholeskyQr { 2 } else { 1 };
        Ok(Self { errors: errors.collect(), passes, ..leading })
    }

    /// All triplets of a finite working matrix that is not wide, whose columns are good to `epsilon`.
    fn in_full(a: Matrix, method: Method, epsilon: f64) -> Result<Self> {
        let norms: Vec<f64> = (0..a.cols()).map(|j| vector::norm(a.col(j))).collect();
        let largest = vector::max_abs(&norms);
        let graded = a.cols() <= LARGEST_JACOBI
            && norms.iter().any(|&norm| norm > 0.0 && norm * GRADED < largest);
        let svd = if graded { jacobi_svd(a)? } else { svd(a, Vectors::Thin)? };
        let rounding = WORKING_ROUNDINGS / 4.0 * epsilon;
        let size =
            |i: usize| if graded { weighted_sum(svd.v.col(i), &norms) } else { svd.values[0] };
        let errors = (0..norms.len()).map(|i| rounding * size(i)).collect();
        let residuals = vec![rounding * svd.values[0]; norms.len()];
        Ok(Self {
            values: svd.values,
            v: svd.v,
            u: None,
            residuals,
            errors,
            tail: None,
            passes: 1,
            method,
        })
    }

    /// Adds the error of a factor that came from a Gram matrix, whose columns have these norms. Its
    /// relative error is reached only by the smallest values.
    fn add_factor_error(&mut self, relative: f64, norms: &[f64]) {
        for (i, (error, value)) in self.errors.iter_mut().zip(&self.values).enumerate() {
            let along = 2.0 * f64::EPSILON * weighted_sum(self.v.col(i), norms).powi(2) / value;
            *error += (relative * value).min(along);
        }
    }

    /// Measures a tail that is too small to be found by subtracting from the whole.
    fn measure_tail(&mut self, a: &Standardized, norm: f64) -> Result<()> {
        let is_sum = matches!(self.method, Method::CholeskyQr | Method::Householder)
            || self.values.len() == a.width();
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
    fn completed(mut self, tall: &dyn Operator, wide: bool, left: bool) -> Result<Self> {
        if !(wide || left) {
            return Ok(self);
        }
        let image = svd_of((&tall.apply(self.v.view())?).into(), Vectors::Thin)?;
        let short = multiply(self.v.mat(), image.v.mat())?;
        let rounding = WORKING_ROUNDINGS / 4.0 * f64::EPSILON * image.values[0];
        self.errors.iter_mut().for_each(|error| *error = error.max(rounding));
        let (u, v) = if wide { (short, image.u) } else { (image.u, short) };
        Ok(Self { values: image.values, v, u: left.then_some(u), passes: self.passes + 1, ..self })
    }

    /// The first `count` of triplets that have no left vectors.
    pub(crate) fn first(mut self, count: usize) -> Self {
        self.tail = self.tail.map(|tail| tail.hypot(vector::norm(&self.values[count..])));
        for list in [&mut self.values, &mut self.residuals, &mut self.errors] {
            list.truncate(count);
        }
        Self { v: self.v.first_columns(count), ..self }
    }

    fn scaled(mut self, factor: f64) -> Self {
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
        const SIGNIFICANT: f64 = 2.0;
        let error = |i: usize| {
            let size =
                norms.map_or(2.0 * self.values[0], |norms| weighted_sum(self.v.col(i), norms));
            precision.epsilon() / 2.0 * size + self.errors[i]
        };
        let relative: Vec<f64> =
            (0..self.values.len()).map(|i| error(i) / self.values[i]).collect();
        let rank = relative
            .iter()
            .rposition(|&error| error < SIGNIFICANT.recip())
            .map_or(0, |last| last + 1);
        let condition = rank.checked_sub(1).map_or(1.0, |last| self.values[0] / self.values[last]);
        // With no value above its error, only exact zeros can be trusted.
        let worst = if rank == 0 {
            f64::from(self.values[0] > 0.0)
        } else {
            vector::max_abs(&relative[..rank])
        };
        (Accuracy::new(power * worst, precision, condition, self.method), rank)
    }
}

impl Count {
    /// Itself if it is a target, else the count being tried.
    fn or(self, attempt: usize) -> Self {
        if let Self::Exactly(_) = self { Self::Exactly(attempt) } else { self }
    }
}

fn weighted_sum(v: &[f64], weights: &[f64]) -> f64 {
    v.iter().zip(weights).map(|(v, weight)| v.abs() * weight).sum()
}

/// Multiplies the scales by the power of two that brings the Frobenius norm near 1, given the
/// columns' norms before scaling. Returns the inverse of that power, and the new norm.
fn normalize(columns: &mut Columns, sizes: &[f64]) -> Result<(f64, f64)> {
    let scaled: Vec<f64> =
        sizes.iter().zip(&columns.scale).map(|(size, scale)| size * scale).collect();
    let norm = vector::norm(&scaled);
    if !norm.is_finite() {
        return Err(Error::Overflow("the norm of the matrix"));
    }
    let factor = vector::normalizer(norm);
    vector::scale(&mut columns.scale, factor);
    Ok((factor.recip(), norm * factor))
}

/// The Gram matrix of the rows centred and scaled by `columns`, from that of the shifted rows
/// behind their column of ones.
fn centred_gram(
    shifted: &Standardized,
    gram: &Gram,
    columns: &Columns,
    precision: Precision,
) -> RoundedGram {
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
    RoundedGram {
        matrix: Matrix::from_fn(size, size, |i, j| entry(i.min(j), i.max(j))),
        column_norms: (0..size).map(|j| upper[(j + 1, j + 1)].sqrt() * factors[j]).collect(),
        precision,
    }
}

/// The routes to try first.
#[derive(Clone, Copy)]
struct Plan {
    lanczos: bool,
    gram: Precision,
    corrected: bool,
}

/// Nothing if the problem goes straight to the triangular factor.
fn plan(shape: Shape, count: Count, goal: Goal) -> Option<Plan> {
    let count = match count {
        _ if is_small_decomposition(shape.long, shape.short) => return None,
        // Squares cannot resolve so small a tail.
        Count::Leaving(share) if share < goal.tolerance => return None,
        count => count.next(&[], shape.short, 1.0),
    };
    Some(Plan::new(shape, count, goal))
}

impl Plan {
    fn new(shape: Shape, count: usize, goal: Goal) -> Self {
        let single_suffices = shape.sparse.is_none() && goal.allows_single();
        let corrected = shape.sparse.is_none()
            && !single_suffices
            && shape.corrected_gram(corrected_span(count))
                < CORRECTION_GAIN * shape.gram(count, Precision::Double);
        let gram = if single_suffices || corrected { Precision::Single } else { Precision::Double };
        let plan = Self { lanczos: false, gram, corrected };
        let alternative = plan.cost(shape, count);
        Self { lanczos: alternative.is_infinite() || shape.lanczos(count) < alternative, ..plan }
    }

    fn with_gram(self) -> Self {
        Self { lanczos: false, ..self }
    }

    /// The cost of the Gram route.
    fn cost(self, shape: Shape, count: usize) -> f64 {
        match self.corrected {
            _ if shape.sparse.is_some() && shape.short > LARGEST_SPARSE_GRAM => f64::INFINITY,
            true => shape.corrected_gram(corrected_span(count)),
            false => shape.gram(count, self.gram),
        }
    }
}

/// The corrected route can fail its check, so it must promise to save at least this much.
const CORRECTION_GAIN: f64 = 0.97;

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
