//! Random-walk Metropolis, a coordinate at a time.

use kusari_math::Rng;
use kusari_smooth::{Target, WalkTuner};

pub(super) struct Metropolis {
    steps: Vec<(f64, WalkTuner)>,
    adaptive: bool,
    ln_density: f64,
}

impl Metropolis {
    /// For a chain that starts at this log density. A given `step` is never tuned.
    pub fn new(dim: usize, step: Option<f64>, ln_density: f64) -> Self {
        Self {
            steps: vec![(step.unwrap_or(1.0), WalkTuner::default()); dim],
            adaptive: step.is_none(),
            ln_density,
        }
    }

    /// Proposes a move of each coordinate, and returns the share that were accepted.
    pub fn sweep(&mut self, target: &mut impl Target, x: &mut [f64], rng: &mut Rng, tuning: bool) -> f64 {
        let mut moves = 0.0;
        for (coordinate, (step, tuner)) in self.steps.iter_mut().enumerate() {
            let before = x[coordinate];
            x[coordinate] += *step * rng.normal();
            let proposed = target.ln_density(x);
            let accepted = proposed - self.ln_density > -rng.exponential();
            if accepted {
                (self.ln_density, moves) = (proposed, moves + 1.0);
            } else {
                x[coordinate] = before;
            }
            if tuning && self.adaptive {
                *step *= tuner.factor(accepted);
            }
        }
        moves / x.len() as f64
    }
}
