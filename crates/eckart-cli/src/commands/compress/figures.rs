//! The panels and the spectrum, as PNG files.

use std::fs;
use std::path::Path;

use eckart::Matrix;
use eckart_io::write_atomically;
use eckart_plot::compression::{self, Panel, Spectrum};

use super::image::{Image, byte, resize_rows};
use super::study::{Study, Triplets};
use crate::Result;
use crate::failure::Failure;

/// Draws both figures into `folder` and returns their paths.
pub(super) fn save(
    folder: &Path,
    image: &Image,
    triplets: &Triplets,
    study: &Study,
    panel_ranks: &[usize],
    target_psnr: f64,
) -> Result<Vec<String>> {
    let figures = [
        ("compression-panels.png", panels(image, triplets, panel_ranks)?),
        ("compression-spectrum.png", spectrum(image, triplets, study, target_psnr)?),
    ];
    fs::create_dir_all(folder).map_err(|error| eckart_io::Error::io(folder, error))?;
    let write = |(name, png): &(&str, Vec<u8>)| {
        let path = folder.join(name);
        write_atomically(&path, png)?;
        Ok(path.display().to_string())
    };
    figures.iter().map(write).collect()
}

fn panels(image: &Image, triplets: &Triplets, ranks: &[usize]) -> Result<Vec<u8>> {
    let size = compression::panel_size(image.size());
    let [width, height] = size;
    let colours = image.colours;
    let pixels = |matrix: Matrix| {
        let sample = |at: usize, c: usize| matrix[(at / width, at % width * colours + c % colours)];
        (0..width * height).map(|at| [0, 1, 2].map(|c| byte(sample(at, c)))).collect()
    };
    let mut panels = vec![Panel {
        title: "Original".into(),
        caption: format!("{} numbers", image.entries()),
        pixels: pixels(image.resized(size)?),
    }];
    // Resizing is linear, so the factors can be resized in place of each full-size product.
    let u = resize_rows(&triplets.u, height, 1)?;
    let v = resize_rows(&triplets.v, width, colours)?;
    for &rank in ranks {
        let percent = 100.0 * image.stored(rank) as f64 / image.entries() as f64;
        let quality = super::output::quality(triplets.predicted_psnr(image, rank));
        panels.push(Panel {
            title: format!("Rank {rank}"),
            caption: format!("{percent:.2} % of the numbers, {quality}"),
            pixels: pixels(triplets.rebuild(u.view(), &v, rank)?),
        });
    }
    compression::panels(&panels, size).map_err(Failure::input)
}

fn spectrum(
    image: &Image,
    triplets: &Triplets,
    study: &Study,
    target_psnr: f64,
) -> Result<Vec<u8>> {
    let ranks = 1..=triplets.values.len();
    let predicted: Vec<f64> = ranks.map(|k| triplets.predicted_psnr(image, k)).collect();
    let measured: Vec<_> = study.ranks.iter().map(|row| (row.rank, row.psnr)).collect();
    let figure = compression::spectrum(&Spectrum {
        singular_values: &triplets.values,
        predicted_psnr: &predicted,
        measured_psnr: &measured,
        target_psnr,
        break_even_rank: study.break_even_rank,
    });
    figure.and_then(|figure| figure.png()).map_err(Failure::input)
}
