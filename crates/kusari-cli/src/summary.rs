//! The summary that several commands print, and the options for its form.

use std::io::stdout;
use std::time::Duration;

use clap::Args;
use kusari::{Fit, Result, TableStyle, grouped};

use crate::output;

#[derive(Args)]
#[command(next_help_heading = "Summary")]
pub struct SummaryArgs {
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
    /// Show the shortest 95% interval in place of the equal-tailed one
    #[arg(long)]
    hdi: bool,
    /// Show every element of a long array
    #[arg(long)]
    all: bool,
}

impl SummaryArgs {
    pub fn style(&self) -> TableStyle {
        TableStyle { hdi: self.hdi, all: self.all }
    }

    /// Prints the summary and the verdict. `took` is the time that sampling has just taken.
    pub fn show(&self, fit: &Fit, took: Option<Duration>) -> Result<()> {
        if self.json {
            return fit.write_json(stdout().lock());
        }
        let summary = fit.summary()?;
        let count = |count, noun| format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" });
        let (chains, draws) = (count(summary.chains, "chain"), count(summary.draws, "draw"));
        let took = took.map(|took| format!(", {}", output::duration(took))).unwrap_or_default();
        let table = fit.table(self.style())?;
        let (seed, verdict) = (fit.run().metadata().seed, &summary.verdict);
        let mut text = format!("{chains} x {draws}, seed {seed}{took}\n\n{table}\n{verdict}\n");
        if fit.interrupted() {
            text += "The run is unfinished: these are its draws so far.\n";
        } else if fit.reached_cap() && !verdict.converged() {
            text += "The run stopped at its cap on draws, which --max-draws raises.\n";
        }
        output::print(&text)
    }
}
