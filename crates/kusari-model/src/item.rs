//! The relations of a program, taken out of their loops.

use kusari_syntax::ast::{Definition, Expr, ExprKind, Loop, Program, Reference, Relation, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

/// A relation with the loops around it, outermost first.
#[derive(Clone)]
pub(crate) struct Item<'a> {
    pub relation: &'a Relation,
    pub loops: Vec<&'a Loop>,
}

/// `expr` and all expressions in it, those inside indices too.
pub(crate) fn parts(expr: &Expr) -> impl Iterator<Item = &Expr> {
    parts_while(expr, |_| true)
}

/// [`parts`], looking only inside those that are `open`.
pub(crate) fn parts_while(expr: &Expr, open: impl Fn(&Expr) -> bool) -> impl Iterator<Item = &Expr> {
    let mut pending = vec![expr];
    std::iter::from_fn(move || {
        let expr = pending.pop()?;
        match &expr.kind {
            _ if !open(expr) => {}
            ExprKind::Number(_) => {}
            ExprKind::Range(from, to) => pending.extend([&**to, &**from]),
            ExprKind::Call { args, .. } => pending.extend(args.iter().rev()),
            ExprKind::Reference(reference) => pending.extend(reference.indices.iter().flatten()),
        }
        Some(expr)
    })
}

pub(crate) fn as_reference(expr: &Expr) -> Option<&Reference> {
    if let ExprKind::Reference(reference) = &expr.kind { Some(reference) } else { None }
}

/// The names of the variables and counters in `expr`.
pub(crate) fn names(expr: &Expr) -> impl Iterator<Item = &str> {
    parts(expr).filter_map(as_reference).map(|reference| reference.name.text.as_str())
}

/// The variables that a `~` defines, and those computed from them.
pub(crate) fn random_names<'a>(items: &[Item<'a>]) -> FxHashSet<&'a str> {
    let mut users: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for item in items {
        for input in item.names_in(item.right_side()) {
            users.entry(input).or_default().push(item.name());
        }
    }
    let mut pending: Vec<&str> = items.iter().filter(|item| item.is_stochastic()).map(Item::name).collect();
    let mut random = FxHashSet::default();
    while let Some(name) = pending.pop() {
        random.insert(name);
        pending.extend(users.remove(name).unwrap_or_default());
    }
    random
}

impl<'a> Item<'a> {
    pub fn flatten(statements: &'a [Statement]) -> Vec<Self> {
        let within = |statement: &'a Statement| match statement {
            Statement::Relation(relation) => vec![Self { relation, loops: Vec::new() }],
            Statement::For(nest) => {
                let mut items = Self::flatten(&nest.body);
                items.iter_mut().for_each(|item| item.loops.insert(0, nest));
                items
            }
        };
        statements.iter().flat_map(within).collect()
    }

    /// Those of the data block, then those of the model.
    pub fn all(program: &'a Program) -> Vec<Self> {
        [Self::flatten(&program.data), Self::flatten(&program.model)].concat()
    }

    pub fn name(&self) -> &'a str {
        &self.relation.target.name.text
    }

    pub fn is_stochastic(&self) -> bool {
        matches!(self.relation.definition, Definition::Stochastic { .. })
    }

    /// The expressions that decide which elements the relation defines.
    pub fn structure(&self) -> impl Iterator<Item = &'a Expr> {
        self.loops.iter().map(|nest| &nest.over).chain(self.relation.target.indices.iter().flatten())
    }

    pub fn right_side(&self) -> Vec<&'a Expr> {
        match &self.relation.definition {
            Definition::Deterministic { value, .. } => vec![value],
            Definition::Stochastic { args, bounds, .. } => args
                .iter()
                .chain(bounds.iter().flat_map(|bounds| bounds.lower.iter().chain(&bounds.upper)))
                .collect(),
        }
    }

    /// The variables that some of the item's expressions name.
    pub fn names_in(&self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<&'a str> {
        // A counter hides a variable, but only inside its own loop.
        let is_hidden = |used: &Reference| {
            let hides =
                |nest: &&Loop| nest.counter.text == used.name.text && nest.over.span.end <= used.span.start;
            self.loops.iter().any(hides)
        };
        let references = exprs.into_iter().flat_map(parts).filter_map(as_reference);
        references.filter(|used| !is_hidden(used)).map(|used| used.name.text.as_str()).collect()
    }
}
