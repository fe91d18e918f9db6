//! Solving with an upper triangular `R`, and estimating its condition.

use faer::linalg::triangular_inverse::invert_upper_triangular;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};

use super::support::cubed;
use crate::error::Result;
use crate::kernel::{vector, with_threads};
use crate::matrix::{Matrix, Mut, Ref, column};

fn solve_flops(b: &Mut) -> f64 {
    (b.nrows() as f64).powi(2) * b.ncols() as f64
}

/// `b ← R⁻¹ b`.
pub(crate) fn solve(r: Ref, b: Mut) {
    with_threads(solve_flops(&b), |par| solve_upper_triangular_in_place(r, b, par));
}

/// `b ← R⁻ᵀ b`.
pub(crate) fn solve_transposed(r: Ref, b: Mut) {
    with_threads(solve_flops(&b), |par| solve_lower_triangular_in_place(r.transpose(), b, par));
}

pub(crate) fn inverse(r: Ref) -> Result<Matrix> {
    let mut inverse = Matrix::zeros(r.nrows(), r.nrows())?;
    let out = inverse.mat_mut();
    with_threads(cubed(r.nrows()) / 3.0, |par| invert_upper_triangular(out, r, par));
    Ok(inverse)
}

/// The norm of each row of an upper triangle with contiguous columns, whose squares do not overflow.
pub(crate) fn row_norms(r: &Matrix) -> Vec<f64> {
    let mut squares = vec![0.0; r.rows()];
    for j in 0..r.cols() {
        squares.iter_mut().zip(&r.col(j)[..=j]).for_each(|(sum, entry)| *sum += entry * entry);
    }
    squares.into_iter().map(f64::sqrt).collect()
}

/// Power steps from a random start; this many come within a factor of two even in bad cases.
const POWER_STEPS: usize = 5;

/// Estimates of `‖R‖₂` and `‖R⁻¹‖₂`, from below.
#[derive(Clone, Copy)]
pub(crate) struct Norms {
    pub(crate) forward: f64,
    pub(crate) inverse: f64,
}

impl Norms {
    /// `r` must have contiguous columns.
    pub(crate) fn of(r: Ref) -> Self {
        let n = r.nrows();
        let above = |j: usize| &column(r, j)[..j];
        let forward = power_method(n, |x| {
            for j in 0..n {
                let factor = x[j];
                vector::add_scaled(&mut x[..j], factor, above(j));
                x[j] *= r[(j, j)];
            }
            (0..n).rev().for_each(|j| x[j] = vector::dot(above(j), &x[..j]) + r[(j, j)] * x[j]);
        });
        let inverse = power_method(n, |x| {
            (0..n).for_each(|j| x[j] = (x[j] - vector::dot(above(j), &x[..j])) / r[(j, j)]);
            for j in (0..n).rev() {
                x[j] /= r[(j, j)];
                let factor = -x[j];
                vector::add_scaled(&mut x[..j], factor, above(j));
            }
        });
        Self { forward, inverse }
    }

    pub(crate) fn condition(self) -> f64 {
        self.forward * self.inverse
    }
}

/// The square root of the largest eigenvalue of a positive semidefinite map; infinite if the map
/// overflows.
fn power_method(size: usize, map: impl Fn(&mut [f64])) -> f64 {
    let mut x = Matrix::random(size, 1, &mut fastrand::Rng::with_seed(1)).into_vec();
    let mut growth = vector::norm(&x);
    for _ in 0..POWER_STEPS {
        vector::scale(&mut x, growth.max(f64::MIN_POSITIVE).recip());
        map(&mut x);
        growth = vector::norm(&x);
    }
    if growth.is_finite() { growth.sqrt() } else { f64::INFINITY }
}
