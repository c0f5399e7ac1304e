//! The operators that work element by element.

use kusari_expr::{Expr, Range};

use crate::Function;
use crate::condition::only_if;

pub(super) fn all() -> Vec<Function> {
    vec![
        Function::binary("+", "Sum.", |x, y| x + y),
        Function::elementwise("-", "[x], y", "Difference, or the negative of `y`.", |items| {
            if let [x, y] = items { x - y } else { -&items[0] }
        }),
        Function::binary("*", "Product. A zero factor gives 0, even beside an infinite one.", |x, y| x * y),
        Function::binary("/", "Quotient.", |x, y| x / y),
        Function::binary("^", "Power. A negative `x` needs a whole `y`.", |x, y| x.pow(y)).alias(&["**"]),
        Function::binary("%%", "Remainder, with the sign of `y`.", remainder),
        Function::binary("<", "1 if `x` is less than `y`, otherwise 0.", |x, y| x.lt(y)),
        Function::binary("<=", "1 if `x` is at most `y`.", |x, y| x.le(y)),
        Function::binary(">", "1 if `x` is greater than `y`.", |x, y| x.gt(y)),
        Function::binary(">=", "1 if `x` is at least `y`.", |x, y| x.ge(y)),
        Function::binary("==", "1 if `x` and `y` are exactly equal.", |x, y| x.equals(y)),
        Function::binary("!=", "1 if `x` and `y` differ.", |x, y| 1.0 - x.equals(y)),
        Function::binary("&&", "1 if neither is 0.", |x, y| truth(x) * truth(y)),
        Function::binary("||", "1 unless both are 0.", |x, y| truth(x).max(truth(y))),
        Function::unary("!", "1 if `x` is 0.", Expr::is_zero),
    ]
}

/// 1 where `x` is not zero.
fn truth(x: &Expr) -> Expr {
    if x.range().union(Range::BINARY) == Range::BINARY { x.clone() } else { 1.0 - x.is_zero() }
}

fn remainder(x: &Expr, y: &Expr) -> Expr {
    let remainder = x - y * (x / y).floor();
    if y.range().lo > 0.0 {
        // The clamp changes no value, but tells the range, which an index needs.
        let most = if x.range().integer && y.range().integer { y - 1.0 } else { y.clone() };
        most.min(Expr::constant(0.0).max(remainder))
    } else {
        only_if(&(1.0 - y.is_zero()), remainder)
    }
}
