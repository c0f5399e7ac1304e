//! Which elements are continuous unknowns with room to move, and so are stuck if their draws are all equal.

use kusari_builtins::Support;
use kusari_expr::Expr;
use kusari_model::{Model, Plate, Reads};

/// For each variable, those elements in ascending order.
pub(super) fn elements(model: &Model) -> Vec<Vec<usize>> {
    let mut moves = vec![false; model.slots()];
    model.plates.iter().filter(|plate| plate.is_latent()).for_each(|plate| mark_free(plate, &mut moves));
    while model.plates.iter().filter(|plate| clear_solved(plate, &mut moves)).count() > 0 {}
    let mut elements = vec![Vec::new(); model.variables.len()];
    for family in &model.families {
        let slots = family.slots.clone().filter(|&slot| moves[slot]);
        elements[family.variable].extend(slots.map(|slot| model.element_of(slot)));
    }
    elements.iter_mut().for_each(|elements| elements.sort_unstable());
    elements
}

/// Marks the slots of a plate that its distribution leaves a continuum of values.
fn mark_free(plate: &Plate, moves: &mut [bool]) {
    let (support, unknowns): (_, Vec<_>) = (plate.law.support(), plate.unknowns().collect());
    for row in 0..plate.rows {
        let is_free = |item: usize| match &support {
            Support::Real { lower, upper } => {
                lower.known_at(row).is_none_or(|at| upper.known_at(row) != Some(at))
            }
            Support::PositiveDefinite => true,
            // An element that is part of a fixed total moves only if another can.
            Support::Simplex { present } | Support::SumZero { present } => {
                let is_present = |item: usize| present[item].known_at(row) != Some(0.0);
                is_present(item) && unknowns.iter().any(|&(other, _)| other != item && is_present(other))
            }
            Support::Integer { .. } | Support::Counts { .. } | Support::OneOf(_) | Support::Determined => {
                false
            }
        };
        unknowns.iter().for_each(|&(item, leaf)| moves[leaf.slots.at(row)] = is_free(item));
    }
}

/// Unmarks each slot that is the only one left to move in an observed sum, and says whether there was any.
fn clear_solved(plate: &Plate, moves: &mut [bool]) -> bool {
    let sums: Vec<(Vec<Expr>, Expr)> = plate.law.sums(&plate.value).unwrap_or_default();
    let mut cleared = false;
    for (addends, _) in sums.iter().filter(|(_, total)| total.is_known()) {
        let Reads { by_row, shared } = Reads::of(addends);
        for row in 0..plate.rows {
            let shared = shared.iter().flat_map(|leaf| leaf.slots.iter().map(|&slot| slot as usize));
            let mut moving =
                by_row.iter().map(|leaf| leaf.slots.at(row)).chain(shared).filter(|&slot| moves[slot]);
            if let (Some(only), None) = (moving.next(), moving.next()) {
                (moves[only], cleared) = (false, true);
            }
        }
    }
    cleared
}
