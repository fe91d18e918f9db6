//! Least squares in rational arithmetic.

use eckart::Matrix;
use num_rational::BigRational;
use num_traits::{One, ToPrimitive, Zero};

/// The coefficients and then the intercept of the weighted ridge fit of the stored numbers.
pub fn ridge(x: &Matrix, y: &[f64], weights: &[f64], penalty: f64) -> Vec<f64> {
    let exact = |value: f64| BigRational::from_float(value).unwrap();
    let size = x.cols() + 1;
    let mut system = vec![vec![BigRational::zero(); size + 1]; size];
    for i in 0..x.rows() {
        let row: Vec<_> =
            x.row(i).into_iter().map(exact).chain([One::one(), exact(y[i])]).collect();
        for (equation, factor) in system.iter_mut().zip(&row) {
            let factor = factor * exact(weights[i]);
            equation.iter_mut().zip(&row).for_each(|(sum, entry)| *sum += &factor * entry);
        }
    }
    (0..x.cols()).for_each(|j| system[j][j] += exact(penalty));
    for j in 0..size {
        let pivot = system[j].clone();
        for equation in system.iter_mut().enumerate().filter(|(i, _)| *i != j).map(|(_, row)| row) {
            let factor = &equation[j] / &pivot[j];
            equation.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= &factor * pivot);
        }
    }
    (0..size).map(|j| (&system[j][size] / &system[j][j]).to_f64().unwrap()).collect()
}
