//! The updates that suit any unknown: enumeration, slice sampling and Metropolis, a batch at a time.

use kusari_builtins::Support;
use kusari_model::Plate;
use kusari_smooth::Method;
use kusari_syntax::Diagnostic;

use super::discrete::values_in;
use super::smooth::claim_block;
use crate::Sampler;
use crate::draft::{Draft, Families};
use crate::structure::colouring::batches;
use crate::update::conditional::{Conditional, Scale};
use crate::update::counts::Counts;
use crate::update::enumeration::Enumeration;
use crate::update::metropolis::Metropolis;
use crate::update::slice::Slice;

/// Categories have no order for a slice to use, so far more of them are enumerated than of counts.
pub(super) const MOST_COUNTS: f64 = 16.0;
const MOST_CATEGORIES: f64 = 4096.0;
/// A batch of counts this large mostly takes a random walk.
const WIDE: usize = 8;
const WARMUP: usize = 1000;

/// Whether a discrete node picks from a list, so that its neighbouring values have nothing in common.
pub(super) fn is_category(plate: &Plate) -> bool {
    plate.law.args.iter().any(|arg| !arg.is_scalar()) && plate.value.is_scalar()
}

/// The values to choose among, for a distribution on a few fixed points.
fn listed_values(draft: &Draft, family: u32) -> Option<Vec<f64>> {
    let mut values = Vec::new();
    for plate in &draft.priors[&family] {
        let Support::OneOf(options) = plate.law.support() else { return None };
        values.extend(options.iter().filter_map(|option| option.known()).flatten());
    }
    values.sort_by(f64::total_cmp);
    values.dedup();
    Some(values)
}

fn claim(draft: &mut Draft, family: u32) {
    let (families, requested, discrete) =
        (Families::from([family]), draft.requested(family), draft.is_discrete(family));
    let on_own_scale = discrete || (requested == Sampler::Metropolis && draft.options.step.is_some());
    let (priors, scale) = (&draft.priors[&family], if on_own_scale { Scale::Own } else { Scale::Free });
    let density = |factor: usize| draft.factors[factor].ln_density.clone();
    let batches = batches(&draft.factors, family, &draft.slots(family));
    let conditionals: Vec<Conditional> =
        batches.iter().map(|batch| Conditional::new(draft.model, priors, batch, scale, density)).collect();
    let is_category = priors.iter().all(is_category);
    let named = matches!(requested, Sampler::Metropolis | Sampler::Slice);
    let few = || {
        values_in(draft.range(family), if is_category { MOST_CATEGORIES } else { MOST_COUNTS })
            .filter(|_| !named)
    };
    let why = |reason: &'static str| if named { "it was asked for" } else { reason };
    if let Some(values) = listed_values(draft, family).or_else(few) {
        draft.explain(&families, "gibbs", "each has few values, which are all weighed");
        draft.claim(
            &families,
            conditionals
                .into_iter()
                .map(|batch| Enumeration::new(batch, values.clone(), requested != Sampler::Auto))
                .collect(),
            WARMUP,
        );
    } else if requested == Sampler::Metropolis {
        let step = draft.options.step;
        draft.explain(&families, "metropolis", why(""));
        draft.claim(
            &families,
            conditionals.into_iter().map(|batch| Metropolis::new(batch, discrete, step)).collect(),
            WARMUP,
        );
    } else if discrete && requested == Sampler::Auto && conditionals.iter().any(|batch| batch.sites() >= WIDE)
    {
        draft.explain(
            &families,
            "metropolis",
            "they are many counts, and a slice step would wait for the slowest",
        );
        draft.claim(&families, conditionals.into_iter().map(Counts::new).collect(), WARMUP);
    } else {
        draft.explain(&families, "slice", why("a slice step needs nothing but the density"));
        draft.claim(
            &families,
            conditionals.into_iter().map(|batch| Slice::new(batch, discrete)).collect(),
            WARMUP,
        );
    }
}

pub(super) fn move_singly(draft: &mut Draft) -> Result<(), Diagnostic> {
    for family in draft.open.clone() {
        if draft.is_elementwise(family) {
            claim(draft, family);
        } else {
            // The elements of a simplex or a covariance matrix cannot move alone.
            let differentiate =
                draft.is_smooth(family) && matches!(draft.requested(family), Sampler::Auto | Sampler::Gibbs);
            claim_block(draft, &Families::from([family]), Method::Auto, differentiate)?;
        }
    }
    Ok(())
}
