//! The tokens of a statement, for `show tokens`. The grammar has no scanner, so they are read off its parse.

use std::cell::RefCell;
use std::ops::Range;

use do10_ir::Span;

use super::{Pairs, Parser, Rule};
use crate::parsing::range;

/// Each token's kind and place, for those who ask.
pub(crate) type TokenLog = RefCell<Vec<(&'static str, Span)>>;

impl Parser<'_> {
    /// Logs the leaves of a parse, and the keywords and punctuation that the grammar passes over between them.
    pub(crate) fn log_tokens(self, pairs: Pairs) {
        let end = pairs.clone().next_back().map_or(0, |last| last.as_span().end());
        let leaves = pairs.flatten().filter_map(|pair| {
            let Range { start, end } = range(&pair);
            Some(match pair.as_rule() {
                Rule::name => ("name", start..end),
                Rule::keyword => ("name", start..end - 1),
                Rule::number | Rule::digits => ("number", start..end),
                Rule::label => ("label", start..end),
                Rule::logical => ("logical", start..end),
                Rule::string => ("string", start..end),
                Rule::prefix | Rule::infix => ("operator", start..end),
                Rule::recursive
                | Rule::elemental
                | Rule::pure
                | Rule::impure
                | Rule::type_name
                | Rule::attribute_name => ("keyword", start..end),
                _ => return None,
            })
        });
        let mut at = 0;
        for (kind, leaf) in leaves.chain([("", end..end)]) {
            while at < leaf.start {
                let rest = &self.text()[at..leaf.start];
                let (kind, length) = match rest.bytes().take_while(u8::is_ascii_alphabetic).count() {
                    0 => ("punctuation", if rest.starts_with("::") { 2 } else { 1 }),
                    letters => ("keyword", letters),
                };
                self.log(kind, at..at + length);
                at += length;
            }
            at = leaf.end;
            self.log(kind, leaf);
        }
    }

    pub(crate) fn log(self, kind: &'static str, range: Range<usize>) {
        if let Some(tokens) = self.tokens.filter(|_| !range.is_empty()) {
            tokens.borrow_mut().push((kind, self.span_at(range)));
        }
    }
}
