//! The pass that turns rows into scores, predictions or reconstructions.

use faer::Par;
use faer::prelude::{Reborrow, ReborrowMut};

use super::apply::FEW_VECTORS;
use super::lane::Lane;
use super::product::{faer_product, product_fetching};
use super::{Block, Columns, SparseOperator, Standardized, Update, allocate, vector, vectorized};
use crate::error::{Result, expect_size};
use crate::matrix::{
    Data, Matrix, Mut, Operator, Order, Owned, Precision, Real, Ref, View, column, column_mut,
    narrow,
};

/// `(data − origin) · map + offset`, row-major. The origin is subtracted before the product, so a
/// large one costs no digits, and sparse data stays sparse.
///
/// ```
/// use eckart::{Matrix, affine_map};
///
/// let data = Matrix::from_rows(&[[11.0, 22.0]]);
/// let map = Matrix::from_rows(&[[1.0], [10.0]]);
/// let image = affine_map::<f64>(&data, Some(&[10.0, 20.0]), map.view(), Some(&[0.5]))?;
/// assert_eq!(image.as_slice(), [21.5]);
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn affine_map<'a, T: Real>(
    data: impl Into<Data<'a>>,
    origin: Option<&[f64]>,
    map: View,
    offset: Option<&[f64]>,
) -> Result<Matrix<T>> {
    map_data(data.into(), origin, map, offset, T::PRECISION).map(T::from_owned)
}

fn map_data(
    data: Data,
    origin: Option<&[f64]>,
    map: View,
    offset: Option<&[f64]>,
    precision: Precision,
) -> Result<Owned> {
    expect_size("the number of columns", data.cols(), map.rows())?;
    let mut columns = Columns::scaled(vec![1.0; map.rows()]);
    columns.origin = origin.map_or(columns.origin, <[f64]>::to_vec);
    let offset = offset.map_or_else(|| vec![0.0; map.cols()], <[f64]>::to_vec);
    expect_size("the length of the origin", columns.origin.len(), map.rows())?;
    expect_size("the length of the offset", offset.len(), map.cols())?;
    let rows = Standardized::new(data.into(), columns);
    if let Some(sparse) = data.sparse() {
        let mut result = SparseOperator::new(sparse, &rows)?.apply(map)?;
        (0..map.cols()).for_each(|j| result.col_mut(j).iter_mut().for_each(|x| *x += offset[j]));
        rows.require_finite(vector::all_finite(result.as_slice()))?;
        return Ok(Owned::F64(result.to_order(Order::RowMajor)));
    }
    match precision {
        Precision::Single => rows.map_rows(map, &offset).map(Owned::F32),
        Precision::Double => rows.map_rows(map, &offset).map(Owned::F64),
    }
}

impl Standardized<'_> {
    /// `A map + offset` by rows.
    fn map_rows<T: Lane>(&self, map: View, offset: &[f64]) -> Result<Matrix<T>> {
        let mut result = allocate::<T>(self.length(), map.cols(), Order::RowMajor)?;
        match map.cols() {
            ..=FEW_VECTORS => self.map_to_few(map.0, offset, result.mat_mut())?,
            _ => self.map_to_many(map, &narrow(offset), result.mat_mut())?,
        }
        Ok(result)
    }

    fn require_finite(&self, finite: bool) -> Result<()> {
        if finite { Ok(()) } else { Err(self.rows.explain_non_finite("the result")) }
    }

    /// Memory limits a narrow product, so doing it in `f64` is free.
    fn map_to_few<T: Real>(&self, map: Ref, offset: &[f64], result: Mut<T>) -> Result<()> {
        let (map, (split, order)) = (Matrix::copy_of(map)?, self.product_blocks(offset.len(), 1));
        let blocks = || {
            let products = Block::new(split.block(), map.cols(), Order::ColumnMajor)?;
            Ok((Block::new(split.block(), map.rows(), order)?, products))
        };
        split.write(result, blocks, |(block, products), range, out| {
            let (mut block, mut products) = (block.rows(range.len()), products.rows(range.len()));
            let ahead = self.load(range, block.rb_mut(), 2 * map.cols());
            (0..map.cols()).for_each(|j| column_mut(products.rb_mut(), j).fill(offset[j]));
            product_fetching(products.rb_mut(), Update::Add, block.rb(), map.mat(), ahead);
            self.require_finite(store(products.rb(), out))
        })
    }

    /// Arithmetic limits a wide product, so it is done in the result's type.
    fn map_to_many<T: Lane>(&self, map: View, offset: &[T], result: Mut<T>) -> Result<()> {
        let (split, _) = self.product_blocks(offset.len(), 1);
        let mut rounded = allocate::<T>(map.rows(), map.cols(), map.order())?;
        Standardized::plain(map.into()).fill(0..map.rows(), rounded.mat_mut());
        let block = || Block::<T>::new(split.block(), map.rows(), self.order());
        split.write(result, block, |block, range, out| {
            let (mut block, mut out) = (block.rows(range.len()), out.transpose_mut());
            self.fill(range, block.rb_mut());
            (0..out.ncols()).for_each(|i| column_mut(out.rb_mut(), i).copy_from_slice(offset));
            let (left, right) = (rounded.mat().transpose(), block.rb().transpose());
            faer_product(out.rb_mut(), Update::Add, left, right, Par::Seq);
            self.require_finite((0..out.ncols()).all(|i| vector::all_finite(column(out.rb(), i))))
        })
    }
}

/// Rounds contiguous columns into `out`, and says whether all of them fit its type.
fn store<T: Real>(columns: Ref, mut out: Mut<T>) -> bool {
    vectorized(
        #[inline(always)]
        || {
            for j in 0..columns.ncols() {
                let values = column(columns, j).iter().map(|&value| T::from_f64(value));
                match out.rb_mut().col_mut(j).try_as_col_major_mut() {
                    Some(out) => {
                        out.as_slice_mut().iter_mut().zip(values).for_each(|(x, y)| *x = y)
                    }
                    None => {
                        out.rb_mut().col_mut(j).iter_mut().zip(values).for_each(|(x, y)| *x = y)
                    }
                }
            }
        },
    );
    (0..columns.ncols())
        .all(|j| T::from_f64(vector::max_abs(column(columns, j))).to_f64().is_finite())
}
