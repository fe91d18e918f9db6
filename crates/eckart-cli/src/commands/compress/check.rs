//! The engine's leading triplets against those of the textbook SVD, which shares no code with it.

use eckart::{Matrix, Order};
use eckart_textbook::svd::{Svd, leading_triplets};
use eckart_textbook::{self as textbook};
use serde::Serialize;

use super::image::{Image, is_small};
use super::study::Triplets;
use crate::Result;
use crate::failure::Failure;

const TRIPLETS: usize = 10;
/// The textbook routine is too slow for a large image, so both decompose a copy of this side.
const COPY_SIDE: usize = 256;

// The textbook works with σ², to about 1e-12 σ₁². These three are in that unit.
/// Squares that differ by more than this disagree.
const TOLERANCE: f64 = 1e-9;
/// A vector is determined well enough to compare if its square is this far from the others.
const SEPARATED: f64 = 1e-7;
/// Squares this close are one repeated value, and any vector of its plane will do.
const TIED: f64 = 1e-13;
/// How far from 1 the cosine of two separated vectors may be.
const ALIGNED: f64 = 1e-6;

/// Power iteration needs 28 / (relative gap) steps for 12 digits.
const STEPS_PER_GAP: f64 = 28.0;
/// Nearly tied values would take minutes; the check ends before them, at a few seconds' work.
const MAX_MULTIPLICATIONS: f64 = 5e9;

/// A check that passed.
#[derive(Debug, Serialize)]
pub(super) struct Check {
    /// The triplets compared: fewer than ten if the rank is lower or values are nearly tied.
    pub(super) triplets: usize,
    /// The largest difference of singular values, relative to the first.
    pub(super) difference: f64,
    pub(super) on_reduced_copy: bool,
}

pub(super) fn against_textbook(image: &Image, triplets: &Triplets) -> Result<Check> {
    if is_small(image.matrix.rows(), image.matrix.cols()) {
        return check(&image.matrix, triplets);
    }
    let copy = image.resized(image.size().map(|side| side.min(COPY_SIDE)))?;
    Ok(Check { on_reduced_copy: true, ..check(&copy, &Triplets::all(&copy)?)? })
}

fn check(matrix: &Matrix, engine: &Triplets) -> Result<Check> {
    let entries = matrix.clone().to_order(Order::RowMajor).into_vec();
    let plain = textbook::Matrix::from_vec(matrix.rows(), matrix.cols(), entries);
    let plain = plain.map_err(Failure::input)?;
    let unit = engine.values[0].max(f64::MIN_POSITIVE);
    let squares: Vec<f64> = engine.values.iter().map(|x| (x / unit).powi(2)).collect();

    let mut count = affordable(&squares);
    let reference = loop {
        match leading_triplets(&plain, count) {
            Err(textbook::Error::NoConvergence { .. }) if count > 0 => count -= 1,
            outcome => break outcome.map_err(Failure::input)?,
        }
    };
    if let Some(k) = (0..count).find(|&k| !agree(k, engine, &squares, &reference, unit)) {
        return Err(Failure::input(format!(
            "the engine and the textbook SVD disagree on singular triplet {}, with values {:e} and {:e}",
            k + 1,
            engine.values[k],
            reference.s.get(k).copied().unwrap_or(0.0),
        )));
    }
    let pairs = reference.s.iter().zip(&engine.values);
    Ok(Check {
        triplets: reference.s.len(),
        difference: pairs.fold(0.0, |most, (a, b)| ((a - b).abs() / unit).max(most)),
        on_reduced_copy: false,
    })
}

/// How many leading triplets power iteration can find within the limit of work.
fn affordable(squares: &[f64]) -> usize {
    let mut work = 0.0;
    let within = squares.iter().take(TRIPLETS).take_while(|&&square| {
        if let Some(next) = squares.iter().find(|&&other| other < square - TIED) {
            work += STEPS_PER_GAP * square / (square - next) * squares.len().pow(2) as f64;
        }
        work <= MAX_MULTIPLICATIONS
    });
    within.count()
}

fn agree(k: usize, engine: &Triplets, squares: &[f64], reference: &Svd, unit: f64) -> bool {
    // The textbook drops values that it cannot tell from zero.
    let Some(value) = reference.s.get(k) else {
        return squares[k] <= TOLERANCE;
    };
    let others = squares.iter().enumerate().filter(|&(j, _)| j != k);
    let gap = others.fold(squares[k], |gap, (_, other)| gap.min((other - squares[k]).abs()));
    let cosine = |ours: &Matrix, theirs: &textbook::Matrix| -> f64 {
        ours.column(k).iter().zip(theirs.column(k)).map(|(a, b)| a * b).sum()
    };
    // The product is 1 only if the two vectors also flip their signs together.
    let alignment = cosine(&engine.u, &reference.u) * cosine(&engine.v, &reference.v);
    ((value / unit).powi(2) - squares[k]).abs() <= TOLERANCE
        && (gap < SEPARATED || (alignment - 1.0).abs() <= ALIGNED)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(spoil: impl FnOnce(&mut Triplets)) -> Result<Check> {
        let matrix = Image::generated()?.matrix;
        let mut triplets = Triplets::all(&matrix)?;
        spoil(&mut triplets);
        check(&matrix, &triplets)
    }

    #[test]
    fn a_wrong_value_or_vector_stops_the_command() {
        assert_eq!(verdict(|_| {}).unwrap().triplets, 10);
        let wrong_value = verdict(|triplets| triplets.values[9] *= 1.0001);
        assert!(wrong_value.unwrap_err().to_string().contains("triplet 10"));
        let wrong_sign = verdict(|triplets| (0..192).for_each(|i| triplets.u[(i, 3)] *= -1.0));
        assert!(wrong_sign.unwrap_err().to_string().contains("triplet 4"));
    }
}
