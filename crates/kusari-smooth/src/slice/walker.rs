//! Slice sampling along a curve through the current point (Neal 2003).

use kusari_math::Rng;
use serde::{Deserialize, Serialize};

use crate::Step;
use crate::target::{Density, all_finite};

/// What to add to the log density of a point, given both, for the purposes of one move.
pub trait Tilt: FnMut(&[f64], f64) -> f64 {}

impl<F: FnMut(&[f64], f64) -> f64> Tilt for F {}

/// A point with its log density, and the local moves that it can make.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Walker {
    /// Empty until a point inside the support has been located.
    pub x: Vec<f64>,
    pub ln_density: f64,
    #[serde(skip)]
    trial: Vec<f64>,
}

impl Walker {
    /// Makes `x` the current point, unless it is outside the support.
    pub fn locate(&mut self, density: &mut Density, x: &[f64]) -> bool {
        let ln_density = density.at(x);
        self.x.clear();
        if ln_density.is_finite() {
            self.x.extend_from_slice(x);
            self.ln_density = ln_density;
        }
        ln_density.is_finite()
    }

    /// Writes the current point over `x`, where the transition began.
    pub fn report(&self, x: &mut [f64], acceptance: f64) -> Step {
        let moved = self.x != x;
        x.copy_from_slice(&self.x);
        Step { moved, acceptance, ln_density: self.ln_density, ..Step::STRANDED }
    }

    /// Moves by a multiple of `direction`, which it returns, from an interval of about `width`.
    pub fn along(
        &mut self,
        density: &mut Density,
        direction: &[f64],
        width: f64,
        tilt: impl Tilt,
        rng: &mut Rng,
    ) -> f64 {
        self.slice(density, width, tilt, rng, |t, x, trial| {
            trial.iter_mut().zip(x).zip(direction).for_each(|((trial, x), along)| *trial = x + t * along);
            0.0
        })
    }

    /// Moves along the ray from `centre`, on the log scale, which crosses even a polynomial tail quickly.
    pub fn radially(&mut self, density: &mut Density, centre: &[f64], tilt: impl Tilt, rng: &mut Rng) {
        let dim = centre.len() as f64;
        self.slice(density, 2.5 / dim.sqrt(), tilt, rng, |t, x, trial| {
            let growth = t.exp_m1();
            trial
                .iter_mut()
                .zip(x)
                .zip(centre)
                .for_each(|((trial, x), centre)| *trial = x + growth * (x - centre));
            dim * t
        });
    }

    /// Shrinks a random interval of `curve`, which also returns the log of the growth in volume.
    ///
    /// Shrinking takes evaluations in the log of the width, so an interval that is sometimes much too wide is
    /// cheaper than stepping out.
    fn slice(
        &mut self,
        density: &mut Density,
        mut width: f64,
        mut tilt: impl Tilt,
        rng: &mut Rng,
        curve: impl Fn(f64, &[f64], &mut [f64]) -> f64,
    ) -> f64 {
        while rng.below(8) == 0 {
            width *= 4.0;
        }
        self.trial.resize(self.x.len(), 0.0);
        let level = tilt(&self.x, self.ln_density) - rng.exponential();
        let mut low = -width * rng.uniform();
        let mut high = low + width;
        for _ in 0..300 {
            let t = low + (high - low) * rng.uniform();
            let ln_growth = curve(t, &self.x, &mut self.trial);
            let ln_density = density.at(&self.trial);
            if ln_density - self.ln_density + ln_growth + tilt(&self.trial, ln_density) > level
                && all_finite(&self.trial)
            {
                std::mem::swap(&mut self.x, &mut self.trial);
                self.ln_density = ln_density;
                return t;
            }
            *(if t < 0.0 { &mut low } else { &mut high }) = t;
        }
        0.0
    }
}
