//! Moves a wide batch of counts. A slice step waits for its slowest member, so a random walk is cheaper in the
//! bulk; but only the slice step crosses any distance, from a far start or over a gap.

use kusari_math::Rng;

use super::conditional::Conditional;
use super::metropolis::Metropolis;
use super::slice::Slice;
use super::{Beginning, Tally, Update, decode, encode};
use crate::state::State;

const TRIES: usize = 3;
const SWEEPS_PER_SLICE: usize = 16;

#[derive(Clone)]
pub(crate) struct Counts {
    slice: Slice,
    walk: Metropolis,
    /// Until the next sweep that walks, and then until the next that slices.
    slices_left: usize,
    walks_left: usize,
}

impl Counts {
    pub fn new(conditional: Conditional) -> Self {
        let walk = Metropolis::new(conditional.clone(), true, None).with_tries(TRIES);
        Self { slice: Slice::new(conditional, true), walk, slices_left: 0, walks_left: 0 }
    }
}

impl Update for Counts {
    fn begin(&mut self, beginning: &Beginning) {
        self.slices_left = beginning.warmup * 3 / 4;
    }

    fn sweep(&mut self, state: &mut State, rng: &mut Rng, tuning: bool) -> Tally {
        if self.slices_left == 0 && self.walks_left > 0 {
            self.walks_left -= 1;
            return self.walk.sweep(state, rng, tuning);
        }
        (self.slices_left, self.walks_left) = (self.slices_left.saturating_sub(1), SWEEPS_PER_SLICE - 1);
        self.slice.sweep(state, rng, tuning)
    }

    fn save(&self) -> Vec<u8> {
        encode(&(self.slice.save(), self.walk.save(), self.slices_left, self.walks_left))
    }

    fn restore(&mut self, saved: &[u8]) -> Option<()> {
        let (slice, walk): (Vec<u8>, Vec<u8>);
        (slice, walk, self.slices_left, self.walks_left) = decode(saved)?;
        self.slice.restore(&slice).and(self.walk.restore(&walk))
    }
}
