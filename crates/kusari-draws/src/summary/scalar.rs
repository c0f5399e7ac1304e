//! The summary of one scalar.

use serde::Serialize;

use super::autocovariance::LagSums;
use super::halves::{Halves, Split};
use super::kernels;
use super::ranking::Ranking;
use super::scores::Scores;
use super::spread::{Histogram, quantile, shortest_interval};
use super::symptom::{self, Symptom};
use super::tail::Tail;
use crate::{Kind, Variable};

/// The share of draws in [`ScalarSummary::hdi`].
const HDI_PROBABILITY: f64 = 0.95;
/// Fewer draws a chain give no R-hat or effective sample size.
pub(crate) const MIN_DRAWS: usize = 4;

/// One scalar's posterior, and how well its chains mixed.
///
/// The diagnostics are `None` for a constant, for draws that are not all finite, and for fewer than four
/// draws a chain. In JSON, `None`, NaN and infinities are `null`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScalarSummary {
    /// The name with indices: `a[2]`. In JSON it is the key.
    #[serde(skip)]
    pub name: String,
    /// The name with labels, if it has any: `a[meadow]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
    /// The least draw.
    pub min: f64,
    /// The 2.5% quantile.
    #[serde(rename = "q2.5")]
    pub q2_5: f64,
    /// The 25% quantile.
    pub q25: f64,
    /// The median.
    pub q50: f64,
    /// The 75% quantile.
    pub q75: f64,
    /// The 97.5% quantile.
    #[serde(rename = "q97.5")]
    pub q97_5: f64,
    /// The greatest draw.
    pub max: f64,
    /// The shortest interval with 95% of the draws.
    #[serde(rename = "hdi95")]
    pub hdi: [f64; 2],
    /// The Monte Carlo standard error of the mean.
    pub mcse: Option<f64>,
    /// The effective sample size for the centre of the distribution.
    pub ess_bulk: Option<f64>,
    /// The lesser of the effective sample sizes for the 5% and 95% quantiles.
    pub ess_tail: Option<f64>,
    /// Rank-normalised split R-hat: the greater of its plain and folded forms.
    pub r_hat: Option<f64>,
    /// How many draws are NaN or infinite.
    pub non_finite: usize,
    /// The shape of the draws.
    pub histogram: Histogram,
    #[serde(skip)]
    pub(crate) standing: Standing,
    #[serde(skip)]
    pub(crate) symptom: Option<Symptom>,
}

/// The part that a scalar plays in the verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Judged,
    /// Its variable does not count.
    Excused,
    Constant(Kind),
    /// Nearly all draws are equal, so the few others say nothing of mixing.
    RareEvent,
}

impl ScalarSummary {
    /// The name to show a person: with labels if it has any.
    pub fn display_name(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.name)
    }

    /// The summary of draws that all equal `value`.
    fn constant(variable: &Variable, stored: usize, value: f64) -> Self {
        Self {
            name: variable.scalar_name(stored),
            label: variable.scalar_label(stored),
            mean: value,
            sd: if value.is_finite() { 0.0 } else { f64::NAN },
            min: value,
            q2_5: value,
            q25: value,
            q50: value,
            q75: value,
            q97_5: value,
            max: value,
            hdi: [value; 2],
            mcse: None,
            ess_bulk: None,
            ess_tail: None,
            r_hat: None,
            non_finite: 0,
            histogram: Histogram::default(),
            standing: Standing::Constant(variable.kind()),
            symptom: None,
        }
    }
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Summariser {
    ranking: Ranking,
    halves: Halves,
    lag_sums: LagSums,
    tail: Tail,
}

impl Summariser {
    /// Summarises the draws `x` of a variable's `stored`-th element, using `x` as scratch space.
    pub fn summarise(
        &mut self,
        variable: &Variable,
        stored: usize,
        x: &mut [f64],
        (split, scores): (Split, &Scores),
    ) -> ScalarSummary {
        let (low, high) = kernels::extent(x).unwrap_or((f64::NAN, f64::NAN));
        let mut summary = ScalarSummary::constant(variable, stored, low);
        let finite = low.is_finite() && high.is_finite();
        if !finite {
            summary.non_finite = x.iter().filter(|value| !value.is_finite()).count();
            (summary.mean, summary.sd, summary.standing) = (low + high, f64::NAN, Standing::Judged);
        }
        if low < high {
            self.ranking.sort(x, low, high);
            let sorted = self.ranking.sorted();
            [summary.q2_5, summary.q25, summary.q50, summary.q75, summary.q97_5] =
                [0.025, 0.25, 0.5, 0.75, 0.975].map(|probability| quantile(sorted, probability));
            (summary.max, summary.hdi) = (high, shortest_interval(sorted, HDI_PROBABILITY));
            if finite {
                summary.histogram = Histogram::new(sorted, variable.kind() != Kind::Continuous);
                summary.standing =
                    if is_rare_event(sorted, split) { Standing::RareEvent } else { Standing::Judged };
                self.measure(x, split, scores, &mut summary);
            }
        }
        if !variable.is_judged() {
            summary.standing = Standing::Excused;
        } else if variable.must_move(stored) {
            summary.standing = Standing::Judged;
        }
        summary
    }

    /// Fills in the moments and diagnostics of finite draws that have been sorted.
    fn measure(&mut self, x: &mut [f64], split: Split, scores: &Scores, summary: &mut ScalarSummary) {
        let diagnose = split.draws >= MIN_DRAWS;
        if diagnose {
            let ess = |p| self.tail.ess(x, split, quantile(self.ranking.sorted(), p), &mut self.lag_sums);
            summary.ess_tail = [0.05, 0.95].into_iter().map(ess).reduce(f64::min);
        }
        let scale = standardise(x, summary.q50, summary.min, summary.max);
        let (mean, squares) = kernels::centre(x);
        summary.mean = (summary.q50 / scale + mean) * scale;
        summary.sd = (squares / (x.len() - 1) as f64).sqrt() * scale;
        if diagnose {
            summary.mcse = Some(summary.sd / self.ess(x, split).sqrt());
            self.diagnose_ranks(x, split, scores, summary);
        }
    }

    fn diagnose_ranks(&mut self, x: &mut [f64], split: Split, scores: &Scores, summary: &mut ScalarSummary) {
        if split.draws % 2 == 1 {
            self.ranking.retain(|from| from % split.draws as u32 != split.half() as u32);
        }
        self.ranking.scores(scores, x);
        let ess_bulk = self.ess(x, split);
        let (plain_r_hat, motionless) = (self.halves.r_hat(), symptom::motionless_chain(&self.halves));
        let ess_within = || self.halves.ess(0.0, |lag| self.lag_sums.get(x, split.halves(), lag));
        let modes = symptom::has_separate_modes(&self.halves, ess_within).then_some(Symptom::SeparateModes);
        let drift = symptom::drifts(x, split, ess_bulk).then_some(Symptom::Drift);

        self.ranking.folded_scores(scores, x);
        self.halves.centre(x, split);
        let r_hat = plain_r_hat.max(self.halves.r_hat());
        let stuck = motionless.filter(|_| symptom::is_stuck(split, r_hat)).map(Symptom::Stuck);
        summary.ess_bulk = Some(ess_bulk);
        summary.r_hat = Some(r_hat).filter(|r_hat| !r_hat.is_nan());
        summary.symptom = stuck.or(modes).or(drift);
    }

    /// The effective sample size of `x`, whose halves this centres and leaves measured.
    fn ess(&mut self, x: &mut [f64], split: Split) -> f64 {
        self.halves.centre(x, split);
        self.lag_sums.clear();
        self.halves.ess(self.halves.between(), |lag| self.lag_sums.get(x, split.halves(), lag))
    }
}

/// Maps `x` to `(x - origin) / scale`, so that squares neither overflow nor vanish, and returns the scale:
/// a power of two near the range, which adds no rounding.
pub(super) fn standardise(x: &mut [f64], origin: f64, low: f64, high: f64) -> f64 {
    let range = (high - low).clamp(f64::MIN_POSITIVE, f64::MAX / 4.0);
    let scale = f64::from_bits(range.to_bits() & f64::INFINITY.to_bits());
    let (factor, shift) = (1.0 / scale, origin / scale);
    x.iter_mut().for_each(|value| *value = *value * factor - shift);
    scale
}

/// Whether the draws that differ from the median are at most 1% of all, and at most a tenth of one chain.
fn is_rare_event(sorted: &[f64], split: Split) -> bool {
    let median = sorted[sorted.len() / 2];
    let equal =
        sorted.partition_point(|&value| value <= median) - sorted.partition_point(|&value| value < median);
    sorted.len() - equal <= (sorted.len() / 100).min(split.draws / 10)
}
