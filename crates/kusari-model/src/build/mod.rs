//! From a syntax tree and data to a model.
//!
//! A block is built in passes: unroll the loops into rows, find the elements that each row defines, then
//! evaluate the right sides, many rows at a time, in whatever order their inputs become ready.

mod array;
mod block;
mod call;
mod constants;
mod define;
mod eval;
mod faults;
mod fixed;
mod indices;
mod law;
mod limits;
mod observations;
mod ranges;
mod recurrence;
mod reduce;
mod reference;
mod scope;
mod target;
mod trace;
mod unused;
mod validate;

use kusari_data::Dataset;
use kusari_syntax::{Diagnostic, ast};

use self::block::Block;
use self::constants::Constants;
use self::indices::Supports;
pub use self::limits::{MOST_ELEMENTS, MOST_ITERATIONS};
use crate::Model;
use crate::item::Item;

/// How many recursions may prove not to be linear before all are unrolled.
const MOST_RETRIES: usize = 3;

pub(crate) fn build(program: &ast::Program, data: &Dataset, seed: u64) -> Result<Model, Diagnostic> {
    let mut constants = Constants::new(&program.declarations, data, seed);
    constants.run(Item::flatten(&program.data))?;
    let items = constants.take_out_of(Item::flatten(&program.model))?;
    let mut model =
        with_recursions_solved(&constants, &items).unwrap_or_else(|| unrolled(&constants, &items))?;
    model.warnings.extend(unused::check(&model, program, data)?);
    Ok(model)
}

/// `None` if there is no linear recursion, or the structure of the model needs its steps one by one.
fn with_recursions_solved(constants: &Constants, items: &[Item]) -> Option<Result<Model, Diagnostic>> {
    let mut candidates = recurrence::candidates(items);
    for _ in 0..=MOST_RETRIES {
        (!candidates.is_empty()).then_some(())?;
        let mut block = Block::new(constants, items, false);
        let cuts = block.define_all(&candidates).ok()?;
        match block.solve(cuts) {
            Ok(()) => {
                let mut model = block.take_model();
                return settle(&mut model, &mut block).ok().map(|()| block.check_plates(model));
            }
            Err(item) => candidates.retain(|&candidate| candidate != item),
        }
    }
    None
}

fn unrolled(constants: &Constants, items: &[Item]) -> Result<Model, Diagnostic> {
    let mut block = Block::new(constants, items, false);
    let defined = block.define_all(&[]);
    let mut model = block.take_model();
    match defined.and_then(|_| settle(&mut model, &mut block)) {
        Ok(()) => block.check_plates(model),
        Err(fault) if block.stochastic_indices.is_empty() => Err(fault),
        // `x[t] ~ dnorm(x[k[t]], 1)` is no cycle if `k[t]` stays below `t`, which only its plate can tell.
        Err(_) => {
            let supports = Supports::of(&model);
            let mut block = Block { supports: Some(&supports), ..Block::new(constants, items, false) };
            block.define_all(&[])?;
            let mut model = block.take_model();
            settle(&mut model, &mut block)?;
            block.check_plates(model)
        }
    }
}

/// Gives the unknowns their ranges, and checks the structure.
fn settle(model: &mut Model, block: &mut Block) -> Result<(), Diagnostic> {
    ranges::settle(model, &mut block.stochastic_indices);
    indices::check(model, &block.stochastic_indices)?;
    validate::check_order(model)
}
