//! The coarsest quantiser step whose error is within a budget.

/// At this step every sample comes back exactly, 16-bit ones too.
const FINEST: u32 = 4;
/// At this step every level is zero.
const COARSEST: u32 = 1 << 29;
/// The search stops this close under the budget: 0.02 dB, or a third of a percent of the bytes.
const CLOSE: f64 = 0.0046;
/// Where the error jumps, the search stops once the step is known to this ratio.
const NARROW: f64 = 1.004;
/// The error of a photograph grows about like the step to this power.
const TYPICAL_SLOPE: f64 = 1.4;

/// A step that was tried, and the squared error that it gave.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trial {
    pub(super) step: u32,
    pub(super) error: u64,
}

/// Searches from `start`. The error need not rise steadily: the result is always a step that was
/// tried and met the budget.
pub(super) fn coarsest_step(
    start: u32,
    budget: u64,
    error_at: impl Fn(u32) -> eckart::Result<u64>,
) -> eckart::Result<Trial> {
    // On a log scale, with room for an error of zero.
    let excess = |trial: Trial| ((trial.error as f64 + 0.5) / (budget as f64 + 0.5)).ln();
    let (mut within, mut over) = (None, None);
    let mut step = start.clamp(FINEST, COARSEST);
    let mut boldness = 1.0;
    loop {
        let error = error_at(step)?;
        let trial = Trial { step, error };
        *(if error <= budget { &mut within } else { &mut over }) = Some(trial);
        step = match (within, over) {
            (Some(good), _) if good.error > 0 && excess(good) > -CLOSE => return Ok(good),
            (Some(good), Some(bad)) => {
                let ratio = f64::from(bad.step) / f64::from(good.step);
                if ratio < NARROW || bad.step - good.step == 1 {
                    return Ok(good);
                }
                let share = (-CLOSE / 2.0 - excess(good)) / (excess(bad) - excess(good));
                let between = f64::from(good.step) * ratio.powf(share.clamp(0.1, 0.9));
                (between as u32).clamp(good.step + 1, bad.step - 1)
            }
            _ => {
                let distance = (excess(trial) + CLOSE / 2.0) / TYPICAL_SLOPE;
                let next = f64::from(step) * (-boldness * distance).clamp(-2.0, 2.0).exp();
                boldness *= 2.0;
                let next = if error <= budget { next.ceil() } else { next.floor() };
                let next = (next as u32).clamp(FINEST, COARSEST);
                if next == step {
                    let message = "no quantiser step reaches the PSNR asked for";
                    return within.ok_or_else(|| eckart::Error::NoConvergence(message.into()));
                }
                next
            }
        };
    }
}
