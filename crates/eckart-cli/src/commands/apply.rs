//! `eckart apply`.

use std::io::Write;
use std::path::PathBuf;

use eckart_io::model::SavedModel;

use crate::Result;
use crate::input::{ColumnArgs, Dataset, InputArgs};
use crate::output::{self, Outputs, Requests};

const EXAMPLES: &str = "\
Examples:
  eckart fit orchards.csv --target yield --save model.safetensors
  eckart apply model.safetensors new.csv -o predictions.csv
  zcat huge.csv.gz | eckart apply model.safetensors - | head";

/// Scores or predictions from a saved model, one row for each row of the input
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file from --save or Python's `eckart.save`; its columns are found by name
    #[arg(value_name = "MODEL")]
    model: PathBuf,

    /// A .csv, .tsv or .npy file, or `-`
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,

    #[command(flatten)]
    columns: ColumnArgs,

    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let requests = Requests { rows: Some(&args.output), ..Requests::default() };
    let outputs = Outputs::create(&requests, args.input.files.iter().chain([&args.model]), false)?;
    let saved = SavedModel::load(&args.model)?;
    let mut dataset = Dataset::open_for(&saved, &args.input, &args.columns)?;
    outputs.write(&mut dataset, &saved, out, |_, _| String::new())?;
    output::print_notes(&dataset.account());
    Ok(())
}
