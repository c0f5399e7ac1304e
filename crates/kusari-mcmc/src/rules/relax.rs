//! Latent counts that cannot be summed out, such as the sizes of a population over time, move one at a time.
//! Where they are large they are nearly continuous, and a second move takes them along gradients with the rest.

use std::convert::identity;

use kusari_builtins::Support;
use kusari_model::Plate;
use kusari_syntax::Diagnostic;

use super::discrete::values_in;
use super::single_site::{MOST_COUNTS, is_category};
use super::smooth::{coordinates, ln_density_in};
use crate::draft::{Draft, Families};
use crate::update::smooth::Relaxed;

/// The error of rounding grows with the root of their number, so more would have to be huge.
const MOST_RELAXED: usize = 2000;

pub(super) fn relax_counts(draft: &mut Draft) -> Result<(), Diagnostic> {
    for part in draft.parts() {
        let (counts, continuous): (Families, Families) =
            part.iter().partition(|&&family| draft.is_discrete(family));
        let is_count = |&family: &u32| {
            let is_ordered =
                |plate: &Plate| matches!(plate.law.support(), Support::Integer { .. }) && !is_category(plate);
            values_in(draft.range(family), MOST_COUNTS).is_none()
                && draft.priors[&family].iter().all(is_ordered)
        };
        if !(1..=MOST_RELAXED).contains(&draft.count(&counts))
            || draft.count(&part) == 1
            || !counts.iter().all(is_count)
            || !continuous.is_disjoint(&draft.rough)
            || !part.iter().all(|family| draft.open.contains(family) && draft.is_auto(*family))
        {
            continue;
        }
        let coordinates = coordinates(draft, &part, true)?;
        let ln_density = ln_density_in(draft, &coordinates, &part, &continuous, identity);
        let why = "if warm-up finds the counts large enough, all also move together along gradients";
        draft.explain(&part, "nuts or hmc", why);
        draft.stand_in(&part, Relaxed::new(coordinates, ln_density));
    }
    Ok(())
}
