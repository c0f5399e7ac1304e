//! Exact draws from conditionals of a known form, whose coefficients a program computes.

use kusari_expr::{Machine, Range};
use kusari_math::{Rng, dense, special, variate};

use super::{Tally, Update};
use crate::state::State;
use crate::structure::statistics::Statistic;

/// The form of a scalar conditional, by the two statistics in its log density.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Normal,
    /// This power of the unknown has a gamma distribution.
    Gamma(f64),
    Beta,
}

impl Form {
    pub fn statistics(self) -> [Statistic; 2] {
        match self {
            Self::Normal => [Statistic::Power(1.0), Statistic::Power(2.0)],
            Self::Gamma(power) => [Statistic::Ln, Statistic::Power(power)],
            Self::Beta => [Statistic::Ln, Statistic::LnComplement],
        }
    }
}

/// The numbers that describe one member: the two coefficients, then its bounds.
pub(crate) const WIDTH: usize = 4;

#[derive(Clone)]
pub(crate) struct Conjugate {
    pub form: Form,
    pub machine: Machine,
    pub slots: Vec<u32>,
    pub range: Range,
    pub numbers: Vec<f64>,
}

impl Conjugate {
    /// `None` where the coefficients describe no distribution of the form.
    fn draw(
        &self,
        state: &mut State,
        rng: &mut Rng,
        slot: u32,
        [a, b, lower, upper]: [f64; WIDTH],
    ) -> Option<()> {
        match self.form {
            Form::Normal => {
                let sd = (-2.0 * b).sqrt().recip();
                let mean = Some(a * sd * sd).filter(|mean| mean.is_finite())?;
                let unbounded = lower == f64::NEG_INFINITY && upper == f64::INFINITY;
                let z = if unbounded {
                    rng.normal()
                } else {
                    variate::truncated_normal(rng, (lower - mean) / sd, (upper - mean) / sd)
                };
                state.set(
                    slot,
                    Some(mean + sd * z).filter(|x| x.is_finite())?.max(lower).min(upper),
                    self.range,
                );
            }
            Form::Gamma(power) => {
                let (shape, ln_rate) = ((a + 1.0) / power, Some((-b).ln()).filter(|ln| ln.is_finite())?);
                let ln = if lower <= 0.0 && upper == f64::INFINITY {
                    variate::ln_gamma_variate(rng, shape)
                } else {
                    let [from, to] = [lower.max(0.0), upper].map(|bound| ln_rate + power * bound.ln());
                    variate::truncated_ln_gamma(rng, shape, from.min(to), from.max(to))
                };
                state.set_ln(
                    slot,
                    Some((ln - ln_rate) / power).filter(|ln| ln.is_finite())?,
                    None,
                    self.range,
                );
            }
            Form::Beta => {
                let (ln, ln_complement) = match lower <= 0.0 && upper >= 1.0 {
                    true => variate::ln_beta_variate(rng, a + 1.0, b + 1.0),
                    false => {
                        variate::truncated_ln_beta(rng, a + 1.0, b + 1.0, lower.max(0.0), upper.min(1.0))
                    }
                };
                state.set_ln(slot, Some(ln).filter(|ln| !ln.is_nan())?, Some(ln_complement), self.range);
            }
        }
        Some(())
    }

    /// A Metropolis step on the same density, for when no data reach a member with a uniform prior, say.
    fn step(&self, state: &mut State, rng: &mut Rng, slot: u32, [a, b, lower, upper]: [f64; WIDTH]) {
        let ln_density = |x: f64| -> f64 {
            let term = |(coefficient, statistic)| match statistic {
                _ if coefficient == 0.0 => 0.0,
                Statistic::Power(power) => coefficient * x.powf(power),
                Statistic::Ln => coefficient * x.ln(),
                Statistic::LnComplement => coefficient * (-x).ln_1p(),
            };
            [a, b].into_iter().zip(self.form.statistics()).map(term).sum()
        };
        let x = state.values()[slot as usize];
        let (trial, ln_jacobian) = match (rng.normal(), upper - lower) {
            (_, width) if width.is_finite() => (lower + width * rng.uniform(), 0.0),
            (z, _) if lower >= 0.0 => (x * z.exp(), z),
            (z, _) => (x + z, 0.0),
        };
        if (lower..=upper).contains(&trial)
            && ln_density(trial) - ln_density(x) + ln_jacobian > -rng.exponential()
        {
            state.set(slot, trial, self.range);
        }
    }
}

impl Update for Conjugate {
    fn sweep(&mut self, state: &mut State, rng: &mut Rng, _tuning: bool) -> Tally {
        self.machine.evaluate(&state.planes(), &mut self.numbers);
        for (&slot, &numbers) in self.slots.iter().zip(self.numbers.as_chunks::<WIDTH>().0) {
            if self.draw(state, rng, slot, numbers).is_none() {
                self.step(state, rng, slot, numbers);
            }
        }
        Tally::EXACT
    }

    fn complete(&mut self, state: &mut State, rng: &mut Rng) {
        self.sweep(state, rng, false);
    }
}

/// Dirichlet nodes, given the coefficient of `ln x` for each of the family's slots.
#[derive(Clone)]
pub(crate) struct Dirichlet {
    pub machine: Machine,
    pub first_slot: u32,
    /// The slots of each node, without its structural zeros.
    pub nodes: Vec<Vec<u32>>,
    pub numbers: Vec<f64>,
}

impl Update for Dirichlet {
    fn sweep(&mut self, state: &mut State, rng: &mut Rng, _tuning: bool) -> Tally {
        self.machine.evaluate(&state.planes(), &mut self.numbers);
        for node in &self.nodes {
            let mut ln_total = f64::NEG_INFINITY;
            for slot in node {
                let number = &mut self.numbers[(slot - self.first_slot) as usize];
                *number = if *number > -1.0 {
                    variate::ln_gamma_variate(rng, *number + 1.0)
                } else {
                    f64::NEG_INFINITY
                };
                ln_total = special::ln_add_exp(ln_total, *number);
            }
            for &slot in node {
                state.set_ln(
                    slot,
                    self.numbers[(slot - self.first_slot) as usize] - ln_total,
                    None,
                    Range::UNIT,
                );
            }
        }
        Tally::EXACT
    }
}

/// Wishart nodes. The program gives the coefficient of each of the family's slots, and after those, at a
/// node's first slot again, that of its log determinant.
#[derive(Clone)]
pub(crate) struct Wishart {
    pub machine: Machine,
    pub first_slot: u32,
    /// The slots of each node in column-major order, the two triangles sharing theirs.
    pub nodes: Vec<Vec<u32>>,
    pub numbers: Vec<f64>,
    pub matrices: [Vec<f64>; 2],
}

impl Update for Wishart {
    fn sweep(&mut self, state: &mut State, rng: &mut Rng, _tuning: bool) -> Tally {
        self.machine.evaluate(&state.planes(), &mut self.numbers);
        let (of_entry, of_ln_det) = self.numbers.split_at(self.numbers.len() / 2);
        let [inverse_scale, drawn] = &mut self.matrices;
        for node in &self.nodes {
            let size = node.len().isqrt();
            let entry = |(item, slot): (usize, &u32)| {
                of_entry[(slot - self.first_slot) as usize] * if item % (size + 1) == 0 { -2.0 } else { -1.0 }
            };
            inverse_scale.clear();
            inverse_scale.extend(node.iter().enumerate().map(entry));
            drawn.resize(node.len(), 0.0);
            if dense::cholesky(size, inverse_scale) {
                let freedom = 2.0 * of_ln_det[(node[0] - self.first_slot) as usize] + size as f64 + 1.0;
                variate::wishart(rng, size, inverse_scale, freedom, drawn);
                node.iter().zip(&*drawn).for_each(|(&slot, &value)| state.set(slot, value, Range::REAL));
            }
        }
        Tally::EXACT
    }
}
