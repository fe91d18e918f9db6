//! `Aᵀ(A X)` for dense rows that are read where they lie, and centred afterwards.

use faer::prelude::{Reborrow, ReborrowMut};

use super::memory::Ahead;
use super::product::{add_matrix, product_fetching};
use super::{Block, Columns, Standardized, Update, multiply, vector};
use crate::error::Result;
use crate::matrix::{Data, Matrix, Order, Ref, View, column, column_mut};

/// Centring afterwards adds little rounding while the means are at most this many times the spreads.
const LARGEST_MEAN: f64 = 2.0;
/// Beyond this scale, products with entries that are not yet scaled could leave the range.
const LARGEST_SCALE: f64 = 1e100;

impl<'a> Standardized<'a> {
    /// Lets [`Self::gram_in_place`] spare the copy of each block, if that loses nothing. `norm`
    /// is the Frobenius norm of the standardized matrix.
    pub(crate) fn knowing_norm(mut self, norm: f64) -> Self {
        let Columns { origin, scale, .. } = &self.columns;
        let means = vector::weighted_norm(origin, scale) * (self.rows.count() as f64).sqrt();
        let in_range = |&scale: &f64| (LARGEST_SCALE.recip()..LARGEST_SCALE).contains(&scale);
        self.has_small_means = means <= LARGEST_MEAN * norm && scale.iter().all(in_range);
        self
    }

    /// The rows, if products may read them as they are.
    pub(super) fn rows_in_place(&self) -> Option<Ref<'a>> {
        let Data::F64(View(rows)) = self.rows.features else { return None };
        let is_plain = !self.transposed && self.rows.weights.is_none() && rows.col_stride() == 1;
        (self.has_small_means && is_plain && self.product_order() == Order::RowMajor)
            .then_some(rows)
    }

    pub(super) fn gram_in_place(&self, rows: Ref, x: Ref) -> Result<Matrix> {
        let (Columns { origin, scale, .. }, (width, vectors)) = (&self.columns, x.shape());
        let mut x = Matrix::copy_of(x)?;
        x.scale_rows(|j| scale[j]);
        let shifts = multiply(View::column_vector(origin).0.transpose(), x.mat())?;
        let (split, _) = self.product_blocks(vectors, 2);
        // A last row holds the sum of each column of `A X`.
        let mut sums = split.sum(
            || {
                Ok((
                    Block::new(split.block(), vectors, Order::ColumnMajor)?,
                    Matrix::zeros(width + 1, vectors)?,
                ))
            },
            |images, sums, range| {
                let (block, mut images) =
                    (rows.subrows(range.start, range.len()), images.rows(range.len()));
                let next = range.end..rows.nrows().min(range.end + range.len());
                let (first, second) = Ahead::of(rows.get(next, ..)).split(0.5);
                (0..vectors).for_each(|k| column_mut(images.rb_mut(), k).fill(-shifts[(0, k)]));
                product_fetching(images.rb_mut(), Update::Add, block, x.mat(), first);
                let products = sums.mat_mut().get_mut(..width, ..);
                product_fetching(products, Update::Add, block.transpose(), images.rb(), second);
                (0..vectors).for_each(|k| sums[(width, k)] += vector::sum(column(images.rb(), k)));
                Ok(())
            },
            add_matrix,
        )?;
        for k in 0..vectors {
            let total = sums[(width, k)];
            vector::add_scaled(&mut sums.col_mut(k)[..width], -total, origin);
        }
        let mut products = Matrix::copy_of(sums.mat().get(..width, ..))?;
        products.scale_rows(|j| scale[j]);
        Ok(products)
    }
}
