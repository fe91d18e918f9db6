//! LAPACK's ratios, in plain loops that share nothing with the code under test.

use crate::matrix::{Matrix, Precision};

pub(super) const QR_LIMIT: f64 = 30.0;
pub(super) const SVD_LIMIT: f64 = 50.0;
pub(super) const EIGEN_LIMIT: f64 = 60.0;

/// Plain loops would take minutes on larger matrices, for which faer multiplies.
const LARGEST_PLAIN_PRODUCT: usize = 300;

pub(super) fn product(a: &Matrix, b: &Matrix) -> Matrix {
    assert_eq!(a.cols(), b.rows());
    if a.rows().min(b.cols()) > LARGEST_PLAIN_PRODUCT {
        return crate::kernel::multiply(a.mat(), b.mat()).unwrap();
    }
    let rows: Vec<Vec<f64>> = (0..a.rows()).map(|i| a.row(i)).collect();
    let columns: Vec<Vec<f64>> = (0..b.cols()).map(|j| b.column(j)).collect();
    Matrix::from_fn(a.rows(), b.cols(), |i, j| {
        rows[i].iter().zip(&columns[j]).map(|(a, b)| a * b).sum()
    })
}

pub(super) fn transpose(a: &Matrix) -> Matrix {
    a.clone().transposed()
}

pub(super) fn difference(a: &Matrix, b: &Matrix) -> Matrix {
    assert_eq!((a.rows(), a.cols()), (b.rows(), b.cols()));
    Matrix::from_fn(a.rows(), a.cols(), |i, j| a[(i, j)] - b[(i, j)])
}

/// NaN anywhere gives NaN.
pub(super) fn one_norm(a: &Matrix) -> f64 {
    let sums = (0..a.cols()).map(|j| a.column(j).iter().map(|x| x.abs()).sum::<f64>());
    sums.fold(0.0, |most, sum| if sum > most || sum.is_nan() { sum } else { most })
}

/// `U diag(values) Vᵀ` from the first columns of each.
pub(super) fn rebuilt(u: &Matrix, values: &[f64], v: &Matrix) -> Matrix {
    let left = Matrix::from_fn(u.rows(), values.len(), |i, j| u[(i, j)] * values[j]);
    product(&left, &Matrix::from_fn(values.len(), v.rows(), |i, j| v[(j, i)]))
}

/// Checks results for one matrix.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub(super) name: &'a str,
    pub(super) a: &'a Matrix,
    pub(super) precision: Precision,
}

impl Judge<'_> {
    /// `error / (size · scale · ε)` must be below the limit.
    pub(super) fn ratio(self, what: &str, error: f64, size: usize, scale: f64, limit: f64) {
        let ratio = if error == 0.0 {
            0.0
        } else {
            error / scale / (size.max(1) as f64 * self.precision.epsilon())
        };
        assert!(ratio < limit, "{what} of {}: ratio {ratio}", self.name);
    }

    fn orthonormal(self, what: &str, q: &Matrix, limit: f64) {
        let identity = Matrix::from_fn(q.cols(), q.cols(), |i, j| f64::from(i == j));
        self.ratio(
            what,
            one_norm(&difference(&identity, &product(&transpose(q), q))),
            q.rows(),
            1.0,
            limit,
        );
    }

    pub(super) fn rebuilds(self, what: &str, rebuilt: &Matrix, size: usize, limit: f64) {
        self.ratio(what, one_norm(&difference(self.a, rebuilt)), size, one_norm(self.a), limit);
    }

    pub(super) fn qr(self, q: &Matrix, r: &Matrix) {
        assert!(
            (0..r.rows()).all(|i| (0..i.min(r.cols())).all(|j| r[(i, j)] == 0.0)),
            "{}",
            self.name
        );
        let error = one_norm(&difference(r, &product(&transpose(q), self.a)));
        self.ratio("R − QᵀA", error, q.rows(), one_norm(self.a), QR_LIMIT);
        self.rebuilds("A − QR", &product(q, r), q.rows(), QR_LIMIT);
        self.orthonormal("Q", q, QR_LIMIT);
    }

    pub(super) fn svd(self, u: &Matrix, values: &[f64], v: &Matrix) {
        assert_eq!(values.len(), self.a.rows().min(self.a.cols()));
        assert!(
            values.is_sorted_by(|a, b| a >= b) && values.iter().all(|&x| x >= 0.0),
            "{}",
            self.name
        );
        self.rebuilds("A − UΣVᵀ", &rebuilt(u, values, v), self.a.cols(), SVD_LIMIT);
        self.orthonormal("U", u, SVD_LIMIT);
        self.orthonormal("V", v, SVD_LIMIT);
    }

    pub(super) fn symmetric_eigen(self, values: &[f64], z: &Matrix) {
        assert!(values.is_sorted_by(|a, b| a >= b), "{}", self.name);
        self.rebuilds("A − ZΛZᵀ", &rebuilt(z, values, z), values.len(), EIGEN_LIMIT);
        self.orthonormal("Z", z, EIGEN_LIMIT);
    }

    pub(super) fn same_values(self, found: &[f64], expected: &[f64]) {
        assert_eq!(found.len(), expected.len());
        let largest = expected.iter().fold(0.0, |most, x| x.abs().max(most));
        for (found, expected) in found.iter().zip(expected) {
            let size = (self.a.rows().min(self.a.cols()) as f64).sqrt() as usize;
            self.ratio("the values", (found - expected).abs(), size, largest, SVD_LIMIT);
        }
    }

    /// The residual is orthogonal to the columns. `b` must have a norm near 1.
    pub(super) fn least_squares(self, b: &Matrix, x: &Matrix) {
        let gradient = product(&transpose(&difference(b, &product(self.a, x))), self.a);
        let size = self.a.rows().max(self.a.cols());
        let scale = one_norm(self.a) * one_norm(b).max(one_norm(self.a) * one_norm(x));
        self.ratio("(b − Ax)ᵀA", one_norm(&gradient), size, scale, QR_LIMIT);
    }
}
