//! Observations that are strictly impossible, but whose meaning is plain and which JAGS accepts.

use kusari_builtins::{Support, function};
use kusari_expr::Expr;
use kusari_syntax::Diagnostic;

use super::eval::is_whole;
use crate::{Model, Plate};

pub(super) fn mend(model: &mut Model) {
    for position in 0..model.plates.len() {
        round_counts(&mut model.plates[position]);
        if let Some(row) = excuse_uncensored(&mut model.plates[position]) {
            let plate = &model.plates[position];
            let (name, family) = (model.node_name(plate, row), &model.families[plate.family as usize]);
            let warning = Diagnostic::warning(format!("`{name}` is 0, but the given value is above its cut"))
                .at(family.argument_spans[0], "such values are taken as exact, and their cuts are ignored")
                .help("where a value is not censored, give a cut that is at least as large");
            model.warnings.push(warning);
        }
    }
}

/// A count computed from a proportion, such as `0.07 * 100`, misses its whole number by rounding.
fn round_counts(plate: &mut Plate) {
    let is_inexact = |item: &Expr| {
        !item.range().integer
            && item.known().is_some_and(|values| values.iter().all(|&value| is_whole(value)))
    };
    if plate.value.items.iter().any(is_inexact)
        && matches!(plate.law.support(), Support::Integer { .. } | Support::Counts { .. })
    {
        plate
            .value
            .items
            .iter_mut()
            .filter(|item| is_inexact(item))
            .for_each(|item| *item = (&*item + 0.5).floor());
    }
}

/// WinBUGS gives an uncensored time a limit of 0, and data often keep that under `dinterval`. Returns the first
/// such row, having made all of them agree with their limits.
fn excuse_uncensored(plate: &mut Plate) -> Option<usize> {
    let censoring = Some(plate.law.distribution.about().name).filter(|&name| name == "dinterval")?;
    let (given, actual) = (plate.value.first(), function(censoring)?.apply(&plate.law.args).ok()?);
    let is_excused = given.is_zero() * actual.first().is_positive();
    let row = is_excused
        .known()
        .filter(|_| actual.first().is_known())?
        .iter()
        .position(|&excused| excused == 1.0)?;
    plate.value.items[0] = is_excused.select(actual.first(), given);
    Some(row)
}
