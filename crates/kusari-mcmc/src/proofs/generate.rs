//! Random models, many of them one small step away from conjugate or Gaussian.

use kusari_data::{Array, Dataset};
use kusari_math::Rng;
use kusari_model::Model;
use kusari_syntax::{Source, parse};

const REAL: &[&str] = &[
    "a",
    "a + b[1] * x[i] + b[2]",
    "u[g[i]] + u[h[i]]",
    "a * x[i] + 2 * a - u[g[i]] / 3",
    "b[z[h[i]] + 1] + a",
    "z[g[i]] * a + s * u[h[i]]",
    "sum(u) * x[i]",
    "a * b[1]",
    "exp(a / 4) + u[g[i]]",
    "step(a) + a",
];
const POSITIVE: &[&str] = &[
    "t",
    "1 / (s * s)",
    "t * w[i]",
    "pow(s, -2) * r[g[i]]",
    "r[z[h[i]] + 1]",
    "t + w[i]",
    "sqrt(t) / r[h[i]]",
    "r[g[i]] * r[h[i]]",
    "exp(a)",
];
const UNIT: &[&str] = &["p", "0.9 * p", "1 - p", "p * p", "ilogit(a + u[g[i]])", "ifelse(z[g[i]], p, 0.3)"];
const EFFECTS: &[&str] = &[
    "for (j in 1:4) { u[j] ~ dnorm(0, 1) }",
    "for (j in 1:4) { u[j] ~ dnorm(a, t) }",
    "u[1] ~ dnorm(0, 1)  for (j in 2:4) { u[j] ~ dnorm(p * u[j - 1], s^-2) }",
    "for (j in 1:4) { u[j] ~ dt(b[2], t, 4) }",
    "u[1:3] ~ dmnorm.vcov(c(a, 0, 1), V)  u[4] ~ dnorm(0, 1)
     for (j in 1:3) { for (k in 1:3) { V[j, k] <- s * p^abs(j - k) } }",
];
const STATES: &[&str] = &[
    "for (j in 1:4) { z[j] ~ dbern(p) }",
    "z[1] ~ dbern(0.4)  for (j in 2:4) { z[j] ~ dbern(0.2 + 0.7 * p * z[j - 1]) }",
];
const OTHERS: &str = "a ~ dnorm(0.3, 0.5)  t ~ dgamma(2, 3)  s ~ dunif(0, 4)  p ~ dbeta(2, 3)
    for (k in 1:2) { b[k] ~ dnorm(0, 2) }  for (j in 1:4) { r[j] ~ dgamma(3, t) }";

pub(super) fn random_model(rng: &mut Rng) -> Model {
    let rows = [3, 9, 40, 300][rng.below(4)];
    let mut pick = |options: &[&'static str]| options[rng.below(options.len())];
    let children = [
        format!("y[i] ~ dnorm({}, {})", pick(REAL), pick(POSITIVE)),
        format!("w2[i] ~ dlnorm({}, {})", pick(&REAL[..7]), pick(POSITIVE).replace("exp(a)", "2")),
        format!("n[i] ~ dpois({})", pick(&POSITIVE[..8])),
        format!("m[i] ~ dbin({}, 5)", pick(UNIT)),
    ];
    let text = format!(
        "model {{ {OTHERS} {} {} for (i in 1:{rows}) {{ {} }} }}",
        pick(EFFECTS),
        pick(STATES),
        children.join(" ")
    );
    let mut data = Dataset::default();
    for name in ["x", "y", "w", "w2", "n", "m", "g", "h"] {
        let value = |_| match name {
            "x" | "y" => rng.normal(),
            "w" | "w2" => 0.5 + rng.uniform(),
            _ => 1.0 + rng.below(4) as f64,
        };
        data.insert(name, Array::vector((0..rows).map(value).collect()));
    }
    build(text, &data)
}

fn build(text: String, data: &Dataset) -> Model {
    Model::build(&parse(&Source::new("model.bug", text)).unwrap(), data, 1).unwrap()
}

const STEPS: &[&str] = &[
    "dbern(p)",
    "dbern(ilogit(a + x[i]) * z[i - 1] + 0.1 * (1 - z[i - 1]) * p)",
    "dbern(ifelse(z[i - 1], p, phi(a * x[i])))",
    "dbin(p / (1 + z[i - 1]), 2)",
];
const SIGHTINGS: &[&str] = &[
    "dbern(q * step(z[g[j]] - 1))",
    "dbern(ilogit(a * w[j] + z[g[j]]))",
    "dbin(q / (1 + z[g[j]]), 3)",
    "dbern(1 - (1 - q)^(1 + z[g[j]]))",
    "dbin(ilogit(a - z[g[j]] + w[j]), 2)",
];

/// A chain of hidden states, each seen a few times or never, with nothing but probabilities in its tables.
pub(super) fn random_histories(rng: &mut Rng) -> Model {
    let (states, step, sighting) =
        ([2, 6, 20][rng.below(3)], STEPS[rng.below(STEPS.len())], SIGHTINGS[rng.below(SIGHTINGS.len())]);
    let text = format!(
        "model {{ a ~ dnorm(0, 1)  p ~ dbeta(2, 2)  q ~ dunif(0, 1)  z[1] ~ dbern(0.3)
           for (i in 2:{states}) {{ z[i] ~ {step} }}  for (j in 1:length(y)) {{ y[j] ~ {sighting} }} }}"
    );
    let mut data = Dataset::default();
    for name in ["x", "w", "y", "g"] {
        let value = |_| match name {
            "y" => rng.below(2) as f64,
            "g" => 1.0 + rng.below(states) as f64,
            _ => rng.normal(),
        };
        data.insert(name, Array::vector((0..2 * states).map(value).collect()));
    }
    build(text, &data)
}
