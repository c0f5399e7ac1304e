//! Posteriors known exactly, each of which a tempting shortcut gets wrong.

use kusari_mcmc::Sampler;

use crate::harness::{data, plan, posterior_means, warmed_chain};

fn check(samplers: &[Sampler], model: &str, given: &str, expected: &[(&str, f64)]) {
    for &sampler in samplers {
        let names: Vec<&str> = expected.iter().map(|(name, _)| *name).collect();
        let means = posterior_means(&plan(model, &data(given), sampler), &names);
        for ((mean, error), (name, exact)) in means.into_iter().zip(expected) {
            assert!(
                (mean - exact).abs() <= 5.0 * error,
                "{sampler:?}: {name} is {mean} +- {error}, not {exact}"
            );
        }
    }
}

/// The mean of `f` under an unnormalised density, by the midpoint rule.
fn by_quadrature(from: f64, to: f64, density: impl Fn(f64) -> f64, f: impl Fn(f64) -> f64) -> f64 {
    let points = (0..200_000).map(|step| from + (to - from) * (f64::from(step) + 0.5) / 200_000.0);
    let (mass, moment) =
        points.fold((0.0, 0.0), |(mass, moment), x| (mass + density(x), moment + density(x) * f(x)));
    moment / mass
}

#[test]
fn conjugate_pairs_hold_under_every_sampler() {
    let model = "k ~ dbin(p, 10)  p ~ dbeta(2, 5)  n ~ dpois(3 * r)  r ~ dgamma(2, 1)  y ~ dnorm(m, 3)  m ~ dnorm(0, 1)";
    check(&Sampler::ALL, model, "k <- 4; n <- 6; y <- 2", &[("p", 6.0 / 17.0), ("r", 2.0), ("m", 1.5)]);
}

#[test]
fn near_conjugate_models_are_not_taken_for_conjugate() {
    let scaled = by_quadrature(0.0, 1.0, |p| p * (1.0 - p) * p.powi(7) * (1.0 - 0.8 * p).powi(3), |p| p);
    let offset = by_quadrature(0.0, 60.0, |r| r * (-r).exp() * (r + 2.0).powi(5) * (-r).exp(), |r| r);
    let model = "k ~ dbin(0.8 * p, 10)  p ~ dbeta(2, 2)  n ~ dpois(r + 2)  r ~ dgamma(2, 1)";
    check(&Sampler::ALL, model, "k <- 7; n <- 5", &[("p", scaled), ("r", offset)]);
}

#[test]
fn a_huge_mean_costs_no_digits() {
    let values: Vec<String> = (0..40).map(|i| (1e9 + f64::from(i % 2 * 2 - 1)).to_string()).collect();
    let model =
        "for (i in 1:40) { y[i] ~ dnorm(mu, tau) }  mu ~ dflat()  tau ~ dgamma(1, 1)  excess <- mu - 1.0E9";
    let given = format!("y <- c({})", values.join(","));
    check(&[Sampler::Auto, Sampler::Gibbs], model, &given, &[("excess", 0.0), ("tau", 20.5 / 21.0)]);
}

#[test]
fn a_tiny_shape_keeps_its_mass_near_zero() {
    // P(x < 1e-100) = (1e-100 * rate)^shape / gamma(shape + 1)
    let below = (2.001e-100f64).powf(0.001) / 0.999_423_772_484_595_5;
    let model = "x ~ dgamma(0.001, 0.001)  k ~ dpois(2 * x)  tiny <- step(1.0E-100 - x)";
    check(&[Sampler::Auto, Sampler::Slice], model, "k <- 0", &[("tiny", below)]);
}

#[test]
fn a_huge_concentration_makes_no_false_mode() {
    // The likelihood is flat from far below the prior's bulk upwards, so the posterior is the prior.
    let model = "for (i in 1:6) { p[i] ~ dbeta(exp(c), exp(c))  y[i] ~ dbin(p[i], 4) }  c ~ dnorm(45, 0.04)";
    check(&[Sampler::Auto], model, "y <- c(2, 1, 3, 2, 2, 1)", &[("c", 45.0)]);
}

#[test]
fn a_member_that_no_data_reach_keeps_its_uniform_prior() {
    let model =
        "for (k in 1:2) { s[k] ~ dunif(0, 4) }  z ~ dcat(c(1, 0))  y ~ dnorm(0, 1 / s[z]^2)  idle <- s[2]";
    check(&[Sampler::Auto, Sampler::Gibbs], model, "y <- 1", &[("idle", 2.0)]);
}

#[test]
fn overlapping_margins_all_hold() {
    let model = "for (i in 1:2) { for (j in 1:2) { n[i, j] ~ dpois(1) } }  corner <- n[1, 1]
                 for (i in 1:2) { rows[i] ~ dsum(n[i, 1], n[i, 2])  columns[i] ~ dsum(n[1, i], n[2, i]) }";
    check(&[Sampler::Auto, Sampler::Gibbs], model, "rows <- c(6, 4); columns <- c(5, 5)", &[("corner", 3.0)]);
}

#[test]
fn a_condition_on_a_count_of_states_is_summed_exactly() {
    // Given p, the count is binomial; only counts of 2 or more survive.
    let kept = |p: f64| (1.0 - p).powi(29) * (1.0 - (1.0 - p).powi(40) - 40.0 * p * (1.0 - p).powi(39));
    let count = by_quadrature(0.0, 1.0, kept, |p| {
        (1.0 - p).powi(29) * 40.0 * p * (1.0 - (1.0 - p).powi(39)) / kept(p)
    });
    let model =
        "for (i in 1:40) { z[i] ~ dbern(p) }  p ~ dbeta(1, 30)  count <- sum(z)  some ~ dinterval(count, 1)";
    check(
        &[Sampler::Auto],
        model,
        "some <- 1",
        &[("p", by_quadrature(0.0, 1.0, kept, |p| p)), ("count", count)],
    );
    assert!(
        plan(model, &data("some <- 1"), Sampler::Auto)
            .explanations()
            .iter()
            .any(|step| step.sampler == "summed out")
    );
}

#[test]
fn a_large_hidden_count_is_summed_in_full() {
    let model = "N ~ dpois(5000)  y ~ dbin(0.1, N)";
    check(&[Sampler::Auto, Sampler::Gibbs], model, "y <- 520", &[("N", 5020.0)]);
}

#[test]
fn a_sum_too_small_for_a_double_is_still_exact() {
    // Either way the last reading has a probability near e^-900, so it tilts `b` by e^(-3 b) and no more.
    let model = "b ~ dnorm(300, 1)  q ~ dbeta(1, 1)  for (i in 1:6) { z[i] ~ dbern(q)
                   for (j in 1:3) { y[i, j] ~ dbern(ilogit(x[i] * b + z[i])) } }";
    let given =
        "x <- c(0, 0, 0, 0, 0, -1); y <- structure(c(1,0,1,0,1,1, 0,0,1,1,1,1, 1,0,0,0,1,1), .Dim = c(6, 3))";
    check(&[Sampler::Auto], model, given, &[("b", 297.0)]);
}

#[test]
fn counts_that_follow_gradients_keep_their_steps() {
    // Thinning makes `y` Poisson with mean 40, and leaves the unseen parts independent Poisson counts. `odd` is
    // 0 or 1 at whole numbers and a sawtooth between them, which would make its mean 1/2.
    let model = "N ~ dpois(400)  M ~ dbin(0.5, N)  y ~ dbin(0.2, M)  lost <- N - M  spread <- (M - 210)^2
                 odd <- lost - 2 * trunc(lost / 2)  one ~ dbern((4 + odd) / 6)";
    let (given, expected) =
        ("y <- 50; one <- 1", [("M", 210.0), ("spread", 160.0), ("lost", 200.0), ("odd", 5.0 / 9.0)]);
    check(&[Sampler::Auto], model, given, &expected);
    let plan = plan(model, &data(given), Sampler::Auto);
    assert_ne!(warmed_chain(&plan, 1).reports(&plan)[0].sampler, "unused");
    assert_eq!(plan.explanations()[0].rule, "relax large counts");
}

#[test]
fn a_category_among_many_is_drawn_exactly() {
    // With the rate integrated out, `k` has the weight (k / (k + 9))^3 (9 / (k + 9))^2.
    let weight = |k: f64| k.powi(3) / (k + 9.0).powi(5);
    let moment = |power| (1..=90).map(|k| weight(f64::from(k)) * f64::from(k).powi(power)).sum::<f64>();
    let model = "k ~ dcat(rep(1, 90))  rate ~ dgamma(2, 9)  y ~ dpois(k * rate)";
    check(&[Sampler::Auto, Sampler::Gibbs], model, "y <- 3", &[("k", moment(1) / moment(0))]);
}

#[test]
fn many_small_counts_move_by_short_steps() {
    // Twice thinned, each count is what was seen plus a Poisson count with mean 4 (1 - 1/2 * 1/2).
    let model = "for (i in 1:40) { N[i] ~ dpois(4)  M[i] ~ dbin(0.5, N[i])  y[i] ~ dbin(0.5, M[i]) }
                 level <- mean(N)  spread <- mean((N - 4)^2)";
    let given = format!("y <- c({})", ["1"; 40].join(","));
    check(&[Sampler::Auto], model, &given, &[("level", 4.0), ("spread", 3.0)]);
    assert!(
        plan(model, &data(&given), Sampler::Auto)
            .explanations()
            .iter()
            .any(|step| step.sampler == "metropolis")
    );
}

#[test]
fn a_known_matrix_times_a_variance_keeps_its_determinant() {
    // The quadratic form is 2, so the precision is Gamma(3 + 2/2, 1 + 2/2).
    let given = "y <- c(1, 2); A <- structure(c(2, 1, 1, 2), .Dim = c(2, 2))";
    for child in [
        "dmnorm(c(0, 0), inverse(A / t))",
        "dmnorm(c(0, 0), t * inverse(A))",
        "dmnorm.vcov(c(0, 0), (1 / t) * A)",
    ] {
        check(
            &[Sampler::Auto, Sampler::Nuts],
            &format!("y ~ {child}  t ~ dgamma(3, 1)"),
            given,
            &[("t", 2.0)],
        );
    }
}
