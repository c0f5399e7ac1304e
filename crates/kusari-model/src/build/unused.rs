//! Data that the model does not use.

use kusari_data::Dataset;
use kusari_syntax::{Diagnostic, ast};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::item::{Item, names};
use crate::{Model, Order, Variable};

/// Warns of data that the model never names or reaches.
pub(super) fn check(
    model: &Model,
    program: &ast::Program,
    data: &Dataset,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let items = Item::all(program);
    let mut used: FxHashSet<&str> = items.iter().map(Item::name).collect();
    let exprs = items.iter().flat_map(|item| item.structure().chain(item.right_side()));
    for expr in exprs.chain(program.declarations.iter().flat_map(|declaration| &declaration.dims)) {
        used.extend(names(expr));
    }
    let unused: Vec<&str> = data.iter().map(|(name, _)| name).filter(|name| !used.contains(name)).collect();
    let mut warnings = near_misses(model, &unused)?;
    if !unused.is_empty() {
        let names = unused.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
        warnings.push(Diagnostic::warning(format!("the model does not use {names} from the data")));
    }
    warnings.extend(unreached_data(model, data));
    Ok(warnings)
}

/// Unused data that are named almost as an unknown is. That is an error if no observation depends on the unknown,
/// which then looks like an outcome that lost its data. A hidden `N` beside a spare `n` is ordinary.
fn near_misses(model: &Model, unused: &[&str]) -> Result<Vec<Diagnostic>, Diagnostic> {
    let folded = |name: &str| name.replace(['.', '_'], "").to_lowercase();
    let by_folded: FxHashMap<String, &str> = unused.iter().map(|&name| (folded(name), name)).collect();
    let (mut informed, mut warnings) = (None, Vec::new());
    for family in model.families.iter().filter(|family| !model.variables[family.variable].in_data) {
        let name = &model.variables[family.variable].name;
        let Some(near) = by_folded.get(&folded(name)) else { continue };
        let is_informed =
            informed.get_or_insert_with(|| informed_variables(model)).contains(&family.variable);
        let message = format!("the data have `{near}`, but the model has `{name}`");
        let remark = match is_informed {
            true => Diagnostic::warning(message).at(family.span, format!("`{name}` is unobserved")),
            false => Diagnostic::error(message).at(family.span, format!("`{name}` would be left unobserved")),
        };
        let remark =
            remark.note("names must match exactly: letter case, `.` and `_` all count").help(format!(
                "rename one to match the other, or take `{near}` out of the data if it is something else"
            ));
        if !is_informed {
            return Err(remark);
        }
        warnings.push(remark);
    }
    warnings.dedup_by(|later, earlier| later.message == earlier.message);
    Ok(warnings)
}

/// The variables with an unknown that some observation depends on.
fn informed_variables(model: &Model) -> FxHashSet<usize> {
    let order = Order::new(&model.plates, model.slots()).expect("a built model has no cycle");
    let ancestors = order.ancestry(|plate| model.plates[plate].is_evidence());
    let informed = model.plates.iter().zip(ancestors).filter(|(_, rows)| rows.contains(&true));
    informed.map(|(plate, _)| model.families[plate.family as usize].variable).collect()
}

/// Warns of values after the last one that an observed variable's loop reaches.
fn unreached_data(model: &Model, data: &Dataset) -> Vec<Diagnostic> {
    let mut reaches: Vec<Option<(usize, u32)>> = vec![None; model.variables.len()];
    for plate in &model.plates {
        let reach = &mut reaches[model.families[plate.family as usize].variable];
        *reach = (*reach).max(Some((plate.corners[1].end(), plate.family)));
    }
    let warn = |(variable, reach): (&Variable, Option<(usize, u32)>)| {
        let (name, (reached, family)) = (&variable.name, reach?);
        let given = &data.get(name).filter(|_| variable.dims.len() == 1)?.values;
        given.get(reached..)?.iter().any(|value| !value.is_nan()).then(|| {
            let size = given.len();
            Diagnostic::warning(format!(
                "`{name}` has {size} values, but the model observes none after number {reached}"
            ))
            .at(model.families[family as usize].span, "")
            .help("check the bounds of the loop")
        })
    };
    model.variables.iter().zip(reaches).filter_map(warn).collect()
}
