//! The planner: an ordered list of rules. Each rewrites the density, claims unknowns, or says why it does not.

mod censoring;
pub(crate) mod conjugate;
mod counts;
pub(crate) mod discrete;
mod effects;
pub(crate) mod exact;
mod formula;
mod forward;
mod gaussian;
mod relax;
mod shuffle;
mod single_site;
pub(crate) mod smooth;
mod sums;

use kusari_syntax::Diagnostic;

pub(crate) use self::forward::order;
use crate::draft::Draft;
use crate::start::Starter;
use crate::structure::roughness::rough_families;

type Rule = (&'static str, fn(&mut Draft) -> Result<(), Diagnostic>);

pub(crate) const SHUFFLE: &str = "shuffle labels";

/// Rules that restate the model as plates that updates can move in.
const RESTATING: [Rule; 4] = [
    ("draw forward", forward::draw_forward),
    ("integrate censored values", censoring::integrate_censored),
    ("solve observed sums", sums::solve_sums),
    (SHUFFLE, shuffle::shuffle_sorted),
];

/// Rules that choose updates, fastest first. The last takes whatever is left.
const CHOOSING: [Rule; 9] = [
    ("Gaussian block", gaussian::with_few_others),
    ("sum out counts", counts::sum_out),
    ("sum out discrete states", discrete::sum_out),
    ("integrate conjugate effects", effects::integrate_effects),
    ("relax large counts", relax::relax_counts),
    ("Gaussian block", gaussian::within_a_sweep),
    ("conjugate update", conjugate::draw_conjugate),
    ("smooth block", smooth::move_together),
    ("single site", single_site::move_singly),
];

/// The names of the rules, in the order in which they run.
pub fn rule_names() -> impl Iterator<Item = &'static str> {
    RESTATING.iter().chain(&CHOOSING).map(|(name, _)| *name)
}

/// Runs every rule, and returns the search for a start on the density that they leave.
pub(crate) fn apply(draft: &mut Draft) -> Result<Starter, Diagnostic> {
    let run = |draft: &mut Draft, rules: &[Rule]| {
        rules.iter().try_for_each(|(name, rule)| {
            draft.rule = name;
            rule(draft)
        })
    };
    run(draft, &RESTATING)?;
    draft.rough = rough_families(&draft.factors);
    let stated = (draft.factors.clone(), draft.priors.clone());
    run(draft, &CHOOSING)?;
    Starter::new(draft.model, stated, (draft.factors.clone(), draft.priors.clone()))
}
