//! Conjugate updates, derived from the statistics of an unknown that appear in its conditional density.

use kusari_builtins::{Support, Tensor, matrix};
use kusari_expr::{Dependence, Expr, Index, Kind, Leaf, Output, Plane, Program, Range, rewrite};
use kusari_model::Plate;
use kusari_syntax::Diagnostic;

use super::formula::describe;
use crate::Sampler;
use crate::draft::{Draft, Factor, Families, element_bounds, families_in, is_whole};
use crate::structure::colouring::{Batch, batches};
use crate::structure::sites::sites_of;
use crate::structure::statistics::{Expansion, Statistic, Term, expand};
use crate::update::conditional::{hoisted, members, pooled_output};
use crate::update::conjugate::{Conjugate, Dirichlet, Form, WIDTH, Wishart};

/// Beyond this many batches a family is a regression on its own elements, and deriving each costs too much.
const MOST_BATCHES: usize = 512;
const WARMUP: usize = 500;

/// The conditional density of unknowns that are independent given the rest: expansions with their rows.
pub(crate) struct Derived {
    pub slots: Vec<u32>,
    pub parts: Vec<(Expansion, usize)>,
}

impl Derived {
    fn terms(&self) -> impl Iterator<Item = (&Term, usize)> {
        self.parts.iter().flat_map(|(expansion, rows)| expansion.terms.iter().map(move |term| (term, *rows)))
    }

    pub fn form(&self, range: Range) -> Option<Form> {
        let power = self.terms().find_map(|(term, _)| {
            if let Statistic::Power(power) = term.statistic { Some(power) } else { None }
        });
        let possible = [
            Leaf::keeps_ln_complement(range).then_some(Form::Beta),
            Leaf::keeps_ln(range).then_some(Form::Gamma(power.unwrap_or(1.0))),
            Some(Form::Normal),
        ];
        possible
            .into_iter()
            .flatten()
            .find(|form| self.terms().all(|(term, _)| form.statistics().contains(&term.statistic)))
    }

    /// The position in `slots` of the unknown on each of a term's rows.
    pub fn sites(&self, term: &Term, rows: usize) -> Index {
        sites_of(term.leaf.as_leaf().expect("a statistic is of a leaf"), rows, &self.slots)
    }
}

/// The density that a family's own update sees: bounds are left to the draw, unless they tie its elements together.
fn density_for(draft: &Draft, factor: &Factor, family: u32) -> Expr {
    let ties = |plate: &Plate| {
        element_bounds(plate, draft.range(family))
            .is_some_and(|(lower, upper)| families_in(&[lower, upper]).contains(&family))
    };
    if factor.prior().is_some_and(ties) {
        factor.ln_density.clone()
    } else {
        factor.ln_density_inside(&Families::from([family]))
    }
}

fn derive(family: u32, slots: Vec<u32>, densities: Vec<(Expr, usize)>) -> Option<Derived> {
    let is_member = |slot: &u32| slots.binary_search(slot).is_ok();
    let chosen = Dependence::new(densities.iter().map(|(density, _)| density), |leaf| {
        leaf.family == family && leaf.slots.iter().any(is_member)
    });
    let parts = densities
        .iter()
        .map(|(density, rows)| Some((expand(density, &chosen)?, *rows)))
        .collect::<Option<Vec<_>>>()?;
    let mut leaves =
        parts.iter().flat_map(|(expansion, _)| &expansion.terms).filter_map(|term| term.leaf.as_leaf());
    leaves.all(|leaf| leaf.slots.iter().all(is_member)).then(|| Derived { slots: slots.clone(), parts })
}

/// All of a family at once, which works when no term holds two of its elements.
pub(crate) fn derive_whole(draft: &Draft, family: u32) -> Option<Derived> {
    let factors = draft.touching(&Families::from([family]));
    derive(
        family,
        draft.slots(family),
        factors.iter().map(|factor| (density_for(draft, factor, family), factor.rows)).collect(),
    )
}

pub(crate) fn derive_batch(draft: &Draft, family: u32, batch: Batch) -> Option<Derived> {
    let part = |part: &crate::structure::colouring::Part| {
        (density_for(draft, &draft.factors[part.factor], family).restrict(&part.rows), part.rows.len())
    };
    derive(family, batch.slots, batch.parts.iter().map(part).collect())
}

pub(super) fn scalar_update(draft: &Draft, family: u32, derived: &Derived) -> Option<Conjugate> {
    let range = draft.range(family);
    let form = derived.form(range)?;
    let coefficient = |(term, rows): (&Term, usize)| {
        let which = usize::from(term.statistic == form.statistics()[1]);
        pooled_output(&term.coefficient, &derived.sites(term, rows), |site| WIDTH * site as usize + which)
    };
    let mut outputs: Vec<Output> = derived.terms().map(coefficient).collect();
    for (_, (lower, upper), sites) in members(&draft.priors[&family], &derived.slots, range) {
        let at = |which: u32| sites.iter().map(|site| WIDTH as u32 * site + which).collect();
        outputs
            .extend([Output { value: lower, positions: at(2) }, Output { value: upper, positions: at(3) }]);
    }
    let (machine, numbers) =
        (Program::new(hoisted(outputs)).machine(), vec![0.0; WIDTH * derived.slots.len()]);
    Some(Conjugate { form, machine, slots: derived.slots.clone(), range, numbers })
}

/// The slots of each node of a family, leaving out the items that `keep` refuses on a row.
fn nodes(draft: &Draft, family: u32, keep: impl Fn(&Plate, usize, usize) -> bool) -> Vec<Vec<u32>> {
    let node = |plate: &Plate, row: usize| {
        plate
            .unknowns()
            .filter(|(item, _)| keep(plate, *item, row))
            .map(|(_, leaf)| leaf.slots[row])
            .collect()
    };
    draft.priors[&family].iter().flat_map(|plate| (0..plate.rows).map(|row| node(plate, row))).collect()
}

/// Adds each `(leaf, coefficient, rows)` at the leaf's slots, counted from `first`.
fn by_slot<'a>(
    terms: impl Iterator<Item = (&'a Leaf, &'a Expr, usize)>,
    first: impl Fn(&Leaf) -> i64,
) -> Vec<Output> {
    let output = |(leaf, coefficient, rows): (&Leaf, &Expr, usize)| {
        let slots = (0..rows).map(|row| leaf.slots.at(row) as u32).collect();
        pooled_output(coefficient, &slots, |slot| (i64::from(slot) - first(leaf)) as usize)
    };
    hoisted(terms.map(output).collect())
}

fn dirichlet_update(draft: &Draft, family: u32) -> Option<Dirichlet> {
    let (derived, slots) =
        (derive_whole(draft, family)?, draft.model.families[family as usize].slots.clone());
    derived.terms().all(|(term, _)| term.statistic == Statistic::Ln).then_some(())?;
    let terms =
        derived.terms().filter_map(|(term, rows)| Some((term.leaf.as_leaf()?, &term.coefficient, rows)));
    let machine = Program::new(by_slot(terms, |_| slots.start as i64)).machine();
    let is_present = |plate: &Plate, item: usize, row| matches!(plate.law.support(), Support::Simplex { present } if present[item].known_at(row) != Some(0.0));
    Some(Dirichlet {
        machine,
        first_slot: slots.start as u32,
        nodes: nodes(draft, family, is_present),
        numbers: vec![0.0; slots.len()],
    })
}

fn wishart_update(draft: &Draft, family: u32) -> Option<Wishart> {
    let (slots, nodes) =
        (draft.model.families[family as usize].slots.clone(), nodes(draft, family, |_, _, _| true));
    // The log determinant of a whole node becomes one more leaf, in which the density is then linear too.
    let stand_in = |expr: &Expr, _: &[Expr]| {
        let items = matches!(expr.kind(), Kind::Output(0)).then(|| expr.args()[0].args())?;
        let leaves: Vec<&Leaf> = items.iter().map(Expr::as_leaf).collect::<Option<_>>()?;
        let is_node = |row: usize| {
            nodes.iter().any(|node| {
                node.iter().map(|&slot| slot as usize).eq(leaves.iter().map(|leaf| leaf.slots.at(row)))
            })
        };
        let size = items.len().isqrt();
        let is_ln_det = (0..expr.rows()).all(is_node)
            && *expr == matrix::ln_det(&Tensor::new(vec![size, size], items.to_vec()));
        is_ln_det.then(|| Expr::state(Leaf { plane: Plane::Ln, ..leaves[0].clone() }))
    };
    let mut terms = Vec::new();
    for factor in draft.touching(&Families::from([family])) {
        let density = rewrite(&[density_for(draft, factor, family)], |_| true, stand_in).remove(0);
        let form = density.affine(&Dependence::new([&density], |leaf| leaf.family == family))?;
        terms.extend(form.terms.into_iter().map(|(leaf, coefficient)| (leaf, coefficient, factor.rows)));
    }
    let terms =
        terms.iter().filter_map(|(leaf, coefficient, rows)| Some((leaf.as_leaf()?, coefficient, *rows)));
    let first =
        |leaf: &Leaf| slots.start as i64 - if leaf.plane == Plane::Ln { slots.len() as i64 } else { 0 };
    let machine = Program::new(by_slot(terms, first)).machine();
    Some(Wishart {
        machine,
        first_slot: slots.start as u32,
        nodes,
        numbers: vec![0.0; 2 * slots.len()],
        matrices: Default::default(),
    })
}

/// Gives a family a conjugate update, if it has one.
pub(super) fn claim_conjugate(draft: &mut Draft, family: u32) -> bool {
    const WHY: &str = "its conditional distribution has a standard form, and is drawn exactly";
    let families = Families::from([family]);
    let warmup = if draft.neighbours(&families).is_empty() { 0 } else { WARMUP };
    let name = draft.name(family).to_owned();
    let whole = |is: fn(&Support) -> bool| {
        draft.priors[&family].iter().all(|plate| is_whole(plate) && is(&plate.law.support()))
    };
    if whole(|support| matches!(support, Support::Simplex { .. })) {
        let Some(update) = dirichlet_update(draft, family) else { return false };
        draft.explain(&families, "gibbs", WHY).conditional =
            Some(format!("{name} | rest ~ Dirichlet(concentration + counts)"));
        draft.claim(&families, vec![update], warmup);
    } else if whole(|support| matches!(support, Support::PositiveDefinite)) {
        let Some(update) = wishart_update(draft, family) else { return false };
        let conditional =
            format!("{name} | rest ~ Wishart(R + sum(residual %*% t(residual)), k + number of residuals)");
        draft.explain(&families, "gibbs", WHY).conditional = Some(conditional);
        draft.claim(&families, vec![update], warmup);
    } else {
        let with_update = |derived: Derived| Some((scalar_update(draft, family, &derived)?, derived));
        let in_batches = || {
            let batches = Some(batches(&draft.factors, family, &draft.slots(family)))
                .filter(|all| (2..=MOST_BATCHES).contains(&all.len()))?;
            batches.into_iter().map(|batch| with_update(derive_batch(draft, family, batch)?)).collect()
        };
        let scalars = !draft.is_discrete(family) && draft.is_elementwise(family);
        let found = scalars.then(|| {
            derive_whole(draft, family).and_then(with_update).map(|only| vec![only]).or_else(in_batches)
        });
        let Some(updates): Option<Vec<_>> = found.flatten() else { return false };
        let conditional = describe(draft, family, updates[0].0.form, &updates[0].1);
        draft.explain(&families, "gibbs", WHY).conditional = Some(conditional);
        let warmup = if updates.len() > 1 { WARMUP } else { warmup };
        draft.claim(&families, updates.into_iter().map(|(update, _)| update).collect(), warmup);
    }
    true
}

pub(super) fn draw_conjugate(draft: &mut Draft) -> Result<(), Diagnostic> {
    for part in draft.parts() {
        // Smooth unknowns that all depend on one another mix far better as one block.
        let is_sweep = part.len() == 1
            || part.iter().any(|&family| {
                !(draft.open.contains(&family) && draft.is_smooth(family) && draft.is_auto(family))
            });
        for family in &part & &draft.open {
            let only = Families::from([family]);
            if draft.is_discrete(family) || !matches!(draft.requested(family), Sampler::Auto | Sampler::Gibbs)
            {
                continue;
            } else if !is_sweep {
                draft.decline(&only, "it mixes better in one block with the unknowns that it is tied to");
            } else if !claim_conjugate(draft, family) {
                draft.decline(&only, "its conditional distribution has no standard form");
            }
        }
    }
    Ok(())
}
