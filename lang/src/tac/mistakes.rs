//! What to say about a line that does not parse. The places are offsets in that line.

use do10_ir::Span;
use pest::error::Error;

use super::Outcome;
use super::parse::Rule;
use crate::parsing::failure;
use crate::{Diagnostic, limits, suggest};

pub(crate) const DASHES: [char; 6] = ['-', '−', '–', '—', '‐', '‑'];

/// The parser recurses for each bracket, so this comes first.
pub(crate) fn check_nesting(line: &str) -> Outcome<()> {
    if line.len() <= limits::NESTING {
        return Ok(());
    }
    let mut depth = 0usize;
    for (at, c) in code(line) {
        depth = depth.saturating_add_signed(isize::from("([".contains(c)) - isize::from(")]".contains(c)));
        if depth > limits::NESTING {
            return Err(limits::too_deep((at..at + 1).into(), "brackets"));
        }
    }
    Ok(())
}

pub(crate) fn too_large(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this number is too large").help("an integer has at most 64 bits")
}

pub(crate) fn explain(line: &str, error: &Error<Rule>) -> Diagnostic {
    let (at, expected) = failure(error);
    let (before, rest) = line.split_at(at);
    let found = token(rest);
    let error = |from: usize, length: usize, message: String| Diagnostic::error(from..from + length, message);
    let here = |message: &str| error(at, found.len(), message.to_owned());

    // The statement's first word, past its number and labels.
    let statement = before.rsplit([';', ':']).next().unwrap_or_default().len();
    let opening = line[at - statement..].trim_start_matches(|c: char| !c.is_alphabetic());
    let word = token(opening);
    let at_word = |message: String| error(line.len() - opening.len(), word.len(), message);
    let assigns = opening[word.len()..].trim_start().starts_with(['=', '[', '←']) || before.contains(":=");
    let lower = word.to_lowercase();

    if let Some((semicolon, _)) = code(before).filter(|place| place.1 == ';').last()
        && is_prose(&line[semicolon + 1..])
    {
        return error(semicolon, 1, "`;` separates statements, so what follows it is read as one".into())
            .help(COMMENTS);
    }
    // The first half of `+=` passes for an operator.
    let from = if found == "=" && before.ends_with(['+', '-', '*']) { at - 1 } else { at };
    if let Some(shorthand) = ["++", "--", "+=", "-=", "*="].into_iter().find(|op| line[from..].starts_with(op)) {
        return error(from, shorthand.len(), format!("three-address code has no `{shorthand}` inside a statement"))
            .help(format!("write `i = i {} …`, as a statement of its own", &shorthand[..1]));
    }
    if before.trim_end().ends_with(char::is_alphanumeric) && line[at..].starts_with('=') && before.contains("->") {
        return error(before.rfind("->").unwrap_or(at), 2, "an arrow leads to a block".into()).help(NO_FIELDS);
    }
    let digits = &before[before.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
    if !digits.is_empty() && found.starts_with(char::is_alphabetic) && before.contains(['=', '<', '>', '←']) {
        return error(
            at - digits.len(),
            digits.len() + found.len(),
            format!("`{digits}{found}` is not a name or a number"),
        )
        .help(format!("write `{digits} * {found}`"));
    }
    if !assigns && ["while", "for", "do", "else", "endif", "repeat", "until", "begin"].contains(&&*lower) {
        return at_word(format!("three-address code has no `{word}`"))
            .help("use `if … goto` and `goto`; if this is Fortran, name the file .f90 or .f");
    }
    match found {
        "'" | "\"" | "`" => return here("this quotation mark is never closed"),
        "\u{fffd}" => return here("this character is not UTF-8").help("save the file as UTF-8"),
        "^" => return here("`^` could mean two things").help("write `x ** y` for a power, or `ieor(x, y)` for bits"),
        "&" | "|" => {
            return here(&format!("`{found}` could mean two things"))
                .help("write `and` and `or` for truth values, or `iand(x, y)` and `ior(x, y)` for bits");
        }
        "," if before.rfind('[') > before.rfind(']') => {
            return here("an element is reached by one offset").help(ONE_OFFSET);
        }
        _ => {}
    }
    if let Some((at, bracket)) = unmatched(line) {
        let message = if "([".contains(bracket) { "is never closed" } else { "closes nothing" };
        return error(at, 1, format!("this `{bracket}` {message}"));
    }

    let wants = |rule| expected.contains(&rule);
    let instead = |wanted: &str| match found {
        "" => here(&format!("the line ends where {wanted} should be")),
        _ => here(&format!("expected {wanted}, but found `{found}`")),
    };
    if wants(Rule::cells) && found == "[" {
        instead("bounds in round brackets").help("write `a(0:9)` for ten elements, or `a[]` for a cell at every offset")
    } else if wants(Rule::target) && !wants(Rule::expr) {
        instead("a line number or a label")
    } else if wants(Rule::goto) && lower.starts_with("if") {
        instead("`goto`").help("a branch is written `if x < y goto L`")
    } else if wants(Rule::becomes) {
        let keywords = ["goto", "ifFalse", "print", "return", "call", "param", "integer", "real", "inputs", "results"];
        match suggest(word, keywords).filter(|keyword| !keyword.eq_ignore_ascii_case(word)) {
            Some(keyword) => {
                at_word(format!("no statement starts with `{word}`")).help(format!("did you mean `{keyword}`?"))
            }
            None => instead("`=`").help("an assignment is written `x = y + z`, and a label `L:`"),
        }
    } else if wants(Rule::add) {
        instead("an operator or the end of the statement")
    } else if wants(Rule::expr) || wants(Rule::integer) || wants(Rule::argument) {
        instead("a name or a number")
    } else if before.trim().is_empty() || wants(Rule::assign) || wants(Rule::label) {
        instead("a statement")
    } else if wants(Rule::EOI) {
        instead("the end of the statement")
    } else {
        instead("the rest of the statement")
    }
}

const COMMENTS: &str = "a comment starts with `//`, `#` or `!`";

/// For a line that opens with `;`, and that reads as a statement all the same.
pub(crate) fn read_after_semicolon(line: &str) -> Diagnostic {
    let at = line.len() - line.trim_start().len();
    Diagnostic::warning(at..at + 1, "`;` separates statements, so this line is read as code").help(COMMENTS)
}

/// Whether text that is no statement is more likely a remark than a slip: it assigns nothing, or opens with two words.
fn is_prose(text: &str) -> bool {
    let is_word = |word: &&str| word.chars().all(char::is_alphabetic);
    let is_keyword = |word: &str| ["if", "goto", "print", "return", "call", "param"].contains(&&*word.to_lowercase());
    let opening: Vec<&str> = text.split_whitespace().take_while(is_word).take(3).collect();
    let is_statement =
        opening.len() < 3 && opening.first().is_some_and(|first| is_keyword(first) || *first == "ifFalse");
    !is_statement && (opening.len() > 1 || !text.contains(['=', '←']) && !text.trim().is_empty())
}

pub(crate) const NO_FIELDS: &str = "`->` is a figure's arrow; three-address code has no fields, so for C's `p->x` write `p[4]` with the field's offset";

pub(crate) const ONE_OFFSET: &str =
    "work the offset out first, as in `t1 = i * 40; t2 = j * 4; t3 = t1 + t2; x = a[t3]`";

/// The word, number or single character that the text starts with.
fn token(text: &str) -> &str {
    let word = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    &text[..word.max(text.ceil_char_boundary(1))]
}

fn unmatched(line: &str) -> Option<(usize, char)> {
    let mut open = Vec::new();
    // The bracket in the line number `4)` closes nothing.
    let number = line.len() - line.trim_start().trim_start_matches(|c: char| c.is_ascii_alphanumeric()).len();
    for (at, c) in code(line).filter(|&place| place != (number, ')')) {
        match (c, open.last()) {
            ('(' | '[', _) => open.push((at, c)),
            (')', Some((_, '('))) | (']', Some((_, '['))) => drop(open.pop()),
            (')' | ']', _) => return open.pop().or(Some((at, c))),
            _ => {}
        }
    }
    open.pop()
}

/// The characters that are outside quotes, and ahead of anything that can only be a comment.
pub(super) fn code(line: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quote = None;
    let unquoted = line.char_indices().filter(move |&(_, c)| {
        match quote {
            Some(open) if c == open => quote = None,
            None if "'\"`".contains(c) => quote = Some(c),
            _ => {}
        }
        quote.is_none()
    });
    unquoted.take_while(|&(at, _)| !is_comment(&line[at..]))
}

/// `#7` and `# 7` may be a constant.
fn is_comment(rest: &str) -> bool {
    let is_number = |after: &str| {
        after
            .trim_start()
            .trim_start_matches('+')
            .trim_start_matches(DASHES)
            .trim_start_matches('.')
            .starts_with(char::is_numeric)
    };
    rest.starts_with("//") || rest.strip_prefix('#').is_some_and(|after| !is_number(after))
}
