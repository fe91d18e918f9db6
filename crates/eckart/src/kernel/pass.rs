//! One parallel, cancellable pass over a range, whose result does not depend on timing.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, TryRecvError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use faer::prelude::ReborrowMut;

use super::checkpoint;
use super::threads::{PARALLEL_FLOPS, inside_pass, pool, threads_for};
use crate::error::{Error, Result};
use crate::matrix::Mut;

/// Splits `0..count` into ranges and runs `work` on them in parallel, returning the results in
/// order. It serves stacks of matrices: engine calls inside `work` stay on their thread.
pub fn map_parallel<R: Send>(
    count: usize,
    flops_each: usize,
    work: impl Fn(Range<usize>) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let flops_each = flops_each.max(1) as f64;
    let split = Split::new(count, (PARALLEL_FLOPS / flops_each) as usize, flops_each, 0);
    let parts = split
        .fold(|| Ok(Vec::new()), |results, range| work(range).map(|result| results.push(result)))?;
    Ok(parts.into_iter().flatten().collect())
}

/// Several parts for each thread even out a thread that is slowed by another program.
const PARTS_PER_THREAD: usize = 8;
/// Sums of more blocks than this in a row lose digits that a sum of parts keeps.
const BLOCKS_PER_PART: usize = 128;
/// What the states of all parts may take together, once each thread has one.
const STATE_BUDGET: usize = 4 << 20;
/// A state of more bytes comes fresh from the system, which takes some blocks to repay.
const LARGE_STATE: usize = 128 << 10;
const REPAYING_BLOCKS: usize = 4;

/// A range cut into blocks, which are grouped into consecutive parts. Threads take whole parts.
#[derive(Clone, Copy)]
pub(crate) struct Split {
    length: usize,
    block: usize,
    parts: usize,
    threads: usize,
}

impl Split {
    /// `flops_each` is the work for one index, and `state_bytes` what one part allocates.
    pub(crate) fn new(length: usize, block: usize, flops_each: f64, state_bytes: usize) -> Self {
        Self::with_budget(length, block, flops_each, state_bytes, 0)
    }

    /// Like [`Self::new`], where the states together may take `budget` bytes if that is more.
    pub(super) fn with_budget(
        length: usize,
        block: usize,
        flops_each: f64,
        state_bytes: usize,
        budget: usize,
    ) -> Self {
        let block = block.clamp(1, length.max(1));
        let blocks = length.div_ceil(block).max(1);
        let threads = threads_for(length as f64 * flops_each).min(blocks);
        let affordable = (STATE_BUDGET.max(budget) / state_bytes.max(1) / threads).max(1);
        let repaid =
            if state_bytes > LARGE_STATE { blocks / threads / REPAYING_BLOCKS } else { blocks };
        let balanced = if threads > 1 { repaid.clamp(1, PARTS_PER_THREAD) } else { 1 };
        let each = balanced.max(blocks / threads / BLOCKS_PER_PART).min(affordable);
        Self { length, block, parts: (threads * each).min(blocks), threads }
    }

    /// The same blocks in one part, for steps that use the threads themselves.
    pub(crate) fn sequential(self) -> Self {
        Self { parts: 1, threads: 1, ..self }
    }

    /// Each block a part of its own, which balances best where a part needs no state.
    pub(super) fn block_by_block(self) -> Self {
        Self { parts: self.length.div_ceil(self.block).max(1), ..self }
    }

    pub(crate) fn block(self) -> usize {
        self.block
    }

    pub(crate) fn threads(self) -> usize {
        self.threads
    }

    fn part(self, index: usize) -> Range<usize> {
        let blocks = self.length.div_ceil(self.block);
        let start = |index: usize| (index * blocks / self.parts * self.block).min(self.length);
        start(index)..start(index + 1)
    }

    /// Folds each part's blocks into a state of its own, and returns the states in order.
    pub(crate) fn fold<S: Send>(
        self,
        start: impl Fn() -> Result<S> + Sync,
        step: impl Fn(&mut S, Range<usize>) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        self.run(vec![(); self.parts], |(), blocks| {
            let mut state = start()?;
            blocks(&mut |range| step(&mut state, range))?;
            Ok(state)
        })
    }

    /// Folds each part, with scratch space that is then dropped, and adds the results pairwise.
    pub(crate) fn sum<W, S: Send>(
        self,
        start: impl Fn() -> Result<(W, S)> + Sync,
        step: impl Fn(&mut W, &mut S, Range<usize>) -> Result<()> + Sync,
        add: impl Fn(&mut S, S),
    ) -> Result<S> {
        let mut sums = self.run(vec![(); self.parts], |(), blocks| {
            let (mut scratch, mut sum) = start()?;
            blocks(&mut |range| step(&mut scratch, &mut sum, range))?;
            Ok(sum)
        })?;
        while sums.len() > 1 {
            let upper = sums.split_off(sums.len().div_ceil(2));
            sums.iter_mut().zip(upper).for_each(|(sum, other)| add(sum, other));
        }
        Ok(sums.swap_remove(0))
    }

    /// Hands each block the matching rows of `output`.
    pub(crate) fn write<W, T: Send>(
        self,
        output: Mut<T>,
        start: impl Fn() -> Result<W> + Sync,
        step: impl Fn(&mut W, Range<usize>, Mut<T>) -> Result<()> + Sync,
    ) -> Result<()> {
        let (mut pieces, mut rest) = (Vec::with_capacity(self.parts), output);
        for part in (0..self.parts).map(|index| self.part(index)) {
            let piece;
            (piece, rest) = rest.split_at_row_mut(part.len());
            pieces.push((part.start, piece));
        }
        self.run(pieces, |(first, mut piece), blocks| {
            let mut scratch = start()?;
            blocks(&mut |range| {
                let rows = piece.rb_mut().subrows_mut(range.start - first, range.len());
                step(&mut scratch, range, rows)
            })
        })?;
        Ok(())
    }

    /// Calls `work` once for each part, with its input and a loop over its blocks.
    fn run<I: Send, R: Send>(
        self,
        inputs: Vec<I>,
        work: impl Fn(I, &BlockLoop) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let slots: Vec<_> = inputs.into_iter().map(|i| Mutex::new((Some(i), None))).collect();
        self.run_parts(&|index, blocks| {
            let mut slot = slots[index].lock().unwrap_or_else(PoisonError::into_inner);
            slot.1 = slot.0.take().map(|input| work(input, blocks));
            matches!(slot.1, Some(Ok(_)))
        })?;
        // Parts start in order, so the first error comes before any part that was skipped.
        let results = slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1);
        results.collect()
    }

    /// The scheduler, which is compiled once. `work` says whether its part succeeded.
    fn run_parts(self, work: &(dyn Fn(usize, &BlockLoop) -> bool + Sync)) -> Result<()> {
        let total = self.length.div_ceil(self.block);
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let cancelled = AtomicBool::new(false);
        let poll = || {
            if cancelled.load(Relaxed) || checkpoint(done.load(Relaxed), total).is_err() {
                return Err(Error::Cancelled);
            }
            Ok(())
        };
        let note = |result: Result<()>| {
            result.inspect_err(|error| {
                cancelled.fetch_or(matches!(error, Error::Cancelled), Relaxed);
            })
        };
        let take_parts = || {
            while let Some(index) = Some(next.fetch_add(1, Relaxed)).filter(|&i| i < self.parts) {
                let part = self.part(index);
                let succeeded = work(index, &|step| {
                    part.clone().step_by(self.block).try_for_each(|start| {
                        note(poll().and_then(|()| step(start..part.end.min(start + self.block))))?;
                        done.fetch_add(1, Relaxed);
                        Ok(())
                    })
                });
                if !succeeded {
                    next.store(self.parts, Relaxed);
                }
            }
        };
        match (self.threads > 1).then(pool).flatten() {
            None => take_parts(),
            Some(pool) => pool.in_place_scope(|scope| {
                let (running, all_finished) = channel::<()>();
                for running in vec![running; self.threads - 1] {
                    scope.spawn(|_| {
                        inside_pass(take_parts);
                        drop(running);
                    });
                }
                inside_pass(take_parts);
                // Falling asleep and being woken takes longer than the others usually still need.
                let since = Instant::now();
                while all_finished.try_recv() == Err(TryRecvError::Empty)
                    && since.elapsed() < PATIENCE
                {
                    std::thread::yield_now();
                }
                // Only this thread has the observer, so it keeps asking while it waits.
                while all_finished.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    note(poll()).ok();
                }
            }),
        }
        if cancelled.into_inner() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

const PATIENCE: Duration = Duration::from_micros(500);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Calls its argument on each block of one part.
type BlockLoop<'a> = dyn Fn(&mut dyn FnMut(Range<usize>) -> Result<()>) -> Result<()> + 'a;
