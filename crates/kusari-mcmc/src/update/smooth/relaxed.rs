//! Moves large counts along gradients, together with the continuous unknowns that they are tied to.
//!
//! A count stands for the unit interval around it, where the true density is flat. A trajectory follows the
//! formula's own smooth values between whole numbers instead, and is then accepted by the ratio of the two. That
//! is exact for any formula, since a trajectory is reversible; it is quick where the steps are small.

use kusari_expr::{Dependence, Expr, Leaf, Machine, Output, Plane, Program, Range};
use kusari_math::Rng;
use kusari_smooth::{Method, Sampler, Settings};
use serde::{Deserialize, Serialize};

use super::{Bound, Density};
use crate::state::State;
use crate::structure::coordinates::Coordinates;
use crate::update::conditional::hoisted;
use crate::update::{Beginning, Tally, Update, decode, encode};

/// The share of warm-up in which the other updates alone bring the chain towards the bulk.
const WAITING: f64 = 0.7;
/// A chain that is not there yet may only seem to have small counts, so it is tried again while there is time to tune.
const BETWEEN_TRIALS: usize = 50;
const TRIALS: usize = 20;
/// The mean gap between the two log densities past which few moves would be accepted.
const WIDEST_GAP: f64 = 1.0;

#[derive(Clone, Serialize, Deserialize)]
enum Stage {
    /// The sweeps left to wait, and those that then remain for tuning.
    Waiting(usize, usize),
    Moving(Box<Sampler>),
    Idle,
}

#[derive(Clone)]
pub(crate) struct Relaxed {
    density: Density,
    /// The terms of the log density that read a count.
    stepped: Machine,
    /// Of each count. They are the first coordinates.
    ranges: Vec<Range>,
    stage: Stage,
    position: Vec<f64>,
}

impl Relaxed {
    /// `ln_density` is in the coordinates already, but lacks the Jacobian.
    pub fn new(coordinates: Coordinates, ln_density: Expr) -> Self {
        let counts = coordinates.columns.iter().map(|(leaf, _)| leaf).filter(|leaf| leaf.range.integer);
        let ranges = counts.flat_map(|leaf| leaf.slots.iter().map(|_| leaf.range)).collect();
        let total = &ln_density + coordinates.total_ln_jacobian();
        let is_count = |leaf: &Leaf| leaf.plane == Plane::Input && leaf.range.integer;
        let counted = Dependence::new([&total], is_count);
        let terms = total.terms(|expr| counted.includes(expr)).into_iter();
        let stepped =
            terms.filter(|(_, term)| counted.includes(term)).map(|(scale, term)| scale * term).sum();
        let stepped = Program::new(hoisted(vec![Output::at(0, stepped)])).machine();
        let density = Density::new(coordinates, &[ln_density], true, None);
        Self { position: vec![0.0; density.dim], density, stepped, ranges, stage: Stage::Idle }
    }

    fn stepped_terms(&mut self, state: &State) -> f64 {
        let (input, mut sum) = (&mut self.density.input, [0.0]);
        input[..self.position.len()].copy_from_slice(&self.position);
        self.stepped.evaluate(&state.with_input(input), &mut sum);
        sum[0]
    }

    /// Reads the state and spreads each count over its interval. Returns the true log density less the smooth one.
    fn spread(&mut self, state: &State, rng: &mut Rng) -> f64 {
        self.density.prepare(state);
        self.density.read(state, &mut self.position);
        let exact = self.stepped_terms(state);
        self.position[..self.ranges.len()].iter_mut().for_each(|count| *count += rng.uniform() - 0.5);
        exact - self.stepped_terms(state)
    }

    /// Rounds each count. Returns the true log density less the smooth one.
    fn round(&mut self, state: &State) -> f64 {
        let smooth = self.stepped_terms(state);
        self.position[..self.ranges.len()].iter_mut().for_each(|count| *count = (*count + 0.5).floor());
        let is_in_range = |(count, range): (&f64, &Range)| (range.lo..=range.hi).contains(count);
        match self.position.iter().zip(&self.ranges).all(is_in_range) {
            true => self.stepped_terms(state) - smooth,
            false => f64::NEG_INFINITY,
        }
    }

    fn try_out(&mut self, state: &State, rng: &mut Rng, warmup: usize) -> Stage {
        let gaps: f64 = (0..TRIALS).map(|_| self.spread(state, rng).abs().min(4.0 * WIDEST_GAP)).sum();
        // A hierarchical target gets trajectories, and none of the moves that are not reversible.
        let settings =
            Settings { method: Method::Auto, warmup, seek_mode: false, alone: true, hierarchical: true };
        match gaps < WIDEST_GAP * TRIALS as f64 {
            true => Stage::Moving(Box::new(Sampler::new(self.density.dim, settings))),
            false if warmup > BETWEEN_TRIALS => Stage::Waiting(BETWEEN_TRIALS - 1, warmup - BETWEEN_TRIALS),
            false => Stage::Idle,
        }
    }
}

impl Update for Relaxed {
    fn begin(&mut self, beginning: &Beginning) {
        let waiting = (WAITING * beginning.warmup as f64) as usize;
        self.stage = Stage::Waiting(waiting, beginning.warmup - waiting);
    }

    fn sweep(&mut self, state: &mut State, rng: &mut Rng, _tuning: bool) -> Tally {
        match &mut self.stage {
            &mut Stage::Waiting(0, warmup) => self.stage = self.try_out(state, rng, warmup),
            Stage::Waiting(left, _) => *left -= 1,
            _ => {}
        }
        let gap = if self.stands_in() { self.spread(state, rng) } else { f64::NAN };
        let Stage::Moving(sampler) = &mut self.stage else { return Tally::default() };
        // Tuning writes trial points into the state.
        let before = sampler.is_tuning().then(|| state.clone());
        sampler.step(&mut Bound { density: &mut self.density, state }, &mut self.position, rng);
        let ln_ratio = self.round(state) - gap;
        let accepted = ln_ratio.is_finite() && ln_ratio > -rng.exponential();
        if accepted {
            self.density.write(state, &self.position);
        } else if let Some(before) = before {
            *state = before;
        }
        Tally { proposed: 1.0, accepted: accepted.into(), divergences: 0 }
    }

    fn stands_in(&self) -> bool {
        matches!(self.stage, Stage::Moving(_))
    }

    fn name(&self) -> Option<&'static str> {
        match &self.stage {
            Stage::Moving(sampler) => Some(sampler.name()),
            _ => Some("unused"),
        }
    }

    fn save(&self) -> Vec<u8> {
        encode(&(&self.stage, &self.density.input))
    }

    fn restore(&mut self, saved: &[u8]) -> Option<()> {
        let (stage, input): (Stage, Vec<f64>) = decode(saved)?;
        (input.len() == self.density.input.len()).then(|| (self.stage, self.density.input) = (stage, input))
    }
}
