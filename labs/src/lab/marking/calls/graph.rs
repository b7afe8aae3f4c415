//! The call graph, and the routines that lie on its cycles.

use do10_ir::{RoutineId, RoutineKind};
use do10_passes::analysis::CallSite;
use itertools::Itertools;

use super::{mentions, source};
use crate::lab::marking::Misconception::{AnyPassedRoutine, NotHandedOn, OnlySelfCalls, PassedIsCalled};
use crate::lab::marking::grid::{Column, Grid, Vocabulary};
use crate::lab::marking::subject::path;
use crate::lab::marking::{Set, Subject};

pub(crate) const CALLS: &str = "calls";
pub(crate) const RECURSIVE: &str = "recursive";

/// What one routine's calls say.
#[derive(Clone, Default)]
struct Calls {
    name: String,
    by_name: Set,
    /// The routines that its procedure arguments may be.
    by_argument: Set,
    /// The routines that it names as arguments.
    passes: Set,
    /// Those that its callers name as arguments for it.
    is_passed: Set,
}

pub(crate) fn grid(s: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    // The file must have every routine, and under the name that the student sees.
    let is_plain =
        |id: RoutineId| s.program[id].kind != RoutineKind::External && mentions(&s.text, &s.program[id].name);
    if !s.facts().points_to.calls.shown(&s.program).all(|id| id == s.id || is_plain(id)) {
        return grid;
    }
    let routines = read_calls(s);
    let names = || Vocabulary::new("routine", routines.iter().map(|routine| routine.name.clone()));
    let callers = routines.iter().filter(|routine| !routine.callees().is_empty()).cloned().collect_vec();

    let column = Column::new(CALLS, "calls", names());
    for routine in callers.iter().cloned() {
        grid.add(&column, routine.name.clone(), routine.callees(), move |callee, _| routine.why(callee));
    }
    let all_passed: Set = routines.iter().flat_map(|routine| routine.passes.clone()).collect();
    let mistaken = |callees: &dyn Fn(&Calls) -> Set| callers.iter().map(callees).enumerate().collect_vec();
    grid.mistake(PassedIsCalled, mistaken(&|it| &it.callees() | &it.passes));
    grid.mistake(NotHandedOn, mistaken(&|it| &it.by_name | &(&it.by_argument & &it.is_passed)));
    grid.mistake(
        AnyPassedRoutine,
        mistaken(&|it| if it.by_argument.is_empty() { it.callees() } else { &it.by_name | &all_passed }),
    );

    add_recursive(s, &mut grid, &callers, names());
    grid
}

/// The cells so far are the rows of `callers`.
fn add_recursive<'a>(s: &'a Subject, grid: &mut Grid<'a>, callers: &[Calls], names: Vocabulary) {
    let recursive = s.program.defined().filter(|&(id, _)| s.facts().points_to.calls.is_recursive(id));
    let key = recursive.map(|(_, routine)| routine.name.to_string()).collect();
    let rows = callers.iter().map(|routine| routine.name.clone()).collect_vec();
    let (explained, edges) = (rows.clone(), callers.iter().map(Calls::callees).collect_vec());
    let why = move |name: &str, _| match cycle(name, &explained, &edges.iter().collect_vec()) {
        Some(cycle) => format!("it lies on the cycle `{cycle}`"),
        None => format!("no chain of calls leads from `{name}` back to it"),
    };
    let cell = grid.add(&Column::new(RECURSIVE, "recursive", names), "", key, why);
    grid.rule(cell, (0..callers.len()).collect(), move |edges| {
        rows.iter().filter(|name| cycle(name, &rows, edges).is_some()).cloned().collect()
    });
    let direct = callers.iter().filter(|routine| routine.callees().contains(&routine.name));
    grid.mistake(OnlySelfCalls, [(cell, direct.map(|routine| routine.name.clone()).collect())]);
}

/// `f → g → f`. Each of `rows` has its callees in `edges`.
fn cycle(name: &str, rows: &[String], edges: &[&Set]) -> Option<String> {
    let callees = |caller: &str| {
        let row = rows.iter().position(|row| row == caller);
        row.into_iter().flat_map(|row| edges[row].iter().map(String::as_str))
    };
    let back = path(callees(name), callees, |other| other == name)?;
    Some(format!("{name} → {}", back.join(" → ")))
}

fn read_calls(s: &Subject) -> Vec<Calls> {
    let ids = s.program.defined().map(|(id, _)| id).collect_vec();
    let name = |id: RoutineId| s.program[id].name.to_string();
    let mut routines = ids.iter().map(|&id| Calls { name: name(id), ..Calls::default() }).collect_vec();
    for (caller, &id) in ids.iter().enumerate() {
        for site in CallSite::all_in(&s.program[id]) {
            let callee = name(site.call.callee);
            // The listing has only a number for a routine that is passed, so its name is looked for in the source.
            let arguments = source(s, id, site.stmt).rsplit_once('(').map_or("", |(_, arguments)| arguments);
            let passed: Set = ids.iter().map(|&id| name(id)).filter(|name| mentions(arguments, name)).collect();
            if let Some(receiver) = routines.iter_mut().find(|routine| routine.name == callee) {
                receiver.is_passed.extend(passed.clone());
            }
            let calls = &mut routines[caller];
            calls.passes.extend(passed);
            if site.through.is_some() { &mut calls.by_argument } else { &mut calls.by_name }.insert(callee);
        }
    }
    routines
}

impl Calls {
    fn callees(&self) -> Set {
        &self.by_name | &self.by_argument
    }

    fn why(&self, callee: &str) -> String {
        let name = &self.name;
        if self.by_name.contains(callee) {
            format!("`{name}` calls `{callee}` by name")
        } else if self.by_argument.contains(callee) && self.is_passed.contains(callee) {
            format!("`{name}` calls an argument, and a call of `{name}` passes `{callee}` for that")
        } else if self.by_argument.contains(callee) {
            format!("`{name}` calls an argument, and `{callee}` may be handed on to that")
        } else if self.passes.contains(callee) {
            format!("`{name}` passes `{callee}` as an argument, which is no call of it")
        } else if self.by_argument.is_empty() {
            format!("`{name}` calls no argument, and does not call `{callee}` by name")
        } else {
            format!("`{name}` does not call `{callee}` by name, and no argument that it calls can be `{callee}`")
        }
    }
}
