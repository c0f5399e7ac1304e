//! The density, distribution and quantile functions that come from the registry of distributions.

use kusari_expr::{Expr, Unary};

use crate::condition::only_if;
use crate::{
    About, Condition, Distribution, DistributionKind, Function, Law, Tensor, distribution, distributions,
    mass,
};

pub(super) fn all() -> Vec<Function> {
    let has_density = |about: &About| {
        matches!(about.kind, DistributionKind::Proper | DistributionKind::Observable)
            && about.name.starts_with('d')
    };
    let families = distributions().iter().filter(|family| has_density(family.about()));
    let incomplete_gamma = distribution("dgamma").map(|gamma| {
        Function::elementwise("gammap", "shape, x", "`pgamma(x, shape, 1)`.", move |items| {
            cdf(gamma, &[items[1].clone(), items[0].clone(), 1.0.into()])
        })
    });
    incomplete_gamma.into_iter().chain(families.flat_map(|family| functions_of(*family))).collect()
}

fn functions_of(family: &'static dyn Distribution) -> Vec<Function> {
    let about = family.about();
    let name = |prefix: &str| format!("{prefix}{}", &about.name[1..]);
    let parameters = |first: &str| format!("{first}, {}", about.parameters.join(", "));
    let summary = |what: &str| format!("The {what} of `{}`.", about.name);
    if !family.takes_scalars() {
        return vec![Function::new(
            name("logdensity."),
            parameters("x"),
            summary("log density"),
            move |args| {
                let law = Law { distribution: family, args: args[1..].to_vec(), bounds: None };
                args[0].expect_dims("first argument", &law.value_dims()?, "parameters")?;
                Ok(Tensor::scalar(ln_density(&law, &args[0])))
            },
        )];
    }
    let elementwise = |prefix, first, what, f: fn(&'static dyn Distribution, &[Expr]) -> Expr| {
        Function::elementwise(name(prefix), parameters(first), summary(what), move |items| f(family, items))
    };
    vec![
        elementwise("logdensity.", "x", "log density", scalar_ln_density),
        elementwise("d", "x", "density", |family, items| scalar_ln_density(family, items).exp()),
        elementwise("p", "x", "distribution function", cdf),
        elementwise("q", "p", "quantile function", mass::quantile),
    ]
}

/// The law whose parameters are all but the first of `items`.
fn law(distribution: &'static dyn Distribution, items: &[Expr]) -> Law {
    Law { distribution, args: items[1..].iter().cloned().map(Tensor::scalar).collect(), bounds: None }
}

fn scalar_ln_density(family: &'static dyn Distribution, items: &[Expr]) -> Expr {
    ln_density(&law(family, items), &Tensor::scalar(items[0].clone()))
}

/// Minus infinity outside the support, and NaN for invalid parameters.
fn ln_density(law: &Law, value: &Tensor) -> Expr {
    let formula = law.distribution.ln_density(&law.args, value);
    let inside = Condition::all(&law.value_conditions(value));
    only_if(&Condition::all(&law.parameter_conditions()), inside.select(formula, f64::NEG_INFINITY))
}

fn cdf(family: &'static dyn Distribution, items: &[Expr]) -> Expr {
    let law = law(family, items);
    let ln_p = mass::ln_mass(family, &law.args, &f64::NEG_INFINITY.into(), &items[0]);
    // The inverse links are worth recognising, since their complements are exact.
    let probit = ln_p.as_unary(Unary::NormalLnCdf).map(Expr::normal_cdf);
    let logit = ln_p.as_unary(Unary::Neg).and_then(|x| x.as_unary(Unary::Softplus)).map(|x| (-x).ilogit());
    only_if(&Condition::all(&law.parameter_conditions()), probit.or(logit).unwrap_or_else(|| ln_p.exp()))
}
