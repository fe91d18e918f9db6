//! Each library's way to do each job, on a view of the input wherever the library allows one.

use super::T;
use crate::{Answer, Input, Result};

use eckart::{Keep, Matrix, Order, PcaOptions, RegressionOptions, Rows, View};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::prelude::*;
use faer::{Accum, Side};
use linfa::prelude::{DatasetBase, Fit};
use nalgebra::{DMatrix, DMatrixView, DVector, DVectorView, RowDVector};
use ndarray::{ArrayView1, ArrayView2, ShapeBuilder};

type Call<'a> = Box<dyn Fn() -> Result<Answer> + 'a>;

pub fn set_up<'a>(input: &'a Input<T>, job: &str, library: &str) -> Result<Call<'a>> {
    let fit = match (job, library) {
        ("pca", "eckart") => eckart_pca,
        ("pca", "faer Gram") => faer_gram_pca,
        ("pca", "faer") => faer_svd_pca,
        ("pca", "nalgebra") => nalgebra_pca,
        ("pca", "linfa") => linfa_pca,
        ("regression", "eckart") => eckart_regression,
        ("regression", "faer Gram") => faer_gram_regression,
        ("regression", "faer") => faer_qr_regression,
        ("regression", "nalgebra") => nalgebra_regression,
        ("regression", "linfa") => linfa_regression,
        _ => return set_up_map(input, library),
    };
    Ok(Box::new(move || fit(input)))
}

/// `transform`, `inverse_transform` and `predict` are all a product with a small matrix, plus a row.
fn set_up_map<'a>(input: &'a Input<T>, library: &str) -> Result<Call<'a>> {
    let (n, k, last) = (input.columns, input.k, input.rows - 1);
    let entry = |i: usize, j: usize| (((i + 1) * (j + 1)) as f64).cos();
    Ok(match library {
        "eckart" => {
            let (map, offset) = (Matrix::from_fn(n, k, entry), vec![1.0; k]);
            Box::new(move || {
                let x = eckart_view(input)?;
                let output = eckart::affine_map::<T>(x, None, map.view(), Some(&offset))?;
                Ok((widen(&output.row(last)), vec![]))
            })
        }
        "faer" => {
            let map = Mat::from_fn(n, k, |i, j| entry(i, j) as T);
            Box::new(move || {
                let mut output = faer_view(input) * &map;
                zip!(&mut output).for_each(|unzip!(value)| *value += 1.0);
                Ok((widen(output.row(last).iter()), vec![]))
            })
        }
        "nalgebra" => {
            let map = DMatrix::from_fn(n, k, |i, j| entry(i, j) as T);
            Box::new(move || {
                let mut output = nalgebra_view(input) * &map;
                output.add_scalar_mut(1.0);
                Ok((widen(output.row(last).iter()), vec![]))
            })
        }
        _ => return Err(format!("{library} has no such job").into()),
    })
}

fn widen<'a, V: Copy + Into<f64> + 'a>(values: impl IntoIterator<Item = &'a V>) -> Vec<f64> {
    values.into_iter().map(|&value| value.into()).collect()
}

fn mean(values: &[T]) -> T {
    (values.iter().map(|&value| eckart::Real::to_f64(value)).sum::<f64>() / values.len() as f64)
        as T
}

fn eckart_view(input: &Input<T>) -> Result<View<'_, T>> {
    let order = if input.column_major { Order::ColumnMajor } else { Order::RowMajor };
    Ok(View::from_slice(&input.x, input.rows, input.columns, order)?)
}

fn eckart_pca(input: &Input<T>) -> Result<Answer> {
    let options = PcaOptions { keep: Keep::Count(input.k), ..Default::default() };
    let pca = options.fit(eckart_view(input)?)?;
    Ok((pca.singular_values, (0..input.k).map(|i| pca.components.row(i)).collect()))
}

fn eckart_regression(input: &Input<T>) -> Result<Answer> {
    let rows = Rows::new(eckart_view(input)?).with_targets(View::column_vector(&input.y));
    let fit = RegressionOptions::default().fit(rows)?;
    Ok((fit.coefficients.row(0), vec![fit.intercepts]))
}

fn faer_view(input: &Input<T>) -> MatRef<'_, T> {
    if input.column_major {
        MatRef::from_column_major_slice(&input.x, input.rows, input.columns)
    } else {
        MatRef::from_row_major_slice(&input.x, input.rows, input.columns)
    }
}

fn faer_centred(input: &Input<T>) -> (Mat<T>, Row<T>) {
    let mut x = faer_view(input).to_owned();
    let means = Row::from_fn(input.columns, |j| mean(x.col_as_slice(j)));
    for j in 0..input.columns {
        x.col_as_slice_mut(j).iter_mut().for_each(|value| *value -= means[j]);
    }
    (x, means)
}

/// The lower triangle of `xᵀx`.
fn faer_gram(x: MatRef<'_, T>) -> Mat<T> {
    let mut gram = Mat::zeros(x.ncols(), x.ncols());
    let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let threads = faer::get_global_parallelism();
    matmul(&mut gram, lower, Accum::Replace, x.transpose(), whole, x, whole, 1.0, threads);
    gram
}

fn faer_gram_pca(input: &Input<T>) -> Result<Answer> {
    let gram = faer_gram(faer_centred(input).0.as_ref());
    let eigen = gram.self_adjoint_eigen(Side::Lower).map_err(|error| format!("{error:?}"))?;
    let top = (0..input.columns).rev().take(input.k);
    Ok(top.map(|j| (widen([&eigen.S()[j]])[0].sqrt(), widen(eigen.U().col(j).iter()))).unzip())
}

fn faer_svd_pca(input: &Input<T>) -> Result<Answer> {
    let svd = faer_centred(input).0.thin_svd().map_err(|error| format!("{error:?}"))?;
    Ok((0..input.k).map(|j| (widen([&svd.S()[j]])[0], widen(svd.V().col(j).iter()))).unzip())
}

fn faer_regression(
    input: &Input<T>,
    solve: impl Fn(Mat<T>, Col<T>) -> Result<Col<T>>,
) -> Result<Answer> {
    let ((x, means), y_mean) = (faer_centred(input), mean(&input.y));
    let slopes = solve(x, Col::from_fn(input.rows, |i| input.y[i] - y_mean))?;
    Ok((widen(slopes.iter()), vec![widen([&(y_mean - &means * &slopes)])]))
}

fn faer_gram_regression(input: &Input<T>) -> Result<Answer> {
    faer_regression(input, |x, y| {
        Ok(faer_gram(x.as_ref()).llt(Side::Lower)?.solve(x.transpose() * y))
    })
}

fn faer_qr_regression(input: &Input<T>) -> Result<Answer> {
    faer_regression(input, |x, y| Ok(x.qr().solve_lstsq(y)))
}

fn nalgebra_view(input: &Input<T>) -> DMatrixView<'_, T, nalgebra::Dyn, nalgebra::Dyn> {
    let (down, across) = if input.column_major { (1, input.rows) } else { (input.columns, 1) };
    DMatrixView::from_slice_with_strides(&input.x, input.rows, input.columns, down, across)
}

fn nalgebra_centred(input: &Input<T>) -> (DMatrix<T>, RowDVector<T>) {
    let mut x = nalgebra_view(input).into_owned();
    let means = x.row_mean();
    x.column_iter_mut().zip(&means).for_each(|(mut column, mean)| column.add_scalar_mut(-mean));
    (x, means)
}

fn nalgebra_pca(input: &Input<T>) -> Result<Answer> {
    let (x, _) = nalgebra_centred(input);
    let eigen = (x.transpose() * &x).symmetric_eigen();
    let values = widen(&eigen.eigenvalues);
    let mut order: Vec<usize> = (0..input.columns).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    let top = order.into_iter().take(input.k);
    Ok(top.map(|j| (values[j].sqrt(), widen(eigen.eigenvectors.column(j)))).unzip())
}

fn nalgebra_regression(input: &Input<T>) -> Result<Answer> {
    let ((x, means), y_mean) = (nalgebra_centred(input), mean(&input.y));
    let y: DVector<T> = DVectorView::from_slice(&input.y, input.rows).add_scalar(-y_mean);
    let factor = (x.transpose() * &x).cholesky().ok_or("not positive definite")?;
    let slopes = factor.solve(&x.tr_mul(&y));
    Ok((widen(&slopes), vec![widen([&(y_mean - means.tr_dot(&slopes))])]))
}

fn ndarray_view(input: &Input<T>) -> Result<ArrayView2<'_, T>> {
    Ok(ArrayView2::from_shape((input.rows, input.columns).set_f(input.column_major), &input.x)?)
}

/// linfa's PCA takes only `f64`, and copies its input in any case.
fn linfa_pca(input: &Input<T>) -> Result<Answer> {
    let records = ndarray_view(input)?.mapv(eckart::Real::to_f64);
    let pca = linfa_reduction::Pca::params(input.k).fit(&DatasetBase::from(records))?;
    Ok((widen(pca.singular_values()), pca.components().outer_iter().map(widen).collect()))
}

fn linfa_regression(input: &Input<T>) -> Result<Answer> {
    let data = DatasetBase::new(ndarray_view(input)?, ArrayView1::from(&input.y));
    let fit = linfa_linear::LinearRegression::new().fit(&data)?;
    Ok((widen(fit.params()), vec![widen([&fit.intercept()])]))
}
