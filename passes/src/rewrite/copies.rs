//! Copies that passes put in.

use do10_ir::{Expr, Instr, Operand, Position, StepEditor, StmtId, VarId};
use rustc_hash::FxHashMap;

/// Orders copies that are meant to happen at once, so that none overwrites what a later one reads. A cycle, as in a
/// swap, is broken with a temporary.
pub(crate) fn sequential(step: &mut StepEditor, copies: &[(VarId, Operand)]) -> Vec<Instr> {
    let copies: Vec<_> = copies.iter().copied().filter(|&(dest, source)| source != dest.into()).collect();
    let mut pending: FxHashMap<VarId, Operand> = copies.iter().copied().collect();
    let mut readers: FxHashMap<VarId, usize> = FxHashMap::default();
    copies.iter().filter_map(|(_, source)| source.var()).for_each(|source| *readers.entry(source).or_default() += 1);

    let mut instrs = Vec::new();
    for &(first, _) in &copies {
        // Making one copy may free its source to be overwritten in turn.
        let mut next = Some(first);
        while let Some(dest) = next.filter(|dest| readers.get(dest).is_none_or(|&count| count == 0))
            && let Some(source) = pending.remove(&dest)
        {
            instrs.push(Instr::copy(dest, source));
            next = source.var();
            if let Some(source) = next {
                *readers.entry(source).or_default() -= 1;
            }
        }
    }
    for &(first, _) in &copies {
        if pending.contains_key(&first) {
            let saved = step.temporary(step[first].ty);
            instrs.push(Instr::copy(saved, first));
            let mut dest = first;
            while let Some(Operand::Var(source)) = pending.remove(&dest) {
                instrs.push(Instr::copy(dest, if source == first { saved } else { source }));
                dest = source;
            }
        }
    }
    instrs
}

/// Turns `x = e` into `t = e; x = t`.
pub(crate) fn save_in_temporary(step: &mut StepEditor, id: StmtId, temporary: VarId) {
    let Instr::Assign { dest, value } = step[id].instr else { unreachable!("only an assignment computes a value") };
    step.replace(id, Instr::assign(temporary, value));
    step.insert(Position::After(id), Instr::copy(dest, temporary));
}

/// Turns `x = e` into `x = holder`.
pub(crate) fn reuse(step: &mut StepEditor, id: StmtId, holder: VarId) {
    step.replace(id, Instr::copy(step[id].instr.dest().expect("only an assignment computes a value"), holder));
}

/// An operand with an expression's value: a new temporary, computed at a position, unless it is known already.
pub(crate) fn computed(step: &mut StepEditor, at: Position, expr: Expr) -> Operand {
    super::known(step, expr).unwrap_or_else(|| {
        let temporary = step.temporary_for(expr);
        step.insert(at, Instr::assign(temporary, expr));
        temporary.into()
    })
}
