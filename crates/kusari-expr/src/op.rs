//! The primitive operations: each one's formula, range and derivative.
//!
//! Products, quotients and powers never underflow to zero. Such a zero would win over a factor that has
//! overflowed, and so cancel the very term that rules an absurd point out.

use kusari_math::special;

use crate::real::{Real, UNDERFLOW};
use crate::{Expr, Range};

/// Declares an enum of operations with their formulas, and a macro that runs a body with one operation's
/// formula in scope, so that the choice is made outside a loop over rows.
macro_rules! operations {
    (
        $d:tt $(#[$doc:meta])* $name:ident $parameters:tt, $formulas:ident, $specialise:ident:
        $($(#[$each:meta])* $op:ident = $formula:expr;)*
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[$each])* $op),* }

        #[expect(non_snake_case, reason = "each formula is named after its operation")]
        pub(crate) mod $formulas {
            use super::*;
            $(#[inline(always)] pub(crate) fn $op<R: Real> $parameters -> R { $formula })*
        }

        macro_rules! $specialise {
            ($d op:expr, $d function:ident => $d body:expr) => {
                match $d op { $($crate::$name::$op => { use $crate::op::$formulas::$op as $d function; $d body })* }
            };
        }
        pub(crate) use $specialise;
    };
}

operations!($
    /// A function of one number.
    Unary(x: R), unary, specialise_unary:
    Neg = -x;
    Abs = x.magnitude();
    Square = x.times(x);
    Sqrt = x.root();
    Recip = (x.like(1.0) / x).short_of_zero();
    Floor = x.round_down();
    /// Zero only at minus infinity.
    Exp = R::choose(x.same(x.like(f64::NEG_INFINITY)), x.like(0.0), binary::Max(x.like(UNDERFLOW), x).exponential());
    Expm1 = x.exponential_m1();
    Ln = x.logarithm();
    Ln1p = x.logarithm_1p();
    /// `e^-|x|`
    Decay = (-x.magnitude()).exponential_of_negative();
    /// `ln(1 + e^x)`
    Softplus = binary::Max(x.like(0.0), x) + Decay(x).logarithm_1p();
    Ilogit = binary::Logistic(x, Decay(x));
    LnGamma = x.ln_gamma();
    Digamma = x.digamma();
    Trigamma = x.each(x, |x, _| special::trigamma(x));
    NormalCdf = x.each(x, |x, _| special::normal_cdf(x));
    NormalLnCdf = x.each(x, |x, _| special::normal_ln_cdf(x));
    /// The log of an indicator: 0 where the argument is true, minus infinity elsewhere.
    Require = R::choose(x.same(x.like(0.0)), x.like(f64::NEG_INFINITY), x.like(0.0));
    /// The identity, with no derivative.
    Frozen = x;
);

operations!($
    /// A function of two numbers. Comparisons give 0 or 1.
    Binary(a: R, b: R), binary, specialise_binary:
    Add = a + b;
    Sub = a - b;
    /// A zero factor gives zero, even beside infinity or NaN.
    Mul = a.times(b);
    Div = {
        let quotient = a / b;
        R::choose(a.same(a.like(0.0)), quotient, quotient.short_of_zero())
    };
    Pow = a.each(b, |a, b| if a == 0.0 { a.powf(b) } else { a.powf(b).short_of_zero() });
    /// Gives the second argument when either is NaN.
    Max = R::choose(b.less(a), a, b);
    Min = R::choose(a.less(b), a, b);
    Less = R::choose(a.less(b), a.like(1.0), a.like(0.0));
    AtMost = R::choose(a.at_most(b), a.like(1.0), a.like(0.0));
    Equal = R::choose(a.same(b), a.like(1.0), a.like(0.0));
    /// `ln(e^a + e^b)`, where NaN counts as minus infinity.
    LnAddExp = {
        let impossible = a.like(f64::NEG_INFINITY);
        let peak = Max(a, Max(b, impossible));
        peak + ExpBelow(Min(Max(a, impossible), Max(b, impossible)), peak).logarithm_1p()
    };
    /// `e^(a - b)` for `a <= b`, where NaN gives zero.
    ExpBelow = Max(a - b, a.like(f64::NEG_INFINITY)).exponential_of_negative();
    /// The inverse logit of `a`, given `b = e^-|a|`.
    Logistic = R::choose(a.less(a.like(0.0)), b, a.like(1.0)) / (a.like(1.0) + b);
);

impl Unary {
    #[inline(always)]
    pub(crate) fn apply(self, x: f64) -> f64 {
        specialise_unary!(self, formula => formula(x))
    }

    pub(crate) fn range(self, x: Range) -> Range {
        let apply = |value: f64| self.apply(value);
        match self {
            Self::Neg => x.negated(),
            Self::Abs => x.abs(),
            Self::Square => x.abs().times(x.abs()),
            Self::Recip => x.recip(),
            Self::Floor => x.map(apply).whole(true),
            Self::Sqrt | Self::Ln => x.at_least(0.0).map(apply),
            Self::Ln1p => x.at_least(-1.0).map(apply),
            Self::Exp | Self::Expm1 | Self::Softplus | Self::Ilogit | Self::NormalCdf | Self::NormalLnCdf => {
                x.map(apply)
            }
            Self::Decay => Range::UNIT,
            Self::LnGamma | Self::Digamma | Self::Trigamma => Range::REAL,
            Self::Require => Range::POSITIVE.negated(),
            Self::Frozen => x,
        }
    }

    /// The adjoint of `x`, given that of the result `y`; `None` where the derivative is zero.
    pub(crate) fn adjoint(self, x: &Expr, y: &Expr, adjoint: &Expr) -> Option<Expr> {
        let ln_bell = || -0.5 * x.square() - 0.5 * std::f64::consts::TAU.ln();
        let slope = match self {
            Self::Neg => return Some(-adjoint),
            Self::Abs => return Some(x.gt(0.0).select(adjoint, -adjoint)),
            Self::Square => 2.0 * x,
            Self::Sqrt => 0.5 * y.recip(),
            Self::Recip => -y.square(),
            Self::Exp => y.clone(),
            Self::Expm1 => x.exp(),
            Self::Ln => x.recip(),
            Self::Ln1p => (1.0 + x).recip(),
            Self::Decay => x.gt(0.0).select(-y, y),
            Self::Softplus => x.ilogit(),
            Self::Ilogit => y * (1.0 - y),
            Self::LnGamma => x.unary(Self::Digamma),
            Self::Digamma => x.unary(Self::Trigamma),
            Self::Trigamma => f64::NAN.into(),
            Self::NormalCdf => ln_bell().exp(),
            Self::NormalLnCdf => (ln_bell() - y).exp(),
            Self::Floor | Self::Require | Self::Frozen => return None,
        };
        Some(adjoint.scaled_by(&slope))
    }

    /// Rough nanoseconds for one scalar; a vector lane takes an eighth of it, unless `is_lanewise`.
    pub(crate) fn cost(self) -> f64 {
        match self {
            Self::Neg | Self::Abs | Self::Square | Self::Floor | Self::Require | Self::Frozen => 0.6,
            Self::Sqrt | Self::Recip => 2.0,
            Self::Exp | Self::Expm1 | Self::Decay | Self::Ln | Self::Ln1p | Self::Ilogit => 6.0,
            Self::Softplus => 12.0,
            Self::LnGamma | Self::Digamma | Self::Trigamma | Self::NormalCdf | Self::NormalLnCdf => 20.0,
        }
    }

    pub(crate) fn is_lanewise(self) -> bool {
        matches!(self, Self::Trigamma | Self::NormalCdf | Self::NormalLnCdf)
    }
}

impl Binary {
    #[inline(always)]
    pub(crate) fn apply(self, a: f64, b: f64) -> f64 {
        specialise_binary!(self, formula => formula(a, b))
    }

    pub(crate) fn range(self, a: Range, b: Range) -> Range {
        let whole = a.integer && b.integer;
        let decided =
            |always: bool, never: bool| Range::new(f64::from(always), f64::from(!never)).whole(true);
        match self {
            Self::Add => a.plus(b),
            Self::Sub => a.plus(b.negated()),
            Self::Mul => a.times(b),
            Self::Div if a.is_nonnegative() && b.is_nonnegative() => {
                Range::new((a.lo / b.hi.abs()).max(0.0), a.hi / b.lo.abs())
            }
            Self::Div => Range::REAL,
            Self::Pow if a.is_nonnegative() => Range::POSITIVE.whole(whole && b.is_nonnegative()),
            Self::Pow => Range::REAL.whole(whole && b.is_nonnegative()),
            Self::Max => Range::new(a.lo.max(b.lo), a.hi.max(b.hi)).whole(whole),
            Self::Min => Range::new(a.lo.min(b.lo), a.hi.min(b.hi)).whole(whole),
            Self::Less => decided(a.hi < b.lo, a.lo >= b.hi),
            Self::AtMost => decided(a.hi <= b.lo, a.lo > b.hi),
            Self::Equal => decided(false, a.hi < b.lo || a.lo > b.hi),
            Self::LnAddExp => Range::new(a.lo.max(b.lo), f64::INFINITY),
            Self::ExpBelow | Self::Logistic => Range::UNIT,
        }
    }

    /// The adjoint of argument `which`, given that of the result `y`; `None` where the derivative is zero.
    pub(crate) fn adjoint(self, which: usize, args: &[Expr], y: &Expr, adjoint: &Expr) -> Option<Expr> {
        let (a, b, first) = (&args[0], &args[1], which == 0);
        let routed = |first_wins: Expr| match first {
            true => first_wins.select(adjoint, 0.0),
            false => first_wins.select(0.0, adjoint),
        };
        Some(match self {
            Self::Sub if !first => -adjoint,
            Self::Add | Self::Sub => adjoint.clone(),
            Self::Mul => adjoint.scaled_by(&args[1 - which]),
            Self::Div if first => adjoint.scaled_by(&b.recip()),
            Self::Div => -adjoint.scaled_by(&b.recip()).scaled_by(y),
            Self::Pow if first => adjoint.scaled_by(&(b * a.pow(b - 1.0))),
            Self::Pow => adjoint.scaled_by(&(y * a.ln())),
            Self::Max => routed(b.lt(a)),
            Self::Min => routed(a.lt(b)),
            Self::LnAddExp if first => adjoint.scaled_by(&a.binary(Self::ExpBelow, y)),
            Self::LnAddExp => adjoint.scaled_by(&(1.0 - a.binary(Self::ExpBelow, y))),
            Self::ExpBelow if first => adjoint.scaled_by(y),
            Self::ExpBelow => -adjoint.scaled_by(y),
            Self::Logistic if first => adjoint.scaled_by(&(y * (1.0 - y))),
            Self::Logistic | Self::Less | Self::AtMost | Self::Equal => return None,
        })
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::Equal)
    }

    pub(crate) fn cost(self) -> f64 {
        match self {
            Self::Pow | Self::LnAddExp => 15.0,
            Self::ExpBelow => 6.0,
            Self::Div | Self::Logistic => 2.0,
            _ => 0.8,
        }
    }
}
