//! The error of each rank: measured, and predicted by the Eckart-Young theorem.

use eckart::linalg::{Svd, multiply, vector_norm};
use eckart::{Matrix, Order, TopK, Truncation, map_parallel};
use eckart_io::picture::{mean_squared_error, psnr};
use serde::Serialize;

use super::check::Check;
use super::image::{Image, is_small};
use crate::Result;
use crate::failure::Failure;

/// Rows of the image rebuilt at once.
const BAND: usize = 64;
/// A relative error below this is the rounding of an exact fit.
const ROUNDING: f64 = 1e-13;
/// ‖A‖² − Σσ² cancels: of a partial SVD, a smaller relative error than this cannot be told.
const SMALLEST_PARTIAL_ERROR: f64 = 1e-6;

/// The leading singular triplets of a matrix.
pub(super) struct Triplets {
    pub(super) u: Matrix,
    pub(super) values: Vec<f64>,
    pub(super) v: Matrix,
    /// The squared error of rank 0, 1, 2, …: the sum of the discarded σ².
    discarded: Vec<f64>,
}

impl Triplets {
    pub(super) fn all(matrix: &Matrix) -> Result<Self> {
        let (u, values, v) = Svd::new(matrix)?.into_parts();
        Ok(Self::new(u, values, v, 0.0))
    }

    /// All triplets of a small image. Of a large one, just those that reach `rank` and the targets.
    pub(super) fn enough_for(
        image: &Image,
        rank: usize,
        energy: &[f64],
        psnr: f64,
    ) -> Result<Self> {
        let matrix = &image.matrix;
        let total = vector_norm(matrix.as_slice(), 2.0).powi(2);
        let allowances = energy.iter().map(|share| (1.0 - share) * total);
        let allowed = allowances.fold(allowance(image, psnr), f64::min);
        let error = (allowed / total).sqrt().min(1.0);
        if is_small(matrix.rows(), matrix.cols()) || error < SMALLEST_PARTIAL_ERROR {
            return Self::all(matrix);
        }
        // The targets usually need more triplets than the ranks do, and are cheap when they do not.
        let leading = Self::leading(matrix, Truncation::Error(error))?;
        if leading.values.len() >= rank {
            return Ok(leading);
        }
        Self::leading(matrix, Truncation::Rank(rank))
    }

    fn leading(matrix: &Matrix, truncation: Truncation) -> Result<Self> {
        let svd = TopK::default().svd(matrix, truncation)?;
        let (Some(error), Some(u)) = (svd.error, svd.u) else {
            return Err(Failure::input("the SVD of the image is incomplete"));
        };
        Ok(Self::new(u, svd.singular_values, svd.v, error * error))
    }

    /// `rest` is the sum of the σ² that were not computed.
    fn new(u: Matrix, values: Vec<f64>, v: Matrix, rest: f64) -> Self {
        // From the small end, so that no digits cancel.
        let mut discarded = vec![rest; values.len() + 1];
        for (k, value) in values.iter().enumerate().rev() {
            discarded[k] = discarded[k + 1] + value * value;
        }
        Self { u, values, v, discarded }
    }

    /// `squared_error`, or zero if it is only rounding.
    fn significant(&self, squared_error: f64) -> f64 {
        let rounding = ROUNDING * ROUNDING * self.discarded[0];
        if squared_error <= rounding { 0.0 } else { squared_error }
    }

    fn predicted(&self, rank: usize) -> f64 {
        self.significant(self.discarded[rank])
    }

    pub(super) fn predicted_psnr(&self, image: &Image, rank: usize) -> f64 {
        psnr(self.predicted(rank) / image.entries() as f64)
    }

    /// The lowest rank whose squared error is at most `allowed`.
    fn rank_within(&self, allowed: f64) -> usize {
        let last = self.values.len();
        (1..last).find(|&rank| self.predicted(rank) <= allowed).unwrap_or(last)
    }

    /// The rank `rank` approximation, in row order, from any rows of U and of V.
    pub(super) fn rebuild(
        &self,
        u: eckart::View,
        v: &Matrix,
        rank: usize,
    ) -> eckart::Result<Matrix> {
        let scores = Matrix::from_fn(u.rows(), rank, |i, k| u.get(i, k) * self.values[k]);
        let transpose = multiply(v.view().column_range(0..rank), scores.view().transposed())?;
        Ok(transpose.transposed().to_order(Order::RowMajor))
    }

    /// ‖A − Aₖ‖², by rebuilding the image a band at a time.
    fn measure(&self, Image { matrix, .. }: &Image, rank: usize) -> Result<f64> {
        let (rows, cols) = (matrix.rows(), matrix.cols());
        let parts = map_parallel(rows.div_ceil(BAND), 2 * BAND * cols * rank, |bands| {
            let band_error = |band: usize| {
                let band = band * BAND..rows.min((band + 1) * BAND);
                let rebuilt = self.rebuild(self.u.view().row_range(band.clone()), &self.v, rank)?;
                let pairs = matrix.as_slice()[band.start * cols..].iter().zip(rebuilt.as_slice());
                Ok(pairs.map(|(a, b)| (a - b).powi(2)).sum::<f64>())
            };
            bands.map(band_error).collect::<eckart::Result<Vec<f64>>>()
        })?;
        Ok(self.significant(parts.iter().flatten().sum()))
    }
}

/// The squared error at which `image` has the given PSNR.
fn allowance(image: &Image, psnr: f64) -> f64 {
    image.entries() as f64 * mean_squared_error(psnr)
}

/// What one rank costs and gives.
#[derive(Debug, Serialize)]
pub(super) struct RankResult {
    pub(super) rank: usize,
    pub(super) stored: usize,
    pub(super) stored_fraction: f64,
    pub(super) relative_error: f64,
    pub(super) predicted_error: f64,
    pub(super) psnr: f64,
}

#[derive(Debug, Serialize)]
pub(super) struct Study {
    pub(super) shape: [usize; 2],
    pub(super) triplets_computed: usize,
    pub(super) check: Check,
    pub(super) ranks: Vec<RankResult>,
    pub(super) break_even_rank: usize,
    pub(super) rank_for_psnr: usize,
    pub(super) energy: Vec<f64>,
    pub(super) ranks_for_energy: Vec<usize>,
}

impl Study {
    pub(super) fn new(
        image: &Image,
        triplets: &Triplets,
        check: Check,
        ranks: &[usize],
        energy: Vec<f64>,
        target_psnr: f64,
    ) -> Result<Self> {
        let total = triplets.discarded[0];
        let relative = |squared: f64| if total > 0.0 { (squared / total).sqrt() } else { 0.0 };
        let entries = image.entries() as f64;
        let try_rank = |&rank: &usize| {
            let measured = triplets.measure(image, rank)?;
            Ok(RankResult {
                rank,
                stored: image.stored(rank),
                stored_fraction: image.stored(rank) as f64 / entries,
                relative_error: relative(measured),
                predicted_error: relative(triplets.predicted(rank)),
                psnr: psnr(measured / entries),
            })
        };
        let rank_for_energy = |share: &f64| triplets.rank_within((1.0 - share) * total);
        Ok(Self {
            shape: [image.matrix.rows(), image.matrix.cols()],
            triplets_computed: triplets.values.len(),
            check,
            ranks: ranks.iter().map(try_rank).collect::<Result<_>>()?,
            break_even_rank: (image.entries() - 1) / image.stored(1),
            rank_for_psnr: triplets.rank_within(allowance(image, target_psnr)),
            ranks_for_energy: energy.iter().map(rank_for_energy).collect(),
            energy,
        })
    }
}
