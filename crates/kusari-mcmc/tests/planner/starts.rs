//! Starting values are found with no help, or the impossible observation is named.

use kusari_mcmc::{Chain, ChainSettings, Sampler};

use crate::harness::{data, draws, plan, recorder, source, try_plan, warmed_chain};

fn settings<'a>(number: u32) -> ChainSettings<'a> {
    ChainSettings { seed: 1, number, warmup: 0, inits: None }
}

#[test]
fn a_possible_point_is_found_through_hidden_constraints() {
    let models = [
        (
            "for (j in 1:3) { y[j] ~ dbin(p, N) }  N ~ dpois(r)  r ~ dgamma(0.001, 0.001)  p ~ dunif(0, 1)",
            "y <- c(310, 295, 350)",
        ),
        (
            "z[1] <- 1  for (t in 2:12) { z[t] ~ dbern(0.3 * z[t - 1])  y[t] ~ dbern(0.5 * z[t]) }",
            "y <- c(NA,0,0,0,0,0,0,0,0,0,0,1)",
        ),
        ("N[1] ~ dpois(5)  for (t in 2:6) { N[t] ~ dbin(0.5, N[t - 1]) }  y ~ dbin(0.5, N[6])", "y <- 40"),
        (
            "for (i in 1:3) { x[i] ~ dnorm(0, 1) }  for (i in 1:2) { y[i] ~ dinterval(x[i + 1] - x[i], 4) }",
            "y <- c(1, 1)",
        ),
        ("top ~ dgamma(2, 1)  for (i in 1:2) { y[i] ~ dunif(0, top) }", "y <- c(3, 250)"),
        ("a ~ dpois(1)  b ~ dbin(0.5, 3)  c ~ dbin(0.5, 2)  y ~ dsum(a, b, c)", "y <- 0"),
        ("b ~ dnorm(0, 1.0E-6)  for (i in 1:2) { y[i] ~ dpois(exp(b * 1.0E5 * i)) }", "y <- c(2, 5)"),
        ("p ~ dnorm(5, 1)  y ~ dbin(p, 4)", "y <- 2"),
        ("t ~ dlnorm(0, 1)  y ~ dround(t * t, 0)", "y <- 900"),
    ];
    for (model, given) in models {
        for sampler in [Sampler::Auto, Sampler::Gibbs] {
            let plan = plan(model, &data(given), sampler);
            (1..=4).for_each(|number| {
                assert!(Chain::new(&plan, settings(number)).is_ok(), "{sampler:?}: {model}")
            });
        }
    }
}

#[test]
fn chains_start_apart() {
    let plan = plan(
        "y ~ dnorm(m, t)  m ~ dnorm(0, 1.0E-6)  t ~ dgamma(0.001, 0.001)",
        &data("y <- 1"),
        Sampler::Slice,
    );
    let start = |number| {
        draws(&mut Chain::new(&plan, settings(number)).unwrap(), &mut recorder(&plan, &["m", "t"]), 1, 0)
            .remove(0)
    };
    assert!(start(1).iter().zip(start(2)).all(|(a, b)| (a - b).abs() > 1e-3));
}

fn complaint(model: &str, given: &str, inits: &str) -> String {
    let start = |plan: kusari_mcmc::Plan| {
        let inits = plan.model().initial_values(&data(inits))?.0;
        Chain::new(&plan, ChainSettings { inits: Some(&inits), ..settings(1) }).map(|_| ())
    };
    try_plan(model, &data(given), Sampler::Auto).and_then(start).unwrap_err().render(&source(model), false)
}

#[test]
fn an_impossible_observation_is_named() {
    let model = "for (i in 1:3) {\n  z[i] ~ dbern(0)\n  y[i] ~ dbern(0.5 * z[i])\n}";
    let message = complaint(model, "y <- c(0, 1, 0)", "");
    assert!(message.contains("[2]") && message.contains("model.bug:"), "{message}");
    let message =
        complaint("top ~ dunif(0, 10)\nfor (i in 1:3) { y[i] ~ dunif(0, top) }", "y <- c(3, 12, 4)", "");
    assert!(
        message.contains("y[2]") && message.contains("12") && message.contains("model.bug:3"),
        "{message}"
    );
}

#[test]
fn a_starting_value_outside_its_prior_is_named() {
    insta::assert_snapshot!(complaint(
        "for (k in 1:2) { p[k] ~ dbeta(1, 1) }\ny ~ dbern(p[2])",
        "y <- 1",
        "p <- c(0.5, 7)"
    ));
}

#[test]
fn an_improper_prior_without_data_is_refused() {
    insta::assert_snapshot!(complaint("m ~ dflat()\ny ~ dnorm(m, 1)", "", ""));
}

#[test]
fn an_improper_posterior_is_refused_or_flagged() {
    let message = complaint("a ~ dflat()\nb ~ dflat()\ny ~ dnorm(0.1 * a + 0.3 * b, 1)", "y <- 1", "");
    assert!(message.contains("`a`, `b` is improper"), "{message}");
    // With two groups the density of the sd falls only as 1 / s.
    let model =
        "s ~ dhalfflat()  m ~ dflat()  for (i in 1:2) { u[i] ~ dnorm(0, s^-2)  y[i] ~ dnorm(m + u[i], 1) }";
    let mut chain = Chain::new(&plan(model, &data("y <- c(1, 2)"), Sampler::Auto), settings(1)).unwrap();
    assert!((0..1000).any(|_| chain.sweep()));
}

#[test]
fn an_unscaled_covariate_gives_no_absurd_start() {
    let plan =
        plan("b ~ dnorm(0, 1.0E-6)  rate <- exp(500 * b)  y ~ dpois(rate)", &data("y <- 3"), Sampler::Auto);
    for number in 1..=20 {
        let start =
            draws(&mut Chain::new(&plan, settings(number)).unwrap(), &mut recorder(&plan, &["rate"]), 1, 0);
        assert!(start[0][0] < 1e3, "{start:?}");
    }
}

#[test]
fn a_point_where_a_truncated_marginal_is_rounding_error_is_no_start() {
    let model =
        "for (i in 1:6) { p[i] ~ dbeta(exp(c), 1) T(, 0.99)  y[i] ~ dbin(p[i], 4) }  c ~ dnorm(0, 0.01)";
    let plan = plan(model, &data("y <- c(2, 1, 3, 2, 2, 1)"), Sampler::Auto);
    let inits = plan.model().initial_values(&data("c <- 40")).unwrap().0;
    let mut chain = Chain::new(&plan, ChainSettings { inits: Some(&inits), ..settings(1) }).unwrap();
    assert!(draws(&mut chain, &mut recorder(&plan, &["c"]), 1, 0)[0][0] < 26.0);
}

#[test]
fn a_population_that_starts_by_exploding_comes_down_to_its_counts() {
    let model = "N[1] ~ dpois(100)  for (t in 2:20) { N[t] ~ dpois(r * N[t - 1]) }  r ~ dunif(0, 4)
                 for (t in 1:20) { y[t] ~ dnorm(N[t], 0.01) }  last <- N[20]";
    let plan = plan(model, &data(&format!("y <- c({})", ["100"; 20].join(","))), Sampler::Auto);
    for seed in 1..=4 {
        let last = draws(&mut warmed_chain(&plan, seed), &mut recorder(&plan, &["last"]), 1, 1)[0][0];
        assert!((last - 100.0).abs() < 50.0, "seed {seed} is at {last}, five sds from the count");
    }
}
