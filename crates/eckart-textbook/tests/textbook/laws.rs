//! The theorems, on seeded random matrices.

use eckart_textbook::Matrix;
use eckart_textbook::datasets::{matrix_with_singular_values, random_matrix};
use eckart_textbook::echelon::{null_space_basis, rank};
use eckart_textbook::eigen::symmetric_eigen;
use eckart_textbook::elimination::{determinant, inverse, solve_linear_system};
use eckart_textbook::least_squares::*;
use eckart_textbook::maps::{matmul, matvec};
use eckart_textbook::orthogonal::{Variant, qr_decomposition};
use eckart_textbook::power::random_start;
use eckart_textbook::svd::*;
use eckart_textbook::vectors::{dot, length};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::assert_within;

const SPECTRUM: [f64; 4] = [7.0, 3.0, 2.0, 0.5];

fn with_spectrum(rows: usize, cols: usize, seed: u64) -> Matrix {
    matrix_with_singular_values(rows, cols, &SPECTRUM, seed).unwrap()
}

#[track_caller]
fn assert_same(found: &Matrix, expected: &Matrix) {
    assert_within(found.as_slice(), expected.as_slice(), 1e-9);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn products_compose_maps_and_multiply_volumes(seed in 0..1u64 << 32) {
        let (a, b) = (with_spectrum(4, 4, seed), with_spectrum(4, 4, seed + 1));
        let (ab, x) = (matmul(&a, &b).unwrap(), random_start(4, seed));
        assert_within(&matvec(&ab, &x).unwrap(), &a.apply(&b.apply(&x)), 1e-12);
        let volumes = determinant(&a).unwrap() * determinant(&b).unwrap();
        assert_within(&[determinant(&ab).unwrap(), volumes.abs()], &[volumes, 441.0], 1e-9);
        assert_same(&inverse(&ab).unwrap(), &(&inverse(&b).unwrap() * &inverse(&a).unwrap()));
    }

    #[test]
    fn rank_and_nullity_add_up(m in 4..9usize, n in 4..9usize, seed: u64) {
        let a = with_spectrum(m, n, seed);
        let null = null_space_basis(&a).unwrap();
        assert_eq!((rank(&a), rank(&a.transposed()), null.cols()), (Ok(4), Ok(4), n - 4));
        assert_same(&(&a * &null), &Matrix::zeros(m, n - 4));
    }

    #[test]
    fn both_variants_of_gram_schmidt_factor_the_matrix(m in 4..12usize, seed: u64) {
        let a = with_spectrum(m, 4, seed);
        for variant in [Variant::Classical, Variant::Modified] {
            let qr = qr_decomposition(&a, variant).unwrap();
            assert_same(&(&qr.q * &qr.r), &a);
            assert_same(&qr.q.gram(), &Matrix::identity(4));
            assert!((0..4).all(|j| qr.r[(j, j)] > 0.0));
        }
    }

    #[test]
    fn a_projection_is_symmetric_idempotent_and_perpendicular(m in 4..12usize, seed: u64) {
        let (a, b) = (with_spectrum(m, 4, seed), random_start(m, !seed));
        let p = projection_matrix(&a).unwrap();
        assert_same(&(&p * &p), &p);
        assert_same(&p.transposed(), &p);
        assert_within(&[p.trace()], &[4.0], 1e-12);
        assert_same(&(&a.transposed() * &(&Matrix::identity(m) - &p)), &Matrix::zeros(4, m));
        for solve in [least_squares_normal, least_squares_qr, solve_with_svd] {
            assert_within(&a.apply(&solve(&a, &b).unwrap()), &p.apply(&b), 1e-9);
        }
    }

    #[test]
    fn the_rayleigh_quotient_lies_between_the_eigenvalues(seed: u64) {
        let a = with_spectrum(6, 4, seed).gram();
        let (eigen, x) = (symmetric_eigen(&a).unwrap(), random_start(4, !seed));
        assert_within(&eigen.values, &SPECTRUM.map(|s| s * s), 1e-12);
        assert_same(&eigen.to_matrix(), &a);
        assert!((0.25..=49.0).contains(&(dot(&x, &a.apply(&x)).unwrap() / dot(&x, &x).unwrap())));
    }

    #[test]
    fn truncation_leaves_the_discarded_values(m in 4..9usize, n in 4..9usize, k in 1..4usize, seed: u64) {
        let a = with_spectrum(m, n, seed);
        let svd = svd_via_eigen(&a).unwrap();
        assert_within(&svd.s, &SPECTRUM, 1e-11);
        assert_same(&svd.to_matrix(), &a);
        assert_same(&svd.u.gram(), &Matrix::identity(4));

        let rest = &a - &low_rank_approximation(&a, k).unwrap();
        let errors = [frobenius_norm(&rest).unwrap(), spectral_norm(&rest).unwrap()];
        assert_within(&errors, &[length(&SPECTRUM[k..]), SPECTRUM[k]], 1e-10);

        // The best matrix within any other k directions does worse.
        let rival = &projection_matrix(&random_matrix(m, k, !seed).unwrap()).unwrap() * &a;
        assert!((&a - &rival).length() > errors[0]);
    }

    #[test]
    fn the_svd_gives_the_shortest_solution(seed: u64) {
        let (a, b) = (with_spectrum(4, 7, seed), random_start(4, !seed));
        let x = solve_with_svd(&a, &b).unwrap();
        assert_within(&a.apply(&x), &b, 1e-9);
        assert_within(&null_space_basis(&a).unwrap().transposed().apply(&x), &[0.0; 3], 1e-8);
    }

    #[test]
    fn the_condition_number_is_the_worst_magnification(seed: u64) {
        let a = with_spectrum(4, 4, seed);
        let u = svd_via_eigen(&a).unwrap().u;
        let response = |k| length(&solve_linear_system(&a, &u.column(k)).unwrap());
        assert_within(&[response(3) / response(0), condition_number(&a).unwrap()], &[14.0; 2], 1e-9);
        assert_within(&[condition_number(&a.gram()).unwrap()], &[196.0], 1e-7);
    }

    #[test]
    fn ridge_lifts_every_squared_singular_value(alpha in 0.1..10.0, seed: u64) {
        let a = with_spectrum(6, 4, seed);
        let svd = svd_via_eigen(&a).unwrap();
        let x = ridge_normal(&a, &svd.u.column(3), alpha).unwrap();
        let expected: Vec<f64> = svd.v.column(3).iter().map(|v| v * 0.5 / (0.25 + alpha)).collect();
        assert_within(&x, &expected, 1e-9);
    }
}
