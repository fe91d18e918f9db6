//! Lengths, angles and the closest point on a line.
//!
//! The engine's counterpart of [`norm`] is `eckart::linalg::vector_norm`.

use crate::{Error, Result, checks};

/// aᵀb: the sum of the products of matching entries.
pub fn dot(a: &[f64], b: &[f64]) -> Result<f64> {
    check_pair(a, b)?;
    let product = inner(a, b);
    checks::in_range("the dot product", &[product])?;
    Ok(product)
}

/// The p-norm (Σ|xᵢ|ᵖ)^(1/p) for p ≥ 1. With p = ∞ it is the largest absolute entry.
///
/// ```
/// # use eckart_textbook::vectors::norm;
/// assert_eq!(norm(&[2.0, 1.0, 2.0], 1.0)?, 5.0);
/// assert_eq!(norm(&[2.0, 1.0, 2.0], 2.0)?, 3.0);
/// assert_eq!(norm(&[2.0, 1.0, 2.0], f64::INFINITY)?, 2.0);
/// # Ok::<(), eckart_textbook::Error>(())
/// ```
pub fn norm(x: &[f64], p: f64) -> Result<f64> {
    checks::vector("the vector", x)?;
    if p.is_nan() || p < 1.0 {
        return Err(Error::InvalidArgument(format!("a norm needs p of at least 1, not {p}")));
    }
    let largest = largest_magnitude(x);
    if p == f64::INFINITY || largest == 0.0 {
        return Ok(largest);
    }
    if p == 1.0 {
        return Ok(x.iter().map(|entry| entry.abs()).sum());
    }
    // In units of the largest entry, no power overflows.
    let sum: f64 = x.iter().map(|entry| (entry.abs() / largest).powf(p)).sum();
    Ok(largest * sum.powf(1.0 / p))
}

/// aᵀb / (‖a‖ ‖b‖): 1 for the same direction, 0 for a right angle, −1 for opposite directions.
pub fn cosine_similarity(a: &[f64], b: &[f64]) -> Result<f64> {
    check_pair(a, b)?;
    let cosine = inner(&direction("the first vector", a)?, &direction("the second vector", b)?);
    // Cauchy-Schwarz bounds the exact value; rounding can step just outside.
    Ok(cosine.clamp(-1.0, 1.0))
}

/// The angle between two vectors, in radians from 0 to π.
///
/// The cosine is flat near 0 and π, so angles within about 1e-8 of either are not resolved.
pub fn angle(a: &[f64], b: &[f64]) -> Result<f64> {
    Ok(cosine_similarity(a, b)?.acos())
}

/// The multiple of `a` that is closest to `b`: (aᵀb / aᵀa) a.
pub fn project_onto_line(a: &[f64], b: &[f64]) -> Result<Vec<f64>> {
    check_pair(a, b)?;
    let unit = direction("the vector along the line", a)?;
    Ok(scaled(&unit, inner(&unit, b)))
}

/// The Euclidean length, √(xᵀx), of any slice.
pub fn length(x: &[f64]) -> f64 {
    let squared = inner(x, x);
    // `hypot` is slow, but copes with entries whose squares leave the range of `f64`.
    if squared.is_normal() { squared.sqrt() } else { x.iter().fold(0.0, |sum, &e| e.hypot(sum)) }
}

/// x / ‖x‖.
pub(crate) fn direction(name: &str, x: &[f64]) -> Result<Vec<f64>> {
    let length = length(x);
    checks::in_range("the length of a vector", &[length])?;
    if length == 0.0 {
        return Err(Error::InvalidArgument(format!("{name} is zero, so it has no direction")));
    }
    Ok(x.iter().map(|entry| entry / length).collect())
}

/// aᵀb of vectors that are known to be sound.
pub(crate) fn inner(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len(), "the lengths must agree");
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// factor · x.
pub(crate) fn scaled(x: &[f64], factor: f64) -> Vec<f64> {
    x.iter().map(|entry| entry * factor).collect()
}

/// a + factor · b.
pub(crate) fn plus_multiple(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

/// a − b.
pub(crate) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    plus_multiple(a, -1.0, b)
}

pub(crate) fn largest_magnitude(x: &[f64]) -> f64 {
    x.iter().fold(0.0, |largest, entry| entry.abs().max(largest))
}

fn check_pair(a: &[f64], b: &[f64]) -> Result<()> {
    checks::vector("the first vector", a)?;
    checks::vector_of_length("the second vector", b, a.len())
}
