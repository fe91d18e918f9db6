//! The orthonormal basis that block Lanczos builds.
//!
//! One process serves two problems. For a symmetric operator `S` it keeps `S V = V T + V₊ C Eᵀ`.
//! For singular triplets of `A` without squaring it keeps `A V = U T` and `Aᵀ U = V Tᵀ + V₊ C Eᵀ`.
//! `V₊` is the next block, and `Eᵀ` picks the last rows. Restarts keep the best Ritz vectors, as in
//! Wu and Simon (2000) and Baglama and Reichel (2006).

use std::ops::Range;

use faer::prelude::ReborrowMut;

use super::lanczos::{Lanczos, Process, Which};
use crate::error::{Error, Result};
use crate::factor::{Vectors, orthonormalize, svd, symmetric_eigen};
use crate::kernel::{Update, allocate, multiply, multiply_into, vector};
use crate::matrix::{Matrix, Order, Ref, View};

/// The decomposition of the projected matrix, the most wanted first.
pub(super) struct Small {
    pub(super) values: Vec<f64>,
    pub(super) left: Matrix,
    pub(super) right: Matrix,
    /// Each residual, in the columns of the next block.
    pub(super) leaks: Matrix,
    pub(super) residuals: Vec<f64>,
}

pub(super) struct Basis {
    /// `V`, then the next block.
    pub(super) right: Matrix,
    /// `U`, in the two-sided process.
    pub(super) left: Option<Matrix>,
    /// `T`, of which the symmetric process uses the upper triangle.
    projected: Matrix,
    /// `C`.
    coupling: Matrix,
    /// The columns of `V`.
    pub(super) size: usize,
    /// On paper, the next products are orthogonal to the columns before this one.
    first_coupled: usize,
    random: fastrand::Rng,
}

impl Basis {
    pub(super) fn new(settings: &Lanczos, start: Option<Matrix>) -> Result<Self> {
        let ((rows, cols), block) = (settings.process.operator().shape(), settings.block);
        let capacity = settings.largest_capacity();
        let two_sided = matches!(settings.process, Process::TwoSided(_));
        let mut random = fastrand::Rng::with_seed(block as u64);
        let mut right = allocate(cols, capacity + block, Order::ColumnMajor)?;
        let start = start.unwrap_or_else(|| Matrix::random(cols, block, &mut random));
        append(&mut right, 0..0, start, &mut random)?;
        Ok(Self {
            right,
            left: two_sided.then(|| allocate(rows, capacity, Order::ColumnMajor)).transpose()?,
            projected: Matrix::zeros(capacity, capacity)?,
            coupling: Matrix::zeros(block, block)?,
            size: 0,
            first_coupled: 0,
            random,
        })
    }

    /// Takes the next block into the basis, at the cost of one pass.
    pub(super) fn extend(&mut self, &Lanczos { process, rough, .. }: &Lanczos) -> Result<()> {
        let (old, new) = (self.size, self.size + self.coupling.rows());
        let block = View(self.right.mat().get(.., old..new));
        let mut columns = self.projected.mat_mut().get_mut(..new, old..new);
        let image = match (process, &mut self.left) {
            (Process::TwoSided(a), Some(left)) => {
                let coefficients =
                    append(left, self.first_coupled..old, a.apply(block)?, &mut self.random)?;
                columns.copy_from(coefficients.mat());
                a.apply_transpose(View(left.mat().get(.., old..new)))?
            }
            (Process::Squared(a), _) => {
                rough.map_or_else(|| a.apply_gram(block), |rough| rough(block))?
            }
            _ => process.operator().apply(block)?,
        };
        let coefficients =
            append(&mut self.right, self.first_coupled..new, image, &mut self.random)?;
        if self.left.is_none() {
            columns.copy_from(coefficients.mat().get(..new, ..));
        }
        self.coupling = Matrix::copy_of(coefficients.mat().get(new.., ..))?;
        (self.size, self.first_coupled) = (new, old);
        Ok(())
    }

    pub(super) fn decompose(&self, process: Process) -> Result<Small> {
        let (size, t) = (self.size, &self.projected);
        let (values, left, right) = if self.left.is_some() {
            let svd = svd(Matrix::copy_of(t.mat().get(..size, ..size))?, Vectors::Thin)?;
            (svd.values, svd.u, svd.v)
        } else {
            let symmetric = Matrix::symmetric(size, |i, j| t[(i, j)]);
            let (values, vectors) = symmetric_eigen(symmetric, Vectors::Full)?;
            let which =
                if let Process::Symmetric(_, which) = process { which } else { Which::Largest };
            let order = which.order(&values);
            let vectors = vectors.select_columns(&order);
            (order.iter().map(|&i| values[i]).collect(), vectors.clone(), vectors)
        };
        let leaks =
            multiply(self.coupling.mat(), left.mat().get(size - self.coupling.rows().., ..))?;
        let residuals = (0..size).map(|i| vector::norm(leaks.col(i))).collect();
        Ok(Small { values, left, right, leaks, residuals })
    }

    /// Shrinks the basis to the `keep` best Ritz vectors, followed by the next block.
    pub(super) fn restart(&mut self, small: &Small, keep: usize) -> Result<()> {
        let (size, block, rows) = (self.size, self.coupling.rows(), self.right.rows());
        rotate(&mut self.right, small.right.mat().get(.., ..keep))?;
        self.left.iter_mut().try_for_each(|left| rotate(left, small.left.mat().get(.., ..keep)))?;
        self.right.values_mut().copy_within(size * rows..(size + block) * rows, keep * rows);
        self.projected.mat_mut().get_mut(..size, ..size).fill(0.0);
        (0..keep).for_each(|i| self.projected[(i, i)] = small.values[i]);
        (self.size, self.first_coupled) = (keep, 0);
        Ok(())
    }
}

/// Replaces the first columns of a basis by combinations of its columns, some rows at a time.
fn rotate(basis: &mut Matrix, weights: Ref) -> Result<()> {
    const ROWS: usize = 4096;
    for first in (0..basis.rows()).step_by(ROWS) {
        let rows = first..basis.rows().min(first + ROWS);
        let rotated = multiply(basis.mat().get(rows.clone(), ..weights.nrows()), weights)?;
        basis.mat_mut().get_mut(rows, ..weights.ncols()).copy_from(rotated.mat());
    }
    Ok(())
}

/// A unit block that keeps more than this of its length outside the basis is orthogonal to it.
const KEPT_LENGTH: f64 = 0.7;
/// Each round after a collapse starts from a new random direction, so two are nearly always enough.
const MOST_ROUNDS: usize = 8;

/// Orthonormalizes `block` against the columns up to `coupled.end`, writes it after them, and
/// returns its coefficients in all of those columns.
fn append(
    basis: &mut Matrix,
    coupled: Range<usize>,
    mut block: Matrix,
    random: &mut fastrand::Rng,
) -> Result<Matrix> {
    if !vector::all_finite(block.as_slice()) {
        return Err(Error::Overflow("a product with the matrix"));
    }
    let (size, width) = (coupled.end, block.cols());
    let mut coefficients = Matrix::zeros(size + width, width)?;
    let (mut along, mut triangle) = coefficients.mat_mut().split_at_row_mut(size);
    let removed = project_out(basis.mat().get(.., coupled.clone()), &mut block)?;
    along.rb_mut().get_mut(coupled, ..).copy_from(removed.mat());
    let (mut r, _) = orthonormalize(&mut block)?;
    for _ in 0..MOST_ROUNDS {
        let removed = project_out(basis.mat().get(.., ..size), &mut block)?;
        multiply_into(along.rb_mut(), Update::Add, removed.mat(), r.mat())?;
        let collapsed = vector::norm(removed.as_slice()) > KEPT_LENGTH;
        if collapsed {
            // The space is invariant here. Noise no larger than rounding opens a new direction.
            let noise = Matrix::random(block.rows(), width, random);
            let size = f64::EPSILON / (block.rows() as f64).sqrt();
            vector::add_scaled(block.values_mut(), size, noise.as_slice());
        }
        let (next, condition) = orthonormalize(&mut block)?;
        r = multiply(next.mat(), r.mat())?;
        if !collapsed && condition < 2.0 {
            triangle.copy_from(r.mat());
            basis.mat_mut().subcols_mut(size, width).copy_from(block.mat());
            return Ok(coefficients);
        }
    }
    Err(Error::NoConvergence("the Krylov basis could not be kept orthonormal".into()))
}

/// Removes from `block` its part in the span of `basis`, and returns that part's coefficients.
fn project_out(basis: Ref, block: &mut Matrix) -> Result<Matrix> {
    let coefficients = multiply(basis.transpose(), block.mat())?;
    multiply_into(block.mat_mut(), Update::Subtract, basis, coefficients.mat())?;
    Ok(coefficients)
}
