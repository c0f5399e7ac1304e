//! Advancing chains, and their draws as R's matrices: a row for each draw, a column for each scalar.

use std::ops::Range;

use kusari::draws::{Draws, Layout, Variable};
use kusari::{Destination, Penalty, Sampling, Session, Summary, Tracked, Tracker};
use savvy::{Result, Sexp};

use crate::arguments::Arguments;
use crate::value::Value;

/// Rows moved at a time in a transposition, so that both sides stay in the cache.
const BLOCK: usize = 64;
/// A fixed-length run counts as converged with 100 effective draws for each of the usual four chains.
const ENOUGH_ESS: f64 = 400.0;

/// For each of `monitors`, why it cannot be recorded, or nothing.
pub fn refusals(arguments: &Arguments) -> Result<Sexp> {
    let (session, monitors) = (arguments.session()?, arguments.texts("monitors")?);
    let refusal = |monitor| Value::texts(session.layout(std::slice::from_ref(monitor)).err());
    Value::list(&monitors, refusal).build()
}

/// Makes `iterations` more under `monitors`, each with one of the `types`. The traces share their matrices.
pub fn track(arguments: &Arguments) -> Result<Sexp> {
    let (session, thin, iterations) =
        (arguments.session()?, arguments.count("thin")?, arguments.count("iterations")?);
    let (monitors, types) = (arguments.texts("monitors")?, arguments.texts("types")?);
    let trackers = monitors.iter().zip(&types).map(|(name, kind)| session.tracker(tracked(name, kind), thin));
    let mut trackers = trackers.collect::<kusari::Result<Vec<_>>>()?;
    let (earlier, mut borrowed) = (divergences(session), trackers.iter_mut().collect::<Vec<_>>());
    arguments.watch(|control| session.track(&mut borrowed, iterations, control))?;

    let chains = session.chains().len();
    let traces: Vec<&Tracker> = trackers
        .iter()
        .zip(&types)
        .filter(|(_, kind)| *kind == "trace")
        .map(|(tracker, _)| tracker)
        .collect();
    let monitor = |(tracker, kind): (&Tracker, &String)| {
        let mut fields = columns(tracker.variable(), tracker.names());
        let figures = figures(tracker, kind, chains);
        fields.push(("figures", Value::numbers(vec![figures.len()], figures)));
        Value::Record(fields)
    };
    Value::Record(vec![
        ("monitors", Value::list(trackers.iter().zip(&types), monitor)),
        ("chains", Value::list(0..chains, |chain| traces_matrix(&traces, chain))),
        ("divergences", Value::counts([divergences(session) - earlier])),
    ])
    .build()
}

fn tracked<'a>(name: &'a str, kind: &str) -> Tracked<'a> {
    match kind {
        "trace" => Tracked::Trace(name),
        "deviances" | "WAIC" => Tracked::Deviances,
        "pD" | "total" => Tracked::Penalty(Penalty::Parameters),
        "popt" => Tracked::Penalty(Penalty::Optimism),
        _ => Tracked::Moments(name),
    }
}

/// What a tracker holds other than a trace.
fn figures(tracker: &Tracker, kind: &str, chains: usize) -> Vec<f64> {
    let moments = (0..chains).flat_map(|chain| tracker.moments(chain));
    match kind {
        "trace" => Vec::new(),
        "mean" => moments.map(|(mean, _)| mean).collect(),
        "variance" => moments.map(|(_, variance)| variance).collect(),
        "WAIC" => tracker.waic_penalties(),
        "total" => tracker.totals().to_vec(),
        _ => tracker.pooled(),
    }
}

fn divergences(session: &Session) -> usize {
    session.updates().iter().map(|update| update.divergences as usize).sum()
}

fn traces_matrix<'a>(traces: &'a [&Tracker], chain: usize) -> Value<'a> {
    let draws = traces.first().map_or(0, |tracker| tracker.draws());
    let width = traces.iter().map(|tracker| tracker.variable().width()).sum();
    Value::array(vec![draws, width], move |mut out| {
        for tracker in traces {
            let width = tracker.variable().width();
            let columns = out.split_off_mut(..width * draws).expect("the matrix holds every trace");
            for (block, rows) in tracker.trace(chain).chunks(BLOCK * width).enumerate() {
                for (scalar, column) in columns.chunks_mut(draws).enumerate() {
                    let values = rows[scalar..].iter().step_by(width);
                    column[block * BLOCK..].iter_mut().zip(values).for_each(|(out, &value)| *out = value);
                }
            }
        }
        Ok(())
    })
}

/// Records `draws` a chain with their summary, or with no `monitors`, extends the last recording to so many.
pub fn sample(arguments: &Arguments) -> Result<Sexp> {
    let (session, draws) = (arguments.session()?, Some(arguments.count("draws")?));
    let sampling = Sampling {
        monitors: arguments.texts("monitors")?,
        draws,
        thin: arguments.count("thin")?,
        ess: ENOUGH_ESS,
        destination: Destination::ROOMY,
        ..Sampling::default()
    };
    let fit = arguments.watch(|control| match sampling.monitors.is_empty() {
        true => session.extend(draws, control),
        false => session.sample(&sampling, control),
    })?;
    let (posterior, summary) = (fit.run().posterior(), fit.summary()?);
    let mut fields = group(&posterior);
    fields.extend([("summary", table(summary)), ("verdict", Value::texts([&summary.verdict]))]);
    Value::Record(fields).build()
}

/// Stored draws, in the form that `track` gives.
fn group(draws: &Draws) -> Vec<(&str, Value<'_>)> {
    let chains = Value::list(0..draws.chains(), |chain| matrix(draws, chain..chain + 1));
    vec![("monitors", layout(draws.layout())), ("chains", chains)]
}

/// The stored draws of some chains, one chain below another.
pub fn matrix(draws: &Draws, chains: Range<usize>) -> Value<'_> {
    let (rows, width) = (chains.len() * draws.per_chain(), draws.layout().width());
    Value::array(vec![rows, width], move |mut out| {
        draws.for_each_column(0..width, chains, |_, _, column| {
            out.split_off_mut(..rows).expect("the matrix holds every scalar").copy_from_slice(column);
            Ok(())
        })
    })
}

/// What the columns of stored draws hold.
pub fn layout(layout: &Layout) -> Value<'_> {
    Value::list(layout.variables(), |variable| {
        Value::Record(columns(variable, (0..variable.width()).map(|at| variable.scalar_name(at)).collect()))
    })
}

/// Which elements of which variable some columns hold.
fn columns(variable: &Variable, names: Vec<String>) -> Vec<(&'static str, Value<'static>)> {
    let stored = 0..variable.width();
    vec![
        ("variable", Value::texts([variable.name()])),
        ("dims", Value::counts(variable.dims().iter().copied())),
        ("elements", Value::counts(stored.clone().map(|at| variable.element(at) + 1))),
        ("labels", Value::texts(stored.map_while(|at| variable.scalar_label(at)))),
        ("names", Value::Texts(names)),
    ]
}

/// A column for each scalar: its mean, sd, five quantiles, R-hat and bulk ESS.
fn table(summary: &Summary) -> Value<'_> {
    let figures = summary.scalars.iter().flat_map(|of| {
        let [r_hat, ess] = [of.r_hat, of.ess_bulk].map(|figure| figure.unwrap_or(f64::NAN));
        [of.mean, of.sd, of.q2_5, of.q25, of.q50, of.q75, of.q97_5, r_hat, ess]
    });
    Value::numbers(vec![9, summary.scalars.len()], figures)
}
