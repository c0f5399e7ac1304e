//! Functions whose results may be observed, and the potential that adds to the log likelihood.

use super::prelude::*;
use crate::functions::steps::round_to;
use crate::support::ceiling;

/// How far from its observed total a sum of real numbers may be.
const SUM_TOLERANCE: f64 = 1.5e-8;

pub(super) enum Observable {
    Interval,
    Round,
    ElementwiseSum,
    Sum,
}

impl Distribution for Observable {
    fn about(&self) -> &About {
        const fn observable(name: &'static str, parameters: &'static [&str], summary: &'static str) -> About {
            About::new(name, parameters, summary).kind(Kind::Observable)
        }
        match self {
            Self::Interval => {
                const {
                    &observable(
                        "dinterval",
                        &["censored value", "cuts"],
                        "The number of increasing cuts that are below the censored value.",
                    )
                }
            }
            Self::Round => {
                const {
                    &observable(
                        "dround",
                        &["exact value", "digits"],
                        "The exact value rounded to so many decimals; halves go to even.",
                    )
                }
            }
            Self::ElementwiseSum => {
                const { &observable("dsum", &["addend", "..."], "The sum of the arguments, element by element.") }
            }
            Self::Sum => {
                const { &observable("sum", &["addends", "..."], "The sum of all elements of all arguments.") }
            }
        }
    }

    fn accepts(&self, arguments: usize) -> bool {
        if matches!(self, Self::Interval | Self::Round) { arguments == 2 } else { arguments >= 1 }
    }

    fn value_dims(&self, args: &[Tensor]) -> Result<Vec<usize>, String> {
        match self {
            Self::Interval => {
                args[0].expect_scalar("censored value").and(args[1].expect_vector("cuts").map(drop))?
            }
            Self::Round => args[0].expect_scalar("exact value").and(args[1].expect_scalar("digits"))?,
            Self::ElementwiseSum => return Tensor::common_dims(args.iter().map(|arg| arg.dims.as_slice())),
            Self::Sum => {}
        }
        Ok(Vec::new())
    }

    fn support(&self, _: &[Tensor]) -> Support {
        Support::Determined
    }

    fn parameter_conditions(&self, args: &[Tensor]) -> Vec<Condition> {
        match self {
            Self::Interval => Condition::increasing(1, &args[1].items).collect(),
            Self::Round => vec![Condition::on(1, args[1].first().is_whole(), "must be a whole number")],
            Self::ElementwiseSum | Self::Sum => Vec::new(),
        }
    }

    fn value_conditions(&self, args: &[Tensor], value: &Tensor) -> Vec<Condition> {
        let (on, x, y) = (Condition::on_value, args[0].first(), value.first());
        match self {
            Self::Interval => {
                let (lower, upper) = cuts_around(&args[1], y);
                let is_count = y.is_whole() * y.ge(0.0) * y.le(args[1].items.len() as f64);
                let above = if lower.is_constant(f64::NEG_INFINITY) { 1.0.into() } else { lower.lt(x) };
                let rule = "must be the number of cuts below the censored value";
                vec![
                    on(is_count, "must be a whole number from 0 to the number of cuts"),
                    on(above, rule),
                    on(x.le(upper), rule),
                ]
            }
            Self::Round => {
                let digits = args[1].first();
                let (lower, upper) = rounding_interval(x, y, digits);
                let rule = "must be the exact value, rounded";
                let on_grid = on(rounds_to(y, y, digits), "must have no more decimals than the digits say");
                // Only a known or whole number can fall on a half.
                if x.is_known() {
                    vec![on_grid, on(rounds_to(x, y, digits), rule)]
                } else {
                    vec![on_grid, on(lower.le(x), rule), on(x.le(upper), rule)]
                }
            }
            Self::ElementwiseSum | Self::Sum => {
                let equation = |(addends, total): (Vec<Expr>, Expr)| {
                    let sum: Expr = addends.into_iter().sum();
                    let is_exact = sum.range().integer && total.range().integer;
                    let holds = if is_exact {
                        sum.equals(total)
                    } else {
                        (sum - &total).abs().le(SUM_TOLERANCE * total.abs().max(1.0))
                    };
                    on(holds, "must be the sum of the arguments")
                };
                self.sums(args, value).into_iter().flatten().map(equation).collect()
            }
        }
    }

    fn ln_density(&self, _: &[Tensor], _: &Tensor) -> Expr {
        0.0.into()
    }

    fn numerics(&self) -> Numerics<'_> {
        Numerics::None
    }

    fn preimage(&self, args: &[Tensor], value: &Tensor) -> Option<(Expr, Expr)> {
        let (x, y) = (args[0].first(), value.first());
        match self {
            Self::Interval => {
                // Bounds are inclusive, but a whole number on a cut belongs to the interval below.
                let (lower, upper) = cuts_around(&args[1], y);
                Some((if x.range().integer { lower.floor() + 1.0 } else { lower }, upper))
            }
            Self::Round => Some(rounding_interval(x, y, args[1].first())),
            Self::ElementwiseSum | Self::Sum => None,
        }
    }

    fn sums(&self, args: &[Tensor], value: &Tensor) -> Option<Vec<(Vec<Expr>, Expr)>> {
        let totals = value.items.iter().cloned().enumerate();
        match self {
            Self::ElementwiseSum => Some(totals.map(|(i, total)| (Tensor::across(args, i), total)).collect()),
            Self::Sum => Some(vec![(Tensor::flatten(args), value.first().clone())]),
            Self::Interval | Self::Round => None,
        }
    }
}

/// The ends of the interval that has `below` cuts under it.
pub(super) fn cuts_around(cuts: &Tensor, below: &Expr) -> (Expr, Expr) {
    let (cuts, position) = (|| cuts.items.iter().cloned(), below + 1.0);
    let lower = position.pick(std::iter::once(f64::NEG_INFINITY.into()).chain(cuts()));
    (lower, position.pick(cuts().chain([f64::INFINITY.into()])))
}

fn unit(digits: &Expr) -> Expr {
    Expr::constant(10.0).pow(-digits)
}

fn rounds_to(x: &Expr, y: &Expr, digits: &Expr) -> Expr {
    (round_to(x, digits) - y).abs().le(1e-6 * unit(digits) + 4.0 * f64::EPSILON * y.abs())
}

/// The least and greatest values of `x` that round to `y`.
fn rounding_interval(x: &Expr, y: &Expr, digits: &Expr) -> (Expr, Expr) {
    let half = 0.5 * unit(digits);
    let (lower, upper) = (y - &half, y + half);
    if !x.range().integer {
        return (lower, upper);
    }
    let (lower, upper) = (ceiling(&lower), upper.floor());
    (&lower + (1.0 - rounds_to(&lower, y, digits)), &upper - (1.0 - rounds_to(&upper, y, digits)))
}

pub(super) struct LogLikelihood;

impl Distribution for LogLikelihood {
    fn about(&self) -> &About {
        const {
            &About::new(
                "dloglik",
                &["log likelihood"],
                "Adds its argument to the log likelihood. The node needs no data.",
            )
            .kind(Kind::Potential)
        }
    }

    fn value_dims(&self, args: &[Tensor]) -> Result<Vec<usize>, String> {
        args[0].expect_scalar("log likelihood").map(|()| Vec::new())
    }

    fn support(&self, _: &[Tensor]) -> Support {
        Support::Determined
    }

    fn parameter_conditions(&self, _: &[Tensor]) -> Vec<Condition> {
        Vec::new()
    }

    fn ln_density(&self, args: &[Tensor], _: &Tensor) -> Expr {
        args[0].first().clone()
    }

    fn numerics(&self) -> Numerics<'_> {
        Numerics::None
    }
}
