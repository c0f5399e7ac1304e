//! A block of continuous unknowns in free coordinates, moved by a sampler for smooth densities.

mod forms;
mod recentre;
mod relaxed;

use kusari_expr::{Expr, Leaf, Machine, Output, Plane, Program, Range, gradient, hoist_repeated_rows};
use kusari_math::Rng;
use kusari_smooth::{Cost, Method, Sampler, Settings, Target};
use serde::{Deserialize, Serialize};

use self::forms::Forms;
pub(crate) use self::relaxed::Relaxed;
use super::gaussian::{Gaussian, Solution};
use super::store::Store;
use super::{Beginning, Tally, Update, decode, draw_by_ln_weight, encode};
use crate::state::State;
use crate::structure::centring::{CENTRING, Effects};
use crate::structure::coordinates::{Coordinates, pull_inside};

/// A Gaussian block that is integrated out of the density, and drawn when a draw is completed.
#[derive(Clone)]
pub(crate) struct Integrated {
    gaussian: Gaussian,
    /// The coordinates that `gaussian` was last solved at; empty if none.
    solved_at: Vec<f64>,
    /// The solution where the chain stands, kept so that a rejected proposal costs no second factorisation.
    kept: (Vec<f64>, Solution),
    /// Discrete unknowns that move with the block integrated out too: each slot and its values.
    discrete: Vec<(u32, Vec<f64>)>,
    /// Warm-up keeps out of where the solution is rounding error, whose noise would pass for a mode.
    is_wary: bool,
}

impl Integrated {
    pub fn new(gaussian: Gaussian, discrete: Vec<(u32, Vec<f64>)>) -> Self {
        let kept = (Vec::new(), gaussian.solution.clone());
        Self { kept, gaussian, solved_at: Vec::new(), discrete, is_wary: false }
    }

    fn swap(&mut self) {
        std::mem::swap(&mut self.solved_at, &mut self.kept.0);
        std::mem::swap(&mut self.gaussian.solution, &mut self.kept.1);
    }
}

/// The block's density and its maps to and from the state.
#[derive(Clone)]
pub(crate) struct Density {
    dim: usize,
    value: Forms,
    /// Writes the gradient, then the value.
    gradient: Option<Forms>,
    inverse: Machine,
    store: Store,
    effects: Vec<Effects>,
    /// Gives each independent effect's prior location and precision, in the place of its two weights.
    priors: Machine,
    /// The coordinates, then from `weights_from` the centring weights.
    input: Vec<f64>,
    weights_from: usize,
    results: Vec<f64>,
    integrated: Option<Integrated>,
}

impl Density {
    /// Each of `ln_densities` is the same function where it is finite, and the last is so everywhere. They are
    /// in the coordinates already, but lack the Jacobian.
    pub fn new(
        coordinates: Coordinates,
        ln_densities: &[Expr],
        differentiate: bool,
        integrated: Option<Integrated>,
    ) -> Self {
        let (dim, weights_from) = (coordinates.dim, coordinates.weights_from);
        let ln_jacobian = coordinates.total_ln_jacobian();
        let moves = |leaf: &Leaf| leaf.plane == Plane::Input && leaf.family != CENTRING;
        let varies = |leaf: &Leaf| integrated.is_some() || leaf.plane == Plane::Input;
        let totals =
            hoist_repeated_rows(&ln_densities.iter().map(|form| form + &ln_jacobian).collect::<Vec<_>>());
        let value = Forms::new(
            totals.iter().map(|total| Program::varying_in(vec![Output::at(0, total.clone())], varies)),
        );
        let with_slopes = |total: &Expr| {
            let slopes = gradient(total, moves)
                .into_iter()
                .map(|(leaf, value)| Output { value, positions: leaf.slots });
            Program::varying_in(slopes.chain([Output::at(dim, total.clone())]).collect(), varies)
        };
        let gradient = differentiate.then(|| Forms::new(totals.iter().map(with_slopes)));
        // Weights of zero make independent effects non-centred, which keeps the density bounded at the start.
        let input = vec![0.0; weights_from + coordinates.weights()];
        let mut priors = Vec::new();
        for Effects { coordinates, weights, prior } in &coordinates.effects {
            priors.extend(
                prior.iter().flat_map(|prior| Output::table(weights.start, coordinates.len(), prior)),
            );
        }
        Self {
            dim,
            value,
            gradient,
            priors: Program::new(priors).machine(),
            store: Store::new(&coordinates.columns),
            inverse: Program::new(coordinates.inverse).machine(),
            effects: coordinates.effects,
            input,
            weights_from,
            results: vec![0.0; dim + 1],
            integrated,
        }
    }

    fn prepare(&mut self, state: &State) {
        let planes = state.with_input(&self.input);
        self.value.prepare(&planes);
        self.gradient.iter_mut().for_each(|forms| forms.prepare(&planes));
    }

    fn read(&mut self, state: &State, x: &mut [f64]) {
        self.inverse.evaluate(&state.with_input(&self.input), x);
        pull_inside(x);
    }

    fn write(&mut self, state: &mut State, x: &[f64]) {
        self.input[..self.dim].copy_from_slice(x);
        self.store.write(state, &self.input);
    }
}

struct Bound<'a> {
    density: &'a mut Density,
    state: &'a mut State,
}

impl Target for Bound<'_> {
    fn dim(&self) -> usize {
        self.density.dim
    }

    fn ln_density(&mut self, x: &[f64]) -> f64 {
        let Density { input, value, integrated, .. } = &mut *self.density;
        input[..x.len()].copy_from_slice(x);
        let mut correction = 0.0;
        if let Some(Integrated { gaussian, solved_at, is_wary, .. }) = integrated {
            solved_at.clear();
            if !gaussian.solve(&self.state.with_input(input)) || (*is_wary && gaussian.is_singular()) {
                return f64::NEG_INFINITY;
            }
            solved_at.extend_from_slice(input);
            correction = gaussian.centre(self.state);
        }
        let mut ln_density = [0.0];
        value.run(&self.state.with_input(input), &mut ln_density);
        Some(ln_density[0] + correction).filter(|total| total.is_finite()).unwrap_or(f64::NEG_INFINITY)
    }

    fn ln_density_and_gradient(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        let Density { input, results, gradient: forms, .. } = &mut *self.density;
        input[..x.len()].copy_from_slice(x);
        forms
            .as_mut()
            .expect("the cost said that there is a gradient")
            .run(&self.state.with_input(input), results);
        gradient.copy_from_slice(&results[..x.len()]);
        Some(results[x.len()]).filter(|total| total.is_finite()).unwrap_or(f64::NEG_INFINITY)
    }

    fn cost(&self) -> Cost {
        let solving = self.density.integrated.as_ref().map_or(0.0, |integrated| integrated.gaussian.cost());
        Cost {
            density: self.density.value.cost() + solving,
            gradient: self.density.gradient.as_ref().map(Forms::cost),
        }
    }

    fn reparameterise(&mut self, x: &mut [f64], draws: &mut [f64]) -> bool {
        let tunable = !self.density.effects.is_empty() && self.density.gradient.is_some();
        if tunable {
            self.recentre(x, draws);
        }
        tunable
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Progress {
    sampler: Sampler,
    position: Vec<f64>,
}

#[derive(Clone)]
pub(crate) struct Smooth {
    density: Density,
    method: Method,
    /// No other update changes the density, so the position and what was computed there stay good.
    alone: bool,
    hierarchical: bool,
    slots: Vec<u32>,
    progress: Option<Progress>,
    prepared: bool,
}

impl Smooth {
    pub fn new(density: Density, method: Method, alone: bool, slots: Vec<u32>) -> Self {
        Self { density, method, alone, hierarchical: false, slots, progress: None, prepared: false }
    }

    /// Says whether the block's mode may be far from typical.
    pub fn hierarchical(self, hierarchical: bool) -> Self {
        Self { hierarchical, ..self }
    }

    pub fn recommended_warmup(&self) -> usize {
        // A field's anchor is a mean of draws, and too few of them would make it rough.
        let has_field = self.density.effects.iter().any(|effects| effects.prior.is_none());
        Sampler::recommended_warmup(self.density.dim, self.method) * if has_field { 3 } else { 1 }
    }

    fn move_discrete(&mut self, state: &mut State, rng: &mut Rng, position: &[f64]) {
        let Some(integrated) =
            self.density.integrated.as_mut().filter(|integrated| !integrated.discrete.is_empty())
        else {
            return;
        };
        let whole = Range::REAL.whole(true);
        for (slot, values) in integrated.discrete.clone() {
            let current = state.values()[slot as usize];
            let mut weigh = |&value: &f64| {
                state.set(slot, value, whole);
                Bound { density: &mut self.density, state }.ln_density(position)
            };
            let mut ln_weights: Vec<f64> = values.iter().map(&mut weigh).collect();
            state.set(
                slot,
                draw_by_ln_weight(rng, &mut ln_weights).map_or(current, |choice| values[choice]),
                whole,
            );
        }
        for integrated in &mut self.density.integrated.iter_mut() {
            integrated.solved_at.clear();
            integrated.kept.0.clear();
        }
    }
}

impl Update for Smooth {
    fn begin(&mut self, Beginning { state, warmup, inits }: &Beginning) {
        let given = inits.is_some_and(|inits| self.slots.iter().any(|&slot| !inits[slot as usize].is_nan()));
        let hierarchical = self.hierarchical;
        let settings = Settings {
            method: self.method,
            warmup: *warmup,
            seek_mode: !given,
            alone: self.alone,
            hierarchical,
        };
        let mut position = vec![0.0; self.density.dim];
        self.density.read(state, &mut position);
        self.progress = Some(Progress { sampler: Sampler::new(position.len(), settings), position });
    }

    fn sweep(&mut self, state: &mut State, rng: &mut Rng, tuning: bool) -> Tally {
        let mut progress = self.progress.take().expect("a chain begins or is restored before it sweeps");
        let Progress { sampler, position } = &mut progress;
        let mut tally = Tally::EXACT;
        if !self.alone && self.density.integrated.is_none() {
            self.density.read(state, position);
        }
        if !(self.alone && std::mem::replace(&mut self.prepared, true)) {
            self.density.prepare(state);
        }
        self.density.integrated.iter_mut().for_each(|block| block.is_wary = tuning);
        self.move_discrete(state, rng, position);
        if !position.is_empty() {
            let step = sampler.step(&mut Bound { density: &mut self.density, state }, position, rng);
            // Where the chain can reach the end of the arithmetic, that and not the model bounds the posterior.
            let is_singular =
                |block: &Integrated| block.solved_at.starts_with(position) && block.gaussian.is_singular();
            let diverged =
                step.diverged || (step.moved && self.density.integrated.as_ref().is_some_and(is_singular));
            tally = Tally { proposed: 1.0, accepted: step.acceptance, divergences: diverged.into() };
        }
        self.density.write(state, position);
        self.progress = Some(progress);
        tally
    }

    fn complete(&mut self, state: &mut State, rng: &mut Rng) {
        let Density { integrated: Some(integrated), input, .. } = &mut self.density else { return };
        if !input.is_empty() && integrated.kept.0 == *input {
            integrated.swap();
        } else if input.is_empty() || integrated.solved_at != *input {
            integrated.gaussian.solve(&state.with_input(input));
            integrated.solved_at.clone_from(input);
        }
        integrated.gaussian.draw(state, rng);
        integrated.swap();
    }

    fn may_rest(&self) -> bool {
        true
    }

    fn name(&self) -> Option<&'static str> {
        self.progress
            .as_ref()
            .filter(|progress| !progress.position.is_empty())
            .map(|progress| progress.sampler.name())
    }

    fn save(&self) -> Vec<u8> {
        encode(&(&self.progress, &self.density.input))
    }

    fn restore(&mut self, saved: &[u8]) -> Option<()> {
        let (progress, input): (Option<Progress>, Vec<f64>) = decode(saved)?;
        let fits =
            progress.as_ref()?.position.len() == self.density.dim && input.len() == self.density.input.len();
        fits.then(|| (self.progress, self.density.input) = (progress, input))
    }
}
