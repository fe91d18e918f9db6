//! Least squares and ridge regression on every route.

use eckart::{Error, Input, Matrix, Method, Regression, RegressionOptions, Rows, Summary, View};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::exact;
use crate::support::*;

fn fit<'a>(x: impl Into<eckart::Data<'a>>, y: &'a [f64], ridge: f64) -> Regression {
    let rows = Rows::new(x).with_targets(View::column_vector(y));
    RegressionOptions { ridge, ..Default::default() }.fit(rows).unwrap()
}

fn times(x: &Matrix, coefficients: &[f64]) -> Vec<f64> {
    eckart::linalg::multiply(x, View::column_vector(coefficients)).unwrap().into_vec()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn small_problems_are_solved_exactly(
        rows in 8..24_usize, cols in 1..5_usize, condition in 0..8, offset in 0..4, noise in -12..1,
        unit in -40..40, penalty in prop::sample::select(vec![0.0, 0.0, 1e-9, 3.0]), weighted: bool,
    ) {
        let values: Vec<f64> = (0..cols).map(|i| 10_f64.powf(-f64::from(condition) * i as f64 / 3.0)).collect();
        let centred = with_spectrum(rows, cols, &values);
        let unit = |j: usize| 10_f64.powi(unit * (j as i32 - 1));
        let x = Matrix::from_fn(rows, cols, |i, j| (centred[(i, j)] + 10_f64.powi(offset)) * unit(j));
        let errors = random(rows, 2, 3);
        let y: Vec<f64> = (0..rows).map(|i| norm(centred.row(i)) * 10_f64.powi(noise) + centred[(i, 0)]).collect();
        let weights: Vec<f64> = (0..rows).map(|i| if weighted { 1.5 + errors[(i, 1)] } else { 1.0 }).collect();
        let data = Rows::new(&x).with_targets(View::column_vector(&y)).with_weights(&weights);
        let model = RegressionOptions { ridge: penalty, ..Default::default() }.fit(data).unwrap();
        let found: Vec<f64> = model.coefficients.row(0).into_iter().chain(model.intercepts).collect();
        assert_close(&found, &exact::ridge(&x, &y, &weights, penalty), 4.0 * f64::EPSILON);
    }
}

/// Repeating rows makes a problem too large for exact refinement without changing its solution.
#[test]
fn large_problems_are_within_their_digits_on_every_route() {
    for (condition, noise, method) in
        [(1e1, 1.0, Method::Gram), (1e3, 1e-3, Method::Gram), (1e9, 1e-12, Method::CholeskyQr)]
    {
        let values: Vec<f64> = (0..5).map(|i| f64::powf(condition, -f64::from(i) / 4.0)).collect();
        let (x, errors) = (with_spectrum(30, 5, &values), random(30, 1, 4));
        let y: Vec<f64> = times(&x, &[1.0; 5])
            .iter()
            .zip(errors.as_slice())
            .map(|(y, e)| y + noise * e)
            .collect();
        let expected = &exact::ridge(&x, &y, &[1.0; 30], 0.0)[..5];
        let (many_x, many_y) =
            (Matrix::from_fn(300_000, 5, |i, j| x[(i % 30, j)]), y.repeat(10_000));
        let mut summary = Summary::new();
        for start in (0..300_000).step_by(7500) {
            let batch = Rows::new(many_x.view().row_range(start..start + 7500));
            summary
                .add(batch.with_targets(View::column_vector(&many_y[start..start + 7500])))
                .unwrap();
        }
        let direct = fit(&many_x, &many_y, 0.0);
        assert_eq!(direct.accuracy.method, method);
        for model in [direct, RegressionOptions::default().fit_summary(&summary).unwrap()] {
            let scaled =
                |beta: &[f64]| (0..5).map(|j| beta[j] * norm(x.column(j))).collect::<Vec<_>>();
            let error = distance(&scaled(&model.coefficients.row(0)), &scaled(expected))
                / norm(scaled(expected));
            assert!(
                error <= 10_f64.powf(-model.accuracy.digits),
                "{error:e} for {:?}",
                model.accuracy
            );
            assert!(
                model.accuracy.digits
                    > 13.0 - condition.log10() - (1.0 + condition * noise).log10()
            );
        }
    }
}

#[test]
fn separate_dependencies_in_any_units_give_the_shortest_solution() {
    for rows in [60, 240_000] {
        let noise = random(rows, 3, 1);
        // Two levels of a category, a total in large units, and a column in small units on its own.
        let x = Matrix::from_fn(rows, 6, |i, j| {
            let [a, b] = [0, 1].map(|k| (noise[(i, k)] * 1e3).round() * 1e9);
            [(i % 2) as f64, ((i + 1) % 2) as f64, a, b, a + b, noise[(i, 2)] * 1e-9][j]
        });
        let model = fit(&x, &times(&x, &[4.0, 0.0, 3e-12, 0.0, 0.0, 5e9]), 0.0);
        assert_eq!((model.rank, &model.collinear[..]), (Some(4), &[0, 1, 2, 3, 4][..]));
        assert_close(&model.coefficients.row(0), &[2.0, -2.0, 2e-12, -1e-12, 1e-12, 5e9], 1e-12);
        assert_close(&model.intercepts, &[2.0], 1e-12);
        let errors = model.standard_errors.unwrap().row(0);
        assert!(errors[..5].iter().all(|error| error.is_nan()) && errors[5].is_finite());
    }
}

/// Equal rows are rounded alike, so their errors add up instead of cancelling.
#[test]
fn repeated_rows_do_not_raise_the_rank() {
    for (rows, cols) in [(400, 16), (300, 300), (1000, 200), (200, 3000), (6000, 200)] {
        let (distinct, mut pick) = (random(4, cols, 1), fastrand::Rng::with_seed(2));
        let kinds: Vec<usize> = (0..rows).map(|_| pick.usize(..4)).collect();
        let x = Matrix::from_fn(rows, cols, |i, j| (distinct[(kinds[i], j)] + 1.0).round());
        let y: Vec<f64> = kinds.iter().map(|&kind| kind as f64).collect();
        let model = fit(&x, &y, 0.0);
        assert_eq!(model.rank, Some(3), "{rows}×{cols}");
        assert!(distance(model.predict::<f64>(&x).unwrap().as_slice(), &y) < 1e-11);
        assert_eq!(eckart::PcaOptions::default().fit(&x).unwrap().rank, 3, "{rows}×{cols}");
        let ones = Matrix::from_fn(rows, cols, |_, _| 1.0);
        assert_eq!(eckart::linalg::rank(&ones, Default::default()).unwrap(), 1, "{rows}×{cols}");
    }
}

#[test]
fn a_category_sorted_by_level_is_one_short_of_full_rank() {
    for (rows, levels) in [(3000, 60), (5000, 14), (40_000, 100)] {
        let x = Matrix::from_fn(rows, levels, |i, j| f64::from(i * levels / rows == j));
        let model = fit(&x, random(rows, 1, 1).as_slice(), 0.0);
        assert_eq!((model.rank, model.collinear.len()), (Some(levels - 1), levels));
    }
}

#[test]
fn wide_problems_have_the_shortest_solution_on_both_routes() {
    for (rows, cols) in [(8, 30), (40, 30_000)] {
        let x = random(rows, cols, 1);
        // A combination of the rows that sums to zero lies in the span of the centred rows.
        let expected: Vec<f64> =
            (0..cols).map(|j| x[(0, j)] - 2.0 * x[(3, j)] + x[(5, j)]).collect();
        let y: Vec<f64> = times(&x, &expected).iter().map(|y| y + 7.0).collect();
        let model = fit(&x, &y, 0.0);
        assert!(distance(&model.coefficients.row(0), &expected) < 1e-13 * norm(expected.clone()));
        assert_eq!(model.rank, Some(rows - 1));

        // With a ridge, the gradient of the objective vanishes.
        let model = fit(&x, &y, 5.0);
        let residuals: Vec<f64> = y
            .iter()
            .zip(model.predict::<f64>(&x).unwrap().as_slice())
            .map(|(y, p)| y - p)
            .collect();
        let gradient = times(&x.clone().transposed(), &residuals);
        let penalty: Vec<f64> = model.coefficients.row(0).iter().map(|beta| 5.0 * beta).collect();
        assert!(distance(&gradient, &penalty) < 1e-9 * norm(penalty.clone()));
    }
}

#[test]
fn sparse_fits_equal_dense_ones() {
    let mut x = mostly_zero(4000, 900, 6);
    for i in 0..4000 {
        (x[(i, 1)], x[(i, 2)], x[(i, 7)]) =
            ((i % 2) as f64, 3.0 * ((i + 1) % 2) as f64, 1e6 + (i % 17) as f64);
    }
    let y: Vec<f64> = times(&x, random(900, 1, 1).as_slice())
        .iter()
        .zip(random(4000, 1, 2).as_slice())
        .map(|(y, e)| y + e)
        .collect();
    for ridge in [0.0, 0.01] {
        let dense = fit(&x, &y, ridge);
        for_each_sparse_form(&x, |sparse| {
            let model = fit(sparse, &y, ridge);
            assert_eq!((model.accuracy.method, &model.collinear), (Method::Lsmr, &dense.collinear));
            let expected = dense.coefficients.row(0);
            let error = distance(&model.coefficients.row(0), &expected) / norm(expected);
            assert!(error < 1e-11, "{error:e} with ridge {ridge}");
            assert_close(&model.r_squared, &dense.r_squared, 1e-10);
        });
    }
}

#[test]
fn errors_name_their_place() {
    let (mut x, mut y) = (random(5000, 3, 1), random(5000, 2, 2));
    let fit =
        |x: &Matrix, y: &Matrix| RegressionOptions::default().fit(Rows::new(x).with_targets(y));
    y[(4321, 1)] = f64::INFINITY;
    assert!(matches!(
        fit(&x, &y),
        Err(Error::NonFinite { input: Input::Targets, row: 4321, column: 1, .. })
    ));
    x[(17, 2)] = f64::NAN;
    assert_eq!(fit(&x, &y).unwrap_err().to_string(), "the input contains NaN at row 17, column 2");
    assert!(matches!(fit(&x, &random(4, 1, 1)), Err(Error::Shape(_))));
    assert!(matches!(fit(&random(0, 3, 1), &random(0, 1, 1)), Err(Error::NotEnoughData(_))));
}
