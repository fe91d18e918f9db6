//! Products of a sparse matrix with a few vectors, which are stored side by side so that one
//! entry of the matrix meets them all in one SIMD operation.

use std::ops::Range;

use pulp::{Scalar, Simd, WithSimd};

use super::Split;
use super::lane::Lane;
use super::memory::CACHE_LINE;
use super::simd::arch;
use super::sparse_line::{Line, add, add_multiple, gather, gather_and_spread, spread};
use crate::error::Result;
use crate::matrix::{Matrix, Mut, Order, Real, Ref, Sparse, SparseIndex, with_arrays};

/// Lines that one step of a pass takes.
const LINES: usize = 128;
/// Following an index and multiplying takes as long as this many dense operations.
const ENTRY_FLOPS: f64 = 60.0;

/// `B` vectors side by side, with no row across a cache line.
pub(super) struct Bundle<E, const B: usize>(Matrix<E>);

impl<E: Lane, const B: usize> Bundle<E, B> {
    fn zeros(length: usize) -> Result<Self> {
        Ok(Self(super::allocate(1, length * B + CACHE_LINE / size_of::<E>(), Order::RowMajor)?))
    }

    /// Up to `B` columns, each row multiplied by its factor.
    pub(super) fn of(columns: Ref, factor: impl Fn(usize) -> f64) -> Result<Self> {
        let mut bundle = Self::zeros(columns.nrows())?;
        for (i, row) in bundle.rows_mut().iter_mut().enumerate() {
            let (values, factor) = (columns.row(i).iter(), factor(i));
            row.iter_mut().zip(values).for_each(|(x, value)| *x = E::from_f64(value * factor));
        }
        Ok(bundle)
    }

    fn span(&self) -> Range<usize> {
        let values = self.0.as_slice();
        let skipped = values.as_ptr().align_offset(CACHE_LINE);
        skipped..skipped + values.len() - CACHE_LINE / size_of::<E>()
    }

    pub(super) fn rows(&self) -> &[[E; B]] {
        self.0.as_slice()[self.span()].as_chunks().0
    }

    fn rows_mut(&mut self) -> &mut [[E; B]] {
        let span = self.span();
        self.0.values_mut()[span].as_chunks_mut().0
    }

    /// `Σᵢ factor(i) · rowᵢ`.
    pub(super) fn combination(&self, factor: impl Fn(usize) -> f64) -> [f64; B] {
        let mut total = [0.0; B];
        for (chunk, rows) in self.rows().chunks(LINES).enumerate() {
            let mut sum = [0.0; B];
            for (i, row) in rows.iter().enumerate() {
                add_multiple::<Scalar, _, B>(
                    &mut sum,
                    factor(chunk * LINES + i),
                    &row.map(E::to_f64),
                );
            }
            add(&mut total, &sum);
        }
        total
    }
}

/// A run over some lines. Each line's product with the vectors, or zero, goes to `middle`, whose
/// answer may then be spread along the line.
struct Sweep<'a, E, const B: usize> {
    sparse: Sparse<'a>,
    lines: Range<usize>,
    vectors: Vectors<'a, E, B>,
    middle: &'a mut dyn FnMut(usize, &mut [E; B]),
}

enum Vectors<'a, E, const B: usize> {
    Read(&'a [[E; B]]),
    Written(&'a mut [[E; B]]),
    /// Each row that is read lies beside the one that is written, in the same cache line. Reading
    /// then fetches what writing needs, which halves the traffic that limits the pass.
    Paired(&'a mut [[[E; B]; 2]]),
}

impl<E: Lane, const B: usize> WithSimd for Sweep<'_, E, B> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) {
        with_arrays!(self.sparse, |offsets, indices, values| {
            let entries = |line: usize| {
                let span = offsets[line].position()..offsets[line + 1].position();
                (&indices[span.clone()], &values[span])
            };
            self.run::<S, _, _>(entries);
        });
    }
}

impl<E: Lane, const B: usize> Sweep<'_, E, B> {
    #[inline(always)]
    fn run<'a, S: Simd, I: SparseIndex + 'a, T: Real>(
        &mut self,
        entries: impl Fn(usize) -> Line<'a, I, T>,
    ) {
        let (lines, middle) = (self.lines.clone(), &mut *self.middle);
        match &mut self.vectors {
            Vectors::Read(x) => {
                for line in lines {
                    middle(line, &mut gather::<S, _, _, E, B>(entries(line), |j| &x[j]));
                }
            }
            Vectors::Written(out) => {
                for line in lines {
                    let mut y = [E::default(); B];
                    middle(line, &mut y);
                    // A copy that `middle` has never seen can stay in a register.
                    let y = y;
                    spread(entries(line), |j, a| add_multiple::<S, E, B>(&mut out[j], a, &y));
                }
            }
            Vectors::Paired(pairs) => {
                let (mut earlier, mut y) = ((&[][..], &[][..]), [E::default(); B]);
                for line in lines {
                    let mut product =
                        gather_and_spread::<S, _, _, E, B>(pairs, entries(line), earlier, y);
                    middle(line, &mut product);
                    (earlier, y) = (entries(line), product);
                }
                spread(earlier, |j, a| add_multiple::<S, E, B>(&mut pairs[j][1], a, &y));
            }
        }
    }
}

fn split(sparse: Sparse, state_bytes: usize) -> Split {
    let flops_each = ENTRY_FLOPS * (1.0 + sparse.stored() as f64 / sparse.lines.max(1) as f64);
    Split::new(sparse.lines, LINES, flops_each, state_bytes)
}

/// `sparse · x`.
pub(super) fn times<E: Lane, const B: usize>(
    sparse: Sparse,
    x: &Bundle<E, B>,
) -> Result<Bundle<E, B>> {
    let x = x.rows();
    if sparse.order == Order::ColumnMajor {
        return Ok(scatter(sparse, None, |line, product| *product = x[line])?.0);
    }
    let mut result = Bundle::zeros(sparse.lines)?;
    split(sparse, 0).write(
        Mut::from_column_major_slice_mut(result.rows_mut(), sparse.lines, 1),
        || Ok(()),
        |(), lines, mut out| {
            let first = lines.start;
            let middle = &mut |line: usize, product: &mut [E; B]| out[(line - first, 0)] = *product;
            arch().dispatch(Sweep { sparse, lines, vectors: Vectors::Read(x), middle });
            Ok(())
        },
    )?;
    Ok(result)
}

/// The sum over the lines of `lineᵀ · y`, where `middle` turns the line's product with `x` into
/// `y`, in the first rows of a bundle; and the sum of those `y`.
pub(super) fn scatter<E: Lane, const B: usize>(
    sparse: Sparse,
    x: Option<&Bundle<E, B>>,
    middle: impl Fn(usize, &mut [E; B]) + Sync,
) -> Result<(Bundle<E, B>, [f64; B])> {
    let copies = if x.is_some() { 2 } else { 1 };
    let start = || {
        let mut table = Bundle::zeros(copies * sparse.line_length)?;
        let read = x.map_or(&[][..], Bundle::rows);
        table.rows_mut().iter_mut().step_by(2).zip(read).for_each(|(row, x)| *row = *x);
        Ok(((), (table, [0.0; B])))
    };
    let (mut table, total) = split(sparse, copies * size_of::<[E; B]>() * sparse.line_length).sum(
        start,
        |(), (table, total), lines| {
            let mut sum = [0.0; B];
            let middle = &mut |line: usize, product: &mut [E; B]| {
                middle(line, product);
                add(&mut sum, &product.map(E::to_f64));
            };
            let vectors = match x {
                Some(_) => Vectors::Paired(table.rows_mut().as_chunks_mut().0),
                None => Vectors::Written(table.rows_mut()),
            };
            arch().dispatch(Sweep { sparse, lines, vectors, middle });
            add(total, &sum);
            Ok(())
        },
        |(table, total), (more, more_total)| {
            table.rows_mut().iter_mut().zip(more.rows()).for_each(|(row, more)| add(row, more));
            add(total, &more_total);
        },
    )?;
    if x.is_some() {
        let rows = table.rows_mut();
        (0..sparse.line_length).for_each(|j| rows[j] = rows[2 * j + 1]);
    }
    Ok((table, total))
}
