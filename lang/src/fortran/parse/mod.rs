//! Logical lines to statements.
//!
//! Fortran has no reserved words, so a line is first tested for the shape of an assignment: `do10i=1.5` is one, and
//! `do10i=1,5` is not. Any other line starts with a keyword, which chooses the one rule that pest then applies.

mod declaration;
mod executable;
mod expr;
mod keywords;
mod mistakes;
mod tokens;

use std::ops::{ControlFlow, Range};

use do10_ir::Span;
use pest::Parser as _;

use super::lines::{self, Line};
use super::syntax::{Action, Declaration, Expr, ExprKind, Kind, Label, Loop, Name, Statement};
use super::{Form, Result, is_refusal, outside};
use crate::parsing::range;
use crate::{Diagnostic, Severity, Source, limits};
use keywords::{Keyword, Meaning};
pub(crate) use tokens::TokenLog;

#[derive(pest_derive::Parser)]
#[grammar = "fortran/parse/grammar.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Pairs<'a> = pest::iterators::Pairs<'a, Rule>;

pub(crate) struct Parsed {
    pub statements: Vec<Statement>,
    /// Warnings, and errors in statements that the rest can be checked without.
    pub messages: Vec<Diagnostic>,
    /// A declaration or the edge of a block was refused. The rest can be searched for refusals, but would be full of
    /// false errors.
    pub has_holes: bool,
}

pub(super) fn parse(source: &Source, form: Form, tokens: Option<&TokenLog>) -> Result<Parsed, Vec<Diagnostic>> {
    let (mut statements, mut messages) = (Vec::<Statement>::new(), Vec::new());
    let (mut checkable, mut has_holes) = (true, false);
    let mut take = |line: &Line, form: Form| {
        let opens_unit = statements
            .last()
            .is_none_or(|last| matches!(last.kind, Kind::End(_) | Kind::Contains | Kind::Interface(_)));
        let parser = Parser { line, start: 0, form, opens_unit, tokens };
        match parser.labelled_statement() {
            Ok(statement) => statements.push(statement),
            Err(error) => {
                if let Some(error) = mistakes::fixed_form(source, line, form) {
                    (messages, checkable) = (vec![error], false);
                    return ControlFlow::Break(());
                }
                if is_refusal(&error) {
                    has_holes |= !parser.stands_alone();
                    // One refusal for each feature leaves room to name them all.
                    if messages.iter().all(|it: &Diagnostic| it.message != error.message) {
                        messages.push(error);
                    }
                } else if !has_holes {
                    checkable &= parser.stands_alone();
                    messages.push(error);
                }
                statements.push(Statement { label: line.label, ..parser.unnamed(parser.stand_in()) });
            }
        }
        if messages.len() > limits::MESSAGES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut splits = Vec::new();
    let later = source.later.iter().map(|file| (file.start, Form::of(file.language).unwrap_or(form)));
    for (start, form) in [(0, form)].into_iter().chain(later) {
        let text = &source.text[source.file(Span::from(start..start)).1];
        splits.push(lines::split(text, start, form, &mut |line| take(line, form)));
    }
    checkable &= splits.iter().all(Result::is_ok) && messages.len() <= limits::MESSAGES;
    messages.extend(splits.into_iter().flat_map(|split| split.unwrap_or_else(|error| vec![error])));
    if checkable { Ok(Parsed { statements, messages, has_holes }) } else { Err(messages) }
}

impl Parsed {
    pub(crate) fn has_errors(&self) -> bool {
        self.messages.iter().any(|message| message.severity == Severity::Error)
    }
}

/// Parses a line from `start` on. Positions are counted from there.
#[derive(Clone, Copy)]
struct Parser<'a> {
    line: &'a Line,
    start: usize,
    form: Form,
    opens_unit: bool,
    tokens: Option<&'a TokenLog>,
}

impl<'a> Parser<'a> {
    fn labelled_statement(self) -> Result<Statement> {
        if let Some(label) = self.line.label {
            self.tokens.inspect(|tokens| tokens.borrow_mut().push(("label", label.span)));
            if self.text().is_empty() {
                return Err(Diagnostic::error(label.span, format!("label {} has no statement", label.number))
                    .help("write CONTINUE after it"));
            }
        }
        let statement = if self.is_format() {
            self.unnamed(self.format()?)
        } else {
            mistakes::check_characters(self)?;
            self.named_statement()?
        };
        Ok(Statement { label: self.line.label, span: self.whole(), ..statement })
    }

    /// `outer: do …`
    fn named_statement(self) -> Result<Statement> {
        let length = self.word_length();
        let rest = &self.text()[length..];
        if length == 0 || !rest.starts_with(':') || rest.starts_with("::") {
            return self.statement();
        }
        self.log("name", 0..length);
        self.log("punctuation", length..length + 1);
        let name = self.name_at(0..length)?;
        let statement = self.from(length + 1).statement()?;
        if !matches!(statement.kind, Kind::Do(..) | Kind::If(_) | Kind::Select(_) | Kind::Where(_) | Kind::Forall(_)) {
            return Err(Diagnostic::error(name.span, "only a DO, a block IF or a SELECT CASE can have a name")
                .help("to jump to a statement, give it a number as its label"));
        }
        Ok(Statement { construct: Some(name), ..statement })
    }

    fn statement(self) -> Result<Statement> {
        let keyword = self.keyword().ok_or_else(|| mistakes::unknown_statement(self))?;
        match keyword.meaning {
            Meaning::Outside(what) if keyword.example.is_empty() => Err(outside(self.whole(), what)),
            Meaning::Outside(what) => Err(outside(self.whole(), what).help(keyword.example)),
            Meaning::Executable(rule) | Meaning::Block(rule) => self.executable(rule, self.pairs(rule, keyword)?),
            Meaning::Declaration(_) if self.is_typed_function() => {
                self.declaration(Rule::routine, self.pairs(Rule::routine, keyword)?)
            }
            Meaning::Declaration(rule) => self.declaration(rule, self.pairs(rule, keyword)?),
        }
    }

    fn keyword(self) -> Option<&'static Keyword> {
        let keyword = || self.specifics().or_else(|| keywords::find(self.text()));
        if !self.is_assignment() {
            return keyword();
        }
        // Blanks count in free form, so `do i = 1.5` is a DO statement with a mistake in it.
        let is_split = self.gap_within(0..self.word_length()).is_some();
        is_split.then(keyword).flatten().or(Some(&keywords::ASSIGNMENT))
    }

    fn specifics(self) -> Option<&'static Keyword> {
        let rest = self.text().strip_prefix(keywords::SPECIFICS.word)?;
        let end = self.start + keywords::SPECIFICS.word.len();
        (rest.starts_with(':') || self.line.gap_within(end - 1..end + 1).is_some()).then_some(&keywords::SPECIFICS)
    }

    /// Whether it is a name, perhaps with a list, then `=`, and is not a DO statement.
    fn is_assignment(self) -> bool {
        let (text, word) = (self.text(), self.word_length());
        let mut outer = outside_brackets(&text[word..]);
        let target_ends = outer.find(|&(_, byte)| !matches!(byte, b')' | b']'));
        // `write (*, *) (k) == 1` would otherwise pass for an assignment to `write`.
        let compares = |at: usize| text[word..][at..].starts_with("==") && text.starts_with("write(");
        word > 0
            && target_ends.is_some_and(|(at, byte)| byte == b'=' && !compares(at))
            && !(text.starts_with("do") && outer.any(|(_, byte)| byte == b','))
    }

    /// `real function f(x)` could also declare an array named `functionf`.
    fn is_typed_function(self) -> bool {
        let Some(at) = self.text().find("function") else { return false };
        let end = self.start + at + "function".len();
        let stands_apart = self.line.gap_within(end - 1..end + 1).is_some();
        (stands_apart || self.opens_unit && self.form == Form::Fixed)
            && Grammar::parse(Rule::routine, self.text()).is_ok()
    }

    fn is_format(self) -> bool {
        self.text().starts_with("format(") && (self.line.has_hollerith || !self.is_assignment())
    }

    fn format(self) -> Result<Kind> {
        let (text, at) = (self.text(), "format".len());
        if self.line.label.is_none() {
            return Err(Diagnostic::error(self.whole(), "a FORMAT needs a label, by which a WRITE or PRINT names it"));
        }
        self.log("keyword", 0..at);
        self.log("format", at..text.len());
        Ok(Kind::Format(text[at..].into()))
    }

    /// Whether the rest of the file can be checked without this statement.
    fn stands_alone(self) -> bool {
        let meaning = self.keyword().map(|keyword| keyword.meaning);
        let is_simple = matches!(meaning, Some(Meaning::Executable(_) | Meaning::Outside(keywords::FILES)));
        let has_head = ["if(", "where(", "forall("].iter().any(|head| self.text().starts_with(head));
        let opens_block = self.text().ends_with("then") || has_head && self.text().ends_with(')');
        is_simple && !opens_block && self.line.not_equal.is_none()
    }

    /// What takes the place of a statement that cannot be read, so that the blocks round it still nest.
    fn stand_in(self) -> Kind {
        let unknown = Expr { kind: ExprKind::Logical(true, None), span: self.whole() };
        match self.text() {
            _ if self.stands_alone() => Kind::Action(Action::Continue),
            text if text.starts_with("interface") => Kind::Interface(None),
            text if text.starts_with("endinterface") => Kind::EndInterface,
            text if text.starts_with("if(") => Kind::If(unknown),
            text if text.starts_with("select") => Kind::Select(unknown),
            text if text.starts_with("do") && !text.starts_with("double") => Kind::Do(None, Loop::Forever),
            _ => Kind::Declaration(Declaration::Import),
        }
    }

    fn pairs(self, rule: Rule, keyword: &Keyword) -> Result<Pairs<'a>> {
        let pairs = Grammar::parse(rule, self.text()).map_err(|error| mistakes::explain(self, &error, keyword))?;
        if self.tokens.is_some() {
            self.log_tokens(pairs.clone());
        }
        Ok(pairs)
    }

    fn text(self) -> &'a str {
        &self.line.text[self.start..]
    }

    fn from(self, at: usize) -> Parser<'a> {
        Parser { start: self.start + at, opens_unit: false, ..self }
    }

    /// The length of the name or keyword that it starts with.
    fn word_length(self) -> usize {
        self.text().bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
    }

    fn unnamed(self, kind: Kind) -> Statement {
        Statement { label: None, construct: None, kind, span: self.whole() }
    }

    fn whole(self) -> Span {
        self.span_at(0..self.text().len())
    }

    fn span(self, pair: &Pair) -> Span {
        self.span_at(range(pair))
    }

    fn span_at(self, range: Range<usize>) -> Span {
        self.line.span(self.start + range.start..self.start + range.end)
    }

    /// Where blanks split a part of the text, in the form that does not allow it.
    fn gap_within(self, range: Range<usize>) -> Option<usize> {
        let gap = self.line.gap_within(self.start + range.start..self.start + range.end);
        gap.filter(|_| self.form == Form::Free).map(|gap| gap - self.start)
    }

    /// The text of a name or number.
    fn token(self, range: Range<usize>) -> Result<&'a str> {
        match self.gap_within(range.clone()) {
            Some(gap) => Err(mistakes::split_token(self, range, gap)),
            None => Ok(&self.text()[range]),
        }
    }

    fn name(self, pair: &Pair) -> Result<Name> {
        self.name_at(range(pair))
    }

    fn name_at(self, range: Range<usize>) -> Result<Name> {
        Ok(Name { text: self.token(range.clone())?.into(), span: self.span_at(range) })
    }

    fn label(self, pair: &Pair) -> Result<Label> {
        lines::label_from(self.token(range(pair))?, self.span(pair))
    }
}

/// The next pair, which the grammar guarantees.
fn next<'a>(pairs: &mut Pairs<'a>) -> Pair<'a> {
    pairs.next().expect("the grammar requires it")
}

/// The next pair, if it is of this rule.
fn optional<'a>(pairs: &mut Pairs<'a>, rule: Rule) -> Option<Pair<'a>> {
    pairs.peek().filter(|pair| pair.as_rule() == rule).and_then(|_| pairs.next())
}

/// The bytes outside strings, with their positions.
fn outside_strings(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut quote = None;
    text.bytes().enumerate().filter(move |&(_, byte)| {
        let was_outside = quote.is_none();
        match quote {
            None if matches!(byte, b'\'' | b'"') => quote = Some(byte),
            Some(open) if open == byte => quote = None,
            _ => {}
        }
        was_outside
    })
}

/// The bytes outside strings and brackets. Of each outer pair of brackets, the closing one is kept.
fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut depth = 0;
    outside_strings(text).filter(move |&(_, byte)| {
        depth += i32::from(matches!(byte, b'(' | b'[')) - i32::from(matches!(byte, b')' | b']'));
        depth <= 0
    })
}
