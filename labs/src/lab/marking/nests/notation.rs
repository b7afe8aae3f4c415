//! Reads dependences as people write them.
//!
//! | Part | Spellings |
//! |---|---|
//! | The ends | `S1 -> S2`, `s1 to s2`, `(S1, S2)`, `1 -> 2`, `line 4 -> line 5`, `S2 depends on S1` |
//! | The kind | `flow` `true` `RAW` `δ`; `anti` `WAR` `δa`; `output` `WAW` `δo` |
//! | The vector | `(<, =)` `[< =]` `<=` `(+, 0)` `(2, 0)`; as an entry, also `*` `<=` `>=` `<>` |
//!
//! The parts may come in any order. Other words, and the references themselves, are passed over.

use do10_passes::analysis::nests::Direction::{self, Earlier, Later, Same};
use do10_passes::analysis::nests::Kind;
use itertools::Itertools;

use super::Nest;
use crate::lab::marking::grid::spelling::standard;

/// Each word, after the others that are typed for it. A longer spelling comes before one that it starts with.
const SPELLINGS: [(&[&str], &str); 11] = [
    (&["\\delta"], "δ"),
    (
        &[
            "δ^{-1}",
            "δ^-1",
            "δ-1",
            "δ⁻¹",
            "δ^{a}",
            "δ^a",
            "δa",
            "δᵃ",
            "δ\u{304}",
            "write after read",
            "write-after-read",
        ],
        " anti ",
    ),
    (&["δ^{o}", "δ^o", "δo", "δᵒ", "δ°", "write after write", "write-after-write"], " output "),
    (&["δ^{f}", "δ^{t}", "δ^f", "δ^t", "δf", "δt", "read after write", "read-after-write"], " flow "),
    (&["read after read", "read-after-read"], " input "),
    (&["≤", "\\leq", "\\le"], "<="),
    (&["≥", "\\geq", "\\ge"], ">="),
    (&["≠", "!=", "/=", "\\neq", "\\ne"], "<>"),
    (&["-->"], "->"),
    (&["⟨"], "("),
    (&["⟩"], ")"),
];
/// What follows one of these is a reason, or what would become of the vector.
const REMARKS: [&str; 8] = ["because", "since", "becomes", "become", "would", "turns", "gives", "into"];

/// What is said of one dependence.
#[derive(Clone, Default)]
pub(crate) struct Claim {
    /// The statements of its source and sink, from 0. They may be past the last.
    pub ends: Vec<usize>,
    pub kind: Option<Kind>,
    /// It is between two reads, which some textbooks list too.
    pub is_input: bool,
    /// The directions that each entry of each vector allows.
    pub vectors: Vec<Vec<&'static [Direction]>>,
}

enum Token {
    Statement(usize),
    /// `None` is an input dependence.
    Kind(Option<Kind>),
    /// Signs and numbers, and whether they fill a pair of brackets.
    Signs(String, bool),
    /// As in `S2 depends on S1`.
    SinkFirst,
}

impl Claim {
    /// Each direction vector that it stands for. A `*` stands only for those that could be a dependence's.
    pub(crate) fn directions(&self) -> Vec<Vec<Direction>> {
        let is_possible = |directions: &Vec<Direction>| match directions.iter().find(|&&it| it != Same) {
            Some(&first) => first == Later,
            None => self.ends.first() < self.ends.last(),
        };
        let mut all = Vec::new();
        for vector in &self.vectors {
            let each = vector.iter().map(|entry| entry.iter().copied()).multi_cartesian_product().collect_vec();
            let is_loose = each.len() > 1 && each.iter().any(is_possible);
            all.extend(each.into_iter().filter(|it| !is_loose || is_possible(it)));
        }
        all
    }

    fn has_kind(&self) -> bool {
        self.kind.is_some() || self.is_input
    }
}

/// The dependences on one line. Some may lack a part.
pub(crate) fn claims(line: &str, nest: &Nest) -> Vec<Claim> {
    let mut found = Vec::new();
    for piece in plain(line).split(';') {
        let (tokens, mut claim) = (tokens(piece, nest), Claim::default());
        let vector = |signs: &str| read_vector(signs, nest.depth());
        // Beside a vector in brackets, a stray sign is only punctuation.
        let has_brackets = tokens.iter().any(|it| matches!(it, Token::Signs(signs, true) if vector(signs).is_some()));
        let mut is_sink_first = false;
        for token in tokens {
            match token {
                Token::SinkFirst => is_sink_first = claim.ends.len() == 1,
                Token::Statement(nth) => {
                    if claim.ends.len() == 2 {
                        found.push(std::mem::take(&mut claim));
                    }
                    claim.ends.insert(if std::mem::take(&mut is_sink_first) { 0 } else { claim.ends.len() }, nth);
                }
                Token::Kind(kind) if claim.has_kind() && claim.kind == kind && claim.vectors.is_empty() => {}
                Token::Kind(kind) => {
                    if claim.has_kind() {
                        found.push(std::mem::take(&mut claim));
                    }
                    (claim.kind, claim.is_input) = (kind, kind.is_none());
                }
                // Between the two ends, `=>` is an arrow.
                Token::Signs(signs, false) if has_brackets || claim.ends.len() == 1 && signs.contains("=>") => {}
                Token::Signs(signs, false) => {
                    // In `flow - <=` and `direction = <=`, the first sign only leads up to the vector.
                    let rest = ["-> ", "- ", "= "].iter().find_map(|lead| signs.trim_start().strip_prefix(lead));
                    claim.vectors.extend(rest.and_then(vector).or_else(|| vector(&signs)));
                }
                Token::Signs(signs, true) => claim.vectors.extend(vector(&signs)),
            }
        }
        found.push(claim);
    }
    found.retain(|claim| !claim.ends.is_empty() || claim.has_kind() || !claim.vectors.is_empty());
    share_parts(&mut found);
    found
}

/// In `S1 -> S2 flow (<, =), anti (=, <)` the second has the ends of the first. In `flow: …, …` it has its kind.
fn share_parts(claims: &mut [Claim]) {
    for nth in 1..claims.len() {
        let before = claims[nth - 1].clone();
        let claim = &mut claims[nth];
        if claim.ends.is_empty() && !claim.vectors.is_empty() {
            claim.ends = before.ends;
        } else if !claim.has_kind() {
            (claim.kind, claim.is_input) = (before.kind, before.is_input);
        }
    }
}

fn plain(line: &str) -> String {
    let mut text = standard(line).to_lowercase().replace(['$', '`'], " ").replace("**", " ");
    for (spellings, word) in SPELLINGS {
        for spelling in spellings {
            text = text.replace(spelling, word);
        }
    }
    // A bare δ is a flow dependence, unless it only stands for an arrow.
    let names_kind = text.split(|c: char| !c.is_ascii_alphabetic()).any(|word| kind(word).is_some());
    text.replace('δ', if names_kind { " " } else { " flow " })
}

fn kind(word: &str) -> Option<Option<Kind>> {
    match word.trim_end_matches("dependence").trim_end_matches("dependency") {
        "flow" | "true" | "raw" => Some(Some(Kind::Flow)),
        "anti" | "war" => Some(Some(Kind::Anti)),
        "output" | "out" | "waw" => Some(Some(Kind::Output)),
        "input" | "rar" => Some(None),
        _ => None,
    }
}

fn tokens(text: &str, nest: &Nest) -> Vec<Token> {
    let is_sign = |c: char| c.is_ascii_digit() || "<>=*+-, ".contains(c);
    let (mut tokens, mut rest, mut is_opened) = (Vec::new(), text, false);
    while let Some(first) = rest.chars().next() {
        if first.is_ascii_alphabetic() {
            let (word, after) = split_while(rest, |c| c.is_ascii_alphabetic());
            if REMARKS.contains(&word)
                && tokens
                    .iter()
                    .any(|it| matches!(it, Token::Signs(signs, _) if read_vector(signs, nest.depth()).is_some()))
            {
                break;
            }
            rest = after_word(word, after, nest, &mut tokens);
        } else if is_sign(first) {
            let (signs, after) = split_while(rest, is_sign);
            let signs = after_numbered_ends(signs, nest, &mut tokens);
            tokens.push(Token::Signs(signs.into(), is_opened && after.starts_with([')', ']', '}'])));
            rest = after;
        } else {
            rest = &rest[first.len_utf8()..];
        }
        is_opened = "([{".contains(first);
    }
    tokens
}

/// Takes in a word and whatever belongs to it, and gives the rest.
fn after_word<'t>(word: &str, after: &'t str, nest: &Nest, tokens: &mut Vec<Token>) -> &'t str {
    let (digits, past_number) = split_while(after.trim_start_matches(['_', ' ', '{']), |c| c.is_ascii_digit());
    match (word, digits.parse::<usize>()) {
        ("s" | "stmt" | "statement", Ok(number)) => tokens.push(Token::Statement(number.wrapping_sub(1))),
        ("line", Ok(number)) => tokens.push(Token::Statement(on_line(number, nest).unwrap_or(usize::MAX))),
        ("level" | "depth" | "t", Ok(_)) => {}
        _ if after.starts_with(['(', '[']) && nest.accesses.iter().any(|it| it.array == word) => {
            return after.split_once([')', ']']).map_or("", |(_, rest)| rest);
        }
        _ => {
            tokens.extend(kind(word).map(Token::Kind));
            if word == "depends" {
                tokens.push(Token::SinkFirst);
            }
            return after;
        }
    }
    past_number
}

/// Takes in `1 -> 2`, which are statements if they can be and otherwise lines, and gives what follows.
fn after_numbered_ends<'t>(signs: &'t str, nest: &Nest, tokens: &mut Vec<Token>) -> &'t str {
    let Some((before, after)) = signs.split_once("->") else { return signs };
    let (to, rest) = split_while(after.trim_start(), |c| c.is_ascii_digit());
    let from = before.trim_end().rsplit(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    let (Ok(from), Ok(to)) = (from.parse::<usize>(), to.parse::<usize>()) else { return signs };
    let ends = match on_line(from, nest).zip(on_line(to, nest)) {
        Some(ends) if from.max(to) > nest.lines.len() => ends.into(),
        _ => [from, to].map(|number| number.wrapping_sub(1)),
    };
    tokens.extend(ends.map(Token::Statement));
    rest
}

fn on_line(line: usize, nest: &Nest) -> Option<usize> {
    nest.lines.iter().position(|&it| it == line)
}

pub(crate) fn split_while(text: &str, is_wanted: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !is_wanted(c)).unwrap_or(text.len()))
}

/// With as many entries as there are loops. So for two loops, `<=` is `(<, =)`.
fn read_vector(signs: &str, depth: usize) -> Option<Vec<&'static [Direction]>> {
    let signs = signs.trim_matches([' ', ',']);
    let has_digit = signs.contains(|c: char| c.is_ascii_digit());
    let signs = signs.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).filter(|_| has_digit).unwrap_or(signs);
    let apart = signs.split([',', ' ']).filter(|entry| !entry.is_empty()).collect_vec();
    let is_compact =
        apart.len() == 1 && (signs.chars().all(|c| "<=>*".contains(c)) || signs.chars().all(|c| "+0-*".contains(c)));
    let entries = if is_compact && depth > 1 { signs.split_inclusive(|_| true).collect() } else { apart };
    let vector: Vec<_> = entries.into_iter().map(read_entry).collect::<Option<_>>()?;
    (vector.len() == depth).then_some(vector)
}

fn read_entry(entry: &str) -> Option<&'static [Direction]> {
    Some(match (entry, entry.parse::<i64>()) {
        ("<" | "+", _) | (_, Ok(1..)) => &[Later],
        ("=" | "==", _) | (_, Ok(0)) => &[Same],
        (">" | "-", _) | (_, Ok(..0)) => &[Earlier],
        ("<=" | "0+", _) => &[Later, Same],
        (">=" | "0-", _) => &[Same, Earlier],
        ("<>" | "+-", _) => &[Later, Earlier],
        ("*", _) => &[Later, Same, Earlier],
        _ => return None,
    })
}

/// The standard spelling of a distance vector.
pub(crate) fn read_distance(text: &str) -> Option<String> {
    let entries = text.split(|c| "()[]<>⟨⟩{}, ".contains(c)).filter(|entry| !entry.is_empty());
    let entries: Vec<i64> = entries.map(|entry| entry.parse().ok()).collect::<Option<_>>()?;
    (!entries.is_empty()).then(|| super::vector(&entries))
}
