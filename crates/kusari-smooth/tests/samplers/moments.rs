//! Means and variances, to within Monte Carlo error.

use kusari_math::Rng;
use kusari_math::variate::gamma;
use kusari_smooth::{Cost, Method, Sampler, Settings, Target};

use crate::chains::{Estimate, Model, Run};
use crate::shapes::{self, Shape};

const SIGMAS: f64 = 4.5;
/// With fewer effective draws than this, agreement would say little.
const LEAST_SIZE: f64 = 150.0;

fn assert_mean(estimate: &Estimate, truth: f64, label: &str) {
    let Estimate { mean, sd, effective_size } = estimate;
    assert!(*effective_size > LEAST_SIZE, "{label}: only {effective_size} effective draws");
    let error = sd / effective_size.sqrt();
    assert!((mean - truth).abs() < SIGMAS * error, "{label}: {mean} +- {error}, not {truth}");
}

fn check(mut shape: Shape, kept: usize, adjust: impl Fn(&Model) -> Settings) -> Run {
    let settings = adjust(&shape.model);
    let run = Run::new(&mut shape.model, settings, kept, 1);
    for (i, quantity) in shape.standardised.iter().enumerate() {
        let label = format!("{} {i} by {:?} with {settings:?}", shape.name, run.names);
        assert_mean(&run.estimate(quantity), 0.0, &label);
        assert_mean(&run.estimate(|x| quantity(x).powi(2)), 1.0, &format!("square of {label}"));
    }
    run
}

fn without_gradient(shape: Shape) -> Shape {
    Shape { model: shape.model.without_gradient(), ..shape }
}

#[test]
fn auto_matches_awkward_targets() {
    for shape in shapes::awkward() {
        check(shape, 8000, |model| model.settings(Method::Auto));
    }
}

#[test]
fn nuts_and_hmc_match_awkward_targets() {
    for (method, name) in [(Method::Nuts, "nuts"), (Method::Hmc, "hmc")] {
        for shape in shapes::awkward() {
            assert_eq!(check(shape, 8000, |model| model.settings(method)).names, [name; 4]);
        }
    }
}

#[test]
fn samplers_without_a_gradient_match_awkward_targets() {
    for shape in shapes::awkward() {
        check(without_gradient(shape), 8000, |model| model.settings(Method::Auto));
    }
    for shape in shapes::awkward() {
        assert_eq!(
            check(without_gradient(shape), 8000, |model| model.settings(Method::Nuts)).names,
            ["slice"; 4]
        );
    }
}

#[test]
fn far_starts_need_neither_a_mode_nor_warmup() {
    for method in [Method::Auto, Method::Nuts, Method::Hmc] {
        for (warmup, hierarchical) in [(0, false), (0, true), (20, true), (1000, true)] {
            for shape in [shapes::scales(), shapes::ridge(), without_gradient(shapes::scales())] {
                check(shape, 1000, |_| Settings {
                    method,
                    warmup,
                    seek_mode: false,
                    alone: true,
                    hierarchical,
                });
            }
        }
    }
}

#[test]
fn a_deep_funnel_is_explored_without_divergences() {
    let run = check(shapes::funnel(4, 2.5), 20_000, |model| model.settings(Method::Auto));
    assert!(run.divergences < 40, "{} divergences", run.divergences);
}

#[test]
fn a_narrow_flank_is_found() {
    check(shapes::arm(), 8000, |model| model.settings(Method::Auto));
}

#[test]
fn normal_targets_take_few_evaluations() {
    for (shape, name, most) in
        [(shapes::ridge(), "independence", 1.5), (shapes::autoregression(200, 0.99), "hmc", 3.0)]
    {
        let run = check(shape, 2500, |model| model.settings(Method::Auto));
        assert_eq!(run.names, [name; 4]);
        assert!((run.evaluations as f64) < most * run.estimate(|x| x[0]).effective_size);
    }
}

#[test]
fn many_dimensions_take_fewer_evaluations_than_there_are_coordinates() {
    let run = check(shapes::autoregression(4000, 0.2), 250, |model| model.settings(Method::Auto));
    assert!(run.warmup_evaluations < 4 * 4000);
}

#[test]
fn a_minor_mode_is_left_behind() {
    let model = Model::new(1, |x, gradient| {
        let [minor, major] =
            [(0.0, -30.0), (1.5, 0.0)].map(|(at, ln_mass)| f64::exp(ln_mass - 50.0 * (x[0] - at).powi(2)));
        gradient[0] = -100.0 * (minor * x[0] + major * (x[0] - 1.5)) / (minor + major);
        (minor + major).ln()
    });
    let shape = Shape { name: "two modes", model, standardised: vec![Box::new(|x| 10.0 * (x[0] - 1.5))] };
    check(shape, 1000, |model| model.settings(Method::Auto));
}

/// Five normals with a precision that another update redraws.
struct Effects {
    precision: f64,
    gradient: Option<f64>,
}

impl Target for Effects {
    fn dim(&self) -> usize {
        5
    }

    fn ln_density(&mut self, x: &[f64]) -> f64 {
        -0.5 * self.precision * x.iter().map(|x| x * x).sum::<f64>()
    }

    fn ln_density_and_gradient(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.iter_mut().zip(x).for_each(|(slope, x)| *slope = -self.precision * x);
        self.ln_density(x)
    }

    fn cost(&self) -> Cost {
        Cost { density: 20.0, gradient: self.gradient }
    }
}

#[test]
fn a_gibbs_block_keeps_the_joint_distribution() {
    let variants = [
        (Method::Auto, Some(30.0)),
        (Method::Nuts, Some(30.0)),
        (Method::Hmc, Some(30.0)),
        (Method::Auto, None),
    ];
    for ((method, gradient), warmup) in
        variants.into_iter().flat_map(|variant| [(variant, 0), (variant, 200)])
    {
        let chain = |chain: u32| {
            let settings = Settings { method, warmup, seek_mode: true, alone: false, hierarchical: false };
            let (mut sampler, mut rng) = (Sampler::new(5, settings), Rng::stream(1, chain, 0));
            let (mut effects, mut x) = (Effects { precision: 1.0, gradient }, [0.5; 5]);
            let sweep = |_| {
                sampler.step(&mut effects, &mut x, &mut rng);
                let squares: f64 = x.iter().map(|x| x * x).sum();
                // The prior on the precision is Gamma(5, 5), so the mean square is 5 / 4.
                effects.precision = gamma(&mut rng, 7.5) / (5.0 + 0.5 * squares);
                squares / 5.0
            };
            (0..10_000).map(sweep).collect::<Vec<_>>().split_off(warmup)
        };
        assert_mean(
            &Estimate::of((0..4).map(chain).collect()),
            1.25,
            &format!("{method:?} {gradient:?} {warmup}"),
        );
    }
}
