//! Generated data, traces, experiments and figures. Nested records cross over as JSON.

use eckart_textbook::experiments::{comparisons, stability};
use eckart_textbook::{datasets, samples};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::convert::{Count, Result, Table, Vector, run};

/// A pitfall's title, remedy and named findings.
type Pitfall = (&'static str, &'static str, Vec<(&'static str, Vector)>);

exports!(
    polynomial_design,
    matrix_with_singular_values,
    latent_factor_data,
    synthetic_image,
    worked_example,
    trace,
    stability_sweep,
    compare_with_engine,
    pitfalls,
    figure_svg,
    figure_png
);

/// The columns 1, t, …, t^degree at evenly spaced points from 0 to 1.
#[pyfunction]
fn polynomial_design(py: Python<'_>, points: Count, degree: Count) -> Result<Table> {
    run(py, || datasets::polynomial_design(points.0, degree.0)).map(Table)
}

/// A random matrix with these singular values, and zeros for the rest.
#[pyfunction]
#[pyo3(signature = (rows, cols, values, seed=0))]
fn matrix_with_singular_values(
    py: Python<'_>,
    rows: Count,
    cols: Count,
    values: Vector,
    seed: u64,
) -> Result<Table> {
    run(py, || datasets::matrix_with_singular_values(rows.0, cols.0, &values.0, seed)).map(Table)
}

/// Features that mix a few hidden factors, plus noise: by default 500 examples, 12 features
/// and 3 factors.
#[pyfunction]
#[pyo3(signature = (samples=Count(500), features=Count(12), factors=Count(3), noise=0.4, seed=0))]
fn latent_factor_data(
    py: Python<'_>,
    samples: Count,
    features: Count,
    factors: Count,
    noise: f64,
    seed: u64,
) -> Result<Table> {
    run(py, || datasets::latent_factor_data(samples.0, features.0, factors.0, noise, seed))
        .map(Table)
}

/// The 192×256 grey test image, with values from 0 to 1.
#[pyfunction]
#[pyo3(signature = (seed=0))]
fn synthetic_image(py: Python<'_>, seed: u64) -> Result<Table> {
    run(py, || Ok(datasets::synthetic_image(seed))).map(Table)
}

/// The features and the targets of the four observations.
#[pyfunction]
fn worked_example() -> (Table, Vector) {
    let (features, targets) = samples::worked_example();
    (Table(features), Vector(targets))
}

/// The trace as JSON, and as text.
#[pyfunction]
fn trace(py: Python<'_>, features: Table, targets: Vector) -> Result<(String, String)> {
    let trace = run(py, || eckart_textbook::trace::trace(&features.0, &targets.0))?;
    Ok((json(&trace)?, trace.report(&[], "target").to_string()))
}

/// The polynomial fits as JSON.
#[pyfunction]
fn stability_sweep(py: Python<'_>) -> Result<String> {
    json(&run(py, stability::stability_sweep)?)
}

/// Each quantity, and its difference from the engine's.
#[pyfunction]
fn compare_with_engine(py: Python<'_>, seed: u64) -> Result<Vec<(&'static str, f64)>> {
    let agreements = run(py, || comparisons::compare_with_engine(seed))?;
    Ok(agreements.iter().map(|found| (found.quantity, found.difference)).collect())
}

/// The twelve demonstrations, each with its text.
#[pyfunction]
fn pitfalls(py: Python<'_>) -> Result<Vec<(Pitfall, String)>> {
    let convert = |pitfall: eckart_textbook::experiments::pitfalls::Pitfall| {
        let text = pitfall.to_string();
        let findings = pitfall.findings.into_iter().map(|(name, values)| (name, Vector(values)));
        ((pitfall.title, pitfall.remedy, findings.collect()), text)
    };
    Ok(run(py, eckart_textbook::experiments::pitfalls::all)?.into_iter().map(convert).collect())
}

/// A figure of the guide as SVG.
#[pyfunction]
fn figure_svg(py: Python<'_>, name: &str) -> Result<String> {
    Ok(py.detach(|| eckart_plot::figures::draw(name)).map_err(value_error)?.svg().to_owned())
}

/// A figure of the guide as PNG.
#[pyfunction]
fn figure_png(py: Python<'_>, name: &str) -> Result<Vec<u8>> {
    Ok(py.detach(|| eckart_plot::figures::draw(name)?.png()).map_err(value_error)?)
}

fn json(record: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string(record).map_err(value_error)?)
}

fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
