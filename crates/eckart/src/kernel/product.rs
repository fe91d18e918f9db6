//! Matrix products: faer's, or our tiles where one side is narrow.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::prelude::ReborrowMut;
use faer::{Accum, Par};

use super::combine::{combine, substitute};
use super::dots::Dots;
use super::lane::Lane;
use super::memory::Ahead;
use super::packed::{Packed, RUN_TERMS, STRIP_ROWS};
use super::pass::Split;
use super::{allocate, vector, with_threads};
use crate::error::Result;
use crate::matrix::{Matrix, Mut, Order, Ref, column};

/// Up to this many columns on the right, our tiles are quicker than faer's product.
pub(super) const NARROW: usize = 64;
/// From this many on, packing the left side on one thread is repaid.
const PACKED_COLUMNS: usize = 192;
/// Columns shorter than this leave our tiles mostly idle.
const SHORT: usize = 24;
/// Up to this size, a triangle stays in cache while our tiles substitute with it.
const SMALL_TRIANGLE: usize = 256;
/// A matrix of more entries than this is not in cache when a product starts.
const CACHED_ENTRIES: usize = 1 << 20;
/// Rows that one step of a threaded product takes.
const STEP_ROWS: usize = 1536;

/// What a product does to its destination.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Update {
    Set,
    Add,
    Subtract,
}

impl Update {
    fn accumulate(self) -> Accum {
        if self == Self::Set { Accum::Replace } else { Accum::Add }
    }

    fn sign(self) -> f64 {
        if self == Self::Subtract { -1.0 } else { 1.0 }
    }
}

#[inline(never)]
pub(crate) fn faer_product<T: Lane>(
    out: Mut<T>,
    update: Update,
    left: Ref<T>,
    right: Ref<T>,
    par: Par,
) {
    matmul(out, update.accumulate(), left, right, T::from_f64(update.sign()), par);
}

/// The upper triangle of `left · right`.
pub(crate) fn upper_product<T: Lane>(
    out: Mut<T>,
    update: Update,
    left: Ref<T>,
    right: Ref<T>,
    par: Par,
) {
    let (upper, full) = (BlockStructure::TriangularUpper, BlockStructure::Rectangular);
    triangular::matmul(
        out,
        upper,
        update.accumulate(),
        left,
        full,
        right,
        full,
        T::from_f64(update.sign()),
        par,
    );
}

/// `left · right` on this thread.
pub(crate) fn product(out: Mut, update: Update, left: Ref, right: Ref) {
    product_fetching(out, update, left, right, Ahead::default());
}

/// [`product`] with one vector.
pub(crate) fn product_into(out: &mut [f64], update: Update, left: Ref, x: &[f64]) {
    let out = Mut::from_column_major_slice_mut(out, left.nrows(), 1);
    product(out, update, left, Ref::from_column_major_slice(x, x.len(), 1));
}

pub(super) fn product_fetching(mut out: Mut, update: Update, left: Ref, right: Ref, ahead: Ahead) {
    let narrow = right.ncols() <= NARROW;
    let dots = left.col_stride() == 1 && right.row_stride() == 1 && left.ncols() >= SHORT;
    let columns = left.row_stride() == 1 && out.row_stride() == 1 && left.nrows() >= SHORT / 2;
    if !(narrow && (dots || columns)) {
        return faer_product(out, update, left, right, Par::Seq);
    }
    if update == Update::Set {
        out.fill(0.0);
    }
    let sign = update.sign();
    if dots {
        Dots { out, x: left.transpose(), y: right, sign, upper: false, ahead }.run();
    } else {
        combine(out, left, right, sign, ahead);
    }
}

/// `left · right`, on all threads if it is large.
pub(crate) fn multiply_into(mut out: Mut, update: Update, left: Ref, right: Ref) -> Result<()> {
    let (rows, inner, cols) = (left.nrows(), left.ncols(), right.ncols());

    // Reading a narrow product's long side costs as much as a dozen more columns would.
    let flops = 2.0 * rows as f64 * inner as f64 * (cols + 12) as f64;
    if inner > STEP_ROWS && inner > 8 * rows.max(cols) {
        let sum = Split::new(inner, STEP_ROWS, flops / inner as f64, 8 * rows * cols).sum(
            || Ok(((), Matrix::zeros(rows, cols)?)),
            |(), sum, part| {
                let (start, length) = (part.start, part.len());
                let (left, right) = (left.subcols(start, length), right.subrows(start, length));
                product(sum.mat_mut(), Update::Add, left, right);
                Ok(())
            },
            add_matrix,
        )?;
        for j in 0..cols {
            for i in 0..rows {
                let old = if update == Update::Set { 0.0 } else { out[(i, j)] };
                out[(i, j)] = old + update.sign() * sum[(i, j)];
            }
        }
    } else if flops < super::threads::PARALLEL_FLOPS || inner == 0 {
        product(out, update, left, right);
    } else if cols <= NARROW {
        narrow_product(out, update, left, right, flops)?;
    } else if cols >= PACKED_COLUMNS && out.row_stride() == 1 && f64::lanes_here() == 4 {
        packed_product(out, update, left, right)?;
    } else {
        with_threads(flops, |par| faer_product(out, update, left, right, par));
    }
    Ok(())
}

/// Shares the rows of `left` among the threads.
fn narrow_product(out: Mut, update: Update, left: Ref, right: Ref, flops: f64) -> Result<()> {
    /// Memory delivers only so many columns side by side at full speed. With more than as many on
    /// the right, arithmetic hides that.
    const STREAMS: usize = 8;
    let (rows, inner) = left.shape();
    let from_memory = left.row_stride() == 1 && rows * inner > CACHED_ENTRIES;
    let group = if from_memory && right.ncols() <= STREAMS { STREAMS } else { inner };
    let later = if update == Update::Set { Update::Add } else { update };
    let step = (rows / 16).next_multiple_of(48).clamp(48, STEP_ROWS);
    Split::new(rows, step, flops / rows as f64, 0).write(
        out,
        || Ok(()),
        |(), part, mut out| {
            for first in (0..inner).step_by(group) {
                let terms = first..inner.min(first + group);
                let (left, right) = (left.get(part.clone(), terms.clone()), right.get(terms, ..));
                product(out.rb_mut(), if first == 0 { update } else { later }, left, right);
            }
            Ok(())
        },
    )
}

/// Packs a piece of `left` at a time, and shares the columns of `right` among the threads.
fn packed_product(mut out: Mut, update: Update, left: Ref, right: Ref) -> Result<()> {
    /// Rows of a piece, which must stay in the last cache.
    const PIECE_ROWS: usize = 2048;
    let (rows, inner) = left.shape();
    let run = inner.div_ceil(inner.div_ceil(RUN_TERMS));
    let zeros = vec![0.0; PIECE_ROWS];
    for top in (0..rows).step_by(PIECE_ROWS) {
        for first in (0..inner).step_by(run) {
            let (span, terms) = (top..rows.min(top + PIECE_ROWS), first..inner.min(first + run));
            let offset = (update == Update::Set && first == 0).then_some(&zeros[..]);
            let piece = left.get(span.clone(), terms.clone()).transpose();
            let packed = Packed::new(piece, update.sign(), offset)?;
            let (x, flops_each) =
                (right.get(terms, ..).transpose(), 2 * piece.nrows() * span.len());
            Split::new(x.nrows(), STRIP_ROWS / 2, flops_each as f64, 0).block_by_block().write(
                out.rb_mut().get_mut(span, ..).transpose_mut(),
                || Ok(()),
                |(), part, out| {
                    packed.apply(x.subrows(part.start, part.len()), out);
                    Ok(())
                },
            )?;
        }
    }
    Ok(())
}

pub(crate) fn multiply(left: Ref, right: Ref) -> Result<Matrix> {
    let mut out = allocate(left.nrows(), right.ncols(), Order::ColumnMajor)?;
    multiply_into(out.mat_mut(), Update::Set, left, right)?;
    Ok(out)
}

pub(super) fn add_matrix(sum: &mut Matrix, other: Matrix) {
    vector::add_scaled(sum.values_mut(), 1.0, other.as_slice());
}

/// `rows ← rows · triangle⁻¹` by substitution, for an upper triangle and contiguous columns.
pub(crate) fn solve_right(mut rows: Mut, triangle: Ref) -> Result<()> {
    let (count, size) = rows.shape();
    let flops_each = (size * (size + 24)) as f64;
    if size > SMALL_TRIANGLE {
        with_threads(count as f64 * flops_each, |par| {
            solve_lower_triangular_in_place(triangle.transpose(), rows.transpose_mut(), par);
        });
        return Ok(());
    }
    let reciprocals: Vec<f64> = (0..size).map(|j| triangle[(j, j)].recip()).collect();

    Split::new(count, STEP_ROWS, flops_each, 0).write(
        rows.rb_mut(),
        || Ok(()),
        |(), _, out| {
            substitute(out, triangle, &reciprocals);
            Ok(())
        },
    )
}

/// Adds the square of each column's norm to `squares`.
pub(super) fn add_squares(squares: &mut [f64], columns: Ref) {
    for (j, sum) in squares.iter_mut().enumerate() {
        *sum += vector::dot(column(columns, j), column(columns, j));
    }
}
