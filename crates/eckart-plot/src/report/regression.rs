//! The report of a linear regression.

use maud::{Markup, html};

use super::axis::{Axis, extent};
use super::chart::Chart;
use super::page::{NOTE_LENGTH, card, left_out, page, sampled};
use super::sample::{Point, Sampler};
use super::shades::Shades;
use super::text::{NAME_LENGTH, number, shorten};

const MAX_TERMS: usize = 500;
/// Points on the curve of singular values; more of them merge into a line.
const MAX_SINGULAR_VALUES: usize = 500;

/// One coefficient of a regression; the intercept is a term too.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// The column, or whatever the coefficient multiplies.
    pub name: String,
    /// The coefficient.
    pub estimate: f64,
    /// Its standard error, where the fit gives one.
    pub standard_error: Option<f64>,
}

impl Term {
    fn t_value(&self) -> Option<f64> {
        Some(self.estimate / self.standard_error?).filter(|t| t.is_finite())
    }
}

/// What the page of a regression shows.
#[derive(Clone, Copy, Debug)]
pub struct RegressionReport<'a> {
    /// The heading, such as the name of the table.
    pub title: &'a str,
    /// Names and values shown under the heading.
    pub facts: &'a [(String, String)],
    /// Warnings and advice, a sentence or two each.
    pub notes: &'a [String],
    /// The name of the predicted column.
    pub target: &'a str,
    /// The coefficients.
    pub terms: &'a [Term],
    /// The singular values of the features, descending; empty if they are not known.
    pub singular_values: &'a [f64],
    /// The condition number behind `digits`.
    pub condition: f64,
    /// The decimal digits of the coefficients to trust.
    pub digits: f64,
    /// The columns that depend on one another.
    pub collinear: &'a [String],
    /// The fitted and the actual value of the rows.
    pub points: &'a Sampler,
    /// The name of the column that shades the points.
    pub color_column: Option<&'a str>,
}

/// The page of a regression: coefficients, fitted against actual, residuals and conditioning.
pub fn regression(report: &RegressionReport) -> String {
    let points = report.points.points();
    let shades = Shades::new(&points, report.color_column);
    let key = html! { (shades.legend()) (sampled(points.len(), report.points.rows())) };
    let cards = html! {
        (coefficients(report.terms))
        (card(
            "Fitted against actual",
            "A perfect fit lies on the dashed line. Point at a row to see its label.",
            html! { (fitted_against_actual(report.target, &points, &shades)) (key) },
        ))
        (card(
            "Residuals",
            "A curve suggests a missing term; a funnel, errors that grow with the value.",
            html! { (residuals(report.target, &points, &shades)) (key) },
        ))
        (conditioning(report))
    };
    let kind = format!("Regression of {}", shorten(report.target, NAME_LENGTH));
    page(&kind, report.title, report.facts, report.notes, cards)
}

fn coefficients(all: &[Term]) -> Markup {
    let terms = &all[..all.len().min(MAX_TERMS)];
    let with_errors = terms.iter().any(|term| term.t_value().is_some());
    // Estimates come in their columns' units, so t is the fairer length where there is one.
    let length = |term: &Term| match with_errors {
        true => term.t_value().unwrap_or(0.0),
        false => term.estimate,
    };
    let longest = terms.iter().fold(f64::MIN_POSITIVE, |most, term| length(term).abs().max(most));
    let explanation = match with_errors {
        true => "t is the estimate over its standard error. Between −2 and 2 it may be chance.",
        false => "Each estimate is the change in the target for one unit of its term.",
    };
    let table = html! {
        div.scroll { table {
            thead { tr {
                th { "Term" } th { "Estimate" }
                @if with_errors { th { "Std. error" } th { "t" } }
                th {}
            } }
            tbody { @for term in terms { tr {
                th { (shorten(&term.name, NAME_LENGTH)) }
                td { (number(term.estimate)) }
                @if with_errors {
                    td { (number(term.standard_error.unwrap_or(f64::NAN))) }
                    td { (number(term.t_value().unwrap_or(f64::NAN))) }
                }
                @let width = format!("width:{:.1}%", length(term).abs() / longest * 100.0);
                td.meter { i.negative[term.estimate < 0.0] style=(width) {} }
            } } }
        } }
        (left_out(terms.len(), all.len(), "terms"))
    };
    card("Coefficients", explanation, table)
}

fn fitted_against_actual(target: &str, points: &[&Point], shades: &Shades) -> Markup {
    let axis = Axis::around(points.iter().flat_map(|point| point.at));
    let chart = Chart::new(axis, axis);
    let marks = html! {
        (chart.scatter(points, shades, |point| [point.at[1], point.at[0]]))
        (chart.line([axis.low; 2], [axis.high; 2], "guide"))
    };
    let [actual, fitted] = ["Actual", "Fitted"].map(|kind| format!("{kind} {target}"));
    chart.draw(&actual, &fitted, marks)
}

fn residuals(target: &str, points: &[&Point], shades: &Shades) -> Markup {
    let position = |point: &Point| [point.at[0], point.at[1] - point.at[0]];
    let x = Axis::around(points.iter().map(|point| point.at[0]));
    let y = Axis::around(points.iter().map(|point| position(point)[1]).chain([0.0]));
    let chart = Chart::new(x, y);
    let marks = html! { (chart.scatter(points, shades, position)) (chart.level(0.0)) };
    chart.draw(&format!("Fitted {target}"), "Actual − fitted", marks)
}

fn conditioning(report: &RegressionReport) -> Markup {
    let explanation = format!(
        "The independent columns, scaled alike, have condition number {}. \
         Rounding leaves about {} digits of the coefficients.",
        number(report.condition),
        report.digits.max(0.0).floor(),
    );
    let content = html! {
        @if !report.collinear.is_empty() {
            p.note { "Dependent columns: " (shorten(&report.collinear.join(", "), NOTE_LENGTH)) }
        }
        (spectrum(report.singular_values))
    };
    card("Conditioning", &explanation, content)
}

fn spectrum(all: &[f64]) -> Markup {
    let values = &all[..all.len().min(MAX_SINGULAR_VALUES)];
    let logarithms: Vec<f64> = values.iter().map(|value| value.log10()).collect();
    let Some((low, high)) = extent(logarithms.iter().copied()) else {
        return html! {};
    };
    // A zero has no logarithm and sits on the bottom edge, well below everything else.
    let zeros = values.contains(&0.0);
    let low = if zeros { low.min(high - 16.0) } else { low };
    let y = Axis::around([low.floor(), high.floor() + 1.0]);
    let chart = Chart::logarithmic(Axis::counting(values.len()), y);
    let marks = chart.curve(&logarithms, |index| number(values[index]));
    html! {
        (chart.draw("Direction", "Singular value, unscaled", marks))
        (left_out(values.len(), all.len(), "singular values"))
    }
}
