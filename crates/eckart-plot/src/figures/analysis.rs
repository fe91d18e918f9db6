//! Charts of the experiments. A logarithmic axis plots the exponent, and labels it as a power.

use eckart_textbook::experiments::convergence::{Convergence, convergence_runs};
use eckart_textbook::experiments::scree::{self, Scree};
use eckart_textbook::experiments::stability::{PolynomialFit, stability_sweep};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::plane::Point;
use crate::style::{self, AMBER, BLUE, CRIMSON, GREY, INK, TEAL, key, line};
use crate::{Area, Figure, Result};

type Chart<'a, 'b> = style::Chart<'a, 'b, RangedCoordf64, RangedCoordf64>;
type Measure = fn(&PolynomialFit) -> Option<f64>;

/// The exponent at the foot of the stability charts. An error of exactly zero is drawn there.
const FLOOR: f64 = -17.0;

/// The error of power iteration, step by step, for three gaps.
pub(super) fn convergence() -> Result<Figure> {
    let runs = convergence_runs()?;
    Figure::draw((1900, 680), |area| {
        for ((panel, run), colour) in
            area.split_evenly((1, 3)).iter().zip(&runs).zip(style::PALETTE)
        {
            convergence_panel(panel, run, colour)?;
        }
        Ok(())
    })
}

/// The error of the coefficients and the loss of orthogonality, against the degree of the fit.
pub(super) fn stability() -> Result<Figure> {
    let sweep = stability_sweep()?;
    let errors: [(&str, RGBColor, Measure); 4] = [
        ("normal equations", CRIMSON, |fit| fit.normal),
        ("Gram-Schmidt, plain Qᵀb", AMBER, |fit| Some(fit.plain_product)),
        ("least_squares_qr", TEAL, |fit| Some(fit.qr)),
        ("Eckart's engine", BLUE, |fit| Some(fit.engine)),
    ];
    let losses: [(&str, RGBColor, Measure); 3] = [
        ("classical Gram-Schmidt", CRIMSON, |fit| Some(fit.classical_loss)),
        ("modified Gram-Schmidt", TEAL, |fit| Some(fit.modified_loss)),
        ("Eckart's engine", BLUE, |fit| Some(fit.engine_loss)),
    ];
    Figure::draw((1800, 860), |area| {
        let panels = area.split_evenly((1, 2));
        stability_panel(
            &panels[0],
            ["Least squares", "relative error of the coefficients"],
            &sweep,
            &errors,
        )?;
        stability_panel(&panels[1], ["Orthogonality", "‖QᵀQ - I‖"], &sweep, &losses)
    })
}

/// The share of the variance by component, and the error of keeping k components.
pub(super) fn scree() -> Result<Figure> {
    let scree = scree::scree()?;
    Figure::draw((1700, 720), |area| {
        let panels = area.split_evenly((1, 2));
        scree_panel(&panels[0], &scree)?;
        reconstruction_panel(&panels[1], &scree)
    })
}

fn convergence_panel(area: &Area, run: &Convergence, colour: RGBColor) -> Result<()> {
    let steps = run.iterations as f64;
    let title = format!("λ₂/λ₁ = {}: {steps} steps", run.ratio);
    let mut chart = style::chart(area, &title).build_cartesian_2d(0.0..1.06 * steps, -12.5..0.5)?;
    style::axes(&mut chart, "step k", "error of the direction")
        .x_labels(5)
        .x_label_formatter(&whole)
        .y_label_formatter(&power)
        .draw()?;
    // A few dozen points show a straight line as well as thousands do.
    let shown = (0..run.iterations).step_by(run.iterations.div_ceil(40)).chain([run.iterations]);
    let measured =
        shown.map(|k| Circle::new((k as f64, run.errors[k].log10()), 6, colour.filled()));
    chart.draw_series(measured)?.label("measured").legend(dot_key(colour));
    let predicted = [(0.0, 0.0), (steps, steps * run.ratio.log10())];
    let stroke = INK.stroke_width(2);
    chart.draw_series(LineSeries::new(predicted, stroke))?.label("(λ₂/λ₁)ᵏ").legend(key(stroke));
    style::legend(&mut chart, SeriesLabelPosition::UpperRight)
}

fn stability_panel(
    area: &Area,
    [title, quantity]: [&str; 2],
    sweep: &[PolynomialFit],
    curves: &[(&str, RGBColor, Measure)],
) -> Result<()> {
    let mut chart = style::chart(area, title).build_cartesian_2d(0.6..13.4, FLOOR..3.0)?;
    style::axes(&mut chart, "degree of the polynomial", quantity)
        .x_label_formatter(&whole)
        .y_label_formatter(&power)
        .draw()?;
    let place = |fit: &PolynomialFit, value: f64| (fit.degree as f64, value.log10().max(FLOOR));
    for (exponent, name) in [(1, "κε"), (2, "κ²ε")] {
        let level = |fit: &PolynomialFit| place(fit, fit.condition.powi(exponent) * f64::EPSILON);
        let guide: Vec<Point> = sweep.iter().map(level).collect();
        let end = EmptyElement::at(guide[guide.len() - 1]);
        chart.draw_series(DashedLineSeries::new(guide, 14, 10, GREY.stroke_width(3)))?;
        chart.draw_series([end + Text::new(name, (14, -16), style::text(style::TEXT_SIZE))])?;
    }
    for &(name, colour, measure) in curves {
        let points = sweep.iter().filter_map(|fit| Some(place(fit, measure(fit)?)));
        curve(&mut chart, name, colour, points)?;
    }
    style::legend(&mut chart, SeriesLabelPosition::UpperLeft)
}

fn scree_panel(area: &Area, scree: &Scree) -> Result<()> {
    let mut chart =
        style::chart(area, "Three factors, then noise").build_cartesian_2d(0.4..12.6, -3.6..0.3)?;
    style::axes(&mut chart, "component", "share of the variance")
        .x_label_formatter(&whole)
        .y_labels(4)
        .y_label_formatter(&power)
        .draw()?;
    let shares = (1..).zip(&scree.pca.ratios).map(|(k, ratio)| (f64::from(k), ratio.log10()));
    curve(&mut chart, "share", BLUE, shares)
}

fn reconstruction_panel(area: &Area, scree: &Scree) -> Result<()> {
    let title = "The error is the variance left out";
    let mut chart = style::chart(area, title).build_cartesian_2d(-0.6..11.6, -1.3..2.8)?;
    style::axes(&mut chart, "components kept", "squared error / (m - 1)")
        .x_label_formatter(&whole)
        .y_labels(5)
        .y_label_formatter(&power)
        .draw()?;
    // With every component kept the error is zero, which a logarithmic axis cannot show.
    let points = |values: &[f64]| -> Vec<Point> {
        (0..)
            .zip(&values[..values.len() - 1])
            .map(|(k, value)| (f64::from(k), value.log10()))
            .collect()
    };
    let predicted = LineSeries::new(points(&scree.discarded_variances), line(AMBER));
    chart.draw_series(predicted)?.label("discarded variance").legend(key(line(AMBER)));
    let measured = points(&scree.reconstruction_errors)
        .into_iter()
        .map(|at| Circle::new(at, 8, BLUE.filled()));
    chart.draw_series(measured)?.label("measured error").legend(dot_key(BLUE));
    style::legend(&mut chart, SeriesLabelPosition::UpperRight)
}

fn curve(
    chart: &mut Chart,
    name: &str,
    colour: RGBColor,
    points: impl Iterator<Item = Point>,
) -> Result<()> {
    let series = LineSeries::new(points, line(colour).filled()).point_size(7);
    chart.draw_series(series)?.label(name).legend(key(line(colour)));
    Ok(())
}

fn dot_key(colour: RGBColor) -> impl Fn((i32, i32)) -> Circle<(i32, i32), i32> {
    move |(x, y)| Circle::new((x + 22, y), 7, colour.filled())
}

fn whole(value: &f64) -> String {
    format!("{}", value.round() as i64)
}

fn power(exponent: &f64) -> String {
    style::power_of_ten(exponent.round() as i32)
}
