//! A fitted principal component analysis.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::accuracy::Accuracy;
use crate::error::{Error, Result, expect_size};
use crate::kernel::{Columns, Standardized, affine_map, multiply, vector};
use crate::matrix::{Data, Matrix, Real};

/// The principal components of some rows; see [`PcaOptions`](crate::PcaOptions).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pca {
    /// The number of rows fitted.
    pub rows: u64,
    /// Their total weight. Variances are divided by this less one.
    pub weight: f64,
    /// The mean of each column.
    pub mean: Vec<f64>,
    /// What each column was divided by, if they were scaled; 1 for a constant column.
    pub scale: Option<Vec<f64>>,
    /// The columns that vary by no more than the rounding of their entries.
    pub constant_columns: Vec<usize>,
    /// Components × columns. The rows are orthonormal, each with its largest entry positive.
    pub components: Matrix,
    /// Of the centred, scaled and weighted rows, descending.
    pub singular_values: Vec<f64>,
    /// The variance along each component.
    pub explained_variance: Vec<f64>,
    /// Each component's share of the total variance.
    pub explained_variance_ratio: Vec<f64>,
    /// The mean variance along the components that were left out.
    pub noise_variance: f64,
    /// How many of the components have a variance that is not numerically zero.
    pub rank: usize,
    /// Whether scores are divided by their standard deviations. Those past `rank` are then zero.
    pub whiten: bool,
    /// How far the variances can be trusted.
    pub accuracy: Accuracy,
}

impl Pca {
    /// The scores of some rows: rows × components, row-major.
    pub fn transform<'a, T: Real>(&self, data: impl Into<Data<'a>>) -> Result<Matrix<T>> {
        let whitening = |i| if i < self.rank { self.deviation(i).recip() } else { 0.0 };
        let map = self.weighted_components(whitening, f64::recip)?;
        affine_map(data, Some(&self.mean), map.view().transposed(), None)
    }

    /// The rows that these scores stand for: rows × columns, row-major.
    pub fn inverse_transform<'a, T: Real>(&self, scores: impl Into<Data<'a>>) -> Result<Matrix<T>> {
        let map = self.weighted_components(|i| self.deviation(i), |scale| scale)?;
        affine_map(scores, None, map.view(), Some(&self.mean))
    }

    /// The covariance of the columns under probabilistic PCA: the components' own variances along
    /// them, and the noise variance across them.
    pub fn covariance(&self) -> Result<Matrix> {
        self.check()?;
        self.model_matrix(|variance| variance, |scale| scale)
    }

    /// The inverse of [`covariance`](Self::covariance).
    pub fn precision(&self) -> Result<Matrix> {
        self.check_invertible()?;
        self.model_matrix(f64::recip, f64::recip)
    }

    /// The log-density of each row under probabilistic PCA.
    pub fn log_likelihoods<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<f64>> {
        self.log_densities(data.into())
    }

    fn log_densities(&self, data: Data) -> Result<Vec<f64>> {
        self.check_invertible()?;
        let (count, columns) = (self.components.rows(), self.components.cols());
        let mut scores = Self { whiten: false, ..self.clone() }.transform::<f64>(data)?;
        scores.scale_columns(|i| self.variance(i).sqrt().recip());
        let mut squares: Vec<f64> = (0..data.rows())
            .map(|i| vector::norm(&scores.as_slice()[i * count..][..count]).powi(2))
            .collect();
        let mut log_determinant: f64 = (0..count).map(|i| self.variance(i).ln()).sum();
        log_determinant += self.scale.iter().flatten().map(|scale| 2.0 * scale.ln()).sum::<f64>();
        if count < columns {
            let scale =
                (0..columns).map(|j| self.scale.as_ref().map_or(1.0, |scale| scale[j].recip()));
            let standardized =
                Columns { origin: self.mean.clone(), ..Columns::scaled(scale.collect()) };
            let distances = Standardized::new(data.into(), standardized)
                .distances_from(self.components.mat().transpose())?;
            squares
                .iter_mut()
                .zip(distances)
                .for_each(|(sum, distance)| *sum += distance * distance / self.noise_variance);
            log_determinant += (columns - count) as f64 * self.noise_variance.ln();
        }
        let constant = log_determinant + columns as f64 * std::f64::consts::TAU.ln();
        Ok(squares.into_iter().map(|sum| -(sum + constant) / 2.0).collect())
    }

    /// The fields are public and may come from a file, so their sizes are not taken on trust.
    fn check(&self) -> Result<()> {
        let (count, columns) = (self.components.rows(), self.components.cols());
        expect_size("the length of the model's mean", self.mean.len(), columns)?;
        expect_size(
            "the number of the model's scales",
            self.scale.as_ref().map_or(columns, Vec::len),
            columns,
        )?;
        expect_size(
            "the number of the model's singular values",
            self.singular_values.len(),
            count,
        )?;
        expect_size("the number of the model's variances", self.explained_variance.len(), count)
    }

    fn check_invertible(&self) -> Result<()> {
        self.check()?;
        let (count, columns) = (self.components.rows(), self.components.cols());
        if self.rank >= count && (count >= columns || self.noise_variance > 0.0) {
            return Ok(());
        }
        Err(Error::NotEnoughData(format!(
            "the model's covariance has no inverse, because the rows vary along only {} of {columns} \
             directions; keep fewer components than that",
            self.rank.min(count)
        )))
    }

    /// The standard deviation of one score. A variance can overflow or underflow where the singular
    /// value does not.
    fn deviation(&self, i: usize) -> f64 {
        match self.explained_variance[i] {
            variance if variance.is_normal() => variance.sqrt(),
            _ => self.singular_values[i] / (self.weight - 1.0).sqrt(),
        }
    }

    fn variance(&self, i: usize) -> f64 {
        self.explained_variance[i].max(self.noise_variance)
    }

    /// The components with a factor for each, if scores are whitened, and for each column's scale.
    fn weighted_components(
        &self,
        whitening: impl Fn(usize) -> f64,
        scaling: fn(f64) -> f64,
    ) -> Result<Cow<'_, Matrix>> {
        self.check()?;
        let mut components = Cow::Borrowed(&self.components);
        if self.whiten {
            components.to_mut().scale_rows(whitening);
        }
        self.scale
            .iter()
            .for_each(|scale| components.to_mut().scale_columns(|j| scaling(scale[j])));
        Ok(components)
    }

    /// The covariance with a function applied to its eigenvalues, and another to the scales.
    fn model_matrix(
        &self,
        of_variance: fn(f64) -> f64,
        of_scale: fn(f64) -> f64,
    ) -> Result<Matrix> {
        let (count, columns) = (self.components.rows(), self.components.cols());
        let across = if count < columns { of_variance(self.noise_variance) } else { 0.0 };
        let mut along = self.components.clone();
        along.scale_rows(|i| of_variance(self.variance(i)) - across);
        let mut matrix = multiply(self.components.mat().transpose(), along.mat())?;
        (0..columns).for_each(|j| matrix[(j, j)] += across);
        if let Some(scale) = &self.scale {
            matrix.scale_rows(|i| of_scale(scale[i]));
            matrix.scale_columns(|j| of_scale(scale[j]));
        }
        Ok(matrix)
    }
}
