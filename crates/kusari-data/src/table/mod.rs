//! Tables: rows of text cells to one variable for each column.

mod decimal;
pub(crate) mod delimited;
mod header;
mod layout;
#[cfg(feature = "xlsx")]
pub(crate) mod xlsx;

pub(crate) use decimal::NumberStyle;

use crate::Dataset;
use crate::column::{Column, trim};
use crate::error::Result;

/// The cells of a sheet, trimmed and packed into one string. The limit on a file keeps offsets within 32 bits.
pub(crate) struct Grid {
    text: String,
    /// Where each cell begins in the text, and where the last one ends.
    bounds: Vec<u32>,
    /// Each row's first cell, and the cell after the last row.
    firsts: Vec<u32>,
    lines: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Row<'a> {
    grid: &'a Grid,
    index: usize,
}

impl<'a> Row<'a> {
    fn line(self) -> usize {
        self.grid.lines[self.index] as usize
    }

    fn bounds(self) -> &'a [u32] {
        &self.grid.bounds[self.grid.firsts[self.index] as usize..=self.grid.firsts[self.index + 1] as usize]
    }

    /// The number of cells, empty ones included.
    fn len(self) -> usize {
        self.bounds().len() - 1
    }

    /// All the cells, run together.
    fn text(self) -> &'a str {
        &self.grid.text[self.bounds()[0] as usize..self.bounds()[self.len()] as usize]
    }

    /// Empty past the end of the row.
    fn cell(self, column: usize) -> &'a str {
        self.bounds()
            .get(column..column + 2)
            .map_or("", |ends| &self.grid.text[ends[0] as usize..ends[1] as usize])
    }

    fn is_filled(self, column: usize) -> bool {
        self.bounds().get(column..column + 2).is_some_and(|ends| ends[0] < ends[1])
    }

    /// The columns whose cells are not empty.
    fn filled_columns(self) -> impl Iterator<Item = usize> {
        self.bounds().windows(2).enumerate().filter(|(_, ends)| ends[0] < ends[1]).map(|(column, _)| column)
    }

    /// The cells that are not empty, with their columns.
    fn filled(self) -> impl Iterator<Item = (usize, &'a str)> {
        self.filled_columns().map(move |column| (column, self.cell(column)))
    }

    /// The number of cells up to the last that is not empty.
    fn width(self) -> usize {
        self.filled_columns().last().map_or(0, |column| column + 1)
    }

    fn is_blank(self) -> bool {
        self.text().is_empty()
    }
}

impl Default for Grid {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0], firsts: vec![0], lines: Vec::new() }
    }
}

impl Grid {
    pub fn push<'a>(&mut self, line: usize, cells: impl IntoIterator<Item = &'a str>) {
        for cell in cells {
            self.text.push_str(trim(cell));
            self.bounds.push(self.text.len() as u32);
        }
        self.firsts.push(self.bounds.len() as u32 - 1);
        self.lines.push(line as u32);
    }

    pub fn read(&self, style: NumberStyle) -> Result<Dataset> {
        let mut data = Dataset::default();
        let rows = (0..self.lines.len()).map(|index| Row { grid: self, index });
        let (head, body) = layout::split(rows.collect(), &mut data)?;
        let decimal_comma = decimal::is_comma(&body, head.width(), style)?;
        for variable in header::variables(head, &mut data).map_err(|error| error.on_line(head.line()))? {
            let column = Column {
                name: &variable.name,
                len: body.len() * variable.columns.len(),
                cells: &|at| body[at % body.len()].cell(variable.columns[at / body.len()]),
                lines: Some(&|at| body[at % body.len()].line()),
                decimal_comma,
            };
            let mut array = column.read(&mut data)?;
            array.dims = [&[body.len()], variable.inner_dims.as_slice()].concat();
            data.define(&variable.name, array)?;
        }
        data.count_rows(body.len());
        Ok(data)
    }
}
