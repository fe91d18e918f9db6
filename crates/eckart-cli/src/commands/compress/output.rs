//! What `eckart compress` prints.

use std::io::{self, Write};
use std::path::Path;

use eckart_io::eck::Encoded;
use eckart_io::picture::Layout;
use serde::Serialize;

use super::check::Check;
use super::study::Study;
use crate::Result;

#[derive(Debug, Serialize)]
pub(super) struct Outcome {
    image: String,
    width: usize,
    height: usize,
    #[serde(skip)]
    layout: Layout,
    target_psnr: f64,
    #[serde(flatten)]
    pub(super) study: Option<Study>,
    pub(super) figures: Vec<String>,
    pub(super) file: Option<SavedFile>,
}

#[derive(Debug, Serialize)]
pub(super) struct SavedFile {
    path: String,
    bytes: usize,
    raw_bytes: usize,
    psnr: f64,
    tile_ranks: Vec<usize>,
}

impl SavedFile {
    pub(super) fn new(path: &Path, encoded: Encoded, layout: Layout) -> Self {
        Self {
            path: path.display().to_string(),
            bytes: encoded.bytes.len(),
            raw_bytes: layout.samples() * usize::from(layout.bits() / 8),
            psnr: encoded.psnr,
            tile_ranks: encoded.ranks,
        }
    }
}

impl Outcome {
    pub(super) fn new(image: String, layout: Layout, target_psnr: f64) -> Self {
        Self {
            image,
            width: layout.width(),
            height: layout.height(),
            layout,
            target_psnr,
            study: None,
            figures: Vec::new(),
            file: None,
        }
    }

    pub(super) fn print(&self, json: bool, out: &mut dyn Write) -> Result<()> {
        if json {
            return crate::output::write_json(out, self);
        }
        writeln!(out, "{}: {}", self.image, self.layout)?;
        if let Some(study) = &self.study {
            self.print_study(study, out)?;
        }
        if !self.figures.is_empty() {
            writeln!(out, "\nFigures: {}", self.figures.join(", "))?;
        }
        if let Some(file) = &self.file {
            let percent = 100.0 * file.bytes as f64 / file.raw_bytes as f64;
            writeln!(
                out,
                "\nWrote {}: {} bytes, {percent:.2} % of the {} bytes of raw pixels, {}",
                file.path,
                file.bytes,
                file.raw_bytes,
                quality(file.psnr)
            )?;
        }
        Ok(())
    }

    fn print_study(&self, study: &Study, out: &mut dyn Write) -> io::Result<()> {
        let [rows, cols] = study.shape;
        let without = if self.layout.has_alpha() { " without its alpha channel" } else { "" };
        writeln!(
            out,
            "As a {rows}×{cols} matrix{without}: {} of {} singular triplets computed.",
            study.triplets_computed,
            rows.min(cols)
        )?;
        writeln!(out, "{}\n", describe(&study.check))?;

        writeln!(out, " rank  numbers stored   of image  relative error  Eckart-Young      PSNR")?;
        for row in &study.ranks {
            writeln!(
                out,
                "{:>5}  {:>14}  {:>7.2} %  {:>14.4}  {:>12.4}  {:>8}",
                row.rank,
                row.stored,
                100.0 * row.stored_fraction,
                row.relative_error,
                row.predicted_error,
                quality(row.psnr)
            )?;
        }
        let even = study.break_even_rank;
        writeln!(
            out,
            "\nBreak-even rank: {even}; a higher rank stores no fewer numbers than the image"
        )?;
        for (share, rank) in study.energy.iter().zip(&study.ranks_for_energy) {
            // Rounded, since 100 × 0.999 is not the double nearest to 99.9.
            let percent = (share * 1e14).round() / 1e12;
            writeln!(out, "{percent} % of the energy: rank {rank}")?;
        }
        writeln!(out, "{} dB: rank {}", self.target_psnr, study.rank_for_psnr)
    }
}

fn describe(check: &Check) -> String {
    let place = if check.on_reduced_copy { " of a reduced copy" } else { "" };
    let subject = match check.triplets {
        0 => return "No triplet stands apart enough to check against the textbook SVD.".into(),
        1 => format!("triplet{place} agrees"),
        count => format!("{count} triplets{place} agree"),
    };
    let difference = check.difference;
    format!("The leading {subject} with the textbook SVD, to {difference:.1e} of the first value.")
}

pub(super) fn quality(psnr: f64) -> String {
    if psnr.is_finite() { format!("{psnr:.2} dB") } else { "exact".into() }
}
