//! From pixels to the tiles of decorrelated planes, and from quantised levels back to pixels.

use std::ops::Range;

use eckart::{Matrix, Order};

use super::basis::{BASIS_BITS, Basis};
use crate::picture::{Layout, Picture};

pub(super) const SIDE: usize = 8;
pub(super) const AREA: usize = SIDE * SIDE;
/// The step, and planes on their way back to pixels, are in units of 2⁻⁸.
pub(super) const STEP_BITS: u32 = 8;

const COLOUR_BITS: u32 = 28;
/// Brightness, red against blue, and green against both: orthonormal rows in units of 2⁻²⁸, so
/// that an error in a plane is the same error in the pixels.
const COLOUR_AXES: [[i64; 3]; 3] = [
    [154_981_283, 154_981_283, 154_981_283],
    [189_812_531, 0, -189_812_531],
    [109_588_316, -219_176_632, 109_588_316],
];

/// One tile's coordinates in its plane's basis, in steps; zero past the rank.
pub(super) type Levels = [i32; AREA];
/// The colour samples of one tile, channel by channel.
pub(super) type Pixels = [[u16; AREA]; 3];

pub(super) fn rounding_shift(value: i64, bits: u32) -> i64 {
    value.wrapping_add(1 << (bits - 1)) >> bits
}

/// The tiles that cover a picture, numbered row after row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    layout: Layout,
    pub(super) across: usize,
    pub(super) count: usize,
}

impl Grid {
    pub(super) fn new(layout: Layout) -> Self {
        let across = layout.width().div_ceil(SIDE);
        let count = across * layout.height().div_ceil(SIDE);
        Self { layout, across, count }
    }

    /// For each row of `tile` that is inside the picture, the range of its samples.
    pub(super) fn rows(&self, tile: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let (width, channels) = (self.layout.width(), self.layout.channels());
        let (left, top) = (tile % self.across * SIDE, tile / self.across * SIDE);
        let right = width.min(left + SIDE);
        (top..self.layout.height().min(top + SIDE))
            .map(move |y| (y * width + left) * channels..(y * width + right) * channels)
    }

    /// The tiles in runs of `length`.
    pub(super) fn runs(&self, length: usize) -> Vec<Range<usize>> {
        let starts = (0..self.count).step_by(length);
        starts.map(|start| start..self.count.min(start + length)).collect()
    }
}

/// Rows `tiles` of a plane's matrix of tiles. Past the picture's edge, the last pixel repeats.
pub(super) fn tile_matrix(
    picture: &Picture,
    plane: usize,
    tiles: Range<usize>,
) -> eckart::Result<Matrix> {
    let (grid, channels) = (Grid::new(picture.layout), picture.layout.channels());
    let [red, green, blue] = COLOUR_AXES[plane].map(|x| x as f64 / f64::from(1 << COLOUR_BITS));
    let value = |pixel: &[u16]| match *pixel {
        [r, g, b, ..] => red * f64::from(r) + green * f64::from(g) + blue * f64::from(b),
        _ => f64::from(pixel[0]),
    };
    let mut entries = Vec::with_capacity(tiles.len() * AREA);
    for tile in tiles.clone() {
        for row in grid.rows(tile) {
            entries.extend(picture.samples[row].chunks_exact(channels).map(value));
            entries.resize(entries.len().next_multiple_of(SIDE), entries[entries.len() - 1]);
        }
        while entries.len() % AREA != 0 {
            entries.extend_from_within(entries.len() - SIDE..);
        }
    }
    Matrix::from_vec(tiles.len(), AREA, Order::RowMajor, entries)
}

/// The pixels of a tile, from its levels in each plane.
///
/// Sums from an encoder stay below 2⁶⁰. They wrap so that any other file has one meaning too.
pub(super) fn synthesise(levels: &[Levels], bases: &[Basis], step: u32, peak: u16) -> Pixels {
    let mut planes = [[0i64; AREA]; 3];
    for ((plane, levels), basis) in planes.iter_mut().zip(levels).zip(bases) {
        for (&level, vector) in levels.iter().zip(&basis.vectors).filter(|(l, _)| **l != 0) {
            let amount = i64::from(level) * i64::from(step);
            for (sum, &entry) in plane.iter_mut().zip(vector) {
                *sum = sum.wrapping_add(amount.wrapping_mul(entry.into()));
            }
        }
        *plane = plane.map(|sum| rounding_shift(sum, BASIS_BITS));
    }

    let sample = |value, bits| rounding_shift(value, bits).clamp(0, peak.into()) as u16;
    let mut pixels = [[0; AREA]; 3];
    if bases.len() == 1 {
        pixels[0] = planes[0].map(|grey| sample(grey, STEP_BITS));
        return pixels;
    }
    for at in 0..AREA {
        for (channel, pixels) in pixels.iter_mut().enumerate() {
            let mixed = (0..3).map(|plane| planes[plane][at] * COLOUR_AXES[plane][channel]);
            pixels[at] = sample(mixed.sum(), STEP_BITS + COLOUR_BITS);
        }
    }
    pixels
}
