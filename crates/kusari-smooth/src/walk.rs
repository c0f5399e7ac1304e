//! Tunes the step of a random walk in one dimension.

use serde::{Deserialize, Serialize};

/// The best acceptance rate in one dimension.
const TARGET_RATE: f64 = 0.44;

/// Steers a Metropolis step towards the best acceptance rate.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct WalkTuner {
    /// How often the outcome has differed from the one before.
    turns: f64,
    last: bool,
}

impl WalkTuner {
    /// What to multiply the step by, after a proposal with this outcome.
    pub fn factor(&mut self, accepted: bool) -> f64 {
        // The gain falls only as the outcome alternates, so a step that is far off keeps moving fast.
        self.turns += f64::from(std::mem::replace(&mut self.last, accepted) != accepted);
        ((f64::from(accepted) - TARGET_RATE) / (1.0 + 0.1 * self.turns).powf(0.7)).exp()
    }
}
