//! `eckart decompress`.

use std::io::Write;
use std::path::PathBuf;

use eckart_io::eck;

use crate::Result;

const EXAMPLES: &str = "\
Examples:
  eckart decompress photo.eck -o photo.png";

/// Turn an .eck file back into an ordinary image
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file written by `eckart compress -o`
    #[arg(value_name = "IN.eck")]
    input: PathBuf,

    /// The image to write: .png, .tif, .webp or .bmp, or .jpg with a little more loss
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
}

pub(crate) fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let picture = eck::read(&args.input)?;
    picture.write(&args.output)?;
    let (name, layout) = (args.output.display(), picture.layout());
    Ok(writeln!(out, "Wrote {name}: {layout}")?)
}
