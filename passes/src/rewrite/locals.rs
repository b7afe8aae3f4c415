//! A call starts its locals at zero. A pass that does away with the call must do that itself.

use do10_ir::{Instr, Operand, Routine, StepEditor, Storage, Value, VarId, interface};
use itertools::Itertools;

/// The locals whose first value may be seen: by name before they are assigned, or through their address.
pub(crate) fn relying_on_zero(routine: &Routine) -> Vec<VarId> {
    let mut found = interface::read_before_assigned(routine);
    for instr in routine.instrs() {
        instr.each_operand(|operand| found.extend(if let Operand::Addr(var) = operand { Some(var) } else { None }));
    }
    let is_local = |var: &VarId| routine[*var].storage == Storage::Local && !routine.params.contains(var);
    found.into_iter().unique().filter(is_local).collect()
}

/// No constant is an address, so a null one comes from a variable that is never assigned.
pub(crate) fn zeroed(step: &mut StepEditor, var: VarId) -> Instr {
    let ty = step[var].ty;
    if ty.is_address() { Instr::copy(var, step.temporary(ty)) } else { Instr::copy(var, Value::zero(ty)) }
}
