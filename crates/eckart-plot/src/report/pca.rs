//! The report of a principal component analysis.

use maud::{Markup, html};

use super::axis::Axis;
use super::chart::Chart;
use super::loadings;
use super::page::{card, left_out, page, sampled};
use super::sample::{Point, Sampler};
use super::shades::Shades;
use super::text::{number, percent};

/// More bars than this are too thin to read.
const MAX_BARS: usize = 60;

/// What the page of a PCA shows.
#[derive(Clone, Copy, Debug)]
pub struct PcaReport<'a> {
    /// The heading, such as the name of the table.
    pub title: &'a str,
    /// Names and values shown under the heading.
    pub facts: &'a [(String, String)],
    /// Warnings and advice, a sentence or two each.
    pub notes: &'a [String],
    /// The names of the analysed columns.
    pub columns: &'a [String],
    /// One loading for each column, for each component.
    pub components: &'a [Vec<f64>],
    /// The variance along each component.
    pub explained_variance: &'a [f64],
    /// Each component's share of the total variance.
    pub explained_variance_ratio: &'a [f64],
    /// The first two scores of the rows. With one component, the second is not read.
    pub scores: &'a Sampler,
    /// The name of the column that shades the scores.
    pub color_column: Option<&'a str>,
}

impl PcaReport<'_> {
    pub(super) fn axis_title(&self, component: usize) -> String {
        let share = self.explained_variance_ratio.get(component);
        let share = percent(share.copied().unwrap_or(0.0));
        format!("PC{} ({share} of the variance)", component + 1)
    }
}

/// The page of a PCA: scree plot, scores and loadings.
pub fn pca(report: &PcaReport) -> String {
    let cards = html! {
        (scree(report))
        (scores(report))
        (loadings::arrows(report))
        (loadings::table(report))
    };
    let kind = "Principal component analysis";
    page(kind, report.title, report.facts, report.notes, cards)
}

fn scree(report: &PcaReport) -> Markup {
    let all = report.explained_variance_ratio;
    let shares = &all[..all.len().min(MAX_BARS)];
    let running_total = |total: &mut f64, share: &f64| {
        *total += 100.0 * share;
        Some(*total)
    };
    let cumulative: Vec<f64> = shares.iter().scan(0.0, running_total).collect();
    let top = cumulative.last().copied().filter(|&total| total > 0.0);
    let y = Axis::between(0.0, 1.05 * top.unwrap_or(100.0));
    let chart = Chart::new(Axis::counting(shares.len()), y);
    let marks = html! {
        @for (index, (&share, &variance)) in shares.iter().zip(report.explained_variance).enumerate() {
            @let component = (index + 1) as f64;
            @let [left, top] = chart.place([component - 0.38, 100.0 * share]);
            @let [right, bottom] = chart.place([component + 0.38, 0.0]);
            path.bar d=(format!("M{left} {top}H{right}V{bottom}H{left}Z"))
                data-tip={ "PC" (component) ": " (percent(share)) ", variance " (number(variance)) } {}
        }
        (chart.curve(&cumulative, |index| {
            format!("Up to PC{}: {:.1} %", index + 1, cumulative[index])
        }))
    };
    card(
        "Scree plot",
        "Each component's share of the variance, and the running total.",
        html! {
            (chart.draw("Component", "Share of the variance (%)", marks))
            (left_out(shares.len(), all.len(), "components"))
        },
    )
}

fn scores(report: &PcaReport) -> Markup {
    let points = report.scores.points();
    let shades = Shades::new(&points, report.color_column);
    let plane = report.components.len() > 1;
    let position = |point: &Point| match plane {
        true => point.at,
        false => [point.at[0], (point.row + 1) as f64],
    };
    let [x, y] = [0, 1].map(|axis| Axis::around(points.iter().map(|point| position(point)[axis])));
    let (chart, y_title) = match plane {
        true => (Chart::new(x, y), report.axis_title(1)),
        false => (Chart::new(x, y.whole()), "Row".into()),
    };
    let marks = chart.scatter(&points, &shades, position);
    card(
        "Scores",
        "Each point is a row. Point at one to see its label.",
        html! {
            (chart.draw(&report.axis_title(0), &y_title, marks))
            (shades.legend())
            (sampled(points.len(), report.scores.rows()))
        },
    )
}
