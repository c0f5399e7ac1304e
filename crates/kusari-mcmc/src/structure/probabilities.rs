//! Sums over discrete states are built on the log scale, where nothing underflows. If their terms are a few
//! plain probabilities each, products and sums give the same value with no exponentials and one logarithm.

use kusari_expr::{Binary, Expr, Index, Key, Kind, Unary, postorder, rewrite};
use rustc_hash::FxHashMap;

use crate::draft::Families;

/// A smaller sum may have lost a term to underflow.
const LEAST_SUM: f64 = 1e-200;
/// More probabilities than this in a product would often be smaller still.
const MOST_FACTORS: f64 = 150.0;

/// The exponential of an expression, and how many probabilities each row multiplies together.
#[derive(Clone)]
struct Weight {
    value: Expr,
    factors: Expr,
}

/// The same log density with its sums on the probability scale, except that it is not finite where one of them
/// underflows. Only the logarithms of `moving` unknowns are undone, as the state keeps others more exactly.
pub(crate) fn hasty(ln_density: &Expr, moving: &Families) -> Expr {
    let passes_failure_on = |expr: &Expr| match expr.kind() {
        Kind::Binary(Binary::Add) => expr.as_ln_sum_exp().is_none(),
        Kind::Binary(Binary::Mul) => expr.args().iter().any(Expr::is_known),
        kind => matches!(kind, Kind::Binary(Binary::Sub) | Kind::Total(_) | Kind::Pool(_) | Kind::Take(_)),
    };
    let mut weights = Weights { moving, found: FxHashMap::default() };
    let undo = |expr: &Expr, _: &[Expr]| {
        expr.as_ln_sum_exp()?;
        for node in postorder([expr], |node| !weights.found.contains_key(&node.key())) {
            if !weights.found.contains_key(&node.key()) {
                let weight = weights.find(node).filter(|weight| weight.factors.range().hi <= MOST_FACTORS);
                weights.found.insert(node.key(), weight);
            }
        }
        let sum = weights.of(expr)?.value;
        Some(sum.lt(LEAST_SUM).select(0.0, &sum).ln())
    };
    rewrite(std::slice::from_ref(ln_density), passes_failure_on, undo).remove(0)
}

struct Weights<'a> {
    moving: &'a Families,
    found: FxHashMap<Key, Option<Weight>>,
}

impl Weights<'_> {
    fn of(&self, expr: &Expr) -> Option<Weight> {
        match expr.is_known() {
            true => Some(of_data(expr)),
            false => self.found.get(&expr.key())?.clone(),
        }
    }

    /// Joins weights of which one at a time counts.
    fn any_of(&self, exprs: &[Expr], join: impl FnOnce(Vec<Expr>) -> Expr) -> Option<Weight> {
        let weights: Vec<Weight> = exprs.iter().map(|expr| self.of(expr)).collect::<Option<_>>()?;
        let factors = Expr::greatest(weights.iter().map(|weight| weight.factors.clone()));
        Some(Weight { factors, value: join(weights.into_iter().map(|weight| weight.value).collect()) })
    }

    fn find(&self, expr: &Expr) -> Option<Weight> {
        if let Some(terms) = expr.as_ln_sum_exp() {
            return self.any_of(&terms, |weights| weights.into_iter().sum());
        }
        let args = expr.args();
        let one = |value: Expr| Some(Weight { value, factors: 1.0.into() });
        if let Some(log_odds) = as_bernoulli(expr) {
            return one(log_odds.ilogit());
        }
        match expr.kind() {
            Kind::Unary(Unary::Ln) if self.is_kept(&args[0]) => None,
            Kind::Unary(Unary::Ln) => one(nonnegative(args[0].clone())),
            Kind::Unary(Unary::Ln1p) => one(nonnegative(1.0 + &args[0])),
            Kind::Unary(Unary::Softplus) => one((-&args[0]).ilogit().recip()),
            Kind::Unary(Unary::NormalLnCdf) => one(args[0].normal_cdf()),
            Kind::Unary(Unary::Require) => {
                Some(Weight { value: args[0].select(1.0, 0.0), factors: 0.0.into() })
            }
            Kind::Unary(Unary::Neg) => self.any_of(args, |weights| weights[0].recip()),
            Kind::Binary(op @ (Binary::Add | Binary::Sub)) => {
                let (a, b) = (self.of(&args[0])?, self.of(&args[1])?);
                let value = a.value * if *op == Binary::Add { b.value } else { b.value.recip() };
                Some(Weight { value, factors: a.factors + b.factors })
            }
            Kind::Binary(Binary::Mul) => {
                let (power, base) =
                    if args[0].is_known() { (&args[0], &args[1]) } else { (&args[1], &args[0]) };
                let Weight { value, factors } = self.of(base).filter(|_| power.is_known())?;
                let value = if is_switch(power) { power.select(value, 1.0) } else { expr.exp() };
                Some(Weight { value, factors: factors * power.abs() })
            }
            Kind::Select | Kind::Pick => {
                self.any_of(&args[1..], |options| expr.with_args([vec![args[0].clone()], options].concat()))
            }
            Kind::Take(rows) => self
                .of(&args[0])
                .map(|all| Weight { value: all.value.take(rows), factors: all.factors.take(rows) }),
            Kind::Pool(groups) => Some(pooled(expr, groups, self.of(&args[0])?)),
            _ => None,
        }
    }

    /// Whether the logarithm of this is read from the state.
    fn is_kept(&self, of: &Expr) -> bool {
        let value = of.as_binary(Binary::Sub).map_or(of, |(_, value)| value);
        value.as_leaf().is_some_and(|leaf| !self.moving.contains(&leaf.family))
    }
}

/// On the log scale a negative number counts as impossible.
fn nonnegative(value: Expr) -> Expr {
    if value.range().is_nonnegative() { value } else { value.max(0.0) }
}

fn is_switch(expr: &Expr) -> bool {
    let range = expr.range();
    expr.is_known() && range.integer && range.lo >= 0.0 && range.hi <= 1.0
}

/// The log odds of what was observed, if this is `y x - softplus(x)`.
fn as_bernoulli(expr: &Expr) -> Option<Expr> {
    let (first, second) = expr.as_binary(Binary::Sub)?;
    let x = second.as_unary(Unary::Softplus)?;
    match first.as_binary(Binary::Mul) {
        _ if first == x => Some(x.clone()),
        Some((y, other) | (other, y)) if other == x && is_switch(y) => Some((2.0 * y - 1.0) * x),
        _ => None,
    }
}

fn of_data(ln_values: &Expr) -> Weight {
    const LN_PER_FACTOR: f64 = -2.0;
    let factors = ln_values.gt(f64::NEG_INFINITY) * (ln_values / LN_PER_FACTOR).abs();
    Weight { value: ln_values.exp(), factors }
}

/// The product of each group's rows: its first times its second, and so on.
fn pooled(pool: &Expr, groups: &Index, Weight { value, factors }: Weight) -> Weight {
    let mut members = vec![Vec::new(); pool.rows()];
    (0..).zip(groups.iter()).for_each(|(row, &group)| members[group as usize].push(row));
    let largest = members.iter().map(Vec::len).max().unwrap_or(0);
    let nth = |n: usize| {
        let rows = members.iter().map(|rows| rows.get(n).copied().unwrap_or(0)).collect();
        Expr::data_from_fn(members.len(), |group| f64::from(n < members[group].len()))
            .select(value.take(&rows), 1.0)
    };
    let is_even = largest <= 32 && largest * members.len() <= 3 * groups.len() + members.len();
    let value = if is_even { (0..largest).map(nth).product() } else { pool.exp() };
    Weight { value, factors: factors.pool_plainly(groups, pool.rows()) }
}
