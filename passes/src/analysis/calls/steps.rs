//! The trace of the call graph: an edge for each call, and then the groups, callees first.

use do10_ir::text::Speller;
use do10_ir::trace::{Phase, Step, Term, Trace};
use do10_ir::{EntityRef, Program, RoutineId, RoutineKind, formula, says};
use itertools::Itertools;

use super::{CallGraph, CallSite};

impl CallGraph {
    /// The routines that have a body or are called, in the file's order.
    pub fn shown(&self, program: &Program) -> impl Iterator<Item = RoutineId> {
        program.routines.keys().filter(|&id| program[id].kind != RoutineKind::External || self.sites(id) > 0)
    }

    /// The groups of those, callees first, each in the file's order.
    pub(crate) fn shown_groups(&self, program: &Program) -> Vec<Vec<RoutineId>> {
        let ranks = self.ranks();
        let ordered = self.shown(program).sorted_by_key(|id| ranks[id.index()]).collect_vec();
        ordered.chunk_by(|a, b| ranks[a.index()] == ranks[b.index()]).map(<[_]>::to_vec).collect()
    }

    pub fn trace(&self, program: &Program, trace: &Trace) {
        if trace.is_on() {
            self.tell_edges(program, trace);
            self.tell_groups(program, trace);
        }
    }

    fn tell_edges(&self, program: &Program, trace: &Trace) {
        let columns = [("at", "routine"), ("callees", "calls"), ("group", "group")];
        trace.phase(|| Phase::new(says!("An edge for each call")).with_table(&columns));
        let mut start = Step::new(Term::words("start"), says!("Each routine is a node."));
        if program.defined().flat_map(|(_, routine)| CallSite::all_in(routine)).any(|site| site.through.is_some()) {
            start.say(says!("In three-address code, a routine that is passed as an argument is a number."));
        }
        for id in self.shown(program) {
            start.write(Term::Routine(id), "callees", Term::List([].into()));
        }
        trace.step(|| start);
        for (id, routine) in program.defined() {
            let mut callees = Vec::new();
            for site in CallSite::all_in(routine).into_iter().take_while(|_| trace.is_on()) {
                let is_new = !callees.contains(&site.call.callee);
                callees.extend(is_new.then_some(site.call.callee));
                let so_far = Term::list(callees.iter().sorted().map(|&callee| Term::Routine(callee)));
                trace.step(|| call_step(program, id, site, is_new).writing(Term::Routine(id), "callees", so_far));
            }
        }
    }

    fn tell_groups(&self, program: &Program, trace: &Trace) {
        trace.phase(|| Phase::new(says!("The groups, callees first")));
        for (group, number) in self.shown_groups(program).into_iter().zip(1_usize..) {
            let members = Term::all(group.iter().map(|&id| Term::Routine(id)));
            let mut step = Step::new(
                Term::Routine(group[0]),
                match group[..] {
                    [only] if self.is_recursive(only) => says!("{members} calls itself, so it is recursive.", members),
                    [_] => says!("No chain of calls leads back to {members}.", members),
                    _ => says!("{members} each lead to the rest and back, so they are recursive.", members),
                },
            );
            step.say(says!("That is group {number}.", number));
            for &id in &group {
                step.write(Term::Routine(id), "group", number);
            }
            trace.step(|| step);
        }
    }
}

fn call_step(program: &Program, id: RoutineId, site: CallSite, is_new: bool) -> Step {
    let (routine, callee) = (&program[id], Term::Routine(site.call.callee));
    let code = Term::symbol(Speller::new(program, id).stmt(site.stmt));
    let mut step = Step::new(formula![Term::Routine(id), " ", routine.cite(site.stmt)], says!("{code}:", code));
    if let Some(argument) = site.through.map(|var| routine[var].name.clone()) {
        step.say(match program[site.call.callee].kind {
            RoutineKind::External => {
                says!("The source calls its argument {argument}, which may be outside the file.", argument)
            }
            _ => says!(
                "The source calls its argument {argument}, for which {callee} may be passed.",
                argument,
                callee = &callee
            ),
        });
    }
    let edge = formula![Term::Routine(id), " → ", callee];
    step.say(if is_new {
        says!("This is the edge {edge}.", edge)
    } else {
        says!("The edge {edge} is there already.", edge)
    });
    step
}
