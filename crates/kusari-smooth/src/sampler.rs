//! Chooses a sampler for a target, and fits its tuning into the warm-up that there is.

use kusari_math::Rng;
use serde::{Deserialize, Serialize};

use crate::geometry::ellipsoid::Ellipsoid;
use crate::geometry::metric::Metric;
use crate::geometry::probe;
use crate::hamiltonian::{Hamiltonian, schedule};
use crate::independence::{self, Independence};
use crate::mode::laplace::{self, Laplace};
use crate::slice::Slice;
use crate::target::{Density, Target, all_finite};

/// Past this dimension, a mode and its curvature take longer to find than the bulk does.
const LARGEST_FOR_MODE: usize = 200;
/// Transitions that an independence sampler is given to forget its start.
const BURN_IN: usize = 20;

/// Which sampler to use. A target with no gradient gets a slice sampler in place of NUTS or HMC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Whichever warm-up shows to be cheapest.
    Auto,
    /// The no-U-turn sampler.
    Nuts,
    /// Hamiltonian Monte Carlo with a duration drawn in advance. Early warm-up still uses NUTS.
    Hmc,
}

/// What the caller knows of a target and of the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// Which sampler to use.
    pub method: Method,
    /// The number of calls to [`Sampler::step`] that tune. If tuning needs more, each makes several moves.
    pub warmup: usize,
    /// Whether the chain may be moved to the neighbourhood of a mode. False when the user gave the start.
    pub seek_mode: bool,
    /// Whether no other update changes the target between steps.
    pub alone: bool,
    /// Whether the mode may be far from typical.
    pub hierarchical: bool,
}

/// What happened in one transition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// Whether the point changed.
    pub moved: bool,
    /// Whether a trajectory met curvature that even much shorter steps could not follow.
    pub diverged: bool,
    /// An estimate of the chance of accepting a proposal.
    pub acceptance: f64,
    /// The log density at the new point; `-inf` if the chain is outside the support and could not move.
    pub ln_density: f64,
    /// The number of calls to the target, tuning included.
    pub evaluations: usize,
    /// The Hamiltonian at the new point, for samplers that have one.
    pub energy: Option<f64>,
}

impl Step {
    /// No move, from a point outside the support.
    pub(crate) const STRANDED: Self = Self {
        moved: false,
        diverged: false,
        acceptance: 0.0,
        ln_density: f64::NEG_INFINITY,
        evaluations: 0,
        energy: None,
    };
}

/// One chain's sampler. It is plain data: a copy, or one saved and loaded, goes on to give the same draws.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sampler {
    dim: usize,
    settings: Settings,
    calls: usize,
    /// Chosen by the first call from inside the support.
    engine: Option<Engine>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Engine {
    Hamiltonian(Box<Hamiltonian>),
    Independence(Box<Independence>),
    Slice(Box<Slice>),
}

impl Sampler {
    /// A sampler for a target with `dim` coordinates.
    pub fn new(dim: usize, settings: Settings) -> Self {
        Self { dim, settings, calls: 0, engine: None }
    }

    /// The warm-up past which more seldom pays.
    pub fn recommended_warmup(dim: usize, method: Method) -> usize {
        // In few dimensions most tuning is done within the first call.
        if method == Method::Auto && dim <= independence::LARGEST_DIM / 2 {
            100
        } else {
            schedule::LEAST_WARMUP
        }
    }

    /// What runs now: `nuts`, `hmc`, `independence` or `slice`. Before the first step it is a guess.
    pub fn name(&self) -> &'static str {
        match &self.engine {
            Some(Engine::Hamiltonian(engine)) => engine.name(),
            Some(Engine::Independence(_)) => "independence",
            Some(Engine::Slice(_)) => "slice",
            None if self.settings.method == Method::Hmc => "hmc",
            None => "nuts",
        }
    }

    /// Whether the next step may still tune.
    pub fn is_tuning(&self) -> bool {
        self.engine.as_ref().is_none_or(|engine| engine.tuning_left() > 0)
    }

    /// Makes one transition from `x`, in place.
    ///
    /// All tuning is over by the end of the `warmup`th call, or of the first if `warmup` is 0.
    pub fn step(&mut self, target: &mut dyn Target, x: &mut [f64], rng: &mut Rng) -> Step {
        assert!(
            x.len() == self.dim && target.dim() == self.dim,
            "the point and target must match the sampler"
        );
        let density = &mut Density::new(target);
        let calls_left = self.settings.warmup.saturating_sub(self.calls).max(1);
        self.calls += 1;
        let mut moved = false;
        if self.engine.is_none() {
            let given = x.to_vec();
            self.engine = Engine::start(density, x, &self.settings, rng);
            moved = given != x;
        }
        let Some(engine) = &mut self.engine else {
            return Step { ln_density: density.at(x), evaluations: density.evaluations, ..Step::STRANDED };
        };
        let mut extra = engine.tuning_left().saturating_sub(1) / calls_left;
        while extra > 0 || (calls_left == 1 && engine.tuning_left() > 0) {
            moved |= engine.step(density, x, &self.settings, rng).moved;
            extra = extra.saturating_sub(1);
        }
        let step = engine.step(density, x, &self.settings, rng);
        Step { moved: moved || step.moved, evaluations: density.evaluations, ..step }
    }
}

impl Engine {
    /// Chooses an engine and moves `x` to where it starts, unless there is nothing to sample from there.
    fn start(density: &mut Density, x: &mut [f64], settings: &Settings, rng: &mut Rng) -> Option<Self> {
        if x.is_empty() {
            return None;
        } else if !can_start(density, x) {
            x.copy_from_slice(&laplace::point_near(density, x, rng)?);
        }
        density.target.reparameterise(x, &mut x.to_vec());

        let few = x.len() <= independence::LARGEST_DIM;
        let try_independence = few && settings.alone && settings.method == Method::Auto;
        // Without a gradient, a hierarchy's effects have been integrated out or are updated elsewhere.
        let mode_helps = match density.has_gradient() {
            true => {
                !settings.hierarchical
                    && x.len() <= LARGEST_FOR_MODE
                    && (settings.seek_mode || try_independence)
            }
            false => few,
        };
        let laplace = mode_helps
            .then(|| Laplace::find(density, x, settings.seek_mode && settings.alone, rng))
            .flatten();
        if let Some(laplace) = laplace.as_ref().filter(|_| settings.seek_mode) {
            laplace.scatter(density, x, rng);
        }
        let shape =
            laplace.as_ref().filter(|_| few).and_then(|laplace| Ellipsoid::from_metric(&laplace.metric));
        if let Some(shape) = shape.as_ref().filter(|_| try_independence)
            && let Some(mut engine) = Independence::fit(density, shape, rng)
        {
            for _ in settings.warmup..BURN_IN {
                engine.step(density, x, rng);
            }
            return Some(Self::Independence(Box::new(engine)));
        }

        if !density.has_gradient() {
            let (ln_density, mut scales) = (density.at(x), vec![1.0; x.len()]);
            if shape.is_none() {
                probe::fit_scales(density, x, ln_density, &mut scales);
            }
            let frame = shape
                .or_else(|| few.then(|| Ellipsoid::from_metric(&Metric::diagonal(x, scales.clone())))?);
            return Some(Self::Slice(Box::new(Slice::new(frame, scales, settings.warmup))));
        }
        let engine = match laplace.filter(|_| settings.seek_mode) {
            Some(laplace) => Hamiltonian::new(laplace.metric, true, settings),
            None => Hamiltonian::new(first_metric(density, x, rng), false, settings),
        };
        Some(Self::Hamiltonian(Box::new(engine)))
    }

    fn tuning_left(&self) -> usize {
        match self {
            Self::Hamiltonian(engine) => engine.tuning_left(),
            Self::Independence(_) => 0,
            Self::Slice(engine) => engine.tuning_left(),
        }
    }

    #[inline]
    fn step(&mut self, density: &mut Density, x: &mut [f64], settings: &Settings, rng: &mut Rng) -> Step {
        match self {
            Self::Hamiltonian(engine) => engine.step(density, x, settings, rng),
            Self::Independence(engine) => engine.step(density, x, rng),
            Self::Slice(engine) => {
                let step = engine.step(density, x, settings.alone, rng);
                // From the bulk, draws or a second climb may give a proposal the start that the first could not.
                if let Some(shape) =
                    engine.final_shape().filter(|_| settings.alone && settings.method == Method::Auto)
                    && let Some(better) = Independence::fit(density, shape, rng).or_else(|| {
                        let laplace = Laplace::find(density, x, false, rng)?;
                        Independence::fit(density, &Ellipsoid::from_metric(&laplace.metric)?, rng)
                    })
                {
                    *self = Self::Independence(Box::new(better));
                }
                step
            }
        }
    }
}

fn can_start(density: &mut Density, x: &[f64]) -> bool {
    let mut gradient = vec![0.0; x.len()];
    let ln_density =
        if density.has_gradient() { density.with_gradient(x, &mut gradient) } else { density.at(x) };
    ln_density.is_finite() && all_finite(&gradient)
}

/// A diagonal metric from how each coordinate's gradient responds to a small move of them all.
fn first_metric(density: &mut Density, x: &[f64], rng: &mut Rng) -> Metric {
    let (mut base, mut gradient) = (x.to_vec(), x.to_vec());
    density.with_gradient(x, &mut base);
    let mut scales: Vec<f64> = base.iter().map(|slope| 1.0 / slope.abs().max(1.0).sqrt()).collect();
    for _ in 0..4 {
        let mut squares = vec![0.0; x.len()];
        for _ in 0..3 {
            let sign = |rng: &mut Rng| if rng.below(2) == 0 { 1e-3 } else { -1e-3 };
            let point: Vec<f64> = x.iter().zip(&scales).map(|(x, scale)| x + sign(rng) * scale).collect();
            if density.with_gradient(&point, &mut gradient).is_finite() && all_finite(&gradient) {
                (0..x.len())
                    .for_each(|i| squares[i] += (1e3 * (gradient[i] - base[i]) * scales[i]).powi(2) / 3.0);
            }
        }
        for (scale, square) in scales.iter_mut().zip(squares).filter(|(_, square)| square.is_normal()) {
            // A flat stretch says little of how far off the next bend is, so scales only grow slowly.
            *scale *= square.powf(-0.25).min(3.0);
        }
    }
    Metric::diagonal(x, scales)
}
