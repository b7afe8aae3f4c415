//! Test replacement for machine code, where addresses can be compared. A loop that counts down to zero beside a
//! pointer that steps can stop when the pointer gets to its end, and then needs no counter.
//!
//! ```text
//!                               slli %t1, %n, 3
//!                               add %end, %p, %t1
//! L: addi %p, %p, 8      =>  L: addi %p, %p, 8
//!    addi %n, %n, -1            bne %p, %end, L
//!    bnez %n, L
//! ```

use do10_ir::dataflow::Solution;
use do10_ir::machine::{Instruction, Op, Reg, Stage, fits_immediate};
use do10_ir::{BitSet, Editor, EntityRef, Position, Routine, StepEditor, StmtId, Type, because};

use crate::analysis::machine::{Definitions, LiveRegisters};
use crate::analysis::{LoopId, Loops};
use crate::pass::{Context, Needs, Pass};
use crate::rewrite::EdgeSplitter;

pub(crate) const PASS: Pass = Pass {
    name: "exits",
    title: "Exit tests on pointers",
    idea: "A loop that counts down beside a stepping pointer tests the pointer instead, and loses its counter.",
    relies_on: &[Loops::VIEW],
    needs: Needs::Stage(Stage::Selected),
    run,
    ..Pass::PLAIN
};

/// To show that a count is modest the pass looks so many assignments back, and at so many to each register.
const DEEPEST: u32 = 6;
const MOST_ASSIGNMENTS: usize = 3;

/// `addi reg, reg, by`, which is the only assignment to that register in a loop.
#[derive(Clone, Copy)]
struct Stepping {
    stmt: StmtId,
    reg: Reg,
    by: i64,
}

struct Plan {
    loop_id: LoopId,
    test: StmtId,
    counter: Stepping,
    pointer: Stepping,
    /// The counter's only other assignment, if that gives it a constant or copies a register that is assigned once.
    start: Option<StmtId>,
}

fn run(edit: &mut Editor, cx: &Context) {
    let (cfg, loops) = (cx.cfg(edit), cx.loops(edit));
    if edit.stage != Stage::Selected || loops.is_empty() {
        return;
    }
    let definitions = Definitions::new(edit, cfg, loops);
    let liveness = LiveRegisters::new(edit).solve(edit, cfg);
    let mut plans = Vec::new();
    for loop_id in loops.ids() {
        for &block in loops.own_blocks(loop_id) {
            plans.extend(plan(edit, cx, &definitions, &liveness, loop_id, cfg.stmts(block)));
        }
    }
    let mut splitter = EdgeSplitter::new(cfg);
    for plan in plans {
        let mut step = edit.step(because!(
            "pointer-test",
            "only this test reads the count that {counter} steps, and {pointer} steps its register exactly as often",
            counter = plan.counter.stmt,
            pointer = plan.pointer.stmt
        ));
        let preheader = splitter.on(&mut step, &loops[plan.loop_id].entries);
        let end = end_of_pointer(&mut step, preheader, &plan);
        let test = step[plan.test].instr.machine().expect("it is a branch");
        let op = if test.op == Op::Bnez { Op::Bne } else { Op::Beq };
        step.replace(plan.test, Instruction { op, rs1: plan.pointer.reg, rs2: end, ..test.clone() }.into());
        step.remove(plan.counter.stmt);
        if let Some(start) = plan.start {
            step.remove(start);
        }
    }
}

fn plan(
    edit: &mut Editor,
    cx: &Context,
    definitions: &Definitions,
    liveness: &Solution<BitSet>,
    loop_id: LoopId,
    stmts: &[StmtId],
) -> Option<Plan> {
    let (cfg, loops) = (cx.cfg(edit), cx.loops(edit));
    let (routine, (&test, body)) = (&**edit, stmts.split_last()?);
    let tested = routine[test].instr.machine().filter(|it| matches!(it.op, Op::Bnez | Op::Beqz))?.rs1;
    let stepping = |&stmt: &StmtId| match *routine[stmt].instr.machine()? {
        Instruction { op: Op::Addi, rd, rs1, imm, symbol: None, .. } if rd == rs1 && rd.is_virtual() && imm != 0 => {
            (definitions.assignments_in(rd, loop_id) == [stmt]).then_some(Stepping { stmt, reg: rd, by: imm })
        }
        _ => None,
    };
    let counter = body.iter().filter_map(stepping).find(|it| it.reg == tested && it.by == -1)?;
    let Some(pointer) = body.iter().filter_map(stepping).find(|it| it.reg != tested) else {
        let reason = because!(
            "no-pointer",
            "{counter} counts down, but its block has no other `addi` that alone steps a virtual register in the loop",
            counter = counter.stmt
        );
        edit.decline(test, reason);
        return None;
    };
    // If it were live on the way out, it might come back in part way through its count.
    let is_private = definitions.uses_in(tested, loop_id).len() == 2
        && loops.exits(loop_id).all(|exit| !liveness.entry(exit.to).contains(tested.index()));
    if !is_private {
        let reason = because!(
            "count-needed",
            "the count that {counter} steps is read elsewhere in the loop, or is live after it",
            counter = counter.stmt
        );
        edit.decline(test, reason);
        return None;
    }
    // A huge count would make the end wrap round. No run could tell, unless it may leave early or be seen on its way.
    let mut code = loops.blocks(loop_id).iter().flat_map(|&block| cfg.stmts(block));
    let may_end_early = loops.exits(loop_id).len() > 1
        || code.any(|&id| routine[id].instr.machine().is_some_and(|it| it.op == Op::Call));
    if may_end_early && pointer.by.abs() > 1 && !is_modest(routine, definitions, tested, counter.stmt, DEEPEST) {
        let reason = because!(
            "may-wrap",
            "its loop has a call or another way out, and the pass cannot show that the count that {counter} steps is \
             too small for the end to wrap round",
            counter = counter.stmt
        );
        edit.decline(test, reason);
        return None;
    }
    Some(Plan { loop_id, test, counter, pointer, start: simple_start(routine, definitions, counter) })
}

/// See [`Plan::start`]. Nothing but the step and the test may read the counter.
fn simple_start(routine: &Routine, definitions: &Definitions, counter: Stepping) -> Option<StmtId> {
    let [a, b] = *definitions.assignments(counter.reg) else { return None };
    if definitions.uses(counter.reg).len() != 2 {
        return None;
    }
    let start = if a == counter.stmt { b } else { a };
    let it = routine[start].instr.machine()?;
    let is_steady_copy = it.op == Op::Mv && it.rs1.is_virtual() && definitions.assignments(it.rs1).len() == 1;
    (it.op == Op::Li || is_steady_copy).then_some(start)
}

/// Whether a register gets only what is made of a few integers of 32 bits, leaving aside the count's own step.
fn is_modest(routine: &Routine, definitions: &Definitions, reg: Reg, step: StmtId, depth: u32) -> bool {
    let Some(var) = reg.var() else { return reg == Reg::ZERO };
    let gives_modest = |&id: &StmtId| {
        let it = routine[id].instr.machine().expect("only an instruction assigns a register");
        let is_operand_modest = |reg| is_modest(routine, definitions, reg, step, depth - 1);
        match it.op {
            Op::Lw => true,
            Op::Li => i32::try_from(it.imm).is_ok(),
            Op::Mv | Op::Neg | Op::Addi | Op::Add | Op::Sub | Op::Div | Op::Srai => {
                id == step || it.uses().all(is_operand_modest)
            }
            _ => false,
        }
    };
    let assignments = definitions.assignments(reg);
    routine[var].ty == Type::Integer
        || depth > 0 && assignments.len() <= MOST_ASSIGNMENTS && assignments.iter().all(gives_modest)
}

/// `pointer + trips × step`. Where the trips come from outside, `lift` can take the product further out.
fn end_of_pointer(step: &mut StepEditor, at: Position, plan: &Plan) -> Reg {
    let Stepping { reg: pointer, by, .. } = plan.pointer;
    let start = plan.start.and_then(|start| step[start].instr.machine()).cloned();
    let mut compute = |instruction: Instruction| {
        let rd = step.temporary(Type::Integer8).into();
        step.insert(at, Instruction { rd, ..instruction }.into());
        rd
    };
    let none = Reg::ZERO;
    let span = match start {
        Some(Instruction { op: Op::Li, imm: trips, .. }) => match trips.wrapping_mul(by) {
            span if fits_immediate(span) => return compute(Instruction::immediate(Op::Addi, none, pointer, span)),
            span => compute(Instruction::constant(none, span)),
        },
        _ => {
            let trips = start.map_or(plan.counter.reg, |copy| copy.rs1);
            let span = match by.unsigned_abs() {
                1 => trips,
                size if size.is_power_of_two() => {
                    compute(Instruction::immediate(Op::Slli, none, trips, size.ilog2().into()))
                }
                size => {
                    let size = compute(Instruction::constant(none, size as i64));
                    compute(Instruction::binary(Op::Mul, none, trips, size))
                }
            };
            return compute(Instruction::binary(if by > 0 { Op::Add } else { Op::Sub }, none, pointer, span));
        }
    };
    compute(Instruction::binary(Op::Add, none, pointer, span))
}
