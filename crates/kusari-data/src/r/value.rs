//! R's literals and argument lists, and the variables that they become.

use super::{Cursor, calls};
use crate::column::read_mixed;
use crate::error::{Result, quote};
use crate::{Array, DataError, Dataset, MAX_VALUES};

const MAX_NESTING: usize = 50;

pub(super) enum Value {
    Vector(Vector),
    List(Vec<Argument>),
}

pub(super) struct Argument {
    pub name: Option<String>,
    pub value: Value,
}

#[derive(Default)]
pub(super) struct Vector {
    /// NaN in place of each string.
    pub numbers: Vec<f64>,
    pub strings: Vec<(usize, String)>,
    /// Whether it is spelt as R's integers are, which WinBUGS cannot read: `2L`, `2:3`, `as.integer(2)`.
    pub integer: bool,
    pub shape: Option<Shape>,
    pub levels: Option<Vec<String>>,
}

pub(super) struct Shape {
    pub dims: Vec<usize>,
    pub author: Author,
}

/// Whose spelling an array has. Inside a list, that decides the order of its values.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    R,
    WinBugs,
    Unclear,
}

impl Vector {
    fn number(value: f64, integer: bool) -> Self {
        Vector { numbers: vec![value], integer, ..Vector::default() }
    }

    pub fn define(self, name: &str, row_major: bool, data: &mut Dataset) -> Result<()> {
        let (mut values, mut labels) = (self.numbers, self.levels);
        if !self.strings.is_empty() {
            let column = read_mixed(name, &values, &self.strings, data)?;
            (values, labels) = (column.values, column.labels);
        }
        let dims = self.shape.map_or(vec![values.len()], |shape| shape.dims);
        let shaped = if row_major { Array::from_row_major(dims, values) } else { Array::new(dims, values) };
        let array = Array { labels, ..shaped };
        if !array.labels_cover_values() {
            let message = format!("the factor {} has a code with no level", quote(name));
            return Err(DataError::new(message, "write it again from R with `dump()`"));
        }
        data.define(name, array)
    }
}

/// Makes a variable of each member of a list. `assigned` says that it follows `name <-`, as only R allows.
pub(super) fn define_members(members: Vec<Argument>, assigned: bool, data: &mut Dataset) -> Result<()> {
    for member in members {
        let (Some(name), Value::Vector(vector)) = (member.name, member.value) else {
            let fix = "write `list(name = values, ...)`, with one file of initial values for each chain";
            return Err(DataError::new("a list has a member that has no name or is itself a list", fix));
        };
        let order_matters = |shape: &&Shape| shape.dims.iter().filter(|&&extent| extent > 1).count() > 1;
        let row_major = match vector.shape.as_ref().filter(order_matters).map(|shape| shape.author) {
            None | Some(Author::R) => false,
            Some(Author::WinBugs) if !assigned => true,
            Some(_) => {
                return Err(DataError::new(
                    format!(
                        "{} may be filled row by row, as in WinBUGS, or column by column, as in R",
                        quote(&name)
                    ),
                    "for rows, write `structure(.Data = c(...), .Dim = c(2, 3))` in a bare `list(...)`; \
                     for columns, write `dim =` in place of `.Dim =`",
                ));
            }
        };
        vector.define(&name, row_major, data)?;
    }
    Ok(())
}

pub(crate) struct Reader<'a> {
    pub cursor: Cursor<'a>,
    nesting: usize,
    /// Values made by shorthand so far, which a short text could otherwise multiply without end.
    generated: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Reader { cursor: Cursor::new(text), nesting: 0, generated: 0 }
    }

    /// Reads a list that stands alone, as WinBUGS and `dput` write it.
    pub fn bare_list(&mut self, data: &mut Dataset) -> Result<()> {
        let start = self.cursor;
        match self.value()? {
            Value::List(members) => define_members(members, false, data).map_err(|e| e.on_line(start.line())),
            Value::Vector(_) => Err(start.error("this value has no name", "put `name <-` before it")),
        }
    }

    pub(super) fn value(&mut self) -> Result<Value> {
        let start = self.cursor;
        let first = self.term()?;
        if !self.cursor.eat(":") {
            return Ok(first);
        }
        let last = self.term()?;
        calls::range(first, last, &mut self.generated).map_err(|error| error.on_line(start.line()))
    }

    fn term(&mut self) -> Result<Value> {
        if let Some(text) = self.cursor.string() {
            return Ok(Value::Vector(Vector { strings: vec![(0, text)], ..Vector::number(f64::NAN, false) }));
        }
        let start = self.cursor;
        let Some(word) = self.cursor.word() else {
            let negative = self.cursor.eat("-") || self.cursor.eat("−");
            if !negative {
                self.cursor.eat("+");
            }
            let (size, integer) = self.cursor.number()?;
            return Ok(Value::Vector(Vector::number(if negative { -size } else { size }, integer)));
        };
        if self.cursor.eat("(") {
            let arguments = self.arguments(word)?;
            return calls::apply(word, arguments, &mut self.generated).map_err(|e| e.on_line(start.line()));
        }
        Ok(Value::Vector(match word {
            "NA" | "NaN" | "NA_real_" | "NA_integer_" | "NA_character_" => Vector::number(f64::NAN, false),
            "Inf" => Vector::number(f64::INFINITY, false),
            "TRUE" | "T" => Vector::number(1.0, false),
            "FALSE" | "F" => Vector::number(0.0, false),
            "NULL" => Vector::default(),
            _ => {
                return Err(
                    start.unexpected("a value", "write a number, NA if it is missing, or text in quotes")
                );
            }
        }))
    }

    /// The arguments of `function` and the closing bracket.
    fn arguments(&mut self, function: &str) -> Result<Vec<Argument>> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self
                .cursor
                .error(format!("calls nest more than {MAX_NESTING} deep"), "check the brackets"));
        }
        let mut arguments: Vec<Argument> = Vec::new();
        while !self.cursor.eat(")") {
            let name = self.cursor.name_before(&["="]);
            match (self.value()?, arguments.last_mut()) {
                // Joining as it goes keeps a long `c(...)` at eight bytes for each number.
                (Value::Vector(next), Some(Argument { value: Value::Vector(all), .. }))
                    if function == "c" =>
                {
                    calls::append(all, next);
                }
                (value, _) => arguments.push(Argument { name, value }),
            }
            if !self.cursor.eat(",") && !self.cursor.rest.starts_with(')') {
                let fix = "check for a missing comma or bracket; values must be written out, not computed";
                return Err(self.cursor.unexpected("`,` or `)`", fix));
            }
            if let ("c", Some(Argument { value: Value::Vector(all), .. })) = (function, arguments.last_mut())
            {
                all.integer &= self.cursor.plain_numbers(&mut all.numbers);
            }
        }
        self.nesting -= 1;
        Ok(arguments)
    }
}

/// Counts `more` values against the limit.
pub(super) fn generate(generated: &mut usize, more: usize) -> Result<()> {
    *generated = generated.saturating_add(more);
    if *generated > MAX_VALUES { Err(DataError::too_many_values()) } else { Ok(()) }
}
