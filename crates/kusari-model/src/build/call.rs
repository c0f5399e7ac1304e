//! Applies functions, without writing out long arrays where that can be helped.

use kusari_builtins::{Function, Tensor};
use kusari_expr::Expr;
use kusari_syntax::Span;
use kusari_syntax::ast::{self, Name};

use super::array::{Array, Form, SHORT};
use super::block::Block;
use super::eval::{Stop, common_count};
use super::faults;
use super::limits::{EXPRESSION, check_elements};
use super::scope::Scope;
use crate::item::as_reference;
use crate::lookup;

fn misfit(scope: &Scope, function: &Function, why: &str, args: &[(Span, Vec<usize>)], span: Span) -> Stop {
    scope.locate(faults::shapes(function.name(), why, args, span), 0).into()
}

fn shapes(args: &[Array]) -> Vec<(Span, Vec<usize>)> {
    args.iter().map(|arg| (arg.span, arg.dims.clone())).collect()
}

impl<'a> Block<'a> {
    pub(super) fn call(
        &mut self,
        scope: &Scope<'a>,
        name: &'a Name,
        written: &'a [ast::Expr],
        span: Span,
    ) -> Result<Array<'a>, Stop> {
        let function = lookup::function(name, written.len())?;
        if let Some(reference) =
            as_reference(&written[0]).filter(|_| matches!(function.name(), "length" | "dim"))
        {
            let extents = self.extents(scope, reference)?;
            let counts = if function.name() == "dim" { extents } else { vec![extents.iter().product()] };
            let counts = counts.into_iter().map(|count| Expr::constant(count as f64));
            return Ok(Array::of(Tensor::vector(counts.collect()), span));
        }
        let mut args = Vec::new();
        for (position, arg) in written.iter().enumerate() {
            // `c(1:(i-1), (i+1):N)` leaves out `i`, even at either end.
            let can_go =
                matches!(function.name(), "c" | "sum") && (!args.is_empty() || position + 1 < written.len());
            if !(can_go && self.is_empty(scope, arg)?) {
                args.push(self.array(scope, arg)?);
            }
        }
        if let Some(reduced) = self.reduce(scope, function, written, &args)? {
            return Ok(Array::of(reduced, span));
        }
        self.apply(scope, function, args, span)
    }

    pub(super) fn apply(
        &mut self,
        scope: &Scope<'a>,
        function: &'static Function,
        mut args: Vec<Array<'a>>,
        span: Span,
    ) -> Result<Array<'a>, Stop> {
        match function.name() {
            "rep" => {
                let times = self.write_out(scope, args.remove(1))?;
                let mut counts = times.items.iter().filter(|count| count.is_known());
                counts.try_for_each(|count| common_count(count).map(drop))?;
                self.budget.foresee(args[0].len(), EXPRESSION, span)?;
                if let Some(positions) = repeated_positions(function, &args[0], &times) {
                    self.budget.spend(positions.len(), 2, span)?;
                    let dims = vec![positions.len()];
                    return Ok(Array::new(dims, span, Form::Picked(Box::new(args.remove(0)), positions)));
                }
                args.push(Array::of(times, span));
            }
            _ if !args.iter().any(Array::is_long) => {}
            "t" if args[0].dims.len() == 1 => {
                return Ok(Array { is_row: !args[0].is_row, span, ..args.remove(0) });
            }
            "t" if args[0].dims.len() == 2 => {
                let dims = args[0].dims.iter().rev().copied().collect();
                return Ok(Array::new(dims, span, Form::Transposed(Box::new(args.remove(0)))));
            }
            "c" => {
                let len = args.iter().map(Array::len).sum();
                check_elements("this vector has", len as f64, span)?;
                return Ok(Array::new(vec![len], span, Form::Joined(args)));
            }
            "interp.lin" => self.budget.spend(args[0].len(), args[1].len() * EXPRESSION, span)?,
            "%*%" => return self.product(scope, function, args, span),
            _ if function.is_elementwise() => {
                let dims = Tensor::common_dims(args.iter().map(|arg| arg.dims.as_slice()))
                    .map_err(|why| misfit(scope, function, &why, &shapes(&args), span))?;
                let is_row = args.iter().any(|arg| arg.is_row);
                return Ok(Array { is_row, ..Array::new(dims, span, Form::Elementwise(function, args)) });
            }
            _ => {}
        }
        let shapes = shapes(&args);
        let values: Vec<Tensor> =
            args.into_iter().map(|arg| self.write_out(scope, arg)).collect::<Result<_, _>>()?;
        let value = function.apply(&values).map_err(|why| misfit(scope, function, &why, &shapes, span))?;
        self.budget.spend(value.items.len() - 1, 2, span)?;
        Ok(Array::of(value, span))
    }

    fn product(
        &mut self,
        scope: &Scope<'a>,
        function: &'static Function,
        args: Vec<Array<'a>>,
        span: Span,
    ) -> Result<Array<'a>, Stop> {
        let [height, inner, width] = product_shape(&args[0], &args[1])
            .map_err(|why| misfit(scope, function, &why, &shapes(&args), span))?;
        let mut factors = Vec::new();
        for (factor, uses) in args.into_iter().zip([width, height]) {
            // An inner product whose entries are used many times is computed once.
            let is_reused = uses > 1 && factor.parts().any(|part| matches!(part.form, Form::Product { .. }));
            factors.push(if is_reused { Array::of(self.write_out(scope, factor)?, span) } else { factor });
        }
        let factors = factors.try_into().unwrap_or_else(|_| unreachable!("a product has two factors"));
        let product = Array::new(vec![height, width], span, Form::Product { factors, height, inner });
        if product.is_long() { Ok(product) } else { Ok(Array::of(self.write_out(scope, product)?, span)) }
    }
}

/// The elements that `rep` takes from a long array, if it is valid and gives a long one.
fn repeated_positions(rep: &Function, array: &Array, times: &Tensor) -> Option<Vec<u32>> {
    array.is_long().then_some(())?;
    let positions = Tensor::vector((0..array.len()).map(|at| Expr::constant(at as f64)).collect());
    let positions = rep.apply(&[positions, times.clone()]).ok()?.constants()?;
    (positions.len() > SHORT).then(|| positions.into_iter().map(|at| at as u32).collect())
}

pub(super) fn product_shape(left: &Array, right: &Array) -> Result<[usize; 3], String> {
    kusari_builtins::product_shape(&left.dims, &right.dims, right.is_row)
}
