//! Restarted block Lanczos with full reorthogonalization: when to test, restart and stop.

use std::ops::Range;

use super::cost;
use super::krylov::{Basis, Small};
use super::schedule::Schedule;
use crate::error::{Error, Result};
use crate::factor::WORKING_ROUNDINGS;
use crate::kernel::{Update, checkpoint, multiply, multiply_into, vector};
use crate::matrix::{Matrix, Operator, Precision, View};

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
    /// Each residual is brought below this share of its value, or to the level of rounding.
    pub(super) tolerance: f64,
    /// The precision in which the operator multiplies.
    pub(super) arithmetic: Precision,
    pub(super) most_passes: usize,
    /// Whether another route takes over when those run out, so that it pays to give up early.
    pub(super) has_rival: bool,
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
    /// For each value, its distance from those that were not asked for.
    pub(super) gaps: Vec<f64>,
    /// An estimate of the operator's norm.
    pub(super) norm: f64,
    pub(super) passes: usize,
}

impl Ritz {
    pub(super) fn first(mut self, count: usize) -> Self {
        for list in [&mut self.values, &mut self.residuals, &mut self.errors, &mut self.gaps] {
            list.truncate(count);
        }
        Self { vectors: self.vectors.first_columns(count), ..self }
    }
}

/// No residual is promised below this many roundings of the matrix's norm.
pub(super) const FLOOR_ROUNDINGS: f64 = 100.0;
/// The recurrence's estimate of a residual is itself noisy below this many.
const ESTIMATE_ROUNDINGS: f64 = 12.0;
/// Residuals are driven to this share of what is promised, which leaves room for later steps.
const MARGIN: f64 = 0.5;
/// Values within this many residual bounds of each other may be copies of one value.
const CLUSTER_WIDTH: f64 = 100.0;
/// The relative error of a rough product along a large eigenvector, which the check does not see.
const ROUGH_ERROR: f64 = 16.0 * f32::EPSILON as f64;
/// The basis grows by half after this many restarts, up to this many times its first size.
const RESTARTS_PER_GROWTH: usize = 4;
const MOST_GROWTH: usize = 3;

impl Lanczos<'_> {
    /// The vectors that the basis holds at first, besides the next block.
    pub(super) fn capacity(&self) -> usize {
        let room = (self.count / 2).max((12 * self.block).clamp(32, 96)).max(6 * self.block);
        (2 * self.count + room).next_multiple_of(self.block)
    }

    /// What it may grow to when convergence is slow. Memory that is never used is never touched.
    pub(super) fn largest_capacity(&self) -> usize {
        (MOST_GROWTH * self.capacity()).min(self.process.operator().shape().1 - self.block)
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
        (self.most_passes, self.has_rival) = (affordable, true);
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
            let ritz = self.converge(None, passes)?;
            if self.block >= self.count || self.largest_cluster(&ritz) < self.block {
                return self.polished(ritz).map(Some);
            }
            (passes, self.block) = (ritz.passes, (4 * self.block).min(self.count));
        }
        Ok(None)
    }

    /// Rounding adds up over many restarts. Starting afresh from the result clears that in a few
    /// passes; what remains is the operator's own fault. The squared process is judged by its caller.
    fn polished(self, mut ritz: Ritz) -> Result<Ritz> {
        let failing = |ritz: &Ritz| {
            let floor = FLOOR_ROUNDINGS * self.arithmetic.epsilon() * ritz.norm;
            (0..self.count)
                .find(|&i| ritz.residuals[i] > floor.max(self.tolerance * ritz.values[i].abs()))
        };
        if matches!(self.process, Process::Squared(_)) || failing(&ritz).is_none() {
            return Ok(ritz);
        }
        let again = Self { block: self.count, ..self };
        if again.capacity() + again.block <= ritz.vectors.rows() {
            ritz = again.converge(Some(ritz.vectors), ritz.passes)?;
        }
        let Some(i) = failing(&ritz) else { return Ok(ritz) };
        let fault = match self.process {
            Process::Symmetric(..) => "the operator may not be symmetric",
            _ => "the operator's two products may not be transposes of each other",
        };
        Err(Error::NoConvergence(format!(
            "pair {i} has the residual {:.1e} although the iteration converged; {fault}",
            ritz.residuals[i]
        )))
    }

    fn allowed(&self, value: f64, norm: f64) -> f64 {
        let floor = (ESTIMATE_ROUNDINGS * f64::EPSILON).max(self.arithmetic.epsilon() / 4.0);
        (MARGIN * self.tolerance * value.abs()).max(floor * norm)
    }

    /// The fewest passes that the last of the largest values still needs, by Chebyshev's bound.
    /// Values that have not converged overstate the gaps, so this errs on the hopeful side.
    fn passes_needed(&self, small: &Small, norm: f64) -> f64 {
        /// Convergence speeds up as the neighbours converge too.
        const ACCELERATION: f64 = 1.3;
        let (last, values) = (self.count - 1, &small.values);
        let is_top =
            matches!(self.process, Process::Squared(_) | Process::Symmetric(_, Which::Largest));
        if !is_top || values.len() < self.count + 2 * self.block {
            return 0.0;
        }
        let (unwanted, least) = (values[last + self.block], values[values.len() - 1]);
        let gain = (1.0 + 2.0 * (values[last] - unwanted) / (unwanted - least)).acosh();
        (small.residuals[last] / self.allowed(values[last], norm)).ln() / (ACCELERATION * gain)
    }

    /// The most copies of any value but the last, of which more would change nothing.
    fn largest_cluster(&self, ritz: &Ritz) -> usize {
        let close = |a: f64, b: f64| (a - b).abs() <= CLUSTER_WIDTH * self.allowed(a, ritz.norm);
        let last = ritz.values[self.count - 1];
        let settled = |value: f64| (value - last).abs() <= self.allowed(value, ritz.norm);
        let copies = |&a: &f64| ritz.values.iter().filter(|&&b| close(a, b)).count();
        ritz.values.iter().filter(|&&value| !settled(value)).map(copies).max().unwrap_or(0)
    }

    fn converge(&self, start: Option<Matrix>, mut passes: usize) -> Result<Ritz> {
        let mut basis = Basis::new(self, start)?;
        let (mut schedule, mut norm) = (Schedule::default(), 0.0_f64);
        let (mut capacity, mut restarts) = (self.capacity(), 0_usize);
        loop {
            checkpoint(passes, self.most_passes)?;
            basis.extend(self)?;
            passes += 1;
            schedule.spend(
                self.pass_cost + 8.0 * (basis.right.rows() * basis.size * self.block) as f64,
            );
            let (full, out_of_passes) =
                (basis.size + self.block > capacity, passes >= self.most_passes);
            let due = basis.size > self.count && schedule.is_due(cost::full_eigen(basis.size));
            if !(full || due || out_of_passes) {
                continue;
            }
            let small = basis.decompose(self.process)?;
            norm = norm.max(vector::max_abs(&small.values));
            let excess = |i: usize| small.residuals[i] / self.allowed(small.values[i], norm);
            let pending: Vec<usize> =
                (0..self.count).filter(|&i| i >= basis.size || excess(i) > 1.0).collect();
            if pending.is_empty() {
                return self.verified(&basis, &small, norm, passes + 1);
            }
            schedule.tested((0..self.count.min(basis.size)).map(excess).fold(1.0, f64::max));
            let remaining = self.most_passes.saturating_sub(passes) as f64;
            if out_of_passes || self.has_rival && self.passes_needed(&small, norm) > remaining {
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
                restarts += 1;
                if restarts.is_multiple_of(RESTARTS_PER_GROWTH) {
                    capacity = self.largest_capacity().min(capacity + capacity / 2);
                }
            }
        }
    }

    /// The residuals so far come from the recurrence, which rounding or a faulty operator can make
    /// untrue by an amount that is much the same for all vectors. One more pass measures that on
    /// the block of smallest values, where it matters most.
    fn verified(&self, basis: &Basis, small: &Small, norm: f64, passes: usize) -> Result<Ritz> {
        let combine = |vectors: &Matrix, weights: &Matrix, columns: Range<usize>| {
            multiply(vectors.mat().get(.., ..basis.size), weights.mat().get(.., columns))
        };
        let vectors = combine(&basis.right, &small.right, 0..self.count)?;
        let (width, ascending) = (
            self.block.min(self.count),
            small.values[0].abs() < small.values[self.count - 1].abs(),
        );
        let tested = if ascending { 0..width } else { self.count - width..self.count };
        let block = View(vectors.mat().get(.., tested.clone()));
        let mut gaps = match (self.process, &basis.left) {
            (Process::Squared(a), _) => a.apply_gram(block)?,
            (Process::TwoSided(a), Some(left)) => {
                a.apply_transpose(combine(left, &small.left, tested.clone())?.view())?
            }
            _ => self.process.operator().apply(block)?,
        };
        let next = basis.right.mat().subcols(basis.size, self.block);
        multiply_into(
            gaps.mat_mut(),
            Update::Subtract,
            next,
            small.leaks.mat().get(.., tested.clone()),
        )?;
        let mut drift = 0.0_f64;
        for (k, i) in tested.enumerate() {
            vector::add_scaled(gaps.col_mut(k), -small.values[i], vectors.col(i));
            drift = drift.max(vector::norm(gaps.col(k)));
        }
        let drift = drift + f64::EPSILON * norm;
        let rough_share = if self.rough.is_some() { ROUGH_ERROR } else { 0.0 };
        let drift = |i: usize| drift + rough_share * small.values[i].abs();
        let gap = |i: usize| {
            let distance = |j: &usize| (small.values[i] - small.values[*j]).abs();
            let nearest =
                (self.count..basis.size).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            nearest.map_or(0.0, |j| (distance(&j) - small.residuals[j]).max(0.0))
        };
        let gaps: Vec<f64> = (0..self.count).map(gap).collect();
        // A value's error is of second order once the values not yet converged are well away.
        let errors = (0..self.count).map(|i| {
            let own = small.residuals[i];
            own.min(own / gaps[i] * own)
                + drift(i)
                + WORKING_ROUNDINGS * f64::EPSILON * small.values[i].abs()
        });
        Ok(Ritz {
            values: small.values[..self.count].to_vec(),
            residuals: (0..self.count).map(|i| small.residuals[i] + drift(i)).collect(),
            errors: errors.collect(),
            gaps,
            vectors,
            norm,
            passes,
        })
    }
}
