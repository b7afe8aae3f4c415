//! What a cell may hold, and the many ways in which people write it.

use std::collections::BTreeMap;

use do10_ir::Expr;
use itertools::Itertools;

use super::Set;
use crate::lab::Subject;
use crate::lab::report::quoted;
use crate::lab::subject::mirrored;

#[derive(Clone)]
pub struct Vocabulary {
    shape: Shape,
    /// "block", "variable"
    noun: &'static str,
    /// In their natural order.
    members: Vec<String>,
    /// The index of the member that each spelling names.
    spellings: BTreeMap<String, usize>,
    /// What the digits of a bit vector stand for, from the left.
    bits: Vec<String>,
    /// Whether a vector may open with one more zero.
    has_spare_bit: bool,
}

#[derive(Clone, Copy)]
enum Shape {
    Set,
    /// A set of pairs of members.
    Edges,
    /// A set of sets of members. With a prefix they are written as named runs: `B1 = 1-3`.
    Groups(Option<&'static str>),
    /// One value, with the function that gives its standard spelling, and how to write it.
    Single(fn(&str) -> Option<String>, &'static str),
}

const EMPTY: [&str; 15] = [
    "",
    "∅",
    "ø",
    "Ø",
    "⌀",
    "-",
    "none",
    "empty",
    "nothing",
    "nil",
    "empty set",
    "no",
    "not iv",
    "not an iv",
    "not an induction variable",
];

impl Vocabulary {
    pub fn new(noun: &'static str, members: impl IntoIterator<Item = String>) -> Vocabulary {
        let members = members.into_iter().collect_vec();
        let exact = members.iter().enumerate().map(|(index, member)| (squeezed(member), index));
        let folded = exact.clone().map(|(spelling, index)| (spelling.to_lowercase(), index));
        let spellings = folded.chain(exact).collect();
        Vocabulary { shape: Shape::Set, noun, spellings, bits: Vec::new(), has_spare_bit: false, members }
    }

    pub fn blocks(subject: &Subject) -> Vocabulary {
        Vocabulary::block_names(subject.cfg().nodes().map(|block| subject.block(block)))
    }

    /// Entry, the blocks and Exit. `B3` may be written `3`.
    pub fn block_names(names: impl IntoIterator<Item = String>) -> Vocabulary {
        let blocks = Vocabulary::new("block", names);
        blocks.also(|name| match name {
            "Entry" => vec!["start".into()],
            "Exit" => vec!["end".into()],
            _ => name
                .strip_prefix('B')
                .into_iter()
                .flat_map(|n| [n.into(), format!("bb{n}"), format!("b_{n}")])
                .collect(),
        })
    }

    /// Statements by their numbers, and then any `extra` members.
    pub fn lines(subject: &Subject, extra: &[String]) -> Vocabulary {
        let lines = Vocabulary::new("line", subject.stmts().map(|id| subject.line(id)).chain(extra.iter().cloned()));
        lines.also(|line| ["d", "d_", "l", "s"].map(|prefix| format!("{prefix}{line}")).into())
    }

    /// `x_1` may be written `x1` or `x.1`.
    pub fn variables(names: impl IntoIterator<Item = String>) -> Vocabulary {
        Vocabulary::new("variable", names).also(|name| ["", "."].map(|mark| name.replace('_', mark)).into())
    }

    pub fn expressions(subject: &Subject, exprs: &[Expr]) -> Vocabulary {
        let mut vocabulary = Vocabulary::new("expression", exprs.iter().map(|&expr| subject.expr(expr)));
        for (index, &expr) in exprs.iter().enumerate() {
            vocabulary.spellings.entry(squeezed(&subject.expr(mirrored(expr)))).or_insert(index);
        }
        vocabulary
    }

    pub fn single(read: fn(&str) -> Option<String>, format: &'static str) -> Vocabulary {
        Vocabulary { shape: Shape::Single(read, format), ..Vocabulary::new("value", []) }
    }

    pub fn edges(self) -> Vocabulary {
        Vocabulary { shape: Shape::Edges, ..self }
    }

    pub fn groups(self, prefix: Option<&'static str>) -> Vocabulary {
        Vocabulary { shape: Shape::Groups(prefix), ..self }
    }

    pub fn with_bits(self, bits: &[String]) -> Vocabulary {
        Vocabulary { bits: bits.to_vec(), ..self }
    }

    /// Leaves a member that no answer has out of the bit vector. Older sheets list it, and may give its digit first.
    pub fn without_first_bit(mut self) -> Vocabulary {
        self.bits.remove(0);
        Vocabulary { has_spare_bit: true, ..self }
    }

    /// Adds spellings for each member, where they name no other.
    pub fn also(mut self, spellings: impl Fn(&str) -> Vec<String>) -> Vocabulary {
        for (index, member) in self.members.iter().enumerate() {
            spellings(member)
                .into_iter()
                .for_each(|spelling| _ = self.spellings.entry(spelling.to_lowercase()).or_insert(index));
        }
        self
    }

    pub fn is_single(&self) -> bool {
        matches!(self.shape, Shape::Single(..))
    }

    /// Whether an answer takes lines of its own, with no label.
    pub fn takes_lines(&self) -> bool {
        matches!(self.shape, Shape::Edges | Shape::Groups(_))
    }

    pub fn choices(&self) -> &[String] {
        match self.shape {
            Shape::Set if self.bits.is_empty() => &self.members,
            Shape::Set => &self.bits,
            _ => &[],
        }
    }

    /// How to write an answer.
    pub fn format(&self) -> String {
        let like = match self.noun {
            "block" => "B1, B3",
            "line" => "2, 7",
            "expression" => "a + b, i * 4",
            _ => "a, x",
        };
        match self.shape {
            Shape::Set if self.bits.is_empty() => format!("Write a set as `{{{like}}}`, and the empty set as `{{}}`."),
            Shape::Set => format!(
                "Write a set as `{{{like}}}` and the empty set as `{{}}`, or as a bit vector over `{}`.",
                self.bits.join(", ")
            ),
            Shape::Edges => "Write one edge a line, as `B1 -> B2`.".into(),
            Shape::Groups(Some(prefix)) => {
                format!("Write one a line, with a name and its lines, as `{prefix}1 = 1-3`.")
            }
            Shape::Groups(None) => format!("Write one set a line, as `{{{like}}}`."),
            Shape::Single(_, format) => format.into(),
        }
    }

    /// The standard spelling of a group of members.
    pub fn group(&self, members: &Set) -> String {
        let members = self.sorted(members);
        let is_run = members.iter().tuple_windows().all(|(a, b)| self.index(a).map(|a| a + 1) == self.index(b));
        match (self.shape, &members[..]) {
            (Shape::Groups(Some(_)), [only]) => only.to_string(),
            (Shape::Groups(Some(_)), [first, .., last]) if is_run => format!("{first}-{last}"),
            _ => format!("{{{}}}", members.iter().join(", ")),
        }
    }

    pub fn sorted<'s>(&self, members: impl IntoIterator<Item = &'s String>) -> Vec<&'s String> {
        let place = |member: &str| match self.shape {
            Shape::Edges | Shape::Groups(_) => words(member).map(|word| self.index(word)).collect_vec(),
            _ => vec![self.members.iter().position(|other| other == member)],
        };
        members.into_iter().sorted_by_cached_key(|member| (place(member), member.as_str())).collect()
    }

    pub fn write(&self, set: &Set) -> String {
        let mut members = self.sorted(set).into_iter();
        match self.shape {
            Shape::Set => format!("{{{}}}", members.join(", ")),
            _ if set.is_empty() => "none".into(),
            Shape::Groups(Some(prefix)) => members.zip(1..).map(|(run, n)| format!("{prefix}{n} = {run}")).join("\n"),
            _ => members.join("\n"),
        }
    }

    /// Reads one line of an answer, or says what is wrong with it.
    pub fn read(&self, text: &str) -> Result<Set, String> {
        let text = text.trim().trim_end_matches([';', ',', '.']).trim_matches(['"', '\'', '`', ' ']);
        if EMPTY.iter().any(|empty| unbracketed(text).eq_ignore_ascii_case(empty)) {
            return Ok(Set::new());
        }
        match self.shape {
            Shape::Set => self.read_members(text).or_else(|error| self.read_bits(text).unwrap_or(Err(error))),
            Shape::Edges => self.read_edges(text),
            Shape::Groups(_) => Ok(named_groups(self, text)?.iter().map(|(_, group)| self.group(group)).collect()),
            Shape::Single(read, _) => {
                Ok(Set::from([read(text).ok_or_else(|| format!("cannot read {}", quoted(text)))?]))
            }
        }
    }

    fn index(&self, word: &str) -> Option<usize> {
        let find = |word: &str| self.spellings.get(word).or_else(|| self.spellings.get(&word.to_lowercase())).copied();
        find(word)
            .or_else(|| find(unbracketed(word).trim_matches(['"', '\'']).trim_start_matches('&').trim_end_matches('.')))
    }

    fn member(&self, word: &str) -> Result<usize, String> {
        self.index(word).ok_or_else(|| format!("{} is no {} of this program", quoted(word), self.noun))
    }

    fn read_members(&self, text: &str) -> Result<Set, String> {
        let text = squeezed(
            &unbracketed(text)
                .replace(" mod ", "%")
                .replace(" to ", "-")
                .replace(" and ", ",")
                .replace(['{', '}'], " "),
        );
        let mut depth = 0;
        let pieces = text.split(|c| {
            depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
            depth <= 0 && matches!(c, ',' | ';' | ' ')
        });
        let mut set = Set::new();
        for piece in pieces.filter(|piece| !piece.is_empty()) {
            let ends = piece
                .split_once("..")
                .or_else(|| piece.split_once('-'))
                .filter(|_| matches!(self.noun, "line" | "block"));
            let run = match ends.filter(|_| self.index(piece).is_none()) {
                Some((first, last)) => self.member(first)?..=self.member(last)?,
                None => self.member(piece).map(|index| index..=index)?,
            };
            if run.is_empty() {
                return Err(format!("{} runs backwards", quoted(piece)));
            }
            set.extend(self.members[run].iter().cloned());
        }
        Ok(set)
    }

    /// `None` if the text is no bit vector.
    fn read_bits(&self, text: &str) -> Option<Result<Set, String>> {
        let digits = unbracketed(text).replace([' ', '_', ','], "");
        if self.bits.is_empty() || !digits.bytes().all(|digit| matches!(digit, b'0' | b'1')) {
            return None;
        }
        let digits = digits
            .strip_prefix('0')
            .filter(|rest| self.has_spare_bit && rest.len() == self.bits.len())
            .unwrap_or(&digits);
        if digits.len() != self.bits.len() {
            let (wanted, given) = (self.bits.len(), digits.len());
            return Some(Err(format!("a bit vector here has {wanted} digits, and {} has {given}", quoted(text))));
        }
        Some(Ok(digits.match_indices('1').map(|(at, _)| self.bits[at].clone()).collect()))
    }

    /// `B1 -> B2`, `B1 -> B2, B3`, `B1 -> B2 -> B3`, or pairs such as `(B1, B2)`.
    fn read_edges(&self, text: &str) -> Result<Set, String> {
        if text.contains("<-") || text.contains('←') {
            return Err("an arrow points from left to right".into());
        }
        let arrowed = text.replace(" to ", ">").replace(['→', '⟶', '➔', '⇒', '-', ':', '='], ">");
        let stretches = arrowed.split('>').filter(|stretch| !stretch.trim().is_empty());
        let names = |stretch| {
            words(stretch).map(|word| Ok(self.members[self.member(word)?].as_str())).collect::<Result<Vec<_>, String>>()
        };
        let stretches: Vec<Vec<&str>> = stretches.map(names).try_collect()?;
        let unpaired = || format!("{} does not give both ends of each edge", quoted(text));
        if let [names] = &stretches[..] {
            return if names.len() % 2 == 0 {
                Ok(names.iter().tuples().map(|(a, b)| edge(a, b)).collect())
            } else {
                Err(unpaired())
            };
        }
        let mut edges = Set::new();
        for (nth, (before, after)) in stretches.iter().tuple_windows().enumerate() {
            let from = before.last().filter(|_| nth > 0 || before.len() == 1).ok_or_else(unpaired)?;
            // The last name before another arrow starts that edge, and ends this one only in a chain.
            let starts_next = nth + 2 < stretches.len() && after.len() > 1;
            edges.extend(after[..after.len() - usize::from(starts_next)].iter().map(|to| edge(from, to)));
        }
        Ok(edges)
    }
}

pub fn edge(from: &str, to: &str) -> String {
    format!("{from} -> {to}")
}

/// The groups on one line, each with the name that it was given.
pub fn named_groups(vocabulary: &Vocabulary, line: &str) -> Result<Vec<(Option<String>, Set)>, String> {
    let mut groups = Vec::new();
    for piece in line.split_inclusive(['}', ';']).map(|piece| piece.trim_matches([' ', ',', ';'])) {
        let (name, members) = match piece.split_once([':', '=']) {
            // `x = y = z` is a group, as `B2: {B2, B3}` is not.
            Some((name, members)) if vocabulary.noun != "variable" || members.contains('{') => (Some(name), members),
            _ => piece.split_once('{').map_or((None, piece), |(name, members)| (Some(name), members)),
        };
        let name = name.map(|name| words(name).join("")).filter(|name| !name.is_empty());
        let members = members.replace('=', ",").replace("lines", "").replace("line", "");
        let is_several = name.is_none() && !piece.contains('}') && members.contains('-') && members.contains(',');
        for members in members.split(|c| is_several && c == ',') {
            groups.push((name.clone(), vocabulary.read_members(members)?));
        }
    }
    groups.retain(|(_, members)| !members.is_empty());
    Ok(groups)
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Without the spaces round operators, so that those that are left part one member from the next.
fn squeezed(text: &str) -> String {
    let is_operator = |c: char| "+-*/%<>=!".contains(c);
    text.split_whitespace().fold(String::new(), |done, word| {
        let joins =
            done.is_empty() || done.ends_with(is_operator) || done.ends_with(['(', '[', ',']) || done.ends_with("..");
        let is_joined = word.starts_with(is_operator) || word.starts_with([')', ']', '[']) || word.starts_with("..");
        done + if joins || is_joined { "" } else { " " } + word
    })
}

/// Without one pair of brackets that encloses it all.
fn unbracketed(text: &str) -> &str {
    let inside = |(open, close): (char, char)| {
        let inner = text.trim().strip_prefix(open)?.strip_suffix(close)?;
        (inner.find(open) <= inner.find(close)).then_some(inner)
    };
    [('{', '}'), ('[', ']'), ('(', ')')].into_iter().find_map(inside).unwrap_or(text).trim()
}
