//! The small, fixed examples that the programs, figures and tests share.

use crate::Matrix;

/// The worked example: four observations of two features, and their targets.
pub fn worked_example() -> (Matrix, Vec<f64>) {
    let features = Matrix::from_rows(&[[2.0, 2.0], [4.0, 2.0], [7.0, 3.0], [7.0, 5.0]]);
    (features, vec![1.0, 3.0, 9.0, 11.0])
}

/// M: a map of the plane that is not symmetric, with the eigenvalues 2.5 and 1.
pub fn plane_map() -> Matrix {
    Matrix::from_rows(&[[2.0, 1.0], [0.5, 1.5]])
}

/// R: a quarter turn, with exact zeros.
pub fn quarter_turn() -> Matrix {
    Matrix::from_rows(&[[0.0, -1.0], [1.0, 0.0]])
}

/// A 3×4 matrix whose third row is the sum of the other two.
pub fn rank_two_matrix() -> Matrix {
    Matrix::from_rows(&[[1.0, 2.0, 1.0, 3.0], [2.0, 4.0, 0.0, 2.0], [3.0, 6.0, 1.0, 5.0]])
}

/// Two columns that span a plane in three dimensions, and a point off that plane.
pub fn plane_and_target() -> (Matrix, Vec<f64>) {
    (Matrix::from_rows(&[[1.0, 0.0], [0.2, 1.0], [0.1, 0.3]]), vec![0.7, 0.9, 1.1])
}
