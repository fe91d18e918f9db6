//! The loadings of a PCA, as arrows and as a table.

use maud::{Markup, html};

use super::chart::{CHARACTER_WIDTH, Chart};
use super::page::{card, left_out};
use super::pca::PcaReport;
use super::text::{NAME_LENGTH, shorten};

/// More named arrows than this hide one another.
const MAX_ARROWS: usize = 12;
const ARROW_NAME_LENGTH: usize = 22;
const LINE_HEIGHT: f64 = 14.0;
const MAX_TABLE_ROWS: usize = 200;
const MAX_TABLE_COMPONENTS: usize = 6;

/// The columns that weigh most in the first two components, drawn in their plane.
pub(super) fn arrows(report: &PcaReport) -> Markup {
    let [first, second, ..] = report.components else {
        return html! {};
    };
    let columns = heaviest(&report.components[..2], MAX_ARROWS);
    let tips: Vec<[f64; 2]> = columns.iter().map(|&j| [first[j], second[j]]).collect();
    let reach = tips.iter().flatten().fold(1e-3, |far, x| x.abs().max(far));
    let chart = Chart::centred(1.3 * reach);
    let mut names = Names::around(tips.iter().map(|&tip| chart.place(tip)));
    let marks = html! {
        @for &tip in &tips { (chart.line([0.0, 0.0], tip, "arrow")) }
        @for (&tip, name) in tips.iter().zip(columns.iter().map(|&j| name(report, j))) {
            @let [x, y] = chart.place(tip);
            circle.knot cx=(x) cy=(y) r="3.5" data-tip=(name) {}
            (names.write(&chart, tip, &shorten(&name, ARROW_NAME_LENGTH)))
        }
    };
    card(
        "Loadings",
        "Columns that point the same way rise together in these two components.",
        html! {
            (chart.draw(&report.axis_title(0), &report.axis_title(1), marks))
            (heaviest_only(columns.len(), first.len()))
        },
    )
}

pub(super) fn table(report: &PcaReport) -> Markup {
    let components = &report.components[..report.components.len().min(MAX_TABLE_COMPONENTS)];
    let mut columns = heaviest(components, MAX_TABLE_ROWS);
    if columns.len() == report.columns.len() {
        columns.sort_unstable();
    }
    let loadings = components.iter().flatten();
    let largest = loadings.fold(f64::MIN_POSITIVE, |largest, x| x.abs().max(largest));
    let cell = |loading: f64| {
        let hue = if loading < 0.0 { "#d55e00" } else { "#0072b2" };
        let opacity = (130.0 * loading.abs() / largest) as u8;
        html! { td style=(format!("background:{hue}{opacity:02x}")) { (format!("{loading:.3}")) } }
    };
    card(
        "Components",
        "The weight of each column in each component.",
        html! {
            div.scroll { table {
                thead { tr { th { "Column" } @for k in 1..=components.len() { th { "PC" (k) } } } }
                tbody {
                    @for &j in &columns {
                        tr { th { (name(report, j)) } @for row in components { (cell(row[j])) } }
                    }
                }
            } }
            (heaviest_only(columns.len(), report.columns.len()))
            (left_out(components.len(), report.components.len(), "components"))
        },
    )
}

fn name(report: &PcaReport, column: usize) -> String {
    let name = report.columns.get(column);
    shorten(name.map_or("", String::as_str), NAME_LENGTH)
}

/// Up to `count` columns, by falling length of their loadings in `components`.
fn heaviest(components: &[Vec<f64>], count: usize) -> Vec<usize> {
    let width = components.iter().map(Vec::len).min().unwrap_or(0);
    let weights: Vec<f64> =
        (0..width).map(|j| components.iter().map(|row| row[j] * row[j]).sum()).collect();
    let mut columns: Vec<usize> = (0..width).collect();
    columns.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    columns.truncate(count);
    columns
}

fn heaviest_only(shown: usize, total: usize) -> Markup {
    html! {
        @if shown < total {
            p.about { "The " (shown) " of " (total) " columns with the largest loadings." }
        }
    }
}

/// Names at the tips of arrows, each moved up or down until it covers no tip or name.
struct Names {
    /// The left edge, right edge and middle height of the tips and the names written.
    taken: Vec<[f64; 3]>,
}

impl Names {
    fn around(tips: impl Iterator<Item = [f64; 2]>) -> Self {
        Self { taken: tips.map(|[x, y]| [x - 4.0, x + 4.0, y]).collect() }
    }

    fn write(&mut self, chart: &Chart, tip: [f64; 2], name: &str) -> Markup {
        let [x, y] = chart.place(tip);
        let [left_side, right_side] = chart.sides();
        let width = name.chars().count() as f64 * CHARACTER_WIDTH;
        let leftward = tip[0] < 0.0;
        let beside = if leftward { x - 7.0 - width } else { x + 7.0 };
        let left = beside.min(right_side - width).max(left_side + 3.0);
        let right = left + width;

        let [top, bottom] = [f64::MAX, f64::MIN].map(|end| chart.place([0.0, end])[1]);
        let free = |height: &f64| {
            let clear = |&[l, r, h]: &[f64; 3]| {
                right <= l || r <= left || (height - h).abs() >= LINE_HEIGHT
            };
            (top + 8.0..bottom - 8.0).contains(height) && self.taken.iter().all(clear)
        };
        // A name that the frame pushed back over its own tip starts half a line away.
        let nearest = if left == beside { 0 } else { 11 };
        let outward = if tip[1] < 0.0 { 1.0 } else { -1.0 };
        let mut heights =
            (nearest..400).flat_map(|d| [outward, -outward].map(|s| y + s * f64::from(d)));
        let height = heights.find(free).unwrap_or(y);
        self.taken.push([left, right, height]);

        let anchor = if leftward { right } else { left };
        html! {
            @if (height - y).abs() > LINE_HEIGHT {
                line.leader x1=(x) y1=(y) x2=(anchor) y2=(height) {}
            }
            text.name.end[leftward] x=(anchor) y=(height) dy="4" { (name) }
        }
    }
}
