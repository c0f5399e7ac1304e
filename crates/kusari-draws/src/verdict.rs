//! One plain answer to "can I trust these draws?", as data and as English.

use std::fmt;

use serde::Serialize;
use serde::ser::SerializeStruct;

use crate::summary::{MIN_DRAWS, Standing, Symptom};
use crate::{Draws, Kind, ScalarSummary};

/// The highest R-hat that counts as converged.
pub const MAX_R_HAT: f64 = 1.01;

/// The scalars that a finding is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Culprit {
    /// The worst of them, by its display name.
    pub variable: String,
    /// How many more have the same fault.
    pub others: usize,
}

/// A reason not to trust a run. The figures are those of the worst scalar.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Finding {
    /// `draws` of a scalar's draws are NaN or infinite.
    NonFinite {
        #[serde(flatten)]
        culprit: Culprit,
        draws: usize,
    },
    /// Every scalar is constant, continuous ones among them.
    NothingMoved,
    /// A continuous unknown has one value in every draw of every chain.
    NeverMoved {
        #[serde(flatten)]
        culprit: Culprit,
    },
    /// The chain with the number `chain` has stopped moving.
    StuckChain {
        #[serde(flatten)]
        culprit: Culprit,
        chain: u32,
    },
    /// Each chain mixes well alone, but they disagree.
    SeparateModes {
        #[serde(flatten)]
        culprit: Culprit,
        r_hat: f64,
    },
    /// The chains wander ever farther, as they do when the posterior is improper.
    Drift {
        #[serde(flatten)]
        culprit: Culprit,
    },
    /// `divergent` of all `draws` kept draws ended in a divergence.
    Divergences { divergent: usize, draws: usize },
    /// `draws` a chain are too few to compute the diagnostics.
    TooShort { draws: usize },
    /// R-hat is above [`MAX_R_HAT`].
    HighRHat {
        #[serde(flatten)]
        culprit: Culprit,
        r_hat: f64,
    },
    /// The bulk or tail effective sample size is `ess`, below `target`.
    LowEss {
        #[serde(flatten)]
        culprit: Culprit,
        ess: f64,
        target: f64,
    },
}

/// Every kind of fault that a run has, gravest first. It prints as English.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// Empty if the run has converged.
    pub findings: Vec<Finding>,
}

impl Verdict {
    /// Whether nothing was found.
    pub fn converged(&self) -> bool {
        self.findings.is_empty()
    }

    pub(crate) fn new(scalars: &[ScalarSummary], posterior: &Draws, divergent: usize, target: f64) -> Self {
        let draws = posterior.per_chain();
        // The judged scalar with the highest score, among those that have one.
        let worst = |score: &dyn Fn(&ScalarSummary) -> Option<f64>| {
            let judged = scalars.iter().filter(|scalar| scalar.standing == Standing::Judged);
            let scored = judged.filter_map(|scalar| Some((scalar, score(scalar)?)));
            let (scalar, score) =
                scored.clone().reduce(|best, next| if next.1 > best.1 { next } else { best })?;
            Some((
                Culprit { variable: scalar.display_name().to_owned(), others: scored.count() - 1 },
                score,
                scalar,
            ))
        };
        let showing = |symptom| worst(&|scalar| scalar.r_hat.filter(|_| scalar.symptom == symptom));
        let stuck_chain = |scalar: &ScalarSummary| match scalar.symptom {
            Some(Symptom::Stuck(chain)) => Some(posterior.metadata().chains[chain]),
            _ => None,
        };
        let high_r_hat =
            |scalar: &ScalarSummary| scalar.r_hat.filter(|&r| r > MAX_R_HAT && scalar.symptom.is_none());
        let low_ess = |scalar: &ScalarSummary| {
            Some(scalar.ess_bulk?.min(scalar.ess_tail?))
                .filter(|&ess| ess < target && scalar.symptom.is_none())
        };
        let findings = [
            worst(&|scalar| (scalar.non_finite > 0).then_some(scalar.non_finite as f64))
                .map(|(culprit, _, scalar)| Finding::NonFinite { culprit, draws: scalar.non_finite }),
            match worst(&|scalar| (scalar.min == scalar.max && scalar.non_finite == 0).then_some(0.0)) {
                _ if draws < MIN_DRAWS => None,
                _ if nothing_moved(scalars) => Some(Finding::NothingMoved),
                still => still.map(|(culprit, ..)| Finding::NeverMoved { culprit }),
            },
            worst(&|scalar| stuck_chain(scalar).and(scalar.r_hat)).and_then(|(culprit, _, scalar)| {
                Some(Finding::StuckChain { culprit, chain: stuck_chain(scalar)? })
            }),
            showing(Some(Symptom::SeparateModes))
                .map(|(culprit, r_hat, _)| Finding::SeparateModes { culprit, r_hat }),
            showing(Some(Symptom::Drift)).map(|(culprit, ..)| Finding::Drift { culprit }),
            (divergent > 0).then_some(Finding::Divergences { divergent, draws: draws * posterior.chains() }),
            (draws < MIN_DRAWS).then_some(Finding::TooShort { draws }),
            worst(&high_r_hat).map(|(culprit, r_hat, _)| Finding::HighRHat { culprit, r_hat }),
            worst(&|scalar| low_ess(scalar).map(|ess| -ess)).map(|(culprit, score, _)| Finding::LowEss {
                culprit,
                ess: -score,
                target,
            }),
        ];
        Self { findings: findings.into_iter().flatten().collect() }
    }
}

/// Functions of unknowns that never moved look like constants, so a run of nothing else cannot pass.
fn nothing_moved(scalars: &[ScalarSummary]) -> bool {
    let could_move = |scalar: &ScalarSummary| {
        scalar.non_finite == 0
            && matches!(scalar.standing, Standing::Judged | Standing::Constant(Kind::Continuous))
    };
    scalars.iter().all(|scalar| scalar.min == scalar.max) && scalars.iter().any(could_move)
}

impl Serialize for Verdict {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Verdict", 3)?;
        fields.serialize_field("converged", &self.converged())?;
        fields.serialize_field("findings", &self.findings)?;
        fields.serialize_field("verdict", &self.to_string())?;
        fields.end()
    }
}

impl Finding {
    /// What to try, in English.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::NonFinite { .. } => {
                "Look for an overflow, a division by zero, or the log or root of a negative number."
            }
            Self::NothingMoved => {
                "Monitor an unknown. If these are unknowns, try other starting values or a smaller step."
            }
            Self::NeverMoved { .. } => "Try other starting values, a smaller step or another sampler.",
            Self::StuckChain { .. } => "Try other starting values, a longer warm-up or another sampler.",
            Self::SeparateModes { .. } => {
                "More draws are unlikely to help. If labels or signs can swap, order or constrain them; \
                 otherwise use stronger priors, or report each mode."
            }
            Self::Drift { .. } => {
                "Give it a proper, informative prior, and check that the data can identify it. \
                 If the model is sound, it needs a much longer run."
            }
            Self::Divergences { .. } => {
                "Try a longer warm-up, or tighter priors on scales. Under flat priors the posterior may be improper."
            }
            Self::TooShort { .. } | Self::LowEss { .. } => "Take more draws.",
            Self::HighRHat { .. } => "Take more draws, or lengthen the warm-up.",
        }
    }
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.others {
            0 => write!(f, "{}", self.variable),
            others => write!(f, "{} (and {others} more)", self.variable),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NonFinite { culprit, draws } => {
                write!(f, "NaN or infinite draws: {culprit} is not a finite number in {draws} of its draws.")
            }
            Self::NothingMoved => write!(f, "Nothing moved: every monitored value is the same in all draws."),
            Self::NeverMoved { culprit } => {
                write!(f, "Never moved: {culprit} is a continuous unknown, but the same in all draws.")
            }
            Self::StuckChain { culprit, chain } => {
                write!(f, "Stuck chain: {culprit} has stopped moving in chain {chain}.")
            }
            Self::SeparateModes { culprit, r_hat } => write!(
                f,
                "Separate modes: each chain mixes well alone, but they disagree on {culprit}, with R-hat {r_hat:.2}."
            ),
            Self::Drift { culprit } => {
                write!(f, "Drift: {culprit} wanders without settling, so the posterior may be improper.")
            }
            Self::Divergences { divergent, draws } => {
                write!(f, "Divergences: {divergent} of {draws} draws diverged, so the results may be biased.")
            }
            Self::TooShort { draws } => {
                write!(f, "Too few draws: the checks need {MIN_DRAWS} a chain, and the run has {draws}.")
            }
            Self::HighRHat { culprit, r_hat } => {
                // Rounded away from the limit, so that a failing figure never reads as equal to it.
                let r_hat = (r_hat * 1000.0).ceil() / 1000.0;
                write!(f, "R-hat too high: {culprit} has {r_hat:.3}, above {MAX_R_HAT}.")
            }
            Self::LowEss { culprit, ess, target } => {
                write!(f, "Too few effective draws: {culprit} has {}, below {target}.", ess.floor())
            }
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.converged() {
            "Converged."
        } else {
            "NOT CONVERGED. Do not rely on these results."
        })?;
        self.findings.iter().try_for_each(|finding| write!(f, "\n- {finding} {}", finding.advice()))
    }
}
