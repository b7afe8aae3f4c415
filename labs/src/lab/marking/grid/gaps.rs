//! Turns a table into gaps, each of which has one right answer that cannot be misspelt.

use itertools::Itertools;

use super::vocabulary::Shape;
use super::{Cell, Offer, Set, Table, edge};
use crate::lab::marking::gap::{Gap, Gaps, Manner};

/// Words that may be typed for a value of the lattice. A cell's own reader says which of them is right.
#[rustfmt::skip]
const WORDS: [&str; 13] = [
    "varies", "⊥", "bottom", "NAC", "not a constant", "not constant", "variable",
    "never", "⊤", "top", "undef", "undefined", "unreachable",
];

/// A cell, with what each known mistake puts in it.
struct Source<'c, 'a> {
    cell: &'c Cell<'a>,
    mistaken: Vec<&'c Set>,
}

pub(crate) fn of(table: &Table) -> Option<Gaps> {
    let mut gaps = Gaps { manner: Manner::Tick, gaps: Vec::new(), prompt: None, advice: Vec::new() };
    let (mut among, mut lines) = (None, None);
    for (_, offer) in table.grid.offers.iter().filter(|(question, _)| *question == table.id) {
        match offer {
            Offer::Among(choices) => among = Some(choices),
            Offer::Runs(choices) => lines = Some(choices),
            Offer::Prompt(prompt) => gaps.prompt = Some(prompt.clone()),
        }
    }

    let mistaken_tables = table.grid.mistaken_tables(|_| true).map(|(_, sets)| sets).collect_vec();
    for (index, cell) in table.cells() {
        let source = Source { cell, mistaken: mistaken_tables.iter().map(|sets| &sets[index]).collect() };
        let (manner, rows) = match (&cell.vocabulary.shape, among, lines) {
            (Shape::Single(..), Some(choices), _) => (Manner::Pick, vec![source.one_of(choices)]),
            (Shape::Single(..), _, Some(lines)) => (Manner::Pick, source.ends(lines)?),
            (Shape::Single(read, format), ..) => {
                gaps.advice.push((*format).into());
                (Manner::Type, vec![source.typed(read.as_ref())?])
            }
            (_, Some(choices), _) => (Manner::Tick, vec![source.subset(choices)?]),
            (Shape::Set, ..) => {
                let disputed = "A member on which textbooks disagree is not offered.";
                if !cell.optional.is_empty() {
                    gaps.advice.push(disputed.into());
                }
                (Manner::Tick, vec![source.subset(cell.vocabulary.choices())?])
            }
            (Shape::Edges, ..) => (Manner::Tick, source.successors()),
            (Shape::Groups(Some(_)), ..) => (Manner::Tick, vec![source.last_lines()]),
            (Shape::Groups(None), ..) => {
                let advice = "Each row names one member: give the others that go with it, if any.";
                gaps.advice.push(advice.into());
                (Manner::Tick, source.companions()?)
            }
        };
        gaps.manner = manner;
        gaps.gaps.extend(rows.into_iter().filter(|gap| manner == Manner::Type || !gap.choices.is_empty()));
    }
    gaps.advice.dedup();
    (!gaps.gaps.is_empty()).then_some(gaps)
}

impl Source<'_, '_> {
    fn label(&self) -> String {
        format!("`{}`", self.cell.label())
    }

    fn one_of(&self, choices: &[String]) -> Gap {
        let key = vec![self.cell.vocabulary.write(&self.cell.key)];
        Gap { label: self.label(), choices: choices.into(), key, ..Gap::default() }
    }

    fn ends(&self, lines: &[String]) -> Option<Vec<Gap>> {
        let (first, last) = self.cell.key.first()?.split_once('-')?;
        let end = |(verb, line): (&str, &str)| {
            let label = format!("{} {verb} at", self.label());
            Gap { label, choices: lines.into(), key: vec![line.into()], ..Gap::default() }
        };
        Some([("starts", first), ("ends", last)].map(end).into())
    }

    fn typed(&self, read: &dyn Fn(&str) -> Option<String>) -> Option<Gap> {
        let value = self.cell.key.first()?;
        let mut key = vec![value.clone()];
        match value.parse::<i64>() {
            Ok(..0) => key.push(value.replace('-', "−")),
            Ok(_) => key.push(format!("+{value}")),
            Err(_) => {
                key.extend(WORDS.iter().filter(|word| read(word).as_ref() == Some(value)).map(|&word| word.into()))
            }
        }
        Some(Gap { label: self.label(), key: key.into_iter().unique().collect(), ..Gap::default() })
    }

    /// `None` if the key has something that is not among the choices.
    fn subset(&self, choices: &[String]) -> Option<Gap> {
        let Cell { key, optional, .. } = self.cell;
        let choices = choices.iter().filter(|choice| !optional.contains(*choice)).cloned().collect_vec();
        let is_listed = key.difference(optional).all(|member| choices.contains(member));
        is_listed.then(|| self.ticks(self.label(), choices, |set, choice| set.contains(choice)))
    }

    /// A row for each block but Exit, which is the last. Nothing leads to Entry, which is the first.
    fn successors(&self) -> Vec<Gap> {
        let blocks = &self.cell.vocabulary.members;
        let row = |from: &String| {
            let undisputed = blocks[1..].iter().filter(|to| !self.cell.optional.contains(&edge(from, to)));
            self.ticks(format!("From `{from}` to"), undisputed.cloned().collect(), |edges, to| {
                edges.contains(&edge(from, to))
            })
        };
        blocks.iter().dropping_back(1).map(row).collect()
    }

    fn last_lines(&self) -> Gap {
        let ends_a_run = |runs: &Set, line: &str| runs.iter().any(|run| run.rsplit('-').next() == Some(line));
        self.ticks("Last lines".into(), self.cell.vocabulary.members.clone(), ends_a_run)
    }

    /// A row for each group, by a member that singles it out. Some members that only a mistake puts in a group have
    /// rows too, so that a row does not tell that there is one.
    fn companions(&self) -> Option<Vec<Gap>> {
        let vocabulary = &self.cell.vocabulary;
        let groups = |set: &Set| set.iter().map(|group| vocabulary.read_members(group).set).collect_vec();
        let smallest = |set: &Set, member: &String| {
            groups(set).into_iter().filter(|group| group.contains(member)).min_set_by_key(Set::len)
        };
        let key = &self.cell.key;
        let mut named = Vec::new();
        for group in groups(key) {
            let singles_it_out = |member: &&String| smallest(key, member) == [group.clone()];
            named.push(vocabulary.members.iter().rev().find(singles_it_out)?.clone());
        }
        let grouped_in_error = self.mistaken.iter().flat_map(|set| groups(set)).flatten().unique();
        let decoys = grouped_in_error.filter(|member| smallest(key, member).is_empty());
        // With them, at most a third of the rows are empty, or answering "none" throughout would pay.
        let alone = groups(key).iter().filter(|group| group.len() == 1).count();
        let decoys = decoys.take(((named.len() - alone) / 2).saturating_sub(alone)).collect_vec();

        let row = |member: &String| {
            let others = vocabulary.members.iter().filter(|&other| other != member).cloned().collect();
            let is_with = |set: &Set, other: &str| smallest(set, member).iter().any(|group| group.contains(other));
            self.ticks(format!("With `{member}`"), others, is_with)
        };
        Some(
            vocabulary
                .members
                .iter()
                .filter(|member| named.contains(member) || decoys.contains(member))
                .map(row)
                .collect(),
        )
    }

    /// `has` says whether someone with a given answer to the cell would tick a choice.
    fn ticks(&self, label: String, choices: Vec<String>, has: impl Fn(&Set, &str) -> bool) -> Gap {
        let ticked = |set: &Set| choices.iter().filter(|choice| has(set, choice)).cloned().collect_vec();
        let mistaken = self.mistaken.iter().map(|set| ticked(set)).unique().collect();
        Gap { label, key: ticked(&self.cell.key), mistaken, choices }
    }
}
