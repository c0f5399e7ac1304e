//! However a model is spelt, its rows stay together.

use kusari_expr::{Expr, postorder};
use kusari_model::Model;

use crate::{build, table};

fn likelihood(model: &Model) -> Vec<Expr> {
    model.plates.iter().filter(|plate| !plate.is_latent()).map(|plate| plate.ln_density()).collect()
}

fn logistic(predictor: &str) -> Vec<Expr> {
    let priors = "a ~ dnorm(0, 1); for (j in 1:3) { b[j] ~ dnorm(0, 1); u[j] ~ dnorm(0, 1) }";
    likelihood(&build(
        &format!("{priors}\n{predictor}\nfor (i in 1:N) {{ hit[i] ~ dbern(p[i]) }}"),
        &table(100),
    ))
}

#[test]
fn spellings_of_a_linear_predictor_give_one_plate() {
    let looped = logistic("for (i in 1:N) { logit(p[i]) <- u[g[i]] + inprod(X[i,], b[]) }");
    assert_eq!(looped.len(), 1);
    for spelling in [
        "for (i in 1:N) { logit(p[i]) <- u[g[i]] + X[i,] %*% b }",
        "for (i in 1:N) { logit(p[i]) <- u[g[i]] + sum(b[] * X[i,]) }",
        "for (i in 1:N) { logit(p[i]) <- u[g[i]] + (b[1] * X[i,1] + b[2] * X[i,2] + b[3] * X[i,3]) }",
        "mu <- X %*% b; for (i in 1:N) { logit(p[i]) <- u[g[i]] + mu[i] }",
        "eta[1:N] <- u[g[]] + X[,] %*% b[]; p <- ilogit(eta)",
        "logit(p[1:N]) <- u[g] + b %*% t(X)",
    ] {
        assert_eq!(logistic(spelling), looped, "{spelling}");
    }
}

#[test]
fn long_sums_vectors_and_linear_recursions_do_not_grow_with_their_rows() {
    for relations in [
        "s <- sum(pow(y[] - a * x[], 2)) + inprod(x, exp(a * y)) + sd(a * x); hit[1] ~ dpois(s * s)",
        "m <- pnorm(asin(share) * a, 0, 1); for (i in 1:N) { y[i] ~ dnorm(m[i], 1) }",
        "m <- rep(a * x, g); for (i in 1:N) { y[i] ~ dnorm(m[i], 1) }",
        "m <- c(0, a * x); for (i in 1:N) { y[i] ~ dnorm(m[i], 1) }",
        "for (i in 1:N) { y[i] ~ dnorm(a * inprod(x, g == g[i]) / sum(g == g[i]), 1) }",
        "h[1] <- a; for (t in 2:N) { h[t] <- a * h[t-1] + x[t]; y[t] ~ dnorm(h[t], 1) }",
    ] {
        let size = |rows| {
            let model = build(&format!("a ~ dnorm(0, 1)\n{relations}"), &table(rows));
            postorder(&likelihood(&model), |_| true).len()
        };
        assert_eq!(size(100), size(1000), "{relations}");
    }
}

#[test]
fn a_deep_recursion_needs_no_deep_stack() {
    let relations = "a ~ dnorm(0, 1); h[1] <- a; s <- sum(h)
        for (t in 2:N) { h[t] <- a * sin(h[t-1]); forecast[t] ~ dnorm(h[t], 1) }";
    assert_eq!(build(relations, &table(10_000)).slots(), 10_000);
}

#[test]
fn a_very_long_extreme_grows_with_the_log_of_its_rows() {
    let model = build("a ~ dnorm(0, 1); y[1] ~ dnorm(max(abs(x - a)), 1)", &table(50_000));
    assert!(postorder(&likelihood(&model), |_| true).len() < 200);
}
