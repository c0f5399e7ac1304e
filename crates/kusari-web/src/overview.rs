//! All that a page shows of a fit, apart from each scalar's plots.

use kusari::draws::{Finding, MAX_R_HAT, ScalarSummary};
use kusari::plot::PredictiveCheck;
use kusari::{Fit, Result, UpdateReport};
use serde::Serialize;

use crate::code::Code;

/// The most scalars that a page lists. The verdict covers them all.
pub(crate) const MAX_LISTED: usize = 100_000;

#[derive(Serialize)]
pub(crate) struct Overview<'a> {
    version: &'static str,
    /// A log density that the caller computes has no text.
    model: Option<Code>,
    seed: String,
    chains: &'a [u32],
    draws: usize,
    warmup: usize,
    thin: usize,
    interrupted: bool,
    findings: Vec<Worded<'a>>,
    max_r_hat: f64,
    updates: Vec<UpdateReport>,
    scalars: Vec<Row<'a>>,
    unlisted: usize,
    predictive: Vec<PredictiveCheck>,
}

/// A finding as data, for a page to translate, and in the engine's own English.
#[derive(Serialize)]
struct Worded<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    english: String,
}

/// The part of a scalar's summary that the table and the forest plot use.
#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    mean: f64,
    sd: f64,
    quantiles: [f64; 5],
    mcse: Option<f32>,
    ess_bulk: Option<u64>,
    ess_tail: Option<u64>,
    r_hat: Option<f32>,
    shape: &'a [u32],
}

impl<'a> Row<'a> {
    fn new(scalar: &'a ScalarSummary) -> Self {
        Self {
            name: scalar.display_name(),
            mean: scalar.mean,
            sd: scalar.sd,
            quantiles: [scalar.q2_5, scalar.q25, scalar.q50, scalar.q75, scalar.q97_5],
            mcse: scalar.mcse.map(|mcse| mcse as f32),
            ess_bulk: scalar.ess_bulk.map(|ess| ess as u64),
            ess_tail: scalar.ess_tail.map(|ess| ess as u64),
            r_hat: scalar.r_hat.map(|r_hat| r_hat as f32),
            shape: &scalar.histogram.counts,
        }
    }
}

impl<'a> Overview<'a> {
    pub fn new(fit: &'a Fit) -> Result<Self> {
        let (summary, metadata) = (fit.summary()?, fit.run().metadata());
        let has_model = fit.run().attachment_names().next().is_some();
        let word =
            |finding: &'a Finding| Worded { finding, english: format!("{finding} {}", finding.advice()) };
        Ok(Self {
            version: kusari::VERSION,
            model: if has_model { Some(Code::new(fit.source()?.text)) } else { None },
            seed: metadata.seed.to_string(),
            chains: &metadata.chains,
            draws: summary.draws,
            warmup: metadata.warmup,
            thin: metadata.thin,
            interrupted: fit.interrupted(),
            findings: summary.verdict.findings.iter().map(word).collect(),
            max_r_hat: MAX_R_HAT,
            updates: fit.updates(),
            scalars: summary.scalars.iter().take(MAX_LISTED).map(Row::new).collect(),
            unlisted: summary.scalars.len().saturating_sub(MAX_LISTED),
            predictive: PredictiveCheck::all(fit.run())?,
        })
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data serialise")
}
