//! A function of the language.

use kusari_expr::Expr;

use crate::Tensor;

type Apply = dyn Fn(&[Tensor]) -> Result<Tensor, String> + Send + Sync;

/// A function or an operator.
pub struct Function {
    name: String,
    aliases: &'static [&'static str],
    /// As written in a call, and so the arity: `[x]` may be left out, and `...` stands for any number more.
    parameters: String,
    summary: String,
    is_elementwise: bool,
    apply: Box<Apply>,
}

impl Function {
    pub(crate) fn new(
        name: impl Into<String>,
        parameters: impl Into<String>,
        summary: impl Into<String>,
        apply: impl Fn(&[Tensor]) -> Result<Tensor, String> + Send + Sync + 'static,
    ) -> Self {
        let (name, parameters, summary) = (name.into(), parameters.into(), summary.into());
        Self { name, aliases: &[], parameters, summary, is_elementwise: false, apply: Box::new(apply) }
    }

    /// A function of matching elements of its arguments, with scalars recycled.
    pub(crate) fn elementwise(
        name: impl Into<String>,
        parameters: impl Into<String>,
        summary: impl Into<String>,
        f: impl Fn(&[Expr]) -> Expr + Send + Sync + 'static,
    ) -> Self {
        let apply = move |args: &[Tensor]| Tensor::elementwise(args, &f);
        Self { is_elementwise: true, ..Self::new(name, parameters, summary, apply) }
    }

    /// A function of each element of `x`.
    pub(crate) fn unary(
        name: &str,
        summary: &str,
        f: impl Fn(&Expr) -> Expr + Send + Sync + 'static,
    ) -> Self {
        Self::elementwise(name, "x", summary, move |items| f(&items[0]))
    }

    /// A function of each pair of elements of `x` and `y`.
    pub(crate) fn binary(name: &str, summary: &str, f: fn(&Expr, &Expr) -> Expr) -> Self {
        Self::elementwise(name, "x, y", summary, move |pair| f(&pair[0], &pair[1]))
    }

    pub(crate) fn alias(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn aliases(&self) -> &[&str] {
        self.aliases
    }

    /// A call with its parameters named, such as "pow(x, y)" or "x + y".
    pub fn usage(&self) -> String {
        let Self { name, parameters, .. } = self;
        match parameters.split_once(", ") {
            _ if name.starts_with(char::is_alphabetic) => format!("{name}({parameters})"),
            Some((left, right)) => format!("{left} {name} {right}"),
            None => format!("{name}{parameters}"),
        }
    }

    /// One line for the reference.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// Whether a long array can go through it whole, with a row for each element.
    pub fn is_elementwise(&self) -> bool {
        self.is_elementwise
    }

    pub fn accepts(&self, arguments: usize) -> bool {
        let parameters = || self.parameters.split(", ");
        let required = parameters().filter(|parameter| !parameter.starts_with(['[', '.'])).count();
        arguments >= required && (arguments <= parameters().count() || self.parameters.ends_with("..."))
    }

    /// The result, or what is wrong with the arguments' shapes.
    pub fn apply(&self, args: &[Tensor]) -> Result<Tensor, String> {
        if !self.accepts(args.len()) {
            return Err(format!("{} cannot take {} arguments", self.usage(), args.len()));
        }
        (self.apply)(args)
    }
}
