//! `eckart pca`.

use std::io::{self, Write};
use std::path::PathBuf;

use eckart::{Accuracy, Keep, Pca, PcaOptions};
use eckart_io::model::Model;
use eckart_plot::report::{self, PcaReport};
use serde::Serialize;
use serde_json::json;

use super::model_output::ModelOutputArgs;
use super::values;
use crate::Result;
use crate::failure::Failure;
use crate::input::{Account, CHOOSING, ColumnArgs, Dataset, Gathered, InputArgs, Wishes};
use crate::output::text::{self, DIGITS};
use crate::output::{self, Findings, Grid, Outputs, Progress, WRITING, advice};

const EXAMPLES: &str = "\
Examples:
  eckart pca orchards.csv --scale
  eckart pca orchards.csv --scale -k 2 --scores scores.csv --report pca.html --color variety
  eckart pca part-*.csv.gz --variance 0.95 --save model.safetensors
  eckart pca counts.mtx --transpose -k 50 --json";

const SHOWN_COMPONENTS: usize = 20;

/// Principal components of a table's numeric columns
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Components to keep [default: all, or 50 if there are over 2000]
    #[arg(short = 'k', long = "components", value_name = "N", value_parser = values::count)]
    count: Option<usize>,

    /// Keep the fewest components that explain this share of the variance
    #[arg(long, value_name = "SHARE", value_parser = values::share, conflicts_with = "count")]
    variance: Option<f64>,

    /// Divide each column by its standard deviation, so that units do not matter
    #[arg(long)]
    scale: bool,

    /// Give the scores unit variance
    #[arg(long)]
    whiten: bool,

    /// Write each row's scores to a .csv, .tsv or .npy file, or `-`
    #[arg(long, value_name = "OUT", help_heading = WRITING)]
    scores: Option<PathBuf>,

    #[command(flatten)]
    output: ModelOutputArgs,

    #[command(flatten)]
    columns: ColumnArgs,

    /// The column of row weights: a weight of 2 counts the row twice
    #[arg(long, value_name = "COLUMN", help_heading = CHOOSING)]
    weights: Option<String>,

    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let requests = args.output.requests(args.scores.as_deref());
    let mut outputs = Outputs::create(&requests, &args.input.files, args.output.json)?;
    let wishes = Wishes { weights: args.weights.as_deref(), ..Wishes::default() };
    let mut dataset = Dataset::open(&args.input, &args.columns, &wishes)?;
    outputs.prepare(&mut dataset)?;
    let rows = dataset.gather()?;
    let mut account = dataset.account();

    let pca = fit(args, &rows, &mut account)?;
    let advice = advise(&pca, &rows, &account)?;
    drop(rows);

    let findings = Components::new(&pca, &account);
    let kept = args.count.map_or(json!(args.variance), |count| json!(count));
    let options = json!({"n_components": kept, "scale": args.scale, "whiten": args.whiten});
    let saved = dataset.describe(Model::Pca(pca.clone()), options);
    let out = outputs.write(&mut dataset, &saved, out, |scores, color_column| {
        report::pca(&PcaReport {
            title: &account.title,
            facts: &output::facts(&account, pca.accuracy),
            notes: &output::sentences(&account, &advice),
            columns: &account.columns,
            components: &findings.components,
            explained_variance: &pca.explained_variance,
            explained_variance_ratio: &pca.explained_variance_ratio,
            scores,
            color_column,
        })
    })?;
    output::print(&account, &findings, &advice, args.output.json, out)
}

fn fit(args: &Args, rows: &Gathered, account: &mut Account) -> Result<Pca> {
    let keep = match args.variance {
        Some(1.0) => Keep::All,
        Some(share) => Keep::Variance(share),
        None => Keep::Count(values::components(args.count, account).map_err(Failure::input)?),
    };
    let options = PcaOptions { keep, scale: args.scale, whiten: args.whiten };
    let _progress = Progress::start("Decomposing");
    Ok(match rows {
        Gathered::Whole(block) => options.fit(block.rows()?)?,
        Gathered::Folded(summary) => options.fit_summary(summary)?,
    })
}

fn advise(pca: &Pca, rows: &Gathered, account: &Account) -> Result<Vec<String>> {
    let (kept, columns) = (pca.components.rows(), account.columns.len());
    // The components that were not kept could only add to a column's share.
    let share = |column: usize| {
        let part = |k: usize| pca.explained_variance_ratio[k] * pca.components[(k, column)].powi(2);
        (0..kept).map(part).sum()
    };
    let mut dependent = Vec::new();
    if kept == columns
        && account.rows > columns as u64
        && pca.rank + pca.constant_columns.len() < kept
    {
        dependent = rows.summary()?.diagnose(true)?.collinear;
        dependent.retain(|column| !pca.constant_columns.contains(column));
    }
    let advice = [
        advice::dominant_column((0..columns).map(share), &account.columns)
            .filter(|_| pca.scale.is_none()),
        advice::constant_columns(&account.names(&pca.constant_columns)),
        advice::dependent_columns(
            &account.names(&dependent),
            "That leaves a component without variance.",
        ),
        advice::few_digits(
            pca.accuracy.digits,
            "The smallest component is the least sure; -k keeps fewer.",
        ),
    ];
    Ok(advice.into_iter().flatten().collect())
}

#[derive(Serialize)]
struct Components<'a> {
    mean: &'a [f64],
    scale: Option<&'a [f64]>,
    constant_columns: Vec<String>,
    components: Vec<Vec<f64>>,
    explained_variance: &'a [f64],
    explained_variance_ratio: &'a [f64],
    singular_values: &'a [f64],
    accuracy: Accuracy,
}

impl<'a> Components<'a> {
    fn new(pca: &'a Pca, account: &Account) -> Self {
        Self {
            mean: &pca.mean,
            scale: pca.scale.as_deref(),
            constant_columns: account.names(&pca.constant_columns),
            components: (0..pca.components.rows()).map(|k| pca.components.row(k)).collect(),
            explained_variance: &pca.explained_variance,
            explained_variance_ratio: &pca.explained_variance_ratio,
            singular_values: &pca.singular_values,
            accuracy: pca.accuracy,
        }
    }
}

impl Findings for Components<'_> {
    fn write_text(&self, account: &Account, out: &mut dyn Write) -> io::Result<()> {
        let scaled = if self.scale.is_some() { ", standardized" } else { "" };
        writeln!(out, "PCA of {}: {}{scaled}", account.title, account.size())?;
        let variances = &self.explained_variance[..self.components.len().min(SHOWN_COMPONENTS)];
        let deviations: Vec<f64> = variances.iter().map(|variance| variance.sqrt()).collect();
        Grid::default()
            .column("Component", (1..=variances.len()).map(|k| format!("PC{k}")))
            .column("Std. dev.", text::numbers(&deviations, DIGITS))
            .column("Variance", text::numbers(variances, DIGITS))
            .columns(text::shares(self.explained_variance_ratio))
            .write(out, self.components.len())?;
        output::write_loadings(out, "PC", &self.components, &account.columns)?;
        text::write_trust(out, self.accuracy, "each variance")
    }
}
