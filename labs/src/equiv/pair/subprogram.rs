//! Gives both versions of a subprogram the same caller.

use std::borrow::Cow;

use do10_ir::run::with_caller;
use do10_ir::{AreaKind, Instr, Program, Routine, RoutineId, RoutineKind, Storage, Type};

use super::{ORIGINAL, OTHER, Pair};

const MOST_CALLS: usize = 3;

/// A pair that calls a subprogram once and, if it may keep values between calls, pairs that call it again.
pub fn pairs<'p>(original: &Program, id: RoutineId, other: &Program, is_needed: bool) -> Result<Vec<Pair<'p>>, String> {
    let name = &original[id].name;
    let Some(twin) = other.routine_named(name) else {
        // Inlining may leave nothing of a routine that only the file itself calls.
        let mut others = original.routines.iter().filter(|&(caller, _)| caller != id).flat_map(|(_, r)| r.instrs());
        let is_called = others.any(|instr| matches!(instr, Instr::Call(call) if call.callee == id));
        return if is_called && !is_needed {
            Ok(Vec::new())
        } else {
            Err(format!("the other has no routine `{name}`"))
        };
    };
    if original[id].returns.is_some_and(Type::is_address) {
        return Err(format!("`{name}` returns an address, which cannot be compared"));
    }
    let needed = [needed_by(original, id), needed_by(other, twin)];
    let pair = |calls| {
        let first = with_caller(&needed[ORIGINAL], id, (original, id), calls)
            .ok_or_else(|| format!("`{name}` takes an argument for which no value can be made up"))?;
        let second = with_caller(&needed[OTHER], twin, (original, id), calls)
            .ok_or_else(|| format!("the two versions of `{name}` differ in their parameters or their result's type"))?;
        Ok(Pair { calls, ..Pair::new(Cow::Owned(first), Cow::Owned(second), Some(name.to_string()))? })
    };
    (1..=if needed.iter().any(keeps_values) { MOST_CALLS } else { 1 }).map(pair).collect()
}

/// The program with a body only for what a call of this routine can reach, so that a library costs the sum of its parts.
fn needed_by(program: &Program, id: RoutineId) -> Program {
    let stubs = program.routines.values().map(|routine| Routine::new(routine.name.clone(), RoutineKind::External));
    let mut needed = Program { routines: stubs.collect(), areas: program.areas.clone(), dialect: program.dialect };
    let mut waiting = vec![id];
    while let Some(id) = waiting.pop() {
        if needed[id].kind == RoutineKind::External {
            needed.routines[id] = program[id].clone();
            let calls =
                program[id].instrs().filter_map(|instr| if let Instr::Call(call) = instr { Some(call) } else { None });
            waiting.extend(calls.map(|call| call.callee));
        }
    }
    needed
}

fn keeps_values(program: &Program) -> bool {
    let is_saved =
        |storage| matches!(storage, Storage::Area { area, .. } if program.areas[area].kind == AreaKind::Saved);
    program.routines.values().flat_map(|routine| routine.vars().values()).any(|variable| is_saved(variable.storage))
}
