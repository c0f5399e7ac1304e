//! Finding the header and the rows of data among titles, blank rows and footers.

use super::Row;
use crate::column::is_dressed_number;
use crate::error::{Result, quote};
use crate::{DataError, Dataset};

const SUMMARY_WORDS: [&str; 9] =
    ["total", "totals", "grand total", "subtotal", "sum", "mean", "average", "合計", "平均"];

/// The header and the rows of data. Every row left out is reported in `data`.
pub(super) fn split<'a>(mut rows: Vec<Row<'a>>, data: &mut Dataset) -> Result<(Row<'a>, Vec<Row<'a>>)> {
    let is_comment = |row: &Row| row.cell(0).starts_with('#') && row.cell(0) != "#";
    let width = rows
        .iter()
        .skip_while(|row| is_comment(row))
        .map(|row| row.filled_columns().count())
        .max()
        .unwrap_or(0);
    // R and pandas leave the cell above their row names empty.
    let is_title = |row: &Row| {
        let filled = row.filled_columns().count();
        let over_row_names = row.cell(0).is_empty() && filled + 1 == width && filled > 0;
        is_comment(row) && filled != width || 2 * filled <= width && !over_row_names
    };
    let start = rows.iter().position(|row| !is_title(row)).ok_or_else(|| {
        DataError::new("there is no table here", "put the names of the columns in a row, with the data below")
    })?;
    let head = rows[start];
    if let Some(title) = rows[..start].iter().find_map(|row| row.filled().next()) {
        data.warn(format!("the header is on line {}; {} above it is skipped", head.line(), quote(title.1)));
    }
    if let Some((_, figure)) = head.filled().find(|(_, cell)| is_dressed_number(cell)) {
        return Err(DataError::new(
            format!("the first row of the table holds the number {} where a name is needed", quote(figure)),
            "give every column a name that starts with a letter, in one row above the data",
        )
        .on_line(head.line()));
    }

    let end = rows.iter().rposition(|row| !row.is_blank()).map_or(0, |last| last + 1);
    let below = &rows[start + 1..end];
    let first_blank = below.iter().copied().find(|row| row.is_blank());
    let (spanned, last_is_apart) = (below.len(), matches!(below, [.., gap, _] if gap.is_blank()));
    rows.retain(|row| row.index > head.index && !row.is_blank());
    let body = rows;
    if body.is_empty() {
        let fix = "put the names of the columns in one row, and the data in the rows below";
        return Err(DataError::new("the table has a header but no data", fix).on_line(head.line()));
    }
    if let Some(blank) = first_blank {
        if width == 1 {
            let message = "an empty row in a table of one column may be a missing value or only a gap";
            return Err(DataError::new(message, "write NA there or delete the row, and remove any title")
                .on_line(blank.line()));
        }
        data.warn(format!(
            "{} empty row(s) skipped, the first on line {}; write NA in a row whose values are all missing",
            spanned - body.len(),
            blank.line()
        ));
    }
    let needed = head.width();
    for &row in &body {
        check_shape(head, row, needed).map_err(|error| error.on_line(row.line()))?;
    }
    check_not_units(body[0])?;
    check_footer(&body, last_is_apart)?;
    if head.cell(0).is_empty() && body.iter().any(|row| !row.cell(0).is_empty()) {
        data.warn("the first column has no name, so it is skipped as row names".to_owned());
    }
    Ok((head, body))
}

fn check_shape(head: Row, row: Row, needed: usize) -> Result<()> {
    if row.len() < needed {
        return Err(DataError::new(
            format!("the row {} has {} of the header's {needed} cells", quote(row.cell(0)), row.len()),
            "write NA for each missing value, or delete the row if it is not data",
        ));
    }
    if let Some(column) = row.filled_columns().find(|&column| column > 0 && !head.is_filled(column)) {
        let cell = row.cell(column);
        return Err(DataError::new(
            format!("{} is in column {}, which has no name on line {}", quote(cell), column + 1, head.line()),
            "name the column or delete it; put quotes around a cell that holds the separator",
        ));
    }
    if head.text() == row.text() && head.filled().eq(row.filled()) {
        return Err(DataError::new("the header appears again", "delete this row"));
    }
    Ok(())
}

/// Units such as `kg` stop the reading of a numeric column by themselves; dashes would pass as missing values.
fn check_not_units(first: Row) -> Result<()> {
    let is_unit =
        |(_, cell): (usize, &str)| cell == "-" || cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
    let has_figure = first.filled().any(|(_, cell)| cell.contains(|c: char| c.is_ascii_digit()));
    if !has_figure && first.filled().all(is_unit) {
        let message = "the row below the header looks like a row of units";
        return Err(
            DataError::new(message, "delete it, or write NA if its values are missing").on_line(first.line())
        );
    }
    Ok(())
}

/// Refuses a last row that would pass for an observation, but reads as a total or a note.
fn check_footer(body: &[Row], set_apart: bool) -> Result<()> {
    let Some((last, others)) = body.split_last() else { return Ok(()) };
    let Some((column, first_cell)) = last.filled().next() else { return Ok(()) };
    let is_total = SUMMARY_WORDS.contains(&first_cell.trim_end_matches(':').to_lowercase().as_str());
    let is_note = last.filled_columns().count() == 1
        && (set_apart || first_cell.contains(' '))
        && others.iter().all(|row| row.filled_columns().count() > 1);
    if (is_total || is_note) && !others.is_empty() && others.iter().all(|row| row.cell(column) != first_cell)
    {
        let message = format!("the last row, {}, looks like a total or a note", quote(first_cell));
        let fix =
            if is_total { "delete it, or rename it if it is data" } else { "delete it, or fill it with NA" };
        return Err(DataError::new(message, fix).on_line(last.line()));
    }
    Ok(())
}
