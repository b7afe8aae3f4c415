//! Gives both versions of a subprogram the same callers.

use std::borrow::Cow;
use std::cell::Cell;

use do10_ir::run::{Calls, with_caller};
use do10_ir::{
    AreaId, AreaKind, Instr, Program, Routine, RoutineId, RoutineKind, SecondaryMap, Storage, Type, Variable, interface,
};
use itertools::Itertools;

use super::Pair;
use crate::equiv::{Assembly, ORIGINAL, OTHER, Obstacle, Rules, Verdict, instrs, period};

/// How many calls in a row to try on a routine that keeps values. Every call's results are compared, so the few are
/// there only because a short run is easier to steer.
const CALLS: [usize; 5] = [2, 3, 8, 32, 130];
/// The most calls that a constant or an array of the routine can ask for.
const MOST_CALLS: usize = 10_000;

/// Two versions of one routine.
pub(crate) struct Subprogram<'p> {
    /// Each with a body only for what the routine can call, so that a library costs the sum of its parts.
    programs: [Program; 2],
    ids: [RoutineId; 2],
    /// The original with all its routines' views of COMMON.
    model: Cow<'p, Program>,
    assembly: Option<&'p Assembly>,
    rules: Rules,
}

impl<'p> Subprogram<'p> {
    pub(crate) fn new(
        original: &'p Program,
        id: RoutineId,
        other: &Program,
        assembly: Option<&'p Assembly>,
        rules: Rules,
    ) -> Result<Subprogram<'p>, String> {
        let name = &original[id].name;
        let twin = other.routine_named(name).ok_or_else(|| format!("the other has no routine `{name}`"))?;
        let programs = [needed_by(original, id), needed_by(other, twin)];
        Ok(Subprogram { programs, ids: [id, twin], model: Cow::Borrowed(original), assembly, rules })
    }

    /// The verdict on one call, on a call with pointers that overlap, and on as many calls in a row as may matter.
    pub(crate) fn judge(&self, judge: &mut impl FnMut(&Pair) -> Verdict) -> Verdict {
        let keeps_values = Cell::new(self.keeps_values());
        let mut try_calls = |calls| {
            self.pair(calls).map_or_else(Verdict::CouldNotTest, |pair| {
                let verdict = judge(&pair);
                keeps_values.set(keeps_values.get() || pair.is_seen_to_keep_values());
                verdict
            })
        };
        let once = self.judge_one_call(&mut try_calls);
        if is_settled(&once) || !keeps_values.get() {
            return once;
        }
        self.judge_calls_in_a_row(once, |times| try_calls(Calls { times, overlap: false }))
    }

    fn judge_one_call(&self, mut try_calls: impl FnMut(Calls) -> Verdict) -> Verdict {
        let apart = try_calls(Calls::ONCE);
        if is_settled(&apart) || !self.may_overlap() {
            return apart;
        }
        let overlapping = try_calls(Calls { overlap: true, ..Calls::ONCE });
        if is_settled(&overlapping) || is_doubt(&overlapping) { overlapping } else { apart }
    }

    /// Tries ever more calls. The original may bear only so many, and the last of them matters as much as the first, so
    /// once a count proves too many it bisects for the most that the original bears.
    fn judge_calls_in_a_row(&self, once: Verdict, mut try_times: impl FnMut(usize) -> Verdict) -> Verdict {
        let mut counts = CALLS.into_iter().chain(self.longest_period());
        let mut verdict = once;
        let mut most_borne = 1;
        let mut too_many = None;
        loop {
            let next = match too_many {
                None => counts.next(),
                Some(too_many) => between(most_borne, too_many),
            };
            let Some(times) = next else { return verdict };
            let found = try_times(times);
            if matches!(found, Verdict::CouldNotTest(Obstacle::TooFewRuns { in_other: false, .. })) {
                too_many = Some(times);
            } else if is_settled(&found) {
                return fewest_calls(most_borne, (times, found), try_times);
            } else {
                // More calls may reach code that fewer left untested.
                verdict = better(verdict, found);
                most_borne = times;
            }
        }
    }

    pub(crate) fn pair(&self, calls: Calls) -> Result<Pair<'p>, Obstacle> {
        let [id, twin] = self.ids;
        let (name, model) = (&self.model[id].name, (&*self.model, id));
        if self.model[id].returns.is_some_and(Type::is_address) {
            return Err(Obstacle::Uncallable(format!("`{name}` returns an address, which cannot be compared")));
        }
        let original = with_caller(&self.programs[ORIGINAL], id, model, calls).ok_or_else(|| {
            Obstacle::Uncallable(format!("`{name}` takes an argument for which no value can be made up"))
        })?;
        let other = with_caller(&self.programs[OTHER], twin, model, calls).ok_or_else(|| {
            Obstacle::Mismatch(format!(
                "the two versions of `{name}` differ in their parameters or their result's type"
            ))
        })?;
        let pair = Pair::new([original, other].map(Cow::Owned), Some(name.to_string()), calls, self.rules);
        let pair = pair.and_then(|pair| pair.played_by(self.assembly, &self.model));
        Ok(Pair { keeps_values: self.keeps_values(), ..pair.map_err(Obstacle::Mismatch)? })
    }

    /// Fortran forbids arguments that overlap, but pointers may.
    pub(crate) fn may_overlap(&self) -> bool {
        self.model[self.ids[ORIGINAL]].takes_like_pointers()
    }

    pub(crate) fn keeps_values(&self) -> bool {
        self.programs.iter().any(|program| !kept_areas(program).is_empty())
    }

    /// The same routines with what they keep turned into COMMON, if both keep the same things and start them alike.
    /// Agreeing on one call of these is agreeing on any number of calls, by induction.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn in_any_state(&self) -> Option<Subprogram<'p>> {
        let (mut programs, mut model) = (self.programs.clone(), self.model.clone());
        for name in
            self.programs.iter().flat_map(|p| kept_areas(p).into_iter().map(|area| &p.areas[area].name)).unique()
        {
            let [ours, theirs] = self.programs.each_ref().map(|p| p.areas.values().find(|area| area.name == *name));
            ours.filter(|_| ours == theirs)?;
            let areas = programs.iter_mut().chain([model.to_mut()]).flat_map(|program| program.areas.values_mut());
            for area in areas.filter(|area| area.name == *name) {
                area.kind = AreaKind::Common;
            }
        }
        Some(Subprogram { programs, model, ..*self })
    }

    /// Enough calls to count up to any constant of the routines, or to go round any of their arrays.
    fn longest_period(&self) -> Option<usize> {
        let mut counts = Vec::new();
        for program in &self.programs {
            for instr in instrs(program) {
                instr.each_operand(|operand| counts.extend(operand.int().map(i64::unsigned_abs)));
            }
            counts.extend(period::boundaries(program).into_iter().map(i64::unsigned_abs));
        }
        // Assembly has many constants that count nothing, so they are tried only if it alone keeps values.
        if let Some(assembly) = self.assembly.filter(|_| !self.keeps_values()) {
            counts.extend(assembly.constants().map(i64::unsigned_abs));
        }
        let longest = counts.into_iter().filter(|&count| count <= MOST_CALLS as u64).max()?;
        Some(longest as usize + 2).filter(|&times| times > CALLS[CALLS.len() - 1])
    }
}

/// Whether no further calls could change it.
fn is_settled(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Differs(_) | Verdict::CouldNotTest(Obstacle::Mismatch(_) | Obstacle::Uncallable(_)))
}

/// Whether it rules out a pass, though further calls may yet show a difference.
fn is_doubt(verdict: &Verdict) -> bool {
    use Obstacle::{Unassigned, Unconfirmed, Unrunnable, Unset};
    matches!(verdict, Verdict::CouldNotTest(Unassigned { .. } | Unset { .. } | Unconfirmed | Unrunnable(_)))
}

/// The verdict on two numbers of calls, when neither has settled it.
fn better(fewer: Verdict, more: Verdict) -> Verdict {
    match (fewer, more) {
        (Verdict::NoDifference { runs, unreached }, Verdict::NoDifference { runs: others, unreached: still }) => {
            Verdict::NoDifference {
                runs: runs + others,
                unreached: [ORIGINAL, OTHER].map(|side| unreached[side].min(still[side])),
            }
        }
        (fewer, more) if is_doubt(&fewer) || fewer.passes() && !is_doubt(&more) => fewer,
        (_, more) => more,
    }
}

/// The same finding with as few calls as show it, where `fine` calls do not.
fn fewest_calls(mut fine: usize, mut best: (usize, Verdict), mut try_times: impl FnMut(usize) -> Verdict) -> Verdict {
    while let Some(times) = between(fine, best.0).filter(|_| best.1.difference().is_some()) {
        match try_times(times) {
            differs @ Verdict::Differs(_) => best = (times, differs),
            _ => fine = times,
        }
    }
    best.1
}

fn between(low: usize, high: usize) -> Option<usize> {
    (low + 1 < high).then(|| low.midpoint(high))
}

/// Which routines a call of this one may run, itself among them.
pub(crate) fn reachable(program: &Program, id: RoutineId) -> SecondaryMap<RoutineId, bool> {
    let (mut reached, mut waiting) = (SecondaryMap::new(), vec![id]);
    while let Some(id) = waiting.pop() {
        if !std::mem::replace(&mut reached[id], true) {
            for instr in program[id].instrs() {
                if let Instr::Call(call) = instr {
                    waiting.push(call.callee);
                }
            }
        }
    }
    reached
}

fn needed_by(program: &Program, id: RoutineId) -> Program {
    let is_needed = reachable(program, id);
    let routines = program.routines.iter().map(|(id, routine)| {
        if is_needed[id] { routine.clone() } else { Routine::new(routine.name.clone(), RoutineKind::External) }
    });
    Program {
        routines: routines.collect(),
        areas: program.areas.clone(),
        dialect: program.dialect,
        ..Program::default()
    }
}

/// The areas of SAVE and DATA that a call may change. A table that is only read keeps nothing.
fn kept_areas(program: &Program) -> Vec<AreaId> {
    let assigned = program.defined().flat_map(|(_, routine)| {
        interface::assigned_with_temporaries(routine).into_iter().filter_map(|var| saved_area(program, &routine[var]))
    });
    assigned.unique().collect()
}

fn saved_area(program: &Program, variable: &Variable) -> Option<AreaId> {
    match variable.storage {
        Storage::Area { area, .. } if program.areas[area].kind == AreaKind::Saved => Some(area),
        _ => None,
    }
}
