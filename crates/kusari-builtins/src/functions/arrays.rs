//! Functions that reduce, build and look up arrays.

use kusari_expr::Expr;

use super::MOST_ELEMENTS;
use crate::condition::only_if;
use crate::{Condition, Function, Tensor};

pub(super) fn all() -> Vec<Function> {
    let reduction = |name, summary, reduce: fn(Vec<Expr>) -> Expr| {
        Function::new(name, "x, ...", summary, move |args| Ok(Tensor::scalar(reduce(Tensor::flatten(args)))))
    };
    vec![
        Function::new("sum", "x, ...", "The sum of all elements of all arguments.", |args| {
            Ok(Tensor::scalar(args.iter().map(Tensor::sum).sum()))
        }),
        reduction("prod", "The product of all elements.", |items| items.into_iter().product()),
        reduction("max", "The greatest of all elements.", Expr::greatest),
        reduction("min", "The least of all elements.", Expr::least),
        Function::new("mean", "x", "The mean of the elements.", |args| Ok(Tensor::scalar(mean(&args[0])))),
        Function::new("sd", "x", "The standard deviation, with divisor n - 1.", |args| sd(&args[0])),
        Function::new("inprod", "x, y", "The sum of the products of matching elements.", |args| {
            inner_product(&args[0], &args[1])
        })
        .alias(&["inprod2"]),
        Function::elementwise("dsum", "x, ...", "The sum of the arguments, element by element.", |items| {
            items.iter().cloned().sum()
        }),
        Function::new("c", "x, ...", "All elements as one vector.", |args| {
            Ok(Tensor::vector(Tensor::flatten(args)))
        }),
        Function::new("rep", "x, times", "Repeats `x`, or each element by its own count.", |args| {
            repeat(&args[0], &args[1])
        }),
        Function::new("length", "x", "The number of elements.", |args| Ok(counts(&[args[0].items.len()]))),
        Function::new("dim", "x", "The extent of each dimension.", |args| {
            Ok(counts(if args[0].is_scalar() { &[1] } else { &args[0].dims }))
        }),
        Function::new(
            "interp.lin",
            "x, xs, ys",
            "Linear interpolation, constant beyond the increasing `xs`.",
            |args| interpolate(&args[0], &args[1], &args[2]),
        ),
    ]
}

fn counts(counts: &[usize]) -> Tensor {
    Tensor::vector(counts.iter().map(|&count| Expr::constant(count as f64)).collect())
}

fn mean(x: &Tensor) -> Expr {
    x.sum() / x.items.len() as f64
}

fn sd(x: &Tensor) -> Result<Tensor, String> {
    if x.items.len() < 2 {
        return Err("a standard deviation needs at least 2 elements".into());
    }
    let mean = mean(x);
    let squares = x.map(|item| (item - &mean).square()).sum();
    Ok(Tensor::scalar((squares / (x.items.len() - 1) as f64).sqrt()))
}

fn inner_product(x: &Tensor, y: &Tensor) -> Result<Tensor, String> {
    if x.items.len() != y.items.len() {
        let (x, y) = (Tensor::describe(&x.dims), Tensor::describe(&y.dims));
        return Err(format!(
            "the arguments must have as many elements as each other, but they are {x} and {y}"
        ));
    }
    Ok(Tensor::scalar(x.items.iter().zip(&y.items).map(|(x, y)| x * y).sum()))
}

fn repeat(x: &Tensor, times: &Tensor) -> Result<Tensor, String> {
    let are_counts = |times: &Vec<f64>| times.iter().all(|&count| count >= 0.0 && count == count.floor());
    let counts =
        times.constants().filter(are_counts).ok_or("the times must be fixed whole numbers, 0 or more")?;
    if !times.is_scalar() {
        times.expect_dims("times", &[x.items.len()], "first argument")?;
    }
    let run = if times.is_scalar() { x.items.len().max(1) } else { 1 };
    let length = run as f64 * counts.iter().sum::<f64>();
    if !(1.0..=MOST_ELEMENTS as f64).contains(&length) {
        return Err(format!("the result must have from 1 to {MOST_ELEMENTS} elements, not {length}"));
    }
    let runs =
        x.items.chunks(run).zip(counts).flat_map(|(run, count)| std::iter::repeat_n(run, count as usize));
    Ok(Tensor::vector(runs.flatten().cloned().collect()))
}

fn interpolate(x: &Tensor, xs: &Tensor, ys: &Tensor) -> Result<Tensor, String> {
    let knots = xs.expect_vector("second argument")?;
    ys.expect_dims("third argument", &[knots], "second")?;
    if knots == 1 {
        return Ok(x.map(|_| ys.first().clone()));
    }
    let increasing = Condition::all(&Condition::increasing(1, &xs.items).collect::<Vec<_>>());
    if increasing.is_constant(0.0) {
        return Err("the second argument must increase strictly".into());
    }
    Ok(x.map(|x| {
        let segment = 1.0 + xs.items[1..knots - 1].iter().map(|knot| knot.le(x)).sum::<Expr>();
        let ends =
            |of: &Tensor| [0, 1].map(|end| segment.pick(of.items[end..knots - 1 + end].iter().cloned()));
        let ([x0, x1], [y0, y1]) = (ends(xs), ends(ys));
        let share = Expr::constant(1.0).min(Expr::constant(0.0).max((x - &x0) / (x1 - &x0)));
        only_if(&increasing, (1.0 - &share) * y0 + share * y1)
    }))
}
