//! Functions that jump.

use kusari_expr::Expr;

use crate::condition::only_if;
use crate::support::ceiling;
use crate::{Condition, Function, Tensor};

pub(super) fn all() -> Vec<Function> {
    vec![
        Function::unary("step", "1 if `x` is at least 0, otherwise 0.", |x| x.ge(0.0)),
        Function::binary("equals", "1 if `x` and `y` are within 16 machine epsilons.", |x, y| {
            if x.range().integer && y.range().integer {
                x.equals(y)
            } else {
                (x - y).abs().lt(16.0 * f64::EPSILON)
            }
        }),
        Function::elementwise(
            "ifelse",
            "test, x, y",
            "`x` where `test` is not 0, and `y` elsewhere.",
            |items| items[0].select(&items[1], &items[2]),
        ),
        Function::unary("round", "The nearest whole number; halves go up.", round),
        Function::unary("trunc", "Rounds towards 0.", |x| x.lt(0.0).select(ceiling(x), x.floor())),
        Function::unary("floor", "Rounds down.", Expr::floor),
        Function::unary("ceiling", "Rounds up.", ceiling),
        Function::elementwise(
            "dround",
            "x, digits",
            "Rounds to so many decimals; halves go to even.",
            |items| round_to(&items[0], &items[1]),
        ),
        Function::new(
            "dinterval",
            "x, cuts",
            "The number of increasing `cuts` that are below `x`.",
            |args| {
                args[0].expect_scalar("first argument")?;
                args[1].expect_vector("cuts")?;
                let increasing: Vec<Condition> = Condition::increasing(1, &args[1].items).collect();
                let count = args[1].items.iter().map(|cut| cut.lt(args[0].first())).sum();
                Ok(Tensor::scalar(only_if(&Condition::all(&increasing), count)))
            },
        ),
    ]
}

fn round(x: &Expr) -> Expr {
    if x.range().integer { x.clone() } else { (x + 0.5).floor() }
}

/// Rounds to a number of decimals, halves to even.
pub(crate) fn round_to(x: &Expr, digits: &Expr) -> Expr {
    // Only positive powers of ten are exact.
    let [up, down] = [digits.clone(), -digits].map(|power| Expr::constant(10.0).pow(power.max(0.0)));
    let scaled = x * &up / &down;
    let nearest = round(&scaled);
    let is_odd = 1.0 - (0.5 * &nearest).is_whole();
    (&nearest - (&nearest - scaled).equals(0.5) * is_odd) * down / up
}
