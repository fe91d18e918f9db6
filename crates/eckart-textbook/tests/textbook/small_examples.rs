//! The vectors a and b, the maps M, R and S, the rank-two matrix and the plane.

use std::f64::consts::FRAC_PI_2;

use eckart_textbook::Matrix;
use eckart_textbook::echelon::*;
use eckart_textbook::eigen::*;
use eckart_textbook::elimination::*;
use eckart_textbook::least_squares::*;
use eckart_textbook::maps::*;
use eckart_textbook::power::*;
use eckart_textbook::samples::*;
use eckart_textbook::svd::*;
use eckart_textbook::vectors::*;

use crate::{assert_exact, assert_rounded, assert_within};

fn eigenvectors(a: &Matrix, value: f64) -> Vec<f64> {
    null_space_basis(&(a - &(&Matrix::identity(2) * value))).unwrap().into_vec()
}

#[test]
fn two_vectors() {
    let (a, b) = ([1.0, 0.0, 1.0], [2.0, 1.0, 2.0]);
    assert_eq!(dot(&a, &b), Ok(4.0));
    let norms = [1.0, 2.0, 3.0, f64::INFINITY].map(|p| norm(&b, p).unwrap());
    assert_exact(&norms, &[5.0, 3.0, 17f64.cbrt(), 2.0]);
    assert_rounded(&[cosine_similarity(&a, &b).unwrap()], &[0.9428]);
    assert_exact(&[norm(&a, 2.0).unwrap()], &[2f64.sqrt()]);
    assert_within(&[angle(&a, &b).unwrap().to_degrees()], &[19.47], 0.005);
    assert_exact(&project_onto_line(&a, &b).unwrap(), &[2.0, 0.0, 2.0]);
}

#[test]
fn the_map_m() {
    let m = plane_map();
    assert_eq!(matvec(&m, &[1.0, 0.0]).unwrap(), [2.0, 0.5]);
    assert_eq!(matvec(&m, &[0.0, 1.0]).unwrap(), [1.0, 1.5]);
    assert_eq!((m.trace(), determinant(&m).unwrap()), (3.5, 2.5));
    assert_eq!(eigenvalues_2x2(&m).unwrap(), [(2.5, 0.0), (1.0, 0.0)]);
    assert_eq!([eigenvectors(&m, 2.5), eigenvectors(&m, 1.0)], [[2.0, 1.0], [-1.0, 1.0]]);

    let e = Matrix::from_rows(&[[2.0, 1.0], [1.0, -1.0]]);
    let rebuilt = &(&e * &scaling(2.5, 1.0)) * &inverse(&e).unwrap();
    assert_exact(rebuilt.as_slice(), m.as_slice());
    assert_exact(&[power_iteration(&m, &[1.0, 0.0], Stopping::default()).unwrap().value], &[2.5]);
}

#[test]
fn the_singular_values_of_m() {
    let m = plane_map();
    let s = svd_via_eigen(&m).unwrap().s;
    assert_eq!(m.gram().as_slice(), [4.25, 2.75, 2.75, 3.25]);
    assert_rounded(&symmetric_eigen_2x2(&m.gram()).unwrap().values, &[6.5451, 0.9549]);
    assert_rounded(&s, &[2.5583, 0.9772]);
    assert_exact(&[s[0] * s[1]], &[2.5]);
}

#[test]
fn a_turn_and_a_shear_do_not_commute() {
    let (r, s) = (quarter_turn(), shear(1.0));
    assert_exact(rotation(FRAC_PI_2).as_slice(), r.as_slice());
    assert_eq!(matmul(&r, &s).unwrap().as_slice(), [0.0, -1.0, 1.0, 1.0]);
    assert_eq!(matmul(&s, &r).unwrap().as_slice(), [1.0, -1.0, 1.0, 0.0]);
}

#[test]
fn a_turn_and_a_shear_have_no_basis_of_real_eigenvectors() {
    assert_eq!(eigenvalues_2x2(&quarter_turn()).unwrap(), [(0.0, 1.0), (0.0, -1.0)]);
    assert_eq!(eigenvalues_2x2(&shear(1.0)).unwrap(), [(1.0, 0.0); 2]);
    assert_eq!(eigenvectors(&shear(1.0), 1.0), [1.0, 0.0]);
}

#[test]
fn the_rank_two_matrix() {
    let a = rank_two_matrix();
    let Echelon { reduced, pivots } = reduced_row_echelon(&a).unwrap();
    let expected = [[1.0, 2.0, 0.0, 1.0], [0.0, 0.0, 1.0, 2.0], [0.0; 4]];
    assert_exact(reduced.as_slice(), expected.as_flattened());
    assert_eq!((pivots, rank(&a)), (vec![0, 2], Ok(2)));
    assert_eq!(column_space_basis(&a).unwrap().as_slice(), [1.0, 1.0, 2.0, 0.0, 3.0, 1.0]);
    let null = [[-2.0, 1.0, 0.0, 0.0], [-1.0, 0.0, -2.0, 1.0]];
    assert_exact(null_space_basis(&a).unwrap().transposed().as_slice(), null.as_flattened());
    assert_exact(null_space_basis(&a.transposed()).unwrap().as_slice(), &[-1.0, -1.0, 1.0]);
}

#[test]
fn solvability_does_not_depend_on_the_units_of_b() {
    let a = rank_two_matrix();
    assert_exact(
        &particular_solution(&a, &[7.0, 8.0, 15.0]).unwrap().unwrap(),
        &[4.0, 0.0, 3.0, 0.0],
    );
    for unit in [1e-20, 1.0, 1e20] {
        assert_eq!(is_solvable(&a, &[7.0 * unit, 8.0 * unit, 15.0 * unit]), Ok(true));
        assert_eq!(is_solvable(&a, &[unit, 0.0, 0.0]), Ok(false));
    }
}

#[test]
fn the_projection_onto_a_plane() {
    let (a, b) = plane_and_target();
    let p = project_onto_column_space(&a, &b).unwrap();
    let e: Vec<f64> = b.iter().zip(&p).map(|(b, p)| b - p).collect();
    assert_rounded(&least_squares_normal(&a, &b).unwrap(), &[0.7294, 0.9745]);
    assert_rounded(&p, &[0.7294, 1.1204, 0.3653]);
    assert_rounded(&e, &[-0.0294, -0.2204, 0.7347]);
    assert_exact(&a.transposed().apply(&e), &[0.0, 0.0]);
    assert_rounded(&[&b, &p, &e].map(|v| dot(v, v).unwrap()), &[2.51, 1.9208, 0.5892]);
}

#[test]
fn pivoting_saves_a_system_with_a_tiny_corner() {
    let a = Matrix::from_rows(&[[1e-20, 1.0], [1.0, 1.0]]);
    assert_eq!(eliminate(&a, &[1.0, 2.0]).unwrap().swaps, 1);
    assert_exact(&solve_linear_system(&a, &[1.0, 2.0]).unwrap(), &[1.0, 1.0]);
    assert_exact(&[determinant(&a).unwrap()], &[-1.0]);
}

#[test]
fn deflation_uncovers_the_second_eigenvalue() {
    let a = Matrix::from_rows(&[[2.0, 1.0], [1.0, 2.0]]);
    let first = power_iteration(&a, &[1.0, 0.0], Stopping::default()).unwrap();
    let rest = deflate(&a, first.value, &first.vector).unwrap();
    let second = power_iteration(&rest, &[1.0, 0.0], Stopping::default()).unwrap();
    assert_exact(&[first.value, second.value], &[3.0, 1.0]);
}

#[test]
fn power_iteration_needs_only_a_function() {
    // The identity plus a matrix of ones: its largest eigenvalue is n + 1.
    let apply = |x: &[f64]| {
        let sum: f64 = x.iter().sum();
        Ok::<_, eckart_textbook::Error>(x.iter().map(|entry| entry + sum).collect())
    };
    let run = power_iteration_on(apply, &random_start(10_000, 0), Stopping::default()).unwrap();
    assert_exact(&[run.value], &[10_001.0]);
    assert_eq!(run.history.len(), run.iterations + 1);
}

#[test]
fn repeated_negative_and_zero_eigenvalues() {
    for values in [[2.0, 2.0, 2.0], [1.0, 0.0, -5.0], [0.0; 3]] {
        let eigen = symmetric_eigen(&Matrix::diagonal(&values)).unwrap();
        assert_exact(&eigen.values, &values);
        assert_exact(eigen.vectors.gram().as_slice(), Matrix::identity(3).as_slice());
    }
}

#[test]
fn a_zero_matrix_has_no_triplets() {
    let zero = Matrix::zeros(3, 2);
    assert_eq!(svd_via_eigen(&zero).unwrap().to_matrix(), zero);
    assert_eq!(solve_with_svd(&zero, &[1.0; 3]).unwrap(), [0.0, 0.0]);
    assert_eq!((spectral_norm(&zero), condition_number(&zero)), (Ok(0.0), Ok(f64::INFINITY)));
}

#[test]
fn extreme_scales_change_nothing_but_the_scale() {
    for unit in [1e-290, 1e290] {
        let s = svd_via_eigen(&(&plane_map() * unit)).unwrap().s;
        assert_rounded(&[s[0] / unit, s[1] / unit], &[2.5583, 0.9772]);
        assert_exact(&[norm(&[3.0 * unit, 4.0 * unit], 2.0).unwrap() / unit], &[5.0]);
        assert_exact(
            &[cosine_similarity(&[3.0 * unit, 4.0 * unit], &[unit, 0.0]).unwrap()],
            &[0.6],
        );
    }
}
