//! `eckart inspect`.

use std::io::{self, Write};

use eckart::Diagnosis;
use eckart_io::check_memory;
use serde::Serialize;

use crate::Result;
use crate::failure::Failure;
use crate::input::{Account, ColumnArgs, Dataset, InputArgs, Wishes};
use crate::output::text::{self, DIGITS};
use crate::output::{self, Findings, Grid, Progress, WRITING, advice};

const EXAMPLES: &str = "\
Examples:
  eckart inspect orchards.csv
  eckart inspect design.csv --exclude y --center --json";

const SHOWN_COLUMNS: usize = 30;
/// The summary, its factor and that factor's decomposition.
const COPIES: u128 = 4;
/// A double has 16 digits; losing half of them is worth a word.
const MANY_DIGITS_AT_RISK: f64 = 8.0;

/// Shape, rank, condition, digits at risk and dependent columns
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Subtract each column's mean first, as PCA and a fit with an intercept do
    #[arg(long, alias = "centre")]
    center: bool,

    /// Print JSON, with every digit
    #[arg(long, help_heading = WRITING)]
    json: bool,

    #[command(flatten)]
    columns: ColumnArgs,

    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let mut dataset = Dataset::open(&args.input, &args.columns, &Wishes::default())?;
    let rows = dataset.gather()?;
    let account = dataset.account();
    let width = account.columns.len() as u128;
    let bytes = COPIES * 8 * width * width.min(account.rows.into());
    check_memory("finding every singular value, where `eckart svd -k` finds the largest,", bytes)
        .map_err(Failure::input)?;

    let progress = Progress::start("Decomposing");
    let summary = rows.summary()?;
    let diagnosis = summary.diagnose(args.center)?;
    // Every level of a category, or shares that add up to one, depend only on a constant.
    let hidden = !args.center && diagnosis.collinear.is_empty() && u128::from(account.rows) > width;
    let with_intercept = if hidden { summary.diagnose(true)?.collinear } else { Vec::new() };
    drop(progress);

    let findings = Condition::new(diagnosis, args.center, &account);
    let advice = advise(&findings, &with_intercept, &account);
    output::print(&account, &findings, &advice, args.json, Some(out))
}

fn advise(found: &Condition, with_intercept: &[usize], account: &Account) -> Vec<String> {
    let (columns, deviations) = (account.columns.len(), &found.standard_deviation);
    let largest = deviations.iter().copied().fold(0.0, f64::max);
    let variances = || deviations.iter().map(|deviation| (deviation / largest).powi(2));
    let total: f64 = variances().sum();
    let constant: Vec<usize> = (0..columns).filter(|&column| deviations[column] == 0.0).collect();
    let varying = with_intercept.iter().copied().filter(|column| !constant.contains(column));

    let not_unique = "A regression on them has no unique answer.";
    let dependence = if account.rows < (columns + usize::from(found.centered)) as u64 {
        Some(advice::too_few_rows(account.rows, columns, not_unique))
    } else {
        advice::dependent_columns(&found.collinear, not_unique)
    };
    let is_fragile = dependence.is_none() && found.digits_at_risk > MANY_DIGITS_AT_RISK;
    let advice = [
        dependence,
        advice::dependent_columns(
            &account.names(&varying.collect::<Vec<_>>()),
            "That holds once a constant is allowed, as in PCA or a fit with an intercept.",
        ),
        is_fragile.then(|| {
            "The columns are nearly dependent, whatever their units: small changes to the data \
             can change a regression's coefficients greatly."
                .to_owned()
        }),
        advice::constant_columns(&account.names(&constant)).filter(|_| account.rows > 1),
        advice::dominant_column(variances().map(|variance| variance / total), &account.columns),
    ];
    advice.into_iter().flatten().collect()
}

#[derive(Serialize)]
struct Condition {
    centered: bool,
    singular_values: Vec<f64>,
    rank: usize,
    condition: f64,
    /// Of the independent columns, each divided by its norm, which takes units out of it.
    scaled_condition: f64,
    digits_at_risk: f64,
    collinear: Vec<String>,
    mean: Vec<f64>,
    standard_deviation: Vec<f64>,
}

impl Condition {
    fn new(diagnosis: Diagnosis, centered: bool, account: &Account) -> Self {
        let is_full = diagnosis.rank == account.columns.len();
        let at_risk = if is_full { diagnosis.scaled_condition } else { f64::INFINITY };
        Self {
            centered,
            singular_values: diagnosis.singular_values,
            rank: diagnosis.rank,
            condition: diagnosis.condition,
            scaled_condition: diagnosis.scaled_condition,
            digits_at_risk: at_risk.log10().clamp(0.0, -f64::EPSILON.log10()),
            collinear: account.names(&diagnosis.collinear),
            mean: diagnosis.mean,
            standard_deviation: diagnosis.standard_deviation,
        }
    }
}

impl Findings for Condition {
    fn write_text(&self, account: &Account, out: &mut dyn Write) -> io::Result<()> {
        let centered = if self.centered { ", centred" } else { "" };
        writeln!(out, "{}: {}{centered}", account.title, account.size())?;
        let shown = account.columns.len().min(SHOWN_COLUMNS);
        Grid::default()
            .column("Column", account.columns[..shown].iter().cloned())
            .column("Mean", text::numbers(&self.mean[..shown], DIGITS))
            .column("Std. dev.", text::numbers(&self.standard_deviation[..shown], DIGITS))
            .write(out, account.columns.len())?;
        let values =
            eckart_io::table::abridged(self.singular_values.iter().map(|&x| text::number(x, 4)));
        let [condition, scaled] =
            [self.condition, self.scaled_condition].map(|x| text::number(x, 4));
        writeln!(out, "\nSingular values  {values}")?;
        writeln!(out, "Rank             {} of {}", self.rank, account.columns.len())?;
        if self.rank < account.columns.len() {
            writeln!(out, "Condition        {condition}")?;
            return writeln!(out, "Digits at risk   all");
        }
        writeln!(out, "Condition        {condition}, or {scaled} with the columns at one scale")?;
        writeln!(out, "Digits at risk   {:.1}", self.digits_at_risk)
    }
}
