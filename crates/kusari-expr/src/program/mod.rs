//! Expressions compiled to a scalar tape and chunked vector kernels.

mod code;
mod compile;
mod frame;
mod kernels;
mod listing;
mod lower;
mod machine;
mod schedule;
mod team;
mod unroll;

use std::sync::Arc;

pub use machine::{Machine, Planes};
pub use team::SpareThreads;

use crate::{Expr, Index, Leaf};

/// A result of a program: row `r` of `value` is added at `positions[r]` of the output.
#[derive(Clone)]
pub struct Output {
    pub value: Expr,
    pub positions: Index,
}

impl Output {
    pub fn at(position: usize, value: Expr) -> Self {
        Self { value, positions: Index::single(position) }
    }

    /// `rows` rows, one after another from `start`.
    pub fn rows(start: usize, rows: usize, value: Expr) -> Self {
        Self { value, positions: Index::consecutive(start, rows) }
    }

    /// A table with one row of `columns.len()` numbers for each of `rows` rows, from `start`.
    pub fn table(start: usize, rows: usize, columns: &[Expr]) -> Vec<Self> {
        let positions =
            |column: usize| (0..rows).map(|row| (start + row * columns.len() + column) as u32).collect();
        let output =
            |(column, value): (usize, &Expr)| Self { value: value.clone(), positions: positions(column) };
        columns.iter().enumerate().map(output).collect()
    }
}

/// Compiled code, shared by all chains; a [`Machine`] runs it.
#[derive(Clone)]
pub struct Program(Arc<code::Code>);

impl Program {
    pub fn new(outputs: Vec<Output>) -> Self {
        Self::varying_in(outputs, |_| true)
    }

    /// A program for repeated runs between which only the leaves that `varies` accepts change. The rest of
    /// the work is done once, by [`Machine::prepare`].
    pub fn varying_in(outputs: Vec<Output>, varies: impl Fn(&Leaf) -> bool) -> Self {
        let output_len = outputs.iter().map(|output| output.positions.end()).max().unwrap_or(0);
        let mut outputs = unroll::unroll_short_rows(outputs);
        outputs.retain(|output| !output.value.is_constant(0.0));
        let values: Vec<Expr> = outputs.iter().map(|output| output.value.clone()).collect();
        for (output, value) in outputs.iter_mut().zip(lower::lower(&values, &varies)) {
            assert!(value.is_uniform() || value.rows() == output.positions.len(), "one position per row");
            output.value = value;
        }
        Self(Arc::new(compile::compile(&outputs, output_len, &varies)))
    }

    /// One past the last position that the program writes.
    pub fn output_len(&self) -> usize {
        self.0.output_len
    }

    /// Counted, never timed: rough nanoseconds for one [`Machine::run`].
    pub fn cost(&self) -> f64 {
        self.0.cost
    }

    pub fn machine(&self) -> Machine {
        Machine::new(self.0.clone())
    }
}
