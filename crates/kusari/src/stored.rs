//! What the driver keeps beside the draws, so that a run can be rebuilt from its folder alone.

use std::collections::BTreeMap;
use std::time::Duration;

use kusari_draws::Run;
use kusari_mcmc::Plan;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Array, Dataset, Error, ErrorKind, Model, Options, Result, Source, UpdateReport, VERSION};

const MODEL_FILE: &str = "model.bug";
const DATA_FILE: &str = "data.bin";

/// With the model, the data and the seed, this fixes what a chain does next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub version: String,
    pub options: Options,
    /// Iterations that tune.
    pub tuning: usize,
    /// One line for each group of updates.
    pub plan: Vec<String>,
}

impl Recipe {
    pub fn new(plan: &Plan, options: &Options, tuning: usize) -> Self {
        let line = |group: &crate::Explanation| format!("{}: {}", group.targets.join(", "), group.sampler);
        let plan = plan.explanations().iter().map(line).collect();
        Self { version: VERSION.into(), options: options.clone(), tuning, plan }
    }

    /// The error for chains that this build cannot continue.
    pub fn misfit(&self) -> Error {
        let message = format!(
            "the chains were saved by a build of kusari {} that samples this model differently, so they cannot go on",
            self.version
        );
        Error::new(ErrorKind::Storage, message).help(
            "the draws so far can still be summarised and exported; for more, use that build or run again",
        )
    }
}

/// What all parts of one run share. It is the `settings` of a run folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Identity {
    /// `None` for a log density that the caller computes.
    pub recipe: Option<Recipe>,
    pub monitors: Vec<String>,
    /// Warm-up draws that each chain stores.
    pub stored_warmup: usize,
}

/// What may change as a run goes on. It is the `notes` of a run folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Notes {
    pub model_name: String,
    /// The draws a chain that the run is heading for.
    pub target: usize,
    /// If set, the target grows until the run converges or has this many draws.
    pub cap: Option<usize>,
    pub ess: f64,
    pub checkpoint_every: Duration,
    /// Whether a chain with no checkpoint can be made again from the seed alone.
    pub from_seed: bool,
    /// By chain, as of the last time that the run stopped.
    pub updates: Vec<Vec<UpdateReport>>,
}

pub(crate) fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("plain data serialise")
}

pub(crate) fn from_json<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).map_err(|error| damaged(&format!("its settings cannot be read: {error}")))
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data serialise")
}

pub(crate) fn damaged(reason: &str) -> Error {
    Error::new(ErrorKind::Storage, format!("the saved run is damaged: {reason}"))
        .help("restore it from a copy, or run again")
}

/// Data are kept as raw doubles, since printing them as text can take longer than sampling.
pub(crate) fn encode_data(data: &Dataset) -> Vec<u8> {
    let headers: Vec<_> = data.iter().map(|(name, array)| (name, &array.dims, &array.labels)).collect();
    let mut bytes = encode(&headers);
    bytes.reserve_exact(data.iter().map(|(_, array)| 8 * array.values.len()).sum());
    data.iter()
        .for_each(|(_, array)| bytes.extend(array.values.iter().flat_map(|value| value.to_le_bytes())));
    bytes
}

pub(crate) fn decode_data(bytes: &[u8]) -> Option<Dataset> {
    type Header = (String, Vec<usize>, Option<Vec<String>>);
    let (headers, rest): (Vec<Header>, _) = postcard::take_from_bytes(bytes).ok()?;
    let (mut data, mut doubles) = (Dataset::default(), rest.as_chunks().0);
    for (name, dims, labels) in headers {
        let count = dims.iter().try_fold(1, |count: usize, &extent| count.checked_mul(extent))?;
        let values = doubles.split_off(..count)?.iter().copied().map(f64::from_le_bytes).collect();
        data.insert(name, Array { labels, ..Array::new(dims, values) });
    }
    Some(data)
}

pub(crate) fn attachments(model: &Model) -> BTreeMap<String, Vec<u8>> {
    [(MODEL_FILE.into(), model.source().text.clone().into()), (DATA_FILE.into(), encode_data(model.data()))]
        .into()
}

/// The model's text that a run keeps.
pub(crate) fn source(run: &Run, notes: &Notes) -> Result<Source> {
    let text = run.attachment(MODEL_FILE)?.ok_or_else(no_model)?;
    Ok(Source::new(&notes.model_name, String::from_utf8_lossy(&text)))
}

/// The model's text and data that a run keeps.
pub(crate) fn inputs(run: &Run, notes: &Notes) -> Result<(Source, Dataset)> {
    let data = run.attachment(DATA_FILE)?.ok_or_else(no_model)?;
    Ok((source(run, notes)?, decode_data(&data).ok_or_else(|| damaged("its data cannot be read"))?))
}

pub(crate) fn no_model() -> Error {
    Error::new(ErrorKind::Storage, "the run holds no model: it sampled a log density that a program computed")
}
