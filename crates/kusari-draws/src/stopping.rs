//! Deciding whether a run that samples until it converges should go on, and for how long.

use crate::summary::summarise_some;
use crate::{Finding, MAX_R_HAT, Result, Run, Summary, Variable, Verdict, limits};

/// A run with at least this many scalars is first screened on one in `SCREENED_SHARE` of them.
const MIN_SCREENED_WIDTH: usize = 128;
const SCREENED_SHARE: usize = 16;
/// Estimates are noisy, and overshooting a little is cheaper than another check.
const MARGIN: f64 = 1.15;
/// Geometric growth bounds the cost of all checks by a few times that of the last.
const MIN_GROWTH: f64 = 1.3;
/// An estimate that asks for more than this rests on too few effective draws to be believed.
const MAX_GROWTH: f64 = 8.0;
/// For a fault that gives no estimate of the draws needed.
const BLIND_GROWTH: f64 = 4.0;
/// Stuck or separated chains are given up on after this many draws a chain.
const PATIENCE: usize = 20_000;

/// When to stop sampling.
#[derive(Clone, Copy, Debug)]
pub struct StoppingRule {
    /// The bulk and tail effective sample size that every judged scalar must reach.
    pub min_ess: f64,
    /// The most draws a chain.
    pub max_draws: usize,
}

/// What to do next.
#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    /// The run has converged, has reached the cap, or has a fault that more draws will not mend.
    /// This is its final summary.
    Stop(Summary),
    /// Sample until each chain has this many draws in all, then check again.
    Continue(usize),
}

impl StoppingRule {
    /// Checks a run. The decision depends on the draws alone, so a resumed run makes the same ones.
    pub fn check(&self, run: &Run, threads: usize) -> Result<Decision> {
        let posterior = run.posterior();
        let (draws, width) = (posterior.per_chain(), posterior.layout().width());
        let cap = self.max_draws.min(limits::max_draws(width, posterior.chains()));
        let next = |verdict: &Verdict| {
            let wanted = (draws as f64 * growth(verdict, draws)?) as usize;
            (draws < cap).then(|| Decision::Continue((wanted + 1).next_multiple_of(100).min(cap)))
        };
        let screened = |variable: &Variable| {
            if variable.is_judged() { variable.width().div_ceil(SCREENED_SHARE) } else { 0 }
        };
        let screened_width: usize = posterior.layout().variables().iter().map(screened).sum();
        if width >= MIN_SCREENED_WIDTH && screened_width <= width / 4 && draws < cap {
            let scalars = summarise_some(&posterior, threads, screened)?;
            if let Some(decision) = next(&Verdict::new(&scalars, &posterior, 0, self.min_ess)) {
                return Ok(decision);
            }
        }
        let summary = Summary::of(run, self.min_ess, threads)?;
        Ok(next(&summary.verdict).unwrap_or(Decision::Stop(summary)))
    }
}

/// The factor by which to lengthen the run, unless that is needless or hopeless.
fn growth(verdict: &Verdict, draws: usize) -> Option<f64> {
    let mut needed: Option<f64> = None;
    for finding in &verdict.findings {
        let factor = match finding {
            Finding::NonFinite { .. } | Finding::NothingMoved => return None,
            Finding::NeverMoved { .. } | Finding::StuckChain { .. } | Finding::SeparateModes { .. } => {
                (draws < PATIENCE).then_some(BLIND_GROWTH)?
            }
            Finding::Drift { .. } => BLIND_GROWTH,
            Finding::Divergences { .. } => continue,
            Finding::TooShort { .. } => MAX_GROWTH,
            // In chains that agree, the excess of R-hat over 1 falls in proportion to their length.
            Finding::HighRHat { r_hat, .. } => (r_hat - 1.0) / (MAX_R_HAT - 1.0),
            Finding::LowEss { ess, target, .. } => target / ess,
        };
        needed = Some(needed.map_or(factor, |needed| needed.max(factor)));
    }
    needed.map(|needed| (needed * MARGIN).clamp(MIN_GROWTH, MAX_GROWTH))
}
