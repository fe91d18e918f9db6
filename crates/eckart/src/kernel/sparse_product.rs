//! Products of a sparse matrix with a few vectors, which are stored side by side so that one
//! entry of the matrix meets them all in one SIMD operation.

use std::ops::Range;

use pulp::{Arch, Scalar, Simd, WithSimd};

use super::Split;
use super::lane::Lane;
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
        Ok(Self(super::allocate(length + 1, B, Order::RowMajor)?))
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
        let skipped = values.as_ptr().align_offset(size_of::<[E; B]>());
        skipped..skipped + values.len() - B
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

#[inline(always)]
fn add_multiple<S: Simd, E: Lane, const B: usize>(sum: &mut [E; B], factor: E, x: &[E; B]) {
    let mut result = *sum;
    for lane in 0..B {
        result[lane] = E::scalar_multiply_add::<S>([factor, x[lane], result[lane]]);
    }
    *sum = result;
}

#[inline(always)]
fn add<E: Lane, const B: usize>(sum: &mut [E; B], x: &[E; B]) {
    add_multiple::<Scalar, E, B>(sum, E::from_f64(1.0), x);
}

/// A run over some lines. Each line's product with `x`, or zero without `x`, goes to `middle`,
/// whose answer is spread along the line into `out` if there is one.
struct Sweep<'a, E, const B: usize> {
    sparse: Sparse<'a>,
    lines: Range<usize>,
    x: Option<&'a [[E; B]]>,
    middle: &'a mut dyn FnMut(usize, &mut [E; B]),
    out: Option<&'a mut [[E; B]]>,
}

impl<E: Lane, const B: usize> WithSimd for Sweep<'_, E, B> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) {
        with_arrays!(self.sparse, |offsets, indices, values| for line in self.lines.clone() {
            let span = offsets[line].position()..offsets[line + 1].position();
            self.line::<S, _, _>(line, &indices[span.clone()], &values[span]);
        });
    }
}

/// Entries handled together. In a product they go to separate sums, so that an addition does not
/// wait for the one before it.
const UNROLL: usize = 4;

impl<E: Lane, const B: usize> Sweep<'_, E, B> {
    #[inline(always)]
    fn line<S: Simd, I: SparseIndex, T: Real>(&mut self, line: usize, indices: &[I], values: &[T]) {
        let entry = |value: T| E::from_f64(value.to_f64());
        let (index_runs, last_indices) = indices.as_chunks::<UNROLL>();
        let (value_runs, last_values) = values.as_chunks::<UNROLL>();
        let mut product = [E::default(); B];
        if let Some(x) = self.x {
            let mut sums = [product; UNROLL];
            for (indices, values) in index_runs.iter().zip(value_runs) {
                for k in 0..UNROLL {
                    add_multiple::<S, E, B>(
                        &mut sums[k],
                        entry(values[k]),
                        &x[indices[k].position()],
                    );
                }
            }
            for (index, &value) in last_indices.iter().zip(last_values) {
                add_multiple::<S, E, B>(&mut sums[0], entry(value), &x[index.position()]);
            }
            for sum in &sums {
                add(&mut product, sum);
            }
        }
        (self.middle)(line, &mut product);
        if let Some(out) = self.out.as_deref_mut() {
            let product = product;
            for (indices, values) in index_runs.iter().zip(value_runs) {
                for k in 0..UNROLL {
                    add_multiple::<S, E, B>(
                        &mut out[indices[k].position()],
                        entry(values[k]),
                        &product,
                    );
                }
            }
            for (index, &value) in last_indices.iter().zip(last_values) {
                add_multiple::<S, E, B>(&mut out[index.position()], entry(value), &product);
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
            Arch::new().dispatch(Sweep { sparse, lines, x: Some(x), middle, out: None });
            Ok(())
        },
    )?;
    Ok(result)
}

/// The sum over the lines of `lineᵀ · y`, where `middle` turns the line's product with `x` into
/// `y`; and the sum of those `y`.
pub(super) fn scatter<E: Lane, const B: usize>(
    sparse: Sparse,
    x: Option<&Bundle<E, B>>,
    middle: impl Fn(usize, &mut [E; B]) + Sync,
) -> Result<(Bundle<E, B>, [f64; B])> {
    split(sparse, size_of::<[E; B]>() * sparse.line_length).sum(
        || Ok(((), (Bundle::zeros(sparse.line_length)?, [0.0; B]))),
        |(), (out, total), lines| {
            let mut sum = [0.0; B];
            let middle = &mut |line: usize, product: &mut [E; B]| {
                middle(line, product);
                add(&mut sum, &product.map(E::to_f64));
            };
            let (x, out) = (x.map(Bundle::rows), Some(out.rows_mut()));
            Arch::new().dispatch(Sweep { sparse, lines, x, middle, out });
            add(total, &sum);
            Ok(())
        },
        |(out, total), (more, more_total)| {
            out.rows_mut().iter_mut().zip(more.rows()).for_each(|(row, more)| add(row, more));
            add(total, &more_total);
        },
    )
}
