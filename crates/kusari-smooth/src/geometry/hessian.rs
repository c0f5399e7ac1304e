//! Minus the Hessian of a log density, by differences.
//!
//! Steps follow `scales`, each coordinate's conditional standard deviation to within a few orders of magnitude.

use super::envelope::{Envelope, Pattern};
use super::sparsity;
use crate::target::{Density, all_finite};

/// Up to this dimension a Hessian is taken to be dense.
pub const ALWAYS_DENSE: usize = 24;
/// A Hessian that takes more gradients than this would not repay them.
const MOST_GRADIENTS: usize = 1500;

/// The Hessian's pattern, if a metric of that pattern could pay for itself.
pub fn affordable_pattern(density: &mut Density, x: &[f64], scales: &[f64]) -> Option<Pattern> {
    let dim = x.len();
    let Some(gradient_cost) = density.target.cost().gradient else {
        return (dim <= 2 * ALWAYS_DENSE).then(|| Pattern::dense(dim));
    };
    let pattern =
        if dim <= ALWAYS_DENSE { Pattern::dense(dim) } else { sparsity::pattern(density, x, scales)? };
    let is_cheap = pattern.solve_cost() < 4.0 * gradient_cost + 10_000.0;
    (pattern.entries() > 0 && is_cheap && gradients_needed(&pattern) <= MOST_GRADIENTS).then_some(pattern)
}

/// The number of gradients that [`add_from_gradients`] takes.
pub fn gradients_needed(pattern: &Pattern) -> usize {
    1 + pattern.separation() + pattern.order.len() - pattern.border
}

/// Adds minus the Hessian at `x` to `sum`, by steps of `stretch` times the best for one side.
///
/// Columns that share no row are found together. Returns false, part way, on meeting a wall.
pub fn add_from_gradients(
    density: &mut Density,
    x: &[f64],
    scales: &[f64],
    stretch: f64,
    pattern: &Pattern,
    sum: &mut Envelope,
) -> bool {
    let Pattern { order, first, border } = pattern;
    let dim = x.len();
    let resolution = x.iter().zip(scales).fold(0.0f64, |most, (x, scale)| most.max(x.abs() / scale));
    let fraction = stretch * (1e-7 * resolution.sqrt()).clamp(1e-6, 1e-2);
    let steps: Vec<f64> = x.iter().zip(scales).map(|(x, scale)| (x + fraction * scale) - x).collect();
    let (mut base, mut gradient) = (vec![0.0; dim], vec![0.0; dim]);
    if !density.with_gradient(x, &mut base).is_finite() || steps.contains(&0.0) {
        return false;
    }

    let separation = pattern.separation();
    for column in (0..separation).chain(*border..dim) {
        let together = column < *border;
        let columns =
            if together { (column..*border).step_by(separation) } else { (column..column + 1).step_by(1) };
        let mut point = x.to_vec();
        columns.clone().for_each(|j| point[order[j]] += steps[order[j]]);
        if !density.with_gradient(&point, &mut gradient).is_finite() || !all_finite(&gradient) {
            return false;
        }
        // By symmetry, the column of a moved coordinate gives its row.
        for row in columns {
            let entry = |j: usize| (base[order[j]] - gradient[order[j]]) / steps[order[row]];
            sum.diagonal[row] += entry(row);
            sum.rows[row].iter_mut().zip(first[row]..).for_each(|(sum, j)| *sum += entry(j));
        }
    }
    true
}

/// Minus the Hessian in the dense pattern, from the log density alone.
pub fn from_densities(density: &mut Density, x: &[f64], ln_density: f64, scales: &[f64]) -> Option<Envelope> {
    let fraction = (10.0 * (f64::EPSILON * ln_density.abs()).powf(0.25)).max(3e-3);
    let mut point = x.to_vec();
    let mut bend = |moved: &[usize]| {
        let mut sum = 2.0 * ln_density;
        for side in [fraction, -fraction] {
            moved.iter().for_each(|&i| point[i] = x[i] + side * scales[i]);
            sum -= density.at(&point);
        }
        moved.iter().for_each(|&i| point[i] = x[i]);
        sum.is_finite().then_some(sum / (fraction * fraction))
    };
    let alone: Vec<f64> = (0..x.len()).map(|i| bend(&[i])).collect::<Option<_>>()?;
    let mut hessian = Envelope::zero(&Pattern::dense(x.len()));
    for i in 0..x.len() {
        hessian.diagonal[i] = alone[i] / (scales[i] * scales[i]);
        for j in 0..i {
            hessian.rows[i][j] = (bend(&[i, j])? - alone[i] - alone[j]) / (2.0 * scales[i] * scales[j]);
        }
    }
    Some(hessian)
}
