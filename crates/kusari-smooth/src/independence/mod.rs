//! Metropolis-Hastings with a proposal fitted to the whole target, which needs no gradient.

mod batch;
mod fit;
mod flanks;
mod proposal;

use kusari_math::Rng;
use kusari_math::vector::axpy;
use serde::{Deserialize, Serialize};

use crate::Step;
use crate::geometry::ellipsoid::Ellipsoid;
use crate::slice::Walker;
use crate::target::Density;
use proposal::{Proposal, normalise};

/// Past this dimension the weights of even a nearly normal target are too uneven.
pub const LARGEST_DIM: usize = 48;
/// How strongly a proposal leans to the far side of the centre from the current point.
///
/// The radius is always drawn afresh, so means gain while squares lose about a tenth, at most, of their mixing.
const LEAN: f64 = 0.4;

/// The least chance of local moves after a proposal.
const LEAST_LOCAL: f64 = 1.0 / 200.0;
/// The ratio of target to proposal past which local moves follow every proposal.
const STICKY: f64 = 25.0;
/// The most coordinates that then move singly, which finds the way out of a narrow flank.
const MOST_COORDINATES: usize = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct Independence {
    proposal: Proposal,
    /// Proposals in each transition.
    repeats: usize,
    /// The log of the target's integral, which makes its ratio to the proposal 1 on average.
    ln_mass: f64,
    walker: Walker,
    /// The proposal's log density at the current point, and that point's direction within its component.
    bearing: Option<(f64, Vec<f64>)>,
    #[serde(skip)]
    scratch: [Vec<f64>; 3],
}

/// The proposals in a transition that give most for their `cost` and that of keeping a draw, and that are enough
/// for a run of the usual length.
fn repeats(inefficiency: f64, cost: f64) -> usize {
    const KEEPING: f64 = 150.0;
    let correlation = (inefficiency - 1.0) / (inefficiency + 1.0);
    let worth = |&repeats: &i32| {
        (1.0 - correlation.powi(repeats))
            / (1.0 + correlation.powi(repeats))
            / (KEEPING + f64::from(repeats) * cost)
    };
    let best = (1..=16).max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or(1);
    (best as usize).max((inefficiency / 2.5).round() as usize)
}

impl Independence {
    /// Fits a proposal from `start`, and returns a sampler if that beats the alternative.
    pub fn fit(density: &mut Density, start: &Ellipsoid, rng: &mut Rng) -> Option<Self> {
        let cost = density.target.cost();
        let dim = start.dim() as f64;
        // A target that gives uneven weights takes a local sampler about this many evaluations.
        let tolerable = match cost.gradient {
            Some(gradient) => (4.0 * (gradient + 100.0) / (cost.density + 100.0)).clamp(3.0, 7.0),
            None => 4.0 + 3.0 * dim,
        };
        let batch::Tried { proposal, inefficiency, ln_mass } =
            fit::fit(density, start, rng).filter(|tried| tried.inefficiency <= tolerable)?;
        Some(Self {
            repeats: repeats(inefficiency, cost.density + proposal.cost()),
            proposal,
            ln_mass,
            walker: Walker::default(),
            bearing: None,
            scratch: Default::default(),
        })
    }

    pub fn step(&mut self, density: &mut Density, x: &mut [f64], rng: &mut Rng) -> Step {
        if self.walker.x != x {
            self.bearing = None;
            if !self.walker.locate(density, x) {
                return Step::STRANDED;
            }
        }
        self.scratch.iter_mut().for_each(|buffer| buffer.resize(x.len(), 0.0));
        let mut accepted = 0;
        for _ in 0..self.repeats {
            accepted += usize::from(self.propose(density, rng));
            self.maybe_move_locally(density, rng);
        }
        self.walker.report(x, accepted as f64 / self.repeats as f64)
    }

    fn propose(&mut self, density: &mut Density, rng: &mut Rng) -> bool {
        let Self { proposal, walker, scratch: [point, direction, work], .. } = self;
        let (ln_proposal, old_direction) = self.bearing.get_or_insert_with(|| {
            (proposal.locate(&walker.x, direction, rng).max(f64::MIN), direction.clone())
        });
        // The law of the new direction depends only on its angle to the old, so it cancels from the ratio.
        rng.fill_normal(direction);
        axpy(-LEAN * (point.len() as f64).sqrt(), old_direction, direction);
        normalise(direction);
        proposal.draw_along(direction, point, work, rng);
        let (ln_target, ln_new) = (density.at(point), proposal.ln_density(point, work));
        let ln_ratio = (ln_target - ln_new) - (walker.ln_density - *ln_proposal);
        let accept = ln_ratio >= 0.0 || rng.exponential() > -ln_ratio;
        if accept {
            std::mem::swap(&mut walker.x, point);
            std::mem::swap(old_direction, direction);
            (walker.ln_density, *ln_proposal) = (ln_target, ln_new);
        }
        accept
    }

    /// Makes slice moves now and then, and always where the proposal is too thin to let the chain leave.
    ///
    /// Moves made with chance `c(x)` keep the target if they keep the target times `c`.
    fn maybe_move_locally(&mut self, density: &mut Density, rng: &mut Rng) {
        let Self { proposal, ln_mass, walker, scratch: [_, axis, work], .. } = self;
        let Some((ln_proposal, direction)) = &mut self.bearing else { return };
        let ln_chance =
            |ln_ratio: f64| (2.0 * (ln_ratio - *ln_mass - STICKY.ln())).clamp(LEAST_LOCAL.ln(), 0.0);
        if rng.exponential() < -ln_chance(walker.ln_density - *ln_proposal) {
            return;
        }
        let mut tilt = |x: &[f64], ln_density: f64| ln_chance(ln_density - proposal.ln_density(x, work));
        let (shape, dim) = (&proposal.defence().shape, axis.len());
        let first = rng.below(dim);
        for coordinate in (first..first + dim.min(MOST_COORDINATES)).map(|k| k % dim) {
            axis.fill(0.0);
            axis[coordinate] = shape.sd(coordinate);
            walker.along(density, axis, 3.0, &mut tilt, rng);
        }
        walker.along(density, shape.axis(rng.below(dim)), 3.0, &mut tilt, rng);
        walker.radially(density, &shape.centre, tilt, rng);
        *ln_proposal = proposal.locate(&walker.x, direction, rng).max(f64::MIN);
    }
}
