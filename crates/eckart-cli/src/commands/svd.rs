//! `eckart svd`.

use std::io::{self, Write};
use std::path::PathBuf;

use eckart::{Accuracy, LowRank, TopK, Truncation};
use eckart_io::model::Model;
use serde::Serialize;
use serde_json::json;

use super::values;
use crate::Result;
use crate::failure::Failure;
use crate::input::{Account, ColumnArgs, Dataset, Gathered, InputArgs, Wishes};
use crate::output::text::{self, DIGITS};
use crate::output::{self, Findings, Grid, Outputs, Progress, Requests, WRITING, advice};

const EXAMPLES: &str = "\
Examples:
  eckart svd matrix.npy
  eckart svd words.mtx.gz -k 100 --scores documents.npy
  eckart svd spectra.csv --energy 0.99 --json";

const SHOWN_VALUES: usize = 30;

/// The largest singular values of a matrix and their vectors, without centring
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Singular values to find [default: all, or 50 if there are over 2000]
    #[arg(short = 'k', long = "components", value_name = "N", value_parser = values::count)]
    count: Option<usize>,

    /// Find the fewest that hold this share of the sum of squares
    #[arg(long, value_name = "SHARE", value_parser = values::share, conflicts_with = "count")]
    energy: Option<f64>,

    /// Write each row's coordinates, UΣ, to a .csv, .tsv or .npy file, or `-`
    #[arg(long, value_name = "OUT", help_heading = WRITING)]
    scores: Option<PathBuf>,

    /// Save the model, for `eckart apply` or Python's `eckart.load`
    #[arg(long, value_name = "MODEL", help_heading = WRITING)]
    save: Option<PathBuf>,

    /// Print JSON, with every digit and the right singular vectors
    #[arg(long, help_heading = WRITING)]
    json: bool,

    #[command(flatten)]
    columns: ColumnArgs,

    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let requests = Requests {
        rows: args.scores.as_deref(),
        model: args.save.as_deref(),
        ..Requests::default()
    };
    let mut outputs = Outputs::create(&requests, &args.input.files, args.json)?;
    let mut dataset = Dataset::open(&args.input, &args.columns, &Wishes::default())?;
    outputs.prepare(&mut dataset)?;
    let rows = dataset.gather()?;
    let mut account = dataset.account();

    let svd = decompose(args, rows, &mut account)?;
    let remedy = "The smallest value is the least sure; -k finds fewer.";
    let advice = Vec::from_iter(advice::few_digits(svd.accuracy.digits, remedy));

    let findings = Triplets::new(&svd);
    let options = json!({"n_components": svd.singular_values.len()});
    let saved = dataset.describe(Model::TruncatedSvd(svd), options);
    let out = outputs.write(&mut dataset, &saved, out, |_, _| String::new())?;
    output::print(&account, &findings, &advice, args.json, out)
}

fn decompose(args: &Args, rows: Gathered, account: &mut Account) -> Result<LowRank> {
    let truncation = match args.energy {
        Some(share) => Truncation::Energy(share),
        None => Truncation::Rank(values::components(args.count, account).map_err(Failure::input)?),
    };
    let solver = TopK { left_vectors: false, ..TopK::default() };
    let _progress = Progress::start("Decomposing");
    Ok(match rows {
        Gathered::Whole(block) => solver.svd(block.features.data()?, truncation)?,
        Gathered::Folded(summary) => summary.truncated_svd(truncation)?,
    })
}

#[derive(Serialize)]
struct Triplets {
    singular_values: Vec<f64>,
    energy_ratio: Vec<f64>,
    /// Of the best approximation of this rank, in the Frobenius norm.
    relative_error: f64,
    components: Vec<Vec<f64>>,
    accuracy: Accuracy,
}

impl Triplets {
    fn new(svd: &LowRank) -> Self {
        let norm = svd.norm.unwrap_or(f64::NAN);
        Self {
            singular_values: svd.singular_values.clone(),
            energy_ratio: svd.singular_values.iter().map(|value| (value / norm).powi(2)).collect(),
            relative_error: svd.error.map_or(f64::NAN, |error| error / norm),
            components: (0..svd.v.cols()).map(|k| svd.v.column(k)).collect(),
            accuracy: svd.accuracy,
        }
    }
}

impl Findings for Triplets {
    fn write_text(&self, account: &Account, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "SVD of {}: {}", account.title, account.size())?;
        let count = self.singular_values.len();
        let shown = &self.singular_values[..count.min(SHOWN_VALUES)];
        Grid::default()
            .column("Component", (1..=shown.len()).map(|k| format!("SV{k}")))
            .column("Singular value", text::numbers(shown, DIGITS))
            .columns(text::shares(&self.energy_ratio))
            .write(out, count)?;
        if (count as u64) < account.rows.min(account.columns.len() as u64) {
            let error = text::percent(self.relative_error);
            writeln!(out, "\nThe best approximation of rank {count} is off by {error}.")?;
        }
        output::write_loadings(out, "SV", &self.components, &account.columns)?;
        text::write_trust(out, self.accuracy, "each singular value")
    }
}
