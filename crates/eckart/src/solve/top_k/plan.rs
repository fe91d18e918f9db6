//! Which routes to singular triplets are tried first.

use super::cost::{Shape, is_small_decomposition};
use super::goal::{Count, Goal};
use super::gram_route::corrected_span;
use crate::matrix::Precision;

/// The largest short side for which a sparse matrix may take a dense route.
const LARGEST_SPARSE_GRAM: usize = 8192;

/// The corrected route can fail its check, so it must promise to save at least this much.
const CORRECTION_GAIN: f64 = 0.97;

#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// Whether Lanczos comes before the Gram matrix.
    pub(super) lanczos: bool,
    /// The precision of the first Gram matrix.
    pub(super) gram: Precision,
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

    pub(super) fn new(shape: Shape, count: usize, goal: Goal) -> Self {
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

    /// The cost of the Gram route.
    pub(super) fn cost(self, shape: Shape, count: usize) -> f64 {
        match self.corrected {
            _ if shape.sparse.is_some() && shape.short > LARGEST_SPARSE_GRAM => f64::INFINITY,
            true => shape.corrected_gram(corrected_span(count)),
            false => shape.gram(count, self.gram),
        }
    }
}
