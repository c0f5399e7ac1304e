//! The Dirichlet distribution.

use kusari_expr::Binary;

use super::categorical::{are_weights, weight_conditions};
use super::prelude::*;

pub(super) struct Dirichlet;

impl Distribution for Dirichlet {
    fn about(&self) -> &About {
        const {
            &About::new(
                "ddirch",
                &["concentrations"],
                "Dirichlet. A fixed concentration of 0 fixes its element at 0.",
            )
            .alias(&["ddirich"])
        }
    }

    fn value_dims(&self, args: &[Tensor]) -> Result<Vec<usize>, String> {
        match args[0].items.len() {
            1 => Err("the concentrations must be a vector of length 2 or more, not a scalar".into()),
            length => Ok(vec![length]),
        }
    }

    fn support(&self, args: &[Tensor]) -> Support {
        Support::Simplex { present: args[0].items.iter().map(is_present).collect() }
    }

    fn parameter_conditions(&self, args: &[Tensor]) -> Vec<Condition> {
        weight_conditions(0, &args[0], &0.0.into())
    }

    fn value_conditions(&self, args: &[Tensor], value: &Tensor) -> Vec<Condition> {
        let mut conditions = self.support(args).conditions(value);
        for (x, alpha) in value.items.iter().zip(&args[0].items).filter(|(x, _)| x.is_known()) {
            // Only a concentration of 1 gives a zero a finite and positive density.
            let admits = if alpha.is_known() { alpha.equals(1.0) } else { 0.0.into() };
            conditions
                .push(Condition::on_value((is_present(alpha) * x.is_zero()).le(admits), "must be positive"));
        }
        conditions
    }

    fn ln_density(&self, args: &[Tensor], value: &Tensor) -> Expr {
        let term = |(x, alpha): (&Expr, &Expr)| {
            let present = is_present(alpha);
            (alpha - &present) * x.ln() - present * alpha.ln_gamma()
        };
        args[0].sum().ln_gamma() + value.items.iter().zip(&args[0].items).map(term).sum::<Expr>()
    }

    fn numerics(&self) -> Numerics<'_> {
        Numerics::Multivariate(self)
    }
}

/// 0 where a concentration is known to be 0, or has a known factor that is.
fn is_present(alpha: &Expr) -> Expr {
    let factor = alpha.as_binary(Binary::Mul).map_or(alpha, |(first, _)| first);
    if factor.is_known() { 1.0 - factor.is_zero() } else { 1.0.into() }
}

impl Multivariate for Dirichlet {
    fn draw(&self, rng: &mut Rng, alphas: &[f64], value: &mut [f64]) -> bool {
        for (x, &alpha) in value.iter_mut().zip(alphas) {
            *x = if alpha > 0.0 { variate::ln_gamma_variate(rng, alpha) } else { f64::NEG_INFINITY };
        }
        let peak = value[heaviest(value)];
        value.iter_mut().for_each(|x| *x = (*x - peak).exp());
        normalise(alphas, value)
    }

    fn centre(&self, alphas: &[f64], value: &mut [f64]) -> bool {
        value.copy_from_slice(alphas);
        normalise(alphas, value)
    }
}

fn normalise(alphas: &[f64], value: &mut [f64]) -> bool {
    let total: f64 = value.iter().sum();
    for (x, &alpha) in value.iter_mut().zip(alphas) {
        *x = if alpha > 0.0 { (*x / total).max(f64::MIN_POSITIVE) } else { 0.0 };
    }
    are_weights(alphas) && total > 0.0
}
