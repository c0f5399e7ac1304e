//! The sparse factorisation against the dense one.

use kusari_math::sparse::{Factor, Pattern};
use kusari_math::{Rng, dense, vector};

use crate::assert_all_close;
use crate::shapes::{Shape, values};

fn model_shapes(rng: &mut Rng) -> Vec<Shape> {
    let mut shapes: Vec<Shape> = (0..26).map(|n| Shape::blocks(1, n, 0)).collect();
    shapes.extend([
        Shape::blocks(40, 1, 0),
        Shape::blocks(8, 1, 1),
        Shape::blocks(85, 2, 2),
        Shape::blocks(40, 2, 12),
        Shape::blocks(9, 14, 3),
        Shape::band(300, 1),
        Shape::band(200, 2).with_dense_rows(2),
        Shape::band(150, 11),
        Shape::lattice(18),
        Shape::nested(300, 4).with_dense_rows(1),
        Shape::crossed(rng, 200, 41, 0.1),
        Shape::crossed(rng, 200, 41, 0.35).with_dense_rows(2),
        Shape::crossed(rng, 200, 41, 1.0),
    ]);
    shapes
}

fn check_against_dense(shape: &Shape, rng: &mut Rng) {
    let n = shape.n;
    let pattern = Pattern::analyse(n, &shape.entries);
    let mut factor = Factor::new(&pattern);
    for _reuse in 0..2 {
        let terms = shape.terms(rng);
        let mut l = vec![0.0; n * n];
        terms.iter().for_each(|&(i, j, value)| l[i.max(j) + i.min(j) * n] += value);
        assert!(dense::cholesky(n, &mut l));
        assert!(factor.factorise(&pattern, &values(&pattern, &terms)));
        assert_all_close(&[factor.ln_det()], &[dense::ln_det_from_cholesky(n, &l)], 1e-12);

        let mut x: Vec<f64> = (0..n).map(|_| rng.normal()).collect();
        let mut expected = x.clone();
        factor.solve(&pattern, &mut x);
        dense::solve_lower(n, &l, &mut expected);
        dense::solve_lower_transposed(n, &l, &mut expected);
        assert_all_close(&x, &expected, 1e-12);

        // The noise is M z for standard normal z. It has precision Q if M' Q M = I, that is if z' z = x' Q x
        // for every z.
        let (mut z, mut whitened) = (vec![0.0; n], vec![0.0; n]);
        rng.clone().fill_normal(&mut z);
        factor.add_noise(&pattern, rng, &mut x);
        vector::axpy(-1.0, &expected, &mut x);
        dense::multiply_lower_transposed(n, &l, &x, &mut whitened);
        assert_all_close(&[vector::norm(&whitened)], &[vector::norm(&z)], 1e-11);
    }
}

#[test]
fn model_shapes_match_dense() {
    let mut rng = Rng::new(1);
    model_shapes(&mut rng).iter().for_each(|shape| check_against_dense(shape, &mut rng));
}

#[test]
fn random_patterns_match_dense() {
    let mut rng = Rng::new(2);
    for _ in 0..400 {
        let (n, dense_rows) = (1 + rng.below(120), rng.below(14).saturating_sub(9) as u32);
        let base = match rng.below(3) {
            0 => Shape::random(&mut rng, n, 0),
            1 => Shape::band(n as u32, 1),
            _ => {
                let (second, share) = (rng.below(40) as u32, rng.uniform());
                Shape::crossed(&mut rng, n as u32, second, share)
            }
        };
        let count = (n as f64 * rng.exponential().powi(2)) as usize;
        let entries = [base.entries, Shape::random(&mut rng, base.n, count).entries].concat();
        check_against_dense(&Shape { n: base.n, entries }.with_dense_rows(dense_rows), &mut rng);
    }
}

#[test]
fn a_bad_value_anywhere_is_refused_and_leaves_nan() {
    let mut rng = Rng::new(3);
    for shape in model_shapes(&mut rng).iter().filter(|shape| shape.n > 0) {
        let pattern = Pattern::analyse(shape.n, &shape.entries);
        let mut factor = Factor::new(&pattern);
        let terms = shape.terms(&mut rng);
        let good = values(&pattern, &terms);
        for bad in [f64::NAN, f64::INFINITY, -1e6].repeat(6) {
            let (i, j, _) = terms[rng.below(terms.len())];
            let mut spoilt = good.clone();
            spoilt[pattern.position(i, j)] = bad;
            assert!(!factor.factorise(&pattern, &spoilt));
            let mut x = vec![1.0; shape.n];
            factor.solve(&pattern, &mut x);
            assert!(factor.ln_det().is_nan() && x.iter().all(|x| x.is_nan()));
        }
        assert!(factor.factorise(&pattern, &good));
    }
}

#[test]
fn a_singular_matrix_gets_no_jitter() {
    let pattern = Pattern::analyse(2, &[(1, 0)]);
    let singular = values(&pattern, &[(0, 0, 1.0), (1, 1, 1.0), (0, 1, -1.0)]);
    assert!(!Factor::new(&pattern).factorise(&pattern, &singular));
}

#[test]
fn ln_det_survives_extreme_pivots() {
    let pivots = [1e300, 1e300, 1e-300, 1e-10, 1e-300, 1e-300, 1e-150, 3.0, 1e200].repeat(5);
    let pattern = Pattern::analyse(pivots.len(), &[]);
    let terms: Vec<_> = pivots.iter().enumerate().map(|(i, &pivot)| (i, i, pivot)).collect();
    let mut factor = Factor::new(&pattern);
    assert!(factor.factorise(&pattern, &values(&pattern, &terms)));
    assert_all_close(&[factor.ln_det()], &[pivots.iter().map(|pivot| pivot.ln()).sum()], 1e-14);
}

#[test]
fn hierarchies_have_no_fill() {
    let shape = Shape::nested(50_000, 40).with_dense_rows(2);
    assert_eq!(Pattern::analyse(shape.n, &shape.entries).len(), shape.n + shape.entries.len());
}

#[test]
fn the_flop_limit_is_exact() {
    for shape in [Shape::lattice(20), Shape::nested(500, 3), Shape::blocks(1, 30, 0)] {
        let flops = Pattern::analyse(shape.n, &shape.entries).flops();
        assert!(Pattern::analyse_within(shape.n, &shape.entries, flops).is_some());
        assert!(Pattern::analyse_within(shape.n, &shape.entries, flops - 1.0).is_none());
    }
    assert_eq!(Pattern::analyse(3, &Shape::blocks(1, 3, 0).entries).flops(), 9.0 + 4.0 + 1.0);
}

#[test]
fn sums_made_in_advance_change_no_result() {
    let mut rng = Rng::new(1);
    let shape = Shape::crossed(&mut rng, 300, 41, 0.4);
    let plain = Pattern::analyse(shape.n, &shape.entries);
    let mut makeup = vec![Vec::new(); plain.len()];
    for &(i, j) in &shape.entries {
        makeup[plain.position(i as usize, j as usize)] = vec![(0, rng.normal())];
    }
    for i in 0..shape.n {
        makeup[plain.position(i, i)] = vec![(0, 200.0 + (i % 7) as f64), (1, 1.0)];
    }
    let mut promised = plain.clone();
    promised.promise(|position| Some(&makeup[position]));
    let solve = |pattern: &Pattern, values: &[f64]| {
        let (mut factor, mut x) = (Factor::new(pattern), vec![1.0; shape.n]);
        assert!(factor.factorise(pattern, values));
        factor.solve(pattern, &mut x);
        [x, vec![factor.ln_det()]].concat()
    };
    for scalars in [[0.3, 5.0], [40.0, 0.0]] {
        let mut values: Vec<f64> =
            makeup.iter().map(|terms| terms.iter().map(|&(which, by)| scalars[which] * by).sum()).collect();
        assert_all_close(&solve(&promised, &values), &solve(&plain, &values), 1e-12);
        // A broken promise shows that the sums are in use.
        (0..300).for_each(|i| values[plain.position(i, i)] *= 1.0 + i as f64);
        assert!((solve(&promised, &values)[shape.n] - solve(&plain, &values)[shape.n]).abs() > 1e-3);
    }
}
