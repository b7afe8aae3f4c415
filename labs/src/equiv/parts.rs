//! What there is to compare in two files: the programs themselves, each subprogram that no run of them calls, and the
//! values that a library's BLOCK DATA gives to COMMON.

use do10_backend::riscv::simulator::harness::common_differs;
use do10_ir::{Area, AreaKind, Cfg, Initial, Instr, Program, RoutineId, RoutineKind, Shape, Storage, Type, Variable};

use super::pair::{Pair, Subprogram, reachable};
use super::{Assembly, Obstacle, Proof, Rules, Verdict};

pub(super) enum Part<'p> {
    Whole(Box<Pair<'p>>),
    /// One of a library's routines, or the one that was asked for.
    Subprogram(Box<Subprogram<'p>>),
    /// A routine that stands beside a main program which never calls it.
    Uncalled(Box<Subprogram<'p>>),
    /// The two libraries give COMMON the same values.
    SameData,
}

/// There is at least one part. An error is a reason why the two do not correspond.
///
/// Assembly declares nothing, so where it is the other program, `other` is the original over again.
pub(crate) fn parts<'p>(
    original: &'p Program,
    other: &'p Program,
    assembly: Option<&'p Assembly>,
    rules: Rules,
) -> impl Iterator<Item = Result<Part<'p>, String>> {
    let entry = original.entry();
    let (first, subprograms): (_, Vec<RoutineId>) = match (entry, rules.routine) {
        (_, Some(only)) if Some(only) != entry => (None, vec![only]),
        (None, _) => (Some(same_data(original, other, assembly)), original.defined().map(|(id, _)| id).collect()),
        (Some(entry), only) => {
            let called = reachable(original, entry);
            // Dropping such a routine changes no run, so only one that the other keeps must be right.
            let is_kept = |id: RoutineId| match assembly {
                Some(assembly) => assembly.has(&original[id]),
                None => other.routine_named(&original[id].name).is_some_and(|twin| Some(twin) != other.entry()),
            };
            let uncalled =
                original.defined().map(|(id, _)| id).filter(|&id| only.is_none() && !called[id] && is_kept(id));
            let pair = Pair::whole(original, other, rules).and_then(|pair| pair.played_by(assembly, original));
            (Some(pair.map(|pair| Part::Whole(pair.into()))), uncalled.collect())
        }
    };
    let kind = if entry.is_some() && rules.routine.is_none() { Part::Uncalled } else { Part::Subprogram };
    let is_mute =
        subprograms.is_empty() && rules.is_answer && entry.is_some_and(|entry| shows_nothing(original, entry));
    let last =
        is_mute.then(|| Err("the original prints nothing and has no results, so there is nothing to compare".into()));
    let subprograms =
        subprograms.into_iter().map(move |id| Ok(kind(Subprogram::new(original, id, other, assembly, rules)?.into())));
    first.into_iter().chain(subprograms).chain(last)
}

/// Whether it is a fragment that leaves no trace at all, as when it assigns only temporaries. With a loop or a call,
/// there is at least whether it ends.
fn shows_nothing(program: &Program, entry: RoutineId) -> bool {
    let routine = &program[entry];
    let acts = routine.instrs().any(|instr| matches!(instr, Instr::Print(_) | Instr::Call(_)));
    let has_loop = || Cfg::new(routine).edges().any(|edge| edge.to <= edge.from);
    routine.kind == RoutineKind::Fragment
        && routine.results.is_empty()
        && routine.returns.is_none()
        && !acts
        && !has_loop()
}

/// The weakest of the verdicts on the parts.
pub(crate) fn judge_each(
    original: &Program,
    other: &Program,
    assembly: Option<&Assembly>,
    rules: Rules,
    mut judge: impl FnMut(&Pair) -> Verdict,
) -> Verdict {
    let mut judge = |pair: &Pair| pair.vetted(judge(pair));
    let mut verdict = Verdict::Proved(Proof::SameData);
    for part in parts(original, other, assembly, rules) {
        let next = match part {
            Err(reason) => Verdict::CouldNotTest(Obstacle::Mismatch(reason)),
            Ok(Part::SameData) => continue,
            Ok(Part::Whole(pair)) => judge(&pair),
            Ok(Part::Subprogram(subprogram)) => subprogram.judge(&mut judge),
            Ok(Part::Uncalled(subprogram)) => match subprogram.judge(&mut judge) {
                // The program does not need it, so that it cannot be run by itself rules out only a proof.
                Verdict::CouldNotTest(Obstacle::Uncallable(_) | Obstacle::TooFewRuns { in_other: false, .. }) => {
                    Verdict::NoDifference { runs: 0, unreached: [0, 0] }
                }
                verdict => verdict,
            },
        };
        verdict = verdict.and(next);
        if verdict.difference().is_some() {
            break;
        }
    }
    verdict
}

/// No call of a subprogram shows these values, since it is tried with any values in COMMON.
fn same_data<'p>(original: &Program, other: &Program, assembly: Option<&Assembly>) -> Result<Part<'p>, String> {
    let unlike = |block: &Area| format!("the two files do not give COMMON /{}/ the same initial values", block.name);
    if let Some(block) = assembly.and_then(|assembly| common_differs(original, &assembly.image)) {
        return Err(unlike(block));
    }
    let blocks = [original, other].into_iter().flat_map(|program| program.areas.values());
    let mut is_empty = original.defined().next().is_none();
    for block in blocks.filter(|area| area.kind == AreaKind::Common) {
        let data = common_data(original, &block.name);
        is_empty &= data.is_empty();
        if data != common_data(other, &block.name) {
            return Err(unlike(block));
        }
    }
    if is_empty { Err("the original has nothing to compare".into()) } else { Ok(Part::SameData) }
}

fn common_data(program: &Program, name: &str) -> Vec<Initial> {
    let is_it = |area: &Area| area.kind == AreaKind::Common && area.name.eq_ignore_ascii_case(name);
    let Some((area, _)) = program.areas.iter().find(|(_, area)| is_it(area)) else { return Vec::new() };
    let all_of_it = Variable {
        shape: Shape::Cells,
        storage: Storage::Area { area, offset: 0 },
        ..Variable::scalar(name, Type::Integer)
    };
    program.data(&all_of_it)
}
