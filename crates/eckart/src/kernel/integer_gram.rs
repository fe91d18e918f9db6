//! The Gram matrix in 16-bit integers, which x86 multiplies 1.6 to 2 times as fast as `f32`.
//!
//! Each column of a block is scaled so that its products cannot overflow, and rounded up or down at
//! random, with the odds that make the rounding unbiased. The errors are then independent whatever
//! the data, and average out over the rows. The sums themselves are exact.

use super::lane::Lane;
use super::{Gram, Standardized};
use crate::error::Result;

/// A Gram matrix of rounded entries. Its diagonal and its first row are as accurate as in `f32`.
pub(crate) struct IntegerGram {
    pub(crate) gram: Gram,
    /// For each column, a bound on the standard deviation of the rounding of an entry.
    pub(crate) noise: Vec<f64>,
}

impl IntegerGram {
    /// The usual noise beside the spread of a column. More lanes each sum fewer rows, which leaves
    /// room for finer steps.
    pub(crate) fn relative_noise() -> f64 {
        4.8e-4 / (f32::lanes_here() as f64).sqrt()
    }

    /// Whether this processor gains by it.
    pub(crate) fn is_quicker() -> bool {
        Self::pass_here().is_some()
    }

    /// Of dense rows. A processor that does not gain gets the matrix in `f32`, without noise.
    pub(crate) fn of(a: &Standardized) -> Result<Self> {
        if let Some(pass) = Self::pass_here() {
            return pass(a);
        }
        let gram = a.gram(a.width(), crate::matrix::Precision::Single, None)?;
        Ok(Self { gram, noise: vec![0.0; a.width()] })
    }

    fn pass_here() -> Option<fn(&Standardized) -> Result<Self>> {
        #[cfg(target_arch = "x86_64")]
        return super::integer_tiles::pass_here();
        #[cfg(not(target_arch = "x86_64"))]
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::{Matrix, Precision};

    /// Few distinct values, repeated rows and outliers are what plain rounding gets wrong.
    #[test]
    fn errors_stay_within_the_noise_on_any_texture() {
        let (rows, cols, mut random) = (50_021, 15, fastrand::Rng::with_seed(1));
        let x = Matrix::from_fn(rows, cols, |i, j| match j % 5 {
            0 => random.f64() - 0.5,
            1 => [0.1, 0.7][usize::from(random.f64() < 0.3)],
            2 => (i % 3) as f64 * 1e-3 + 0.3,
            3 => (12.0 * random.f64().powi(50)).exp(),
            _ => f64::from(i == 77 * j),
        });
        let a = Standardized::plain((&x).into());
        let IntegerGram { gram, noise } = IntegerGram::of(&a).unwrap();
        let exact = a.gram(cols, Precision::Double, None).unwrap().upper;
        let norm = |j: usize| exact[(j, j)].sqrt();
        for (i, j) in (0..cols).flat_map(|j| (0..=j).map(move |i| (i, j))) {
            let deviation = (noise[i] * norm(j)).hypot(noise[j] * norm(i));
            let rounding = if i == 0 || i == j { 16.0 } else { 1.0 } * f64::from(f32::EPSILON);
            let allowed = 4.0 * deviation + rounding * norm(i) * norm(j);
            assert!((gram.upper[(i, j)] - exact[(i, j)]).abs() <= allowed, "entry ({i}, {j})");
            assert!(noise[j] <= 2e-5 * norm(j));
        }
    }
}
