//! The multinomial distribution.

use super::categorical::{are_weights, weight_conditions};
use super::prelude::*;

pub(super) struct Multinomial;

impl Distribution for Multinomial {
    fn about(&self) -> &About {
        const {
            &About::new(
                "dmulti",
                &["weights", "size"],
                "Multinomial: the counts of `size` draws from `dcat(weights)`.",
            )
            .alias(&["dmultinom"])
        }
    }

    fn value_dims(&self, args: &[Tensor]) -> Result<Vec<usize>, String> {
        args[1].expect_scalar("size")?;
        Ok(Tensor::squeeze(&[args[0].items.len()]))
    }

    fn support(&self, args: &[Tensor]) -> Support {
        Support::Counts { total: args[1].first().clone(), most: args[1].first().clone() }
    }

    fn parameter_conditions(&self, args: &[Tensor]) -> Vec<Condition> {
        [weight_conditions(0, &args[0], &args[1].first().is_zero()), Count.conditions(1, &args[1].items)]
            .concat()
    }

    fn ln_density(&self, args: &[Tensor], value: &Tensor) -> Expr {
        let (weights, n) = (&args[0], args[1].first());
        let kernel: Expr = value.items.iter().zip(&weights.items).map(|(x, weight)| x * weight.ln()).sum();
        ln_factorial(n) - value.map(ln_factorial).sum() + kernel - n * weights.sum().ln()
    }

    fn numerics(&self) -> Numerics<'_> {
        Numerics::Multivariate(self)
    }
}

impl Multivariate for Multinomial {
    fn draw(&self, rng: &mut Rng, parameters: &[f64], value: &mut [f64]) -> bool {
        share_out(parameters, value, |weights, n, value| variate::multinomial(rng, n, weights, value))
    }

    fn centre(&self, parameters: &[f64], value: &mut [f64]) -> bool {
        share_out(parameters, value, |weights, n, value| {
            let (total, mut weight_so_far, mut given) = (weights.iter().sum::<f64>(), 0.0, 0.0);
            for (count, weight) in value.iter_mut().zip(weights) {
                weight_so_far += weight;
                *count = (n * (weight_so_far / total)).round() - given;
                given += *count;
            }
        })
    }
}

/// Calls `fill` with valid weights and a positive size. A size of 0 needs no positive weight.
fn share_out(parameters: &[f64], value: &mut [f64], fill: impl FnOnce(&[f64], f64, &mut [f64])) -> bool {
    let (weights, n) = (&parameters[..value.len()], parameters[value.len()]);
    if n == 0.0 {
        value.fill(0.0);
        return NonNegative.contains_all(weights);
    }
    (are_weights(weights) && Count.contains(n)).then(|| fill(weights, n, value)).is_some()
}
