//! Each public factorization in both precisions, and each of its routes on its own.

use fastrand::Rng;

use super::matrices::{Case, SIDES, cases, shapes};
use super::ratios::{Judge, QR_LIMIT, difference, one_norm, product, transpose};
use crate::factor::support::normalize;
use crate::factor::{Vectors, jacobi, jacobi_svd, qr, squared_svd, svd, symmetric};
use crate::linalg::*;
use crate::{Error, Matrix, Order, Real};

/// Calls `test` with each case rounded to `T`, alternately row-major and column-major.
fn for_each_case<T: Real>(
    shapes: &[(usize, usize)],
    symmetric: bool,
    test: impl Fn(Judge, &Matrix<T>),
) {
    let all = shapes.iter().flat_map(|&(m, n)| cases(m, n, T::PRECISION, symmetric));
    for (index, Case { name, matrix }) in all.enumerate() {
        let input = matrix.cast::<T>().to_order([Order::RowMajor, Order::ColumnMajor][index % 2]);
        test(Judge { name: &name, a: &input.cast(), precision: T::PRECISION }, &input);
    }
}

fn squares() -> Vec<(usize, usize)> {
    SIDES.iter().chain(&[97, 130]).map(|&n| (n, n)).collect()
}

fn widened<T: Real>(values: &[T]) -> Vec<f64> {
    values.iter().map(|value| value.to_f64()).collect()
}

macro_rules! in_both_precisions {
    ($($name:ident),*) => {
        mod single { $(#[test] fn $name() { super::$name::<f32>() })* }
        mod double { $(#[test] fn $name() { super::$name::<f64>() })* }
    };
}

in_both_precisions!(
    qr_meets_the_ratios,
    svd_meets_the_ratios,
    symmetric_eigen_meets_the_ratios,
    general_eigen_has_small_residuals,
    lu_and_cholesky_solve,
    least_squares_meets_the_ratio,
    subspaces_and_pseudo_inverse_agree
);

fn qr_meets_the_ratios<T: Real>() {
    for_each_case::<T>(&shapes(), false, |judge, a| {
        let thin = Qr::new(a).unwrap();
        judge.qr(&thin.q().cast(), &thin.r().cast());
        assert_eq!(&qr_r(a).unwrap(), thin.r(), "{}", judge.name);
        if a.rows() <= 50 {
            let full = Qr::full(a).unwrap();
            assert_eq!(full.q().cols(), a.rows());
            judge.qr(&full.q().cast(), &full.r().cast());
        }
        let pivoted = PivotedQr::new(a).unwrap();
        let r: Matrix = pivoted.r().cast();
        Judge { a: &judge.a.select_columns(pivoted.permutation()), ..judge }
            .qr(&pivoted.q().cast(), &r);
        for j in 1..r.rows() {
            let rise = (r[(j, j)].abs() - r[(j - 1, j - 1)].abs() * 1.0001).max(0.0);
            judge.ratio("the rise of the diagonal", rise, 1, r[(0, 0)].abs(), QR_LIMIT);
        }
    });
}

fn svd_meets_the_ratios<T: Real>() {
    for_each_case::<T>(&shapes(), false, |judge, a| {
        let thin = Svd::new(a).unwrap();
        judge.svd(&thin.u().cast(), &widened(thin.values()), &thin.v().cast());
        judge.same_values(&widened(&singular_values(a).unwrap()), &widened(thin.values()));
        if a.rows().max(a.cols()) <= 50 {
            let full = Svd::full(a).unwrap();
            assert_eq!((full.u().cols(), full.v().cols()), (a.rows(), a.cols()));
            judge.svd(&full.u().cast(), &widened(full.values()), &full.v().cast());
        }
    });
}

fn symmetric_eigen_meets_the_ratios<T: Real>() {
    for_each_case::<T>(&squares(), true, |judge, a| {
        let eigen = SymmetricEigen::new(a).unwrap();
        judge.symmetric_eigen(&widened(eigen.values()), &eigen.vectors().cast());
        let values = symmetric_eigenvalues(a, Some(Triangle::Upper)).unwrap();
        judge.same_values(&widened(&values), &widened(eigen.values()));
    });
}

fn general_eigen_has_small_residuals<T: Real>() {
    for_each_case::<T>(&squares(), false, |judge, a| {
        let (n, eigen) =
            (a.rows(), Eigen::new(a).unwrap_or_else(|error| panic!("{}: {error}", judge.name)));
        let widen = |z: Complex<T>| Complex::new(z.re.to_f64(), z.im.to_f64());
        let entry = |i, j| widen(eigen.vectors()[(i, j)]);
        let stretched = |i, j| entry(i, j) * widen(eigen.values()[j]);
        for part in [|z: Complex<f64>| z.re, |z: Complex<f64>| z.im] {
            let images = product(judge.a, &Matrix::from_fn(n, n, |i, j| part(entry(i, j))));
            let error = one_norm(&difference(
                &images,
                &Matrix::from_fn(n, n, |i, j| part(stretched(i, j))),
            ));
            judge.ratio("A v − λ v", error, n, one_norm(judge.a), QR_LIMIT);
        }
        for j in 0..n {
            let length: f64 = (0..n).map(|i| entry(i, j).norm_sqr()).sum();
            judge.ratio("the length of v", (length - 1.0).abs(), n, 1.0, QR_LIMIT);
        }
        assert_eq!(eigenvalues(a).unwrap().len(), n);
    });
}

fn lu_and_cholesky_solve<T: Real>() {
    for_each_case::<T>(&squares(), true, |judge, a| {
        if !["random", "identity", "mild"].iter().any(|kind| judge.name.contains(kind)) {
            return;
        }
        let (n, size) = (a.rows(), one_norm(judge.a));
        let solves = |judge: Judge, b: &Matrix<T>, x: Matrix<T>| {
            let error = one_norm(&difference(&b.cast(), &product(judge.a, &x.cast())));
            judge.ratio("b − A x", error, n, one_norm(judge.a) * one_norm(&x.cast()), QR_LIMIT);
        };
        let b: Matrix<T> = product(judge.a, &Matrix::random(n, 3, &mut Rng::with_seed(1))).cast();
        let lu = Lu::new(a).unwrap();
        solves(judge, &b, lu.solve(&b).unwrap());
        solves(judge, &Matrix::identity(n, n).unwrap().cast(), lu.inverse().unwrap());
        let logarithm: f64 =
            widened(&singular_values(a).unwrap()).iter().map(|value| value.ln()).sum();
        let allowed = 10.0 * n as f64 * T::PRECISION.epsilon().sqrt() * logarithm.abs().max(1.0);
        assert!((lu.log_determinant().1.to_f64() - logarithm).abs() <= allowed, "{}", judge.name);

        let shifted =
            Matrix::from_fn(n, n, |i, j| judge.a[(i, j)] + f64::from(i == j) * 1.5 * size)
                .cast::<T>();
        let (judge, cholesky) =
            (Judge { a: &shifted.cast(), ..judge }, Cholesky::new(&shifted).unwrap());
        judge.rebuilds(
            "A − LLᵀ",
            &product(&cholesky.l().cast(), &transpose(&cholesky.l().cast())),
            n,
            QR_LIMIT,
        );
        solves(judge, &b, cholesky.solve(&b).unwrap());
    });
}

fn least_squares_meets_the_ratio<T: Real>() {
    for_each_case::<T>(&shapes(), false, |judge, a| {
        let b: Matrix<T> = Matrix::random(a.rows(), 2, &mut Rng::with_seed(1)).cast();
        match least_squares(a, &b, None) {
            Ok(fit) => {
                judge.least_squares(&b.cast(), &fit.x.cast());
                assert_eq!(fit.singular_values.len(), a.rows().min(a.cols()));
            }
            // A tiny matrix with a wide spectrum has a solution beyond the type's range.
            Err(Error::Overflow(_)) => assert!(one_norm(judge.a) < 1e-15, "{}", judge.name),
            Err(error) => panic!("{}: {error}", judge.name),
        }
    });
}

fn subspaces_and_pseudo_inverse_agree<T: Real>() {
    for_each_case::<T>(&[(12, 12), (50, 16), (16, 50), (400, 8)], false, |judge, a| {
        if !judge.name.starts_with("mixed three-quarter") {
            return;
        }
        let (m, n, cutoff) = (a.rows(), a.cols(), Cutoff::Default);
        let expected = 3 * m.min(n) / 4;
        assert_eq!(rank(a, cutoff).unwrap(), expected, "{}", judge.name);
        let spaces = [
            column_space(a, cutoff),
            row_space(a, cutoff),
            null_space(a, cutoff),
            left_null_space(a, cutoff),
        ];
        let [columns, rows, null, left_null] = spaces.map(|space| space.unwrap().cast::<f64>());
        assert_eq!(
            [columns.cols(), rows.cols(), null.cols(), left_null.cols()],
            [expected, expected, n - expected, m - expected]
        );
        let size = m.max(n);
        judge.ratio("A N", one_norm(&product(judge.a, &null)), size, one_norm(judge.a), QR_LIMIT);
        judge.ratio(
            "Aᵀ N",
            one_norm(&product(&transpose(judge.a), &left_null)),
            size,
            one_norm(judge.a),
            QR_LIMIT,
        );
        judge.rebuilds(
            "Q Qᵀ A",
            &product(&columns, &product(&transpose(&columns), judge.a)),
            size,
            QR_LIMIT,
        );
        judge.rebuilds(
            "A V Vᵀ",
            &product(&product(judge.a, &rows), &transpose(&rows)),
            size,
            QR_LIMIT,
        );
        judge.rebuilds("the projection", &project(a, a).unwrap().cast(), size, QR_LIMIT);
        let inverse: Matrix = pseudo_inverse(a, cutoff).unwrap().cast();
        judge.rebuilds("A A⁺ A", &product(judge.a, &product(&inverse, judge.a)), size, QR_LIMIT);
        let b: Matrix<T> = Matrix::random(m, 1, &mut Rng::with_seed(1)).cast();
        let shortest = product(&inverse, &b.cast());
        for x in [Svd::new(a).unwrap().solve(&b).unwrap(), least_squares(a, &b, None).unwrap().x] {
            Judge { a: &shortest, ..judge }.rebuilds(
                "the shortest solution",
                &x.cast(),
                size,
                10.0 * QR_LIMIT,
            );
        }
    });
}

#[test]
fn both_qr_routes_agree_down_to_the_signs() {
    let taken = std::cell::Cell::new(0);
    for_each_case::<f64>(
        &[(383, 7), (385, 13), (193, 25), (200, 61), (1000, 270)],
        false,
        |judge, a| {
            if a.cols() > 100 && !judge.name.starts_with("random") {
                return;
            }
            let (q, r) = qr::by_householder(a.into(), Vectors::Thin).unwrap();
            judge.qr(&q, &r);
            let Some((q, fast_r)) = qr::by_cholesky(a.into(), Vectors::Thin).unwrap() else {
                return;
            };
            judge.qr(&q, &fast_r);
            if judge.name.starts_with("random") {
                Judge { a: &r, ..judge }.rebuilds(
                    "the other route's R",
                    &fast_r,
                    a.rows(),
                    QR_LIMIT,
                );
                taken.set(taken.get() + 1);
            }
        },
    );
    assert_eq!(taken.get(), 20, "every random matrix takes the fast route at every scale");
}

#[test]
fn every_svd_route_meets_the_ratios() {
    for_each_case::<f64>(&[(1, 1), (3, 2), (10, 10), (33, 31), (50, 50)], false, |judge, a| {
        let mut a = a.clone().to_order(Order::ColumnMajor);
        normalize(&mut a);
        let faer = [8, usize::MAX]
            .map(|divide_size| svd::by_bidiagonal(&a, Vectors::Thin, divide_size).unwrap());
        assert!(faer[1].is_some(), "{}", judge.name);
        let squared = squared_svd::by_squaring(&a, Vectors::Thin).unwrap();
        let suits = judge.name.contains("even") && a.cols() >= 10;
        assert!(squared.is_some() || !suits, "{}", judge.name);
        for svd in faer.into_iter().chain([squared]).flatten().chain([jacobi_svd(
            a.clone(),
            Vectors::Thin,
        )
        .unwrap()])
        {
            Judge { a: &a, ..judge }.svd(&svd.u, &svd.values, &svd.v);
        }
    });
}

#[test]
fn every_symmetric_route_meets_the_ratios() {
    for_each_case::<f64>(
        &[(1, 1), (2, 2), (10, 10), (25, 25), (50, 50), (101, 101)],
        true,
        |judge, a| {
            let mut a = a.clone().to_order(Order::ColumnMajor);
            normalize(&mut a);
            let divided = symmetric::by_tridiagonal(&a, a.rows()).unwrap().expect(judge.name);
            let iterated =
                symmetric::by_qr_iteration(&a, Vectors::Full).unwrap().expect(judge.name);
            for (values, z) in
                [divided, iterated, jacobi::jacobi_eigen(a.clone(), Vectors::Full).unwrap()]
            {
                Judge { a: &a, ..judge }.symmetric_eigen(&values, &z);
            }
        },
    );
}
