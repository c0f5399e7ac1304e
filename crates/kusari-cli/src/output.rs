//! Results to standard output, and everything else to standard error.

use std::io::{IsTerminal, Write, stderr, stdout};
use std::time::Duration;

use kusari::{Diagnostic, Result, Source};

pub fn print(text: &str) -> Result<()> {
    let mut out = stdout().lock();
    Ok(out.write_all(text.as_bytes()).and_then(|()| out.flush())?)
}

/// Writes a line to standard error. If that is closed, the work still goes on.
pub fn remark(text: &str) {
    let _ = writeln!(stderr(), "{text}");
}

pub fn colour() -> bool {
    stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub fn diagnostics(diagnostics: &[Diagnostic], source: &Source) {
    diagnostics.iter().for_each(|diagnostic| remark(&(diagnostic.render(source, colour()) + "\n")));
}

pub fn duration(time: Duration) -> String {
    match time.as_secs() {
        0 => format!("{} ms", time.as_millis().max(1)),
        1..60 => format!("{:.1} s", time.as_secs_f64()),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}
