//! Runs passes over a program's routines, keeping the analyses that are still true.
//!
//! A pipeline is groups of passes. A pass runs in rounds, and a round visits each routine that is still active.

use std::collections::BTreeMap;

use do10_ir::machine::Stage;
use do10_ir::{Action, Editor, EntityRef, PassRecord, Program, Routine, RoutineId, RoutineKind, Step, because};

use crate::analysis::{Aliases, Cache, PointsTo};
use crate::batches::batches;
use crate::pass::{Context, Needs, Pass, Planning, WholeProgram};
use crate::pipeline::{Group, Invocation, Pipeline};
use crate::transform::machine::{allocate, legalise, modes, select};
use crate::transform::ssa::{construction, destruction};

/// Stops a pathological routine from costing a round for each statement. What is left undone is still right.
const MOST_ROUNDS: usize = 16;

/// The passes that the pipeline may add in front of another, each with its option.
const PREPARATIONS: [(&Pass, &str); 7] = [
    (&modes::PASS, modes::OFF),
    (&construction::PASS, ""),
    (&destruction::PASS, ""),
    (&modes::PASS, ""),
    (&legalise::PASS, ""),
    (&select::PASS, ""),
    (&allocate::PASS, ""),
];

/// The record so far. Every batch adds its steps to the same turns.
pub(crate) type Passes = BTreeMap<Turn, PassRecord>;

/// A place in the pipeline. Turns are ordered as they run.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Turn {
    group: usize,
    repetition: usize,
    pass: usize,
    /// The passes that are added in front of it count from 0, in the order of `PREPARATIONS`. It comes last itself.
    part: usize,
}

pub(crate) struct Driver<'a, E> {
    program: &'a mut Program,
    pipeline: &'a Pipeline,
    record: Option<&'a mut Passes>,
    after: &'a mut dyn FnMut(&str, &Program) -> Result<(), E>,
    original_size: usize,
    turn: Turn,
    /// Any edit keeps what a program does, so this stays true until an address variable is given a new value.
    points_to: Option<PointsTo>,
    /// Nothing has changed since it was found.
    points_to_is_exact: bool,
    routines: Vec<State>,
}

/// What is remembered of a routine from one pass to the next.
#[derive(Default)]
struct State {
    cache: Cache,
    /// The passes that have found nothing to do since it last changed.
    settled: Vec<String>,
}

/// One run of a pass, through all its rounds.
struct PassRun<'a> {
    invocation: &'a Invocation,
    name: String,
    whole: WholeProgram,
    round: usize,
    /// The routines that the next round visits.
    active: Vec<RoutineId>,
    steps: Vec<Step>,
    /// Holds the routine that is being edited, which is taken out so that the pass can read the rest of the program.
    workbench: Routine,
}

/// What one round did to one routine.
struct Outcome {
    changed: bool,
    changed_layout: bool,
    changed_addresses: bool,
    wants_another: bool,
}

impl<'a, E> Driver<'a, E> {
    pub(crate) fn new(
        program: &'a mut Program,
        pipeline: &'a Pipeline,
        record: Option<&'a mut Passes>,
        after: &'a mut dyn FnMut(&str, &Program) -> Result<(), E>,
    ) -> Driver<'a, E> {
        let routines = program.routines.keys().map(|_| State::default()).collect();
        Driver {
            original_size: 0,
            turn: Turn::default(),
            program,
            pipeline,
            record,
            after,
            points_to: None,
            points_to_is_exact: false,
            routines,
        }
    }

    /// Runs the pipeline on one batch at a time. Meanwhile the other routines stand as externals that nothing calls.
    pub(crate) fn run_in_batches(mut self) -> Result<(), E> {
        let batches = batches(self.program);
        if batches.len() == 1 {
            return self.run();
        }
        let stand_ins = self.program.routines.values().map(stand_in).collect();
        let mut aside = std::mem::replace(&mut self.program.routines, stand_ins);
        let mut result = Ok(());
        for batch in &batches {
            for &id in batch {
                std::mem::swap(&mut aside[id], &mut self.program.routines[id]);
            }
            result = self.run();
            let copies: Vec<RoutineId> = self.program.routines.keys().skip(aside.len()).collect();
            for &id in &copies {
                aside.push(stand_in(&self.program[id]));
            }
            for &id in batch.iter().chain(&copies) {
                std::mem::swap(&mut aside[id], &mut self.program.routines[id]);
                self.routines[id.index()] = State::default();
            }
            if result.is_err() {
                break;
            }
        }
        self.program.routines = aside;
        result
    }

    pub(crate) fn run(&mut self) -> Result<(), E> {
        self.original_size = self.program.size();
        self.points_to = None;
        let dialect = self.program.dialect;
        for (nth, group) in self.pipeline.groups.iter().filter(|group| group.is_for(dialect)).enumerate() {
            self.turn.group = nth;
            self.run_group(group)?;
        }
        Ok(())
    }

    fn run_group(&mut self, group: &Group) -> Result<(), E> {
        for repetition in 0..group.times {
            self.turn.repetition = repetition;
            let mut changed = false;
            for (nth, invocation) in group.passes.iter().enumerate() {
                self.turn.pass = nth;
                for (part, &(pass, option)) in PREPARATIONS.iter().enumerate() {
                    if self.is_needed(pass, option, invocation.pass) {
                        self.turn.part = part;
                        self.run_pass(&Invocation::new(pass, option), Some(invocation.pass.name))?;
                    }
                }
                self.turn.part = PREPARATIONS.len();
                if !invocation.is_only_prepared_for {
                    changed |= self.run_pass(invocation, None)?;
                }
            }
            if !changed {
                break;
            }
        }
        Ok(())
    }

    /// Whether one pass must run to prepare for another. It does nothing to a routine that is in its form already.
    fn is_needed(&self, preparation: &Pass, option: &str, pass: &Pass) -> bool {
        let lags = |stage| self.program.defined().any(|(_, routine)| routine.stage < stage);
        match (preparation.name, pass.needs) {
            ("modes", needs) if option == modes::OFF => {
                needs != Needs::Modes && pass.name != "modes" && self.program.routines.values().any(Routine::has_modes)
            }
            ("modes", needs) => needs == Needs::Modes,
            ("ssa", needs) => needs == Needs::Ssa,
            ("unssa", needs) => {
                !matches!(needs, Needs::Nothing | Needs::Ssa) && lags(Stage::Selected) && self.has_phis()
            }
            ("legalise", Needs::Stage(_)) => lags(Stage::Selected),
            ("select", Needs::Stage(stage)) => lags(stage.min(Stage::Selected)),
            ("allocate", Needs::Stage(stage)) => stage >= Stage::Allocated && lags(Stage::Allocated),
            _ => false,
        }
    }

    fn has_phis(&self) -> bool {
        self.program.defined().any(|(id, routine)| self.routines[id.index()].cache.has_phis(routine))
    }

    /// Says whether anything changed.
    fn run_pass(&mut self, invocation: &Invocation, added_for: Option<&'static str>) -> Result<bool, E> {
        let mut run = self.begin(invocation);
        self.make_plan(&mut run);
        let mut changed = false;
        while !run.active.is_empty() && run.round < MOST_ROUNDS {
            changed |= self.run_round(&mut run);
            run.round += 1;
        }
        // A pass that was added, and then found nothing to do, is not worth a mention.
        if changed || added_for.is_none() {
            self.add_to_record(&mut run, added_for);
        }
        if changed {
            (self.after)(&run.name, self.program)?;
        }
        Ok(changed)
    }

    fn begin<'i>(&self, invocation: &'i Invocation) -> PassRun<'i> {
        let name = invocation.name();
        // What a pass can do to calls depends on other routines too, so for it none is ever settled.
        let is_due =
            |id: &RoutineId| invocation.pass.changes_calls || !self.routines[id.index()].settled.contains(&name);
        PassRun {
            invocation,
            active: self.program.defined().map(|(id, _)| id).filter(is_due).collect(),
            name,
            whole: WholeProgram::new(self.program, self.original_size, self.pipeline, invocation.pass),
            round: 0,
            steps: Vec::new(),
            workbench: Routine::new("", RoutineKind::External),
        }
    }

    /// Each routine that the plan adds starts as an external that nothing calls, and the pass then defines it.
    fn make_plan(&mut self, run: &mut PassRun) {
        let Some(plan) = run.invocation.pass.plan else { return };
        let (precision, option) = (self.pipeline.precision, &run.invocation.option);
        run.whole.plan = plan(&Planning { program: self.program, precision, option, whole: &run.whole });
        for copy in run.whole.plan.versions.values().filter_map(|version| version.copy.as_ref()) {
            self.program.routines.push(stand_in(&copy.routine));
            self.routines.push(State::default());
            self.points_to = None;
        }
    }

    fn add_to_record(&mut self, run: &mut PassRun, added_for: Option<&'static str>) {
        let Some(record) = &mut self.record else { return };
        run.note_round_limit();
        let pass =
            record.entry(self.turn).or_insert(PassRecord { name: run.name.clone(), added_for, steps: Vec::new() });
        // Routines are edited apart from one another, so their steps can be put in the file's order.
        pass.steps.append(&mut run.steps);
        pass.steps.sort_by_key(|step| step.routine);
    }

    /// Says whether anything changed, and leaves active the routines that want another round.
    fn run_round(&mut self, run: &mut PassRun) -> bool {
        let changes_calls = run.invocation.pass.changes_calls;
        let points_to = match self.points_to.take() {
            // Other passes may have removed calls, but where there were none the call graph is still exact.
            Some(known) if !changes_calls || self.points_to_is_exact || known.calls.is_empty() => known,
            _ => {
                self.points_to_is_exact = true;
                PointsTo::at(self.program, self.pipeline.precision)
            }
        };
        if run.invocation.pass.name == select::PASS.name {
            run.whole.prepare_selection(self.program, &points_to);
        }
        if changes_calls {
            // Callees first, so that what is inlined has had its own calls inlined.
            run.active = points_to.calls.groups().concat();
            run.active.retain(|&id| {
                self.program[id].kind != RoutineKind::External || run.whole.plan.versions.contains_key(&id)
            });
        } else if run.round > 0 {
            run.forget_refusals(self.routines.len());
        }

        let mut any_changed = false;
        let mut points_to_is_stale = false;
        for id in std::mem::take(&mut run.active) {
            let outcome = self.run_on_routine(run, &points_to, id);
            self.routines[id.index()].update(run, &outcome);
            any_changed |= outcome.changed;
            points_to_is_stale |= outcome.changed_addresses || (outcome.changed && changes_calls);
            if outcome.changed && outcome.wants_another {
                run.active.push(id);
            }
        }
        self.points_to_is_exact &= !any_changed;
        if !points_to_is_stale {
            self.points_to = Some(points_to);
        }
        any_changed
    }

    fn run_on_routine(&mut self, run: &mut PassRun, points_to: &PointsTo, id: RoutineId) -> Outcome {
        std::mem::swap(&mut run.workbench, &mut self.program.routines[id]);
        let revision = run.workbench.revision();
        let cache = &self.routines[id.index()].cache;
        let context = Context {
            facts: cache.facts(id, points_to, self.pipeline.precision, revision),
            program: self.program,
            option: &run.invocation.option,
            round: run.round,
            whole: &run.whole,
            wants_another: false.into(),
        };
        let (facts, first_step) = (context.facts, run.steps.len());
        let steps = if self.record.is_some() { Some(&mut run.steps) } else { None };
        let mut edit = Editor::new(id, &mut run.workbench, steps);

        (run.invocation.pass.run)(&mut edit, &context);
        // A report shows the listings before and after a pass, but not the one that a later round began with.
        if run.round > 0 {
            edit.withdraw_outdated_refusals();
        }

        let outcome = Outcome {
            changed: edit.revision() != revision,
            changed_layout: edit.layout_edits() > 0,
            changed_addresses: edit.address_edits() > 0,
            wants_another: context.wants_another.get(),
        };
        edit.finish();
        if facts.pool().is_some() {
            withhold_reasons_for_refusals(&mut run.steps[first_step..], &run.workbench, facts.aliases(&run.workbench));
        }
        std::mem::swap(&mut run.workbench, &mut self.program.routines[id]);
        outcome
    }
}

/// A pass cannot tell the variables in the pool apart, so it might blame a statement that touches only another of them.
fn withhold_reasons_for_refusals(steps: &mut [Step], routine: &Routine, aliases: &Aliases) {
    for step in steps {
        if let Action::Declined(id) = step.action
            && routine.contains(id)
            && aliases.may_involve_pool(&routine[id].instr)
        {
            step.reason =
                because!("pooled", "no reason is given, since in so large a routine many variables share one name")();
        }
    }
}

/// An external of the same name.
pub(crate) fn stand_in(routine: &Routine) -> Routine {
    Routine::new(routine.name.clone(), RoutineKind::External)
}

impl State {
    /// Forgets what a round has made untrue.
    fn update(&mut self, run: &PassRun, outcome: &Outcome) {
        if outcome.changed_layout {
            self.cache.forget_layout();
        }
        if outcome.changed {
            self.cache.forget_contents();
            self.settled.retain(|name| run.invocation.pass.keeps_ssa && name == construction::PASS.name);
        }
        // What `ssa` leaves is in SSA form, so there is no need to run it again to find that out.
        if !outcome.changed || run.invocation.pass.name == construction::PASS.name {
            self.settled.push(run.name.clone());
        }
    }
}

impl PassRun<'_> {
    /// A statement that was refused in an earlier round gets a fresh verdict if its routine is visited again.
    fn forget_refusals(&mut self, routines: usize) {
        let mut is_active = vec![false; routines];
        for id in &self.active {
            is_active[id.index()] = true;
        }
        self.steps.retain(|step| !(is_active[step.routine.index()] && matches!(step.action, Action::Declined(_))));
    }

    /// Adds a step without edits for each routine that still wanted another round when the rounds ran out.
    fn note_round_limit(&mut self) {
        for &routine in &self.active {
            let reason = because!(
                "round-limit",
                "the pass stops after {limit} rounds, though it may have more to do",
                limit = MOST_ROUNDS
            );
            self.steps.push(Step { routine, action: Action::Edits(Vec::new()), reason: reason() });
        }
    }
}
