//! What the coded stream holds, and the context in which each number is coded.
//!
//! Every function here serves both directions: it writes the values that it is given, or replaces
//! them with those that it reads.

use super::Fault;
use super::basis::Basis;
use super::coder::{Coder, Integers, Odds};
use super::tiles::{AREA, Grid, Levels, SIDE};
use crate::picture::Layout;

/// The classes of [`class`].
const CLASSES: usize = 16;
/// The powers of two that a position in a tile can be in.
const BANDS: usize = AREA.ilog2() as usize;

/// Sorts magnitudes into classes that widen as they grow: 0, 1, 2, 3, 4–5, 6–7, 8–11, …
fn class(magnitude: u64) -> usize {
    let class = match magnitude.checked_ilog2() {
        None | Some(0) => magnitude,
        Some(power) => 2 * u64::from(power) + (magnitude >> (power - 1) & 1),
    };
    (class as usize).min(CLASSES - 1)
}

fn size(value: i32) -> u64 {
    value.unsigned_abs().into()
}

/// The median of left, above, and the plane through them and the corner.
fn predict(left: i32, above: i32, corner: i32) -> i32 {
    let plane = i64::from(left) + i64::from(above) - i64::from(corner);
    plane.clamp(left.min(above).into(), left.max(above).into()) as i32
}

/// How much a neighbourhood varies, as a class.
fn roughness(left: i32, above: i32, corner: i32, ahead: i32) -> usize {
    let steps = [(left, corner), (above, corner), (above, ahead)];
    class(steps.iter().map(|&(a, b)| u64::from(a.abs_diff(b))).sum())
}

/// The bases of all planes.
pub(super) fn code_bases(coder: &mut impl Coder, bases: &mut [Basis]) -> Result<(), Fault> {
    let mut ranks = Integers::default();
    let mut entries = vec![Integers::default(); CLASSES];
    for basis in bases {
        let given = std::mem::take(basis).spectra;
        let rank = coder.integer(&mut ranks, given.len() as i32)?;
        let mut previous = [0; AREA];
        for index in 0..usize::try_from(rank).map_err(|_| Fault::Stream)? {
            let mut spectrum = given.get(index).copied().unwrap_or([0; AREA]);
            for at in 0..AREA {
                let left = if at % SIDE > 0 { spectrum[at - 1] } else { 0 };
                let above = if at >= SIDE { spectrum[at - SIDE] } else { 0 };
                let context = class(size(left) + size(above) + size(previous[at]));
                spectrum[at] = coder.integer(&mut entries[context], spectrum[at])?;
            }
            if index == AREA || !basis.push(spectrum) {
                return Err(Fault::Stream);
            }
            previous = spectrum;
        }
    }
    Ok(())
}

/// What later tiles need to know of a coded one.
#[derive(Clone, Copy)]
struct Coded {
    first: i32,
    /// Magnitudes of the other levels, capped; zero at the first position.
    sizes: [u8; AREA],
    /// The position of the last level that is not zero, or 0.
    last: usize,
}

const BLANK: Coded = Coded { first: 0, sizes: [0; AREA], last: 0 };

/// The learnt odds for one kind of plane.
#[derive(Clone, Default)]
struct Models {
    first: [Integers; CLASSES],
    more: [[[Odds; CLASSES]; 5]; BANDS],
    nonzero: [[Odds; CLASSES]; CLASSES],
    levels: [Integers; CLASSES],
}

/// The levels of a picture's tiles, one tile after another.
pub(super) struct TileStream {
    across: usize,
    next: usize,
    ranks: Vec<usize>,
    /// For each plane, the last `across + 2` tiles, each at its number modulo that.
    recent: Vec<Vec<Coded>>,
    /// For brightness, and for both colour planes.
    models: Vec<Models>,
}

impl TileStream {
    pub(super) fn new(grid: Grid, bases: &[Basis]) -> Self {
        Self {
            across: grid.across,
            next: 0,
            ranks: bases.iter().map(Basis::rank).collect(),
            recent: vec![vec![BLANK; grid.across + 2]; bases.len()],
            models: vec![Models::default(); 2],
        }
    }

    /// Codes the next tile in every plane. A decoder passes zeros.
    pub(super) fn code(
        &mut self,
        coder: &mut impl Coder,
        tile: &mut [Levels],
    ) -> Result<(), Fault> {
        let slots = self.across + 2;
        let neighbours = neighbours(self.next, self.across).map(|tile| tile.map(|t| t % slots));
        let mut earlier_plane = BLANK;
        for (plane, levels) in tile.iter_mut().enumerate() {
            let (rank, recent) = (self.ranks[plane], &mut self.recent[plane]);
            if rank > 0 {
                let around = neighbours.map(|slot| slot.map_or(&BLANK, |slot| &recent[slot]));
                let models = &mut self.models[plane.min(1)];
                earlier_plane = models.code(coder, &mut levels[..rank], around, &earlier_plane)?;
                recent[self.next % slots] = earlier_plane;
            }
        }
        self.next += 1;
        Ok(())
    }
}

/// The cells to the left, above, above left and above right of `cell` in a grid. At an edge the
/// nearest of them stands in; the first cell has none.
fn neighbours(cell: usize, across: usize) -> [Option<usize>; 4] {
    let Some(above) = cell.checked_sub(across) else {
        return [cell.checked_sub(1); 4];
    };
    let column = cell % across;
    let ahead = if column + 1 < across { above + 1 } else { above };
    match column {
        0 => [above, above, above, ahead].map(Some),
        _ => [cell - 1, above, above - 1, ahead].map(Some),
    }
}

impl Models {
    fn code(
        &mut self,
        coder: &mut impl Coder,
        levels: &mut [i32],
        around: [&Coded; 4],
        earlier_plane: &Coded,
    ) -> Result<Coded, Fault> {
        // The first level is the tile's brightness or tint, which its neighbours predict.
        let [left, above, corner, ahead] = around.map(|tile| tile.first);
        let predicted = predict(left, above, corner);
        let model = &mut self.first[roughness(left, above, corner, ahead)];
        let surprise = coder.integer(model, levels[0].wrapping_sub(predicted))?;
        levels[0] = predicted.wrapping_add(surprise);

        let mut coded = Coded { first: levels[0], ..BLANK };
        let last = levels.iter().rposition(|&level| level != 0).unwrap_or(0);
        // A running mean of the tile's magnitudes so far, times 16.
        let mut activity = 4 * size(surprise).min(8) + earlier_plane.last.min(16) as u64;
        let mut more_promised = false;
        for (at, level) in levels.iter_mut().enumerate().skip(1) {
            let [left, above, corner, ahead] = around.map(|tile| u64::from(tile.sizes[at]));
            let nearby = 2 * (left + above) + corner + ahead;
            if !more_promised {
                let longer = around.iter().filter(|tile| tile.last >= at).count();
                let odds = &mut self.more[at.ilog2() as usize][longer][class(activity / 4)];
                if !coder.bit(odds, at <= last)? {
                    break;
                }
            }
            let odds = &mut self.nonzero[class(nearby)][class(activity / 2)];
            more_promised = !coder.bit(odds, *level != 0)?;
            if !more_promised {
                let model = &mut self.levels[class(nearby / 2 + activity / 4)];
                *level = coder.nonzero(model, *level)?;
                coded.sizes[at] = size(*level).min(u8::MAX.into()) as u8;
                coded.last = at;
            }
            activity = 3 * activity / 4 + 4 * u64::from(coded.sizes[at]);
        }
        Ok(coded)
    }
}

/// Codes the alpha channel without loss. `sample(pixel)` is what to write; the result is what the
/// stream holds.
pub(super) fn code_alpha(
    coder: &mut impl Coder,
    layout: Layout,
    sample: impl Fn(usize) -> u16,
) -> Result<Vec<u16>, Fault> {
    let mut models = vec![Integers::default(); CLASSES];
    let mut alpha: Vec<u16> = Vec::new();
    for pixel in 0..layout.width() * layout.height() {
        let [left, above, corner, ahead] = neighbours(pixel, layout.width())
            .map(|pixel| pixel.map_or(layout.peak(), |pixel| alpha[pixel]).into());
        let predicted = predict(left, above, corner);
        let model = &mut models[roughness(left, above, corner, ahead)];
        let value = predicted + coder.integer(model, i32::from(sample(pixel)) - predicted)?;
        let value = u16::try_from(value).ok().filter(|&v| v <= layout.peak());
        alpha.push(value.ok_or(Fault::Stream)?);
    }
    Ok(alpha)
}
