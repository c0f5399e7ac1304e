//! A column of text cells to numbers, or to indices with labels.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Result, quote};
use crate::{Array, DataError, Dataset};

/// Missing in any column.
const MISSING: [&str; 12] =
    ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "."];
/// In any letter case, missing among numbers; among words they may well name a group.
const MISSING_NUMBER: [&str; 12] =
    ["na", "n/a", "n.a.", "nan", "null", "none", "missing", "-", "--", "–", "—", "?"];
const MISSING_CODES: [f64; 2] = [-999.0, -9999.0];

pub(crate) struct Column<'a> {
    pub name: &'a str,
    pub len: usize,
    /// Each cell, trimmed.
    pub cells: &'a dyn Fn(usize) -> &'a str,
    /// The line of each cell, where the cells come from a table.
    pub lines: Option<&'a dyn Fn(usize) -> usize>,
    pub decimal_comma: bool,
}

impl<'a> Column<'a> {
    /// The column as a vector. Warnings go to `data`.
    pub fn read(&self, data: &mut Dataset) -> Result<Array> {
        let (mut numbers, mut first_doubt) = (Vec::with_capacity(self.len), None);
        for row in 0..self.len {
            let cell = self.cell(row);
            numbers.push(match self.number(cell) {
                Some(number) => number,
                None if MISSING_NUMBER.iter().any(|word| word.eq_ignore_ascii_case(cell)) => {
                    first_doubt.get_or_insert(row);
                    f64::NAN
                }
                None => return self.read_words(row, data),
            });
        }
        if let Some(row) = first_doubt {
            data.warn(format!("{} is read as a missing value", self.describe(row)));
        }
        if let Some(row) = numbers.iter().position(|number| MISSING_CODES.contains(number)) {
            data.warn(format!("{} is read as a number; write NA if it means missing", self.describe(row)));
        }
        Ok(Array::vector(numbers))
    }

    /// Reads a column whose first cell that is no number is in the row `word`.
    fn read_words(&self, word: usize, data: &mut Dataset) -> Result<Array> {
        if is_dressed_number(self.cell(word)) {
            let fix = "write it with no thousands separator, currency, `%`, `<` or `>`, as in 1234.5";
            return Err(self.error(word, "is not a plain number", fix));
        }
        // `Inf` and `true` can be words as well as numbers.
        let is_figure = |cell: &str| cell.bytes().any(|b| b.is_ascii_digit()) && self.number(cell).is_some();
        if let Some(figure) = (0..self.len).find(|&row| is_figure(self.cell(row))) {
            return Err(self.error(
                word,
                &format!("is not a number, but {} {} is", quote(self.cell(figure)), self.place(figure)),
                "correct it, or write NA if it is missing; if the column names groups, put a letter in every name",
            ));
        }
        crate::labels::index(self, data)
    }

    /// The value of a cell that is a number, a truth value or missing.
    fn number(&self, cell: &str) -> Option<f64> {
        if !self.decimal_comma
            && let Ok(value) = cell.parse()
        {
            return Some(value);
        }
        match cell {
            _ if is_missing(cell) => Some(f64::NAN),
            "TRUE" | "True" | "true" => Some(1.0),
            "FALSE" | "False" | "false" => Some(0.0),
            _ if self.decimal_comma && cell.contains('.') => None,
            _ if self.decimal_comma => plain(cell).replace(',', ".").parse().ok(),
            _ if cell.is_ascii() => None,
            _ => plain(cell).parse().ok(),
        }
    }

    pub fn cell(&self, row: usize) -> &'a str {
        (self.cells)(row)
    }

    pub fn place(&self, row: usize) -> String {
        match self.lines {
            Some(lines) => format!("on line {}", lines(row)),
            None => format!("at position {}", row + 1),
        }
    }

    pub fn describe(&self, row: usize) -> String {
        format!("{} in {} {}", quote(self.cell(row)), quote(self.name), self.place(row))
    }

    pub fn error(&self, row: usize, fault: &str, fix: &str) -> DataError {
        match self.lines {
            Some(lines) => {
                let message = format!("{} in column {} {fault}", quote(self.cell(row)), quote(self.name));
                DataError::new(message, fix).on_line(lines(row))
            }
            None => DataError::new(format!("{} {fault}", self.describe(row)), fix),
        }
    }
}

/// Reads cells that come from no table.
pub(crate) fn read_cells(name: &str, cells: &[&str], data: &mut Dataset) -> Result<Array> {
    Column { name, len: cells.len(), cells: &|row| trim(cells[row]), lines: None, decimal_comma: false }
        .read(data)
}

/// Reads `numbers` as a column, with `strings`, in ascending positions, in place of some of them.
pub(crate) fn read_mixed(
    name: &str,
    numbers: &[f64],
    strings: &[(usize, String)],
    data: &mut Dataset,
) -> Result<Array> {
    let mut strings = strings.iter().peekable();
    let spell = |(position, number): (usize, &f64)| match strings.next_if(|(at, _)| *at == position) {
        Some((_, text)) => Cow::Borrowed(text.as_str()),
        None => Cow::Owned(number.to_string()),
    };
    let spelt: Vec<Cow<str>> = numbers.iter().enumerate().map(spell).collect();
    read_cells(name, &spelt.iter().map(Cow::as_ref).collect::<Vec<_>>(), data)
}

/// Without white space or invisible characters at either end.
#[inline]
pub(crate) fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => cell.trim_matches(is_invisible),
    }
}

pub(crate) fn is_invisible(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{1a}')
}

pub(crate) fn is_missing(cell: &str) -> bool {
    MISSING.contains(&cell)
}

/// With ASCII for full-width digits and for the typographic minus.
fn plain(cell: &str) -> String {
    let narrow = |c: char| if ('！'..='～').contains(&c) { c.nfkc().next().unwrap_or(c) } else { c };
    cell.chars().map(|c| if matches!(c, '−' | '–') { '-' } else { narrow(c) }).collect()
}

/// Whether the cell is a quantity in some display format, such as `$1,200`, `12%`, `(3.5)` or `<0.1`.
pub(crate) fn is_dressed_number(cell: &str) -> bool {
    let cell = plain(cell);
    let dress = |c: char| c.is_whitespace() || "$€£¥₹%<>≤≥=\"'’()+-".contains(c);
    let core = cell.trim_matches(dress);
    let is_date = core.split('.').count() == 3 && core.split('.').skip(1).any(|part| part.len() < 3);
    !is_date
        && core.contains(|c: char| c.is_ascii_digit())
        && core.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || ".,'’".contains(c))
}
