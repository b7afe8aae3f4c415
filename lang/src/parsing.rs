//! What the readers' parsers share.

use std::ops::Range;

use do10_ir::Span;
use pest::RuleType;
use pest::error::{Error, ErrorVariant, InputLocation};
use pest::iterators::Pair;

/// Where a parse failed, and the rules that could have gone on from there.
pub(crate) fn failure<R>(error: &Error<R>) -> (usize, &[R]) {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => (at, positives),
        ErrorVariant::CustomError { .. } => (at, &[]),
    }
}

/// The bytes of the parsed text that a pair covers.
pub(crate) fn range(pair: &Pair<impl RuleType>) -> Range<usize> {
    let span = pair.as_span();
    span.start()..span.end()
}

/// The span from the start of one to the end of another.
pub(crate) fn joined(first: Span, last: Span) -> Span {
    Span { start: first.start, end: last.end }
}

/// What stands between a string's quotes, where a doubled quote is one.
pub(crate) fn unquoted(string: &str) -> String {
    let quote = &string[..1];
    string[1..string.len() - 1].replace(&quote.repeat(2), quote)
}
