//! Gaussian elimination on a square matrix: solving, inverting and the determinant.
//!
//! **Weakness.** The determinant is a volume, and says nothing about how near a matrix is to
//! being singular. The engine's counterpart is `eckart::linalg::Lu`, which keeps its factors for
//! the next right-hand side; nearness is `eckart::linalg::condition_number`.

use crate::vectors::inner;
use crate::{Error, Matrix, Result, checks};

/// A x = b, reduced to U x = c with U upper triangular.
#[derive(Debug, Clone, PartialEq)]
pub struct Triangular {
    /// U.
    pub upper: Matrix,
    /// c.
    pub right_side: Vec<f64>,
    /// How often two rows changed places.
    pub swaps: usize,
}

/// Elimination with partial pivoting: each column's largest remaining entry becomes its pivot, so
/// that no multiplier exceeds 1.
pub fn eliminate(a: &Matrix, b: &[f64]) -> Result<Triangular> {
    checks::square(a)?;
    checks::system(a, b)?;
    let n = a.rows();
    let mut rows = a.augmented(b);
    let swaps = make_triangular(&mut rows)?;
    Ok(Triangular { upper: rows.first_columns(n), right_side: rows.column(n), swaps })
}

/// Solves U x = c from the last row upwards. U must be upper triangular.
pub fn back_substitution(upper: &Matrix, c: &[f64]) -> Result<Vec<f64>> {
    checks::upper_triangular(upper)?;
    checks::system(upper, c)?;
    let mut x = vec![0.0; c.len()];
    for i in (0..c.len()).rev() {
        if upper[(i, i)] == 0.0 {
            return Err(Error::Singular { column: i });
        }
        let known = inner(&upper.row(i)[i + 1..], &x[i + 1..]);
        x[i] = (c[i] - known) / upper[(i, i)];
    }
    checks::in_range("the solution", &x)?;
    Ok(x)
}

/// The x with A x = b. A pivot no larger than the rounding of A's entries is [`Error::Singular`].
///
/// ```
/// # use eckart_textbook::{Matrix, elimination::solve_linear_system};
/// let a = Matrix::from_rows(&[[0.0, 2.0], [4.0, 1.0]]);
/// assert_eq!(solve_linear_system(&a, &[6.0, 7.0])?, [1.0, 3.0]);
/// # Ok::<(), eckart_textbook::Error>(())
/// ```
pub fn solve_linear_system(a: &Matrix, b: &[f64]) -> Result<Vec<f64>> {
    let Triangular { upper, right_side, .. } = eliminate(a, b)?;
    check_pivots(a, &upper)?;
    back_substitution(&upper, &right_side)
}

/// A⁻¹, whose column j solves A x = eⱼ. To solve a system, [`solve_linear_system`] is cheaper and
/// more accurate.
pub fn inverse(a: &Matrix) -> Result<Matrix> {
    checks::square(a)?;
    let n = a.rows();
    let beside_identity = |i, j| {
        if j < n { a[(i, j)] } else { f64::from(j - n == i) }
    };
    let mut rows = Matrix::from_fn(n, 2 * n, beside_identity);
    make_triangular(&mut rows)?;
    let upper = rows.first_columns(n);
    check_pivots(a, &upper)?;
    let solve = |j| back_substitution(&upper, &rows.column(n + j));
    Ok(Matrix::from_columns(n, &(0..n).map(solve).collect::<Result<Vec<_>>>()?))
}

/// The product of the pivots, with one change of sign for each swap: the factor by which A scales
/// volumes.
pub fn determinant(a: &Matrix) -> Result<f64> {
    let Triangular { upper, swaps, .. } = eliminate(a, &vec![0.0; a.rows()])?;
    let product: f64 = (0..a.rows()).map(|i| upper[(i, i)]).product();
    checks::in_range("the determinant", &[product])?;
    Ok(if swaps % 2 == 0 { product } else { -product })
}

/// Clears everything below the diagonal, and returns the number of swaps.
fn make_triangular(rows: &mut Matrix) -> Result<usize> {
    let mut swaps = 0;
    for k in 0..rows.rows() {
        let best = pivot_row(rows, k, k);
        if rows[(best, k)] == 0.0 {
            continue;
        }
        swap_rows(rows, k, best);
        swaps += usize::from(best != k);
        for below in k + 1..rows.rows() {
            subtract_row(rows, below, k, k);
        }
    }
    checks::in_range("elimination", rows.as_slice())?;
    Ok(swaps)
}

fn check_pivots(a: &Matrix, upper: &Matrix) -> Result<()> {
    let rounding = a.rows() as f64 * f64::EPSILON * a.largest_entry();
    match (0..a.rows()).find(|&k| upper[(k, k)].abs() <= rounding) {
        Some(column) => Err(Error::Singular { column }),
        None => Ok(()),
    }
}

/// The first row, from `start` down, with the largest entry in `column`.
pub(crate) fn pivot_row(a: &Matrix, start: usize, column: usize) -> usize {
    let size = |row| a[(row, column)].abs();
    (start..a.rows()).fold(start, |best, row| if size(row) > size(best) { row } else { best })
}

pub(crate) fn swap_rows(a: &mut Matrix, i: usize, k: usize) {
    for j in 0..a.cols() {
        (a[(i, j)], a[(k, j)]) = (a[(k, j)], a[(i, j)]);
    }
}

/// Subtracts from row `target` the multiple of row `source` that clears its entry in `column`.
/// The source row is zero to the left of that column.
pub(crate) fn subtract_row(a: &mut Matrix, target: usize, source: usize, column: usize) {
    let multiplier = a[(target, column)] / a[(source, column)];
    a[(target, column)] = 0.0;
    for j in column + 1..a.cols() {
        a[(target, j)] -= multiplier * a[(source, j)];
    }
}
