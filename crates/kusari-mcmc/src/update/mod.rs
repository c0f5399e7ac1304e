//! The moves of a chain. An update knows numbers and compiled programs; the rules know the model.

pub(crate) mod conditional;
pub(crate) mod conjugate;
pub(crate) mod counts;
pub(crate) mod enumeration;
pub(crate) mod fill;
pub(crate) mod gaussian;
pub(crate) mod metropolis;
pub(crate) mod slice;
pub(crate) mod smooth;
pub(crate) mod store;

use dyn_clone::DynClone;
use kusari_math::Rng;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::state::State;

/// What an update may want to know before its first sweep.
pub(crate) struct Beginning<'a> {
    pub state: &'a State,
    pub warmup: usize,
    /// By slot, the starting values that the user gave.
    pub inits: Option<&'a [f64]>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub proposed: f64,
    pub accepted: f64,
    pub divergences: u64,
}

impl Tally {
    /// Of a move that is never rejected.
    pub const EXACT: Self = Self { proposed: 1.0, accepted: 1.0, divergences: 0 };
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.proposed += other.proposed;
        self.accepted += other.accepted;
        self.divergences += other.divergences;
    }
}

pub(crate) trait Update: DynClone + Send + Sync {
    fn begin(&mut self, _beginning: &Beginning) {}

    /// Whether the update can tell that its unknowns have no proper conditional distribution.
    fn is_improper(&mut self, _state: &State) -> bool {
        false
    }

    /// One move that leaves the posterior invariant, unless it is `tuning`.
    fn sweep(&mut self, _state: &mut State, _rng: &mut Rng, _tuning: bool) -> Tally {
        Tally::EXACT
    }

    /// Draws what was taken out of the density, given the rest.
    fn complete(&mut self, _state: &mut State, _rng: &mut Rng) {}

    /// Undoes, once the draw is recorded, whatever of its completion a sweep could see.
    fn withdraw(&mut self, _state: &mut State) {}

    /// Whether a stand-in would do much the same work, so that this need seldom run beside one.
    fn may_rest(&self) -> bool {
        false
    }

    /// Whether the update now does the work of those that it may stand in for.
    fn stands_in(&self) -> bool {
        false
    }

    /// The sampler that runs, where warm-up rather than the plan decides.
    fn name(&self) -> Option<&'static str> {
        None
    }

    /// The coordinate that the last sweep proposed for the first unknown, and whether it was accepted.
    fn last_proposal(&self) -> Option<(f64, bool)> {
        None
    }

    /// Whatever the update has learnt.
    fn save(&self) -> Vec<u8> {
        Vec::new()
    }

    fn restore(&mut self, _saved: &[u8]) -> Option<()> {
        Some(())
    }
}
dyn_clone::clone_trait_object!(Update);

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data can be encoded")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

/// Draws a position with probability proportional to the exponentials of `ln_weights`, which it overwrites.
pub(crate) fn draw_by_ln_weight(rng: &mut Rng, ln_weights: &mut [f64]) -> Option<usize> {
    let peak = ln_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    for weight in ln_weights.iter_mut() {
        *weight = match *weight - peak {
            0.0 => 1.0,
            below if below > f64::NEG_INFINITY => below.exp(),
            _ => 0.0,
        };
    }
    Some(kusari_math::variate::categorical(rng, ln_weights)).filter(|&position| position < ln_weights.len())
}
