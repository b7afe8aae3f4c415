//! What `why` prints: the life of one statement through the passes.

use std::ops::Range;

use do10_ir::text::Speller;
use do10_ir::{Action, Edit, Number, NumberKind, Program, Record, RoutineId, Span, Step, StmtId};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::line::source_line;
use crate::sentence::{stmts_of, told};
use crate::stage::passes_other_than;
use crate::{Part, Sentence, SentenceKind, Stage, Style, Text, stages};

/// A statement of a routine, and the number that the user knows it by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subject {
    pub routine: RoutineId,
    pub stmt: StmtId,
    pub number: Number,
}

/// The statement of each routine that has this number at the start, or is given it by a pass.
pub fn numbered(record: &Record, routines: &[RoutineId], number: Number) -> Vec<Subject> {
    let found = original(record, routines).filter(|subject| subject.number == number).collect_vec();
    if !found.is_empty() {
        return found;
    }
    // `4` will do for `d4`.
    let named = Number { kind: NumberKind::Definition, ..number };
    let found = original(record, routines).filter(|subject| subject.number == named).collect_vec();
    if !found.is_empty() {
        return found;
    }
    let is_wanted = |step: &Step| !step.edits().is_empty() && routines.binary_search(&step.routine).is_ok();
    let given = stages(record).flat_map(|stage| told(&stage, is_wanted).collect_vec()).filter_map(|(_, sentence)| {
        let change = sentence.changes.iter().find(|change| change.to == Some(number))?;
        Some(Subject { routine: sentence.routine, stmt: change.stmt, number })
    });
    given.unique_by(|subject| subject.routine).collect()
}

/// The statements that a line of the source became, counting lines from 1.
pub fn on_source_line(record: &Record, routines: &[RoutineId], source: &str, line: usize) -> Vec<Subject> {
    let Some(bytes) = line_bytes(source, line) else { return Vec::new() };
    let touches = |span: Span| span.range().start < bytes.end && bytes.start < span.range().end;
    original(record, routines).filter(|subject| touches(record.original[subject.routine][subject.stmt].span)).collect()
}

/// "statements 2, 3 and 13"
pub fn statements(subjects: &[Subject]) -> Text {
    let numbers = Text::short_list(subjects.iter().map(|subject| Text::new().prose(subject.number)));
    Text::from(if subjects.len() == 1 { "statement " } else { "statements " }).then(numbers)
}

/// Where each statement came from, what each pass did with it, and how it ends. `place` names a line of the source.
pub fn histories(record: &Record, subjects: &[Subject], source: &str, place: &dyn Fn(Span) -> String) -> Vec<Part> {
    let mut histories = subjects.iter().map(|&subject| History::new(subject, &record.original)).collect_vec();
    let mut last = None;
    for stage in stages(record) {
        let told = told(&stage, |step| histories.iter().any(|history| history.is_in(step))).collect_vec();
        histories.iter_mut().for_each(|history| history.follow(&stage, &told));
        last = Some(stage.after);
    }
    let result = last.as_deref().unwrap_or(&record.original);
    histories.into_iter().flat_map(|history| history.parts(record, result, source, place)).collect()
}

struct History<'r> {
    subject: Subject,
    /// Its first number and text.
    born: Option<(Number, String)>,
    passes: Vec<Part>,
    spoke: FxHashSet<&'r str>,
    /// A pass that runs again would make the same remarks again.
    said: FxHashSet<(&'r str, String)>,
}

impl<'r> History<'r> {
    fn new(subject: Subject, original: &Program) -> History<'r> {
        let born = spelt(original, subject);
        History { subject, born, passes: Vec::new(), spoke: FxHashSet::default(), said: FxHashSet::default() }
    }

    /// Whether a step is about the statement, or is an edit whose reason rests on it.
    fn is_in(&self, step: &Step) -> bool {
        let Subject { routine, stmt, .. } = self.subject;
        let cited = step.reason.facts.iter().flat_map(|(_, fact)| stmts_of(fact)).copied();
        step.routine == routine
            && match &step.action {
                Action::Edits(edits) => edits.iter().filter_map(Edit::stmt).chain(cited).contains(&stmt),
                Action::Declined(id) | Action::Noted(id) => *id == stmt,
            }
    }

    fn follow(&mut self, stage: &Stage<'r>, told: &[(&Step, Sentence)]) {
        let name = stage.pass.name.as_str();
        let mut points = Vec::new();
        for (step, sentence) in told {
            if !self.is_in(step)
                || sentence.kind != SentenceKind::Edit && !self.said.insert((name, sentence.reason.to_string()))
            {
                continue;
            }
            let change = sentence.changes.iter().find(|change| change.stmt == self.subject.stmt);
            self.born = self.born.take().or_else(|| change.and_then(|change| change.to.zip(change.code.clone())));
            points.push(match sentence.subjects.contains(&self.subject.stmt) {
                true => sentence.text.clone(),
                false => Text::new().with(Style::Faint, "(Elsewhere) ").then(sentence.text.clone()),
            });
        }
        if !points.is_empty() {
            self.spoke.insert(name);
            self.passes.extend([Part::Heading(stage.title()), Part::Points(points)]);
        }
    }

    fn parts(self, record: &Record, result: &Program, source: &str, place: &dyn Fn(Span) -> String) -> Vec<Part> {
        let Subject { routine, stmt, number } = self.subject;
        let (first, code) = self.born.unwrap_or((number, String::new()));
        let mut title = Text::new().prose(format_args!("Statement {number}"));
        if result.defined().nth(1).is_some() {
            title = title.prose(" of ").code(&result[routine].name);
        }
        let mut parts = vec![Part::Title(title.prose(": ").code(&code))];

        let mut origin = Text::from(match record.original[routine].contains(stmt) {
            true if first != number => format!("It starts as {first}, which comes from"),
            true => "It comes from".into(),
            false => "A pass adds it, for".into(),
        });
        let span = result[routine][stmt].span;
        if let Some(line) = source_line(source, span) {
            let text = source.lines().nth(line).unwrap_or_default().trim();
            let text = if text.len() > 200 { source.get(span.range()).unwrap_or_default() } else { text };
            origin = origin.prose(format_args!(" {}: ", place(span))).code(text);
            parts.push(Part::Prose(origin));
        }

        parts.extend(self.passes);
        let ending = match spelt(result, self.subject) {
            None => Text::from("In the end it is gone."),
            Some(last) if last == (first, code) => "In the end it is unchanged.".into(),
            Some((number, code)) => Text::from(format!("In the end it is {number}, ")).code(code).prose("."),
        };
        let silent = passes_other_than(record, &self.spoke);
        parts.push(Part::Prose(match silent.is_empty() {
            true => ending,
            false => ending.prose(" ").then(Text::list(silent)).prose(" had nothing to say about it."),
        }));
        parts
    }
}

fn spelt(program: &Program, Subject { routine, stmt, .. }: Subject) -> Option<(Number, String)> {
    let text = || Speller::new(program, routine).stmt(stmt).to_string();
    program[routine].shows(stmt).then(|| (program[routine][stmt].number, text()))
}

fn original(record: &Record, routines: &[RoutineId]) -> impl Iterator<Item = Subject> {
    routines.iter().flat_map(|&routine| {
        let body = &record.original[routine];
        body.shown().map(move |stmt| Subject { routine, stmt, number: body[stmt].number })
    })
}

fn line_bytes(source: &str, line: usize) -> Option<Range<usize>> {
    let mut lengths = source.split_inclusive('\n').map(str::len);
    let start = lengths.by_ref().take(line.checked_sub(1)?).sum();
    Some(start..start + lengths.next()?)
}
