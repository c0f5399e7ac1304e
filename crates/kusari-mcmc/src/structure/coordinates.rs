//! Maps unknowns to coordinates that an update can move freely, for every kind of support.

use kusari_builtins::Support;
use kusari_expr::{Expr, Index, Leaf, Output, Plane, substitute};
use kusari_model::{Model, Plate, partition};
use rustc_hash::{FxHashMap, FxHashSet};

use super::centring::Effects;
use crate::draft::element_bounds;

/// The coordinate of a value that has rounded onto its bound, or past it: just inside.
pub(crate) const AT_BOUND: f64 = 36.0;

/// Brings coordinates that were read from the state back from infinity.
pub(crate) fn pull_inside(position: &mut [f64]) {
    position.iter_mut().filter(|u| u.is_infinite()).for_each(|u| *u = u.signum() * AT_BOUND);
}

/// `ln(high - low)`, and minus infinity where they have crossed.
fn ln_gap(low: &Expr, high: &Expr) -> Expr {
    let gap = high - low;
    if gap.range().is_nonnegative() { gap.ln() } else { gap.max(0.0).ln() }
}

/// The items of a plate's nodes as one leaf, so that a long vector is one expression, and the row of each.
fn end_to_end(items: &[&Leaf], rows: usize) -> Option<(Leaf, Index)> {
    let slots = items.iter().flat_map(|item| (0..rows).map(|row| item.slots.at(row) as u32)).collect();
    let of_row = items.iter().flat_map(|_| 0..rows as u32).collect();
    Some((Leaf { slots, ..(*items.first()?).clone() }, of_row))
}

/// Unknowns as expressions of the `Input` plane.
pub(crate) struct Coordinates<'a> {
    model: &'a Model,
    pub dim: usize,
    /// Where the centring weights start in the input: past any coordinate.
    pub weights_from: usize,
    pub effects: Vec<Effects>,
    /// The unknowns, with their values.
    pub columns: Vec<(Leaf, Expr)>,
    places: FxHashMap<u32, (u32, u32)>,
    /// Terms of the log Jacobian, each row with a coordinate that it belongs to.
    pub ln_jacobian: Vec<Output>,
    /// The coordinates as expressions of the state.
    pub inverse: Vec<Output>,
}

impl<'a> Coordinates<'a> {
    /// Room for `dim` coordinates.
    pub fn new(model: &'a Model, dim: usize) -> Self {
        let (effects, columns, ln_jacobian, inverse) = Default::default();
        Self {
            model,
            dim: 0,
            weights_from: dim,
            effects,
            columns,
            places: FxHashMap::default(),
            ln_jacobian,
            inverse,
        }
    }

    pub fn weights(&self) -> usize {
        self.effects.last().map_or(0, |effects| effects.weights.end)
    }

    pub fn total_ln_jacobian(&self) -> Expr {
        self.ln_jacobian.iter().map(|term| term.value.total(term.positions.len())).sum()
    }

    /// The expressions with every mapped unknown replaced.
    pub fn apply(&self, exprs: &[Expr]) -> Vec<Expr> {
        substitute(exprs, |leaf| self.read(leaf))
    }

    fn read(&self, leaf: &Leaf) -> Option<Expr> {
        self.columns.iter().any(|(own, _)| own.family == leaf.family).then_some(())?;
        let places: Vec<Option<&(u32, u32)>> = leaf.slots.iter().map(|slot| self.places.get(slot)).collect();
        let piece = |(column, members): (Option<u32>, Vec<u32>)| {
            let value = match column {
                None => self.model.leaf(leaf.family, leaf.slots.select(&members)),
                Some(column) => {
                    let rows = members
                        .iter()
                        .filter_map(|&member| places[member as usize])
                        .map(|(_, row)| *row)
                        .collect();
                    self.columns[column as usize].1.restrict(&rows)
                }
            };
            value.pool_plainly(&Index::new(members), places.len())
        };
        Some(
            partition(places.len(), |row| places[row].map(|(column, _)| *column))
                .into_iter()
                .map(piece)
                .sum(),
        )
    }

    /// Makes unknowns equal to an expression.
    pub fn define(&mut self, leaf: &Leaf, value: Expr) {
        let column = self.columns.len() as u32;
        self.places.extend((0..).zip(leaf.slots.iter()).map(|(row, &slot)| (slot, (column, row))));
        self.columns.push((leaf.clone(), value));
    }

    /// `rows` new coordinates.
    pub(super) fn fresh(&mut self, rows: usize) -> Index {
        self.dim += rows;
        Index::consecutive(self.dim - rows, rows)
    }

    pub(super) fn note(&mut self, positions: &Index, inverse: Expr, ln_jacobian: Expr) {
        self.inverse.push(Output { value: inverse, positions: positions.clone() });
        self.ln_jacobian.push(Output { value: ln_jacobian, positions: positions.clone() });
    }

    /// Unknowns as their own coordinates, at these positions. The update must keep them in their range.
    pub fn add_plainly(&mut self, leaf: &Leaf, positions: &Index) {
        self.define(
            leaf,
            Expr::state(Leaf {
                plane: Plane::Input,
                slots: positions.clone(),
                family: u32::MAX,
                range: leaf.range,
            }),
        );
        self.note(positions, Expr::state(leaf.clone()), 0.0.into());
    }

    /// The unknowns of a discrete plate as their own coordinates, at the next free positions.
    pub fn add_counts(&mut self, plate: &Plate) {
        for (_, leaf) in plate.unknowns() {
            let positions = self.fresh(leaf.slots.len());
            self.add_plainly(leaf, &positions);
        }
    }

    /// Unknowns between bounds, at these positions.
    pub fn add_bounded(&mut self, leaf: &Leaf, bounds: &(Expr, Expr), positions: &Index) {
        let is_finite = |bound: &Expr, row| bound.known_at(row).is_none_or(f64::is_finite);
        for (ends, rows) in
            partition(positions.len(), |row| (is_finite(&bounds.0, row), is_finite(&bounds.1, row)))
        {
            let rows = Index::new(rows);
            let (positions, leaf) =
                (positions.select(&rows), Leaf { slots: leaf.slots.select(&rows), ..leaf.clone() });
            let (x, u) = (Expr::state(leaf.clone()), Expr::input(positions.clone()));
            let (lower, upper) = (bounds.0.restrict(&rows), bounds.1.restrict(&rows));
            let moved = self.apply(&[lower.clone(), upper.clone()]);
            let (value, inverse, ln_jacobian) = match ends {
                (false, false) => (u, x, 0.0.into()),
                (true, false) => (&moved[0] + u.exp(), ln_gap(&lower, &x), u),
                (false, true) => (&moved[1] - u.exp(), ln_gap(&x, &upper), u),
                (true, true) => {
                    let width = &moved[1] - &moved[0];
                    let ln_jacobian = width.ln() + &u - 2.0 * u.softplus();
                    (&moved[0] + width * u.ilogit(), ln_gap(&lower, &x) - ln_gap(&x, &upper), ln_jacobian)
                }
            };
            self.define(&leaf, value);
            self.note(&positions, inverse, ln_jacobian);
        }
    }

    /// All unknowns of a plate, at the next free positions. Whatever its support reads must be added first.
    pub fn add(&mut self, plate: &Plate) {
        let range = self.model.families[plate.family as usize].range;
        if let Some(bounds) = element_bounds(plate, range) {
            let mut seen = FxHashSet::default();
            let items: Vec<&Leaf> =
                plate.unknowns().map(|(_, leaf)| leaf).filter(|leaf| seen.insert(leaf.slots.key())).collect();
            if let Some((leaf, of_row)) = end_to_end(&items, plate.rows) {
                let positions = self.fresh(of_row.len());
                self.add_bounded(
                    &leaf,
                    &(bounds.0.restrict(&of_row), bounds.1.restrict(&of_row)),
                    &positions,
                );
            }
            return;
        }
        let (Support::Simplex { present } | Support::SumZero { present }) = plate.law.support() else {
            return self.add_positive_definite(plate);
        };
        let pattern = |row| present.iter().map(|flag| flag.known_at(row) != Some(0.0)).collect::<Vec<bool>>();
        for (present, plate) in plate.split_by(pattern) {
            let (members, absent): (Vec<_>, Vec<_>) = plate.unknowns().partition(|(item, _)| present[*item]);
            absent.into_iter().for_each(|(_, leaf)| self.define(leaf, 0.0.into()));
            let members: Vec<&Leaf> = members.into_iter().map(|(_, leaf)| leaf).collect();
            match plate.law.support() {
                _ if members.is_empty() => {}
                Support::Simplex { .. } => self.add_simplex(&members, plate.rows),
                _ => self.add_sum_zero(&members, plate.rows),
            }
        }
    }

    /// Log ratios to the last member.
    fn add_simplex(&mut self, members: &[&Leaf], rows: usize) {
        let ln = |leaf: &Leaf| Expr::state(leaf.clone()).ln();
        let positions: Vec<Index> = (1..members.len()).map(|_| self.fresh(rows)).collect();
        let logits: Vec<Expr> = positions.iter().cloned().map(Expr::input).chain([0.0.into()]).collect();
        let total = match logits.as_slice() {
            // A pair shares one exponential, with its complements too.
            [logit, _] => {
                self.define(members[0], logit.ilogit());
                self.define(members[1], (-logit).ilogit());
                logit.softplus()
            }
            _ => {
                let total = Expr::ln_sum_exp(logits.iter().cloned());
                // Clamping at zero lets interval analysis see that the value is at most 1.
                members
                    .iter()
                    .zip(&logits)
                    .for_each(|(leaf, logit)| self.define(leaf, (logit - &total).min(0.0).exp()));
                total
            }
        };
        let mut ln_jacobian = logits.iter().cloned().sum::<Expr>() - members.len() as f64 * total;
        for (leaf, positions) in members.iter().zip(&positions) {
            self.note(
                positions,
                ln(leaf) - ln(members[members.len() - 1]),
                std::mem::replace(&mut ln_jacobian, 0.0.into()),
            );
        }
    }

    /// An orthonormal basis of the plane, by one reflection.
    fn add_sum_zero(&mut self, members: &[&Leaf], rows: usize) {
        let (n, last) = (members.len() as f64, members[members.len() - 1]);
        let Some((others, of_row)) = end_to_end(&members[..members.len() - 1], rows) else {
            return self.define(last, 0.0.into());
        };
        let positions = self.fresh(of_row.len());
        let sum = Expr::input(positions.clone()).pool_plainly(&of_row, rows);
        let (shift, unshift) =
            (&sum * (n + n.sqrt()).recip(), Expr::state(last.clone()) * (n.sqrt() + 1.0).recip());
        self.define(&others, Expr::input(positions.clone()) - shift.take(&of_row));
        self.note(&positions, Expr::state(others) - unshift.take(&of_row), 0.0.into());
        self.define(last, sum * -n.sqrt().recip());
    }

    /// `X = L L'`, where row `i` of `L` is `exp(u_ii)` times `(u_i1, ..., 1)`, so that rescaling a variable
    /// moves one coordinate.
    fn add_positive_definite(&mut self, plate: &Plate) {
        let (size, items) = (plate.value.items.len().isqrt(), &plate.value.items);
        let (mut free, mut known): (Vec<Vec<Expr>>, Vec<Vec<Expr>>) = (Vec::new(), Vec::new());
        for i in 0..size {
            let mut row: Vec<Expr> = Vec::new();
            for j in 0..=i {
                let other = if j < i { &known[j] } else { &row };
                let rest = &items[i + j * size] - (0..j).map(|k| &row[k] * &other[k]).sum::<Expr>();
                row.push(if j < i { rest / &known[j][j] } else { rest.sqrt() });
            }
            let positions: Vec<Index> = (0..=i).map(|_| self.fresh(plate.rows)).collect();
            let ln_scale = Expr::input(positions[i].clone());
            for j in 0..i {
                self.note(&positions[j], &row[j] / &row[i], 0.0.into());
            }
            self.note(&positions[i], row[i].ln(), (size + 1) as f64 * &ln_scale);
            let ratios = positions[..i].iter().cloned().map(Expr::input).chain([1.0.into()]);
            free.push(ratios.map(|ratio| ratio * ln_scale.exp()).collect());
            known.push(row);
            for j in 0..=i {
                let leaf = items[i + j * size].as_leaf().expect("the node is wholly unknown");
                self.define(leaf, (0..=j).map(|k| &free[i][k] * &free[j][k]).sum());
            }
        }
    }
}
