//! Follows a target into the flanks that a fit to its bulk leaves thin, such as a funnel or the shoulder of a
//! second mode. Each new component stands where the draws so far show the worst cover, and its own draws lead
//! further out (incremental mixture importance sampling).

use kusari_math::Rng;

use super::batch::{Batch, Tried};
use super::proposal::{Component, MOST_COMPONENTS, Proposal};
use crate::geometry::ellipsoid::Ellipsoid;
use crate::mode::local_shape;
use crate::target::Density;

/// Past this dimension, uneven weights come from everywhere and not from a few flanks.
pub const LARGEST_DIM: usize = 12;
/// The ratios of target to proposal past which more scouts are sent, and a component is added.
const UNSUSPICIOUS: f64 = 2.0;
const COVERED: f64 = 4.0;
const FIRST_SCOUTS: usize = 400;
const MORE_SCOUTS: usize = 1000;
const MOST_ROUNDS: usize = 3;
const FREEDOM: f64 = 5.0;

/// A proposal that covers the flanks of `bulk` too, if enough draws vouch for it.
pub fn cover(density: &mut Density, bulk: Proposal, rng: &mut Rng) -> Option<Tried> {
    let mut batch = Batch::draw(density, bulk.scouting()?, FIRST_SCOUTS, rng)?;
    if batch.heaviest()?.1 > UNSUSPICIOUS {
        // Where one flank has shown, others may.
        for _ in 0..MOST_ROUNDS {
            batch.add_draws(density, &batch.source.clone(), MORE_SCOUTS, rng);
            if !add_components(density, &mut batch, rng) {
                break;
            }
        }
    }
    let has_flanks = batch.source.components.len() > bulk.components.len();
    let covering = refit(&batch, has_flanks)
        .filter(|new| has_flanks || batch.inefficiency(new) < batch.inefficiency(&bulk));
    let tried =
        |proposal| Tried { inefficiency: batch.inefficiency(&proposal), proposal, ln_mass: batch.ln_mass };
    Some(tried(covering.unwrap_or(bulk))).filter(|tried| batch.vouches_for(tried.inefficiency))
}

/// Returns whether any was needed and there is room for more.
fn add_components(density: &mut Density, batch: &mut Batch, rng: &mut Rng) -> bool {
    let before = batch.source.components.len();
    while batch.source.components.len() < MOST_COMPONENTS {
        let Some((point, _)) = batch.heaviest().filter(|(_, ratio)| *ratio > COVERED) else { break };
        let Some(shape) = Ellipsoid::from_metric(&local_shape(density, point)) else { break };
        let count = 60 + 20 * shape.dim();
        batch.extend(density, Component::new(1.0, shape, FREEDOM), count, rng);
    }
    (before + 1..MOST_COMPONENTS).contains(&batch.source.components.len())
}

fn refit(batch: &Batch, has_flanks: bool) -> Option<Proposal> {
    let weights = batch.tempered_weights(0.0);
    let mut mixture = Proposal { components: batch.source.fitted().to_vec() };
    for _ in 0..3 {
        mixture = mixture.improved(&batch.points, &weights)?;
    }
    // A small flank is seen by few draws, so it is given more than its share.
    for component in mixture.components.iter_mut().filter(|_| has_flanks) {
        component.weigh(component.weight.powf(-0.3));
    }
    Proposal::defended(&mixture.components)
}
