//! Runs the steps of a program: the scalar tape, and the stages on the widest vectors that the CPU has.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::code::{Address, CHUNK, Instruction, Kernel, LaneOp, Lanewise, Operand, Stage};
use super::kernels::{self, Rows, fill, load, store};
use super::machine::Planes;
use crate::Index;
use crate::column::{Block, LANES};
use crate::op::{specialise_binary, specialise_unary};
use crate::real::{Lanes, Real};
use crate::rows::solve_recurrence;
use crate::simplify::option_at;

/// The working memory of one thread.
#[derive(Clone, Default)]
pub(super) struct Scratch {
    registers: Vec<Block>,
    numbers: Vec<f64>,
    terms: Vec<(f64, Rows)>,
}

impl Scratch {
    pub fn new(registers_len: usize) -> Self {
        Self { registers: vec![Block::zeroed(); registers_len / LANES], ..Self::default() }
    }
}

// SAFETY: the pointers in `terms` are written and read within one kernel call, and mean nothing between calls.
unsafe impl Send for Scratch {}
// SAFETY: as for `Send`.
unsafe impl Sync for Scratch {}

/// Some rows of a stage that another thread runs. What they would add to totals and pools is set aside and
/// added later, in the order of their chunks, so that sums round alike on any number of threads.
#[derive(Clone, Default)]
pub(super) struct Share {
    pub rows: Range<usize>,
    pub set_aside: Vec<f64>,
}

/// What one call does of a stage.
pub(super) enum Part<'a> {
    Whole,
    Opening,
    Rows(Range<usize>),
    Shared(&'a mut Share),
    Closing(&'a [(Scratch, Share)]),
}

#[inline(always)]
fn chunks(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    (rows.start / CHUNK..rows.end.div_ceil(CHUNK)).map(move |k| k * CHUNK..rows.end.min((k + 1) * CHUNK))
}

/// The pointers of one run. Its methods need what the kernels need.
pub(super) struct Frame<'a> {
    memory: *mut f64,
    registers: *mut f64,
    planes: &'a Planes<'a>,
    output: *mut f64,
    scratch: &'a mut Scratch,
}

// SAFETY: frames on one memory run different rows of one stage, and write nothing else outside their scratch.
unsafe impl Send for Frame<'_> {}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub fn new(memory: *mut f64, planes: &'a Planes<'a>, output: *mut f64, scratch: &'a mut Scratch) -> Self {
        Self { memory, registers: scratch.registers.as_mut_ptr().cast(), planes, output, scratch }
    }

    /// The same run, for another thread.
    pub fn beside<'b>(&self, scratch: &'b mut Scratch) -> Frame<'b>
    where
        'a: 'b,
    {
        scratch.registers.resize(self.scratch.registers.len(), Block::zeroed());
        Frame::new(self.memory, self.planes, self.output, scratch)
    }

    #[inline(always)]
    unsafe fn register(&self, address: Address) -> *mut f64 {
        unsafe { self.registers.add(address as usize) }
    }

    #[inline(always)]
    unsafe fn cell(&self, address: Address) -> *mut f64 {
        unsafe { self.memory.add(address as usize) }
    }

    #[inline(always)]
    unsafe fn rows(&self, operand: &Operand, start: usize) -> Rows {
        let (start, mask) = unsafe {
            match operand {
                Operand::Uniform(address) => (self.cell(*address), 0),
                Operand::Register(address) => (self.register(*address), usize::MAX),
                Operand::Buffer(address) => (self.cell(*address).add(start), usize::MAX),
                Operand::Data(column) => (column.padded().as_ptr().add(start).cast_mut(), usize::MAX),
            }
        };
        Rows { start, mask }
    }

    #[inline(always)]
    pub unsafe fn tape(&mut self, instructions: &[Instruction]) {
        for instruction in instructions {
            unsafe {
                let (out, value) = match *instruction {
                    Instruction::Load { plane, slot, out } => {
                        (out, *self.planes[plane as usize].get_unchecked(slot as usize))
                    }
                    Instruction::Add { a, b, out } => (out, *self.cell(a) + *self.cell(b)),
                    Instruction::Sub { a, b, out } => (out, *self.cell(a) - *self.cell(b)),
                    Instruction::Mul { a, b, out } => (out, (*self.cell(a)).times(*self.cell(b))),
                    Instruction::Unary { op, a, out } => (out, op.apply(*self.cell(a))),
                    Instruction::Binary { op, a, b, out } => (out, op.apply(*self.cell(a), *self.cell(b))),
                    Instruction::Lane(ref lanewise) => {
                        self.lanewise(lanewise, 0, 1);
                        continue;
                    }
                    Instruction::Emit { a, position } => {
                        *self.output.add(position as usize) += *self.cell(a);
                        continue;
                    }
                };
                *self.cell(out) = value;
            }
        }
    }

    #[inline(never)]
    unsafe fn lanewise(&mut self, Lanewise { op, args, results }: &Lanewise, start: usize, len: usize) {
        let mut numbers = std::mem::take(&mut self.scratch.numbers);
        unsafe {
            let at = |operand: &Operand, row: usize| self.rows(operand, start).at(row);
            for row in 0..len {
                let arg = |which: usize| *at(&args[which], row);
                match op {
                    LaneOp::Select => *at(&results[0], row) = arg(if arg(0) == 0.0 { 2 } else { 1 }),
                    LaneOp::Pick => {
                        *at(&results[0], row) =
                            option_at(arg(0), args.len() - 1).map_or(f64::NAN, |k| arg(k + 1));
                    }
                    LaneOp::Call(routine) => {
                        numbers.clear();
                        numbers.extend((0..args.len()).map(arg));
                        numbers.resize(args.len() + results.len(), 0.0);
                        let (inputs, outputs) = numbers.split_at_mut(args.len());
                        routine.eval(inputs, outputs);
                        results.iter().zip(outputs).for_each(|(result, value)| *at(result, row) = *value);
                    }
                }
            }
        }
        self.scratch.numbers = numbers;
    }

    #[inline(never)]
    pub unsafe fn recurrence(&mut self, args: &[Operand], earlier: &[Index], transposed: bool, out: Address) {
        unsafe {
            let h = std::slice::from_raw_parts_mut(self.cell(out), earlier[0].len());
            let (constant, first) = (self.rows(&args[0], 0), self.rows(&args[1], 0));
            h.iter_mut().enumerate().for_each(|(row, cell)| *cell = *constant.at(row));
            let coefficient =
                |term: usize, row| *if term == 0 { first } else { self.rows(&args[term + 1], 0) }.at(row);
            solve_recurrence(h, earlier, transposed, coefficient);
        }
    }

    /// Three builds of the kernels on x86, rather than one for every level that exists, halve the compile time.
    #[inline(always)]
    pub unsafe fn dispatch(&mut self, level: Level, stage: &Stage, part: Part) {
        macro_rules! try_level {
            ($simd:expr) => {
                if let Some(simd) = $simd {
                    return simd.vectorize(
                        #[inline(always)]
                        || unsafe { self.stage(simd, stage, part) },
                    );
                }
            };
        }
        #[cfg(target_arch = "x86_64")]
        {
            try_level!(level.as_avx512());
            try_level!(level.as_avx2());
            try_level!(level.as_sse2());
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!(level, simd => { try_level!(Some(simd)); });
    }

    #[inline(always)]
    unsafe fn stage<S: Simd>(&mut self, simd: S, stage: &Stage, part: Part) {
        let (opens, rows, mut set_aside, closes) = match part {
            Part::Whole => (true, 0..stage.rows, None, Some(&[][..])),
            Part::Opening => (true, 0..0, None, None),
            Part::Rows(rows) => (false, rows, None, None),
            Part::Shared(share) => (false, share.rows.clone(), Some(&mut share.set_aside), None),
            Part::Closing(helpers) => (false, 0..0, None, Some(helpers)),
        };
        unsafe {
            if opens {
                for &(scalar, block) in &stage.splats {
                    store(self.cell(block), Lanes::splat(simd, *self.cell(scalar)));
                }
                for &(start, len) in &stage.zeroed {
                    self.cell(start).write_bytes(0, len);
                }
            }
            for chunk in chunks(rows) {
                if chunk.start == 0 || set_aside.is_some() {
                    for &(sum, _) in &stage.totals {
                        store(self.register(sum), Lanes::splat(simd, 0.0));
                    }
                }
                for kernel in &stage.kernels {
                    match (kernel, &mut set_aside) {
                        (Kernel::Scatter { a, .. }, Some(aside)) => {
                            self.rows(a, chunk.start).copy_to(aside, chunk.len())
                        }
                        _ => self.kernel(simd, kernel, chunk.start, chunk.len()),
                    }
                }
                if let Some(aside) = &mut set_aside {
                    stage
                        .totals
                        .iter()
                        .for_each(|&(sum, _)| Rows::from(self.register(sum)).copy_to(aside, LANES));
                }
            }
            let Some(helpers) = closes else { return };
            for (_, share) in helpers {
                self.add_share(simd, stage, share);
            }
            for &(sum, scalar) in &stage.totals {
                *self.cell(scalar) = load(simd, self.register(sum)).reduce_sum();
            }
        }
    }

    #[inline(always)]
    unsafe fn add_share<S: Simd>(&mut self, simd: S, stage: &Stage, share: &Share) {
        let mut next = share.set_aside.as_ptr().cast_mut();
        unsafe {
            for chunk in chunks(share.rows.clone()) {
                for kernel in &stage.kernels {
                    if let Kernel::Scatter { index, buffer, .. } = kernel {
                        self.scatter(simd, next.into(), index, *buffer, chunk.clone());
                        next = next.add(chunk.len());
                    }
                }
                for &(sum, _) in &stage.totals {
                    store(self.register(sum), load(simd, self.register(sum)) + load(simd, next));
                    next = next.add(LANES);
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn scatter<S: Simd>(
        &self,
        simd: S,
        a: Rows,
        index: &Index,
        buffer: Option<Address>,
        chunk: Range<usize>,
    ) {
        let runs = &index.runs()[chunk.start / LANES..];
        unsafe {
            kernels::scatter(
                simd,
                a,
                &index[chunk],
                runs,
                buffer.map_or(self.output, |buffer| self.cell(buffer)),
            )
        }
    }

    #[inline(always)]
    unsafe fn kernel<S: Simd>(&mut self, simd: S, kernel: &Kernel, start: usize, len: usize) {
        macro_rules! rows {
            ($($operand:ident),*) => { $(let $operand = self.rows($operand, start);)* };
        }
        macro_rules! accumulate {
            ($sum:expr, $value:expr) => {
                store(self.register(*$sum), load(simd, self.register(*$sum)) + $value)
            };
        }
        let chunk = start..start + len;
        unsafe {
            match kernel {
                Kernel::GatherState { plane, index, out } => {
                    rows!(out);
                    let from = self.planes[*plane as usize].as_ptr();
                    kernels::gather(simd, from, &index[chunk], &index.runs()[start / LANES..], out);
                }
                Kernel::GatherBuffer { from, index, out } => {
                    rows!(out);
                    kernels::gather(
                        simd,
                        self.cell(*from),
                        &index[chunk],
                        &index.runs()[start / LANES..],
                        out,
                    );
                }
                Kernel::Unary { op, a, out } => {
                    rows!(a, out);
                    specialise_unary!(op, formula => fill!(out, len, |row| formula(load(simd, a.start.add(row)))));
                }
                Kernel::Binary { op, a, b, out } => {
                    rows!(a, b, out);
                    specialise_binary!(op, formula => fill!(out, len, |row| formula(a.load(simd, row), b.load(simd, row))));
                }
                Kernel::Select { condition, yes, no, out } => {
                    rows!(condition, yes, no, out);
                    fill!(out, len, |row| {
                        condition.load(simd, row).simd_eq(0.0).select(no.load(simd, row), yes.load(simd, row))
                    });
                }
                Kernel::Linear { terms, out } => {
                    rows!(out);
                    self.scratch.terms.clear();
                    for (scale, x) in terms {
                        self.scratch.terms.push((*self.cell(*scale), self.rows(x, start)));
                    }
                    kernels::linear(simd, &self.scratch.terms, out, len);
                }
                Kernel::Lane(lanewise) => self.lanewise(lanewise, start, len),
                Kernel::Total { a, sum } => accumulate!(sum, kernels::total(simd, self.rows(a, start), len)),
                Kernel::TotalLn { a, sum } => {
                    accumulate!(sum, kernels::total_ln(simd, self.rows(a, start), len))
                }
                Kernel::Dot { a, b, sum } => {
                    rows!(a, b);
                    accumulate!(sum, kernels::dot(simd, a, b, len));
                }
                Kernel::Scatter { a, index, buffer } => {
                    self.scatter(simd, self.rows(a, start), index, *buffer, chunk)
                }
            }
        }
    }
}
