//! What the parser leaves behind of a source: its lines, its comments and the spelling of its numbers.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use do10_ir::Span;
use smol_str::SmolStr;

use crate::Source;
use crate::fortran::{Form, lines};

pub(crate) struct Text<'a> {
    pub source: &'a Source,
    first_form: Form,
    line_starts: Vec<usize>,
    pub words: Arc<BTreeSet<SmolStr>>,
}

impl<'a> Text<'a> {
    pub(crate) fn new(source: &'a Source, first_form: Form) -> Text<'a> {
        let line_starts = [0].into_iter().chain(source.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let lower = source.text.to_ascii_lowercase();
        let words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').map(SmolStr::new).collect();
        Text { source, first_form, line_starts, words: Arc::new(words) }
    }

    pub(crate) fn form(&self, span: Span) -> Form {
        let file = self.source.later.iter().rfind(|file| file.start <= span.start as usize);
        file.and_then(|file| Form::of(file.language)).unwrap_or(self.first_form)
    }

    /// Within its own file.
    pub(crate) fn line(&self, span: Span) -> usize {
        let lines_before = |at: usize| self.line_starts.partition_point(|&start| start <= at);
        lines_before(span.start as usize) - lines_before(self.source.file(span).1.start) + 1
    }

    /// The line that a place is on, without its line feed.
    pub(crate) fn line_at(&self, at: u32) -> Range<usize> {
        let next = self.line_starts.partition_point(|&start| start <= at as usize);
        self.line_starts[next - 1]..self.line_starts.get(next).map_or(self.source.text.len(), |start| start - 1)
    }

    /// What follows a statement on its line, short of a card's sequence number.
    pub(crate) fn rest_of_line(&self, statement: Span) -> &'a str {
        let line = self.line_at(statement.end);
        let end = match self.form(statement) {
            Form::Fixed if !self.source.text[statement.end as usize..line.end].trim_start().starts_with('!') => {
                line.end - lines::beyond_last_column(&self.source.text[line]).len()
            }
            _ => line.end,
        };
        self.source.text.get(statement.end as usize..end).unwrap_or_default()
    }

    pub(crate) fn comment_after(&self, statement: Span) -> Option<String> {
        self.rest_of_line(statement).trim_start().strip_prefix('!').map(|comment| comment.trim().into())
    }

    /// The lines of comment between two statements.
    pub(crate) fn comments(&self, above: Span, below: Span) -> Vec<String> {
        let between = self.source.text.get(self.line_at(above.end).end..self.line_at(below.start).start);
        let comments = between.unwrap_or_default().lines().filter_map(|line| comment(line, self.form(above)));
        comments.map(str::trim).filter(|comment| !comment.is_empty()).map(String::from).collect()
    }

    /// Whether a comment here speaks to a compiler, as OpenMP's do. It may not hold of changed loops.
    pub(crate) fn has_directives(&self, span: Span) -> bool {
        let mut comments = self.source.text[span.range()].lines().filter_map(|line| comment(line, self.form(span)));
        comments.any(|comment| comment.starts_with('$') || comment.get(3..4) == Some("$"))
    }

    /// Part of a statement, without blanks or continuations.
    pub(crate) fn spelling(&self, span: Span) -> SmolStr {
        if !self.source.text[span.range()].contains('\n') {
            return self.source.text[span.range()].to_lowercase().split_whitespace().collect();
        }
        // Only the reader of lines knows which marks to leave out.
        let mut spelling = String::new();
        let file = self.source.file(span).1;
        _ = lines::split(&self.source.text[file.clone()], file.start, self.form(span), &mut |line| {
            let is_within = |&(at, _): &(usize, char)| span.range().contains(&(line.span(at..at + 1).start as usize));
            spelling.extend(line.text.char_indices().filter(is_within).map(|(_, c)| c));
            if spelling.is_empty() { std::ops::ControlFlow::Continue(()) } else { std::ops::ControlFlow::Break(()) }
        });
        spelling.into()
    }
}

/// The words of a line that is all comment.
pub(crate) fn comment(line: &str, form: Form) -> Option<&str> {
    match form {
        Form::Fixed if line.starts_with(['c', 'C', '*']) => Some(&line[1..]),
        Form::Fixed if line.starts_with("     !") => None,
        _ => line.trim_start().strip_prefix('!'),
    }
}
