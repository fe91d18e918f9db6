//! The number of components that makes probabilistic PCA most likely, by the Laplace approximation
//! in Minka, "Automatic choice of dimensionality for PCA" (2000), equation 30.

use std::f64::consts::{LN_2, PI};

/// Variances this far below the first are rounding, and are not candidates.
const NEGLIGIBLE: f64 = 1e-15;

/// `variances` are all of them, descending, and `samples` is the total weight.
pub(super) fn most_likely_count(variances: &[f64], samples: f64) -> usize {
    let n = variances.len();
    // The choice does not depend on the unit.
    let variances: Vec<f64> = variances.iter().map(|variance| variance / variances[0]).collect();
    // ln Γ(i/2), by Γ(x + 1) = x Γ(x).
    let mut log_gamma = vec![f64::NAN, PI.ln() / 2.0, 0.0];
    (3..=n).for_each(|i| log_gamma.push(log_gamma[i - 2] + (i as f64 / 2.0 - 1.0).ln()));

    let (mut prior, mut log_kept, mut curvature) = (0.0, 0.0, 0.0);
    let mut best = (f64::NEG_INFINITY, 1);
    for k in (1..n).take_while(|&k| variances[k - 1] >= NEGLIGIBLE) {
        let (kept, rest, newest) = (&variances[..k], &variances[k..], variances[k - 1]);
        prior += log_gamma[n - k + 1] - PI.ln() * (n - k + 1) as f64 / 2.0 - LN_2;
        log_kept += newest.ln();
        curvature += rest.iter().map(|later| (newest - later).ln()).sum::<f64>();
        curvature += kept[..k - 1]
            .iter()
            .map(|earlier| (newest.recip() - earlier.recip()).ln())
            .sum::<f64>();

        let left = rest.len() as f64;
        let noise = (rest.iter().sum::<f64>() / left).max(NEGLIGIBLE);
        let against_noise: f64 =
            kept.iter().map(|variance| (noise.recip() - variance.recip()).ln()).sum();
        let (pairs, count) = ((n * k - k * (k + 1) / 2) as f64, k as f64);
        let evidence = prior - samples / 2.0 * (log_kept + left * noise.ln())
            + (pairs + count) / 2.0 * (2.0 * PI / samples).ln()
            - (curvature + left * against_noise) / 2.0;
        if evidence > best.0 {
            best = (evidence, k);
        }
    }
    best.1
}
