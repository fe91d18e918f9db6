//! The textbook routines against exact values, and against the laws that they illustrate.

mod bad_input;
mod experiments;
mod laws;
mod pitfalls;
mod small_examples;
mod tables;
mod worked_example;

/// Asserts agreement with exact values, up to the tolerance of power iteration.
#[track_caller]
fn assert_exact(found: &[f64], expected: &[f64]) {
    let size = expected.iter().fold(1.0, |size, value| value.abs().max(size));
    assert_within(found, expected, 1e-11 * size);
}

/// Asserts agreement with values that are rounded to four decimals.
#[track_caller]
fn assert_rounded(found: &[f64], expected: &[f64]) {
    assert_within(found, expected, 0.5e-4);
}

#[track_caller]
fn assert_within(found: &[f64], expected: &[f64], tolerance: f64) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

/// Whole numbers over one denominator.
fn over<const N: usize>(numerators: [i32; N], denominator: f64) -> [f64; N] {
    numerators.map(|numerator| f64::from(numerator) / denominator)
}
