//! Which routes to singular triplets are tried first.

use super::cost::{Shape, full_eigen, is_small_decomposition};
use super::goal::{Count, Goal};
use super::gram_route::corrected_span;
use super::rounded_gram::Arithmetic;
use crate::error::Result;
use crate::factor::{Vectors, symmetric_eigen};
use crate::kernel::{IntegerGram, Standardized, multiply, vector};
use crate::matrix::Precision;

/// The largest short side for which a sparse matrix may take a dense route.
const LARGEST_SPARSE_GRAM: usize = 8192;

/// Each thread keeps its own Gram matrix in integers, which takes too much memory beyond this side.
const LARGEST_INTEGER_GRAM: usize = 2048;

/// The corrected route can fail its check, so it must promise to save at least this much.
const CORRECTION_GAIN: f64 = 0.97;

#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// Whether Lanczos comes before the Gram matrix.
    pub(super) lanczos: bool,
    /// The arithmetic of the first Gram matrix.
    pub(super) gram: Arithmetic,
    /// Whether that is known to need a correction.
    pub(super) corrected: bool,
}

impl Plan {
    /// Whether the problem goes straight to the triangular factor: it is small, or asks for a tail
    /// that squares cannot resolve.
    pub(super) fn needs_factor(shape: Shape, count: Count, goal: Goal) -> bool {
        is_small_decomposition(shape.long, shape.short)
            || matches!(count, Count::Leaving(share) if share < goal.tolerance)
    }

    /// `standardized` gives the matrix, at least roughly, if a sample of its spectrum is needed.
    pub(super) fn new<'a>(
        shape: Shape,
        count: usize,
        goal: Goal,
        standardized: impl FnOnce() -> Option<Standardized<'a>>,
    ) -> Result<Self> {
        let plan = Self::with(Arithmetic::Single, shape, count, goal);
        let hopeful = Self::with(Arithmetic::Integer, shape, count, goal);
        let gains = hopeful.gram == Arithmetic::Integer
            && !hopeful.lanczos
            && hopeful.cost(shape, count) < plan.cost(shape, count);
        if gains
            && IntegerGram::is_quicker()
            && shape.short <= LARGEST_INTEGER_GRAM
            && let Some(a) = standardized()
            && integers_suffice(&a, count)?
        {
            return Ok(hopeful);
        }
        Ok(plan)
    }

    /// The best plan whose narrowest arithmetic is `rough`.
    fn with(rough: Arithmetic, shape: Shape, count: usize, goal: Goal) -> Self {
        let dense = shape.sparse.is_none();
        let suffices = dense && goal.allows_single();
        let corrected = dense
            && !suffices
            && shape.gram(count, rough) + shape.correction(corrected_span(count))
                < CORRECTION_GAIN * shape.gram(count, Arithmetic::Double);
        let gram = if suffices || corrected { rough } else { Arithmetic::Double };
        let plan = Self { lanczos: false, gram, corrected };
        let alternative = plan.cost(shape, count);
        Self { lanczos: alternative.is_infinite() || shape.lanczos(count) < alternative, ..plan }
    }

    /// The cost of the Gram route.
    pub(super) fn cost(self, shape: Shape, count: usize) -> f64 {
        if shape.sparse.is_some() && shape.short > LARGEST_SPARSE_GRAM {
            return f64::INFINITY;
        }
        let correction = if self.corrected { shape.correction(corrected_span(count)) } else { 0.0 };
        shape.gram(count, self.gram) + correction
    }
}

/// Whether a sample of the rows suggests that the noise of integers will pass the check. It must
/// stay below the tolerance of `f32` beside the last wanted eigenvalue; a correction squares that.
fn integers_suffice(a: &Standardized, count: usize) -> Result<bool> {
    /// Sampled rows for each wanted value, which overstate the last of them by about a third.
    const ROWS_EACH: usize = 3;
    /// The check's bound on the noise, in standard deviations, with that bias.
    const MARGIN: f64 = 4.5;
    let (long, short, sampled) = (a.length() as f64, a.width() as f64, (ROWS_EACH * count).max(48));
    let noise = MARGIN * IntegerGram::relative_noise() / (long * short).sqrt();
    let least_share = noise / Precision::Single.tolerance();
    let affordable = 10.0 * full_eigen(sampled.min(a.width())) < long * short * short;
    if !affordable || least_share * count as f64 > 1.0 || 4 * sampled > a.length() {
        return Ok(false);
    }
    let mut sample = a.sample(sampled)?;
    let norm = vector::norm(sample.as_slice());
    if !norm.is_normal() {
        return Ok(false);
    }
    vector::scale(sample.values_mut(), norm.recip());
    let tall = if sample.rows() < sample.cols() { sample.mat().transpose() } else { sample.mat() };
    let (shares, _) = symmetric_eigen(multiply(tall.transpose(), tall)?, Vectors::None)?;
    Ok(shares[count - 1] >= least_share)
}
