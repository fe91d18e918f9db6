//! When to test a Krylov basis. Testing too often wastes tests, and too rarely wastes passes.

/// Convergence speeds up, so the end comes after about this share of what its last rate suggests.
const HASTE: f64 = 0.7;

/// Costs are in the units of the cost model.
#[derive(Default)]
pub(super) struct Schedule {
    spent: f64,
    untested: f64,
    /// The logarithm of the worst residual over what is allowed, at the last test.
    excess: f64,
    /// What convergence was then expected still to cost.
    expected: Option<f64>,
}

impl Schedule {
    pub(super) fn spend(&mut self, cost: f64) {
        self.spent += cost;
        self.untested += cost;
    }

    /// Tests at even steps waste as much as the half step of passes after the end does. An expected
    /// end is tested too, unless the passes since the last test cost little beside another.
    pub(super) fn is_due(&self, test: f64) -> bool {
        let balanced = self.untested * self.untested >= 4.0 * self.spent * test;
        balanced || self.expected.is_some_and(|expected| self.untested >= expected.max(2.0 * test))
    }

    /// Notes a test whose worst residual was this many times too large.
    pub(super) fn tested(&mut self, excess: f64) {
        let (gain, cost) = (self.excess - excess.ln(), std::mem::take(&mut self.untested));
        self.excess = excess.ln();
        self.expected = (gain > 0.0).then(|| HASTE * cost * self.excess / gain);
    }
}
