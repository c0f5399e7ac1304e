//! Continuous unknowns that depend on one another move as one block, in coordinates free of their constraints.

use std::convert::identity;

use kusari_expr::Expr;
use kusari_model::Plate;
use kusari_smooth::Method;
use kusari_syntax::Diagnostic;

use super::forward::order;
use crate::Sampler;
use crate::draft::{Draft, Factor, Families, element_bounds, families_in};
use crate::structure::centring::{Scaling, spread_parents};
use crate::structure::colouring::batches;
use crate::structure::coordinates::Coordinates;
use crate::structure::probabilities::hasty;
use crate::update::smooth::{Density, Smooth};

/// Up to this size, a block whose density jumps or meets walls moves well without gradients.
const MOST_WITHOUT_GRADIENT: usize = 8;

/// Coordinates for a block: any counts, then each plate after those that its bounds, or its location and scale, depend on.
pub(crate) fn coordinates<'a>(
    draft: &Draft<'a>,
    block: &Families,
    recentre: bool,
) -> Result<Coordinates<'a>, Diagnostic> {
    let mut coordinates = Coordinates::new(draft.model, draft.count(block));
    let (counts, mut pending): (Vec<&Plate>, Vec<&Plate>) = block
        .iter()
        .flat_map(|family| &draft.priors[family])
        .partition(|plate| draft.is_discrete(plate.family));
    counts.into_iter().for_each(|plate| coordinates.add_counts(plate));
    let bounded_by = |plate: &Plate| {
        element_bounds(plate, draft.range(plate.family))
            .map(|(lower, upper)| families_in(&[lower, upper]))
            .unwrap_or_default()
    };
    let scaling = |plate: &Plate| {
        (recentre && !spread_parents(plate).is_disjoint(block)).then_some(())?;
        Scaling::of(plate)
            .filter(|scaling| scaling.parents(plate).iter().all(|parent| draft.priors.contains_key(parent)))
    };
    while !pending.is_empty() {
        let waiting: Families = pending.iter().map(|plate| plate.family).collect();
        let is_bounded = |plate: &Plate| !bounded_by(plate).is_disjoint(&waiting);
        let (ready, rest): (Vec<&Plate>, Vec<&Plate>) = pending.iter().partition(|plate| {
            !is_bounded(plate)
                && scaling(plate).is_none_or(|scaling| scaling.parents(plate).is_disjoint(&waiting))
        });
        for plate in &ready {
            match scaling(plate) {
                Some(scaling) => coordinates.add_scaled(plate, &scaling),
                None => coordinates.add(plate),
            }
        }
        pending = rest;
        if ready.is_empty() {
            // Families that depend on each other, as ordered cut points do, go an element at a time.
            let plates: Vec<Plate> = pending.drain(..).cloned().collect();
            let order = order(draft.model, &plates)?;
            let pieces = plates.iter().enumerate().flat_map(|(position, plate)| {
                plate.split_by(|row| if is_bounded(plate) { order.level(position, row) } else { 0 })
            });
            let mut pieces: Vec<(u32, Plate)> = pieces.collect();
            pieces.sort_by_key(|(level, plate)| (is_bounded(plate), *level));
            pieces.iter().for_each(|(_, plate)| coordinates.add(plate));
        }
    }
    Ok(coordinates)
}

/// The sum of the factors that touch `touched`, each in the given `form`, in the coordinates of `moving`.
pub(crate) fn ln_density_in(
    draft: &Draft,
    coordinates: &Coordinates,
    touched: &Families,
    moving: &Families,
    form: impl Fn(Expr) -> Expr,
) -> Expr {
    let factors = draft.touching(touched);
    let densities: Vec<Expr> = factors.iter().map(|factor| form(factor.ln_density_inside(moving))).collect();
    coordinates
        .apply(&densities)
        .iter()
        .zip(factors)
        .map(|(density, factor)| density.total(factor.rows))
        .sum()
}

pub(super) fn claim_block(
    draft: &mut Draft,
    block: &Families,
    method: Method,
    differentiate: bool,
) -> Result<(), Diagnostic> {
    let coordinates = coordinates(draft, block, differentiate)?;
    let mut ln_densities = vec![ln_density_in(draft, &coordinates, block, block, identity)];
    let hasty = |ln_density: Expr| hasty(&ln_density, block);
    let differs =
        |factor: &&Factor| factor.plate.is_none() && hasty(factor.ln_density.clone()) != factor.ln_density;
    if draft.touching(block).iter().any(differs) {
        ln_densities.insert(0, ln_density_in(draft, &coordinates, block, block, hasty));
    }
    let (alone, recentred) = (draft.neighbours(block).is_empty(), !coordinates.effects.is_empty());
    let slots = block.iter().flat_map(|&family| draft.slots(family)).collect();
    // The density of a hierarchy can grow without bound as its members close in, so its mode is no guide.
    let is_hierarchy = |&family: &u32| {
        draft.slots(family).len() > 1
            && draft.priors[&family].iter().any(|plate| !spread_parents(plate).is_disjoint(block))
    };
    let update =
        Smooth::new(Density::new(coordinates, &ln_densities, differentiate, None), method, alone, slots)
            .hierarchical(recentred || block.iter().any(is_hierarchy));
    let (sampler, why) = match (method, differentiate) {
        (Method::Nuts, _) => ("nuts", "it was asked for"),
        (Method::Hmc, _) => ("hmc", "it was asked for"),
        (Method::Auto, true) => (
            "nuts, hmc or independence",
            "their density is smooth; warm-up picks the cheapest move that suits its shape",
        ),
        (Method::Auto, false) => {
            ("independence or slice", "they are few, and move together without gradients")
        }
    };
    draft.explain(
        block,
        sampler,
        format!("{why}{}", if recentred { ", and chooses how far to centre each effect" } else { "" }),
    );
    let warmup = update.recommended_warmup();
    draft.claim(block, vec![update], warmup);
    Ok(())
}

pub(super) fn move_together(draft: &mut Draft) -> Result<(), Diagnostic> {
    let requested = |draft: &Draft, sampler| -> Families {
        draft
            .open
            .iter()
            .copied()
            .filter(|&family| draft.requested(family) == sampler && !draft.is_discrete(family))
            .collect()
    };
    for (sampler, method) in [(Sampler::Nuts, Method::Nuts), (Sampler::Hmc, Method::Hmc)] {
        for block in draft.components(&requested(draft, sampler)) {
            claim_block(draft, &block, method, true)?;
        }
    }
    for part in draft.components(&requested(draft, Sampler::Auto)) {
        let smooth: Families = part.iter().copied().filter(|&family| draft.is_smooth(family)).collect();
        if smooth != part
            && (2..=MOST_WITHOUT_GRADIENT).contains(&draft.count(&part))
            && draft.neighbours(&part).is_empty()
        {
            claim_block(draft, &part, Method::Auto, false)?;
            continue;
        }
        draft.decline(
            &(&part - &smooth),
            "the density jumps or meets a wall in them, so gradients would mislead",
        );
        for block in draft.components(&smooth) {
            let is_one_batch = |&family: &u32| {
                draft.is_elementwise(family)
                    && batches(&draft.factors, family, &draft.slots(family)).len() == 1
            };
            let is_lone_scalar = draft.count(&block) == 1 && draft.neighbours(&block).is_empty();
            if block.len() == 1 && block.iter().all(is_one_batch) && !is_lone_scalar {
                draft.decline(&block, "each is independent of the others given the rest");
            } else {
                claim_block(draft, &block, Method::Auto, true)?;
            }
        }
    }
    Ok(())
}
