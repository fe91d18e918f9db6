//! `eckart fit`.

use std::io::{self, Write};
use std::path::PathBuf;

use eckart::{Accuracy, Regression, RegressionOptions};
use eckart_io::model::Model;
use eckart_plot::report::{self, RegressionReport, Term};
use serde::Serialize;
use serde_json::json;

use super::model_output::ModelOutputArgs;
use super::values;
use crate::Result;
use crate::input::{
    Account, CHOOSING, ColumnArgs, Dataset, Expansion, Gathered, InputArgs, Wishes,
};
use crate::output::text::{self, DIGITS};
use crate::output::{self, Findings, Grid, Outputs, Progress, WRITING, advice};

const EXAMPLES: &str = "\
Examples:
  eckart fit orchards.csv --target yield
  eckart fit orchards.csv --target yield --columns age --degree 2 --report fit.html
  eckart fit spectra.xlsx --target brix --ridge 0.1 --save model.safetensors
  eckart fit X.npy --target-file y.npy --no-intercept --json";

const SHOWN_TERMS: usize = 100;
/// Long before this, powers are dependent to within rounding.
const MAX_DEGREE: i64 = 100;

/// Least squares or ridge regression of one column on the others
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The column to predict
    #[arg(short, long, value_name = "COLUMN", required_unless_present = "target_file")]
    target: Option<String>,

    /// A file with the target as its one column, and a row for each row of the table
    #[arg(long, value_name = "FILE", conflicts_with = "target")]
    target_file: Option<PathBuf>,

    /// Add ALPHA times the sum of the squared coefficients to the sum of squared residuals
    #[arg(long, value_name = "ALPHA", value_parser = values::penalty, allow_negative_numbers = true)]
    ridge: Option<f64>,

    /// Use the powers 1 to D of every numeric column
    #[arg(long, value_name = "D", default_value_t = 1,
        value_parser = clap::value_parser!(u16).range(1..=MAX_DEGREE))]
    degree: u16,

    /// Fit through the origin
    #[arg(long)]
    no_intercept: bool,

    /// Write each row's prediction to a .csv, .tsv or .npy file, or `-`
    #[arg(long, value_name = "OUT", help_heading = WRITING)]
    predictions: Option<PathBuf>,

    #[command(flatten)]
    output: ModelOutputArgs,

    #[command(flatten)]
    columns: ColumnArgs,

    /// Code these columns as categories, even if they hold numbers or many values
    #[arg(long, value_name = "COLUMNS", help_heading = CHOOSING)]
    categories: Vec<String>,

    /// The column of row weights: a weight of 2 counts the row twice
    #[arg(long, value_name = "COLUMN", help_heading = CHOOSING)]
    weights: Option<String>,

    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let requests = args.output.requests(args.predictions.as_deref());
    let inputs = args.input.files.iter().chain(&args.target_file);
    let mut outputs = Outputs::create(&requests, inputs, args.output.json)?;
    let (mut dataset, target) = open(args)?;
    outputs.prepare(&mut dataset)?;
    let rows = dataset.gather()?;
    let account = dataset.account();

    let options = RegressionOptions {
        intercept: !args.no_intercept,
        ridge: args.ridge.unwrap_or(0.0),
        singular_values: args.output.report.is_some(),
    };
    let regression = fit(&options, rows)?;
    let findings = Coefficients::new(&regression, &options, &account, target);
    let advice = advise(&findings, &account);

    let spectrum = regression.singular_values.clone().unwrap_or_default();
    let options = json!({"fit_intercept": options.intercept, "alpha": options.ridge});
    let mut saved = dataset.describe(Model::Regression(regression), options);
    saved.targets = Some(vec![findings.target.clone()]);
    let out = outputs.write(&mut dataset, &saved, out, |points, color_column| {
        let mut facts = output::facts(&account, findings.accuracy);
        facts.insert(2, ("R²".to_owned(), text::number(findings.r_squared, 4)));
        report::regression(&RegressionReport {
            title: &account.title,
            facts: &facts,
            notes: &output::sentences(&account, &advice),
            target: &findings.target,
            terms: &findings.terms(&account),
            singular_values: &spectrum,
            condition: findings.accuracy.condition,
            digits: findings.accuracy.digits,
            collinear: &findings.collinear,
            points,
            color_column,
        })
    })?;
    output::print(&account, &findings, &advice, args.output.json, out)
}

/// The table and the name of its target.
fn open(args: &Args) -> Result<(Dataset, String)> {
    let wishes = Wishes {
        target: args.target.as_deref(),
        weights: args.weights.as_deref(),
        regression: Some(Expansion {
            degree: args.degree,
            intercept: !args.no_intercept,
            categories: &args.categories,
        }),
    };
    let mut dataset = Dataset::open(&args.input, &args.columns, &wishes)?;
    let target = match &args.target_file {
        Some(path) => dataset.read_targets(path)?,
        None => dataset.target_name(),
    };
    Ok((dataset, target))
}

fn fit(options: &RegressionOptions, rows: Gathered) -> Result<Regression> {
    let _progress = Progress::start("Solving");
    Ok(match rows {
        Gathered::Whole(block) => options.fit(block.rows()?)?,
        Gathered::Folded(summary) => options.fit_summary(&summary)?,
    })
}

fn advise(fit: &Coefficients, account: &Account) -> Vec<String> {
    let columns = account.columns.len();
    let dependence = if fit.ridge > 0.0 {
        None
    } else if account.rows < (columns + usize::from(fit.has_intercept)) as u64 {
        let consequence = "Many fits are equally good, and this is the one with the smallest \
                           coefficients; --ridge usually predicts better.";
        Some(advice::too_few_rows(account.rows, columns, consequence))
    } else {
        let consequence = "The data cannot tell such coefficients apart, and these are the \
                           smallest that fit; --exclude leaves a column out.";
        advice::dependent_columns(&fit.collinear, consequence)
    };
    let remedy = "The columns are nearly dependent: use fewer, a lower --degree, or --ridge.";
    dependence.into_iter().chain(advice::few_digits(fit.accuracy.digits, remedy)).collect()
}

#[derive(Serialize)]
struct Coefficients {
    target: String,
    coefficients: Vec<f64>,
    standard_errors: Option<Vec<f64>>,
    intercept: f64,
    intercept_standard_error: Option<f64>,
    #[serde(skip)]
    has_intercept: bool,
    ridge: f64,
    r_squared: f64,
    residual_standard_deviation: Option<f64>,
    rank: Option<usize>,
    collinear: Vec<String>,
    accuracy: Accuracy,
}

impl Coefficients {
    fn new(
        fit: &Regression,
        options: &RegressionOptions,
        account: &Account,
        target: String,
    ) -> Self {
        let freedom = (fit.rank.filter(|_| options.ridge == 0.0))
            .map(|rank| account.weight - (rank + usize::from(options.intercept)) as f64)
            .filter(|&freedom| freedom > 0.0);
        let intercept_errors = fit.intercept_standard_errors.as_ref();
        Self {
            target,
            coefficients: fit.coefficients.row(0),
            standard_errors: fit.standard_errors.as_ref().map(|errors| errors.row(0)),
            intercept: fit.intercepts[0],
            intercept_standard_error: intercept_errors.map(|errors| errors[0]),
            has_intercept: options.intercept,
            ridge: options.ridge,
            r_squared: fit.r_squared[0],
            residual_standard_deviation: freedom
                .map(|freedom| fit.residual_norms[0] / freedom.sqrt()),
            rank: fit.rank,
            collinear: account.names(&fit.collinear),
            accuracy: fit.accuracy,
        }
    }

    fn terms(&self, account: &Account) -> Vec<Term> {
        let term = |name: &str, estimate, error: Option<f64>| Term {
            name: name.to_owned(),
            estimate,
            standard_error: error.filter(|error| error.is_finite()),
        };
        let intercept = term("(intercept)", self.intercept, self.intercept_standard_error);
        let slopes = account.columns.iter().enumerate().map(|(index, name)| {
            let error = self.standard_errors.as_ref().map(|errors| errors[index]);
            term(name, self.coefficients[index], error)
        });
        self.has_intercept.then_some(intercept).into_iter().chain(slopes).collect()
    }
}

impl Findings for Coefficients {
    fn write_text(&self, account: &Account, out: &mut dyn Write) -> io::Result<()> {
        let kind = match self.ridge {
            0.0 => "Least squares".to_owned(),
            alpha => format!("Ridge regression (alpha {alpha})"),
        };
        writeln!(out, "{kind} of {} in {}: {}", self.target, account.title, account.size())?;
        let all = self.terms(account);
        let terms = &all[..all.len().min(SHOWN_TERMS)];
        let each = |value: fn(&Term) -> f64| terms.iter().map(value).collect::<Vec<_>>();
        let mut grid = Grid::default()
            .column("Term", terms.iter().map(|term| term.name.clone()))
            .column("Coefficient", text::numbers(&each(|term| term.estimate), DIGITS));
        if terms.iter().any(|term| term.standard_error.is_some()) {
            let errors = each(|term| term.standard_error.unwrap_or(f64::NAN));
            let ratios = each(|term| term.estimate / term.standard_error.unwrap_or(f64::NAN));
            let t_value = |t: f64| {
                if t.abs() < 1e6 { format!("{t:.2}") } else { text::number(t, 3) }
            };
            grid = grid
                .column("Std. error", text::numbers(&errors, 4))
                .column("t", ratios.into_iter().map(t_value));
        }
        grid.write(out, all.len())?;
        write!(out, "\nR² {}", text::number(self.r_squared, DIGITS))?;
        if let Some(deviation) = self.residual_standard_deviation {
            write!(out, ", residual standard deviation {}", text::number(deviation, DIGITS))?;
        }
        text::write_trust(out, self.accuracy, "the coefficients")
    }
}
