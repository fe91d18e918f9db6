//! The cost model that chooses between routes to a few singular triplets. Costs are in the time of
//! one `f64` operation at the processor's peak. Only their ratios matter, and every route is
//! checked, so a poor estimate costs time and never accuracy.

use super::rounded_gram::Arithmetic;
use crate::kernel::Standardized;
use crate::matrix::Sparse;

/// Reading one entry from memory and standardizing it.
const READ: f64 = 30.0;
/// One stored entry of a sparse matrix, in a fused pass over a block of vectors.
const SPARSE_ENTRY: f64 = 60.0;
/// A full symmetric eigendecomposition, for each cube of the size.
const EIGEN: f64 = 5.0;
/// Problems cheaper than this are solved to rounding error, whatever would be quicker.
const SMALL: f64 = 7e6;
/// A dense matrix of up to this many entries stays in cache between passes.
const CACHED_ENTRIES: f64 = 2e6;

/// Whether a decomposition of this shape is so cheap that it is simply done in full.
pub(crate) fn is_small_decomposition(rows: usize, cols: usize) -> bool {
    let short = rows.min(cols) as f64;
    rows as f64 * cols as f64 * short + EIGEN * short.powi(3) <= SMALL
}

pub(super) fn full_eigen(size: usize) -> f64 {
    let size = size as f64;
    // Small decompositions run far below the peak.
    EIGEN * size.powi(3) + 4e3 * size * size
}

/// A dense decomposition that finds only `count` vectors.
pub(super) fn dense_top_eigen(size: usize, count: usize) -> f64 {
    full_eigen(size) * (0.35 + 1.3 * count as f64 / size as f64).min(1.0)
}

/// The vectors that Lanczos multiplies, for a spectrum that falls off as most data's does.
fn lanczos_vectors(count: usize, block: usize) -> f64 {
    (3 * count + 8 * block) as f64
}

/// Lanczos for `count` pairs of an operator of this size, whose pass over one block costs `pass`.
pub(super) fn lanczos(size: usize, count: usize, block: usize, pass: f64) -> f64 {
    let vectors = lanczos_vectors(count, block);
    if 1.5 * vectors > size as f64 {
        return f64::INFINITY;
    }
    vectors / block as f64 * pass
        + 6.0 * size as f64 * vectors * vectors
        + 3.0 * full_eigen(vectors as usize)
}

pub(super) fn top_eigen(size: usize, count: usize) -> f64 {
    let shape = Shape::square(size);
    lanczos(size, count, shape.block(), shape.symmetric_pass()).min(dense_top_eigen(size, count))
}

/// A matrix that is not wide, and how it is stored.
#[derive(Clone, Copy)]
pub(super) struct Shape<'a> {
    pub(super) long: usize,
    pub(super) short: usize,
    pub(super) sparse: Option<Sparse<'a>>,
}

impl<'a> Shape<'a> {
    pub(super) fn of(tall: &Standardized<'a>) -> Self {
        Self { long: tall.length(), short: tall.width(), sparse: tall.sparse() }
    }

    pub(super) fn square(size: usize) -> Self {
        Self { long: size, short: size, sparse: None }
    }

    fn entries(self) -> f64 {
        self.long as f64 * self.short as f64
    }

    /// The vectors in a pass. A smaller block needs fewer of them in all, but a pass over dense data
    /// in memory takes as long with four as with eight.
    pub(super) fn block(self) -> usize {
        if self.sparse.is_some() || self.entries() <= CACHED_ENTRIES { 4 } else { 8 }
    }

    /// One product of a dense working matrix with a block.
    pub(super) fn symmetric_pass(self) -> f64 {
        self.entries() * (2.0 * self.block() as f64 + READ / 4.0)
    }

    /// `Aᵀ(A V)` for one block.
    pub(super) fn pass(self) -> f64 {
        match self.sparse {
            Some(sparse) => SPARSE_ENTRY * (sparse.stored() + self.long + self.short) as f64,
            None => self.entries() * (4.0 * self.block() as f64 + READ / 2.0),
        }
    }

    pub(super) fn lanczos(self, count: usize) -> f64 {
        lanczos(self.short, count, self.block(), self.pass())
    }

    pub(super) fn gram(self, count: usize, arithmetic: Arithmetic) -> f64 {
        let (speed, reads) = match arithmetic {
            Arithmetic::Integer => (3.1, 1.6),
            Arithmetic::Single => (2.0, 1.0),
            Arithmetic::Double => (1.0, 1.0),
        };
        self.entries() * (self.short as f64 / speed + reads * READ) + top_eigen(self.short, count)
    }

    /// The correction of a rough Gram matrix on `count` vectors. Its eigenproblem is charged in
    /// full, because it is on flat spectra that a correction must still not lose.
    pub(super) fn correction(self, count: usize) -> f64 {
        self.entries() * (4.2 * count as f64 + 1.5 * READ) + dense_top_eigen(self.short, count)
    }
}
