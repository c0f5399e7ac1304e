//! The plots of one scalar of a run.

use std::collections::{BTreeMap, BTreeSet};

use kusari_draws::{
    Destination, Draws, Group, Kind, Layout, Metadata, Run, RunSpec, ScalarSummary, Store, Variable,
    autocorrelation, summarise,
};
use kusari_math::Rng;
use serde::Serialize;

use super::shapes::{Line, Sorted, rounded};
use crate::{Error, Result};

/// Chains past this many are not drawn, since no more colours can be told apart.
pub const MAX_CHAINS: usize = 8;
const LAGS: usize = 40;
const RANK_BINS: usize = 20;
const SCATTERED: usize = 1000;
const SCATTERED_DIVERGENT: usize = 200;

/// Everything that is drawn of one scalar. Lists hold one entry for each chain that is drawn.
#[derive(Clone, Debug, Serialize)]
pub struct ScalarPlots {
    /// Whether it takes whole numbers only.
    pub discrete: bool,
    /// The draws in order.
    pub traces: Vec<Line>,
    /// Their distribution.
    pub densities: Vec<Line>,
    /// Counts of the chain's ranks among all draws, as multiples of what perfect mixing would give.
    pub ranks: Vec<Vec<f64>>,
    /// The autocorrelation by lag.
    pub autocorrelations: Vec<Line>,
    /// Evenly spaced draws. They are the same for every scalar, so any two make a pair plot.
    pub scattered: Vec<f64>,
    /// Draws that diverged, likewise.
    pub divergent: Vec<f64>,
}

/// A scalar of a run that is still going.
#[derive(Clone, Debug, Serialize)]
pub struct Glimpse {
    /// The name to show.
    pub name: String,
    /// The draws so far, by chain.
    pub traces: Vec<Line>,
    /// Their figures.
    pub summary: ScalarSummary,
}

/// Makes the plots of a run's scalars, which are numbered from 0 in the order of its summary.
pub struct Plotter {
    posterior: Draws,
    divergent: Vec<usize>,
}

impl Plotter {
    /// It is an error if some chain has no draws.
    pub fn new(run: &Run) -> Result<Self> {
        let posterior = run.posterior();
        if posterior.per_chain() == 0 {
            return Err(kusari_draws::Error::NoDraws.into());
        }
        let flags = run.group(Group::SampleStats).map(|stats| stats.scalar("diverging")).transpose()?;
        let flags = flags.flatten().unwrap_or_default();
        let all: Vec<usize> = (0..flags.len()).filter(|&draw| flags[draw] != 0.0).collect();
        let divergent = spaced(all.len(), SCATTERED_DIVERGENT).map(|position| all[position]).collect();
        Ok(Self { posterior, divergent })
    }

    /// The plots of one scalar.
    pub fn plots(&self, scalar: usize) -> Result<ScalarPlots> {
        let (variable, _, draws) = self.read(scalar)?;
        Ok(self.draw(variable, &draws))
    }

    /// The plots of several scalars, which are read together.
    pub fn plots_of(&self, scalars: BTreeSet<usize>) -> Result<BTreeMap<usize, ScalarPlots>> {
        let (mut plots, chains) = (Vec::new(), 0..self.posterior.chains());
        self.posterior.for_each_column(
            scalars.iter().copied(),
            chains,
            |variable, _, draws| -> Result<()> {
                plots.push(self.draw(variable, draws));
                Ok(())
            },
        )?;
        Ok(scalars.into_iter().zip(plots).collect())
    }

    /// The trace and figures of one scalar, without the cost of summarising the others.
    pub fn glimpse(&self, scalar: usize) -> Result<Glimpse> {
        let (variable, stored, draws) = self.read(scalar)?;
        let layout = Layout::new(vec![Variable::new("x", &[]).with_kind(variable.kind())])?;
        let length = self.posterior.per_chain();
        let spec = RunSpec::new(Metadata::new(0, self.posterior.chains() as u32)?, layout, length);
        let (store, mut writers) = Store::create(&Destination::ROOMY, &spec)?;
        for (writer, chain) in writers.iter_mut().zip(draws.chunks(length)) {
            chain.iter().try_for_each(|&draw| writer.push(&[draw], &[]))?;
            writer.flush()?;
        }
        Ok(Glimpse {
            name: variable.scalar_label(stored).unwrap_or_else(|| variable.scalar_name(stored)),
            traces: self.traces(&draws),
            summary: summarise(&store.run().posterior(), 1)?.swap_remove(0),
        })
    }

    /// Up to `most` scalars in order, taking the first of every variable before the second of any.
    pub fn representatives(&self, most: usize) -> Vec<usize> {
        let scalars = self.posterior.layout().scalars().enumerate();
        let mut early: Vec<_> = scalars
            .map(|(scalar, (_, stored))| (stored, scalar))
            .filter(|&(stored, _)| stored < most)
            .collect();
        early.sort_unstable();
        let mut chosen: Vec<usize> = early.into_iter().take(most).map(|(_, scalar)| scalar).collect();
        chosen.sort_unstable();
        chosen
    }

    fn draw(&self, variable: &Variable, draws: &[f64]) -> ScalarPlots {
        let (discrete, window) = (variable.kind() != Kind::Continuous, Sorted::new(draws).window());
        let chains = || self.chains(draws);
        ScalarPlots {
            discrete,
            traces: self.traces(draws),
            densities: chains().map(|chain| Line::density(chain, window, discrete)).collect(),
            ranks: rank_counts(draws, self.posterior.per_chain()),
            autocorrelations: chains().map(|chain| Line::indexed(autocorrelation(chain, LAGS))).collect(),
            scattered: rounded(spaced(draws.len(), SCATTERED).map(|draw| draws[draw]).collect()),
            divergent: rounded(self.divergent.iter().map(|&draw| draws[draw]).collect()),
        }
    }

    fn read(&self, scalar: usize) -> Result<(&Variable, usize, Vec<f64>)> {
        let mut stored = scalar;
        for (position, variable) in self.posterior.layout().variables().iter().enumerate() {
            if stored < variable.width() {
                return Ok((variable, stored, self.posterior.columns(position, stored..stored + 1)?));
            }
            stored -= variable.width();
        }
        Err(Error::usage(format!("the run has no scalar number {scalar}")))
    }

    fn chains<'a>(&self, draws: &'a [f64]) -> impl Iterator<Item = &'a [f64]> + use<'a> {
        draws.chunks(self.posterior.per_chain()).take(MAX_CHAINS)
    }

    fn traces(&self, draws: &[f64]) -> Vec<Line> {
        self.chains(draws).map(|chain| Line::trace(chain, 1)).collect()
    }
}

/// Up to `most` evenly spaced positions below `count`.
pub(super) fn spaced(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let taken = count.min(most);
    (0..taken).map(move |position| position * count / taken)
}

fn rank_counts(draws: &[f64], per_chain: usize) -> Vec<Vec<f64>> {
    // Ties are broken at random, or a discrete scalar would look badly mixed.
    let mut rng = Rng::new(0);
    let mut order: Vec<(f64, u32, u32)> = (draws.iter().enumerate())
        .map(|(draw, &value)| (value, rng.next_u64() as u32, (draw / per_chain) as u32))
        .collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut counts = vec![vec![0.0; RANK_BINS]; (draws.len() / per_chain).min(MAX_CHAINS)];
    for (rank, &(.., chain)) in order.iter().enumerate() {
        if let Some(bins) = counts.get_mut(chain as usize) {
            bins[rank * RANK_BINS / draws.len()] += RANK_BINS as f64 / per_chain as f64;
        }
    }
    counts.into_iter().map(rounded).collect()
}
