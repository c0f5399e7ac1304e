//! A mixture of multivariate t distributions.

use kusari_math::special::ln_gamma;
use kusari_math::vector::{axpy, dot, scale};
use kusari_math::{Rng, variate};
use serde::{Deserialize, Serialize};

use crate::geometry::ellipsoid::Ellipsoid;

#[derive(Clone, Serialize, Deserialize)]
pub struct Component {
    pub weight: f64,
    pub shape: Ellipsoid,
    /// Degrees of freedom.
    pub freedom: f64,
    ln_peak: f64,
    /// The inverse of the shape's map, lower triangular, row after row.
    whitening: Vec<f64>,
}

impl Component {
    pub fn new(weight: f64, shape: Ellipsoid, freedom: f64) -> Self {
        let half_dim = 0.5 * shape.dim() as f64;
        let ln_constant =
            ln_gamma(0.5 * freedom + half_dim) - ln_gamma(0.5 * freedom) - half_dim * freedom.ln();
        let ln_peak = weight.ln() + ln_constant - shape.ln_volume();
        Self { ln_peak, whitening: shape.whitening(), weight, shape, freedom }
    }

    /// Multiplies the weight.
    pub fn weigh(&mut self, factor: f64) {
        self.weight *= factor;
        self.ln_peak += factor.ln();
    }

    /// The squared whitened distance of `x`, leaving its whitened coordinates in `z`.
    #[inline]
    pub fn distance(&self, x: &[f64], z: &mut [f64]) -> f64 {
        z.iter_mut().zip(x).zip(&self.shape.centre).for_each(|((z, x), centre)| *z = x - centre);
        let (mut rows, mut distance) = (self.whitening.as_slice(), 0.0);
        for last in (0..z.len()).rev() {
            let row;
            (rows, row) = rows.split_at(rows.len() - last - 1);
            z[last] = dot(row, z);
            distance += z[last] * z[last];
        }
        distance
    }

    /// The log of the weight times the density at a squared distance, up to a constant of the dimension.
    #[inline]
    pub fn ln_density(&self, distance: f64) -> f64 {
        self.ln_peak - 0.5 * (self.freedom + self.shape.dim() as f64) * (1.0 + distance / self.freedom).ln()
    }
}

/// The most components in a mixture, the defensive one included.
pub const MOST_COMPONENTS: usize = 18;
const DEFENSIVE_FREEDOM: f64 = 2.0;
/// The defensive component's weight while tuning: more than later, so that the tails are seen.
const SCOUTING_WEIGHT: f64 = 0.25;

/// Components fitted to the target, then a wide, heavy-tailed one that bounds the weights where they miss it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Proposal {
    pub components: Vec<Component>,
}

/// A point's log density under a mixture, and the share of that due to each component.
pub struct Membership {
    pub ln_density: f64,
    pub shares: [f64; MOST_COMPONENTS],
    pub distances: [f64; MOST_COMPONENTS],
}

impl Proposal {
    /// A target that calls for heavy tails is likely to have more that no draw has shown, so it gets more defence.
    pub fn defended(fitted: &[Component]) -> Option<Self> {
        Self::with_defence(fitted, (0.03 + 1.5 / fitted[0].freedom).min(0.12))
    }

    /// The same fit, to draw from while tuning.
    pub fn scouting(&self) -> Option<Self> {
        Self::with_defence(self.fitted(), SCOUTING_WEIGHT)
    }

    /// Adds a defensive component of this weight to the `fitted` ones.
    fn with_defence(fitted: &[Component], defensive_weight: f64) -> Option<Self> {
        let mut proposal = Self { components: fitted.to_vec() };
        let total: f64 = fitted.iter().map(|component| component.weight).sum();
        let mut centre = vec![0.0; proposal.dim()];
        fitted
            .iter()
            .for_each(|component| axpy(component.weight / total, &component.shape.centre, &mut centre));
        let mut vectors = Vec::new();
        for Component { weight, shape, .. } in fitted {
            let factor = proposal.defensive_width() * (weight / total).sqrt();
            let offset = shape.centre.iter().zip(&centre).map(|(own, common)| own - common);
            vectors.extend(shape.lower.iter().copied().chain(offset).map(|entry| factor * entry));
        }
        proposal
            .components
            .iter_mut()
            .for_each(|component| component.weigh((1.0 - defensive_weight) / total));
        let shape = Ellipsoid::spanning(centre, &vectors)?;
        proposal.components.push(Component::new(defensive_weight, shape, DEFENSIVE_FREEDOM));
        Some(proposal)
    }

    pub fn dim(&self) -> usize {
        self.components[0].shape.dim()
    }

    /// How many times wider the defensive component is than the others together.
    pub fn defensive_width(&self) -> f64 {
        1.0 + 1.3 / self.dim() as f64
    }

    /// The defensive component, which spans all the others.
    pub fn defence(&self) -> &Component {
        &self.components[self.components.len() - 1]
    }

    pub fn fitted(&self) -> &[Component] {
        &self.components[..self.components.len() - 1]
    }

    #[inline]
    pub fn ln_density(&self, x: &[f64], work: &mut [f64]) -> f64 {
        let mut ln_densities =
            self.components.iter().map(|component| component.ln_density(component.distance(x, work)));
        // Densities are summed relative to the greatest so far, and those that cannot show are left out.
        let (mut greatest, mut total) =
            (ln_densities.next().map_or(f64::MIN, |first| first.max(f64::MIN)), 1.0);
        for own in ln_densities {
            let gap = (own - greatest).abs();
            let share = if gap < 36.0 { (-gap).exp() } else { 0.0 };
            (greatest, total) =
                if own > greatest { (own, 1.0 + share * total) } else { (greatest, total + share) };
        }
        greatest + total.ln()
    }

    pub fn membership(&self, x: &[f64], work: &mut [f64]) -> Membership {
        let (mut shares, mut distances) = ([0.0; MOST_COMPONENTS], [0.0; MOST_COMPONENTS]);
        let mut greatest = f64::MIN;
        for (k, component) in self.components.iter().enumerate() {
            distances[k] = component.distance(x, work);
            shares[k] = component.ln_density(distances[k]);
            greatest = greatest.max(shares[k]);
        }
        let used = &mut shares[..self.components.len()];
        used.iter_mut()
            .for_each(|share| *share = if *share == greatest { 1.0 } else { (*share - greatest).exp() });
        let total: f64 = used.iter().sum();
        scale(1.0 / total, used);
        Membership { ln_density: greatest + total.ln(), shares, distances }
    }

    /// One step of expectation-maximisation, with `weights` that sum to their effective number.
    pub fn improved(&self, points: &[f64], weights: &[f64]) -> Option<Self> {
        let (dim, mut work) = (self.dim(), vec![0.0; self.dim()]);
        let memberships: Vec<_> = points.chunks(dim).map(|x| self.membership(x, &mut work)).collect();
        let total = weights.iter().sum::<f64>() + self.components.len() as f64;
        let refitted = |(k, Component { freedom, shape, .. }): (usize, &Component)| {
            let mut mass = 0.0;
            let pulls: Vec<f64> = (memberships.iter().zip(weights))
                .map(|(membership, weight)| {
                    mass += weight * membership.shares[k];
                    weight * membership.shares[k] * (freedom + dim as f64)
                        / (freedom + membership.distances[k])
                })
                .collect();
            let shape = shape.refitted(points, &pulls, mass, 1.0 + 0.5 * dim as f64)?;
            Some(Component::new((mass + 1.0) / total, shape, *freedom))
        };
        Some(Self { components: self.components.iter().enumerate().map(refitted).collect::<Option<_>>()? })
    }

    /// Draws a component and a radius, and sets `x` to the point that they give in the unit `direction`.
    #[inline]
    pub fn draw_along(&self, direction: &[f64], x: &mut [f64], work: &mut [f64], rng: &mut Rng) {
        let component = &self.components[pick(self.components.iter().map(|component| component.weight), rng)];
        let ratio = half_chi_square(x.len(), rng) / variate::gamma(rng, 0.5 * component.freedom);
        let radius = (component.freedom * ratio).sqrt();
        work.iter_mut().zip(direction).for_each(|(z, along)| *z = radius * along);
        component.shape.place(work, x);
    }

    /// Draws a component that might have given `x`, and sets `direction` to that of `x` within it.
    ///
    /// Returns the log density at `x`.
    pub fn locate(&self, x: &[f64], direction: &mut [f64], rng: &mut Rng) -> f64 {
        let Membership { ln_density, shares, .. } = self.membership(x, direction);
        let component = &self.components[pick(shares[..self.components.len()].iter().copied(), rng)];
        if !component.distance(x, direction).is_normal() {
            rng.fill_normal(direction);
        }
        normalise(direction);
        ln_density
    }

    /// Rough nanoseconds to draw a point and find its density.
    pub fn cost(&self) -> f64 {
        let dim = self.dim() as f64;
        40.0 + 4.0 * dim + (self.components.len() + 1) as f64 * (12.0 + 5.0 * dim + 0.2 * dim * dim)
    }
}

#[inline]
pub fn normalise(vector: &mut [f64]) {
    scale(1.0 / dot(vector, vector).sqrt(), vector);
}

/// With few degrees of freedom, summing is quicker than a gamma draw.
#[inline]
fn half_chi_square(freedom: usize, rng: &mut Rng) -> f64 {
    if freedom > 4 {
        return variate::gamma(rng, 0.5 * freedom as f64);
    }
    let odd = if freedom % 2 == 1 { 0.5 * rng.normal().powi(2) } else { 0.0 };
    odd + (0..freedom / 2).map(|_| rng.exponential()).sum::<f64>()
}

/// Draws an index by `probabilities`, which sum to 1.
#[inline]
fn pick(probabilities: impl ExactSizeIterator<Item = f64>, rng: &mut Rng) -> usize {
    let (mut left, last) = (rng.uniform(), probabilities.len() - 1);
    let passed = probabilities.take(last).take_while(|probability| {
        left -= probability;
        left > 0.0
    });
    passed.count()
}
