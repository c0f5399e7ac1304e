//! The number type that formulas are written over: a double, or a vector of eight.
//!
//! Everything here is `#[inline(always)]`: a call that is not inlined into the dispatched kernel loses the
//! CPU's vector instructions and is more than ten times slower.

use std::f64::consts::{LN_2, LOG2_E};
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8, u64x8};
use kusari_math::special;

pub(crate) trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    type Condition: Copy;

    /// `value` in the same type as `self`.
    fn like(self, value: f64) -> Self;
    fn less(self, other: Self) -> Self::Condition;
    fn at_most(self, other: Self) -> Self::Condition;
    fn same(self, other: Self) -> Self::Condition;
    fn choose(condition: Self::Condition, yes: Self, no: Self) -> Self;
    /// The language's product, in which zero wins over infinity and NaN. So nothing else may give zero.
    fn times(self, other: Self) -> Self;
    /// The least normal number of the same sign, in place of anything nearer zero.
    fn short_of_zero(self) -> Self;
    /// Applies a function that has no vector form.
    fn each(self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self;
    fn magnitude(self) -> Self;
    fn root(self) -> Self;
    fn round_down(self) -> Self;
    fn exponential(self) -> Self;
    /// The exponential of a number that cannot overflow it.
    fn exponential_of_negative(self) -> Self;
    fn exponential_m1(self) -> Self;
    fn logarithm(self) -> Self;
    #[inline(always)]
    fn logarithm_1p(self) -> Self {
        let sum = self + self.like(1.0);
        let lost = (self - (sum - self.like(1.0))) / sum;
        sum.logarithm() + Self::choose(lost.same(lost), lost, self.like(0.0))
    }
    fn ln_gamma(self) -> Self;
    fn digamma(self) -> Self;
}

impl Real for f64 {
    type Condition = bool;

    #[inline(always)]
    fn like(self, value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn less(self, other: Self) -> bool {
        self < other
    }
    #[inline(always)]
    fn at_most(self, other: Self) -> bool {
        self <= other
    }
    #[inline(always)]
    fn same(self, other: Self) -> bool {
        self == other
    }
    #[inline(always)]
    fn choose(condition: bool, yes: Self, no: Self) -> Self {
        if condition { yes } else { no }
    }
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        let product = self * other;
        if product.abs() >= f64::MIN_POSITIVE {
            return product;
        }
        if self == 0.0 || other == 0.0 { 0.0 } else { product.short_of_zero() }
    }
    #[inline(always)]
    fn short_of_zero(self) -> Self {
        if self.abs() < f64::MIN_POSITIVE { f64::MIN_POSITIVE.copysign(self) } else { self }
    }
    #[inline(always)]
    fn each(self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        f(self, other)
    }
    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }
    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }
    #[inline(always)]
    fn round_down(self) -> Self {
        self.floor()
    }
    #[inline(always)]
    fn exponential(self) -> Self {
        self.exp()
    }
    #[inline(always)]
    fn exponential_of_negative(self) -> Self {
        self.exp()
    }
    #[inline(always)]
    fn exponential_m1(self) -> Self {
        self.exp_m1()
    }
    #[inline(always)]
    fn logarithm(self) -> Self {
        self.ln()
    }
    #[inline(always)]
    fn ln_gamma(self) -> Self {
        if self < 0.0 { f64::NAN } else { special::ln_gamma(self) }
    }
    #[inline(always)]
    fn digamma(self) -> Self {
        special::digamma(self)
    }
}

pub(crate) type Lanes<S> = f64x8<S>;

/// Adding this to a small double leaves its nearest integer in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() & !0xFFFF_FFFF);
const LN_2_LOW: f64 = (LN_2 - LN_2_HIGH) + 2.319_046_813_846_299_6e-17;
/// Below this an exponential counts as zero, which keeps slow subnormal numbers out.
pub(crate) const UNDERFLOW: f64 = -707.0;
/// The asymptotic series of the gamma function are exact to a double from here on.
const STIRLING_FROM: f64 = 10.0;
const TABULATED: usize = 1024;
static LN_GAMMAS: LazyLock<[f64; TABULATED]> =
    LazyLock::new(|| std::array::from_fn(|n| special::ln_gamma(n as f64)));

/// `coefficients[0] + coefficients[1] x + ...`, as even and odd halves that the CPU overlaps.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: Lanes<S>, coefficients: [f64; N]) -> Lanes<S> {
    let square = x * x;
    let (mut even, mut odd) = (x.like(coefficients[N - 2]), x.like(coefficients[N - 1]));
    for pair in (0..N / 2 - 1).rev() {
        even = even.mul_add(square, coefficients[2 * pair]);
        odd = odd.mul_add(square, coefficients[2 * pair + 1]);
    }
    odd.mul_add(x, even)
}

/// `(2^(k-1), e^r - 1)` where `x = k ln 2 + r`; halving the scale lets `k` reach 1024.
#[inline(always)]
fn split_exponential<S: Simd>(x: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    const INVERSE_FACTORIALS: [f64; 12] = {
        let mut terms = [1.0; 12];
        let mut k = 1;
        while k < 12 {
            terms[k] = terms[k - 1] / (k + 1) as f64;
            k += 1;
        }
        terms
    };
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let k = shifted - ROUNDER;
    let r = k.mul_add(-LN_2_LOW, k.mul_add(-LN_2_HIGH, x));
    let bits: u64x8<S> = shifted.bitcast();
    let half_scale: Lanes<S> = ((bits + 1022) << 52).bitcast();
    (half_scale, r * polynomial(r, INVERSE_FACTORIALS))
}

/// `value`, except where `e^x` overflows.
#[inline(always)]
fn overflowed<S: Simd>(x: Lanes<S>, value: Lanes<S>) -> Lanes<S> {
    x.simd_gt(709.782_712_893_384).select(x.like(f64::INFINITY), value)
}

/// `(z, p, p')` where `z = x + 10` and `p = x (x + 1) ... (x + 9)` for small `x`, and `(x, 1, 0)` otherwise.
#[inline(always)]
fn shift_up<S: Simd>(x: Lanes<S>) -> (Lanes<S>, Lanes<S>, Lanes<S>) {
    let (mut product, mut slope) = (x, x.like(1.0));
    for step in 1..STIRLING_FROM as usize {
        let factor = x + step as f64;
        slope = slope.mul_add(factor, product);
        product *= factor;
    }
    let small = x.simd_lt(STIRLING_FROM);
    (small.select(x + STIRLING_FROM, x), small.select(product, x.like(1.0)), small.select(slope, x.like(0.0)))
}

impl<S: Simd> Real for Lanes<S> {
    type Condition = mask64x8<S>;

    #[inline(always)]
    fn like(self, value: f64) -> Self {
        Self::splat(self.token(), value)
    }
    #[inline(always)]
    fn less(self, other: Self) -> Self::Condition {
        self.simd_lt(other)
    }
    #[inline(always)]
    fn at_most(self, other: Self) -> Self::Condition {
        self.simd_le(other)
    }
    #[inline(always)]
    fn same(self, other: Self) -> Self::Condition {
        self.simd_eq(other)
    }
    #[inline(always)]
    fn choose(condition: Self::Condition, yes: Self, no: Self) -> Self {
        condition.select(yes, no)
    }
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        (self.simd_eq(0.0) | other.simd_eq(0.0)).select(self.like(0.0), (self * other).short_of_zero())
    }
    #[inline(always)]
    fn short_of_zero(self) -> Self {
        let least = self.like(f64::MIN_POSITIVE);
        self.abs().simd_lt(least).select(least.copysign(self), self)
    }
    #[inline(always)]
    fn each(self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        let (mut values, others) = (self.to_array(), other.to_array());
        for (value, other) in values.iter_mut().zip(others) {
            *value = f(*value, other);
        }
        Self::load_array(self.token(), values)
    }
    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }
    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }
    #[inline(always)]
    fn round_down(self) -> Self {
        self.floor()
    }
    #[inline(always)]
    fn exponential(self) -> Self {
        overflowed(self, self.exponential_of_negative())
    }
    #[inline(always)]
    fn exponential_of_negative(self) -> Self {
        let (half_scale, excess) = split_exponential(self);
        self.simd_lt(UNDERFLOW).select(self.like(0.0), excess.mul_add(2.0, 2.0) * half_scale)
    }
    #[inline(always)]
    fn exponential_m1(self) -> Self {
        let (half_scale, excess) = split_exponential(self);
        let value = half_scale.mul_add(excess, half_scale - 0.5) * 2.0;
        overflowed(self, self.simd_lt(UNDERFLOW).select(self.like(-1.0), value))
    }
    #[inline(always)]
    fn logarithm(self) -> Self {
        const ODD_RECIPROCALS: [f64; 10] = {
            let mut terms = [0.0; 10];
            let mut k = 0;
            while k < 10 {
                terms[k] = 2.0 / (2 * k + 3) as f64;
                k += 1;
            }
            terms
        };
        const ROOT_HALF: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
        const MANTISSA: u64 = (1 << 52) - 1;
        let tiny = self.simd_lt(f64::MIN_POSITIVE);
        let bits: u64x8<S> = tiny.select(self * 2f64.powi(54), self).bitcast();
        // x = 2^k m with m in [sqrt(1/2), sqrt(2)), and ln m = 2 atanh((m - 1) / (m + 1)).
        let bits = bits + (1f64.to_bits() - ROOT_HALF);
        let m: Self = ((bits & MANTISSA) + ROOT_HALF).bitcast();
        let biased: Self = ((bits >> 52) + ROUNDER.to_bits()).bitcast();
        let k = biased - tiny.select(self.like(ROUNDER + 1077.0), self.like(ROUNDER + 1023.0));
        let s = (m - 1.0) / (m + 1.0);
        let square = s * s;
        let value = k.mul_add(LN_2, s * square.mul_add(polynomial(square, ODD_RECIPROCALS), 2.0));
        let special = self.simd_eq(0.0).select(self.like(f64::NEG_INFINITY), self.like(f64::NAN));
        self.simd_gt(0.0).select(self.simd_lt(f64::INFINITY).select(value, self), special)
    }
    #[inline(always)]
    fn ln_gamma(self) -> Self {
        const SERIES: [f64; 6] =
            [1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0, 1.0 / 1188.0, -691.0 / 360_360.0];
        const HALF_LN_2PI: f64 = 0.918_938_533_204_672_8;
        // Latent counts make most arguments small whole numbers.
        if (self.simd_eq(self.floor()) & self.simd_lt(TABULATED as f64)).all_true() {
            let table = &*LN_GAMMAS;
            return self.each(self, |x, _| if x < 0.0 { f64::NAN } else { table[x as usize % TABULATED] });
        }
        let (z, product, _) = shift_up(self);
        let inverse = self.like(1.0) / z;
        let tail = inverse.mul_add(polynomial(inverse * inverse, SERIES), HALF_LN_2PI - 0.5);
        let value = (z - 0.5).mul_add(z.logarithm() - 1.0, tail) - product.logarithm();
        self.simd_lt(0.0).select(self.like(f64::NAN), value)
    }
    #[inline(always)]
    fn digamma(self) -> Self {
        const SERIES: [f64; 6] =
            [1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0, -691.0 / 32_760.0];
        let (z, product, slope) = shift_up(self);
        let inverse = self.like(1.0) / z;
        let square = inverse * inverse;
        z.logarithm() - inverse * 0.5 - square * polynomial(square, SERIES) - slope / product
    }
}
