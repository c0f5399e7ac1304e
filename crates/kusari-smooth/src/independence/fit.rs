//! Fits a proposal to a target by rounds of importance sampling and expectation-maximisation.

use kusari_math::Rng;
use kusari_math::vector::{axpy, dot, scale};

use super::batch::{Batch, Tried};
use super::flanks;
use super::proposal::{Component, Proposal, normalise};
use crate::geometry::ellipsoid::Ellipsoid;
use crate::target::Density;

/// The degrees of freedom from which a lone component's are chosen.
const FREEDOMS: [f64; 5] = [4.0, 8.0, 16.0, 40.0, 150.0];
const MIXTURE_FREEDOM: f64 = 8.0;
/// The length of run over which tuning should repay itself.
const TYPICAL_DRAWS: f64 = 2500.0;
const MOST_ROUNDS: usize = 6;
const MOST_FOR_BULK: usize = 4;

/// The proposal reached from `start`, if enough draws vouch for it.
pub fn fit(density: &mut Density, start: &Ellipsoid, rng: &mut Rng) -> Option<Tried> {
    let dim = start.dim() as f64;
    let mut proposal = Proposal::defended(&[Component::new(1.0, start.clone(), 10.0 + 10.0 * dim)])?;
    let (mut count, mut has_held) = (100.0 + 2.0 * dim, false);
    for round in 1..=MOST_ROUNDS {
        let batch = Batch::draw(density, proposal.scouting()?, count as usize, rng)?;
        let (mut inefficiency, effective) = (batch.inefficiency(&proposal), batch.effective_size());
        // With a gradient to fall back on, a fit that is slow to take hold is not worth pursuing, unless what has
        // thrown it is a flank.
        let may_cover = start.dim() <= flanks::LARGEST_DIM;
        if density.has_gradient() && effective < (0.3 + 0.15 * dim) * f64::from(1 << round) {
            return (may_cover && has_held).then(|| flanks::cover(density, proposal, rng))?;
        }
        has_held |= effective > 0.3 * count;
        let vouched = batch.vouches_for(inefficiency);
        count = (2.2 * count).min(1200.0);
        if let Some(refitted) = refit(&batch, inefficiency) {
            // A fit flatters itself on its own draws, the more so the more parameters it has for each.
            let flattery = (refitted.fitted().len() * parameters(start.dim())) as f64 / effective;
            let hoped = 1.0 + (batch.inefficiency(&refitted) - 1.0) * (1.0 + flattery);
            if hoped < inefficiency || !vouched {
                (proposal, inefficiency) = (refitted, hoped.max(0.7 * inefficiency));
            }
        }
        let saving = 0.6 * TYPICAL_DRAWS * (1.0 - 1.35 / inefficiency);
        let is_last = round == MOST_ROUNDS || (vouched && saving < count);
        let is_irregular = inefficiency > 2.0 || proposal.fitted().len() > 1 || !vouched;
        if is_last && is_irregular && may_cover {
            return flanks::cover(density, proposal, rng);
        } else if is_last && vouched {
            return Some(Tried { proposal, inefficiency, ln_mass: batch.ln_mass });
        }
    }
    None
}

/// The number of parameters in a component.
fn parameters(dim: usize) -> usize {
    (dim + 1) * (dim + 2) / 2
}

fn refit(batch: &Batch, inefficiency: f64) -> Option<Proposal> {
    let proposal = &batch.source;
    let dim = proposal.dim();
    let weights = batch.tempered_weights(2.0 * dim as f64 + 6.0);

    let affordable = weights.iter().sum::<f64>() as usize / (4 * parameters(dim) + 5);
    let present = proposal.fitted().len();
    let wanted = if inefficiency > 1.5 { affordable.min(2 * present).min(MOST_FOR_BULK) } else { present };
    if wanted.max(present) == 1 {
        return refit_lone(batch, &weights);
    }
    let mut mixture = Proposal { components: proposal.fitted().to_vec() };
    if present < wanted {
        mixture = mixture.improved(&batch.points, &weights)?;
    }
    while mixture.components.len() < wanted {
        split_heaviest(&mut mixture, &batch.points, &weights);
    }
    for _ in 0..5 {
        mixture = mixture.improved(&batch.points, &weights)?;
    }
    Proposal::defended(&mixture.components)
}

/// Refits a single component, and chooses its tails.
fn refit_lone(batch: &Batch, weights: &[f64]) -> Option<Proposal> {
    let proposal = &batch.source;
    let old = &proposal.components[0];
    let dim = old.shape.dim();
    let mut z = vec![0.0; dim];
    let lone = Proposal { components: vec![Component::new(1.0, old.shape.clone(), old.freedom.min(30.0))] };
    let fit = |weights: &[f64]| Some(lone.improved(&batch.points, weights)?.components.pop()?.shape);

    // Fitting the draws as draws from the old component shows their sampling error, most of which the weighted
    // fit shares. The map that undoes the one is applied to the other.
    let own: Vec<f64> = batch.points.chunks(dim).map(|x| proposal.membership(x, &mut z).shares[0]).collect();
    let (sampled, weighted) = (fit(&own)?, fit(weights)?);
    let mut corrected = |x: &[f64]| {
        let mut point = vec![0.0; dim];
        sampled.whiten(x, &mut z);
        old.shape.place(&z, &mut point);
        point
    };
    let centre = corrected(&weighted.centre);
    let mut axes = Vec::with_capacity(dim * dim);
    for i in 0..dim {
        let mut tip = weighted.centre.clone();
        axpy(1.0, weighted.axis(i), &mut tip);
        axes.extend(corrected(&tip).iter().zip(&centre).map(|(tip, centre)| tip - centre));
    }
    let shape = Ellipsoid::spanning(centre, &axes)?;

    // What heavy tails guard against is seldom seen, so a tie goes to them.
    let judged = |&freedom: &f64| {
        let candidate = Proposal::defended(&[Component::new(1.0, shape.clone(), freedom)])?;
        Some(((batch.inefficiency(&candidate) - 1.0) * freedom.powf(0.15), candidate))
    };
    FREEDOMS.iter().filter_map(judged).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, proposal)| proposal)
}

/// Replaces the heaviest component by two, set apart in the direction in which its draws are most skewed.
fn split_heaviest(mixture: &mut Proposal, points: &[f64], weights: &[f64]) {
    mixture.components.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let Component { weight, shape, .. } = mixture.components[0].clone();
    let (mut z, mut skew) = (vec![0.0; shape.dim()], vec![1e-9; shape.dim()]);
    for (x, weight) in points.chunks(shape.dim()).zip(weights) {
        let share = mixture.membership(x, &mut z).shares[0];
        shape.whiten(x, &mut z);
        axpy(weight * share * (dot(&z, &z).min(30.0) - shape.dim() as f64), &z, &mut skew);
    }
    normalise(&mut skew);
    mixture.components.remove(0);
    for (offset, width) in [(0.7, 1.0), (-0.5, 0.75)] {
        let mut half = shape.clone();
        z.iter_mut().zip(&skew).for_each(|(z, skew)| *z = offset * skew);
        shape.place(&z, &mut half.centre);
        scale(f64::powf(width, 1.0 / shape.dim() as f64), &mut half.lower);
        mixture.components.push(Component::new(0.5 * weight, half, MIXTURE_FREEDOM));
    }
}
