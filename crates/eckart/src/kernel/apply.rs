//! Passes that multiply standardized rows by a small matrix.

use faer::prelude::{Reborrow, ReborrowMut};

use super::memory::Ahead;
use super::product::{add_matrix, product, product_fetching};
use super::{Block, Split, Standardized, Update, allocate, eliminate, multiply, vector};
use crate::error::{Result, expect_size};
use crate::matrix::{Data, Matrix, Mut, Operator, Order, Ref, View, column};

/// Rows of a block in a product that is wide enough to be bound by arithmetic.
const WIDE_ROWS: usize = 192;
/// A product with up to this many vectors waits for memory, so its blocks must stay in cache.
pub(super) const FEW_VECTORS: usize = 16;
/// Rows of fewer entries are too short for the tiles, so such blocks are stored by columns.
const LONG_ROW: usize = 64;

impl Standardized<'_> {
    /// The order of blocks that are multiplied by a small matrix.
    pub(super) fn product_order(&self) -> Order {
        if self.width() < LONG_ROW { Order::ColumnMajor } else { self.order() }
    }

    /// The layout of blocks for a product with `vectors` columns, done `times` over.
    pub(super) fn product_blocks(&self, vectors: usize, times: usize) -> (Split, Order) {
        let order = self.product_order();
        let (flops, bytes) = ((2 * vectors * times) as f64, 8 * vectors * self.width());
        if vectors <= FEW_VECTORS {
            return (self.split(order, flops, bytes), order);
        }
        let rows = WIDE_ROWS.min((2 * vectors).next_multiple_of(24));
        (Split::new(self.length(), rows, flops * self.width() as f64, bytes), order)
    }

    /// `A P⁻¹ right`, for the upper triangle `P` if there is one.
    pub(crate) fn times(&self, preconditioner: Option<Ref>, right: Ref) -> Result<Matrix> {
        let (split, mut order) = self.product_blocks(right.ncols(), 1);
        if preconditioner.is_some() {
            order = Order::ColumnMajor;
        }
        let right = Matrix::copy_of(right)?;
        let mut result = allocate(self.length(), right.cols(), Order::ColumnMajor)?;
        split.write(
            result.mat_mut(),
            || Block::new(split.block(), self.width(), order),
            |block, range, out| {
                let mut block = block.rows(range.len());
                let ahead = self.load(range, block.rb_mut(), 2 * right.cols());
                preconditioner.map_or(Ok(()), |p| eliminate(block.rb_mut(), p))?;
                product_fetching(out, Update::Set, block.rb(), right.mat(), ahead);
                Ok(())
            },
        )?;
        Ok(result)
    }

    /// `A` times the inverse of each upper triangle in turn.
    pub(crate) fn divided_by(&self, triangles: &[Ref]) -> Result<Matrix> {
        let width = self.width();
        let split =
            Split::new(self.length(), WIDE_ROWS, (triangles.len() * width * width) as f64, 0);
        let mut result = allocate(self.length(), width, Order::ColumnMajor)?;
        split.write(
            result.mat_mut(),
            || Block::new(split.block(), width, Order::ColumnMajor),
            |block, range, mut out| {
                let mut block = block.rows(range.len());
                self.load(range, block.rb_mut(), 0);
                triangles.iter().try_for_each(|&triangle| eliminate(block.rb_mut(), triangle))?;
                out.copy_from(block.rb());
                Ok(())
            },
        )?;
        Ok(result)
    }

    /// `Aᵀ Y`, where `rows_of_y` writes the rows of `Y` that belong to a block.
    fn transpose_times(
        &self,
        vectors: usize,
        rows_of_y: impl Fn(usize, Ref, Mut, Ahead) + Sync,
    ) -> Result<Matrix> {
        let (split, order) = self.product_blocks(vectors, 2);
        split.sum(
            || {
                let block = Block::new(split.block(), self.width(), order)?;
                let y = Block::new(split.block(), vectors, Order::ColumnMajor)?;
                Ok(((block, y), Matrix::zeros(self.width(), vectors)?))
            },
            |(block, y), sum, range| {
                let (mut block, mut y) = (block.rows(range.len()), y.rows(range.len()));
                let (first, second) =
                    self.load(range.clone(), block.rb_mut(), 4 * vectors).split(0.5);
                rows_of_y(range.start, block.rb(), y.rb_mut(), first);
                product_fetching(
                    sum.mat_mut(),
                    Update::Add,
                    block.rb().transpose(),
                    y.rb(),
                    second,
                );
                Ok(())
            },
            add_matrix,
        )
    }

    /// `aᵀ x` for a dense matrix as it is.
    pub(crate) fn transposed_product(a: Data, x: Ref) -> Result<Matrix> {
        match a {
            Data::F64(a) => multiply(a.0.transpose(), x),
            _ => Standardized::plain(a).apply_transpose(View(x)),
        }
    }

    /// The distance of each row from the span of some orthonormal columns.
    pub(crate) fn distances_from(&self, basis: Ref) -> Result<Vec<f64>> {
        let (split, _) = self.product_blocks(basis.ncols(), 2);
        let basis = Matrix::copy_of(basis)?;
        let mut distances = Matrix::zeros(self.length(), 1)?;
        split.write(
            distances.mat_mut(),
            || {
                let rows = Block::new(split.block(), self.width(), Order::RowMajor)?;
                Ok((rows, Block::new(split.block(), basis.cols(), Order::ColumnMajor)?))
            },
            |(rows, scores), range, mut out| {
                let (mut rows, mut scores) = (rows.rows(range.len()), scores.rows(range.len()));
                self.fill(range, rows.rb_mut());
                product(scores.rb_mut(), Update::Set, rows.rb(), basis.mat());
                let (mut rest, scores) = (rows.transpose_mut(), scores.rb().transpose());
                product(rest.rb_mut(), Update::Subtract, basis.mat(), scores);
                for i in 0..rest.ncols() {
                    out[(i, 0)] = vector::norm(column(rest.rb(), i));
                }
                Ok(())
            },
        )?;
        Ok(distances.into_vec())
    }
}

impl Operator for Standardized<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.length(), self.width())
    }

    fn apply(&self, x: View) -> Result<Matrix> {
        expect_size("the number of rows to multiply", x.rows(), self.width())?;
        match self.as_view().filter(|_| x.cols() <= FEW_VECTORS) {
            Some(rows) => multiply(rows, Matrix::copy_of(x.0)?.mat()),
            None => self.times(None, x.0),
        }
    }

    fn apply_transpose(&self, x: View) -> Result<Matrix> {
        expect_size("the number of rows to multiply", x.rows(), self.length())?;
        self.transpose_times(x.cols(), |first, _, mut y, _| {
            let rows = y.nrows();
            y.copy_from(x.0.subrows(first, rows));
        })
    }

    fn apply_gram(&self, x: View) -> Result<Matrix> {
        expect_size("the number of rows to multiply", x.rows(), self.width())?;
        if let Some(rows) = self.rows_in_place() {
            return self.gram_in_place(rows, x.0);
        }
        let x = Matrix::copy_of(x.0)?;
        self.transpose_times(x.cols(), |_, block, y, ahead| {
            product_fetching(y, Update::Set, block, x.mat(), ahead);
        })
    }
}
