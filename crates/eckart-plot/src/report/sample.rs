//! A bounded sample of a stream of points that keeps what a reader would miss.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashMap};
use std::fmt::Display;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use super::text::{LABEL_LENGTH, shorten};

/// More points than this add weight to the page and nothing to the picture.
const FAIR_SAMPLE: usize = 4000;
/// Points kept in each of the [`DIRECTIONS`].
const EXTREMES: usize = 25;
/// The axes and the diagonals. For (fitted, actual) points, one diagonal is the residual.
const DIRECTIONS: [[f64; 2]; 8] = [
    [1.0, 0.0],
    [-1.0, 0.0],
    [0.0, 1.0],
    [0.0, -1.0],
    [0.5, 0.5],
    [-0.5, -0.5],
    [0.5, -0.5],
    [-0.5, 0.5],
];
/// Points kept of each group, so that a rare one still shows.
const PER_GROUP: usize = 5;
/// A column with more values than this is a measurement or a name, not a grouping.
const MAX_GROUPS: usize = 100;

/// The cell that decides a point's colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shade<'a> {
    /// No colour column, or a missing cell.
    None,
    /// A category.
    Text(&'a str),
    /// A number: a category if there are few of them, otherwise a place on a colour ramp.
    Number(f64),
}

impl Shade<'_> {
    fn name(self) -> Option<String> {
        match self {
            Self::None => None,
            Self::Text(text) => Some(shorten(text, LABEL_LENGTH)),
            Self::Number(number) => Some(shorten(&number.to_string(), LABEL_LENGTH)),
        }
    }
}

#[derive(Debug)]
pub(super) struct Point {
    pub(super) row: u64,
    pub(super) at: [f64; 2],
    pub(super) label: String,
    pub(super) group: Option<String>,
    pub(super) number: Option<f64>,
}

/// Takes any number of points in constant memory.
///
/// It keeps a uniform sample, the farthest points in eight directions and the first points of
/// each group. The same stream gives the same sample.
#[derive(Debug)]
pub struct Sampler {
    rows: u64,
    fair: Highest,
    extremes: [Highest; DIRECTIONS.len()],
    groups: HashMap<String, Vec<Arc<Point>>>,
}

impl Default for Sampler {
    fn default() -> Self {
        Self::new()
    }
}

impl Sampler {
    /// An empty sample.
    pub fn new() -> Self {
        Self {
            rows: 0,
            fair: Highest::new(FAIR_SAMPLE),
            extremes: DIRECTIONS.map(|_| Highest::new(EXTREMES)),
            groups: HashMap::new(),
        }
    }

    /// Offers one row. The label is formatted only if the row is kept; a point that is not finite
    /// has no place in a chart and is left out.
    pub fn push(&mut self, at: [f64; 2], label: impl Display, shade: Shade) {
        if !at.iter().all(|value| value.is_finite()) {
            return;
        }
        let row = self.rows;
        self.rows += 1;
        let mut made = None;
        let mut point = || {
            Arc::clone(made.get_or_insert_with(|| {
                Arc::new(Point {
                    row,
                    at,
                    label: shorten(&label.to_string(), LABEL_LENGTH),
                    group: shade.name(),
                    number: match shade {
                        Shade::Number(number) if number.is_finite() => Some(number),
                        _ => None,
                    },
                })
            }))
        };

        let lot = BuildHasherDefault::<DefaultHasher>::default().hash_one(row);
        self.fair.offer(lot as f64, &mut point);
        for (farthest, [dx, dy]) in self.extremes.iter_mut().zip(DIRECTIONS) {
            farthest.offer(dx * at[0] + dy * at[1], &mut point);
        }
        if let Some(name) = shade.name()
            && (self.groups.len() < MAX_GROUPS || self.groups.contains_key(&name))
        {
            let members = self.groups.entry(name).or_default();
            if members.len() < PER_GROUP {
                members.push(point());
            }
        }
    }

    /// The kept points, each once, in the order of the stream.
    pub(super) fn points(&self) -> Vec<&Point> {
        let ranked = self.extremes.iter().chain([&self.fair]);
        let mut points: Vec<&Point> = ranked
            .flat_map(|highest| highest.heap.iter().map(|entry| &*entry.point))
            .chain(self.groups.values().flatten().map(|point| &**point))
            .collect();
        points.sort_by_key(|point| point.row);
        points.dedup_by_key(|point| point.row);
        points
    }

    /// How many points were offered.
    pub(super) fn rows(&self) -> u64 {
        self.rows
    }
}

/// The points with the highest scores so far.
#[derive(Debug)]
struct Highest {
    capacity: usize,
    heap: BinaryHeap<Scored>,
}

impl Highest {
    fn new(capacity: usize) -> Self {
        let heap = BinaryHeap::new();
        Self { capacity, heap }
    }

    fn offer(&mut self, score: f64, point: &mut impl FnMut() -> Arc<Point>) {
        if self.heap.len() == self.capacity {
            if self.heap.peek().is_some_and(|lowest| score <= lowest.score) {
                return;
            }
            self.heap.pop();
        }
        let point = point();
        self.heap.push(Scored { score, point });
    }
}

/// Ordered in reverse, so that the top of a heap is its lowest score.
#[derive(Debug)]
struct Scored {
    score: f64,
    point: Arc<Point>,
}

impl Ord for Scored {
    fn cmp(&self, other: &Self) -> Ordering {
        other.score.total_cmp(&self.score)
    }
}

impl PartialOrd for Scored {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Scored {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Scored {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stream_keeps_outliers_rare_groups_and_an_even_spread() {
        let mut sampler = Sampler::new();
        for row in 0..200_000 {
            let x = f64::from(row);
            // The outlier is ordinary on both axes and far only from the diagonal.
            let y = if row == 77_777 { x + 500.0 } else { x };
            let group = if row == 123_456 { "rare" } else { "common" };
            sampler.push([x, y], row, Shade::Text(group));
        }
        let points = sampler.points();
        assert!(points.len() <= FAIR_SAMPLE + 8 * EXTREMES + 2 * PER_GROUP);
        for label in ["0", "77777", "123456", "199999"] {
            assert!(points.iter().any(|point| point.label == label), "{label}");
        }
        let middle = 50_000..150_000;
        let inside = points.iter().filter(|p| middle.contains(&p.row)).count();
        // Half the fair sample, within five standard deviations.
        assert!(inside.abs_diff(FAIR_SAMPLE / 2) < 160, "{inside}");
    }
}
