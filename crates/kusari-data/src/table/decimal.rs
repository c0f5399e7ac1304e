//! Whether a table's decimal mark is a point or a comma.

use std::ops::Range;

use super::Row;
use crate::DataError;
use crate::error::{Result, quote};

/// What the kind of file says about its numbers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NumberStyle {
    Point,
    /// A point, unless the cells show otherwise.
    LikelyPoint,
    /// Spreadsheets separate cells with semicolons where the decimal mark is a comma.
    LikelyComma,
}

/// The first cells seen with one mark.
#[derive(Default)]
struct Evidence<'a> {
    /// As in `0.5`, where it can only be a decimal mark.
    certain: Option<(usize, &'a str)>,
    /// As in `1.234`, where it may separate thousands.
    doubtful: Option<(usize, &'a str)>,
}

/// `width` is the number of columns, which every row of `body` has.
pub(super) fn is_comma(body: &[Row], width: usize, style: NumberStyle) -> Result<bool> {
    if style == NumberStyle::Point {
        return Ok(false);
    }
    let (point, comma) = (evidence(body, 0..width, '.'), evidence(body, 0..width, ','));
    let conflict = |(line, cell): (usize, &str), (other_line, other): (usize, &str)| {
        let message =
            format!("{} and {} on line {other_line} mix points and commas", quote(cell), quote(other));
        Err(DataError::new(message, "use one decimal mark, and no thousands separator").on_line(line))
    };
    let ambiguous = |(line, cell): (usize, &str)| {
        let message = format!("{} may have either a decimal mark or a thousands separator", quote(cell));
        let fix = "remove thousands separators; if these are decimals, add a final 0 to this one";
        Err(DataError::new(message, fix).on_line(line))
    };
    match (point.certain.or(point.doubtful), comma.certain.or(comma.doubtful), style) {
        (Some(point), Some(comma), NumberStyle::LikelyComma) => conflict(point, comma),
        (Some(point), Some(comma), _) => conflict(comma, point),
        // A point is out of place in such a file, so one column's decimals do not vouch for another's.
        (Some(_), None, NumberStyle::LikelyComma) => (0..width)
            .map(|column| evidence(body, column..column + 1, '.'))
            .find_map(|point| point.doubtful.filter(|_| point.certain.is_none()))
            .map_or(Ok(false), ambiguous),
        (None, Some(cell), _) if comma.certain.is_none() => ambiguous(cell),
        (_, comma, _) => Ok(comma.is_some()),
    }
}

fn evidence<'a>(body: &[Row<'a>], columns: Range<usize>, mark: char) -> Evidence<'a> {
    let mut found = Evidence::default();
    let marked = body.iter().filter(|row| columns.len() == 1 || row.text().contains(mark));
    for (line, cell) in marked.flat_map(|row| columns.clone().map(|column| (row.line(), row.cell(column)))) {
        let Some((whole, fraction)) = cell.trim_start_matches(['-', '+', '−']).split_once(mark) else {
            continue;
        };
        let decimals = fraction.split(['e', 'E']).next().unwrap_or("");
        if decimals.is_empty() || !whole.bytes().chain(decimals.bytes()).all(|byte| byte.is_ascii_digit()) {
            continue;
        }
        if fraction == decimals
            && decimals.len() == 3
            && (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
        {
            found.doubtful.get_or_insert((line, cell));
        } else {
            found.certain = Some((line, cell));
            break;
        }
    }
    found
}
