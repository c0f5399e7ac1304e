//! Samplers that follow gradients.

mod fixed;
mod integrator;
pub mod schedule;
mod step_size;
mod tree;
mod tuning;

use kusari_math::Rng;
use serde::{Deserialize, Serialize};

use crate::geometry::metric::Metric;
use crate::target::{Density, all_finite};
use crate::{Settings, Step};
use fixed::Durations;
use integrator::{Integrator, Outcome, Point, Splitting};
use tree::Tree;
use tuning::Tuning;

const MOST_DOUBLINGS: usize = 10;

/// NUTS or fixed-duration HMC, with its tuning while that lasts.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hamiltonian {
    kernel: Kernel,
    tuning: Option<Box<Tuning>>,
}

impl Hamiltonian {
    /// A sampler that starts from `metric`, which is `trusted` if the chain starts as a draw from it.
    pub fn new(metric: Metric, trusted: bool, settings: &Settings) -> Self {
        let tuning = Some(Box::new(Tuning::new(settings, trusted, &metric)));
        Self { kernel: Kernel::new(metric, trusted), tuning }
    }

    pub fn name(&self) -> &'static str {
        match self.kernel.trajectory {
            Trajectory::NoUTurn { .. } => "nuts",
            Trajectory::Fixed { .. } => "hmc",
        }
    }

    /// The number of transitions that tuning still needs.
    pub fn tuning_left(&self) -> usize {
        self.tuning.as_ref().map_or(0, |tuning| tuning.left())
    }

    pub fn step(&mut self, density: &mut Density, x: &mut [f64], settings: &Settings, rng: &mut Rng) -> Step {
        let kernel = &mut self.kernel;
        let cached = settings.alone && kernel.located && kernel.current.x == x;
        if !cached && !kernel.locate(density, x) {
            self.tuning.take_if(|tuning| tuning.skip());
            return Step::STRANDED;
        }
        if let Some(tuning) = &mut self.tuning {
            tuning.prepare(kernel, density, rng);
        }
        let transition = kernel.transition(density, rng);
        x.copy_from_slice(&kernel.current.x);
        let energy = kernel.current.energy;
        if let Some(tuning) = &mut self.tuning {
            tuning.observe(kernel, density, x, &transition, settings);
            self.tuning.take_if(|tuning| tuning.left() == 0);
        }
        Step {
            moved: transition.moved,
            diverged: transition.outcome == Outcome::Diverged,
            acceptance: transition.acceptance,
            ln_density: kernel.current.ln_density,
            evaluations: 0,
            energy: Some(energy),
        }
    }
}

/// What decides the length of a trajectory.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Trajectory {
    NoUTurn {
        most_doublings: usize,
    },
    /// With the chance `escape` it gives way to NUTS, which crosses any wide region that warm-up never saw.
    Fixed {
        durations: Durations,
        escape: f64,
    },
}

struct Transition {
    moved: bool,
    acceptance: f64,
    /// How the trajectory ended.
    outcome: Outcome,
}

/// The move itself, which holds no tuning logic.
#[derive(Clone, Serialize, Deserialize)]
struct Kernel {
    metric: Metric,
    trajectory: Trajectory,
    splitting: Splitting,
    step: f64,
    falling: bool,
    current: Point,
    /// Whether `current` has been evaluated under this metric.
    located: bool,
    #[serde(skip)]
    scratch: Scratch,
}

#[derive(Clone, Default)]
struct Scratch {
    tree: Tree,
    proposal: Point,
    spare: Point,
    work: Vec<f64>,
}

impl Scratch {
    fn fit(&mut self, dim: usize) -> &mut Self {
        if self.work.len() != dim {
            (self.proposal, self.spare, self.work) = (Point::new(dim), Point::new(dim), vec![0.0; dim]);
        }
        self
    }
}

impl Kernel {
    fn new(metric: Metric, trusted: bool) -> Self {
        let dim = metric.centre.len();
        Self {
            metric,
            trajectory: Trajectory::NoUTurn { most_doublings: tuning::EARLY_DOUBLINGS },
            splitting: Splitting::Leapfrog,
            step: (dim as f64).powf(-0.25),
            falling: !trusted,
            current: Point::new(dim),
            located: false,
            scratch: Scratch::default(),
        }
    }

    /// Makes `x` the current point, unless the density or its gradient is not finite there.
    fn locate(&mut self, density: &mut Density, x: &[f64]) -> bool {
        let Scratch { proposal: point, work, .. } = self.scratch.fit(x.len());
        point.x.copy_from_slice(x);
        point.momentum.fill(0.0);
        point.energy = 0.0;
        point.ln_density = density.with_gradient(x, &mut point.gradient);
        self.metric.whiten(x, &mut point.z, work);
        self.metric.pull(&point.gradient, &mut point.force);
        self.located = point.ln_density.is_finite() && all_finite(&point.force) && all_finite(&point.z);
        if self.located {
            std::mem::swap(&mut self.current, point);
        }
        self.located
    }

    fn transition(&mut self, density: &mut Density, rng: &mut Rng) -> Transition {
        let (trajectory, step) = (self.trajectory, self.step);
        let (mut integrator, current, proposal, tree) = self.launch(density, rng);
        let (step, most_doublings) = match trajectory {
            Trajectory::NoUTurn { most_doublings } => (step, most_doublings),
            Trajectory::Fixed { escape, .. } if rng.uniform() < escape => (step.min(1.0), MOST_DOUBLINGS),
            Trajectory::Fixed { durations, .. } => {
                return fixed::transition(&mut integrator, current, proposal, step, durations, rng);
            }
        };
        tree.transition(&mut integrator, current, step * (0.9 + 0.2 * rng.uniform()), most_doublings, rng)
    }

    /// Sets the step size to about the largest at which a single step is likely to be accepted.
    fn search_step(&mut self, density: &mut Density, rng: &mut Rng) {
        let guess = self.step;
        let (mut integrator, current, proposal, _) = self.launch(density, rng);
        integrator.falling = true;
        self.step = step_size::search(guess, 1.0, |step| {
            integrator.advance(current, proposal, step, 1) == Outcome::Arrived
                && proposal.energy < current.energy + 0.5
        });
    }

    /// Draws a momentum, and lends out the integrator, the current point, a free point and the tree.
    fn launch<'a, 'b>(
        &'a mut self,
        density: &'a mut Density<'b>,
        rng: &mut Rng,
    ) -> (Integrator<'a, 'b>, &'a mut Point, &'a mut Point, &'a mut Tree) {
        let Self { metric, splitting, falling, current, scratch, .. } = self;
        let Scratch { tree, proposal, spare, work } = scratch.fit(current.x.len());
        rng.fill_normal(&mut current.momentum);
        current.update_energy();
        let integrator =
            Integrator { density, metric, splitting: *splitting, falling: *falling, work, spare, steps: 0 };
        (integrator, current, proposal, tree)
    }
}
