//! The dependence graph of a run of instructions (Aho et al., section 10.3.1), or of a loop's (section 10.5.5).

use do10_ir::machine::{Instruction, Op, Reg, Region, Unit, fits_immediate};
use do10_ir::{Routine, StmtId};

use super::{MOST_STAGES, is_fixed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DependenceKind {
    /// The later one reads what the earlier one assigns.
    Flow,
    /// It assigns what the earlier one reads.
    Anti,
    /// Both assign one register.
    Output,
    /// They may touch the same bytes, and one of them stores.
    Memory,
    /// A jump or a call stays last.
    Control,
}

#[derive(Clone, Copy, Debug)]
pub struct Dependence {
    /// Indices of instructions.
    pub from: usize,
    pub to: usize,
    pub kind: DependenceKind,
    /// How many cycles after `from` is issued `to` may be.
    pub delay: u32,
    /// How many trips later `to` comes.
    pub distance: u32,
}

#[derive(Clone, Debug)]
pub struct Dependences {
    pub stmts: Vec<StmtId>,
    pub code: Vec<Instruction>,
    pub edges: Vec<Dependence>,
    is_loop: bool,
}

impl Dependences {
    pub const VIEW: &str = "schedule";

    pub fn of_stretch(routine: &Routine, stmts: &[StmtId]) -> Dependences {
        Dependences::new(routine, stmts, false)
    }

    /// With the edges that lead into later trips. The block must end in a branch to itself.
    pub(crate) fn of_loop(routine: &Routine, stmts: &[StmtId]) -> Dependences {
        Dependences::new(routine, stmts, true)
    }

    fn new(routine: &Routine, stmts: &[StmtId], is_loop: bool) -> Dependences {
        let with_code = stmts.iter().filter_map(|&id| Some((id, routine[id].instr.machine()?.clone())));
        let (stmts, code): (Vec<_>, Vec<_>) = with_code.unzip();
        let ends_fixed = stmts.last().is_some_and(|&last| is_fixed(&routine[last].instr));
        let mut graph = Dependences::through_data(stmts, code, is_loop);
        if ends_fixed {
            graph.add_control_edges();
        }
        graph
    }

    /// Through registers and memory alone, given the instruction that each statement stands for.
    pub fn through_data(stmts: Vec<StmtId>, code: Vec<Instruction>, is_loop: bool) -> Dependences {
        let mut graph = Dependences { edges: Vec::with_capacity(2 * code.len()), stmts, code, is_loop };
        for to in 0..graph.code.len() {
            graph.add_register_edges(to);
            graph.add_memory_edges(to);
        }
        graph
    }

    /// The instructions before one, nearest first, each with how many trips earlier it runs.
    fn before(&self, to: usize) -> impl Iterator<Item = (usize, u32)> + use<> {
        let last_trip = if self.is_loop { to..self.code.len() } else { 0..0 };
        (0..to).rev().map(|from| (from, 0)).chain(last_trip.rev().map(|from| (from, 1)))
    }

    fn add_register_edges(&mut self, to: usize) {
        for reg in self.uses(to) {
            if let Some((from, distance)) =
                self.before(to).find(|&(from, _)| self.assigns(from) == Some(reg) || self.borrows(from, reg))
            {
                self.add(from, to, DependenceKind::Flow, distance);
            }
        }
        let scratch = self.code[to].needs_scratch().then_some(Reg::SCRATCH);
        for reg in self.assigns(to).into_iter().chain(scratch) {
            for (from, distance) in self.before(to) {
                if self.assigns(from) == Some(reg) {
                    self.add(from, to, DependenceKind::Output, distance);
                    break;
                }
                if self.uses(from).any(|used| used == reg) {
                    self.add(from, to, DependenceKind::Anti, distance);
                }
            }
        }
        // Whatever borrows the scratch register must be done with it before it is assigned by name.
        if self.assigns(to) == Some(Reg::SCRATCH) {
            for (from, distance) in self.before(to) {
                if self.borrows(from, Reg::SCRATCH) {
                    self.add(from, to, DependenceKind::Output, distance);
                }
            }
        }
    }

    fn assigns(&self, nth: usize) -> Option<Reg> {
        self.code[nth].dest()
    }

    fn borrows(&self, nth: usize, reg: Reg) -> bool {
        reg == Reg::SCRATCH && self.code[nth].needs_scratch()
    }

    /// A pointer that only steps is left out, since an offset can make up for its having stepped early or late.
    fn uses(&self, nth: usize) -> impl Iterator<Item = Reg> + use<> {
        let skipped = usize::from(self.is_loop && self.stepping_base(nth).is_some());
        self.code[nth].uses().skip(skipped)
    }

    /// If an access goes through a pointer that the loop changes only by `addi p, p, k`, that instruction.
    pub(crate) fn stepping_base(&self, nth: usize) -> Option<usize> {
        let access =
            Some(&self.code[nth]).filter(|it| it.width().is_some() && it.symbol.is_none() && it.rs1 != Reg::ZERO)?;
        let mut assignments = (0..self.code.len()).filter(|&other| self.assigns(other) == Some(access.rs1));
        let step = assignments.next().filter(|_| assignments.next().is_none())?;
        let Instruction { op: Op::Addi, rd, rs1, imm, symbol: None, .. } = self.code[step] else { return None };
        (rd == rs1 && fits_immediate(access.imm.abs() + MOST_STAGES as i64 * imm.abs())).then_some(step)
    }

    fn add_memory_edges(&mut self, to: usize) {
        let region = self.code[to].region;
        if region == Region::Constant {
            return;
        }
        for (from, nearest) in self.before(to) {
            if self.code[from].region != region || self.code[from].is_load() && self.code[to].is_load() {
                continue;
            }
            // Trips further apart than there are stages never overlap.
            let furthest = if self.is_loop { MOST_STAGES as u32 } else { 0 };
            if let Some(distance) = (nearest..=furthest).find(|&distance| self.may_overlap(from, to, distance)) {
                self.add(from, to, DependenceKind::Memory, distance);
            }
        }
    }

    fn may_overlap(&self, from: usize, to: usize, distance: u32) -> bool {
        let (a, b) = (&self.code[from], &self.code[to]);
        if a.rs1 != b.rs1 || a.symbol != b.symbol {
            return true;
        }
        // How far the base moves between the two.
        let moved = match self.stepping_base(from).filter(|_| self.is_loop) {
            Some(step) => self.code[step].imm * (i64::from(distance) + i64::from(step < to) - i64::from(step < from)),
            None => {
                let mut between = if distance == 0 { from..to } else { 0..self.code.len() };
                if between.any(|nth| self.assigns(nth) == Some(a.rs1)) {
                    return true;
                }
                0
            }
        };
        let width = |it: &Instruction| it.width().expect("only an access has a region");
        a.imm < b.imm + moved + width(b) && b.imm + moved < a.imm + width(a)
    }

    /// In a stretch, all comes before its end. In a loop, no trip starts before the last one's test has passed.
    fn add_control_edges(&mut self) {
        let last = self.code.len() - 1;
        for nth in 0..last {
            if self.is_loop {
                self.add(last, nth, DependenceKind::Control, 1);
            } else if self.edges.iter().all(|edge| edge.from != nth) {
                self.add(nth, last, DependenceKind::Control, 0);
            }
        }
    }

    /// Of two edges between the same instructions, the one that says more is kept.
    fn add(&mut self, from: usize, to: usize, kind: DependenceKind, distance: u32) {
        if from == to && kind != DependenceKind::Flow {
            return;
        }
        let delay = if kind == DependenceKind::Flow { self.latency(from) } else { self.code[from].length() };
        let into_it = self.edges.iter().rev().take_while(|edge| edge.to == to);
        if !into_it.into_iter().any(|edge| edge.from == from && edge.distance == distance && edge.delay >= delay) {
            self.edges.push(Dependence { from, to, kind, delay, distance });
        }
    }

    /// Counted from its first cycle, where the assembler makes several instructions of it.
    pub fn latency(&self, nth: usize) -> u32 {
        self.code[nth].length() - 1 + self.code[nth].op.timing().latency
    }

    /// The cycle in which each instruction is issued, when they run in this order.
    pub fn issue_cycles(&self, order: &[usize]) -> Vec<u32> {
        let mut pipeline = Pipeline::default();
        order.iter().map(|&nth| pipeline.issue(&self.code[nth])).collect()
    }

    /// How many cycles it takes to issue them all.
    pub fn cycles(&self, order: &[usize]) -> u32 {
        let mut pipeline = Pipeline::default();
        order.iter().for_each(|&nth| _ = pipeline.issue(&self.code[nth]));
        pipeline.now
    }

    /// What a trip of a loop takes as it is written, once it has settled.
    pub fn cycles_per_trip(&self) -> u32 {
        let trips =
            |count: usize| self.cycles(&(0..self.code.len()).cycle().take(count * self.code.len()).collect::<Vec<_>>());
        trips(3) - trips(2)
    }
}

/// The machine's pipeline, as far as timing goes.
#[derive(Default)]
pub(super) struct Pipeline {
    /// The first cycle in which nothing has been issued.
    pub(super) now: u32,
    /// The results that are still on their way, each with the cycle in which it can be used.
    pending: Vec<(Reg, u32)>,
    free: [u32; Unit::ALL.len()],
}

impl Pipeline {
    pub(super) fn earliest(&self, instruction: &Instruction) -> u32 {
        // A call and a return only pass their registers on.
        let is_read = |reg| reg == instruction.rs1 || reg == instruction.rs2;
        let operands = self.pending.iter().filter(|&&(reg, _)| is_read(reg)).map(|&(_, ready)| ready);
        operands.chain([self.free[instruction.op.timing().unit as usize]]).fold(self.now, u32::max)
    }

    pub(super) fn issue(&mut self, instruction: &Instruction) -> u32 {
        let (cycle, timing) = (self.earliest(instruction), instruction.op.timing());
        let last = cycle + instruction.length() - 1;
        self.now = last + 1;
        self.free[timing.unit as usize] = last + timing.busy;
        self.pending.retain(|&(reg, ready)| ready > self.now && reg != instruction.rd);
        self.pending.extend(instruction.dest().map(|reg| (reg, last + timing.latency)));
        cycle
    }
}
