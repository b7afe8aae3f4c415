//! Loop-invariant code motion for machine code. Selection exposes work that 3AC did not show, such as putting a
//! constant or an address in a register, and much of that need not be done on every trip.
//!
//! ```text
//! L: li %t1, 1000              li %t1, 1000
//!    rem %x, %x, %t1    =>  L: rem %x, %x, %t1
//! ```
//!
//! An instruction can move if it is the only one to assign its register, and nothing in the loop assigns its operands.
//! No instruction of this machine traps, so it does not matter whether every trip ran it.

use do10_ir::machine::{Instruction, Reg, Stage};
use do10_ir::{BlockId, Editor, Position, SecondaryMap, StmtId, because};
use rustc_hash::FxHashMap;

use crate::analysis::machine::Definitions;
use crate::analysis::{LoopId, Loops};
use crate::pass::{Context, Needs, Pass};
use crate::rewrite::EdgeSplitter;

pub(crate) const PASS: Pass = Pass {
    name: "lift",
    title: "Lifting instructions out of loops",
    idea: "An instruction that gives the same result on every trip, as `li` does, moves to the loop's preheader.",
    relies_on: &[Loops::VIEW],
    needs: Needs::Stage(Stage::Selected),
    run,
    ..Pass::PLAIN
};

/// Each value that is lifted holds a register for the whole loop.
const MOST_LIFTED: usize = 20;

struct Lifter<'a> {
    loops: &'a Loops,
    definitions: Definitions<'a>,
    splitter: EdgeSplitter<'a>,
    /// The loop that each register's assignment has been lifted out of.
    lifted_from: SecondaryMap<Reg, Option<LoopId>>,
    /// What each preheader has been given, less its destination, and the register that holds it.
    given: SecondaryMap<LoopId, FxHashMap<Instruction, (Reg, StmtId)>>,
}

fn run(edit: &mut Editor, cx: &Context) {
    let (cfg, loops) = (cx.cfg(edit), cx.loops(edit));
    if edit.stage != Stage::Selected || loops.is_empty() {
        return;
    }
    let (lifted_from, given) = Default::default();
    let (definitions, splitter) = (Definitions::new(edit, cfg, loops), EdgeSplitter::new(cfg));
    let mut lifter = Lifter { loops, definitions, splitter, lifted_from, given };
    for &block in cfg.reverse_postorder().iter().filter(|&&block| loops.depth(block) > 0) {
        for &id in cfg.stmts(block) {
            lifter.consider(edit, block, id);
        }
    }
}

impl Lifter<'_> {
    /// Lifts an instruction out of every loop in which it is invariant. With no room there, it tries the innermost.
    fn consider(&mut self, edit: &mut Editor, block: BlockId, id: StmtId) {
        let Some(instruction) = edit[id].instr.machine().filter(|it| self.may_move(it)).cloned() else { return };
        let is_invariant = |loop_id| instruction.uses().all(|reg| self.is_invariant(reg, loop_id));
        let Some(outermost) = self.loops.outermost(block, is_invariant) else { return };

        let key = Instruction { rd: Reg::ZERO, ..instruction.clone() };
        let has_room =
            |&loop_id: &LoopId| self.given[loop_id].len() < MOST_LIFTED || self.given[loop_id].contains_key(&key);
        match [outermost].into_iter().chain(self.loops.innermost(block)).find(has_room) {
            Some(loop_id) => self.lift(edit, id, instruction.rd, key, loop_id),
            None => {
                let reason = because!(
                    "no-room",
                    "it is invariant, but at most {limit} values are lifted out of one loop",
                    limit = MOST_LIFTED
                );
                edit.decline(id, reason)
            }
        }
    }

    fn may_move(&self, instruction: &Instruction) -> bool {
        instruction.is_pure() && instruction.rd.is_virtual() && self.definitions.assignments(instruction.rd).len() == 1
    }

    fn is_invariant(&self, reg: Reg, loop_id: LoopId) -> bool {
        match self.lifted_from[reg] {
            _ if !reg.is_virtual() => reg == Reg::SP,
            Some(left) if self.loops.encloses(left, loop_id) => true,
            _ => self.definitions.assignments_in(reg, loop_id).is_empty(),
        }
    }

    fn lift(&mut self, edit: &mut Editor, id: StmtId, dest: Reg, key: Instruction, loop_id: LoopId) {
        let (cfg, natural) = (self.splitter.cfg(), &self.loops[loop_id]);
        let header = cfg.cite(natural.header);
        self.lifted_from[dest] = Some(loop_id);
        if let Some(&(holder, first)) = self.given[loop_id].get(&key) {
            let mut step = edit.step(because!(
                "lifted-already",
                "{first} has the same value ready before {header}",
                first,
                header
            ));
            step.replace(id, Instruction::copy(dest.bank(&step), dest, holder).into());
            return step.move_to(id, Position::After(first));
        }
        let mut step = edit.step(because!(
            "invariant",
            "its result depends only on its operands, which nothing in the loop at {header} assigns, and nothing else \
             assigns its register",
            header
        ));
        let preheader = self.splitter.on(&mut step, &natural.entries);
        step.move_to(id, preheader);
        self.given[loop_id].insert(key, (dest, id));
    }
}
