//! Sampling under a progress bar, with Ctrl-C as a clean stop.

use std::io::{IsTerminal, Write, stderr};
use std::path::Path;
use std::time::{Duration, Instant};

use clap::Args;
use kusari::{Control, ErrorKind, Fit, Phase, Progress, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::summary::SummaryArgs;
use crate::{Status, output};

const BAR_WIDTH: usize = 24;
const CLEAR_LINE: &str = "\r\x1b[K";

#[derive(Args)]
pub struct WorkArgs {
    /// Threads to use, which change no draw [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
    /// Show no progress. Errors and warnings still appear
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    summary: SummaryArgs,
}

impl WorkArgs {
    pub fn threads(&self) -> Option<usize> {
        self.threads.map(usize::from)
    }

    /// Samples, then prints the summary of whatever was drawn.
    pub fn sample(
        &self,
        began: Instant,
        folder: Option<&Path>,
        work: impl FnOnce(&Control) -> Result<Fit> + Send,
    ) -> Result<Status> {
        let control = Control::new();
        for signal in [SIGINT, SIGTERM] {
            // The first signal asks the chains to stop, and a second ends the process at once.
            flag::register_conditional_shutdown(signal, Status::Interrupted as i32, control.cancel_flag())?;
            flag::register(signal, control.cancel_flag())?;
        }
        let fit = if self.quiet { work(&control) } else { with_progress(&control, work) }?;
        // The draws are safe now, so the next signal may end the process.
        control.cancel();
        if !fit.interrupted() {
            self.summary.show(&fit, Some(began.elapsed()))?;
            return Ok(Status::Done);
        }
        output::remark(&match folder {
            Some(folder) => format!("Interrupted. To go on: kusari resume {}", folder.display()),
            None => "Interrupted. With --out, a run can be resumed.".into(),
        });
        if fit.run().posterior().per_chain() == 0 {
            output::remark("There is no summary, since not every chain had finished its warm-up.");
        } else if let Err(error) = self.summary.show(&fit, Some(began.elapsed()))
            && error.kind() != ErrorKind::ClosedPipe
        {
            return Err(error);
        }
        Ok(Status::Interrupted)
    }
}

/// On a terminal, redraws one line. In a log, adds a line now and then.
fn with_progress(control: &Control, work: impl FnOnce(&Control) -> Result<Fit> + Send) -> Result<Fit> {
    let terminal = stderr().is_terminal();
    let (interval, start, end) = if terminal { (100, CLEAR_LINE, "") } else { (30_000, "", "\n") };
    let report = |progress| drop(write!(stderr(), "{start}{}{end}", bar(progress)));
    let fit = control.watch(Duration::from_millis(interval), report, || work(control));
    let _ = write!(stderr(), "{start}");
    fit
}

fn bar(progress: Progress) -> String {
    let phase = match progress.phase {
        Phase::Starting => "starting",
        Phase::WarmingUp => "warming up",
        Phase::Sampling => "sampling",
        Phase::Checking => "checking",
    };
    let (filled, percent) = ((progress.fraction() * BAR_WIDTH as f64) as usize, 100.0 * progress.fraction());
    let left = progress.time_left().filter(|left| left.as_secs() > 0);
    let left = left.map(|left| format!(", {} left", output::duration(left))).unwrap_or_default();
    format!("{phase:<10} [{:<BAR_WIDTH$}] {percent:3.0}%{left}", "=".repeat(filled))
}
