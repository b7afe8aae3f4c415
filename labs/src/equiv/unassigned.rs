//! Catches a dropped initialisation outside a fragment, where a variable cannot be made an input.
//!
//! Variables start at zero, so no run shows that `s = 0` is missing. A run in which `s` starts otherwise does.

use do10_ir::{
    Editor, Instr, Operand, Position, Program, Routine, RoutineKind, Storage, Value, VarId, because, interface,
};
use itertools::Itertools;

use super::trial::converted;

/// The other program with an odd first value in each variable that only it may read unassigned, and their names.
pub fn spoilt(original: &Program, other: &Program) -> Option<(Program, Vec<String>)> {
    let (mut spoilt, mut names) = (None, Vec::new());
    let never_relies = original.defined().all(|(_, routine)| may_rely_on_zero(routine).is_empty());
    for (id, routine) in other.defined().filter(|(_, routine)| routine.kind != RoutineKind::Fragment) {
        let model = original.routine_named(&routine.name).or(original.entry()).map(|model| &original[model]);
        let excused = model.map_or(Vec::new(), may_rely_on_zero);
        let is_assigned_there =
            |name| model.and_then(|model| model.lookup(name)).is_some_and(|var| !excused.contains(&var));
        for var in may_rely_on_zero(routine) {
            if never_relies || !routine[var].temporary && is_assigned_there(&routine[var].name) {
                let spoilt = spoilt.get_or_insert_with(|| other.clone());
                let mut edit = Editor::new(id, &mut spoilt.routines[id], None);
                let odd = Instr::copy(var, converted(Value::Int(77), routine[var].ty));
                edit.step(because!("spoil", "{var} has no value yet", var)).insert(Position::Start, odd);
                edit.finish();
                names.push(routine[var].name.to_string());
            }
        }
    }
    Some((spoilt?, names))
}

/// The local scalars that may be read, by name or through an address, before they are assigned.
fn may_rely_on_zero(routine: &Routine) -> Vec<VarId> {
    let mut vars = interface::read_before_assigned(routine);
    for instr in routine.instrs() {
        instr.each_operand(|operand| vars.extend(if let Operand::Addr(var) = operand { Some(var) } else { None }));
    }
    let is_local = |var: &VarId| {
        let variable = &routine[*var];
        variable.storage == Storage::Local && variable.is_scalar() && !variable.ty.is_address()
    };
    vars.into_iter().filter(is_local).filter(|var| !routine.params.contains(var)).unique().collect()
}
