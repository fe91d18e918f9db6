//! The range of an axis and its round-numbered ticks.

/// Room around the data, as a share of their range.
const PADDING: f64 = 0.05;
/// A range narrower than this share of its position is rounding noise, and is drawn as a point.
const NARROWEST: f64 = 1e-13;
/// Ranges stop here so that their length is finite.
const FARTHEST: f64 = f64::MAX / 4.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub(super) low: f64,
    pub(super) high: f64,
    /// Whether ticks must fall on whole numbers.
    whole: bool,
}

impl Axis {
    pub(super) fn between(low: f64, high: f64) -> Self {
        let whole = false;
        Self { low, high, whole }
    }

    /// The padded range of the finite `values`; never empty.
    pub(super) fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values).unwrap_or((0.0, 0.0));
        let (low, high) = (low.clamp(-FARTHEST, FARTHEST), high.clamp(-FARTHEST, FARTHEST));
        let size = low.abs().max(high.abs());
        let padding = if size < f64::MIN_POSITIVE / NARROWEST {
            1.0
        } else if high - low <= NARROWEST * size {
            PADDING * size
        } else {
            PADDING * (high - low)
        };
        Self::between(low - padding, high + padding)
    }

    /// Room for bars at 1, 2, … `count`.
    pub(super) fn counting(count: usize) -> Self {
        Self::between(0.4, count as f64 + 0.6).whole()
    }

    pub(super) fn whole(mut self) -> Self {
        self.whole = true;
        self
    }

    /// Where `value` lies, from 0 at the low end to 1 at the high end.
    pub(super) fn share(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// At most `most + 1` ticks, 1, 2 or 5 times a power of ten apart, with their labels.
    pub(super) fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let mut least_step = (self.high - self.low) / most as f64;
        if self.whole {
            least_step = least_step.max(1.0);
        }
        let power = 10f64.powf(least_step.log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
        let step = steps.find(|&s| s >= least_step).unwrap_or(10.0 * power);
        let multiples = (self.low / step).ceil() as i64..=(self.high / step).floor() as i64;
        multiples
            .map(|multiple| multiple as f64 * step)
            .map(|value| (value, label(value, step)))
            .collect()
    }
}

/// The least and greatest of the finite `values`.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite
        .map(|value| (value, value))
        .reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
}

/// `value` with just the digits that tell it from ticks `step` away.
fn label(value: f64, step: f64) -> String {
    // The nudge keeps a power of ten that was rounded down in its own decade.
    let decade = |x: f64| (x.abs().log10() + 1e-14).floor() as i32;
    if value == 0.0 {
        "0".into()
    } else if (-4..6).contains(&decade(step)) {
        let decimals = (-decade(step)).max(0) as usize;
        format!("{value:.decimals$}")
    } else {
        let decimals = (decade(value) - decade(step)).max(0) as usize;
        format!("{value:.decimals$e}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: [f64; 2]) -> Vec<String> {
        let ticks = Axis::around(values).ticks(6);
        ticks.into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels([-0.31, 0.52]), ["-0.2", "0", "0.2", "0.4"]);
        assert_eq!(labels([0.0, 3e-9]), ["0", "1e-9", "2e-9", "3e-9"]);
    }

    #[test]
    fn ticks_differ_at_every_scale_and_offset() {
        for values in [
            [0.0, 0.0],
            [7.0, 7.0],
            [4e9, 4e9 + 0.01],
            [1.0, 1.0 + f64::EPSILON],
            [1e-290, 3e-290],
            [0.0, 5e-324],
            [f64::MIN, f64::MAX],
            [f64::NAN, f64::INFINITY],
        ] {
            let labels = labels(values);
            assert!((2..=7).contains(&labels.len()), "{values:?}: {labels:?}");
            assert!(labels.windows(2).all(|pair| pair[0] != pair[1]));
        }
    }
}
