//! The pass that turns rows into scores, predictions or reconstructions.

use faer::prelude::{Reborrow, ReborrowMut};

use super::apply::FEW_VECTORS;
use super::lane::Lane;
use super::narrow_map::add_narrow_product;
use super::packed::{Packed, RUN_TERMS, STRIP_ROWS};
use super::standardized::READ_FLOPS;
use super::{
    Block, Columns, SparseOperator, Split, Standardized, allocate, threads, vector, vectorized,
};
use crate::error::{Result, expect_size};
use crate::matrix::{
    Data, Matrix, Mut, Operator, Order, Owned, Precision, Real, Ref, column, column_mut,
};

/// Up to this many outputs fill no more than one vector of `f64`.
const ONE_VECTOR: usize = 4;
/// Columns that are read side by side from memory; the hardware follows only so many streams.
const STREAMS: usize = 12;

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
pub fn affine_map<'a, 'b, T: Real>(
    data: impl Into<Data<'a>>,
    origin: Option<&[f64]>,
    map: impl Into<Data<'b>>,
    offset: Option<&[f64]>,
) -> Result<Matrix<T>> {
    map_data(data.into(), origin, map.into(), offset, T::PRECISION).map(T::from_owned)
}

fn map_data(
    data: Data,
    origin: Option<&[f64]>,
    map: Data,
    offset: Option<&[f64]>,
    precision: Precision,
) -> Result<Owned> {
    expect_size("the number of columns", data.cols(), map.rows())?;
    let mut columns = Columns::scaled(vec![1.0; map.rows()]);
    columns.origin = origin.map_or(columns.origin, <[f64]>::to_vec);
    let zeros = if offset.is_none() { vec![0.0; map.cols()] } else { Vec::new() };
    let offset = offset.unwrap_or(&zeros);
    expect_size("the length of the origin", columns.origin.len(), map.rows())?;
    expect_size("the length of the offset", offset.len(), map.cols())?;
    let mapping = Mapping { rows: Standardized::new(data.into(), columns), map, offset };
    if let Some(sparse) = data.sparse() {
        let operator = SparseOperator::new(sparse, &mapping.rows)?;
        let mut result = operator.apply(Standardized::copy(map)?.view())?;
        (0..map.cols()).for_each(|j| result.col_mut(j).iter_mut().for_each(|x| *x += offset[j]));
        mapping.require_finite(result.as_slice())?;
        return Ok(Owned::F64(result.to_order(Order::RowMajor)));
    }
    match precision {
        Precision::Single => mapping.run().map(Owned::F32),
        Precision::Double => mapping.run().map(Owned::F64),
    }
}

/// `rows · map + offset`.
struct Mapping<'a> {
    rows: Standardized<'a>,
    map: Data<'a>,
    offset: &'a [f64],
}

impl Mapping<'_> {
    fn run<T: Lane>(&self) -> Result<Matrix<T>> {
        let (terms, outputs) = (self.map.rows(), self.map.cols());
        let mut result = allocate::<T>(self.rows.length(), outputs, Order::RowMajor)?;
        if result.as_slice().is_empty() {
            return Ok(result);
        }
        let few = if terms > 2 * RUN_TERMS { FEW_VECTORS } else { ONE_VECTOR };
        if outputs <= few && outputs < terms.max(2) || !self.fits::<T>() {
            self.by_narrow_product(result.mat_mut())?;
        } else {
            self.by_packed_map(result.mat_mut())?;
        }
        Ok(result)
    }

    /// Whether no number of the map would overflow or underflow in the type `T`.
    fn fits<T: Real>(&self) -> bool {
        let map_fits = || match self.map {
            Data::F64(map) => {
                let lines = if map.order() == Order::RowMajor { map.transposed() } else { map };
                lines.0.col_iter().all(|line| match line.try_as_col_major() {
                    Some(line) => vector::fits_single(line.as_slice()),
                    None => line.iter().all(|&x| vector::fits_single(&[x])),
                })
            }
            _ => true,
        };
        T::PRECISION == Precision::Double || vector::fits_single(self.offset) && map_fits()
    }

    fn packed<T: Lane>(&self) -> Result<Packed<T>> {
        match self.map {
            Data::F32(map) => Packed::new(map.0, 1.0, Some(self.offset)),
            Data::F64(map) => Packed::new(map.0, 1.0, Some(self.offset)),
            Data::Sparse(_) => {
                Packed::new(Standardized::copy(self.map)?.mat(), 1.0, Some(self.offset))
            }
        }
    }

    fn require_finite<T: Real>(&self, values: &[T]) -> Result<()> {
        let finite = vector::all_finite(values);
        if finite { Ok(()) } else { Err(self.rows.rows.explain_non_finite("the result")) }
    }

    /// Arithmetic limits a wide product, so it is done in the type of the result.
    fn by_packed_map<T: Lane>(&self, result: Mut<T>) -> Result<()> {
        /// Entries of a block and its image that stay in the second-level cache.
        const BLOCK_ENTRIES: usize = 1 << 14;
        /// A block has at least this many rows for each term, since it reads the whole map.
        const REUSE: usize = 2;
        let (terms, outputs) = (self.map.rows(), self.map.cols());
        let packed = self.packed()?;
        let rows = (BLOCK_ENTRIES / (terms + outputs)).max((REUSE * terms).clamp(1, STRIP_ROWS));
        let flops_each = 2 * terms * outputs + READ_FLOPS * (terms + outputs);
        let split = Split::new(result.nrows(), rows.next_multiple_of(24), flops_each as f64, 0);
        let in_place = self.rows.as_view::<T>().filter(|x| x.col_stride() == 1 || terms <= STREAMS);
        let copied_rows = if in_place.is_some() { 0 } else { split.block() };
        // Tiles read contiguous rows the most quickly, which repays a transposition if they do so often.
        let order = if terms.min(outputs / 2) > FEW_VECTORS {
            Order::RowMajor
        } else {
            self.rows.product_order()
        };
        let block = || Block::<T>::new(copied_rows, terms, order);
        split.write(result, block, |block, range, mut out| {
            if let Some(x) = in_place {
                packed.apply(x.subrows(range.start, range.len()), out.rb_mut());
            } else {
                let mut block = block.rows(range.len());
                self.rows.load(range, block.rb_mut(), 0);
                packed.apply(block.rb(), out.rb_mut());
            }
            self.require_finite(whole_rows(out))
        })
    }

    /// Memory limits a narrow product, so doing it in `f64` is free.
    fn by_narrow_product<T: Lane>(&self, result: Mut<T>) -> Result<()> {
        /// Entries of a block, and the most rows: a run that memory delivers at full speed.
        const BLOCK: (usize, usize) = (1 << 15, 2048);
        let (map, outputs) = (Standardized::copy(self.map)?, self.offset.len());
        let (data, origin) = (self.rows.rows.features, &self.rows.columns.origin);
        let rows = match data.order() {
            Order::RowMajor => (BLOCK.0 / data.cols()).clamp(4, BLOCK.1),
            Order::ColumnMajor => BLOCK.1.min(data.rows().div_ceil(threads())),
        };
        let flops_each = ((2 * outputs + READ_FLOPS / 2) * data.cols()) as f64;
        let split = Split::new(data.rows(), rows.next_multiple_of(4), flops_each, 0);
        let block = || Block::new(split.block(), outputs, Order::ColumnMajor);
        split.write(result, block, |products, range, out| {
            let (mut products, map) = (products.rows(range.len()), map.mat());
            (0..outputs).for_each(|j| column_mut(products.rb_mut(), j).fill(self.offset[j]));
            match data {
                Data::F32(x) => {
                    add_narrow_product(products.rb_mut(), x.row_range(range).0, origin, map)
                }
                Data::F64(x) => {
                    add_narrow_product(products.rb_mut(), x.row_range(range).0, origin, map)
                }
                Data::Sparse(_) => unreachable!("sparse rows are mapped by their operator"),
            }
            let out = whole_rows(out);
            interleave(products.rb(), out);
            self.require_finite(out)
        })
    }
}

/// Some consecutive rows of a row-major matrix, as one slice.
fn whole_rows<T>(rows: Mut<'_, T>) -> &mut [T] {
    let (count, length) = rows.shape();
    assert!((length == 1 || rows.col_stride() == 1) && rows.row_stride() == length as isize);
    // SAFETY: with these strides the entries lie one after another, and `rows` borrowed them all.
    unsafe { std::slice::from_raw_parts_mut(rows.as_ptr_mut(), count * length) }
}

/// Rounds contiguous columns into contiguous rows.
fn interleave<T: Real>(columns: Ref, out: &mut [T]) {
    #[inline(always)]
    fn exactly<T: Real, const N: usize>(columns: Ref, out: &mut [T]) {
        let rows = out.as_chunks_mut::<N>().0;
        let columns: [_; N] = std::array::from_fn(|j| &column(columns, j)[..rows.len()]);
        for i in 0..rows.len() {
            (0..N).for_each(|j| rows[i][j] = T::from_f64(columns[j][i]));
        }
    }
    vectorized(
        #[inline(always)]
        || match columns.ncols() {
            1 => exactly::<T, 1>(columns, out),
            2 => exactly::<T, 2>(columns, out),
            count => (0..count).for_each(|j| {
                let places = out[j..].iter_mut().step_by(count);
                places.zip(column(columns, j)).for_each(|(x, &value)| *x = T::from_f64(value));
            }),
        },
    );
}
