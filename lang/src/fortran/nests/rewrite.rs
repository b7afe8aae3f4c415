//! A source with changed nests in the place of its own. The rest is kept letter for letter.

use std::collections::BTreeMap;
use std::ops::Range;

use do10_ir::nests::{Line, Nest, Variable};
use do10_ir::{Span, Type};
use itertools::Itertools;

use super::{Found, Layout, Text};
use crate::Source;
use crate::fortran::Form;

/// A longer line of free form is continued.
const FREE_WIDTH: usize = 100;
const FIXED_WIDTH: usize = 72;
const FIXED_MARGIN: usize = 6;
/// Deeper lines are not indented further, which leaves them room.
const MOST_INDENT: usize = 30;

/// Lines that take the place of part of the source, each with the statement that it comes from.
struct Edit {
    range: Range<usize>,
    pieces: Vec<(String, Span)>,
}

/// Where each stretch of the new text starts, and what it was made from.
#[derive(Default)]
pub(crate) struct Places(Vec<(usize, Place)>);

enum Place {
    Copied { from: usize },
    Written(Span),
}

impl Places {
    pub(super) fn original(&self, span: Span) -> Span {
        match self.0[..self.0.partition_point(|&(start, _)| start <= span.start as usize)].last() {
            Some(&(start, Place::Copied { from })) if span != Span::default() => {
                let from = from + span.start as usize - start;
                Span::from(from..from + span.range().len())
            }
            Some(&(_, Place::Written(span))) => span,
            _ => span,
        }
    }
}

pub(crate) fn rewritten(text: &Text, found: &Found, nests: &[Nest]) -> (Source, Places) {
    let mut edits = Vec::new();
    let changed = nests.iter().filter(|nest| nest.is_changed).collect_vec();
    for nests in changed.chunk_by(|one, next| one.routine == next.routine) {
        let layout = &found.layouts[&nests[0].routine];
        edits.extend(declarations(text, layout, nests));
        for nest in nests {
            edits.push(statements(text, nest, found.labelled.contains(&nest.span.start)));
        }
    }
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));

    let old = text.source;
    // An empty edit at the end sees to it that the rest of the text is copied.
    edits.push(Edit { range: old.text.len()..old.text.len(), pieces: Vec::new() });

    let mut new = Source { text: String::new(), ..old.clone() };
    let mut places = Places::default();
    let mut done = 0;
    for Edit { range, pieces } in edits {
        for (file, moved) in old.later.iter().zip(&mut new.later) {
            if done < file.start && file.start <= range.start {
                moved.start = new.text.len() + file.start - done;
            }
        }
        places.0.push((new.text.len(), Place::Copied { from: done }));
        new.text += &old.text[done..range.start];
        for (piece, span) in pieces {
            places.0.push((new.text.len(), Place::Written(span)));
            new.text += &piece;
        }
        done = range.end;
    }
    (new, places)
}

fn statements(text: &Text, nest: &Nest, is_labelled: bool) -> Edit {
    let (first, form) = (text.line_at(nest.span.start), text.form(nest.span));
    let lead = &text.source.text[first.start..nest.span.start as usize];
    let mut lines = nest.lines();
    // A label or another statement stays in front, and needs a statement after it.
    let keeps_lead = is_labelled || !lead.trim().is_empty();
    if keeps_lead {
        lines.insert(0, Line { text: "continue".into(), depth: 0, ..lines[0].clone() });
    }
    let indent = if keeps_lead { indent_of(&text.source.text[first.clone()], form) } else { indent_of(lead, form) };
    let mut pieces = lines.iter().map(|line| (format!("\n{}", laid_out(line, indent, form)), line.span)).collect_vec();
    pieces[0].0 = if keeps_lead { "continue".into() } else { pieces[0].0[1..].into() };

    // A comment on the last line has gone with its statement, if that is no END DO.
    let rest = text.rest_of_line(nest.span);
    let is_moved = |comment: String| lines.iter().any(|line| line.text == format!("! {comment}"));
    let kept = if text.comment_after(nest.span).is_some_and(is_moved) { "" } else { rest.trim_end() };
    pieces.push((kept.into(), nest.span));
    let start = if keeps_lead { nest.span.start as usize } else { first.start };
    Edit { range: start..text.line_at(nest.span.end).end, pieces }
}

fn declarations(text: &Text, layout: &Layout, nests: &[&Nest]) -> Option<Edit> {
    let (model, form) = (layout.last_declaration.unwrap_or(layout.first), text.form(layout.first));
    let new = nests.iter().flat_map(|nest| &nest.variables).filter(|(_, variable)| variable.is_new);
    let mut lists = BTreeMap::<String, Vec<String>>::new();
    for (name, Variable { ty, bounds, .. }) in new.unique_by(|&(name, _)| name) {
        let (attribute, shape) = if bounds.is_some() { (", allocatable", "(:)") } else { ("", "") };
        lists.entry(format!("{}{attribute}", spelt(*ty))).or_default().push(format!("{name}{shape}"));
    }
    let indent = indent_of(&text.source.text[text.line_at(model.start)], form);
    let line = |(head, names): (&String, &Vec<String>)| {
        laid_out(
            &Line { depth: 0, text: format!("{head} :: {}", names.join(", ")), line: 0, span: model },
            indent,
            form,
        )
    };
    let lines = Some(lists.iter().map(line).join("\n")).filter(|lines| !lines.is_empty())?;
    let (at, piece) = match layout.last_declaration {
        None => (text.line_at(model.start).start, format!("{lines}\n")),
        Some(last) if text.rest_of_line(last).trim_start().starts_with(';') => {
            (last.end as usize, format!("\n{lines}"))
        }
        Some(last) => (text.line_at(last.end).end, format!("\n{lines}")),
    };
    Some(Edit { range: at..at, pieces: vec![(piece, model)] })
}

fn spelt(ty: Type) -> &'static str {
    match ty {
        Type::Integer => "integer",
        Type::Integer8 => "integer(8)",
        Type::Real => "real",
        Type::Double => "double precision",
        Type::Logical8 => "logical(8)",
        _ => "logical",
    }
}

fn indent_of(line: &str, form: Form) -> usize {
    let blanks = line.chars().take_while(|c| c.is_whitespace() || c.is_ascii_digit()).count();
    if form == Form::Fixed { blanks.max(FIXED_MARGIN) } else { blanks }
}

/// A line at its depth, continued where it is too long.
fn laid_out(line: &Line, indent: usize, form: Form) -> String {
    let (is_directive, blanks) = (line.text.starts_with("!$"), " ".repeat((indent + 2 * line.depth).min(MOST_INDENT)));
    let (width, first, next) = match form {
        _ if line.text.starts_with("! ") => return blanks + &line.text,
        Form::Fixed if is_directive => (FIXED_WIDTH, String::new(), "\n!$omp& ".into()),
        Form::Fixed => (FIXED_WIDTH, blanks.clone(), format!("\n     &{}", &blanks[FIXED_MARGIN - 2..])),
        Form::Free if is_directive => (FREE_WIDTH, blanks.clone(), format!("&\n{blanks}!$omp& ")),
        Form::Free => (FREE_WIDTH, blanks.clone(), format!("&\n{blanks}    &")),
    };
    let (mut laid, mut rest) = (first, line.text.as_str());
    loop {
        let room = width - (laid.len() - laid.rfind('\n').map_or(0, |feed| feed + 1));
        if rest.len() <= room {
            return laid + rest;
        }
        // Either form may break a line anywhere, so a blank is only for looks.
        let end = rest[..room - 1].rfind(' ').map_or(room - 1, |blank| blank + 1);
        (laid, rest) = (laid + &rest[..end] + &next, &rest[end..]);
    }
}
