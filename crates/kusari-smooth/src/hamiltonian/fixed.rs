//! Hamiltonian Monte Carlo with a duration drawn in advance, which wastes no steps on finding a U-turn.

use kusari_math::Rng;
use serde::{Deserialize, Serialize};

use super::Transition;
use super::integrator::{Integrator, Outcome, Point};

/// Under a standard normal a draw is independent of the last after a time of pi / 2, and its negative after pi.
const SHORTEST: f64 = 1.2;
/// The mean duration for each unit of the widest standard deviation.
const MEAN: f64 = 1.8;
const MOST_FULL_STEPS: f64 = 1000.0;

/// The distribution of a trajectory's duration.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Durations {
    /// The largest whitened standard deviation.
    pub widest: f64,
    /// Whether trajectories often leave the support, so that short ones do better.
    pub walled: bool,
    /// Whether some are many times longer, to cross a heavy tail.
    pub long_tailed: bool,
}

impl Durations {
    pub fn nearly_normal(&self) -> bool {
        self.widest < 1.35
    }

    /// Durations start short however wide the target, so that no direction is always carried through half an
    /// orbit, which would leave its square unchanged.
    fn draw(&self, rng: &mut Rng) -> f64 {
        let mut duration = SHORTEST + rng.uniform() * 2.0 * (MEAN * self.widest - SHORTEST);
        while self.long_tailed && rng.below(5) == 0 {
            duration *= 4.0;
        }
        if self.walled { duration * rng.uniform().powi(2) } else { duration }
    }
}

/// Proposes the end of a trajectory from `current`, whose momentum is fresh, in steps of at most `step`.
pub fn transition(
    integrator: &mut Integrator,
    current: &mut Point,
    proposal: &mut Point,
    step: f64,
    durations: Durations,
    rng: &mut Rng,
) -> Transition {
    let duration = durations.draw(rng).min(MOST_FULL_STEPS * step);
    let count = (duration / step).ceil();
    let outcome = integrator.advance(current, proposal, duration / count, count as usize);
    let rise = proposal.energy - current.energy;
    let moved = matches!(outcome, Outcome::Arrived | Outcome::Refined) && rng.exponential() > rise;
    if moved {
        std::mem::swap(current, proposal);
    }
    Transition { moved, acceptance: integrator.acceptance(outcome, rise), outcome }
}
