//! Householder reduction to bidiagonal form, for the singular values alone.
//!
//! faer rewrites the whole matrix at every step, and memory limits that. This delays the updates of
//! a panel of steps, and finds both products of a step in one reading (Howell and others, 2008).

use faer::Par;
use faer::prelude::{Reborrow, ReborrowMut};

use super::householder::make_reflection;
use crate::error::Result;
use crate::kernel::{
    Update, checkpoint, faer_product, product_into, there_and_back, vector, with_threads,
};
use crate::matrix::{Matrix, Mut, Ref, column, column_mut};

/// Steps whose updates are applied together.
const PANEL: usize = 16;

/// The diagonal and the entries above it, for a column-major matrix that is not wide or empty.
pub(super) fn bidiagonalize(mut a: Matrix) -> Result<(Vec<f64>, Vec<f64>)> {
    let (m, n) = (a.rows(), a.cols());
    let mut steps = Vec::with_capacity(n);
    for first in (0..n - 1).step_by(PANEL) {
        checkpoint(first, n)?;
        let (rest, count) = (a.mat_mut().get_mut(first.., first..), PANEL.min(n - 1 - first));
        let mut left = Matrix::zeros(m - first, 2 * count)?;
        let mut right = Matrix::zeros(n - first, 2 * count)?;
        with_threads((2 * count * rest.nrows() * rest.ncols()) as f64, |par| {
            steps.extend(
                (0..count).map(|j| step(rest.rb(), left.mat_mut(), right.mat_mut(), j, par)),
            );
            let (left, right) = (left.mat().get(count.., ..), right.mat().get(count.., ..));
            faer_product(
                rest.get_mut(count.., count..),
                Update::Subtract,
                left,
                right.transpose(),
                par,
            );
        });
    }
    let (mut diagonal, beside): (Vec<f64>, _) = steps.into_iter().unzip();
    diagonal.push(vector::norm(&a.col(n - 1)[n - 1..]));
    Ok((diagonal, beside))
}

/// Reduces column and row `j` of `A − L Rᵀ`, adds two columns to `L` and `R`, and returns the two
/// entries that are left.
fn step(a: Ref, mut left: Mut, mut right: Mut, j: usize, par: Par) -> (f64, f64) {
    let (l, r) = (left.rb().get(j.., ..2 * j), right.rb().get(j + 1.., ..2 * j));
    let row_of = |matrix: Ref| matrix.row(j).iter().take(2 * j).copied().collect::<Vec<_>>();
    let mut u = column(a, j)[j..].to_vec();
    product_into(&mut u, Update::Subtract, l, &row_of(right.rb()));
    let (diagonal, tau) = make_reflection(&mut u);

    // The reflection takes `y = τ (A − L Rᵀ)ᵀ u` from the row, which leaves `v`.
    let mut row: Vec<f64> = a.row(j).iter().skip(j + 1).copied().collect();
    product_into(&mut row, Update::Subtract, r, &row_of(left.rb()));
    let (mut v, mut overlaps) = (row.clone(), vec![0.0; 2 * j]);
    product_into(&mut overlaps, Update::Add, l.transpose(), &u);
    vector::scale(&mut overlaps, tau);
    product_into(&mut v, Update::Add, r, &overlaps);
    let mut x = there_and_back(a.get(j.., j + 1..), &u, -tau, &mut v, par).split_off(1);
    vector::add_scaled(&mut row, -1.0, &v);
    column_mut(left.rb_mut(), 2 * j)[j..].copy_from_slice(&u);
    column_mut(right.rb_mut(), 2 * j)[j + 1..].copy_from_slice(&row);

    // The second reflection's vector is that row but for its first entry and its scale.
    let head = v[0];
    let (beside, tau) = make_reflection(&mut v);
    if tau != 0.0 {
        vector::add_scaled(&mut x, -beside, &column(a, j + 1)[j + 1..]);
        vector::scale(&mut x, (head - beside).recip());
        let mut overlaps = vec![0.0; 2 * j + 1];
        product_into(
            &mut overlaps,
            Update::Add,
            right.rb().get(j + 1.., ..2 * j + 1).transpose(),
            &v,
        );
        product_into(&mut x, Update::Subtract, left.rb().get(j + 1.., ..2 * j + 1), &overlaps);
        vector::add_scaled(&mut column_mut(left, 2 * j + 1)[j + 1..], tau, &x);
        column_mut(right, 2 * j + 1)[j + 1..].copy_from_slice(&v);
    }
    (diagonal, beside)
}
