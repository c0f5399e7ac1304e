//! What is computed from a run's draws afterwards.
//!
//! Each call works on a copy of the run, so that it changes neither the fit, its folder nor an earlier result.

use std::sync::Arc;

use kusari::{Added, Destination, LikelihoodOptions, PredictOptions};
use pyo3::prelude::*;

use crate::data::Data;
use crate::draws::Draws;
use crate::error::Result;
use crate::fit::Fit;

/// The new groups, and what was assumed in making them.
type Derived = (Vec<Draws>, Vec<String>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Prediction {
    outcomes: Vec<String>,
    data: Data,
    expressions: Vec<String>,
    fresh: Vec<String>,
    keep: Vec<String>,
    prior: Option<usize>,
    seed: Option<u64>,
}

/// The outcomes, whether to condition on discrete unknowns, and whether to make one term of each row.
#[derive(FromPyObject)]
pub struct Terms(Vec<String>, bool, bool);

impl From<Terms> for LikelihoodOptions {
    fn from(Terms(outcomes, conditional, by_row): Terms) -> Self {
        Self { outcomes, conditional, by_row }
    }
}

#[pyfunction]
pub fn predict(py: Python<'_>, fit: &Fit, prediction: Prediction) -> Result<Derived> {
    let Prediction { outcomes, data: Data(data), expressions, fresh, keep, prior, seed } = prediction;
    let options = PredictOptions { outcomes, data, expressions, fresh, keep, prior, seed };
    derive(py, fit, |copy| copy.predict(&options))
}

#[pyfunction]
pub fn log_likelihood(py: Python<'_>, fit: &Fit, terms: Terms) -> Result<Derived> {
    derive(py, fit, |copy| copy.log_likelihood(&terms.into()))
}

/// The runs in order of LOO, as JSON.
#[pyfunction]
pub fn compare(py: Python<'_>, fits: Vec<(String, Py<Fit>)>, terms: Terms) -> Result<String> {
    let mut copies = fits.iter().map(|(_, fit)| copy(py, fit.get())).collect::<Result<Vec<_>>>()?;
    let mut named: Vec<_> = fits.into_iter().map(|(name, _)| name).zip(&mut copies).collect();
    py.detach(|| Ok(crate::json(&kusari::compare(&mut named, &terms.into())?.models)))
}

fn derive(
    py: Python<'_>,
    fit: &Fit,
    add: impl FnOnce(&mut kusari::Fit) -> kusari::Result<Added> + Send,
) -> Result<Derived> {
    let mut copy = copy(py, fit)?;
    let Added { groups, notes } = py.detach(|| add(&mut copy))?;
    let copy = Arc::new(copy);
    Ok((groups.into_iter().filter_map(|group| Draws::of(&copy, group)).collect(), notes))
}

fn copy(py: Python<'_>, fit: &Fit) -> Result<kusari::Fit> {
    fit.read(py, |fit| fit.save(&Destination::ROOMY))
}
