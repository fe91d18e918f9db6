//! The pivots of a shifted tridiagonal matrix, for many shifts side by side.

use super::vectorized;

/// Shifts done together: enough that the divider never waits for one of them.
const LANES: usize = 32;
/// Added to each pivot, so that none is exactly zero.
const NUDGE: f64 = 1e-300;

/// A symmetric tridiagonal matrix with entries of at most 1.
#[derive(Clone, Copy)]
pub(crate) struct Sturm<'a> {
    /// Each diagonal entry, with the square of the entry beside it that follows.
    pub(crate) entries: &'a [[f64; 2]],
    /// Whether the matrix is `BᵀB`, and the entries are the squares of those of a bidiagonal `B`.
    /// The stationary qd transform then keeps small eigenvalues accurate beside large ones.
    pub(crate) factored: bool,
}

/// What one shift shows of the eigenvalues `λ`.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    /// How many lie below it.
    pub(crate) below: usize,
    /// `Σ 1 / (shift − λ)`, whose inverse is Newton's step. A tiny pivot can ruin it.
    pub(crate) slope: f64,
}

impl Sturm<'_> {
    pub(crate) fn probe(self, shifts: &[f64]) -> Vec<Probe> {
        let mut probes = Vec::with_capacity(shifts.len());
        for run in shifts.chunks(LANES) {
            let mut shifts = [run[0]; LANES];
            shifts[..run.len()].copy_from_slice(run);
            let (below, slopes) = vectorized(
                #[inline(always)]
                || match self.factored {
                    true => self.sweep::<true>(shifts),
                    false => self.sweep::<false>(shifts),
                },
            );
            probes.extend(
                (0..run.len()).map(|i| Probe { below: below[i] as usize, slope: slopes[i] }),
            );
        }
        probes
    }

    /// Each pivot is the diagonal entry plus `carried`, whose derivative is `rate`.
    #[inline(always)]
    fn sweep<const FACTORED: bool>(self, shifts: [f64; LANES]) -> ([u64; LANES], [f64; LANES]) {
        let (mut carried, mut rate) = (shifts.map(|shift| -shift), [-1.0; LANES]);
        let (mut below, mut slopes) = ([0; LANES], [0.0; LANES]);
        for &[diagonal, coupling] in self.entries {
            for i in 0..LANES {
                let pivot = diagonal + carried[i] + NUDGE;
                let inverse = pivot.recip();
                let (share, logarithmic) = (coupling * inverse, rate[i] * inverse);
                below[i] += pivot.to_bits() >> 63;
                slopes[i] += logarithmic;
                (carried[i], rate[i]) = match FACTORED {
                    true => (carried[i] * share - shifts[i], diagonal * share * logarithmic - 1.0),
                    false => (-share - shifts[i], share * logarithmic - 1.0),
                };
            }
        }
        (below, slopes)
    }
}
