//! Watches a Hamiltonian sampler through warm-up, and sets its metric, step size and kind of trajectory.

use kusari_math::Rng;
use serde::{Deserialize, Serialize};

use super::fixed::Durations;
use super::integrator::{Outcome, Splitting};
use super::schedule::{self, Phase, Window};
use super::step_size::StepSize;
use super::{Kernel, MOST_DOUBLINGS, Trajectory, Transition};
use crate::geometry::envelope::{Envelope, Pattern};
use crate::geometry::estimate::{Fit, Form, Sample};
use crate::geometry::metric::Metric;
use crate::geometry::{hessian, still_falling};
use crate::target::{Density, all_finite};
use crate::{Method, Settings};

/// Under a poor metric, short trajectories and an early refit are cheaper than long ones.
pub const EARLY_DOUBLINGS: usize = 4;

/// The most windows that are run again because the chain had not reached the bulk.
const MOST_REPEATS: usize = 40;
/// A target wider than this under its best metric is too irregular for one range of durations.
const WIDEST_FOR_FIXED: f64 = 2.5;
/// A chain that falls from far off can be flung into a crevice, where steps this short never bring it out.
const CRAWLING_STEP: f64 = 0.02;
const MOST_CRAWLS: usize = 4;
const FRESH_FALLS: usize = 3;
const FEWEST_TO_SEE_NORMAL: usize = 12;

#[derive(Clone, Serialize, Deserialize)]
pub struct Tuning {
    /// The windows still to come, the current one last.
    windows: Vec<Window>,
    repeats: usize,
    seen: Seen,
    /// `None` when the step size must be searched for afresh.
    step_size: Option<StepSize>,
    sparsity: Sparsity,
    /// Where the chain began, while the target keeps those coordinates and a fresh fall is still allowed.
    origin: Option<Origin>,
    /// Windows in a row in which the chain has crawled downhill.
    crawls: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Origin {
    /// Centred on the starting point.
    metric: Metric,
    falls_left: usize,
}

/// What has happened in the current window.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Seen {
    transitions: usize,
    moves: usize,
    walls: usize,
    ln_densities: Vec<f64>,
    sample: Sample,
}

#[derive(Clone, Serialize, Deserialize)]
enum Sparsity {
    Unknown,
    Known(Pattern),
    Unaffordable,
}

impl Tuning {
    /// For a chain that starts `in_bulk`, or else at the centre of `metric`.
    pub fn new(settings: &Settings, in_bulk: bool, metric: &Metric) -> Self {
        let origin =
            (settings.alone && !in_bulk).then(|| Origin { metric: metric.clone(), falls_left: FRESH_FALLS });
        let (windows, seen) = (schedule::windows(settings.warmup, in_bulk), Seen::default());
        Self { windows, repeats: 0, seen, step_size: None, sparsity: Sparsity::Unknown, origin, crawls: 0 }
    }

    /// The number of transitions to come, unless a window is repeated.
    pub fn left(&self) -> usize {
        self.windows.iter().map(|window| window.length).sum::<usize>() - self.seen.transitions
    }

    /// Counts a transition that could not be made, and returns whether it was the last.
    pub fn skip(&mut self) -> bool {
        self.seen.transitions += 1;
        if self.windows.pop_if(|window| window.length == self.seen.transitions).is_some() {
            self.seen = Seen::default();
        }
        self.windows.is_empty()
    }

    pub fn prepare(&mut self, kernel: &mut Kernel, density: &mut Density, rng: &mut Rng) {
        if self.step_size.is_none() {
            kernel.search_step(density, rng);
            self.step_size = Some(StepSize::starting_at(kernel.step));
        }
    }

    pub fn observe(
        &mut self,
        kernel: &mut Kernel,
        density: &mut Density,
        x: &mut [f64],
        transition: &Transition,
        settings: &Settings,
    ) {
        let (Some(&window), Some(step_size)) = (self.windows.last(), &mut self.step_size) else { return };
        kernel.step = match kernel.trajectory {
            Trajectory::NoUTurn { .. } => step_size.update(transition.acceptance, 2.0),
            // Shorter steps would meet the same wall.
            Trajectory::Fixed { .. } if transition.outcome == Outcome::Wall => kernel.step,
            Trajectory::Fixed { .. } => step_size.update(transition.acceptance, 2.5),
        };
        self.seen.record(kernel, transition, window);
        if self.seen.transitions < window.length {
            return;
        }
        kernel.step = step_size.settled();
        *step_size = StepSize::starting_at(kernel.step);
        let mut seen = std::mem::take(&mut self.seen);
        if window.phase == Phase::Settling {
            self.windows.pop();
            if let (Method::Auto, Trajectory::Fixed { durations, escape }) =
                (settings.method, &mut kernel.trajectory)
            {
                *escape = if durations.nearly_normal() { 1.0 / 32.0 } else { 1.0 / 8.0 };
            }
            return;
        }

        // Later on, other updates account for changes in the log density.
        let adrift = (settings.alone || window.phase == Phase::Falling) && seen.adrift(x.len());
        self.crawls = if kernel.step < CRAWLING_STEP { self.crawls + 1 } else { 0 };
        if let Some(Origin { metric, falls_left }) =
            self.origin.take_if(|_| adrift && self.crawls >= MOST_CRAWLS)
        {
            *self = Self::new(settings, false, &metric);
            self.origin =
                (falls_left > 1).then(|| Origin { metric: metric.clone(), falls_left: falls_left - 1 });
            x.copy_from_slice(&metric.centre);
            *kernel = Kernel::new(metric, false);
            kernel.locate(density, x);
            return;
        }
        if adrift && self.repeats < MOST_REPEATS && window.length <= 60 {
            self.repeats += 1;
        } else {
            self.windows.pop();
        }
        if window.phase == Phase::Shaping
            && !adrift
            && density.target.reparameterise(x, &mut seen.sample.draws)
        {
            seen.reevaluate(density, x.len());
            (self.sparsity, self.step_size, self.origin) = (Sparsity::Unknown, None, None);
        }
        if window.phase == Phase::Falling || adrift {
            self.step_size = None;
        }
        let with_shear = window.phase != Phase::Falling || self.repeats > 3;
        if let Some(fit) = self.fit(density, x, &seen.sample, with_shear, settings.alone) {
            self.choose_trajectory(kernel, &fit, &seen, adrift, settings);
            kernel.metric = fit.metric;
        }
        kernel.falling = self.windows.last().is_some_and(|next| next.phase == Phase::Falling) || adrift;
        if self.windows.len() == 1 {
            kernel.falling = false;
            if let Trajectory::NoUTurn { most_doublings } = &mut kernel.trajectory {
                *most_doublings = MOST_DOUBLINGS;
            }
        }
        kernel.locate(density, x);
    }

    /// The metric, with a shear or without, that promises the cheapest trajectories.
    fn fit(
        &mut self,
        density: &mut Density,
        x: &[f64],
        sample: &Sample,
        with_shear: bool,
        alone: bool,
    ) -> Option<Fit> {
        let dim = x.len();
        let form = match (alone, with_shear) {
            (false, _) => Form::ConditionalScales,
            (true, false) => Form::Scales,
            (true, true) => Form::ScalesAndStretches,
        };
        let plain = sample.fit(dim, None, form)?;
        if !with_shear || (form == Form::ScalesAndStretches && plain.widest < 1.05) {
            return Some(plain);
        }
        let scales = sample.conditional_scales(dim)?;
        if matches!(self.sparsity, Sparsity::Unknown) {
            let pattern = hessian::affordable_pattern(density, x, &scales);
            self.sparsity = pattern.map_or(Sparsity::Unaffordable, Sparsity::Known);
        }
        let Sparsity::Known(pattern) = &self.sparsity else { return Some(plain) };
        let points = if alone { &sample.draws } else { x };
        let sheared = summed_curvature(density, points, &scales, pattern)
            .and_then(|sum| sample.fit(dim, Some(sum.factorise(pattern).shear), form));

        let step_cost = density.target.cost().gradient.unwrap_or(0.0) + 50.0 + 2.0 * dim as f64;
        let cost = |fit: &Fit, shearing: f64| {
            let stretching = fit.metric.stretches.len() as f64 * (20.0 + 0.4 * dim as f64);
            fit.difficulty * (step_cost + stretching + shearing)
        };
        // Without a shear, many weak correlations remain that no one coordinate shows.
        let to_beat = 1.3 * cost(&plain, 0.0);
        Some(sheared.filter(|sheared| cost(sheared, pattern.solve_cost()) < to_beat).unwrap_or(plain))
    }

    fn choose_trajectory(
        &self,
        kernel: &mut Kernel,
        fit: &Fit,
        seen: &Seen,
        adrift: bool,
        settings: &Settings,
    ) {
        let next = self.windows.last().map_or(Phase::Settling, |window| window.phase);
        // A target that is already seen to be nearly normal needs no trees to explore it.
        let is_plain = seen.transitions >= FEWEST_TO_SEE_NORMAL && fit.widest < 1.15;
        let informed = (matches!(next, Phase::Refining | Phase::Settling) || is_plain) && !adrift;
        let walled = 10 * seen.walls > seen.transitions;
        let regular = fit.widest < WIDEST_FOR_FIXED && !walled;
        let fixed = match settings.method {
            Method::Auto => informed && regular,
            Method::Hmc => informed || next == Phase::Settling,
            Method::Nuts => false,
        };
        kernel.trajectory = if fixed {
            // Among other updates the width is the marginal one, which a trajectory need not cross.
            let widest = fit.widest.min(if settings.alone { 3.0 } else { 1.0 } * WIDEST_FOR_FIXED);
            Trajectory::Fixed {
                durations: Durations { widest, walled, long_tailed: settings.method == Method::Hmc },
                escape: 0.0,
            }
        } else {
            let most_doublings = match next {
                Phase::Falling => EARLY_DOUBLINGS,
                Phase::Shaping => EARLY_DOUBLINGS + 2,
                Phase::Refining | Phase::Settling => MOST_DOUBLINGS,
            };
            Trajectory::NoUTurn { most_doublings }
        };
        let gaussian = fixed && regular;
        kernel.splitting = if gaussian { Splitting::Gaussian } else { Splitting::Leapfrog };
    }
}

/// The sum of minus the Hessian over as many of `points` as is cheap.
fn summed_curvature(
    density: &mut Density,
    points: &[f64],
    scales: &[f64],
    pattern: &Pattern,
) -> Option<Envelope> {
    let count = points.len() / scales.len();
    let wanted = (4 * count / hessian::gradients_needed(pattern)).clamp(1, count.min(16));
    let mut sum = Envelope::zero(pattern);
    let mut chosen = points.rchunks(scales.len()).step_by(count / wanted).take(wanted);
    chosen
        .all(|point| hessian::add_from_gradients(density, point, scales, 1.0, pattern, &mut sum))
        .then_some(sum)
}

impl Seen {
    fn record(&mut self, kernel: &Kernel, transition: &Transition, window: Window) {
        let point = &kernel.current;
        self.transitions += 1;
        self.walls += usize::from(transition.outcome == Outcome::Wall);
        if window.phase == Phase::Settling || !transition.moved {
            return;
        }
        // Long windows are thinned, to bound memory and the cost of a fit.
        let most_kept = (2_000_000 / point.x.len()).clamp(30, 400);
        self.moves += 1;
        if (self.moves - 1).is_multiple_of(window.length.div_ceil(most_kept)) {
            self.sample.draws.extend_from_slice(&point.x);
            self.sample.gradients.extend_from_slice(&point.gradient);
            self.ln_densities.push(point.ln_density);
        }
    }

    /// Whether the chain has yet to reach the bulk, or hardly moved.
    fn adrift(&self, dim: usize) -> bool {
        let count = self.ln_densities.len();
        count < 3 || still_falling(self.ln_densities[count - 1] - self.ln_densities[0], dim)
    }

    /// Brings the gradients into line with draws that the target has rewritten.
    fn reevaluate(&mut self, density: &mut Density, dim: usize) {
        let mut gradient = vec![0.0; dim];
        for draw in std::mem::take(&mut self.sample).draws.chunks(dim) {
            if density.with_gradient(draw, &mut gradient).is_finite() && all_finite(&gradient) {
                self.sample.draws.extend_from_slice(draw);
                self.sample.gradients.extend_from_slice(&gradient);
            }
        }
    }
}
