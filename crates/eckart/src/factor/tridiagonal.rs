//! Householder reduction of a symmetric matrix to tridiagonal form.
//!
//! faer rewrites the whole matrix at every step, and memory limits that. Delaying the updates of a
//! panel of steps (Dongarra, Hammarling and Sorensen, 1989) leaves only reading.

use faer::Par;
use faer::prelude::{Reborrow, ReborrowMut};

use super::Householder;
use super::householder::make_reflection;
use crate::error::Result;
use crate::kernel::{
    Update, checkpoint, product, symmetric_times, upper_product, vector, with_threads,
};
use crate::matrix::{Matrix, Mut, Ref, View, column_mut};

/// Steps whose updates are applied together.
const PANEL: usize = 24;

/// `A = Q T Qᵀ`, where `Q` leaves the first row alone.
pub(super) struct Tridiagonal {
    pub(super) diagonal: Vec<f64>,
    pub(super) off_diagonal: Vec<f64>,
    /// Below the diagonal, the reflection vector of each step.
    reflections: Matrix,
    taus: Vec<f64>,
}

impl Tridiagonal {
    /// Reads the lower triangle of a matrix that is not empty.
    pub(super) fn new(mut a: Matrix) -> Result<Self> {
        let n = a.rows();
        let mut steps = Vec::with_capacity(n);
        for first in (0..n - 1).step_by(PANEL) {
            checkpoint(first, n)?;
            let (size, count) = (n - first, PANEL.min(n - 1 - first));
            let (mut rest, mut pairs) =
                (a.mat_mut().get_mut(first.., first..), Matrix::zeros(size, 2 * count)?);
            with_threads((4 * count * size * size) as f64, |par| {
                steps.extend((0..count).map(|j| step(rest.rb_mut(), pairs.mat_mut(), j, par)));
                let swapped =
                    pairs.select_columns(&(0..2 * count).map(|k| k ^ 1).collect::<Vec<_>>());
                let (left, right) = (pairs.mat().get(count.., ..), swapped.mat().get(count.., ..));
                let trailing = rest.get_mut(count.., count..).transpose_mut();
                upper_product(trailing, Update::Subtract, left, right.transpose(), par);
            });
        }
        let (off_diagonal, taus) = steps.into_iter().unzip();
        Ok(Self {
            diagonal: (0..n).map(|j| a[(j, j)]).collect(),
            off_diagonal,
            reflections: a,
            taus,
        })
    }

    /// The eigenvalues in no order, by the QL iteration with Wilkinson's shift; nothing if it stalls.
    /// The norm must be near 1.
    pub(super) fn eigenvalues(self) -> Option<Vec<f64>> {
        /// Convergence is cubic, and takes about two sweeps for each value.
        const MOST_SWEEPS: usize = 60;
        let Self { diagonal: mut d, off_diagonal: mut e, .. } = self;
        e.push(0.0);
        for first in 0..d.len() {
            for sweep in 0.. {
                let last = first + e[first..].iter().position(|e| e.abs() <= f64::EPSILON / 4.0)?;
                match sweep {
                    _ if last == first => break,
                    MOST_SWEEPS => return None,
                    _ => ql_sweep(&mut d[first..=last], &mut e[first..=last]),
                }
            }
        }
        Some(d)
    }

    /// `vectors ← Q vectors`.
    pub(super) fn apply(mut self, vectors: Mut) -> Result<()> {
        (0..self.taus.len()).for_each(|j| self.reflections.col_mut(j)[..=j].fill(0.0));
        Householder::from_reflections(self.reflections, &self.taus)?.apply(vectors)
    }
}

/// Chases one shifted rotation from the end of an unreduced block to its start.
fn ql_sweep(d: &mut [f64], e: &mut [f64]) {
    let last = d.len() - 1;
    let ratio = (d[1] - d[0]) / (2.0 * e[0]);
    let shift = d[0] - e[0] / (ratio + ratio.hypot(1.0).copysign(ratio));
    let (mut lead, mut sine, mut cosine, mut moved) = (d[last] - shift, 1.0, 1.0, 0.0);
    for i in (0..last).rev() {
        let (bulge, kept) = (sine * e[i], cosine * e[i]);
        let length = (bulge * bulge + lead * lead).sqrt().max(f64::MIN_POSITIVE);
        (e[i + 1], sine, cosine) = (length, bulge / length, lead / length);
        let below = d[i + 1] - moved;
        let mixed = (d[i] - below) * sine + 2.0 * cosine * kept;
        moved = sine * mixed;
        (d[i + 1], lead) = (below + moved, cosine * mixed - kept);
    }
    (d[0], e[0], e[last]) = (d[0] - moved, lead, 0.0);
}

/// Reduces column `j`, and returns its off-diagonal entry and its `τ`. The updates so far are
/// `A − Σ (v wᵀ + w vᵀ)` for the columns `v, w` that alternate in `pairs`, to which it adds two.
fn step(a: Mut, pairs: Mut, j: usize, par: Par) -> (f64, f64) {
    let (earlier, mut new) = pairs.split_at_col_mut(2 * j);
    let (mut left, right) = a.split_at_col_mut(j + 1);
    let subtract = |out: &mut [f64], rows: Ref, coefficients: Ref| {
        let swapped = Matrix::from_fn(2 * j, 1, |k, _| coefficients[(k ^ 1, 0)]);
        product(
            Mut::from_column_major_slice_mut(out, rows.nrows(), 1),
            Update::Subtract,
            rows,
            swapped.mat(),
        );
    };
    let current = &mut column_mut(left.rb_mut(), j)[j..];
    subtract(current, earlier.rb().get(j.., ..), earlier.rb().subrows(j, 1).transpose());
    let (v, below) = (&mut current[1..], earlier.rb().get(j + 1.., ..));
    let (beta, tau) = make_reflection(v);

    let mut w = symmetric_times(right.rb().get(j + 1.., ..), v, par);
    let mut overlaps = Matrix::from_fn(2 * j, 1, |_, _| 0.0);
    product(overlaps.mat_mut(), Update::Add, below.transpose(), View::column_vector(v).0);
    subtract(&mut w, below, overlaps.mat());
    vector::scale(&mut w, tau);
    let along = vector::dot(&w, v);
    vector::add_scaled(&mut w, -tau / 2.0 * along, v);
    column_mut(new.rb_mut(), 0)[j + 1..].copy_from_slice(v);
    column_mut(new, 1)[j + 1..].copy_from_slice(&w);
    (beta, tau)
}
