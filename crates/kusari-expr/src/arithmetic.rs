//! The notation that formulas are written in. Operators take expressions, references to them and numbers.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::{Binary, Expr, Unary};

macro_rules! operator {
    ($($trait:ident $method:ident),*) => {$(
        impl<T: Into<Expr>> $trait<T> for &Expr {
            type Output = Expr;
            fn $method(self, other: T) -> Expr { self.binary(Binary::$trait, &other.into()) }
        }
        impl<T: Into<Expr>> $trait<T> for Expr {
            type Output = Expr;
            fn $method(self, other: T) -> Expr { (&self).$method(other) }
        }
        impl $trait<&Expr> for f64 {
            type Output = Expr;
            fn $method(self, other: &Expr) -> Expr { Expr::constant(self).$method(other) }
        }
        impl $trait<Expr> for f64 {
            type Output = Expr;
            fn $method(self, other: Expr) -> Expr { self.$method(&other) }
        }
    )*};
}
operator!(Add add, Sub sub, Mul mul, Div div);

impl Neg for &Expr {
    type Output = Expr;
    fn neg(self) -> Expr {
        self.unary(Unary::Neg)
    }
}

impl Neg for Expr {
    type Output = Expr;
    fn neg(self) -> Expr {
        -&self
    }
}

macro_rules! methods {
    ($($method:ident $op:ident),*; $($method2:ident $op2:ident),*) => {
        impl Expr {
            $(pub fn $method(&self) -> Expr { self.unary(Unary::$op) })*
            $(pub fn $method2(&self, other: impl Into<Expr>) -> Expr { self.binary(Binary::$op2, &other.into()) })*
        }
    };
}
methods!(
    abs Abs, square Square, sqrt Sqrt, recip Recip, floor Floor, exp Exp, exp_m1 Expm1, ln Ln, ln_1p Ln1p,
    softplus Softplus, ilogit Ilogit, ln_gamma LnGamma, normal_cdf NormalCdf, normal_ln_cdf NormalLnCdf,
    require Require;
    pow Pow, max Max, min Min, lt Less, le AtMost, equals Equal
);

/// Joins a short list in order, so that running products share their prefixes, and a long one pairwise first,
/// which keeps the tree shallow and a sum accurate.
fn join(items: impl IntoIterator<Item = Expr>, op: Binary, empty: f64) -> Expr {
    let mut items: Vec<Expr> = items.into_iter().collect();
    while items.len() > 48 {
        let join_pair =
            |pair: &[Expr]| pair.get(1).map_or_else(|| pair[0].clone(), |b| pair[0].binary(op, b));
        items = items.chunks(2).map(join_pair).collect();
    }
    items.into_iter().reduce(|joined, item| joined.binary(op, &item)).unwrap_or_else(|| empty.into())
}

impl std::iter::Sum for Expr {
    fn sum<I: Iterator<Item = Expr>>(items: I) -> Expr {
        join(items, Binary::Add, 0.0)
    }
}

impl std::iter::Product for Expr {
    fn product<I: Iterator<Item = Expr>>(items: I) -> Expr {
        join(items, Binary::Mul, 1.0)
    }
}

impl Expr {
    pub fn gt(&self, other: impl Into<Expr>) -> Expr {
        other.into().lt(self)
    }

    pub fn ge(&self, other: impl Into<Expr>) -> Expr {
        other.into().le(self)
    }

    /// 1 where this is zero, and 0 elsewhere.
    pub fn is_zero(&self) -> Expr {
        self.equals(0.0)
    }

    /// Whether a parameter is positive. An unknown that cannot be negative passes: it reaches zero only by
    /// underflow, and a density vanishes there of its own accord.
    pub fn is_positive(&self) -> Expr {
        if !self.is_known() && self.range().is_nonnegative() { 1.0.into() } else { self.gt(0.0) }
    }

    pub fn is_whole(&self) -> Expr {
        if self.range().integer { 1.0.into() } else { self.floor().equals(self) }
    }

    pub fn greatest(items: impl IntoIterator<Item = Expr>) -> Expr {
        join(items, Binary::Max, f64::NEG_INFINITY)
    }

    pub fn least(items: impl IntoIterator<Item = Expr>) -> Expr {
        join(items, Binary::Min, f64::INFINITY)
    }

    /// `ln(1 - e^x)` for `x <= 0`.
    pub fn ln_1m_exp(&self) -> Expr {
        self.lt(-std::f64::consts::LN_2).select((-self.exp()).ln_1p(), (-self.exp_m1()).ln())
    }

    /// `ln(e^a + e^b + ...)`, where a term that is NaN counts as impossible.
    pub fn ln_sum_exp(terms: impl IntoIterator<Item = Expr>) -> Expr {
        let terms: Vec<Expr> =
            terms.into_iter().filter(|term| !term.is_constant(f64::NEG_INFINITY)).collect();
        match terms.as_slice() {
            [] => f64::NEG_INFINITY.into(),
            [only] => only.clone(),
            [a, b] => a.binary(Binary::LnAddExp, b),
            _ => {
                let peak = terms
                    .iter()
                    .fold(f64::MIN.into(), |peak: Expr, term| term.max(peak))
                    .unary(Unary::Frozen);
                terms.iter().map(|term| term.binary(Binary::ExpBelow, &peak)).sum::<Expr>().ln() + peak
            }
        }
    }

    /// The terms, if [`Expr::ln_sum_exp`] made this of several.
    pub fn as_ln_sum_exp(&self) -> Option<Vec<Expr>> {
        if let Some((a, b)) = self.as_binary(Binary::LnAddExp) {
            return Some(vec![a.clone(), b.clone()]);
        }
        let (a, b) = self.as_binary(Binary::Add)?;
        let (ln_sum, peak) = if a.as_unary(Unary::Frozen).is_some() { (b, a) } else { (a, b) };
        let parts = ln_sum.as_unary(Unary::Ln)?.terms(|_| true);
        let term = |(scale, part): &(f64, Expr)| {
            let (term, below) = part.as_binary(Binary::ExpBelow)?;
            (*scale == 1.0 && below == peak).then(|| term.clone())
        };
        parts.iter().map(term).collect()
    }

    /// `ln(a (a + 1) ... (a + n - 1))` for `a = self`, which stays exact as a vague prior lets `a` grow.
    pub fn ln_rising(&self, n: &Expr) -> Expr {
        const STIRLING_FROM: f64 = 1e7;
        let (a, sum) = (self, self + n);
        let stirling = (&sum - 0.5) * (n / a).ln_1p() + n * (a.ln() - 1.0);
        let value = a.gt(STIRLING_FROM).select(stirling, sum.ln_gamma() - a.ln_gamma());
        if a.range().lo > 0.0 { value } else { n.gt(0.0) * value }
    }
}
