//! A plan in the making: the density as the rules have rewritten it, and the updates chosen so far.

use std::collections::{BTreeMap, BTreeSet};

use kusari_builtins::Support;
use kusari_expr::{Expr, Index, Leaf, Range, restrict, substitute};
use kusari_model::{Model, Plate, Reads, partition};

use crate::plan::{Explanation, Step};
use crate::update::Update;
use crate::{Options, Sampler};

/// Families of unknowns: the `~` relations, by position in the model.
pub(crate) type Families = BTreeSet<u32>;

/// One term of the joint log density, on each of its rows.
#[derive(Clone)]
pub(crate) struct Factor {
    pub rows: usize,
    pub ln_density: Expr,
    pub reads: Reads,
    /// The relation behind it, unless a rule derived it.
    pub plate: Option<Plate>,
    /// Whether the plate's value holds unknowns whose prior this is.
    pub is_prior: bool,
    /// For a derived factor with the rows of one plate, that plate, to name in messages.
    pub origin: Option<Plate>,
}

impl Factor {
    pub fn derived(ln_density: Expr, rows: usize) -> Self {
        Self {
            rows,
            reads: Reads::of(std::slice::from_ref(&ln_density)),
            ln_density,
            plate: None,
            is_prior: false,
            origin: None,
        }
    }

    pub fn of(plate: Plate) -> Self {
        // The plate's own expressions are read too: a flat prior has no density, yet ties its unknowns to it.
        let (reads, ln_density) = (Reads::of(&plate.exprs()), plate.ln_density());
        Self {
            rows: plate.rows,
            ln_density,
            reads,
            is_prior: plate.is_latent(),
            plate: Some(plate),
            origin: None,
        }
    }

    /// The same factor over other expressions. A plate's density is derived afresh, so that it specialises.
    fn map(
        &self,
        rows: usize,
        plate: impl FnOnce(&Plate) -> Plate,
        expr: impl FnOnce(&[Expr]) -> Vec<Expr>,
    ) -> Self {
        match &self.plate {
            Some(own) => Self::of(plate(own)),
            None => Self::derived(expr(std::slice::from_ref(&self.ln_density)).remove(0), rows),
        }
    }

    pub fn restrict(&self, rows: &Index) -> Self {
        match rows.is_identity(self.rows) {
            true => self.clone(),
            false => self.map(rows.len(), |plate| plate.restrict(rows), |exprs| restrict(exprs, rows)),
        }
    }

    pub fn substitute(&self, replacement: impl Fn(&Leaf) -> Option<Expr>) -> Self {
        self.map(self.rows, |plate| plate.substitute(&replacement), |exprs| substitute(exprs, &replacement))
    }

    pub fn prior(&self) -> Option<&Plate> {
        self.plate.as_ref().filter(|_| self.is_prior)
    }

    pub fn touches(&self, families: &Families) -> bool {
        self.reads.leaves().any(|leaf| families.contains(&leaf.family))
    }

    /// The log density for an update that keeps `moving` inside the supports of their priors.
    pub fn ln_density_inside(&self, moving: &Families) -> Expr {
        match self.prior().filter(|plate| moving.contains(&plate.family) && is_whole(plate)) {
            Some(plate) => plate.law.ln_density_inside(&plate.value),
            None => self.ln_density.clone(),
        }
    }
}

/// Whether every element of the plate's nodes is unknown.
pub(crate) fn is_whole(plate: &Plate) -> bool {
    plate.unknowns().count() == plate.value.items.len()
}

/// The slots of the unknowns of some plates, in order.
pub(crate) fn slots_of(plates: &[Plate]) -> Vec<u32> {
    let mut slots: Vec<u32> =
        plates.iter().flat_map(Plate::unknowns).flat_map(|(_, leaf)| leaf.slots.iter().copied()).collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// The bounds of each unknown element of a plate, if its elements can move one at a time.
pub(crate) fn element_bounds(plate: &Plate, range: Range) -> Option<(Expr, Expr)> {
    match plate.law.support() {
        Support::Real { lower, upper } | Support::Integer { lower, upper } => Some((lower, upper)),
        Support::Simplex { .. } | Support::PositiveDefinite | Support::SumZero { .. } if is_whole(plate) => {
            None
        }
        _ => Some((range.lo.into(), range.hi.into())),
    }
}

pub(crate) struct Draft<'a> {
    pub model: &'a Model,
    pub options: &'a Options,
    pub factors: Vec<Factor>,
    /// The priors of the unknowns that are still in the density. They give each its support.
    pub priors: BTreeMap<u32, Vec<Plate>>,
    /// Of those, the ones that no update has claimed.
    pub open: Families,
    /// Continuous unknowns in which the density jumps or meets a wall.
    pub rough: Families,
    /// In order of creation. Sweeps run them so; what completes a draw runs in reverse.
    pub steps: Vec<Step>,
    pub explanations: Vec<Explanation>,
    /// By family, the step that may stand in for its update.
    stand_ins: BTreeMap<u32, usize>,
    declined: BTreeMap<u32, Vec<(&'static str, String)>>,
    /// The rule that is running.
    pub rule: &'static str,
}

impl<'a> Draft<'a> {
    pub fn new(model: &'a Model, options: &'a Options) -> Self {
        Self {
            model,
            options,
            factors: Vec::new(),
            priors: BTreeMap::new(),
            open: Families::new(),
            rough: Families::new(),
            steps: Vec::new(),
            explanations: Vec::new(),
            stand_ins: BTreeMap::new(),
            declined: BTreeMap::new(),
            rule: "",
        }
    }

    /// Starts again from these factors, with all their unknowns open.
    pub fn reset(&mut self, factors: Vec<Factor>) {
        self.priors.clear();
        for plate in factors.iter().filter_map(Factor::prior) {
            self.priors.entry(plate.family).or_default().push(plate.clone());
        }
        self.open = self.priors.keys().copied().collect();
        self.factors = factors;
    }

    pub fn range(&self, family: u32) -> Range {
        self.model.families[family as usize].range
    }

    pub fn name(&self, family: u32) -> &str {
        &self.model.variable_of(family).name
    }

    pub fn names(&self, families: &Families) -> Vec<String> {
        partition(families.len(), |k| families.iter().nth(k).map(|&family| self.name(family)))
            .into_iter()
            .filter_map(|(name, _)| name.map(String::from))
            .collect()
    }

    pub fn requested(&self, family: u32) -> Sampler {
        self.options.sampler_for(self.name(family))
    }

    pub fn is_auto(&self, family: u32) -> bool {
        self.requested(family) == Sampler::Auto
    }

    pub fn is_discrete(&self, family: u32) -> bool {
        self.range(family).integer
            || self.priors[&family].iter().any(|plate| matches!(plate.law.support(), Support::OneOf(_)))
    }

    /// Whether gradients tell the truth about a family.
    pub fn is_smooth(&self, family: u32) -> bool {
        !self.is_discrete(family) && !self.rough.contains(&family)
    }

    /// Whether the elements of a family can move one at a time.
    pub fn is_elementwise(&self, family: u32) -> bool {
        self.priors[&family].iter().all(|plate| element_bounds(plate, self.range(family)).is_some())
    }

    /// A family's slots that are still in the density, in order.
    pub fn slots(&self, family: u32) -> Vec<u32> {
        slots_of(&self.priors[&family])
    }

    pub fn count(&self, families: &Families) -> usize {
        families.iter().map(|&family| self.slots(family).len()).sum()
    }

    pub fn touching(&self, families: &Families) -> Vec<&Factor> {
        self.factors.iter().filter(|factor| factor.touches(families)).collect()
    }

    /// The other families that share a factor with these.
    pub fn neighbours(&self, families: &Families) -> Families {
        let read = self.touching(families).into_iter().flat_map(|factor| factor.reads.leaves());
        read.map(|leaf| leaf.family).filter(|family| !families.contains(family)).collect()
    }

    /// The groups of `among` that factors connect, without passing through any other family.
    pub fn components(&self, among: &Families) -> Vec<Families> {
        let mut leaders: BTreeMap<u32, u32> = among.iter().map(|&family| (family, family)).collect();
        for factor in &self.factors {
            let joined: Families =
                factor.reads.leaves().filter_map(|leaf| leaders.get(&leaf.family)).copied().collect();
            if let Some(&first) = joined.first().filter(|_| joined.len() > 1) {
                leaders
                    .values_mut()
                    .filter(|leader| joined.contains(leader))
                    .for_each(|leader| *leader = first);
            }
        }
        let mut groups: BTreeMap<u32, Families> = BTreeMap::new();
        leaders.into_iter().for_each(|(family, leader)| _ = groups.entry(leader).or_default().insert(family));
        groups.into_values().collect()
    }

    /// The independent parts of the model as it now stands.
    pub fn parts(&self) -> Vec<Families> {
        self.components(&self.priors.keys().copied().collect())
    }

    /// Notes why the running rule passes these over.
    pub fn decline(&mut self, families: &Families, why: impl Into<String>) {
        let why = why.into();
        for &family in families {
            let reasons = self.declined.entry(family).or_default();
            reasons.retain(|(rule, _)| *rule != self.rule);
            reasons.push((self.rule, why.clone()));
        }
    }

    /// Starts the explanation that the following steps belong to.
    pub fn explain(
        &mut self,
        families: &Families,
        sampler: &'static str,
        why: impl Into<String>,
    ) -> &mut Explanation {
        let mut declined: Vec<(String, String)> = Vec::new();
        for (rule, why) in families.iter().filter_map(|family| self.declined.get(family)).flatten() {
            if *rule != self.rule && !declined.iter().any(|(seen, _)| seen == rule) {
                declined.push(((*rule).into(), why.clone()));
            }
        }
        let (targets, rule, why) = (self.names(families), self.rule.into(), why.into());
        self.explanations.push(Explanation {
            targets,
            sampler: sampler.into(),
            rule,
            why,
            conditional: None,
            declined,
        });
        self.explanations.last_mut().expect("just pushed")
    }

    /// Gives families to updates that run in every sweep.
    pub fn claim<U: Update + 'static>(&mut self, families: &Families, updates: Vec<U>, warmup: usize) {
        self.open.retain(|family| !families.contains(family));
        let stand_in = families.first().and_then(|family| self.stand_ins.get(family)).copied();
        for update in updates {
            let stand_in = stand_in.filter(|_| update.may_rest());
            self.add_step(Step { sweeps: true, warmup, stand_in, ..Step::new(Box::new(update)) });
        }
    }

    /// Adds an update that may do most of the work for families, which stay open for updates that always work.
    pub fn stand_in(&mut self, families: &Families, update: impl Update + 'static) {
        self.stand_ins.extend(families.iter().map(|&family| (family, self.steps.len())));
        self.add_step(Step { sweeps: true, ..Step::new(Box::new(update)) });
    }

    /// Adds an update that fills in `writes` at kept draws only, and only if something needs them.
    pub fn complete_with(&mut self, update: impl Update + 'static, writes: Families, reads: Families) {
        self.add_step(Step { writes, reads, ..Step::new(Box::new(update)) });
    }

    pub fn add_step(&mut self, step: Step) {
        self.steps.push(Step { explanation: self.explanations.len() - 1, ..step });
    }

    /// Takes families out of the density, putting `marginal` in place of the factors that touch them.
    pub fn integrate(&mut self, families: &Families, marginal: Vec<Factor>) {
        self.factors.retain(|factor| !factor.touches(families));
        self.factors.extend(marginal);
        self.priors.retain(|family, _| !families.contains(family));
        self.open.retain(|family| !families.contains(family));
    }
}

/// The families that some expressions read.
pub(crate) fn families_in(exprs: &[Expr]) -> Families {
    Reads::of(exprs).families().into_iter().collect()
}
