//! A matrix is a linear map, and its columns are where the basis vectors land.
//!
//! The engine's counterpart of the two products is `eckart::linalg::multiply`.

use crate::vectors::plus_multiple;
use crate::{Error, Matrix, Result, checks};

/// The map that turns the plane anticlockwise by `radians`.
pub fn rotation(radians: f64) -> Matrix {
    let (sin, cos) = radians.sin_cos();
    Matrix::from_rows(&[[cos, -sin], [sin, cos]])
}

/// The map that slides each point sideways by `factor` times its height.
pub fn shear(factor: f64) -> Matrix {
    Matrix::from_rows(&[[1.0, factor], [0.0, 1.0]])
}

/// The map that stretches the two axes by `x` and `y`.
pub fn scaling(x: f64, y: f64) -> Matrix {
    Matrix::diagonal(&[x, y])
}

/// A x as a combination of columns: x₁a₁ + … + xₙaₙ. [`Matrix::apply`] is the same product read
/// by rows.
pub fn matvec(a: &Matrix, x: &[f64]) -> Result<Vec<f64>> {
    checks::matrix("the matrix", a)?;
    checks::vector_of_length("the vector", x, a.cols())?;
    let mut sum = vec![0.0; a.rows()];
    for (column, &weight) in a.columns().zip(x) {
        sum = plus_multiple(&sum, weight, &column);
    }
    checks::in_range("the product", &sum)?;
    Ok(sum)
}

/// A B as a composition, B first: column j is where A sends column j of B.
///
/// ```
/// # use eckart_textbook::{Matrix, maps::{matmul, scaling, shear}};
/// let (a, b) = (shear(1.0), scaling(2.0, 1.0));
/// assert_eq!(matmul(&a, &b)?, Matrix::from_rows(&[[2.0, 1.0], [0.0, 1.0]]));
/// assert_eq!(matmul(&b, &a)?, Matrix::from_rows(&[[2.0, 2.0], [0.0, 1.0]]));
/// # Ok::<(), eckart_textbook::Error>(())
/// ```
pub fn matmul(a: &Matrix, b: &Matrix) -> Result<Matrix> {
    checks::matrix("the left matrix", a)?;
    checks::matrix("the right matrix", b)?;
    let (inputs, outputs) = (a.cols(), b.rows());
    if inputs != outputs {
        return Err(Error::Shape(format!(
            "the left matrix has {inputs} columns, but the right matrix has {outputs} rows"
        )));
    }
    checks::fits("the product", a.rows(), b.cols())?;
    let columns: Vec<_> = b.columns().map(|column| matvec(a, &column)).collect::<Result<_>>()?;
    Ok(Matrix::from_columns(a.rows(), &columns))
}
