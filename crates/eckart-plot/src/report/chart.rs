//! The frame of an SVG chart, and the marks that go in it.

use maud::{Markup, html};

use super::axis::Axis;
use super::sample::Point;
use super::shades::Shades;
use super::text::shorten;

const WIDTH: f64 = 540.0;
const HEIGHT: f64 = 420.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = HEIGHT - 48.0;
const RIGHT: f64 = WIDTH - 24.0;
/// A generous mean width of a character at the charts' font size.
pub(super) const CHARACTER_WIDTH: f64 = 7.6;
/// Characters of an axis title that fit along the shorter side.
const TITLE_LENGTH: usize = 46;
/// Above this many points, smaller and fainter marks show density better.
const CROWDED: usize = 600;

pub(super) struct Chart {
    x: Axis,
    y: Axis,
    y_ticks: Vec<(f64, String)>,
    left: f64,
}

impl Chart {
    pub(super) fn new(x: Axis, y: Axis) -> Self {
        Self::with_ticks(x, y, y.ticks(8))
    }

    /// A chart whose vertical coordinate is a base-ten logarithm.
    pub(super) fn logarithmic(x: Axis, y: Axis) -> Self {
        let exponents = y.whole().ticks(8).into_iter();
        let ticks = exponents.map(|(at, exponent)| (at, format!("1e{exponent}")));
        Self::with_ticks(x, y, ticks.collect())
    }

    /// A chart centred on the origin with equal units on both axes, so that angles are true.
    pub(super) fn centred(reach: f64) -> Self {
        let y = Axis::between(-reach, reach);
        let mut chart = Self::new(y, y);
        let across = reach * (RIGHT - chart.left) / (BOTTOM - TOP);
        chart.x = Axis::between(-across, across);
        chart
    }

    fn with_ticks(x: Axis, y: Axis, y_ticks: Vec<(f64, String)>) -> Self {
        let left = 36.0 + widest(&y_ticks);
        Self { x, y, y_ticks, left }
    }

    /// The position of a data point, to a tenth of a pixel.
    pub(super) fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [
            self.left + self.x.share(x) * (RIGHT - self.left),
            BOTTOM - self.y.share(y) * (BOTTOM - TOP),
        ]
        .map(|pixels| (10.0 * pixels).round() / 10.0)
    }

    /// The left and right edges of the plotting area.
    pub(super) fn sides(&self) -> [f64; 2] {
        [self.left, RIGHT]
    }

    pub(super) fn line(&self, from: [f64; 2], to: [f64; 2], class: &str) -> Markup {
        let ([x1, y1], [x2, y2]) = (self.place(from), self.place(to));
        html! { line class=(class) x1=(x1) y1=(y1) x2=(x2) y2=(y2) {} }
    }

    /// A dashed line across the chart at height `y`.
    pub(super) fn level(&self, y: f64) -> Markup {
        self.line([self.x.low, y], [self.x.high, y], "guide")
    }

    /// A line through `values` at 1, 2, …, with a tip on each.
    pub(super) fn curve(&self, values: &[f64], tip: impl Fn(usize) -> String) -> Markup {
        let at = |index: usize| [(index + 1) as f64, values[index]];
        html! {
            @for index in 1..values.len() { (self.line(at(index - 1), at(index), "curve")) }
            @for index in 0..values.len() {
                @let [x, y] = self.place(at(index));
                circle.knot cx=(x) cy=(y) r="3.5" data-tip=(tip(index)) {}
            }
        }
    }

    /// One mark for each point, at `position(point)`, named on hover.
    pub(super) fn scatter(
        &self,
        points: &[&Point],
        shades: &Shades,
        position: impl Fn(&Point) -> [f64; 2],
    ) -> Markup {
        let crowded = points.len() > CROWDED;
        html! {
            g.points.crowded[crowded] {
                @for point in shades.rarest_last(points) {
                    @let [x, y] = self.place(position(point));
                    circle cx=(x) cy=(y) r=(if crowded { 2.5 } else { 4.0 })
                        fill=(shades.colour(point)) data-tip=(point.label) {}
                }
            }
        }
    }

    /// The finished chart: grid, ticks and titles under `marks`.
    pub(super) fn draw(&self, x_title: &str, y_title: &str, marks: Markup) -> Markup {
        let [x_title, y_title] = [x_title, y_title].map(|title| shorten(title, TITLE_LENGTH));
        let fitting = (RIGHT - self.left) / (widest(&self.x.ticks(10)) + 24.0);
        let x_ticks = self.x.ticks((fitting as usize).clamp(3, 10));
        html! {
            svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img"
                aria-label={ (y_title) " against " (x_title) } {
                @for (x, label) in &x_ticks {
                    (self.line([*x, self.y.low], [*x, self.y.high], "grid"))
                    text.middle x=(self.place([*x, 0.0])[0]) y=(BOTTOM + 18.0) { (label) }
                }
                @for (y, label) in &self.y_ticks {
                    (self.line([self.x.low, *y], [self.x.high, *y], "grid"))
                    text.end x=(self.left - 7.0) y=(self.place([0.0, *y])[1]) dy="4" { (label) }
                }
                rect.frame x=(self.left) y=(TOP) width=(RIGHT - self.left) height=(BOTTOM - TOP) {}
                text.middle.title x=((self.left + RIGHT) / 2.0) y=(HEIGHT - 8.0) { (x_title) }
                text.middle.title transform="rotate(-90)" x=(-(TOP + BOTTOM) / 2.0) y="16" {
                    (y_title)
                }
                (marks)
            }
        }
    }
}

fn widest(ticks: &[(f64, String)]) -> f64 {
    let characters = ticks.iter().map(|(_, label)| label.len()).max();
    (characters.unwrap_or(0) as f64 * CHARACTER_WIDTH).ceil()
}
