//! The warning for a use that may precede every assignment.

use do10_ir::{
    BitSet, BlockId, Cfg, EntityRef, Expr, Instr, Operand, Program, Routine, StmtId, Storage, Test, Value, VarId,
    arith, interface,
};

use crate::{Diagnostic, limits};

pub(crate) fn warnings(program: &Program) -> Vec<Diagnostic> {
    program.defined().flat_map(|(_, routine)| in_routine(routine)).take(limits::MESSAGES + 1).collect()
}

fn in_routine(routine: &Routine) -> Vec<Diagnostic> {
    let mut suspects = interface::read_before_assigned(routine);
    // Parameters and inputs have values, though nobody means a temporary to be an input.
    let inputs = routine.inputs.iter().filter(|&&input| !routine[input].temporary);
    let mut given: BitSet = inputs.chain(&routine.params).map(|var| var.index()).collect();
    // A variable whose address is taken may get one through it.
    for instr in routine.instrs() {
        instr.each_operand(|operand| {
            if let Operand::Addr(var) = operand {
                given.insert(var.index());
            }
        });
    }
    suspects.retain(|&var| routine[var].storage == Storage::Local && !given.contains(var.index()));
    suspects.retain(|&var| !is_allocatable(routine, &routine[var].name));
    if suspects.is_empty() {
        return Vec::new();
    }
    let cfg = Cfg::new(routine);
    let warning = |&var: &VarId| {
        let (name, used) = (&routine[var].name, first_use(routine, &cfg, var)?);
        let message = format!("`{name}` may be used before it is assigned");
        let outcome =
            if routine.is_strict { "the run would stop here".into() } else { format!("`{name}` would be zero here") };
        Some(Diagnostic::warning(routine[used].span, message).label(outcome))
    };
    suspects.iter().take(limits::MESSAGES + 1).filter_map(warning).collect()
}

/// An allocatable array `a`, and its bounds such as `a.lower1`, are used only when `a.allocated` says that they may be.
fn is_allocatable(routine: &Routine, name: &str) -> bool {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    [name, stem].iter().any(|array| routine.lookup(&format!("{array}.allocated")).is_some())
}

/// The earliest use that Entry reaches along a path with no assignment. A phi only passes a value on.
fn first_use(routine: &Routine, cfg: &Cfg, var: VarId) -> Option<StmtId> {
    let (mut seen, mut waiting, mut uses) = (vec![false; cfg.size()], vec![Cfg::ENTRY], Vec::new());
    // Bril's `undef` of a pointer is read as `p = p`.
    let is_undef = |id: StmtId| {
        !routine.is_strict && routine[var].ty.is_address() && routine[id].instr.as_copy() == Some((var, var))
    };
    let reads = |id: StmtId| !routine[id].instr.is_phi() && routine[id].instr.uses(var) && !is_undef(id);
    while let Some(block) = waiting.pop() {
        match cfg.stmts(block).iter().find(|&&id| reads(id) || routine[id].instr.dest() == Some(var)) {
            Some(&id) if reads(id) => uses.push(id),
            // An assignment ends the path.
            Some(_) => {}
            None => {
                for next in cfg.succs(block) {
                    let next = first_trip(routine, cfg, block, next).unwrap_or(next);
                    if !seen[next.index()] {
                        seen[next.index()] = true;
                        waiting.push(next);
                    }
                }
            }
        }
    }
    uses.into_iter().min_by_key(|&id| cfg.position(id))
}

/// The body of a loop that is sure to be entered, as after `i = 1` that of `if i > 100 goto L` is.
fn first_trip(routine: &Routine, cfg: &Cfg, before: BlockId, header: BlockId) -> Option<BlockId> {
    let (&start, &[test]) = (cfg.stmts(before).last()?, cfg.stmts(header)) else { return None };
    let (Instr::Assign { dest, value: Expr::Copy(first) }, Instr::Branch(branch)) =
        (&routine[start].instr, &routine[test].instr)
    else {
        return None;
    };
    let Test::Compare(op, Operand::Var(counter), last) = branch.test else { return None };
    let holds = arith::binary(op, first.constant().filter(|_| counter == *dest)?, last.constant()?).ok()?;
    let is_below =
        |&next: &BlockId| cfg.stmts(next).first().is_some_and(|&id| cfg.position(id) == cfg.position(test) + 1);
    cfg.succs(header).find(is_below).filter(|_| holds != Value::Logical(branch.when))
}
