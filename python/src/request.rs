//! Keyword arguments as the driver's settings. What is left out takes the driver's default.

use std::path::PathBuf;

use kusari::{Destination, Error, Options, Sampler, Sampling, Settings};
use pyo3::prelude::*;

use crate::data::Data;
use crate::error::Result;

#[derive(FromPyObject)]
pub struct Request {
    #[pyo3(item, default)]
    chains: Option<usize>,
    #[pyo3(item, default)]
    seed: Option<u64>,
    #[pyo3(item, default)]
    warmup: Option<usize>,
    #[pyo3(item, default)]
    inits: Vec<Data>,
    /// Each with the variable that it is for, or for all.
    #[pyo3(item, default)]
    sampler: Vec<(Option<String>, String)>,
    #[pyo3(item, default)]
    step: Option<f64>,
    #[pyo3(item, default)]
    pub threads: Option<usize>,
    #[pyo3(item, default)]
    monitor: Vec<String>,
    #[pyo3(item, default)]
    pub draws: Option<usize>,
    #[pyo3(item, default)]
    ess: Option<f64>,
    #[pyo3(item, default)]
    max_draws: Option<usize>,
    #[pyo3(item, default)]
    thin: Option<usize>,
    #[pyo3(item, default)]
    keep_warmup: bool,
    #[pyo3(item, default)]
    out: Option<PathBuf>,
    #[pyo3(item)]
    overwrite: bool,
}

impl Request {
    pub fn options(&self) -> Result<Options> {
        let mut options = Options { step: self.step, ..Options::default() };
        for (variable, sampler) in &self.sampler {
            let sampler = sampler.parse::<Sampler>().map_err(Error::usage)?;
            match variable {
                Some(variable) => options.overrides.push((variable.clone(), sampler)),
                None => options.sampler = sampler,
            }
        }
        Ok(options)
    }

    pub fn settings(&self) -> Result<Settings> {
        let (&Self { seed, warmup, threads, .. }, default) = (self, Settings::default());
        let inits = self.inits.iter().map(|inits| inits.0.clone()).collect();
        let chains = self.chains.unwrap_or(default.chains);
        Ok(Settings { chains, seed, warmup, inits, options: self.options()?, threads, ..default })
    }

    pub fn sampling(&self) -> Sampling {
        let default = Sampling::default();
        Sampling {
            monitors: self.monitor.iter().flat_map(|list| kusari::split_monitors(list)).collect(),
            draws: self.draws,
            ess: self.ess.unwrap_or(default.ess),
            max_draws: self.max_draws,
            thin: self.thin.unwrap_or(default.thin),
            keep_warmup: self.keep_warmup,
            destination: self.destination(),
            ..default
        }
    }

    pub fn destination(&self) -> Destination {
        match self.out.clone() {
            Some(folder) if self.overwrite => Destination::Replace(folder),
            Some(folder) => Destination::Folder(folder),
            None => Destination::ROOMY,
        }
    }
}
