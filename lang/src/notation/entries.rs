//! Cutting an analysis into its entries. Each is one line, except that a rule may go on to the next.

use do10_ir::Span;

use crate::{Diagnostic, suggest};

const ARROWS: [&str; 7] = ["-->", "->", "=>", "→", "⟶", "⇒", "↦"];
/// A rule that ends in one of these, or whose next line starts with one, is not finished.
const JOINING_SIGNS: &str = "∪∩−∧∨+-,=";
const JOINING_WORDS: [&str; 7] = ["if", "then", "else", "and", "or", "union", "minus"];

/// A piece of the text, which knows where it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece<'a> {
    pub text: &'a str,
    pub start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Version,
    Name,
    About,
    Direction,
    Domain,
    Order,
    Meet,
    Boundary,
}

const KEYWORDS: [(&str, Keyword); 10] = [
    ("version", Keyword::Version),
    ("name", Keyword::Name),
    ("analysis", Keyword::Name),
    ("about", Keyword::About),
    ("direction", Keyword::Direction),
    ("domain", Keyword::Domain),
    ("order", Keyword::Order),
    ("lattice", Keyword::Order),
    ("meet", Keyword::Meet),
    ("boundary", Keyword::Boundary),
];

#[derive(Default)]
pub(super) struct Entries<'a> {
    /// Each with what follows its keyword.
    headings: Vec<(Keyword, Piece<'a>)>,
    /// What is on either side of `is`.
    pub meanings: Vec<[Piece<'a>; 2]>,
    /// What is on either side of the arrow.
    pub rules: Vec<[Piece<'a>; 2]>,
}

/// The text with blanks in place of its comments, and of marks that cannot be seen, so that nothing moves.
pub(crate) fn without_comments(text: &str) -> String {
    let mut plain = String::new();
    for line in text.split_inclusive('\n') {
        let code = line.trim_end_matches('\n');
        let is_prose = heading(Piece { text: code, start: 0 }.trimmed())
            .is_some_and(|(keyword, _)| matches!(keyword, Keyword::Name | Keyword::About));
        // In `name Lab #3` the sign is part of the name.
        let signs: &[&str] = if is_prose { &[" # ", " // "] } else { &["#", "//"] };
        let end = signs.iter().filter_map(|sign| code.find(sign)).min().unwrap_or(code.len());
        plain += &code[..end];
        plain += &" ".repeat(code.len() - end);
        plain += &line[code.len()..];
    }
    plain.replace(['\u{feff}', '\u{200b}'], "   ")
}

impl<'a> Entries<'a> {
    pub(super) fn of(text: &'a str, errors: &mut Vec<Diagnostic>) -> Entries<'a> {
        let (whole, mut entries) = (Piece { text, start: 0 }, Entries::default());
        let mut follows_rule = false;
        for line in whole.lines() {
            let rule_count = entries.rules.len();
            if let Some((keyword, rest)) = heading(line) {
                errors.extend(entries.add_heading(keyword, rest).err());
            } else if let Some(sides) = ARROWS.iter().find_map(|arrow| line.split(arrow)) {
                entries.rules.push(sides);
            } else if let Some([_, body]) = entries.rules.last_mut().filter(|_| follows_rule)
                && goes_on(*body, line)
            {
                *body = whole.part(body.start, line.end());
                continue;
            } else if let Some(sides) = meaning(line) {
                entries.meanings.push(sides);
            } else {
                errors.push(unknown(line));
            }
            follows_rule = entries.rules.len() > rule_count;
        }
        entries
    }

    fn add_heading(&mut self, keyword: Keyword, rest: Piece<'a>) -> Result<(), Diagnostic> {
        let name = keyword.name();
        if rest.text.is_empty() {
            return Err(rest.error(format!("nothing follows `{name}`")).help("fill this line in, or take it out"));
        }
        if let Some(first) = self.heading(keyword).filter(|_| keyword != Keyword::Order) {
            return Err(rest.error(format!("`{name}` is given twice")).also(first.span(), "it is given here too"));
        }
        self.headings.push((keyword, rest));
        Ok(())
    }

    pub(crate) fn heading(&self, keyword: Keyword) -> Option<Piece<'a>> {
        self.headings(keyword).next()
    }

    pub(crate) fn headings(&self, keyword: Keyword) -> impl Iterator<Item = Piece<'a>> {
        self.headings.iter().filter(move |(other, _)| *other == keyword).map(|&(_, rest)| rest)
    }

    /// A heading that must be there, as in this example.
    pub(crate) fn required(&self, keyword: Keyword, example: &str) -> Result<Piece<'a>, Diagnostic> {
        let name = keyword.name();
        let missing = || Diagnostic::error(Span::default(), format!("the analysis gives no `{name}`"));
        self.heading(keyword).ok_or_else(|| missing().help(format!("add a line such as `{name} {example}`")))
    }
}

impl Keyword {
    fn name(self) -> &'static str {
        KEYWORDS.iter().find(|(_, keyword)| *keyword == self).map_or("", |(name, _)| name)
    }
}

/// `meet union`, or `Meet: union`.
fn heading(line: Piece) -> Option<(Keyword, Piece)> {
    let (word, rest) = line.first_word();
    let &(_, keyword) = KEYWORDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.text))?;
    let sign = rest.text.len() - rest.text.trim_start_matches([':', '=']).len();
    Some((keyword, rest.part(rest.start + sign, rest.end()).trimmed()))
}

/// `even is n % 2 == 0`
fn meaning(line: Piece) -> Option<[Piece; 2]> {
    let (value, rest) = line.first_word();
    let (verb, condition) = rest.first_word();
    ["is", "means"].iter().any(|known| known.eq_ignore_ascii_case(verb.text)).then_some([value, condition])
}

/// Whether a line is more of the rule above it.
fn goes_on(body: Piece, line: Piece) -> bool {
    let joins = |word: &str| JOINING_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word));
    let is_open = body.text.matches('(').count() > body.text.matches(')').count();
    let is_unfinished = body.text.ends_with(|c| JOINING_SIGNS.contains(c))
        || body.text.split_whitespace().next_back().is_none_or(joins);
    let carries_on = line.text.starts_with(|c| JOINING_SIGNS.contains(c)) || joins(line.first_word().0.text);
    let is_row = line.text.contains('|') && meaning(line).is_none();
    is_open || is_unfinished || carries_on || is_row
}

fn unknown(line: Piece) -> Diagnostic {
    let (word, _) = line.first_word();
    let error = line.error("this line is not a heading, a meaning or a rule");
    if let Some(near) = suggest(word.text, KEYWORDS.map(|(name, _)| name)) {
        return error.help(format!("did you mean `{near}`?"));
    }
    error.help(match word.text.to_lowercase().as_str() {
        "forward" | "forwards" | "backward" | "backwards" => "put `direction` in front of it",
        "init" | "initial" => "leave it out: every other fact starts as the top of the lattice, which the meet decides",
        "gen" | "kill" | "transfer" => "write the transfer function as a rule, such as `other -> use ∪ (OUT − def)`",
        _ => "a rule has an arrow, as in `x = y -> y`; a meaning has `is`, as in `pos is n > 0`; a comment starts with `#`",
    })
}

impl<'a> Piece<'a> {
    pub(super) fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub(crate) fn span(self) -> Span {
        Span::from(self.start..self.end())
    }

    pub(super) fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(), message)
    }

    /// Between two places in the whole text.
    pub(crate) fn part(self, start: usize, end: usize) -> Piece<'a> {
        Piece { text: &self.text[start - self.start..end - self.start], start }
    }

    pub(crate) fn trimmed(self) -> Piece<'a> {
        let rest = self.text.trim_start();
        let start = if rest.is_empty() { self.start } else { self.end() - rest.len() };
        Piece { text: rest.trim_end(), start }
    }

    /// The trimmed pieces between these characters, but for any that are empty.
    pub(crate) fn cut(self, is_gap: impl Fn(char) -> bool) -> Vec<Piece<'a>> {
        let (mut pieces, mut start) = (Vec::new(), self.start);
        for (at, gap) in self.text.match_indices(is_gap).chain([(self.text.len(), "")]) {
            pieces.push(self.part(start, self.start + at).trimmed());
            start = self.start + at + gap.len();
        }
        pieces.retain(|piece| !piece.text.is_empty());
        pieces
    }

    pub(crate) fn lines(self) -> Vec<Piece<'a>> {
        self.cut(|c| c == '\n')
    }

    /// What is on either side of a sign's first appearance.
    fn split(self, sign: &str) -> Option<[Piece<'a>; 2]> {
        let at = self.start + self.text.find(sign)?;
        Some([self.part(self.start, at).trimmed(), self.part(at + sign.len(), self.end()).trimmed()])
    }

    /// With the rest.
    fn first_word(self) -> (Piece<'a>, Piece<'a>) {
        let is_end = |c: char| c.is_whitespace() || ":=(".contains(c);
        let end = self.start + self.text.find(is_end).unwrap_or(self.text.len());
        (self.part(self.start, end), self.part(end, self.end()).trimmed())
    }
}
