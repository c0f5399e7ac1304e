//! Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry).

use kusari_math::vector::ln_product;

/// Fewer tail weights than this cannot be fitted.
const MIN_TAIL: usize = 5;
/// The shape is shrunk towards 1/2 with the weight of this many draws.
const PRIOR_DRAWS: f64 = 10.0;
/// Adding 1 to terms that are all smaller than this would round too much of them away.
const SMALL_TERM: f64 = 0.01;

/// One observation's log predictive density when it is left out, and the Pareto shape of its weights.
/// The finite `log_likelihood` of each draw is reordered.
pub(super) fn leave_one_out(log_likelihood: &mut [f64], relative_efficiency: f64) -> (f64, f64) {
    let draws = log_likelihood.len() as f64;
    let longest_tail = (draws / 5.0).min(3.0 * (draws / relative_efficiency).sqrt()).ceil() as usize;
    // A draw's weight is the reciprocal of its likelihood, here scaled so that the largest is 1.
    let (candidates, &mut threshold, _) = log_likelihood.select_nth_unstable_by(longest_tail, f64::total_cmp);
    candidates.sort_unstable_by(f64::total_cmp);
    let least = candidates[0];
    let log_cutoff = (least - threshold).max(f64::MIN_POSITIVE.ln());
    let tail_len = candidates.partition_point(|value| least - value > log_cutoff);
    let (tail, body) = log_likelihood.split_at(tail_len);

    let cutoff = log_cutoff.exp();
    let excesses: Vec<_> = tail.iter().rev().map(|value| (least - value).exp() - cutoff).collect();
    let fit = (tail_len >= MIN_TAIL).then(|| Pareto::fit(&excesses)).flatten();
    let mut weights: f64 = body.iter().map(|value| (least - value).exp()).sum();
    // Each weight times its likelihood, in units of exp(least): exactly 1 where nothing is smoothed.
    let mut products = body.len() as f64;
    for (rank, value) in tail.iter().rev().enumerate() {
        let raw = (least - value).exp();
        let smooth = |fit: &Pareto| (cutoff + fit.quantile((rank as f64 + 0.5) / tail_len as f64)).min(1.0);
        let weight = fit.as_ref().map_or(raw, smooth);
        weights += weight;
        products += weight / raw;
    }
    // Equal weights have no tail at all, and are as reliable as weights can be.
    let unfitted = if body.iter().all(|&value| value == least) { 0.0 } else { f64::INFINITY };
    (least + products.ln() - weights.ln(), fit.map_or(unfitted, |fit| fit.shape))
}

/// A generalised Pareto distribution.
struct Pareto {
    shape: f64,
    scale: f64,
}

impl Pareto {
    /// Zhang and Stephens's estimate from ascending excesses: the posterior mean, over a grid, of
    /// θ = −shape / scale under its profile likelihood.
    fn fit(excesses: &[f64]) -> Option<Self> {
        let n = excesses.len() as f64;
        let (quartile, largest) = (excesses[(n / 4.0 + 0.5) as usize - 1], excesses[excesses.len() - 1]);
        let shape_at = |theta: f64| {
            let terms = excesses.iter().map(|excess| -theta * excess);
            match (theta * largest).abs() {
                ..SMALL_TERM => terms.map(f64::ln_1p).sum::<f64>() / n,
                _ => ln_product(terms.map(|term| 1.0 + term)) / n,
            }
        };
        let points = 30 + excesses.len().isqrt();
        let profile = |point: usize| {
            let theta =
                1.0 / largest + (1.0 - (points as f64 / (point as f64 + 0.5)).sqrt()) / (3.0 * quartile);
            let shape = shape_at(theta);
            (theta, n * ((-theta / shape).ln() - shape - 1.0))
        };
        let grid: Vec<_> = (0..points).map(profile).collect();
        let peak = grid.iter().map(|(_, log_likelihood)| *log_likelihood).fold(f64::NEG_INFINITY, f64::max);
        let weighted = grid.iter().map(|(theta, log_likelihood)| (theta, (log_likelihood - peak).exp()));
        let (sum, total) = weighted.fold((0.0, 0.0), |(sum, total), (theta, w)| (sum + theta * w, total + w));
        let theta = sum / total;
        let shape = shape_at(theta);
        let fit = Self { shape: (n * shape + 0.5 * PRIOR_DRAWS) / (n + PRIOR_DRAWS), scale: -shape / theta };
        (fit.shape.is_finite() && fit.scale > 0.0).then_some(fit)
    }

    fn quantile(&self, probability: f64) -> f64 {
        let exponential = -(-probability).ln_1p();
        self.scale
            * if self.shape == 0.0 { exponential } else { (self.shape * exponential).exp_m1() / self.shape }
    }
}
