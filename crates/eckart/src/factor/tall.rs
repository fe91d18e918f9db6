//! The triangular factor of a tall matrix: by Cholesky QR where a check allows it, and by
//! Householder TSQR where not.
//!
//! `A P⁻¹` is computed by substitution, which is backward stable for any triangle `P`. So a
//! Cholesky factor of the rounded Gram matrix, however crude, is safe as a preconditioner, and
//! only the last Gram matrix has to be well conditioned. The shift that lets a first
//! factorization through is that of Fukaya, Kannan, Nakatsukasa, Yamamoto and Yanagisawa (2020),
//! but found by trial, since their bound is far larger than what rounding needs.

use super::cholesky::cholesky_upper;
use super::triangular::{self, Norms};
use super::{Pile, Trapezoid};
use crate::accuracy::Method;
use crate::error::Result;
use crate::kernel::{Gram, Split, Standardized, eliminate, multiply, vector};
use crate::matrix::{Data, Matrix, Precision, Ref};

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
    fn condition_limit(self) -> f64 {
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
}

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
        extra_rows: impl FnOnce(&Standardized) -> Result<Option<Matrix>>,
        quality: Quality,
    ) -> Result<Self> {
        let gram = if Self::suits_gram(a.length(), lead, quality) {
            Some(a.first_gram(lead, Precision::Double)?)
        } else {
            a.rescale()?;
            None
        };
        Self::new(a, lead, extra_rows(a)?.as_ref(), gram, quality)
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
            && let Some(factor) = Self::by_cholesky(a, extra_rows, gram, quality)?
        {
            return Ok(factor);
        }
        let mut trapezoid = tsqr(a, lead)?;
        if let Some(rows) = extra_rows {
            trapezoid = trapezoid.with_rows(rows.mat())?;
        }
        Ok(Self { trapezoid, method: Method::Householder, error: f64::EPSILON, steps: None })
    }

    pub(super) fn by_cholesky(
        a: &Standardized,
        extra_rows: Option<&Matrix>,
        mut gram: Gram,
        quality: Quality,
    ) -> Result<Option<Self>> {
        let lead = gram.lead();
        let mut preconditioner: Option<Matrix> = None;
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
            let lower = Matrix::from_fn(lead, lead, |i, j| match i.cmp(&j) {
                std::cmp::Ordering::Less => 0.0,
                std::cmp::Ordering::Equal => 1.0 + shift,
                _ => gram.upper[(j, i)] * inverse_norms[i] * inverse_norms[j],
            });
            let Ok(r) = cholesky_upper(lower)? else { continue };
            let condition = Norms::of(r.mat()).condition();
            if !(condition <= USEFUL_CONDITION && vector::all_finite(&squares)) {
                continue;
            }
            let mut factor = Matrix::from_fn(lead, width, |i, j| match j < lead {
                true => r[(i, j)] * norm(j),
                false => gram.upper[(i, j)] * inverse_norms[i],
            });
            triangular::solve_transposed(r.mat(), factor.mat_mut().get_mut(.., lead..));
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

    fn finish(self, preconditioner: Option<Matrix>) -> Result<TallFactor> {
        let Self { trapezoid: Trapezoid { factor: mut last, residual_norms }, .. } = self;
        self.zero_columns.iter().for_each(|&j| last[(j, j)] = 0.0);
        let factor = compose(last.clone(), preconditioner.as_ref())?;
        Ok(TallFactor {
            trapezoid: Trapezoid { factor, residual_norms },
            method: if preconditioner.is_some() { Method::CholeskyQr } else { Method::Gram },
            error: f64::EPSILON * self.condition.powi(2),
            steps: self.zero_columns.is_empty().then_some((preconditioner, last)),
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

/// The orthonormal factor of a tall matrix, held as the steps that make it from the input.
pub(super) struct ImplicitQ<'a> {
    a: Standardized<'a>,
    preconditioner: Option<Matrix>,
    last: Matrix,
}

impl<'a> ImplicitQ<'a> {
    /// `Q` and `R` by Cholesky QR, or nothing if that does not suit the shape or fails its check.
    pub(super) fn new(a: Data<'a>) -> Result<Option<(Self, Matrix)>> {
        if !TallFactor::suits_gram(a.rows(), a.cols(), Quality::Final) {
            return Ok(None);
        }
        Matrix::<f64>::check_fits(a.rows(), a.cols())?;
        let mut a = Standardized::sampled(a.into(), false)?;
        let gram = a.first_gram(a.width(), Precision::Double)?;
        let Some(TallFactor { trapezoid, steps: Some((preconditioner, last)), .. }) =
            TallFactor::by_cholesky(&a, None, gram, Quality::Final)?
        else {
            return Ok(None);
        };
        let mut r = trapezoid.factor;
        r.scale_columns(|j| a.columns.scale[j].recip());
        Ok(Some((Self { a, preconditioner, last }, r)))
    }

    /// `Q · right`.
    pub(super) fn times(&self, mut right: Matrix) -> Result<Matrix> {
        triangular::solve(self.last.mat(), right.mat_mut());
        self.a.times(self.preconditioner.as_ref().map(Matrix::mat), right.mat())
    }

    /// `Q` with each column multiplied by its sign.
    pub(super) fn with_signs(mut self, signs: &[f64]) -> Result<Matrix> {
        self.last.scale_rows(|i| signs[i]);
        self.a.divided_by(&self.steps())
    }

    fn steps(&self) -> Vec<Ref<'_>> {
        self.preconditioner.iter().chain([&self.last]).map(Matrix::mat).collect()
    }

    /// The square block at the top of `Q`.
    pub(super) fn top(&self) -> Result<Matrix> {
        let mut top = self.a.copy_rows(0..self.a.width())?;
        self.steps().into_iter().try_for_each(|step| eliminate(top.mat_mut(), step))?;
        Ok(top)
    }
}
