//! Vector kernels shared by the dense and sparse routines.
//!
//! They are always inlined, so that they take the instruction set of the `vectorised!` block calling them.

use std::sync::LazyLock;

use fearless_simd::{Level, f64x4, prelude::*};

pub(crate) static LEVEL: LazyLock<Level> = LazyLock::new(Level::new);

/// Runs an expression compiled for the best instruction set of this processor.
macro_rules! vectorised {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!(*$crate::kernel::LEVEL, $simd => $body)
    };
}
pub(crate) use vectorised;

pub(crate) const LANES: usize = 4;
/// Columns of a product that are built at once.
const STRIP: usize = 4;
/// Terms of a product that are summed at once: few enough for their columns to stay in the cache.
const DEPTH: usize = 32;

#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let n = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..n].as_chunks::<LANES>(), b[..n].as_chunks::<LANES>());
    let ((a_long, a), (b_long, b)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [f64x4::splat(simd, 0.0); 4];
    for (a, b) in a_long.iter().zip(b_long) {
        for i in 0..4 {
            sums[i] = f64x4::from_slice(simd, &a[i]).mul_add(f64x4::from_slice(simd, &b[i]), sums[i]);
        }
    }
    let mut sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (a, b) in a.iter().zip(b) {
        sum = f64x4::from_slice(simd, a).mul_add(f64x4::from_slice(simd, b), sum);
    }
    a_rest.iter().zip(b_rest).fold(0.0, |sum, (a, b)| sum + a * b) + sum.reduce_sum()
}

#[inline(always)]
pub(crate) fn axpy<S: Simd>(simd: S, alpha: f64, x: &[f64], y: &mut [f64]) {
    // Whole vectors are counted from the end. Successive columns of a triangle then load exactly what the
    // last one stored, which the processor forwards without a stall.
    let n = x.len().min(y.len());
    let ((x_rest, x), (y_rest, y)) = (x[..n].as_rchunks::<LANES>(), y[..n].as_rchunks_mut::<LANES>());
    for (y, x) in y_rest.iter_mut().zip(x_rest) {
        *y += alpha * x;
    }
    for (y, x) in y.iter_mut().zip(x) {
        f64x4::from_slice(simd, x).mul_add(alpha, f64x4::from_slice(simd, y)).store_slice(y);
    }
}

/// A product `A B` of `rows` x `depth` by `depth` x `cols`.
pub(crate) struct Product<'a> {
    pub rows: usize,
    pub depth: usize,
    pub cols: usize,
    pub a: &'a [f64],
    /// The distance between columns of `a`.
    pub a_stride: usize,
    pub right: Right<'a>,
}

/// The right-hand factor of a [`Product`].
#[derive(Clone, Copy)]
pub(crate) enum Right<'a> {
    /// A column-major matrix.
    Matrix(&'a [f64]),
    /// `-diag(inverse_pivots) A'`, the update made by eliminating the columns of `A`. Only the lower triangle
    /// of the result is meaningful.
    Elimination { inverse_pivots: &'a [f64] },
    /// `-A'`, with the same proviso.
    NegatedTranspose,
}

impl Product<'_> {
    /// Adds the product to `c`, whose columns are `c_stride` apart.
    #[inline(always)]
    pub fn add_to<S: Simd>(&self, simd: S, c: &mut [f64], c_stride: usize) {
        let mut packed = [[0.0; STRIP]; DEPTH];
        for first in (0..self.depth).step_by(DEPTH) {
            let packed = &mut packed[..DEPTH.min(self.depth - first)];
            let a = &self.a[first * self.a_stride..];
            for col in (0..self.cols).step_by(STRIP) {
                let width = STRIP.min(self.cols - col);
                self.pack(simd, first, col, width, packed);
                let top = if matches!(self.right, Right::Matrix(_)) { 0 } else { col };
                let strip = Strip { a, a_stride: self.a_stride, packed, width, c_stride };
                strip.add_to(simd, top, self.rows, &mut c[col * c_stride..]);
            }
        }
    }

    /// Copies the right-hand factor's rows from `first` and `width` columns from `col`.
    #[inline(always)]
    fn pack<S: Simd>(&self, simd: S, first: usize, col: usize, width: usize, packed: &mut [[f64; STRIP]]) {
        if let Right::Matrix(b) = self.right {
            for (p, packed) in (first..).zip(packed) {
                *packed = std::array::from_fn(|j| b[p + (col + j.min(width - 1)) * self.depth]);
            }
            return;
        }
        let rows = self.a[first * self.a_stride + col..].chunks(self.a_stride);
        for ((p, packed), row) in (first..).zip(packed).zip(rows) {
            let weight = if let Right::Elimination { inverse_pivots } = self.right {
                -inverse_pivots[p]
            } else {
                -1.0
            };
            // Anything past `width` feeds sums that are thrown away.
            match row.first_chunk::<STRIP>() {
                Some(row) => (f64x4::from_slice(simd, row) * weight).store_slice(packed),
                None => *packed = std::array::from_fn(|j| weight * row[j.min(width - 1)]),
            }
        }
    }
}

/// The product of a few columns of `A` with a packed block of the right-hand factor.
struct Strip<'a> {
    a: &'a [f64],
    a_stride: usize,
    packed: &'a [[f64; STRIP]],
    width: usize,
    c_stride: usize,
}

impl Strip<'_> {
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, top: usize, rows: usize, c: &mut [f64]) {
        if rows - top < LANES {
            for row in top..rows {
                self.add_row(simd, row, c);
            }
            return;
        }
        let odd = (rows - top) % LANES;
        if odd > 0 {
            self.add_tile::<S, 1>(simd, top, odd, c);
        }
        let mut row = top + odd;
        while rows - row >= 2 * LANES {
            self.add_tile::<S, 2>(simd, row, LANES, c);
            row += 2 * LANES;
        }
        if row < rows {
            self.add_tile::<S, 1>(simd, row, LANES, c);
        }
    }

    #[inline(always)]
    fn add_row<S: Simd>(&self, simd: S, row: usize, c: &mut [f64]) {
        let mut sum = f64x4::splat(simd, 0.0);
        for (p, b) in self.packed.iter().enumerate() {
            sum = f64x4::from_slice(simd, b).mul_add(self.a[p * self.a_stride + row], sum);
        }
        for (j, sum) in sum.to_array().into_iter().enumerate().take(self.width) {
            c[j * self.c_stride + row] += sum;
        }
    }

    /// Adds the first `lanes` rows of each of `V` vectors. More than two would not fit in AVX2's registers.
    #[inline(always)]
    fn add_tile<S: Simd, const V: usize>(&self, simd: S, row: usize, lanes: usize, c: &mut [f64]) {
        let zero = f64x4::splat(simd, 0.0);
        let mut sums = [[zero; V]; STRIP];
        for (p, b) in self.packed.iter().enumerate() {
            let column = self.a[p * self.a_stride + row..][..V * LANES].as_chunks::<LANES>().0;
            for v in 0..V {
                let a = f64x4::from_slice(simd, &column[v]);
                for j in 0..STRIP {
                    sums[j][v] = a.mul_add(b[j], sums[j][v]);
                }
            }
        }
        let wanted = f64x4::from_slice(simd, &[0.0, 1.0, 2.0, 3.0]).simd_lt(lanes as f64);
        for (j, sums) in sums.into_iter().enumerate() {
            if j < self.width {
                let column = c[j * self.c_stride + row..][..V * LANES].as_chunks_mut::<LANES>().0;
                for v in 0..V {
                    let sum = if lanes < LANES { wanted.select(sums[v], zero) } else { sums[v] };
                    (f64x4::from_slice(simd, &column[v]) + sum).store_slice(&mut column[v]);
                }
            }
        }
    }
}

/// Whether `pivot` is positive and finite, with a finite inverse.
#[inline(always)]
pub(crate) fn is_valid_pivot(pivot: f64) -> bool {
    (f64::MIN_POSITIVE..=f64::MAX).contains(&pivot)
}

/// Eliminates the `cols` columns of a block of `rows` rows whose top square is symmetric, reading its lower
/// triangle.
///
/// With `inverse_pivots`, fills them in and leaves `L D` of the factorisation `L D L'`. Without, leaves the
/// Cholesky factor. Returns false if the square is not positive definite.
#[inline(always)]
pub(crate) fn eliminate<S: Simd>(
    simd: S,
    rows: usize,
    cols: usize,
    block: &mut [f64],
    mut inverse_pivots: Option<&mut [f64]>,
) -> bool {
    for first in (0..cols).step_by(STRIP) {
        let width = STRIP.min(cols - first);
        let (done, mut strip) = block.split_at_mut(first * rows);
        if first > 0 {
            let right = match &inverse_pivots {
                Some(inverse_pivots) => Right::Elimination { inverse_pivots },
                None => Right::NegatedTranspose,
            };
            Product {
                rows: rows - first,
                depth: first,
                cols: width,
                a: &done[first..],
                a_stride: rows,
                right,
            }
            .add_to(simd, &mut strip[first..], rows);
        }
        for j in first..first + width {
            let column;
            (column, strip) = strip.split_at_mut(rows);
            let pivot = column[j];
            if !is_valid_pivot(pivot) {
                return false;
            }
            let inverse = 1.0 / pivot;
            for (later, i) in (j + 1..first + width).enumerate() {
                axpy(simd, -column[i] * inverse, &column[i..], &mut strip[later * rows + i..]);
            }
            if let Some(inverse_pivots) = &mut inverse_pivots {
                inverse_pivots[j] = inverse;
            } else {
                column[j] = pivot.sqrt();
                crate::vector::scale(1.0 / column[j], &mut column[j + 1..]);
            }
        }
    }
    true
}
