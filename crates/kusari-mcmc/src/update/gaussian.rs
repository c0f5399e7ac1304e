//! A block of unknowns that is jointly Gaussian given the rest: drawn exactly, or integrated out.

use std::sync::Arc;

use kusari_expr::{Expr, Index, Machine, Output, Plane, Planes, Program};
use kusari_math::Rng;
use kusari_math::sparse::{Factor, Pattern};
use kusari_model::partition;

use super::conditional::{hoisted, pooled_output};
use super::{Tally, Update};
use crate::state::State;
use crate::structure::multiples::Multiples;
use crate::structure::quadratic::Product;
use crate::structure::sites::sites_of;

/// The precision matrix and the linear term of a block, as expressions.
pub(crate) struct System {
    slots: Vec<u32>,
    pattern: Pattern,
    /// The stored entries of the matrix, then the linear term.
    outputs: Vec<Output>,
}

impl System {
    /// `None` if factorising would take more than `most_flops`. The `slots` are sorted.
    pub fn new(slots: Vec<u32>, products: &[Product], most_flops: f64) -> Option<Self> {
        let sites =
            |leaf: &Expr, rows| sites_of(leaf.as_leaf().expect("an affine form is in leaves"), rows, &slots);
        let (mut entries, mut blocks) = (Vec::new(), Vec::new());
        for product in products {
            for (a, b, coefficient) in product.pairs() {
                let first = entries.len();
                let value = if a.is_uniform() && b.is_uniform() {
                    entries.push((sites(a, 1)[0], sites(b, 1)[0]));
                    coefficient.total(product.rows)
                } else {
                    let (a, b, mut groups) =
                        (sites(a, product.rows), sites(b, product.rows), vec![0; product.rows]);
                    for (group, (entry, rows)) in (0..).zip(partition(product.rows, |row| (a[row], b[row]))) {
                        rows.into_iter().for_each(|row| groups[row as usize] = group);
                        entries.push(entry);
                    }
                    coefficient.pool(&Index::new(groups), entries.len() - first)
                };
                // The density holds each off-diagonal entry twice, and all of them halved.
                let scale = Expr::data_from_fn(entries.len() - first, |k| {
                    if entries[first + k].0 == entries[first + k].1 { -2.0 } else { -1.0 }
                });
                let kusari_expr::Product { uniform, data, rest } = value.factors();
                blocks.push((first..entries.len(), uniform * (data * scale * rest)));
            }
        }
        let pattern = Pattern::analyse_within(slots.len(), &entries, most_flops)?;
        let position = |&(i, j): &(u32, u32)| pattern.position(i as usize, j as usize) as u32;
        let mut outputs: Vec<Output> = blocks
            .into_iter()
            .map(|(block, value)| Output { value, positions: entries[block].iter().map(position).collect() })
            .collect();
        for product in products {
            let linear = |(leaf, coefficient)| {
                pooled_output(&coefficient, &sites(leaf, product.rows), |site| pattern.len() + site as usize)
            };
            outputs.extend(product.singles().into_iter().map(linear));
        }
        Some(Self { slots, pattern, outputs })
    }
}

/// A block's conditional distribution at one value of the rest.
#[derive(Clone)]
pub(crate) struct Solution {
    factor: Factor,
    mean: Vec<f64>,
    /// Of the precision matrix.
    diagonal: Vec<f64>,
}

#[derive(Clone)]
pub(crate) struct Gaussian {
    machine: Machine,
    pattern: Arc<Pattern>,
    slots: Vec<u32>,
    /// Where each diagonal entry lies among the matrix's values.
    diagonal: Vec<usize>,
    drawn: Vec<f64>,
    pub solution: Solution,
}

impl Gaussian {
    pub fn new(System { slots, mut pattern, outputs }: System) -> Self {
        let multiples = Multiples::new(outputs);
        pattern.promise(|position| multiples.at(position));
        let drawn = vec![0.0; slots.len()];
        let solution =
            Solution { factor: Factor::new(&pattern), mean: drawn.clone(), diagonal: drawn.clone() };
        let diagonal = (0..slots.len()).map(|row| pattern.position(row, row)).collect();
        Self {
            machine: Program::new(hoisted(multiples.merged())).machine(),
            pattern: Arc::new(pattern),
            slots,
            diagonal,
            drawn,
            solution,
        }
    }

    /// Rough nanoseconds for [`Gaussian::solve`].
    pub fn cost(&self) -> f64 {
        self.machine.cost()
            + 0.05 * self.pattern.flops()
            + 2.0 * (self.pattern.len() + self.slots.len()) as f64
    }

    /// Finds the conditional distribution; false if it is not a proper one.
    pub fn solve(&mut self, planes: &Planes) -> bool {
        let Solution { factor, mean, diagonal } = &mut self.solution;
        let numbers = factor.room();
        self.machine.evaluate(planes, numbers);
        mean.copy_from_slice(&numbers[self.pattern.len()..]);
        diagonal.iter_mut().zip(&self.diagonal).for_each(|(entry, &at)| *entry = numbers[at]);
        let proper = factor.factorise_in_place(&self.pattern);
        factor.solve(&self.pattern, mean);
        proper
    }

    /// Whether the last solution rests on rounding error, as it does where the posterior is improper.
    pub fn is_singular(&self) -> bool {
        const MOST_CANCELLATION: f64 = 1e13;
        let mut pivots = self.solution.factor.inverse_pivots(&self.pattern);
        !pivots.all(|(row, inverse)| self.solution.diagonal[row] * inverse < MOST_CANCELLATION)
    }

    /// Puts the block at its mean, where the joint density plus the returned term is the marginal density.
    /// Evaluating it there, rather than expanding the square, loses no digits to cancellation.
    pub fn centre(&self, state: &mut State) -> f64 {
        self.write(state, &self.solution.mean);
        -0.5 * self.solution.factor.ln_det()
    }

    pub fn draw(&mut self, state: &mut State, rng: &mut Rng) {
        self.drawn.copy_from_slice(&self.solution.mean);
        self.solution.factor.add_noise(&self.pattern, rng, &mut self.drawn);
        self.write(state, &self.drawn);
    }

    fn write(&self, state: &mut State, values: &[f64]) {
        self.slots.iter().zip(values).for_each(|(&slot, &value)| state.set_plane(Plane::Value, slot, value));
    }
}

/// Draws a block given the rest. A draw that rests on rounding error counts as a divergence.
#[derive(Clone)]
pub(crate) struct GaussianDraw {
    pub gaussian: Gaussian,
    /// The conditional depends on no other unknown, so one factorisation serves every draw.
    pub constant: bool,
    /// Some member has an improper prior.
    pub flat: bool,
    /// Whether the last solution was singular, once there is one.
    pub singular: Option<bool>,
}

impl Update for GaussianDraw {
    fn is_improper(&mut self, state: &State) -> bool {
        self.flat && (!self.gaussian.solve(&state.planes()) || self.gaussian.is_singular())
    }

    fn sweep(&mut self, state: &mut State, rng: &mut Rng, _tuning: bool) -> Tally {
        if !self.constant || self.singular.is_none() {
            self.gaussian.solve(&state.planes());
            self.singular = Some(self.gaussian.is_singular());
        }
        self.gaussian.draw(state, rng);
        Tally { divergences: u64::from(self.singular == Some(true)), ..Tally::EXACT }
    }
}
