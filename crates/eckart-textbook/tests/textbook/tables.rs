//! Traces of tables that are less tidy than the worked example.

use eckart_textbook::experiments::comparisons::check_trace;
use eckart_textbook::trace::{Trace, trace};
use eckart_textbook::{Error, Matrix, datasets::random_matrix};

use crate::{assert_exact, assert_within};

fn text(trace: &Trace) -> String {
    trace.report(&[], "y").to_string()
}

#[test]
fn every_shape_gives_the_fit_of_the_engine() {
    for (rows, cols) in [(2, 1), (9, 1), (2, 3), (4, 3), (5, 12), (30, 5), (100, 12)] {
        let table = random_matrix(rows, cols + 1, 7).unwrap();
        let trace = trace(&table.first_columns(cols), &table.column(cols)).unwrap();
        let engine = check_trace(&trace).unwrap();
        assert_eq!(trace.subspaces.rank, cols.min(rows - 1));
        assert_exact(&[trace.fit.intercept], &[engine.intercept]);
        assert!(engine.routes.iter().all(|route| route.difference < 1e-9), "{engine:?}");
        assert!(text(&trace).contains("11. Conditioning") && !text(&trace).contains("NaN"));
    }
}

#[test]
fn routes_agree_on_a_slope_of_zero() {
    let trace = trace(&Matrix::from_rows(&[[1.0], [2.0], [3.0]]), &[1.0, 0.0, 1.0]).unwrap();
    let engine = check_trace(&trace).unwrap();
    assert!(engine.routes.iter().all(|route| route.difference < 1e-15), "{engine:?}");
}

#[test]
fn a_repeated_column_shares_its_coefficient() {
    let features = Matrix::from_rows(&[[1.0, 2.0], [2.0, 4.0], [4.0, 8.0]]);
    let trace = trace(&features, &[6.0, 11.0, 21.0]).unwrap();
    assert_exact(&trace.fit.coefficients, &[1.0, 2.0]);
    assert_exact(trace.subspaces.null_space.as_slice(), &[-2.0, 1.0]);
    assert_eq!(trace.qr, Err(Error::DependentColumn { column: 1 }));
    assert!(text(&trace).contains("x2 adds nothing"));
}

#[test]
fn a_constant_column_or_target_is_explained() {
    let features = Matrix::from_rows(&[[0.1, 1.0], [0.1, 2.0], [0.1, 4.0]]);
    assert_exact(&trace(&features, &[2.0, 4.0, 8.0]).unwrap().fit.coefficients, &[0.0, 2.0]);
    assert!(text(&trace(&features, &[0.3; 3]).unwrap()).contains("the target is constant"));
    assert!(trace(&features.first_columns(1), &[2.0, 4.0, 8.0]).is_err());
}

#[test]
fn units_defeat_the_squaring_routes_but_not_the_fit() {
    let features = Matrix::from_rows(&[[2e12, 2e-6], [4e12, 2e-6], [7e12, 3e-6], [7e12, 5e-6]]);
    let trace = trace(&features, &[1.0, 3.0, 9.0, 11.0]).unwrap();
    let w = &trace.fit.coefficients;
    assert_within(&[w[0] * 1e12, w[1] * 1e-6], &[15.0 / 11.0, 13.0 / 11.0], 1e-13);
    assert_eq!(trace.subspaces.rank, 2);
    assert!(text(&trace).contains("singular to working precision"));
    assert!(text(&trace).contains("Only 1 of the 2 singular values"));
}

#[test]
fn nearly_tied_eigenvalues_end_the_spectral_steps_only() {
    let features = Matrix::from_rows(&[[1.0, 0.0], [-1.0, 0.0], [0.0, 1.000001], [0.0, -1.000001]]);
    let trace = trace(&features, &[3.0, -3.0, 0.0, 0.0]).unwrap();
    assert_exact(&trace.fit.coefficients, &[3.0, 0.0]);
    assert!(matches!(trace.spectrum, Err(Error::NoConvergence { .. })));
    assert!(text(&trace).contains("too close in size"));
}
