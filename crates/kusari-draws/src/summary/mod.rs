//! Posterior summaries and convergence diagnostics.

mod autocovariance;
mod halves;
mod kernels;
mod ranking;
mod scalar;
mod scores;
mod spread;
mod symptom;
mod tail;

pub use autocovariance::autocorrelation;
use halves::Split;
pub use scalar::ScalarSummary;
use scalar::Summariser;
pub(crate) use scalar::{MIN_DRAWS, Standing};
use scores::Scores;
use serde::{Serialize, Serializer};
pub use spread::Histogram;
pub(crate) use symptom::Symptom;

use crate::{Draws, Error, Group, Result, Run, Variable, Verdict, slabs};

/// The effective draws that a verdict asks for unless told otherwise.
pub const DEFAULT_MIN_ESS: f64 = 1000.0;

/// A run's kept draws in figures, with a verdict. It serialises to the `--json` output.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The number of chains.
    pub chains: usize,
    /// The draws in each chain.
    pub draws: usize,
    /// Every stored scalar, in layout order.
    #[serde(rename = "variables", serialize_with = "by_name")]
    pub scalars: Vec<ScalarSummary>,
    /// Whether the figures can be trusted.
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Summary {
    /// Summarises a run and judges it against `min_ess`. The result is the same for any `threads`.
    pub fn of(run: &Run, min_ess: f64, threads: usize) -> Result<Self> {
        let posterior = run.posterior();
        let scalars = summarise(&posterior, threads)?;
        let verdict = Verdict::new(&scalars, &posterior, count_divergences(run)?, min_ess);
        Ok(Self { chains: posterior.chains(), draws: posterior.per_chain(), scalars, verdict })
    }
}

/// Summarises every scalar of any group, in layout order, with no verdict.
pub fn summarise(draws: &Draws, threads: usize) -> Result<Vec<ScalarSummary>> {
    summarise_some(draws, threads, Variable::width)
}

/// Summarises the first `wanted(variable)` scalars of each variable.
pub(crate) fn summarise_some(
    draws: &Draws,
    threads: usize,
    wanted: impl Fn(&Variable) -> usize,
) -> Result<Vec<ScalarSummary>> {
    if draws.per_chain() == 0 {
        return Err(Error::NoDraws);
    }
    if draws.layout().width() == 0 {
        return Ok(Vec::new());
    }
    let split = Split { chains: draws.chains(), draws: draws.per_chain() };
    let scores = Scores::new(split.total());
    slabs::map_scalars(draws, threads, wanted, |summariser: &mut Summariser, variable, stored, x| {
        summariser.summarise(variable, stored, x, (split, &scores))
    })
}

fn count_divergences(run: &Run) -> Result<usize> {
    let Some(stats) = run.group(Group::SampleStats) else { return Ok(0) };
    let column = stats.layout().scalar_names().position(|name| name == "diverging");
    let mut count = 0;
    for chain in 0..stats.chains() {
        stats.for_each_column(column, chain..chain + 1, |_, _, flags| -> Result<()> {
            count += flags.iter().filter(|&&flag| flag != 0.0).count();
            Ok(())
        })?;
    }
    Ok(count)
}

fn by_name<S: Serializer>(scalars: &[ScalarSummary], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(scalars.iter().map(|scalar| (&scalar.name, scalar)))
}
