//! The rows of a nest of loops, and the values of their counters.

use kusari_expr::{Expr, Index};
use kusari_syntax::Diagnostic;
use kusari_syntax::ast::{ExprKind, Loop};

use super::array::entry;
use super::block::Block;
use super::eval::{Awaited, Stop};
use super::limits::check_iterations;
use crate::item::names;
use crate::{format_number, partition};

#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub rows: usize,
    /// Outermost first.
    pub counters: Vec<(&'a str, Expr)>,
}

impl<'a> Scope<'a> {
    pub fn top() -> Self {
        Self { rows: 1, counters: Vec::new() }
    }

    pub fn counter(&self, name: &str) -> Option<&Expr> {
        self.counters.iter().rev().find(|(counter, _)| *counter == name).map(|(_, value)| value)
    }

    pub fn subset(&self, rows: &Index) -> Self {
        Self {
            rows: rows.len(),
            counters: self.counters.iter().map(|(name, value)| (*name, value.take(rows))).collect(),
        }
    }

    /// Adds to a fault which iteration it is in.
    pub fn locate(&self, fault: Diagnostic, row: usize) -> Diagnostic {
        let setting = |(name, value): &(&str, Expr)| {
            format!("{name} = {}", format_number(value.known_at(row).unwrap_or(f64::NAN)))
        };
        let settings: Vec<String> = self.counters.iter().map(setting).collect();
        if settings.is_empty() {
            fault
        } else {
            fault.note(format!("this happens when {}", settings.join(", ")))
        }
    }

    /// [`piecewise`], with the scope of each piece.
    pub fn piecewise(
        &self,
        rows: Index,
        mut attempt: impl FnMut(&Scope<'a>, &Index) -> Result<(), Stop>,
    ) -> Result<Vec<(u32, Awaited)>, Diagnostic> {
        piecewise(rows, |rows| attempt(&self.subset(rows), rows))
    }

    /// The scope of a loop with a first value and a length for each row, keeping every `stride`-th iteration.
    fn along(&self, nest: &'a Loop, runs: &[(f64, f64)], stride: usize) -> Self {
        let (mut parents, mut counter) = (Vec::new(), Vec::new());
        for (row, &(first, len)) in runs.iter().enumerate() {
            counter.extend((0..len as usize).step_by(stride).map(|step| first + step as f64));
            parents.resize(counter.len(), row as u32);
        }
        self.within(nest, parents, &counter)
    }

    /// The scope of a loop in this one, given the outer row and the counter of each iteration.
    fn within(&self, nest: &'a Loop, parents: Vec<u32>, counter: &[f64]) -> Self {
        if parents.is_empty() {
            return Self { rows: 0, counters: Vec::new() };
        }
        let mut inner = self.subset(&Index::new(parents));
        inner.counters.push((&nest.counter.text, Expr::data(counter)));
        inner
    }
}

/// Runs `attempt` on the given rows, splitting them wherever it asks. Rows that must wait are returned with what
/// they wait for.
pub(super) fn piecewise(
    rows: Index,
    mut attempt: impl FnMut(&Index) -> Result<(), Stop>,
) -> Result<Vec<(u32, Awaited)>, Diagnostic> {
    let (mut pending, mut waiting) = (vec![rows], Vec::new());
    while let Some(rows) = pending.pop() {
        match attempt(&rows) {
            Ok(()) => {}
            Err(Stop::Fault(fault)) => return Err(*fault),
            Err(Stop::Split(labels)) => {
                let groups = partition(rows.len(), |row| labels[row]);
                pending.extend(groups.into_iter().rev().map(|(_, members)| rows.select(&members)));
            }
            Err(Stop::Wait(awaited)) => {
                let of_row = |row: usize| entry(&awaited, row);
                waiting.extend(rows.iter().enumerate().filter_map(|(row, &id)| Some((id, of_row(row)?))));
                let ready: Index =
                    (0..rows.len()).filter(|&row| of_row(row).is_none()).map(|row| rows[row]).collect();
                pending.extend((!ready.is_empty()).then_some(ready));
            }
        }
    }
    Ok(waiting)
}

impl<'a> Block<'a> {
    /// Per outer row, the first value and the length of a loop over `a:b`; `None` for any other loop.
    fn runs(&mut self, outer: &Scope<'a>, nest: &'a Loop) -> Result<Option<Vec<(f64, f64)>>, Diagnostic> {
        let ExprKind::Range(from, to) = &nest.over.kind else { return Ok(None) };
        let (from, to) = (self.fixed_whole(outer, from)?, self.fixed_whole(outer, to)?);
        let bounds = (0..outer.rows).filter_map(|row| from.known_at(row).zip(to.known_at(row)));
        Ok(Some(bounds.map(|(from, to)| (from, (to - from + 1.0).max(0.0))).collect()))
    }

    /// A lower bound on the iterations of a nest, found from a few of them.
    pub(super) fn least_iterations(&mut self, loops: &[&'a Loop]) -> Result<f64, Diagnostic> {
        const SAMPLE: usize = 64;
        let (mut sample, mut least) = (Scope::top(), 1.0);
        for nest in loops {
            let (outer_rows, is_ragged) =
                (sample.rows, names(&nest.over).any(|name| sample.counter(name).is_some()));
            let Ok(runs) = self.runs(&sample, nest) else { return Ok(0.0) };
            let rows = match &runs {
                Some(runs) => runs.iter().map(|(_, len)| len).sum(),
                None => {
                    sample = self.enter(&sample, nest)?;
                    sample.rows as f64
                }
            };
            least = if is_ragged { rows } else { least * rows / outer_rows as f64 };
            check_iterations(least, nest.over.span)?;
            let stride = (rows as usize).div_ceil(SAMPLE).max(1);
            sample = match runs {
                Some(runs) => sample.along(nest, &runs, stride),
                None => sample.subset(&(0..sample.rows as u32).step_by(stride).collect()),
            };
            if sample.rows == 0 {
                return Ok(0.0);
            }
        }
        Ok(least)
    }

    /// The scope inside a loop.
    pub(super) fn enter(&mut self, outer: &Scope<'a>, nest: &'a Loop) -> Result<Scope<'a>, Diagnostic> {
        if outer.rows == 0 {
            return Ok(outer.clone());
        }
        if let Some(runs) = self.runs(outer, nest)? {
            check_iterations(runs.iter().map(|(_, len)| len).sum(), nest.over.span)?;
            return Ok(outer.along(nest, &runs, 1));
        }
        let pieces = self.fixed_vectors(outer, &nest.over, true)?;
        let mut vectors: Vec<&[f64]> = vec![&[]; outer.rows];
        for (ids, piece) in &pieces {
            ids.iter().enumerate().for_each(|(row, &id)| vectors[id as usize] = piece.row(row));
        }
        check_iterations(vectors.iter().map(|vector| vector.len() as f64).sum(), nest.over.span)?;
        let (mut parents, mut counter) = (Vec::new(), Vec::new());
        for (row, vector) in vectors.into_iter().enumerate() {
            counter.extend(vector);
            parents.resize(counter.len(), row as u32);
        }
        Ok(outer.within(nest, parents, &counter))
    }
}
