//! Restarted block Lanczos with full reorthogonalization.
//!
//! One process serves two problems. For a symmetric operator `S` it keeps `S V = V T + V₊ C Eᵀ`.
//! For singular triplets of `A` without squaring it keeps `A V = U T` and `Aᵀ U = V Tᵀ + V₊ C Eᵀ`.
//! `V₊` is the next block, and `Eᵀ` picks the last rows. Restarts keep the best Ritz vectors, as in
//! Wu and Simon (2000) and Baglama and Reichel (2006).

use std::ops::Range;

use faer::prelude::ReborrowMut;

use super::cost;
use crate::error::{Error, Result};
use crate::factor::{Vectors, orthonormalize, svd, symmetric_eigen};
use crate::kernel::{Update, allocate, checkpoint, multiply, multiply_into, vector};
use crate::matrix::{Matrix, Operator, Order, Ref, View};

/// The end of a symmetric matrix's spectrum that is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Which {
    /// The most positive eigenvalues.
    Largest,
    /// The most negative eigenvalues.
    Smallest,
    /// The eigenvalues farthest from zero.
    LargestMagnitude,
    /// The eigenvalues nearest to zero.
    SmallestMagnitude,
}

impl Which {
    /// The positions of the values, the most wanted first.
    pub(super) fn order(self, values: &[f64]) -> Vec<usize> {
        let key = |i: usize| match self {
            Self::Largest => -values[i],
            Self::Smallest => values[i],
            Self::LargestMagnitude => -values[i].abs(),
            Self::SmallestMagnitude => values[i].abs(),
        };
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_by(|&i, &j| key(i).total_cmp(&key(j)));
        order
    }
}

#[derive(Clone, Copy)]
pub(super) enum Process<'a> {
    /// Eigenpairs of a symmetric operator.
    Symmetric(&'a dyn Operator, Which),
    /// The largest eigenpairs of `AᵀA`.
    Squared(&'a dyn Operator),
    /// The largest singular triplets of `A`.
    TwoSided(&'a dyn Operator),
}

impl Process<'_> {
    pub(super) fn operator(&self) -> &dyn Operator {
        let (Self::Symmetric(a, _) | Self::Squared(a) | Self::TwoSided(a)) = self;
        *a
    }
}

pub(super) type Product<'a> = dyn Fn(View) -> Result<Matrix> + 'a;

#[derive(Clone, Copy)]
pub(super) struct Lanczos<'a> {
    pub(super) process: Process<'a>,
    /// A cheaper product that stands in for the squared process's own until the final check.
    pub(super) rough: Option<&'a Product<'a>>,
    pub(super) count: usize,
    pub(super) block: usize,
    /// Each residual is brought below this share of its value, or to `floor`.
    pub(super) tolerance: f64,
    /// The operator's rounding error, as a share of its norm.
    pub(super) floor: f64,
    pub(super) most_passes: usize,
    /// In the units of the cost model.
    pub(super) pass_cost: f64,
}

/// Converged pairs, the most wanted first.
pub(super) struct Ritz {
    pub(super) values: Vec<f64>,
    pub(super) vectors: Matrix,
    pub(super) residuals: Vec<f64>,
    /// For each value, how far it can be from the true one.
    pub(super) errors: Vec<f64>,
    /// An estimate of the operator's norm.
    pub(super) norm: f64,
    pub(super) passes: usize,
}

impl Ritz {
    pub(super) fn first(mut self, count: usize) -> Self {
        for list in [&mut self.values, &mut self.residuals, &mut self.errors] {
            list.truncate(count);
        }
        Self { vectors: self.vectors.first_columns(count), ..self }
    }
}

/// Residuals are driven to this share of what is promised, which leaves room for later steps.
const MARGIN: f64 = 0.25;
/// Values within this many residual bounds of each other may be copies of one value.
const CLUSTER_WIDTH: f64 = 100.0;
/// The relative error of a rough product along a large eigenvector, which the check does not see.
const ROUGH_ERROR: f64 = 16.0 * f32::EPSILON as f64;
/// Convergence is tested when the passes since the last test cost this many times the test.
const TEST_SPACING: f64 = 3.0;

impl Lanczos<'_> {
    /// The most vectors that the basis holds, besides the next block.
    fn capacity(&self) -> usize {
        (2 * self.count + (self.count / 2).max(12 * self.block).max(32))
            .next_multiple_of(self.block)
    }

    /// Nothing if another route, which costs `alternative`, is expected to be quicker, or if this
    /// one has cost as much without converging.
    pub(super) fn run_within(mut self, alternative: f64) -> Result<Option<Ritz>> {
        let size = self.process.operator().shape().1;
        if alternative.is_infinite() {
            return self.run();
        }
        if cost::lanczos(size, self.count, self.block, self.pass_cost) > alternative {
            return Ok(None);
        }
        let step_cost = self.pass_cost + 8.0 * (size * self.capacity() * self.block) as f64;
        let affordable = (alternative / step_cost) as usize;
        if affordable >= self.most_passes {
            return self.run();
        }
        self.most_passes = affordable;
        match self.run() {
            Err(Error::NoConvergence(_)) => Ok(None),
            result => result,
        }
    }

    /// Nothing if the basis would fill the whole space, where a dense decomposition is better.
    ///
    /// A block finds at most as many copies of a value as it has vectors. So when a cluster fills
    /// the block, the run starts afresh with a larger one.
    fn run(mut self) -> Result<Option<Ritz>> {
        let (mut passes, size) = (0, self.process.operator().shape().1);
        while self.capacity() + self.block <= size {
            let ritz = self.converge(passes)?;
            if self.block >= self.count || self.largest_cluster(&ritz) < self.block {
                return Ok(Some(ritz));
            }
            (passes, self.block) = (ritz.passes, (4 * self.block).min(self.count));
        }
        Ok(None)
    }

    fn allowed(&self, value: f64, norm: f64) -> f64 {
        (MARGIN * self.tolerance * value.abs()).max(self.floor * norm)
    }

    /// The most copies of any value but the last, of which more would change nothing.
    fn largest_cluster(&self, ritz: &Ritz) -> usize {
        let close = |a: f64, b: f64| (a - b).abs() <= CLUSTER_WIDTH * self.allowed(a, ritz.norm);
        let last = ritz.values[self.count - 1];
        let settled = |value: f64| (value - last).abs() <= self.allowed(value, ritz.norm);
        let copies = |&a: &f64| ritz.values.iter().filter(|&&b| close(a, b)).count();
        ritz.values.iter().filter(|&&value| !settled(value)).map(copies).max().unwrap_or(0)
    }

    fn converge(&self, mut passes: usize) -> Result<Ritz> {
        let mut basis = Basis::new(self)?;
        let (mut untested, mut norm) = (0.0, 0.0_f64);
        loop {
            checkpoint(passes, self.most_passes)?;
            basis.extend(self)?;
            passes += 1;
            untested +=
                self.pass_cost + 8.0 * (basis.right.rows() * basis.size * self.block) as f64;
            let (full, out_of_passes) =
                (basis.size + self.block > self.capacity(), passes >= self.most_passes);
            let due =
                basis.size > self.count && untested >= TEST_SPACING * cost::full_eigen(basis.size);
            if !(full || due || out_of_passes) {
                continue;
            }
            untested = 0.0;
            let small = basis.decompose(self.process)?;
            norm = norm.max(vector::max_abs(&small.values));
            let excess = |i: usize| small.residuals[i] / self.allowed(small.values[i], norm);
            let pending: Vec<usize> =
                (0..self.count).filter(|&i| i >= basis.size || excess(i) > 1.0).collect();
            if pending.is_empty() {
                return self.verified(&basis, &small, norm, passes + 1);
            }
            if out_of_passes {
                let relative =
                    |&i: &usize| small.residuals.get(i).map_or(1.0, |r| r / small.values[i].abs());
                return Err(Error::NoConvergence(format!(
                    "only {} of {} pairs converged in {passes} passes; the worst relative residual \
                     is {:.1e}, and the tolerance is {:.0e}",
                    self.count - pending.len(),
                    self.count,
                    pending.iter().map(relative).fold(0.0, f64::max),
                    self.tolerance
                )));
            }
            if full {
                basis.restart(&small, self.count + (basis.size - self.count) / 3)?;
            }
        }
    }

    /// The residuals so far come from the recurrence, which rounding or a faulty operator can make
    /// untrue by an amount that is much the same for all vectors. One more pass measures that on
    /// the last block, where it matters most.
    fn verified(&self, basis: &Basis, small: &Small, norm: f64, passes: usize) -> Result<Ritz> {
        let combine = |vectors: &Matrix, weights: &Matrix, columns: Range<usize>| {
            multiply(vectors.mat().get(.., ..basis.size), weights.mat().get(.., columns))
        };
        let vectors = combine(&basis.right, &small.right, 0..self.count)?;
        let first = self.count.saturating_sub(self.block);
        let last = View(vectors.mat().get(.., first..));
        let mut gaps = match (self.process, &basis.left) {
            (Process::Squared(a), _) => a.apply_gram(last)?,
            (_, Some(left)) => {
                let left = combine(left, &small.left, first..self.count)?;
                self.process.operator().apply_transpose(left.view())?
            }
            _ => self.process.operator().apply(last)?,
        };
        let mut drift = 0.0_f64;
        for i in first..self.count {
            vector::add_scaled(gaps.col_mut(i - first), -small.values[i], vectors.col(i));
            drift = drift.max(vector::norm(gaps.col(i - first)) - small.residuals[i]);
        }
        let drift = drift + f64::EPSILON * norm;
        let rough_share = if self.rough.is_some() { ROUGH_ERROR } else { 0.0 };
        let drift = |i: usize| drift + rough_share * small.values[i].abs();
        // A value's error is of second order once the values not yet converged are well away.
        let errors = (0..self.count).map(|i| {
            let distance =
                |j: usize| (small.values[i] - small.values[j]).abs() - small.residuals[j];
            let gap = (self.count..basis.size).map(distance).fold(norm, f64::min).max(0.0);
            let own = small.residuals[i];
            own.min(own / gap * own) + drift(i)
        });
        Ok(Ritz {
            values: small.values[..self.count].to_vec(),
            residuals: (0..self.count).map(|i| small.residuals[i] + drift(i)).collect(),
            errors: errors.collect(),
            vectors,
            norm,
            passes,
        })
    }
}

/// The decomposition of the projected matrix, the most wanted first.
struct Small {
    values: Vec<f64>,
    left: Matrix,
    right: Matrix,
    residuals: Vec<f64>,
}

struct Basis {
    /// `V`, then the next block.
    right: Matrix,
    /// `U`, in the two-sided process.
    left: Option<Matrix>,
    /// `T`, of which the symmetric process uses the upper triangle.
    projected: Matrix,
    /// `C`.
    coupling: Matrix,
    /// The columns of `V`.
    size: usize,
    /// On paper, the next products are orthogonal to the columns before this one.
    first_coupled: usize,
    random: fastrand::Rng,
}

impl Basis {
    fn new(settings: &Lanczos) -> Result<Self> {
        let ((rows, cols), block) = (settings.process.operator().shape(), settings.block);
        let capacity = settings.capacity();
        let two_sided = matches!(settings.process, Process::TwoSided(_));
        let mut random = fastrand::Rng::with_seed(block as u64);
        let mut right = allocate(cols, capacity + block, Order::ColumnMajor)?;
        append(&mut right, 0..0, Matrix::random(cols, block, &mut random), &mut random)?;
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
    fn extend(&mut self, &Lanczos { process, rough, .. }: &Lanczos) -> Result<()> {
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

    fn decompose(&self, process: Process) -> Result<Small> {
        let (size, t) = (self.size, &self.projected);
        let (values, left, right) = if self.left.is_some() {
            let svd = svd(Matrix::copy_of(t.mat().get(..size, ..size))?, Vectors::Thin)?;
            (svd.values, svd.u, svd.v)
        } else {
            let symmetric = Matrix::from_fn(size, size, |i, j| t[(i.min(j), i.max(j))]);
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
        Ok(Small { values, left, right, residuals })
    }

    /// Shrinks the basis to the `keep` best Ritz vectors, followed by the next block.
    fn restart(&mut self, small: &Small, keep: usize) -> Result<()> {
        let (size, block, rows) = (self.size, self.coupling.rows(), self.right.rows());
        rotate(&mut self.right, small.right.mat().get(.., ..keep))?;
        self.left.iter_mut().try_for_each(|left| rotate(left, small.left.mat().get(.., ..keep)))?;
        self.right.values_mut().copy_within(size * rows..(size + block) * rows, keep * rows);
        self.projected.values_mut().fill(0.0);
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
