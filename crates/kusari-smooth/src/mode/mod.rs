//! Modes, and the curvature at them.

mod climb;
pub mod laplace;

use kusari_math::vector::axpy;

use crate::geometry::envelope::{Envelope, Pattern};
use crate::geometry::metric::Metric;
use crate::geometry::{hessian, probe};
use crate::target::{Density, Target, all_finite};
use climb::climb;

/// The outcome of [`find_mode`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mode {
    /// The log density at the point returned.
    pub ln_density: f64,
    /// Why the search ended.
    pub stop: Stop,
    /// The number of calls to the target.
    pub evaluations: usize,
}

/// Why a search for a mode ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The gradient is zero.
    Converged,
    /// The density goes on rising, or levels off, as some coordinates run away.
    Unbounded,
    /// No step gains anything though the gradient is not zero, as at a wall, a kink or a pole.
    Stalled,
    /// The density was still rising when the search gave up.
    IterationLimit,
    /// The density or its gradient is not finite at the starting point.
    InvalidStart,
}

/// Moves `x` uphill to a local mode. A target with no gradient is differenced.
pub fn find_mode(target: &mut dyn Target, x: &mut [f64]) -> Mode {
    let mut density = Density::new(target);
    let summit = ascend(&mut density, x, &Effort { tolerance: 1e-12, settled: 1e-7, rounds: 60 });
    x.copy_from_slice(&summit.frame.centre);
    Mode { ln_density: summit.ln_density, stop: summit.stop, evaluations: density.evaluations }
}

/// Minus the Hessian of the log density at `x`, as a full symmetric matrix, or `None` beside a wall.
pub fn curvature(target: &mut dyn Target, x: &[f64]) -> Option<Vec<f64>> {
    let (dim, mut density) = (x.len(), Density::new(target));
    let ln_density = Some(density.at(x)).filter(|value| value.is_finite())?;
    let mut scales = vec![1.0; dim];
    probe::fit_scales(&mut density, x, ln_density, &mut scales);
    let (sum, terms) = if density.has_gradient() {
        let pattern = Pattern::dense(dim);
        let mut sum = Envelope::zero(&pattern);
        // The errors of the two sides cancel, so steps can be longer and lose less to rounding. Inverting the
        // curvature of an uncentred regression magnifies that loss a million times.
        const STRETCH: f64 = 100.0;
        let mut add =
            |stretch| hessian::add_from_gradients(&mut density, x, &scales, stretch, &pattern, &mut sum);
        (add(STRETCH) && add(-STRETCH)).then_some((sum, 2.0))?
    } else {
        (hessian::from_densities(&mut density, x, ln_density, &scales)?, 1.0)
    };
    let entry = |i: usize, j: usize| if i == j { sum.diagonal[i] } else { sum.rows[i.max(j)][i.min(j)] };
    let matrix: Vec<f64> = (0..dim * dim).map(|k| entry(k / dim, k % dim) / terms).collect();
    all_finite(&matrix).then_some(matrix)
}

/// How hard to look for a mode.
struct Effort {
    /// A climb ends when it expects to gain less log density than this.
    tolerance: f64,
    /// The search ends when a climb with fresh curvature gains less than this.
    settled: f64,
    rounds: usize,
}

/// The highest point found.
struct Summit {
    /// Centred on the point, and whitening the curvature there.
    frame: Metric,
    ln_density: f64,
    stop: Stop,
    /// Whether `frame` comes from a negative definite Hessian.
    definite: bool,
    convex_somewhere: bool,
}

/// Alternates climbing with measuring the curvature, which makes the search blind to scales and ridges.
fn ascend(density: &mut Density, start: &[f64], effort: &Effort) -> Summit {
    let at_start = density.at(start);
    let mut scales = vec![0.2; start.len()];
    let mut summit = Summit {
        frame: Metric::diagonal(start, scales.clone()),
        ln_density: at_start,
        stop: Stop::InvalidStart,
        definite: false,
        convex_somewhere: false,
    };
    if !at_start.is_finite() {
        return summit;
    }
    let mut pattern = None;
    for round in 0..effort.rounds {
        let x = summit.frame.centre.clone();
        if round == 1 {
            pattern = hessian::affordable_pattern(density, &x, &scales);
        }
        (summit.frame, summit.definite) =
            frame_at(density, &x, summit.ln_density, &mut scales, pattern.as_ref());
        let tolerance = if round == 0 { effort.tolerance.max(1e-3) } else { effort.tolerance };
        let reached = climb(density, &summit.frame, tolerance, 30 + 20 * round);
        if !reached.ln_density.is_finite() {
            break;
        }
        let gain = reached.ln_density - summit.ln_density;
        (summit.frame.centre, summit.ln_density) = (reached.x, reached.ln_density);
        summit.convex_somewhere |= reached.convex_somewhere;
        summit.stop = Stop::IterationLimit;
        if round > 0 && gain < effort.settled.max(1e-14 * summit.ln_density.abs()) {
            let level = reached.level || (summit.definite && climb(density, &summit.frame, 1e-5, 1).level);
            summit.stop = if level { Stop::Converged } else { Stop::Stalled };
            break;
        }
    }
    if summit.ln_density > at_start + 1e-3 {
        let beyond: Vec<f64> =
            summit.frame.centre.iter().zip(start).map(|(end, start)| 2.0 * end - start).collect();
        if summit.ln_density > 1e100 || density.at(&beyond) >= summit.ln_density {
            summit.stop = Stop::Unbounded;
        }
    }
    summit
}

/// A metric with the shape that the density has about `x`, which need not be a mode.
pub(crate) fn local_shape(density: &mut Density, x: &[f64]) -> Metric {
    let (ln_density, mut scales) = (density.at(x), vec![0.2; x.len()]);
    probe::fit_scales(density, x, ln_density, &mut scales);
    let (mut metric, _) = frame_at(density, x, ln_density, &mut scales, Some(&Pattern::dense(x.len())));
    for i in 0..x.len() {
        let axis = metric.axis(i);
        let [ahead, behind] = probe::reach_both_ways(density, x, ln_density, &axis);
        // This is the sd of a normal, wherever in it `x` lies.
        let width = 0.5 * (ahead * behind).sqrt();
        metric.scales[i] *= width;
        axpy((0.5 * (ahead - behind)).clamp(-0.5 * width, 0.5 * width), &axis, &mut metric.centre);
    }
    metric
}

/// A metric that whitens the curvature at `x`, and whether that is definite. Brings `scales` up to date.
fn frame_at(
    density: &mut Density,
    x: &[f64],
    ln_density: f64,
    scales: &mut [f64],
    pattern: Option<&Pattern>,
) -> (Metric, bool) {
    let from_gradients = |density: &mut Density, scales: &[f64], pattern: &Pattern| {
        let mut sum = Envelope::zero(pattern);
        hessian::add_from_gradients(density, x, scales, 1.0, pattern, &mut sum).then_some(sum)
    };
    // Differences of gradients forgive stale scales, so those are only refitted if the result belies them.
    let mut found = pattern.filter(|_| density.has_gradient()).and_then(|pattern| {
        let fits = |(bend, &i): (&f64, &usize)| (1e-3..1e3).contains(&(bend * scales[i] * scales[i]));
        from_gradients(density, scales, pattern)
            .filter(|sum| sum.diagonal.iter().zip(&pattern.order).all(fits))
    });
    if found.is_none() {
        probe::fit_scales(density, x, ln_density, scales);
        found = pattern.and_then(|pattern| match density.has_gradient() {
            true => from_gradients(density, scales, pattern),
            false => hessian::from_densities(density, x, ln_density, scales),
        });
    }
    match found.zip(pattern).map(|(sum, pattern)| sum.factorise(pattern)) {
        Some(factor) => {
            let definite = factor.definite;
            (Metric::from_precision(x, factor, scales), definite)
        }
        None => (Metric::diagonal(x, scales.to_vec()), false),
    }
}
