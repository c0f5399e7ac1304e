//! Weighted draws that stand for the target, and what they say of a proposal.

use kusari_math::Rng;
use kusari_math::special::ln_add_exp;
use kusari_math::vector::{dot, scale};

use super::proposal::{Component, Proposal, normalise};
use crate::target::Density;

/// A proposal, and how it did.
pub struct Tried {
    pub proposal: Proposal,
    /// Proposals for each effective draw.
    pub inefficiency: f64,
    /// The log of the target's integral.
    pub ln_mass: f64,
}

pub struct Batch {
    /// The distribution drawn from.
    pub source: Proposal,
    /// Laid end to end.
    pub points: Vec<f64>,
    /// The log of the target's integral.
    pub ln_mass: f64,
    /// The log densities of the target and of the source at each point.
    ln_densities: Vec<[f64; 2]>,
    /// The importance weights, which sum to 1.
    weights: Vec<f64>,
}

impl Batch {
    /// Returns `None` if every draw lies outside the support.
    pub fn draw(density: &mut Density, source: Proposal, count: usize, rng: &mut Rng) -> Option<Self> {
        let (points, ln_densities, weights) = Default::default();
        let mut batch = Self { source: source.clone(), points, ln_mass: 0.0, ln_densities, weights };
        batch.add_draws(density, &source, count, rng);
        batch.ln_mass.is_finite().then_some(batch)
    }

    /// Adds draws from one more component. All are then weighted as if the enlarged mixture had given them.
    pub fn extend(&mut self, density: &mut Density, mut component: Component, count: usize, rng: &mut Rng) {
        let lone = Proposal { components: vec![component.clone()] };
        let share = count as f64 / (count + self.weights.len()) as f64;
        component.weigh(share);
        let (ln_rest, mut work) = ((1.0 - share).ln(), vec![0.0; lone.dim()]);
        for (x, [_, ln_source]) in self.points.chunks(lone.dim()).zip(&mut self.ln_densities) {
            *ln_source =
                ln_add_exp(*ln_source + ln_rest, component.ln_density(component.distance(x, &mut work)));
        }
        self.source.components.iter_mut().for_each(|old| old.weigh(1.0 - share));
        self.source.components.insert(self.source.fitted().len(), component);
        self.add_draws(density, &lone, count, rng);
    }

    /// Adds draws `from` the source, or from a part whose share of the source they make up.
    pub fn add_draws(&mut self, density: &mut Density, from: &Proposal, count: usize, rng: &mut Rng) {
        let [mut x, mut direction, mut work] = std::array::from_fn(|_| vec![0.0; from.dim()]);
        for _ in 0..count {
            rng.fill_normal(&mut direction);
            normalise(&mut direction);
            from.draw_along(&direction, &mut x, &mut work, rng);
            self.ln_densities.push([density.at(&x), self.source.ln_density(&x, &mut work)]);
            self.points.extend_from_slice(&x);
        }
        let ln_ratios = self.ln_densities.iter().map(|[target, source]| target - source);
        let greatest = ln_ratios.clone().fold(f64::NEG_INFINITY, f64::max);
        self.weights = ln_ratios.map(|ln_ratio| (ln_ratio - greatest).exp()).collect();
        let total: f64 = self.weights.iter().sum();
        scale(1.0 / total, &mut self.weights);
        self.ln_mass = greatest + (total / self.weights.len() as f64).ln();
    }

    /// The point that the source covers worst, and the ratio of target to source there.
    pub fn heaviest(&self) -> Option<(&[f64], f64)> {
        let ratios = self.weights.iter().map(|weight| weight * self.weights.len() as f64);
        self.points.chunks(self.source.dim()).zip(ratios).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub fn effective_size(&self) -> f64 {
        1.0 / dot(&self.weights, &self.weights)
    }

    /// A few draws cannot vouch for uneven weights, whose largest they will have missed.
    pub fn vouches_for(&self, inefficiency: f64) -> bool {
        self.effective_size() >= 45.0 * inefficiency.min(4.0)
    }

    /// Weights that sum to their effective number, flattened as far as it takes to make that `least`.
    pub fn tempered_weights(&self, least: f64) -> Vec<f64> {
        let mut weights = self.weights.clone();
        for _ in 0..20 {
            scale(weights.iter().sum::<f64>() / dot(&weights, &weights), &mut weights);
            if weights.iter().sum::<f64>() >= least {
                break;
            }
            weights.iter_mut().for_each(|weight| *weight = weight.powf(0.7));
        }
        weights
    }

    /// The draws from `proposal` that a chain would take for each effective draw of a mean.
    ///
    /// A point left with probability `a` is held for `1 / a` steps, so this is a mean of `2 / a - 1`, in which
    /// points count for more the further out they lie.
    pub fn inefficiency(&self, proposal: &Proposal) -> f64 {
        let (dim, mut work) = (proposal.dim(), vec![0.0; proposal.dim()]);
        let draws = self.points.chunks(dim).zip(&self.ln_densities).zip(&self.weights);
        let mut draws: Vec<[f64; 3]> = (draws.filter(|(_, weight)| **weight > 1e-30))
            .map(|((x, [ln_target, _]), &weight)| {
                let distance = proposal.defence().distance(x, &mut work) * proposal.defensive_width().powi(2);
                let ratio = (ln_target - self.ln_mass - proposal.ln_density(x, &mut work)).exp();
                [ratio, weight, 0.1 + (distance / dim as f64).min(10.0)]
            })
            .collect();
        draws.sort_by(|a, b| a[0].total_cmp(&b[0]));
        // From a point whose ratio of target to proposal is r, a is the target's mean of 1 / max(r, r').
        let (mut lighter, mut heavier, mut sum, mut total) = (1.0, 0.0, 0.0, 0.0);
        for &[ratio, weight, influence] in draws.iter().rev() {
            let leaving = (lighter / ratio + heavier).min(1.0);
            sum += weight * influence * (2.0 / leaving - 1.0);
            total += weight * influence;
            (lighter, heavier) = (lighter - weight, heavier + weight / ratio);
        }
        sum / total
    }
}
