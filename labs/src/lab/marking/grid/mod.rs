//! Questions whose answer is a table of sets or values.
//!
//! A lab builds a [`Grid`] from the analyses. Each [`Cell`] has its key, a way to explain any member, and perhaps the
//! rule that derives it from other cells.
//!
//! | Step | Files |
//! |---|---|
//! | Find each cell's text | `labels`, `entries` |
//! | Read it | `spelling`, `reading`, `formula`, `lists`, and the cell's `vocabulary` |
//! | Mark it, charging each slip once | `marking`, `repeats`, and `nearness` for a list |
//! | Explain the marks | `naming`, `comments` |
//! | Check the working of a table that is found by iteration | `headings`, `rounds` |
//! | Ask it in a learning system | `gaps` |

mod comments;
mod entries;
mod formula;
pub(crate) mod gaps;
mod headings;
mod labels;
mod lists;
mod marking;
mod naming;
mod nearness;
mod reading;
pub(crate) mod repeats;
mod rounds;
mod scheme;
pub(crate) mod spelling;
mod vocabulary;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;

pub(crate) use entries::named_groups;
pub(crate) use vocabulary::{Vocabulary, edge};

use super::quiz::{Blank, Quiz};
use super::report::Merit;
use super::{Misconception, Set, Sheet};

/// A cell's set holds members in their standard spelling. A single value is a set of one.
#[derive(Default)]
pub(crate) struct Grid<'a> {
    cells: Vec<Cell<'a>>,
    /// The cells that each mistaken rule changes. The rest follow by their own rules.
    mistakes: Vec<(Misconception, BTreeMap<usize, Set>)>,
    details: Vec<(&'static str, String)>,
    offers: Vec<(&'static str, Offer)>,
    /// The question whose cells are found by going round their rules, and what each starts as.
    iteration: Option<(&'static str, Set)>,
    /// The question whose rows are the neighbours in a graph.
    graph: Option<&'static str>,
}

/// What a learning system's quiz needs to know of a question, that its cells do not say.
pub(crate) enum Offer {
    /// The edges that a set is chosen from, or the formulas that a value is.
    Among(Vec<String>),
    /// Each value is a run, `3-9`, of these lines.
    Runs(Vec<String>),
    /// What to ask, where the sheet lets the student name things.
    Prompt(String),
}

pub(crate) struct Cell<'a> {
    question: &'static str,
    column: &'static str,
    /// Empty in a question that is a single set.
    row: String,
    vocabulary: Rc<Vocabulary>,
    key: Set,
    /// Members that textbooks disagree about, and that are right whether in or out.
    optional: Set,
    /// A list that can be written without reading the program, and how to describe it.
    guess: Option<(Set, &'static str)>,
    rule: Option<Rule<'a>>,
    why: Why<'a>,
}

/// Given a member and whether it belongs, a clause that says why.
type Why<'a> = Box<dyn Fn(&str, bool) -> String + 'a>;

struct Rule<'a> {
    inputs: Vec<usize>,
    derive: Derive<'a>,
}

type Derive<'a> = Box<dyn Fn(&[&Set]) -> Set + 'a>;

/// What the cells of a column share.
pub(crate) struct Column {
    question: &'static str,
    name: &'static str,
    vocabulary: Rc<Vocabulary>,
}

/// One question's share of a grid.
pub(crate) struct Table<'a> {
    grid: Grid<'a>,
    id: &'static str,
    own: Vec<usize>,
}

impl Column {
    pub(crate) fn new(question: &'static str, name: &'static str, vocabulary: impl Into<Rc<Vocabulary>>) -> Column {
        Column { question, name, vocabulary: vocabulary.into() }
    }
}

impl<'a> Grid<'a> {
    /// Adds a cell, and gives its index. A question's cells come together, after those that they build on.
    pub(crate) fn add(
        &mut self,
        column: &Column,
        row: impl Into<String>,
        key: Set,
        why: impl Fn(&str, bool) -> String + 'a,
    ) -> usize {
        self.cells.push(Cell {
            question: column.question,
            column: column.name,
            row: row.into(),
            vocabulary: column.vocabulary.clone(),
            key,
            optional: Set::new(),
            guess: None,
            rule: None,
            why: Box::new(why),
        });
        self.cells.len() - 1
    }

    /// Says how a cell follows from others.
    pub(crate) fn rule(&mut self, cell: usize, inputs: Vec<usize>, derive: impl Fn(&[&Set]) -> Set + 'a) {
        self.cells[cell].rule = Some(Rule { inputs, derive: Box::new(derive) });
    }

    pub(crate) fn allow(&mut self, cell: usize, optional: Set) {
        self.cells[cell].optional = optional;
    }

    /// Names a list that must earn nothing, however much of the key it happens to have.
    pub(crate) fn distrust(&mut self, cell: usize, guess: Set, words: &'static str) {
        self.cells[cell].guess = Some((guess, words));
    }

    /// Lets a table of neighbours be given as a list of edges.
    pub(crate) fn accept_edges(&mut self, question: &'static str) {
        self.graph = Some(question);
    }

    pub(crate) fn mistake(&mut self, misconception: Misconception, cells: impl IntoIterator<Item = (usize, Set)>) {
        self.mistakes.push((misconception, cells.into_iter().collect()));
    }

    /// Adds to a question's prompt.
    pub(crate) fn detail(&mut self, question: &'static str, text: String) {
        self.details.push((question, text));
    }

    pub(crate) fn offer(&mut self, question: &'static str, offer: Offer) {
        self.offers.push((question, offer));
    }

    /// Lets the answer to a question be given round by round.
    pub(crate) fn iterate(&mut self, question: &'static str, start: Set) {
        self.iteration = Some((question, start));
    }

    fn start_of(&self, question: &str) -> Option<&Set> {
        self.iteration.as_ref().filter(|(iterated, _)| *iterated == question).map(|(_, start)| start)
    }

    pub(crate) fn key(&self, cell: usize) -> &Set {
        &self.cells[cell].key
    }

    /// Whether the question has something to find here.
    pub(crate) fn asks(&self, question: &str) -> bool {
        self.cells.iter().any(|cell| cell.question == question && !cell.key.is_empty())
    }

    pub(crate) fn question(self, id: &'static str) -> Table<'a> {
        Table { own: self.cells_of(id), grid: self, id }
    }

    fn questions(&self) -> impl Iterator<Item = &'static str> {
        self.cells.iter().map(|cell| cell.question).dedup()
    }

    fn cells_of(&self, question: &str) -> Vec<usize> {
        self.cells.iter().positions(|cell| cell.question == question).collect()
    }

    fn keys(&self) -> Vec<Set> {
        self.cells.iter().map(|cell| cell.key.clone()).collect()
    }

    /// The whole table under each mistaken rule.
    fn mistaken_tables(
        &self,
        wanted: impl Fn(Misconception) -> bool,
    ) -> impl Iterator<Item = (Misconception, Vec<Set>)> {
        self.mistakes.iter().filter(move |(misconception, _)| wanted(*misconception)).map(|(misconception, changed)| {
            let mut table = self.keys();
            for (&cell, set) in changed {
                table[cell] = set.clone();
            }
            let first = changed.keys().next().map_or(table.len(), |&first| first);
            for cell in (first..table.len()).filter(|cell| !changed.contains_key(cell)) {
                if let Some(set) = self.cells[cell].derived(&table) {
                    table[cell] = set;
                }
            }
            (*misconception, table)
        })
    }

    /// The cells whose rule does not give their key, which would be a fault in the lab.
    #[cfg(test)]
    pub(crate) fn inconsistent(&self) -> Vec<String> {
        let keys = self.keys();
        let is_faulty = |cell: &&Cell| cell.derived(&keys).is_some_and(|set| !cell.same(&set, &cell.key));
        self.cells.iter().filter(is_faulty).map(Cell::label).collect()
    }
}

impl Cell<'_> {
    fn label(&self) -> String {
        if self.row.is_empty() { self.column.into() } else { format!("{}[{}]", self.column, self.row) }
    }

    /// Whether it is a set that is a whole question, and so is marked member by member.
    fn is_itemised(&self) -> bool {
        self.row.is_empty() && !self.vocabulary.is_single()
    }

    fn same(&self, a: &Set, b: &Set) -> bool {
        self.differences(a, b).next().is_none()
    }

    fn differences<'s>(&'s self, a: &'s Set, b: &'s Set) -> impl Iterator<Item = &'s String> {
        a.symmetric_difference(b).filter(|member| !self.optional.contains(*member))
    }

    fn derived(&self, table: &[Set]) -> Option<Set> {
        let Rule { inputs, derive } = self.rule.as_ref()?;
        Some(derive(&inputs.iter().map(|&input| &table[input]).collect_vec()))
    }

    /// A line, or several, of an answer sheet.
    fn written(&self, set: Option<&Set>) -> String {
        match set {
            _ if self.vocabulary.takes_lines() => set.map_or("\n".into(), |set| self.vocabulary.write(set) + "\n"),
            Some(set) => format!("{} = {}\n", self.label(), self.vocabulary.write(set)),
            None => format!("{} = \n", self.label()),
        }
    }

    /// A sentence on why a member is in the key, or is not.
    fn explain(&self, member: &str) -> String {
        let (label, belongs) = (self.label(), self.key.contains(member));
        if self.vocabulary.is_single() {
            return format!("`{label}` is `{}`: {}.", self.vocabulary.write(&self.key), (self.why)(member, belongs));
        }
        format!("`{member}` is {}in `{label}`: {}.", if belongs { "" } else { "not " }, (self.why)(member, belongs))
    }
}

impl Table<'_> {
    fn cells(&self) -> impl Iterator<Item = (usize, &Cell<'_>)> {
        self.own.iter().map(|&index| (index, &self.grid.cells[index]))
    }
}

impl Quiz for Table<'_> {
    fn detail(&self) -> String {
        self.grid.details.iter().filter(|(question, _)| *question == self.id).map(|(_, text)| text).join(" ")
    }

    fn format(&self) -> String {
        self.cells().map(|(_, cell)| cell.vocabulary.format()).unique().join(" ")
    }

    fn invitation(&self) -> Option<&'static str> {
        self.grid.start_of(self.id).map(|_| rounds::TOLD)
    }

    fn blank(&self) -> String {
        self.cells().map(|(_, cell)| cell.written(None)).collect()
    }

    fn key(&self) -> String {
        self.cells().map(|(_, cell)| cell.written(Some(&cell.key))).collect()
    }

    fn mistaken(&self, misconception: Misconception) -> Option<String> {
        let is_wrong = |table: &[Set]| self.cells().any(|(index, cell)| !cell.same(&table[index], &cell.key));
        let (_, table) =
            self.grid.mistaken_tables(|other| other == misconception).find(|(_, table)| is_wrong(table))?;
        Some(self.cells().map(|(index, cell)| cell.written(Some(&table[index]))).collect())
    }

    /// The members that the most mistakes get wrong teach most, so they come first. No reason is given twice.
    fn working(&self) -> Vec<String> {
        let (mut sentences, mut reasons) = (Vec::new(), Set::new());
        for (index, cell) in self.cells() {
            let mistaken = self.grid.mistakes.iter().filter_map(|(_, cells)| cells.get(&index));
            let tricky = mistaken.flat_map(|set| cell.differences(set, &cell.key)).collect_vec();
            let traps = |member: &String| tricky.iter().filter(|other| **other == member).count();
            let mut members =
                cell.vocabulary.sorted(tricky.iter().copied().chain(cell.key.difference(&cell.optional)).unique());
            members.sort_by_key(|member| Reverse(traps(member)));
            let fresh =
                members.into_iter().filter(|member| reasons.insert((cell.why)(member, cell.key.contains(*member))));
            let most = if cell.is_itemised() { 12 } else { 1 };
            sentences.extend(fresh.take(most).map(|member| (traps(member), cell.explain(member))));
        }
        sentences.sort_by_key(|&(traps, _)| Reverse(traps.min(2)));
        sentences.into_iter().map(|(_, sentence)| sentence).collect()
    }

    fn giveaway(&self, sheet: &Sheet) -> Option<String> {
        let entries = entries::read(&self.grid, sheet).cells;
        self.cells().find_map(|(index, cell)| {
            let given = entries[index].set().cloned().unwrap_or_default();
            let member = *cell.vocabulary.sorted(cell.differences(&given, &cell.key)).first()?;
            if cell.is_itemised() || cell.vocabulary.is_single() {
                return Some(cell.explain(member));
            }
            Some(format!("`{}` is `{}`. {}", cell.label(), cell.vocabulary.write(&cell.key), cell.explain(member)))
        })
    }

    fn blanks(&self) -> Vec<Blank> {
        let blank = |cell: &Cell| {
            let (vocabulary, is_set) = (&cell.vocabulary, !cell.vocabulary.is_single());
            let members = vocabulary.sorted(cell.key.difference(&cell.optional)).into_iter().cloned();
            let key = if is_set { members.collect() } else { vec![vocabulary.write(&cell.key)] };
            Blank { label: cell.label(), key }
        };
        self.cells().map(|(_, cell)| blank(cell)).collect()
    }

    fn work(&self) -> usize {
        self.cells().map(|(_, cell)| 1 + cell.key.difference(&cell.optional).count()).sum()
    }

    fn mark(&self, sheet: &Sheet) -> Merit {
        marking::mark(self, sheet)
    }
}
