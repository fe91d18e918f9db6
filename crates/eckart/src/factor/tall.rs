//! The triangular factor of a tall matrix: by Cholesky QR where a check allows it, and by
//! Householder TSQR where not.
//!
//! `A P⁻¹` is computed by substitution, which is backward stable for any triangle `P`. So a
//! Cholesky factor of the rounded Gram matrix, however crude, is safe as a preconditioner, and
//! only the last Gram matrix has to be well conditioned. The shift that lets a first
//! factorization through is that of Fukaya, Kannan, Nakatsukasa, Yamamoto and Yanagisawa (2020),
//! but found by trial, since their bound is far larger than what rounding needs.

use super::cholesky::cholesky_upper;
use super::pilot::head_start;
use super::triangular::{self, Norms};
use super::{Pile, Trapezoid};
use crate::accuracy::Method;
use crate::error::Result;
use crate::kernel::{Gram, Split, Standardized, eliminate, multiply, starts_with_identity, vector};
use crate::matrix::{Matrix, Order, Precision};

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
/// Past this, a Cholesky factor is mostly rounding and does not improve the next pass.
const USEFUL_CONDITION: f64 = 1e8;
/// A residual this much smaller than its column has lost too much to cancellation in a Gram matrix.
const RESIDUAL_CANCELLATION: f64 = 1e-3;
/// Below this many entries, Householder is done before a Gram pass has started.
const SMALL_ENTRIES: usize = 2048;
/// A squared norm below this has lost digits to underflow; beside a column near 1 it is zero.
const NEGLIGIBLE_SQUARE: f64 = 1e-280;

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
        if let Some(start) = head_start(a, lead, rows.as_ref(), quality)? {
            let gram = a.gram(lead, Precision::Double, Some(start.mat()))?;
            if gram.is_well_scaled()
                && let Some(factor) =
                    Self::by_cholesky(a, rows.as_ref(), Some(start), gram, quality)?
            {
                return Ok(Some(factor));
            }
        }
        let gram = a.first_gram(lead)?;
        Self::by_cholesky(a, extra_rows(a)?.as_ref(), None, gram, quality)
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
            if step.condition <= quality.condition_limit() && keeps_residuals {
                return step.finish(preconditioner).map(Some);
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

/// The Cholesky factor of one Gram matrix.
pub(super) struct CholeskyStep {
    /// Columns that are zero have a one on the diagonal, which keeps the triangle invertible.
    pub(super) trapezoid: Trapezoid,
    pub(super) zero_columns: Vec<usize>,
    /// With columns of unit norm; infinite if the matrix had to be shifted.
    pub(super) condition: f64,
    cancels: bool,
}

impl CholeskyStep {
    /// Nothing if the matrix is not safely positive definite and may not be shifted.
    pub(super) fn of(gram: &Gram, may_shift: bool) -> Result<Option<Self>> {
        let (lead, width, squares) = (gram.lead(), gram.upper.cols(), gram.squares());
        let is_zero = |j: usize| squares[j] < NEGLIGIBLE_SQUARE;
        let norm = |j: usize| if is_zero(j) { 1.0 } else { squares[j].sqrt() };
        let inverse_norms: Vec<f64> =
            (0..lead).map(|j| if is_zero(j) { 0.0 } else { norm(j).recip() }).collect();
        let shifts = [0.0, 1.0, 1e2, 1e4].map(|times| times * f64::EPSILON * (lead + 8) as f64);
        for &shift in if may_shift { &shifts[..] } else { &shifts[..1] } {
            let mut unit = Matrix::copy_of(gram.upper.mat().get(.., ..lead))?;
            unit.scale_rows(|i| inverse_norms[i]);
            unit.scale_columns(|j| inverse_norms[j]);
            (0..lead).for_each(|j| unit[(j, j)] = 1.0 + shift);
            let lower = unit.transposed().to_order(Order::ColumnMajor);
            let Ok(mut r) = cholesky_upper(lower)? else { continue };
            let condition = Norms::of(r.mat()).condition();
            if !(condition <= USEFUL_CONDITION && vector::all_finite(&squares)) {
                continue;
            }
            let mut right = Matrix::copy_of(gram.upper.mat().get(.., lead..))?;
            right.scale_rows(|i| inverse_norms[i]);
            triangular::solve_transposed(r.mat(), right.mat_mut());
            r.scale_columns(norm);
            let factor = r.with_columns(&right);
            let residual =
                |j| vector::other_leg(f64::sqrt(squares[j]), vector::norm(factor.col(j)));
            let cancels =
                (lead..width).any(|j| residual(j) < RESIDUAL_CANCELLATION * squares[j].sqrt());
            let residual_norms = (lead..width).map(residual).collect();
            return Ok(Some(Self {
                trapezoid: Trapezoid { factor, residual_norms },
                zero_columns: (0..lead).filter(|&j| is_zero(j)).collect(),
                condition: if shift > 0.0 { f64::INFINITY } else { condition },
                cancels,
            }));
        }
        Ok(None)
    }

    /// The coefficients of the trailing columns, where elimination had found so much of them that
    /// squaring the condition number for the rest loses less than Householder QR would.
    fn settled_solution(&self, preconditioner: &Matrix) -> Result<Option<Matrix>> {
        let (triangle, found) = preconditioner.mat().split_at_col(self.trapezoid.lead());
        let mut rest = Matrix::copy_of(self.trapezoid.c())?;
        triangular::solve(self.trapezoid.r(), rest.mat_mut());
        let mut solution = Matrix::copy_of(found)?;
        vector::add_scaled(solution.values_mut(), 1.0, rest.as_slice());
        let norms: Vec<f64> = (0..rest.rows()).map(|j| self.trapezoid.column_norm(j)).collect();
        let size = |x: &[f64]| vector::weighted_norm(x, &norms);
        let is_settled = |k| self.condition * size(rest.col(k)) <= size(solution.col(k));
        if self.cancels || !self.zero_columns.is_empty() || !(0..rest.cols()).all(is_settled) {
            return Ok(None);
        }
        triangular::solve(triangle, solution.mat_mut());
        Ok(Some(solution))
    }

    fn finish(self, preconditioner: Option<Matrix>) -> Result<TallFactor> {
        let solution = preconditioner.as_ref().map_or(Ok(None), |p| self.settled_solution(p))?;
        let plain = preconditioner.as_ref().is_none_or(|p| starts_with_identity(p.mat()));
        let Self { trapezoid: Trapezoid { factor: mut last, residual_norms }, .. } = self;
        self.zero_columns.iter().for_each(|&j| last[(j, j)] = 0.0);
        let factor = compose(last.clone(), preconditioner.as_ref())?;
        Ok(TallFactor {
            trapezoid: Trapezoid { factor, residual_norms },
            method: if plain { Method::Gram } else { Method::CholeskyQr },
            error: f64::EPSILON * self.condition.powi(2),
            steps: self.zero_columns.is_empty().then_some((preconditioner, last)),
            solution,
        })
    }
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
