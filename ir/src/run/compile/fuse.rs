//! Spares the machine the statements that only feed a value to another. They become `nop`s, and so are still counted.
//!
//! Nothing is touched that could fail, or whose value anything else could see.

use std::borrow::Cow;

use super::usage::Usage;
use crate::{BinaryOp, Branch, Cfg, Expr, Instr, Operand, Routine, SecondaryMap, Test, Type, VarId};

/// How far below an assignment its use may be.
const REACH: usize = 8;

/// Rewrites a routine's statements, which are in listing order, and gives the assignments to make on entry instead.
pub(crate) fn fuse(
    routine: &Routine,
    cfg: &Cfg,
    usage: &SecondaryMap<VarId, Usage>,
    instrs: &mut [Cow<Instr>],
) -> Vec<(VarId, Expr)> {
    let always_fits = |dest: VarId, value: Expr| match value {
        Expr::Copy(Operand::Const(constant)) => constant.fits(routine[dest].ty),
        _ => routine[dest].ty != Type::Integer || value.ty(routine) == Some(Type::Integer),
    };

    // A variable that has one value wherever it is read.
    let (mut constants, mut on_entry) = (SecondaryMap::<VarId, Option<Operand>>::new(), Vec::new());
    let has_loop = cfg.edges().any(|edge| edge.to <= edge.from);
    for instr in instrs.iter_mut() {
        let Instr::Assign { dest, value } = **instr else { continue };
        let Usage { is_plain, assignments, exposed, assigned_first, .. } = usage[dest];
        match value {
            _ if !is_plain || assignments > 1 || exposed && !assigned_first || !always_fits(dest, value) => continue,
            Expr::Copy(constant @ Operand::Const(_)) => constants[dest] = Some(constant),
            Expr::Binary(_, Operand::Addr(_), Operand::Const(_)) if has_loop => on_entry.push((dest, value)),
            _ => continue,
        }
        *instr = Cow::Owned(Instr::Nop);
    }
    for instr in instrs.iter_mut() {
        let mut reads_one = false;
        instr.each_use(|var| reads_one |= constants[var].is_some());
        if reads_one {
            instr.to_mut().each_operand_mut(|operand| {
                *operand = operand.var().and_then(|var| constants[var]).unwrap_or(*operand)
            });
        }
    }

    // A value that is read once, soon after it is assigned.
    let (mut later_uses, mut uses) = (SecondaryMap::<VarId, u32>::new(), Vec::new());
    for block in cfg.blocks() {
        let stmts = cfg.stmts(block);
        let instrs = &mut instrs[cfg.position(stmts[0])..][..stmts.len()];
        for instr in instrs.iter().rev() {
            uses.push(instr.dest().map_or(0, |dest| std::mem::take(&mut later_uses[dest])));
            instr.each_use(|var| later_uses[var] += 1);
        }
        for (at, uses) in uses.drain(..).rev().enumerate() {
            let Instr::Assign { dest, value } = *instrs[at] else { continue };
            let is_private = usage[dest].is_plain && !usage[dest].exposed && uses == 1;
            if !is_private || !always_fits(dest, value) || !value.vars().all(|var| usage[var].is_plain) {
                continue;
            }
            let spoils = |instr: &Instr| instr.dest().is_some_and(|var| var == dest || value.vars().any(|v| v == var));
            let next = instrs[at + 1..].iter_mut().take(REACH).find(|instr| instr.uses(dest) || spoils(instr));
            if let Some(user) = next.filter(|user| user.uses(dest))
                && let Some(merged) = merged(routine, user, dest, value)
            {
                *user = Cow::Owned(merged);
                instrs[at] = Cow::Owned(Instr::Nop);
            }
        }
    }
    on_entry
}

/// The statement that does what `user` does once `var` has been given `value`.
fn merged(routine: &Routine, user: &Instr, var: VarId, value: Expr) -> Option<Instr> {
    match (value, user) {
        (Expr::Copy(source), _) => Some(user.substituted(var.into(), source)),
        (
            Expr::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..),
            &Instr::Assign { dest, value: Expr::Copy(_) },
        ) => Some(Instr::assign(dest, value)),
        (Expr::Binary(op, a, b), &Instr::Branch(branch @ Branch { test: Test::Truth(_), .. }))
            if op.is_comparison() =>
        {
            Some(Instr::Branch(Branch { test: Test::Compare(op, a, b), ..branch }))
        }
        (Expr::Binary(BinaryOp::Add, base, offset), _) if base.ty(routine).is_address() => match *user {
            Instr::Assign { dest, value: Expr::Deref(_) } => Some(Instr::assign(dest, Expr::Index(base, offset))),
            Instr::Store { offset: None, value, .. } if value != var.into() => {
                Some(Instr::Store { base, offset: Some(offset), value })
            }
            _ => None,
        },
        _ => None,
    }
}
