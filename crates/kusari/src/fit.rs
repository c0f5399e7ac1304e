//! The draws of a run, with their summary and verdict.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use kusari_draws::Run;
use kusari_syntax::nearest_name;
use serde::Serialize;

use crate::settings::thread_count;
use crate::stored::{self, Identity, Notes};
use crate::walker::pool_reports;
use crate::{
    Array, Dataset, Destination, Error, ErrorKind, Model, Result, Source, Summary, TableStyle, UpdateReport,
};

/// The draws of a run as they stood when it stopped. They stay in their store until asked for.
#[derive(Clone, Debug)]
pub struct Fit {
    run: Run,
    identity: Identity,
    notes: Notes,
    threads: usize,
    summary: OnceLock<Summary>,
    interrupted: bool,
}

impl Fit {
    pub(crate) fn new(run: Run, threads: usize, summary: Option<Summary>, interrupted: bool) -> Result<Self> {
        let metadata = run.metadata();
        let (identity, notes) = (stored::from_json(&metadata.settings)?, stored::from_json(&metadata.notes)?);
        let summary = summary.map(OnceLock::from).unwrap_or_default();
        Ok(Self { run, identity, notes, threads, summary, interrupted })
    }

    /// Opens a run folder with every checkpointed draw, even while it is being written.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::from_run(Run::open(folder.as_ref())?)
    }

    /// Wraps a run that this library recorded, such as one from [`Control::latest`](crate::Control::latest).
    pub fn from_run(run: Run) -> Result<Self> {
        let mut fit = Self::new(run, thread_count(None), None, false)?;
        fit.interrupted = fit.run.counts().iter().any(|counts| counts.draws < fit.notes.target);
        Ok(fit)
    }

    /// Joins run folders that hold different chains of one model, data, seed and settings into a new one.
    pub fn merge(folders: &[impl AsRef<Path>], out: &Path, replace: bool) -> Result<Self> {
        let parts: Vec<Self> = folders.iter().map(Self::open).collect::<Result<_>>()?;
        let destination = if replace { Destination::Replace } else { Destination::Folder }(out.to_owned());
        Self::join(&parts, None, &destination)
    }

    /// The same run without each chain's first `burn_in` draws, and with every `thin`-th of the rest.
    #[must_use]
    pub fn view(&self, burn_in: usize, thin: NonZeroUsize) -> Self {
        let (identity, notes) = (self.identity.clone(), self.notes.clone());
        Self { run: self.run.view(burn_in, thin), identity, notes, summary: OnceLock::new(), ..*self }
    }

    /// The stored groups and their metadata: the seed, the chains' numbers, the warm-up and the thinning.
    pub fn run(&self) -> &Run {
        &self.run
    }

    pub(crate) fn run_mut(&mut self) -> &mut Run {
        &mut self.run
    }

    /// Whether the run stopped before it had all its draws.
    pub fn interrupted(&self) -> bool {
        self.interrupted
    }

    /// Whether the run was to go on until it converged, and reached its cap on draws.
    pub fn reached_cap(&self) -> bool {
        self.notes.cap.is_some_and(|cap| self.run.counts().iter().all(|counts| counts.draws >= cap))
    }

    /// Each scalar's figures, and the verdict. It is an error if some chain has no draws.
    pub fn summary(&self) -> Result<&Summary> {
        if let Some(summary) = self.summary.get() {
            return Ok(summary);
        }
        let summary = Summary::of(&self.run, self.notes.ess, self.threads)?;
        Ok(self.summary.get_or_init(|| summary))
    }

    /// What the updates have done since warm-up, over all chains.
    pub fn updates(&self) -> Vec<UpdateReport> {
        pool_reports(&self.notes.updates)
    }

    /// The draws of one scalar such as `b[1,2]`, chain after chain.
    pub fn scalar(&self, name: &str) -> Result<Vec<f64>> {
        self.run.posterior().scalar(name)?.ok_or_else(|| self.not_recorded(name))
    }

    /// The draws of a variable, with dimensions `[draw, chain, ...]` in column-major order.
    /// Elements that were not recorded are NaN.
    pub fn variable(&self, name: &str) -> Result<Array> {
        let posterior = self.run.posterior();
        let mut variables = posterior.layout().variables().iter().enumerate();
        let (position, variable) =
            variables.find(|(_, variable)| variable.name() == name).ok_or_else(|| self.not_recorded(name))?;
        let (each, size) = (posterior.per_chain() * posterior.chains(), variable.dims().iter().product());
        let mut values = posterior.columns(position, 0..variable.width())?;
        if variable.width() < size {
            kusari_draws::limits::check_size(size, posterior.chains(), posterior.per_chain())?;
            let stored = std::mem::replace(&mut values, vec![f64::NAN; size * each]);
            for (place, draws) in stored.chunks(each.max(1)).enumerate() {
                values[variable.element(place) * each..][..each].copy_from_slice(draws);
            }
        }
        Ok(Array::new([&[posterior.per_chain(), posterior.chains()], variable.dims()].concat(), values))
    }

    /// The model's text, as the run keeps it.
    pub fn source(&self) -> Result<Source> {
        stored::source(&self.run, &self.notes)
    }

    /// The model's text and data, as the run keeps them.
    pub fn inputs(&self) -> Result<(Source, Dataset)> {
        stored::inputs(&self.run, &self.notes)
    }

    /// The model that was sampled, built again from [`Self::inputs`].
    pub fn model(&self) -> Result<Model> {
        let (source, data) = self.inputs()?;
        Model::rebuild(source, data, self.run.metadata().seed)
    }

    /// The summary as a table of text, without the verdict.
    pub fn table(&self, style: TableStyle) -> Result<String> {
        let style = TableStyle { all: style.all || !self.identity.monitors.is_empty(), ..style };
        Ok(crate::table::render(self.run.posterior().layout(), self.summary()?, style))
    }

    /// Writes the summary, the verdict and the updates as one line of JSON.
    pub fn write_json(&self, out: impl Write) -> Result<()> {
        #[derive(Serialize)]
        struct Report<'a> {
            seed: u64,
            warmup: usize,
            thin: usize,
            interrupted: bool,
            #[serde(flatten)]
            summary: &'a Summary,
            updates: Vec<UpdateReport>,
        }
        let &kusari_draws::Metadata { seed, warmup, thin, .. } = self.run.metadata();
        let (summary, updates, interrupted) = (self.summary()?, self.updates(), self.interrupted);
        let mut out = BufWriter::new(out);
        serde_json::to_writer(&mut out, &Report { seed, warmup, thin, interrupted, summary, updates })
            .map_err(std::io::Error::from)?;
        Ok(writeln!(out).and_then(|()| out.flush())?)
    }

    /// Writes the draws to a file whose ending, `.csv` or `.parquet`, chooses the format.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, posterior) = (path.as_ref(), self.run.posterior());
        let create = || File::create(path).map_err(|error| Error::file(path, &error));
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "csv" => Ok(kusari_draws::write_csv(&posterior, create()?)?),
            #[cfg(feature = "parquet")]
            "parquet" => Ok(kusari_draws::write_parquet(&posterior, create()?)?),
            _ => {
                let endings = if cfg!(feature = "parquet") { ".csv or .parquet" } else { ".csv" };
                let message =
                    format!("the ending of {} names no format that this build writes", path.display());
                Err(Error::usage(message).help(format!("end the name in {endings}")))
            }
        }
    }

    /// Writes CODA's `{stem}index.txt` and `{stem}chain1.txt`, ..., and returns their paths.
    pub fn export_coda(&self, stem: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        Ok(kusari_draws::write_coda(&self.run.posterior(), stem.as_ref())?)
    }

    fn not_recorded(&self, name: &str) -> Error {
        let posterior = self.run.posterior();
        let names = posterior.layout().variables().iter().map(kusari_draws::Variable::name);
        Error::new(ErrorKind::Model, format!("the run has no draws of `{name}`")).help(
            match nearest_name(name, names) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "monitor it in a new run".into(),
            },
        )
    }
}
