//! What people type round an answer: other signs for the same thing, working, and remarks.

use itertools::Itertools;

/// Each sign, after the others that are typed for it. A longer spelling comes before one that it starts with.
const SIGNS: [(&[&str], &str); 19] = [
    (&["\\emptyset", "\\varnothing", "\\phi", "\\O", "Ø", "ø", "⌀", "φ", "ϕ", "Φ", "ɸ", "𝜙", "𝜑"], "∅"),
    (&["\\top"], "⊤"),
    (&["\\bot"], "⊥"),
    (&["\\rightarrow", "\\to", "→", "⟶", "➔", "⇒"], "->"),
    (&["\\cup", " U ", "⋃", " union "], "∪"),
    (&["\\cap", "⋂", " intersect ", " intersection "], "∩"),
    (&["\\setminus", "\\smallsetminus", "\\backslash", " minus "], "∖"),
    (&["\\left", "\\right"], ""),
    (&["\\times", "\\cdot "], "*"),
    (&["\\ldots", "\\cdots", "\\dots", "…", "⋯", ". . .", "...", " through "], ".."),
    (&["\\chi"], "χ"),
    (&["\\mu", "µ"], "μ"),
    (&["\\{"], "{"),
    (&["\\}"], "}"),
    // Between braces, these letters are no variables.
    (&["}U{", "}u{", "} u {"], "}∪{"),
    (&["}U(", "} u ("], "}∪("),
    (&["}n{", "} n {"], "}∩{"),
    (&["] n "], "]∩"),
    (&["\\\\", "\\,"], " "),
];

/// Whatever follows one of these is a reason.
const REASONS: [&str; 9] = ["because", "since", "as", "from", "where", "when", "if", "via", "by"];
/// What stands just before one of these belongs to the remark too, as in `B7 -> B4, B4 dominates B7`.
const VERBS: [&str; 9] = ["is", "are", "has", "dom", "dominates", "jumps", "falls", "ends", "reaches"];
/// These change what an answer says, so they are never passed over.
const QUALIFIERS: [&str; 14] = [
    "less",
    "excluding",
    "including",
    "also",
    "not",
    "or",
    "and",
    "to",
    "but",
    "except",
    "without",
    "minus",
    "plus",
    "mod",
];
/// A remark starts at one of the first few words of prose, or not at all.
const MOST_CUTS: usize = 6;

/// With one sign for each thing, and without LaTeX's dollars.
pub(crate) fn standard(line: &str) -> String {
    let mut line =
        if line.matches('$').count() > 1 && line.contains('\\') { line.replace('$', "") } else { line.into() };
    for (spellings, sign) in SIGNS {
        for spelling in spellings {
            line = line.replace(spelling, sign);
        }
    }
    line
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    placed_words(text).map(|(_, word)| word)
}

fn placed_words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let pieces = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    pieces.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// The characters that no bracket encloses, with their places. The outermost closing brackets are among them.
pub(crate) fn outermost(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0_usize;
    text.char_indices().filter(move |&(_, c)| {
        depth = depth.saturating_add_signed(isize::from("([{".contains(c)) - isize::from(")]}".contains(c)));
        depth == 0
    })
}

/// The text between the separators that no bracket encloses.
pub(crate) fn split_outside<'t>(text: &'t str, separators: &[char]) -> Vec<&'t str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, separator) in outermost(text).filter(|(_, c)| separators.contains(c)) {
        pieces.push(&text[start..at]);
        start = at + separator.len_utf8();
    }
    pieces.push(&text[start..]);
    pieces
}

/// The sides of `7 + 3 = 10`. In `10, x = 7` the equation is a remark, so there is only one.
pub(crate) fn sides(text: &str) -> Vec<&str> {
    let sides = split_outside(text, &['=']);
    if split_outside(sides[0], &[',', ';']).len() > 1 { vec![text] } else { sides }
}

/// Without one pair of brackets that encloses it all.
pub(crate) fn unbracketed(text: &str) -> &str {
    let inside = |(open, close): (char, char)| {
        let inner = text.trim().strip_prefix(open)?.strip_suffix(close)?;
        (inner.find(open) <= inner.find(close)).then_some(inner)
    };
    [('{', '}'), ('[', ']'), ('(', ')')].into_iter().find_map(inside).unwrap_or(text).trim()
}

/// Without the spaces round operators, so that those that are left part one member from the next.
pub(crate) fn squeezed(text: &str) -> String {
    let is_operator = |c: char| "+-*/%<>=!".contains(c);
    text.split_whitespace().fold(String::new(), |done, word| {
        let joins =
            done.is_empty() || done.ends_with(is_operator) || done.ends_with(['(', '[', ',']) || done.ends_with("..");
        let is_joined = word.starts_with(is_operator) || word.starts_with([')', ']', '[']) || word.starts_with("..");
        done + if joins || is_joined { "" } else { " " } + word
    })
}

/// Without the dash or the number that makes it an item of a list.
pub(crate) fn without_bullet(line: &str, may_be_numbered: bool) -> &str {
    let Some((bullet, rest)) = line.split_once(' ') else { return line };
    let is_number = bullet.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u8>().is_ok());
    if ["-", "*", "•"].contains(&bullet) || is_number && may_be_numbered { rest } else { line }
}

fn is_prose(word: &str, is_known: &dyn Fn(&str) -> bool) -> bool {
    word.len() > 1 && word.chars().all(char::is_alphabetic) && !is_among(word, &QUALIFIERS) && !is_known(word)
}

/// A text without the reason that is given for it.
pub(crate) fn claim<'t>(text: &'t str, is_known: &dyn Fn(&str) -> bool) -> &'t str {
    let is_open = |at: usize| outermost(text).any(|(place, _)| place == at);
    let reasons = placed_words(text).filter(|&(at, word)| at > 0 && is_among(word, &REASONS) && !is_known(word));
    reasons.take(MOST_CUTS).find(|&(at, _)| is_open(at)).map_or(text, |(at, _)| &text[..at])
}

/// Whether what follows a dash is plainly prose: `the loop's header`, `x is read first`.
pub(crate) fn is_remark(text: &str, is_known: &dyn Fn(&str) -> bool) -> bool {
    let Some((first, second)) = words(text).next_tuple() else { return false };
    !text.contains(['{', '[']) && (is_prose(first, is_known) || is_among(second, &VERBS))
}

/// What may be the answer in a text, from the most of it to the least. `is_known` tells the words of answers.
pub(crate) fn without_remarks(text: &str, is_list: bool, is_known: &dyn Fn(&str) -> bool) -> Vec<String> {
    let is_prose = |word: &str| is_prose(word, is_known);
    let claim = claim(text, is_known);
    // Brackets with nothing but members in them may be part of a list.
    let is_aside = |inside: &str| !is_list || !words(inside).all(is_known);

    let mut found = vec![claim.to_owned()];
    for text in [claim, &without_asides(claim, &is_aside)] {
        for text in [text, without_opening(text, &is_prose)] {
            found.push(text.into());
            found.extend(remark_starts(text, is_list, &is_prose).into_iter().map(|at| text[..at].to_owned()));
        }
    }
    found.into_iter().filter(|text| !text.trim().is_empty()).unique().collect()
}

fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|other| other.eq_ignore_ascii_case(word))
}

/// `B1 -> B2 (false)` without `(false)`. An aside has a space before it, and follows no operator.
pub(crate) fn without_asides(text: &str, is_aside: &dyn Fn(&str) -> bool) -> String {
    let (mut kept, mut start) = (String::new(), 0);
    for (at, c) in outermost(text) {
        let piece = &text[start..at + c.len_utf8()];
        let before = kept.trim_end();
        let follows_answer = kept.ends_with(' ') && before.ends_with(|c: char| !"=:,;+-*>∪∩∖\\".contains(c));
        if !(piece.starts_with(['(', '[']) && follows_answer && is_aside(piece)) {
            kept += piece;
        }
        start += piece.len();
    }
    kept + &text[start..]
}

/// Without the `back edge:` or the `the leaders are` that it opens with.
fn without_opening<'t>(text: &'t str, is_prose: &dyn Fn(&str) -> bool) -> &'t str {
    let mut rest = text.trim_start();
    if let Some((opening, answer)) = rest.split_once(':')
        && words(opening).next().is_some_and(is_prose)
    {
        return answer;
    }
    while let Some((_, after)) = rest.split_once(' ').filter(|(word, _)| is_prose(word)) {
        rest = after.trim_start();
    }
    rest
}

/// Where a closing remark may start. A word that stands alone in a list is a misspelt member, and no remark.
fn remark_starts(text: &str, is_list: bool, is_prose: &dyn Fn(&str) -> bool) -> Vec<usize> {
    let open = outermost(text).map(|(at, _)| at).collect_vec();
    let prose = placed_words(text).filter(|&(at, word)| open.binary_search(&at).is_ok() && is_prose(word));
    let mut starts = Vec::new();
    for (at, word) in prose.take(MOST_CUTS) {
        let (before, after) = (&text[..at], text[at + word.len()..].trim_start());
        let is_alone = before.trim_end().ends_with([',', ';']) && (after.is_empty() || after.starts_with([',', ';']));
        let pause = [before.rfind(": "), before.rfind(" - "), before.rfind('}').map(|at| at + 1)].into_iter().max();
        let clause = before.rfind([',', ';']).filter(|_| is_among(word, &VERBS));
        if !(is_list && is_alone) {
            starts.extend(pause.flatten().max(clause).into_iter().chain([at]));
        }
    }
    starts
}
