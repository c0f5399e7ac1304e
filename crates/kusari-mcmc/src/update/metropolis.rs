//! Random-walk Metropolis on a batch, each member with its own step.

use kusari_math::Rng;
use kusari_smooth::WalkTuner;

use super::conditional::Conditional;
use super::{Tally, Update, decode, encode};
use crate::state::State;

#[derive(Clone)]
pub(crate) struct Metropolis {
    conditional: Conditional,
    discrete: bool,
    adaptive: bool,
    /// Proposals for each member in a sweep.
    tries: usize,
    steps: Vec<f64>,
    tuners: Vec<WalkTuner>,
    trials: Vec<f64>,
    ln_densities: [Vec<f64>; 2],
}

impl Metropolis {
    /// A given `step` is never tuned.
    pub fn new(conditional: Conditional, discrete: bool, step: Option<f64>) -> Self {
        let sites = conditional.sites();
        let (steps, trials) = (vec![step.unwrap_or(1.0); sites], vec![0.0; sites]);
        let (tuners, ln_densities) = (vec![WalkTuner::default(); sites], [trials.clone(), trials.clone()]);
        Self {
            conditional,
            discrete,
            adaptive: step.is_none(),
            tries: 1,
            steps,
            tuners,
            trials,
            ln_densities,
        }
    }

    pub fn with_tries(self, tries: usize) -> Self {
        Self { tries, ..self }
    }

    /// One proposal for each member. Retuners how many were accepted.
    fn propose(&mut self, state: &State, rng: &mut Rng, tuning: bool) -> f64 {
        let Self { conditional, trials, ln_densities: [before, after], .. } = self;
        for ((trial, position), step) in trials.iter_mut().zip(&conditional.position).zip(&self.steps) {
            let jump = step * rng.normal();
            *trial = position + if self.discrete { jump.abs().ceil().copysign(jump) } else { jump };
        }
        conditional.evaluate(state, trials, after);
        let mut moves = 0.0;
        for site in 0..trials.len() {
            let accepted = after[site] - before[site] > -rng.exponential();
            if accepted {
                (conditional.position[site], before[site]) = (trials[site], after[site]);
                moves += 1.0;
            }
            if tuning && self.adaptive {
                let step = self.steps[site] * self.tuners[site].factor(accepted);
                self.steps[site] = step.clamp(if self.discrete { 0.7 } else { 1e-300 }, 1e300);
            }
        }
        moves
    }
}

impl Update for Metropolis {
    fn sweep(&mut self, state: &mut State, rng: &mut Rng, tuning: bool) -> Tally {
        self.conditional.enter(state);
        self.trials.copy_from_slice(&self.conditional.position);
        self.conditional.evaluate(state, &self.trials, &mut self.ln_densities[0]);
        let accepted = (0..self.tries).map(|attempt| self.propose(state, rng, tuning && attempt == 0)).sum();
        if accepted > 0.0 {
            self.conditional.leave(state);
        }
        Tally { proposed: (self.tries * self.trials.len()) as f64, accepted, divergences: 0 }
    }

    fn last_proposal(&self) -> Option<(f64, bool)> {
        self.trials.first().map(|&trial| (trial, trial == self.conditional.position[0]))
    }

    fn save(&self) -> Vec<u8> {
        encode(&(&self.steps, &self.tuners))
    }

    fn restore(&mut self, saved: &[u8]) -> Option<()> {
        let (steps, tuners): (Vec<f64>, Vec<WalkTuner>) = decode(saved)?;
        ([steps.len(), tuners.len()] == [self.steps.len(); 2])
            .then(|| (self.steps, self.tuners) = (steps, tuners))
    }
}
