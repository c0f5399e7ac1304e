//! The commands that work on run folders.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use kusari::{Fit, Result, Session};

use crate::progress::WorkArgs;
use crate::summary::SummaryArgs;
use crate::{Status, output};

/// A saved run, cut again with no new sampling.
#[derive(Args)]
pub struct FitArgs {
    /// The run folder
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// Drop the first N kept draws of each chain
    #[arg(long, value_name = "N", default_value_t = 0)]
    burn_in: usize,
    /// Use every Nth of the rest
    #[arg(long, value_name = "N", default_value = "1")]
    thin: NonZeroUsize,
}

impl FitArgs {
    pub fn open(&self) -> Result<Fit> {
        Ok(Fit::open(&self.folder)?.view(self.burn_in, self.thin))
    }
}

#[derive(Args)]
pub struct Summary {
    #[command(flatten)]
    fit: FitArgs,
    #[command(flatten)]
    summary: SummaryArgs,
}

impl Summary {
    pub fn execute(self) -> Result<Status> {
        self.summary.show(&self.fit.open()?, None)?;
        Ok(Status::Done)
    }
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    fit: FitArgs,
    /// A file that ends in .csv or .parquet, or - for CSV on standard output
    file: PathBuf,
    /// Write CODA files, FILEindex.txt and FILEchain1.txt, FILEchain2.txt, ...
    #[arg(long)]
    coda: bool,
    /// Write the run's data as JSON, in place of its draws
    #[arg(long, conflicts_with_all = ["coda", "burn_in", "thin"])]
    data: bool,
}

impl Export {
    pub fn execute(self) -> Result<Status> {
        let (fit, piped) = (self.fit.open()?, self.file.as_os_str() == "-");
        if self.data {
            let text = fit.inputs()?.1.to_json();
            let write =
                || std::fs::write(&self.file, &text).map_err(|error| kusari::Error::file(&self.file, &error));
            if piped { output::print(&text) } else { write() }?;
        } else if self.coda {
            fit.export_coda(&self.file)?;
        } else if piped {
            kusari::draws::write_csv(&fit.run().posterior(), std::io::stdout().lock())?;
        } else {
            fit.export(&self.file)?;
        }
        Ok(Status::Done)
    }
}

#[derive(Args)]
pub struct Resume {
    /// The run folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Extend the run to N draws a chain in all
    #[arg(long, value_name = "N")]
    draws: Option<usize>,
    #[command(flatten)]
    work: WorkArgs,
}

impl Resume {
    pub fn execute(self) -> Result<Status> {
        let began = Instant::now();
        let mut session = Session::resume(&self.folder, self.work.threads())?;
        self.work.sample(began, Some(&self.folder), |control| session.extend(self.draws, control))
    }
}

#[derive(Args)]
pub struct Merge {
    /// Run folders with different chains of one model, data and seed
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The new run folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace a run that is already in the new folder
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    summary: SummaryArgs,
}

impl Merge {
    pub fn execute(self) -> Result<Status> {
        self.summary.show(&Fit::merge(&self.folders, &self.out, self.overwrite)?, None)?;
        Ok(Status::Done)
    }
}
