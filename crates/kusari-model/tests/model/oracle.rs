//! A deliberately plain evaluator of BUGS text: one node at a time, on numbers, with nothing simplified.

use std::collections::HashMap;
use std::f64::consts::PI;

use kusari_data::Dataset;
use kusari_math::special::{ln_gamma, normal_cdf};
use kusari_syntax::ast::{BoundsKind, Definition, Expr, ExprKind, Program, Reference, Relation, Statement};

pub type Element = (String, Vec<usize>);
type Counters = Vec<(String, f64)>;

/// Column-major numbers; `dims` has no extent of 1.
#[derive(Clone)]
struct Value {
    dims: Vec<usize>,
    items: Vec<f64>,
}

#[derive(Default)]
pub struct Oracle<'a> {
    dims: HashMap<String, Vec<usize>>,
    values: HashMap<Element, f64>,
    /// The `<-` that defines each element.
    formulas: HashMap<Element, (&'a Relation, Counters)>,
    random: Vec<(&'a Relation, Counters)>,
}

/// The joint log density with the unknowns at `point`. Left sides must give every index.
pub fn ln_density(program: &Program, data: &Dataset, point: &[(Element, f64)]) -> f64 {
    let mut oracle = Oracle::default();
    for (name, array) in data.iter() {
        let all: Vec<Vec<usize>> = array.dims.iter().map(|&extent| (1..=extent).collect()).collect();
        let elements = cross(&all).into_iter().map(|indices| (name.to_owned(), indices));
        oracle.values.extend(elements.zip(array.values.iter().copied()).filter(|(_, value)| !value.is_nan()));
        oracle.dims.insert(name.into(), array.dims.clone());
    }
    oracle.unroll(&program.data, &Vec::new());
    oracle.unroll(&program.model, &Vec::new());
    oracle.values.extend(point.iter().cloned());
    oracle.random.clone().iter().map(|(relation, counters)| oracle.term(relation, counters)).sum()
}

fn scalar(value: f64) -> Value {
    Value { dims: Vec::new(), items: vec![value] }
}

fn shaped(dims: impl IntoIterator<Item = usize>, items: Vec<f64>) -> Value {
    Value { dims: dims.into_iter().filter(|&extent| extent != 1).collect(), items }
}

/// Every choice of one index per dimension, the first running fastest.
fn cross(choices: &[Vec<usize>]) -> Vec<Vec<usize>> {
    choices.iter().fold(vec![Vec::new()], |heads, choice| {
        choice.iter().flat_map(|&index| heads.iter().map(move |head| [head, &[index][..]].concat())).collect()
    })
}

impl<'a> Oracle<'a> {
    fn unroll(&mut self, statements: &'a [Statement], counters: &Counters) {
        for statement in statements {
            match statement {
                Statement::For(nest) => {
                    for value in self.eval(&nest.over, counters).items {
                        self.unroll(
                            &nest.body,
                            &[&counters[..], &[(nest.counter.text.clone(), value)]].concat(),
                        );
                    }
                }
                Statement::Relation(relation) => self.declare(relation, counters),
            }
        }
    }

    fn declare(&mut self, relation: &'a Relation, counters: &Counters) {
        let name = &relation.target.name.text;
        self.dims.entry(name.clone()).or_insert_with(|| vec![1; relation.target.indices.len().max(1)]);
        let is_random = matches!(relation.definition, Definition::Stochastic { .. });
        for indices in cross(&self.choices(&relation.target, counters)) {
            let dims = self.dims.get_mut(name).unwrap();
            dims.iter_mut().zip(&indices).for_each(|(extent, &index)| *extent = index.max(*extent));
            self.formulas
                .extend((!is_random).then(|| ((name.clone(), indices), (relation, counters.clone()))));
        }
        self.random.extend(is_random.then(|| (relation, counters.clone())));
    }

    fn choices(&mut self, reference: &Reference, counters: &Counters) -> Vec<Vec<usize>> {
        let dims = self.dims[&reference.name.text].clone();
        let choice = |(dimension, extent)| match reference.indices.get(dimension) {
            Some(Some(index)) => {
                self.eval(index, counters).items.iter().map(|&index| index as usize).collect()
            }
            _ => (1..=extent).collect(),
        };
        dims.into_iter().enumerate().map(choice).collect()
    }

    fn element(&mut self, element: Element) -> f64 {
        if !self.values.contains_key(&element) {
            let (relation, counters) = self.formulas[&element].clone();
            let Definition::Deterministic { link, value } = &relation.definition else { unreachable!() };
            let inverse = |x: f64| match link.as_ref().map(|link| link.text.as_str()) {
                None => x,
                Some("log") => x.exp(),
                Some("logit") => 1.0 / (1.0 + (-x).exp()),
                Some("probit") => normal_cdf(x),
                Some(_) => 1.0 - (-x.exp()).exp(),
            };
            let (node, items) =
                (cross(&self.choices(&relation.target, &counters)), self.eval(value, &counters).items);
            let elements = node.into_iter().map(|indices| (element.0.clone(), indices));
            self.values.extend(elements.zip(items.into_iter().map(inverse)));
        }
        self.values[&element]
    }

    fn read(&mut self, reference: &Reference, counters: &Counters) -> Value {
        let name = &reference.name.text;
        if let Some((_, value)) = counters.iter().rev().find(|(counter, _)| counter == name) {
            return scalar(*value);
        }
        let choices = self.choices(reference, counters);
        let items =
            cross(&choices).into_iter().map(|indices| self.element((name.clone(), indices))).collect();
        shaped(choices.iter().map(Vec::len), items)
    }

    fn eval(&mut self, expr: &Expr, counters: &Counters) -> Value {
        match &expr.kind {
            ExprKind::Number(value) => scalar(*value),
            ExprKind::Reference(reference) => self.read(reference, counters),
            ExprKind::Range(from, to) => {
                let [from, to] = [from, to].map(|end| self.eval(end, counters).items[0] as i32);
                let items: Vec<f64> = (from..=to).map(f64::from).collect();
                shaped([items.len()], items)
            }
            ExprKind::Call { name, args } => {
                call(&name.text, &args.iter().map(|arg| self.eval(arg, counters)).collect::<Vec<_>>())
            }
        }
    }

    fn term(&mut self, relation: &Relation, counters: &Counters) -> f64 {
        let Definition::Stochastic { distribution, args, bounds } = &relation.definition else {
            unreachable!()
        };
        let args: Vec<f64> = args.iter().flat_map(|arg| self.eval(arg, counters).items).collect();
        let value = self.read(&relation.target, counters).items;
        let density = density(&distribution.text, &args, &value);
        let Some(bounds) = bounds else { return density };
        let mut end =
            |end: &Option<Expr>, none| end.as_ref().map_or(none, |end| self.eval(end, counters).items[0]);
        let (lower, upper) = (end(&bounds.lower, f64::NEG_INFINITY), end(&bounds.upper, f64::INFINITY));
        assert!((lower..=upper).contains(&value[0]), "the test's point must be possible");
        match bounds.kind {
            BoundsKind::Truncated => density - mass(&distribution.text, &args, lower, upper).ln(),
            _ => density,
        }
    }
}

fn call(name: &str, args: &[Value]) -> Value {
    let all: Vec<f64> = args.iter().flat_map(|arg| arg.items.clone()).collect();
    let (sum, count) = (all.iter().sum::<f64>(), all.len() as f64);
    match (name, args) {
        ("sum", _) => scalar(sum),
        ("mean", _) => scalar(sum / count),
        ("sd", _) => {
            scalar((all.iter().map(|x| (x - sum / count).powi(2)).sum::<f64>() / (count - 1.0)).sqrt())
        }
        ("prod", _) => scalar(all.iter().product()),
        ("max", _) => scalar(all.into_iter().fold(f64::MIN, f64::max)),
        ("min", _) => scalar(all.into_iter().fold(f64::MAX, f64::min)),
        ("c", _) => shaped([all.len()], all),
        ("rep", [x, times]) => call("c", &vec![x.clone(); times.items[0] as usize]),
        ("inprod", [x, y]) => scalar(x.items.iter().zip(&y.items).map(|(x, y)| x * y).sum()),
        ("t", [x]) => {
            let (rows, columns) = (x.dims[0], x.dims[1]);
            shaped(
                [columns, rows],
                (0..all.len()).map(|at| all[at / columns + at % columns * rows]).collect(),
            )
        }
        ("%*%", [x, y]) => {
            let inner = y.dims[0];
            let (rows, columns) = (x.items.len() / inner, y.items.len() / inner);
            let entry =
                |i: usize, j: usize| (0..inner).map(|k| x.items[i + k * rows] * y.items[k + j * inner]).sum();
            shaped([rows, columns], (0..rows * columns).map(|at| entry(at % rows, at / rows)).collect())
        }
        _ => {
            let longest = args.iter().max_by_key(|arg| arg.items.len()).unwrap();
            let across =
                |at: usize| args.iter().map(|arg| arg.items[at % arg.items.len()]).collect::<Vec<_>>();
            shaped(
                longest.dims.clone(),
                (0..longest.items.len()).map(|at| elementwise(name, &across(at))).collect(),
            )
        }
    }
}

fn elementwise(name: &str, args: &[f64]) -> f64 {
    match (name, args) {
        ("+", [x, y]) => x + y,
        ("-", [x, y]) => x - y,
        ("-", [x]) => -x,
        ("*", [x, y]) => x * y,
        ("/", [x, y]) => x / y,
        ("^" | "pow", [x, y]) => x.powf(*y),
        (">", [x, y]) => f64::from(x > y),
        ("equals" | "==", [x, y]) => f64::from(x == y),
        ("step", [x]) => f64::from(*x >= 0.0),
        ("ifelse", [test, x, y]) => *(if *test != 0.0 { x } else { y }),
        ("abs", [x]) => x.abs(),
        ("exp", [x]) => x.exp(),
        ("log", [x]) => x.ln(),
        ("sqrt", [x]) => x.sqrt(),
        ("sin", [x]) => x.sin(),
        ("ilogit", [x]) => 1.0 / (1.0 + (-x).exp()),
        ("logit", [x]) => (x / (1.0 - x)).ln(),
        _ => panic!("the oracle has no function {name}"),
    }
}

fn density(name: &str, args: &[f64], value: &[f64]) -> f64 {
    let (x, ln_factorial) = (value[0], |n: f64| ln_gamma(n + 1.0));
    match (name, args) {
        ("dnorm", &[mean, tau]) => 0.5 * (tau / (2.0 * PI)).ln() - 0.5 * tau * (x - mean).powi(2),
        ("dlnorm", _) => density("dnorm", args, &[x.ln()]) - x.ln(),
        ("dt", &[mean, tau, k]) => {
            ln_gamma((k + 1.0) / 2.0) - ln_gamma(k / 2.0) + 0.5 * (tau / (k * PI)).ln()
                - (k + 1.0) / 2.0 * (1.0 + tau * (x - mean).powi(2) / k).ln()
        }
        ("ddexp", &[mean, rate]) => (rate / 2.0).ln() - rate * (x - mean).abs(),
        ("dunif", &[lower, upper]) => -(upper - lower).ln(),
        ("dexp", &[rate]) => rate.ln() - rate * x,
        ("dgamma", &[shape, rate]) => shape * rate.ln() - ln_gamma(shape) + (shape - 1.0) * x.ln() - rate * x,
        ("dweib", &[shape, rate]) => (shape * rate * x.powf(shape - 1.0)).ln() - rate * x.powf(shape),
        ("dbeta", _) => density("ddirch", args, &[x, 1.0 - x]),
        ("dbern", &[p]) => (if x == 1.0 { p } else { 1.0 - p }).ln(),
        ("dbin", &[p, n]) => {
            ln_factorial(n) - ln_factorial(x) - ln_factorial(n - x) + x * p.ln() + (n - x) * (1.0 - p).ln()
        }
        ("dpois", &[mean]) => x * mean.ln() - mean - ln_factorial(x),
        ("dnegbin", &[p, r]) => {
            ln_gamma(x + r) - ln_gamma(r) - ln_factorial(x) + r * p.ln() + x * (1.0 - p).ln()
        }
        ("dcat", _) => (args[x as usize - 1] / args.iter().sum::<f64>()).ln(),
        ("ddirch", _) => {
            let terms = args.iter().zip(value).map(|(&a, x)| (a - 1.0) * x.ln() - ln_gamma(a));
            ln_gamma(args.iter().sum()) + terms.sum::<f64>()
        }
        ("dmnorm", &[m1, m2, a, b, _, d]) => {
            let (u, v) = (x - m1, value[1] - m2);
            0.5 * (a * d - b * b).ln() - (2.0 * PI).ln() - 0.5 * (a * u * u + 2.0 * b * u * v + d * v * v)
        }
        _ => panic!("the oracle has no distribution {name}"),
    }
}

fn mass(name: &str, args: &[f64], lower: f64, upper: f64) -> f64 {
    match (name, args) {
        ("dnorm", &[mean, tau]) => {
            normal_cdf((mean - lower) * tau.sqrt()) - normal_cdf((mean - upper) * tau.sqrt())
        }
        ("dexp", &[rate]) => (-rate * lower.max(0.0)).exp() - (-rate * upper).exp(),
        _ => (lower.max(0.0) as u32..=upper as u32).map(|x| density(name, args, &[x.into()]).exp()).sum(),
    }
}
