//! The no-U-turn sampler, with multinomial selection (Betancourt, arXiv:1701.02434).

use kusari_math::Rng;
use kusari_math::special::ln_add_exp;

use super::Transition;
use super::integrator::{Integrator, MOST_STEPS, Outcome, Point};

/// Room for a trajectory: only the points that a U-turn check still needs are kept.
#[derive(Clone, Default)]
pub struct Tree {
    /// The backward and forward ends.
    ends: [Point; 2],
    /// The points of the subtree being built, each in its [`slot`].
    leaves: Vec<Point>,
    /// The point chosen from that subtree.
    candidate: Point,
}

/// Where the `index`th point of a subtree is kept.
///
/// An even point starts spans as long as the power of two that divides it, and an odd one likewise ends them.
/// No other point takes its slot until those spans have been checked.
fn slot(index: usize) -> usize {
    match index {
        0 => 0,
        _ if index.is_multiple_of(2) => 2 * index.trailing_zeros() as usize,
        _ => 2 * index.trailing_ones() as usize - 1,
    }
}

/// Whether going on would bring closer two points, the second reached from the first by steps of `step`.
fn turned(first: &Point, last: &Point, step: f64) -> bool {
    // Differences are taken before products, as the points may lie far from the origin.
    let gaps = first.z.iter().zip(&last.z).map(|(from, to)| to - from);
    let momenta = first.momentum.iter().zip(&last.momentum);
    let sums = gaps.zip(momenta).fold([0.0; 2], |[a, b], (gap, (p, q))| [a + gap * p, b + gap * q]);
    sums.iter().any(|sum| step * sum < 0.0)
}

/// Whether two adjacent spans, each given by its first and last point, turn when joined.
fn joined_turn(earlier: [&Point; 2], later: [&Point; 2], length: usize, step: f64) -> bool {
    // The checks across the seam catch a whole orbit, which the ends alone would miss.
    turned(earlier[0], later[1], step)
        || (length > 1 && (turned(earlier[0], later[0], step) || turned(earlier[1], later[1], step)))
}

impl Tree {
    /// Replaces `current`, whose momentum is fresh, by a point of a trajectory through it.
    pub fn transition(
        &mut self,
        integrator: &mut Integrator,
        current: &mut Point,
        step: f64,
        most_doublings: usize,
        rng: &mut Rng,
    ) -> Transition {
        let dim = current.z.len();
        if self.candidate.z.len() != dim {
            *self = Self {
                ends: [Point::new(dim), Point::new(dim)],
                leaves: Vec::new(),
                candidate: Point::new(dim),
            };
        }
        self.ends.iter_mut().for_each(|end| end.copy_motion(current));
        let energy = current.energy;
        let (mut tally, mut ln_weight) = (Tally::default(), 0.0);
        let mut moved = false;
        for depth in 0..most_doublings {
            let (side, length) = (rng.below(2), 1 << depth);
            let step = if side == 1 { step } else { -step };
            if self.leaves.len() <= 2 * depth {
                self.leaves.resize_with(2 * depth + 1, || Point::new(dim));
            }
            let Some(ln_added) = self.grow(integrator, (side, length, step), energy, &mut tally, rng) else {
                break;
            };
            if ln_added > ln_weight || rng.exponential() > ln_weight - ln_added {
                std::mem::swap(current, &mut self.candidate);
                moved = true;
            }
            ln_weight = ln_add_exp(ln_weight, ln_added);
            let last = slot(length - 1);
            let old = [&self.ends[1 - side], &self.ends[side]];
            if tally.short_steps > MOST_STEPS
                || joined_turn(old, [&self.leaves[0], &self.leaves[last]], length, step)
            {
                break;
            }
            std::mem::swap(&mut self.ends[side], &mut self.leaves[last]);
        }
        let acceptance = tally.acceptance / tally.steps;
        Transition { moved, acceptance, outcome: tally.failure.unwrap_or(Outcome::Arrived) }
    }

    /// Builds a subtree onto one end and returns its log weight, unless it fails or turns within itself.
    fn grow(
        &mut self,
        integrator: &mut Integrator,
        (side, length, step): (usize, usize, f64),
        energy: f64,
        tally: &mut Tally,
        rng: &mut Rng,
    ) -> Option<f64> {
        // Weights are summed relative to the greatest so far.
        let (mut ln_unit, mut total) = (f64::NEG_INFINITY, 0.0);
        let mut inner_steps = 0;
        for index in 0..length {
            let (from, leaf) = if index == 0 {
                (&self.ends[side], &mut self.leaves[0])
            } else {
                let [from, leaf] = self.leaves.get_disjoint_mut([slot(index - 1), slot(index)]).ok()?;
                (&*from, leaf)
            };
            let outcome = integrator.advance(from, leaf, step, 1);
            tally.steps += 1.0;
            tally.acceptance += integrator.acceptance(outcome, leaf.energy - energy);
            if !matches!(outcome, Outcome::Arrived | Outcome::Refined) {
                tally.failure = Some(outcome);
                return None;
            }
            // Like a turn, too many steps within a span end the trajectory, whichever point it started from.
            tally.short_steps += integrator.steps;
            inner_steps += if index > 0 { integrator.steps } else { 0 };
            if inner_steps > MOST_STEPS {
                return None;
            }

            let ln_weight = energy - leaf.energy;
            let mut weight = 1.0;
            if ln_weight > ln_unit {
                total *= (ln_unit - ln_weight).exp();
                ln_unit = ln_weight;
            } else {
                weight = (ln_weight - ln_unit).exp();
            }
            total += weight;
            if rng.uniform() * total < weight {
                self.candidate.copy_from(leaf);
            }

            let at = |index: usize| &self.leaves[slot(index)];
            let ends_a_turn = |half: usize| {
                let seam = index + 1 - half;
                joined_turn([at(seam - half), at(seam - 1)], [at(seam), at(index)], half, step)
            };
            if (0..index.trailing_ones()).map(|level| 1 << level).any(ends_a_turn) {
                return None;
            }
        }
        Some(ln_unit + total.ln())
    }
}

#[derive(Default)]
struct Tally {
    steps: f64,
    /// The same, with each divided as the integrator divided it.
    short_steps: usize,
    acceptance: f64,
    failure: Option<Outcome>,
}
