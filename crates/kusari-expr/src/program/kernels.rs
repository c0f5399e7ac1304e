//! The loops over one chunk of rows.
//!
//! # Safety
//!
//! Every function here trusts its pointers: a [`Rows`] covers the chunk rounded up to whole vectors, and an
//! index stays inside its source or destination. The compiler lays memory out so, and the machine checks the
//! lengths of the state and the output before each run.

use fearless_simd::prelude::*;

use crate::column::LANES;
use crate::index::Run;
use crate::real::{Lanes, Real};

/// The current chunk of an operand. A mask of zero makes every row read the first.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub start: *mut f64,
    pub mask: usize,
}

impl From<*mut f64> for Rows {
    #[inline(always)]
    fn from(start: *mut f64) -> Self {
        Self { start, mask: usize::MAX }
    }
}

impl Rows {
    pub unsafe fn copy_to(self, out: &mut Vec<f64>, len: usize) {
        unsafe {
            match self.mask {
                0 => out.resize(out.len() + len, *self.start),
                _ => out.extend_from_slice(std::slice::from_raw_parts(self.start, len)),
            }
        }
    }

    #[inline(always)]
    pub unsafe fn at(self, row: usize) -> *mut f64 {
        unsafe { self.start.add(row & self.mask) }
    }

    #[inline(always)]
    pub unsafe fn load<S: Simd>(self, simd: S, row: usize) -> Lanes<S> {
        unsafe { load(simd, self.at(row)) }
    }
}

#[inline(always)]
pub(super) unsafe fn load<S: Simd>(simd: S, from: *const f64) -> Lanes<S> {
    Lanes::load_array(simd, unsafe { from.cast::<[f64; LANES]>().read() })
}

#[inline(always)]
pub(super) unsafe fn store<S: Simd>(to: *mut f64, value: Lanes<S>) {
    unsafe { to.cast::<[f64; LANES]>().write(value.to_array()) }
}

/// Stores `$value` for each vector of rows. A macro, since a closure might not be inlined.
macro_rules! fill {
    ($out:expr, $len:expr, |$row:ident| $value:expr) => {{
        let (out, mut $row) = ($out.start, 0);
        while $row < $len {
            $crate::program::kernels::store(out.add($row), $value);
            $row += $crate::column::LANES;
        }
    }};
}
pub(super) use fill;

/// Folds `$value` over the rows with four running results; rows past the end count as `$neutral`.
macro_rules! fold {
    ($simd:expr, $len:expr, $neutral:expr, $op:tt, |$row:ident| $value:expr) => {{
        let neutral = Lanes::splat($simd, $neutral);
        let (mut parts, mut start) = ([neutral; 4], 0);
        while start + 4 * LANES <= $len {
            for (which, part) in parts.iter_mut().enumerate() {
                let $row = start + which * LANES;
                *part $op $value;
            }
            start += 4 * LANES;
        }
        while start < $len {
            let $row = start;
            let lane = Lanes::load_array($simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
            parts[0] $op lane.simd_lt(($len - start) as f64).select($value, neutral);
            start += LANES;
        }
        let [mut a, b, mut c, d] = parts;
        a $op b;
        c $op d;
        a $op c;
        a
    }};
}

#[inline(always)]
pub(super) unsafe fn total<S: Simd>(simd: S, a: Rows, len: usize) -> Lanes<S> {
    unsafe { fold!(simd, len, 0.0, +=, |row| a.load(simd, row)) }
}

#[inline(always)]
pub(super) unsafe fn dot<S: Simd>(simd: S, a: Rows, b: Rows, len: usize) -> Lanes<S> {
    unsafe {
        let quick =
            fold!(simd, len, 0.0, +=, |row| load(simd, a.start.add(row)) * load(simd, b.start.add(row)));
        if quick.is_nan().all_false() {
            return quick;
        }
        fold!(simd, len, 0.0, +=, |row| a.load(simd, row).times(b.load(simd, row)))
    }
}

/// One logarithm of a product of up to 32 terms a lane, where none is so far from 1 that it could overflow.
#[inline(always)]
pub(super) unsafe fn total_ln<S: Simd>(simd: S, a: Rows, len: usize) -> Lanes<S> {
    const LIMIT: f64 = (1u64 << 31) as f64;
    unsafe {
        let product = fold!(simd, len, 1.0, *=, |row| {
            let term = a.load(simd, row);
            (term.simd_gt(1.0 / LIMIT) & term.simd_lt(LIMIT)).select(term, term.like(f64::NAN))
        });
        if product.is_nan().all_false() {
            return product.logarithm();
        }
        fold!(simd, len, 0.0, +=, |row| a.load(simd, row).logarithm())
    }
}

#[inline(always)]
pub(super) unsafe fn linear<S: Simd>(simd: S, terms: &[(f64, Rows)], out: Rows, len: usize) {
    let zero = Lanes::splat(simd, 0.0);
    let (mut check, mut row) = (zero, 0);
    unsafe {
        while row + 4 * LANES <= len {
            let mut sums = [zero; 4];
            for &(scale, x) in terms {
                for (which, sum) in sums.iter_mut().enumerate() {
                    *sum = x.load(simd, row + which * LANES).mul_add(scale, *sum);
                }
            }
            for (which, sum) in sums.into_iter().enumerate() {
                store(out.start.add(row + which * LANES), sum);
            }
            check += (sums[0] + sums[1]) + (sums[2] + sums[3]);
            row += 4 * LANES;
        }
        while row < len {
            let mut sum = zero;
            for &(scale, x) in terms {
                sum = x.load(simd, row).mul_add(scale, sum);
            }
            store(out.start.add(row), sum);
            check += sum;
            row += LANES;
        }
        if check.is_nan().any_true() {
            fill!(out, len, |row| {
                let mut sum = zero;
                for &(scale, x) in terms {
                    sum += x.load(simd, row).times(zero.like(scale));
                }
                sum
            });
        }
    }
}

/// `positions` and `runs` start at the chunk. Lanes past the end repeat the last row.
#[inline(always)]
pub(super) unsafe fn gather<S: Simd>(simd: S, from: *const f64, positions: &[u32], runs: &[Run], out: Rows) {
    let (blocks, rest) = positions.as_chunks::<LANES>();
    unsafe {
        for (which, (block, run)) in blocks.iter().zip(runs).enumerate() {
            let value = match run {
                Run::Same => Lanes::splat(simd, *from.add(block[0] as usize)),
                Run::Consecutive => load(simd, from.add(block[0] as usize)),
                Run::Scattered => Lanes::load_array(simd, block.map(|position| *from.add(position as usize))),
            };
            store(out.start.add(which * LANES), value);
        }
        if !rest.is_empty() {
            let values = std::array::from_fn(|lane| *from.add(rest[lane.min(rest.len() - 1)] as usize));
            store(out.start.add(blocks.len() * LANES), Lanes::load_array(simd, values));
        }
    }
}

#[inline(always)]
pub(super) unsafe fn scatter<S: Simd>(simd: S, a: Rows, positions: &[u32], runs: &[Run], to: *mut f64) {
    let (blocks, rest) = positions.as_chunks::<LANES>();
    unsafe {
        for (which, (block, run)) in blocks.iter().zip(runs).enumerate() {
            let (row, first) = (which * LANES, to.add(block[0] as usize));
            match run {
                Run::Same => *first += a.load(simd, row).reduce_sum(),
                Run::Consecutive => store(first, load(simd, first) + a.load(simd, row)),
                Run::Scattered => {
                    for (lane, &position) in block.iter().enumerate() {
                        *to.add(position as usize) += *a.at(row).add(lane);
                    }
                }
            }
        }
        for (lane, &position) in rest.iter().enumerate() {
            *to.add(position as usize) += *a.at(blocks.len() * LANES + lane);
        }
    }
}
