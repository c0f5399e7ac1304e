//! Symmetric matrices stored by rows, each from its first non-zero entry to the diagonal.
//!
//! With the coordinates in a good order this one layout covers dense, banded and block-diagonal matrices,
//! with or without the dense border that hyperparameters make, and factorising it fills nothing in.

use kusari_math::vector::{axpy, dot};
use serde::{Deserialize, Serialize};

use crate::target::all_finite;

/// Which entries are stored.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pattern {
    /// The coordinate at each position.
    pub order: Vec<usize>,
    /// The first stored column of each row.
    pub first: Vec<usize>,
    /// The position from which rows are stored in full.
    pub border: usize,
}

impl Pattern {
    pub fn dense(dim: usize) -> Self {
        Self { order: (0..dim).collect(), first: vec![0; dim], border: 0 }
    }

    /// A small pattern that holds every pair of neighbours, and every pair with a hub in it.
    pub fn covering(neighbours: &[Vec<usize>], is_hub: &[bool]) -> Self {
        let limits =
            std::iter::successors(Some(neighbours.len()), |&limit| (limit > 1).then_some(limit * 2 / 3));
        let mut last_border = None;
        let mut best = Self::dense(neighbours.len());
        for limit in limits {
            let in_border: Vec<bool> =
                neighbours.iter().zip(is_hub).map(|(list, &hub)| hub || list.len() > limit).collect();
            if last_border.as_ref() != Some(&in_border) {
                let pattern = Self::bordered(neighbours, &in_border);
                if pattern.entries() < best.entries() {
                    best = pattern;
                }
                last_border = Some(in_border);
            }
        }
        best
    }

    /// Puts the coordinates outside the border in reverse Cuthill-McKee order, and the border last.
    fn bordered(neighbours: &[Vec<usize>], in_border: &[bool]) -> Self {
        let dim = neighbours.len();
        let mut roots: Vec<usize> = (0..dim).collect();
        roots.sort_by_key(|&i| neighbours[i].len());
        let (mut order, mut placed) = (Vec::<usize>::with_capacity(dim), in_border.to_vec());
        for root in roots {
            let mut reached = std::slice::from_ref(&root);
            for next in order.len().. {
                order.extend(reached.iter().filter(|&&i| !std::mem::replace(&mut placed[i], true)));
                let Some(&i) = order.get(next) else { break };
                reached = neighbours[i].as_slice();
            }
        }
        order.reverse();
        let border = order.len();
        order.extend((0..dim).filter(|&i| in_border[i]));

        let mut position = vec![0; dim];
        order.iter().enumerate().for_each(|(row, &i)| position[i] = row);
        let first_of =
            |row: usize| neighbours[order[row]].iter().fold(row, |first, &i| first.min(position[i]));
        let first = (0..dim).map(|row| if row < border { first_of(row) } else { 0 }).collect();
        Self { order, first, border }
    }

    /// The number of entries below the diagonal.
    pub fn entries(&self) -> usize {
        self.first.iter().enumerate().map(|(row, first)| row - first).sum()
    }

    /// The least distance at which two columns before the border have no row before it in common.
    pub fn separation(&self) -> usize {
        let width = (0..self.border).map(|row| row - self.first[row]).max().unwrap_or(0);
        (2 * width + 1).min(self.border)
    }

    /// Rough nanoseconds for a solve with the factor and one with its transpose.
    pub fn solve_cost(&self) -> f64 {
        let row_cost = |length: usize| (1.2 * length as f64).min(14.0 + 0.22 * length as f64);
        self.first.iter().enumerate().map(|(row, first)| 2.0 + row_cost(row - first)).sum()
    }
}

/// A symmetric matrix, in its pattern's order.
pub struct Envelope {
    pub diagonal: Vec<f64>,
    /// The stored entries left of the diagonal.
    pub rows: Vec<Vec<f64>>,
}

impl Envelope {
    pub fn zero(pattern: &Pattern) -> Self {
        let rows = pattern.first.iter().enumerate().map(|(row, first)| vec![0.0; row - first]).collect();
        Self { diagonal: vec![0.0; pattern.first.len()], rows }
    }

    /// Factorises the matrix as `L D L'`, or one like it that is positive definite.
    pub fn factorise(self, pattern: &Pattern) -> Factor {
        let Self { diagonal: mut pivots, mut rows } = self;
        let mut definite = true;
        // Zero for a failed pivot, which is thus kept from spoiling the rows after it.
        let mut inverse_pivots = vec![0.0; pivots.len()];
        for (i, &first) in pattern.first.iter().enumerate() {
            let (earlier, later) = rows.split_at_mut(i);
            let row = &mut later[0];
            for j in first..i {
                let from = first.max(pattern.first[j]);
                row[j - first] -= dot(&row[from - first..j - first], &earlier[j][from - pattern.first[j]..]);
            }
            let diagonal = pivots[i];
            for (entry, inverse) in row.iter_mut().zip(&inverse_pivots[first..]) {
                pivots[i] -= *entry * *entry * inverse;
                *entry *= inverse;
            }
            if pivots[i] > 1e-13 * diagonal.abs() && pivots[i].is_normal() {
                inverse_pivots[i] = 1.0 / pivots[i];
                continue;
            }
            definite = false;
            pivots[i] = pivots[i].abs().max(1e-13 * diagonal.abs());
            if !pivots[i].is_normal() || !all_finite(row) {
                pivots[i] = 0.0;
                row.fill(0.0);
            }
        }
        let rows = rows.into_iter().enumerate().filter(|(_, row)| !row.is_empty()).collect();
        Factor { shear: Shear { order: pattern.order.clone(), rows }, pivots, definite }
    }
}

/// The factors of an [`Envelope`].
pub struct Factor {
    pub shear: Shear,
    /// `D`, with zero where the matrix says nothing of the scale.
    pub pivots: Vec<f64>,
    /// Whether the matrix was positive definite as it stood.
    pub definite: bool,
}

/// The map `x = P' L'^-1 y` for a permutation `P` and a unit lower triangular `L`, which undoes correlations.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shear {
    pub order: Vec<usize>,
    /// The position and entries of each row of `L` that has any.
    rows: Vec<(usize, Vec<f64>)>,
}

impl Shear {
    /// Maps `y`, which is overwritten, to `x`.
    pub fn apply(&self, y: &mut [f64], x: &mut [f64]) {
        for (i, row) in self.rows.iter().rev() {
            axpy(-y[*i], row, &mut y[i - row.len()..*i]);
        }
        self.order.iter().zip(y).for_each(|(&i, y)| x[i] = *y);
    }

    /// Maps `x` back to `y`.
    pub fn invert(&self, x: &[f64], y: &mut [f64]) {
        self.gather(x, y);
        for (i, row) in &self.rows {
            axpy(y[*i], row, &mut y[i - row.len()..*i]);
        }
    }

    /// Turns a gradient in `x` into one in `y`.
    pub fn pull(&self, gradient: &[f64], out: &mut [f64]) {
        self.gather(gradient, out);
        for (i, row) in &self.rows {
            out[*i] -= dot(row, &out[i - row.len()..*i]);
        }
    }

    fn gather(&self, values: &[f64], out: &mut [f64]) {
        out.iter_mut().zip(&self.order).for_each(|(out, &i)| *out = values[i]);
    }
}
