//! Observations beside their replicates.

use std::num::NonZeroUsize;

use kusari_draws::{Draws, Group, Run, Variable};
use serde::Serialize;

use super::scalar::spaced;
use super::shapes::{Line, Sorted};
use crate::Result;

const MAX_VARIABLES: usize = 12;
const REPLICATES: usize = 40;
const INTERVALS: usize = 100;
/// Fewer observations have no distribution worth drawing.
const FEWEST_FOR_DENSITY: usize = 8;

/// A posterior predictive check of one observed variable.
#[derive(Clone, Debug, Serialize)]
pub struct PredictiveCheck {
    /// The variable.
    pub name: String,
    /// How many of its elements were observed and replicated.
    pub count: usize,
    /// The distribution of the observations, unless they are too few.
    pub observed: Option<Line>,
    /// The distributions of some replicated data sets.
    pub replicates: Vec<Line>,
    /// Evenly spaced observations.
    pub observations: Vec<PredictedObservation>,
}

/// One observation and its replicates.
#[derive(Clone, Debug, Serialize)]
pub struct PredictedObservation {
    /// Such as `y[3]`.
    pub name: String,
    /// What was observed.
    pub value: f64,
    /// The 2.5%, 25%, 50%, 75% and 97.5% quantiles of the replicates.
    pub quantiles: [f64; 5],
}

impl PredictiveCheck {
    /// A check for each variable that the run holds both as observed data and as replicates.
    pub fn all(run: &Run) -> Result<Vec<Self>> {
        let groups = run.group(Group::ObservedData).zip(run.group(Group::PosteriorPredictive));
        let Some((data, replicated)) = groups.filter(|(_, replicated)| replicated.per_chain() > 0) else {
            return Ok(Vec::new());
        };
        let every = NonZeroUsize::new(replicated.per_chain() * replicated.chains() / REPLICATES);
        let few = run.view(0, every.unwrap_or(NonZeroUsize::MIN)).group(Group::PosteriorPredictive);
        let few = few.as_ref().unwrap_or(&replicated);
        let mut checks = Vec::new();
        for (position, variable) in replicated.layout().variables().iter().enumerate().take(MAX_VARIABLES) {
            let observed = observed_elements(&data, variable)?;
            if !observed.is_empty() {
                checks.push(Self::new(&observed, &replicated, few, position)?);
            }
        }
        Ok(checks)
    }

    fn new(observed: &[(usize, f64)], replicated: &Draws, few: &Draws, position: usize) -> Result<Self> {
        let variables = replicated.layout().variables();
        let (variable, start) =
            (&variables[position], variables[..position].iter().map(Variable::width).sum::<usize>());
        let shown: Vec<_> = spaced(observed.len(), INTERVALS).map(|at| observed[at]).collect();
        let mut observations = Vec::new();
        let scalars = shown.iter().map(|(stored, _)| start + stored);
        replicated.for_each_column(scalars, 0..replicated.chains(), |_, stored, draws| -> Result<()> {
            let (sorted, (_, value)) = (Sorted::new(draws), shown[observations.len()]);
            let quantiles = [0.025, 0.25, 0.5, 0.75, 0.975].map(|probability| sorted.quantile(probability));
            observations.push(PredictedObservation { name: variable.scalar_name(stored), value, quantiles });
            Ok(())
        })?;

        let columns = few.columns(position, 0..variable.width())?;
        let draws = columns.len() / variable.width();
        let data_set = |draw| observed.iter().map(|(stored, _)| columns[stored * draws + draw]).collect();
        let data_sets: Vec<Vec<f64>> = spaced(draws, REPLICATES).map(data_set).collect();
        let values: Vec<f64> = observed.iter().map(|&(_, value)| value).collect();
        let bulk = Sorted::new(&data_sets.concat()).window();
        let window = values.iter().fold(bulk, |window, &value| window.including(value));
        let whole = values.iter().chain(data_sets.iter().flatten()).all(|value| value.fract() == 0.0);
        let density = |values: &Vec<f64>| {
            (values.len() >= FEWEST_FOR_DENSITY).then(|| Line::density(values, window, whole))
        };
        Ok(Self {
            name: variable.name().into(),
            count: observed.len(),
            observed: density(&values),
            replicates: data_sets.iter().filter_map(density).collect(),
            observations,
        })
    }
}

/// The place and the observed value of each stored element of `replicated` that has one.
fn observed_elements(data: &Draws, replicated: &Variable) -> Result<Vec<(usize, f64)>> {
    let mut variables = data.layout().variables().iter().enumerate();
    let same = |other: &Variable| other.name() == replicated.name() && other.dims() == replicated.dims();
    let Some((position, variable)) = variables.find(|(_, other)| same(other)) else { return Ok(Vec::new()) };
    let values = data.columns(position, 0..variable.width())?;
    let elements: Vec<usize> = (0..variable.width()).map(|stored| variable.element(stored)).collect();
    let observed = |stored| Some((stored, values[elements.binary_search(&replicated.element(stored)).ok()?]));
    Ok((0..replicated.width()).filter_map(observed).filter(|(_, value)| value.is_finite()).collect())
}
