//! Sums, extremes and inner products that run along a long array, where writing it out would cost an
//! expression per element.

use kusari_builtins::{Function, Tensor};
use kusari_expr::{Binary, Expr, Index};
use kusari_syntax::ast::{self, ExprKind};
use rustc_hash::FxHashMap;

use super::array::{Array, SHORT};
use super::block::Block;
use super::call::product_shape;
use super::eval::Stop;
use super::scope::Scope;
use crate::item::{as_reference, names, parts_while};

/// Past this many elements, writing an array out costs more than the planner can gain by seeing them.
const VERY_LONG: usize = SHORT * SHORT;

impl<'a> Block<'a> {
    /// `None` if the arguments are better written out.
    pub(super) fn reduce(
        &mut self,
        scope: &Scope<'a>,
        function: &Function,
        written: &'a [ast::Expr],
        args: &[Array<'a>],
    ) -> Result<Option<Tensor>, Stop> {
        let len = args.iter().map(Array::len).max().unwrap_or(0);
        if len <= SHORT || function.is_elementwise() {
            return Ok(None);
        }
        let is_plain = written.len() == 1 && as_reference(&written[0]).is_some();
        let is_lopsided = scope.rows * VERY_LONG <= len;
        if args.iter().all(Array::is_shared) {
            // A sum that merely happens to have one row must keep the form that it has on the others.
            let is_per_row = written.iter().flat_map(names).any(|name| scope.counter(name).is_some());
            let runs_along = is_plain || is_lopsided || !is_per_row;
            return if runs_along { self.along(scope, function, args) } else { Ok(None) };
        }
        if let Some(known) = self.along_each_row(scope, function, written, len) {
            return Ok(Some(Tensor::scalar(known)));
        }
        // A few long sums, such as column totals, run along their terms rather than across one another.
        let are_few = match function.name() {
            "sum" | "mean" => is_lopsided || is_plain && scope.rows * scope.rows <= len,
            name => is_lopsided && matches!(name, "sd" | "max" | "min" | "prod" | "inprod"),
        };
        if are_few && scope.rows > 1 { Err(Stop::Split((0..scope.rows as u32).collect())) } else { Ok(None) }
    }

    /// A reduction of data, such as the mean of each row's group, computed once for all rows that agree in it.
    /// `None` if it is not one, or if more than `len` rows differ.
    fn along_each_row(
        &mut self,
        scope: &Scope<'a>,
        function: &Function,
        written: &'a [ast::Expr],
        len: usize,
    ) -> Option<Expr> {
        let (leaders, mut values) = (self.first_alike(scope, written)?, Vec::with_capacity(scope.rows));
        let distinct = leaders.iter().enumerate().filter(|(row, first)| row == *first).count();
        // Nothing is kept of a row's work, so each element counts once.
        let mut budget = self.budget.clone();
        budget.spend(distinct, len, written[0].span).ok().filter(|()| distinct <= len)?;
        let before = self.budget.clone();
        for (row, first) in leaders.into_iter().enumerate() {
            if first < row {
                values.push(values[first]);
                continue;
            }
            let alone = scope.subset(&Index::single(row));
            let args: Vec<Array> =
                written.iter().map(|arg| self.array(&alone, arg).ok()).collect::<Option<_>>()?;
            let value = self.along(&alone, function, &args).ok()?.filter(Tensor::is_scalar)?;
            values.push(value.first().as_constant()?);
            self.budget = before.clone();
        }
        self.budget = budget;
        Some(Expr::data(&values))
    }

    /// For each row, the first on which the expressions are sure to be the same, if data alone can tell.
    fn first_alike(&mut self, scope: &Scope<'a>, written: &'a [ast::Expr]) -> Option<Vec<usize>> {
        let mut firsts = vec![0; scope.rows];
        for key in written.iter().flat_map(|expr| row_keys(scope, expr)) {
            let (key, mut seen) = (self.scalar(scope, key).ok()?, FxHashMap::default());
            for (row, first) in firsts.iter_mut().enumerate() {
                *first = *seen.entry((*first, key.known_at(row)?.to_bits())).or_insert(row);
            }
        }
        Some(firsts)
    }

    /// The result of a function that can run along arrays that all rows share.
    fn along(
        &mut self,
        scope: &Scope<'a>,
        function: &Function,
        args: &[Array<'a>],
    ) -> Result<Option<Tensor>, Stop> {
        let len = args[0].len();
        let value = match (function.name(), args) {
            ("sum", _) => {
                let sum = |arg| Ok(total(&self.pieces(scope, arg, 1)?, Expr::clone));
                args.iter().map(sum).sum::<Result<Expr, Stop>>()?
            }
            (name @ ("mean" | "sd"), [values]) => {
                let pieces = self.pieces(scope, values, 1)?;
                let mean = total(&pieces, Expr::clone) / len as f64;
                match name {
                    "mean" => mean,
                    _ => (total(&pieces, |value| (value - &mean).square()) / (len - 1) as f64).sqrt(),
                }
            }
            ("max", _) => return self.fold(scope, function, Binary::Max, args),
            ("min", _) => return self.fold(scope, function, Binary::Min, args),
            ("prod", _) => return self.fold(scope, function, Binary::Mul, args),
            ("inprod", [left, right]) if right.len() == len => {
                self.dot(scope, [left, right], len, |k| [k, k])?
            }
            ("%*%", [left, right]) => {
                let is_deep = |&[height, inner, width]: &[usize; 3]| {
                    height * width <= SHORT && inner > SHORT * height * width
                };
                let Some([height, inner, width]) = product_shape(left, right).ok().filter(is_deep) else {
                    return Ok(None);
                };
                let entry = |at: usize| {
                    self.dot(scope, [left, right], inner, |k| {
                        [at % height + k * height, k + at / height * inner]
                    })
                };
                let items = (0..height * width).map(entry).collect::<Result<_, _>>()?;
                return Ok(Some(Tensor::new(vec![height, width], items)));
            }
            _ => return Ok(None),
        };
        Ok(Some(Tensor::scalar(value)))
    }

    /// A function that joins all elements by `op`, if they are known or very many.
    fn fold(
        &mut self,
        scope: &Scope<'a>,
        function: &Function,
        op: Binary,
        args: &[Array<'a>],
    ) -> Result<Option<Tensor>, Stop> {
        let mut pieces = Vec::new();
        for arg in args {
            pieces.extend(self.pieces(scope, arg, 1)?);
        }
        if args.iter().all(|arg| arg.len() < VERY_LONG) && !pieces.iter().all(|(_, value)| value.is_known()) {
            return Ok(None);
        }
        let rest = pieces.into_iter().flat_map(|(cells, value)| halved(value, cells.len(), op));
        Ok(function.apply(&[Tensor::vector(rest.collect())]).ok())
    }

    /// The sum over `k < len` of the products of two shared arrays' elements at `positions(k)`.
    fn dot(
        &mut self,
        scope: &Scope<'a>,
        [left, right]: [&Array<'a>; 2],
        len: usize,
        positions: impl Fn(usize) -> [usize; 2],
    ) -> Result<Expr, Stop> {
        let pieces = self.in_pieces((1, len), left.span.to(right.span), |block, cells| {
            let left = block.at(scope, left, &cells.moved(|k| positions(k)[0]))?;
            Ok(left * block.at(scope, right, &cells.moved(|k| positions(k)[1]))?)
        })?;
        Ok(total(&pieces, Expr::clone))
    }
}

/// The sum of `term` over all cells.
fn total(pieces: &[(Index, Expr)], term: impl Fn(&Expr) -> Expr) -> Expr {
    pieces.iter().map(|(cells, value)| term(value).total_plainly(cells.len())).sum()
}

/// Joins one half of the rows to the other until none is left, and gives the odd rows that fell out.
fn halved(mut value: Expr, mut rows: usize, op: Binary) -> Vec<Expr> {
    let mut odd = Vec::new();
    while rows > 1 {
        odd.extend((rows % 2 == 1).then(|| value.take(&Index::single(rows - 1))));
        rows /= 2;
        let [low, high] = [0, rows].map(|start| value.take(&Index::consecutive(start, rows)));
        value = low.binary(op, &high);
    }
    odd.push(value);
    odd
}

/// Scalars through which alone an expression depends on its row: those like `g[i]`, and any other counters.
fn row_keys<'a>(scope: &Scope<'a>, expr: &'a ast::Expr) -> Vec<&'a ast::Expr> {
    let is_counter =
        |expr: &ast::Expr| as_reference(expr).is_some_and(|used| scope.counter(&used.name.text).is_some());
    let is_single = |index: &ast::Expr| is_counter(index) || matches!(index.kind, ExprKind::Number(_));
    let is_element = |used: &ast::Reference| {
        used.indices.iter().all(|index| index.as_ref().is_some_and(is_single))
            && used.indices.iter().flatten().any(is_counter)
    };
    let is_key = |part: &ast::Expr| is_counter(part) || as_reference(part).is_some_and(is_element);
    parts_while(expr, |part| !is_key(part)).filter(|part| is_key(part)).collect()
}
