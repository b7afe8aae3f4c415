//! Reading and rewriting branches.

use do10_ir::{
    BinaryOp, BlockId, Branch, Cfg, EntityRef, Expr, Instr, Operand, Position, Routine, StepEditor, StmtId, Test, Value,
};

use crate::analysis::Facts;

/// Turns a branch or switch whose value is known into a `goto`, or into nothing.
pub(crate) fn decide(step: &mut StepEditor, id: StmtId, value: Value) {
    match step[id].instr.decided(value) {
        Some(target) => step.replace(id, Instr::Goto(target)),
        None => step.remove(id),
    }
}

/// The comparison that a branch tests and the statement that makes it: itself, or an earlier one in its block.
pub(crate) fn compared(routine: &Routine, facts: Facts, id: StmtId) -> Option<(StmtId, BinaryOp, Operand, Operand)> {
    let Instr::Branch(Branch { test, .. }) = routine[id].instr else { return None };
    let (at, expr) = match test {
        Test::Truth(Operand::Var(var)) => {
            let def =
                facts.occurrences(routine).last_write(facts.cfg(routine), facts.aliases(routine).place(var), id)?;
            let Instr::Assign { dest, value } = routine[def].instr else { return None };
            (def, Some(value).filter(|_| dest == var)?)
        }
        _ => (id, test.expr()?),
    };
    if let Expr::Binary(op, a, b) = expr { op.is_comparison().then_some((at, op, a, b)) } else { None }
}

/// Replaces a `goto` by a copy of its target, a block that ends in a branch or a return.
pub(crate) fn copy_target(step: &mut StepEditor, cfg: &Cfg, goto: StmtId, target: BlockId) {
    let below = BlockId::new(cfg.block_of(goto).index() + 1);
    let mut at = goto;
    for &id in cfg.stmts(target) {
        let mut instr = step[id].instr.clone();
        if let Instr::Branch(branch) = &mut instr {
            let falls_to = BlockId::new(target.index() + 1);
            let other = branch.otherwise.or(cfg.label(falls_to)).unwrap_or_else(|| step.label_at(Position::After(id)));
            *branch = match branch.otherwise.map_or(falls_to == below, |label| cfg.leads_to(label, below)) {
                true => Branch { otherwise: None, ..*branch },
                false if cfg.leads_to(branch.target, below) => {
                    Branch { target: other, otherwise: None, ..branch.negated(step) }
                }
                false => Branch { otherwise: Some(other), ..*branch },
            };
        }
        at = step.insert_from(step[id].span, Position::After(at), instr);
    }
    step.remove(goto);
}
