//! What `opt` prints: each pass that changed something, the result, and a summary.

use std::rc::Rc;

use do10_ir::{Action, Edit, Program, Record, Routine, RoutineId, RoutineKind, Step, StmtId};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::listing::declared_lines;
use crate::sentence::told;
use crate::stage::passes_other_than;
use crate::{Cell, Comparison, Mark, Part, SentenceKind, Stage, Table, Text, counted, loop_costs, nests, size, stages};

/// A comparison of up to this many rows is shown whole.
const SHORT: usize = 24;
/// In a longer one, this many unchanged rows stay beside each change.
const CONTEXT: usize = 2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Report {
    /// Also tell what each pass left alone, and why.
    pub declined: bool,
    /// Never fold unchanged statements away.
    pub full: bool,
}

struct Summary<'r> {
    table: Table,
    busy: FxHashSet<&'r str>,
    /// A pass that runs again would give the same refusals again.
    refusals: FxHashSet<(&'r str, RoutineId, String)>,
}

impl Report {
    /// The report on these routines, a pass at a time, so that a long one need not be held whole.
    pub fn parts(self, record: &Record, routines: &[RoutineId]) -> impl Iterator<Item = Vec<Part>> {
        let marks = Mark::CHANGES.map(|mark| (mark.name(), mark.legend()));
        let columns = [&[("number", "#"), ("pass", "pass")], &marks[..], &[("statements", "statements")]].concat();
        let mut summary =
            Some(Summary { table: Table::new(&columns), busy: Default::default(), refusals: Default::default() });
        let mut stages = stages(record);
        let mut last: Option<Rc<Program>> = None;
        // Whoever names a transformation wants to know why it was refused, while `-O3` tries them on every loop.
        let on_nests = record.nests.iter().map(move |pass| {
            let declined = self.declined || pass.name != "nests" || record.passes.is_empty();
            nests::report(pass, &record.original, routines, self.full, declined)
        });
        let has_tac = record.nests.is_empty() || !record.passes.is_empty();
        on_nests.filter(|parts| !parts.is_empty()).chain(std::iter::from_fn(move || {
            for stage in stages.by_ref() {
                last = Some(stage.after.clone());
                if stage.number.is_some() || self.declined {
                    let parts = self.pass(&stage, routines, summary.as_mut()?);
                    if !parts.is_empty() {
                        return Some(parts);
                    }
                }
            }
            let (summary, result) = (summary.take()?, last.as_deref().unwrap_or(&record.original));
            let mut parts = vec![Part::Title("Result".into())];
            let remaining = routines.iter().filter(|&&routine| result[routine].kind != RoutineKind::External);
            parts.extend(remaining.map(|&routine| Part::Listing(declared_lines(result, routine))));
            parts.extend(summary.parts(record, result, routines));
            Some(parts).filter(|_| has_tac)
        }))
    }

    fn pass<'r>(self, stage: &Stage<'r>, routines: &[RoutineId], summary: &mut Summary<'r>) -> Vec<Part> {
        let name = stage.pass.name.as_str();
        let is_wanted = |step: &Step| {
            routines.binary_search(&step.routine).is_ok()
                && (self.declined || !matches!(step.action, Action::Declined(_)))
        };
        let mut steps = told(stage, is_wanted).into_group_map_by(|(step, _)| step.routine);
        let named = stage.after.defined().nth(1).is_some();
        let mut parts = Vec::new();
        let mut counts: Option<[usize; 4]> = None;
        for &routine in routines {
            let Some(steps) = steps.remove(&routine) else { continue };
            let changed = steps.iter().any(|(step, _)| !step.edits().is_empty());
            let comparison = changed
                .then(|| Comparison::new(&stage.before, &stage.after, routine, steps.iter().map(|(step, _)| *step)));
            let edited: FxHashSet<StmtId> =
                steps.iter().flat_map(|(step, _)| step.edits()).filter_map(Edit::stmt).collect();
            let told = steps.into_iter().map(|(_, sentence)| sentence).filter(|sentence| match sentence.kind {
                SentenceKind::Edit | SentenceKind::Noted => changed,
                SentenceKind::Declined => summary.refusals.insert((name, routine, sentence.text.to_string())),
            });
            let reasons: Vec<Text> = told
                .map(|sentence| sentence.text)
                .chain(comparison.as_ref().and_then(|rows| renumbered(&stage.after[routine], rows, &edited)))
                .collect();
            if reasons.is_empty() {
                continue;
            }
            parts.extend(named.then(|| Part::Heading(Text::from("In ").code(&stage.after[routine].name))));
            if let Some(comparison) = comparison {
                for (count, mark) in counts.get_or_insert_default().iter_mut().zip(Mark::CHANGES) {
                    *count += comparison.count(mark);
                }
                let comparison = comparison.outlined(&stage.before, &stage.after, routine);
                let context = if self.full || comparison.rows.len() <= SHORT { usize::MAX } else { CONTEXT };
                parts.push(Part::Comparison { comparison, context });
            }
            parts.push(Part::Points(reasons));
        }

        if let (Some(number), Some(counts)) = (stage.number, counts) {
            let counts = counts.map(|count| if count == 0 { Cell::Empty } else { Cell::Count(count) });
            let statements = Cell::Count(size(&stage.after, routines));
            summary.table.push([Cell::Count(number), Cell::code(name)].into_iter().chain(counts).chain([statements]));
            summary.busy.insert(name);
        }
        if parts.is_empty() {
            return parts;
        }
        [Part::Title(stage.title())].into_iter().chain(stage.why_added().map(Part::Prose)).chain(parts).collect()
    }
}

impl Summary<'_> {
    fn parts(self, record: &Record, result: &Program, routines: &[RoutineId]) -> Vec<Part> {
        let sides = [&record.original, result];
        let [before, after] = sides.map(|program| size(program, routines));
        let mut parts = vec![Part::Title("Summary".into())];
        let idle = passes_other_than(record, &self.busy);
        let statements = counted(before, "statement");
        let verdict = match (record.passes.is_empty(), self.table.rows.is_empty()) {
            (true, _) => format!("No pass was run, so the program keeps its {statements}."),
            (false, true) => format!("No pass changed anything, so the program keeps its {statements}."),
            (false, false) => format!("{statements} became {after}."),
        };
        if !self.table.rows.is_empty() {
            parts.push(Part::Table(self.table));
        }
        if !idle.is_empty() {
            let hint = Text::markup(" found nothing to do; `do10 why` tells what stopped a pass at a statement.");
            parts.push(Part::Prose(Text::list(idle).then(hint)));
        }
        let verdicts = [verdict].into_iter().chain(in_loops(sides, routines).filter(|_| !self.busy.is_empty()));
        parts.push(Part::Points(verdicts.map(Text::from).collect()));
        parts
    }
}

/// Accounts for the jumps that read differently although no step touched them.
fn renumbered(routine: &Routine, comparison: &Comparison, edited: &FxHashSet<StmtId>) -> Option<Text> {
    let pairs = comparison.rows.iter().filter_map(|row| row.before.as_ref().zip(row.after.as_ref()));
    let changed = pairs.filter(|(before, after)| before.code != after.code).map(|(_, after)| after);
    let untouched =
        changed.filter(|line| line.stmt.is_some_and(|id| !edited.contains(&id) && routine[id].instr.is_jump()));
    let numbers: Vec<Text> = untouched.filter_map(|line| line.number).map(|number| Text::new().prose(number)).collect();
    let [noun, verb] = if numbers.len() == 1 { ["jump", "follows"] } else { ["jumps", "follow"] };
    let ending = format!(" {verb} these edits: another statement now stands at the target.");
    (!numbers.is_empty()).then(|| Text::from(format!("The {noun} at ")).then(Text::short_list(numbers)).prose(ending))
}

/// "Inside loops, 12 statements became 6, and 3 multiplications became 1."
fn in_loops(sides: [&Program; 2], routines: &[RoutineId]) -> Option<String> {
    let [before, after] = sides.map(|program| {
        let costs = routines.iter().flat_map(|&routine| loop_costs(program, routine));
        costs.fold([0, 0], |[all, products], cost| [all + cost.statements, products + cost.multiplications])
    });
    let changes = ["statement", "multiplication"].into_iter().zip(before.into_iter().zip(after));
    let changes = changes.filter(|(_, (before, after))| before != after);
    let told =
        changes.map(|(noun, (before, after))| format!("{} became {after}", counted(before, noun))).join(", and ");
    (!told.is_empty()).then(|| format!("Inside loops, {told}."))
}
