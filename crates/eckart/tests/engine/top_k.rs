//! The iterative solver.

use eckart::linalg::multiply;
use eckart::{Error, FnOperator, LowRank, Matrix, Method, Sparse, TopK, Truncation, Which};

use crate::support::*;

fn operator(a: &Matrix) -> FnOperator<'_> {
    FnOperator::new(
        (a.rows(), a.cols()),
        move |x| multiply(a, x),
        move |x| multiply(a.view().transposed(), x),
    )
}

/// Both residuals of each triplet are at most `max(1e-8 σ, 100 ε ‖A‖)`, and as reported.
#[track_caller]
fn assert_promise(a: &Matrix, found: &LowRank, expected: &[f64]) {
    let (u, v) = (found.u.as_ref().unwrap(), &found.v);
    let images = [(multiply(a, v).unwrap(), u), (multiply(a.view().transposed(), u).unwrap(), v)];
    let floor = 100.0 * f64::EPSILON * expected[0];
    assert_eq!(found.singular_values.len(), expected.len());
    for (i, (&value, &truth)) in found.singular_values.iter().zip(expected).enumerate() {
        assert!(
            (value - truth).abs() <= (1e-10 * truth).max(floor),
            "value {i}: {value:e}, not {truth:e}"
        );
        for (image, vectors) in &images {
            let residual =
                norm((0..image.rows()).map(|row| image[(row, i)] - value * vectors[(row, i)]));
            assert!(residual <= (1e-8 * value).max(floor), "residual {i}: {residual:e}");
        }
    }
    assert_orthonormal(u);
    assert_orthonormal(v);
}

#[test]
fn hard_spectra_meet_the_promise() {
    let spectrum =
        |value: &dyn Fn(f64) -> f64| (0..299).map(|i| value(f64::from(i))).collect::<Vec<_>>();
    let cases = [
        (spectrum(&|i| 600.0 - i), 40, Method::Lanczos),
        (spectrum(&|i| 0.3_f64.powf(i)), 22, Method::Bidiagonalization),
        (spectrum(&|i| if i == 0.0 { 1e7 } else { 1.0 - i / 600.0 }), 6, Method::Bidiagonalization),
        (spectrum(&|i| (12.0 - i).max(0.0)), 25, Method::Bidiagonalization),
        (spectrum(&|i| if i < 7.0 { 2.0 } else { 1.0 - i / 600.0 }), 10, Method::Lanczos),
        (spectrum(&|_| 0.0), 5, Method::Bidiagonalization),
        (spectrum(&|i| 1e200 / (1.0 + i)), 3, Method::Bidiagonalization),
        (spectrum(&|i| 1e-200 / (1.0 + i)), 3, Method::Bidiagonalization),
        (spectrum(&|i| 1.0 / (1.0 + i)), 299, Method::Dense),
    ];
    for (values, count, method) in cases {
        for (rows, cols) in [(700, 400), (400, 700)] {
            let a = with_spectrum(rows, cols, &values);
            let iterated = TopK::default().svd(&operator(&a), Truncation::Rank(count)).unwrap();
            assert_eq!(iterated.accuracy.method, method, "{:?}", &values[..3]);
            assert_promise(&a, &iterated, &values[..count]);
            assert_promise(
                &a,
                &TopK::default().svd(&a, Truncation::Rank(count)).unwrap(),
                &values[..count],
            );
        }
    }
}

#[test]
fn an_error_target_is_met_with_the_eckart_young_error() {
    let values: Vec<f64> = (0..200).map(|i| 0.8_f64.powi(i)).collect();
    let a = with_spectrum(1200, 900, &values);
    for target in [0.3, 1e-3, 1e-9] {
        let best = TopK::default().svd(&a, Truncation::Error(target)).unwrap();
        // The tail of a geometric series is the same share of it at every length.
        let rank = (target.ln() / 0.8_f64.ln()).ceil() as usize;
        assert_promise(&a, &best, &values[..rank]);
        let measured =
            distance(a.as_slice(), best.to_matrix().unwrap().to_order(a.order()).as_slice());
        assert_close(&[best.error.unwrap(), measured], &[norm(values[rank..].to_vec()); 2], 1e-5);
    }
}

#[test]
fn every_copy_of_a_repeated_eigenvalue_is_found() {
    // Twenty cycles of 210 nodes: each eigenvalue but the ends comes forty times.
    let (length, size) = (210, 4200);
    let next = |i: usize, step: usize| i / length * length + (i + step) % length;
    let laplacian = FnOperator::symmetric(size, |x| {
        Ok(Matrix::from_fn(size, x.cols(), |i, j| {
            2.0 * x.get(i, j) - x.get(next(i, 1), j) - x.get(next(i, length - 1), j)
        }))
    });
    let first = 2.0 - 2.0 * (std::f64::consts::TAU / length as f64).cos();
    for (which, end, second) in
        [(Which::Smallest, 0.0, first), (Which::LargestMagnitude, 4.0, 4.0 - first)]
    {
        let pairs = TopK::default().eigen(&laplacian, 23, which).unwrap();
        assert!(
            distance(&pairs.values, &[[end; 20].as_slice(), &[second; 3]].concat()) < 1e-10,
            "{:?}",
            pairs.values
        );
        assert_orthonormal(&pairs.vectors);
    }
}

#[test]
fn failures_say_what_went_wrong() {
    let a = random(600, 600, 1);
    let hurried =
        TopK { max_passes: Some(6), ..Default::default() }.svd(&operator(&a), Truncation::Rank(5));
    assert!(
        hurried.unwrap_err().to_string().starts_with("only 0 of 5 pairs converged in 6 passes")
    );
    assert!(matches!(
        TopK::default().eigen(&a, 3, Which::Largest),
        Err(Error::NotSymmetric { .. })
    ));
    assert!(TopK::default().eigen(&operator(&a), 3, Which::Largest).is_err());
    assert!(matches!(TopK::default().svd(&a, Truncation::Rank(601)), Err(Error::InvalidOption(_))));
    let malformed = |offsets: &[i64], indices: &[i64]| {
        Sparse::csr(2, 3, offsets, indices, &[1.0, 2.0]).unwrap_err().to_string()
    };
    assert!(malformed(&[0, 1, 2], &[0, 3]).contains("row 1 has the column index 3"));
    assert!(malformed(&[0, 2, 2], &[-1, 1]).contains("row 0 has the column index -1"));
    assert!(malformed(&[0, 2, 1], &[0, 1]).contains("offsets of row 1"));
}
