//! CSV and its relatives. Lines end in `\n` alone by the time they get here.

use csv::{ReaderBuilder, StringRecord};

use super::{Grid, NumberStyle};
use crate::error::Result;
use crate::{DataError, Dataset};

/// In rising order of preference: a comma that splits as evenly as a semicolon is a decimal mark.
const SEPARATORS: [u8; 4] = [b'|', b',', b';', b'\t'];
const SAMPLE_ROWS: usize = 200;

pub(crate) fn read(text: &str) -> Result<Dataset> {
    let separator = separator(text).unwrap_or(b',');
    let style = if separator == b';' { NumberStyle::LikelyComma } else { NumberStyle::LikelyPoint };
    grid(text, separator)?.read(style)
}

/// For text that is not known to be CSV, where columns may be lined up with spaces.
pub(crate) fn read_or_split_at_spaces(text: &str) -> Result<Dataset> {
    if separator(text).is_some() {
        return read(text);
    }
    let mut grid = Grid::default();
    for (index, line) in text.lines().enumerate() {
        grid.push(index + 1, line.split_whitespace().map(unquoted));
    }
    grid.read(NumberStyle::Point)
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// The separator that splits the most rows into the same number of cells.
fn separator(text: &str) -> Option<u8> {
    let agreement = |separator: u8| {
        let records = reader(text, separator).into_byte_records().take(SAMPLE_ROWS).flatten();
        let mut widths: Vec<usize> = records.map(|record| record.len()).filter(|&width| width > 1).collect();
        widths.sort_unstable();
        Some((separator, widths.chunk_by(usize::eq).map(<[_]>::len).max()?))
    };
    SEPARATORS.into_iter().filter_map(agreement).max_by_key(|&(_, rows)| rows).map(|(separator, _)| separator)
}

fn grid(text: &str, separator: u8) -> Result<Grid> {
    let mut grid = Grid::default();
    let mut reader = reader(text, separator);
    let mut record = StringRecord::new();
    loop {
        let (mut line, start) = (reader.position().line() as usize, reader.position().byte() as usize);
        let more = reader.read_record(&mut record);
        if !more
            .map_err(|error| DataError::new(error.to_string(), "save the file again as CSV").on_line(line))?
        {
            return Ok(grid);
        }
        // The CSV reader passes over empty lines, which in a single column may be missing values.
        let raw = &text.as_bytes()[start..reader.position().byte() as usize];
        for _ in raw.iter().take_while(|&&byte| byte == b'\n') {
            grid.push(line, []);
            line += 1;
        }
        if record.as_slice().contains('\n') && raw.iter().filter(|&&byte| byte == b'"').count() % 2 == 1 {
            let message = "a quotation mark is never closed, so the rows after it run together";
            return Err(DataError::new(message, "close or remove it").on_line(line));
        }
        grid.push(line, record.iter().map(unquoted));
    }
}

/// The CSV reader keeps the quotes of a cell that starts with a space, as in `1, "meadow"`.
fn unquoted(cell: &str) -> &str {
    if let [b'#'..=b'~', ..] = cell.as_bytes() {
        return cell;
    }
    let inside = cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.filter(|inside| !inside.contains('"')).unwrap_or(cell)
}
