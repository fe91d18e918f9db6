//! Elimination on a matrix of any shape: its rank, its column and null spaces, and whether
//! A x = b can be solved.
//!
//! **Weakness.** Small pivots only hint at small singular values, and the bases are not
//! orthogonal. The engine's `eckart::linalg::{rank, column_space, null_space}` use the SVD.

use crate::elimination::{pivot_row, subtract_row, swap_rows};
use crate::vectors::largest_magnitude;
use crate::{Matrix, Result, checks};

/// A pivot below this share of the largest entry counts as zero. Elimination leaves rounding
/// where exact arithmetic leaves 0, and small pivots magnify it, so this is well above ε.
pub const PIVOT_TOLERANCE: f64 = 1e-10;

/// A reduced row echelon form.
#[derive(Debug, Clone, PartialEq)]
pub struct Echelon {
    /// Each row that is not zero starts with a 1, which is alone in its column.
    pub reduced: Matrix,
    /// The columns of those ones, from left to right.
    pub pivots: Vec<usize>,
}

/// Gauss-Jordan elimination with partial pivoting.
pub fn reduced_row_echelon(a: &Matrix) -> Result<Echelon> {
    checks::matrix("the matrix", a)?;
    let negligible = PIVOT_TOLERANCE * a.largest_entry();
    let mut reduced = a.clone();
    let mut pivots = Vec::new();
    for column in 0..a.cols() {
        let row = pivots.len();
        if row == a.rows() {
            break;
        }
        let best = pivot_row(&reduced, row, column);
        let pivot = reduced[(best, column)];
        if pivot.abs() <= negligible {
            (row..a.rows()).for_each(|i| reduced[(i, column)] = 0.0);
            continue;
        }
        swap_rows(&mut reduced, row, best);
        (column..a.cols()).for_each(|j| reduced[(row, j)] /= pivot);
        for other in (0..a.rows()).filter(|&other| other != row) {
            subtract_row(&mut reduced, other, row, column);
        }
        pivots.push(column);
    }
    checks::in_range("elimination", reduced.as_slice())?;
    Ok(Echelon { reduced, pivots })
}

/// The number of pivots, which is the dimension of the column space and of the row space.
pub fn rank(a: &Matrix) -> Result<usize> {
    Ok(reduced_row_echelon(a)?.pivots.len())
}

/// The columns of A that hold pivots: a basis of everything that A x can be.
pub fn column_space_basis(a: &Matrix) -> Result<Matrix> {
    Ok(a.select_columns(&reduced_row_echelon(a)?.pivots))
}

/// A basis of the x with A x = 0, as columns. Each sets one free variable to 1 and the other free
/// variables to 0. The left null space is the null space of Aᵀ.
pub fn null_space_basis(a: &Matrix) -> Result<Matrix> {
    let Echelon { reduced, pivots } = reduced_row_echelon(a)?;
    checks::fits("the basis", a.cols(), a.cols() - pivots.len())?;
    let mut basis = Vec::new();
    for free in (0..a.cols()).filter(|column| !pivots.contains(column)) {
        let mut x = vec![0.0; a.cols()];
        x[free] = 1.0;
        for (row, &pivot) in pivots.iter().enumerate() {
            x[pivot] -= reduced[(row, free)];
        }
        basis.push(x);
    }
    Ok(Matrix::from_columns(a.cols(), &basis))
}

/// The solution of A x = b whose free variables are 0, or `None` if there is no solution. Every
/// other solution is this one plus a vector of the null space.
pub fn particular_solution(a: &Matrix, b: &[f64]) -> Result<Option<Vec<f64>>> {
    checks::system(a, b)?;
    // Each side is measured in its own units, so that neither looks like rounding beside the other.
    let a_unit = a.largest_entry().max(f64::MIN_POSITIVE);
    let b_unit = largest_magnitude(b).max(f64::MIN_POSITIVE);
    let b: Vec<f64> = b.iter().map(|entry| entry / b_unit).collect();
    let Echelon { reduced, pivots } = reduced_row_echelon(&a.map(|e| e / a_unit).augmented(&b))?;

    // A pivot in the column of b is a row that reads 0 = 1.
    if pivots.contains(&a.cols()) {
        return Ok(None);
    }
    let mut x = vec![0.0; a.cols()];
    for (row, &pivot) in pivots.iter().enumerate() {
        x[pivot] = reduced[(row, a.cols())] * b_unit / a_unit;
    }
    checks::in_range("the solution", &x)?;
    Ok(Some(x))
}

/// Whether b lies in the column space of A.
pub fn is_solvable(a: &Matrix, b: &[f64]) -> Result<bool> {
    Ok(particular_solution(a, b)?.is_some())
}
