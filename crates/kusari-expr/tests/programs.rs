//! Simplifying, reducing, hoisting and compiling must not change a value: random expressions are checked
//! against plain arithmetic on every row, and their gradients against differences.

use kusari_expr::{
    Expr, Index, Leaf, Output, Plane, Program, Range, SpareThreads, Unary, gradient, hoist_repeated_rows,
};
use kusari_math::{Rng, special};

fn run(outputs: Vec<Output>, state: &[f64], baseline: bool) -> Vec<f64> {
    let program = Program::new(outputs);
    let mut machine = if baseline { program.machine().on_baseline() } else { program.machine() };
    let (mut results, ln): (_, Vec<f64>) =
        (vec![0.0; program.output_len()], state.iter().map(|x| x.ln()).collect());
    machine.evaluate(&[state, &ln, &[], state], &mut results);
    results
}

#[test]
fn vector_functions_match_the_standard_library() {
    let mut rng = Rng::new(1);
    let edges = [
        0.0,
        1.0,
        -1.0,
        5e-324,
        1e-310,
        1e308,
        709.7,
        710.0,
        -700.0,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
    ];
    let spread = |k: usize| rng.normal() * [1e-12, 1e-3, 1.0, 30.0, 1e9][k % 5];
    let xs: Vec<f64> = edges.into_iter().chain((0..5000).map(spread)).collect();
    type Case = (Unary, fn(f64) -> f64, f64);
    let cases: [Case; 8] = [
        (Unary::Exp, f64::exp, 1e-306),
        (Unary::Expm1, f64::exp_m1, f64::MIN_POSITIVE),
        (Unary::Ln, f64::ln, 0.0),
        (Unary::Ln1p, f64::ln_1p, 0.0),
        (Unary::Softplus, |x| x.max(0.0) + (-x.abs()).exp().ln_1p(), 1e-306),
        (Unary::Ilogit, |x| 1.0 / (1.0 + (-x).exp()), 1e-306),
        (Unary::LnGamma, special::ln_gamma, 2e-14),
        (Unary::Digamma, special::digamma, 2e-14),
    ];
    for ((op, reference, floor), baseline) in cases.into_iter().flat_map(|case| [(case, false), (case, true)])
    {
        let input = Expr::input(Index::consecutive(0, xs.len()));
        let found = run(vec![Output::rows(0, xs.len(), input.unary(op))], &xs, baseline);
        for (&x, found) in xs.iter().zip(found).filter(|(x, _)| op != Unary::Digamma || **x > 1e-300) {
            let expected = reference(x);
            let close = (found - expected).abs() <= 2e-15 * expected.abs() + floor;
            assert!(
                close || found == expected || (found.is_nan() && expected.is_nan()),
                "{op:?}({x}) = {found}, not {expected}"
            );
        }
    }
}

const SLOTS: usize = 7;

/// A random expression beside its rows in plain arithmetic. All stay positive, so every function applies.
fn random(rng: &mut Rng, rows: usize, depth: usize, state: &[f64]) -> (Expr, Vec<f64>) {
    if depth == 0 {
        let mut indices: Vec<u32> = (0..rows).map(|_| rng.below(SLOTS) as u32).collect();
        match rng.below(4) {
            0 => indices.fill(rng.below(SLOTS) as u32),
            1 => indices.sort_unstable(),
            _ => {}
        }
        if rng.below(5) < 2 {
            let jitter = rng.below(2) as f64;
            let values: Vec<f64> =
                indices.iter().map(|&k| 0.5 + f64::from(k) / 4.0 + jitter * rng.uniform()).collect();
            return (Expr::data(&values), values);
        }
        let values = indices.iter().map(|&slot| state[slot as usize]).collect();
        return (
            Expr::state(Leaf {
                plane: Plane::Value,
                slots: Index::new(indices),
                family: 0,
                range: Range::POSITIVE,
            }),
            values,
        );
    }
    let second_depth = rng.below(depth);
    let ((a, xs), (b, ys)) = (random(rng, rows, depth - 1, state), random(rng, rows, second_depth, state));
    let each = |f: fn(f64, f64) -> f64| xs.iter().zip(&ys).map(|(&x, &y)| f(x, y)).collect::<Vec<f64>>();
    match rng.below(14) {
        0 | 1 => (a + b, each(|x, y| x + y)),
        2 | 3 => (a * b, each(|x, y| x * y)),
        4 => (a / b, each(|x, y| x / y)),
        5 => ((a - b).square() + 0.1, each(|x, y| (x - y).powi(2) + 0.1)),
        6 => ((a * b).ln().softplus(), each(|x, y| (x * y).ln_1p())),
        7 => (1.0 - (a.sqrt() - b.sqrt()).ilogit(), each(|x, y| 1.0 / (1.0 + (x.sqrt() - y.sqrt()).exp()))),
        8 => (a.pow(b.ilogit()), each(|x, y| x.powf(1.0 / (1.0 + (-y).exp())))),
        9 => (Expr::ln_sum_exp([a, b]), each(special::ln_add_exp)),
        10 => (Expr::ln_sum_exp([a.ln(), b.ln(), 0.0.into()]), each(|x, y| (x + y).ln_1p())),
        11 => {
            let choice = Expr::data_from_fn(rows, |row| (1 + row % 2) as f64);
            (choice.pick([a, b]), (0..rows).map(|row| if row % 2 == 0 { xs[row] } else { ys[row] }).collect())
        }
        12 if rows > 1 => {
            let earlier: Index = (0..rows).map(|row| row.saturating_sub(rng.below(3)) as u32).collect();
            let mut h = xs.clone();
            (0..rows)
                .filter(|&row| earlier.at(row) != row)
                .for_each(|row| h[row] += 0.5 * h[earlier.at(row)] / (1.0 + ys[row]));
            (a.recurrence(vec![(0.5 / (1.0 + b), earlier)]), h)
        }
        _ => {
            let groups: Index = (0..rows).map(|_| rng.below(3) as u32).collect();
            let sum = |row: usize| {
                (0..rows).filter(|&other| groups[other] == groups[row]).map(|other| xs[other]).sum::<f64>()
            };
            (
                a.pool(&groups, 3).take(&groups) / rows as f64,
                (0..rows).map(|row| sum(row) / rows as f64).collect(),
            )
        }
    }
}

#[test]
fn random_expressions_keep_their_values_and_gradients() {
    for seed in 0..600 {
        let mut rng = Rng::new(seed);
        let (rows, baseline) = ([1, 2, 5, 6, 8, 37, 256, 300][rng.below(8)], seed % 4 == 0);
        let state: Vec<f64> = (0..SLOTS).map(|_| 0.3 + 1.5 * rng.uniform()).collect();
        let depth = 1 + rng.below(4);
        let (expr, expected) = random(&mut rng, rows, depth, &state);
        let assert_close = |found: f64, expected: f64, tolerance: f64| {
            assert!((found - expected).abs() <= tolerance, "seed {seed}: {found} against {expected}");
        };
        let found = run(vec![Output::rows(0, rows, expr.clone())], &state, baseline);
        found
            .iter()
            .zip(&expected)
            .for_each(|(found, expected)| assert_close(*found, *expected, 1e-11 * expected));

        let (total, size) =
            (hoist_repeated_rows(&[expr.total(rows)]).remove(0), expected.iter().sum::<f64>());
        let total_at = |slot: usize, step: f64| {
            let mut moved = state.clone();
            moved[slot] += step;
            run(vec![Output::at(0, total.clone())], &moved, baseline)[0]
        };
        assert_close(total_at(0, 0.0), size, 1e-11 * size);
        let slopes = gradient(&total, |_| true)
            .into_iter()
            .map(|(leaf, value)| Output { value, positions: leaf.slots });
        let slopes = run(slopes.chain([Output::at(SLOTS, 0.0.into())]).collect(), &state, baseline);
        for (slot, slope) in slopes.into_iter().take(SLOTS).enumerate() {
            assert_close(
                slope,
                (total_at(slot, 1e-6) - total_at(slot, -1e-6)) / 2e-6,
                1e-6 * (size + slope.abs()),
            );
        }
    }
}

#[test]
fn spare_threads_change_no_bit_of_a_result() {
    let (rows, groups, mut rng) = (300_007, 50, Rng::new(1));
    let group: Index = (0..rows).map(|_| rng.below(groups) as u32).collect();
    let columns = (0..4).map(|k| Expr::input(Index::single(k)) * Expr::data_from_fn(rows, |_| rng.normal()));
    let eta = Expr::input(group) + columns.sum::<Expr>();
    let total = (eta.softplus() - eta.exp()).total_plainly(rows);
    let slopes =
        gradient(&total, |_| true).into_iter().map(|(leaf, value)| Output { value, positions: leaf.slots });
    let outputs: Vec<Output> =
        slopes.chain([Output::at(groups, total), Output::rows(groups + 1, rows, eta)]).collect();
    let state: Vec<f64> = (0..groups).map(|_| rng.normal()).collect();
    let alone = run(outputs.clone(), &state, false);
    for helpers in [1, 2, 6] {
        let _lent = SpareThreads::lend(helpers);
        assert!(run(outputs.clone(), &state, false) == alone, "{helpers} spare threads");
    }
}

#[test]
fn a_zero_factor_wins_over_infinity() {
    let (x, weights) = (Expr::input(Index::consecutive(0, 9)), Expr::data_from_fn(9, |row| (row % 2) as f64));
    let state: Vec<f64> = (0..9).map(|row| (row % 2) as f64).collect();
    let terms = [&weights * x.ln(), Expr::input(Index::single(0)) * x.ln() + &x];
    let totals = terms.iter().enumerate().map(|(position, term)| Output::at(position, term.total_plainly(9)));
    assert_eq!(run(totals.collect(), &state, false), [0.0, 4.0]);
}

#[test]
fn sums_of_squares_cost_the_same_for_any_number_of_rows() {
    let cost = |rows: usize| {
        let column = |phase: f64| Expr::data_from_fn(rows, |row| (row as f64 * phase).sin());
        let coefficient = |slot| Expr::input(Index::single(slot));
        let residuals =
            [column(1.0) - coefficient(0), column(1.0) - coefficient(0) - coefficient(1) * column(2.0)];
        residuals.map(|residual| Program::new(vec![Output::at(0, residual.square().total(rows))]).cost())
    };
    assert_eq!(cost(100), cost(10_000));
}

#[test]
fn a_very_deep_expression_needs_no_stack() {
    let x = Expr::input(Index::single(0));
    let deep = (0..100_000).fold(x.clone(), |sum, _| (sum + &x).abs());
    let slopes =
        gradient(&deep, |_| true).into_iter().map(|(leaf, value)| Output { value, positions: leaf.slots });
    assert_eq!(run(slopes.collect(), &[2.0], false), [100_001.0]);
}

#[test]
fn an_underflow_does_not_cancel_an_overflow() {
    for rows in [1, 9] {
        let x = Expr::input(Index::consecutive(0, rows));
        let (tiny, huge) = ((-&x).exp(), 1.0 + x.exp());
        let lost =
            [tiny.clone(), &x / &huge, huge.recip(), &tiny * (&tiny / &x), (&tiny / &x).square(), x.pow(-&x)];
        for lost in lost {
            let product = Output::rows(0, rows, lost * (2.0 * &x).exp());
            assert_eq!(run(vec![product], &vec![1000.0; rows], false), vec![f64::INFINITY; rows]);
        }
    }
}
