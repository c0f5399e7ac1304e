//! The left sides: how large each array is, and which elements each row defines.

use kusari_builtins::Tensor;
use kusari_expr::{Expr, Index};
use kusari_syntax::Diagnostic;
use kusari_syntax::ast::{self, Declaration, ExprKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::block::{Block, NO_OWNER};
use super::eval::{Stop, common_count};
use super::faults;
use super::fixed::column;
use super::limits::{check_elements, check_iterations};
use super::scope::{Scope, piecewise};
use crate::format_number;
use crate::item::Item;
use crate::variable::Source;

/// A left side on all rows of its loops.
#[derive(Clone)]
pub(super) struct Target<'a> {
    pub scope: Scope<'a>,
    pub variable: usize,
    /// Per dimension, the first and last index; `None` for all of it. Empty for a bare name.
    ends: Vec<Option<(Expr, Expr)>>,
}

impl Target<'_> {
    /// The row whose node holds the element with these indices.
    pub fn row_defining(&self, indices: &[usize]) -> Option<usize> {
        let holds = |row: usize, ends: &Option<(Expr, Expr)>, index: f64| {
            ends.as_ref()
                .is_none_or(|(first, last)| (first.known_at(row)..=last.known_at(row)).contains(&Some(index)))
        };
        (0..self.scope.rows)
            .find(|&row| self.ends.iter().zip(indices).all(|(ends, &index)| holds(row, ends, index as f64)))
    }
}

/// The nodes that some rows define, all of one shape.
pub(super) struct Nodes {
    pub extents: Vec<usize>,
    /// The first element of each row's node.
    pub firsts: Vec<u32>,
    /// From the first element to each, in column-major order.
    pub offsets: Vec<u32>,
}

impl Nodes {
    pub fn item(&self, offset: u32) -> Vec<u32> {
        self.firsts.iter().map(|first| first + offset).collect()
    }

    pub fn elements(&self) -> impl Iterator<Item = usize> {
        self.firsts.iter().flat_map(|first| self.offsets.iter().map(move |offset| (first + offset) as usize))
    }
}

fn size_of(dims: &[usize]) -> f64 {
    dims.iter().map(|&extent| extent as f64).product()
}

impl<'a> Block<'a> {
    /// Unrolls the loops and sizes every array that does not take its size from a right side.
    pub(super) fn targets(&mut self) -> Result<Vec<Target<'a>>, Diagnostic> {
        let variables: Vec<usize> = self.items.iter().map(|item| self.find_or_add(item.name())).collect();
        self.size_declared()?;
        self.foresee_iterations()?;
        let (mut targets, mut iterations) = (Vec::new(), 0);
        // Neighbouring relations share their outer loops.
        let mut entered: Vec<(&ast::Loop, Scope)> = Vec::new();
        for (item, variable) in self.items.iter().zip(variables) {
            let shared =
                entered.iter().zip(&item.loops).take_while(|((a, _), b)| std::ptr::eq(*a, **b)).count();
            entered.truncate(shared);
            let innermost = |entered: &[(_, Scope<'a>)]| {
                entered.last().map_or_else(Scope::top, |(_, scope)| scope.clone())
            };
            for nest in &item.loops[shared..] {
                entered.push((nest, self.enter(&innermost(&entered), nest)?));
            }
            let scope = innermost(&entered);
            iterations += scope.rows;
            check_iterations(iterations as f64, item.relation.span)?;
            self.budget.allow_for(scope.rows);
            let indices = item.relation.target.indices.iter().filter(|_| scope.rows > 0);
            let ends = indices.map(|index| index.as_ref().map(|index| self.ends(&scope, index)).transpose());
            targets.push(Target { ends: ends.collect::<Result<_, _>>()?, scope, variable });
        }
        let (mut sizes, mut elements) = (Vec::new(), 0.0);
        for (id, members) in crate::partition(targets.len(), |position| targets[position].variable) {
            let members =
                members.iter().map(|&position| (&self.items[position as usize], &targets[position as usize]));
            let members: Vec<_> = members.filter(|(_, target)| target.scope.rows > 0).collect();
            let Some(dims) = self.size(id, &members)? else { continue };
            let (size, span) = (size_of(&dims), members[0].0.relation.target.span);
            check_elements(&format!("`{}` would have at least", self.variables[id].name), size, span)?;
            elements += size;
            check_elements("with this one, the model's arrays would have", elements, span)?;
            sizes.push((id, dims, members));
        }
        for (id, dims, members) in sizes {
            self.open(id, dims);
            members.iter().try_for_each(|(item, target)| self.check_fit(item, target))?;
        }
        Ok(targets)
    }

    /// Refuses loops that are plainly too long before any is unrolled.
    fn foresee_iterations(&mut self) -> Result<(), Diagnostic> {
        let (mut of_loops, mut total) = (FxHashMap::default(), 0.0);
        for item in self.items {
            let Some(innermost) = item.loops.last() else { continue };
            let key = innermost.counter.span;
            let least = of_loops.get(&key).copied().map_or_else(|| self.least_iterations(&item.loops), Ok)?;
            of_loops.insert(key, least);
            total += least;
            check_iterations(total, innermost.over.span)?;
        }
        Ok(())
    }

    fn ends(&mut self, scope: &Scope<'a>, index: &'a ast::Expr) -> Result<(Expr, Expr), Diagnostic> {
        let (first, last) = match &index.kind {
            ExprKind::Range(from, to) => (self.fixed_whole(scope, from)?, self.fixed_whole(scope, to)?),
            _ => {
                let pieces = self.fixed_vectors(scope, index, false)?;
                let mut vectors = pieces.iter().flat_map(|(_, vectors)| vectors.values.chunks(vectors.len));
                if vectors.any(|vector| vector.windows(2).any(|pair| pair[1] != pair[0] + 1.0)) {
                    return Err(faults::scattered_left_side(index.span));
                }
                let first = column(&pieces, scope.rows, |vector| vector[0]);
                match pieces.iter().all(|(_, vectors)| vectors.len == 1) {
                    true => (first.clone(), first),
                    false => (first, column(&pieces, scope.rows, |vector| vector[vector.len() - 1])),
                }
            }
        };
        let at = |end: &Expr, row| end.known_at(row).unwrap_or(0.0);
        let Some(row) =
            (0..scope.rows).find(|&row| at(&first, row) < 1.0 || at(&last, row) < at(&first, row))
        else {
            return Ok((first, last));
        };
        let [first, last] = [&first, &last].map(|end| format_number(at(end, row)));
        let message = match first == last {
            true => format!("{} is {first}, but indices start at 1", self.describe(scope, index, row)),
            false => format!("the range {first}:{last} must start at 1 or later and count upwards"),
        };
        Err(self.trace(Diagnostic::error(message).at(index.span, ""), scope, row, [index]))
    }

    /// Gives their declared sizes to the variables that the block names.
    fn size_declared(&mut self) -> Result<(), Diagnostic> {
        if self.constants.declarations.is_empty() {
            return Ok(());
        }
        let read =
            self.items.iter().flat_map(|item| item.names_in(item.structure().chain(item.right_side())));
        let named: FxHashSet<&str> = read.chain(self.items.iter().map(Item::name)).collect();
        // A name declared bare may still be an array: the data or its right side says.
        let sized = self.constants.declarations.values().filter(|entry| !entry.dims.is_empty());
        let mut sized: Vec<&Declaration> =
            sized.copied().filter(|entry| named.contains(&*entry.name.text)).collect();
        sized.sort_by_key(|entry| entry.name.span);
        let (mut sizes, mut elements) = (Vec::new(), 0.0);
        for Declaration { name, dims } in sized {
            let extent = |dim| Ok(self.fixed_whole(&Scope::top(), dim)?.known_at(0).unwrap_or(0.0) as usize);
            let dims: Vec<usize> = dims.iter().map(extent).collect::<Result<_, Diagnostic>>()?;
            match self.constants.get(&name.text) {
                Some(given) if Tensor::squeeze(&given.dims) != Tensor::squeeze(&dims) => {
                    return Err(faults::declared_otherwise(name, &given.dims, &dims));
                }
                Some(_) => {}
                None if dims.contains(&0) => continue,
                None => elements += size_of(&dims),
            }
            check_elements("with this one, the declared arrays have", elements, name.span)?;
            sizes.push((self.find_or_add(&name.text), dims));
        }
        sizes.into_iter().for_each(|(id, dims)| self.resize(id, dims));
        Ok(())
    }

    /// The size of the variable that `members` all define, unless a right side will give it.
    fn size(
        &self,
        id: usize,
        members: &[(&Item<'a>, &Target<'a>)],
    ) -> Result<Option<Vec<usize>>, Diagnostic> {
        let Some((first, _)) = members.first() else { return Ok(None) };
        if !self.variables[id].dims.is_empty() {
            return Ok(Some(self.variables[id].dims.clone()));
        }
        if members.iter().all(|(_, target)| target.ends.iter().all(Option::is_none)) {
            return Ok(None);
        }
        let extent = |dimension: usize| {
            let ends = members.iter().filter_map(|(_, target)| target.ends.get(dimension)?.as_ref());
            ends.map(|(_, last)| last.range().hi as usize)
                .max()
                .ok_or_else(|| faults::size_unknown(&first.relation.target))
        };
        let rank = members.iter().map(|(_, target)| target.ends.len()).max().unwrap_or(1);
        (0..rank).map(extent).collect::<Result<_, _>>().map(Some)
    }

    fn check_fit(&mut self, item: &Item<'a>, target: &Target<'a>) -> Result<(), Diagnostic> {
        let (reference, dims) = (&item.relation.target, self.variables[target.variable].dims.clone());
        if dims.contains(&0) {
            return Err(faults::empty_array(reference));
        }
        if ![0, dims.len()].contains(&target.ends.len()) {
            return Err(self.wrong_rank(reference, target.variable));
        }
        for (dimension, (ends, written)) in target.ends.iter().zip(&reference.indices).enumerate() {
            let Some(((_, last), written)) = ends.as_ref().zip(written.as_ref()) else { continue };
            let lasts = last.known().unwrap_or_default();
            if let Some(row) = lasts.iter().position(|&last| last > dims[dimension] as f64) {
                let what = self.describe(&target.scope, written, row);
                let fault = self.out_of_range(written, &what, lasts[row], target.variable, dimension);
                return Err(self.trace(fault, &target.scope, row, [written]));
            }
        }
        Ok(())
    }

    pub(super) fn nodes(&self, target: &Target, rows: &Index) -> Result<Nodes, Stop> {
        let mut nodes = Nodes { extents: Vec::new(), firsts: vec![0; rows.len()], offsets: vec![0] };
        let mut stride = 1;
        for (dimension, &whole) in self.variables[target.variable].dims.iter().enumerate() {
            let mut extent = whole;
            if let Some(Some((first, last))) = target.ends.get(dimension) {
                extent = if first == last {
                    1
                } else {
                    common_count(&(last.take(rows) - first.take(rows) + 1.0))?
                };
                for (element, &row) in nodes.firsts.iter_mut().zip(rows.iter()) {
                    *element += (first.known_at(row as usize).unwrap_or(1.0) as u32 - 1) * stride;
                }
            }
            let earlier = std::mem::take(&mut nodes.offsets);
            nodes.offsets = (0..extent as u32)
                .flat_map(|step| earlier.iter().map(move |at| at + step * stride))
                .collect();
            nodes.extents.push(extent);
            stride *= whole as u32;
        }
        Ok(nodes)
    }

    /// Records that an item defines its elements, and returns its nodes.
    pub(super) fn claim(&mut self, position: usize, target: &Target<'a>) -> Result<Vec<Nodes>, Diagnostic> {
        let mut pieces = Vec::new();
        let (id, relation) = (target.variable, self.items[position].relation);
        let computations = self.constants.computations(&relation.target.name.text);
        let (size, mut claimed) = (self.owners[id].len(), 0);
        piecewise(Index::consecutive(0, target.scope.rows), |rows| {
            // More elements than the array has must overlap, which the pieces so far will show.
            if claimed <= size {
                let nodes = self.nodes(target, rows)?;
                claimed += nodes.firsts.len() * nodes.offsets.len();
                pieces.push(nodes);
            }
            Ok(())
        })?;
        let stochastic = self.items[position].is_stochastic();
        for element in pieces.iter().flat_map(Nodes::elements) {
            let owner = std::mem::replace(&mut self.owners[id][element], position as u32);
            let rival = match computations.get(element).copied().flatten() {
                _ if owner != NO_OWNER => Some(self.items[owner as usize].relation),
                computation => computation
                    .filter(|earlier| !stochastic || !self.constants.may_observe(relation, earlier)),
            };
            if let Some(rival) = rival {
                return Err(faults::defined_twice(
                    &self.variables[id].element_name(element),
                    rival,
                    relation,
                ));
            }
            match self.variables[id].sources[element] {
                Source::Known if stochastic => {}
                Source::Known => return Err(self.defines_data(id, element, position)),
                // Taken as missing, a failed transformation would silently drop its row.
                _ if computations.get(element).is_some_and(Option::is_some) => {
                    return Err(self.computed_nan(id, element, position));
                }
                _ => self.variables[id].sources[element] = Source::Pending,
            }
        }
        Ok(pieces)
    }
}
