//! The compiled log density and its gradient, against the oracle.

use kusari_builtins::Support;
use kusari_expr::{Expr, Output, Plane, Program, gradient, hoist_repeated_rows};
use kusari_math::Rng;
use kusari_model::Model;

use crate::oracle::{self, Element};
use crate::{build, program, table};

/// On both sides of a vector's width, of the longest written-out array and of a chunk.
const ROWS: [usize; 6] = [7, 9, 33, 64, 255, 261];

const PRIORS: &str = "
    a ~ dnorm(0.2, 0.5); tau ~ dgamma(2, 1.5); s ~ dunif(0, 5); r ~ dbeta(2, 3)
    for (j in 1:3) { b[j] ~ dnorm(a, tau) }";

/// A point inside every support, and the slots along which it can move freely.
fn random_point(model: &Model, rng: &mut Rng) -> (Vec<f64>, Vec<usize>) {
    let (mut values, mut free) = (vec![0.0; model.slots()], Vec::new());
    for plate in model.plates.iter().filter(|plate| plate.is_latent()) {
        let (support, range) = (plate.law.support(), model.families[plate.family as usize].range);
        for row in 0..plate.rows {
            let slots: Vec<usize> = plate.unknowns().map(|(_, leaf)| leaf.slots.at(row)).collect();
            let (lowest, width) = (range.lo.max(-1.0), (range.hi - range.lo).min(2.0));
            slots.iter().for_each(|&slot| values[slot] = lowest + width * (0.1 + 0.8 * rng.uniform()));
            match &support {
                Support::Integer { lower, upper } => {
                    let [lower, upper] = [lower, upper].map(|end| end.known_at(row).unwrap());
                    values[slots[0]] = lower + rng.below((upper - lower).min(4.0) as usize + 1) as f64;
                }
                Support::Simplex { .. } => {
                    let sum: f64 = slots.iter().map(|&slot| values[slot]).sum();
                    slots.iter().for_each(|&slot| values[slot] /= sum);
                }
                _ => free.extend(slots),
            }
        }
    }
    (values, free)
}

fn named(model: &Model, values: &[f64]) -> Vec<(Element, f64)> {
    let of_family =
        model.families.iter().flat_map(|family| family.slots.clone().map(move |slot| (family, slot)));
    let name = |(family, slot): (&kusari_model::Family, usize)| {
        let variable = &model.variables[family.variable];
        ((variable.name.clone(), variable.indices(model.element_of(slot))), values[slot])
    };
    of_family.map(name).collect()
}

/// Position 0 is the log density, and `1 + slot` its derivative.
fn outputs(model: &Model, density: &Expr) -> Vec<Output> {
    let derivatives = gradient(density, |leaf| !leaf.range.integer).into_iter().map(|(leaf, derivative)| {
        let x = model.leaf(leaf.family, leaf.slots.clone());
        let value = match leaf.plane {
            Plane::Ln => derivative / x,
            Plane::LnComplement => derivative / (x - 1.0),
            _ => derivative,
        };
        Output { value, positions: leaf.slots.iter().map(|slot| slot + 1).collect() }
    });
    derivatives.chain([Output::at(0, density.clone())]).collect()
}

/// The density as each stage of the engine's algebra leaves it.
fn forms(model: &Model) -> [(&'static str, Expr); 3] {
    let sum = |total: fn(Expr, usize) -> Expr| {
        model.plates.iter().map(|plate| total(plate.ln_density(), plate.rows)).sum::<Expr>()
    };
    let reduced = sum(|density, rows| density.total(rows));
    let hoisted = hoist_repeated_rows(std::slice::from_ref(&reduced)).remove(0);
    [("plain", sum(|density, rows| density.total_plainly(rows))), ("reduced", reduced), ("hoisted", hoisted)]
}

fn agrees_with_the_oracle(sizes: &[usize], data_block: &str, relations: &str) {
    let text = format!("{data_block} model {{ {PRIORS}\n{relations} }}");
    for &rows in sizes {
        let (data, mut rng) = (table(rows), Rng::new(7 * rows as u64));
        let (model, parsed) = (build(&text, &data), program(&text));
        let (values, free) = random_point(&model, &mut rng);
        let shifted = |slot: usize, step: f64| {
            let mut values = values.clone();
            values[slot] += step;
            oracle::ln_density(&parsed, &data, &named(&model, &values))
        };
        let density = shifted(0, 0.0);
        assert!(density.is_finite());
        // The shared parameters, and a few of the others. A central difference loses about a third of the digits.
        let (step, scale) = (1e-6, 1.0 + density.abs());
        let slots = free.iter().take(7).copied().chain((0..3).map(|_| free[rng.below(free.len())]));
        let slope =
            |slot| (1 + slot, (shifted(slot, step) - shifted(slot, -step)) / (2.0 * step), 1e-7 * scale);
        let expected: Vec<_> = [(0, density, 1e-11 * scale)].into_iter().chain(slots.map(slope)).collect();

        let ln: Vec<f64> = values.iter().map(|x| x.ln()).collect();
        let ln_complement: Vec<f64> = values.iter().map(|x| (-x).ln_1p()).collect();
        for (form, expr) in forms(&model) {
            let compiled = Program::new(outputs(&model, &expr));
            for mut machine in [compiled.machine(), compiled.machine().on_baseline()] {
                let mut found = vec![0.0; 1 + model.slots()];
                machine.evaluate(&[&values, &ln, &ln_complement, &[]], &mut found);
                for &(at, wanted, tolerance) in &expected {
                    let found = found[at];
                    assert!(
                        (found - wanted).abs() <= tolerance,
                        "{form}, {rows} rows, output {at}: {found}, not {wanted}"
                    );
                }
            }
        }
    }
}

macro_rules! cases {
    ($($name:ident: $relations:literal)*) => {
        $(#[test] fn $name() { agrees_with_the_oracle(&ROWS, "", $relations) })*
    };
}

cases! {
    regression: "for (i in 1:N) { y[i] ~ dnorm(a + inprod(X[i,], b[]), pow(s, -2)) }"
    repeated_rows: "for (i in 1:N) { y[i] ~ dnorm(b[g[i]], tau); count[i] ~ dpois(exp(b[g[i]] + a * hit[i])) }"
    links: "for (i in 1:N) {
        logit(p[i]) <- b[g[i]] + a * x[i]; hit[i] ~ dbern(p[i])
        probit(q[i]) <- a * x[i]; count[i] ~ dbin(q[i], 5 + g[i])
        cloglog(w[i]) <- a * share[i]; gappy.hit[i] ~ dbern(w[i])
        log(m[i]) <- b[1] * x[i]; g[i] ~ dnegbin(s / (s + m[i]), s) }"
    positive_and_heavy_tailed: "for (i in 1:N) {
        time[i] ~ dweib(s, exp(b[g[i]])); gappy.time[i] ~ dlnorm(a * x[i], tau)
        share[i] ~ dbeta(r * s, (1 - r) * s); gappy.share[i] ~ dgamma(s, s / exp(a * y[i]))
        y[i] ~ dt(b[g[i]], tau, 1 + s); x[i] ~ ddexp(a, s) }"
    nested_indices: "for (i in 1:N) { u[i] ~ dnorm(b[g[g[i]]], tau); y[i] ~ dnorm(u[1 + count[i]] + u[N + 1 - i], s) }"
    ragged: "for (i in 1:N) {
        for (j in 1:g[i]) { X[i,j] ~ dnorm(b[j] * x[i], tau) }
        y[i] ~ dnorm(sum(b[1:g[i]]) * prod(X[i,1:g[i]]), s)
        p[i,1:(g[i] + 1)] ~ ddirch(s * time[1:(g[i] + 1)]); k[i] ~ dcat(p[i,1:(g[i] + 1)]) }"
    stochastic_indices: "for (j in 1:3) { P[j,1:3] ~ ddirch(exp(b)) } z[1] ~ dcat(exp(b[]))
        for (i in 2:N) {
            z[i] ~ dcat(P[z[i-1],]); on[i] ~ dbern(r)
            y[i] ~ dnorm(b[z[i]] * X[i,1 + on[i]], tau * P[z[i],1 + on[i]]) }"
    index_into_its_own_array: "u[1] ~ dnorm(a, 1); u[2] ~ dnorm(a, 1)
        for (i in 3:7) { k[i] ~ dcat(time[1:(i-1)]); u[i] ~ dnorm(r * u[k[i]], tau) }"
    missing_data: "for (i in 1:N) {
        for (j in 1:3) { gappy.X[i,j] ~ dnorm(a, tau) }
        gappy.y[i] ~ dnorm(gappy.X[i,] %*% b, s); gappy.count[i] ~ dpois(s * time[i]) }"
    multivariate: "Q[1,1] <- 1 + tau; Q[2,2] <- 1 + s; Q[1,2] <- r; Q[2,1] <- r
        for (i in 1:N) { gappy.X[i,1:2] ~ dmnorm(b[1:2] * x[i], Q) }"
    garch: "h[1] <- s; for (t in 2:N) { h[t] <- tau + r * h[t-1] + s * pow(y[t-1] - a, 2) }
        for (t in 1:N) { y[t] ~ dnorm(a, 1 / h[t]) }"
    moving_average: "e[1] <- y[1] - a; e[2] <- y[2]
        for (t in 3:N) { m[t] <- a + r * e[t-1] / 2 - 0.3 * share[t] * e[t-2]; e[t] <- y[t] - m[t]; y[t] ~ dnorm(m[t], tau) }"
    random_walk_by_innovations: "for (t in 1:N) { e[t] ~ dnorm(0, 1); y[t] ~ dnorm(h[t], tau) }
        h[1] <- a; for (t in 2:N) { h[t] <- r * h[t-1] + s * e[t] }"
    recursion_over_missing_data: "m[1] <- a; for (t in 2:N) { m[t] <- r * m[t-1] + (1 - r) * gappy.y[t-1] }
        for (t in 1:N) { gappy.y[t] ~ dnorm(m[t], tau) }"
    nonlinear_recursion: "h[1] <- a; l[1] <- s
        for (t in 2:N) { h[t] <- r * sin(h[t-1]) + x[t]; l[t] <- r * l[t-1] + time[t] }
        for (t in 1:N) { y[t] ~ dnorm(h[t], l[t]) }"
    recursion_across_units: "for (i in 1:N) {
        h[i,1] <- b[g[i]]; for (t in 2:3) { h[i,t] <- ilogit(h[i,t-1] * s) }
        for (t in g[i]:3) { X[i,t] ~ dnorm(h[i,t], tau) } }"
    truncation: "for (i in 1:N) {
        time[i] ~ dnorm(b[g[i]], tau) T(0,); share[i] ~ dexp(s) T(r / 30, 1 + s)
        count[i] ~ dpois(s * time[i]) T(,7); u[i] ~ dnorm(a, tau) T(-1, 2); v[i] ~ dnorm(a, s) C(0,) }"
    whole_vectors: "mu[1:N] <- a + X[,] %*% b[] + b[g] * rep(s, N); p[1:N] <- ilogit(mu / 2)
        for (i in 1:N) { y[i] ~ dnorm(mu[i], tau); hit[i] ~ dbern(p[i]) }"
    vectors_of_mixed_origin: "for (i in 1:N) { gappy.x[i] ~ dnorm(0, 1); y[i] ~ dnorm(mu[i], tau) }
        k ~ dcat(time[1:3])
        mu[1:N] <- ifelse(hit > 0, gappy.x * a, X[,k]) + c(b, s * r, gappy.x[5:N]) + (1:N) / N"
    long_reductions: "for (i in 1:N) { u[i] ~ dnorm(0, 1) } mu[1:N] <- X %*% b
        count[1] ~ dpois(sum(pow(y[] - mu[], 2)) / N); y[1] ~ dnorm(mean(u * x) + inprod(u, mu) / N, 1 / sd(u + mu))
        y[2] ~ dnorm(max(x) * a + min(u) + sum(u, b, 1) / N, 1); y[3] ~ dnorm(inprod(t(X) %*% u, b) / N, 1)"
    joined_vectors: "for (i in 1:N) { u[i] ~ dnorm(0, 1) } w[1:(2 * N + 4)] <- c(0, s * u, b * r, x)
        for (j in 1:2) { v[j,1:(N + 1)] <- c(b[j], u * j) }
        for (i in 1:N) { y[i] ~ dnorm(w[2 * i + count[i] - g[i] * (count[i] > 3)] + v[1 + hit[i],i], tau) }"
    repeated_vectors: "for (i in 1:N) { u[i] ~ dnorm(0, 1) } w[1:(3 * N)] <- rep(s * u + x, 3)
        for (i in 1:N) { y[i] ~ dnorm(w[i * g[i]], tau) }"
    group_summaries: "for (i in 1:N) { y[i] ~ dnorm(a * sum(x * (g == g[i])) / N + r * max(x * hit[i] + X[,g[i]]), tau)
        x[i] ~ dnorm(mean(y[g[i]:(N - hit[i])]) + sum(r * (g == g[i])) / N, s) }"
    vectors_in_loops: "for (j in 1:3) { M[1:N,j] <- exp(b[j] * X[,j] / 4) + x * j; for (k in 1:3) { B[j,k] <- b[j] / k } }
        W[1:3,1:N] <- t((M %*% B) %*% t(B) / 9)
        for (i in 1:N) { y[i] ~ dnorm(W[g[i],i], tau); gappy.g[i] ~ dcat(abs(M[i,])) }"
}

#[test]
fn data_block() {
    agrees_with_the_oracle(
        &ROWS,
        "data { M <- N - 2; for (i in 1:N) { z[i] <- log(time[i]) - mean(x); zero[i] <- 0 } }",
        "for (i in 1:M) { z[i] ~ dnorm(b[g[i]], tau); zero[i] ~ dpois(10 + s * z[i]^2) }",
    );
}

#[test]
fn very_long_reductions() {
    let relations = "for (i in 1:N) { u[i] ~ dnorm(0, 1); gappy.x[i] ~ dnorm(a, 1) }
        y[1] ~ dnorm(max(a * x + u) + min(b[g] * gappy.x, 1), prod(1 + r * x / 50))
        for (j in 1:2) { y[j + 1] ~ dnorm(sum(x * sin(j * a * u)) / N + max(b[j] * time), sd(X[,j] + s * u)) }";
    agrees_with_the_oracle(&[1024, 2053], "", relations);
}
