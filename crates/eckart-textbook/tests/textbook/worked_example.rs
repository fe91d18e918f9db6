//! Every quantity of the worked example, against the value found on paper.

use eckart_textbook::Matrix;
use eckart_textbook::echelon::null_space_basis;
use eckart_textbook::eigen::symmetric_eigen_2x2;
use eckart_textbook::least_squares::least_squares_qr;
use eckart_textbook::pca::covariance;
use eckart_textbook::svd::{condition_number, frobenius_norm, spectral_norm};
use eckart_textbook::trace::{Spectrum, Trace, trace_worked_example};
use eckart_textbook::vectors::dot;

use crate::{assert_exact, assert_rounded, assert_within, over};

const W: [f64; 2] = [15.0 / 11.0, 13.0 / 11.0];

fn trace() -> Trace {
    trace_worked_example().unwrap()
}

fn spectrum() -> Spectrum {
    trace().spectrum.unwrap()
}

#[test]
fn centring_and_subspaces() {
    let trace = trace();
    assert_eq!((trace.feature_means, trace.target_mean), (vec![5.0, 3.0], 6.0));
    assert_eq!(trace.x.as_slice(), [-3.0, -1.0, -1.0, -1.0, 2.0, 0.0, 2.0, 2.0]);
    assert_eq!(trace.y, [-5.0, -3.0, 3.0, 5.0]);
    assert_eq!((trace.subspaces.rank, trace.subspaces.null_space.cols()), (2, 0));
    assert_eq!(null_space_basis(&trace.x.transposed()).unwrap().cols(), 2);
    assert_eq!(trace.x.transposed().apply(&[1.0; 4]), [0.0, 0.0]);
    assert_exact(trace.subspaces.residual_space.as_slice(), &[-3.0, 5.0, -3.0, 1.0]);
}

#[test]
fn normal_equations() {
    let trace = trace();
    let route = trace.normal.unwrap();
    assert_eq!(trace.gram.as_slice(), [18.0, 8.0, 8.0, 6.0]);
    assert_eq!(trace.moments, [34.0, 18.0]);
    assert_exact(&[route.determinant], &[44.0]);
    assert_exact(route.inverse.as_slice(), &over([6, -8, -8, 18], 44.0));
    assert_within(&route.coefficients, &W, 1e-15);
}

#[test]
fn projection_residual_and_intercept() {
    let Trace { fit, x, features, targets, .. } = trace();
    assert_within(&fit.coefficients, &W, 1e-15);
    assert_exact(&fit.projection, &over([-58, -28, 30, 56], 11.0));
    assert_exact(&fit.residual, &over([3, -5, 3, -1], 11.0));
    assert_exact(&x.transposed().apply(&fit.residual), &[0.0, 0.0]);
    assert_exact(&fit.squared_lengths, &[68.0, 8184.0 / 121.0, 4.0 / 11.0]);
    assert_rounded(&[fit.r_squared.unwrap()], &[0.9947]);
    assert_exact(&[fit.intercept], &[-48.0 / 11.0]);

    let with_ones = least_squares_qr(&features.augmented(&[1.0; 4]), &targets).unwrap();
    assert_exact(&with_ones, &over([15, 13, -48], 11.0));
}

#[test]
fn gram_schmidt() {
    let route = trace().qr.unwrap();
    let (first, second) = (18f64.sqrt(), 198f64.sqrt());
    assert_exact(&route.q.column(0), &over([-3, -1, 2, 2], first));
    assert_exact(&route.remainders.column(1), &over([3, -5, -8, 10], 9.0));
    assert_exact(&route.q.column(1), &over([3, -5, -8, 10], second));
    assert_exact(route.r.as_slice(), &[first, 8.0 / first, 0.0, 22f64.sqrt() / 3.0]);
    assert_exact(&[(route.r[(0, 0)] * route.r[(1, 1)]).powi(2)], &[44.0]);
    assert_exact(&route.coordinates, &[34.0 / first, 26.0 / second]);
    assert_within(&route.coefficients, &W, 1e-15);

    // Carrying only the printed decimals costs one unit in the last of them.
    let printed = |x: f64| (x * 1e4).round() / 1e4;
    let known = printed(route.r[(0, 1)]) * printed(route.coefficients[1]);
    assert_rounded(
        &[(printed(route.coordinates[0]) - known) / printed(route.r[(0, 0)])],
        &[1.3637],
    );
}

#[test]
fn eigenpairs() {
    let gram = trace().gram;
    assert_eq!(gram.trace(), 24.0);
    for eigen in [spectrum().eigen, symmetric_eigen_2x2(&gram).unwrap()] {
        assert_exact(&eigen.values, &[22.0, 2.0]);
        assert_exact(eigen.vectors.as_slice(), &over([2, -1, 1, 2], 5f64.sqrt()));
        assert_exact(eigen.to_matrix().as_slice(), gram.as_slice());
    }
    for (value, vector) in [(22.0, [2.0, 1.0]), (2.0, [-0.5, 1.0])] {
        let shifted = &gram - &(&Matrix::identity(2) * value);
        assert_exact(null_space_basis(&shifted).unwrap().as_slice(), &vector);
    }
}

#[test]
fn power_iteration_in_whole_numbers() {
    let steps = spectrum().integer_power.unwrap();
    let products: Vec<_> = steps.iter().map(|step| &step.product[..]).collect();
    let reduced: Vec<_> = steps.iter().map(|step| &step.reduced[..]).collect();
    assert_eq!(products[..4], [[1, 0], [18, 8], [194, 96], [2130, 1064]]);
    assert_eq!(reduced, [[1, 0], [9, 4], [97, 48], [1065, 532], [11713, 5856], [128841, 64420]]);
}

#[test]
fn power_iteration_shrinks_its_error_elevenfold() {
    let power = spectrum().power;
    let vectors: Vec<f64> = power[1..4].iter().flat_map(|step| step.vector.clone()).collect();
    let rayleigh: Vec<f64> = power.iter().map(|step| step.rayleigh).collect();
    let ratios: Vec<f64> = power.iter().filter_map(|step| step.ratio).collect();
    let distances: Vec<f64> = power.iter().filter_map(|step| step.distance).collect();
    let shrinks: Vec<f64> = power.iter().filter_map(|step| step.shrink).collect();
    assert_rounded(&vectors, &[0.9138, 0.4061, 0.8963, 0.4435, 0.8946, 0.4469]);
    assert_exact(&rayleigh[..2], &[18.0, 2130.0 / 97.0]);
    assert_rounded(&rayleigh[2..4], &[21.9997, 22.0]);
    assert_rounded(&ratios[..3], &[2.25, 2.0208, 2.0019]);
    assert_rounded(&distances[..3], &[0.25, 0.0208, 0.0019]);
    assert_within(&shrinks, &[12.0, 11.08, 11.01, 11.00], 0.005);
}

#[test]
fn singular_value_decomposition() {
    let Spectrum { svd, coordinates, scaled_coordinates, coefficients, .. } = spectrum();
    assert_exact(&svd.s, &[22f64.sqrt(), 2f64.sqrt()]);
    assert_exact(svd.v.as_slice(), &over([2, -1, 1, 2], 5f64.sqrt()));
    assert_exact(&svd.u.column(0), &over([-7, -3, 4, 6], 110f64.sqrt()));
    assert_exact(&svd.u.column(1), &over([1, -1, -2, 2], 10f64.sqrt()));
    assert_exact(&[dot(&svd.u.column(0), &svd.u.column(1)).unwrap()], &[0.0]);
    assert_exact(&coordinates, &[86.0 / 110f64.sqrt(), 2.0 / 10f64.sqrt()]);
    assert_rounded(&scaled_coordinates, &[1.7482, 0.4472]);
    let terms = &svd.v * &Matrix::diagonal(&scaled_coordinates);
    assert_rounded(terms.as_slice(), &[1.5636, -0.2, 0.7818, 0.4]);
    assert_exact(&coefficients, &W);
}

#[test]
fn rank_one_approximation() {
    let Spectrum { rank_one, remainder, .. } = spectrum();
    assert_exact(rank_one.as_slice(), &[-2.8, -1.4, -1.2, -0.6, 1.6, 0.8, 2.4, 1.2]);
    assert_exact(remainder.as_slice(), &[-0.2, 0.4, 0.2, -0.4, 0.4, -0.8, -0.4, 0.8]);
    let norms = [frobenius_norm(&remainder).unwrap(), spectral_norm(&remainder).unwrap()];
    assert_exact(&norms, &[2f64.sqrt(); 2]);
}

#[test]
fn principal_components() {
    let Spectrum { pca, covariance: s, projected_points, .. } = spectrum();
    assert_exact(s.as_slice(), &over([18, 8, 8, 6], 3.0));
    assert_exact(&[s.trace()], &[8.0]);
    assert_exact(pca.components.as_slice(), &over([2, 1, -1, 2], 5f64.sqrt()));
    assert_exact(&pca.variances, &over([22, 2], 3.0));
    assert_exact(&pca.ratios, &over([22, 2], 24.0));
    assert_exact(&pca.scores.column(0), &over([-7, -3, 4, 6], 5f64.sqrt()));
    assert_exact(&pca.scores.column(1), &over([1, -1, -2, 2], 5f64.sqrt()));
    assert_exact(covariance(&pca.scores).unwrap().as_slice(), &over([22, 0, 0, 2], 3.0));
    assert_exact(projected_points.as_slice(), &[2.2, 1.6, 3.8, 2.4, 6.6, 3.8, 7.4, 4.2]);
    assert_exact(&[(&trace().features - &projected_points).length().powi(2)], &[2.0]);
}

#[test]
fn conditioning() {
    let found = [spectrum().condition.unwrap(), condition_number(&trace().gram).unwrap()];
    assert_exact(&found, &[11f64.sqrt(), 11.0]);
}

#[test]
fn the_report_prints_the_values_with_their_exact_forms() {
    let text = trace().report(&[], "target").to_string();
    for expected in [
        "g1 = (-3, 5, -3, 1)",
        "w = (15, 13)/11 = (1.3636, 1.1818)",
        "(3, -5, 3, -1)/11 = (0.2727, -0.4545, 0.2727, -0.0909)",
        "-48/11 = -4.3636",
        "(3, -5, -8, 10)/√198 = (0.2132, -0.3553, -0.5685, 0.7107)",
        "Qᵀy = (8.0139, 1.8477)",
        "λ² - 24 λ + 44 = 0",
        "2130/97 = 21.9588",
        "(128841, 64420)",
        "(-7, -3, 4, 6)/√110 = (-0.6674, -0.2860, 0.3814, 0.5721)",
        "(-3.1305, -1.3416, 1.7889, 2.6833)",
        "κ(X) = σ1/σn = 3.3166",
    ] {
        assert!(text.contains(expected), "{expected} is not in\n{text}");
    }
}
