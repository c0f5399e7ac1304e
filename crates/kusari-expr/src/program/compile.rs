//! Gives each scheduled node its memory and its instruction.

use rustc_hash::FxHashMap;

use super::Output;
use super::code::{Address, CHUNK, Code, Instruction, Kernel, LaneOp, Lanewise, Operand, Stage, Step};
use super::schedule::{Schedule, Task, Unit};
use crate::column::LANES;
use crate::{Binary, Kind, Leaf};

/// Rough nanoseconds of work that repay waking a thread.
const WORK_PER_THREAD: f64 = 25_000.0;

pub(super) fn compile(outputs: &[Output], output_len: usize, varies: &impl Fn(&Leaf) -> bool) -> Code {
    let schedule = Schedule::new(outputs, varies);
    let code = Code {
        phases: [Vec::new(), Vec::new()],
        memory_len: 0,
        registers_len: 0,
        constants: Vec::new(),
        plane_lens: [0; 4],
        output_len,
        cost: 0.0,
    };
    let places = vec![Operand::Uniform(0); schedule.tasks.len()];
    let mut compiler = Compiler { tasks: &schedule.tasks, places, registers: Vec::new(), code };
    for (turn, members) in &schedule.steps {
        let steps = match turn.unit {
            Unit::Tape => compiler.tape(members),
            Unit::Recurrence => members.iter().map(|&task| compiler.recurrence(task)).collect(),
            Unit::Stage(rows) => vec![Step::Stage(compiler.stage(rows, members))],
        };
        for step in steps.into_iter().filter(|step| step.cost() > 0.0) {
            compiler.code.cost += if turn.phase == 1 { step.cost() } else { 0.0 };
            compiler.code.phases[turn.phase].push(step);
        }
    }
    compiler.code
}

struct Compiler<'a> {
    tasks: &'a [Task<'a>],
    places: Vec<Operand>,
    /// Every register made so far, with its length; each stage starts with all of them free.
    registers: Vec<(Address, usize)>,
    code: Code,
}

/// A stage in the making.
struct StageBuilder {
    stage: Stage,
    free: Vec<Address>,
    splatted: FxHashMap<Address, Address>,
}

impl Compiler<'_> {
    fn scalars(&mut self, count: usize) -> Address {
        self.code.memory_len += count;
        Address::try_from(self.code.memory_len).expect("a program's memory fits 32-bit addresses")
            - count as Address
    }

    fn blocks(&mut self, rows: usize) -> Address {
        self.code.memory_len = self.code.memory_len.next_multiple_of(LANES);
        self.scalars(rows.next_multiple_of(LANES))
    }

    fn register(&mut self, rows: usize) -> Address {
        let start = self.code.registers_len;
        self.code.registers_len += rows.next_multiple_of(LANES);
        start as Address
    }

    fn address(&self, task: usize) -> Address {
        match self.places[task] {
            Operand::Uniform(address) | Operand::Buffer(address) => address,
            _ => unreachable!("the schedule keeps whole whatever is read whole"),
        }
    }

    fn note_read(&mut self, leaf: &Leaf) {
        let len = &mut self.code.plane_lens[leaf.plane as usize];
        *len = leaf.slots.end().max(*len);
    }

    /// Scalar work, ordered so that instructions that do not depend on one another stand together, by kind. The
    /// CPU overlaps those, and a run of costly ones becomes a vector kernel.
    fn tape(&mut self, members: &[usize]) -> Vec<Step> {
        let tasks = self.tasks;
        let mut depths: FxHashMap<usize, usize> = FxHashMap::default();
        for &task in members {
            let deepest = tasks[task].args.iter().filter_map(|arg| depths.get(arg)).max();
            depths.insert(task, deepest.map_or(0, |depth| depth + 1));
        }
        let rank = |task: &usize| match (tasks[*task].output, tasks[*task].expr.kind()) {
            (None, Kind::Unary(op)) => (depths[task], 1, *op as u8),
            (None, Kind::Binary(op)) => (depths[task], 2, *op as u8),
            _ => (depths[task], 0, 0),
        };
        let mut members = members.to_vec();
        members.sort_by_cached_key(rank);
        let (mut steps, mut instructions) = (Vec::new(), Vec::new());
        for run in members.chunk_by(|a, b| rank(a) == rank(b)) {
            match self.vectorised(run) {
                Some(stage) => {
                    steps.extend([Step::Tape(std::mem::take(&mut instructions)), Step::Stage(stage)])
                }
                None => instructions.extend(run.iter().filter_map(|&task| self.instruction(task))),
            }
        }
        steps.push(Step::Tape(instructions));
        steps
    }

    /// One kernel for several scalar nodes of the same costly operation.
    fn vectorised(&mut self, run: &[usize]) -> Option<Stage> {
        const FEWEST: usize = 6;
        const CHEAPEST: f64 = 5.0;
        let (first, rows) = (&self.tasks[run[0]], run.len());
        let cost = match first.expr.kind() {
            _ if first.output.is_some() => 0.0,
            Kind::Unary(op) if !op.is_lanewise() => op.cost(),
            Kind::Binary(op) => op.cost(),
            _ => 0.0,
        };
        (rows >= FEWEST && cost >= CHEAPEST).then_some(())?;
        let (mut kernels, mut args) = (Vec::new(), Vec::new());
        for which in 0..first.args.len() {
            let index = run.iter().map(|&task| self.address(self.tasks[task].args[which])).collect();
            args.push(Operand::Buffer(self.blocks(rows)));
            kernels.push(Kernel::GatherBuffer { from: 0, index, out: args[which].clone() });
        }
        let results = self.blocks(rows);
        (results..).zip(run).for_each(|(address, &task)| self.places[task] = Operand::Uniform(address));
        let (a, out) = (args[0].clone(), Operand::Buffer(results));
        kernels.push(match *first.expr.kind() {
            Kind::Binary(op) => Kernel::Binary { op, a, b: args[1].clone(), out },
            Kind::Unary(op) => Kernel::Unary { op, a, out },
            _ => unreachable!("only operations have a cost"),
        });
        Some(Stage { rows, kernels, ..Stage::default() })
    }

    fn instruction(&mut self, position: usize) -> Option<Instruction> {
        let task = &self.tasks[position];
        let args: Vec<Address> = task.args.iter().map(|&arg| self.address(arg)).collect();
        if let Some(output) = task.output {
            return Some(Instruction::Emit { a: args[0], position: output.positions[0] });
        }
        let (out, results) = match task.expr.kind() {
            Kind::Take(index) => (args[0] + index[0], 0),
            Kind::Output(which) => (args[0] + *which as Address, 0),
            Kind::Call(_, results) => (self.scalars(*results), *results as Address),
            _ => (self.scalars(1), 1),
        };
        self.places[position] = Operand::Uniform(out);
        let lane = |op| {
            let args = args.iter().copied().map(Operand::Uniform).collect();
            Instruction::Lane(Box::new(Lanewise {
                op,
                args,
                results: (out..out + results).map(Operand::Uniform).collect(),
            }))
        };
        Some(match task.expr.kind() {
            Kind::Take(_) | Kind::Output(_) => return None,
            Kind::Const(value) => {
                self.code.constants.push((out, *value));
                return None;
            }
            Kind::State(leaf) => {
                self.note_read(leaf);
                Instruction::Load { plane: leaf.plane, slot: leaf.slots[0], out }
            }
            Kind::Unary(op) => Instruction::Unary { op: *op, a: args[0], out },
            Kind::Binary(Binary::Add) => Instruction::Add { a: args[0], b: args[1], out },
            Kind::Binary(Binary::Sub) => Instruction::Sub { a: args[0], b: args[1], out },
            Kind::Binary(Binary::Mul) => Instruction::Mul { a: args[0], b: args[1], out },
            Kind::Binary(op) => Instruction::Binary { op: *op, a: args[0], b: args[1], out },
            Kind::Select => lane(LaneOp::Select),
            Kind::Pick => lane(LaneOp::Pick),
            Kind::Call(routine, _) => lane(LaneOp::Call(routine.clone())),
            _ => unreachable!("a node over rows is not on the tape"),
        })
    }

    fn recurrence(&mut self, position: usize) -> Step {
        let task = &self.tasks[position];
        let Kind::Recurrence { earlier, transposed } = task.expr.kind() else {
            unreachable!("scheduled by kind")
        };
        let out = self.blocks(task.expr.rows());
        self.places[position] = Operand::Buffer(out);
        let args = task.args.iter().map(|&arg| self.places[arg].clone()).collect();
        Step::Recurrence { args, earlier: earlier.clone(), transposed: *transposed, out }
    }

    fn stage(&mut self, rows: usize, members: &[usize]) -> Stage {
        let stage = Stage { rows, ..Stage::default() };
        let free =
            self.registers.iter().filter(|(_, len)| *len >= rows.min(CHUNK)).map(|(at, _)| *at).collect();
        let mut builder = StageBuilder { stage, free, splatted: FxHashMap::default() };
        for &position in members {
            let kernel = self.kernel(position, &mut builder);
            builder.stage.kernels.extend(kernel);
            for &arg in &self.tasks[position].args {
                match self.places[arg] {
                    Operand::Register(at)
                        if self.tasks[arg].last_use == position && !builder.free.contains(&at) =>
                    {
                        builder.free.push(at);
                    }
                    _ => {}
                }
            }
        }
        let most_threads = ((builder.stage.cost() / WORK_PER_THREAD) as usize).min(rows / CHUNK);
        Stage { most_threads, ..builder.stage }
    }

    fn operand(&mut self, task: usize, builder: &mut StageBuilder) -> Operand {
        let Operand::Uniform(scalar) = self.places[task] else { return self.places[task].clone() };
        Operand::Uniform(*builder.splatted.entry(scalar).or_insert_with(|| {
            let block = self.blocks(1);
            match self.tasks[task].expr.as_constant() {
                Some(value) => {
                    self.code.constants.extend((block..block + LANES as Address).map(|at| (at, value)))
                }
                None => builder.stage.splats.push((scalar, block)),
            }
            block
        }))
    }

    fn result(&mut self, position: usize, builder: &mut StageBuilder) -> Operand {
        let rows = builder.stage.rows;
        self.places[position] = match self.tasks[position].escapes {
            true => Operand::Buffer(self.blocks(rows)),
            false => Operand::Register(builder.free.pop().unwrap_or_else(|| {
                let register = self.register(rows.min(CHUNK));
                self.registers.push((register, rows.min(CHUNK)));
                register
            })),
        };
        self.places[position].clone()
    }

    fn accumulator(&mut self, position: usize, stage: &mut Stage) -> Address {
        let (block, scalar) = (self.register(1), self.scalars(1));
        stage.totals.push((block, scalar));
        self.places[position] = Operand::Uniform(scalar);
        block
    }

    fn kernel(&mut self, position: usize, builder: &mut StageBuilder) -> Option<Kernel> {
        let (task, rows) = (&self.tasks[position], builder.stage.rows);
        let padded = rows.next_multiple_of(LANES);
        let is_scale = |which: usize| {
            task.output.is_none() && matches!(task.expr.kind(), Kind::Linear) && which.is_multiple_of(2)
        };
        let operand = |(which, &arg): (usize, &usize)| match is_scale(which) {
            true => self.places[arg].clone(),
            false => self.operand(arg, builder),
        };
        let args: Vec<Operand> = task.args.iter().enumerate().map(operand).collect();
        let arg = |which: usize| args[which].clone();
        if let Some(output) = task.output {
            return Some(Kernel::Scatter { a: arg(0), index: output.positions.clone(), buffer: None });
        }
        Some(match task.expr.kind() {
            Kind::Data(column) => {
                self.places[position] = Operand::Data(column.clone());
                return None;
            }
            Kind::Output(which) => {
                self.places[position] =
                    Operand::Buffer(self.address(task.args[0]) + (which * padded) as Address);
                return None;
            }
            Kind::State(leaf) => {
                self.note_read(leaf);
                Kernel::GatherState {
                    plane: leaf.plane,
                    index: leaf.slots.clone(),
                    out: self.result(position, builder),
                }
            }
            Kind::Take(index) => {
                let from = self.address(task.args[0]);
                Kernel::GatherBuffer { from, index: index.clone(), out: self.result(position, builder) }
            }
            Kind::Unary(op) => Kernel::Unary { op: *op, a: arg(0), out: self.result(position, builder) },
            Kind::Binary(op) => {
                Kernel::Binary { op: *op, a: arg(0), b: arg(1), out: self.result(position, builder) }
            }
            Kind::Select => Kernel::Select {
                condition: arg(0),
                yes: arg(1),
                no: arg(2),
                out: self.result(position, builder),
            },
            Kind::Linear => {
                let term = |pair: usize| (self.address(task.args[2 * pair]), arg(2 * pair + 1));
                Kernel::Linear {
                    terms: (0..args.len() / 2).map(term).collect(),
                    out: self.result(position, builder),
                }
            }
            Kind::Pick => Kernel::Lane(Lanewise {
                op: LaneOp::Pick,
                results: vec![self.result(position, builder)],
                args,
            }),
            Kind::Call(routine, count) => {
                let start = self.blocks(count * padded);
                self.places[position] = Operand::Buffer(start);
                let results =
                    (0..*count).map(|which| Operand::Buffer(start + (which * padded) as Address)).collect();
                Kernel::Lane(Lanewise { op: LaneOp::Call(routine.clone()), args, results })
            }
            Kind::Pool(index) => {
                let buffer = self.blocks(task.expr.rows());
                self.places[position] = Operand::Buffer(buffer);
                builder.stage.zeroed.push((buffer, task.expr.rows()));
                Kernel::Scatter { a: arg(0), index: index.clone(), buffer: Some(buffer) }
            }
            Kind::Total(_) => {
                Kernel::Total { a: arg(0), sum: self.accumulator(position, &mut builder.stage) }
            }
            Kind::TotalLn => {
                Kernel::TotalLn { a: arg(0), sum: self.accumulator(position, &mut builder.stage) }
            }
            Kind::Dot => {
                Kernel::Dot { a: arg(0), b: arg(1), sum: self.accumulator(position, &mut builder.stage) }
            }
            _ => unreachable!("constants and recurrences are not in a stage"),
        })
    }
}
