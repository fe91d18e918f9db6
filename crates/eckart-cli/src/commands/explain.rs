//! `eckart explain`.

use std::io::{self, Write};

use eckart::{Order, View};
use eckart_textbook::experiments::comparisons::{TraceCheck, check_trace};
use eckart_textbook::notation::{equation, number, vector};
use eckart_textbook::trace::{MAX_FEATURES, MAX_ROWS, Trace, trace};
use eckart_textbook::{Matrix, samples};
use serde::Serialize;

use crate::Result;
use crate::failure::Failure;
use crate::input::{Annotations, Block, ColumnArgs, Dataset, Expansion, InputArgs, Wishes};
use crate::output::{self, WRITING};

const EXAMPLES: &str = "\
Without a FILE it works through a built-in example of four observations.

Examples:
  eckart explain
  eckart explain marks.csv --target score --columns hours,sleep";

/// A route further than this from the engine's coefficients may differ in the printed decimals.
const VISIBLE_DIFFERENCE: f64 = 1e-6;

/// Least squares, QR, eigenvalues, the SVD and PCA of a small table, step by step
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("files", |files| files.required(false).requires("target")))]
#[command(mut_group("ColumnArgs", |columns| columns.requires("files")))]
pub(crate) struct Args {
    /// The column to predict
    #[arg(short, long, value_name = "COLUMN", requires = "files")]
    target: Option<String>,

    /// Print JSON, with every digit
    #[arg(long, help_heading = WRITING)]
    json: bool,

    #[command(flatten)]
    columns: ColumnArgs,

    #[command(flatten)]
    input: InputArgs,
}

struct Problem {
    columns: Vec<String>,
    target: String,
    features: Matrix,
    targets: Vec<f64>,
}

#[derive(Serialize)]
struct Explanation {
    columns: Vec<String>,
    target: String,
    #[serde(flatten)]
    trace: Trace,
    engine: TraceCheck,
}

pub(crate) fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let Problem { columns, target, features, targets } =
        if args.input.files.is_empty() { worked_example() } else { read(args)? };
    let trace = trace(&features, &targets).map_err(Failure::input)?;
    let engine = check_trace(&trace).map_err(Failure::input)?;
    if args.json {
        return output::write_json(out, &Explanation { columns, target, trace, engine });
    }
    write!(out, "{}", trace.report(&columns, &target))?;
    Ok(write_check(&engine, out)?)
}

fn worked_example() -> Problem {
    let (features, targets) = samples::worked_example();
    Problem { columns: vec!["x1".into(), "x2".into()], target: "target".into(), features, targets }
}

/// Takes the same rows and columns as `eckart fit`, and stops at the first block past the limits.
fn read(args: &Args) -> Result<Problem> {
    let wishes = Wishes {
        target: args.target.as_deref(),
        weights: None,
        regression: Some(Expansion { degree: 1, intercept: true, categories: &[] }),
    };
    let mut dataset = Dataset::open(&args.input, &args.columns, &wishes)?;
    let width = dataset.design.width();
    if width > MAX_FEATURES {
        return Err(Failure::input(format!(
            "`explain` follows at most {MAX_FEATURES} features, and this table has {width}; \
             choose some with --columns, or use `eckart fit`"
        )));
    }
    let (mut entries, mut targets) = (Vec::new(), Vec::new());
    let collect = |block: Block, ()| {
        targets.extend(block.targets.iter().flatten());
        if targets.len() > MAX_ROWS {
            return Err(Failure::input(format!(
                "`explain` follows at most {MAX_ROWS} rows, and this table has more; \
                 pass it the first rows, or use `eckart fit`"
            )));
        }
        entries.extend(dense_rows(&block, width)?);
        Ok(())
    };
    dataset.for_each_block("Reading", Annotations::default(), |_| Ok(()), collect)?;
    let account = dataset.account();
    output::print_notes(&account);
    Ok(Problem {
        features: Matrix::from_vec(targets.len(), width, entries).map_err(Failure::input)?,
        target: dataset.target_name(),
        columns: account.columns,
        targets,
    })
}

/// The product with the identity is exact, and reads single, double and sparse blocks alike.
fn dense_rows(block: &Block, width: usize) -> Result<Vec<f64>> {
    let identity = Matrix::identity(width);
    let identity = View::from_slice(identity.as_slice(), width, width, Order::RowMajor)?;
    let rows = eckart::affine_map::<f64>(block.features.data()?, None, identity, None)?;
    Ok(rows.to_order(Order::RowMajor).into_vec())
}

fn write_check(engine: &TraceCheck, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\nBeside the engine, which is what `eckart fit` uses")?;
    writeln!(out, "{}", equation("w", &vector(&engine.coefficients)))?;
    writeln!(out, "{}", equation("intercept", &number(engine.intercept)))?;
    for route in &engine.routes {
        let verdict = if route.difference > VISIBLE_DIFFERENCE { "DIFFERS" } else { "agrees" };
        let (name, difference) = (route.quantity, route.difference);
        writeln!(out, "  w by {name} {verdict}: relative difference {difference:.0e}")?;
    }
    Ok(())
}
