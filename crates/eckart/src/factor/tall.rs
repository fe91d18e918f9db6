//! The triangular factor of a tall matrix: by Cholesky QR where a check allows it, and by
//! Householder TSQR where not.
//!
//! `A P⁻¹` is computed by substitution, which is backward stable for any triangle `P`. So a
//! Cholesky factor of the rounded Gram matrix, however crude, is safe as a preconditioner, and
//! only the last Gram matrix has to be well conditioned. The shift that lets a first
//! factorization through is that of Fukaya, Kannan, Nakatsukasa, Yamamoto and Yanagisawa (2020),
//! but found by trial, since their bound is far larger than what rounding needs.

use super::cholesky_step::CholeskyStep;
use super::pilot::head_start;
use super::{Pile, Trapezoid};
use crate::accuracy::Method;
use crate::error::Result;
use crate::kernel::{Gram, Split, Standardized, eliminate, multiply, starts_with_identity, vector};
use crate::matrix::{Matrix, Precision};

/// What the factor will be used for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quality {
    /// It replaces the rows, so it must be as good as Householder's.
    Final,
    /// It replaces the rows for variances alone, which it gives to ten digits or more.
    Variances,
    /// Its solutions will be refined against the rows.
    Refinable,
}

impl Quality {
    /// A Gram matrix loses the square of this condition number in roundings.
    pub(super) fn condition_limit(self) -> f64 {
        match self {
            Self::Final => 8.0,
            Self::Variances => 300.0,
            Self::Refinable => 1e4,
        }
    }
}

/// Three passes reach any matrix whose columns are independent at working precision.
const MOST_PASSES: usize = 3;
/// Below this many entries, Householder is done before a Gram pass has started.
const SMALL_ENTRIES: usize = 2048;

/// The factor of a tall matrix, with how it was found.
pub(crate) struct TallFactor {
    pub(crate) trapezoid: Trapezoid,
    pub(crate) method: Method,
    /// `RᵀR` equals the Gram matrix of slightly perturbed rows up to this relative error.
    pub(crate) error: f64,
    /// `P` and `F` with `R = F P` and `A P⁻¹ F⁻¹` orthonormal, if Cholesky QR found them.
    pub(super) steps: Option<(Option<Matrix>, Matrix)>,
    /// The least-squares coefficients of the trailing columns, if they need no refinement.
    pub(crate) solution: Option<Matrix>,
}

/// Makes the rows that go below a matrix, in its present units.
type ExtraRows<'a> = dyn Fn(&Standardized) -> Result<Option<Matrix>> + 'a;

impl TallFactor {
    /// Whether Cholesky QR is likely to be quicker than Householder for this shape.
    pub(crate) fn suits_gram(rows: usize, lead: usize, quality: Quality) -> bool {
        let least_rows = if quality == Quality::Final { 3 * lead } else { lead + lead / 4 };
        rows >= least_rows && rows.saturating_mul(lead) > SMALL_ENTRIES
    }

    /// Factors input that is not yet known to be finite; its columns may be rescaled.
    pub(crate) fn of_input(
        a: &mut Standardized,
        lead: usize,
        extra_rows: &ExtraRows,
        quality: Quality,
    ) -> Result<Self> {
        if !Self::suits_gram(a.length(), lead, quality) {
            a.rescale()?;
        } else if let Some(factor) = Self::of_input_by_cholesky(a, lead, extra_rows, quality)? {
            return Ok(factor);
        }
        Self::new(a, lead, extra_rows(a)?.as_ref(), None, quality)
    }

    /// Like [`Self::of_input`], but nothing where Cholesky QR fails its check.
    pub(super) fn of_input_by_cholesky(
        a: &mut Standardized,
        lead: usize,
        extra_rows: &ExtraRows,
        quality: Quality,
    ) -> Result<Option<Self>> {
        let rows = extra_rows(a)?;
        if let Some(start) = head_start(a, lead, rows.as_ref(), quality)?
            && let Some(factor) = Self::from_head_start(a, rows.as_ref(), start, quality)?
        {
            return Ok(Some(factor));
        }
        let gram = a.first_gram(lead)?;
        Self::by_cholesky(a, extra_rows(a)?.as_ref(), None, gram, quality)
    }

    /// Nothing if the sample behind `start` has misjudged the scales or the targets.
    fn from_head_start(
        a: &Standardized,
        extra_rows: Option<&Matrix>,
        start: Matrix,
        quality: Quality,
    ) -> Result<Option<Self>> {
        /// An outlier that the sample missed makes its fit far worse than none, and the digits of
        /// the targets are then lost in undoing it.
        const MOST_GROWTH: f64 = 2.0;
        let lead = start.rows();
        let gram = a.gram(lead, Precision::Double, Some(start.mat()))?;
        if !gram.is_well_scaled() {
            return Ok(None);
        }
        let squares = gram.trailing_squares.clone();
        Ok(Self::by_cholesky(a, extra_rows, Some(start), gram, quality)?.filter(|factor| {
            let norms = (lead..).map(|j| factor.trapezoid.column_norm(j));
            squares.iter().zip(norms).all(|(square, norm)| square.sqrt() <= MOST_GROWTH * norm)
        }))
    }

    /// Factors `a` with `extra_rows` below it. With `a`'s Gram matrix, Cholesky QR is tried first.
    pub(crate) fn new(
        a: &Standardized,
        lead: usize,
        extra_rows: Option<&Matrix>,
        gram: Option<Gram>,
        quality: Quality,
    ) -> Result<Self> {
        if let Some(gram) = gram
            && let Some(factor) = Self::by_cholesky(a, extra_rows, None, gram, quality)?
        {
            return Ok(factor);
        }
        let mut trapezoid = tsqr(a, lead)?;
        if let Some(rows) = extra_rows {
            trapezoid = trapezoid.with_rows(rows.mat())?;
        }
        let (method, error) = (Method::Householder, f64::EPSILON);
        Ok(Self { trapezoid, method, error, steps: None, solution: None })
    }

    /// `gram` is that of the rows after eliminating with the preconditioner, if there is one.
    fn by_cholesky(
        a: &Standardized,
        extra_rows: Option<&Matrix>,
        mut preconditioner: Option<Matrix>,
        mut gram: Gram,
        quality: Quality,
    ) -> Result<Option<Self>> {
        let lead = gram.lead();

        for pass in 1..=MOST_PASSES {
            if let Some(rows) = extra_rows {
                let mut rows = rows.clone();
                preconditioner.iter().try_for_each(|p| eliminate(rows.mat_mut(), p.mat()))?;
                gram.add(Standardized::plain((&rows).into()).gram(
                    lead,
                    Precision::Double,
                    None,
                )?);
            }
            let Some(step) = CholeskyStep::of(&gram, pass == 1)? else { return Ok(None) };
            let keeps_residuals = pass > 1 || quality == Quality::Refinable || !step.cancels;
            // A sample's triangle can magnify the rows, which the factor of all of them cannot.
            let is_sampled = pass == 1 && !is_plain(preconditioner.as_ref());
            let limit = if is_sampled { Quality::Final } else { quality }.condition_limit();
            if step.condition <= limit && keeps_residuals {
                return finish(step, preconditioner).map(Some);
            }
            if pass < MOST_PASSES {
                let next = compose(step.trapezoid.factor, preconditioner.as_ref())?;
                gram = a.gram(lead, Precision::Double, Some(next.mat()))?;
                preconditioner = Some(next);
            }
        }
        Ok(None)
    }
}

/// The factor that an accepted step completes.
fn finish(step: CholeskyStep, preconditioner: Option<Matrix>) -> Result<TallFactor> {
    let plain = is_plain(preconditioner.as_ref());
    let solution = match &preconditioner {
        Some(p) if plain || step.condition <= Quality::Final.condition_limit() => {
            step.settled_solution(p)?
        }
        _ => None,
    };
    let CholeskyStep { trapezoid: Trapezoid { factor: mut last, residual_norms }, .. } = step;
    step.zero_columns.iter().for_each(|&j| last[(j, j)] = 0.0);
    let factor = compose(last.clone(), preconditioner.as_ref())?;
    Ok(TallFactor {
        trapezoid: Trapezoid { factor, residual_norms },
        method: if plain { Method::Gram } else { Method::CholeskyQr },
        error: f64::EPSILON * step.condition.powi(2),
        steps: step.zero_columns.is_empty().then_some((preconditioner, last)),
        solution,
    })
}

/// Whether the leading columns are left as they are.
fn is_plain(preconditioner: Option<&Matrix>) -> bool {
    preconditioner.is_none_or(|p| starts_with_identity(p.mat()))
}

/// The factor of `[A B]`, from the factor `[F D]` of what eliminating with `[P C]` left of it.
fn compose(last: Matrix, preconditioner: Option<&Matrix>) -> Result<Matrix> {
    let Some(preconditioner) = preconditioner else { return Ok(last) };
    let lead = last.rows();
    let mut factor = multiply(last.mat().get(.., ..lead), preconditioner.mat())?;
    (lead..last.cols()).for_each(|j| vector::add_scaled(factor.col_mut(j), 1.0, last.col(j)));
    Ok(factor)
}

/// Householder QR of blocks of rows, whose factors are merged in a tree.
fn tsqr(a: &Standardized, lead: usize) -> Result<Trapezoid> {
    /// Entries of a block that stays in cache.
    const BLOCK_ENTRIES: usize = 1 << 16;
    /// Merging two factors costs as much as a block of twice their rows, so blocks are taller.
    const ASPECT: usize = 12;
    let width = a.width();
    let rows = (BLOCK_ENTRIES / width.max(1)).max(ASPECT * lead);
    if a.length() <= rows {
        return Trapezoid::of(a.to_matrix()?, lead);
    }
    let split = Split::new(a.length(), rows, (4 * lead * width) as f64, 8 * lead * width);
    let piles = split.fold(
        || Ok(Pile::default()),
        |pile, range| pile.push(Trapezoid::of(a.copy_rows(range)?, lead)?, Trapezoid::merge),
    )?;
    let mut all = Pile::default();
    for pile in piles {
        let total = pile.total(None, Trapezoid::merge)?;
        total.into_iter().try_for_each(|total| all.push(total, Trapezoid::merge))?;
    }
    Ok(all.total(None, Trapezoid::merge)?.expect("there are rows"))
}
