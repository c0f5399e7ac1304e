//! A program with its memory, and the checks that make running it safe.

use std::sync::Arc;

use bytemuck::Zeroable;
use fearless_simd::Level;

use super::code::{Code, Step};
use super::frame::{Frame, Part, Scratch, Share};
use super::team;
use crate::column::{Block, LANES};

/// What a program reads, in the order of [`Plane`](crate::Plane).
pub type Planes<'a> = [&'a [f64]; 4];

/// A program with the working memory of one chain.
#[derive(Clone)]
pub struct Machine {
    code: Arc<Code>,
    memory: Vec<Block>,
    scratch: Scratch,
    /// For each other thread that has shared a stage.
    helpers: Vec<(Scratch, Share)>,
    level: Level,
}

impl Machine {
    pub(super) fn new(code: Arc<Code>) -> Self {
        let mut memory = vec![Block::zeroed(); code.memory_len.div_ceil(LANES)];
        let cells: &mut [f64] = bytemuck::cast_slice_mut(&mut memory);
        for &(address, value) in &code.constants {
            cells[address as usize] = value;
        }
        Self {
            scratch: Scratch::new(code.registers_len),
            helpers: Vec::new(),
            code,
            memory,
            level: Level::new(),
        }
    }

    /// The same machine on the instructions that every CPU of this architecture has.
    pub fn on_baseline(self) -> Self {
        Self { level: Level::baseline(), ..self }
    }

    /// See [`Program::cost`](crate::Program::cost).
    pub fn cost(&self) -> f64 {
        self.code.cost
    }

    /// Computes what does not vary between runs.
    #[inline]
    pub fn prepare(&mut self, planes: &Planes) {
        if !self.code.phases[0].is_empty() {
            self.execute(0, planes, std::ptr::null_mut());
        }
    }

    /// Overwrites `output` with the results. Since [`Machine::prepare`], only varying leaves may have changed.
    #[inline]
    pub fn run(&mut self, planes: &Planes, output: &mut [f64]) {
        assert!(output.len() >= self.code.output_len);
        match output {
            [only] => *only = 0.0,
            _ => output.fill(0.0),
        }
        self.execute(1, planes, output.as_mut_ptr());
    }

    /// [`Machine::prepare`], then [`Machine::run`].
    #[inline]
    pub fn evaluate(&mut self, planes: &Planes, output: &mut [f64]) {
        self.prepare(planes);
        self.run(planes, output);
    }

    fn execute(&mut self, phase: usize, planes: &Planes, output: *mut f64) {
        assert!(planes.iter().zip(self.code.plane_lens).all(|(plane, needed)| plane.len() >= needed));
        let memory = self.memory.as_mut_ptr().cast();
        let mut frame = Frame::new(memory, planes, output, &mut self.scratch);
        for step in &self.code.phases[phase] {
            // SAFETY: the compiler keeps addresses inside the memory, the planes and the output were checked
            // against the greatest index, and only phase 1 writes to the output.
            unsafe {
                match step {
                    Step::Tape(instructions) => frame.tape(instructions),
                    Step::Stage(stage) if stage.most_threads > 1 => {
                        team::run(&mut frame, self.level, stage, &mut self.helpers)
                    }
                    Step::Stage(stage) => frame.dispatch(self.level, stage, Part::Whole),
                    Step::Recurrence { args, earlier, transposed, out } => {
                        frame.recurrence(args, earlier, *transposed, *out)
                    }
                }
            }
        }
    }
}
