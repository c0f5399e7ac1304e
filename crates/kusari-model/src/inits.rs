//! Starting values that a user gives.

use kusari_builtins::Tensor;
use kusari_data::Dataset;
use kusari_syntax::Diagnostic;

use crate::Model;

impl Model {
    /// Starting values by slot, NaN where none is given, and warnings about those that serve nothing. Values
    /// for the observed or computed elements of a partly unknown array are passed over.
    pub fn initial_values(&self, inits: &Dataset) -> Result<(Vec<f64>, Vec<Diagnostic>), Diagnostic> {
        let (mut values, mut warnings) = (vec![f64::NAN; self.slots()], Vec::new());
        for (name, array) in inits.iter() {
            let mut families =
                self.families.iter().filter(|family| self.variables[family.variable].name == name).peekable();
            let Some(first) = families.peek() else {
                warnings.push(Diagnostic::warning(format!(
                    "`{name}` has a starting value, but no `~` defines it"
                )));
                continue;
            };
            let (given, wanted) =
                (Tensor::squeeze(&array.dims), Tensor::squeeze(&self.variables[first.variable].dims));
            if given != wanted {
                let (given, wanted) = (Tensor::describe(&given), Tensor::describe(&wanted));
                return Err(Diagnostic::error(format!(
                    "the starting value of `{name}` is {given}, but `{name}` is {wanted}"
                ))
                .at(first.span, "")
                .help("give the whole array, with missing values where no start is wanted"));
            }
            for slot in families.flat_map(|family| family.slots.clone()) {
                values[slot] = array.values[self.element_of(slot)];
            }
        }
        Ok((values, warnings))
    }
}
