//! A loop of machine code, read as the lines from its header down to the jump back.

use do10_ir::dataflow::Solution;
use do10_ir::machine::{Instruction, Op, Reg, Symbol};
use do10_ir::{BitSet, BlockId, Cfg, EntityRef, Label, Routine, Span, StmtId, Way};

use super::obstacle::Obstacle;
use crate::analysis::{LoopId, Loops};

pub(super) struct Body {
    /// Those of the lines, and then that of the closing jump.
    pub(super) stmts: Vec<StmtId>,
    pub(super) lines: Vec<Line>,
    /// The branch or jump back to the header.
    pub(super) closing: Instruction,
    /// The preheader, if the loop has one just above it.
    pub(super) above: Vec<Instruction>,
    pub(super) live_at_closing: BitSet,
    pub(super) live_below: BitSet,
    /// The registers that only some trips assign, or that an inner loop names.
    pinned: BitSet,
}

pub(super) struct Line {
    pub(super) instruction: Instruction,
    pub(super) span: Span,
    pub(super) goes: Goes,
    /// Every trip that goes round runs it exactly once.
    pub(super) is_on_every_trip: bool,
}

/// Where a line may jump.
pub(super) enum Goes {
    Nowhere,
    ToLine(usize),
    Out { live: BitSet },
}

impl Body {
    pub(super) fn new(
        routine: &Routine,
        cfg: &Cfg,
        loops: &Loops,
        liveness: &Solution<BitSet>,
        loop_id: LoopId,
    ) -> Result<Body, Obstacle> {
        let blocks = blocks_in_a_row(cfg, loops, loop_id).ok_or(Obstacle::Scattered)?;
        let bottom = blocks[blocks.len() - 1];
        let stmts: Vec<StmtId> = blocks.iter().flat_map(|&block| cfg.stmts(block)).copied().collect();

        let mut lines = Vec::new();
        for &id in &stmts {
            let instruction = routine[id].instr.machine().ok_or(Obstacle::Scattered)?.clone();
            if instruction.op == Op::Call {
                return Err(Obstacle::Calls);
            }
            let goes = match instruction.target().map(|label| cfg.block_at(label)) {
                None => Goes::Nowhere,
                Some(block) if blocks.binary_search(&block).is_ok() => {
                    Goes::ToLine(cfg.position(cfg.stmts(block)[0]) - cfg.position(stmts[0]))
                }
                Some(block) => Goes::Out { live: liveness.entry(block).clone() },
            };
            lines.push(Line { instruction, span: routine[id].span, goes, is_on_every_trip: true });
        }
        let closing = lines.pop().expect("a loop has a jump back").instruction;
        let mut live_at_closing = liveness.exit(bottom).clone();
        for reg in closing.uses() {
            live_at_closing.insert(reg.index());
        }
        let live_below = liveness.entry(BlockId::new(bottom.index() + 1)).clone();

        let above = match loops[loop_id].entries[..] {
            [entry] if cfg.edges_from(entry.from).all(|edge| edge.way == Way::Fall) => cfg.stmts(entry.from),
            _ => &[],
        };
        let above = above.iter().filter_map(|&id| routine[id].instr.machine().cloned()).collect();
        let mut body = Body { stmts, lines, closing, above, live_at_closing, live_below, pinned: BitSet::new() };
        body.follow_jumps();
        Ok(body)
    }

    /// Finds the lines that a jump may skip or repeat, and pins their registers.
    fn follow_jumps(&mut self) {
        for from in 0..self.lines.len() {
            let Goes::ToLine(to) = self.lines[from].goes else { continue };
            let is_inner_loop = to <= from;
            let crossed = if is_inner_loop { to..from + 1 } else { from + 1..to };
            for line in &mut self.lines[crossed] {
                line.is_on_every_trip = false;
                // A step that was put off until an inner loop read it would be made on each of that loop's trips.
                let read = line.instruction.uses().filter(|_| is_inner_loop);
                for reg in read.chain(line.instruction.dest()) {
                    self.pinned.insert(reg.index());
                }
            }
        }
    }

    /// Whether each copy of the body may keep a register's value somewhere else.
    pub(super) fn may_rename(&self, reg: Reg) -> bool {
        reg.is_virtual() && !self.pinned.contains(reg.index())
    }

    /// Whether it has a copy that can wait, or a step whose result is not needed at once.
    pub(super) fn has_work_to_put_off(&self) -> bool {
        let can_wait = |it: &Instruction| it.as_copy().is_some() || !self.needs_on_every_trip(it.rd);
        let mut code = self.lines.iter().map(|line| &line.instruction);
        code.any(|it| only_adds_constant(it) && self.may_rename(it.rd) && self.may_rename(it.rs1) && can_wait(it))
    }

    pub(super) fn may_leave_early(&self) -> bool {
        self.lines.iter().any(|line| matches!(line.goes, Goes::Out { .. }))
    }

    /// Whether every trip reads a register where no constant can be added to it.
    pub(super) fn needs_on_every_trip(&self, reg: Reg) -> bool {
        let mut code = self.lines.iter().filter(|line| line.is_on_every_trip).map(|line| &line.instruction);
        code.any(|it| it.rs2 == reg || it.rs1 == reg && !takes_offset(it))
    }

    /// The lines that assign a register, by number.
    pub(super) fn assignments(&self, reg: Reg) -> Vec<usize> {
        (0..self.lines.len()).filter(|&nth| self.lines[nth].instruction.dest() == Some(reg)).collect()
    }

    /// A branch that is taken when the closing one is not.
    pub(super) fn leaving(&self, to: Label) -> Instruction {
        let op = self.closing.op.opposite().expect("the loop closes with a branch");
        Instruction { op, ..self.closing.clone() }.at(Symbol::Label(to))
    }
}

/// A copy is an addition of zero.
pub(super) fn only_adds_constant(instruction: &Instruction) -> bool {
    instruction.as_copy().is_some() || instruction.op == Op::Addi && instruction.symbol.is_none()
}

/// Whether it adds a constant to its first operand, so that it could as well add a larger one.
pub(super) fn takes_offset(instruction: &Instruction) -> bool {
    only_adds_constant(instruction) || instruction.width().is_some() && instruction.symbol.is_none()
}

/// The blocks from the header down to the only jump back. They may include some that are on a way out of the loop.
fn blocks_in_a_row(cfg: &Cfg, loops: &Loops, loop_id: LoopId) -> Option<Vec<BlockId>> {
    let natural = &loops[loop_id];
    let [back] = natural.back_edges[..] else { return None };
    let row = natural.header..=back.from;
    if back.way == Way::Fall || !loops.blocks(loop_id).iter().all(|block| row.contains(block)) {
        return None;
    }
    let blocks: Vec<BlockId> = (natural.header.index()..=back.from.index()).map(BlockId::new).collect();
    for &block in &blocks[1..] {
        let has_side_entry = cfg.preds(block).any(|from| !row.contains(&from));
        let is_foreign_loop = loops.headed_by(block).is_some() && !loops.contains(loop_id, block);
        if has_side_entry || is_foreign_loop {
            return None;
        }
    }
    Some(blocks)
}
