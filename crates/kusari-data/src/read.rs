//! From a file or a text to the reader for its format.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::error::{Result, quote};
use crate::table::delimited;
use crate::winbugs::{self, InitialValues};
use crate::{DataError, Dataset, MAX_FILE_BYTES, json, r};

/// How to read a file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// A WHATWG encoding label such as `shift_jis`; UTF-8 when `None`. A byte-order mark overrides it.
    pub encoding: Option<String>,
}

/// Reads a file of data or initial values. Its ending chooses the reader.
pub fn read_file(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Dataset> {
    let name = path.as_ref().display().to_string();
    let load = || {
        let file = File::open(&path)?;
        let most = MAX_FILE_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize);
        file.take(most).read_to_end(&mut bytes)?;
        std::io::Result::Ok(bytes)
    };
    let bytes = load().map_err(|error| {
        DataError::new(format!("the file cannot be read: {error}"), "check its path").in_file(&name)
    })?;
    read_bytes(&name, &bytes, options)
}

/// Reads the contents of a file. The ending of `file_name`, in any letter case, chooses the reader.
pub fn read_bytes(file_name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Dataset> {
    let ending = Path::new(file_name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let text = || decode(bytes, options);
    attributed(file_name, bytes.len(), || match ending.as_str() {
        "json" => json::read(&text()?),
        "csv" | "tsv" | "tab" => delimited::read(&with_line_feeds(&text()?)),
        #[cfg(feature = "xlsx")]
        "xlsx" | "xlsm" => crate::table::xlsx::read(bytes),
        #[cfg(not(feature = "xlsx"))]
        "xlsx" | "xlsm" => Err(DataError::new("this build does not read workbooks", "save the sheet as CSV")),
        "xls" | "ods" | "numbers" | "odc" | "rds" | "rda" | "rdata" | "sav" | "dta" | "parquet" | "gz"
        | "zip" => {
            let fix = "save the data as CSV or JSON, or from R with `dump()`";
            Err(DataError::new(format!("`.{ending}` files are not supported"), fix))
        }
        _ => by_syntax(&text()?, InitialValues::Read),
    })
}

/// Reads data that follow a model or were pasted, in any of the text formats.
///
/// WinBUGS lists under a heading such as `Inits` are not data, and are skipped with a warning.
pub fn read_text(name: &str, text: &str) -> Result<Dataset> {
    attributed(name, text.len(), || by_syntax(text.trim_start_matches('\u{feff}'), InitialValues::Skip))
}

/// Reads one `--set` argument, such as `N=100` or `x=c(1,2)`. See also [`Dataset::assign`].
pub fn parse_assignment(text: &str) -> Result<Dataset> {
    assignment(text, None)
}

pub(crate) fn assignment(text: &str, rows: Option<usize>) -> Result<Dataset> {
    let read = || match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
        Some((name, "rows")) => {
            let fault = "`rows` needs a table, and all tables to have the same number of rows";
            let rows = rows.ok_or_else(|| DataError::new(fault, "give the number itself"))?;
            r::read_dump(&format!("{name} = {rows}"))
        }
        Some(_) => r::read_dump(text),
        None => Err(DataError::new("there is no `=`", "")),
    };
    let fix = "write NAME=VALUE, such as N=100, N=rows or 'x=c(1, 2.5)'";
    attributed(&format!("--set {}", quote(text)), text.len(), || {
        read().map_err(|error| DataError::new(error.message, fix))
    })
}

fn attributed(name: &str, size: usize, read: impl FnOnce() -> Result<Dataset>) -> Result<Dataset> {
    if size > MAX_FILE_BYTES {
        let message = format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(DataError::new(message, "leave out unused columns, or split the variables over files")
            .in_file(name));
    }
    read().map(|data| data.attributed_to(name)).map_err(|error| error.in_file(name))
}

fn by_syntax(text: &str, initial_values: InitialValues) -> Result<Dataset> {
    let text = &with_line_feeds(text);
    if text.trim_start().starts_with('{') {
        json::read(text)
    } else if r::is_dump(text) {
        r::read_dump(text)
    } else if winbugs::recognises(text) {
        winbugs::read(text, initial_values)
    } else {
        delimited::read_or_split_at_spaces(text)
    }
}

fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

fn decode<'a>(bytes: &'a [u8], options: &ReadOptions) -> Result<Cow<'a, str>> {
    let fix = "name the file's encoding, as in `--encoding shift_jis` or `--encoding windows-1252`, or save it as UTF-8 text";
    let encoding = match &options.encoding {
        None => UTF_8,
        Some(label) => Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| DataError::new(format!("{} is not a known encoding", quote(label)), fix))?,
    };
    let (text, encoding, malformed) = encoding.decode(bytes);
    match text.find(if malformed { '\u{fffd}' } else { '\0' }) {
        None => Ok(text),
        Some(at) => Err(DataError::new(format!("the file is not {} text", encoding.name()), fix)
            .on_line(1 + text[..at].matches('\n').count())),
    }
}
