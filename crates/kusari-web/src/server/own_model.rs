//! A model and data that the user typed or uploaded.

use base64::prelude::{BASE64_STANDARD, Engine};
use kusari::data::{ReadOptions, read_bytes, read_text};
use kusari::lesson::{Refusal, seed, whole};
use kusari::plot::MAX_CHAINS;
use kusari::{
    Array, Control, Dataset, Diagnostic, Error, Explanation, Fit, Model, Options, Sampler, Sampling, Session,
    Settings, Severity, Source, grouped, split_monitors,
};
use serde::{Deserialize, Serialize};

use super::MAX_UPLOAD_BYTES;
use crate::code::Offsets;
use crate::overview::MAX_LISTED;

/// The most draws a chain, and the most warm-up iterations.
const MAX_LENGTH: usize = 1_000_000;
/// The draws a chain after which a run that has not converged stops.
const MAX_UNTIL_CONVERGED: usize = 100_000;
const MAX_THIN: usize = 1000;
/// The most stored numbers: scalars times chains times draws.
const MAX_VALUES: usize = 100_000_000;
const SHOWN_VARIABLES: usize = 200;
const SHOWN_VALUES: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Inputs {
    model: String,
    data: String,
    files: Vec<Upload>,
    /// Assignments such as `N=rows`, separated by semicolons.
    set: String,
    sampler: Sampler,
}

#[derive(Deserialize)]
struct Upload {
    /// It chooses the reader and appears in messages. It is never opened.
    name: String,
    base64: String,
    encoding: Option<String>,
}

/// What can be said without sampling.
#[derive(Default, Serialize)]
pub(super) struct Check {
    variables: Vec<Preview>,
    unlisted: usize,
    refusal: Option<Refusal>,
    remarks: Vec<Remark>,
    plan: Option<Vec<Explanation>>,
}

/// How a data variable was read.
#[derive(Serialize)]
struct Preview {
    name: String,
    dims: Vec<usize>,
    /// The first few, with the last index running fastest.
    values: Vec<f64>,
    missing: usize,
    levels: usize,
    labels: Vec<String>,
}

/// A diagnostic, with its places as the editor counts them.
#[derive(Serialize)]
struct Remark {
    severity: Severity,
    message: String,
    places: Vec<Place>,
    details: Vec<String>,
}

#[derive(Serialize)]
struct Place {
    line: usize,
    start: usize,
    end: usize,
    text: String,
}

impl Inputs {
    pub fn check(&self) -> Check {
        let source = self.source();
        let (mut check, mut diagnostics) = (Check::default(), kusari::check(&source));
        match self.dataset() {
            Err(refusal) => check.refusal = Some(refusal),
            Ok(data) => {
                check.variables = data.iter().take(SHOWN_VARIABLES).map(Preview::new).collect();
                check.unlisted = data.iter().count() - check.variables.len();
                if diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error) {
                    let plan = Model::new(source.clone(), data).and_then(|model| {
                        diagnostics.extend(model.warnings());
                        model.explain(&self.options())
                    });
                    check.plan =
                        plan.inspect_err(|error| diagnostics.insert(0, error.diagnostic().clone())).ok();
                }
            }
        }
        let offsets = Offsets::new(&source.text);
        check.remarks = diagnostics.into_iter().map(|each| Remark::new(each, &source, &offsets)).collect();
        check
    }

    fn source(&self) -> Source {
        Source::new("model.bug", &self.model)
    }

    fn options(&self) -> Options {
        Options { sampler: self.sampler, ..Options::default() }
    }

    fn dataset(&self) -> Result<Dataset, Refusal> {
        let (mut data, mut room) = (Dataset::default(), MAX_UPLOAD_BYTES);
        for file in &self.files {
            file.read(&mut room).and_then(|read| Ok(data.merge(read)?)).map_err(Refusal::of("files"))?;
        }
        if !self.data.trim().is_empty() {
            read_text("pasted data", &self.data)
                .and_then(|read| data.merge(read))
                .map_err(Refusal::of("data"))?;
        }
        let mut assignments = self.set.split(';').filter(|assignment| !assignment.trim().is_empty());
        assignments.try_for_each(|assignment| data.assign(assignment)).map_err(Refusal::of("set"))?;
        Ok(data)
    }
}

impl Upload {
    fn read(&self, room: &mut usize) -> kusari::Result<Dataset> {
        let bytes = BASE64_STANDARD.decode(&self.base64).map_err(|error| Error::usage(error.to_string()))?;
        *room = room.checked_sub(bytes.len()).ok_or_else(|| {
            Error::usage(format!("the files pass the limit of {} MiB", MAX_UPLOAD_BYTES >> 20))
                .help("use `kusari run` for larger data")
        })?;
        Ok(read_bytes(&self.name, &bytes, &ReadOptions { encoding: self.encoding.clone() })?)
    }
}

impl Preview {
    fn new((name, array): (&str, &Array)) -> Self {
        let labels = array.labels.as_deref().unwrap_or_default();
        Self {
            name: name.into(),
            dims: array.dims.clone(),
            values: array.to_row_major().into_iter().take(SHOWN_VALUES).collect(),
            missing: array.values.iter().filter(|value| value.is_nan()).count(),
            levels: labels.len(),
            labels: labels.iter().take(SHOWN_VALUES).cloned().collect(),
        }
    }
}

impl Remark {
    fn new(diagnostic: Diagnostic, source: &Source, offsets: &Offsets) -> Self {
        let Diagnostic { severity, message, labels, notes, help } = diagnostic;
        let place = |kusari::syntax::Label { span, text }| Place {
            line: source.line(span),
            start: offsets.at(span.start),
            end: offsets.at(span.end),
            text,
        };
        Self {
            severity,
            message,
            places: labels.into_iter().map(place).collect(),
            details: [notes, help].concat(),
        }
    }
}

/// The inputs, and the options of `kusari run`. One that is left out has the same default as there.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct RunForm {
    #[serde(flatten)]
    inputs: Inputs,
    chains: Option<f64>,
    draws: Option<f64>,
    warmup: Option<f64>,
    thin: Option<f64>,
    seed: Option<f64>,
    monitors: String,
    inits: String,
}

impl RunForm {
    pub fn run(&self, control: &Control) -> Result<Fit, Refusal> {
        let given =
            |field, value: Option<f64>, range| value.map(|value| whole(field, value, range)).transpose();
        let inits = (!self.inits.trim().is_empty()).then(|| read_text("starting values", &self.inits));
        let settings = Settings {
            chains: given("chains", self.chains, 1..=MAX_CHAINS)?.unwrap_or(Settings::default().chains),
            warmup: given("warmup", self.warmup, 0..=MAX_LENGTH)?,
            seed: self.seed.map(seed).transpose()?,
            inits: inits.into_iter().collect::<Result<_, _>>().map_err(Refusal::of("inits"))?,
            options: self.inputs.options(),
            ..Settings::default()
        };
        let mut session =
            Session::new(&Model::new(self.inputs.source(), self.inputs.dataset()?)?, &settings)?;
        let monitors = split_monitors(&self.monitors);
        let scalars = session.layout(&monitors).and_then(|layout| check_width(layout.width()));
        let most = MAX_VALUES / (scalars.map_err(Refusal::of("monitors"))?.max(1) * settings.chains);
        let sampling = Sampling {
            monitors,
            draws: given("draws", self.draws, 1..=most.min(MAX_LENGTH))?,
            thin: given("thin", self.thin, 1..=MAX_THIN)?.unwrap_or(1),
            max_draws: Some(most.min(MAX_UNTIL_CONVERGED)),
            destination: kusari::Destination::ROOMY,
            ..Sampling::default()
        };
        Ok(session.sample(&sampling, control)?)
    }
}

fn check_width(scalars: usize) -> kusari::Result<usize> {
    if scalars <= MAX_LISTED {
        return Ok(scalars);
    }
    let message = format!("{} scalars pass the limit of {}", grouped(scalars), grouped(MAX_LISTED));
    Err(Error::usage(message).help("monitor fewer, or use `kusari run`"))
}
