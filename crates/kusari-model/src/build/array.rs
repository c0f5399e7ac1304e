//! The value of an expression. A long one stays a recipe, so that it can be evaluated with one row per element.

use std::mem::replace;

use kusari_builtins::{Function, Tensor};
use kusari_expr::{Expr, Index, Leaf, postorder};
use kusari_syntax::Span;

use super::block::Block;
use super::eval::Stop;
use super::limits::EXPRESSION;
use super::reference::Subset;
use super::scope::{Scope, piecewise};
use crate::partition;

/// An array of up to this many elements is written out, where the planner's algebra can see through it.
pub(super) const SHORT: usize = 32;

/// An array on every row of a scope. As in a [`Tensor`], `dims` has no extent of 1.
pub(super) struct Array<'a> {
    pub dims: Vec<usize>,
    /// A vector that came from `t`.
    pub is_row: bool,
    pub span: Span,
    pub form: Form<'a>,
}

pub(super) enum Form<'a> {
    Items(Tensor),
    Subset(Subset<'a>),
    /// The whole numbers from this one upwards.
    Range(Expr),
    Elementwise(&'static Function, Vec<Array<'a>>),
    Transposed(Box<Array<'a>>),
    /// The elements at these positions.
    Picked(Box<Array<'a>>, Vec<u32>),
    /// The elements of each, one after another.
    Joined(Vec<Array<'a>>),
    /// A matrix product, whose left factor has `height` rows and `inner` columns.
    Product {
        factors: Box<[Array<'a>; 2]>,
        height: usize,
        inner: usize,
    },
}

/// Elements of an array on rows of its scope. Each list has an entry per cell, or one for all.
pub(super) struct Cells {
    pub rows: Index,
    pub positions: Vec<u32>,
}

/// The entry of a cell in a list that may have one for all.
pub(super) fn entry<T: Copy>(list: &[T], cell: usize) -> T {
    list[if list.len() == 1 { 0 } else { cell }]
}

fn collapsed(mut list: Vec<u32>) -> Vec<u32> {
    if list.iter().all(|&entry| entry == list[0]) {
        list.truncate(1);
    }
    list
}

impl Cells {
    pub fn len(&self) -> usize {
        self.rows.len().max(self.positions.len())
    }

    pub fn moved(&self, position: impl Fn(usize) -> usize) -> Self {
        let positions = self.positions.iter().map(|&old| position(old as usize) as u32).collect();
        Self { rows: self.rows.clone(), positions: collapsed(positions) }
    }

    /// An expression over the scope's rows, on these cells.
    pub fn spread(&self, expr: &Expr) -> Expr {
        if expr.is_uniform() || self.rows.is_identity(expr.rows()) {
            expr.clone()
        } else {
            expr.restrict(&self.rows)
        }
    }
}

impl<'a> Array<'a> {
    pub fn new(mut dims: Vec<usize>, span: Span, form: Form<'a>) -> Self {
        dims.retain(|&extent| extent != 1);
        Self { dims, is_row: false, span, form }
    }

    pub fn of(items: Tensor, span: Span) -> Self {
        Self { dims: items.dims.clone(), is_row: items.is_row, span, form: Form::Items(items) }
    }

    pub fn len(&self) -> usize {
        self.dims.iter().product()
    }

    pub fn is_long(&self) -> bool {
        self.len() > SHORT
    }

    /// This array and those that it is computed from.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let array = pending.pop()?;
            match &array.form {
                Form::Elementwise(_, args) | Form::Joined(args) => pending.extend(args),
                Form::Transposed(inner) | Form::Picked(inner, _) => pending.push(inner),
                Form::Product { factors, .. } => pending.extend(factors.iter()),
                Form::Items(_) | Form::Subset(_) | Form::Range(_) => {}
            }
            Some(array)
        })
    }

    /// Whether it is the same on every row.
    pub fn is_shared(&self) -> bool {
        self.parts().all(|part| match &part.form {
            Form::Items(tensor) => tensor.items.iter().all(Expr::is_uniform),
            Form::Subset(subset) => subset.is_shared(),
            Form::Range(first) => first.is_uniform(),
            _ => true,
        })
    }
}

/// One item per cell, provided that they are all known, all reads of one family, or all the same.
fn gather(items: &[Expr], cells: &Cells) -> Result<Expr, Stop> {
    let item = |cell: usize| &items[entry(&cells.positions, cell) as usize];
    if items.len() == 1 || cells.positions.len() == 1 {
        return Ok(cells.spread(if items.len() == 1 { &items[0] } else { item(0) }));
    }
    let kind = |cell: usize| match item(cell).as_leaf() {
        Some(leaf) => (Some((leaf.family, leaf.plane as u8)), None),
        None => (None, (!item(cell).is_known()).then(|| item(cell).key())),
    };
    let groups = partition(cells.len(), kind);
    if groups.len() > 1 {
        let mut labels = vec![0; cells.len()];
        groups
            .iter()
            .for_each(|(_, members)| members.iter().for_each(|&cell| labels[cell as usize] = members[0]));
        return Err(Stop::Split(labels));
    }
    let row = |cell: usize| cells.rows.at(cell);
    Ok(match item(0).as_leaf() {
        Some(leaf) => {
            let slots =
                (0..cells.len()).filter_map(|cell| Some(item(cell).as_leaf()?.slots.at(row(cell)) as u32));
            Expr::state(Leaf { slots: slots.collect(), ..leaf.clone() })
        }
        None if item(0).is_known() => {
            Expr::data_from_fn(cells.len(), |cell| item(cell).known_at(row(cell)).unwrap_or(f64::NAN))
        }
        None => cells.spread(item(0)),
    })
}

impl<'a> Block<'a> {
    /// An expression with a row for each cell.
    pub(super) fn at(&mut self, scope: &Scope<'a>, array: &Array<'a>, cells: &Cells) -> Result<Expr, Stop> {
        self.budget.spend(1, cells.positions.len(), array.span)?;
        stacker::maybe_grow(256 << 10, 4 << 20, || match &array.form {
            Form::Items(tensor) => gather(&tensor.items, cells),
            Form::Subset(subset) => self.read(scope, subset, cells),
            Form::Range(first) => {
                let steps = &cells.positions;
                Ok(cells.spread(first) + Expr::data_from_fn(steps.len(), |cell| steps[cell].into()))
            }
            Form::Elementwise(function, args) => {
                let args = args.iter().map(|arg| self.at(scope, arg, cells).map(Tensor::scalar));
                let value = function.apply(&args.collect::<Result<Vec<_>, _>>()?);
                let value = value.expect("an elementwise function takes scalars").first().clone();
                self.budget.spend(1, EXPRESSION + value.known().map_or(0, <[f64]>::len), array.span)?;
                Ok(value)
            }
            Form::Transposed(inner) => {
                let (height, width) = (array.dims[0], array.dims[1]);
                self.at(scope, inner, &cells.moved(|at| at / height + at % height * width))
            }
            Form::Picked(inner, positions) => {
                self.at(scope, inner, &cells.moved(|at| positions[at] as usize))
            }
            Form::Joined(parts) => {
                let starts = parts.iter().scan(0, |end, part| Some(replace(end, *end + part.len())));
                let starts: Vec<usize> = starts.collect();
                match cells.moved(|at| starts.partition_point(|&start| start <= at) - 1).positions {
                    owners if owners.len() > 1 => Err(Stop::Split(owners)),
                    owners => {
                        let part = owners[0] as usize;
                        self.at(scope, &parts[part], &cells.moved(|at| at - starts[part]))
                    }
                }
            }
            Form::Product { factors, height, inner } => {
                self.budget.foresee(*inner, 2 * cells.len() + EXPRESSION, array.span)?;
                let term = |k: usize| {
                    let left = self.at(scope, &factors[0], &cells.moved(|at| at % height + k * height))?;
                    let right = self.at(scope, &factors[1], &cells.moved(|at| k + at / height * inner))?;
                    self.budget.spend(1, EXPRESSION, array.span)?;
                    Ok(left * right)
                };
                (0..*inner).map(term).sum()
            }
        })
    }

    /// Runs `evaluate` on `len` cells for each of `rows` rows, in pieces that share a form. A piece lists its
    /// cells as `row * len + position`.
    pub(super) fn in_pieces(
        &mut self,
        (rows, len): (usize, usize),
        span: Span,
        mut evaluate: impl FnMut(&mut Self, &Cells) -> Result<Expr, Stop>,
    ) -> Result<Vec<(Index, Expr)>, Stop> {
        self.budget.foresee(rows, len, span)?;
        super::limits::check_elements("over its loops, this has", rows as f64 * len as f64, span)?;
        let (mut pieces, width) = (Vec::new(), len as u32);
        let waiting = piecewise(Index::consecutive(0, rows * len), |ids| {
            let rows = Index::new(collapsed(ids.iter().map(|id| id / width).collect()));
            let cells = Cells { rows, positions: ids.iter().map(|id| id % width).collect() };
            pieces.push((ids.clone(), evaluate(self, &cells)?));
            Ok(())
        })?;
        if waiting.is_empty() {
            return Ok(pieces);
        }
        let mut awaited = vec![None; rows];
        waiting.into_iter().for_each(|(id, on)| awaited[(id / width) as usize] = Some(on));
        Err(Stop::Wait(awaited))
    }

    /// The array on the first `rows` rows of its scope, with a row per element.
    pub(super) fn pieces(
        &mut self,
        scope: &Scope<'a>,
        array: &Array<'a>,
        rows: usize,
    ) -> Result<Vec<(Index, Expr)>, Stop> {
        self.in_pieces((rows, array.len()), array.span, |block, cells| block.at(scope, array, cells))
    }

    /// The array with an expression per element.
    pub(super) fn write_out(&mut self, scope: &Scope<'a>, array: Array<'a>) -> Result<Tensor, Stop> {
        if let Form::Items(tensor) = array.form {
            return Ok(Tensor { is_row: array.is_row, ..tensor });
        }
        let (len, rows) = (array.len(), if array.is_shared() { 1 } else { scope.rows });
        if array.is_long() {
            self.budget.foresee(len, EXPRESSION + rows, array.span)?;
            self.budget.spend(len, EXPRESSION, array.span)?;
        }
        let items = match array.form {
            Form::Product { .. } | Form::Elementwise(..) | Form::Picked(..) | Form::Joined(_)
                if rows == 1 =>
            {
                self.cut_up(scope, &array)?
            }
            _ => {
                let mut cells = Cells { rows: Index::consecutive(0, rows), positions: vec![0] };
                let mut items = Vec::with_capacity(len);
                // Backwards, because the last element of a running sum is the last to be defined.
                for position in (0..len as u32).rev() {
                    cells.positions[0] = position;
                    items.push(self.at(scope, &array, &cells)?);
                }
                items.reverse();
                items
            }
        };
        let sums_to_one = self.is_simplex(&items);
        Ok(Tensor { dims: array.dims, items, sums_to_one, is_row: array.is_row })
    }

    /// The items of a shared array, computed together first so that data fold at vector speed.
    fn cut_up(&mut self, scope: &Scope<'a>, array: &Array<'a>) -> Result<Vec<Expr>, Stop> {
        let mut items = vec![Expr::constant(0.0); array.len()];
        for (positions, value) in self.pieces(scope, array, 1)? {
            let size = postorder([&value], |part| !part.is_uniform() && part.kind().is_rowwise()).len();
            self.budget.spend(positions.len(), (size - 1) * EXPRESSION, array.span)?;
            for (row, &position) in positions.iter().enumerate() {
                items[position as usize] =
                    value.known_at(row).map_or_else(|| value.restrict(&Index::single(row)), Expr::constant);
            }
        }
        Ok(items)
    }
}
