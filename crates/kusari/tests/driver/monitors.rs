//! Which elements a monitor names.

use kusari::draws::{Culprit, Finding};
use kusari::{
    Control, Destination, Example, Fit, Model, Options, Result, Sampler, Sampling, Session, Settings,
    split_monitors,
};

use crate::{draws, model, seeded};

fn grid() -> Model {
    model(
        "model {
          m ~ dnorm(0, 1)
          for (i in 1:2) { y[i] ~ dnorm(m, 1); for (j in 1:3) { b[i, j] <- 10 * i + j + 1e-9 * m } }
          gap[1] <- m
          gap[3] <- m
          fixed <- 2
        }
        list(y = c(1, NA))",
    )
}

fn names(model: &Model, list: &str) -> Result<String> {
    let layout = Session::new(model, &seeded(1))?.layout(&split_monitors(list))?;
    Ok(layout.scalar_names().collect::<Vec<_>>().join(" "))
}

#[test]
fn monitors_name_blocks_in_column_major_order() {
    for (list, expected) in [
        ("b[1,2:3], m", "b[1,2] b[1,3] m"),
        ("b[,1]", "b[1,1] b[2,1]"),
        ("b[2,3],m[1],b[1,1],b[2,3]", "b[1,1] b[2,3] m"),
        ("gap,y[],fixed,deviance", "gap[1] gap[3] y[1] y[2] fixed deviance"),
    ] {
        assert_eq!(names(&grid(), list).unwrap(), expected);
    }
    let labelled = Example::named("hierarchical").unwrap().build().unwrap();
    assert_eq!(names(&labelled, "log_rate[dune]").unwrap(), "log_rate[2]");
}

#[test]
fn by_default_data_constants_and_undefined_elements_are_left_out() {
    let names = names(&grid(), "").unwrap();
    let mut names: Vec<&str> = names.split(' ').filter(|name| !name.starts_with("b[")).collect();
    names.sort_unstable();
    assert_eq!(names, ["gap[1]", "gap[3]", "m", "y[2]"]);
}

#[test]
fn a_bad_monitor_is_an_error_that_says_why() {
    for (list, reason) in [
        ("Gap", "did you mean `gap`?"),
        ("b[3,1]", "not within `b[1:2,1:3]`"),
        ("b[1e30,0]", "not within"),
        ("b[1]", "number of indices"),
        ("b[1.5,1]", "whole number"),
        ("gap[2]", "give it a value"),
        ("2*m", "not a name"),
    ] {
        let message = names(&grid(), list).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_variable_comes_back_in_its_own_shape_and_the_deviance_is_that_of_the_data() {
    let sampling = Sampling { monitors: split_monitors("b[2,],m,deviance"), ..draws(5) };
    let fit = Session::new(&grid(), &seeded(1)).unwrap().sample(&sampling, &Control::new()).unwrap();
    let b = fit.variable("b").unwrap();
    assert_eq!(b.dims, [5, 4, 2, 3]);
    let firsts: Vec<String> = b.values.iter().step_by(20).map(|value| format!("{value:.0}")).collect();
    assert_eq!(firsts, ["NaN", "21", "NaN", "22", "NaN", "23"]);
    for (m, deviance) in fit.scalar("m").unwrap().into_iter().zip(fit.scalar("deviance").unwrap()) {
        assert!((deviance - (1.0 - m).powi(2) - std::f64::consts::TAU.ln()).abs() < 1e-12);
    }
}

#[test]
fn the_input_of_a_sort_does_not_count_towards_the_verdict() {
    let session = Session::new(&Example::named("mixture").unwrap().build().unwrap(), &seeded(1)).unwrap();
    let layout = session.layout(&[]).unwrap();
    let excused = layout.variables().iter().filter(|variable| !variable.is_judged());
    assert_eq!(excused.map(|variable| variable.name()).collect::<Vec<_>>(), ["unsorted"]);
}

#[test]
fn an_unknown_that_stays_at_its_start_fails_the_verdict_though_others_move() {
    // A step of 1 never lands within the prior of `b[2]`, while the data fix `b[1]`.
    let text = "model { a ~ dnorm(0, 1); for (i in 1:2) { b[i] ~ dnorm(0, 1e20) } } list(b = c(0, NA))";
    let options = Options { sampler: Sampler::Metropolis, step: Some(1.0), ..Options::default() };
    let inits = vec![kusari::data::parse_assignment("b = c(NA, 0)").unwrap()];
    let mut session = Session::new(&model(text), &Settings { options, inits, ..seeded(1) }).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let destination = Destination::Folder(folder.path().into());
    let sampling = Sampling { monitors: split_monitors("a,b"), destination, ..Sampling::default() };
    let fit = session.sample(&sampling, &Control::new()).unwrap();
    let culprit = Culprit { variable: "b[2]".into(), others: 0 };
    assert_eq!(fit.summary().unwrap().verdict.findings, [Finding::NeverMoved { culprit }]);
    assert_eq!(Fit::open(&folder).unwrap().summary().unwrap().verdict, fit.summary().unwrap().verdict);
}

#[test]
fn what_the_model_or_the_data_fix_passes_the_verdict() {
    let text = "model {
      a ~ dnorm(0, 1); y ~ dnorm(a, 1); twice <- 2 * y
      alive ~ dbern(0.5); seen ~ dbern(0.5 * alive)
      p[1:3] ~ ddirch(weights)
      rest ~ dnorm(0, 1); total ~ dsum(y, rest)
    }
    list(y = 1, seen = 1, weights = c(1, 0, 1), total = 3.5)";
    let sampling = Sampling { monitors: split_monitors("a,y,twice,alive,p,rest"), ..Sampling::default() };
    let fit = Session::new(&model(text), &seeded(1)).unwrap().sample(&sampling, &Control::new()).unwrap();
    let summary = fit.summary().unwrap();
    let constants = summary.scalars.iter().filter(|scalar| scalar.min == scalar.max);
    assert_eq!(
        constants.map(|scalar| &scalar.name).collect::<Vec<_>>(),
        ["y", "twice", "alive", "p[2]", "rest"]
    );
    assert!(summary.verdict.converged(), "{}", summary.verdict);
}
