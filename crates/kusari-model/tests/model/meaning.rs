//! What indices, loops and declarations mean.

use crate::{build, json, source, try_build};

const DATA: &str =
    r#"{"N": 3, "v": [10, 20, 30, 40], "n": [1, 3, 2], "m": [1, null, 3], "A": [[1, 3, 5], [2, 4, 6]]}"#;

fn check(cases: &[(&str, &[f64])]) {
    for (text, wanted) in cases {
        let model = build(text, &json(DATA));
        let values = model.variable("out").unwrap().known_values().unwrap();
        assert_eq!(
            values.iter().copied().filter(|value| !value.is_nan()).collect::<Vec<_>>(),
            *wanted,
            "{text}"
        );
    }
}

#[test]
fn as_in_jags() {
    check(&[
        ("out[c(1, 2)] <- v[3:4]; out[1:2 + 2] <- v[1:2]", &[30.0, 40.0, 10.0, 20.0]),
        ("out <- A[c(2, 1), c(3, 1)]", &[6.0, 5.0, 2.0, 1.0]),
        ("out <- dim(A[1,])", &[1.0, 3.0]),
        ("var z[5]; model { out <- length(z) }", &[5.0]),
        ("var z[2]; model { for (k in 1:length(z)) { z[k] <- k } out <- z }", &[1.0, 2.0]),
        ("N ~ dpois(rate); rate ~ dexp(1); for (k in 1:N) { out[k] <- k }", &[1.0, 2.0, 3.0]),
        ("m[2] <- 5; out <- m", &[1.0, 5.0, 3.0]),
        ("m[2] <- v[k]; k ~ dcat(n); out[m[1]] <- 7", &[7.0]),
        ("for (N in 1:N) { out[N] <- N[1] }", &[1.0, 2.0, 3.0]),
        ("for (v in 1:2) { out[v] <- length(v) }", &[4.0, 4.0]),
        ("for (k in 3:1) { z[k] <- nothing[k] } out <- 1", &[1.0]),
        ("for (k in 1:3) { out[k] <- sum(v[c(1:(k-1), (k+1):3)]) }", &[50.0, 40.0, 30.0]),
        ("for (k in 1:2) { out[k,1:2] <- c(rep(0, k-1), 7, rep(0, 2-k)) }", &[7.0, 0.0, 0.0, 7.0]),
        ("for (k in 1:2) { for (j in c(1:(k-1), (k+1):2)) { out[k,j] <- v[j] } }", &[10.0, 20.0]),
        ("for (k in 1:2) { for (j in c(k:0, rep(1, k-1))) { out[k] <- v[j] } }", &[10.0]),
        (
            "z <- rep(1:40, 1:40); out <- c(z[c(1, 3, 4, 820)], rep(1:40, 1:40 == 7))",
            &[1.0, 2.0, 3.0, 40.0, 7.0],
        ),
        ("z[1:6] ~ ddirch(A); w[1:6] ~ dmulti(A, 2); k ~ dcat(A); out <- length(w)", &[6.0]),
        ("for (k in 1:3) { out[k,1:n[k]] <- rep(k, n[k]) }", &[1.0, 2.0, 3.0, 2.0, 3.0, 2.0]),
        ("z[1] <- 1; for (k in 2:60) { z[k] <- z[k-1] + 1 } out <- sum(v[1:z[3]])", &[60.0]),
        ("for (j in 1:3) { k[j] ~ dbin(0.5, n[j]) } z <- A[k[1] + 1, 1]; out <- 1", &[1.0]),
        ("k ~ dcat(n[1:2]); z[1] <- 1; z[2] <- 2; z[3] <- z[k]; out <- z[2]", &[2.0]),
        ("data { z[1] <- 4; z[3] <- 1 } model { z[2] <- 9; out <- z }", &[4.0, 9.0, 1.0]),
    ]);
}

#[test]
fn beyond_jags() {
    check(&[
        ("K <- length(m); for (k in 1:K) { m[k] ~ dnorm(0, 1); out[k] <- k }", &[1.0, 2.0, 3.0]),
        ("for (k in 1:3) { out[k] <- 2 * n[k]; out[k] ~ dnorm(u, 1) } u ~ dnorm(0, 1)", &[2.0, 6.0, 4.0]),
        ("for (k in 1:2) { out[k] <- 0; out[k] ~ dpois(u) } u ~ dexp(1)", &[0.0, 0.0]),
        ("平均 <- mean(v); out <- c(平均 %% 7, floor(-0.5), ceiling(0.5), !0)", &[4.0, -1.0, 1.0, 1.0]),
        ("out <- c(rank(v, 3), ranked(n, 3))", &[3.0, 3.0]),
    ]);
}

#[test]
fn observing_a_computed_node_hides_no_double_definition() {
    for text in [
        "tau <- 1; tau ~ dgamma(0.001, 0.001)",
        "x <- N; x ~ dnorm(0, 1)",
        "x <- 0; x ~ dnorm(u, 1); u ~ dnorm(0, 1); N ~ dnorm(x, 1)",
        "z[2] <- 2; for (k in 1:2) { z[k] ~ dpois(u) } u ~ dexp(1); for (k in 1:z[2]) { w[k] <- 1 }",
        "for (k in 1:3) { z[k] <- n[k]; z[k] ~ dnorm(u, 1) } z[4] <- 0; z[4] ~ dnorm(0, 1); u ~ dexp(1)",
        "x <- u; x ~ dnorm(u, 1); u ~ dnorm(0, 1)",
    ] {
        let message = try_build(text, &json(DATA)).err().expect(text).message;
        assert!(message.ends_with("is defined twice"), "{text}: {message}");
    }
}

/// The log density of a model that has no unknowns.
fn ln_density(text: &str) -> f64 {
    let plates = build(text, &json(DATA)).plates;
    plates.iter().map(|plate| plate.ln_density().total(plate.rows).as_constant().unwrap()).sum()
}

#[test]
fn a_count_may_miss_its_whole_number_by_rounding_only() {
    let of_count = |count| format!("data {{ r <- {count} }} model {{ r ~ dbin(0.1, 100) }}");
    assert_ne!(0.07 * 100.0, 7.0);
    assert_eq!(ln_density(&of_count("0.07 * 100")), ln_density(&of_count("7")));
    assert!(try_build(&of_count("7.001"), &json(DATA)).is_err());
}

#[test]
fn only_an_uncensored_value_may_disagree_with_its_cut() {
    let censored = |flag, time| format!("data {{ c <- {flag} }} model {{ c ~ dinterval({time}, 5) }}");
    assert_eq!(ln_density(&censored(0, 9)), 0.0);
    assert!(try_build(&censored(1, 2), &json(DATA)).is_err());
}

#[test]
fn rounded_proportions_are_refused() {
    let text = "data { p <- c(0.2, 0.3, 0.49) } model { p ~ ddirch(n) }";
    assert!(try_build(text, &json(DATA)).err().unwrap().message.ends_with("must sum to 1"));
}

#[test]
fn a_vector_times_a_transposed_vector_is_refused_at_any_length() {
    for text in ["out <- n %*% t(n)", "out <- 1:40 %*% t(1:40)"] {
        let fault = try_build(text, &json(DATA)).err().expect(text);
        assert!(fault.render(&source(text), false).contains("ambiguous"), "{text}");
    }
}
