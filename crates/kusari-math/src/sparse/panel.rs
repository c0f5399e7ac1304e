//! Kernels for groups of columns stored as dense blocks.

use fearless_simd::Simd;

use super::grams::Grams;
use crate::kernel::{self, Product, Right, is_valid_pivot};

/// Consecutive columns that share their rows.
///
/// The values are a column-major block with a row for each of `indices`. If the columns are independent, they
/// are instead the pivots followed by a block with only the rows below.
#[derive(Clone, Debug)]
pub(super) struct Panel {
    /// The first column's place in the order of elimination.
    pub first: usize,
    pub width: usize,
    /// The panel's own columns, then the rows below them.
    pub indices: Vec<u32>,
    pub independent: bool,
    pub grams: Option<Grams>,
    /// The position of the first value.
    pub offset: usize,
    pub destinations: Vec<Destination>,
}

/// A later panel that takes the next `width` columns of an update. Its columns are never independent.
#[derive(Clone, Debug)]
pub(super) struct Destination {
    pub offset: usize,
    pub height: usize,
    pub width: usize,
    /// Where in that panel the update's rows lie, from the first of those columns down.
    pub local_rows: Vec<u32>,
}

impl Panel {
    pub fn rows_below(&self) -> &[u32] {
        &self.indices[self.width..]
    }

    /// The distance between the columns of the block.
    fn stride(&self) -> usize {
        if self.independent { self.rows_below().len() } else { self.indices.len() }
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.width * (self.stride() + usize::from(self.independent))
    }

    /// The scratch space that the kernels need.
    pub fn scratch_len(&self) -> usize {
        self.indices.len().max(self.rows_below().len().pow(2))
    }

    /// The position of an entry, given by its places in `indices`.
    pub fn position(&self, column: usize, row: usize) -> usize {
        if self.independent && row < self.width {
            assert_eq!(row, column, "the entry is in the pattern");
            return self.offset + column;
        }
        self.offset + column * self.stride() + row
    }

    /// The place in `indices` of a column's first row below the diagonal, and its values from there down.
    #[inline(always)]
    fn below_diagonal<'a>(&self, column: usize, values: &'a [f64]) -> (usize, &'a [f64]) {
        let top = if self.independent { self.width } else { column + 1 };
        (top, &values[self.offset + column * self.stride()..][top..self.indices.len()])
    }

    #[inline(always)]
    pub fn eliminate<S: Simd>(
        &self,
        simd: S,
        values: &mut [f64],
        inverse_pivots: &mut [f64],
        scratch: &mut [f64],
    ) -> bool {
        let block = &mut values[self.offset..][..self.len()];
        let inverse_pivots = &mut inverse_pivots[self.first..][..self.width];
        let positive = if self.independent {
            inverse_pivots.iter_mut().zip(&*block).for_each(|(inverse, pivot)| *inverse = 1.0 / pivot);
            block[..self.width].iter().all(|&pivot| is_valid_pivot(pivot))
        } else {
            kernel::eliminate(simd, self.indices.len(), self.width, block, Some(inverse_pivots))
        };
        let rows = self.rows_below().len();
        if positive && rows > 0 {
            let update = &mut scratch[..rows * rows];
            let (a, right) = (&block[self.width..], Right::Elimination { inverse_pivots });
            if let Some(grams) = &self.grams {
                grams.eliminate(simd, a, inverse_pivots, update);
            } else {
                update.fill(0.0);
                Product { rows, depth: self.width, cols: rows, a, a_stride: self.stride(), right }
                    .add_to(simd, update, rows);
            }
            self.scatter(update, values);
        }
        positive
    }

    /// Adds the lower triangle of `update` to the later panels.
    #[inline(always)]
    fn scatter(&self, update: &[f64], values: &mut [f64]) {
        let rows = self.rows_below().len();
        let mut diagonal = 0;
        for Destination { offset, height, width, local_rows } in &self.destinations {
            for j in 0..*width {
                let column = &mut values[offset + local_rows[j] as usize * height..][..*height];
                for (&row, change) in local_rows[j..].iter().zip(&update[diagonal..]) {
                    column[row as usize] += change;
                }
                diagonal += rows + 1;
            }
        }
    }

    /// These columns' part in replacing `x` by `(L D)^-1 x`.
    #[inline(always)]
    pub fn forward<S: Simd>(
        &self,
        simd: S,
        values: &[f64],
        inverse_pivots: &[f64],
        x: &mut [f64],
        scratch: &mut [f64],
    ) {
        let local = self.gather(x, scratch);
        for (j, inverse) in inverse_pivots[self.first..][..self.width].iter().enumerate() {
            let (top, column) = self.below_diagonal(j, values);
            local[j] *= inverse;
            kernel::axpy(simd, -local[j], column, &mut local[top..]);
        }
        self.indices.iter().zip(local).for_each(|(&i, local)| x[i as usize] = *local);
    }

    /// These columns' part in replacing `x` by `L'^-1 x`.
    #[inline(always)]
    pub fn backward<S: Simd>(
        &self,
        simd: S,
        values: &[f64],
        inverse_pivots: &[f64],
        x: &mut [f64],
        scratch: &mut [f64],
    ) {
        let local = self.gather(x, scratch);
        for (j, inverse) in inverse_pivots[self.first..][..self.width].iter().enumerate().rev() {
            let (top, column) = self.below_diagonal(j, values);
            local[j] -= inverse * kernel::dot(simd, column, &local[top..]);
            x[self.indices[j] as usize] = local[j];
        }
    }

    #[inline(always)]
    fn gather<'a>(&self, x: &[f64], scratch: &'a mut [f64]) -> &'a mut [f64] {
        let local = &mut scratch[..self.indices.len()];
        local.iter_mut().zip(&self.indices).for_each(|(local, &i)| *local = x[i as usize]);
        local
    }
}
