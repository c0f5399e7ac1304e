//! The categorical distribution.

use super::prelude::*;

pub(super) struct Categorical;

impl Distribution for Categorical {
    fn about(&self) -> &About {
        const { &About::new("dcat", &["weights"], "A category from 1, in proportion to the weights.") }
    }

    /// As in JAGS, a table of weights is read as a vector.
    fn value_dims(&self, _: &[Tensor]) -> Result<Vec<usize>, String> {
        Ok(Vec::new())
    }

    fn support(&self, args: &[Tensor]) -> Support {
        Support::categories(args[0].items.len())
    }

    fn parameter_conditions(&self, args: &[Tensor]) -> Vec<Condition> {
        weight_conditions(0, &args[0], &0.0.into())
    }

    fn ln_density(&self, args: &[Tensor], value: &Tensor) -> Expr {
        value.first().pick(args[0].items.iter().cloned()).ln() - args[0].sum().ln()
    }

    fn ln_mass(&self, args: &[Tensor], interval: Interval) -> Option<Expr> {
        let kept =
            args[0].items.iter().zip(1..).map(|(weight, j)| interval.contains(&f64::from(j).into()) * weight);
        Some(kept.sum::<Expr>().ln() - args[0].sum().ln())
    }

    fn numerics(&self) -> Numerics<'_> {
        Numerics::Univariate(self)
    }
}

impl Univariate for Categorical {
    fn span(&self, weights: &[f64]) -> Option<Span> {
        are_weights(weights).then(|| Span::categories(weights.len()))
    }

    fn tails(&self, x: f64, weights: &[f64]) -> Tails {
        category_tails(x, weights)
    }

    fn draw(&self, rng: &mut Rng, weights: &[f64]) -> f64 {
        (variate::categorical(rng, weights) + 1) as f64
    }

    fn centre(&self, weights: &[f64]) -> Option<f64> {
        Some((heaviest(weights) + 1) as f64)
    }
}

/// That no weight is negative and, except where `unused` is 1, that some are positive.
pub(super) fn weight_conditions(parameter: usize, weights: &Tensor, unused: &Expr) -> Vec<Condition> {
    let mut conditions = NonNegative.conditions(parameter, &weights.items);
    let some = (weights.sum() + unused).gt(0.0);
    conditions.push(Condition::on(parameter, some, "must not all be 0").implied_if(!weights.is_known()));
    conditions
}

pub(super) fn are_weights(weights: &[f64]) -> bool {
    NonNegative.contains_all(weights) && Positive.contains(weights.iter().sum())
}
