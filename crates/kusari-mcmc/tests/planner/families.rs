//! Small models with proper priors that together reach every rule of the planner.

pub struct Family {
    pub name: &'static str,
    pub model: &'static str,
    /// The variables that are simulated and then observed.
    pub observed: &'static [&'static str],
    /// The variables whose posterior is judged.
    pub judged: &'static [&'static str],
}

const fn family(
    name: &'static str,
    model: &'static str,
    observed: &'static [&'static str],
    judged: &'static [&'static str],
) -> Family {
    Family { name, model, observed, judged }
}

#[rustfmt::skip]
pub const FAMILIES: &[Family] = &[
    family("normal mean and sd",
        "for (i in 1:20) { y[i] ~ dnorm(mu, 1 / s^2) }  mu ~ dnorm(0, 0.5)  s ~ dunif(0.2, 3)  fresh ~ dnorm(mu, 1 / s^2)",
        &["y"], &["mu", "s", "fresh"]),
    family("linear regression",
        "for (i in 1:24) { y[i] ~ dnorm(b[1] + b[2] * sin(i) + b[3] * i / 10, tau) }
         for (k in 1:3) { b[k] ~ dnorm(0, 1) }  tau ~ dgamma(3, 2)",
        &["y"], &["b", "tau"]),
    family("group means",
        "for (j in 1:6) { m[j] ~ dnorm(mu, s^-2)  for (i in 1:3) { y[j, i] ~ dnorm(m[j], 1) } }
         mu ~ dnorm(0, 1)  s ~ dnorm(0, 1) T(0, )",
        &["y"], &["m", "mu", "s"]),
    family("crossed effects",
        "for (j in 1:5) { u[j] ~ dnorm(0, t[1])  for (k in 1:4) { y[j, k] ~ dnorm(u[j] + v[k], t[3]) } }
         for (k in 1:4) { v[k] ~ dnorm(0, t[2]) }  for (k in 1:3) { t[k] ~ dgamma(3, 3) }",
        &["y"], &["u", "t"]),
    family("autoregressive state",
        "x[1] ~ dnorm(0, 1)  for (t in 2:15) { x[t] ~ dnorm(rho * x[t - 1], tau) }
         for (t in 1:15) { y[t] ~ dnorm(x[t], 4) }  rho ~ dunif(-1, 1)  tau ~ dgamma(3, 2)  last <- x[15]",
        &["y"], &["rho", "tau", "last"]),
    family("correlated effects",
        "for (j in 1:6) { b[j, 1:2] ~ dmnorm(c(0, 0), W)  for (i in 1:3) { y[j, i] ~ dnorm(b[j, 1] + b[j, 2] * (i - 2), 4) } }
         W ~ dwish(R, 5)  R[1, 1:2] <- c(3, 1)  R[2, 1:2] <- c(1, 2)  first <- b[1, ]",
        &["y"], &["W", "first"]),
    family("correlated Poisson effects",
        "for (j in 1:8) { b[j, 1:2] ~ dmnorm.vcov(c(1, 0), V)  for (i in 1:3) { y[j, i] ~ dpois(exp(b[j, 1] + b[j, 2] * (i - 2))) } }
         for (k in 1:2) { s[k] ~ dunif(0, 1)  V[k, k] <- s[k]^2 }  r ~ dunif(-1, 1)  V[1, 2] <- r * s[1] * s[2]  V[2, 1] <- V[1, 2]",
        &["y"], &["s", "r"]),
    family("normal and Wishart",
        "for (i in 1:8) { y[i, 1:2] ~ dmnorm(m, W) }  m ~ dmnorm(c(0, 1), R)
         W ~ dwish(R, 4)  R[1, 1:2] <- c(2, 0.5)  R[2, 1:2] <- c(0.5, 1)",
        &["y"], &["m", "W"]),
    family("sum-to-zero walk",
        "w ~ drw1(tau, 1:6)  tau ~ dgamma(4, 2)  for (i in 1:6) { y[i] ~ dpois(exp(1 + w[i])) }",
        &["y"], &["w", "tau"]),
    family("logistic regression",
        "for (i in 1:30) { logit(p[i]) <- a + b * cos(i)  y[i] ~ dbern(p[i]) }  a ~ dnorm(0, 1)  b ~ dnorm(0, 0.25)",
        &["y"], &["a", "b"]),
    family("Poisson effects",
        "for (j in 1:8) { u[j] ~ dnorm(mu, 1 / (s * s))  for (i in 1:2) { y[j, i] ~ dpois(exp(u[j])) } }
         mu ~ dnorm(1, 2)  s ~ dunif(0, 1.5)  first <- u[1]",
        &["y"], &["mu", "s", "first"]),
    family("lognormal effects",
        "for (j in 1:6) { r[j] ~ dlnorm(mu, tau)  y[j] ~ dexp(r[j]) }  mu ~ dnorm(0, 2)  tau ~ dgamma(4, 2)",
        &["y"], &["r", "mu", "tau"]),
    family("sorted mixture",
        "for (i in 1:20) { z[i] ~ dcat(w)  y[i] ~ dnorm(m[z[i]], 2) }  w ~ ddirch(c(3, 3))
         for (k in 1:2) { raw[k] ~ dnorm(0, 0.5) }  m <- sort(raw)  second <- sum(z)",
        &["y"], &["raw", "m", "w", "second"]),
    family("occupancy",
        "for (i in 1:25) { z[i] ~ dbern(psi)  for (j in 1:3) { y[i, j] ~ dbern(z[i] * p) } }
         psi ~ dbeta(2, 2)  p ~ dbeta(2, 3)  occupied <- sum(z)",
        &["y"], &["psi", "p", "occupied"]),
    family("capture-recapture",
        "for (i in 1:20) { z[i, 1] <- 1  for (t in 2:5) { z[i, t] ~ dbern(phi * z[i, t - 1])  y[i, t - 1] ~ dbern(p * z[i, t]) } }
         phi ~ dbeta(5, 2)  p ~ dbeta(3, 3)  alive <- sum(z[, 4])",
        &["y"], &["phi", "p", "alive"]),
    family("hidden Markov",
        "z[1] ~ dcat(c(1, 1))  for (t in 2:70) { z[t] ~ dcat(P[z[t - 1], ])  moved[t - 1] <- z[t] != z[t - 1] }
         for (t in 1:70) { y[t] ~ dnorm(2 * z[t], 1) }
         P[1, 1:2] ~ ddirch(c(4, 1))  P[2, 1:2] ~ ddirch(c(1, 3))  switches <- sum(moved)",
        &["y"], &["P", "switches"]),
    family("zero-inflated N-mixture",
        "for (i in 1:18) { z[i] ~ dbern(psi)  N[i] ~ dpois(z[i] * rate)  for (j in 1:2) { y[i, j] ~ dbin(p, N[i]) } }
         psi ~ dbeta(4, 2)  rate ~ dgamma(6, 1.5)  p ~ dbeta(4, 4)  total <- sum(N)",
        &["y"], &["psi", "rate", "p", "total"]),
    family("gamma-Poisson",
        "for (i in 1:8) { r[i] ~ dgamma(a, b)  y[i] ~ dpois(i * r[i]) }  a ~ dgamma(4, 2)  b ~ dgamma(4, 2)  first <- r[1]",
        &["y"], &["a", "b", "first"]),
    family("beta-binomial",
        "for (i in 1:8) { p[i] ~ dbeta(m * k, (1 - m) * k) T(0.05, )  y[i] ~ dbin(p[i], 10) }
         m ~ dbeta(3, 3)  k ~ dgamma(4, 0.5)  first <- p[1]",
        &["y"], &["m", "k", "first"]),
    family("Dirichlet counts",
        "p ~ ddirch(c(1, 2, 0.5))  y ~ dmulti(p, 12)  for (i in 1:4) { x[i] ~ dcat(p) }",
        &["y", "x"], &["p"]),
    family("interval-censored times",
        "for (i in 1:15) { t[i] ~ dweib(shape, rate)  y[i] ~ dinterval(t[i], c(0.4, 0.8, 1.5)) }
         shape ~ dgamma(8, 5)  rate ~ dgamma(4, 4)  first <- t[1]",
        &["y"], &["shape", "rate", "first"]),
    family("observed sums",
        "for (i in 1:4) { a[i] ~ dpois(rate)  b[i] ~ dbin(0.4, 6)  y[i] ~ dsum(a[i], b[i]) }  rate ~ dgamma(3, 1)
         u ~ dgamma(3, 1)  v ~ dnorm(0, 1)  s ~ dsum(u, v)",
        &["y", "s"], &["rate", "a", "u", "v"]),
    family("hidden multinomial",
        "n ~ dmulti(c(1, 2, 3), 9)  for (k in 1:3) { y[k] ~ dnorm(n[k], 0.5) }",
        &["y"], &["n"]),
    family("GARCH",
        "h[1] <- 1  for (t in 2:60) { h[t] <- w + a * y[t - 1]^2 + b * h[t - 1] }  for (t in 1:60) { y[t] ~ dnorm(0, 1 / h[t]) }
         w ~ dgamma(4, 8)  a ~ dunif(0, 0.5)  b ~ dunif(0, 0.9 - a)",
        &["y"], &["w", "a", "b"]),
    family("discrete change point",
        "k ~ dcat(rep(1, 8))  for (t in 1:10) { y[t] ~ dnorm(m[1 + step(t - k - 1.5)], tau) }
         for (j in 1:2) { m[j] ~ dnorm(0, 0.5) }  tau ~ dgamma(5, 3)",
        &["y"], &["k", "m", "tau"]),
    family("threshold",
        "c ~ dunif(1, 9)  r ~ dgamma(3, 1)  for (t in 1:10) { y[t] ~ dpois(ifelse(t > c, r * r, r)) }",
        &["y"], &["c", "r"]),
    family("ordered cut points",
        "cut[1] ~ dnorm(-1, 1)  for (k in 2:3) { cut[k] ~ dnorm(k - 2, 1) T(cut[k - 1], ) }  b ~ dnorm(0, 1)
         for (i in 1:20) { y[i] ~ dordered.logit(b * sin(i), cut) }",
        &["y"], &["cut", "b"]),
    family("population counts",
        "N[1] ~ dpois(20)  for (t in 2:5) { N[t] ~ dbin(s, N[t - 1]) }  for (t in 1:5) { y[t] ~ dpois(N[t] + 0.5) }  s ~ dbeta(8, 2)",
        &["y"], &["N", "s"]),
    family("large population",
        "N[1] ~ dpois(300)  for (t in 2:4) { S[t - 1] ~ dbin(s, N[t - 1])  R[t - 1] ~ dpois(f * N[t - 1])  N[t] <- S[t - 1] + R[t - 1] }
         for (t in 1:4) { y[t] ~ dnorm(N[t], 0.002) }  s ~ dbeta(30, 30)  f ~ dgamma(25, 50)",
        &["y"], &["N", "s", "f"]),
    family("variable selection",
        "for (k in 1:14) { on[k] ~ dbern(q)  b[k] ~ dnorm(0, 1)  beta[k] <- on[k] * b[k]  for (i in 1:6) { X[i, k] <- sin(i * k) } }
         for (i in 1:6) { y[i] ~ dnorm(inprod(X[i, ], beta), 1) }  q ~ dbeta(2, 4)  size <- sum(on)  first <- beta[1]",
        &["y"], &["q", "size", "first"]),
];
