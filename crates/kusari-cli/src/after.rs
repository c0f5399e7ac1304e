//! `kusari predict` and `kusari compare`.

use std::fs::File;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use kusari::draws::write_csv;
use kusari::{Error, Fit, LikelihoodOptions, PredictOptions, Result};
use serde_json::{Map, json};

use crate::folder::FitArgs;
use crate::inputs::DataArgs;
use crate::summary::SummaryArgs;
use crate::{Status, output};

#[derive(Args)]
pub struct Predict {
    #[command(flatten)]
    fit: FitArgs,
    /// The variables to simulate [default: the observed ones, less covariates with gaps]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    outcome: Vec<String>,
    /// A name, an expression such as 'b[2] > b[1]', or a statement such as 'ratio = a / b'. Repeatable
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expr: Vec<String>,
    #[command(flatten)]
    data: DataArgs,
    /// Unknowns to draw anew from their distributions, as for new groups
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    fresh: Vec<String>,
    /// Unknowns to take from the fit, even though they run along rows that the new data replace
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    keep: Vec<String>,
    /// Draw from the prior, in place of using the saved draws
    #[arg(long)]
    prior: bool,
    /// Draws a chain from the prior
    #[arg(long, value_name = "N", default_value = "1000", requires = "prior")]
    draws: NonZeroUsize,
    /// The seed [default: the run's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Also write the predicted draws to this CSV file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    summary: SummaryArgs,
}

impl Predict {
    pub fn execute(self) -> Result<Status> {
        let (mut fit, data) = (self.fit.open()?, self.data.load()?);
        data.warnings().iter().for_each(|warning| output::remark(warning));
        let Self { outcome: outcomes, expr: expressions, fresh, keep, seed, summary, .. } = self;
        let prior = self.prior.then_some(self.draws.get());
        let added = fit.predict(&PredictOptions { outcomes, data, expressions, fresh, keep, prior, seed })?;
        if let (Some(path), Some(&group)) = (&self.csv, added.groups.last()) {
            write_csv(&fit.group(group)?, File::create(path).map_err(|error| Error::file(path, &error))?)?;
        }
        let (mut text, mut groups) = (String::new(), Map::new());
        for &group in &added.groups {
            if summary.json {
                groups.insert(group.name().into(), json!(fit.group_summary(group)?)["variables"].take());
            } else {
                text += &format!("{}\n\n{}\n", group.name(), fit.group_table(group, summary.style())?);
            }
        }
        let mut notes = added.notes;
        if prior.is_none() && !fit.summary()?.verdict.converged() {
            notes.push("The run has not converged, so these cannot be trusted.".into());
        }
        text.extend(notes.iter().map(|note| format!("{note}\n")));
        groups.insert("notes".into(), json!(notes));
        output::print(&if summary.json { format!("{}\n", json!(groups)) } else { text })?;
        Ok(Status::Done)
    }
}

#[derive(Args)]
pub struct Compare {
    /// Run folders of models of the same observations; one alone gets its own figures
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The observed variables to judge by [default: all, less covariates with gaps]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    outcome: Vec<String>,
    /// Condition on discrete unknowns, in place of summing them out
    #[arg(long)]
    conditional: bool,
    /// Leave out a whole row of the outcome at a time, such as all visits to a site
    #[arg(long)]
    by_row: bool,
    /// Drop the first N kept draws of each chain
    #[arg(long, value_name = "N", default_value_t = 0)]
    burn_in: usize,
    /// Print the comparison as JSON, with the terms of each observation
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn execute(self) -> Result<Status> {
        let open = |folder| Ok(Fit::open(folder)?.view(self.burn_in, NonZeroUsize::MIN));
        let mut fits: Vec<Fit> = self.folders.iter().map(open).collect::<Result<_>>()?;
        let mut named: Vec<_> =
            self.folders.iter().map(|folder| folder.display().to_string()).zip(&mut fits).collect();
        let options =
            LikelihoodOptions { outcomes: self.outcome, conditional: self.conditional, by_row: self.by_row };
        let comparison = kusari::compare(&mut named, &options)?;
        output::print(&if self.json { format!("{}\n", json!(comparison)) } else { comparison.to_string() })?;
        Ok(Status::Done)
    }
}
