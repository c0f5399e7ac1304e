//! From monitors as users write them to the elements that are recorded.

mod moving;

use kusari_draws::{Kind, Layout};
use kusari_mcmc::{Monitor, Plan};
use kusari_model::Variable;
use kusari_syntax::ast::{Expr, ExprKind, Reference};
use kusari_syntax::{nearest_name, parse_expression};

use crate::{Error, ErrorKind, Model, Result, Source};

const DEVIANCE: &str = "deviance";
/// By default, a variable that is not a continuous unknown is recorded only up to this many elements.
const SMALL: usize = 100;

/// Splits a list such as `a,b[1,2]` at the commas that are outside brackets.
pub fn split_monitors(list: &str) -> Vec<String> {
    let mut depth = 0;
    let parts = list.split(|character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        character == ',' && depth <= 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).map(String::from).collect()
}

/// Ascending elements of the variable at a position in the model, or the deviance.
type Choice = (Option<usize>, Vec<usize>);

pub(crate) fn resolve(model: &Model, plan: &Plan, names: &[String]) -> Result<(Layout, Vec<Monitor>)> {
    let built = model.built();
    let choices = if names.is_empty() { by_default(built)? } else { by_name(built, names)? };
    let switching: Vec<&str> = plan.label_switching().collect();
    let moving = moving::elements(built);
    let describe = |(position, elements): Choice| {
        let Some(position) = position else {
            let monitor = Monitor::Expression { value: built.deviance(), rows: 1 };
            return (kusari_draws::Variable::new(DEVIANCE, &[]), monitor);
        };
        let variable = &built.variables[position];
        let mut stored = stored_form(variable, elements.clone())
            .with_moving(|stored| moving[position].binary_search(&elements[stored]).is_ok());
        if built.outputs(variable, &elements, 0).iter().all(|output| output.value.range().integer) {
            stored = stored.with_kind(Kind::Discrete);
        }
        if switching.contains(&variable.name.as_str()) {
            stored = stored.unjudged();
        }
        (stored, Monitor::Elements { variable: position, elements })
    };
    let (variables, monitors) = choices.into_iter().map(describe).unzip();
    Ok((Layout::new(variables)?, monitors))
}

/// Some ascending elements of a variable, with its shape and labels, as a store describes them.
pub(crate) fn stored_form(variable: &Variable, elements: Vec<usize>) -> kusari_draws::Variable {
    let dims = if variable.size() == 1 { &[] } else { variable.dims.as_slice() };
    let mut stored = kusari_draws::Variable::new(&variable.name, dims).with_elements(elements);
    for (dim, (labels, &extent)) in variable.labels.iter().zip(dims).enumerate() {
        if let Some(labels) = labels.as_ref().filter(|labels| labels.len() == extent) {
            stored = stored.with_labels(dim, labels.clone());
        }
    }
    stored
}

fn by_default(model: &kusari_model::Model) -> Result<Vec<Choice>> {
    let mut continuous = vec![false; model.variables.len()];
    for family in &model.families {
        continuous[family.variable] |= !family.slots.is_empty() && !family.range.integer;
    }
    let choose = |wanted: &dyn Fn(&Variable) -> bool, any_size: bool| -> Vec<Choice> {
        let nodes = model.variables.iter().enumerate().filter(|(_, variable)| wanted(variable));
        let choices = nodes.filter_map(|(position, variable)| {
            let shown = |&element: &usize| {
                if variable.in_data { variable.varies(element) } else { variable.is_defined(element) }
            };
            let most = if any_size || continuous[position] { usize::MAX } else { SMALL + 1 };
            let elements: Vec<usize> = (0..variable.size()).filter(shown).take(most).collect();
            (1..most).contains(&elements.len()).then_some((Some(position), elements))
        });
        choices.collect()
    };
    type Wanted = fn(&Variable) -> bool;
    let varies: Wanted = |variable| variable.known_values().is_none();
    // A model of nothing but long discrete arrays, or of constants, still has something to show.
    let attempts: [(Wanted, bool); 3] =
        [(varies, false), (varies, true), (|variable| !variable.in_data, true)];
    let found =
        attempts.into_iter().map(|(wanted, any_size)| choose(&wanted, any_size)).find(|all| !all.is_empty());
    found.ok_or_else(|| {
        fault("there is nothing to sample: the data give every variable of the model".into())
            .help("leave the unknowns out of the data; give starting values as inits")
    })
}

fn by_name(model: &kusari_model::Model, names: &[String]) -> Result<Vec<Choice>> {
    let mut choices: Vec<Choice> = Vec::new();
    for name in names {
        let (position, elements) = choose(model, name)?;
        match choices.iter_mut().find(|(known, _)| *known == position) {
            Some((_, known)) => known.extend(elements),
            None => choices.push((position, elements)),
        }
    }
    for (_, elements) in &mut choices {
        elements.sort_unstable();
        elements.dedup();
    }
    Ok(choices)
}

fn choose(model: &kusari_model::Model, text: &str) -> Result<Choice> {
    let refuse = |reason: String| fault(format!("cannot monitor `{text}`: {reason}"));
    let Ok(Expr { kind: ExprKind::Reference(Reference { name, indices, .. }), .. }) =
        parse_expression(&Source::new("monitor", text))
    else {
        return Err(
            refuse("it is not a name".into()).help("write a monitor like mu, b[1,2], b[1,2:3] or b[,1]")
        );
    };
    let name = name.text;
    let Some(position) = model.variables.iter().position(|variable| variable.name == name) else {
        if name == DEVIANCE && indices.is_empty() {
            return Ok((None, Vec::new()));
        }
        let known = model.variables.iter().map(|variable| variable.name.as_str()).chain([DEVIANCE]);
        let error = refuse(format!("the model has no variable `{name}`"));
        return Err(error.help(match nearest_name(&name, known) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "check the name, or leave the monitors out to record the unknowns".into(),
        }));
    };
    let variable = &model.variables[position];
    let mut elements = block(variable, &indices).map_err(refuse)?;
    elements.retain(|&element| variable.is_defined(element));
    if elements.is_empty() {
        return Err(refuse("neither the model nor the data give it a value".into()));
    }
    Ok((Some(position), elements))
}

/// The elements under some indices, or why there are none.
fn block(variable: &Variable, indices: &[Option<Expr>]) -> Result<Vec<usize>, String> {
    if matches!(indices, [] | [None]) {
        return Ok((0..variable.size()).collect());
    }
    let bounds = || format!("`{}`", variable.block_name(0, variable.size().saturating_sub(1)));
    if indices.len() != variable.dims.len() {
        return Err(format!("the number of indices does not match {}", bounds()));
    }
    let (mut elements, mut stride) = (vec![0], 1);
    for (dim, (index, &extent)) in indices.iter().zip(&variable.dims).enumerate() {
        let labels = variable.labels.get(dim).and_then(Option::as_deref).unwrap_or_default();
        let number = |index: &Expr| match &index.kind {
            ExprKind::Number(number) if number.fract() == 0.0 => Ok(*number as usize),
            ExprKind::Reference(word)
                if let Some(at) = labels.iter().position(|label| *label == word.name.text) =>
            {
                Ok(at + 1)
            }
            _ => Err("an index must be a whole number, a range such as 2:3, a label, or empty".to_owned()),
        };
        let (first, last) = match index {
            None => (1, extent),
            Some(Expr { kind: ExprKind::Range(first, last), .. }) => (number(first)?, number(last)?),
            Some(index) => number(index).map(|number| (number, number))?,
        };
        if first == 0 || first > last || last > extent {
            return Err(format!("it is not within {}", bounds()));
        }
        elements =
            (first - 1..last).flat_map(|at| elements.iter().map(move |inner| inner + at * stride)).collect();
        stride *= extent;
    }
    Ok(elements)
}

fn fault(message: String) -> Error {
    Error::new(ErrorKind::Model, message)
}
