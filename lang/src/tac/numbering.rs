//! Gives every statement a number, and finds what each label or number in the text names.

use do10_ir::{Number, NumberKind};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::outline::Unit;
use super::syntax::{Action, Key, Mark, Statement};
use super::{Outcome, each_one};
use crate::{Diagnostic, suggest};

pub(crate) struct Numbering {
    /// One for each statement of the text.
    pub numbers: Vec<Number>,
    pub end: Number,
    /// The index of the statement that a key names. The end comes after the last.
    places: FxHashMap<Key, usize>,
    letters_used: FxHashMap<u32, u32>,
}

impl Numbering {
    pub(super) fn new(unit: &Unit) -> Result<Numbering, Vec<Diagnostic>> {
        let (numbers, end, places, letters_used) = Default::default();
        let mut numbering = Numbering { numbers, end, places, letters_used };
        let marks = || unit.statements.iter().map(|statement| &statement.marks).chain([&unit.end]);
        let indexed = marks().enumerate().flat_map(|(index, marks)| marks.iter().map(move |mark| (index, mark)));
        each_one(indexed, |(index, mark)| {
            if let Key::Number(number) = mark.key {
                let used = numbering.letters_used.entry(number.line).or_default();
                *used = number.letters.max(*used);
            }
            let Some(first) = numbering.places.insert(mark.key.clone(), index) else { return Ok(()) };
            let error = Diagnostic::error(mark.span, format!("`{}` marks two places", mark.key)).label("again here");
            match marks().nth(first).into_iter().flatten().find(|first| first.key == mark.key) {
                Some(first) => Err(error.also(first.span, "first here")),
                None => Err(error),
            }
        })?;
        numbering.number(unit);
        numbering.name_definitions(unit);
        Ok(numbering)
    }

    fn number(&mut self, unit: &Unit) {
        let count = unit.statements.len();
        let any_stated = !self.letters_used.is_empty();
        let stated: Vec<Option<Number>> = match labels_as_numbers(&unit.statements) {
            Some(numbers) if !any_stated => numbers,
            _ => unit.statements.iter().map(|statement| last_number(&statement.marks)).collect(),
        };
        // Among numbered lines, an unnumbered one must not take a number that the text means for something else.
        let mut taken: FxHashSet<u32> = stated.iter().flatten().map(|number| number.line).collect();
        if any_stated {
            let targets = unit.statements.iter().flat_map(|statement| &statement.targets);
            taken.extend(targets.filter_map(|mark| last_number(std::slice::from_ref(mark))).map(|number| number.line));
            taken.extend(self.letters_used.keys());
        }
        let mut line = 0;
        for (index, stated) in stated.into_iter().enumerate() {
            if unit.statements[index].is_hidden() {
                self.numbers.push(Number::hidden(line));
                continue;
            }
            let number = match stated {
                Some(number) => number,
                None if taken.insert(line + 1) => (line + 1).into(),
                None => self.after(line),
            };
            line = number.line;
            self.numbers.push(number);
            if !any_stated {
                self.places.insert(Key::Number(number), index);
            }
        }
        let highest = self.numbers.iter().map(|number| number.line).max().unwrap_or(0);
        for past in [line + 1, highest + 1] {
            self.places.entry(Key::Number(past.into())).or_insert(count);
        }
        self.end = last_number(&unit.end).unwrap_or_default();
    }

    /// A definition marked `d4:` is shown so, whatever else jumps may call it.
    fn name_definitions(&mut self, unit: &Unit) {
        for (statement, number) in unit.statements.iter().zip(&mut self.numbers) {
            let is_own = |mark: &&Mark| mark.label().is_some_and(|label| !unit.blocks.contains(label));
            if let Some(name) = statement.marks.iter().filter(is_own).find_map(Mark::definition)
                && !statement.is_hidden()
            {
                *number = name;
            }
        }
    }

    /// A new number for a statement that goes in below this line.
    pub(crate) fn after(&mut self, line: u32) -> Number {
        let used = self.letters_used.entry(line).or_default();
        *used += 1;
        Number::lettered(line, *used)
    }

    pub(crate) fn place(&self, key: &Key) -> Option<usize> {
        self.places.get(key).copied()
    }

    fn labels(&self) -> impl Iterator<Item = &SmolStr> {
        self.places.keys().filter_map(|key| if let Key::Label(label) = key { Some(label) } else { None })
    }

    /// The warning for a jump to a label that lies outside an excerpt, unless that looks like a slip for one inside.
    /// Labels such as `label3` and `label4` are meant to differ.
    pub(crate) fn leaves_excerpt(&self, mark: &Mark) -> Option<Diagnostic> {
        let label = mark.label()?;
        let stem = |label: &str| label.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let is_numbered = stem(label) != *label;
        let others = self.labels().filter(|other| !is_numbered || stem(other) != stem(label));
        if suggest(label, others).is_some() {
            return None;
        }
        let warning =
            Diagnostic::warning(mark.span, format!("there is no label `{label}`, so this jump leaves the code"));
        Some(warning.help(format!("if that is meant, put `{label}:` on a last line of its own")))
    }

    /// Where a jump goes.
    pub(crate) fn target(&self, mark: &Mark) -> Outcome<usize> {
        match (self.place(&mark.key), &mark.key) {
            (Some(index), _) => Ok(index),
            (None, Key::Label(label)) if ["exit", "end"].contains(&&*label.to_lowercase()) => Ok(self.numbers.len()),
            (None, Key::Label(label)) => Err(Diagnostic::error(mark.span, format!("there is no label `{label}`"))
                .help(format!("put `{label}:` before a statement, or on a last line of its own"))
                .did_you_mean(label, self.labels())),
            (None, Key::Number(number)) => {
                let past = self.numbers.last().map_or(1, |last| last.line + 1);
                Err(Diagnostic::error(mark.span, format!("there is no line {number}"))
                    .help(format!("a jump names a statement, or {past} to go past the end")))
            }
        }
    }
}

fn last_number(marks: &[Mark]) -> Option<Number> {
    marks.iter().rev().find_map(|mark| if let Key::Number(number) = mark.key { Some(number) } else { None })
}

/// `L1:`, `L2:`, … on every statement, or `d1:`, `d2:`, … on every assignment, are line numbers.
fn labels_as_numbers(statements: &[Statement]) -> Option<Vec<Option<Number>>> {
    ['L', 'd'].into_iter().find_map(|prefix| {
        let number = |mark: &Mark| match &mark.key {
            Key::Label(label) => {
                let is_plain = |number: &Number| number.letters == 0 && number.kind == NumberKind::Plain;
                label.strip_prefix(prefix)?.parse().ok().filter(is_plain)
            }
            Key::Number(_) => None,
        };
        let numbered = |statement: &Statement| match statement.marks.iter().find_map(number) {
            _ if statement.is_hidden() => Some(None),
            None if prefix == 'L' || matches!(statement.action, Action::Assign) => None,
            found => Some(found),
        };
        let numbers: Vec<_> = statements.iter().map(numbered).collect::<Option<_>>()?;
        numbers.iter().flatten().is_sorted_by(|a, b| a < b).then_some(numbers)
    })
}
