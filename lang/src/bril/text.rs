//! Bril's text form.

use do10_ir::{Span, Type, Value};
use itertools::Itertools;
use pest::Parser;
use pest::error::Error;
use pest::iterators::Pair;

use super::syntax::{self, Function, Instruction, Name};
use crate::Diagnostic;
use crate::parsing::{failure, range};

#[derive(pest_derive::Parser)]
#[grammar = "bril/bril.pest"]
struct Grammar;

pub(super) fn parse(text: &str) -> Result<Vec<Function>, Diagnostic> {
    let parts = Grammar::parse(Rule::program, text).map_err(|error| unexpected(text, error))?;
    let part = |pair: Pair<Rule>| match pair.as_rule() {
        Rule::function => function(pair),
        _ if pair.as_str().starts_with("from") => Err(syntax::outside(span(&pair), "`from`", "import")),
        _ => Err(syntax::outside(span(&pair), "`struct`", "struct")),
    };
    parts.filter(|pair| pair.as_rule() != Rule::EOI).map(part).collect()
}

fn function(pair: Pair<Rule>) -> Result<Function, Diagnostic> {
    let mut parts = pair.into_inner();
    let called = name(&parts.next().expect("a function opens with its name"));
    let (params, instructions, labels) = Default::default();
    let mut function = Function { name: called, params, returns: None, instructions, labels, copies_unassigned: false };
    for part in parts {
        match part.as_rule() {
            Rule::parameter => {
                let (called, _, ty) = part.into_inner().collect_tuple().expect("a parameter is `name: type`");
                function.params.push((name(&called), kind(ty)?));
            }
            Rule::kind => function.returns = Some(kind(part)?),
            Rule::label => function.labels.push((name(&part), function.instructions.len())),
            Rule::instruction => function.instructions.push(instruction(part)?),
            _ => {}
        }
    }
    Ok(function)
}

fn instruction(pair: Pair<Rule>) -> Result<Instruction, Diagnostic> {
    let mut read = Instruction { span: span(&pair), ..Instruction::default() };
    for part in pair.into_inner() {
        match part.as_rule() {
            Rule::name | Rule::keyword if read.op.is_empty() => read.op = part.as_str().into(),
            // What looked like the operation was the destination.
            Rule::equals => read.dest = Some(std::mem::take(&mut read.op)),
            Rule::kind => read.annotation = Some(kind(part)?),
            Rule::name => read.args.push(name(&part)),
            Rule::callee => read.funcs.push(name(&part)),
            Rule::label => read.labels.push(name(&part)),
            Rule::number => read.value = Some(syntax::number(part.as_str(), read.annotation, span(&part))?),
            Rule::truth => read.value = Some(Value::Logical(part.as_str() == "true")),
            Rule::character => read.value = character(part.as_str()).map(Value::Char),
            _ => {}
        }
    }
    Ok(read)
}

fn kind(pair: Pair<Rule>) -> Result<Type, Diagnostic> {
    let whole = span(&pair);
    let (mut words, angles): (Vec<_>, Vec<_>) = pair.into_inner().partition(|part| part.as_rule() == Rule::name);
    let base = words.pop().expect("a type has a name");
    if words.len() != angles.len() || words.iter().any(|word| word.as_str() != "ptr") {
        return Err(Diagnostic::error(whole, "a pointer's type is written like `ptr<int>`"));
    }
    syntax::named_type(base.as_str(), words.len(), whole)
}

fn character(quoted: &str) -> Option<char> {
    match quoted[1..quoted.len() - 1].chars().collect_vec()[..] {
        [plain] => Some(plain),
        [_, letter] => "\0\x07\x08\t\n\x0b\x0c\r".chars().nth("0abtnvfr".find(letter)?),
        _ => None,
    }
}

/// A name without the sign that marks a function or a label.
fn name(pair: &Pair<Rule>) -> Name {
    let text = if pair.as_rule() == Rule::name { pair.as_str() } else { &pair.as_str()[1..] };
    Name { text: text.into(), span: span(pair) }
}

fn span(pair: &Pair<Rule>) -> Span {
    range(pair).into()
}

fn unexpected(text: &str, error: Error<Rule>) -> Diagnostic {
    let (at, wanted) = failure(&error);
    let before = text[..at].trim_end();
    let expected = match wanted.iter().filter_map(|&rule| description(rule)).unique().collect_vec()[..] {
        [] => "a function such as `@main { … }`".to_owned(),
        [only] => only.to_owned(),
        [ref others @ .., last] => format!("{} or {last}", others.join(", ")),
    };
    if at == text.len() {
        let last = before.floor_char_boundary(before.len().saturating_sub(1))..before.len();
        return Diagnostic::error(last, format!("the file ends where Bril expects {expected}"));
    }
    let error = Diagnostic::error(at..text.ceil_char_boundary(at + 1), format!("Bril expects {expected} here"));
    if before.is_empty() && text[at..].starts_with('{') {
        error.help("for Bril's JSON, use `--lang json`")
    } else if wanted.contains(&Rule::semicolon) {
        error.help("does the instruction before this lack its `;`?")
    } else {
        error
    }
}

fn description(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::name | Rule::instruction | Rule::parameter => "a name",
        Rule::kind => "a type",
        Rule::label => "a label",
        Rule::number | Rule::character | Rule::truth => "a constant",
        Rule::begin => "`{`",
        Rule::close => "`)`",
        Rule::colon => "`:`",
        Rule::comma => "`,`",
        Rule::end => "`}`",
        Rule::equals => "`=`",
        Rule::semicolon => "`;`",
        _ => return None,
    })
}
