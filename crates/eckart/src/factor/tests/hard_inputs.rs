//! Inputs on which other libraries, faer among them, go wrong.

use std::path::PathBuf;

use fastrand::Rng;

use super::matrices::mixed;
use super::ratios::{Judge, difference, product, rebuilt};
use crate::factor::support::holds;
use crate::linalg::*;
use crate::{Error, Input, Matrix, Precision, Real, View};

fn judge<'a>(name: &'a str, a: &'a Matrix) -> Judge<'a> {
    Judge { name, a, precision: Precision::Double }
}

/// A random tall matrix whose last column is the first plus `gap` times noise, if there is a gap.
fn tall<T: Real>(rows: usize, cols: usize, gap: Option<f64>) -> Matrix<T> {
    let a = Matrix::random(rows, cols, &mut Rng::with_seed(7));
    let entry = |i, j| match gap {
        Some(gap) if j == cols - 1 => a[(i, 0)] + gap * a[(i, j)],
        _ => a[(i, j)],
    };
    Matrix::from_fn(rows, cols, entry).cast()
}

/// Checks QR and SVD to 100 ε in the Frobenius norm, and returns the smallest singular value.
fn factors_rebuild<T: Real>(a: &Matrix<T>) -> f64 {
    let norm = |a: &Matrix| a.as_slice().iter().map(|x| x * x).sum::<f64>().sqrt();
    let (qr, svd, wide) = (Qr::new(a).unwrap(), Svd::new(a).unwrap(), a.cast());
    let values: Vec<f64> = svd.values().iter().map(|value| value.to_f64()).collect();
    for rebuilt in [
        product(&qr.q().cast(), &qr.r().cast()),
        rebuilt(&svd.u().cast(), &values, &svd.v().cast()),
    ] {
        let error = norm(&difference(&wide, &rebuilt)) / norm(&wide);
        assert!(error <= 100.0 * T::PRECISION.epsilon(), "{}×{}: {error:e}", a.rows(), a.cols());
    }
    values[a.cols() - 1]
}

#[test]
fn very_tall_single_precision_matrices_keep_every_column() {
    for (rows, cols) in [(600_000, 4), (650_000, 5)] {
        // Independent uniform columns have singular values near √(rows / 3).
        let smallest = factors_rebuild(&tall::<f32>(rows, cols, None));
        assert!((smallest / (rows as f64 / 3.0).sqrt() - 1.0).abs() < 0.01);
    }
    factors_rebuild(&tall::<f32>(10_000, 4, Some(1e-2)));
}

#[test]
fn close_columns_keep_their_smallest_singular_value() {
    for (rows, cols) in [(900_000, 3), (1_000_000, 4)] {
        let a = tall::<f64>(rows, cols, Some(1e-10));
        // The difference of the close columns is exact, and all but orthogonal to the others.
        let gap = (0..rows).map(|i| (a[(i, cols - 1)] - a[(i, 0)]).powi(2)).sum::<f64>().sqrt();
        assert!((factors_rebuild(&a) / (gap / 2.0_f64.sqrt()) - 1.0).abs() < 1e-3);
    }
}

#[test]
fn very_tall_dependent_columns_fall_back_and_rebuild() {
    let a = Matrix::from_fn(500_000, 3, |i, j| [1.0, (i % 2) as f64, ((i + 1) % 2) as f64][j]);
    assert!(factors_rebuild(&a) < 1e-11);
    assert_eq!(rank(&a, Cutoff::Default).unwrap(), 2);
}

#[test]
fn matrices_of_ones_have_one_singular_value() {
    for (m, n) in (1..=30).flat_map(|m| (1..=30).map(move |n| (m, n))) {
        let a = Matrix::from_fn(m, n, |_, _| 1.0);
        let (svd, mut expected) = (Svd::new(&a).unwrap(), vec![0.0; m.min(n)]);
        expected[0] = ((m * n) as f64).sqrt();
        judge("ones", &a).svd(svd.u(), svd.values(), svd.v());
        judge("ones", &a).same_values(svd.values(), &expected);
        assert_eq!(svd.rank(Cutoff::Default), 1, "{m}×{n}");
    }
}

#[test]
fn scaling_a_matrix_scales_its_decompositions() {
    let random = Matrix::random(200, 200, &mut Rng::with_seed(3));
    let symmetric = Matrix::from_fn(200, 200, |i, j| random[(i, j)] + random[(j, i)]);
    let expected = singular_values(&symmetric).unwrap();
    for scale in [1e-300, 1e-290, 1e-20, 1e-12, 1e160, 1e290] {
        let a = Matrix::from_fn(200, 200, |i, j| symmetric[(i, j)] * scale);
        let (eigen, svd) = (SymmetricEigen::new(&a).unwrap(), Svd::new(&a).unwrap());
        judge("scaled", &a).symmetric_eigen(eigen.values(), eigen.vectors());
        judge("scaled", &a).svd(svd.u(), svd.values(), svd.v());
        let unscaled: Vec<f64> = svd.values().iter().map(|value| value / scale).collect();
        judge("scaled", &a).same_values(&unscaled, &expected);
    }
}

#[test]
fn pivots_follow_a_spectrum_down_to_rounding() {
    let value = |i: usize| f64::EPSILON.powf(i as f64 / 12.0);
    let diagonal = Matrix::from_fn(13, 31, |i, j| if i == j { value(i) } else { 0.0 });
    for seed in 0..200 {
        let qr = PivotedQr::new(&mixed(&diagonal, false, &mut Rng::with_seed(seed))).unwrap();
        for i in 0..12 {
            let share = qr.r()[(i, i)].abs() / value(i);
            assert!((0.1..10.0).contains(&share), "seed {seed}, pivot {i}: {share}");
        }
    }
}

#[test]
fn the_check_refuses_a_slightly_wrong_decomposition() {
    let a = Matrix::random(40, 40, &mut Rng::with_seed(3));
    let (mut u, values, v) = Svd::new(&a).unwrap().into_parts();
    assert!(holds(a.mat(), u.mat(), &values, v.mat()).unwrap());
    u[(17, 29)] += 1e-10;
    assert!(!holds(a.mat(), u.mat(), &values, v.mat()).unwrap());
}

#[test]
fn defective_and_cyclic_matrices_have_eigenvalues() {
    for n in [2, 3, 4, 10, 80] {
        // The plain QR iteration stalls on a cyclic shift, whose eigenvalues are the roots of unity.
        let shift = Matrix::from_fn(n, n, |i, j| f64::from((i + 1) % n == j));
        for value in Eigen::new(&shift).unwrap().values() {
            assert!((value.powu(n as u32) - 1.0).norm_sqr() < 1e-22, "{n}: {value}");
        }
        let jordan = Matrix::from_fn(n, n, |i, j| if i == j { 2.0 } else { f64::from(i + 1 == j) });
        assert!(
            Eigen::new(&jordan).unwrap().values().iter().all(|&value| value == Complex::from(2.0))
        );
    }
    // Similar to [[1, 2], [3, 2]], whose eigenvalues are −1 and 4.
    let mut values = eigenvalues(&Matrix::from_rows(&[[1.0_f64, 2e100], [3e-100, 2.0]])).unwrap();
    values.sort_by(|a, b| a.re.total_cmp(&b.re));
    assert!((values[0].re + 1.0).abs() < 1e-14 && (values[1].re - 4.0).abs() < 1e-14);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let singular =
        Lu::new(&Matrix::from_rows(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]])).unwrap();
    assert!(matches!(singular.inverse(), Err(Error::Singular { column: 2 })));
    let mut wide = Matrix::from_rows(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    assert!(matches!(Lu::new(&wide), Err(Error::NotSquare { rows: 2, cols: 3 })));
    assert!(matches!(Qr::new(&wide).unwrap().solve(&wide), Err(Error::Singular { column: 2 })));
    wide[(0, 2)] = f64::NAN;
    assert!(matches!(
        Svd::new(&wide),
        Err(Error::NonFinite { input: Input::Matrix, row: 0, column: 2, .. })
    ));
    let skew = Matrix::from_rows(&[[1.0, 2.0], [3.0, 1.0]]);
    assert!(matches!(SymmetricEigen::new(&skew), Err(Error::NotSymmetric { row: 1, column: 0 })));
    assert!(matches!(
        Cholesky::from_triangle(&skew, Triangle::Lower),
        Err(Error::NotPositiveDefinite { column: 1 })
    ));
    let huge = View(crate::matrix::Ref::from_repeated_ref(&1.0, 1 << 24, 1 << 24));
    assert!(matches!(Lu::new(huge), Err(Error::OutOfMemory { .. })));
    assert!(matches!(Svd::new(huge), Err(Error::OutOfMemory { .. })));
    assert!(matches!(Qr::full(huge.column_range(0..1)), Err(Error::OutOfMemory { .. })));
}

#[test]
fn a_determinant_overflows_only_if_its_value_does() {
    let diagonal = [1e200, 1e200, -1e-200, 2e-200];
    let lu =
        Lu::new(&Matrix::from_fn(4, 4, |i, j| if i == j { diagonal[i] } else { 0.0_f64 })).unwrap();
    assert!((lu.determinant() + 2.0).abs() < 1e-14);
}

/// The matrices of one folder of Marques, Demmel, Vömel and Parlett's collection, with their paths.
fn collection(folder: &str, symmetric: bool) -> Vec<(PathBuf, Matrix)> {
    let Some(root) = std::env::var_os("ECKART_REFERENCE_DATA") else {
        eprintln!("skipped: ECKART_REFERENCE_DATA is not set");
        return Vec::new();
    };
    let entries = std::fs::read_dir(PathBuf::from(root).join("stcollection").join(folder)).unwrap();
    let paths = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().unwrap() == "dat");
    let read = |path: PathBuf| {
        let rows = numbers(&path);
        let entry = |i: usize, j: usize| match (i.min(j), i.abs_diff(j)) {
            (row, 0) => rows[3 * row + 1],
            (row, 1) if symmetric || i < j => rows[3 * row + 2],
            _ => 0.0,
        };
        let matrix = Matrix::from_fn(rows.len() / 3, rows.len() / 3, entry);
        (path, matrix)
    };
    paths.map(read).collect()
}

/// The numbers of a file after its size. Fortran leaves out the E of a three-digit exponent.
fn numbers(path: &std::path::Path) -> Vec<f64> {
    let parse = |word: &str| {
        let with_exponent = || word.rsplit_once('-').map(|(head, tail)| format!("{head}e-{tail}"));
        word.replace(['D', 'd'], "e").parse().or_else(|_| with_exponent().unwrap().parse()).unwrap()
    };
    std::fs::read_to_string(path).unwrap().split_whitespace().skip(1).map(parse).collect()
}

#[test]
fn the_tridiagonal_collection_meets_the_ratios() {
    for (path, plain) in collection("tridiagonal", true) {
        let mut expected = numbers(&path.with_extension("eig"));
        expected.sort_by(|a, b| b.total_cmp(a));
        for a in [mixed(&plain, true, &mut Rng::with_seed(1)), plain] {
            let (judge, eigen) =
                (judge(path.to_str().unwrap(), &a), SymmetricEigen::new(&a).unwrap());
            judge.symmetric_eigen(eigen.values(), eigen.vectors());
            judge.same_values(eigen.values(), &expected);
            judge.same_values(&symmetric_eigenvalues(&a, None).unwrap(), &expected);
        }
    }
}

#[test]
fn the_bidiagonal_collection_meets_the_ratios() {
    for (path, plain) in collection("bidiagonal", false) {
        for a in [mixed(&plain, false, &mut Rng::with_seed(1)), plain] {
            let (judge, svd) = (judge(path.to_str().unwrap(), &a), Svd::new(&a).unwrap());
            judge.svd(svd.u(), svd.values(), svd.v());
            judge.same_values(&singular_values(&a).unwrap(), svd.values());
        }
    }
}
