//! Source text to logical lines.
//!
//! Both forms become the same thing: one statement in lower case, with no comments, continuations or blanks outside
//! its strings. So `DO 10 I = 1, N` is `do10i=1,n`, and one grammar serves both.

use std::ops::{ControlFlow, Range};

use do10_ir::Span;

use super::syntax::Label;
use super::{Form, Result, outside};
use crate::Diagnostic;

const LABEL_COLUMNS: usize = 5;
const STATEMENT_COLUMNS: usize = 66;

#[derive(Default)]
pub(super) struct Line {
    pub label: Option<Label>,
    pub text: String,
    /// Whether it is a FORMAT that holds text such as `5HHELLO`.
    pub has_hollerith: bool,
    /// Where a comment that starts with `!=` cut it short.
    pub not_equal: Option<Span>,
    /// The source of each byte of the text.
    origins: Vec<Span>,
    /// The positions in the text that blanks came before.
    gaps: Vec<usize>,
}

impl Line {
    /// Where a part of the text came from. Past the end, that is the last character.
    pub(crate) fn span(&self, range: Range<usize>) -> Span {
        let origin = |at: usize| self.origins.get(at).or(self.origins.last()).copied().unwrap_or_default();
        Span { start: origin(range.start).start, end: origin(range.end.max(range.start + 1) - 1).end }
    }

    /// The first position strictly inside the range that blanks came before.
    pub(crate) fn gap_within(&self, range: Range<usize>) -> Option<usize> {
        let next = self.gaps.partition_point(|&gap| gap <= range.start);
        self.gaps.get(next).copied().filter(|&gap| gap < range.end)
    }

    fn clear_text(&mut self) {
        self.text.clear();
        self.origins.clear();
        self.gaps.clear();
    }
}

/// Hands each logical line to `each` until that breaks. The text is at `start` in the source. It gives warnings, or the
/// error that stopped it.
pub(crate) fn split(
    text: &str,
    mut start: usize,
    form: Form,
    each: &mut dyn FnMut(&Line) -> ControlFlow<()>,
) -> Result<Vec<Diagnostic>> {
    let mut joiner =
        Joiner { line: Line::default(), state: State::Code, blank: false, code_from: 0, each, done: false };
    let mut warnings = Vec::new();
    let mut continued = None;
    // An old editor may end a file with Ctrl-Z.
    for physical in text.trim_end_matches('\x1a').split('\n') {
        if physical.starts_with('#') {
            return Err(outside(span_of(start, physical), "preprocessor lines"));
        }
        match form {
            Form::Fixed => joiner.card(physical, start, &mut warnings)?,
            Form::Free => continued = joiner.free_line(physical, start, continued)?,
        }
        if joiner.done {
            return Ok(warnings);
        }
        start += physical.len() + 1;
    }
    if let Some(ampersand) = continued {
        return Err(Diagnostic::error(ampersand, "the file ends in the middle of a statement")
            .label("this `&` promises another line"));
    }
    joiner.finish()?;
    Ok(warnings)
}

struct Joiner<'a> {
    line: Line,
    state: State,
    /// Whether blanks have passed since the last character.
    blank: bool,
    /// Where in the line's text the last string or Hollerith text ended.
    code_from: usize,
    each: &'a mut dyn FnMut(&Line) -> ControlFlow<()>,
    done: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Code,
    Quoted(char),
    /// So many characters of Hollerith text are still to come.
    Hollerith(usize),
}

impl Joiner<'_> {
    /// Takes a line of free form. `continued`, and the result, are the `&` that ended the line before.
    fn free_line(&mut self, physical: &str, start: usize, continued: Option<Span>) -> Result<Option<Span>> {
        let mut rest = physical.trim_start();
        if rest.is_empty() || rest.starts_with('!') {
            return Ok(continued);
        }
        match rest.strip_prefix('&') {
            Some(after) if continued.is_some() => rest = after,
            _ => self.blank = true,
        }
        let ampersand = self.take(rest, start + physical.len() - rest.len(), Form::Free)?;
        if ampersand.is_none() {
            self.finish()?;
        }
        Ok(ampersand)
    }

    /// Takes a line of fixed form: a label in columns 1 to 5, a continuation mark in 6, a statement in 7 to 72.
    fn card(&mut self, physical: &str, start: usize, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        if physical.starts_with(['c', 'C', '*']) {
            return Ok(());
        }
        let (label, mark, rest) = fields(physical);
        let (statement, beyond) = rest.split_at(column(rest, STATEMENT_COLUMNS));
        let at = start + physical.len() - rest.len();
        let has_label = !label.trim().is_empty();
        let is_comment = |field: &str| field.trim_start().chars().next().is_none_or(|first| first == '!');
        if is_comment(label) && (has_label || mark.is_none() && is_comment(statement)) {
            return Ok(());
        }
        if label.contains(|c: char| !c.is_ascii_digit() && !c.is_whitespace()) || has_label && mark.is_some() {
            let span = span_of(start, physical.trim_end());
            return Err(free_form(span, "columns 1 to 5 hold only a label, and a statement starts in column 7"));
        }
        if mark.is_none() {
            self.finish()?;
            if has_label {
                self.line.label = Some(label_from(&label.replace(char::is_whitespace, ""), trimmed(start, label))?);
            }
        } else if self.line.text.is_empty() && self.line.label.is_none() {
            let span = span_of(start, physical.trim_end());
            return Err(free_form(span, "column 6 marks a continuation, but there is nothing to continue"));
        }
        if let Some(ampersand) = self.take(statement, at, Form::Fixed)? {
            return Err(free_form(
                ampersand,
                "fixed form continues a statement with a mark in column 6 of the next line",
            ));
        }
        if self.state != State::Code {
            // A card is blank up to its last column, and a string that runs on takes those blanks.
            for _ in statement.chars().count()..STATEMENT_COLUMNS {
                self.push(' ', span_of(at + statement.len(), ""))?;
            }
        }
        if !statement.contains('!') && looks_like_code(beyond) {
            let warning = Diagnostic::warning(trimmed(at + statement.len(), beyond), "text past column 72 is ignored");
            warnings.push(warning.help("continue the statement on the next line, with a mark in column 6"));
        }
        Ok(())
    }

    /// Takes the statement part of a line, and gives the `&` that ends it, if one does.
    fn take(&mut self, text: &str, start: usize, form: Form) -> Result<Option<Span>> {
        for (index, c) in text.char_indices() {
            let origin = Span::from(start + index..start + index + c.len_utf8());
            let in_code = self.state == State::Code;
            match c {
                '!' if in_code => {
                    if text[index..].starts_with("!=") {
                        self.line.not_equal = Some(span_of(start + index, "!="));
                    }
                    break;
                }
                ';' if in_code => self.finish()?,
                '&' if in_code || form == Form::Free => match text[index + 1..].trim_start() {
                    after if after.is_empty() || in_code && after.starts_with('!') => return Ok(Some(origin)),
                    _ => self.push(c, origin)?,
                },
                _ => self.push(c, origin)?,
            }
        }
        Ok(None)
    }

    #[inline]
    fn push(&mut self, c: char, origin: Span) -> Result<()> {
        match self.state {
            State::Code if c.is_whitespace() => self.blank = true,
            State::Code => return self.push_code(c.to_ascii_lowercase(), origin),
            text => {
                self.append(c, origin);
                self.code_from = self.line.text.len();
                self.state = match text {
                    State::Quoted(quote) if c == quote => State::Code,
                    State::Hollerith(1) => State::Code,
                    State::Hollerith(left) => State::Hollerith(left - 1),
                    unchanged => unchanged,
                };
            }
        }
        Ok(())
    }

    #[inline]
    fn push_code(&mut self, c: char, origin: Span) -> Result<()> {
        if self.line.label.is_none() && (self.blank || !c.is_ascii_digit()) {
            self.take_label()?;
        }
        if std::mem::take(&mut self.blank) {
            self.line.gaps.push(self.line.text.len());
        }
        match c {
            '\'' | '"' => self.state = State::Quoted(c),
            'h' if self.line.label.is_some() && self.line.text.starts_with("format(") => {
                let code = &self.line.text[self.code_from..];
                let digits = &code[code.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
                if let Ok(count @ 1..) = digits.parse() {
                    self.state = State::Hollerith(count);
                    self.line.has_hollerith = true;
                }
            }
            _ => {}
        }
        self.append(c, origin);
        Ok(())
    }

    #[inline]
    fn append(&mut self, c: char, origin: Span) {
        self.line.text.push(c);
        self.line.origins.extend(std::iter::repeat_n(origin, c.len_utf8()));
    }

    /// Digits that open a statement are its label.
    #[inline]
    fn take_label(&mut self) -> Result<()> {
        let line = &mut self.line;
        if line.text.as_bytes().first().is_some_and(u8::is_ascii_digit) {
            line.label = Some(label_from(&line.text, line.span(0..line.text.len()))?);
            line.clear_text();
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if self.line.label.is_none() {
            self.take_label()?;
        }
        if !self.done && (!self.line.text.is_empty() || self.line.label.is_some()) {
            self.done = (self.each)(&self.line).is_break();
        }
        let line = &mut self.line;
        (line.label, line.has_hollerith, line.not_equal) = (None, false, None);
        line.clear_text();
        (self.state, self.blank, self.code_from) = (State::Code, false, 0);
        Ok(())
    }
}

/// A card's label field, its continuation mark and the rest. A tab skips to column 7, or to 6 before a digit.
pub(crate) fn fields(card: &str) -> (&str, Option<char>, &str) {
    if let Some(tab) = card[..column(card, LABEL_COLUMNS + 1)].find('\t') {
        let (label, rest) = (&card[..tab], &card[tab + 1..]);
        return match rest.chars().next() {
            Some(mark @ '1'..='9') if label.trim().is_empty() => (label, Some(mark), &rest[1..]),
            _ => (label, None, rest),
        };
    }
    let (label, rest) = card.split_at(column(card, LABEL_COLUMNS));
    let mut rest = rest.chars();
    let mark = rest.next().filter(|&mark| !mark.is_whitespace() && mark != '0');
    (label, mark, rest.as_str())
}

/// What a card has past column 72.
pub(crate) fn beyond_last_column(card: &str) -> &str {
    let rest = fields(card).2;
    &rest[column(rest, STATEMENT_COLUMNS)..]
}

/// How many bytes the first `count` characters take.
fn column(text: &str, count: usize) -> usize {
    text.char_indices().nth(count).map_or(text.len(), |(index, _)| index)
}

/// Whether what stands past column 72 is more than a card's sequence number or a comment.
fn looks_like_code(beyond: &str) -> bool {
    let beyond = beyond.split('!').next().unwrap_or_default().trim();
    let is_sequence = beyond.len() > 2 && beyond.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ');
    !(beyond.is_empty() || beyond == "&" || is_sequence && beyond.contains(|c: char| c.is_ascii_digit()))
}

pub(crate) fn label_from(digits: &str, span: Span) -> Result<Label> {
    match digits.parse() {
        Ok(number @ 1..=99_999) => Ok(Label { number, span }),
        _ => Err(Diagnostic::error(span, "a label is a number from 1 to 99999")),
    }
}

fn free_form(span: Span, why: &str) -> Diagnostic {
    Diagnostic::error(span, "this looks like free form, but a .f file is read as fixed form")
        .label(why)
        .help("rename the file to end in .f90, or lay the line out in fixed form's columns")
}

fn span_of(start: usize, text: &str) -> Span {
    (start..start + text.len()).into()
}

fn trimmed(start: usize, text: &str) -> Span {
    span_of(start + text.len() - text.trim_start().len(), text.trim())
}
