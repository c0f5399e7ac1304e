//! What callers rely on besides the distribution of the draws.

use std::cell::Cell;

use kusari_math::Rng;
use kusari_smooth::{Cost, Method, Sampler, Settings, Target};

use crate::chains::{Estimate, Model};
use crate::shapes;

#[test]
fn a_sampler_saved_at_every_step_gives_the_same_draws() {
    let models = || {
        let shapes =
            [shapes::walls(), shapes::funnel(3, 2.0), shapes::autoregression(30, 0.9), shapes::cauchy()];
        shapes.map(|shape| shape.model).into_iter().chain([shapes::walls().model.without_gradient()])
    };
    for (method, alone) in
        [(Method::Auto, true), (Method::Auto, false), (Method::Nuts, true), (Method::Hmc, true)]
    {
        for mut model in models() {
            let settings = Settings { alone, warmup: 60, ..model.settings(method) };
            let [mut kept, mut saved] =
                [(); 2].map(|_| (Sampler::new(model.dim(), settings), model.start.clone(), Rng::new(2)));
            for _ in 0..120 {
                saved.0 = serde_json::from_str(&serde_json::to_string(&saved.0).unwrap()).unwrap();
                let step = kept.0.step(&mut model, &mut kept.1, &mut kept.2);
                assert_eq!(step, saved.0.step(&mut model, &mut saved.1, &mut saved.2));
                assert_eq!(kept.1, saved.1);
            }
        }
    }
}

#[test]
fn nothing_adapts_after_warmup() {
    for (method, gradient) in
        [(Method::Auto, true), (Method::Nuts, true), (Method::Hmc, true), (Method::Nuts, false)]
    {
        for warmup in [0, 7, 400] {
            let model = shapes::funnel(3, 1.0).model;
            let mut model = if gradient { model } else { model.without_gradient() };
            let (mut x, mut rng) = (model.start.clone(), Rng::new(3));
            let mut sampler = Sampler::new(4, Settings { warmup, ..model.settings(method) });
            let mut run = |sampler: &mut Sampler, steps: usize, x: &mut [f64], rng: &mut Rng| {
                (0..steps).for_each(|_| _ = sampler.step(&mut model, x, rng));
            };
            run(&mut sampler, warmup.max(1), &mut x, &mut rng);
            let mut older = sampler.clone();
            run(&mut older, 200, &mut x, &mut rng);
            let [first, second] = [sampler, older].map(|mut sampler| {
                let mut x = vec![0.3; 4];
                run(&mut sampler, 20, &mut x, &mut Rng::new(4));
                x
            });
            assert_eq!(first, second, "{method:?} {warmup}");
        }
    }
}

#[test]
fn targets_that_cannot_be_sampled_do_not_hang_or_panic() {
    type Formula = fn(&[f64], &mut [f64]) -> f64;
    let formulas: [Formula; 4] = [
        |_, _| f64::NAN,
        |_, _| 0.0,
        |x, gradient| {
            gradient.fill(1.0);
            x.iter().sum()
        },
        |x, gradient| {
            gradient.fill(f64::NAN);
            -x.iter().map(|x| x * x).sum::<f64>()
        },
    ];
    for (formula, dim) in formulas.into_iter().flat_map(|formula| [0, 1, 3].map(|dim| (formula, dim))) {
        for mut model in [Model::new(dim, formula), Model::new(dim, formula).without_gradient()] {
            let (mut x, mut rng) = (model.start.clone(), Rng::new(5));
            let mut sampler = Sampler::new(dim, Settings { warmup: 5, ..model.settings(Method::Auto) });
            (0..10).for_each(|_| _ = sampler.step(&mut model, &mut x, &mut rng));
            assert!(x.iter().all(|x| x.is_finite()));
            serde_json::from_str::<Sampler>(&serde_json::to_string(&sampler).unwrap()).unwrap();
        }
    }
}

#[test]
fn a_jump_that_no_step_can_follow_is_a_divergence() {
    let mut model = Model::new(1, |x, gradient| {
        gradient[0] = -x[0];
        -0.5 * x[0] * x[0] - if x[0] > 1.0 { 50.0 } else { 0.0 }
    });
    let settings = model.settings(Method::Nuts);
    assert!(crate::chains::Run::new(&mut model, settings, 200, 6).divergences > 0);
}

/// A funnel that goes over to standardised effects once it has seen draws.
struct Recentring {
    centred: Model,
    switched: bool,
}

impl Target for Recentring {
    fn dim(&self) -> usize {
        self.centred.dim()
    }

    fn ln_density(&mut self, x: &[f64]) -> f64 {
        self.ln_density_and_gradient(x, &mut x.to_vec())
    }

    fn ln_density_and_gradient(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        if !self.switched {
            return self.centred.ln_density_and_gradient(x, gradient);
        }
        gradient.iter_mut().zip(x).for_each(|(slope, x)| *slope = -x);
        gradient[0] /= 9.0;
        0.5 * kusari_math::vector::dot(x, gradient)
    }

    fn cost(&self) -> Cost {
        self.centred.cost
    }

    fn reparameterise(&mut self, x: &mut [f64], draws: &mut [f64]) -> bool {
        if self.switched || draws.len() == x.len() {
            return false;
        }
        for point in draws.chunks_mut(x.len()).chain([x]) {
            kusari_math::vector::scale((-0.5 * point[0]).exp(), &mut point[1..]);
        }
        self.switched = true;
        true
    }
}

#[test]
fn tuning_follows_a_change_of_coordinates() {
    let mut target = Recentring { centred: shapes::funnel(30, 3.0).model, switched: false };
    let (mut x, mut rng) = (target.centred.start.clone(), Rng::new(7));
    let mut sampler = Sampler::new(31, Settings { warmup: 0, ..target.centred.settings(Method::Auto) });
    let draw = |_| {
        sampler.step(&mut target, &mut x, &mut rng);
        x[0] * x[0]
    };
    let Estimate { mean, sd, effective_size } = Estimate::of(vec![(0..4000).map(draw).collect()]);
    assert!(effective_size > 1000.0 && (mean - 9.0).abs() < 4.5 * sd / effective_size.sqrt());
}

#[test]
fn a_chain_that_is_trapped_on_its_way_down_starts_again() {
    // A normal target, but that soon after the start every new point is far worse, until the chain is back there.
    let (calls, is_free) = (Cell::new(0), Cell::new(false));
    let mut model = Model::new(2, move |x, gradient| {
        calls.set(calls.get() + 1);
        is_free.set(is_free.get() || (calls.get() > 40 && x == [30.0; 2]));
        gradient.iter_mut().zip(x).for_each(|(slope, x)| *slope = -x);
        let trap = if calls.get() > 40 && !is_free.get() { -1e3 * f64::from(calls.get()) } else { 0.0 };
        trap - 0.5 * (x[0] * x[0] + x[1] * x[1])
    });
    let settings = Settings { seek_mode: false, hierarchical: true, ..model.settings(Method::Nuts) };
    let (mut sampler, mut x, mut rng) = (Sampler::new(2, settings), [30.0; 2], Rng::new(1));
    let steps: Vec<_> = (0..400).map(|_| sampler.step(&mut model, &mut x, &mut rng)).collect();
    assert!(steps[300..].iter().all(|step| step.ln_density > -20.0));
}
