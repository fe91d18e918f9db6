//! Seeded inputs, and the promises that results are held to.

use eckart::linalg::{Qr, multiply};
use eckart::{Matrix, Sparse};
use fastrand::Rng;

pub fn random(rows: usize, cols: usize, seed: u64) -> Matrix {
    let mut rng = Rng::with_seed(seed);
    Matrix::from_fn(rows, cols, |_, _| 2.0 * rng.f64() - 1.0)
}

/// A matrix with exactly these singular values, up to rounding, whose columns sum to zero.
pub fn with_spectrum(rows: usize, cols: usize, values: &[f64]) -> Matrix {
    let (count, noise) = (values.len(), random(rows, values.len() + 1, 1));
    let left =
        Qr::new(&Matrix::from_fn(rows, count + 1, |i, j| if j == 0 { 1.0 } else { noise[(i, j)] }))
            .unwrap();
    let right = Qr::new(&random(cols, count, 2)).unwrap();
    let scaled = Matrix::from_fn(count, cols, |i, j| values[i] * right.q()[(j, i)]);
    multiply(left.q().view().column_range(1..count + 1), &scaled).unwrap()
}

pub fn norm(x: impl IntoIterator<Item = f64>) -> f64 {
    x.into_iter().fold(0.0, f64::hypot)
}

pub fn distance(x: &[f64], y: &[f64]) -> f64 {
    assert_eq!(x.len(), y.len());
    norm(x.iter().zip(y).map(|(x, y)| x - y))
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], relative: f64) {
    assert_eq!(found.len(), expected.len());
    for (i, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= relative * expected.abs(),
            "entry {i}: {found:e}, not {expected:e}"
        );
    }
}

#[track_caller]
pub fn assert_orthonormal(columns: &Matrix) {
    let products = multiply(columns.view().transposed(), columns).unwrap();
    let identity = Matrix::from_fn(columns.cols(), columns.cols(), |i, j| f64::from(i == j));
    assert!(distance(products.as_slice(), identity.as_slice()) < 1e-12);
}

/// The arrays of a sparse matrix.
pub struct Compressed {
    shape: (usize, usize),
    offsets: Vec<i32>,
    indices: Vec<i32>,
    values: Vec<f64>,
}

impl Compressed {
    /// With `untidy`, each row is backwards and each entry is stored as two halves.
    pub fn rows_of(dense: &Matrix, untidy: bool) -> Self {
        let (mut offsets, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for i in 0..dense.rows() {
            let columns = (0..dense.cols()).filter(|&j| dense[(i, j)] != 0.0);
            let stored: Vec<_> = if untidy {
                columns.clone().rev().chain(columns).collect()
            } else {
                columns.collect()
            };
            indices.extend(stored.iter().map(|&j| j as i32));
            values.extend(stored.iter().map(|&j| dense[(i, j)] / if untidy { 2.0 } else { 1.0 }));
            offsets.push(indices.len() as i32);
        }
        Self { shape: (dense.rows(), dense.cols()), offsets, indices, values }
    }

    pub fn view(&self) -> Sparse<'_> {
        Sparse::csr(self.shape.0, self.shape.1, &self.offsets, &self.indices, &self.values).unwrap()
    }
}

/// Calls `test` with the matrix in CSR and CSC form, each tidy and untidy.
pub fn for_each_sparse_form(dense: &Matrix, mut test: impl FnMut(Sparse)) {
    for untidy in [false, true] {
        test(Compressed::rows_of(dense, untidy).view());
        test(Compressed::rows_of(&dense.clone().transposed(), untidy).view().transposed());
    }
}

/// About `per_row` entries in each row, larger in the earlier columns.
pub fn mostly_zero(rows: usize, cols: usize, per_row: usize) -> Matrix {
    let mut rng = Rng::with_seed(5);
    let size = |j: usize| (1.0 + j as f64).powf(-0.5);
    Matrix::from_fn(rows, cols, |_, j| {
        if rng.usize(..cols) < per_row { (0.5 + rng.f64()) * size(j) } else { 0.0 }
    })
}
