//! Views and the record as JSON.
#![expect(non_camel_case_types, reason = "in `object!`, each key names its own type")]

use std::io;

use do10_ir::nests::{NestAction, NestPass};
use do10_ir::{EntityRef, Number, Program, Record, RoutineId, StmtId};
use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::sentence::told;
use crate::views::Sheet;
use crate::{Change, Part, Sentence, SentenceKind, Stage, Table, Text, lines, stages, steps};

/// Rises when a key goes or changes its meaning.
const VERSION: u32 = 1;

/// An object with these keys. Unlike `json!` it builds no tree, so a huge document is written as it is made.
macro_rules! object {
    ($($key:ident: $value:expr),* $(,)?) => {{
        #[derive(Serialize)]
        struct Object<$($key: Serialize),*> { $($key: $key),* }
        Object { $($key: $value),* }
    }};
}

/// An array whose items are made as they are written.
struct Array<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Array<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// An object whose keys are known only at run time.
struct Map<V>(Vec<(&'static str, V)>);

impl<V: Serialize> Serialize for Map<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// A view's main table is its `rows`. Any others, such as each round of an analysis, are its `tables`.
pub fn sheets(sheets: &[Sheet]) -> String {
    let lead_ups = sheets.iter().map(|sheet| sheet.lead_up(false)).collect_vec();
    let routines = sheets.iter().zip(&lead_ups).map(|(sheet, lead_up)| {
        let tables = lead_up.iter().chain(&sheet.parts).tuple_windows().filter_map(|pair| match pair {
            (Part::Heading(title), Part::Table(table)) => Some(object! { title: title, rows: table }),
            _ => None,
        });
        RoutineView {
            name: &sheet.name,
            rows: &sheet.rows,
            tables: tables.collect(),
            notes: &sheet.notes,
            steps: sheet.steps.as_ref().map(|steps| steps.iter().map(step).collect()),
            steps_cut: sheet.steps.as_ref().is_some_and(|steps| steps.is_cut),
        }
    });
    let document = object! { version: VERSION, routines: routines.collect_vec() };
    serde_json::to_string_pretty(&document).expect("every key is a string") + "\n"
}

#[derive(Serialize)]
struct RoutineView<'a, T, S> {
    name: &'a str,
    rows: &'a Table,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tables: Vec<T>,
    #[serde(skip_serializing_if = "<[Text]>::is_empty")]
    notes: &'a [Text],
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Vec<S>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    steps_cut: bool,
}

fn step<'a>((phase, step): (&'a steps::Phase, &'a steps::Step)) -> impl Serialize + 'a {
    let change = |change: &'a steps::Change| object! { at: &change.row, key: change.column, value: &change.value };
    object! {
        phase: &phase.title,
        at: &step.at,
        text: step.text(),
        changed: step.changes.iter().map(change).collect_vec(),
        state: Map(step.state.iter().map(|(name, value)| (*name, value)).collect()),
    }
}

/// Every step that every pass took or declined in these routines, between the statements before and after them all.
pub fn record(record: &Record, routines: &[RoutineId], mut out: impl io::Write) -> io::Result<()> {
    let document = object! {
        version: VERSION,
        nests: record.nests.iter().map(|pass| nest_pass(pass, record, routines)).collect_vec(),
        original: statements(&record.original, routines),
        passes: Array(|| stages(record).map(|stage| pass(stage, routines))),
        result: statements(&record.replay(), routines),
    };
    serde_json::to_writer_pretty(&mut out, &document)?;
    writeln!(out)
}

fn nest_pass(pass: &NestPass, record: &Record, routines: &[RoutineId]) -> impl Serialize + use<> {
    let steps =
        pass.steps.iter().filter(|step| step.line == 0 || routines.binary_search(&step.routine).is_ok()).map(|step| {
            let side =
                |nth: usize| step.changed().map(|it| it[nth].lines().iter().map(ToString::to_string).collect_vec());
            object! {
                routine: record.original[step.routine].name.to_string(),
                line: step.line,
                kind: match step.action {
                    NestAction::Changed(_) => "edit",
                    NestAction::Noted => "noted",
                    NestAction::Declined => "declined",
                },
                pass: step.pass,
                rule: step.rule,
                text: Text::markup(&step.text).to_string(),
                before: side(0),
                after: side(1),
            }
        });
    object! { name: pass.name.clone(), steps: steps.collect_vec() }
}

fn statements(program: &Program, routines: &[RoutineId]) -> Vec<impl Serialize + use<>> {
    let routine = |&id: &RoutineId| {
        let statements = lines(program, id).into_iter().map(|line| {
            object! { id: line.stmt.map(StmtId::index), at: number(line.number), text: line.code }
        });
        object! { name: program[id].name.to_string(), statements: statements.collect_vec() }
    };
    routines.iter().map(routine).collect()
}

fn pass<'r>(stage: Stage<'r>, routines: &'r [RoutineId]) -> impl Serialize {
    let Stage { pass, number, .. } = stage;
    object! { name: &pass.name, number: number, added_for: pass.added_for, steps: Steps(stage, routines) }
}

/// A pass's steps in some routines.
struct Steps<'r>(Stage<'r>, &'r [RoutineId]);

impl Serialize for Steps<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Steps(stage, routines) = self;
        let told = told(stage, |step| routines.binary_search(&step.routine).is_ok());
        serializer.collect_seq(told.map(|(step, sentence)| {
            let Sentence { subjects, changes, facts, cited, reason, text, .. } = sentence;
            let edits = changes.into_iter().map(|Change { stmt, mark, from, to, code }| {
                object! { id: stmt.index(), change: mark.name(), from: number(from), to: number(to), text: code }
            });
            let ids = |ids: Vec<StmtId>| ids.into_iter().map(StmtId::index).collect_vec();
            object! {
                routine: stage.after[step.routine].name.as_str(),
                kind: match sentence.kind {
                    SentenceKind::Edit => "edit",
                    SentenceKind::Noted => "noted",
                    SentenceKind::Declined => "declined",
                },
                subjects: ids(subjects),
                edits: edits.collect_vec(),
                rule: step.reason.rule,
                facts: Map(facts),
                cited: ids(cited),
                reason: reason,
                sentence: text,
            }
        }))
    }
}

fn number(number: Option<Number>) -> Option<String> {
    number.map(|number| number.to_string())
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keys = || self.columns.iter().map(|column| column.key);
        serializer.collect_seq(self.rows.iter().map(|row| Map(keys().zip(row).collect())))
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
