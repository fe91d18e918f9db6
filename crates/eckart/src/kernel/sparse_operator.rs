//! A sparse matrix that is centred, scaled and weighted without being filled in.

use faer::prelude::ReborrowMut;

use super::lane::Lane;
use super::sparse_product::{Bundle, scatter, times};
use super::{Columns, Standardized, Update, allocate, multiply, multiply_into};
use crate::error::{Result, expect_size};
use crate::matrix::{Matrix, Mut, Operator, Order, Ref, Rows, Sparse, View};

/// Eight vectors of this length still fit a second-level cache; for longer ones four are quicker.
const CACHED_LENGTH: usize = 8192;

/// `√weights · (A − 1 meanᵀ) · scale`.
///
/// The mean is subtracted after the product, which costs no digits while it is comparable to a
/// column's spread. That holds for every column with a fair share of zeros. The others are nearly
/// dense anyway, and are kept apart as centred dense columns.
pub(crate) struct SparseOperator<'a> {
    sparse: Sparse<'a>,
    mean: Vec<f64>,
    /// Zero for the columns that are kept apart.
    scale: Vec<f64>,
    roots: Option<Vec<f64>>,
    dense_columns: Vec<usize>,
    dense: Matrix,
}

/// A column is kept apart when the entries within half the mean of it carry this much of the
/// weight. Otherwise its spread is at least a twentieth of its mean.
const CLUSTERED_SHARE: f64 = 0.99;

impl<'a> SparseOperator<'a> {
    /// The operator of `view`, whose features are `sparse`, ignoring a transposition.
    pub(crate) fn new(sparse: Sparse<'a>, view: &Standardized) -> Result<Self> {
        let Columns { origin, rest, scale } = &view.columns;
        let dense_columns = clustered_columns(sparse, origin, view.rows);
        let roots: Option<Vec<f64>> =
            view.rows.weights.map(|weights| weights.iter().map(|weight| weight.sqrt()).collect());
        let mut dense = Matrix::zeros(sparse.rows(), dense_columns.len())?;
        if !dense_columns.is_empty() {
            let mut places = vec![None; sparse.cols()];
            dense_columns.iter().enumerate().for_each(|(place, &j)| places[j] = Some(place));
            sparse
                .for_each(|i, j, value| places[j].into_iter().for_each(|k| dense[(i, k)] += value));
        }
        let mut scale = scale.clone();
        for (place, &j) in dense_columns.iter().enumerate() {
            let factor = std::mem::take(&mut scale[j]);
            dense.col_mut(place).iter_mut().for_each(|x| *x = (*x - origin[j] - rest[j]) * factor);
        }
        roots.iter().for_each(|roots| dense.scale_rows(|i| roots[i]));
        Ok(Self { sparse, mean: origin.clone(), scale, roots, dense_columns, dense })
    }

    fn root(&self, row: usize) -> f64 {
        self.roots.as_ref().map_or(1.0, |roots| roots[row])
    }

    /// `Aᵀ(A x)` in `f32`, for steps whose result is checked in `f64`. The vectors then take half
    /// the cache, which is what limits a sparse product.
    pub(crate) fn rough_gram(&self, x: View) -> Result<Matrix> {
        let mut result = Matrix::zeros(x.rows(), x.cols())?;
        if !self.dense_columns.is_empty() || x.cols() > 8 {
            return self.apply_gram(x);
        } else if self.sparse.order == Order::RowMajor {
            self.bundle::<f32, 8>(Product::Gram, x.0, result.mat_mut())?;
        } else {
            let mut image = Matrix::zeros(self.sparse.rows(), x.cols())?;
            self.bundle::<f32, 8>(Product::Plain, x.0, image.mat_mut())?;
            self.bundle::<f32, 8>(Product::Transpose, image.mat(), result.mat_mut())?;
        }
        Ok(result)
    }

    /// Does a product for a few columns of `x` at a time.
    fn by_bundles(&self, product: Product, x: View) -> Result<Matrix> {
        let (rows, cols) = self.shape();
        let (inputs, outputs) = match product {
            Product::Plain => (cols, rows),
            Product::Transpose => (rows, cols),
            Product::Gram => (cols, cols),
        };
        expect_size("the number of rows to multiply", x.rows(), inputs)?;
        let mut result = allocate(outputs, x.cols(), Order::ColumnMajor)?;
        let cached = product != Product::Gram && self.sparse.line_length <= CACHED_LENGTH;
        let step = if cached { 8 } else { 4 };
        for first in (0..x.cols()).step_by(step) {
            let count = step.min(x.cols() - first);
            let (x, out) = (x.0.subcols(first, count), result.mat_mut().subcols_mut(first, count));
            match count {
                1 => self.bundle::<f64, 1>(product, x, out)?,
                2..=4 => self.bundle::<f64, 4>(product, x, out)?,
                _ => self.bundle::<f64, 8>(product, x, out)?,
            }
        }
        Ok(result)
    }

    fn bundle<E: Lane, const B: usize>(
        &self,
        product: Product,
        x: Ref,
        mut out: Mut,
    ) -> Result<()> {
        let (sums, total) = if product == Product::Transpose {
            let y = Bundle::<E, B>::of(x, |i| self.root(i))?;
            (times(self.sparse.transposed(), &y)?, y.combination(|_| 1.0))
        } else {
            let x = Bundle::<E, B>::of(x, |j| self.scale[j])?;
            let shift = x.combination(|j| self.mean[j]);
            if product == Product::Plain {
                let products = times(self.sparse, &x)?;
                write(out.rb_mut(), &products, |i, k, sum| (sum - shift[k]) * self.root(i));
                return Ok(());
            }
            scatter(self.sparse, Some(&x), |i, y| {
                let weight = self.root(i) * self.root(i);
                (0..B).for_each(|k| y[k] = E::from_f64((y[k].to_f64() - shift[k]) * weight));
            })?
        };
        write(out, &sums, |j, k, sum| (sum - self.mean[j] * total[k]) * self.scale[j]);
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Product {
    Plain,
    Transpose,
    Gram,
}

fn write<E: Lane, const B: usize>(
    mut out: Mut,
    from: &Bundle<E, B>,
    rule: impl Fn(usize, usize, f64) -> f64,
) {
    for (i, row) in from.rows().iter().enumerate().take(out.nrows()) {
        for (k, entry) in out.rb_mut().row_mut(i).iter_mut().enumerate() {
            *entry = rule(i, k, row[k].to_f64());
        }
    }
}

/// The columns whose mean is large beside their spread.
fn clustered_columns(sparse: Sparse, mean: &[f64], rows: Rows) -> Vec<usize> {
    if mean.iter().all(|&mean| mean == 0.0) {
        return Vec::new();
    }
    let (weight, total) = (move |i: usize| rows.weight(i), rows.total_weight());
    let (mut near, mut seen, mut rows) = (vec![0.0; mean.len()], 0.0, 0..0);
    // The first few rows usually show that no column can qualify.
    let first_look = if sparse.order == Order::RowMajor { sparse.rows() / 16 } else { 0 };
    let mut candidates: Vec<usize> = (0..mean.len()).filter(|&j| mean[j] != 0.0).collect();
    for end in [first_look, sparse.rows()] {
        rows = rows.end..end;
        if candidates.is_empty() || rows.is_empty() {
            continue;
        }
        sparse.for_each_in(rows.clone(), 0..mean.len(), |i, j, value| {
            // An entry that may be one of several duplicates says nothing about their sum.
            let close = !sparse.sorted || (value - mean[j]).abs() < mean[j].abs() / 2.0;
            near[j] += f64::from(close) * weight(i);
        });
        seen += rows.clone().map(weight).sum::<f64>();
        candidates.retain(|&j| seen - near[j] <= (1.0 - CLUSTERED_SHARE) * total);
    }
    candidates
}

impl Operator for SparseOperator<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.sparse.rows(), self.sparse.cols())
    }

    fn apply(&self, x: View) -> Result<Matrix> {
        let mut result = self.by_bundles(Product::Plain, x)?;
        if !self.dense_columns.is_empty() {
            let columns = &self.dense_columns;
            let chosen = Matrix::from_fn(columns.len(), x.cols(), |i, j| x.get(columns[i], j));
            multiply_into(result.mat_mut(), Update::Add, self.dense.mat(), chosen.mat())?;
        }
        Ok(result)
    }

    fn apply_transpose(&self, x: View) -> Result<Matrix> {
        let mut result = self.by_bundles(Product::Transpose, x)?;
        if !self.dense_columns.is_empty() {
            let products = multiply(self.dense.mat().transpose(), x.0)?;
            for (place, &j) in self.dense_columns.iter().enumerate() {
                result.mat_mut().row_mut(j).copy_from(products.mat().row(place));
            }
        }
        Ok(result)
    }

    fn apply_gram(&self, x: View) -> Result<Matrix> {
        if self.sparse.order == Order::RowMajor && self.dense_columns.is_empty() {
            return self.by_bundles(Product::Gram, x);
        }
        self.apply_transpose(self.apply(x)?.view())
    }
}
