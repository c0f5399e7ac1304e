//! A location and a dense scatter, for samplers in few dimensions.

use kusari_math::dense::{
    cholesky, gram, ln_det_from_cholesky, multiply_lower, solve_lower, solve_lower_transposed,
};
use kusari_math::vector::axpy;
use serde::{Deserialize, Serialize};

use super::metric::Metric;
use crate::target::all_finite;

/// The map `x = centre + L z`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ellipsoid {
    pub centre: Vec<f64>,
    /// Lower triangular, by columns.
    pub lower: Vec<f64>,
}

impl Ellipsoid {
    /// The ellipsoid whose scatter is the sum of the outer products of `vectors`, laid end to end.
    pub fn spanning(centre: Vec<f64>, vectors: &[f64]) -> Option<Self> {
        let (dim, count) = (centre.len(), vectors.len() / centre.len());
        let transposed: Vec<f64> =
            (0..dim).flat_map(|i| vectors.iter().skip(i).step_by(dim)).copied().collect();
        let mut lower = vec![0.0; dim * dim];
        gram(count, dim, &transposed, &mut lower);
        (cholesky(dim, &mut lower) && all_finite(&centre)).then_some(Self { centre, lower })
    }

    pub fn from_metric(metric: &Metric) -> Option<Self> {
        let axes: Vec<f64> = (0..metric.centre.len()).flat_map(|i| metric.axis(i)).collect();
        Self::spanning(metric.centre.clone(), &axes)
    }

    /// The weighted mean and scatter of `points`, with this ellipsoid counting as `inertia` more of them.
    ///
    /// The scatter is divided by `mass`, which for a normal fit is the sum of the weights.
    pub fn refitted(&self, points: &[f64], weights: &[f64], mass: f64, inertia: f64) -> Option<Self> {
        let dim = self.dim();
        let total = weights.iter().sum::<f64>() + inertia;
        let mut centre = self.centre.clone();
        let telling = points.chunks(dim).zip(weights).filter(|(_, weight)| **weight > 1e-5 * inertia);
        for (point, weight) in telling.clone() {
            (0..dim).for_each(|i| centre[i] += weight / total * (point[i] - self.centre[i]));
        }
        let root_share = |weight: f64| (weight / (mass + inertia)).sqrt();
        let mut vectors = vec![0.0; dim * dim];
        axpy(root_share(inertia), &self.lower, &mut vectors);
        for (point, &weight) in telling {
            let factor = root_share(weight);
            vectors.extend(point.iter().zip(&centre).map(|(x, centre)| factor * (x - centre)));
        }
        Self::spanning(centre, &vectors)
    }

    pub fn dim(&self) -> usize {
        self.centre.len()
    }

    pub fn axis(&self, index: usize) -> &[f64] {
        &self.lower[index * self.dim()..][..self.dim()]
    }

    pub fn sd(&self, coordinate: usize) -> f64 {
        self.lower[coordinate..].iter().step_by(self.dim()).map(|entry| entry * entry).sum::<f64>().sqrt()
    }

    #[inline]
    pub fn place(&self, z: &[f64], x: &mut [f64]) {
        multiply_lower(self.dim(), &self.lower, z, x);
        axpy(1.0, &self.centre, x);
    }

    #[inline]
    pub fn whiten(&self, x: &[f64], z: &mut [f64]) {
        z.iter_mut().zip(x).zip(&self.centre).for_each(|((z, x), centre)| *z = x - centre);
        solve_lower(self.dim(), &self.lower, z);
    }

    /// The inverse of `L`, row after row up to the diagonal. Unlike a solve, its rows need not wait for each other.
    pub fn whitening(&self) -> Vec<f64> {
        let row = |i: usize| {
            let mut unit: Vec<f64> = (0..self.dim()).map(|j| f64::from(i == j)).collect();
            solve_lower_transposed(self.dim(), &self.lower, &mut unit);
            unit.into_iter().take(i + 1)
        };
        (0..self.dim()).flat_map(row).collect()
    }

    pub fn ln_volume(&self) -> f64 {
        0.5 * ln_det_from_cholesky(self.dim(), &self.lower)
    }
}
