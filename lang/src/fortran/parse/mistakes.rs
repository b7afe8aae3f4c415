//! Says what is wrong with a line that does not parse, in the words of Fortran and not of the grammar.

use std::ops::Range;

use pest::error::Error;

use super::keywords::{KEYWORDS, Keyword, Meaning};
use super::{Parser, Rule, outside_strings};
use crate::fortran::lines::Line;
use crate::fortran::{Form, Result, outside};
use crate::parsing::failure;
use crate::{Diagnostic, Source, limits};

/// Finds what no rule could accept: odd characters, an open string, and brackets that do not pair or nest too deep.
pub(crate) fn check_characters(parser: Parser) -> Result<()> {
    let text = parser.text();
    let span = |at: usize| parser.span_at(at..at + 1);
    let mut open = Vec::new();
    let mut last = None;
    for (at, byte) in outside_strings(text) {
        last = Some((at, byte));
        match byte {
            b'(' | b'[' if open.len() == limits::NESTING => return Err(limits::too_deep(span(at), "brackets")),
            b'(' | b'[' => open.push(at),
            b')' | b']' if open.pop().is_none() => {
                let message = format!("this `{}` closes nothing", char::from(byte));
                return Err(Diagnostic::error(span(at), message).help("remove it, or add the bracket that it closes"));
            }
            b'a'..=b'z' | b'0'..=b'9' | b'_' | b'\'' | b'"' | b')' | b']' => {}
            b'+' | b'-' | b'*' | b'/' | b'=' | b'<' | b'>' | b'.' | b',' | b':' => {}
            _ => return Err(odd_character(parser, at)),
        }
    }
    if let Some((at, quote @ (b'\'' | b'"'))) = last
        && !text[at + 1..].contains(char::from(quote))
    {
        return Err(Diagnostic::error(span(at), "this string is never closed")
            .help("close it on the same line, and write a quote inside it twice"));
    }
    match (open.last(), parser.line.not_equal) {
        (None, _) => Ok(()),
        (Some(_), Some(span)) => {
            Err(Diagnostic::error(span, "`!` starts a comment, so `!=` is not an operator")
                .help("write `/=` or `.ne.`"))
        }
        (Some(&at), None) => {
            let help = match parser.form {
                Form::Fixed => "close it; if the line is long, note that fixed form ends at column 72",
                Form::Free => "close it; if the statement goes on below, end this line with `&`",
            };
            Err(Diagnostic::error(span(at), format!("this `{}` is never closed", &text[at..=at])).help(help))
        }
    }
}

fn odd_character(parser: Parser, at: usize) -> Diagnostic {
    let (rest, span) = (&parser.text()[at..], parser.span_at(at..at + 1));
    let c = rest.chars().next().unwrap_or_default();
    let help = match c {
        '%' => return outside(span, "derived types").help("for a remainder, write `mod(i, j)`"),
        '&' if rest.starts_with("&&") => "write `.and.`",
        '&' => "an `&` that continues a statement comes last on its line",
        '|' => "write `.or.`",
        '^' => "for a power, write `**`",
        '{' | '}' => "a block ends with END IF or END DO, and needs no braces",
        '‘' | '’' | '“' | '”' | '`' => "write a plain quote, ' or \"",
        '−' | '–' | '—' => "write a plain minus sign, `-`",
        '×' | '·' | '∗' => "write `*`",
        '≤' => "write `<=`",
        '≥' => "write `>=`",
        '≠' => "write `/=`",
        '←' => "write `=`",
        _ => "outside strings and comments, Fortran uses only the letters A to Z, digits and its operators",
    };
    let shown = if c.is_ascii_graphic() { format!("`{c}`") } else { format!("the character U+{:04X}", u32::from(c)) };
    Diagnostic::error(span, format!("{shown} cannot stand here")).help(help)
}

pub(crate) fn explain(parser: Parser, error: &Error<Rule>, keyword: &Keyword) -> Diagnostic {
    let (at, wanted) = failure(error);
    let (before, rest) = parser.text().split_at(at);
    let found = &rest[..parser.from(at).word_length().max(rest.chars().next().map_or(0, char::len_utf8))];
    let found = &found[..parser.gap_within(at..at + found.len()).map_or(found.len(), |gap| gap - at)];
    let span = parser.span_at(at..at + found.len());
    let after_digit = before.ends_with(|c: char| c.is_ascii_digit());
    let is_count = |at: usize| parser.gap_within(at - 1..at + 1).is_none() && is_hollerith(parser, at);
    let is_in_data = keyword.word == "data" && parser.text().match_indices('h').any(|(at, _)| is_count(at));
    if after_digit && rest.starts_with('h') && is_count(at) || is_in_data {
        return outside(span, "Hollerith constants, except in a FORMAT,");
    }
    if rest.starts_with(['\'', '"'])
        && before.strip_suffix(['b', 'o', 'z']).is_some_and(|b| b.ends_with(['=', '(', '/', ',']))
    {
        return outside(span, "binary, octal and hexadecimal constants");
    }
    if rest.starts_with('/') && matches!(keyword.meaning, Meaning::Declaration(Rule::declaration)) {
        return outside(span, "initial values between slashes")
            .help("use a DATA statement, or write `integer :: k = 1`");
    }
    if ["modulesubroutine", "modulefunction"].iter().any(|start| parser.text().starts_with(start)) {
        return outside(span, "submodules");
    }
    if rest.starts_with('>') && before.ends_with('=') && keyword.word.is_empty() {
        return outside(span, "pointers");
    }

    let wants = |rule| wanted.contains(&rule);
    let expected = if wants(Rule::expr) || wants(Rule::number) || wants(Rule::datum) {
        Some("a value")
    } else if wants(Rule::infix) && !rest.is_empty() {
        Some("an operator")
    } else if wants(Rule::label) && !wants(Rule::EOI) {
        Some("a label")
    } else if (wants(Rule::name) || wants(Rule::entity)) && !wants(Rule::EOI) {
        Some("a name")
    } else {
        None
    };
    let error = match (expected, found) {
        (Some(expected), "") => Diagnostic::error(span, format!("the statement ends where {expected} should come")),
        (None, "") => Diagnostic::error(span, "the statement ends too soon"),
        (Some(expected), _) => Diagnostic::error(span, format!("expected {expected}, but found `{found}`")),
        (None, _) => Diagnostic::error(span, format!("`{found}` does not belong here")),
    };
    let error = if found.is_empty() { error.label("something is missing after this") } else { error };
    match mend(before, rest, wants(Rule::infix)) {
        Some(mend) => error.help(mend),
        None if keyword.example.is_empty() => error,
        None => error.help(format!("such a statement looks like {}", keyword.example)),
    }
}

/// Whether the `h` here follows a count that stands alone, and has at least that much after it.
fn is_hollerith(parser: Parser, at: usize) -> bool {
    let before = &parser.text()[..at];
    let stem = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let has_text = before[stem.len()..].parse().is_ok_and(|count: usize| count > 0 && parser.text().len() > at + 1);
    has_text && stem.ends_with(['=', '(', '/', ',', '*', '.'])
}

/// Advice for the slips that people bring from other languages and from mathematics.
fn mend(before: &str, rest: &str, after_operand: bool) -> Option<&'static str> {
    Some(match rest.chars().next()? {
        '>' if before.ends_with('<') => "for \"not equal\", write `/=` or `.ne.`",
        '<' | '>' if before.ends_with('=') => "the `=` comes second, as in `<=` and `>=`",
        '=' if after_operand || before.ends_with('=') => "`==` compares, and a statement has only one `=` that assigns",
        '[' | ']' if after_operand && rest.trim_start_matches(']').starts_with('[') => {
            "give all the subscripts in one list, as in `a(i, j)`"
        }
        '.' if after_operand => {
            "the operators with points are .eq. .ne. .lt. .le. .gt. .ge. .and. .or. .not. .eqv. .neqv."
        }
        '(' | 'a'..='z' if after_operand && before.ends_with(|c: char| c.is_ascii_digit() || c == ')') => {
            "if this is a product, write the `*`"
        }
        _ => return None,
    })
}

pub(crate) fn unknown_statement(parser: Parser) -> Diagnostic {
    let (text, length) = (parser.text(), parser.word_length());
    let length = parser.line.gap_within(parser.start..parser.start + length).map_or(length, |gap| gap - parser.start);
    let (word, rest) = text.split_at(length);
    let error = Diagnostic::error(parser.whole(), "this is not a statement of Fortran");
    let keywords = KEYWORDS.iter().filter(|keyword| !matches!(keyword.meaning, Meaning::Outside(_)));
    let help = match word {
        "while" => "write `do while (…)`, and close the loop with END DO",
        "for" => "write `do i = 1, n`, and close the loop with END DO",
        "break" => "write EXIT to leave a loop",
        "then" => "THEN belongs at the end of its IF's line",
        "int" => "write INTEGER",
        "float" | "double" => "write REAL or DOUBLE PRECISION",
        _ if text.starts_with("//") || text.starts_with("/*") => "a comment starts with `!`",
        _ if rest.starts_with(":=") => "an assignment is written with `=` alone",
        _ if ["+=", "-=", "*=", "++", "--"].iter().any(|op| rest.starts_with(op)) => {
            "write the assignment in full, as in `k = k + 1`"
        }
        _ => match crate::suggest(word, keywords.map(|keyword| keyword.word)) {
            Some(keyword) => return error.help(format!("did you mean `{keyword}`?")),
            None if rest.starts_with('(') && rest.ends_with(')') => "to run a subroutine, write CALL before its name",
            None => "a statement is an assignment, or starts with a keyword such as IF, DO, CALL or PRINT",
        },
    };
    error.help(help)
}

/// In free form a blank ends a name or a number.
pub(crate) fn split_token(parser: Parser, token: Range<usize>, gap: usize) -> Diagnostic {
    let (left, right) = (&parser.text()[token.start..gap], &parser.text()[gap..token.end]);
    let keywords = KEYWORDS.iter().map(|keyword| keyword.word).filter(|_| token.start == 0);
    Diagnostic::error(parser.span_at(token.clone()), format!("only a blank stands between `{left}` and `{right}`"))
        .help("add the operator or comma that is missing, or join them into one word")
        .did_you_mean(left, keywords)
}

/// Recognises a comment or continuation of fixed form in a line that free form has refused.
pub(crate) fn fixed_form(source: &Source, line: &Line, form: Form) -> Option<Diagnostic> {
    let span = line.label.map_or_else(|| line.span(0..1), |label| label.span);
    let (before, physical) = source.text.split_at(span.start as usize);
    let indent = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
    let first_word = physical.split_whitespace().next()?;
    let is_comment = indent.is_empty()
        && (first_word.starts_with('*') || first_word.trim_end_matches(['*', '-', '=']).eq_ignore_ascii_case("c"))
        && !line.text.starts_with("c=");
    let is_continuation = indent == "     " && !first_word.starts_with(|c: char| c.is_ascii_alphabetic());
    (form == Form::Free && (is_comment || is_continuation)).then(|| {
        Diagnostic::error(span, "this looks like fixed form, but the file is read as free form")
            .label(if is_comment {
                "a comment in free form starts with `!`"
            } else {
                "a continuation mark in column 6"
            })
            .help("rename the file to end in .f")
    })
}
