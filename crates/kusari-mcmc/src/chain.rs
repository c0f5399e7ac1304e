//! One Markov chain.

use kusari_math::Rng;
use kusari_model::Family;
use kusari_syntax::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::state::State;
use crate::update::{Beginning, Tally, Update};
use crate::{Plan, Recorder};

/// The random streams of a chain. Each completion has its own, so what is monitored changes no draw.
const STARTING: u64 = 0;
const SWEEPING: u64 = 1;
const COMPLETING: u64 = 2;
/// An update with a stand-in still runs this often, and reaches whatever that cannot.
const SWEEPS_PER_TURN: u64 = 16;

#[derive(Clone, Copy, Debug)]
pub struct ChainSettings<'a> {
    pub seed: u64,
    /// Counted from 1. A chain's draws depend on the seed and this alone.
    pub number: u32,
    /// The first so many sweeps tune the updates.
    pub warmup: usize,
    /// Starting values by slot, NaN where none is given; see [`Model::initial_values`](kusari_model::Model::initial_values).
    pub inits: Option<&'a [f64]>,
}

/// What one group of updates has done since warm-up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UpdateReport {
    /// What really runs, which warm-up may have decided.
    pub sampler: String,
    pub targets: Vec<String>,
    pub acceptance: f64,
    pub divergences: u64,
}

/// All of a chain but its updates' tuning.
#[derive(Clone, Serialize, Deserialize)]
struct Progress {
    state: State,
    iteration: u64,
    warmup: u64,
    sweeping: Rng,
    completing: Vec<Rng>,
    tallies: Vec<Tally>,
}

#[derive(Clone)]
pub struct Chain {
    progress: Progress,
    updates: Vec<Box<dyn Update>>,
    /// The position of each update that runs in a sweep, and of any that may stand in for it.
    sweep_order: Vec<(usize, Option<usize>)>,
}

fn improper(plan: &Plan, targets: &[String]) -> Diagnostic {
    let is_target = |family: &&Family| targets.contains(&plan.model.variables[family.variable].name);
    let fault = Diagnostic::error(format!("the posterior of `{}` is improper", targets.join("`, `")))
        .note("the data say nothing about some combination of them, and neither do their flat priors")
        .help("give them proper priors, or take out a redundant term");
    plan.model.families.iter().filter(is_target).fold(fault, |fault, family| fault.at(family.span, ""))
}

impl Chain {
    /// Finds a starting point, or says which observation rules every point out.
    pub fn new(
        plan: &Plan,
        ChainSettings { seed, number, warmup, inits }: ChainSettings,
    ) -> Result<Self, Diagnostic> {
        let stream = |purpose| Rng::stream(seed, number, purpose);
        let progress = Progress {
            state: plan.starter.find(&plan.model, inits, &mut stream(STARTING))?,
            iteration: 0,
            warmup: warmup as u64,
            sweeping: stream(SWEEPING),
            completing: (0..plan.steps.len() as u64).map(|step| stream(COMPLETING + step)).collect(),
            tallies: vec![Tally::default(); plan.steps.len()],
        };
        let mut chain = Self::assemble(plan, progress);
        if let Some(step) =
            chain.updates.iter_mut().position(|update| update.is_improper(&chain.progress.state))
        {
            return Err(improper(plan, &plan.explanations[plan.steps[step].explanation].targets));
        }
        let beginning = Beginning { state: &chain.progress.state, warmup, inits };
        chain.updates.iter_mut().for_each(|update| update.begin(&beginning));
        Ok(chain)
    }

    fn assemble(plan: &Plan, progress: Progress) -> Self {
        let sweep_order = plan
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.sweeps)
            .map(|(position, step)| (position, step.stand_in))
            .collect();
        Self { progress, updates: plan.steps.iter().map(|step| step.update.clone()).collect(), sweep_order }
    }

    /// Sweeps done, warm-up included.
    pub fn iteration(&self) -> u64 {
        self.progress.iteration
    }

    pub fn is_warming_up(&self) -> bool {
        self.progress.iteration < self.progress.warmup
    }

    /// Runs the updates once, and tells whether a trajectory diverged.
    pub fn sweep(&mut self) -> bool {
        let tuning = self.is_warming_up();
        let Progress { state, sweeping, tallies, iteration, .. } = &mut self.progress;
        let mut diverged = false;
        let may_rest = !tuning && !iteration.is_multiple_of(SWEEPS_PER_TURN);
        for &(position, stand_in) in &self.sweep_order {
            if may_rest && stand_in.is_some_and(|other| self.updates[other].stands_in()) {
                continue;
            }
            let tally = self.updates[position].sweep(state, sweeping, tuning);
            diverged |= tally.divergences > 0;
            if !tuning {
                tallies[position] += tally;
            }
        }
        *iteration += 1;
        diverged
    }

    /// The first Metropolis proposal of the last sweep, and whether it was accepted. It is on the variable's
    /// own scale if the step is fixed.
    pub fn last_proposal(&self) -> Option<(f64, bool)> {
        self.updates.iter().find_map(|update| update.last_proposal())
    }

    /// Fills in what the monitors need and sweeps leave out, then writes the monitored values.
    pub fn record(&mut self, recorder: &mut Recorder, row: &mut [f64]) {
        let Progress { state, completing, .. } = &mut self.progress;
        for &position in &recorder.completions {
            self.updates[position].complete(state, &mut completing[position]);
        }
        recorder.machine.evaluate(&state.planes(), row);
        recorder.completions.iter().rev().for_each(|&position| self.updates[position].withdraw(state));
    }

    /// One report for each of the plan's explanations.
    pub fn reports(&self, plan: &Plan) -> Vec<UpdateReport> {
        let mut totals = vec![(Tally::default(), None); plan.explanations.len()];
        for ((step, update), tally) in plan.steps.iter().zip(&self.updates).zip(&self.progress.tallies) {
            let (total, name) = &mut totals[step.explanation];
            *total += *tally;
            *name = name.or(update.name());
        }
        let report =
            |(explanation, (tally, name)): (&crate::Explanation, (Tally, Option<&str>))| UpdateReport {
                sampler: name.unwrap_or(&explanation.sampler).into(),
                targets: explanation.targets.clone(),
                acceptance: if tally.proposed > 0.0 { tally.accepted / tally.proposed } else { 1.0 },
                divergences: tally.divergences,
            };
        plan.explanations.iter().zip(totals).map(report).collect()
    }

    /// The whole chain as bytes, from which [`Chain::restore`] goes on with identical draws.
    pub fn save(&self) -> Vec<u8> {
        let tunings: Vec<Vec<u8>> = self.updates.iter().map(|update| update.save()).collect();
        crate::update::encode(&(&self.progress, tunings))
    }

    /// `None` if the bytes are not a chain of this plan.
    pub fn restore(plan: &Plan, saved: &[u8]) -> Option<Self> {
        let (progress, tunings): (Progress, Vec<Vec<u8>>) = crate::update::decode(saved)?;
        let counts = [tunings.len(), progress.completing.len(), progress.tallies.len()];
        (progress.state.has_slots(plan.model.slots()) && counts == [plan.steps.len(); 3]).then_some(())?;
        let mut chain = Self::assemble(plan, progress);
        chain.updates.iter_mut().zip(tunings).try_for_each(|(update, tuning)| update.restore(&tuning))?;
        Some(chain)
    }
}
