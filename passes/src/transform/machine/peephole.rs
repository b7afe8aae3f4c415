//! Peephole optimisation (Aho et al., section 8.7): a few instructions at a time are replaced by fewer or cheaper ones.
//!
//! ```text
//! sw t0, 8(sp)                          beq a0, a1, L
//! lw t1, 8(sp)    =>   mv t1, t0        j M             =>    bne a0, a1, M
//!                                    L:
//! ```

use do10_ir::machine::{Instruction, Op, Reg, Region, Stage};
use do10_ir::{BitSet, BlockId, Cfg, Editor, EntityRef, Position, StmtId, because};

use crate::analysis::machine::LiveRegisters;
use crate::pass::{Context, Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "peephole",
    title: "Peephole optimisation",
    idea: "Short runs of instructions are tidied: reloads, needless copies, dead results and jumps that lead nowhere new.",
    is_local: true,
    needs: Needs::Stage(Stage::Selected),
    run,
    ..Pass::PLAIN
};

/// How far back it looks for a value that is at hand already.
const WINDOW: usize = 8;
/// How far back it looks in order to say that the window was too short.
const FURTHEST_EXPLAINED: usize = 64;

fn run(edit: &mut Editor, cx: &Context) {
    let (cfg, revision) = (cx.cfg(edit), edit.revision());
    let registers = LiveRegisters::new(edit);
    let liveness = registers.solve(edit, cfg);
    for block in cfg.blocks().filter(|&block| cfg.is_reachable(block)) {
        reuse_values(edit, cfg.stmts(block));
        remove_needless(edit, &registers, cfg.stmts(block), liveness.exit(block).clone());
    }
    // A block that has been emptied is no longer where the flow graph has it.
    if edit.layout_edits() == 0 {
        tidy_jumps(edit, cfg);
    }
    if edit.revision() != revision {
        cx.again();
    }
}

fn instruction(edit: &Editor, id: StmtId) -> Option<Instruction> {
    edit[id].instr.machine().filter(|_| edit.contains(id)).cloned()
}

/// A load, or a constant, whose value an instruction just above has left in a register.
fn reuse_values(edit: &mut Editor, stmts: &[StmtId]) {
    for (nth, &id) in stmts.iter().enumerate() {
        let Some(wanted) = edit[id].instr.machine().filter(|it| it.is_load() || it.is_pure() && it.length() > 1) else {
            continue;
        };
        let within = |reach: usize| holder(edit, wanted, &stmts[nth.saturating_sub(reach)..nth]);
        if let Some((source, holder)) = within(WINDOW) {
            let copy = Instruction::copy(wanted.rd.bank(edit), wanted.rd, holder);
            let holder = holder_name(edit, holder);
            edit.step(because!("at-hand", "{holder} has held the same value since {source}", holder, source))
                .replace(id, copy.into());
        } else if edit.is_recording()
            && let Some((source, holder)) = within(FURTHEST_EXPLAINED)
        {
            let holder = holder_name(edit, holder);
            let reason = because!(
                "window-limit",
                "{holder} has held the same value since {source}, but the pass looks only {limit} instructions back",
                holder,
                source,
                limit = WINDOW
            );
            edit.decline(id, reason);
        }
    }
}

fn holder_name(edit: &Editor, reg: Reg) -> String {
    match reg.var() {
        Some(var) => format!("`%{}`", edit[var].name),
        None => format!("`{}`", reg.name().unwrap_or_default()),
    }
}

/// The nearest instruction that leaves the wanted value in a register, if nothing since may have changed either.
fn holder(edit: &Editor, wanted: &Instruction, above: &[StmtId]) -> Option<(StmtId, Reg)> {
    let mut changed = Vec::new();
    for &id in above.iter().rev() {
        let other = edit[id].instr.machine()?;
        if other.op == Op::Call || other.dest() == Some(wanted.rs1) {
            return None;
        }
        let is_same_place = (other.rs1, other.imm, &other.symbol) == (wanted.rs1, wanted.imm, &wanted.symbol);
        let stores_it =
            other.is_store() && other.width() == wanted.width() && other.rs2.bank(edit) == wanted.rd.bank(edit);
        let holder = if stores_it { other.rs2 } else { other.rd };
        if is_same_place && (stores_it || other.op == wanted.op) && !changed.contains(&holder) && holder != Reg::SCRATCH
        {
            return Some((id, holder));
        }
        let overwrites = other.is_store() && other.region == wanted.region && wanted.region != Region::Constant;
        if overwrites || other.needs_scratch() && wanted.rs1 == Reg::SCRATCH {
            return None;
        }
        changed.extend(other.dest());
    }
    None
}

/// From the bottom up, knowing what is live.
fn remove_needless(edit: &mut Editor, registers: &LiveRegisters, stmts: &[StmtId], mut live: BitSet) {
    for (nth, &id) in stmts.iter().enumerate().rev() {
        let Some(it) = instruction(edit, id) else { continue };
        let is_live =
            |reg: Reg| live.contains(reg.index()) || reg == Reg::SP || edit.stage == Stage::Framed && is_restored(reg);
        let source = copied_from(&it);
        let above = nth.checked_sub(1).and_then(|above| Some((stmts[above], instruction(edit, stmts[above])?)));
        if source == Some(it.rd) {
            edit.step(because!("idle", "it leaves its register as it is")).remove(id);
        } else if it.dest().is_some_and(|dest| !is_live(dest)) {
            edit.step(because!("dead", "nothing reads its result")).remove(id);
        } else if let Some((above, producer)) =
            above.filter(|(_, above)| above.dest().is_some_and(|dest| Some(dest) == source && !is_live(dest)))
        {
            let mut step =
                edit.step(because!("in-place", "only the copy at {id} reads the result of {above}", id, above));
            step.replace(above, Instruction { rd: it.rd, ..producer }.into());
            step.remove(id);
        } else {
            registers.step_back(&edit[id].instr, &mut live);
        }
    }
}

/// The source of a copy, or of an addition of zero.
fn copied_from(it: &Instruction) -> Option<Reg> {
    if let Some((_, source)) = it.as_copy() {
        return Some(source);
    }
    (it.op == Op::Addi && it.imm == 0 && it.symbol.is_none()).then_some(it.rs1)
}

/// What an epilogue loads is for the caller, and no instruction here names it again.
fn is_restored(reg: Reg) -> bool {
    reg == Reg::RA || do10_ir::machine::RegSet::CALLEE_SAVED.contains(reg)
}

fn tidy_jumps(edit: &mut Editor, cfg: &Cfg) {
    let only = |edit: &Editor, block: BlockId| match *cfg.stmts(block) {
        [id] => instruction(edit, id).map(|it| (id, it)),
        _ => None,
    };
    // Each change rests on a block and the one below it, so the next change starts beyond those.
    let mut blocks = cfg.blocks();
    while let Some(block) = blocks.next() {
        if !cfg.is_reachable(block) {
            for &id in cfg.stmts(block) {
                edit.step(because!("unreachable", "no path leads to it")).remove(id);
            }
            continue;
        }
        let Some((id, jump)) = cfg.last(block).and_then(|id| Some((id, instruction(edit, id)?))) else { continue };
        let Some(target) = jump.target().map(|label| cfg.block_at(label)) else { continue };
        let below = BlockId::new(block.index() + 1);
        match (only(edit, below), only(edit, target)) {
            _ if target == below => edit.step(because!("next", "it leads to the next instruction")).remove(id),
            (Some((over, Instruction { op: Op::J, symbol, .. })), _)
                if jump.is_branch()
                    && target.index() == below.index() + 1
                    && cfg.preds(below).count() == 1
                    && !edit.is_labelled(over) =>
            {
                let mut step = edit.step(because!("over-jump", "it only branches round the jump at {over}", over));
                step.replace(
                    id,
                    Instruction { op: jump.op.opposite().expect("it is a branch"), symbol, ..jump }.into(),
                );
                step.remove(over);
                blocks.next();
            }
            _ if jump.is_branch() && target.index() == below.index() + 1 && is_loop_tail(edit, cfg, below) => {
                turn_loop(edit, cfg, id, below);
                blocks.next();
            }
            (_, Some((next, Instruction { op: Op::J, symbol, .. }))) if !leads_to_jump(edit, next) => {
                let mut step = edit.step(because!("jump-to-jump", "its target, {next}, only jumps on", next));
                step.replace(id, Instruction { symbol, ..jump }.into());
            }
            (_, Some((next, ret @ Instruction { op: Op::Ret, .. }))) if jump.op == Op::J => {
                edit.step(because!("jump-to-return", "its target, {next}, only returns", next)).replace(id, ret.into());
            }
            _ => {}
        }
    }
}

/// Whether a block is short, is only fallen into, and ends by jumping back to the top of a loop.
fn is_loop_tail(edit: &Editor, cfg: &Cfg, block: BlockId) -> bool {
    let stmts = cfg.stmts(block);
    let back =
        stmts.last().and_then(|&last| instruction(edit, last)).filter(|it| it.op == Op::J).and_then(|it| it.target());
    let is_top = |top: BlockId| top < block && cfg.stmts(top).iter().all(|&id| edit.contains(id));
    (2..=WINDOW).contains(&stmts.len())
        && !edit.is_labelled(stmts[0])
        && back.is_some_and(|label| is_top(cfg.block_at(label)))
}

/// Moves a loop's tail above its top, so that each trip takes one branch, and only the way in takes a jump.
fn turn_loop(edit: &mut Editor, cfg: &Cfg, exit: StmtId, tail: BlockId) {
    let (&back, body) = cfg.stmts(tail).split_last().expect("it has a jump");
    let top = cfg.label(cfg.block_at(edit[back].instr.targets()[0])).expect("a jump leads there");
    let step = &mut edit.step(because!(
        "turn",
        "what lies between {exit} and {back} can stand above the target of {back}, and then fall into it with no jump",
        exit,
        back
    ));
    let at = Position::BeforeLabel(top);
    if step.above(at).next().is_none_or(|above| step[above].instr.falls_through()) {
        step.move_to(back, at);
    } else {
        step.remove(back);
    }
    let again = step.label_at(at);
    for &id in body {
        step.move_to(id, at);
    }
    step.replace(exit, step[exit].instr.inverted(step, again).expect("it is a branch"));
}

/// Chains are shortened from their far end, and a ring of jumps is left alone.
fn leads_to_jump(edit: &Editor, jump: StmtId) -> bool {
    let next = edit[jump].instr.targets().first().and_then(|&label| edit.below(Position::AfterLabel(label)).next());
    next.is_some_and(|next| edit[next].instr.machine().is_some_and(|it| it.op == Op::J))
}
