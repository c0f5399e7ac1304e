//! Verdicts, and running until converged.

use kusari_draws::{Decision, Destination, Finding, Kind, StoppingRule, Store, Summary, Variable};

use crate::support::{layout, run_of, series, spec, store_of, summary_of};

const RULE: StoppingRule = StoppingRule { min_ess: 1000.0, max_draws: 100_000 };

fn findings(edit: impl Fn(usize, f64) -> f64) -> Vec<Finding> {
    let x = series(5, 4, 1000, 0.3).into_iter().enumerate().map(|(i, x)| edit(i, x));
    summary_of(4, x.collect()).verdict.findings
}

#[test]
fn good_draws_converge_even_with_a_heavy_tail() {
    assert_eq!(summary_of(4, series(5, 4, 1000, 0.3)).verdict.to_string(), "Converged.");
    assert_eq!(findings(|_, x| x.powi(-5)), []);
}

#[test]
fn slow_mixing_is_not_given_a_graver_name() {
    for seed in 0..50 {
        let findings = summary_of(4, series(seed, 4, 1000, 0.97)).verdict.findings;
        assert!(matches!(
            findings[..],
            [Finding::HighRHat { .. }, Finding::LowEss { .. }] | [Finding::LowEss { .. }]
        ));
    }
}

#[test]
fn separate_modes_and_stuck_chains_are_named() {
    assert!(matches!(
        findings(|i, x| if i < 1000 { x + 8.0 } else { x })[..],
        [Finding::SeparateModes { .. }]
    ));
    let stuck = findings(|i, x| if i / 1000 == 2 { 0.1 } else { x });
    assert!(matches!(stuck[..], [Finding::StuckChain { chain: 3, .. }]), "{stuck:?}");
    assert!(matches!(findings(|i, _| (i / 1000) as f64)[..], [Finding::StuckChain { .. }]));
    assert_eq!(findings(|_, _| 0.5), [Finding::NothingMoved]);
}

#[test]
fn a_random_walk_never_converges_and_is_mostly_called_drift() {
    let verdicts: Vec<_> = (0..100).map(|seed| summary_of(4, series(seed, 4, 1000, 1.0)).verdict).collect();
    assert!(verdicts.iter().all(|verdict| !verdict.to_string().contains("Converged")));
    let named =
        verdicts.iter().filter(|verdict| matches!(verdict.findings[..], [Finding::Drift { .. }])).count();
    assert!(named >= 90, "{named} of 100");
}

#[test]
fn constants_rare_events_and_switching_labels_do_not_count() {
    let rare = (0..4000).map(|i| f64::from((700..730).contains(&i))).collect();
    let label = (0..4000).map(|i| f64::from(i / 1000)).collect();
    let [x, constant, event, switching] = ["x", "c", "rare", "label"].map(|name| Variable::new(name, &[]));
    let columns = [series(5, 4, 1000, 0.0), vec![2.0; 4000], rare, label];
    let run = store_of([x, constant, event, switching.unjudged()], 4, &columns).run();
    let summary = Summary::of(&run, 1000.0, 1).unwrap();
    assert!(summary.scalars[2].ess_bulk.unwrap() < 1000.0);
    assert!(summary.verdict.converged(), "{}", summary.verdict);
}

#[test]
fn an_unknown_that_never_or_hardly_moves_is_no_constant_or_rare_event() {
    let findings = |stuck: Vec<f64>| {
        let x = Variable::new("x", &[3]).with_moving(|stored| stored != 1);
        let run = store_of([x], 4, &[series(5, 4, 1000, 0.0), vec![2.0; 4000], stuck]).run();
        Summary::of(&run, 1000.0, 1).unwrap().verdict.findings
    };
    let never = findings(vec![0.0; 4000]);
    assert!(matches!(&never[..], [Finding::NeverMoved { culprit }] if culprit.to_string() == "x[3]"));
    assert_ne!(findings((0..4000).map(|i| f64::from(i >= 3970)).collect()), []);
}

#[test]
fn divergences_spoil_the_verdict_but_do_not_prolong_the_run() {
    let mut spec = spec([Variable::new("x", &[])], 1, 4000);
    spec.stats = layout([Variable::new("lp", &[]), Variable::new("diverging", &[]).with_kind(Kind::Flag)]);
    let (store, mut writers) = Store::create(&Destination::default(), &spec).unwrap();
    for (i, x) in series(5, 1, 4000, 0.0).into_iter().enumerate() {
        writers[0].push(&[x], &[-x * x, f64::from(i % 2000 == 7)]).unwrap();
    }
    writers[0].flush().unwrap();
    let Decision::Stop(summary) = RULE.check(&store.run(), 1).unwrap() else { panic!("it should stop") };
    assert_eq!(summary.verdict.findings, [Finding::Divergences { divergent: 2, draws: 4000 }]);
}

#[test]
fn many_scalars_converge_in_a_few_checks() {
    let (mut draws, mut checks) = (200, 1);
    let summary = loop {
        let columns: Vec<_> = (0..1000).map(|seed| series(seed, 4, draws, 0.5)).collect();
        match RULE.check(&store_of([Variable::new("x", &[1000])], 4, &columns).run(), 2).unwrap() {
            Decision::Stop(summary) => break summary,
            Decision::Continue(more) => (draws, checks) = (more, checks + 1),
        }
    };
    // A third of the draws are effective, so one scalar alone needs 750 a chain.
    assert!(summary.verdict.converged() && checks <= 4 && draws <= 4 * 750, "{checks} checks, {draws} draws");
}

#[test]
fn a_run_that_cannot_converge_ends() {
    let capped = StoppingRule { max_draws: 1500, ..RULE };
    assert_eq!(capped.check(&run_of(4, series(1, 4, 1000, 1.0)), 1).unwrap(), Decision::Continue(1500));
    assert!(matches!(capped.check(&run_of(4, series(1, 4, 1500, 1.0)), 1), Ok(Decision::Stop(_))));
    assert!(matches!(RULE.check(&run_of(1, vec![f64::NAN; 10]), 1), Ok(Decision::Stop(_))));
    let stuck = (0..40_000).map(|i| f64::from(i / 20_000)).collect();
    assert!(matches!(RULE.check(&run_of(2, stuck), 1), Ok(Decision::Stop(_))));
}
