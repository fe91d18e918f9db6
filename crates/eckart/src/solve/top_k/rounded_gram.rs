//! A computed Gram matrix, with what is known of its error `E`.

use crate::error::Result;
use crate::kernel::{Columns, Gram, IntegerGram, Moments, Standardized, vector};
use crate::matrix::{Matrix, Precision};

/// How the products of a Gram matrix are formed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arithmetic {
    Integer,
    Single,
    Double,
}

impl Arithmetic {
    /// The type in which blocks of rows are held.
    pub(super) fn precision(self) -> Precision {
        if self == Self::Double { Precision::Double } else { Precision::Single }
    }

    /// Entry `(i, j)` of a Gram matrix summed in blocks is off by about this times `dᵢ·dⱼ`, where
    /// `d` holds the norms of the columns that were multiplied. Integers add up exactly.
    pub(super) fn entry_error(self) -> f64 {
        self.precision().epsilon() * if self == Self::Integer { 1.0 } else { ENTRY_ROUNDINGS }
    }

    /// The matrix, with the noise that rounding to integers added to the entries of each column.
    fn gram(self, a: &Standardized) -> Result<(Gram, Vec<f64>)> {
        match self {
            Self::Integer => IntegerGram::of(a).map(|IntegerGram { gram, noise }| (gram, noise)),
            _ => Ok((a.gram(a.width(), self.precision(), None)?, vec![0.0; a.width()])),
        }
    }
}

pub(super) const ENTRY_ROUNDINGS: f64 = 4.0;
/// Noise is taken to stay within this many times the bound on its standard deviation, which is
/// five times the usual one.
const DEVIATIONS: f64 = 4.0;

pub(super) struct RoundedGram {
    pub(super) matrix: Matrix,
    /// `d`. It is above the root of the diagonal when a mean was taken out afterwards.
    column_norms: Vec<f64>,
    /// `t`: the matrix is that of `A + Δ`, whose entries in column `j` deviate by `tⱼ` at random.
    noise: Vec<f64>,
    pub(super) arithmetic: Arithmetic,
}

/// The Gram matrix of shifted rows behind their column of ones, before the means are known.
pub(super) struct ShiftedGram<'a> {
    shifted: Standardized<'a>,
    gram: Gram,
    noise: Vec<f64>,
    arithmetic: Arithmetic,
}

impl<'a> ShiftedGram<'a> {
    pub(super) fn of(mut shifted: Standardized<'a>, arithmetic: Arithmetic) -> Result<Self> {
        let pass = |a: &Standardized| arithmetic.gram(a);
        let (gram, noise) =
            shifted.with_safe_scales(arithmetic.precision(), pass, |found| found.0.squares())?;
        Ok(Self { shifted, gram, noise, arithmetic })
    }

    pub(super) fn moments(&self) -> Moments {
        Moments::from_sums(&self.shifted, &self.gram.upper.row(0), &self.gram.squares())
    }

    /// The Gram matrix of the rows centred and scaled by `columns`.
    pub(super) fn centred(self, columns: &Columns) -> RoundedGram {
        let (upper, size) = (&self.gram.upper, columns.scale.len());
        // A column of zeros has any scale, which must not overflow beside that of the others.
        let factor = |j: usize| match upper[(j + 1, j + 1)] > 0.0 {
            true => columns.scale[j] / self.shifted.columns.scale[j + 1],
            false => 0.0,
        };
        let factors: Vec<f64> = (0..size).map(factor).collect();
        let along_ones: Vec<f64> =
            (0..size).map(|j| upper[(0, j + 1)] / upper[(0, 0)].sqrt()).collect();
        let entry = |i: usize, j: usize| {
            (upper[(i + 1, j + 1)] - along_ones[i] * along_ones[j]) * factors[i] * factors[j]
        };
        RoundedGram {
            matrix: Matrix::symmetric(size, entry),
            column_norms: (0..size).map(|j| upper[(j + 1, j + 1)].sqrt() * factors[j]).collect(),
            noise: (0..size).map(|j| self.noise[j + 1] * factors[j]).collect(),
            arithmetic: self.arithmetic,
        }
    }
}

impl RoundedGram {
    pub(super) fn of(a: &Standardized, arithmetic: Arithmetic) -> Result<Self> {
        let (gram, noise) = arithmetic.gram(a)?;
        let column_norms = gram.squares().into_iter().map(f64::sqrt).collect();
        Ok(Self { matrix: gram.symmetric(), column_norms, noise, arithmetic })
    }

    /// What products in this arithmetic add to `‖E v‖` for a unit vector. Rounding errors have no
    /// common sign, so they add as squares.
    pub(super) fn rounding_along(&self, v: &[f64], arithmetic: Arithmetic) -> f64 {
        let norms = &self.column_norms;
        arithmetic.entry_error() * vector::norm(norms) * vector::weighted_norm(v, norms)
    }

    /// `‖E v‖` for an eigenvector, given its eigenvalue and the largest. The noise adds
    /// `Aᵀ(Δ v) + Δᵀ(A v)`, two independent vectors of random terms.
    pub(super) fn error_along(&self, v: &[f64], square: f64, largest: f64) -> f64 {
        let through_rows = vector::weighted_norm(v, &self.noise)
            * (vector::norm(&self.column_norms) + DEVIATIONS * self.with_shift(largest));
        let through_columns = self.with_shift(square)
            * (vector::norm(&self.noise) + DEVIATIONS * vector::max_abs(&self.noise));
        self.rounding_along(v, self.arithmetic) + through_rows.hypot(through_columns)
    }

    /// The norm of `E` on the space that these leading eigenpairs leave.
    pub(super) fn error_beyond(&self, squares: &[f64], vectors: &Matrix) -> f64 {
        /// Covers the rounding in a difference of squares.
        const SLACK: f64 = 1e-12;
        let share_outside =
            |j: usize| (1.0 + SLACK - vector::norm(&vectors.row(j)).powi(2)).max(0.0).sqrt();
        let outside: Vec<f64> = (0..vectors.rows()).map(share_outside).collect();
        // The Frobenius norm of a diagonal matrix on that space, and a bound on its 2-norm.
        let norms = |diagonal: &[f64]| {
            let whole = vector::weighted_norm(diagonal, &outside);
            (whole, whole.min(vector::max_abs(diagonal)))
        };
        let ((whole, most), (noise, most_noise)) = (norms(&self.column_norms), norms(&self.noise));
        let kept = vector::sum(squares).max(0.0).sqrt();
        let rest = vector::other_leg(vector::norm(&self.column_norms), kept);
        let next = self.with_shift(squares[squares.len() - 1]);
        let noise = next * (noise + DEVIATIONS * most_noise) + rest * most_noise;
        2.0 * (self.arithmetic.entry_error() * whole * most + noise)
    }

    /// The most that the singular value with this square was before the means were taken out.
    fn with_shift(&self, square: f64) -> f64 {
        let norms = self.column_norms.iter().enumerate();
        let shift: f64 = norms.map(|(j, norm)| (norm * norm - self.matrix[(j, j)]).max(0.0)).sum();
        (square.max(0.0) + shift).sqrt()
    }
}
