//! One step of Cholesky QR: the factor of a Gram matrix, and what it says about the columns.

use super::Trapezoid;
use super::cholesky::cholesky_upper;
use super::triangular::{self, Norms};
use crate::error::Result;
use crate::kernel::{Gram, vector};
use crate::matrix::{Matrix, Order};

/// Past this, a Cholesky factor is mostly rounding and does not improve the next pass.
const USEFUL_CONDITION: f64 = 1e8;
/// A residual this much smaller than its column has lost too much to cancellation in a Gram matrix.
const RESIDUAL_CANCELLATION: f64 = 1e-3;
/// A squared norm below this has lost digits to underflow; beside a column near 1 it is zero.
const NEGLIGIBLE_SQUARE: f64 = 1e-280;

/// The Cholesky factor of one Gram matrix.
pub(super) struct CholeskyStep {
    /// Columns that are zero have a one on the diagonal, which keeps the triangle invertible.
    pub(super) trapezoid: Trapezoid,
    pub(super) zero_columns: Vec<usize>,
    /// With columns of unit norm; infinite if the matrix had to be shifted.
    pub(super) condition: f64,
    /// Whether a residual is too small beside its column to be found from squares.
    pub(super) cancels: bool,
}

impl CholeskyStep {
    /// Nothing if the matrix is not safely positive definite and may not be shifted.
    pub(super) fn of(gram: &Gram, may_shift: bool) -> Result<Option<Self>> {
        let (lead, width, squares) = (gram.lead(), gram.upper.cols(), gram.squares());
        let is_zero = |j: usize| squares[j] < NEGLIGIBLE_SQUARE;
        let norm = |j: usize| if is_zero(j) { 1.0 } else { squares[j].sqrt() };
        let inverse_norms: Vec<f64> =
            (0..lead).map(|j| if is_zero(j) { 0.0 } else { norm(j).recip() }).collect();
        let shifts = [0.0, 1.0, 1e2, 1e4].map(|times| times * f64::EPSILON * (lead + 8) as f64);
        for &shift in if may_shift { &shifts[..] } else { &shifts[..1] } {
            let mut unit = Matrix::copy_of(gram.upper.mat().get(.., ..lead))?;
            unit.scale_rows(|i| inverse_norms[i]);
            unit.scale_columns(|j| inverse_norms[j]);
            (0..lead).for_each(|j| unit[(j, j)] = 1.0 + shift);
            let lower = unit.transposed().to_order(Order::ColumnMajor);
            let Ok(mut r) = cholesky_upper(lower)? else { continue };
            let condition = Norms::of(r.mat()).condition();
            if !(condition <= USEFUL_CONDITION && vector::all_finite(&squares)) {
                continue;
            }
            let mut right = Matrix::copy_of(gram.upper.mat().get(.., lead..))?;
            right.scale_rows(|i| inverse_norms[i]);
            triangular::solve_transposed(r.mat(), right.mat_mut());
            r.scale_columns(norm);
            let factor = r.with_columns(&right);
            let residual =
                |j| vector::other_leg(f64::sqrt(squares[j]), vector::norm(factor.col(j)));
            let cancels =
                (lead..width).any(|j| residual(j) < RESIDUAL_CANCELLATION * squares[j].sqrt());
            let residual_norms = (lead..width).map(residual).collect();
            return Ok(Some(Self {
                trapezoid: Trapezoid { factor, residual_norms },
                zero_columns: (0..lead).filter(|&j| is_zero(j)).collect(),
                condition: if shift > 0.0 { f64::INFINITY } else { condition },
                cancels,
            }));
        }
        Ok(None)
    }

    /// The coefficients of the trailing columns, where elimination had found so much of them that
    /// squaring the condition number for the rest loses less than Householder QR would.
    pub(super) fn settled_solution(&self, preconditioner: &Matrix) -> Result<Option<Matrix>> {
        let (triangle, found) = preconditioner.mat().split_at_col(self.trapezoid.lead());
        let mut rest = Matrix::copy_of(self.trapezoid.c())?;
        triangular::solve(self.trapezoid.r(), rest.mat_mut());
        let mut solution = Matrix::copy_of(found)?;
        vector::add_scaled(solution.values_mut(), 1.0, rest.as_slice());
        let norms: Vec<f64> = (0..rest.rows()).map(|j| self.trapezoid.column_norm(j)).collect();
        let size = |x: &[f64]| vector::weighted_norm(x, &norms);
        let is_settled = |k| self.condition * size(rest.col(k)) <= size(solution.col(k));
        if self.cancels || !self.zero_columns.is_empty() || !(0..rest.cols()).all(is_settled) {
            return Ok(None);
        }
        triangular::solve(triangle, solution.mat_mut());
        Ok(Some(solution))
    }
}
