//! A run, and all that can be done with it afterwards.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use kusari::draws::Group;
use kusari::{Session, TableStyle};
use pyo3::prelude::*;

use crate::control::Control;
use crate::draws::Draws;
use crate::error::Result;
use crate::request::Request;

#[pyclass(frozen, module = "kusari._native")]
pub struct Fit(Arc<kusari::Fit>);

impl From<kusari::Fit> for Fit {
    fn from(fit: kusari::Fit) -> Self {
        Self(Arc::new(fit))
    }
}

#[pymethods]
impl Fit {
    #[staticmethod]
    fn open(py: Python<'_>, folder: PathBuf) -> Result<Self> {
        py.detach(|| Ok(Self::from(kusari::Fit::open(folder)?)))
    }

    #[staticmethod]
    fn resume(py: Python<'_>, folder: PathBuf, request: Request, control: &Control) -> Result<Self> {
        py.detach(|| {
            Ok(Self::from(Session::resume(folder, request.threads)?.extend(request.draws, &control.0)?))
        })
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> Result<Self> {
        py.detach(|| Ok(Self::from(kusari::Fit::from_bytes(bytes)?)))
    }

    fn to_bytes(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.read(py, kusari::Fit::to_bytes)
    }

    fn extend(&self, py: Python<'_>, request: Request, control: &Control) -> Result<Self> {
        self.read(py, |fit| {
            let mut session = Session::branch(fit, &request.destination(), request.threads)?;
            session.extend(request.draws, &control.0).map(Self::from)
        })
    }

    fn save(&self, py: Python<'_>, request: Request) -> Result<()> {
        self.read(py, |fit| fit.save(&request.destination()).map(drop))
    }

    fn export(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        self.read(py, |fit| fit.export(path))
    }

    fn report(&self, py: Python<'_>) -> Result<String> {
        self.read(py, kusari_web::report)
    }

    fn split(&self, py: Python<'_>) -> Result<Vec<Vec<u8>>> {
        self.read(py, kusari::Fit::split)
    }

    fn next_length(&self, py: Python<'_>) -> Result<Option<usize>> {
        self.read(py, kusari::Fit::next_length)
    }

    fn rejoin(&self, py: Python<'_>, parts: Vec<Py<Self>>, request: Request) -> Result<Self> {
        let parts: Vec<_> = parts.iter().map(|part| kusari::Fit::clone(&part.get().0)).collect();
        self.read(py, |fit| fit.rejoin(&parts, &request.destination()).map(Self::from))
    }

    /// The model's text.
    fn text(&self, py: Python<'_>) -> Result<String> {
        self.read(py, |fit| Ok(fit.source()?.text))
    }

    fn view(&self, burn_in: usize, thin: NonZeroUsize) -> Self {
        Self::from(self.0.view(burn_in, thin))
    }

    /// The groups that the chains wrote, the posterior first.
    fn groups(&self) -> Vec<Draws> {
        let groups = [Group::Posterior, Group::SampleStats, Group::WarmupPosterior];
        groups.into_iter().filter_map(|group| Draws::of(&self.0, group)).collect()
    }

    fn seed(&self) -> u64 {
        self.0.run().metadata().seed
    }

    fn chains(&self) -> Vec<u32> {
        self.0.run().metadata().chains.clone()
    }

    fn draws(&self) -> usize {
        self.0.run().posterior().per_chain()
    }

    fn interrupted(&self) -> bool {
        self.0.interrupted()
    }

    fn updates(&self) -> String {
        crate::json(&self.0.updates())
    }

    /// Whether the run converged, and the same in words.
    fn verdict(&self, py: Python<'_>) -> Result<(bool, String)> {
        self.read(py, |fit| {
            fit.summary().map(|summary| (summary.verdict.converged(), summary.verdict.to_string()))
        })
    }

    fn table(&self, py: Python<'_>) -> Result<String> {
        self.read(py, |fit| fit.table(TableStyle::default()))
    }
}

impl Fit {
    /// A notebook's cell that runs again may overwrite the folder that an older fit reads from.
    pub fn read<'a, T: Send>(
        &'a self,
        py: Python<'_>,
        work: impl FnOnce(&'a kusari::Fit) -> kusari::Result<T> + Send,
    ) -> Result<T> {
        py.detach(|| {
            self.0.run().check_folder()?;
            Ok(work(&self.0)?)
        })
    }
}
