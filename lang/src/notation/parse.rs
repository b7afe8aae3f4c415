//! The parser, and what it says when it fails.

use do10_ir::Span;
use pest::Parser;
use pest::iterators::Pair;

use super::Read;
use super::entries::Piece;
use crate::{Diagnostic, limits, parsing};

#[derive(pest_derive::Parser)]
#[grammar = "notation/notation.pest"]
struct Grammar;

/// A node of a parse tree, which knows where it is in the whole text.
#[derive(Clone)]
pub(crate) struct Node<'a> {
    pair: Pair<'a, Rule>,
    offset: usize,
}

/// `advice` says what such a piece should look like.
pub(super) fn parse<'a>(rule: Rule, piece: Piece<'a>, advice: &str) -> Read<Node<'a>> {
    check_depth(piece)?;
    match Grammar::parse(rule, piece.text) {
        Ok(mut pairs) => Ok(Node { pair: pairs.next().expect("the rule is not silent"), offset: piece.start }),
        Err(error) => {
            let (at, expected) = parsing::failure(&error);
            Err(unexpected(piece, piece.start + at, expected, advice))
        }
    }
}

/// The parser recurses for each bracket, `if` and `not`, so they are counted first.
fn check_depth(piece: Piece) -> Read<()> {
    let words = piece.text.split(|c: char| !c.is_alphabetic());
    let nesting_words = words.filter(|word| word.eq_ignore_ascii_case("if") || word.eq_ignore_ascii_case("not"));
    let (mut depth, mut deepest) = (0_usize, 0);
    for c in piece.text.chars() {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    if deepest + nesting_words.count() > limits::ANALYSIS_NESTING {
        let limit = limits::ANALYSIS_NESTING;
        let message = format!("this is nested too deeply: the limit is {limit} brackets, `if`s and `not`s");
        return Err(piece.error(message).help("write it as several rules, or as a table"));
    }
    Ok(())
}

fn unexpected(piece: Piece, at: usize, expected: &[Rule], advice: &str) -> Diagnostic {
    let rest = piece.part(at, piece.end());
    let is_comparing = |c: char| "=<>!".contains(c);
    let goes_on = if rest.text.starts_with(is_comparing) { is_comparing } else { char::is_alphanumeric };
    let word = rest.text.find(|c: char| !goes_on(c)).unwrap_or(rest.text.len());
    let length = rest.text.chars().next().map_or(0, |first| word.max(first.len_utf8()));
    let found = rest.part(at, at + length);
    let lacking = [(Rule::close, ")"), (Rule::brace, "}"), (Rule::then_word, "then"), (Rule::else_word, "else")];
    let lacking = lacking.iter().find(|(rule, _)| expected.contains(rule));
    match (found.text, lacking) {
        ("", Some((_, sign))) => piece.error(format!("this lacks its `{sign}`")),
        ("", None) => piece.error("this is not finished").help(advice),
        (text, _) if text.starts_with(is_comparing) && expected.contains(&Rule::and_word) => found
            .error(format!("`{text}` was not expected here"))
            .help("join one comparison to another with `and` or `or`"),
        (text, Some((_, sign))) => found.error(format!("`{sign}` was expected, and not `{text}`")).help(advice),
        (text, None) => found.error(format!("`{text}` was not expected here")).help(advice),
    }
}

impl<'a> Node<'a> {
    pub(crate) fn rule(&self) -> Rule {
        self.pair.as_rule()
    }

    pub(super) fn text(&self) -> &'a str {
        self.pair.as_str().trim_end()
    }

    /// Case does not matter in the notation.
    pub(crate) fn word(&self) -> String {
        self.text().to_lowercase()
    }

    pub(crate) fn span(&self) -> Span {
        let start = self.offset + parsing::range(&self.pair).start;
        Span::from(start..start + self.text().len())
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(), message)
    }

    /// Without the keywords and punctuation.
    pub(crate) fn parts(&self) -> Vec<Node<'a>> {
        use Rule::*;
        let is_part = |pair: &Pair<Rule>| {
            let signs = [EOI, assume_word, if_word, then_word, else_word, and_word, or_word, brace, close];
            !signs.contains(&pair.as_rule())
        };
        self.pair.clone().into_inner().filter(is_part).map(|pair| Node { pair, offset: self.offset }).collect()
    }

    /// Itself, without the levels of the grammar that only hold one thing.
    pub(crate) fn core(&self) -> Node<'a> {
        use Rule::*;
        let mut node = self.clone();
        while [whole, formula, disjunction, conjunction, negation, test, chain].contains(&node.rule())
            && let [only] = &node.parts()[..]
        {
            node = only.clone();
        }
        node
    }

    pub(crate) fn contains(&self, rule: Rule) -> bool {
        self.pair.clone().into_inner().flatten().any(|pair| pair.as_rule() == rule)
    }

    pub(crate) fn number(&self) -> Read<i64> {
        self.text().replace(['−', '–', '—'], "-").parse().map_err(|_| self.error("this number is too large"))
    }

    /// The operands of a chain, and the one operator that joins them.
    pub(crate) fn chain(&self) -> Read<(Node<'a>, Vec<Node<'a>>)> {
        let parts = self.parts();
        let first = &parts[1];
        if let Some(other) = parts.iter().skip(1).step_by(2).find(|other| other.rule() != first.rule()) {
            let message = format!("it is not clear whether `{}` or `{}` comes first", first.text(), other.text());
            return Err(other.error(message).help("add brackets"));
        }
        Ok((first.clone(), parts.into_iter().step_by(2).collect()))
    }
}
