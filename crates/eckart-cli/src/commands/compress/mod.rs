//! `eckart compress`: what each rank costs and gives on an image, and the `.eck` file.

mod check;
mod figures;
mod image;
mod output;
mod study;

use std::io::Write;
use std::path::{Path, PathBuf};

use eckart_io::picture::Picture;
use eckart_io::{AtomicFile, eck};

use super::values;
use crate::Result;
use crate::failure::Failure;
use crate::output::{Progress, identity};
use image::Image;
use output::{Outcome, SavedFile};
use study::{Study, Triplets};

const EXAMPLES: &str = "\
Examples:
  eckart compress
  eckart compress photo.jpg --ranks 5 20 100 --panels 20 100 --figures plots
  eckart compress photo.png --psnr 36 -o photo.eck";

const DEFAULT_RANKS: [usize; 5] = [1, 5, 10, 20, 50];
const DEFAULT_ENERGY: [f64; 2] = [0.99, 0.999];
const DEFAULT_FIGURES: &str = "figures";
/// With the original, these fill four rows of the figure.
const MAX_PANELS: usize = 11;

/// Compress an image with the truncated SVD: compare ranks, or write a small .eck file
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A PNG, JPEG, WebP, TIFF, GIF, BMP or PNM file [default: a generated test image]
    image: Option<PathBuf>,

    /// The ranks to compare [default: 1 5 10 20 50]
    #[arg(long, num_args = 1.., value_delimiter = ',', value_name = "K", value_parser = values::count)]
    ranks: Vec<usize>,

    /// The ranks to show as pictures [default: those compared]
    #[arg(long, num_args = 1.., value_delimiter = ',', value_name = "K", value_parser = values::count)]
    panels: Vec<usize>,

    /// Find the ranks that keep these shares of the energy [default: 0.99 0.999]
    #[arg(long, num_args = 1.., value_delimiter = ',', value_name = "F", value_parser = values::share)]
    energy: Vec<f64>,

    /// The quality to reach, in decibels: 30 is fair, 36 good, 42 hard to tell from the original
    #[arg(long, value_name = "DB", default_value_t = 30.0, value_parser = decibels)]
    psnr: f64,

    /// The folder for the two figures [default: figures; with -o, none are drawn]
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,

    /// Write an .eck file that just reaches --psnr
    #[arg(short, long, value_name = "OUT.eck")]
    output: Option<PathBuf>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn decibels(text: &str) -> Result<f64, &'static str> {
    let decibels = text.parse().ok().filter(|&x| x > 0.0 && x <= 1000.0);
    decibels.ok_or("expected a number above 0 and at most 1000, such as 36")
}

impl Args {
    fn figures_folder(&self) -> Option<&Path> {
        let by_default = self.output.is_none() || !self.panels.is_empty();
        let default = by_default.then_some(Path::new(DEFAULT_FIGURES));
        self.figures.as_deref().or(default)
    }

    /// Comparing the ranks of a large picture takes far longer than writing its file.
    fn wants_ranks(&self, picture: &Picture) -> bool {
        let asked = self.json || !self.ranks.is_empty() || !self.energy.is_empty();
        asked || self.figures_folder().is_some() || Image::is_small(picture.layout())
    }

    /// The ranks to compare and the ranks to show, for a matrix of rank at most `full`.
    fn ranks_within(&self, full: usize) -> Result<(Vec<usize>, Vec<usize>)> {
        if let Some(rank) = self.ranks.iter().chain(&self.panels).find(|&&k| k > full) {
            let message = format!("rank {rank} is above {full}, the full rank of this image");
            return Err(Failure::input(message));
        }
        let mut ranks = or_default(&self.ranks, &DEFAULT_RANKS.map(|rank| rank.min(full)));
        ranks.dedup();
        let panels = or_default(&self.panels, &ranks[..ranks.len().min(MAX_PANELS)]);
        Ok((ranks, panels))
    }

    fn check(&self) -> Result<()> {
        if self.panels.len() > MAX_PANELS {
            return Err(Failure::usage(format!("--panels takes at most {MAX_PANELS} ranks")));
        }
        let Some(output) = &self.output else { return Ok(()) };
        let is_input =
            |input: &PathBuf| identity(input).is_some_and(|id| Some(id) == identity(output));
        let fault = if self.image.as_ref().is_some_and(is_input) {
            "is the image to compress"
        } else if Picture::is_image_name(output) || output == "-" {
            "does not name an .eck file; `eckart decompress` turns one into an image"
        } else {
            return Ok(());
        };
        Err(Failure::usage(format!("-o {} {fault}", output.display())))
    }
}

fn or_default<T: Clone>(given: &[T], default: &[T]) -> Vec<T> {
    if given.is_empty() { default } else { given }.to_vec()
}

pub(crate) fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    args.check()?;
    let file = args.output.as_ref().map(AtomicFile::create).transpose()?;
    let (name, picture, generated) = match &args.image {
        Some(path) => (path.display().to_string(), Picture::read(path)?, None),
        None => {
            let image = Image::generated()?;
            ("test image".into(), image.to_picture()?, Some(image))
        }
    };
    let mut outcome = Outcome::new(name, picture.layout(), args.psnr);
    if args.wants_ranks(&picture) {
        let _spinner = Progress::start("Comparing ranks");
        let image = generated.map_or_else(|| Image::of(&picture), Ok)?;
        compare_ranks(args, &image, &mut outcome)?;
    }
    if let Some(mut file) = file {
        let _spinner = Progress::start("Encoding");
        let encoded = eck::encode(&picture, args.psnr)?;
        file.fill(&encoded.bytes)?;
        outcome.file = Some(SavedFile::new(file.path(), encoded, picture.layout()));
        file.commit()?;
    }
    outcome.print(args.json, out)
}

fn compare_ranks(args: &Args, image: &Image, outcome: &mut Outcome) -> Result<()> {
    let (ranks, panels) = args.ranks_within(image.full_rank())?;
    let energy = or_default(&args.energy, &DEFAULT_ENERGY);
    let highest = ranks.iter().chain(&panels).copied().fold(1, usize::max);
    let triplets = Triplets::enough_for(image, highest, &energy, args.psnr)?;
    let check = check::against_textbook(image, &triplets)?;
    let study = Study::new(image, &triplets, check, &ranks, energy, args.psnr)?;
    if let Some(folder) = args.figures_folder() {
        outcome.figures = figures::save(folder, image, &triplets, &study, &panels, args.psnr)?;
    }
    outcome.study = Some(study);
    Ok(())
}
