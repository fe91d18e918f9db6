//! A progress bar on standard error, drawn only on a terminal.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

const STEPS: u64 = 1000;
const TICK: Duration = Duration::from_millis(100);

/// Clears itself when dropped.
pub(crate) struct Progress {
    bar: Option<ProgressBar>,
    rows: u64,
}

impl Progress {
    /// Starts as a spinner, which becomes a bar once the share done is known.
    pub(crate) fn start(activity: &'static str) -> Self {
        let bar = io::stderr().is_terminal().then(|| {
            let bar = ProgressBar::no_length().with_prefix(activity);
            bar.set_style(style("{prefix} {spinner} {msg}"));
            bar.enable_steady_tick(TICK);
            bar
        });
        Self { bar, rows: 0 }
    }

    pub(crate) fn advance(&mut self, rows: usize, share: Option<f64>) {
        let Some(bar) = &self.bar else { return };
        self.rows += rows as u64;
        bar.set_message(format!("{} rows", HumanCount(self.rows)));
        if let Some(share) = share {
            if bar.length().is_none() {
                bar.set_length(STEPS);
                bar.set_style(style("{prefix} {bar:30} {percent}%, {msg}, {eta} left"));
            }
            bar.set_position((share * STEPS as f64) as u64);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}
