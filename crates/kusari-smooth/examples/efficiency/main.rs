//! Prints the evaluations that each effective draw takes, warm-up included, on typical and awkward targets.
//!
//! `cargo run --release -p kusari-smooth --example efficiency [PART_OF_A_NAME] [SEED]`

#[path = "../../tests/samplers/chains.rs"]
mod chains;
mod models;
#[path = "../../tests/samplers/shapes.rs"]
mod shapes;

use std::time::Instant;

use chains::{Estimate, Model, Run};
use kusari_math::special::normal_quantile;
use kusari_smooth::Method;

fn main() {
    let mut arguments = std::env::args().skip(1);
    let filter = arguments.next().unwrap_or_default();
    let seed = arguments.next().map_or(1, |seed| seed.parse().expect("the seed is a whole number"));
    println!(
        "target                     warm-up  per draw  per ESS  (squares)  counted us  true us  diverged"
    );
    for mut case in models::all() {
        let watched: Vec<_> = case.watched.map(|i| move |x: &[f64]| x[i]).collect();
        if format!("model {}", case.name).contains(&filter) {
            report(case.name, &mut case.model, &watched, case.draws, seed);
        }
    }
    let others = [shapes::arm(), shapes::autoregression(300, 0.99), shapes::autoregression(10_000, 0.3)];
    let shapes = shapes::awkward().into_iter().chain(others).map(|shape| (shape, ""));
    let blind = shapes::awkward().into_iter().map(|mut shape| {
        shape.model = shape.model.without_gradient();
        (shape, ", no gradient")
    });
    for (mut shape, suffix) in shapes.chain(blind) {
        let name = format!("{}{suffix}", shape.name);
        if format!("shape {name}").contains(&filter) {
            let draws = if shape.model.start.len() > 1000 { 300 } else { 2500 };
            report(&name, &mut shape.model, &shape.standardised, draws, seed);
        }
    }
}

fn report(name: &str, model: &mut Model, watched: &[impl Fn(&[f64]) -> f64], draws: usize, seed: u64) {
    let began = Instant::now();
    let run = Run::new(model, model.settings(Method::Auto), draws, seed);
    let seconds = began.elapsed().as_secs_f64();
    let (mut least, mut least_for_squares) = (f64::MAX, f64::MAX);
    for quantity in watched {
        let estimate = run.estimate(quantity);
        let squares = run.estimate(|x| ((quantity(x) - estimate.mean) / estimate.sd).powi(2));
        least = least.min(bulk_effective_size(&run, quantity));
        least_for_squares = least_for_squares.min(squares.effective_size);
    }
    let evaluations = run.evaluations as f64;
    println!(
        "{name:26} {:7} {:9.2} {:8.2} {:10.2} {:11.2} {:8.2} {:9}  {}",
        run.warmup_evaluations / 4,
        (run.evaluations - run.warmup_evaluations) as f64 / (4 * draws) as f64,
        evaluations / least,
        evaluations / least_for_squares,
        1e-3 * model.spent / least,
        1e6 * seconds / least,
        run.divergences,
        run.names.join(" "),
    );
}

/// The effective size of the normal scores of the ranks.
fn bulk_effective_size(run: &Run, quantity: impl Fn(&[f64]) -> f64) -> f64 {
    let mut sorted: Vec<f64> = run.draws.iter().flatten().map(|x| quantity(x)).collect();
    sorted.sort_by(f64::total_cmp);
    let rank = |value: f64| sorted.partition_point(|&other| other < value) as f64 + 0.5;
    let score = |x: &Vec<f64>| normal_quantile(rank(quantity(x)) / sorted.len() as f64);
    Estimate::of(run.draws.iter().map(|chain| chain.iter().map(score).collect()).collect()).effective_size
}
