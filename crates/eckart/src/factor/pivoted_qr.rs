//! QR factorization with column pivoting.

use faer::prelude::ReborrowMut;

use super::householder::{apply_reflection, make_reflection};
use super::support::normalize;
use super::{Householder, Qr, Vectors, qr};
use crate::error::Result;
use crate::kernel::{Split, multiply, vector};
use crate::matrix::{Data, Matrix, Real, View, column_mut};

/// `A P = Q R`, where the permutation takes the largest remaining column first, so that the
/// diagonal of `R` falls and reveals the rank.
///
/// ```
/// use eckart::{Matrix, linalg::PivotedQr};
///
/// let qr = PivotedQr::new(&Matrix::from_rows(&[[1.0_f64, 2.0], [2.0, 4.0]]))?;
/// assert_eq!(qr.permutation(), [1, 0]);
/// assert!(qr.r()[(1, 1)].abs() < 1e-15);
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PivotedQr<T = f64> {
    factors: Qr<T>,
    permutation: Vec<usize>,
}

impl<T: Real> PivotedQr<T> {
    /// The thin factorization.
    pub fn new<'a>(a: impl Into<View<'a, T>>) -> Result<Self> {
        let (factors, permutation) = pivoted_qr(a.into().into())?;
        Ok(Self { factors: Qr::from_working(factors), permutation })
    }

    /// The orthonormal factor.
    pub fn q(&self) -> &Matrix<T> {
        self.factors.q()
    }

    /// The triangular factor.
    pub fn r(&self) -> &Matrix<T> {
        self.factors.r()
    }

    /// Column `j` of `Q R` is column `permutation()[j]` of `A`.
    pub fn permutation(&self) -> &[usize] {
        &self.permutation
    }
}

fn pivoted_qr(a: Data) -> Result<((Matrix, Matrix), Vec<usize>)> {
    let (q, r) = qr(a, Vectors::Thin)?;
    let order = pivot_order(r.clone())?;
    let pivoted = Householder::new(r.select_columns(&order), r.cols())?;
    Ok(((multiply(q.mat(), pivoted.q(q.cols())?.mat())?, pivoted.r), order))
}

/// The order in which pivoted QR takes the columns. The remaining norms are measured at every step:
/// faer updates them by subtraction, and then takes dependent columns before independent ones.
pub(crate) fn pivot_order(mut a: Matrix) -> Result<Vec<usize>> {
    const COLUMNS: usize = 32;
    let (rows, cols) = (a.rows(), a.cols());
    normalize(&mut a);
    // A last row holds the norm of what is left of each column.
    let mut a = Matrix::stack(a.mat(), Matrix::zeros(1, cols)?.mat())?;
    (0..cols).for_each(|j| a[(rows, j)] = vector::norm(a.col(j)));
    let mut order: Vec<usize> = (0..cols).collect();
    for k in 0..rows.min(cols) {
        let best =
            (k..cols).fold(k, |best, j| if a[(rows, j)] > a[(rows, best)] { j } else { best });
        let mut v = a.col(best)[k..rows].to_vec();
        a.values_mut().copy_within(k * (rows + 1)..(k + 1) * (rows + 1), best * (rows + 1));
        order.swap(k, best);
        let (_, tau) = make_reflection(&mut v);
        Split::new(cols - k - 1, COLUMNS, 32.0 * v.len() as f64, 0).write(
            a.mat_mut().get_mut(k.., k + 1..).transpose_mut(),
            || Ok(()),
            |(), _, columns| {
                let mut columns = columns.transpose_mut();
                for j in 0..columns.ncols() {
                    let (x, norm) = column_mut(columns.rb_mut(), j).split_at_mut(v.len());
                    apply_reflection(x, &v, tau);
                    norm[0] = vector::norm(&x[1..]);
                }
                Ok(())
            },
        )?;
    }
    Ok(order)
}
