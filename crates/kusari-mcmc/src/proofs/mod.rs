//! Every shortcut must agree with the joint density, on models generated at random: between two states that
//! differ only in an update's targets, its conditional and the joint change by the same amount.

mod generate;

use std::convert::identity;

use kusari_expr::{Dependence, Expr, Output, Program, Range};
use kusari_math::Rng;
use kusari_math::special::ln_add_exp;
use kusari_model::Model;

use self::generate::{random_histories, random_model};
use crate::Options;
use crate::draft::{Draft, Factor, Families};
use crate::rules::conjugate::{derive_batch, derive_whole};
use crate::rules::discrete::sum_out;
use crate::rules::smooth::{coordinates, ln_density_in};
use crate::state::State;
use crate::structure::colouring::batches;
use crate::structure::probabilities::hasty;
use crate::structure::quadratic::products;
use crate::structure::statistics::Statistic;
use crate::update::conditional::{Conditional, Scale};
use crate::update::gaussian::{Gaussian, System};
use crate::update::store::Store;

const MODELS: u64 = 150;

fn rows(expr: &Expr, rows: usize, state: &State, input: &[f64]) -> Vec<f64> {
    let mut values = vec![0.0; rows];
    Program::new(vec![Output::rows(0, rows, expr.clone())])
        .machine()
        .evaluate(&state.with_input(input), &mut values);
    values
}

/// The plain sum of all rows of all factors, with nothing reduced or hoisted.
fn joint(factors: &[Factor], state: &State) -> f64 {
    factors.iter().flat_map(|factor| rows(&factor.ln_density, factor.rows, state, &[])).sum()
}

fn scramble(state: &mut State, slots: &[u32], range: Range, rng: &mut Rng) {
    for &slot in slots {
        let value = match range.integer {
            true => range.lo + rng.below((range.hi - range.lo) as usize + 1) as f64,
            false => {
                range.lo.max(-1.0) + (0.1 + 0.8 * rng.uniform()) * (range.hi.min(2.0) - range.lo.max(-1.0))
            }
        };
        state.set(slot, value, range);
    }
}

fn at_random<'a>(model: &'a Model, options: &'a Options, rng: &mut Rng) -> (Draft<'a>, State) {
    let (mut draft, mut state) = (Draft::new(model, options), State::new(model.slots()));
    draft.reset(model.plates.iter().cloned().map(Factor::of).collect());
    draft
        .open
        .iter()
        .for_each(|&family| scramble(&mut state, &draft.slots(family), draft.range(family), rng));
    (draft, state)
}

/// Runs `check` on each generated model at a random state, and wants it to apply to `least` cases in all.
fn for_each_model(least: usize, check: impl Fn(&mut Draft, &mut State, &mut Rng) -> usize) {
    let on_model = |seed| {
        let (mut rng, options) = (Rng::new(seed), Options::default());
        let model = random_model(&mut rng);
        let (mut draft, mut state) = at_random(&model, &options, &mut rng);
        check(&mut draft, &mut state, &mut rng)
    };
    let cases: usize = (0..MODELS).map(on_model).sum();
    assert!(cases >= least, "only {cases} cases arose");
}

/// Asserts that `shortcut` minus the joint is the same before and after `slots` move.
fn assert_same_change(
    draft: &Draft,
    family: u32,
    slots: &[u32],
    state: &State,
    rng: &mut Rng,
    mut shortcut: impl FnMut(&State) -> f64,
) {
    let mut moved = state.clone();
    scramble(&mut moved, slots, draft.range(family), rng);
    let [before, after] = [state, &moved].map(|state| (joint(&draft.factors, state), shortcut(state)));
    assert_close(after.1 - before.1, after.0 - before.0, before.0);
}

fn assert_close(found: f64, expected: f64, scale: f64) {
    assert!(
        (found - expected).abs() <= 1e-9 * (1.0 + scale.abs() + expected.abs()),
        "{found} against {expected}"
    );
}

#[test]
fn batched_conditionals_agree_with_the_joint() {
    for_each_model(1000, |draft, state, rng| {
        let mut cases = 0;
        for &family in &draft.open {
            for batch in batches(&draft.factors, family, &draft.slots(family)) {
                let density = |factor: usize| draft.factors[factor].ln_density.clone();
                let mut conditional =
                    Conditional::new(draft.model, &draft.priors[&family], &batch, Scale::Own, density);
                conditional.enter(state);
                // One member moves in the joint, while all move in the batch: they must not feel one another.
                let (site, mut others) = (rng.below(batch.slots.len()), state.clone());
                assert_same_change(draft, family, &batch.slots[site..=site], state, &mut rng.clone(), |at| {
                    scramble(&mut others, &batch.slots, draft.range(family), rng);
                    let value = |(own, &slot): (usize, &u32)| {
                        (if own == site { at } else { &others }).values()[slot as usize]
                    };
                    let trials: Vec<f64> = batch.slots.iter().enumerate().map(value).collect();
                    let mut ln_densities = trials.clone();
                    conditional.evaluate(state, &trials, &mut ln_densities);
                    ln_densities[site]
                });
                cases += 1;
            }
        }
        cases
    });
}

#[test]
fn derived_conjugate_forms_agree_with_the_joint() {
    for_each_model(300, |draft, state, rng| {
        let mut cases = 0;
        for &family in draft.open.iter().filter(|&&family| !draft.is_discrete(family)) {
            let in_batches = batches(&draft.factors, family, &draft.slots(family))
                .into_iter()
                .map(|batch| derive_batch(draft, family, batch));
            for derived in in_batches.chain([derive_whole(draft, family)]).flatten() {
                // The coefficients are read once, before the move, as an update reads them.
                let terms = || {
                    derived
                        .parts
                        .iter()
                        .flat_map(|(expansion, count)| expansion.terms.iter().map(move |term| (term, *count)))
                };
                let coefficients: Vec<Vec<f64>> =
                    terms().map(|(term, count)| rows(&term.coefficient, count, state, &[])).collect();
                assert_same_change(draft, family, &derived.slots, state, rng, |at| {
                    let of_term = |((term, count), coefficients): (
                        (&crate::structure::statistics::Term, usize),
                        &Vec<f64>,
                    )| {
                        let statistic = |x: f64| match term.statistic {
                            Statistic::Power(power) => x.powf(power),
                            Statistic::Ln => x.ln(),
                            Statistic::LnComplement => (1.0 - x).ln(),
                        };
                        rows(&term.leaf, count, at, &[])
                            .into_iter()
                            .zip(coefficients)
                            .map(|(x, c)| c * statistic(x))
                            .sum::<f64>()
                    };
                    terms().zip(&coefficients).map(of_term).sum()
                });
                cases += 1;
            }
        }
        cases
    });
}

#[test]
fn gaussian_blocks_agree_with_the_joint() {
    for_each_model(40, |draft, state, _| {
        let block: Families =
            draft.open.iter().copied().filter(|&family| draft.range(family) == Range::REAL).collect();
        let total: Expr = draft.factors.iter().map(|factor| factor.ln_density.total(factor.rows)).sum();
        let Some(products) =
            products(&total, 1, &Dependence::new([&total], |leaf| block.contains(&leaf.family)))
        else {
            return 0;
        };
        let slots: Vec<u32> = block.iter().flat_map(|&family| draft.slots(family)).collect();
        let mut gaussian = Gaussian::new(System::new(slots.clone(), &products, f64::MAX).unwrap());
        assert!(gaussian.solve(&state.planes()));
        let half_ln_det = -gaussian.centre(state);
        // Differences are exact for a quadratic: the mean is the peak, and they give the whole precision matrix.
        let moved = |steps: &[(usize, f64)]| {
            let mut moved = state.clone();
            steps.iter().for_each(|&(k, step)| {
                moved.set(slots[k], moved.values()[slots[k] as usize] + step, Range::REAL)
            });
            joint(&draft.factors, &moved)
        };
        let (size, peak) = (slots.len(), moved(&[]));
        let along: Vec<f64> = (0..size).map(|k| moved(&[(k, 1.0)])).collect();
        (0..size).for_each(|k| assert_close(along[k], moved(&[(k, -1.0)]), peak));
        let entry = |at: usize| {
            along[at % size] + along[at / size] - peak - moved(&[(at % size, 1.0), (at / size, 1.0)])
        };
        let mut precision: Vec<f64> = (0..size * size).map(entry).collect();
        assert!(kusari_math::dense::cholesky(size, &mut precision));
        assert_close(
            2.0 * half_ln_det,
            kusari_math::dense::ln_det_from_cholesky(size, &precision),
            100.0 * peak,
        );
        1
    });
}

#[test]
fn smooth_blocks_are_the_joint_times_the_jacobian() {
    for_each_model(MODELS as usize, |draft, state, rng| {
        let block: Families =
            draft.open.iter().copied().filter(|&family| !draft.is_discrete(family)).collect();
        let coordinates = coordinates(draft, &block, true).unwrap();
        let input: Vec<f64> =
            (0..coordinates.weights_from + coordinates.weights()).map(|_| rng.uniform()).collect();
        let (dim, mut store) = (coordinates.dim, Store::new(&coordinates.columns));
        let slots: Vec<u32> = block.iter().flat_map(|&family| draft.slots(family)).collect();
        let mut values = |k: usize, step: f64| {
            let (mut input, mut moved) = (input.clone(), state.clone());
            input[k] += step;
            store.write(&mut moved, &input);
            slots.iter().map(|&slot| moved.values()[slot as usize]).collect::<Vec<f64>>()
        };
        let slope = |k| {
            values(k, 1e-5)
                .into_iter()
                .zip(values(k, -1e-5))
                .map(|(up, down)| (up - down) / 2e-5)
                .collect::<Vec<_>>()
        };
        let (jacobian, mut gram): (Vec<f64>, _) = ((0..dim).flat_map(slope).collect(), vec![0.0; dim * dim]);
        kusari_math::dense::gram(dim, dim, &jacobian, &mut gram);
        assert!(kusari_math::dense::cholesky(dim, &mut gram));
        let claimed: f64 = coordinates
            .ln_jacobian
            .iter()
            .flat_map(|term| rows(&term.value, term.positions.len(), state, &input))
            .sum();
        assert_close(claimed, 0.5 * kusari_math::dense::ln_det_from_cholesky(dim, &gram), 1e3);

        let fast = kusari_expr::hoist_repeated_rows(&[ln_density_in(
            draft,
            &coordinates,
            &draft.open,
            &block,
            identity,
        )])
        .remove(0);
        let found = rows(&fast, 1, state, &input)[0];
        store.write(state, &input);
        assert_close(found, joint(&draft.factors, state), 0.0);
        let mut back = vec![0.0; dim];
        Program::new(coordinates.inverse).machine().evaluate(&state.with_input(&input), &mut back);
        back.iter().zip(&input).for_each(|(back, given)| assert_close(*back, *given, 0.0));
        1
    });
}

#[test]
fn summing_out_agrees_with_brute_force() {
    for_each_model(MODELS as usize, |draft, state, _| {
        let (whole, families) = (draft.factors.clone(), draft.open.clone());
        let discrete = families.iter().filter(|&&family| draft.is_discrete(family));
        let states: Vec<(u32, Range)> = discrete
            .flat_map(|&family| draft.slots(family).into_iter().zip(std::iter::repeat(draft.range(family))))
            .collect();
        let total: Expr = whole.iter().map(|factor| factor.ln_density.total_plainly(factor.rows)).sum();
        let mut machine = Program::new(vec![Output::at(0, total)]).machine();
        let term = |bits: u32| {
            let (mut at, mut ln_density) = (state.clone(), [0.0]);
            states
                .iter()
                .enumerate()
                .for_each(|(k, &(slot, range))| at.set(slot, range.lo + f64::from(bits >> k & 1), range));
            machine.evaluate(&at.planes(), &mut ln_density);
            ln_density[0]
        };
        let expected = (0..1 << states.len()).map(term).fold(f64::NEG_INFINITY, ln_add_exp);
        sum_out(draft).unwrap();
        assert_close(joint(&draft.factors, state), expected, 0.0);
        usize::from(draft.open.iter().all(|&family| !draft.is_discrete(family)))
    });
}

#[test]
fn sums_on_the_probability_scale_agree_with_the_log_scale() {
    let cases = (0..MODELS).flat_map(|seed| {
        let (mut rng, options) = (Rng::new(seed), Options::default());
        let model = random_histories(&mut rng);
        let (mut draft, state) = at_random(&model, &options, &mut rng);
        sum_out(&mut draft).unwrap();
        let compare = |factor: &Factor| {
            let hasty =
                Some(hasty(&factor.ln_density, &draft.open)).filter(|hasty| *hasty != factor.ln_density)?;
            let [found, expected] =
                [&hasty, &factor.ln_density].map(|form| rows(form, factor.rows, &state, &[]));
            found.into_iter().zip(expected).for_each(|(found, expected)| assert_close(found, expected, 0.0));
            Some(())
        };
        draft.factors.iter().filter_map(compare).collect::<Vec<()>>()
    });
    let cases = cases.count();
    assert!(cases >= MODELS as usize / 2, "only {cases} cases arose");
}
