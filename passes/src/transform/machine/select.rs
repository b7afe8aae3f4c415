//! Instruction selection (Appel, chapter 9; Aho et al., section 8.9).
//!
//! The statements of a block are joined into trees, and each tree is covered with tiles from a table. A tile's
//! instructions stand where the statement at its root stood. Each variable becomes a virtual register, unless it must
//! lie in memory.
//!
//! ```text
//! t1 = p + 8             ld %t2, 8(%p)
//! t2 = *t1         =>    slli %x, %t2, 2
//! x = t2 * 4
//! ```

mod calls;
mod emit;
mod ends;

use do10_ir::machine::{Instruction, Op, Reg, Stage};
use do10_ir::{Branch, Editor, Expr, Instr, Position, StepEditor, StmtId, UnaryOp, because};
use itertools::Itertools;

use crate::analysis::machine::{Covering, Forest, Method, TILES, residents};
use crate::pass::{Context, Needs, Options, Pass};
use emit::Emitter;

pub(crate) const PASS: Pass = Pass {
    name: "select",
    title: "Instruction selection",
    idea: "Each expression tree is covered with tiles, and each tile is one or a few RISC-V instructions.",
    relies_on: &[Covering::VIEW],
    is_local: true,
    options: Options::Words(&["munch"]),
    needs: Needs::Stage(Stage::Tac),
    run,
    ..Pass::PLAIN
};

fn run(edit: &mut Editor, cx: &Context) {
    if edit.stage != Stage::Tac {
        return;
    }
    let cfg = cx.cfg(edit);
    let forest = Forest::new(edit, cfg, residents(edit, cx.facts, &cx.whole.cell_units));
    let method = if cx.option == "munch" { Method::Munch } else { Method::LeastCost };
    let mut emitter = Emitter::new(edit, cx, Covering::new(&forest, &TILES, method), forest);

    emitter.fix_cell_units(edit);
    emitter.enter(edit);
    for &id in cfg.listing() {
        let is_filler = edit.is_hidden(id) && edit[id].instr == Instr::Nop;
        if emitter.forest.root(id).is_some() {
            select_tree(edit, &mut emitter, id);
        } else if !emitter.forest.is_taken(id) && !is_filler {
            select_other(edit, &mut emitter, id);
        }
    }
    emitter.leave(edit);
}

fn select_tree(edit: &mut Editor, emitter: &mut Emitter, id: StmtId) {
    let root = emitter.forest.root(id).expect("it has a tree");
    let cost = emitter.covering.cost(root) as usize;
    let tree = if edit.is_recording() { format!("`{}`", emitter.forest.spelt(edit, root)) } else { String::new() };
    let mut step = match emitter.covering.method {
        _ if cost == 0 => {
            edit.step(because!("in-register", "{tree} needs no tile, only a copy to the variable's register", tree))
        }
        Method::LeastCost => edit.step(because!("tiles", "no covering of {tree} costs less than {cost}", tree, cost)),
        Method::Munch => edit.step(because!(
            "munch",
            "from the root of {tree} down, the largest tile that fits is taken each time, at a cost of {cost} in all",
            tree,
            cost
        )),
    };
    emitter.forest.at = Some(id);
    emitter.statement(&mut step, id, root);
    if let Instr::Branch(Branch { otherwise: Some(otherwise), .. }) = step[id].instr {
        emitter.push(Instruction::jump(otherwise));
    }
    replace(&mut step, emitter, id);
}

/// A statement that is no tree.
fn select_other(edit: &mut Editor, emitter: &mut Emitter, id: StmtId) {
    emitter.forest.at = Some(id);
    let instr = edit[id].instr.clone();
    let mut step = match instr {
        Instr::Call(_) | Instr::Return(_) => {
            edit.step(because!("convention", "the calling convention says where arguments and results go"))
        }
        Instr::Goto(_) | Instr::Nop => edit.step(because!("as-it-is", "it computes nothing, so it needs no tiles")),
        _ if instr.is_open() => edit.step(because!("open", "no test says which way to go, so a run must stop here")),
        _ => edit.step(because!("library", "the machine has no instruction for it, so a routine is called")),
    };
    match instr {
        Instr::Call(call) => emitter.call_routine(&mut step, &call),
        Instr::Return(value) => emitter.return_value(&mut step, value),
        Instr::Stop => emitter.stop(),
        Instr::Print(print) => emitter.print(&mut step, &print),
        Instr::Input { dest, ends_line, wanted, operand } => emitter.input(&mut step, dest, ends_line, wanted, operand),
        Instr::Alloc { dest, cells, in_bytes } => emitter.alloc(&mut step, dest, cells, in_bytes),
        Instr::Free(address) => emitter.free(&mut step, address),
        Instr::Assign { dest, value: Expr::Unary(UnaryOp::Length, array) } => emitter.length(&mut step, dest, array),
        Instr::Goto(target) => emitter.push(Instruction::jump(target)),
        Instr::Nop => {}
        _ => open_choice(emitter, &instr),
    }
    replace(&mut step, emitter, id);
}

/// The branches are never reached, but they keep the flow graph as it was.
fn open_choice(emitter: &mut Emitter, instr: &Instr) {
    emitter.push(Instruction::new(Op::Ebreak));
    let mut targets = instr.targets();
    let last = if instr.falls_through() { None } else { targets.pop() };
    for target in targets {
        emitter.push(Instruction::branch(Op::Bnez, Reg::ZERO, Reg::ZERO, target));
    }
    if let Some(last) = last {
        emitter.push(Instruction::jump(last));
    }
}

/// Puts the instructions that have been emitted in the places of a statement and of those that its tree took in.
fn replace(step: &mut StepEditor, emitter: &mut Emitter, root: StmtId) {
    let mut code = emitter.take();
    for id in emitter.forest.statements(root) {
        let mut own = code.extract_if(.., |(stmt, _)| *stmt == Some(id)).map(|(_, instruction)| instruction);
        let Some(first) = own.next() else {
            step.remove(id);
            continue;
        };
        step.replace(id, first.into());
        let mut last = id;
        for instruction in own.collect_vec() {
            last = step.insert(Position::After(last), instruction.into());
        }
    }
}
