//! The colour of each point, and the legend that explains it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use maud::{Markup, html};

use super::axis::extent;
use super::sample::Point;
use super::text::{NAME_LENGTH, number, shorten};

/// Okabe and Ito's colours for colour-blind readers, then three more that stand apart from them.
const CATEGORIES: [&str; 10] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933",
    "#882255", "#222222",
];
/// Missing cells, and the groups that are too many to tell apart.
const OTHER: &str = "#b4b9c0";
/// Five evenly spaced colours of the viridis ramp.
const RAMP: [[u8; 3]; 5] =
    [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];

pub(super) struct Shades<'a> {
    column: &'a str,
    scheme: Scheme<'a>,
    /// Points drawn of each group.
    counts: BTreeMap<&'a str, usize>,
    any_missing: bool,
}

enum Scheme<'a> {
    Plain,
    Groups(Vec<&'a str>),
    Ramp { low: f64, high: f64 },
}

impl<'a> Shades<'a> {
    pub(super) fn new(points: &[&'a Point], column: Option<&'a str>) -> Self {
        let mut counts = BTreeMap::new();
        for group in points.iter().filter_map(|point| point.group.as_deref()) {
            *counts.entry(group).or_default() += 1;
        }
        let numeric = points.iter().all(|point| point.group.is_none() || point.number.is_some());
        let scheme = match extent(points.iter().filter_map(|point| point.number)) {
            _ if column.is_none() => Scheme::Plain,
            Some((low, high)) if numeric && counts.len() > CATEGORIES.len() => {
                Scheme::Ramp { low, high }
            }
            _ => Scheme::Groups(commonest(&counts)),
        };
        Self {
            column: column.unwrap_or_default(),
            scheme,
            counts,
            any_missing: points.iter().any(|point| point.group.is_none()),
        }
    }

    pub(super) fn colour(&self, point: &Point) -> String {
        match (&self.scheme, point.number) {
            (Scheme::Plain, _) => CATEGORIES[0].into(),
            (Scheme::Ramp { low, high }, Some(value)) => ramp((value - low) / (high - low)),
            (Scheme::Ramp { .. }, None) => OTHER.into(),
            (Scheme::Groups(names), _) => {
                let group = point.group.as_deref();
                let index = names.iter().position(|&name| Some(name) == group);
                index.map_or(OTHER, |index| CATEGORIES[index]).into()
            }
        }
    }

    /// The order of drawing: a small group on top of a large one, which would hide it.
    pub(super) fn rarest_last<'p>(&self, points: &[&'p Point]) -> Vec<&'p Point> {
        let mut points = points.to_vec();
        if let Scheme::Groups(names) = &self.scheme {
            points.sort_by_key(|point| {
                let named = point.group.as_deref().filter(|name| names.contains(name));
                // By order of magnitude, so that groups of like size stay mixed.
                Reverse(named.map_or(u32::MAX, |name| self.counts[name].ilog10()))
            });
        }
        points
    }

    pub(super) fn legend(&self) -> Markup {
        let key = |colour: &str, name: &str| {
            html! { span { i style={ "background:" (colour) } {} (name) } }
        };
        let (keys, unnamed) = match &self.scheme {
            Scheme::Plain => return html! {},
            Scheme::Groups(names) => (
                html! { @for (name, colour) in names.iter().zip(CATEGORIES) { (key(colour, name)) } },
                self.counts.len() > names.len(),
            ),
            Scheme::Ramp { low, high } => {
                let stops = [0.0, 0.25, 0.5, 0.75, 1.0].map(ramp).join(",");
                let style = format!("background:linear-gradient(90deg,{stops})");
                let [low, high] = [*low, *high].map(end_of_ramp);
                let bar = html! { span { (low) i.ramp style=(style) {} (high) } };
                (bar, false)
            }
        };
        html! {
            p.legend {
                b { (shorten(self.column, NAME_LENGTH)) }
                (keys)
                @match (unnamed, self.any_missing) {
                    (true, true) => (key(OTHER, "other or missing")),
                    (true, false) => (key(OTHER, "other")),
                    (false, true) => (key(OTHER, "missing")),
                    (false, false) => {}
                }
            }
        }
    }
}

/// As many of the largest groups as there are colours: numbers by value, names by alphabet.
fn commonest<'a>(counts: &BTreeMap<&'a str, usize>) -> Vec<&'a str> {
    let mut names: Vec<&str> = counts.keys().copied().collect();
    names.sort_by_key(|name| Reverse(counts[name]));
    names.truncate(CATEGORIES.len());
    let value = |name: &str| name.parse().unwrap_or(f64::INFINITY);
    names.sort_by(|a, b| value(a).total_cmp(&value(b)).then(a.cmp(b)));
    names
}

/// In full if that is short, as for years and timestamps, which five digits would not tell apart.
fn end_of_ramp(value: f64) -> String {
    let full = value.to_string();
    if full.len() <= 13 { full } else { number(value) }
}

fn ramp(share: f64) -> String {
    let position = share * (RAMP.len() - 1) as f64;
    let stop = (position as usize).min(RAMP.len() - 2);
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let [from, to] = [stop, stop + 1].map(|stop| f64::from(RAMP[stop][channel]));
        (from + (position - stop as f64) * (to - from)).round() as u8
    });
    format!("#{red:02x}{green:02x}{blue:02x}")
}
