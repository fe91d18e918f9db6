//! The twelve pitfalls. Where a figure depends on rounding or on random data, its law is asserted.

use std::f64::consts::FRAC_1_SQRT_2;

use eckart_textbook::experiments::pitfalls::*;

use crate::{assert_exact, assert_rounded, assert_within, over};

const EPSILON: f64 = f64::EPSILON;
/// κ of the polynomial design of degree 9.
const KAPPA: f64 = 3.5e6;

#[track_caller]
fn values<'a>(pitfall: &'a Pitfall, name: &str) -> &'a [f64] {
    pitfall.finding(name).unwrap()
}

#[track_caller]
fn value(pitfall: &Pitfall, name: &str) -> f64 {
    values(pitfall, name)[0]
}

/// Asserts that an error is of the size that its bound suggests.
#[track_caller]
fn assert_near_level(error: f64, level: f64) {
    assert!((1e-3 * level..10.0 * level).contains(&error), "{error:e} is not near {level:e}");
}

#[test]
fn there_are_twelve() {
    let titles: std::collections::HashSet<_> = all().unwrap().iter().map(|p| p.title).collect();
    assert_eq!(titles.len(), 12);
}

#[test]
fn the_normal_equations_lose_twice_the_digits() {
    let p = normal_equations().unwrap();
    assert_within(&[value(&p, "κ(A)")], &[KAPPA], 0.05e6);
    assert_within(&[value(&p, "κ(AᵀA)")], &[1.2e13], 0.05e13);
    assert_near_level(value(&p, "error of the normal equations"), KAPPA * KAPPA * EPSILON);
    assert_near_level(value(&p, "error through the inverse"), KAPPA * KAPPA * EPSILON);
    assert!(value(&p, "error of QR") < KAPPA * EPSILON);
    assert!(value(&p, "error of the engine") < KAPPA * EPSILON);
    assert!(value(&p, "κ(A)²ε at degree 11") > 1.0);
}

#[test]
fn classical_gram_schmidt_loses_orthogonality() {
    let p = classical_gram_schmidt().unwrap();
    assert_near_level(value(&p, "‖QᵀQ - I‖, classical"), KAPPA * KAPPA * EPSILON);
    assert_near_level(value(&p, "‖QᵀQ - I‖, modified"), KAPPA * EPSILON);
    assert!(value(&p, "‖QᵀQ - I‖, engine") < 40.0 * EPSILON);
    assert!(value(&p, "‖QᵀQ - I‖, classical, degree 11") > 0.5);
    let plain = value(&p, "error of the fit, modified, Qᵀb as a product");
    assert_near_level(plain, KAPPA * KAPPA * EPSILON);
    assert!(value(&p, "error of the fit, modified, Qᵀb step by step") < KAPPA * EPSILON);
}

#[test]
fn squaring_loses_a_small_singular_value() {
    let p = svd_through_gram().unwrap();
    assert_within(values(&p, "svd_via_eigen"), &[1.0, 1e-4], 1e-11);
    assert!((values(&p, "√|λ| of AᵀA, by the engine")[2] / 1e-10 - 1.0).abs() > 0.5);
    assert_within(values(&p, "SVD of A, by the engine"), &[1.0, 1e-4, 1e-10], 1e-15);
}

#[test]
fn the_first_ascending_column_has_the_least_variance() {
    let p = wrong_column().unwrap();
    assert_exact(values(&p, "first column"), &over([-1, 2], 5f64.sqrt()));
    assert_exact(values(&p, "last column"), &over([2, 1], 5f64.sqrt()));
    assert_rounded(
        &[value(&p, "variance along it"), value(&p, "variance along that")],
        &[0.6667, 7.3333],
    );
    assert_exact(values(&p, "‖S v - λ1 v‖, first column"), &[20.0 / 3.0]);
    assert_exact(values(&p, "‖S v - λ1 v‖, last column"), &[0.0]);
}

#[test]
fn signs_differ_until_they_are_aligned() {
    let p = unaligned_signs().unwrap();
    assert_rounded(values(&p, "from pca"), &[0.8944, 0.4472]);
    assert_rounded(values(&p, "from power iteration"), &[-0.8944, -0.4472]);
    assert_exact(&[value(&p, "distance"), value(&p, "distance after align_signs")], &[2.0, 0.0]);
}

#[test]
fn uncentred_pca_points_at_the_mean() {
    let p = uncentred_pca().unwrap();
    assert_within(values(&p, "first direction, uncentred"), &[0.0, 1.0], 0.03);
    assert_within(values(&p, "first direction, centred"), &[1.0, 0.0], 0.03);
}

#[test]
fn the_divisor_changes_variances_and_not_shares() {
    let p = mixed_divisors().unwrap();
    assert_eq!(value(&p, "variance of the first feature, over m"), 4.5);
    assert_eq!(value(&p, "variance of the first feature, over m - 1"), 6.0);
    assert_exact(values(&p, "their quotient"), &[4.0 / 3.0]);
    assert_exact(values(&p, "first component's share, both ways"), &[11.0 / 12.0; 2]);
}

#[test]
fn broadcasting_makes_a_matrix_of_the_residual() {
    let p = broadcast_residual().unwrap();
    assert_eq!(values(&p, "shape of the result"), [4.0, 4.0]);
    assert_rounded(values(&p, "its sum of squares"), &[542.5455]);
    assert_rounded(values(&p, "the true sum of squares"), &[0.3636]);
}

#[test]
fn the_determinant_does_not_measure_singularity() {
    let p = determinant_as_rank_test().unwrap();
    assert_exact(&[value(&p, "determinant of 0.1 I, 30×30") / 1e-30], &[1.0]);
    assert_exact(values(&p, "its condition number"), &[1.0]);
    let singular = values(&p, "determinants of four 5×5 matrices of rank 3");
    assert_within(singular, &[0.0; 4], 1e-28);
    assert!(singular.iter().any(|&determinant| determinant != 0.0));
    assert_within(values(&p, "singular values of the first"), &[3.0, 2.0, 1.0, 0.0, 0.0], 1e-14);
    assert_eq!(value(&p, "its rank, with a tolerance"), 3.0);
}

#[test]
fn eigenvalues_are_not_singular_values() {
    let p = eigenvalues_for_singular_values().unwrap();
    assert_eq!(values(&p, "eigenvalues of M"), [2.5, 1.0]);
    assert_rounded(values(&p, "singular values of M"), &[2.5583, 0.9772]);
    assert_within(values(&p, "degrees between its eigenvector lines"), &[71.57], 0.005);
}

#[test]
fn power_iteration_needs_a_gap() {
    let p = no_gap().unwrap();
    assert_eq!(values(&p, "steps needed"), [39.0, 238.0, 2257.0]);
    assert_exact(values(&p, "diag(3, -3), step 99"), &[FRAC_1_SQRT_2, -FRAC_1_SQRT_2]);
    assert_exact(values(&p, "diag(3, -3), step 100"), &[FRAC_1_SQRT_2; 2]);
    assert_exact(values(&p, "λ of diag(3, 1), starting at (0, 1)"), &[1.0]);
    assert_exact(values(&p, "λ of diag(3, 1), starting at random"), &[3.0]);
}

#[test]
fn the_other_product_has_the_left_singular_vectors() {
    let p = wrong_product().unwrap();
    assert_exact(values(&p, "eigenvalues of XᵀX"), &[22.0, 2.0]);
    assert_exact(values(&p, "eigenvalues of X Xᵀ"), &[22.0, 2.0, 0.0, 0.0]);
    assert_exact(values(&p, "first eigenvector of X Xᵀ"), &over([7, 3, -4, -6], 110f64.sqrt()));
}
