//! From a picture to a file.
//!
//! Each plane's matrix of tiles is A = UΣVᵀ. The file holds UΣ in whole steps, and the columns of
//! V that those steps can still see. Since V is orthonormal, one step for every level spreads the
//! error in the way that costs the fewest bits.

use std::ops::Range;

use eckart::linalg::multiply;
use eckart::{Error, Matrix, Result, Summary, Truncation, map_parallel};

use super::basis::{BASIS_BITS, Basis, MAX_LENGTH, cosine_transform};
use super::coder::Encoder;
use super::container::{Contents, Fault};
use super::search::{Trial, coarsest_step};
use super::stream::{TileStream, code_alpha, code_bases};
use super::tiles::{AREA, Grid, Levels, SIDE, STEP_BITS, synthesise, tile_matrix};
use crate::picture::{self, Picture};

/// Tiles handled at once: their matrix stays in cache.
const RUN: usize = 128;
/// Tiles given to the engine at once, enough for it to use every core.
const BATCH: usize = 16_384;
/// A large picture is searched first on about this many runs, spread over all of it.
const SAMPLED_RUNS: usize = 200;
/// The work on a run, in the engine's unit of floating-point operations.
const RUN_FLOPS: usize = RUN * AREA * AREA * 16;

// These four were tuned on photographs; the size changes by under 1 % around them.
/// Added to a magnitude before it is cut to a whole number. Under a half, since a smaller number
/// saves more bits than it costs in error.
const ROUNDING: f64 = 0.36;
/// A direction pays for itself only if some tile reaches this many steps along it.
const LEAST_REACH: f64 = 1.25;
/// A vector is stored at this length for each step in its singular value. That can be coarse:
/// what rounding moves from one vector, the others mostly catch.
const LENGTH_PER_STEP: f64 = 0.25;
/// A shorter vector could round to nothing.
const MIN_LENGTH: f64 = 4.0;

fn quantise(value: f64) -> i32 {
    (value + ROUNDING.copysign(value)) as i32
}

/// An `.eck` file in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    /// The whole file.
    pub bytes: Vec<u8>,
    /// The PSNR of the decoded colour channels; infinite if they are exact.
    pub psnr: f64,
    /// The singular vectors kept of each plane, out of 64.
    pub ranks: Vec<usize>,
}

/// Compresses `picture` as far as it can while its decoded PSNR is at least `psnr` decibels.
///
/// Alpha is kept exactly and takes no part in the PSNR.
pub fn encode(picture: &Picture, psnr: f64) -> Result<Encoded> {
    if psnr.is_nan() || psnr <= 0.0 {
        let message = format!("the PSNR must be above 0 dB, not {psnr}");
        return Err(Error::InvalidOption(message));
    }
    let layout = picture.layout;
    let planes: Vec<Plane> = (0..layout.colours())
        .map(|plane| Plane::decompose(picture, plane))
        .collect::<Result<_>>()?;

    let count = layout.width() * layout.height() * layout.colours();
    let full_scale = count as f64 * f64::from(layout.peak()).powi(2);
    let budget = (full_scale * picture::mean_squared_error(psnr)) as u64;
    let Trial { step, error } = choose_step(picture, &planes, budget)?;

    let quantiser = Quantiser::new(picture, &planes, step);
    Ok(Encoded {
        bytes: quantiser.write()?,
        psnr: picture::psnr(error as f64 / full_scale),
        ranks: quantiser.bases.iter().map(Basis::rank).collect(),
    })
}

fn choose_step(picture: &Picture, planes: &[Plane], budget: u64) -> Result<Trial> {
    let search = |start, budget, runs: &[Range<usize>]| {
        coarsest_step(start, budget, |step| {
            Quantiser::new(picture, planes, step).squared_error(runs)
        })
    };
    let runs = Grid::new(picture.layout).runs(RUN);
    // Rounding to a step leaves an error of step²/12 in each sample.
    let step = (12.0 * budget as f64 / picture.layout.samples() as f64).sqrt();
    let mut start = (step * f64::from(1 << STEP_BITS)) as u32;
    if runs.len() > 2 * SAMPLED_RUNS {
        let sample: Vec<_> = runs.iter().step_by(runs.len() / SAMPLED_RUNS).cloned().collect();
        let share = sample.len() as f64 / runs.len() as f64;
        start = search(start, (share * budget as f64) as u64, &sample)?.step;
    }
    search(start, budget, &runs)
}

/// The SVD of one plane's matrix of tiles, without U.
struct Plane {
    directions: Vec<Direction>,
}

struct Direction {
    singular_value: f64,
    spectrum: [f64; AREA],
    /// The largest coordinate of any tile along it.
    reach: f64,
}

impl Plane {
    fn decompose(picture: &Picture, plane: usize) -> Result<Self> {
        let grid = Grid::new(picture.layout);
        let mut summary = Summary::new();
        for tiles in grid.runs(BATCH) {
            summary.add(&tile_matrix(picture, plane, tiles)?)?;
        }
        let rank = AREA.min(grid.count);
        let svd = summary.truncated_svd(Truncation::Rank(rank))?;

        let runs = grid.runs(RUN);
        let reaches = map_parallel(runs.len(), RUN_FLOPS, |part| {
            let mut reach = [0f64; AREA];
            for tiles in &runs[part] {
                let coordinates = multiply(&tile_matrix(picture, plane, tiles.clone())?, &svd.v)?;
                for (j, reach) in reach.iter_mut().enumerate().take(rank) {
                    *reach = (0..tiles.len()).fold(*reach, |r, i| r.max(coordinates[(i, j)].abs()));
                }
            }
            Ok(reach)
        })?;
        let direction = |(j, &singular_value)| Direction {
            singular_value,
            spectrum: cosine_transform(&svd.v.column(j)),
            reach: reaches.iter().fold(0.0, |far, reach| reach[j].max(far)),
        };
        let directions = svd.singular_values.iter().enumerate().map(direction).collect();
        Ok(Self { directions })
    }

    /// The directions that matter at `step`, each stored as finely as its weight deserves.
    fn basis(&self, step: f64) -> Basis {
        let mut basis = Basis::default();
        for direction in self.directions.iter().filter(|d| d.reach > LEAST_REACH * step) {
            let mut length =
                (LENGTH_PER_STEP * direction.singular_value / step).clamp(MIN_LENGTH, MAX_LENGTH);
            // Coarse rounding can land in the span of the earlier vectors.
            while !basis.push(direction.spectrum.map(|x| quantise(x * length)))
                && length < MAX_LENGTH
            {
                length *= 2.0;
            }
        }
        basis
    }
}

/// The picture at one step.
struct Quantiser<'a> {
    picture: &'a Picture,
    step: u32,
    bases: Vec<Basis>,
    /// For each plane, the map from a tile to its coordinates in steps.
    analyses: Vec<Matrix>,
}

impl<'a> Quantiser<'a> {
    fn new(picture: &'a Picture, planes: &[Plane], step: u32) -> Self {
        let size = f64::from(step) / f64::from(1 << STEP_BITS);
        let bases: Vec<Basis> = planes.iter().map(|plane| plane.basis(size)).collect();
        let unit = size * f64::from(1 << BASIS_BITS);
        let analysis = |basis: &Basis| {
            Matrix::from_fn(AREA, basis.rank(), |i, j| f64::from(basis.vectors[j][i]) / unit)
        };
        Self { picture, step, analyses: bases.iter().map(analysis).collect(), bases }
    }

    /// The levels of `tiles`, a tile's planes together.
    fn levels(&self, tiles: Range<usize>) -> Result<Vec<Levels>> {
        let planes = self.bases.len();
        let mut levels = vec![[0; AREA]; tiles.len() * planes];
        for (plane, analysis) in self.analyses.iter().enumerate().filter(|(_, a)| a.cols() > 0) {
            let matrix = tile_matrix(self.picture, plane, tiles.clone())?;
            let coordinates = multiply(&matrix, analysis)?;
            for (tile, levels) in levels.iter_mut().skip(plane).step_by(planes).enumerate() {
                // The first level is coded against its neighbours, so a smaller one saves nothing.
                levels[0] = coordinates[(tile, 0)].round() as i32;
                for j in 1..analysis.cols() {
                    levels[j] = quantise(coordinates[(tile, j)]);
                }
            }
        }
        Ok(levels)
    }

    /// The squared error of the samples that a decoder will give for `runs`.
    fn squared_error(&self, runs: &[Range<usize>]) -> Result<u64> {
        let parts = map_parallel(runs.len(), RUN_FLOPS, |part| {
            let mut sum = 0;
            for tiles in &runs[part] {
                let levels = self.levels(tiles.clone())?;
                for (tile, levels) in tiles.clone().zip(levels.chunks(self.bases.len())) {
                    sum += self.tile_error(tile, levels);
                }
            }
            Ok(sum)
        })?;
        Ok(parts.into_iter().sum())
    }

    fn tile_error(&self, tile: usize, levels: &[Levels]) -> u64 {
        let layout = self.picture.layout;
        let decoded = synthesise(levels, &self.bases, self.step, layout.peak());
        let mut sum = 0;
        for (y, row) in Grid::new(layout).rows(tile).enumerate() {
            let pixels = self.picture.samples[row].chunks_exact(layout.channels());
            for (x, pixel) in pixels.enumerate() {
                for (&sample, channel) in pixel.iter().zip(&decoded[..levels.len()]) {
                    sum += u64::from(sample.abs_diff(channel[y * SIDE + x])).pow(2);
                }
            }
        }
        sum
    }

    fn write(&self) -> Result<Vec<u8>> {
        let Picture { layout, samples, profile } = self.picture;
        let uncodable = |_: Fault| Error::Overflow("a level of the compressed image");
        let grid = Grid::new(*layout);
        let mut encoder = Encoder::default();
        code_bases(&mut encoder, &mut self.bases.clone()).map_err(uncodable)?;
        let mut stream = TileStream::new(grid, &self.bases);
        for tiles in grid.runs(RUN) {
            for tile in self.levels(tiles)?.chunks_mut(self.bases.len()) {
                stream.code(&mut encoder, tile).map_err(uncodable)?;
            }
        }
        if layout.has_alpha() {
            let alpha = |pixel| samples[pixel * layout.channels() + layout.colours()];
            code_alpha(&mut encoder, *layout, alpha).map_err(uncodable)?;
        }
        let contents =
            Contents { layout: *layout, step: self.step, profile, stream: &encoder.finish() };
        Ok(contents.to_bytes())
    }
}
