//! The numeric factorisation.

use super::Pattern;
use super::panel::Panel;
use crate::Rng;
use crate::kernel::vectorised;
use crate::vector::{LnProduct, axpy};

/// The factorisation `Q = L D L'` of one set of values, with its working space.
///
/// Always pass the pattern that it was made for. Until a factorisation succeeds, and after one fails, every
/// result is NaN.
#[derive(Clone, Debug)]
pub struct Factor {
    /// `L D`, laid out like the values, and then room for a vector.
    values: Vec<f64>,
    /// The diagonal of `D^-1`, in order of elimination.
    inverse_pivots: Vec<f64>,
    scratch: Vec<f64>,
    noise: Vec<f64>,
}

impl Factor {
    /// Allocates all the space that work with `pattern` needs.
    pub fn new(pattern: &Pattern) -> Self {
        Self {
            values: vec![0.0; pattern.len() + pattern.order.len()],
            inverse_pivots: vec![f64::NAN; pattern.order.len()],
            scratch: vec![0.0; pattern.panels.iter().map(Panel::scratch_len).max().unwrap_or(0)],
            noise: vec![0.0; pattern.order.len()],
        }
    }

    /// Factorises the matrix with these values, placed by [`Pattern::position`] and zero elsewhere.
    ///
    /// Returns false unless it is finite and positive definite.
    pub fn factorise(&mut self, pattern: &Pattern, values: &[f64]) -> bool {
        self.values[..pattern.len()].copy_from_slice(values);
        self.factorise_in_place(pattern)
    }

    /// Room for the values of a matrix and, after them, a vector that factorising leaves alone.
    pub fn room(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// Like [`factorise`](Self::factorise), for values that were written into [`room`](Self::room).
    pub fn factorise_in_place(&mut self, pattern: &Pattern) -> bool {
        let positive = pattern.thin.eliminate(&mut self.values, &mut self.inverse_pivots)
            && (pattern.panels.is_empty() || self.eliminate_panels(&pattern.panels));
        if !positive {
            self.inverse_pivots.fill(f64::NAN);
        }
        positive
    }

    fn eliminate_panels(&mut self, panels: &[Panel]) -> bool {
        vectorised!(simd => {
            for panel in panels {
                if !panel.eliminate(simd, &mut self.values, &mut self.inverse_pivots, &mut self.scratch) {
                    return false;
                }
            }
            true
        })
    }

    /// The log determinant of `Q`.
    #[inline]
    pub fn ln_det(&self) -> f64 {
        // Eight moderate numbers can be multiplied unchecked, and without waiting for the running product.
        let (eights, rest) = self.inverse_pivots.as_chunks::<8>();
        let mut product = LnProduct::new();
        for eight in eights {
            if eight.iter().fold(true, |moderate, x| moderate & (1e-37..1e37).contains(x)) {
                product.multiply(eight.iter().product());
            } else {
                eight.iter().for_each(|&x| product.multiply(x));
            }
        }
        rest.iter().for_each(|&x| product.multiply(x));
        -product.ln()
    }

    /// One over each pivot, with its row. A pivot far below the matrix's own diagonal entry has lost digits.
    pub fn inverse_pivots(&self, pattern: &Pattern) -> impl Iterator<Item = (usize, f64)> {
        pattern.order.iter().map(|&row| row as usize).zip(self.inverse_pivots.iter().copied())
    }

    /// Replaces `b` by `Q^-1 b`.
    pub fn solve(&mut self, pattern: &Pattern, b: &mut [f64]) {
        pattern.thin.forward(&self.values, &self.inverse_pivots, b);
        if !pattern.panels.is_empty() {
            vectorised!(simd => for panel in &pattern.panels {
                panel.forward(simd, &self.values, &self.inverse_pivots, b, &mut self.scratch);
            });
        }
        self.backward(pattern, b);
    }

    /// Adds a draw from the normal distribution with mean 0 and precision `Q` to `x`.
    pub fn add_noise(&mut self, pattern: &Pattern, rng: &mut Rng, x: &mut [f64]) {
        let mut noise = std::mem::take(&mut self.noise);
        for (&i, variance) in pattern.order.iter().zip(&self.inverse_pivots) {
            noise[i as usize] = rng.normal() * variance.sqrt();
        }
        self.backward(pattern, &mut noise);
        axpy(1.0, &noise, x);
        self.noise = noise;
    }

    /// Replaces `x` by `L'^-1 x`.
    fn backward(&mut self, pattern: &Pattern, x: &mut [f64]) {
        if !pattern.panels.is_empty() {
            vectorised!(simd => for panel in pattern.panels.iter().rev() {
                panel.backward(simd, &self.values, &self.inverse_pivots, x, &mut self.scratch);
            });
        }
        pattern.thin.backward(&self.values, &self.inverse_pivots, x);
    }
}
