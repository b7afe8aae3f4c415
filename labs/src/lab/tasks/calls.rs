//! The programs and keys of the task on calls. Its routines have no jumps, and pass everything by reference.

use std::collections::BTreeMap;

use do10_ir::trace::Trace;
use do10_ir::{EntityRef, Operand, RoutineId, VarId};
use do10_passes::analysis::{CallSite, Lattice, ModRef};
use itertools::Itertools;

use super::facts::{Table, table};
use super::programs::Programs;
use crate::generate::dice::Dice;
use crate::lab::marking::Subject;
use crate::lab::marking::subject::path;

pub(crate) const PROGRAMS: Programs = Programs { write, preamble: "", declarations: SET, is_fair };

/// A template calls this, so that each part has something to find.
const SET: &str = "subroutine set(&to, &value)\nto = value\nend\n";

/// Every routine can be called, and no call makes two parameters aliases.
fn is_fair(s: &Subject) -> bool {
    let has_no_alias =
        |site: &CallSite| site.call.args.iter().map(|arg| arg.value).filter(|it| it.int().is_none()).all_unique();
    s.facts().points_to.calls.reached(&s.program).into_iter().all(|is_reached| is_reached)
        && s.program.defined().all(|(_, routine)| CallSite::all_in(routine).iter().all(has_no_alias))
}

pub(crate) fn reaches(s: &Subject) -> Table {
    let calls = &s.facts().points_to.calls;
    let leads_to = |from, to| path(calls.callees(from), |id| calls.callees(id), |id| id == to).is_some();
    let reached = |from| s.program.defined().filter(move |&(to, _)| leads_to(from, to)).map(|(_, it)| &it.name);
    table(s.program.defined().map(|(id, routine)| (&routine.name, reached(id))))
}

pub(crate) fn modifies(s: &Subject) -> Table {
    let found = ModRef::new(&s.program, s.analyses(), &Trace::off());
    table(s.program.defined().map(|(id, routine)| {
        (&routine.name, found.of(id).modifies.params.iter().map(|index| &routine[VarId::new(index)].name))
    }))
}

/// By the pass-through jump functions of Callahan, Cooper, Kennedy and Torczon.
pub(crate) fn constants(s: &Subject) -> Table {
    let found = ModRef::new(&s.program, s.analyses(), &Trace::off());
    let mut values: BTreeMap<(RoutineId, VarId), Lattice> = BTreeMap::new();
    loop {
        let before = values.clone();
        for (id, routine) in s.program.defined() {
            let is_kept =
                |var: VarId| routine.params.contains(&var) && !found.of(id).modifies.params.contains(var.index());
            for CallSite { call, .. } in CallSite::all_in(routine) {
                for (arg, &param) in call.args.iter().zip(&s.program[call.callee].params) {
                    let passed = match arg.value {
                        Operand::Addr(var) if is_kept(var) => before.get(&(id, var)).copied().unwrap_or(Lattice::Top),
                        other => other.constant().map_or(Lattice::Bottom, Lattice::Constant),
                    };
                    let value = values.entry((call.callee, param)).or_insert(Lattice::Top);
                    *value = value.meet(passed);
                }
            }
        }
        if values == before {
            break;
        }
    }
    table(values.into_iter().map(|((id, param), value)| {
        let row = format!("{}.{}", s.program[id].name, s.program[id][param].name);
        (row, value.constant().map(|value| value.plain()))
    }))
}

fn write(size: usize, dice: &mut Dice) -> String {
    const NAMES: [&str; 7] = ["main", "f", "g", "h", "p", "q", "r"];
    let count = (size / 4 + 1).min(NAMES.len());
    let arities = (0..count).map(|nth| if nth == 0 { 0 } else { 1 + dice.below(3) }).collect_vec();
    let mut routines = Vec::new();
    for (nth, &arity) in arities.iter().enumerate() {
        let mut variables = ["a", "b", "c", "x"];
        dice.shuffle(&mut variables);
        let mut lines = vec![format!("{} = {} + 1", dice.pick(&variables), dice.pick(&variables))];
        // Each calls the next, so that all are reached.
        let others = (0..dice.below(2)).map(|_| 1 + dice.below(count - 1)).collect_vec();
        for callee in (nth + 1..count).take(1).chain(others) {
            let mut passed = variables;
            dice.shuffle(&mut passed[..(arity + 1).max(arities[callee])]);
            let argument = |name| if dice.chance(35) { dice.pick(&["2", "2", "7"]).into() } else { format!("&{name}") };
            lines.push(format!(
                "call {}({})",
                NAMES[callee],
                passed[..arities[callee]].iter().map(argument).join(", ")
            ));
        }
        dice.shuffle(&mut lines);
        let heading = match nth {
            0 => "program main".into(),
            _ => format!("subroutine {}(&{})", NAMES[nth], variables[..arity].join(", &")),
        };
        routines.push(format!("{heading}\n{}\nend\n", lines.join("\n")));
    }
    dice.shuffle(&mut routines);
    routines.concat()
}
