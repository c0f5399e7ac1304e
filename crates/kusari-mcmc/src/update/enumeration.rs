//! Exact draws of a batch of discrete unknowns, by weighing each of their values.

use kusari_math::Rng;
use kusari_math::variate::categorical;

use super::conditional::Conditional;
use super::{Tally, Update, decode, draw_by_ln_weight, encode};
use crate::state::State;

/// Between draws that weigh many values, a sweep makes this many proposals instead.
const PROPOSALS: usize = 4;
/// Spread over the sweeps between, such a draw weighs this many values a sweep.
const VALUES_PER_SWEEP: usize = 10;
const FEWEST_FOR_PROPOSALS: usize = 32;
/// The first sweeps weigh every value, to find the bulk.
const FIRST_DRAWS: usize = 30;

#[derive(Clone)]
pub(crate) struct Enumeration {
    conditional: Conditional,
    values: Vec<f64>,
    trials: Vec<f64>,
    /// For each value in turn, every member's log density.
    table: Vec<f64>,
    weights: Vec<f64>,
    /// The sweeps from one full draw to the next.
    period: usize,
    sweeps: usize,
    /// For each member in turn, the recent mean of its probabilities in warm-up, from which it proposes.
    favoured: Vec<f64>,
}

impl Enumeration {
    /// Unless `every_sweep`, many values are weighed only now and then.
    pub fn new(conditional: Conditional, values: Vec<f64>, every_sweep: bool) -> Self {
        let (sites, count) = (conditional.sites(), values.len());
        let period = if every_sweep || count < FEWEST_FOR_PROPOSALS { 1 } else { count / VALUES_PER_SWEEP };
        Self {
            conditional,
            trials: vec![0.0; sites],
            table: vec![0.0; sites * count],
            weights: values.clone(),
            values,
            period,
            sweeps: 0,
            favoured: vec![1.0 / count as f64; if period > 1 { sites * count } else { 0 }],
        }
    }

    fn draw(&mut self, state: &State, rng: &mut Rng, tuning: bool) {
        let Self { conditional, values, trials, table, weights, favoured, .. } = self;
        for (&value, ln_densities) in values.iter().zip(table.chunks_exact_mut(trials.len())) {
            trials.fill(value);
            conditional.evaluate(state, trials, ln_densities);
        }
        let mut favoured = favoured.chunks_exact_mut(values.len()).filter(|_| tuning);
        for (site, position) in conditional.position.iter_mut().enumerate() {
            weights
                .iter_mut()
                .zip(table[site..].iter().step_by(trials.len()))
                .for_each(|(weight, ln)| *weight = *ln);
            let choice = draw_by_ln_weight(rng, weights);
            *position = choice.map_or(*position, |choice| values[choice]);
            if let Some(means) = favoured.next().filter(|_| choice.is_some()) {
                let (total, least) = (weights.iter().sum::<f64>(), 0.05 / values.len() as f64);
                means
                    .iter_mut()
                    .zip(&*weights)
                    .for_each(|(mean, weight)| *mean += 0.1 * (weight / total + least - *mean));
            }
        }
    }

    /// Metropolis-Hastings steps to values that warm-up favoured.
    fn propose(&mut self, state: &State, rng: &mut Rng) {
        let Self { conditional, values, trials, table, favoured, .. } = self;
        let (before, after) = table[..2 * trials.len()].split_at_mut(trials.len());
        let chances = |site: usize| &favoured[site * values.len()..][..values.len()];
        let ln_chance = |site: usize, value: f64| {
            chances(site)[values.partition_point(|&other| other < value).min(values.len() - 1)].ln()
        };
        trials.copy_from_slice(&conditional.position);
        conditional.evaluate(state, trials, before);
        for _ in 0..PROPOSALS {
            trials
                .iter_mut()
                .enumerate()
                .for_each(|(site, trial)| *trial = values[categorical(rng, chances(site))]);
            conditional.evaluate(state, trials, after);
            for (site, position) in conditional.position.iter_mut().enumerate() {
                let ln_odds = ln_chance(site, *position) - ln_chance(site, trials[site]);
                if after[site] - before[site] + ln_odds > -rng.exponential() {
                    (*position, before[site]) = (trials[site], after[site]);
                }
            }
        }
    }
}

impl Update for Enumeration {
    fn sweep(&mut self, state: &mut State, rng: &mut Rng, tuning: bool) -> Tally {
        self.conditional.enter(state);
        match self.sweeps < FIRST_DRAWS || self.sweeps.is_multiple_of(self.period) {
            true => self.draw(state, rng, tuning),
            false => self.propose(state, rng),
        }
        self.sweeps += 1;
        self.conditional.leave(state);
        Tally::EXACT
    }

    fn save(&self) -> Vec<u8> {
        encode(&(self.sweeps, &self.favoured))
    }

    fn restore(&mut self, saved: &[u8]) -> Option<()> {
        let (sweeps, favoured): (usize, Vec<f64>) = decode(saved)?;
        (favoured.len() == self.favoured.len()).then(|| (self.sweeps, self.favoured) = (sweeps, favoured))
    }
}
