//! PCA on every route.

use eckart::{Data, Keep, Matrix, Method, Moments, Order, Pca, PcaOptions, Rows, Summary};

use crate::support::*;

fn keeping(count: usize) -> PcaOptions {
    PcaOptions { keep: Keep::Count(count), ..Default::default() }
}

fn power_law(count: usize, exponent: f64) -> Vec<f64> {
    (1..=count).map(|i| (i as f64).powf(-exponent)).collect()
}

#[track_caller]
fn assert_same_model(found: &Pca, expected: &Pca, relative: f64) {
    assert_close(&found.explained_variance, &expected.explained_variance, relative);
    assert_close(&found.explained_variance_ratio, &expected.explained_variance_ratio, relative);
    assert!(distance(&found.mean, &expected.mean) <= 1e-14 * norm(expected.mean.clone()).max(1.0));
    for i in 0..expected.components.rows() {
        assert!(
            distance(&found.components.row(i), &expected.components.row(i)) < 1e-6,
            "component {i}"
        );
    }
}

#[test]
fn each_route_is_reached_and_meets_the_promise() {
    let steep: Vec<f64> = (0..40).map(|i| 1e-10_f64.powf(f64::from(i) / 39.0)).collect();
    let mut deficient = power_law(30, 1.0);
    deficient.resize(60, 0.0);
    let cases = [
        (20_000, 40, power_law(40, 0.7), 5, Method::Gram),
        (20_000, 40, steep, 40, Method::CholeskyQr),
        (12_000, 500, power_law(500, 0.7), 12, Method::CorrectedGram),
        (300, 20_000, power_law(299, 0.7), 6, Method::CorrectedGram),
        (2500, 2000, power_law(200, 1.0), 4, Method::Lanczos),
        (150, 400, deficient, 50, Method::Householder),
    ];
    for (rows, cols, values, count, method) in cases {
        let data = with_spectrum(rows, cols, &values);
        for order in [Order::RowMajor, Order::ColumnMajor] {
            let data = data.clone().to_order(order);
            let pca = keeping(count).fit(&data).unwrap();
            assert_eq!(pca.accuracy.method, method, "{rows}×{cols}");
            assert_eq!(pca.rank, values[..count].iter().filter(|&&value| value > 0.0).count());
            assert_orthonormal(&pca.components.clone().transposed());
            let scores = pca.transform::<f64>(&data).unwrap();
            for (i, &value) in values[..count].iter().enumerate() {
                assert!(
                    (pca.singular_values[i] - value).abs() <= 1e-12 * value + 1e-14,
                    "{method} {i}"
                );
                assert!(
                    (norm(scores.column(i)) - value).abs() <= 1e-12 * value + 1e-14,
                    "{method} {i}"
                );
            }
            let left_out = (rows.min(cols) - count).max(1) as f64;
            let noise = norm(values[count..].to_vec()).powi(2) / (rows - 1) as f64 / left_out;
            assert!((pca.noise_variance - noise).abs() <= 1e-9 * noise + 1e-30, "{method}");
            assert_eq!(
                pca,
                keeping(count).fit(&data).unwrap(),
                "the same call gives the same bits"
            );
        }
    }
}

#[test]
fn offsets_and_extreme_scales_change_nothing() {
    for (rows, cols) in [(50, 4), (40_000, 20), (100, 5000)] {
        let noise = random(rows, cols, 1);
        let exact = |i, j: usize| (noise[(i, j)] * 4096.0 / (1 + j) as f64).round() / 1024.0;
        let expected = keeping(3).fit(&Matrix::from_fn(rows, cols, exact)).unwrap();
        for (offset, scale) in [(1e12, 1.0), (0.0, 1e290), (1e3, 2_f64.powi(-960))] {
            let pca = keeping(3)
                .fit(&Matrix::from_fn(rows, cols, |i, j| (exact(i, j) + offset) * scale))
                .unwrap();
            let values: Vec<f64> = pca.singular_values.iter().map(|value| value / scale).collect();
            assert_close(&values, &expected.singular_values, 1e-13);
            assert_close(&pca.explained_variance_ratio, &expected.explained_variance_ratio, 1e-13);
        }
    }
}

#[test]
fn the_mean_of_short_numbers_is_exact() {
    for rows in [2, 3, 9, 101, 5001] {
        let pca =
            keeping(1).fit(&Matrix::from_fn(rows, 2, |i, j| (i * (j + 1) + 1) as f64)).unwrap();
        assert_eq!(pca.mean, [(rows + 1) as f64 / 2.0, rows as f64]);
    }
}

#[test]
fn a_column_that_the_sample_misjudges_is_rescaled() {
    for size in [1e-200, 1e200] {
        let mut data = random(50_000, 20, 1);
        (0..50_000).for_each(|i| data[(i, 3)] = if i == 7 { size } else { 0.0 });
        let pca = PcaOptions { scale: true, ..Default::default() }.fit(&data).unwrap();
        assert_close(&[pca.scale.unwrap()[3]], &[size / 50_000_f64.sqrt()], 1e-12);
        assert_close(&[pca.explained_variance.iter().sum()], &[20.0], 1e-12);
    }
}

#[test]
fn a_variance_target_finds_the_fewest_components() {
    for (rows, cols) in [(40, 12), (9000, 300), (1500, 1400)] {
        let values = power_law(cols.min(300), 1.0);
        let data = with_spectrum(rows, cols, &values);
        for share in [0.5, 0.9, 0.98] {
            let enough =
                |&k: &usize| (norm(values[..k].to_vec()) / norm(values.clone())).powi(2) >= share;
            let pca = PcaOptions { keep: Keep::Variance(share), ..Default::default() }
                .fit(&data)
                .unwrap();
            assert_close(&pca.singular_values, &values[..(1..).find(enough).unwrap()], 1e-10);
        }
    }
}

#[test]
fn a_weight_is_a_number_of_copies() {
    for (rows, cols) in [(30, 5), (20_000, 30), (120, 3000)] {
        let data = with_spectrum(rows, cols, &power_law(5, 1.0));
        let weights: Vec<f64> = (0..rows).map(|i| (i % 3) as f64).collect();
        let copies: Vec<usize> = (0..rows).flat_map(|i| vec![i; i % 3]).collect();
        let repeated = Matrix::from_fn(copies.len(), cols, |i, j| data[(copies[i], j)]);
        let options = PcaOptions { scale: true, ..keeping(3) };
        let weighted = options.fit(Rows::new(&data).with_weights(&weights)).unwrap();
        assert_same_model(&weighted, &options.fit(&repeated).unwrap(), 1e-11);
    }
}

#[test]
fn sparse_input_equals_dense_even_with_a_large_mean() {
    for (rows, cols) in [(40, 9), (3000, 700), (600, 2500)] {
        let mut data = mostly_zero(rows, cols, 5);
        (0..rows).for_each(|i| data[(i, 4)] = 1e9 + (i % 5) as f64 / 16.0);
        let weights: Vec<f64> = (0..rows).map(|i| (i % 4) as f64).collect();
        for (scale, weights) in [(false, None), (true, Some(&weights[..]))] {
            let fit = |features: Data| {
                PcaOptions { scale, ..keeping(4) }
                    .fit(Rows { features, targets: None, weights })
                    .unwrap()
            };
            let dense = fit((&data).into());
            let scores = dense.transform::<f64>(&data).unwrap();
            for_each_sparse_form(&data, |sparse| {
                assert_same_model(&fit(sparse.into()), &dense, 1e-10);
                assert!(
                    distance(dense.transform(sparse).unwrap().as_slice(), scores.as_slice())
                        < 1e-11
                );
            });
        }
    }
}

#[test]
fn summaries_merged_in_any_order_equal_one_fit() {
    let noise = with_spectrum(200_000, 12, &power_law(12, 2.0));
    let data = Matrix::from_fn(200_000, 12, |i, j| {
        1e9 + 1e3 * noise[(i, j)] + (i / 1000 * (j % 2)) as f64
    });
    let expected = PcaOptions::default().fit(&data).unwrap();
    let cuts = [0, 1, 3, 6, 100_000, 100_500, 200_000];
    let part = |k: usize, compact: bool| {
        let mut summary = Summary::new();
        summary.add(data.view().row_range(cuts[k]..cuts[k + 1])).unwrap();
        if compact {
            summary.compact().unwrap();
        }
        summary
    };
    for (order, compact) in [([0, 1, 2, 3, 4, 5], false), ([5, 0, 3, 2, 4, 1], true)] {
        let mut all = Summary::new();
        order.into_iter().for_each(|k| all.merge(part(k, compact)).unwrap());
        assert!(all.add(&Matrix::from_fn(3, 12, |i, _| 1.0 / (i as f64))).is_err());
        assert_eq!(all.rows(), 200_000);
        assert_same_model(&PcaOptions::default().fit_summary(&all).unwrap(), &expected, 1e-9);
    }
}

#[test]
fn more_than_two_to_the_31_rows_are_counted() {
    let mut summary = Summary::new();
    summary.add(&Matrix::from_rows(&[[1e9 - 1.0], [1e9 + 1.0]])).unwrap();
    summary.compact().unwrap();
    (0..33).for_each(|_| summary.merge(summary.clone()).unwrap());
    let pca = PcaOptions::default().fit_summary(&summary).unwrap();
    assert_eq!((pca.rows, pca.mean[0]), (1 << 34, 1e9));
    assert_close(&pca.explained_variance, &[1.0 + 1.0 / (2_f64.powi(34) - 1.0)], 1e-13);
}

#[test]
fn an_operator_over_merged_moments_equals_one_fit() {
    let data = with_spectrum(400, 600, &power_law(300, 0.7));
    let mut moments = Moments::of(data.view().row_range(0..150)).unwrap();
    moments.merge(&Moments::of(data.view().row_range(150..400)).unwrap()).unwrap();
    let options = PcaOptions { scale: true, ..keeping(5) };
    let pca = options.fit_operator(&moments.standardize(&data, true).unwrap(), &moments).unwrap();
    assert_same_model(&pca, &options.fit(&data).unwrap(), 1e-10);
}
