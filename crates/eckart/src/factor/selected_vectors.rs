//! A few eigenvectors of a symmetric tridiagonal matrix, by inverse iteration.

use crate::kernel::{Update, product_into, vector};
use crate::matrix::Matrix;

/// With an eigenvalue that is right to rounding, the first step finds the vector and the second
/// cleans it.
const STEPS: usize = 2;

/// One orthonormal vector for each of these eigenvalues. The norm of the matrix must be near 1.
/// A tight cluster can spoil them, so the caller must check.
pub(super) fn eigenvectors(diagonal: &[f64], beside: &[f64], values: &[f64]) -> Matrix {
    let n = diagonal.len();
    let mut vectors = Matrix::random(n, values.len(), &mut fastrand::Rng::with_seed(2));
    for (j, &value) in values.iter().enumerate() {
        let (factors, mut x) = (Shifted::new(diagonal, beside, value), vectors.col(j).to_vec());
        let earlier = vectors.mat().get(.., ..j);
        for _ in 0..STEPS {
            factors.solve(&mut x);
            let mut overlaps = vec![0.0; j];
            product_into(&mut overlaps, Update::Add, earlier.transpose(), &x);
            product_into(&mut x, Update::Subtract, earlier, &overlaps);
            let length = vector::norm(&x);
            vector::scale(&mut x, length.recip());
        }
        vectors.col_mut(j).copy_from_slice(&x);
    }
    vectors
}

/// The LU factors of `T − value·I`, with partial pivoting.
struct Shifted {
    /// For each step, whether it swapped two rows, and its multiplier.
    steps: Vec<(bool, f64)>,
    /// For each row of `U`, the inverse of its pivot and the two entries that follow.
    rows: Vec<[f64; 3]>,
}

impl Shifted {
    fn new(diagonal: &[f64], beside: &[f64], value: f64) -> Self {
        let n = diagonal.len();
        let after = |i: usize| beside.get(i).copied().unwrap_or(0.0);
        let inverse = |pivot: f64| pivot.abs().max(f64::EPSILON / 4.0).copysign(pivot).recip();
        let (mut steps, mut rows) = (Vec::with_capacity(n), Vec::with_capacity(n));
        let mut current = [diagonal[0] - value, after(0), 0.0];
        for i in 1..n {
            let next = [beside[i - 1], diagonal[i] - value, after(i)];
            let swapped = next[0].abs() > current[0].abs();
            let (top, bottom) = if swapped { (next, current) } else { (current, next) };
            let multiplier = bottom[0] * inverse(top[0]);
            steps.push((swapped, multiplier));
            rows.push([inverse(top[0]), top[1], top[2]]);
            current = [bottom[1] - multiplier * top[1], bottom[2] - multiplier * top[2], 0.0];
        }
        rows.push([inverse(current[0]), 0.0, 0.0]);
        Self { steps, rows }
    }

    fn solve(&self, x: &mut [f64]) {
        for (i, &(swapped, multiplier)) in self.steps.iter().enumerate() {
            let (top, bottom) = if swapped { (x[i + 1], x[i]) } else { (x[i], x[i + 1]) };
            (x[i], x[i + 1]) = (top, bottom - multiplier * top);
        }
        let mut later = [0.0; 2];
        for (x, [inverse, first, second]) in x.iter_mut().zip(&self.rows).rev() {
            *x = (*x - second * later[1] - first * later[0]) * inverse;
            later = [*x, later[0]];
        }
    }
}
