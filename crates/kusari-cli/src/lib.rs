//! The `kusari` command line, as a function, so that other packages can ship the command too.

#![forbid(unsafe_code)]

mod after;
mod check;
mod completions;
mod draw;
mod example;
mod explain;
mod folder;
mod inputs;
mod jags;
mod mode;
mod output;
mod progress;
mod report;
mod run;
mod serve;
mod summary;

use std::ffi::OsString;

use clap::Parser;
use kusari::{ErrorKind, Result};

/// Bayesian inference for models in the BUGS language.
#[derive(Parser)]
#[command(name = "kusari", bin_name = "kusari", version)]
enum Command {
    /// Sample a model, then print the summary and a verdict
    Run(run::Run),
    /// Report errors and advice without sampling
    Check(check::Check),
    /// Say which update each unknown gets, and why
    Explain(explain::Explain),
    /// Sample one distribution or log density
    Draw(draw::Draw),
    /// Find the posterior mode or the maximum likelihood estimate, with standard errors
    Mode(mode::Mode),
    /// Print the summary of a saved run
    Summary(folder::Summary),
    /// Write a saved run's tables and plots as one HTML file
    Report(report::Report),
    /// Write a saved run's draws as CSV, Parquet or CODA
    Export(folder::Export),
    /// Replicate, predict or derive from a saved run's draws
    Predict(after::Predict),
    /// Compare saved runs by LOO, WAIC and DIC
    Compare(after::Compare),
    /// Finish an interrupted run, or extend a finished one
    Resume(folder::Resume),
    /// Join chains that ran on different machines
    Merge(folder::Merge),
    /// Run a script in the language of the jags program
    Jags(jags::Jags),
    /// Open the workbench in a browser: lessons, an editor and plots
    Serve(serve::Serve),
    /// List the built-in examples, or write one out to edit
    Example(example::Example),
    /// Print a script that completes kusari's commands in a shell
    Completions(completions::Completions),
}

/// How the program ends.
#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    Fault = 1,
    Usage = 2,
    Interrupted = 130,
}

impl Command {
    fn execute(self) -> Result<Status> {
        match self {
            Self::Run(command) => command.execute(),
            Self::Check(command) => command.execute(),
            Self::Explain(command) => command.execute(),
            Self::Mode(command) => command.execute(),
            Self::Predict(command) => command.execute(),
            Self::Compare(command) => command.execute(),
            Self::Summary(command) => command.execute(),
            Self::Export(command) => command.execute(),
            Self::Resume(command) => command.execute(),
            Self::Merge(command) => command.execute(),
            Self::Draw(command) => command.execute(),
            Self::Jags(command) => command.execute(),
            Self::Report(command) => command.execute(),
            Self::Serve(command) => command.execute(),
            Self::Example(command) => command.execute(),
            Self::Completions(command) => command.execute(),
        }
    }
}

/// Runs a command line, whose first item is the program's name, and returns the exit status.
pub fn main(args: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    // An older Windows console shows escape codes as text until it is asked to obey them.
    anstyle_query::windows::enable_ansi_colors();
    let status = match Command::try_parse_from(jags::implied(args)) {
        // Deeply nested models need more stack than the 1 MiB of a main thread on Windows.
        Ok(command) => {
            stacker::maybe_grow(6 << 20, 8 << 20, || command.execute()).unwrap_or_else(|error| fail(&error))
        }
        Err(error) => {
            // With the pipe closed there is nobody left to tell.
            let _ = error.print();
            if error.use_stderr() { Status::Usage } else { Status::Done }
        }
    };
    status as u8
}

fn fail(error: &kusari::Error) -> Status {
    if error.kind() == ErrorKind::ClosedPipe {
        return Status::Done;
    }
    output::remark(&error.render(output::colour()));
    if error.kind() == ErrorKind::Usage { Status::Usage } else { Status::Fault }
}
