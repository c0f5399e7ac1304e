//! The instructions of a compiled program. Addresses count doubles in a machine's memory.

use std::sync::Arc;

use crate::{Binary, Column, Index, Plane, Routine, Unary};

/// Rows that a vector kernel handles at a time: enough to hide its dispatch, few enough to stay in cache.
pub(super) const CHUNK: usize = 256;

pub(super) type Address = u32;

pub(super) struct Code {
    /// What `prepare` runs, then what `run` does.
    pub phases: [Vec<Step>; 2],
    pub memory_len: usize,
    /// Registers and running totals have addresses of their own, so that each thread can have a set.
    pub registers_len: usize,
    pub constants: Vec<(Address, f64)>,
    /// One past the last slot read, per plane.
    pub plane_lens: [usize; 4],
    pub output_len: usize,
    pub cost: f64,
}

pub(super) enum Step {
    Tape(Vec<Instruction>),
    Stage(Stage),
    Recurrence { args: Vec<Operand>, earlier: Vec<Index>, transposed: bool, out: Address },
}

/// One scalar operation.
pub(super) enum Instruction {
    Load { plane: Plane, slot: u32, out: Address },
    Add { a: Address, b: Address, out: Address },
    Sub { a: Address, b: Address, out: Address },
    Mul { a: Address, b: Address, out: Address },
    Unary { op: Unary, a: Address, out: Address },
    Binary { op: Binary, a: Address, b: Address, out: Address },
    Lane(Box<Lanewise>),
    Emit { a: Address, position: u32 },
}

/// An operation that runs a row at a time, on the tape and in a stage alike.
pub(super) struct Lanewise {
    pub op: LaneOp,
    pub args: Vec<Operand>,
    pub results: Vec<Operand>,
}

pub(super) enum LaneOp {
    Select,
    Pick,
    Call(Arc<dyn Routine>),
}

/// Kernels over the same number of rows, run together on one chunk after another.
#[derive(Default)]
pub(super) struct Stage {
    pub rows: usize,
    /// Scalars to copy into every lane of a block first: `(scalar, block)`.
    pub splats: Vec<(Address, Address)>,
    /// Memory that kernels add to: `(start, length)`.
    pub zeroed: Vec<(Address, usize)>,
    pub kernels: Vec<Kernel>,
    /// Registers whose lanes are summed at the end: `(register, scalar)`.
    pub totals: Vec<(Address, Address)>,
    /// The most threads that the work would keep busy.
    pub most_threads: usize,
}

#[derive(Clone)]
pub(super) enum Operand {
    /// The same for all rows: a scalar, which in a stage fills a block.
    Uniform(Address),
    /// Holds the current chunk only.
    Register(Address),
    /// Holds every row.
    Buffer(Address),
    Data(Column),
}

pub(super) enum Kernel {
    GatherState {
        plane: Plane,
        index: Index,
        out: Operand,
    },
    GatherBuffer {
        from: Address,
        index: Index,
        out: Operand,
    },
    Unary {
        op: Unary,
        a: Operand,
        out: Operand,
    },
    Binary {
        op: Binary,
        a: Operand,
        b: Operand,
        out: Operand,
    },
    Select {
        condition: Operand,
        yes: Operand,
        no: Operand,
        out: Operand,
    },
    Linear {
        terms: Vec<(Address, Operand)>,
        out: Operand,
    },
    Lane(Lanewise),
    Total {
        a: Operand,
        sum: Address,
    },
    Dot {
        a: Operand,
        b: Operand,
        sum: Address,
    },
    TotalLn {
        a: Operand,
        sum: Address,
    },
    /// Adds rows into a buffer, or into the program's output.
    Scatter {
        a: Operand,
        index: Index,
        buffer: Option<Address>,
    },
}

impl Step {
    /// Rough nanoseconds.
    pub fn cost(&self) -> f64 {
        match self {
            Self::Tape(instructions) => instructions.iter().map(Instruction::cost).sum(),
            Self::Recurrence { earlier, .. } => 1.5 * (earlier.len() * earlier[0].len()) as f64,
            Self::Stage(stage) => stage.cost(),
        }
    }
}

impl Stage {
    pub fn cost(&self) -> f64 {
        const DISPATCH: f64 = 2.5;
        self.kernels.iter().map(|kernel| DISPATCH + kernel.cost_per_row() * self.rows as f64).sum()
    }
}

impl Instruction {
    fn cost(&self) -> f64 {
        match self {
            Self::Unary { op, .. } => op.cost(),
            Self::Binary { op, .. } => op.cost(),
            Self::Lane(lanewise) => lanewise.cost(),
            _ => 0.8,
        }
    }
}

impl Lanewise {
    fn cost(&self) -> f64 {
        match self.op {
            LaneOp::Call(_) => 30.0 + 5.0 * (self.args.len() + self.results.len()) as f64,
            _ => 1.5,
        }
    }
}

impl Kernel {
    fn cost_per_row(&self) -> f64 {
        match self {
            Self::Unary { op, .. } if op.is_lanewise() => op.cost(),
            Self::Unary { op, .. } => op.cost() / 10.0,
            Self::Binary { op: Binary::Pow, .. } => Binary::Pow.cost(),
            Self::Binary { op, .. } => op.cost() / 10.0,
            Self::Linear { terms, .. } => 0.06 * terms.len() as f64,
            Self::Lane(lanewise) => lanewise.cost(),
            Self::GatherState { .. } | Self::GatherBuffer { .. } => 0.2,
            Self::Scatter { .. } => 0.4,
            _ => 0.06,
        }
    }
}
