//! Checks a built model against its data before anything is sampled.

use kusari_builtins::Condition;
use kusari_expr::Expr;
use kusari_syntax::Diagnostic;

use super::block::Block;
use super::{faults, observations};
use crate::{Model, Order, Plate, format_number};

pub(super) fn check_order(model: &Model) -> Result<(), Diagnostic> {
    if let Err(cycle) = Order::new(&model.plates, model.slots()) {
        let step = |&(plate, row): &(usize, usize)| {
            let plate = &model.plates[plate];
            (model.node_name(plate, row), model.families[plate.family as usize].span)
        };
        return Err(faults::cycle(&cycle.iter().map(step).collect::<Vec<_>>()));
    }
    Ok(())
}

/// A node whose parameters or value its distribution does not allow.
struct Breach {
    fault: Diagnostic,
    row: usize,
    /// The argument at fault, if it is one alone.
    argument: Option<usize>,
}

impl Block<'_> {
    /// Checks every plate of the model that was taken from this block.
    pub(super) fn check_plates(&mut self, mut model: Model) -> Result<Model, Diagnostic> {
        observations::mend(&mut model);
        let breach = model.plates.iter().find_map(|plate| Some((plate, find_breach(&model, plate)?)));
        let Some((plate, Breach { fault, row, argument })) = breach else { return Ok(model) };
        let (span, element) = (model.families[plate.family as usize].span, model.node_element(plate, row));
        (self.variables, self.columns) = (model.variables, model.columns);
        let item = self.items.iter().position(|item| item.relation.span == span);
        let Some((item, scope)) = item.and_then(|item| Some((item, self.iteration(item, element)?))) else {
            return Err(fault);
        };
        let exprs = self.items[item].right_side().into_iter().enumerate();
        let exprs = exprs.filter(|(which, _)| argument.is_none_or(|argument| argument == *which));
        Err(self.trace(fault, &scope, 0, exprs.map(|(_, expr)| expr)))
    }
}

fn first_row(expr: &Expr, is_wrong: impl Fn(f64) -> bool) -> Option<usize> {
    expr.known()?.iter().position(|&value| is_wrong(value))
}

/// Known values on one row, as a message shows them.
fn shown(items: &[Expr], row: usize) -> Option<String> {
    let values: Vec<String> =
        items.iter().map(|item| item.known_at(row).map(format_number)).collect::<Option<_>>()?;
    Some(match values.len() {
        1 => values.concat(),
        2..=12 => format!("({})", values.join(", ")),
        _ => format!("({}, ...)", values[..12].join(", ")),
    })
}

fn find_breach(model: &Model, plate: &Plate) -> Option<Breach> {
    let (family, about) = (&model.families[plate.family as usize], plate.law.distribution.about());
    let parameter =
        |which: usize| about.parameters.get(which).or(about.parameters.last()).copied().unwrap_or("argument");
    let with_arguments = |fault: Diagnostic, row: usize| {
        let arguments = plate.law.args.iter().zip(&family.argument_spans).enumerate();
        let known =
            arguments.filter_map(|(which, (arg, span))| Some((which, shown(&arg.items, row)?, *span)));
        known.fold(fault, |fault, (which, value, span)| {
            fault.at(span, format!("the {} is {value}", parameter(which)))
        })
    };
    let broken = |condition: Condition| {
        Some((first_row(&condition.holds, |holds| holds == 0.0)?, condition.parameter, condition.rule))
    };
    let not_a_number = plate.law.args.iter().enumerate().find_map(|(which, arg)| {
        Some((
            arg.items.iter().find_map(|item| first_row(item, f64::is_nan))?,
            Some(which),
            "is not a number",
        ))
    });
    if let Some((row, which, rule)) =
        not_a_number.or_else(|| plate.law.parameter_conditions().into_iter().find_map(broken))
    {
        let what = which.map(|which| format!("the {} of ", parameter(which))).unwrap_or_default();
        let fault = Diagnostic::error(format!("{what}`{}` {rule}", model.node_name(plate, row)));
        let fault = with_arguments(fault.at(family.span, ""), row)
            .help(format!("the arguments are `{}`", about.usage()));
        return Some(Breach { fault, row, argument: which });
    }
    let infinite = plate.value.items.iter().find_map(|item| first_row(item, f64::is_infinite));
    let infinite = infinite.map(|row| (row, None, "must be finite"));
    if let Some((row, _, rule)) =
        infinite.or_else(|| plate.law.value_conditions(&plate.value).into_iter().find_map(broken))
    {
        let name = model.node_name(plate, row);
        let fault = Diagnostic::error(match shown(&plate.value.items, row) {
            Some(value) => format!("`{name}` is {value} in the data, but under `{}` it {rule}", about.name),
            None => format!("`{name}` {rule}, which its distribution does not allow"),
        });
        let fault = with_arguments(fault.at(family.span, ""), row);
        let fault =
            fault.help("correct the value, mark it as missing, or choose a distribution that allows it");
        return Some(Breach { fault, row, argument: None });
    }
    None
}
