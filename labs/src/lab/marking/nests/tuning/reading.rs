//! Fortran on an answer sheet, and the rules that keep its data where the cache can see it.

use std::collections::BTreeSet;

use do10_ir::{Bound, Program, Routine, RoutineKind, Span, Storage, Variable};
use do10_lang::{Diagnostic, Language, Options, Source};
use itertools::Itertools;

use super::routes::free_form;
use super::runs::SIZE;
use crate::lab::marking::samples::entry;
use crate::lab::marking::sheet::Line;
use crate::lab::marking::{Feedback, Subject};

/// Scalars never miss, so there may be only as many new ones as a machine has registers.
pub(crate) const MOST_SCALARS: usize = 64;
/// In three-address code. It is room to unroll a kernel sixteen times.
const MOST_STATEMENTS: usize = 4_000;

pub(super) struct Answer {
    pub program: Program,
    pub source: Source,
}

/// Whether its loops can be written out again, and `n` is the only scalar that it is given.
pub(crate) fn is_fit(subject: &Subject) -> bool {
    let routine = subject.routine();
    let scalars = routine.inputs.iter().map(|&var| &routine[var]).filter(|it| it.is_scalar());
    let is_sized = |it: &Variable| it.storage == Storage::Local && it.dimensions().iter().all(|it| it.upper.is_some());
    routine.kind == RoutineKind::Fragment
        && scalars.map(|it| it.name.as_str()).eq([SIZE])
        && routine.vars().values().all(is_sized)
        && read(&Source::new("", &free_form(subject)), &Options::default()).is_ok()
}

/// Each line keeps its place, so that a line of the text is that line of the sheet.
pub(crate) fn in_place(lines: &[Line]) -> Source {
    // A last `end` would make it a main program, which cannot be given a size.
    let lines = match lines {
        [above @ .., last] if last.text.eq_ignore_ascii_case("end") => above,
        _ => lines,
    };
    let (mut text, mut reached) = (String::new(), 1);
    for line in lines {
        text += &"\n".repeat(line.number - reached);
        text += &line.text;
        reached = line.number;
    }
    Source::new("", &(text + "\n"))
}

/// Its names and numbers, in lower case and less those in comments.
pub(crate) fn words(source: &Source) -> BTreeSet<String> {
    let code = source.text.lines().filter_map(|line| line.split('!').next());
    code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')).map(str::to_lowercase).collect()
}

/// Every array that the answer names is a result, so it may not use one that is only read as room to work in.
pub(super) fn original(subject: &Subject, answer: &Source) -> Program {
    let (routine, words) = (subject.routine(), words(answer));
    let named = arrays(routine).filter(|it| words.contains(it.name.as_str()));
    let results = routine.results.iter().map(|&var| &routine[var]).chain(named);
    let options =
        Options { live: Some(results.map(|it| it.name.to_string()).unique().collect()), ..Options::default() };
    read(&Source::new("", &free_form(subject)), &options).expect("it was read when the problem was set")
}

/// Another program with the same results.
pub(crate) fn like(text: &str, original: &Program) -> Option<Program> {
    read(&Source::new("", text), &borrowing(original)).ok()
}

fn borrowing(original: &Program) -> Options<'_> {
    let routine = entry(original);
    let live = routine.results.iter().map(|&var| routine[var].name.to_string()).collect();
    Options { live: Some(live), borrow: Some(original), ..Options::default() }
}

fn read(source: &Source, options: &Options) -> Result<Program, Vec<Diagnostic>> {
    do10_lang::read(source, Language::FreeForm, options).map(|reading| reading.program)
}

pub(crate) fn arrays(routine: &Routine) -> impl Iterator<Item = &Variable> {
    routine.vars().values().filter(|it| !it.is_scalar())
}

impl Answer {
    pub(super) fn read(source: Source, original: &Program) -> Result<Answer, Vec<Feedback>> {
        let program = read(&source, &borrowing(original)).map_err(|errors| {
            let unread = |error: &Diagnostic| {
                let help = match error.advice() {
                    _ if error.message.starts_with("allocatable") => format!("; declare it as `real t({SIZE})`"),
                    advice => advice.map(|help| format!("; {help}")).unwrap_or_default(),
                };
                let line = (error.span != Span::default()).then(|| source.line(error.span));
                Feedback::new(line, format!("This cannot be read: {}{help}.", error.message))
            };
            errors.iter().take(3).map(unread).collect_vec()
        })?;
        match broken_rule(&program, &words(&source), entry(original)) {
            Some(rule) => Err(vec![Feedback::new(None, rule)]),
            None => Ok(Answer { program, source }),
        }
    }

    pub(crate) fn line(&self, span: Span) -> Option<usize> {
        (span != Span::default()).then(|| self.source.line(span))
    }
}

fn broken_rule(answer: &Program, words: &BTreeSet<String>, original: &Routine) -> Option<String> {
    let is_fragment = answer.entry().is_some_and(|id| answer[id].kind == RoutineKind::Fragment);
    if !is_fragment || answer.routines.len() > 1 {
        return Some("Write bare statements, as the original has, with no routines.".into());
    } else if answer.size() > MOST_STATEMENTS {
        return Some(format!("An answer may come to at most {MOST_STATEMENTS} statements of three-address code."));
    }
    let routine = entry(answer);
    if let Some(&var) = original.results.iter().find(|&&var| !words.contains(original[var].name.as_str())) {
        return Some(format!("The original assigns `{}`, and yours never names it.", original[var].name));
    }
    // The compiler's own temporaries are not among the words.
    let is_named = |it: &&Variable| words.contains(it.name.as_str());
    for ours in original.vars().values().filter(is_named).filter(|it| !it.is_scalar() || it.name == SIZE) {
        let theirs = routine.lookup(&ours.name).map(|var| &routine[var]);
        if theirs.is_some_and(|theirs| declaration(routine, theirs) != declaration(original, ours)) {
            return Some(format!("`{}` must keep its type, its bounds and storage of its own.", ours.name));
        }
    }
    let is_new = |it: &&Variable| it.is_scalar() && original.lookup(&it.name).is_none_or(|var| original[var].temporary);
    let scalars = routine.vars().values().filter(is_named).filter(is_new).count();
    (scalars > MOST_SCALARS)
        .then(|| format!("You add {scalars} scalars, but there are registers for only {MOST_SCALARS}."))
}

/// All that is declared of a variable, in a form that two programs can compare.
fn declaration(routine: &Routine, variable: &Variable) -> impl PartialEq + use<> {
    let bounds = variable.dimensions().iter().flat_map(|it| [Some(&it.lower), it.upper.as_ref()]);
    (variable.ty, variable.storage, bounds.map(|bound| bound.map(|it| spelt(routine, it))).collect_vec())
}

fn spelt(routine: &Routine, bound: &Bound) -> String {
    match bound {
        Bound::Const(number) => number.to_string(),
        Bound::Var(var) => routine[*var].name.to_string(),
        Bound::Binary(op, left, right) => {
            format!("({} {} {})", spelt(routine, left), op.spelling(), spelt(routine, right))
        }
    }
}
