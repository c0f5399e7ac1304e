//! Evaluates a right side on many rows at once.

use kusari_builtins::Tensor;
use kusari_expr::Expr;
use kusari_syntax::ast::{self, ExprKind};
use kusari_syntax::{Diagnostic, Span};

use super::array::{Array, Form};
use super::block::Block;
use super::scope::Scope;
use super::{faults, limits};
use crate::format_number;

/// A variable's element, or with `None` its size, that is not defined yet.
pub(super) type Awaited = (usize, Option<usize>);

/// Why rows could not be evaluated together now.
pub(super) enum Stop {
    /// Rows with different labels differ in form.
    Split(Vec<u32>),
    /// What each row waits for, or with one entry what all do.
    Wait(Vec<Option<Awaited>>),
    Fault(Box<Diagnostic>),
}

impl From<Diagnostic> for Stop {
    fn from(fault: Diagnostic) -> Self {
        Self::Fault(Box::new(fault))
    }
}

/// The value that all rows give a known expression, or the request to split them by it.
pub(super) fn common_count(count: &Expr) -> Result<usize, Stop> {
    match count.known().unwrap_or_default() {
        [count] => Ok(count.max(0.0) as usize),
        counts => Err(Stop::Split(counts.iter().map(|count| count.max(0.0) as u32).collect())),
    }
}

impl<'a> Block<'a> {
    pub(super) fn array(&mut self, scope: &Scope<'a>, expr: &'a ast::Expr) -> Result<Array<'a>, Stop> {
        // A long written-out sum nests one level per term.
        stacker::maybe_grow(256 << 10, 4 << 20, || match &expr.kind {
            ExprKind::Number(value) => Ok(Array::of(Tensor::scalar((*value).into()), expr.span)),
            ExprKind::Reference(reference) => self.reference(scope, reference),
            ExprKind::Range(from, to) => self.range(scope, from, to, expr.span),
            ExprKind::Call { name, args } => self.call(scope, name, args, expr.span),
        })
    }

    pub(super) fn scalar(&mut self, scope: &Scope<'a>, expr: &'a ast::Expr) -> Result<Expr, Stop> {
        let array = self.array(scope, expr)?;
        if !array.dims.is_empty() {
            return Err(faults::not_scalar(expr.span, &array.dims).into());
        }
        Ok(self.write_out(scope, array)?.first().clone())
    }

    /// Whether the expression is a vector with no elements, which only a loop, `c` and `sum` can take.
    pub(super) fn is_empty(&mut self, scope: &Scope<'a>, expr: &'a ast::Expr) -> Result<bool, Stop> {
        let is_empty = match &expr.kind {
            ExprKind::Range(from, to) => self.scalar(scope, from)?.gt(self.scalar(scope, to)? + 0.5),
            ExprKind::Call { name, args } => match (name.text.as_str(), args.as_slice()) {
                ("rep", [_, times]) => {
                    let times = self.array(scope, times)?;
                    self.write_out(scope, times)?.map(Expr::abs).sum().is_zero()
                }
                ("c", [_, ..]) => {
                    return args
                        .iter()
                        .try_fold(true, |so_far, arg| Ok(so_far && self.is_empty(scope, arg)?));
                }
                _ => return Ok(false),
            },
            _ => return Ok(false),
        };
        Ok(is_empty.is_known() && common_count(&is_empty)? == 1)
    }

    fn range(
        &mut self,
        scope: &Scope<'a>,
        from: &'a ast::Expr,
        to: &'a ast::Expr,
        span: Span,
    ) -> Result<Array<'a>, Stop> {
        let (first, last) = (self.scalar(scope, from)?, self.scalar(scope, to)?);
        let (first, last) = (self.whole(scope, &first, from)?, self.whole(scope, &last, to)?);
        let lens = &last - &first + 1.0;
        limits::check_elements("this range has", lens.range().hi, span)?;
        let len = common_count(&lens)?;
        if len == 0 {
            let [first, last] = [first, last].map(|end| format_number(end.known_at(0).unwrap_or(f64::NAN)));
            let fault = Diagnostic::error(format!("the range {first}:{last} is empty"))
                .at(span, "")
                .help("a range counts upwards only; only a loop may run over an empty one");
            return Err(self.trace(fault, scope, 0, [from, to]).into());
        }
        Ok(Array::new(vec![len], span, Form::Range(first)))
    }

    /// `value` as known whole numbers.
    pub(super) fn whole(
        &mut self,
        scope: &Scope<'a>,
        value: &Expr,
        written: &'a ast::Expr,
    ) -> Result<Expr, Diagnostic> {
        let values = value.known().ok_or_else(|| faults::not_fixed(written.span))?;
        match values.iter().position(|&value| !is_whole(value)) {
            None => Ok(Expr::data_from_fn(values.len(), |row| values[row].round())),
            Some(row) => Err(self.not_whole(scope, row, written, values[row])),
        }
    }
}

/// Forgives the rounding of a division.
pub(super) fn is_whole(value: f64) -> bool {
    value as i64 as f64 == value || (value - value.round()).abs() <= 1e-9
}
