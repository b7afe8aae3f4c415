//! The steps of the passes on 3AC and on machine code.

use do10_ir::{EntityRef, Program, Record, RoutineId, Step, StmtId};
use do10_render::{Graph, Line, Mark, SentenceKind, Stage, Text, counted, lines, stages};

use super::Stretch;
use super::scene::{Figure, Scene};
use crate::optimised::is_gone;
use crate::setup::Loaded;
use crate::shown;

pub(crate) struct TacSteps<'a> {
    pub loaded: &'a Loaded,
    pub record: &'a Record,
    /// The one on show, which a pass may add or remove.
    pub routine: RoutineId,
    /// Whether the steps that edit nothing count.
    pub with_declined: bool,
}

impl TacSteps<'_> {
    pub(crate) fn stretches(&self) -> Vec<Stretch> {
        let mut stretches = Vec::new();
        for pass in &self.record.passes {
            let own = || pass.steps.iter().filter(|step| self.counts(step));
            let (steps, edits) = (own().count(), own().filter(|step| !step.edits().is_empty()).count());
            if steps > 0 {
                stretches.push(Stretch { name: pass.name.to_string(), steps, edits });
            }
        }
        stretches
    }

    /// Whether each step changes anything.
    pub(crate) fn which_edit(&self) -> Vec<bool> {
        let steps = self.record.passes.iter().flat_map(|pass| &pass.steps);
        steps.filter(|step| self.counts(step)).map(|step| !step.edits().is_empty()).collect()
    }

    /// Only for a routine whose nests no pass has changed.
    pub(crate) fn start(&self) -> Scene {
        if self.is_added() {
            let note = "This routine is not in it. Step forward to see a pass add it.";
            return self.still("The program as written", note.into(), &self.record.original);
        }
        let size = self.statements(&self.record.original);
        let note = format!("{size}, before any pass. Step forward to see each edit and its reason.");
        self.still("The program as written", note, &self.record.original)
    }

    /// The 3AC of what the passes on loop nests left.
    pub(crate) fn lowering(&self, has_changes: bool) -> Scene {
        let size = self.statements(&self.record.original);
        let note = if has_changes {
            format!(
                "{size}, with the changed loops in place of those that were written. The other passes start from these."
            )
        } else {
            format!("{size}, of the program as written. The other passes start from these.")
        };
        self.still("Lowered to three-address code", note, &self.record.original)
    }

    /// The step that follows `earlier` others, or the result if there is none.
    pub(crate) fn step_or_result(&self, mut earlier: usize) -> Scene {
        for stage in stages(self.record) {
            let own = || (0..stage.pass.steps.len()).filter(|&n| self.counts(&stage.pass.steps[n]));
            match own().nth(earlier) {
                Some(step) => return self.step(&stage, step),
                None => earlier -= own().count(),
            }
        }
        self.result()
    }

    fn step(&self, stage: &Stage, step: usize) -> Scene {
        let routine = self.routine;
        let (program, frame) = stage.after_step(step);
        let sentence = stage.sentences().swap_remove(step);
        let note = match stage.why_added() {
            Some(why) => sentence.text.prose(" ").then(why),
            None => sentence.text,
        };
        let lines = frame.map_or_else(|| lines(&program, routine), |frame| shown::unified(&frame.comparison));
        Scene {
            is_declined: sentence.kind == SentenceKind::Declined,
            subjects: shown::ids(&sentence.subjects),
            ..scene(stage.title(), note, &lines, &program, routine)
        }
    }

    fn result(&self) -> Scene {
        let (result, written, routine) = (self.record.replay(), &self.loaded.program, self.routine);
        if is_gone(&result, routine) {
            return self.what_is_left(&result);
        }
        let size = size(&result, routine);
        let note = if self.is_added() {
            format!("{size}, in a routine that the passes have added.")
        } else if result.is_machine_code() {
            format!("{size}, from {}.", self.statements(written))
        } else {
            format!("{size}, from {}.", written[routine].len())
        };
        self.still("The result", note, &result)
    }

    /// The result, if the routine on show is not in it. Its work is now done elsewhere, most likely in the longest.
    fn what_is_left(&self, result: &Program) -> Scene {
        let longest = result.defined().max_by_key(|(_, routine)| routine.len()).map_or(self.routine, |(id, _)| id);
        let note = Text::from("Nothing calls ")
            .code(&result[self.routine].name)
            .prose(" now, so it has been removed. This is the longest routine that is left, ")
            .code(&result[longest].name)
            .prose(format_args!(", with {}.", size(result, longest)));
        scene("The result".into(), note, &lines(result, longest), result, longest)
    }

    fn still(&self, title: &str, note: String, program: &Program) -> Scene {
        let routine = self.routine;
        scene(title.into(), note.into(), &lines(program, routine), program, routine)
    }

    fn is_added(&self) -> bool {
        self.routine != self.loaded.routine
    }

    fn counts(&self, step: &Step) -> bool {
        step.routine == self.routine && (self.with_declined || !step.edits().is_empty())
    }

    fn statements(&self, program: &Program) -> String {
        counted(program[self.routine].len(), "statement")
    }
}

fn size(program: &Program, routine: RoutineId) -> String {
    counted(program[routine].len(), if program.is_machine_code() { "instruction" } else { "statement" })
}

fn scene(title: Text, note: Text, lines: &[Line], program: &Program, routine: RoutineId) -> Scene {
    let span = |id: StmtId| (id.index(), program[routine][id].span);
    Scene {
        title,
        note,
        is_declined: false,
        subjects: Vec::new(),
        lines: shown::lines(lines),
        spans: lines.iter().filter_map(|line| line.stmt).map(span).collect(),
        figure: Figure::Flow(marked_graph(lines, program, routine)),
    }
}

/// The flow graph, with the marks that the lines have.
fn marked_graph(lines: &[Line], program: &Program, routine: RoutineId) -> Graph {
    let mut graph = Graph::flow(program, routine);
    let remaining = lines.iter().filter(|line| line.mark != Mark::Removed);
    for (drawn, line) in graph.nodes.iter_mut().flat_map(|node| &mut node.lines).zip(remaining) {
        drawn.mark = line.mark;
    }
    graph
}
