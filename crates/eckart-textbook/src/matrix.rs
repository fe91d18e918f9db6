//! The arithmetic that every routine here is built from: sums, scalings and products.

use std::ops::{Add, Index, IndexMut, Mul, Sub};

use crate::vectors::{inner, largest_magnitude, length};
use crate::{Error, Result};

/// A dense matrix of `f64`, stored row by row.
///
/// As with indexing a slice, the operators and [`Matrix::apply`] panic on sizes that do not fit.
/// [`crate::maps`] has the products that check their input and return an error.
#[derive(Debug, Clone, PartialEq)]
pub struct Matrix {
    rows: usize,
    cols: usize,
    entries: Vec<f64>,
}

impl Matrix {
    /// A matrix from its entries, listed row by row.
    pub fn from_vec(rows: usize, cols: usize, entries: Vec<f64>) -> Result<Self> {
        if rows.checked_mul(cols) != Some(entries.len()) {
            let count = entries.len();
            return Err(Error::Shape(format!(
                "{count} entries do not make a {rows}×{cols} matrix"
            )));
        }
        Ok(Self { rows, cols, entries })
    }

    /// A matrix from its rows.
    pub fn from_rows<const N: usize>(rows: &[[f64; N]]) -> Self {
        Self::from_fn(rows.len(), N, |i, j| rows[i][j])
    }

    /// A matrix from its columns, each of `rows` entries.
    pub fn from_columns(rows: usize, columns: &[Vec<f64>]) -> Self {
        Self::from_fn(rows, columns.len(), |i, j| columns[j][i])
    }

    /// The matrix whose entry in row `i` and column `j` is `entry(i, j)`.
    pub fn from_fn(rows: usize, cols: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        let entries = (0..rows * cols).map(|at| entry(at / cols, at % cols)).collect();
        Self { rows, cols, entries }
    }

    /// A matrix of zeros.
    pub fn zeros(rows: usize, cols: usize) -> Self {
        Self { rows, cols, entries: vec![0.0; rows * cols] }
    }

    /// The square matrix with `values` on its diagonal.
    pub fn diagonal(values: &[f64]) -> Self {
        Self::from_fn(values.len(), values.len(), |i, j| if i == j { values[i] } else { 0.0 })
    }

    /// The n×n identity.
    pub fn identity(n: usize) -> Self {
        Self::diagonal(&vec![1.0; n])
    }

    /// The rank-one matrix u vᵀ.
    pub fn outer(u: &[f64], v: &[f64]) -> Self {
        Self::from_fn(u.len(), v.len(), |i, j| u[i] * v[j])
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The entries, row by row.
    pub fn as_slice(&self) -> &[f64] {
        &self.entries
    }

    /// The entries, row by row.
    pub fn into_vec(self) -> Vec<f64> {
        self.entries
    }

    /// Row `i`.
    pub fn row(&self, i: usize) -> &[f64] {
        &self.entries[i * self.cols..][..self.cols]
    }

    /// A copy of column `j`.
    pub fn column(&self, j: usize) -> Vec<f64> {
        (0..self.rows).map(|i| self[(i, j)]).collect()
    }

    /// The columns from left to right.
    pub fn columns(&self) -> impl Iterator<Item = Vec<f64>> {
        (0..self.cols).map(|j| self.column(j))
    }

    /// The first `count` columns, or all of them if there are fewer.
    pub fn first_columns(&self, count: usize) -> Self {
        Self::from_fn(self.rows, count.min(self.cols), |i, j| self[(i, j)])
    }

    /// The columns with these numbers, in this order.
    pub fn select_columns(&self, columns: &[usize]) -> Self {
        Self::from_fn(self.rows, columns.len(), |i, j| self[(i, columns[j])])
    }

    /// This matrix with `column` added on its right.
    pub fn augmented(&self, column: &[f64]) -> Self {
        let entry = |i, j| {
            if j < self.cols { self[(i, j)] } else { column[i] }
        };
        Self::from_fn(self.rows, self.cols + 1, entry)
    }

    /// Aᵀ.
    pub fn transposed(&self) -> Self {
        Self::from_fn(self.cols, self.rows, |i, j| self[(j, i)])
    }

    /// `f` of every entry.
    pub fn map(&self, f: impl Fn(f64) -> f64) -> Self {
        Self { entries: self.entries.iter().map(|&entry| f(entry)).collect(), ..*self }
    }

    /// A x, as the dot product of each row with x.
    pub fn apply(&self, x: &[f64]) -> Vec<f64> {
        (0..self.rows).map(|i| inner(self.row(i), x)).collect()
    }

    /// AᵀA: the dot products of every pair of columns.
    pub fn gram(&self) -> Self {
        &self.transposed() * self
    }

    /// The sum of the diagonal.
    pub fn trace(&self) -> f64 {
        (0..self.rows.min(self.cols)).map(|i| self[(i, i)]).sum()
    }

    /// The largest absolute value of an entry.
    pub fn largest_entry(&self) -> f64 {
        largest_magnitude(&self.entries)
    }

    /// The length of all the entries taken as one vector: the Frobenius norm.
    pub fn length(&self) -> f64 {
        length(&self.entries)
    }

    fn combine(&self, other: &Self, f: impl Fn(f64, f64) -> f64) -> Self {
        assert_eq!((self.rows, self.cols), (other.rows, other.cols), "the shapes must agree");
        Self::from_fn(self.rows, self.cols, |i, j| f(self[(i, j)], other[(i, j)]))
    }
}

/// As a list of rows.
impl serde::Serialize for Matrix {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.rows).map(|i| self.row(i)))
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.row(i)[j]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
        &mut self.entries[i * self.cols..][..self.cols][j]
    }
}

impl Add for &Matrix {
    type Output = Matrix;

    fn add(self, other: Self) -> Matrix {
        self.combine(other, |a, b| a + b)
    }
}

impl Sub for &Matrix {
    type Output = Matrix;

    fn sub(self, other: Self) -> Matrix {
        self.combine(other, |a, b| a - b)
    }
}

impl Mul<f64> for &Matrix {
    type Output = Matrix;

    fn mul(self, factor: f64) -> Matrix {
        self.map(|entry| entry * factor)
    }
}

impl Mul for &Matrix {
    type Output = Matrix;

    fn mul(self, other: Self) -> Matrix {
        assert_eq!(self.cols, other.rows, "the inner sizes must agree");
        let columns = other.transposed();
        Matrix::from_fn(self.rows, other.cols, |i, j| inner(self.row(i), columns.row(j)))
    }
}
