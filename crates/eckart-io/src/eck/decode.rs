//! From a file to a picture.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::basis::Basis;
use super::coder::Decoder;
use super::container::{Contents, Fault, PREAMBLE_BYTES, check_preamble};
use super::stream::{TileStream, code_alpha, code_bases};
use super::tiles::{AREA, Grid, SIDE, synthesise};
use crate::Error;
use crate::picture::Picture;

/// Reads and decodes an `.eck` file.
pub fn read(path: impl AsRef<Path>) -> crate::Result<Picture> {
    let failed = |error| Error::io(&path, error);
    let invalid = |fault| Error::invalid(&path, fault);
    let mut file = File::open(&path).map_err(failed)?;
    let mut bytes = Vec::new();
    let mut preamble = file.by_ref().take(PREAMBLE_BYTES as u64);
    preamble.read_to_end(&mut bytes).map_err(failed)?;
    check_preamble(&bytes).map_err(invalid)?;
    file.read_to_end(&mut bytes).map_err(failed)?;
    decode(&bytes).map_err(invalid)
}

/// Decodes the bytes of an `.eck` file.
pub fn decode(bytes: &[u8]) -> Result<Picture, Fault> {
    let contents = Contents::parse(bytes)?;
    let layout = contents.layout;
    let mut decoder = Decoder::new(contents.stream)?;
    let mut bases = vec![Basis::default(); layout.colours()];
    code_bases(&mut decoder, &mut bases)?;
    let mut samples = decode_colours(&mut decoder, &contents, &bases)?;
    if layout.has_alpha() {
        let alpha = code_alpha(&mut decoder, layout, |_| 0)?;
        for (pixel, alpha) in samples.chunks_exact_mut(layout.channels()).zip(alpha) {
            pixel[layout.colours()] = alpha;
        }
    }
    decoder.finish()?;
    Ok(Picture { layout, samples, profile: contents.profile.to_vec() })
}

fn decode_colours(
    decoder: &mut Decoder,
    contents: &Contents,
    bases: &[Basis],
) -> Result<Vec<u16>, Fault> {
    let Contents { layout, step, .. } = *contents;
    let grid = Grid::new(layout);
    let mut stream = TileStream::new(grid, bases);
    let mut samples = Vec::new();
    for tile in 0..grid.count {
        let levels = &mut [[0; AREA]; 3][..bases.len()];
        stream.code(decoder, levels)?;
        let pixels = synthesise(levels, bases, step, layout.peak());
        for (y, row) in grid.rows(tile).enumerate() {
            // Memory follows what the stream delivers, not what the header promises.
            samples.resize(samples.len().max(row.end), 0);
            for (x, pixel) in samples[row].chunks_exact_mut(layout.channels()).enumerate() {
                for (sample, channel) in pixel.iter_mut().zip(&pixels[..bases.len()]) {
                    *sample = channel[y * SIDE + x];
                }
            }
        }
    }
    Ok(samples)
}
