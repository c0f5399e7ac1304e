//! Whole numbers that data alone decide: loop bounds, indices and sizes.

use kusari_expr::{Expr, Index};
use kusari_syntax::Diagnostic;
use kusari_syntax::ast;

use super::array::Array;
use super::block::Block;
use super::eval::{Stop, is_whole};
use super::faults;
use super::scope::Scope;

/// A vector of whole numbers for each row of a scope, or one for all.
pub(super) struct Vectors {
    pub len: usize,
    /// Row after row.
    pub values: Vec<f64>,
}

impl Vectors {
    pub fn is_shared(&self) -> bool {
        self.values.len() == self.len
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[if self.is_shared() { 0 } else { row * self.len }..][..self.len]
    }
}

/// One number from each row's vector, for pieces that cover `rows` rows.
pub(super) fn column(pieces: &[(Index, Vectors)], rows: usize, pick: impl Fn(&[f64]) -> f64) -> Expr {
    if let [(_, only)] = pieces {
        return Expr::data_from_fn(only.values.len() / only.len, |row| pick(only.row(row)));
    }
    let mut values = vec![0.0; rows];
    for (ids, vectors) in pieces {
        ids.iter().enumerate().for_each(|(row, &id)| values[id as usize] = pick(vectors.row(row)));
    }
    Expr::data(&values)
}

impl<'a> Block<'a> {
    pub(super) fn vectors(
        &mut self,
        scope: &Scope<'a>,
        array: Array<'a>,
        written: &'a ast::Expr,
    ) -> Result<Vectors, Stop> {
        let (len, mut values) = (array.len(), Vec::new());
        let known = |value: &Expr, row| value.known_at(row).ok_or_else(|| faults::not_fixed(written.span));
        if array.is_long() {
            let rows = if array.is_shared() { 1 } else { scope.rows };
            let pieces = self.pieces(scope, &array, rows)?;
            values.resize(rows * len, 0.0);
            for (cells, value) in pieces {
                for (row, &cell) in cells.iter().enumerate() {
                    values[cell as usize] = known(&value, row)?;
                }
            }
        } else {
            let items = self.write_out(scope, array)?.items;
            for row in 0..Expr::common_rows(&items) {
                for item in &items {
                    values.push(known(item, row)?);
                }
            }
        }
        if let Some(cell) = values.iter().position(|&value| !is_whole(value)) {
            return Err(self.not_whole(scope, cell / len, written, values[cell]).into());
        }
        values
            .iter_mut()
            .filter(|value| **value as i64 as f64 != **value)
            .for_each(|value| *value = value.round());
        Ok(Vectors { len, values })
    }

    /// The vectors that data give an expression, for each set of rows on which they have one length. If they
    /// may be empty, the rows on which they are belong to no set.
    pub(super) fn fixed_vectors(
        &mut self,
        scope: &Scope<'a>,
        written: &'a ast::Expr,
        may_be_empty: bool,
    ) -> Result<Vec<(Index, Vectors)>, Diagnostic> {
        let mut pieces = Vec::new();
        let waiting = scope.piecewise(Index::consecutive(0, scope.rows), |piece, rows| {
            if may_be_empty && self.is_empty(piece, written)? {
                return Ok(());
            }
            let array = self.array(piece, written)?;
            pieces.push((rows.clone(), self.vectors(piece, array, written)?));
            Ok(())
        })?;
        let Some((_, (variable, _))) = waiting.first() else { return Ok(pieces) };
        let name = &self.variables[*variable].name;
        let label = |fault: Diagnostic, span| fault.at(span, format!("`{name}` is defined here"));
        Err(self.definitions(name).take(3).fold(faults::not_fixed(written.span), label))
    }

    /// The one whole number that data give an expression on each row.
    pub(super) fn fixed_whole(
        &mut self,
        scope: &Scope<'a>,
        written: &'a ast::Expr,
    ) -> Result<Expr, Diagnostic> {
        let pieces = self.fixed_vectors(scope, written, false)?;
        match pieces.iter().find(|(_, vectors)| vectors.len != 1) {
            Some((_, vectors)) => Err(faults::not_scalar(written.span, &[vectors.len])),
            None => Ok(column(&pieces, scope.rows, |vector| vector[0])),
        }
    }
}
