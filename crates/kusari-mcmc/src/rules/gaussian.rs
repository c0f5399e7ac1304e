//! Unknowns that are jointly Gaussian given the rest are drawn together. Where few others remain, those move
//! with the block integrated out, so that a variance and its effects form no funnel.

use std::convert::identity;

use kusari_builtins::{DistributionKind, Support};
use kusari_expr::{Dependence, Expr, Output, Program};
use kusari_smooth::Method;
use kusari_syntax::Diagnostic;

use super::conjugate::{claim_conjugate, derive_whole};
use super::discrete::values_in;
use super::smooth::{coordinates, ln_density_in};
use crate::draft::{Draft, Factor, Families, families_in};
use crate::plan::Step;
use crate::structure::quadratic::{Product, products};
use crate::update::gaussian::{Gaussian, GaussianDraw, System};
use crate::update::smooth::{Density, Integrated, Smooth};

/// So many other unknowns can be moved without gradients; more if the block is the larger part.
const FEW: usize = 6;
const FEW_BESIDE_A_LARGE_BLOCK: usize = 16;
/// With fewer data than this for each member of a block, its draws hold a residual variance back.
const DATA_PER_UNKNOWN: usize = 4;
const MOST_DISCRETE_VALUES: usize = 256;
/// A factorisation is worth about this many evaluations of the density, which is what NUTS would spend.
const WORTH_IN_DENSITIES: f64 = 100.0;
const FLOPS_PER_NANOSECOND: f64 = 20.0;

fn quadratic_terms(densities: &[(Expr, usize)], block: &Families) -> Option<Vec<Product>> {
    let chosen =
        Dependence::new(densities.iter().map(|(density, _)| density), |leaf| block.contains(&leaf.family));
    densities.iter().try_fold(Vec::new(), |mut all, (density, rows)| {
        all.extend(products(density, *rows, &chosen)?);
        Some(all)
    })
}

fn is_gaussian(draft: &Draft, block: &Families) -> bool {
    let densities: Vec<_> =
        draft.touching(block).iter().map(|factor| (factor.ln_density.clone(), factor.rows)).collect();
    quadratic_terms(&densities, block).is_some()
}

/// As many of the part's unknowns as are jointly Gaussian, the larger families having first call.
fn largest_block(draft: &mut Draft, part: &Families) -> Families {
    let unbounded = |family: &u32| {
        let is_line = |support| matches!(support, Support::Real { lower, upper } if lower.is_constant(f64::NEG_INFINITY) && upper.is_constant(f64::INFINITY));
        draft.open.contains(family)
            && draft.is_auto(*family)
            && draft.priors[family].iter().all(|plate| is_line(plate.law.support()))
    };
    let candidates: Families = part.iter().copied().filter(unbounded).collect();
    if is_gaussian(draft, &candidates) {
        return candidates;
    }
    let mut by_size: Vec<u32> = candidates.iter().copied().collect();
    by_size.sort_by_cached_key(|&family| std::cmp::Reverse(draft.slots(family).len()));
    let mut block = Families::new();
    for family in by_size {
        block.insert(family);
        if !(is_gaussian(draft, &Families::from([family])) && is_gaussian(draft, &block)) {
            block.remove(&family);
        }
    }
    draft.decline(&(&candidates - &block), "some density is not quadratic in them");
    block
}

fn system(draft: &Draft, block: &Families, ln_density: &Expr) -> Option<System> {
    let mut slots: Vec<u32> = block.iter().flat_map(|&family| draft.slots(family)).collect();
    slots.sort_unstable();
    let density_cost =
        Program::new(vec![Output::at(0, ln_density.clone())]).cost() + 100.0 + slots.len() as f64;
    System::new(
        slots,
        &quadratic_terms(&[(ln_density.clone(), 1)], block)?,
        WORTH_IN_DENSITIES * density_cost * FLOPS_PER_NANOSECOND,
    )
}

/// Whether the others set the block's prior or its coefficients. If they only weigh the data, as a residual
/// variance does, they are nearly independent of the block and plain Gibbs sampling mixes well.
fn is_coupled(draft: &Draft, block: &Families) -> bool {
    draft.touching(block).into_iter().any(|factor| {
        let terms = quadratic_terms(&[(factor.ln_density.clone(), factor.rows)], block).unwrap_or_default();
        let mut coupling: Vec<Expr> =
            terms.iter().flat_map(|term| term.slopes().chain([&term.left.offset])).cloned().collect();
        if factor.prior().is_some_and(|plate| block.contains(&plate.family)) {
            coupling.extend(terms.into_iter().map(|term| term.weight));
        }
        !families_in(&coupling).is_empty()
    })
}

/// Whether a few others would gain from losing the block even so: its draws hold them back where the data are
/// few, and they could not be drawn directly anyway unless they are conjugate.
fn hinders(draft: &Draft, block: &Families, others: &Families) -> bool {
    let observed = draft.touching(block).into_iter().filter(|factor| !factor.is_prior);
    let size =
        |factor: &Factor| factor.rows * factor.plate.as_ref().map_or(1, |plate| plate.value.items.len());
    let is_thin = observed.map(size).sum::<usize>() < DATA_PER_UNKNOWN * draft.count(block);
    let is_indirect = |&family: &u32| {
        draft.is_elementwise(family)
            && derive_whole(draft, family).and_then(|derived| derived.form(draft.range(family))).is_none()
    };
    (1..=FEW).contains(&draft.count(others))
        && others.iter().all(|&family| draft.is_auto(family) && !draft.is_discrete(family))
        && (is_thin || others.iter().any(is_indirect))
}

fn claim_draw(draft: &mut Draft, block: &Families) {
    // One unknown needs no matrix.
    if draft.count(block) == 1 && block.iter().all(|&family| claim_conjugate(draft, family)) {
        return;
    }
    let ln_density = draft.touching(block).iter().map(|factor| factor.ln_density.total(factor.rows)).sum();
    let Some(system) = system(draft, block, &ln_density) else {
        return draft.decline(block, "their precision matrix is too costly to factorise");
    };
    let constant = draft.neighbours(block).is_empty();
    let mut priors = block.iter().flat_map(|family| &draft.priors[family]);
    let flat = priors.any(|plate| matches!(plate.kind(), DistributionKind::Improper));
    draft.explain(
        block,
        "gaussian",
        "they are jointly Gaussian given the rest, and are drawn together exactly",
    );
    draft.claim(
        block,
        vec![GaussianDraw { gaussian: Gaussian::new(system), constant, flat, singular: None }],
        if constant { 0 } else { 200 },
    );
}

fn claim_collapsed(
    draft: &mut Draft,
    block: &Families,
    others: &Families,
    discrete: Vec<(u32, Vec<f64>)>,
) -> Result<(), Diagnostic> {
    let continuous: Families = others.iter().copied().filter(|&family| !draft.is_discrete(family)).collect();
    let coordinates = coordinates(draft, &continuous, false)?;
    let ln_density = ln_density_in(draft, &coordinates, &(block | others), &continuous, identity);
    let Some(system) = system(draft, block, &ln_density) else {
        draft.decline(block, "their precision matrix is too costly to factorise");
        return Ok(());
    };
    let (alone, slots) =
        (discrete.is_empty(), continuous.iter().flat_map(|&family| draft.slots(family)).collect());
    let density = Density::new(
        coordinates,
        &[ln_density],
        false,
        Some(Integrated::new(Gaussian::new(system), discrete)),
    );
    let update = Smooth::new(density, Method::Auto, alone, slots);
    draft.explain(
        block,
        "gaussian",
        "they are jointly Gaussian given the rest, and are drawn together exactly when needed",
    );
    let why = format!("they move with {} integrated out", draft.names(block).join(", "));
    draft.explain(others, if continuous.is_empty() { "gibbs" } else { "independence or slice" }, why);
    draft.open.retain(|family| !block.contains(family) && !others.contains(family));
    let warmup = update.recommended_warmup();
    draft.add_step(Step { sweeps: true, writes: block.clone(), warmup, ..Step::new(Box::new(update)) });
    Ok(())
}

/// Each discrete slot with its values, if enumerating them all stays cheap.
fn few_discrete(draft: &Draft, others: &Families) -> Option<Vec<(u32, Vec<f64>)>> {
    let mut discrete = Vec::new();
    for &family in others.iter().filter(|&&family| draft.is_discrete(family)) {
        let values = values_in(draft.range(family), MOST_DISCRETE_VALUES as f64)?;
        discrete.extend(draft.slots(family).into_iter().map(|slot| (slot, values.clone())));
    }
    (discrete.iter().map(|(_, values)| values.len()).sum::<usize>() <= MOST_DISCRETE_VALUES)
        .then_some(discrete)
}

pub(super) fn with_few_others(draft: &mut Draft) -> Result<(), Diagnostic> {
    for part in draft.parts() {
        let block = largest_block(draft, &part);
        let others = &part - &block;
        let (size, rest) = (draft.count(&block), draft.count(&others));
        let few = rest <= FEW || (rest <= FEW_BESIDE_A_LARGE_BLOCK && rest <= size);
        let all_auto = others.iter().all(|&family| draft.is_auto(family));
        if block.is_empty() {
            continue;
        } else if rest <= FEW_BESIDE_A_LARGE_BLOCK
            && !is_coupled(draft, &block)
            && !hinders(draft, &block, &others)
        {
            claim_draw(draft, &block);
        } else if let Some(discrete) = few_discrete(draft, &others).filter(|_| few && all_auto) {
            claim_collapsed(draft, &block, &others, discrete)?;
        } else {
            draft.decline(
                &block,
                format!("{rest} other unknowns are too many to move with them integrated out"),
            );
        }
    }
    Ok(())
}

/// Where some unknowns must move one at a time anyway, a Gaussian block joins that sweep.
pub(super) fn within_a_sweep(draft: &mut Draft) -> Result<(), Diagnostic> {
    for part in draft.parts() {
        if part.iter().any(|&family| !draft.is_smooth(family) || !draft.is_auto(family)) {
            let block = largest_block(draft, &part);
            if !block.is_empty() {
                claim_draw(draft, &block);
            }
        }
    }
    Ok(())
}
