//! The wording of errors, warnings and advice.

use insta::assert_snapshot;
use kusari_model::check;

use crate::{build, json, program, source, try_build};

const DATA: &str = r#"{"N": 3, "y": [1.5, 0, 7], "se": [1, 2, -0.5], "n": [4, 4, 4], "plot": [1, 2, 23],
    "depth": [1, null, 3], "A": [[1, 3, 5], [2, 4, 6]]}"#;

fn errors(texts: &[&str]) -> String {
    let error = |text: &&str| try_build(text, &json(DATA)).err().expect(text).render(&source(text), false);
    texts.iter().map(error).collect::<Vec<_>>().join("\n\n")
}

fn remarks(text: &str) -> String {
    check(&program(text))
        .iter()
        .map(|remark| remark.render(&source(text), false))
        .collect::<Vec<_>>()
        .join("\n\n")
}

#[test]
fn names() {
    assert_snapshot!(errors(&[
        "x <- 2 * Depth[1]",
        "for (i in 1:rows) { y[i] ~ dnorm(0, 1) }",
        "for (i in 1:N) { y[i] ~ dnorm(0, 1) }\nx[i] <- 1",
        "for (plot in 1:N) { x[plot] <- plot[2] }",
        "for (i in 1:N) { Y[i] ~ dnorm(0, 1) }",
    ]));
}

#[test]
fn indices_and_shapes() {
    assert_snapshot!(errors(&[
        "for (i in 1:N) { y[i] ~ dnorm(a[plot[i]], 1) }\nfor (g in 1:3) { a[g] ~ dnorm(0, 1) }",
        "for (i in 1:N) {\n  k[i] <- plot[i] - 1\n  x[i] <- se[k[i]]\n}",
        "x <- y[plot]",
        "x <- se[y[1]]",
        "x <- A[3]",
        "x <- sum(y[N:2])",
        "x[c(1, 3)] <- y[1:2]",
        "x[1:2] <- y",
        "x <- A %*% A",
        "x ~ dnorm(y, 1)",
        "for (i in 1:2) { x[i,] <- A[i,] }",
        "var y[4]; model { x <- y[1] }",
        "K ~ dpois(3)\nfor (i in 1:K) { x[i] <- i }",
        "k ~ dbin(0.5, 3)\nx <- y[k + 1]",
        "k ~ dcat(n)\nx <- depth[k]",
        "k ~ dunif(1, 3)\nx <- y[k]",
    ]));
}

#[test]
fn definitions() {
    assert_snapshot!(errors(&[
        "for (k in 1:3) { b[k] ~ dnorm(0, 1) }\nb[1] <- 0",
        "for (i in 1:N) { mu <- y[i] }",
        "y[2] <- 0",
        "a <- b + 1\nb <- 2 * a",
        "a ~ dnorm(b, 1)\nb ~ dnorm(a, 1)",
        "for (t in 2:N) { x[t] ~ dnorm(x[t-1], 1) }",
        "for (i in 1:N) { y[i] ~ dnorm(depth[i], 1) }",
        "data { for (i in 1:N) { z[i] <- log(se[i]) } }\nmodel { for (i in 1:N) { z[i] ~ dnorm(0, 1) } }",
    ]));
}

#[test]
fn values() {
    assert_snapshot!(errors(&[
        "for (i in 1:N) {\n  y[i] ~ dnorm(0, tau[i])\n  tau[i] <- 1 / se[i]\n}",
        "for (i in 1:N) { y[i] ~ dnorm(log(se[i]), 1) }",
        "for (i in 2:N) { y[i] ~ dbin(p, n[i]) }\np ~ dbeta(1, 1)",
        "for (i in 1:N) { y[i] ~ dpois(2) }",
    ]));
}

#[test]
fn limits() {
    assert_snapshot!(errors(&[
        "for (i in 1:4e7) { for (j in 1:i) { x[i,j] <- 1 } }",
        "for (i in 1:4e7) { for (j in c(1, 2)) { x[i,j] <- 1 } }",
        "x[1e9] <- 1",
        "x[4e7] <- 1; z[4e7] <- 1",
        "var x[1e5,1e5]; model { x[1,1] <- 1 }",
        "x <- 1:1e10",
        "x <- rep(1, 1e10)",
        "x <- A[rep(1, 1e4), rep(1, 1e4)]",
        "x <- A[rep(1, 1e3), rep(1, 1e3)] %*% A[rep(1, 1e3), rep(1, 1e3)]",
        "for (i in 1:1e5) { x[i] ~ dnorm(0, 1); s[i] <- sum(x[] * x[i]) }",
    ]));
}

#[test]
fn warnings() {
    let text = "data { over <- 0 }\nmodel {\nfor (i in 1:2) { y[i] ~ dnorm(Depth, 1) }\nDepth ~ dexp(1)
over ~ dinterval(y[1], 0)\n}";
    let model = build(text, &json(DATA));
    let rendered: Vec<_> =
        model.warnings.iter().map(|warning| warning.render(&source(text), false)).collect();
    assert_snapshot!(rendered.join("\n\n"));
}

#[test]
fn errors_without_data() {
    assert_snapshot!(remarks(
        "a ~ dnrom(0, 1)\nb ~ dnorm(0)\nsqrt(d) <- 1\ne <- cut(a)\nf <- dbern(0.5)\ng <- pow(a)"
    ));
}

#[test]
fn advice() {
    assert_snapshot!(remarks(
        "sigma ~ dunif(0, 10)\nmu ~ dnorm(0, 1000)\ny ~ dnorm(mu, sigma)\np ~ dbeta(1, 1)\nr ~ dbin(n, p)
x ~ dnorm(mu, 1) I(0,)\nfor (i in 1:n-1) { z[i] <- i }"
    ));
}

#[test]
fn sound_habits_get_no_advice() {
    let text = "sigma ~ dgamma(0.001, 0.001); y ~ dnorm(0, sigma); sd ~ dunif(0, 5); inv.sd <- pow(sd, -2)
        z ~ dnorm(0, inv.sd); w ~ dnorm(0, 1 / sd^2); s ~ dnorm(0, 0.01) I(0,); t ~ dweib(sd, 1) I(censored,)
        p ~ dbeta(1, 1); r ~ dbin(p, n); for (i in 1:(n-1)) { u[i] <- i }";
    assert_eq!(remarks(text), "");
}
