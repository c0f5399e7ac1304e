//! A normal approximation about a mode, from which a chain starts.

use kusari_math::Rng;
use kusari_math::vector::{axpy, dot, scale};

use super::climb::climb;
use super::{Effort, Stop, Summit, ascend};
use crate::geometry::metric::Metric;
use crate::geometry::probe;
use crate::target::Density;

const EFFORT: Effort = Effort { tolerance: 1e-3, settled: 0.05, rounds: 10 };
/// Past this dimension, probing each axis or climbing again costs more than the rest of warm-up.
const FEW: usize = 64;
/// Restarts end sooner if they keep coming back to the highest mode, and go on longer while they cost little.
const NEEDED_RESTARTS: usize = 14;
const MOST_RESTARTS: usize = 40;
const FREE_NANOSECONDS: f64 = 100_000.0;

pub struct Laplace {
    /// Whitens the approximation.
    pub metric: Metric,
    ln_peak: f64,
}

impl Laplace {
    /// Approximates the mode above `start`, or if `roam` is set, one of those found from points around it.
    ///
    /// Modes are chosen in proportion to their mass. A minor one is thus left behind, while chains still
    /// disagree, and are seen to, where several matter.
    pub fn find(density: &mut Density, start: &[f64], roam: bool, rng: &mut Rng) -> Option<Self> {
        let first = ascend(density, start, &EFFORT);
        let mut doubtful = first.convex_somewhere;
        let mut modes = Vec::from_iter(Self::about(density, first));
        let mut returns = 0;
        let affordable =
            density.evaluations + 40 + (FREE_NANOSECONDS / (density.target.cost().density + 300.0)) as usize;
        let most_restarts = if roam && start.len() <= FEW { MOST_RESTARTS } else { 0 };
        for restart in 0..most_restarts {
            let strayed = returns < restart;
            let convinced = returns >= if strayed { 5 } else { 1 + 2 * usize::from(doubtful) };
            if (convinced || restart >= NEEDED_RESTARTS) && density.evaluations >= affordable {
                break;
            }
            let origin = modes.first().filter(|_| restart % 2 == 1).map_or(start, |best| &best.metric.centre);
            let Some(mut point) = point_near(density, origin, rng) else { continue };
            if let Some(best) = modes.first() {
                let reached = climb(density, &Metric { centre: point, ..best.metric.clone() }, 0.05, 40);
                doubtful |= reached.convex_somewhere;
                returns += usize::from(best.covers(&reached.x));
                let minor = reached.ln_density < best.ln_peak - 15.0 - 2.0 * start.len() as f64;
                if minor || modes.iter().any(|mode| mode.covers(&reached.x)) {
                    continue;
                }
                point = reached.x;
            }
            let summit = ascend(density, &point, &EFFORT);
            if modes.iter().any(|mode| mode.covers(&summit.frame.centre)) {
                returns += 1;
            } else {
                modes.extend(Self::about(density, summit));
                modes.sort_by(|a, b| b.ln_peak.total_cmp(&a.ln_peak));
            }
        }
        let perturbed = |mode: Self| (mode.ln_peak + mode.metric.ln_volume() - rng.exponential().ln(), mode);
        modes.into_iter().map(perturbed).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, mode)| mode)
    }

    fn about(density: &mut Density, summit: Summit) -> Option<Self> {
        let Summit { frame: mut metric, ln_density: ln_peak, stop, definite, .. } = summit;
        if !matches!(stop, Stop::Converged | Stop::Stalled) {
            return None;
        }
        // Curvature says little on a plateau or at a wall, so there the axes are measured by walking them.
        if metric.scales.len() <= FEW && !(definite && stop == Stop::Converged && density.has_gradient()) {
            let mode = metric.centre.clone();
            for i in 0..mode.len() {
                let axis = metric.axis(i);
                let [ahead, behind] = probe::reach_both_ways(density, &mode, ln_peak, &axis);
                metric.scales[i] *= 0.25 * (ahead + behind);
                axpy(0.3 * (ahead - behind), &axis, &mut metric.centre);
            }
        }
        metric.scales.iter().all(|scale| (1e-30..1e30).contains(scale)).then_some(Self { metric, ln_peak })
    }

    fn covers(&self, x: &[f64]) -> bool {
        let (mut z, mut work) = (x.to_vec(), x.to_vec());
        self.metric.whiten(x, &mut z, &mut work);
        dot(&z, &z) < 4.0 + x.len() as f64
    }

    /// Moves `x` to a draw somewhat wider than the approximation, drawn in if the target belies it there.
    pub fn scatter(&self, density: &mut Density, x: &mut [f64], rng: &mut Rng) {
        let [mut z, mut point, mut work] = std::array::from_fn(|_| x.to_vec());
        let mut spread = 1.0 + 1.0 / (x.len() as f64).sqrt();
        for _ in 0..40 {
            rng.fill_normal(&mut z);
            scale(spread, &mut z);
            self.metric.place(&z, &mut point, &mut work);
            if self.ln_peak - density.at(&point) < 10.0 + 2.0 * x.len() as f64 {
                return x.copy_from_slice(&point);
            }
            spread *= 0.8;
        }
    }
}

/// A point inside the support, about a unit from `x` in each coordinate if the support allows.
pub fn point_near(density: &mut Density, x: &[f64], rng: &mut Rng) -> Option<Vec<f64>> {
    (0..12).find_map(|attempt| {
        let point: Vec<f64> = x.iter().map(|x| x + 0.7f64.powi(attempt) * rng.normal()).collect();
        density.at(&point).is_finite().then_some(point)
    })
}
