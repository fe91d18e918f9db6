//! Input that a routine cannot take is an error that names the cause.

use std::fmt::Debug;

use eckart_textbook::orthogonal::Variant;
use eckart_textbook::power::Stopping;
use eckart_textbook::*;

#[track_caller]
fn assert_says<T: Debug>(result: Result<T>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn non_finite_entries_are_located() {
    let a = Matrix::from_rows(&[[1.0, 2.0], [f64::NAN, 4.0]]);
    assert_says(svd::svd_via_eigen(&a), "NaN at row 1, column 0");
    assert_says(echelon::rank(&a), "NaN at row 1, column 0");
    assert_says(vectors::dot(&[1.0, 2.0], &[1.0, f64::INFINITY]), "inf at entry 1");
}

#[test]
fn shapes_are_checked() {
    let (wide, square) = (samples::rank_two_matrix(), samples::plane_map());
    assert_says(Matrix::from_vec(2, 2, vec![1.0]), "do not make a 2×2");
    assert_says(vectors::norm(&[], 2.0), "no entries");
    assert_says(maps::matmul(&wide, &square), "4 columns");
    assert_says(least_squares::least_squares_qr(&square, &[1.0]), "needs 2 entries");
    assert_says(elimination::determinant(&wide), "must be square");
    assert_says(eigen::symmetric_eigen(&square), "(1, 0) and (0, 1) differ");
    assert_says(elimination::back_substitution(&square, &[1.0, 1.0]), "upper triangular");
    assert_says(signs::align_signs(&square, &wide), "cannot align");
    assert_says(pca::pca(&square, Some(3)), "1 to 2 components");
}

#[test]
fn undefined_answers_are_refused() {
    let flat = Matrix::from_rows(&[[1.0, 2.0], [2.0, 4.0]]);
    assert_says(vectors::norm(&[1.0], 0.5), "at least 1");
    assert_says(vectors::angle(&[0.0], &[1.0]), "no direction");
    assert_says(elimination::solve_linear_system(&flat, &[1.0, 2.0]), "column 1 has no pivot");
    assert_says(orthogonal::gram_schmidt(&flat, Variant::Modified), "column 1 is a combination");
    assert_says(least_squares::least_squares_normal(&(&flat * 1e200), &[1.0, 2.0]), "overflows");
    assert_says(integer_power::integer_power_iteration(&samples::plane_map(), &[1, 0], 1), "whole");
    assert_says(eigen::deflate(&flat, 0.0, &[1e200, 1e200]), "overflows");
    let gram = Matrix::from_rows(&[[18.0, 8.0], [8.0, 6.0]]);
    assert_says(integer_power::integer_power_iteration(&gram, &[1, 0], 40), "outgrow 64 bits");
}

#[test]
fn eigenvalues_of_equal_size_are_an_error() {
    let opposite = Matrix::diagonal(&[3.0, -3.0, 1.0]);
    assert_says(eigen::symmetric_eigen(&opposite), "equal size (here 3.000000)");
    assert_says(eigen::symmetric_eigen(&Matrix::diagonal(&[5.0, 3.0, -3.0])), "equal size");
    let turn = power::power_iteration(&samples::quarter_turn(), &[1.0, 0.0], Stopping::default());
    assert_says(turn, "equal size");
}

#[test]
fn running_out_of_steps_is_an_error() {
    let stopping = Stopping { max_iterations: 38, ..Stopping::default() };
    let a = Matrix::diagonal(&[1.0, 0.5, 0.1]);
    assert_says(power::power_iteration(&a, &[1.0; 3], stopping), "after 38 steps");
}

#[test]
fn large_problems_are_sent_to_the_engine() {
    assert_says(svd::svd_via_eigen(&Matrix::zeros(257, 300)), "use the engine");
    assert_says(least_squares::projection_matrix(&Matrix::zeros(100_000, 1)), "use the engine");
    assert_says(datasets::random_matrix(usize::MAX, 2, 0), "use the engine");
    assert_says(trace::trace(&Matrix::zeros(101, 1), &[0.0; 101]), "at most 100 rows");
}
