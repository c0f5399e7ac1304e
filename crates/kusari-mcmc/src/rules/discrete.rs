//! Sums out discrete unknowns with few values, which leaves a smooth density in the rest.

use kusari_expr::{Expr, Range};
use kusari_model::Plate;
use kusari_syntax::Diagnostic;

use crate::draft::{Draft, Factor, Families, element_bounds, families_in};
use crate::structure::elimination::eliminate;
use crate::structure::tables::{
    Domains, MOST_ENTRIES, Table, possible_values, scope, sizes, with_fixed_values,
};
use crate::structure::tally::tally_tables;
use crate::update::fill::Redraw;

/// The values of one unknown are the bits of a `u64`.
const MOST_VALUES: f64 = 64.0;
/// Table entries per factor row beyond which a sweep is cheaper than the sum, and an allowance for small models.
const ENTRIES_PER_ROW: usize = 160;
const ENTRIES_ALLOWED: usize = 20_000;
/// A sweep tries the values of each unknown in turn, and a sum tries all their combinations.
const SWEEPS_PER_SUM: f64 = 10.0;

/// Every whole number in a range, if there are at most `most`.
pub(super) fn values_in(range: Range, most: f64) -> Option<Vec<f64>> {
    (range.integer && range.hi - range.lo < most)
        .then(|| (0..=(range.hi - range.lo) as usize).map(|step| range.lo + step as f64).collect())
}

/// Whether unknowns beside `families` would suffer from a marginal density, in which all rows read them all.
pub(super) fn hinders_neighbours(
    draft: &Draft,
    families: &Families,
    switches_follow: bool,
) -> Option<String> {
    let neighbours = draft.neighbours(families);
    if let Some(&claimed) = neighbours.iter().find(|family| !draft.open.contains(family)) {
        return Some(format!("`{}` is drawn given them", draft.name(claimed)));
    }
    let follows = |family: u32| switches_follow && values_in(draft.range(family), MOST_VALUES).is_some();
    let moves_singly = |&&family: &&u32| {
        !((draft.is_smooth(family) || follows(family)) && draft.is_auto(family))
            && draft.slots(family).len() > 16
    };
    if let Some(&family) = neighbours.iter().find(moves_singly) {
        return Some(format!("the elements of `{}` move one at a time beside them", draft.name(family)));
    }
    let bounded = |plate: &&Plate| {
        let bounds = element_bounds(plate, draft.range(plate.family));
        bounds.is_some_and(|(lower, upper)| {
            !draft.is_discrete(plate.family) && !families_in(&[lower, upper]).is_disjoint(families)
        })
    };
    let plate = neighbours.iter().flat_map(|family| &draft.priors[family]).find(bounded)?;
    Some(format!("the bounds of `{}` depend on them", draft.name(plate.family)))
}

fn tables(factors: &[Factor], families: &Families, domains: &Domains) -> Result<Vec<Table>, &'static str> {
    let table = |factor: &Factor| {
        let scope = scope(factor, families).ok_or("some node depends on a whole array of them")?;
        let sizes = sizes(&scope, domains).into_iter().map(|size| size as f64);
        let excess = sizes.clone().product::<f64>() - SWEEPS_PER_SUM * sizes.sum::<f64>();
        (excess * factor.rows as f64 <= MOST_ENTRIES as f64)
            .then(|| Table::new(factor, scope, domains))
            .flatten()
            .ok_or("some node depends on too many of them at once")
    };
    factors.iter().map(table).collect()
}

fn sum_out_group(draft: &mut Draft, families: &Families, domains: &mut Domains) -> Result<(), String> {
    if let Some(why) = hinders_neighbours(draft, families, false) {
        return Err(why);
    }
    let mut factors: Vec<Factor> = draft.touching(families).into_iter().cloned().collect();
    let budget = ENTRIES_ALLOWED + ENTRIES_PER_ROW * factors.iter().map(|factor| factor.rows).sum::<usize>();
    let (mut tallies, mut slots) = (Vec::new(), draft.model.slots());
    factors.retain(|factor| {
        tally_tables(factor, families, domains, &mut slots).map(|chain| tallies.extend(chain)).is_none()
    });
    let whole = tables(&factors, families, domains)?;
    let possible = possible_values(&whole, domains, slots);
    let only_value = |family: u32, slot: usize| {
        let values = &domains[&family];
        let bits = possible[slot] & (u64::MAX >> (64 - values.len()));
        // A running count reads every state, so none may be turned into data beside one.
        (bits.is_power_of_two() && tallies.is_empty()).then(|| values[bits.trailing_zeros() as usize])
    };
    let slots =
        families.iter().flat_map(|&family| draft.slots(family).into_iter().map(move |slot| (family, slot)));
    let fixed: Vec<(u32, f64)> =
        slots.filter_map(|(family, slot)| Some((slot, only_value(family, slot as usize)?))).collect();
    let mut reduced = match fixed.is_empty() {
        true => whole,
        false => {
            let pieces = factors
                .iter()
                .zip(&whole)
                .flat_map(|(factor, table)| with_fixed_values(factor, &table.scope, only_value));
            tables(&pieces.collect::<Vec<_>>(), families, domains)?
        }
    };
    reduced.extend(tallies);
    let elimination =
        eliminate(reduced, domains, budget).ok_or("they are too entangled to sum out cheaply")?;
    let entries: Vec<Expr> =
        elimination.removals.iter().flat_map(|removal| removal.entries.clone()).collect();
    draft.integrate(
        families,
        elimination.ln_sums.into_iter().map(|(ln_sum, rows)| Factor::derived(ln_sum, rows)).collect(),
    );
    draft.explain(
        families,
        "summed out",
        "they have few values and form independent units or chains; when needed they are redrawn jointly",
    );
    draft.complete_with(
        Redraw::new(&elimination.removals, domains, fixed),
        families.clone(),
        families_in(&entries),
    );
    Ok(())
}

pub(crate) fn sum_out(draft: &mut Draft) -> Result<(), Diagnostic> {
    let mut domains = Domains::default();
    for family in draft.open.clone() {
        match values_in(draft.range(family), MOST_VALUES) {
            _ if !(draft.range(family).integer && draft.is_auto(family)) => {}
            Some(values) => _ = domains.insert(family, values),
            None => draft.decline(&Families::from([family]), "they have too many possible values"),
        }
    }
    for families in draft.components(&domains.keys().copied().collect()) {
        if let Err(why) = sum_out_group(draft, &families, &mut domains) {
            draft.decline(&families, why);
        }
    }
    Ok(())
}
