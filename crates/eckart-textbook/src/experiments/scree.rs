//! PCA of data with three hidden factors: the scree, and Eckart-Young at every count.

use crate::datasets::latent_factor_data;
use crate::pca::{Pca, pca};
use crate::{Matrix, Result};

/// The experiment's data and what PCA makes of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Scree {
    /// 500 examples of 12 features, driven by 3 factors.
    pub data: Matrix,
    /// All of its components.
    pub pca: Pca,
    /// At index k: the squared error of rebuilding the data from k components, over m − 1.
    pub reconstruction_errors: Vec<f64>,
    /// At index k: the sum of the variances after the first k, which predicts that error.
    pub discarded_variances: Vec<f64>,
}

/// Runs the experiment.
pub fn scree() -> Result<Scree> {
    let data = latent_factor_data(500, 12, 3, 0.4, 0)?;
    let pca = pca(&data, None)?;
    let counts = 0..=pca.variances.len();
    let error = |k| (&data - &pca.reconstruct(k)).length().powi(2) / (data.rows() - 1) as f64;
    let reconstruction_errors = counts.clone().map(error).collect();
    let discarded_variances = counts.map(|k| pca.variances[k..].iter().sum()).collect();
    Ok(Scree { data, pca, reconstruction_errors, discarded_variances })
}
