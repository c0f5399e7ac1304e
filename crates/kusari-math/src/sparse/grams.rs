//! The update made by independent columns whose entries are fixed numbers times one common scalar, as the counts
//! of crossed effects times a residual precision are. Columns with equal pivots are summed in advance.

use std::collections::BTreeMap;

use fearless_simd::{f64x4, prelude::*};

use crate::dense::gram;
use crate::kernel::LANES;

/// Entries that are summed at once.
const TILE: usize = 32;
/// A sum made in advance costs about as much to read as this many columns do to multiply.
const COLUMNS_PER_SUM: usize = 5;
const MOST_NUMBERS: usize = 1 << 24;

/// A value as a sum of scalars, known by their numbers, times fixed coefficients.
pub type Makeup<'a> = &'a [(usize, f64)];

#[derive(Clone, Debug)]
pub(super) struct Grams {
    rows: usize,
    /// One column for each distinct pivot.
    leaders: Vec<usize>,
    /// An entry of the block, and its coefficient, which together give the common scalar.
    sample: (usize, f64),
    /// For each tile of the packed lower triangle and then each pivot, the sum of its columns' outer products.
    tiles: Vec<[f64; TILE]>,
}

impl Grams {
    /// From the makeup of the pivots and of the block below them, if it has this form and the sums would pay.
    pub fn new(pivots: &[Makeup], block: &[Makeup]) -> Option<Self> {
        let rows = block.len() / pivots.len();
        let (at, &[(scalar, coefficient), ..]) =
            block.iter().copied().enumerate().find(|(_, terms)| !terms.is_empty())?
        else {
            return None;
        };
        let fixed = |terms: &Makeup| match terms {
            [] => Some(0.0),
            [(own, coefficient)] if *own == scalar => Some(*coefficient),
            _ => None,
        };
        let block: Vec<f64> = block.iter().map(fixed).collect::<Option<_>>()?;
        let mut classes: BTreeMap<Vec<(usize, u64)>, Vec<usize>> = BTreeMap::new();
        for (column, terms) in pivots.iter().enumerate() {
            classes
                .entry(terms.iter().map(|&(scalar, by)| (scalar, by.to_bits())).collect())
                .or_default()
                .push(column);
        }
        let packed = rows * (rows + 1) / 2;
        (COLUMNS_PER_SUM * classes.len() < pivots.len() && classes.len() * packed < MOST_NUMBERS)
            .then_some(())?;

        let (mut tiles, mut sum) =
            (vec![[0.0; TILE]; packed.div_ceil(TILE) * classes.len()], vec![0.0; rows * rows]);
        for (class, columns) in classes.values().enumerate() {
            let transposed: Vec<f64> = (0..rows)
                .flat_map(|row| columns.iter().map(move |column| column * rows + row))
                .map(|at| block[at])
                .collect();
            gram(columns.len(), rows, &transposed, &mut sum);
            for (k, &entry) in (0..rows).flat_map(|j| &sum[j * rows..][j..rows]).enumerate() {
                tiles[k / TILE * classes.len() + class][k % TILE] = entry;
            }
        }
        Some(Self {
            rows,
            leaders: classes.values().map(|columns| columns[0]).collect(),
            sample: (at, coefficient),
            tiles,
        })
    }

    /// Sets the lower triangle of `update` to that of `-A diag(inverse_pivots) A'`.
    #[inline(always)]
    pub fn eliminate<S: Simd>(&self, simd: S, a: &[f64], inverse_pivots: &[f64], update: &mut [f64]) {
        let (rows, scalar) = (self.rows, a[self.sample.0] / self.sample.1);
        for (tile, out) in self.tiles.chunks_exact(self.leaders.len()).zip(update.chunks_mut(TILE)) {
            let mut sums = [f64x4::splat(simd, 0.0); TILE / LANES];
            for (part, &leader) in tile.iter().zip(&self.leaders) {
                let weight = -scalar * inverse_pivots[leader] * scalar;
                for (sum, part) in sums.iter_mut().zip(part.as_chunks::<LANES>().0) {
                    *sum = f64x4::from_slice(simd, part).mul_add(weight, *sum);
                }
            }
            out.copy_from_slice(&sums.map(|sum| sum.to_array()).as_flattened()[..out.len()]);
        }
        // Unpacking from the last column overwrites nothing that is still to move.
        for j in (1..rows).rev() {
            let start = j * rows - j * (j - 1) / 2;
            update.copy_within(start..start + rows - j, j * rows + j);
        }
    }
}
