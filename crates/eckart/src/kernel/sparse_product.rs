//! Products of a sparse matrix with a few vectors, which are stored side by side so that one
//! entry of the matrix meets them all in one SIMD operation.

use std::ops::Range;

use super::{Split, vector, vectorized};
use crate::error::Result;
use crate::matrix::{Matrix, Order, Real, Ref, Sparse, SparseIndex, with_arrays};

/// Lines that one step of a pass takes.
const LINES: usize = 128;
/// Following an index and multiplying takes as long as this many dense operations.
const ENTRY_FLOPS: f64 = 60.0;

/// `B` vectors side by side, starting on a cache line.
pub(super) struct Bundle<const B: usize>(Matrix);

impl<const B: usize> Bundle<B> {
    fn zeros(length: usize) -> Result<Self> {
        Ok(Self(super::allocate(length + 1, B, Order::RowMajor)?))
    }

    /// Up to `B` columns, each row multiplied by its factor.
    pub(super) fn of(columns: Ref, factor: impl Fn(usize) -> f64) -> Result<Self> {
        let mut bundle = Self::zeros(columns.nrows())?;
        for (i, row) in bundle.rows_mut().iter_mut().enumerate() {
            let factor = factor(i);
            row.iter_mut().zip(columns.row(i).iter()).for_each(|(x, value)| *x = value * factor);
        }
        Ok(bundle)
    }

    fn span(&self) -> Range<usize> {
        let values = self.0.as_slice();
        let skipped = values.as_ptr().align_offset(size_of::<[f64; B]>());
        skipped..skipped + values.len() - B
    }

    pub(super) fn rows(&self) -> &[[f64; B]] {
        self.0.as_slice()[self.span()].as_chunks().0
    }

    fn rows_mut(&mut self) -> &mut [[f64; B]] {
        let span = self.span();
        self.0.values_mut()[span].as_chunks_mut().0
    }

    /// `Σᵢ factor(i) · rowᵢ`.
    pub(super) fn combination(&self, factor: impl Fn(usize) -> f64) -> [f64; B] {
        let mut total = [0.0; B];
        for (chunk, rows) in self.rows().chunks(LINES).enumerate() {
            let mut sum = [0.0; B];
            for (i, row) in rows.iter().enumerate() {
                add_multiple(&mut sum, factor(chunk * LINES + i), row);
            }
            add_multiple(&mut total, 1.0, &sum);
        }
        total
    }
}

#[inline(always)]
pub(super) fn add_multiple<const B: usize>(sum: &mut [f64; B], factor: f64, x: &[f64; B]) {
    let mut result = *sum;
    for lane in 0..B {
        result[lane] += factor * x[lane];
    }
    *sum = result;
}

/// The product of one line with the vectors.
#[inline(always)]
fn gather_line<I: SparseIndex, T: Real, const B: usize>(
    indices: &[I],
    values: &[T],
    x: &[[f64; B]],
) -> [f64; B] {
    // Separate sums keep an addition from waiting for the one before it.
    let mut sums = [[0.0; B]; 4];
    let ((indices, last_indices), (values, last_values)) =
        (indices.as_chunks::<4>(), values.as_chunks::<4>());
    for (indices, values) in indices.iter().zip(values) {
        for k in 0..4 {
            add_multiple(&mut sums[k], values[k].to_f64(), &x[indices[k].position()]);
        }
    }
    let [mut sum, rest @ ..] = sums;
    for (index, value) in last_indices.iter().zip(last_values) {
        add_multiple(&mut sum, value.to_f64(), &x[index.position()]);
    }
    for other in &rest {
        add_multiple(&mut sum, 1.0, other);
    }
    sum
}

/// Runs over some lines. Each line's product with `x`, or zero without `x`, goes to `middle`,
/// whose answer is spread along the line into `out` if there is one.
fn sweep<const B: usize>(
    sparse: Sparse,
    lines: Range<usize>,
    x: Option<&[[f64; B]]>,
    mut out: Option<&mut [[f64; B]]>,
    middle: &mut dyn FnMut(usize, &mut [f64; B]),
) {
    with_arrays!(sparse, |offsets, indices, values| vectorized(
        #[inline(always)]
        || for line in lines {
            let span = offsets[line].position()..offsets[line + 1].position();
            let (indices, values) = (&indices[span.clone()], &values[span]);
            let mut product = [0.0; B];
            if let Some(x) = x {
                product = gather_line(indices, values, x);
            }
            middle(line, &mut product);
            if let Some(out) = out.as_deref_mut() {
                let product = product;
                for (index, value) in indices.iter().zip(values) {
                    add_multiple(&mut out[index.position()], value.to_f64(), &product);
                }
            }
        }
    ));
}

fn split(sparse: Sparse, state_bytes: usize) -> Split {
    let flops_each = ENTRY_FLOPS * (1.0 + sparse.stored() as f64 / sparse.lines.max(1) as f64);
    Split::new(sparse.lines, LINES, flops_each, state_bytes)
}

/// `sparse · x`.
pub(super) fn times<const B: usize>(sparse: Sparse, x: &Bundle<B>) -> Result<Bundle<B>> {
    if sparse.order == Order::ColumnMajor {
        let x = x.rows();
        return Ok(scatter(sparse, None, |line, product| *product = x[line])?.0);
    }
    let mut result = Bundle::zeros(sparse.lines)?;
    let out = crate::matrix::Mut::from_column_major_slice_mut(result.rows_mut(), sparse.lines, 1);
    split(sparse, 0).write(
        out,
        || Ok(()),
        |(), lines, mut out| {
            let first = lines.start;
            let mut keep = |line: usize, product: &mut [f64; B]| out[(line - first, 0)] = *product;
            sweep(sparse, lines, Some(x.rows()), None, &mut keep);
            Ok(())
        },
    )?;
    Ok(result)
}

/// The sum over the lines of `lineᵀ · y`, where `middle` turns the line's product with `x` into
/// `y`; and the sum of those `y`.
pub(super) fn scatter<const B: usize>(
    sparse: Sparse,
    x: Option<&Bundle<B>>,
    middle: impl Fn(usize, &mut [f64; B]) + Sync,
) -> Result<(Bundle<B>, [f64; B])> {
    split(sparse, 8 * B * sparse.line_length).sum(
        || Ok(((), (Bundle::zeros(sparse.line_length)?, [0.0; B]))),
        |(), (out, total), lines| {
            let mut sum = [0.0; B];
            let mut middle = |line: usize, product: &mut [f64; B]| {
                middle(line, product);
                add_multiple(&mut sum, 1.0, product);
            };
            sweep(sparse, lines, x.map(Bundle::rows), Some(out.rows_mut()), &mut middle);
            add_multiple(total, 1.0, &sum);
            Ok(())
        },
        |(out, total), (more, more_total)| {
            vector::add_scaled(out.rows_mut().as_flattened_mut(), 1.0, more.rows().as_flattened());
            add_multiple(total, 1.0, &more_total);
        },
    )
}
