//! Finds which entries of a Hessian are not zero, in far fewer gradients than it has columns.
//!
//! Whole spans of coordinates are moved at once, and each coordinate keeps a list of the spans that its gradient
//! felt. The spans are then halved until each is one coordinate. Those that no list shares are moved together.

use super::envelope::Pattern;
use crate::target::Density;

const FIRST_SPANS: usize = 32;
/// A coordinate that feels more spans than this, as a hyperparameter does, is taken to feel everything.
const MOST_FELT: usize = 16;

/// A pattern that holds every entry of the Hessian at `x` that matters, unless they are too tangled to find cheaply.
pub fn pattern(density: &mut Density, x: &[f64], scales: &[f64]) -> Option<Pattern> {
    let dim = x.len();
    let (mut base, mut gradient) = (vec![0.0; dim], vec![0.0; dim]);
    density.with_gradient(x, &mut base).is_finite().then_some(())?;
    let mut width = dim.div_ceil(FIRST_SPANS).next_power_of_two();
    let mut felt: Vec<Vec<usize>> = vec![(0..dim.div_ceil(width)).collect(); dim];
    let mut is_hub = vec![false; dim];
    loop {
        let turns = turns(&felt, dim.div_ceil(width))?;
        for turn in 0..=turns.iter().copied().max()? {
            // Uneven steps keep two moves from cancelling.
            let step = |i: usize| 0.01 * scales[i] * (0.5 + (i as f64 * 0.618_033_988_75).fract());
            let moves = |i: usize| turns[i / width] == turn && !is_hub[i];
            let point: Vec<f64> = (0..dim).map(|i| if moves(i) { x[i] + step(i) } else { x[i] }).collect();
            let inside = density.with_gradient(&point, &mut gradient).is_finite();
            // The threshold passes over rounding error and partial correlations too small to matter.
            let is_unmoved = |i: usize| !inside || ((gradient[i] - base[i]) * scales[i]).abs() <= 1e-9;
            for (_, spans) in felt.iter_mut().enumerate().filter(|(i, _)| is_unmoved(*i)) {
                spans.retain(|&span| turns[span] != turn);
            }
        }
        if width == 1 {
            return Some(Pattern::covering(&both_ways(&felt, &is_hub), &is_hub));
        }
        width /= 2;
        for (spans, is_hub) in felt.iter_mut().zip(&mut is_hub) {
            *is_hub |= spans.len() > MOST_FELT;
            let halves = spans.iter().flat_map(|span| [2 * span, 2 * span + 1]);
            *spans = halves.filter(|half| half * width < dim && !*is_hub).collect();
        }
    }
}

/// When each span moves: never together with another on the same list. `None` if that takes too many turns.
fn turns(felt: &[Vec<usize>], spans: usize) -> Option<Vec<u32>> {
    let mut lists = vec![Vec::new(); spans];
    for (i, spans) in felt.iter().enumerate() {
        spans.iter().for_each(|&span| lists[span].push(i));
    }
    let mut taken = vec![0u128; felt.len()];
    let first_free = |lists: Vec<usize>| {
        let turn = lists.iter().fold(0, |all, &i| all | taken[i]).trailing_ones();
        let bit = 1u128.checked_shl(turn)?;
        lists.iter().for_each(|&i| taken[i] |= bit);
        Some(turn)
    };
    lists.into_iter().map(first_free).collect()
}

/// The neighbours of each coordinate, hubs aside.
fn both_ways(felt: &[Vec<usize>], is_hub: &[bool]) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); felt.len()];
    for (i, others) in felt.iter().enumerate() {
        for &j in others.iter().filter(|&&j| j > i && !is_hub[j]) {
            neighbours[i].push(j);
            neighbours[j].push(i);
        }
    }
    neighbours
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cost, Target};

    /// A standard normal with a term `x[i] x[j] / 100` for each link.
    struct Linked(usize, Vec<(usize, usize)>);

    impl Target for Linked {
        fn dim(&self) -> usize {
            self.0
        }

        fn ln_density(&mut self, _x: &[f64]) -> f64 {
            0.0
        }

        fn ln_density_and_gradient(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
            gradient.iter_mut().zip(x).for_each(|(slope, x)| *slope = -x);
            for &(i, j) in &self.1 {
                gradient[i] += 0.01 * x[j];
                gradient[j] += 0.01 * x[i];
            }
            0.0
        }

        fn cost(&self) -> Cost {
            Cost { density: 1.0, gradient: Some(1.0) }
        }
    }

    #[test]
    fn a_shuffled_chain_with_hyperparameters_is_found_in_few_gradients() {
        let (dim, hubs) = (5003, [0, 2500, 5002]);
        let chain: Vec<usize> = (0..dim).map(|k| k * 1237 % dim).filter(|i| !hubs.contains(i)).collect();
        let mut links: Vec<(usize, usize)> = chain.windows(2).map(|pair| (pair[0], pair[1])).collect();
        links.extend(hubs.iter().flat_map(|&hub| chain.iter().map(move |&i| (hub, i))));
        let mut target = Linked(dim, links.clone());
        let mut density = Density::new(&mut target);
        let found = pattern(&mut density, &vec![0.5; dim], &vec![1.0; dim]).unwrap();

        assert!(density.evaluations < dim / 20, "{} gradients", density.evaluations);
        assert!(found.entries() < 5 * dim, "{} entries", found.entries());
        let mut row = vec![0; dim];
        found.order.iter().enumerate().for_each(|(position, &i)| row[i] = position);
        assert!(links.iter().all(|&(i, j)| found.first[row[i].max(row[j])] <= row[i].min(row[j])));
    }
}
