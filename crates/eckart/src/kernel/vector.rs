//! Operations on single vectors.

use super::vectorized;
use crate::matrix::{Real, Values};

/// Independent partial sums, enough to fill the widest registers.
const LANES: usize = 8;
/// Longer sums are halved, so that rounding grows with the logarithm of the length.
const PAIRWISE_LENGTH: usize = 512;
/// Shorter vectors are not worth choosing an instruction set for.
const SHORT: usize = 32;

#[inline]
pub(crate) fn dot(x: &[f64], y: &[f64]) -> f64 {
    debug_assert_eq!(x.len(), y.len());
    if x.len() < SHORT {
        x.iter().zip(y).fold(0.0, |sum, (x, y)| sum + x * y)
    } else {
        long_dot(x, y)
    }
}

fn long_dot(x: &[f64], y: &[f64]) -> f64 {
    if x.len() > PAIRWISE_LENGTH {
        let half = (x.len() / 2).next_multiple_of(2 * LANES);
        return dot(&x[..half], &y[..half]) + dot(&x[half..], &y[half..]);
    }
    vectorized(
        #[inline(always)]
        || {
            let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<16>(), y.as_chunks::<16>());
            let mut sums = [0.0; 2 * LANES];
            for (x, y) in x.iter().zip(y) {
                for lane in 0..2 * LANES {
                    sums[lane] += x[lane] * y[lane];
                }
            }
            let rest: f64 = x_rest.iter().zip(y_rest).map(|(x, y)| x * y).sum();
            let quarter = |i: usize| (sums[i] + sums[i + 4]) + (sums[i + 8] + sums[i + 12]);
            (quarter(0) + quarter(2)) + (quarter(1) + quarter(3)) + rest
        },
    )
}

pub(crate) fn sum(x: &[f64]) -> f64 {
    sum_of(x, |x| x)
}

/// A pairwise sum of a function of the entries.
pub(crate) fn sum_of(x: &[f64], term: impl Fn(f64) -> f64 + Copy) -> f64 {
    if x.len() > PAIRWISE_LENGTH / 2 {
        let (left, right) = x.split_at(x.len() / 2);
        return sum_of(left, term) + sum_of(right, term);
    }
    let (runs, rest) = x.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    runs.iter().for_each(|run| (0..LANES).for_each(|lane| sums[lane] += term(run[lane])));
    rest.iter().fold(sums.iter().sum(), |sum, &x| sum + term(x))
}

/// `Σ w / δ` and `Σ w / δ²` for `δ = (pole − origin) − offset`.
pub(crate) fn pole_sums(poles: &[f64], weights: &[f64], origin: f64, offset: f64) -> (f64, f64) {
    vectorized(
        #[inline(always)]
        || {
            let (mut sums, mut slopes) = ([0.0; LANES], [0.0; LANES]);
            let mut add = |lane: usize, pole: f64, weight: f64| {
                let inverse = ((pole - origin) - offset).recip();
                sums[lane] += weight * inverse;
                slopes[lane] += weight * inverse * inverse;
            };
            let ((poles, last_poles), (weights, last_weights)) =
                (poles.as_chunks::<LANES>(), weights.as_chunks::<LANES>());
            for (poles, weights) in poles.iter().zip(weights) {
                for lane in 0..LANES {
                    add(lane, poles[lane], weights[lane]);
                }
            }
            for (&pole, &weight) in last_poles.iter().zip(last_weights) {
                add(0, pole, weight);
            }
            (sums.iter().sum(), slopes.iter().sum())
        },
    )
}

/// `y += factor · x`.
#[inline]
pub(crate) fn add_scaled(y: &mut [f64], factor: f64, x: &[f64]) {
    let short = y.len() < SHORT;
    let mut work = move || y.iter_mut().zip(x).for_each(move |(y, x)| *y += factor * x);
    if short { work() } else { vectorized(work) }
}

/// The sum of some vectors, in their order.
pub(super) fn sum_each(vectors: Vec<Vec<f64>>) -> Vec<f64> {
    let add = |mut sum: Vec<f64>, x: Vec<f64>| {
        add_scaled(&mut sum, 1.0, &x);
        sum
    };
    vectors.into_iter().reduce(add).unwrap_or_default()
}

pub(crate) fn scale(x: &mut [f64], factor: f64) {
    if factor != 1.0 {
        x.iter_mut().for_each(|x| *x *= factor);
    }
}

/// The largest magnitude, or NaN if any entry is NaN.
pub(crate) fn max_abs(x: &[f64]) -> f64 {
    // Without their sign, floats are ordered as their bits are, and NaN comes above infinity.
    let work = || {
        f64::from_bits(x.iter().fold(0, |most: i64, x| most.max(x.abs().to_bits() as i64)) as u64)
    };
    if x.len() < SHORT { work() } else { vectorized(work) }
}

pub(crate) fn all_finite<T: Real>(x: &[T]) -> bool {
    // Only infinity and NaN have an exponent that carries into the sign when one is added to it.
    let work = || match T::erase_slice(x) {
        Values::F32(x) => {
            x.iter().fold(0, |bits, x| bits | (x.abs().to_bits() + (1 << 23))) >> 31 == 0
        }
        Values::F64(x) => {
            x.iter().fold(0, |bits, x| bits | (x.abs().to_bits() + (1 << 52))) >> 63 == 0
        }
    };
    if x.len() < SHORT { work() } else { vectorized(work) }
}

/// Whether every entry is zero or in the normal range of `f32`.
pub(super) fn fits_single(x: &[f64]) -> bool {
    let (least, most) = (f64::from(f32::MIN_POSITIVE), f64::from(f32::MAX));
    let fits = move |x: f64| (x == 0.0) | (x.abs() >= least) & (x.abs() <= most);
    let work = move || x.iter().fold(0, |misfits, &x| misfits | u64::from(!fits(x))) == 0;
    if x.len() < SHORT { work() } else { vectorized(work) }
}

/// The Euclidean norm, also where the squares would overflow or underflow.
pub(crate) fn norm(x: &[f64]) -> f64 {
    let squares = dot(x, x);
    if (1e-270..f64::INFINITY).contains(&squares) {
        return squares.sqrt();
    }
    let largest = max_abs(x);
    if largest == 0.0 || !largest.is_finite() {
        return largest;
    }
    let factor = normalizer(largest);
    let scaled: Vec<f64> = x.iter().map(|x| x * factor).collect();
    dot(&scaled, &scaled).sqrt() / factor
}

/// The norm of `x` with each entry multiplied by its weight.
pub(crate) fn weighted_norm(x: &[f64], weights: &[f64]) -> f64 {
    norm(&x.iter().zip(weights).map(|(x, weight)| x * weight).collect::<Vec<_>>())
}

const EXPONENT_BIAS: f64 = 1023.0;

/// The binary exponent, as a whole number.
pub(crate) fn exponent(value: f64) -> f64 {
    f64::from((value.abs().to_bits() >> 52) as u32) - EXPONENT_BIAS
}

/// The power of two that brings `size` to between 1 and 2, or as near as a factor with a finite
/// inverse can. Multiplying by it is exact. For zero it is 1.
pub(crate) fn normalizer(size: f64) -> f64 {
    if size == 0.0 || !size.is_finite() {
        return 1.0;
    }
    power_of_two(-exponent(size).clamp(1.0 - EXPONENT_BIAS, EXPONENT_BIAS - 1.0))
}

/// For a whole exponent in the range of normal numbers.
pub(crate) fn power_of_two(exponent: f64) -> f64 {
    f64::from_bits(u64::from((EXPONENT_BIAS + exponent) as u32) << 52)
}

/// `√(whole² − part²)` without the squares, and 0 where rounding makes the part the larger.
pub(crate) fn other_leg(whole: f64, part: f64) -> f64 {
    (whole - part).max(0.0).sqrt() * (whole + part).sqrt()
}
