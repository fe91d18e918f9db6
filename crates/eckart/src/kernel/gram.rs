//! The pass that forms `AᵀA`.

use faer::prelude::{Reborrow, ReborrowMut};

use super::dots::{Dots, RUN_BYTES};
use super::lane::Lane;
use super::memory::{Ahead, accumulator};
use super::product::{add_matrix, add_squares, faer_product, upper_product};
use super::scaling::safe_squares;
use super::standardized::{NARROW_ROWS, NARROW_WIDTH, READ_FLOPS};
use super::{Block, Split, Standardized, Update, multiply_into, solve_right, vector, with_threads};
use crate::error::Result;
use crate::matrix::{Matrix, Mut, Order, Precision, Ref, column, column_mut};

/// Up to this many columns our tiles are quicker than faer's triangular product.
const TILED_WIDTH: usize = 1024;
/// When one matrix for each thread would take more than this, they all work on the same one.
const PRIVATE_BYTES: usize = 64 << 20;

/// Partial sums may take one part in this many of the input's size. More of them balance the threads.
const INPUT_SHARE: usize = 24;

/// Products of the columns of `[A B]`, where `A` has the `lead` first columns.
#[derive(Clone)]
pub(crate) struct Gram {
    /// `[AᵀA AᵀB]`, of which the part below the diagonal is not meaningful.
    pub(crate) upper: Matrix,
    /// The diagonal of `BᵀB`.
    pub(crate) trailing_squares: Vec<f64>,
}

impl Gram {
    pub(super) fn zeros(lead: usize, width: usize) -> Result<Self> {
        // Half of a wide matrix is never written, and so takes no memory.
        let zeros = if width <= TILED_WIDTH { accumulator } else { Matrix::zeros };
        Ok(Self { upper: zeros(lead, width)?, trailing_squares: vec![0.0; width - lead] })
    }

    pub(crate) fn lead(&self) -> usize {
        self.upper.rows()
    }

    /// The squared norm of every column.
    pub(crate) fn squares(&self) -> Vec<f64> {
        let leading = (0..self.lead()).map(|j| self.upper[(j, j)]);
        leading.chain(self.trailing_squares.iter().copied()).collect()
    }

    /// Whether the columns are finite, and no square in `f64` has overflowed or underflowed.
    pub(crate) fn is_well_scaled(&self) -> bool {
        self.squares().iter().all(|sum| safe_squares(Precision::Double).contains(sum))
    }

    /// `AᵀA` with both triangles.
    pub(crate) fn symmetric(&self) -> Matrix {
        Matrix::symmetric(self.lead(), |i, j| self.upper[(i, j)])
    }

    pub(crate) fn add(&mut self, other: Self) {
        add_matrix(&mut self.upper, other.upper);
        vector::add_scaled(&mut self.trailing_squares, 1.0, &other.trailing_squares);
    }

    fn add_tiled<T: Lane>(&mut self, block: Ref<T>, ahead: Ahead) {
        let x = block.subcols(0, self.lead());
        Dots { out: self.upper.mat_mut(), x, y: block, sign: 1.0, upper: true, ahead }.run();
    }

    fn add_double(&mut self, block: Ref, ahead: Ahead) {
        add_squares(&mut self.trailing_squares, block.get(.., self.upper.rows()..));
        match block.ncols() {
            ..=TILED_WIDTH => self.add_tiled(block, ahead),
            _ => trapezoid_product(self.upper.mat_mut(), Update::Add, block),
        }
    }

    /// Each block is summed in `f32` and the blocks in `f64`, so the error does not grow with
    /// the number of rows.
    fn add_single(&mut self, block: Ref<f32>, scratch: &mut Matrix<f32>, ahead: Ahead) {
        if block.ncols() <= TILED_WIDTH {
            return self.add_tiled(block, ahead);
        }
        trapezoid_product(scratch.mat_mut(), Update::Set, block);
        for j in 0..self.lead() {
            let sums = column_mut(self.upper.mat_mut(), j)[..=j].iter_mut();
            sums.zip(column(scratch.mat(), j)).for_each(|(sum, &term)| *sum += f64::from(term));
        }
    }
}

/// The upper trapezoid of `blockᵀ block`, as many rows of it as `out` has.
fn trapezoid_product<T: Lane>(out: Mut<T>, update: Update, block: Ref<T>) {
    let lead = out.nrows();
    let (square, right) = out.split_at_col_mut(lead);
    let (a, b) = block.split_at_col(lead);

    with_threads((block.nrows() * lead * block.ncols()) as f64, |par| {
        upper_product(square, update, a.transpose(), a, par);
        faer_product(right, update, a.transpose(), b, par);
    });
}

/// `[A B] ← [A P⁻¹, B − A P⁻¹ C]` for the upper trapezoid `[P C]`.
pub(crate) fn eliminate(block: Mut, trapezoid: Ref) -> Result<()> {
    let (mut a, b) = block.split_at_col_mut(trapezoid.nrows());
    let (triangle, right) = trapezoid.split_at_col(trapezoid.nrows());
    if !starts_with_identity(trapezoid) {
        solve_right(a.rb_mut(), triangle)?;
    }
    multiply_into(b, Update::Subtract, a.rb(), right)
}

/// Whether the triangle of an upper trapezoid is the identity.
pub(crate) fn starts_with_identity(trapezoid: Ref) -> bool {
    (0..trapezoid.nrows())
        .all(|j| trapezoid[(j, j)] == 1.0 && vector::max_abs(&column(trapezoid, j)[..j]) == 0.0)
}

impl Standardized<'_> {
    /// The Gram matrix in the given precision, after [`eliminate`] with the preconditioner if
    /// there is one. `f32` serves only dense input, without trailing columns or a preconditioner.
    pub(crate) fn gram(
        &self,
        lead: usize,
        precision: Precision,
        preconditioner: Option<Ref>,
    ) -> Result<Gram> {
        let width = self.width();
        match precision {
            Precision::Single => self.gram_pass(
                lead,
                || {
                    if width > TILED_WIDTH {
                        Matrix::zeros(lead, lead)
                    } else {
                        Matrix::zeros(0, 0)
                    }
                },
                |scratch, gram, block, ahead| {
                    gram.add_single(block.rb(), scratch, ahead);
                    Ok(())
                },
            ),
            Precision::Double => self.gram_pass(
                lead,
                || Ok(()),
                |(), gram, mut block, ahead| {
                    preconditioner.map_or(Ok(()), |p| eliminate(block.rb_mut(), p))?;
                    gram.add_double(block.rb(), ahead);
                    Ok(())
                },
            ),
        }
    }

    /// The Gram matrix of input not yet known to be finite and well scaled; see
    /// [`Self::with_safe_scales`].
    pub(crate) fn first_gram(&mut self, lead: usize) -> Result<Gram> {
        let double = Precision::Double;
        self.with_safe_scales(double, |a| a.gram(lead, double, None), Gram::squares)
    }

    pub(super) fn gram_split<T>(&self, lead: usize, rows: usize) -> Split {
        let width = self.width();
        let bytes = lead.saturating_mul(width).saturating_mul(8);
        let flops_each = ((lead + READ_FLOPS) * width) as f64;
        let budget = self.length().saturating_mul(width * size_of::<T>()) / INPUT_SHARE;
        Split::with_budget(self.length(), rows, flops_each, bytes, budget)
    }

    fn gram_pass<T: Lane, W>(
        &self,
        lead: usize,
        scratch: impl Fn() -> Result<W> + Sync,
        add_block: impl Fn(&mut W, &mut Gram, Mut<T>, Ahead) -> Result<()> + Sync,
    ) -> Result<Gram> {
        let width = self.width();
        let rows = if width <= NARROW_WIDTH { NARROW_ROWS } else { RUN_BYTES / size_of::<T>() };
        let mut split = self.gram_split::<T>(lead, rows);
        let bytes = lead.saturating_mul(width).saturating_mul(8);
        if width > TILED_WIDTH && bytes.saturating_mul(split.threads()) > PRIVATE_BYTES {
            split = split.sequential();
        }
        split.sum(
            || {
                let gram = Gram::zeros(lead, width)?;
                Ok(((Block::new(split.block(), width, Order::ColumnMajor)?, scratch()?), gram))
            },
            |(block, scratch), gram, range| {
                let mut block = block.rows(range.len());
                let ahead = self.load(range, block.rb_mut(), lead);
                add_block(scratch, gram, block, ahead)
            },
            Gram::add,
        )
    }
}
