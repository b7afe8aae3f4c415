//! The routine on show, once passes have run. They may remove it, and may add others that can be chosen in its place.

use do10_ir::{EntityRef, Program, RoutineId, RoutineKind};
use do10_passes::Pipeline;
use do10_passes::analysis::CallSite;
use serde::Serialize;

use crate::Reply;
use crate::setup::{Loaded, compilable};

pub(crate) struct Optimised {
    pub program: Program,
    pub routine: RoutineId,
    pub routines: Routines,
}

/// What the menu of routines needs beyond those that are written.
#[derive(Serialize)]
pub(crate) struct Routines {
    added: Vec<String>,
    shown: String,
}

impl Optimised {
    /// The passes are kept from the routine on show only where they would leave nothing of it to see.
    pub(crate) fn new(loaded: &Loaded, pipeline: Pipeline) -> Reply<Optimised> {
        let pipeline = compilable(pipeline, &loaded.program)?;
        // Inlining removes so many routines that a first try would seldom be worth its time.
        let is_worth_trying = pipeline.option_of("inline").is_none() || loaded.missing.is_some();
        if is_worth_trying {
            let optimised = Optimised::after(loaded, &pipeline);
            if !is_gone(&optimised.program, optimised.routine) {
                return Ok(optimised);
            }
        }
        Ok(Optimised::after(loaded, &pipeline.keeping(loaded.routine)))
    }

    /// Turns to the routine that is called from most places, if any is called.
    pub(crate) fn show_most_called(&mut self) {
        let mut calls = vec![0; self.program.routines.len()];
        for (_, routine) in self.program.defined() {
            for site in CallSite::all_in(routine) {
                calls[site.call.callee.index()] += 1;
            }
        }
        let called = self.program.defined().filter(|(id, _)| calls[id.index()] > 0);
        if let Some((id, routine)) = called.max_by_key(|(id, _)| calls[id.index()]) {
            (self.routine, self.routines.shown) = (id, routine.name.to_string());
        }
    }

    fn after(loaded: &Loaded, pipeline: &Pipeline) -> Optimised {
        let mut program = loaded.program.clone();
        pipeline.run(&mut program);
        let routine = on_show(loaded, &program);
        let is_there = |id: &RoutineId| !is_gone(&program, *id);
        let routines = Routines::new(&program, added(loaded, &program).filter(is_there), routine);
        Optimised { program, routine, routines }
    }
}

impl Routines {
    pub(crate) fn new(program: &Program, added: impl Iterator<Item = RoutineId>, shown: RoutineId) -> Routines {
        let name = |id: RoutineId| program[id].name.to_string();
        Routines { added: added.map(name).collect(), shown: name(shown) }
    }
}

/// The routine that was asked for if a pass has added it, and otherwise the one that was read.
pub(crate) fn on_show(loaded: &Loaded, program: &Program) -> RoutineId {
    let is_wanted = |&id: &RoutineId| loaded.missing.as_deref() == Some(program[id].name.as_str());
    added(loaded, program).find(is_wanted).unwrap_or(loaded.routine)
}

/// A pass adds routines after those that are written.
pub(crate) fn added(loaded: &Loaded, program: &Program) -> impl Iterator<Item = RoutineId> + use<> {
    program.routines.keys().skip(loaded.program.routines.len())
}

/// A routine that has been removed, or is yet to be added, is only a name.
pub(crate) fn is_gone(program: &Program, routine: RoutineId) -> bool {
    program[routine].kind == RoutineKind::External
}
