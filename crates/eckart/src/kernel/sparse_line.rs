//! What one row or column of a sparse matrix does with `B` vectors that lie side by side.

use pulp::{Scalar, Simd};

use super::lane::Lane;
use super::memory::prefetch;
use crate::matrix::{Real, SparseIndex};

/// The indices and values of one line.
pub(super) type Line<'a, I, T> = (&'a [I], &'a [T]);

/// Entries handled together. In a product they go to separate sums, so that an addition does not
/// wait for the one before it.
const UNROLL: usize = 4;

#[inline(always)]
pub(super) fn add_multiple<S: Simd, E: Lane, const B: usize>(
    sum: &mut [E; B],
    factor: E,
    x: &[E; B],
) {
    let mut result = *sum;
    for lane in 0..B {
        result[lane] = E::scalar_multiply_add::<S>([factor, x[lane], result[lane]]);
    }
    *sum = result;
}

#[inline(always)]
pub(super) fn add<E: Lane, const B: usize>(sum: &mut [E; B], x: &[E; B]) {
    add_multiple::<Scalar, E, B>(sum, E::from_f64(1.0), x);
}

#[inline(always)]
fn number<T: Real, E: Lane>(value: T) -> E {
    E::from_f64(value.to_f64())
}

/// `Σ value · row(index)` over one line.
#[inline(always)]
pub(super) fn gather<'a, S: Simd, I: SparseIndex, T: Real, E: Lane, const B: usize>(
    (indices, values): Line<I, T>,
    row: impl Fn(usize) -> &'a [E; B],
) -> [E; B] {
    let (index_runs, last_indices) = indices.as_chunks::<UNROLL>();
    let (value_runs, last_values) = values.as_chunks::<UNROLL>();
    let mut sums = [[E::default(); B]; UNROLL];
    for (indices, values) in index_runs.iter().zip(value_runs) {
        for k in 0..UNROLL {
            add_multiple::<S, E, B>(&mut sums[k], number(values[k]), row(indices[k].position()));
        }
    }
    let [mut sum, others @ ..] = sums;
    for (index, value) in last_indices.iter().zip(last_values) {
        add_multiple::<S, E, B>(&mut sum, number(*value), row(index.position()));
    }
    for other in &others {
        add(&mut sum, other);
    }
    sum
}

/// Calls `add(index, value)` along one line, and meanwhile fetches a later one from memory.
#[inline(always)]
pub(super) fn spread<I: SparseIndex, T: Real, E: Lane>(
    (indices, values): Line<I, T>,
    mut add: impl FnMut(usize, E),
) {
    const RUN: usize = 2 * UNROLL;
    /// The next line may be gathered already, and the one after it is needed at once.
    const LINES_AHEAD: usize = 3;
    let (index_runs, last_indices) = indices.as_chunks::<RUN>();
    let (value_runs, last_values) = values.as_chunks::<RUN>();
    for (index_run, value_run) in index_runs.iter().zip(value_runs) {
        prefetch(index_run.as_ptr().wrapping_add(LINES_AHEAD * indices.len()).addr());
        prefetch(value_run.as_ptr().wrapping_add(LINES_AHEAD * values.len()).addr());
        for k in 0..RUN {
            add(index_run[k].position(), number(value_run[k]));
        }
    }
    for (index, value) in last_indices.iter().zip(last_values) {
        add(index.position(), number(*value));
    }
}

/// Gathers along one line, which waits for the cache, and meanwhile spreads `y` along the one
/// before it, which does not.
#[inline(always)]
pub(super) fn gather_and_spread<S: Simd, I: SparseIndex, T: Real, E: Lane, const B: usize>(
    pairs: &mut [[[E; B]; 2]],
    line: Line<I, T>,
    earlier: Line<I, T>,
    y: [E; B],
) -> [E; B] {
    /// A smaller table answers so quickly that doing one thing after the other is better.
    const DISTANT_BYTES: usize = 512 << 10;
    let overlap = if size_of_val(pairs) > DISTANT_BYTES { line.0.len() } else { 0 };
    let common = overlap.min(earlier.0.len()) / UNROLL * UNROLL;
    let [(read, factors), (written, weights)] = [line, earlier].map(|(indices, values)| {
        (indices[..common].as_chunks::<UNROLL>().0, values[..common].as_chunks::<UNROLL>().0)
    });
    let mut sums = [[E::default(); B]; 2];
    for run in 0..common / UNROLL {
        prefetch(read[run].as_ptr().wrapping_add(line.0.len()).addr());
        prefetch(factors[run].as_ptr().wrapping_add(line.0.len()).addr());
        for k in 0..UNROLL {
            let (from, to) = (read[run][k].position(), written[run][k].position());
            add_multiple::<S, E, B>(&mut sums[k % 2], number(factors[run][k]), &pairs[from][0]);
            add_multiple::<S, E, B>(&mut pairs[to][1], number(weights[run][k]), &y);
        }
    }
    let rest = (&earlier.0[common..], &earlier.1[common..]);
    spread(rest, |j, a| add_multiple::<S, E, B>(&mut pairs[j][1], a, &y));
    let mut sum = gather::<S, _, _, E, B>((&line.0[common..], &line.1[common..]), |j| &pairs[j][0]);
    add(&mut sum, &sums[0]);
    add(&mut sum, &sums[1]);
    sum
}
