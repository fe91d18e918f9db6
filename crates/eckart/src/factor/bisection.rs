//! Eigenvalues of a tridiagonal matrix and singular values of a bidiagonal one, without vectors.
//!
//! A QR iteration waits for each rotation before it can start the next. Here all values are
//! bracketed at once, by counting negative pivots, so the work fills SIMD lanes and threads.
//! Newton's method proposes the shifts, but only the counts close a bracket.

use std::ops::Range;

use crate::error::Result;
use crate::kernel::{Probe, Sturm, map_parallel, vector};

/// Squares of singular values below this are taken to be zero.
const SMALLEST_SQUARE: f64 = 1e-280;
/// A division and what goes with it take as long as this many operations.
const PIVOT_FLOPS: usize = 24;

/// The eigenvalues, descending.
pub(super) fn tridiagonal_values(diagonal: &[f64], beside: &[f64]) -> Result<Vec<f64>> {
    by_blocks(diagonal, beside, |diagonal, squares| {
        let entries: Vec<_> = diagonal.iter().zip(squares).map(|(&d, &e)| [d, e]).collect();
        // Gershgorin's discs hold all eigenvalues.
        roots(Sturm { entries: &entries, factored: false }, -3.5..3.5)
    })
}

/// The singular values, descending.
pub(super) fn bidiagonal_values(diagonal: &[f64], beside: &[f64]) -> Result<Vec<f64>> {
    let sizes: Vec<f64> = diagonal.iter().map(|entry| entry.abs()).collect();
    by_blocks(&sizes, beside, |diagonal, squares| {
        let entries: Vec<_> = diagonal.iter().zip(squares).map(|(&d, &e)| [d * d, e]).collect();
        let squares =
            roots(Sturm { entries: &entries, factored: true }, SMALLEST_SQUARE / 2.0..4.5)?;
        Ok(squares.iter().map(|&x| if x < SMALLEST_SQUARE { 0.0 } else { x.sqrt() }).collect())
    })
}

/// Splits the matrix at its zeros. `solve` gets each block scaled to entries below 1: its diagonal,
/// and the squares of the entries beside that.
fn by_blocks(
    diagonal: &[f64],
    beside: &[f64],
    solve: impl Fn(&[f64], &[f64]) -> Result<Vec<f64>>,
) -> Result<Vec<f64>> {
    if !(vector::all_finite(diagonal) && vector::all_finite(beside)) {
        return Ok(vec![f64::NAN; diagonal.len()]);
    }
    let mut values = Vec::with_capacity(diagonal.len());
    while values.len() < diagonal.len() {
        let first = values.len();
        let last = first + beside[first..].iter().take_while(|&&entry| entry != 0.0).count();
        let (diagonal, beside) = (&diagonal[first..=last], &beside[first..last]);
        if first == last {
            values.push(diagonal[0]);
            continue;
        }
        let scale =
            vector::normalizer(vector::max_abs(diagonal).max(vector::max_abs(beside))) / 2.0;
        let diagonal: Vec<f64> = diagonal.iter().map(|entry| entry * scale).collect();
        let squares: Vec<f64> = beside.iter().map(|e| (e * scale).powi(2)).chain([0.0]).collect();
        values.extend(solve(&diagonal, &squares)?.iter().map(|value| value / scale));
    }
    values.sort_by(|a, b| b.total_cmp(a));
    Ok(values)
}

/// An interval that holds the eigenvalues with these ranks, counted from the smallest.
struct Bracket {
    ends: Range<f64>,
    ranks: Range<usize>,
    /// The last shift and Newton's step from it, while the steps keep shrinking.
    newton: Option<(f64, f64)>,
}

fn roots(matrix: Sturm, ends: Range<f64>) -> Result<Vec<f64>> {
    let size = matrix.entries.len();
    // Only the factored form determines small values to their own precision.
    let floor = if matrix.factored { 0.0 } else { f64::EPSILON / 8.0 };
    let resolution =
        |ends: &Range<f64>| floor.max(f64::EPSILON * ends.start.abs().max(ends.end.abs()));
    let (mut values, mut open) =
        (Vec::with_capacity(size), vec![Bracket { ends, ranks: 0..size, newton: None }]);
    while !open.is_empty() {
        let mut shifts = Vec::with_capacity(size);
        for bracket in &open {
            bracket.propose(resolution(&bracket.ends), matrix.factored, &mut shifts);
        }
        let probe = |range: Range<usize>| Ok(matrix.probe(&shifts[range]));
        let probes = map_parallel(shifts.len(), PIVOT_FLOPS * size, probe)?.concat();
        let (mut found, mut narrowed) = (shifts.into_iter().zip(probes), Vec::with_capacity(size));
        for bracket in open {
            let count = bracket.ranks.len();
            bracket.split(found.by_ref().take(count), &mut narrowed);
        }
        narrowed.retain(|Bracket { ends, ranks, .. }| {
            let is_closed = ends.end - ends.start <= resolution(ends);
            values.extend(ranks.clone().filter(|_| is_closed).map(|_| ends.start));
            !is_closed
        });
        open = narrowed;
    }
    Ok(values)
}

impl Bracket {
    /// Adds one shift for each eigenvalue, ascending.
    fn propose(&self, resolution: f64, positive: bool, shifts: &mut Vec<f64>) {
        let Range { start, end } = self.ends;
        // A step below the resolution is lengthened, to land on the other side of the eigenvalue.
        let lengthened =
            |(shift, step): (f64, f64)| shift + step.abs().max(0.6 * resolution).copysign(step);
        if let Some(shift) = self.newton.map(lengthened).filter(|&x| start < x && x < end) {
            return shifts.push(shift);
        }
        let parts = self.ranks.len() + 1;
        let shares = (1..parts).map(|part| part as f64 / parts as f64);
        // Values that an even division leaves near zero may be anywhere in the range of exponents.
        if positive && end < 1e-3 && start < 1e-3 * end {
            shifts.extend(shares.map(|share| start * (end / start).powf(share)));
        } else {
            shifts.extend(shares.map(|share| start + (end - start) * share));
        }
    }

    /// Adds the pieces between the shifts that hold an eigenvalue.
    fn split(self, probes: impl Iterator<Item = (f64, Probe)>, pieces: &mut Vec<Self>) {
        /// Newton's steps shrink far faster than this once they are worth taking.
        const SHRINKING: f64 = 0.5;
        let (mut start, mut rank, mut newton) = (self.ends.start, self.ranks.start, None);
        let longest = self.newton.map_or(f64::INFINITY, |(_, step)| SHRINKING * step.abs());
        for (shift, probe) in probes {
            let (below, step) = (probe.below.clamp(rank, self.ranks.end), -probe.slope.recip());
            newton = (self.ranks.len() == 1 && step.abs() < longest).then_some((shift, step));
            if below > rank {
                pieces.push(Self { ends: start..shift, ranks: rank..below, newton });
            }
            (start, rank) = (shift, below);
        }
        if rank < self.ranks.end {
            pieces.push(Self { ends: start..self.ends.end, ranks: rank..self.ranks.end, newton });
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn known_spectra_are_found_to_rounding() {
        for n in [2, 3, 33, 500] {
            let angle = |k: usize, parts: usize| (k + 1) as f64 * PI / parts as f64;
            let values = tridiagonal_values(&vec![0.0; n], &vec![1.0; n - 1]).unwrap();
            let singular = bidiagonal_values(&vec![-1.0; n], &vec![1.0; n - 1]).unwrap();
            for k in 0..n {
                assert!((values[k] - 2.0 * angle(k, n + 1).cos()).abs() < 2e-15);
                assert!((singular[k] - 2.0 * angle(k, 2 * n + 1).cos()).abs() < 2e-15);
            }
        }
    }

    /// The product of the singular values is that of the diagonal, however small some are.
    #[test]
    fn graded_and_singular_bidiagonals_keep_their_small_values() {
        let mut diagonal: Vec<f64> = (0..40).map(|i| 10_f64.powi(-(i * 7 % 11) * 3)).collect();
        let logarithm = |values: &[f64]| values.iter().map(|value| value.ln()).sum::<f64>();
        let beside: Vec<f64> = diagonal[1..].iter().map(|entry| entry / 2.0).collect();
        let values = bidiagonal_values(&diagonal, &beside).unwrap();
        assert!((logarithm(&values) - logarithm(&diagonal)).abs() < 1e-11);
        diagonal[20] = 0.0;
        let values = bidiagonal_values(&diagonal, &beside).unwrap();
        assert!(values[38] > 0.0 && values[39] == 0.0);
    }
}
