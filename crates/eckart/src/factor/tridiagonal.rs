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
    Update, checkpoint, product_into, symmetric_times, upper_product, vector, with_threads,
};
use crate::matrix::{Matrix, Mut, Ref, column_mut};

/// Steps whose updates are applied together.
const PANEL: usize = 24;

/// `A = Q T Qᵀ`, where `Q` leaves the first row alone.
pub(super) struct Tridiagonal {
    pub(super) diagonal: Vec<f64>,
    pub(super) off_diagonal: Vec<f64>,
    pub(super) q: Reflections,
}

/// The steps whose product is `Q`.
pub(super) struct Reflections {
    /// Below the diagonal, the vector of each step.
    vectors: Matrix,
    taus: Vec<f64>,
}

impl Reflections {
    /// In panels that can be applied as matrix products.
    pub(super) fn gathered(mut self) -> Result<Householder> {
        (0..self.taus.len()).for_each(|j| self.vectors.col_mut(j)[..=j].fill(0.0));
        Householder::from_reflections(self.vectors, &self.taus)
    }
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
            q: Reflections { vectors: a, taus },
        })
    }
}

/// Reduces column `j`, and returns its off-diagonal entry and its `τ`. The updates so far are
/// `A − Σ (v wᵀ + w vᵀ)` for the columns `v, w` that alternate in `pairs`, to which it adds two.
fn step(a: Mut, pairs: Mut, j: usize, par: Par) -> (f64, f64) {
    let (earlier, mut new) = pairs.split_at_col_mut(2 * j);
    let (mut left, right) = a.split_at_col_mut(j + 1);
    let subtract = |out: &mut [f64], rows: Ref, coefficients: &[f64]| {
        let swapped: Vec<f64> = (0..2 * j).map(|k| coefficients[k ^ 1]).collect();
        product_into(out, Update::Subtract, rows, &swapped);
    };
    let current = &mut column_mut(left.rb_mut(), j)[j..];
    subtract(
        current,
        earlier.rb().get(j.., ..),
        &earlier.rb().row(j).iter().copied().collect::<Vec<_>>(),
    );
    let (v, below) = (&mut current[1..], earlier.rb().get(j + 1.., ..));
    let (beta, tau) = make_reflection(v);

    let mut w = symmetric_times(right.rb().get(j + 1.., ..), v, par);
    let mut overlaps = vec![0.0; 2 * j];
    product_into(&mut overlaps, Update::Add, below.transpose(), v);
    subtract(&mut w, below, &overlaps);
    vector::scale(&mut w, tau);
    let along = vector::dot(&w, v);
    vector::add_scaled(&mut w, -tau / 2.0 * along, v);
    column_mut(new.rb_mut(), 0)[j + 1..].copy_from_slice(v);
    column_mut(new, 1)[j + 1..].copy_from_slice(&w);
    (beta, tau)
}
