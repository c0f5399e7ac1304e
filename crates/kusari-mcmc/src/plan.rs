//! A model's updates, in the order in which a chain runs them.

use std::sync::Arc;

use kusari_model::Model;
use kusari_syntax::{Diagnostic, nearest_name};
use serde::Serialize;

use crate::draft::{Draft, Families};
use crate::start::Starter;
use crate::update::Update;
use crate::{Options, rules};

/// How one group of unknowns is updated, and why.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    pub targets: Vec<String>,
    pub sampler: String,
    /// The rule that chose it.
    pub rule: String,
    pub why: String,
    /// For a conjugate update, the derived conditional distribution.
    pub conditional: Option<String>,
    /// Each earlier rule that passed these unknowns over, with its reason.
    pub declined: Vec<(String, String)>,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub update: Box<dyn Update>,
    pub sweeps: bool,
    /// What the update fills in when it completes a draw, and what it needs for that.
    pub writes: Families,
    pub reads: Families,
    pub warmup: usize,
    /// The position of a step that may stand in for this one.
    pub stand_in: Option<usize>,
    pub explanation: usize,
}

impl Step {
    pub fn new(update: Box<dyn Update>) -> Self {
        Self {
            update,
            sweeps: false,
            writes: Families::new(),
            reads: Families::new(),
            warmup: 0,
            stand_in: None,
            explanation: 0,
        }
    }
}

/// Immutable, and shared by all chains.
pub struct Plan {
    pub(crate) model: Arc<Model>,
    pub(crate) steps: Vec<Step>,
    pub(crate) starter: Starter,
    pub(crate) explanations: Vec<Explanation>,
}

impl Plan {
    pub fn new(model: Arc<Model>, options: &Options) -> Result<Self, Diagnostic> {
        check_options(&model, options)?;
        let mut draft = Draft::new(&model, options);
        let starter = rules::apply(&mut draft)?;
        let Draft { steps, explanations, .. } = draft;
        Ok(Self { model, steps, starter, explanations })
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    pub fn explanations(&self) -> &[Explanation] {
        &self.explanations
    }

    /// Iterations that the slowest update needs to tune and settle.
    pub fn recommended_warmup(&self) -> usize {
        self.steps.iter().map(|step| step.warmup).max().unwrap_or(0)
    }

    /// The variables whose elements only swap labels, such as the input of a `sort`.
    pub fn label_switching(&self) -> impl Iterator<Item = &str> {
        let shuffled = self.explanations.iter().filter(|explanation| explanation.rule == rules::SHUFFLE);
        shuffled.flat_map(|explanation| &explanation.targets).map(String::as_str)
    }
}

fn check_options(model: &Model, options: &Options) -> Result<(), Diagnostic> {
    if options.step.is_some_and(|step| !(step > 0.0 && step.is_finite())) {
        return Err(Diagnostic::error("the Metropolis step must be a positive number"));
    }
    let unknown = model.families.iter().filter(|family| !family.slots.is_empty());
    let names: Vec<&str> = unknown.map(|family| model.variables[family.variable].name.as_str()).collect();
    let Some((name, _)) = options.overrides.iter().find(|(name, _)| !names.contains(&name.as_str())) else {
        return Ok(());
    };
    let fault =
        Diagnostic::error(format!("a sampler was named for `{name}`, which is not an unknown of the model"));
    Err(nearest_name(name, names)
        .into_iter()
        .fold(fault, |fault, near| fault.help(format!("did you mean `{near}`?"))))
}
