//! Catches a dropped initialisation outside a fragment, where a variable cannot be made an input.
//!
//! Variables start at zero, so no run shows that `s = 0` is missing. A run in which `s` starts otherwise does.

use do10_ir::{Editor, Instr, Position, Program, RoutineKind, Value, VarId, because, interface};

use super::trial::converted;
use super::{Rules, test};

/// The variables that the other may read unassigned, if it relies on their being zero and the original does not.
pub fn relied_on(original: &Program, other: &Program, rules: Rules) -> Option<Vec<String>> {
    let rules = Rules { effort: rules.effort / 4, ..rules };
    let relies = |program| {
        let differs = |(spoilt, _): &(Program, _)| test(original, spoilt, rules).difference().is_some();
        [1, -1].into_iter().filter_map(|sign| spoilt(program, sign)).find(differs).map(|(_, names)| names)
    };
    relies(other).filter(|_| relies(original).is_none())
}

/// The program with a different first value in each variable that it may read unassigned, and their names.
fn spoilt(program: &Program, sign: i64) -> Option<(Program, Vec<String>)> {
    let (mut spoilt, mut names) = (None, Vec::new());
    for (id, routine) in program.defined().filter(|(_, routine)| routine.kind != RoutineKind::Fragment) {
        let holds_a_value = |&var: &VarId| routine[var].is_scalar() && !routine[var].ty.is_address();
        for var in interface::relying_on_zero(routine).into_iter().filter(holds_a_value) {
            let mut edit = Editor::new(id, &mut spoilt.get_or_insert_with(|| program.clone()).routines[id], None);
            let value = converted(Value::Int(sign * (7 + 4 * names.len() as i64)), routine[var].ty);
            edit.step(because!("spoil", "{var} has no value yet", var))
                .insert(Position::Start, Instr::copy(var, value));
            names.push(routine[var].name.to_string());
        }
    }
    Some((spoilt?, names))
}
