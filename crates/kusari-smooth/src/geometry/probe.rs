//! Finds the length over which a density changes, whatever its units.

use std::ops::Range;

use crate::target::Density;

const SHORTEST: f64 = 1e-40;
const LONGEST: f64 = 1e40;

/// Searches for a step at which `change`, taken to grow about as its square, lies in `wanted`.
///
/// Returns the step and its change. If a wall or a flat stretch allows none, they are the longest too short.
pub fn fit_step(guess: f64, wanted: Range<f64>, mut change: impl FnMut(f64) -> f64) -> (f64, f64) {
    let aim = (wanted.start * wanted.end).sqrt();
    let (mut short, mut long) = ((SHORTEST, 0.0), LONGEST);
    let mut step = guess.clamp(SHORTEST, LONGEST);
    for _ in 0..60 {
        let found = change(step);
        if wanted.contains(&found) {
            return (step, found);
        } else if found < wanted.start {
            short = (step, found);
        } else {
            long = step;
        }
        if long < 1.3 * short.0 {
            break;
        }
        step *= if found.is_finite() { (aim / found.max(0.0)).sqrt().clamp(1e-2, 1e2) } else { 0.05 };
        if step <= 1.1 * short.0 || 1.1 * step >= long {
            step = (short.0 * long).sqrt();
        }
    }
    short
}

/// Refits each of `scales` to the conditional standard deviation implied by the curvature at `x`.
pub fn fit_scales(density: &mut Density, x: &[f64], ln_density: f64, scales: &mut [f64]) {
    // Far from the mode the log density is so large that rounding hides a small second difference.
    let least = (1e-11 * ln_density.abs()).max(1e-3);
    let mut point = x.to_vec();
    for (i, scale) in scales.iter_mut().enumerate() {
        let mut rise = |step: f64| {
            point[i] = x[i] + step;
            density.at(&point) - ln_density
        };
        let (step, bend) = fit_step(0.5 * *scale, least..4e3 * least, |step| {
            match (rise(step), rise(-step)) {
                (f64::NEG_INFINITY, behind) => rise(-2.0 * step) - 2.0 * behind,
                (ahead, f64::NEG_INFINITY) => rise(2.0 * step) - 2.0 * ahead,
                (ahead, behind) => ahead + behind,
            }
            .abs()
        });
        *scale = if bend < least { step } else { step / bend.sqrt() };
        point[i] = x[i];
    }
}

/// How many times `direction` one can go from `x`, forwards and backwards, before the density falls as a normal
/// does in two sds.
pub fn reach_both_ways(density: &mut Density, x: &[f64], ln_density: f64, direction: &[f64]) -> [f64; 2] {
    let mut point = x.to_vec();
    [1.0, -1.0].map(|side| {
        let (step, fall) = fit_step(2.0, 1.3..3.0, |step| {
            point
                .iter_mut()
                .zip(x)
                .zip(direction)
                .for_each(|((point, x), along)| *point = x + side * step * along);
            ln_density - density.at(&point)
        });
        if fall > 1.0 { step * (2.0 / fall).sqrt() } else { step }
    })
}
