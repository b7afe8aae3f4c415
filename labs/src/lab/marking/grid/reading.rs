//! Reads what is written in one cell, or on one line of a list.

use itertools::Itertools;

use super::Set;
use super::spelling::{sides, split_outside, squeezed, unbracketed, without_asides, without_remarks, words};
use super::vocabulary::{Shape, Vocabulary, edge};
use crate::lab::marking::report::quoted;

const EMPTY: [&str; 16] = [
    "",
    "∅",
    "-",
    "{}",
    "phi",
    "none",
    "empty",
    "nothing",
    "nil",
    "null",
    "n/a",
    "empty set",
    "no",
    "not iv",
    "not an iv",
    "not an induction variable",
];

/// What is written on an edge or beside it, and names neither end.
const EDGE_LABELS: [&str; 16] = [
    "true",
    "false",
    "t",
    "f",
    "yes",
    "no",
    "then",
    "else",
    "taken",
    "jump",
    "fallthrough",
    "and",
    "or",
    "block",
    "succ",
    "none",
];

/// What could be read of a text.
#[derive(Default)]
pub(crate) struct Reading {
    pub set: Set,
    /// A clause on each piece that could not.
    pub faults: Vec<String>,
    /// In a list of groups, each with the name that it was given.
    pub groups: Vec<(Option<String>, Set)>,
}

impl Reading {
    fn fault(fault: String) -> Reading {
        Reading { faults: vec![fault], ..Reading::default() }
    }
}

impl Vocabulary {
    /// Reads an answer. Its working and its remarks are passed over, if it cannot be read with them.
    pub(crate) fn read(&self, text: &str) -> Reading {
        let text = (self.reword)(text);
        let mut best: Option<Reading> = None;
        for text in without_remarks(text.trim(), !self.is_single(), &|word| self.knows(word)) {
            let sides = if self.takes_lines() { Vec::new() } else { sides(&text) };
            for text in [Some(&text.as_str()), sides.last(), sides.first()].into_iter().flatten().dedup() {
                let reading = self.read_all(text);
                if reading.faults.is_empty() && !text.trim().is_empty() {
                    return reading;
                } else if best.as_ref().is_none_or(|best| (1..best.faults.len()).contains(&reading.faults.len())) {
                    best = Some(reading);
                }
            }
        }
        best.unwrap_or_default()
    }

    /// Whether the word is an answer by itself, or a part of one.
    pub(crate) fn knows(&self, word: &str) -> bool {
        let is_value = matches!(&self.shape, Shape::Single(read, _) if read(word).is_some());
        is_value || self.index(word).is_some() || self.ignores(word) || self.is_empty_set(word)
    }

    fn is_empty_set(&self, text: &str) -> bool {
        let inside = unbracketed(text);
        EMPTY.iter().any(|empty| inside.eq_ignore_ascii_case(empty)) && self.index(inside).is_none()
    }

    pub(super) fn read_all(&self, text: &str) -> Reading {
        let text = text.trim().trim_end_matches([';', ',', '.', ':']).trim_matches(['"', '\'', '`', ' ']);
        if self.is_empty_set(text) {
            return Reading::default();
        }
        match &self.shape {
            Shape::Set => {
                let members = self.read_members(text);
                if members.faults.is_empty() { members } else { self.read_bits(text).unwrap_or(members) }
            }
            Shape::Edges => self.read_edges(text),
            Shape::Groups(prefix) => self.read_groups(text, prefix.is_some()),
            Shape::Single(read, _) => match read(text) {
                Some(value) => Reading { set: Set::from([value]), ..Reading::default() },
                None => Reading::fault(format!("cannot read {}", quoted(text))),
            },
        }
    }

    fn member(&self, word: &str) -> Result<usize, String> {
        self.index(word).ok_or_else(|| format!("{} is not among this question's {}s", quoted(word), self.noun))
    }

    /// `a, b c`, and runs such as `4-7` or `B1, ..., B6`.
    pub(super) fn read_members(&self, text: &str) -> Reading {
        let spelt = unbracketed(text).replace(" mod ", "%").replace(" to ", "-").replace(" and ", ",");
        let spelt = squeezed(&spelt.replace(['{', '}', '∪', '∅'], " ")).replace(",..", "..").replace("..,", "..");
        let mut reading = Reading::default();
        for piece in split_outside(&spelt, &[',', ';', ' ']) {
            match self.read_run(piece) {
                _ if piece.is_empty() || self.ignores(piece) => {}
                Ok(members) => reading.set.extend(members.iter().cloned()),
                Err(fault) => reading.faults.push(fault),
            }
        }
        reading
    }

    fn read_run(&self, text: &str) -> Result<&[String], String> {
        let is_ordered = matches!(self.noun, "line" | "block") && self.index(text).is_none();
        let (first, last) =
            text.split_once("..").or(text.split_once('-')).filter(|_| is_ordered).unwrap_or((text, text));
        let run = self.member(first)?..=self.member(last)?;
        if run.is_empty() { Err(format!("{} runs backwards", quoted(text))) } else { Ok(&self.members[run]) }
    }

    /// `None` if the text is no bit vector.
    fn read_bits(&self, text: &str) -> Option<Reading> {
        let digits = unbracketed(text).replace([' ', '_', ','], "");
        if self.bits.is_empty() || !digits.bytes().all(|digit| matches!(digit, b'0' | b'1')) {
            return None;
        }
        let digits = digits
            .strip_prefix('0')
            .filter(|rest| self.has_spare_bit && rest.len() == self.bits.len())
            .unwrap_or(&digits);
        let (wanted, given) = (self.bits.len(), digits.len());
        if given != wanted {
            let fault = format!("a bit vector here has {wanted} digits, and {} has {given}", quoted(text));
            return Some(Reading::fault(fault));
        }
        let set = digits.match_indices('1').map(|(at, _)| self.bits[at].clone()).collect();
        Some(Reading { set, ..Reading::default() })
    }

    /// `B1 -> B2`, `B1 -> B2, B3`, `B1 -> B2 -> B3`, or pairs such as `(B1, B2)`.
    fn read_edges(&self, text: &str) -> Reading {
        if text.contains("<-") || text.contains('←') {
            return Reading::fault("an arrow points from left to right".into());
        }
        let is_label =
            |word: &str| self.index(word).is_none() && EDGE_LABELS.iter().any(|label| label.eq_ignore_ascii_case(word));
        // Beside an arrow, `(T)` or `(4)` is a remark even if some block has that name.
        let text = &if text.contains('>') && !text.starts_with(['(', '[']) {
            without_asides(text, &|_| true)
        } else {
            text.into()
        };
        let arrowed = text.replace(" to ", ">").replace(['-', ':', '='], ">");
        let stretches = arrowed.split('>').map(|stretch| words(stretch).filter(|word| !is_label(word)).collect_vec());
        let stretches = stretches.filter(|names| !names.is_empty()).collect_vec();
        let is_exit_alone = matches!(stretches.concat()[..], [only] if only.eq_ignore_ascii_case("exit"));
        let Some(pairs) = ends(&stretches).or(is_exit_alone.then(Vec::new)) else {
            return Reading::fault(format!("{} does not give both ends of each edge", quoted(text)));
        };
        let mut reading = Reading::default();
        for (from, to) in pairs {
            match (self.member(from), self.member(to)) {
                (Ok(from), Ok(to)) => _ = reading.set.insert(edge(&self.members[from], &self.members[to])),
                (Err(fault), _) | (_, Err(fault)) => reading.faults.push(fault),
            }
        }
        reading
    }

    /// `{a, b} {c, d}`, `x = y = z`, `B1 = 1-3` or `1-3, 4-6`.
    fn read_groups(&self, line: &str, are_runs: bool) -> Reading {
        let mut reading = Reading::default();
        let line = line.replace("lines ", "").replace("line ", "").replace("blocks ", "");
        for piece in line.split_inclusive(['}', ';']).map(|piece| piece.trim_matches([' ', ',', ';'])) {
            let (name, members) = self.name_and_members(piece, are_runs);
            let name = Some(words(name).join("")).filter(|name| !name.is_empty());
            let members = members.replace(['=', '≡'], ",");
            let is_several = name.is_none() && !piece.contains('}') && members.contains('-') && members.contains(',');
            for members in members.split(|c| is_several && c == ',') {
                let Reading { set, faults, .. } = self.read_members(members);
                reading.faults.extend(faults);
                if !set.is_empty() {
                    reading.set.insert(self.group(&set));
                    reading.groups.push((name.clone(), set));
                }
            }
        }
        reading
    }

    fn name_and_members<'t>(&self, group: &'t str, is_run: bool) -> (&'t str, &'t str) {
        if let Some(split) = group.split_once('{').or(group.split_once(':')) {
            return split;
        }
        // `x = y = z` is a group of three, and `B2 = B2, B3` is named after its header.
        let is_name = |name: &str| self.noun == "block" || is_run || !self.knows(name.trim());
        let spaced = group.split_once(' ').filter(|(name, _)| is_run && name.starts_with(char::is_alphabetic));
        group.split_once('=').filter(|(name, _)| is_name(name)).or(spaced).unwrap_or(("", group))
    }
}

/// The two ends of each edge, given the names that stand between the arrows.
fn ends<'t>(stretches: &[Vec<&'t str>]) -> Option<Vec<(&'t str, &'t str)>> {
    match stretches {
        [] => return None,
        [names] => return (names.len() % 2 == 0).then(|| names.iter().copied().tuples().collect()),
        _ => {}
    }
    let mut pairs = Vec::new();
    for (nth, (before, after)) in stretches.iter().tuple_windows().enumerate() {
        let &from = before.last().filter(|_| nth > 0 || before.len() == 1)?;
        // The last name before another arrow starts that edge, and ends this one only in a chain.
        let starts_next = nth + 2 < stretches.len() && after.len() > 1;
        pairs.extend(after[..after.len() - usize::from(starts_next)].iter().map(|&to| (from, to)));
    }
    Some(pairs)
}
