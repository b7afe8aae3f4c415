//! Labels and named constants.

use do10_ir::Span;
use do10_ir::machine::Reg;
use rustc_hash::FxHashMap;

use super::expression::{Expression, Term};
use super::{Read, Text};
use crate::Diagnostic;

pub(super) type SymbolId = usize;

/// A number, or an address. Until the sections are laid out, an address counts from the start of its section.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub number: i64,
    pub section: Option<usize>,
}

#[derive(Default)]
pub(super) struct Symbol<'a> {
    /// It is empty for `.` and for a numbered label.
    pub name: &'a str,
    pub value: Option<Value>,
    pub defined_at: Option<Span>,
    /// It is used as a routine, which some other file may define.
    pub may_be_external: bool,
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    pub all: Vec<Symbol<'a>>,
    named: FxHashMap<&'a str, SymbolId>,
    /// For each number, the label of that number above, and the one below if it has been mentioned.
    above: FxHashMap<&'a str, SymbolId>,
    below: FxHashMap<&'a str, SymbolId>,
    /// The terms of all the expressions.
    pub terms: Vec<Term>,
    /// Definitions that could not be worked out where they stood.
    pub postponed: Vec<(SymbolId, Expression)>,
    pub is_laid_out: bool,
}

impl Value {
    pub(crate) fn constant(number: i64) -> Value {
        Value { number, section: None }
    }
}

impl<'a> Symbols<'a> {
    pub(crate) fn named(&mut self, name: &'a str) -> SymbolId {
        *self.named.entry(name).or_insert_with(|| add(&mut self.all, name))
    }

    pub(crate) fn nameless(&mut self, value: Value) -> SymbolId {
        let symbol = add(&mut self.all, "");
        self.all[symbol].value = Some(value);
        symbol
    }

    /// `1b` is the nearest `1:` above, and `1f` the nearest below.
    pub(super) fn numbered(&mut self, word: Text<'a>) -> Option<SymbolId> {
        let number = word.text.strip_suffix(['b', 'f']).filter(|number| is_number(number))?;
        let labels = if word.text.ends_with('b') { &mut self.above } else { &mut self.below };
        Some(*labels.entry(number).or_insert_with(|| add(&mut self.all, "")))
    }

    pub(crate) fn define_label(&mut self, name: Text<'a>, place: Value) -> Read<SymbolId> {
        let symbol = if is_number(name.text) {
            let symbol = self.below.remove(name.text).unwrap_or_else(|| add(&mut self.all, ""));
            self.above.insert(name.text, symbol);
            symbol
        } else {
            self.claim(name)?
        };
        self.all[symbol].value = Some(place);
        Ok(symbol)
    }

    /// A constant may be set again, since each use of it above has taken its value already.
    pub(crate) fn assign(&mut self, name: Text<'a>, expression: Expression) -> Read {
        let symbol = self.named(name.text);
        if self.constant(symbol).is_none() {
            self.claim(name)?;
        }
        self.all[symbol].value = self.evaluate(expression).ok();
        if self.all[symbol].value.is_none() {
            self.postponed.push((symbol, expression));
        }
        Ok(())
    }

    pub(crate) fn constant(&self, symbol: SymbolId) -> Option<i64> {
        self.all[symbol].value.filter(|value| value.section.is_none()).map(|value| value.number)
    }

    fn claim(&mut self, name: Text<'a>) -> Read<SymbolId> {
        if name.text.starts_with(|c: char| c.is_ascii_digit()) || name.text.contains(char::is_whitespace) {
            return Err(name.error(format!("`{name}` is not a name")).help("a name starts with a letter, `_` or `.`"));
        }
        let symbol = self.named(name.text);
        match self.all[symbol].defined_at.replace(name.span) {
            Some(first) => Err(name.error(format!("`{name}` is defined twice")).also(first, "first here")),
            None => Ok(symbol),
        }
    }

    /// Why a symbol that is used at `span` has no value.
    pub(crate) fn missing(&self, symbol: SymbolId, span: Span) -> Diagnostic {
        let Symbol { name, defined_at, .. } = self.all[symbol];
        let error = |message: String| Diagnostic::error(span, message);
        if name.is_empty() {
            error("there is no such numbered label".into()).help("`1b` is the `1:` above, and `1f` the one below")
        } else if Reg::named(&name.to_lowercase()).is_some() {
            error(format!("`{name}` is a register, but a constant or a label is wanted here"))
        } else if !self.is_laid_out {
            error(format!("the value of `{name}` is needed here, so it must be defined above"))
        } else if defined_at.is_some() {
            error(format!("the value of `{name}` depends on itself, or on too long a chain of later definitions"))
        } else {
            let defined = self.all.iter().filter(|other| other.defined_at.is_some());
            error(format!("the label `{name}` is not defined")).did_you_mean(name, defined.map(|other| other.name))
        }
    }
}

fn add<'a>(all: &mut Vec<Symbol<'a>>, name: &'a str) -> SymbolId {
    all.push(Symbol { name, ..Symbol::default() });
    all.len() - 1
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}
