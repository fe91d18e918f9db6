//! Rows times a matrix that is packed once for all of them.
//!
//! faer packs anew for each block of rows, needs another pass for an offset, and with AVX2 takes
//! 10 to 25 % longer than these tiles.

use std::array::from_fn;
use std::ops::Range;

use faer::prelude::ReborrowMut;
use pulp::{Simd, WithSimd};

use super::Block;
use super::lane::{Lane, lanes};
use super::memory::prefetch;
use super::simd::arch;
use crate::error::Result;
use crate::matrix::{Mut, Order, Real, Ref, column_mut};

/// Terms summed in one go: their part of a panel stays in the first-level cache, and a longer sum
/// would lose digits.
pub(super) const RUN_TERMS: usize = 256;
/// Rows that pass over each panel together, and meanwhile stay in the second-level cache.
pub(super) const STRIP_ROWS: usize = 96;
const TILE_ROWS: usize = 6;
/// A map of up to this many bytes stays in the first-level cache as a whole.
const CACHED_BYTES: usize = 24 << 10;

/// `x ↦ x · map + offset`.
pub(super) struct Packed<T> {
    /// For each panel of two vectors across, its rows of the map and then of the offset.
    panels: Block<T>,
    terms: usize,
    outputs: usize,
    /// Without an offset, the product is added to what the destination holds.
    has_offset: bool,
}

impl<T: Lane> Packed<T> {
    /// Packs `sign · map`.
    pub(super) fn new<S: Real>(map: Ref<S>, sign: f64, offset: Option<&[f64]>) -> Result<Self> {
        let ((terms, outputs), width) = (map.shape(), 2 * T::lanes_here());
        let length = (terms + 1) * width;
        let mut panels = Block::new(length, outputs.div_ceil(width), Order::ColumnMajor)?;
        for (panel, first) in (0..outputs).step_by(width).enumerate() {
            let (rows, last) = column_mut(panels.rows(length), panel).split_at_mut(terms * width);
            let span = first..outputs.min(first + width);
            let part = map.get(.., span.clone());
            let round = |(x, y): (&mut T, &S)| *x = T::from_f64(sign * y.to_f64());
            match (part.try_as_row_major(), part.try_as_col_major()) {
                (Some(part), _) => {
                    (rows.chunks_exact_mut(width).zip(part.row_iter())).for_each(|(row, values)| {
                        row.iter_mut().zip(values.as_slice()).for_each(round)
                    })
                }
                (_, Some(part)) => part.col_iter().enumerate().for_each(|(j, values)| {
                    rows.chunks_exact_mut(width)
                        .map(|row| &mut row[j])
                        .zip(values.as_slice())
                        .for_each(round)
                }),
                _ => (rows.chunks_exact_mut(width).zip(part.row_iter()))
                    .for_each(|(row, values)| row.iter_mut().zip(values.iter()).for_each(round)),
            }
            let offset = offset.map_or(&[][..], |offset| &offset[span]);
            last.iter_mut().zip(offset).for_each(|(x, &y)| *x = T::from_f64(y));
        }
        Ok(Self { panels, terms, outputs, has_offset: offset.is_some() })
    }

    /// Maps each row of `x`, which may have any stride, to a contiguous row of `out`.
    pub(super) fn apply(&self, x: Ref<T>, out: Mut<T>) {
        assert!(x.ncols() == self.terms && out.shape() == (x.nrows(), self.outputs));
        assert!(out.col_stride() == 1 || self.outputs <= 1);
        arch().dispatch(Tiles { map: self, x, out });
    }
}

struct Tiles<'a, T> {
    map: &'a Packed<T>,
    x: Ref<'a, T>,
    out: Mut<'a, T>,
}

impl<T: Lane> WithSimd for Tiles<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let ((rows, terms), outputs, lanes) = (self.x.shape(), self.map.outputs, lanes::<S, T>());
        let whole = outputs / (2 * lanes) * (2 * lanes);
        // Short strips write memory in its own order, which is quicker when the map is no burden.
        let cached = terms * outputs * size_of::<T>() <= CACHED_BYTES;
        let strip = if cached { 4 * TILE_ROWS } else { STRIP_ROWS };
        let run = terms.div_ceil(terms.div_ceil(RUN_TERMS).max(1)).max(1);
        for top in (0..rows).step_by(strip) {
            for first in (0..terms.max(1)).step_by(run) {
                let (rows, terms) = (top..rows.min(top + strip), first..terms.min(first + run));
                // A ragged tile may run on into the next rows, so it goes before their own tiles.
                match outputs - whole {
                    0 => {}
                    rest if rest <= lanes => self.panel::<S, 1>(simd, &rows, &terms, whole),
                    _ => self.panel::<S, 2>(simd, &rows, &terms, whole),
                }
                for column in (0..whole).step_by(2 * lanes) {
                    self.panel::<S, 2>(simd, &rows, &terms, column);
                }
            }
        }
    }
}

impl<T: Lane> Tiles<'_, T> {
    /// The tiles of `V` vectors that start at one column, down a strip of rows.
    #[inline(always)]
    fn panel<S: Simd, const V: usize>(
        &mut self,
        simd: S,
        rows: &Range<usize>,
        terms: &Range<usize>,
        column: usize,
    ) {
        let (x, outputs, all_terms) = (self.x, self.map.outputs, self.map.terms);
        let (width, stride) = (V * lanes::<S, T>(), 2 * lanes::<S, T>());
        let map = self.map.panels.line(column / stride)[..(all_terms + 1) * stride].as_ptr();
        let (out_stride, out) = (self.out.row_stride(), self.out.rb_mut().as_ptr_mut());
        let (count, overwrites) =
            (width.min(outputs - column), self.map.has_offset && terms.start == 0);
        let may_run_on = overwrites && out_stride == outputs as isize;
        for top in rows.clone().step_by(TILE_ROWS) {
            // A tile over the edge repeats the last row and drops those results.
            let row = |i: usize| (top + i).min(rows.end - 1) as isize;
            let starts: [_; TILE_ROWS] =
                from_fn(|i| x.as_ptr().wrapping_offset(row(i) * x.row_stride()));
            let place = |i: usize| out.wrapping_offset(row(i) * out_stride).wrapping_add(column);
            if !overwrites {
                for i in 0..TILE_ROWS {
                    prefetch(place(i).addr());
                    prefetch(place(i).wrapping_add(count - 1).addr());
                }
            }
            let ends_inside =
                (top + TILE_ROWS - 1) * outputs + column + width <= x.nrows() * outputs;
            let is_whole =
                top + TILE_ROWS <= rows.end && (count == width || may_run_on && ends_inside);
            // SAFETY: a panel has a whole tile's width for each term, and every row and term lies
            // in `x`. Whole vectors are stored only where they stay within `out`.
            unsafe {
                let of_map =
                    |term| map.add(term * stride).cast::<[T::Vector<S>; V]>().read_unaligned();
                let zeros = [T::splat(simd, T::default()); V];
                let mut sums = [if overwrites { of_map(all_terms) } else { zeros }; TILE_ROWS];
                for term in terms.clone() {
                    let factors = of_map(term);
                    for i in 0..TILE_ROWS {
                        let entry =
                            T::splat(simd, *starts[i].offset(term as isize * x.col_stride()));
                        for v in 0..V {
                            sums[i][v] = T::multiply_add(simd, [entry, factors[v], sums[i][v]]);
                        }
                    }
                }
                if is_whole {
                    let one = T::splat(simd, T::from_f64(1.0));
                    for i in 0..TILE_ROWS {
                        let (place, mut sums) = (place(i).cast::<[T::Vector<S>; V]>(), sums[i]);
                        for v in (0..V).filter(|_| !overwrites) {
                            sums[v] =
                                T::multiply_add(simd, [place.read_unaligned()[v], one, sums[v]]);
                        }
                        place.write_unaligned(sums);
                    }
                } else {
                    let sums = sums;
                    for i in 0..TILE_ROWS.min(rows.end - top) {
                        for k in 0..count {
                            let sum = *sums[i].as_ptr().cast::<T>().add(k);
                            *place(i).add(k) =
                                if overwrites { sum } else { *place(i).add(k) + sum };
                        }
                    }
                }
            }
        }
    }
}
