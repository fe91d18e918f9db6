//! The leading singular triplets of rows, of a factor or of an operator.
//!
//! Every route works on the matrix or its transpose, whichever is tall, and finds the vectors of
//! the short side. Those of the long side take one more product.

use std::cell::OnceCell;

use super::cost::Shape;
use super::goal::{Count, Goal, tail};
use super::gram_route::corrected_span;
use super::leading::Leading;
use super::plan::Plan;
use super::rounded_gram::{Arithmetic, RoundedGram, ShiftedGram};
use crate::accuracy::Method;
use crate::error::{Error, Result};
use crate::factor::{Quality, TallFactor};
use crate::kernel::{Columns, Gram, Moments, Standardized, ViewOperator, vector};
use crate::matrix::{Checked, Matrix, Operator, Precision, Ref, Rows, Transposed};
use crate::solve::Reduced;

/// What two corrections leave is due to a gap so small that a third is unlikely to help.
const MOST_CORRECTIONS: usize = 2;

impl Leading {
    /// The triplets of some rows: centred or not, and with `standardize` scaled to unit variance.
    pub(crate) fn of_rows(
        rows: Rows,
        (centre, standardize): (bool, bool),
        count: Count,
        goal: Goal,
        left: bool,
    ) -> Result<(Moments, Self)> {
        let short = rows.features.cols();
        let shifted =
            if centre { gram_with_moments(rows, standardize, count, goal)? } else { None };
        let moments =
            shifted.as_ref().map_or_else(|| Moments::of(rows), |gram| Ok(gram.moments()))?;
        let moments = Moments { precision: goal.precision, ..moments };
        let mut columns =
            if centre { moments.centring(standardize) } else { Columns::scaled(vec![1.0; short]) };
        let sizes: Vec<f64> =
            (0..short).map(|j| if centre { moments.spread[j] } else { moments.norm(j) }).collect();
        let (unit, norms) = normalize(&mut columns, &sizes)?;
        let gram = shifted.map(|shifted| shifted.centred(&columns));
        let leading =
            Self::of_view(Standardized::new(rows, columns), &norms, gram, count, goal, left)?;
        Ok((moments, leading.scaled(unit)))
    }

    /// The triplets of `r`, a factor of `reduced`, with each column multiplied by its scale.
    pub(crate) fn of_factor(
        r: Ref,
        reduced: &Reduced,
        scale: Vec<f64>,
        count: Count,
    ) -> Result<Self> {
        let goal = Goal::of(Precision::Double);
        // Centring takes a row from the factor, but not from the number of components.
        let height = reduced.shorter_side();
        let r =
            Matrix::stack(r, Matrix::zeros(height.saturating_sub(r.nrows()), r.ncols())?.mat())?;
        let sizes: Vec<f64> = (0..r.cols()).map(|j| vector::norm(r.col(j))).collect();
        let mut columns = Columns::scaled(scale);
        let (unit, norms) = normalize(&mut columns, &sizes)?;

        let mut leading = Self::of_view(
            Standardized::new((&r).into(), columns),
            &norms,
            None,
            count,
            goal,
            false,
        )?;
        leading.add_factor_error(reduced.error, &norms);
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
        let leading = Self::grown(count, most, norm, |count, _| {
            match Self::by_lanczos(&*tall, count, goal, None, f64::INFINITY, a.precision())? {
                Some(leading) => Ok(leading),
                None => Self::in_full(
                    tall.apply(Matrix::identity(most, most)?.view())?,
                    Method::Dense,
                    a.precision().epsilon(),
                ),
            }
        })?;
        leading.completed(&*tall, rows < cols, left)
    }

    /// `a` is scaled to a Frobenius norm near 1, and its columns have these norms.
    fn of_view(
        a: Standardized,
        norms: &[f64],
        mut gram: Option<RoundedGram>,
        count: Count,
        goal: Goal,
        left: bool,
    ) -> Result<Self> {
        let (wide, norm) = (a.length() < a.width(), vector::norm(norms));
        let a = if wide { a.transpose() } else { a.knowing_norm(norm) };
        let shape = Shape::of(&a);
        let operator = ViewOperator::new(a.clone())?;
        let mut spent = 0.0;
        let mut leading = Self::grown(count, shape.short, Some(norm), |attempt, too_few| {
            if Plan::needs_factor(shape, count, goal) {
                let leading = Self::by_factor(&a, None)?;
                return if wide { leading.sharpened(&a, norms) } else { Ok(leading) };
            }
            let undecided = gram.is_none() && matches!(count, Count::Exactly(_));
            let plan = Plan::new(shape, attempt, goal, || undecided.then(|| a.clone()))?;
            // One Gram matrix serves every count, while each try by Lanczos starts anew. So with a
            // target, Lanczos must leave room for a larger try after this one.
            let tries = if matches!(count, Count::Leaving(_)) { 3.0 } else { 1.0 };
            let (rival, double) = ((plan.cost(shape, attempt) - spent) / tries, Precision::Double);
            if plan.lanczos && gram.is_none() {
                spent += shape.lanczos(attempt).min(f64::MAX);
                if let Some(leading) =
                    Self::by_rough_lanczos(&operator, shape, attempt, goal, rival)?
                {
                    return Ok(leading);
                }
                if let Some(leading) =
                    Self::by_lanczos(&operator, attempt, goal, Some(shape), rival, double)?
                {
                    return Ok(leading);
                }
            }
            let gram = gram.take().map_or_else(|| RoundedGram::of(&a, plan.gram), Ok)?;
            let wanted = gram.count_for(count, norm)?.max(too_few + 1);
            Self::by_gram(&a, gram, plan, wanted, goal)
        })?;
        leading.measure_tail(&a, norm)?;
        leading.completed(&operator, wide, left)
    }

    /// Calls `solve` with a count to try and the count that was too few, until its values settle
    /// how many are wanted, and keeps that many.
    fn grown(
        count: Count,
        most: usize,
        norm: Option<f64>,
        mut solve: impl FnMut(usize, usize) -> Result<Self>,
    ) -> Result<Self> {
        count.check(most)?;
        let (mut values, size) = (Vec::new(), norm.unwrap_or(0.0));
        loop {
            let mut leading = solve(count.next(&values, most, size), values.len())?;
            values = std::mem::take(&mut leading.values);
            if let Some(count) = count.within(&values, most, size) {
                let known = norm.is_some() || values.len() == most;
                let tail = known.then(|| tail(&values, values.len(), most, size));
                return Ok(Self { values, tail, ..leading }.first(count));
            }
        }
    }

    /// A rough Gram matrix, then that corrected, then one in wider arithmetic, and at last the
    /// triangular factor, each only if the one before fails its check.
    fn by_gram(
        a: &Standardized,
        mut gram: RoundedGram,
        plan: Plan,
        wanted: usize,
        goal: Goal,
    ) -> Result<Self> {
        let shape = Shape::of(a);
        let mut passes = 0;
        while gram.arithmetic != Arithmetic::Double {
            let next = match gram.arithmetic {
                Arithmetic::Integer if !plan.corrected => Arithmetic::Single,
                _ => Arithmetic::Double,
            };
            let mut leading = if plan.corrected { None } else { gram.leading(wanted, goal)? };
            if leading.is_none() {
                let affordable =
                    shape.gram(wanted, next) / shape.correction(corrected_span(wanted));
                leading =
                    gram.corrected(a, wanted, goal, (affordable as usize).min(MOST_CORRECTIONS))?;
            }
            if let Some(leading) = leading {
                return Ok(Self { passes: leading.passes + passes, ..leading });
            }
            (gram, passes) = (RoundedGram::of(a, next)?, passes + 1);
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
}

/// The Gram matrix of rows that are to be centred, if the plan starts with one that needs no
/// correction. That pass then finds the moments too.
fn gram_with_moments(
    rows: Rows,
    standardize: bool,
    count: Count,
    goal: Goal,
) -> Result<Option<ShiftedGram>> {
    let (long, short) = (rows.count(), rows.features.cols());
    let shape = Shape { long, short, sparse: rows.features.sparse() };
    if long < short || shape.sparse.is_some() || Plan::needs_factor(shape, count, goal) {
        return Ok(None);
    }
    let shifted = OnceCell::new();
    let sampled = || Standardized::sampled(rows, true);
    let roughly = || {
        let Columns { origin, scale, .. } = &shifted.get_or_init(sampled).as_ref().ok()?.columns;
        let scale = if standardize { scale[1..].to_vec() } else { vec![1.0; short] };
        let columns = Columns { origin: origin[1..].to_vec(), ..Columns::scaled(scale) };
        matches!(count, Count::Exactly(_)).then(|| Standardized::new(rows, columns))
    };
    let plan = Plan::new(shape, count.next(&[], short, 1.0), goal, roughly)?;
    if plan.lanczos || plan.gram.precision() != goal.precision {
        return Ok(None);
    }
    ShiftedGram::of(shifted.into_inner().unwrap_or_else(sampled)?, plan.gram).map(Some)
}

/// Multiplies the scales by the power of two that brings the Frobenius norm near 1, given the
/// columns' norms before scaling. Returns the inverse of that power, and the new norms.
fn normalize(columns: &mut Columns, sizes: &[f64]) -> Result<(f64, Vec<f64>)> {
    let mut scaled: Vec<f64> =
        sizes.iter().zip(&columns.scale).map(|(size, scale)| size * scale).collect();
    let norm = vector::norm(&scaled);
    if !norm.is_finite() {
        return Err(Error::Overflow("the norm of the matrix"));
    }
    let factor = vector::normalizer(norm);
    vector::scale(&mut columns.scale, factor);
    vector::scale(&mut scaled, factor);
    Ok((factor.recip(), scaled))
}
