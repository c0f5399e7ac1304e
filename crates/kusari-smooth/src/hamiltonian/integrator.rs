//! Follows Hamiltonian dynamics in whitened coordinates, with shorter steps where the usual one is unstable.

use kusari_math::vector::{axpy, dot};
use serde::{Deserialize, Serialize};

use crate::geometry::metric::Metric;
use crate::target::Density;

/// A stretch of trajectory is taken again in half steps if its energy varies by more than this.
const ENERGY_RANGE: f64 = 4.0;
const MOST_HALVINGS: u32 = 7;
/// The most steps in a trajectory, counting the short ones.
pub const MOST_STEPS: usize = 4096;
/// The rise in energy that ends a trajectory while a chain is still falling towards the bulk.
const BLOW_UP: f64 = 1000.0;

/// A point in phase space.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Point {
    pub x: Vec<f64>,
    pub gradient: Vec<f64>,
    pub ln_density: f64,
    /// The whitened `x`.
    pub z: Vec<f64>,
    /// The whitened gradient.
    pub force: Vec<f64>,
    pub momentum: Vec<f64>,
    pub energy: f64,
}

impl Point {
    pub fn new(dim: usize) -> Self {
        let [x, gradient, z, force, momentum] = std::array::from_fn(|_| vec![0.0; dim]);
        Self { x, gradient, ln_density: 0.0, z, force, momentum, energy: 0.0 }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.copy_motion(other);
        self.x.copy_from_slice(&other.x);
        self.gradient.copy_from_slice(&other.gradient);
        self.ln_density = other.ln_density;
    }

    /// Copies as much as is needed to go on from `other`.
    pub fn copy_motion(&mut self, other: &Self) {
        self.z.copy_from_slice(&other.z);
        self.force.copy_from_slice(&other.force);
        self.momentum.copy_from_slice(&other.momentum);
        self.energy = other.energy;
    }

    pub fn update_energy(&mut self) {
        self.energy = 0.5 * dot(&self.momentum, &self.momentum) - self.ln_density;
    }
}

/// How the dynamics are split into parts that can be followed exactly.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Splitting {
    Leapfrog,
    /// Follows a standard normal's dynamics exactly, so that only the target's departure from it causes error.
    ///
    /// It is a rotation between two kicks by what is left of the force. With kicks of `tan(step / 2)` the centre
    /// of rotation drops out, and the error does not grow with the distance into a flat tail.
    Gaussian,
}

impl Splitting {
    /// How long each of a step's two kicks lasts, and the drift between them.
    #[inline]
    fn kick_and_drift(self, step: f64) -> (f64, f64) {
        match self {
            Self::Leapfrog => (0.5 * step, step),
            Self::Gaussian => {
                let kick = (0.5 * step).tan();
                (kick, 2.0 * kick / (1.0 + kick * kick))
            }
        }
    }
}

/// How an attempt to follow the dynamics ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Arrived,
    /// Arrived, but only with shorter steps.
    Refined,
    /// The way back would take other steps, so the move cannot be used.
    Irreversible,
    /// Left the support.
    Wall,
    /// The energy ran away, however short the steps.
    Diverged,
}

pub struct Integrator<'a, 'b> {
    pub density: &'a mut Density<'b>,
    pub metric: &'a Metric,
    pub splitting: Splitting,
    /// Whether the chain may still be far from the bulk, where large errors in energy do no harm.
    pub falling: bool,
    pub work: &'a mut [f64],
    pub spare: &'a mut Point,
    /// The steps in the last advance, which would be as many on the way back.
    pub steps: usize,
}

impl Integrator<'_, '_> {
    /// Takes `count` steps from `from`, halving them as often as stability requires.
    ///
    /// The move is reversible if the way back needs as many halvings, which is checked.
    pub fn advance(&mut self, from: &Point, to: &mut Point, step: f64, count: usize) -> Outcome {
        let divided = |halvings: u32| (step / f64::from(1 << halvings), count << halvings);
        let most_halvings = if self.falling { 0 } else { MOST_HALVINGS.min((MOST_STEPS / count).ilog2()) };
        for halvings in 0..=most_halvings {
            let (step, count) = divided(halvings);
            self.steps = count;
            match self.follow(from, to, step, count) {
                Outcome::Diverged => continue,
                Outcome::Arrived if halvings > 0 => {}
                outcome => return outcome,
            }
            let mut back = std::mem::take(self.spare);
            let mut coarser = (0..halvings).rev().map(divided);
            let reversible =
                coarser.all(|(step, count)| self.follow(to, &mut back, -step, count) == Outcome::Diverged);
            *self.spare = back;
            return if reversible { Outcome::Refined } else { Outcome::Irreversible };
        }
        Outcome::Diverged
    }

    /// The chance of accepting a move that ended so, for tuning the step size.
    pub fn acceptance(&self, outcome: Outcome, energy_rise: f64) -> f64 {
        match outcome {
            Outcome::Arrived if self.falling => (-energy_rise).exp().min(1.0),
            // In equilibrium this has the same mean and less variance.
            Outcome::Arrived => 2.0 / (1.0 + energy_rise.abs().exp()),
            _ => 0.0,
        }
    }

    fn follow(&mut self, from: &Point, to: &mut Point, step: f64, count: usize) -> Outcome {
        to.copy_motion(from);
        let (mut lowest, mut highest) = (from.energy, from.energy);
        let (kick, drift) = self.splitting.kick_and_drift(step);
        for _ in 0..count {
            axpy(kick, &to.force, &mut to.momentum);
            axpy(drift, &to.momentum, &mut to.z);
            self.metric.place(&to.z, &mut to.x, self.work);
            to.ln_density = self.density.with_gradient(&to.x, &mut to.gradient);
            if to.ln_density == f64::NEG_INFINITY {
                // A step that was flung far enough to overflow has not met a true wall.
                let flung = dot(&to.momentum, &to.momentum) > 50.0 + 4.0 * to.z.len() as f64;
                return if flung { Outcome::Diverged } else { Outcome::Wall };
            }
            self.metric.pull(&to.gradient, &mut to.force);
            axpy(kick, &to.force, &mut to.momentum);
            to.update_energy();
            (lowest, highest) = (lowest.min(to.energy), highest.max(to.energy));
            let stable = if self.falling {
                to.energy - from.energy < BLOW_UP
            } else {
                highest - lowest < ENERGY_RANGE
            };
            if !stable || to.energy.is_nan() {
                return Outcome::Diverged;
            }
        }
        Outcome::Arrived
    }
}
