//! Named arrays.

use std::collections::BTreeMap;

use crate::column::read_cells;
use crate::error::{Result, quote};
use crate::{Array, DataError};

/// Arrays by name, in the order of their names, with what the readers had to say about them.
#[derive(Clone, Debug, Default)]
pub struct Dataset {
    variables: BTreeMap<String, Variable>,
    rng_seed: Option<u64>,
    /// One entry for each table that was read.
    row_counts: Vec<usize>,
    warnings: Vec<String>,
}

#[derive(Clone, Debug)]
struct Variable {
    array: Array,
    file: Option<String>,
}

impl Dataset {
    /// The array of this name.
    pub fn get(&self, name: &str) -> Option<&Array> {
        self.variables.get(name).map(|variable| &variable.array)
    }

    /// Sets a variable, replacing any of the same name.
    pub fn insert(&mut self, name: impl Into<String>, array: Array) {
        self.variables.insert(name.into(), Variable { array, file: None });
    }

    /// Sets a variable from a column of text, by the rules for a column of a CSV file; `None` is missing.
    ///
    /// Words become indices with labels. Labels that nearly match, or words among numbers, are an error.
    pub fn insert_text_column(&mut self, name: &str, cells: &[Option<&str>]) -> Result<()> {
        let cells: Vec<&str> = cells.iter().map(|cell| cell.unwrap_or("")).collect();
        let array = read_cells(name, &cells, self)?;
        self.insert(name, array);
        Ok(())
    }

    /// Takes a variable out.
    pub fn remove(&mut self, name: &str) -> Option<Array> {
        self.variables.remove(name).map(|variable| variable.array)
    }

    /// Every variable, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Array)> {
        self.variables.iter().map(|(name, variable)| (name.as_str(), &variable.array))
    }

    /// Whether there are no variables.
    pub fn is_empty(&self) -> bool {
        self.variables.is_empty()
    }

    /// Adds all of `other`. A name that both hold with different values is an error.
    pub fn merge(&mut self, other: Dataset) -> Result<()> {
        for (name, variable) in other.variables {
            self.add(name, variable)?;
        }
        self.rng_seed = other.rng_seed.or(self.rng_seed);
        self.row_counts.extend(other.row_counts);
        self.warnings.extend(other.warnings);
        Ok(())
    }

    /// Merges in one `--set` argument. Unlike [`parse_assignment`](crate::parse_assignment), this knows the
    /// data read so far, so `N=rows` gives [`Self::row_count`].
    pub fn assign(&mut self, assignment: &str) -> Result<()> {
        self.merge(crate::read::assignment(assignment, self.row_count())?)
    }

    /// The value of `.RNG.seed`.
    pub fn rng_seed(&self) -> Option<u64> {
        self.rng_seed
    }

    /// The number of rows in the tables that were read, if there were any and they agree.
    pub fn row_count(&self) -> Option<usize> {
        self.row_counts.first().copied().filter(|first| self.row_counts.iter().all(|count| count == first))
    }

    /// What the readers skipped or assumed. Show these to the user.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Adds a variable that a reader found, keeping the generator's settings apart.
    pub(crate) fn define(&mut self, name: &str, array: Array) -> Result<()> {
        match (name, array.values.as_slice()) {
            (".RNG.name" | ".RNG.state", _) => {}
            (".RNG.seed", &[seed]) if seed.fract() == 0.0 && array.labels.is_none() => {
                self.rng_seed = Some((seed as i64).cast_unsigned());
            }
            (".RNG.seed", _) => {
                return Err(DataError::new("`.RNG.seed` is not one whole number", "give one, such as 42"));
            }
            _ => self.add(name.to_owned(), Variable { array, file: None })?,
        }
        Ok(())
    }

    fn add(&mut self, name: String, new: Variable) -> Result<()> {
        let Some(old) = self.variables.get(&name) else {
            self.variables.insert(name, new);
            return Ok(());
        };
        if old.array == new.array {
            return Ok(());
        }
        let elsewhere = old.file.as_ref().map(|file| format!(" (first in {file})")).unwrap_or_default();
        let message = format!("{} is given twice, with different values{elsewhere}", quote(&name));
        Err(DataError { file: new.file, ..DataError::new(message, "remove or rename one of the two") })
    }

    pub(crate) fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    pub(crate) fn count_rows(&mut self, rows: usize) {
        self.row_counts.push(rows);
    }

    /// Records that everything here was read from `file`.
    pub(crate) fn attributed_to(mut self, file: &str) -> Self {
        self.variables.values_mut().for_each(|variable| variable.file = Some(file.to_owned()));
        self.warnings.iter_mut().for_each(|warning| *warning = format!("{file}: {warning}"));
        self
    }
}
