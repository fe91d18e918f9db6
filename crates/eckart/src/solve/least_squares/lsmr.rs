//! LSMR (Fong and Saunders, 2011): least squares by products with the matrix and its transpose.

use crate::error::Result;
use crate::kernel::{checkpoint, vector};

/// A linear map between vectors.
pub(super) trait VectorMap {
    fn apply(&self, x: &[f64]) -> Result<Vec<f64>>;
    fn apply_transpose(&self, y: &[f64]) -> Result<Vec<f64>>;
}

pub(super) struct Iterate {
    /// The solution of least norm, as far as the iteration got.
    pub(super) x: Vec<f64>,
    pub(super) converged: bool,
    /// The change in the matrix, relative to its norm, that would make `x` exact.
    pub(super) backward_error: f64,
    /// Estimates of the norms of the matrix and of its pseudo-inverse.
    pub(super) norm: f64,
    pub(super) inverse_norm: f64,
}

/// Replaces `old` by the unit vector along `new − factor · old`, and returns that vector's length.
fn advance(old: &mut Vec<f64>, mut new: Vec<f64>, factor: f64) -> f64 {
    vector::add_scaled(&mut new, -factor, old);
    let length = vector::norm(&new);
    if length > 0.0 {
        vector::scale(&mut new, length.recip());
    }
    *old = new;
    length
}

/// The cosine, sine and length of the rotation that turns `(a, b)` onto the first axis.
fn rotation(a: f64, b: f64) -> (f64, f64, f64) {
    let length = a.hypot(b);
    (a / length, b / length, length)
}

/// The backward error at which the products' own rounding may be all that is left to fit.
const NOISE: f64 = 1e3 * f64::EPSILON;
/// A step this much longer than all before it is along a much smaller singular value.
const LEAP: f64 = 4.0;

/// Minimizes `‖b − A x‖` to a backward error of one rounding. The names are the paper's.
///
/// Rounding gives a singular matrix tiny singular values, which would blow noise up into a large
/// part of `x`. So near the end, the iteration stops at a leap beyond `known_inverse_norm`.
pub(super) fn lsmr(
    a: &dyn VectorMap,
    b: &[f64],
    known_inverse_norm: f64,
    most_steps: usize,
) -> Result<Iterate> {
    let (mut u, mut v) = (Vec::new(), Vec::new());
    let b_norm = advance(&mut u, b.to_vec(), 0.0);
    let mut alpha = advance(&mut v, a.apply_transpose(&u)?, 0.0);
    let (mut h, mut h_bar, mut x) = (v.clone(), vec![0.0; v.len()], vec![0.0; v.len()]);
    let (mut alpha_bar, mut zeta_bar) = (alpha, alpha * b_norm);
    let (mut rho, mut rho_bar, mut c_bar, mut s_bar) = (1.0, 1.0, 1.0, 0.0);
    // LSQR's residual on the same subspace is a little below LSMR's, and much simpler to follow.
    let (mut residual, mut norm, mut inverse_norm) = (b_norm, alpha, 0.0_f64);
    let mut backward_error = if zeta_bar == 0.0 { 0.0 } else { 1.0 };
    let mut largest_reach = f64::INFINITY;
    for step in 0..most_steps {
        if backward_error <= f64::EPSILON {
            break;
        }
        checkpoint(step, most_steps)?;
        let beta = advance(&mut u, a.apply(&v)?, alpha);
        norm = norm.max(alpha.hypot(beta));
        alpha = advance(&mut v, a.apply_transpose(&u)?, beta);

        let previous = rho * rho_bar;
        let (c, s, theta);
        (c, s, rho) = rotation(alpha_bar, beta);
        (theta, alpha_bar) = (s * alpha, c * alpha);
        let theta_bar = s_bar * rho;
        (c_bar, s_bar, rho_bar) = rotation(c_bar * rho, theta);
        let zeta = c_bar * zeta_bar;
        zeta_bar *= -s_bar;

        let reach = vector::norm(&h) / rho;
        if backward_error > NOISE {
            largest_reach = LEAP * inverse_norm.hypot(reach).max(known_inverse_norm);
        } else if !(0.0..=largest_reach).contains(&reach) {
            break;
        }
        inverse_norm = inverse_norm.hypot(reach);
        vector::scale(&mut h_bar, -theta_bar * rho / previous);
        vector::add_scaled(&mut h_bar, 1.0, &h);
        vector::add_scaled(&mut x, zeta / (rho * rho_bar), &h_bar);
        vector::scale(&mut h, -theta / rho);
        vector::add_scaled(&mut h, 1.0, &v);

        residual *= s;
        let consistent = residual / (b_norm + norm * vector::norm(&x));
        backward_error = consistent.min(zeta_bar.abs() / (norm * residual));
    }
    Ok(Iterate { x, converged: backward_error <= NOISE, backward_error, norm, inverse_norm })
}
