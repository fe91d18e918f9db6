//! The sweeps, the comparison with the engine, and the generated data.

use eckart_textbook::Matrix;
use eckart_textbook::datasets::{latent_factor_data, synthetic_image};
use eckart_textbook::experiments::comparisons::compare_with_engine;
use eckart_textbook::experiments::convergence::convergence_runs;
use eckart_textbook::experiments::scree::scree;
use eckart_textbook::experiments::stability::stability_sweep;
use eckart_textbook::power::power_steps;
use eckart_textbook::svd::leading_triplets;

use crate::assert_within;

#[test]
fn sound_routes_stay_below_kappa_epsilon_at_every_degree() {
    for fit in stability_sweep().unwrap() {
        let level = fit.condition * f64::EPSILON;
        assert!(fit.qr < 2.0 * level && fit.engine < 2.0 * level, "{fit:?}");
        assert!(fit.engine_loss < 40.0 * f64::EPSILON, "{fit:?}");
        if fit.degree >= 6 {
            assert!(fit.normal.is_none_or(|error| error > 100.0 * fit.qr), "{fit:?}");
            assert!(fit.plain_product > 100.0 * fit.qr, "{fit:?}");
        }
        let gram_is_singular = fit.condition * level > 1.0;
        assert_eq!(gram_is_singular, fit.degree >= 11, "{fit:?}");
        assert!(!gram_is_singular || fit.normal.is_none_or(|error| error > 0.01), "{fit:?}");
    }
}

#[test]
fn the_error_of_power_iteration_follows_the_ratio() {
    for run in convergence_runs().unwrap() {
        let last = run.errors[run.iterations];
        assert_within(&[last / run.ratio.powi(run.iterations as i32)], &[1.0], 1e-9);
    }
}

#[test]
fn the_rayleigh_quotient_converges_twice_as_fast() {
    let steps = power_steps(&Matrix::diagonal(&[1.0, 0.5]), &[1.0, 1.0], 11).unwrap();
    assert_within(&[(1.0 - steps[11].value) / (1.0 - steps[10].value)], &[0.25], 1e-5);
}

#[test]
fn the_routines_agree_with_the_engine() {
    for seed in 0..3 {
        for found in compare_with_engine(seed).unwrap() {
            let iterated =
                found.quantity.ends_with("vectors") || found.quantity == "solve_with_svd";
            // The noise components of the PCA lie close together, which magnifies the residual.
            let bound = match (iterated, found.quantity.starts_with("pca")) {
                (true, true) => 1e-6,
                (true, false) => 1e-9,
                (false, _) => 1e-14,
            };
            assert!(found.difference < bound, "{found:?}");
        }
    }
}

#[test]
fn the_scree_shows_three_factors_and_predicts_the_error() {
    let scree = scree().unwrap();
    let ratios = &scree.pca.ratios;
    assert!(ratios[..3].iter().sum::<f64>() > 0.98 && ratios[2] > 10.0 * ratios[3], "{ratios:?}");
    assert!(ratios[3] < 2.0 * ratios[11], "{ratios:?}");
    let total = scree.discarded_variances[0];
    assert_within(&scree.reconstruction_errors, &scree.discarded_variances, 1e-14 * total);
}

#[test]
fn generated_data_depends_on_the_seed_alone() {
    let data = |seed| latent_factor_data(20, 4, 2, 0.1, seed).unwrap();
    assert!(data(1) == data(1) && data(1) != data(2));
    assert!(synthetic_image(1) == synthetic_image(1) && synthetic_image(1) != synthetic_image(2));
}

#[test]
fn brightness_holds_most_of_the_energy_of_the_test_image() {
    let image = synthetic_image(0);
    assert_eq!((image.rows(), image.cols()), (192, 256));
    assert!(image.as_slice().iter().all(|pixel| (0.0..=1.0).contains(pixel)));
    let s = leading_triplets(&image, 10).unwrap().s;
    assert_eq!(s.len(), 10);
    assert!((s[0] / image.length()).powi(2) > 0.9);
}
