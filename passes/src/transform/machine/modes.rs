//! Addressing modes. A machine adds a small constant to an address as it loads or stores, so the sum needs no
//! instruction and no register. Textbooks on register allocation write it so.
//!
//! ```text
//! t1 = j + 12
//! g = mem[t1]       =>      g = mem[j + 12]
//! ```
//!
//! The addition stays, as a hidden statement just above. Other passes know nothing of that, so the pipeline runs
//! `modes:off` before them.

use do10_ir::machine::fits_immediate;
use do10_ir::{BinaryOp, Editor, Expr, Instr, Operand, SecondaryMap, StmtId, VarId, because};
use itertools::Itertools;

use crate::pass::{Context, Needs, Options, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "modes",
    title: "Addressing modes",
    idea: "A constant that is added to an offset becomes part of the load or store, as it is on a machine.",
    is_local: true,
    options: Options::Words(&[OFF]),
    needs: Needs::NoPhis,
    run,
    ..Pass::PLAIN
};

pub(crate) const OFF: &str = "off";

fn run(edit: &mut Editor, cx: &Context) {
    if cx.option == OFF { unfold(edit) } else { fold(edit, cx) }
}

fn fold(edit: &mut Editor, cx: &Context) {
    let (cfg, aliases) = (cx.cfg(edit), cx.aliases(edit));
    let mut mentions = SecondaryMap::<VarId, u32>::new();
    for instr in edit.instrs() {
        instr.each_use(|var| mentions[var] += 1);
        if let Some(dest) = instr.dest() {
            mentions[dest] += 1;
        }
    }
    for (sum, access) in cfg.blocks().flat_map(|block| cfg.stmts(block).iter().copied().tuple_windows()) {
        let Instr::Assign { dest, value } = edit[sum].instr else { continue };
        let Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), Operand::Var(_), by) = value else { continue };
        let is_private =
            mentions[dest] == 2 && edit[dest].temporary && aliases.is_register(dest) && !edit.results.contains(&dest);
        if !is_private || offset(edit, access) != Some(dest.into()) || edit.is_hidden(sum) {
            continue;
        }
        let Some(by) = by.int() else { continue };
        if fits_immediate(if op == BinaryOp::Sub { by.wrapping_neg() } else { by }) {
            let mut step = edit.step(because!(
                "mode",
                "{value} is only used as an offset, and a load or store can add so small a constant for nothing",
                value
            ));
            step.hide(sum, true);
            step.replace(access, step[access].instr.clone());
        } else {
            edit.decline(
                sum,
                because!("too-large", "{value} is only used as an offset, but its constant needs over 12 bits", value),
            );
        }
    }
}

fn offset(edit: &Editor, id: StmtId) -> Option<Operand> {
    match edit[id].instr {
        Instr::Assign { value: Expr::Index(_, offset), .. } => Some(offset),
        Instr::Store { offset, .. } => offset,
        _ => None,
    }
}

fn unfold(edit: &mut Editor) {
    for access in edit.stmts().collect_vec() {
        if let Some(sum) = edit.folded_into(access) {
            let mut step = edit.step(because!("no-mode", "three-address code has one operator to a statement"));
            step.hide(sum, false);
            step.replace(access, step[access].instr.clone());
        }
    }
}
