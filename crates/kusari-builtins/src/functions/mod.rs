//! The registry of functions and operators.

mod arrays;
mod elementary;
mod matrices;
mod of_distributions;
mod operators;
mod ordering;
pub(crate) mod steps;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use self::matrices::product_shape;
use crate::Function;

/// The most elements that one call may make, or multiply together.
const MOST_ELEMENTS: usize = 10_000_000;

/// Every function, every operator by its symbol, and the functions that come from the distributions.
pub fn functions() -> &'static [Function] {
    static ALL: LazyLock<Vec<Function>> = LazyLock::new(|| {
        let groups = [
            operators::all,
            elementary::all,
            steps::all,
            arrays::all,
            ordering::all,
            matrices::all,
            of_distributions::all,
        ];
        groups.iter().flat_map(|group| group()).collect()
    });
    &ALL
}

/// The function with this name or alias.
pub fn function(name_or_alias: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<HashMap<&str, &Function>> = LazyLock::new(|| {
        let names = |function: &'static Function| function.aliases().iter().copied().chain([function.name()]);
        functions().iter().flat_map(|function| names(function).map(move |name| (name, function))).collect()
    });
    BY_NAME.get(name_or_alias).copied()
}

/// The inverse of a link that may stand on the left of `<-`.
pub fn inverse_link(name: &str) -> Option<&'static Function> {
    function(match name {
        "log" => "exp",
        "logit" => "ilogit",
        "probit" => "phi",
        "cloglog" => "icloglog",
        _ => return None,
    })
}
