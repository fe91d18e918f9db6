//! Householder QR.
//!
//! faer's unpivoted QR drops a column whose remainder is below `16·rows·ε` of its norm, which ruins
//! tall matrices. This one keeps every column. It is the recursive compact WY form of Elmroth and
//! Gustavson (2000), with LAPACK's signs.

use faer::prelude::{Reborrow, ReborrowMut};

use crate::error::Result;
use crate::kernel::{Update, allocate, checkpoint, multiply, multiply_into, vector};
use crate::matrix::{Matrix, Mut, Order, Ref, column, column_mut};

/// Reflections that are applied together, as matrix products. Wider panels make those quicker, but
/// take longer to form.
fn panel_size(count: usize) -> usize {
    count.clamp(1, if count < 768 { 48 } else { 96 })
}

/// Panels this narrow are factored one column at a time.
const LEAF: usize = 12;
/// Columns are scaled to a size near 1, so a remainder below this is zero in all but name.
const NEGLIGIBLE: f64 = 1e-290;

/// `A = Q R`, where `Q` is the product of one reflection for each of the first few columns.
pub(crate) struct Householder {
    /// The reflection vectors, with their ones and zeros; then what is left of the other columns.
    columns: Matrix,
    /// Side by side, the triangle `T` of each panel, whose reflections are `I − V T Vᵀ`.
    triangles: Matrix,
    /// The rows of `R` that are finished.
    pub(crate) r: Matrix,
    scales: Vec<f64>,
}

impl Householder {
    /// Triangularizes the first `lead` columns, and applies the same reflections to the others.
    pub(crate) fn new(a: Matrix, lead: usize) -> Result<Self> {
        let mut columns = a.to_order(Order::ColumnMajor);
        let (count, width) = (lead.min(columns.rows()), columns.cols());
        let scale_of = |j| vector::normalizer(vector::max_abs(columns.col(j)));
        let scales: Vec<f64> = (0..width).map(scale_of).collect();
        (0..width).for_each(|j| vector::scale(columns.col_mut(j), scales[j]));
        let panel = panel_size(count);
        let mut triangles = Matrix::zeros(panel, count)?;
        let mut r = Matrix::zeros(count, width)?;
        for first in (0..count).step_by(panel) {
            checkpoint(first, count)?;
            let size = panel.min(count - first);
            let (a, r) = (columns.mat_mut().get_mut(first.., first..), r.mat_mut());
            let t = triangles.mat_mut().submatrix_mut(0, first, size, size);
            factor_and_update(a, r.get_mut(first.., first..), t)?;
        }
        r.scale_columns(|j| scales[j].recip());
        Ok(Self { columns, triangles, r, scales })
    }

    /// Only the `Q` of the reflections `I − τ v vᵀ`, whose vectors are zero above the diagonal.
    pub(super) fn from_reflections(columns: Matrix, taus: &[f64]) -> Result<Self> {
        let (count, panel) = (taus.len(), panel_size(taus.len()));
        let mut triangles = Matrix::zeros(panel, count)?;
        for first in (0..count).step_by(panel) {
            let size = panel.min(count - first);
            let v = columns.mat().get(first.., first..first + size);
            let (overlaps, mut t) =
                (multiply(v.transpose(), v)?, triangles.mat_mut().subcols_mut(first, size));
            (0..size).for_each(|j| {
                extend_triangle(t.rb_mut(), j, taus[first + j], |k| overlaps[(k, j)])
            });
        }
        Ok(Self { columns, triangles, r: Matrix::zeros(0, 0)?, scales: Vec::new() })
    }

    /// The norm of what `R` leaves unexplained of a column after the leading ones.
    pub(crate) fn residual_norm(&self, j: usize) -> f64 {
        vector::norm(&self.columns.col(j)[self.r.rows()..]) / self.scales[j]
    }

    /// The first `cols` columns of `Q`.
    pub(crate) fn q(&self, cols: usize) -> Result<Matrix> {
        let mut q = allocate(self.columns.rows(), cols, Order::ColumnMajor)?;
        (0..cols).for_each(|j| q[(j, j)] = 1.0);
        // A panel leaves the identity's earlier columns as they are.
        self.apply_panels(q.mat_mut(), |first| first)?;
        Ok(q)
    }

    /// `c ← Q c`.
    pub(crate) fn apply(&self, c: Mut) -> Result<()> {
        self.apply_panels(c, |_| 0)
    }

    fn apply_panels(&self, mut c: Mut, first_column: impl Fn(usize) -> usize) -> Result<()> {
        let (panel, count) = self.triangles.mat().shape();
        for first in (0..count).step_by(panel).rev() {
            checkpoint(count - first, count)?;
            let size = panel.min(count - first);
            let v = self.columns.mat().get(first.., first..first + size);
            let t = self.triangles.mat().submatrix(0, first, size, size);
            reflect(v, t, c.rb_mut().get_mut(first.., first_column(first)..))?;
        }
        Ok(())
    }
}

/// `c ← (I − V T Vᵀ) c`.
fn reflect(v: Ref, t: Ref, c: Mut) -> Result<()> {
    if c.ncols() == 0 {
        return Ok(());
    }
    let weights = multiply(t, multiply(v.transpose(), c.rb())?.mat())?;
    multiply_into(c, Update::Subtract, v, weights.mat())
}

/// Factors as many columns as `t` has, reflects the others, and moves the finished rows to `r`.
fn factor_and_update(a: Mut, r: Mut, mut t: Mut) -> Result<()> {
    let size = t.ncols();
    let (mut v, mut rest) = a.split_at_col_mut(size);
    let (r_left, mut r_right) = r.subrows_mut(0, size).split_at_col_mut(size);
    factor_panel(v.rb_mut(), r_left, t.rb_mut())?;
    reflect(v.rb(), t.rb().transpose(), rest.rb_mut())?;
    let mut finished = rest.subrows_mut(0, size);
    r_right.copy_from(finished.rb());
    finished.fill(0.0);
    Ok(())
}

/// Overwrites `a` with its reflection vectors.
fn factor_panel(mut a: Mut, mut r: Mut, t: Mut) -> Result<()> {
    if a.ncols() <= LEAF {
        factor_leaf(a, r, t);
        return Ok(());
    }
    let half = (a.ncols() / 2).next_multiple_of(4);
    let (mut t_left, t_corner, _, mut t_right) = t.split_at_mut(half, half);
    factor_and_update(a.rb_mut(), r.rb_mut(), t_left.rb_mut())?;
    let (v_left, mut v_right) = a.get_mut(half.., ..).split_at_col_mut(half);
    factor_panel(v_right.rb_mut(), r.get_mut(half.., half..), t_right.rb_mut())?;
    let overlap = multiply(v_left.rb().transpose(), v_right.rb())?;
    let overlap = multiply(t_left.rb(), overlap.mat())?;
    multiply_into(t_corner, Update::Subtract, overlap.mat(), t_right.rb())
}

fn factor_leaf(mut a: Mut, mut r: Mut, mut t: Mut) {
    for j in 0..a.ncols() {
        let (mut done, mut later) = a.rb_mut().split_at_col_mut(j + 1);
        let (above, v) = column_mut(done.rb_mut(), j).split_at_mut(j);
        above.iter_mut().enumerate().for_each(|(i, entry)| r[(i, j)] = std::mem::take(entry));
        let (beta, tau) = make_reflection(v);
        r[(j, j)] = beta;
        let v = &column(done.rb(), j)[j..];
        for k in 0..later.ncols() {
            apply_reflection(&mut column_mut(later.rb_mut(), k)[j..], v, tau);
        }
        extend_triangle(t.rb_mut(), j, tau, |k| vector::dot(&column(done.rb(), k)[j..], v));
    }
}

/// Fills column `j` of `T`, given the product of reflection vector `j` with each earlier one.
fn extend_triangle(t: Mut, j: usize, tau: f64, overlap: impl Fn(usize) -> f64) {
    let (earlier, new) = t.split_at_col_mut(j);
    let new = column_mut(new, 0);
    (0..j).for_each(|k| {
        vector::add_scaled(&mut new[..=k], -tau * overlap(k), &column(earlier.rb(), k)[..=k])
    });
    new[j] = tau;
}

/// `x ← (I − τ v vᵀ) x`.
pub(super) fn apply_reflection(x: &mut [f64], v: &[f64], tau: f64) {
    vector::add_scaled(x, -tau * vector::dot(v, x), v);
}

/// Overwrites `x` with `v`, where `(I − τ v vᵀ) x = β e₁` and `v₁ = 1`, and returns `(β, τ)`.
pub(super) fn make_reflection(x: &mut [f64]) -> (f64, f64) {
    let head = std::mem::replace(&mut x[0], 1.0);
    let tail = vector::norm(&x[1..]);
    if tail < NEGLIGIBLE {
        return (head, 0.0);
    }
    let beta = -vector::norm(&[head, tail]).copysign(head);
    vector::scale(&mut x[1..], (head - beta).recip());
    (beta, (beta - head) / beta)
}
