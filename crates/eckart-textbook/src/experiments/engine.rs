//! The engine's routines, on this crate's matrices.

use eckart::{Order, View, linalg};

use crate::{Error, Matrix, Result};

impl From<eckart::Error> for Error {
    fn from(error: eckart::Error) -> Self {
        Self::Engine(error.to_string())
    }
}

pub(super) fn view(a: &Matrix) -> Result<View<'_>> {
    Ok(View::from_slice(a.as_slice(), a.rows(), a.cols(), Order::RowMajor)?)
}

pub(super) fn copy(a: &eckart::Matrix) -> Matrix {
    Matrix::from_fn(a.rows(), a.cols(), |i, j| a[(i, j)])
}

pub(super) fn least_squares(a: &Matrix, b: &[f64]) -> Result<Vec<f64>> {
    Ok(linalg::least_squares(view(a)?, View::column_vector(b), None)?.x.column(0))
}

pub(super) fn singular_values(a: &Matrix) -> Result<Vec<f64>> {
    Ok(linalg::singular_values(view(a)?)?)
}

pub(super) fn condition_number(a: &Matrix) -> Result<f64> {
    Ok(linalg::condition_number(view(a)?, linalg::Norm::Spectral)?)
}

pub(super) fn orthonormal_basis(a: &Matrix) -> Result<Matrix> {
    Ok(copy(&linalg::Qr::new(view(a)?)?.into_parts().0))
}
