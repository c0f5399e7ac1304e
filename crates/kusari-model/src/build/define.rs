//! Evaluates every relation, each row as soon as what it reads is defined.

use std::collections::BTreeMap;

use kusari_builtins::{DistributionKind, Support, Tensor, function};
use kusari_expr::{Expr, Index, Leaf, Plane, Range};
use kusari_syntax::Diagnostic;
use kusari_syntax::ast::Definition;
use rustc_hash::FxHashMap;

use super::array::Array;
use super::block::Block;
use super::eval::{Awaited, Stop};
use super::faults;
use super::law::draw_once;
use super::recurrence::Cut;
use super::reference::Unread;
use super::scope::Scope;
use super::target::{Nodes, Target};
use crate::variable::Source;
use crate::{Family, Plate, lookup};

/// When an item's ready rows are taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    First,
    /// Its last attempt defined nothing. A sum that retried after each step of a recursion would be quadratic.
    Stalled,
    /// Plates go last, so that none is split merely because some of its inputs came late.
    Plate,
}

/// The rows still to evaluate, as `(item, row)`.
#[derive(Default)]
struct Agenda {
    turns: Vec<Turn>,
    ready: BTreeMap<(Turn, usize), Vec<u32>>,
    waiting: FxHashMap<Awaited, Vec<(usize, u32)>>,
}

impl Agenda {
    fn wake(&mut self, awaited: Awaited) {
        for (item, row) in self.waiting.remove(&awaited).unwrap_or_default() {
            self.ready.entry((self.turns[item], item)).or_default().push(row);
        }
    }
}

/// The passes over one block.
struct Definer<'b, 'a> {
    block: &'b mut Block<'a>,
    agenda: Agenda,
    /// Per item: whether its elements are claimed, and then its family if it has one.
    claimed: Vec<Option<Option<u32>>>,
    cuts: Vec<Cut>,
}

impl<'a> Block<'a> {
    /// Defines every element. The items at `cuts` are taken to be linear recursions, and returned for solving.
    pub(super) fn define_all(&mut self, cuts: &[usize]) -> Result<Vec<Cut>, Diagnostic> {
        self.targets = self.targets()?.into();
        let targets = self.targets.clone();
        let agenda = Agenda { turns: vec![Turn::First; targets.len()], ..Agenda::default() };
        let mut definer =
            Definer { block: self, agenda, claimed: vec![None; targets.len()], cuts: Vec::new() };
        for (item, target) in targets.iter().enumerate().filter(|(_, target)| target.scope.rows > 0) {
            if !definer.block.variables[target.variable].dims.is_empty() {
                let nodes = definer.claim(item, target)?;
                definer
                    .cuts
                    .extend(cuts.contains(&item).then(|| definer.block.cut(item, target, &nodes)).flatten());
            }
            definer
                .agenda
                .ready
                .insert((definer.agenda.turns[item], item), (0..target.scope.rows as u32).collect());
        }
        while let Some(((_, item), rows)) = definer.agenda.ready.pop_first() {
            definer.attempt(item, &targets[item], rows)?;
        }
        let Definer { agenda, cuts, .. } = definer;
        if agenda.waiting.is_empty() { Ok(cuts) } else { Err(self.deadlock(&agenda.waiting, &targets)) }
    }

    fn is_awaited(&self, (variable, element): Awaited) -> bool {
        let variable = &self.variables[variable];
        element.map_or(variable.dims.is_empty(), |element| variable.source(element) == Source::Pending)
    }
}

impl<'a> Definer<'_, 'a> {
    fn attempt(&mut self, item: usize, target: &Target<'a>, mut rows: Vec<u32>) -> Result<(), Diagnostic> {
        rows.sort_unstable();
        let tried = rows.len();
        let waiting =
            target.scope.piecewise(Index::new(rows), |scope, rows| self.define(item, target, scope, rows))?;
        if self.agenda.turns[item] != Turn::Plate {
            self.agenda.turns[item] = if waiting.len() == tried { Turn::Stalled } else { Turn::First };
        }
        for (row, awaited) in waiting {
            self.agenda.waiting.entry(awaited).or_default().push((item, row));
            if !self.block.is_awaited(awaited) {
                self.agenda.wake(awaited);
            }
        }
        Ok(())
    }

    /// Claims an item's elements, and gives slots to those that are unknown.
    fn claim(&mut self, item: usize, target: &Target<'a>) -> Result<Vec<Nodes>, Diagnostic> {
        let block = &mut *self.block;
        let (pieces, relation) = (block.claim(item, target)?, block.items[item].relation);
        self.claimed[item] = Some(None);
        let Definition::Stochastic { distribution: name, args, .. } = &relation.definition else {
            return Ok(pieces);
        };
        let about = lookup::distribution(name, args.len())?.about();
        if block.draws_once {
            return Ok(pieces);
        }
        let (family, first, variable) =
            (block.families.len() as u32, block.slot_elements.len(), &mut block.variables[target.variable]);
        let has_unknowns = matches!(about.kind, DistributionKind::Proper | DistributionKind::Improper);
        for nodes in pieces.iter().filter(|_| has_unknowns) {
            for node in &nodes.firsts {
                let start = block.slot_elements.len();
                for element in nodes.offsets.iter().map(|offset| node + offset) {
                    if variable.sources[element as usize] == Source::Pending {
                        let (column, row) =
                            (block.columns.len() as u32, (block.slot_elements.len() - first) as u32);
                        variable.sources[element as usize] = Source::Column { column, row };
                        block.slot_elements.push(element);
                    }
                }
                if about.name == "ddirch" && block.slot_elements.len() - start == nodes.offsets.len() {
                    block.simplexes.insert(start as u32, (family, nodes.offsets.len()));
                }
            }
        }
        let (slots, range) = (first..block.slot_elements.len(), Range::REAL);
        if !slots.is_empty() {
            let slots = Index::consecutive(first, slots.len());
            block.columns.push(Expr::state(Leaf { plane: Plane::Value, slots, family, range }));
        }
        let argument_spans = args.iter().map(|arg| arg.span).collect();
        block.families.push(Family {
            variable: target.variable,
            span: relation.span,
            argument_spans,
            slots,
            range,
        });
        self.claimed[item] = Some(Some(family));
        self.agenda.turns[item] = Turn::Plate;
        Ok(pieces)
    }

    /// The nodes of some rows, which must have the shape of their right side.
    fn nodes(
        &mut self,
        item: usize,
        target: &Target<'a>,
        scope: &Scope,
        rows: &Index,
        dims: &[usize],
    ) -> Result<Nodes, Stop> {
        let reference = &self.block.items[item].relation.target;
        if self.claimed[item].is_none() {
            if self.block.variables[target.variable].dims.is_empty() {
                self.block.budget.spend(dims.iter().product(), 4, reference.span)?;
                let mut dims = dims.to_vec();
                dims.resize(dims.len().max(reference.indices.len()).max(1), 1);
                self.block.open(target.variable, dims);
                self.agenda.wake((target.variable, None));
            }
            self.claim(item, target)?;
        }
        let nodes = self.block.nodes(target, rows)?;
        let left = Tensor::squeeze(&nodes.extents);
        if left != dims {
            return Err(scope
                .locate(faults::sides_differ(self.block.items[item].relation, &left, dims), 0)
                .into());
        }
        Ok(nodes)
    }

    fn define(
        &mut self,
        item: usize,
        target: &Target<'a>,
        scope: &Scope<'a>,
        rows: &Index,
    ) -> Result<(), Stop> {
        let relation = self.block.items[item].relation;
        let (name, args, bounds) = match &relation.definition {
            Definition::Stochastic { distribution, args, bounds } => (distribution, args, bounds.as_deref()),
            Definition::Deterministic { link, value } => {
                let mut value = self.block.array(scope, value)?;
                if let Some(link) = link {
                    value = self.block.apply(scope, lookup::inverse_link(link)?, vec![value], link.span)?;
                }
                return self.compute(item, target, scope, rows, value);
            }
        };
        let law = self.block.law(scope, name, args, bounds)?;
        let misshapen = |why: String| {
            let shapes: Vec<_> =
                args.iter().zip(&law.args).map(|(arg, value)| (arg.span, value.dims.clone())).collect();
            scope.locate(faults::shapes(&name.text, &why, &shapes, name.span), 0)
        };
        let nodes = self.nodes(item, target, scope, rows, &law.value_dims().map_err(misshapen)?)?;
        let variable = &self.block.variables[target.variable];
        let given = |element: &u32| variable.source(*element as usize) != Source::Pending;
        let given: Vec<u32> = nodes.firsts.iter().map(|first| given(first).into()).collect();
        if given.contains(&0) && given.contains(&1) {
            return Err(Stop::Split(given));
        }
        match (&law.distribution.about().kind, given[0] == 1) {
            (DistributionKind::Potential, false) => self.assign(target.variable, &nodes, vec![0.0.into()]),
            (DistributionKind::Observable, false) => {
                let function =
                    function(law.distribution.about().name).expect("an observable function is a function");
                self.assign(target.variable, &nodes, function.apply(&law.args).map_err(misshapen)?.items);
                return Ok(());
            }
            (_, false) if self.block.draws_once => {
                let drawn = draw_once(&law, &nodes, self.block.constants.seed, relation.span.start);
                self.assign(
                    target.variable,
                    &nodes,
                    drawn.ok_or_else(|| faults::cannot_draw(relation.span))?,
                );
            }
            _ => {}
        }
        let Some(Some(family)) = self.claimed[item] else { return Ok(()) };
        let mut value = |&offset: &u32| match self.block.elements(target.variable, &nodes.item(offset), false)
        {
            Err(Unread::Stop(Stop::Split(labels))) => Err(Stop::Split(labels)),
            other => other.map_err(|_| faults::partly_observed(relation.span).into()),
        };
        let value = Tensor::new(
            nodes.extents.clone(),
            nodes.offsets.iter().map(&mut value).collect::<Result<_, _>>()?,
        );
        if matches!(law.support(), Support::OneOf(options) if !options.iter().all(Expr::is_known)) {
            return Err(faults::unknown_options(relation.span).into());
        }
        let corners =
            [0, nodes.offsets[nodes.offsets.len() - 1]].map(|offset| Index::new(nodes.item(offset)));
        self.block.plates.push(Plate { family, rows: rows.len(), law, value, corners });
        Ok(())
    }

    fn compute(
        &mut self,
        item: usize,
        target: &Target<'a>,
        scope: &Scope<'a>,
        rows: &Index,
        value: Array<'a>,
    ) -> Result<(), Stop> {
        let nodes = self.nodes(item, target, scope, rows, &value.dims)?;
        if value.is_long() {
            let len = value.len();
            for (cells, piece) in self.block.pieces(scope, &value, scope.rows)? {
                let element =
                    |&cell: &u32| nodes.firsts[cell as usize / len] + nodes.offsets[cell as usize % len];
                self.assign_column(target.variable, cells.iter().map(element), piece);
            }
            return Ok(());
        }
        let value = self.block.write_out(scope, value)?;
        match self.cuts.iter_mut().find(|cut| cut.item == item) {
            Some(cut) => cut.pieces.push((rows.clone(), value.first().clone())),
            None => self.assign(target.variable, &nodes, value.items),
        }
        Ok(())
    }

    fn assign(&mut self, id: usize, nodes: &Nodes, items: Vec<Expr>) {
        for (offset, item) in nodes.offsets.iter().zip(items) {
            self.assign_column(id, nodes.firsts.iter().map(|first| first + offset), item);
        }
    }

    /// Makes each of `elements` a row of `value`.
    fn assign_column(&mut self, id: usize, elements: impl Iterator<Item = u32>, value: Expr) {
        let (variable, column) = (&mut self.block.variables[id], self.block.columns.len() as u32);
        for (row, element) in elements.map(|element| element as usize).enumerate() {
            variable.sources[element] = match value.known_at(row) {
                Some(known) => {
                    variable.values[element] = known;
                    Source::Known
                }
                None => Source::Column { column, row: row as u32 },
            };
            if !self.agenda.waiting.is_empty() {
                self.agenda.wake((id, Some(element)));
            }
        }
        self.block.columns.extend((!value.is_known()).then_some(value));
    }
}
