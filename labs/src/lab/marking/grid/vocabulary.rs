//! What a cell may hold, and how that is written. `reading` goes the other way.

use std::collections::BTreeMap;
use std::rc::Rc;

use do10_ir::Expr;
use itertools::Itertools;

use super::Set;
use super::spelling::{split_outside, squeezed, unbracketed, words};
use crate::lab::marking::Subject;
use crate::lab::marking::subject::mirrored;

#[derive(Clone)]
pub(crate) struct Vocabulary {
    pub(super) shape: Shape,
    /// "block", "variable"
    pub(super) noun: &'static str,
    /// In their natural order.
    pub(super) members: Vec<String>,
    /// The index of the member that each spelling names.
    spellings: BTreeMap<String, usize>,
    /// Names that are not asked for, but do no harm.
    ignored: Vec<String>,
    /// What the digits of a bit vector stand for, from the left.
    pub(super) bits: Vec<String>,
    /// Whether a vector may open with one more zero.
    pub(super) has_spare_bit: bool,
    /// Whether groups that overlap are one group, as those of equal values are.
    pub(super) merges: bool,
    /// Turns a notation of the question's own into plain members.
    pub(super) reword: fn(&str) -> String,
}

#[derive(Clone)]
pub(super) enum Shape {
    Set,
    /// A set of pairs of members.
    Edges,
    /// A set of sets of members. With a prefix they are written as named runs: `B1 = 1-3`.
    Groups(Option<&'static str>),
    /// One value, with the function that gives its standard spelling, and how to write it.
    Single(Rc<ReadValue>, &'static str),
}

type ReadValue = dyn Fn(&str) -> Option<String>;

impl Vocabulary {
    pub(crate) fn new(noun: &'static str, members: impl IntoIterator<Item = String>) -> Vocabulary {
        let members = members.into_iter().collect_vec();
        let exact = members.iter().enumerate().map(|(index, member)| (squeezed(member), index));
        let folded = exact.clone().map(|(spelling, index)| (spelling.to_lowercase(), index));
        let spellings = folded.chain(exact).collect();
        let (ignored, bits, has_spare_bit, merges) = Default::default();
        Vocabulary {
            shape: Shape::Set,
            noun,
            spellings,
            ignored,
            bits,
            has_spare_bit,
            merges,
            members,
            reword: str::to_owned,
        }
    }

    pub(crate) fn blocks(subject: &Subject) -> Vocabulary {
        Vocabulary::block_names(subject.cfg().nodes().map(|block| subject.block(block)))
    }

    /// Entry, the blocks and Exit. `B3` may be written `3`.
    pub(crate) fn block_names(names: impl IntoIterator<Item = String>) -> Vocabulary {
        let blocks = Vocabulary::new("block", names);
        blocks.also(|name| match name {
            "Entry" => vec!["start".into()],
            "Exit" => vec!["end".into()],
            _ => match name.trim_start_matches(char::is_alphabetic) {
                "" => Vec::new(),
                number => ["", "b", "bb", "b_", "block"].map(|prefix| format!("{prefix}{number}")).into(),
            },
        })
    }

    /// Statements by their numbers, and then any `extra` members.
    pub(crate) fn lines(subject: &Subject, extra: &[String]) -> Vocabulary {
        let lines =
            Vocabulary::new("line", subject.routine().shown().map(|id| subject.line(id)).chain(extra.iter().cloned()));
        lines.also(|line| {
            let number = line.strip_prefix('d').filter(|rest| rest.parse::<u32>().is_ok()).unwrap_or(line);
            ["", "d", "d_", "l", "line", "s"].map(|prefix| format!("{prefix}{number}")).into()
        })
    }

    /// `x_1` may be written `x1` or `x.1`.
    pub(crate) fn variables(names: impl IntoIterator<Item = String>) -> Vocabulary {
        Vocabulary::new("variable", names).also(|name| ["", "."].map(|mark| name.replace('_', mark)).into())
    }

    pub(crate) fn expressions(subject: &Subject, exprs: &[Expr]) -> Vocabulary {
        let mut vocabulary = Vocabulary::new("expression", exprs.iter().map(|&expr| subject.expr(expr)));
        for (index, &expr) in exprs.iter().enumerate() {
            vocabulary.spellings.entry(squeezed(&subject.expr(mirrored(expr)))).or_insert(index);
        }
        vocabulary
    }

    pub(crate) fn single(read: impl Fn(&str) -> Option<String> + 'static, format: &'static str) -> Vocabulary {
        Vocabulary { shape: Shape::Single(Rc::new(read), format), ..Vocabulary::new("value", []) }
    }

    pub(crate) fn number() -> Vocabulary {
        Vocabulary::single(|text| Some(text.parse::<i64>().ok()?.to_string()), "Write a whole number.")
    }

    /// A number that may be left as its working, `4 + 4*10`, where the arithmetic is not what is asked about.
    pub(crate) fn sum() -> Vocabulary {
        Vocabulary::single(|text| Some(total(text)?.to_string()), "Write a whole number.")
    }

    pub(crate) fn edges(self) -> Vocabulary {
        Vocabulary { shape: Shape::Edges, ..self }
    }

    pub(crate) fn groups(self, prefix: Option<&'static str>) -> Vocabulary {
        Vocabulary { shape: Shape::Groups(prefix), ..self }
    }

    pub(crate) fn merging(self) -> Vocabulary {
        Vocabulary { merges: true, ..self }
    }

    /// For reading one plain set of the same members.
    pub(super) fn flat(&self) -> Vocabulary {
        Vocabulary { shape: Shape::Set, ..self.clone() }
    }

    pub(crate) fn ignoring(self, names: impl IntoIterator<Item = String>) -> Vocabulary {
        Vocabulary { ignored: names.into_iter().collect(), ..self }
    }

    pub(crate) fn reworded(self, reword: fn(&str) -> String) -> Vocabulary {
        Vocabulary { reword, ..self }
    }

    pub(crate) fn with_bits(self, bits: &[String]) -> Vocabulary {
        Vocabulary { bits: bits.to_vec(), ..self }
    }

    /// Leaves a member that no answer has out of the bit vector. Older sheets list it, and may give its digit first.
    pub(crate) fn without_first_bit(mut self) -> Vocabulary {
        self.bits.remove(0);
        Vocabulary { has_spare_bit: true, ..self }
    }

    /// Adds spellings for each member, where they name no other.
    pub(crate) fn also(mut self, spellings: impl Fn(&str) -> Vec<String>) -> Vocabulary {
        for (index, member) in self.members.iter().enumerate() {
            for spelling in spellings(member) {
                self.spellings.entry(spelling.to_lowercase()).or_insert(index);
            }
        }
        self
    }

    pub(crate) fn is_single(&self) -> bool {
        matches!(self.shape, Shape::Single(..))
    }

    /// Whether an answer takes lines of its own, with no label.
    pub(crate) fn takes_lines(&self) -> bool {
        matches!(self.shape, Shape::Edges | Shape::Groups(_))
    }

    pub(crate) fn choices(&self) -> &[String] {
        match self.shape {
            Shape::Set if self.bits.is_empty() => &self.members,
            Shape::Set => &self.bits,
            _ => &[],
        }
    }

    /// How to write an answer.
    pub(crate) fn format(&self) -> String {
        let like = match self.noun {
            "block" => "B1, B3",
            "line" => "2, 7",
            "expression" => "a + b, i * 4",
            "routine" => "f, g",
            "loop" => "i, k",
            "transformation" => "T1, T3",
            _ => "a, x",
        };
        match self.shape {
            Shape::Set if self.bits.is_empty() => format!("Write a set as `{{{like}}}`, and the empty set as `{{}}`."),
            Shape::Set => format!(
                "Write a set as `{{{like}}}` and the empty set as `{{}}`, or as a bit vector over `{}`.",
                self.bits.join(", ")
            ),
            Shape::Edges if self.noun == "line" => "Write one edge a line, as `2 -> 7`.".into(),
            Shape::Edges => "Write one edge a line, as `B1 -> B2`.".into(),
            Shape::Groups(Some(prefix)) => {
                format!("Write one a line, with a name and its lines, as `{prefix}1 = 1-3`.")
            }
            Shape::Groups(None) => format!("Write one set a line, as `{{{like}}}`."),
            Shape::Single(_, format) => format.into(),
        }
    }

    /// The standard spelling of a group of members.
    pub(crate) fn group(&self, members: &Set) -> String {
        let members = self.sorted(members);
        let is_run = members.iter().tuple_windows().all(|(a, b)| self.index(a).map(|a| a + 1) == self.index(b));
        match (&self.shape, &members[..]) {
            (Shape::Groups(Some(_)), [only]) => only.to_string(),
            (Shape::Groups(Some(_)), [first, .., last]) if is_run => format!("{first}-{last}"),
            _ => format!("{{{}}}", members.iter().join(", ")),
        }
    }

    pub(crate) fn sorted<'s>(&self, members: impl IntoIterator<Item = &'s String>) -> Vec<&'s String> {
        let place = |member: &str| match self.shape {
            Shape::Edges | Shape::Groups(_) => words(member).map(|word| self.index(word)).collect_vec(),
            _ => vec![self.members.iter().position(|other| other == member)],
        };
        members.into_iter().sorted_by_cached_key(|member| (place(member), member.as_str())).collect()
    }

    pub(crate) fn write(&self, set: &Set) -> String {
        let mut members = self.sorted(set).into_iter();
        match self.shape {
            Shape::Set => format!("{{{}}}", members.join(", ")),
            _ if set.is_empty() => "none".into(),
            Shape::Groups(Some(prefix)) => members.zip(1..).map(|(run, n)| format!("{prefix}{n} = {run}")).join("\n"),
            _ => members.join("\n"),
        }
    }

    /// Whether a set has every member that the program itself has.
    pub(super) fn is_everything(&self, set: &Set) -> bool {
        self.members.iter().all(|member| set.contains(member) || member == "Entry" || member == "Exit")
    }

    pub(super) fn ignores(&self, word: &str) -> bool {
        self.index(word).is_none() && self.ignored.iter().any(|name| name.eq_ignore_ascii_case(word))
    }

    /// The member that a word spells.
    pub(super) fn index(&self, word: &str) -> Option<usize> {
        let find = |word: &str| self.spellings.get(word).or_else(|| self.spellings.get(&word.to_lowercase())).copied();
        find(word)
            .or_else(|| find(unbracketed(word).trim_matches(['"', '\'']).trim_start_matches('&').trim_end_matches('.')))
    }
}

fn total(text: &str) -> Option<i64> {
    // This also limits how deep the brackets go.
    const LONGEST: usize = 200;
    let text = Some(unbracketed(text)).filter(|text| text.len() <= LONGEST)?;
    let (terms, factors) = (split_outside(text, &['+']), split_outside(text, &['*', 'x']));
    match text.parse() {
        Ok(number) => Some(number),
        _ if terms.len() > 1 => terms.into_iter().try_fold(0, |sum, term| total(term)?.checked_add(sum)),
        _ if factors.len() > 1 => factors.into_iter().try_fold(1, |product, it| total(it)?.checked_mul(product)),
        _ => None,
    }
}

pub(crate) fn edge(from: &str, to: &str) -> String {
    format!("{from} -> {to}")
}
