//! What a sheet puts in each cell of a grid.

use std::collections::BTreeMap;

use itertools::{Itertools, izip};

use super::formula::{Formula, Reader};
use super::headings::{Title, Written};
use super::labels::{Answer, Labels, terms};
use super::reading::Reading;
use super::rounds::Round;
use super::spelling::{sides, standard, without_bullet, words};
use super::{Cell, Grid, Set, Vocabulary, lists};
use crate::lab::marking::report::quoted;
use crate::lab::marking::sheet::Line;
use crate::lab::marking::{Feedback, Sheet};

pub(crate) struct Entries {
    /// One for each cell of the grid.
    pub cells: Vec<Entry>,
    /// About each line that is passed over, with its question.
    pub strays: Vec<(&'static str, Feedback)>,
    /// The working of the question that is iterated.
    pub rounds: Vec<Round>,
}

#[derive(Clone, Default)]
pub(crate) struct Entry {
    pub line: Option<usize>,
    /// `None` if it was left blank, and an error if it cannot be read.
    pub value: Option<Result<Set, String>>,
    /// Where a list has each member.
    pub members: BTreeMap<String, usize>,
    /// The lines of a list with something that cannot be read, and why not.
    pub faults: Vec<(usize, String)>,
}

impl Entry {
    pub(crate) fn set(&self) -> Option<&Set> {
        self.value.as_ref()?.as_ref().ok()
    }
}

pub(super) fn read(grid: &Grid, sheet: &Sheet) -> Entries {
    let mut entries =
        Entries { cells: vec![Entry::default(); grid.cells.len()], strays: Vec::new(), rounds: Vec::new() };
    let all = Labels::new(grid.cells.iter().enumerate());
    for question in grid.questions() {
        match grid.cells_of(question)[..] {
            [only] if grid.cells[only].is_itemised() => entries.read_list(only, &grid.cells[only], sheet),
            _ if grid.start_of(question).is_some() => entries.read_rounds(grid, question, &all, sheet),
            _ => entries.read_table(grid, question, &all, sheet.lines(question), &[]),
        }
        if grid.graph == Some(question) {
            entries.read_graph(grid, question, sheet);
        }
    }
    entries
}

/// The groups that answer a question, each with the name that it was given.
pub(crate) fn named_groups(vocabulary: &Vocabulary, sheet: &Sheet, question: &str) -> Vec<(Option<String>, Set)> {
    standardised(sheet.lines(question))
        .iter()
        .flat_map(|line| vocabulary.read(item(vocabulary, question, line)).groups)
        .collect()
}

fn standardised(lines: &[Line]) -> Vec<Line> {
    let fields = |line: &Line| line.fields.iter().map(|field| standard(field)).collect();
    lines.iter().map(|line| Line { text: standard(&line.text), fields: fields(line), ..line.clone() }).collect()
}

/// A line of a list, without its bullet or the list's own label.
fn item<'t>(vocabulary: &Vocabulary, column: &str, line: &'t Line) -> &'t str {
    let labelled = line.text.split_once(['=', ':']).filter(|(label, _)| terms(label) == terms(column));
    without_bullet(labelled.map_or(&*line.text, |(_, text)| text).trim(), vocabulary.takes_lines())
}

impl Entries {
    /// A question that is one set, which may run over several lines. What cannot be read spoils nothing else.
    fn read_list(&mut self, index: usize, cell: &Cell, sheet: &Sheet) {
        let (lines, entry) = (standardised(sheet.lines(cell.question)), &mut self.cells[index]);
        entry.line = lines.first().map(|line| line.number);
        let mut is_answered = false;
        let texts = lines.iter().map(|line| item(&cell.vocabulary, cell.column, line)).collect_vec();
        for (line, text, Reading { set, faults, .. }) in izip!(&lines, &texts, lists::read(&cell.vocabulary, &texts)) {
            let is_prose = set.is_empty()
                && (text.ends_with(':') || words(text).count() > 1)
                && text.chars().all(|c| c.is_alphabetic() || " ,.:'".contains(c));
            match faults.into_iter().next() {
                Some(_) if is_prose => {
                    let message = format!("{} is passed over. {}", quoted(text), cell.vocabulary.format());
                    self.strays.push((cell.question, Feedback::new(Some(line.number), message)));
                }
                Some(fault) => entry.faults.push((line.number, fault)),
                None => is_answered |= !text.is_empty(),
            }
            entry.members.extend(set.into_iter().map(|member| (member, line.number)));
        }
        if cell.vocabulary.merges {
            entry.members = lists::merged(&cell.vocabulary, &entry.members);
        }
        if is_answered || !entry.members.is_empty() {
            entry.value = Some(Ok(entry.members.keys().cloned().collect()));
        } else if let Some((line, fault)) = std::mem::take(&mut entry.faults).into_iter().next() {
            (entry.line, entry.value) = (Some(line), Some(Err(fault)));
        }
    }

    /// Where no table of neighbours was written, reads edges such as `a - b`, and puts each in the rows of both its ends.
    fn read_graph(&mut self, grid: &Grid, question: &'static str, sheet: &Sheet) {
        let (own, mut lines) = (grid.cells_of(question), standardised(sheet.lines(question)));
        lines.retain(|line| !line.text.ends_with(['=', ':']));
        // `a -> b` reads as a row too, but is taken for an edge.
        let is_row = |line: &Line| {
            line.text.contains(['=', ':', '|']) || line.text.find('{') > Some(0) || !line.fields.is_empty()
        };
        if lines.iter().any(is_row) && own.iter().any(|&cell| self.cells[cell].value.is_some()) {
            return;
        }
        let Some(&first) = own.first() else { return };
        let vocabulary = grid.cells[first].vocabulary.flat().edges();
        let (mut edges, mut strays) = (Vec::new(), Vec::new());
        for line in &lines {
            let text = without_bullet(&line.text, true).replace("<->", "-").replace('↔', "-");
            // Of `a b c d`, nobody can tell whether it is a row or two edges.
            let is_clear = text.contains(['-', '(', '{']) || words(&text).count() == 2;
            let Reading { set, faults, .. } = vocabulary.read(&text);
            if !is_clear || !faults.is_empty() {
                let message = format!("{} cannot all be read. Write each edge as `a - x`.", quoted(&line.text));
                strays.push((question, Feedback::new(Some(line.number), message)));
            }
            edges.extend(set.into_iter().filter(|_| is_clear).map(|edge| (edge, line.number)));
        }
        if edges.is_empty() {
            return;
        }
        self.strays.retain(|(other, _)| *other != question);
        self.strays.extend(strays);
        for cell in own {
            let (row, mut entry, mut set) = (&grid.cells[cell].row, Entry::default(), Set::new());
            for (edge, line) in &edges {
                if let Some((a, b)) = edge.split_once(" -> ").filter(|(a, b)| a == row || b == row) {
                    set.insert(if a == row { b } else { a }.into());
                    entry.line.get_or_insert(*line);
                }
            }
            self.cells[cell] = Entry { value: Some(Ok(set)), ..entry };
        }
    }

    /// A cell's answer is what is written outside the rounds, or else its last value in them.
    fn read_rounds(&mut self, grid: &Grid, question: &'static str, all: &Labels, sheet: &Sheet) {
        let own = grid.cells_of(question);
        let rows = own.iter().map(|&cell| grid.cells[cell].row.as_str()).collect_vec();
        let Written { rounds, answer } =
            sheet.section(question).map(|section| Written::of(section, &rows)).unwrap_or_default();
        let (unread, mut latest) = (self.cells.clone(), self.cells.clone());
        for (title, lines) in rounds.into_iter().chain([(Title::Answer, answer)]) {
            let strays = self.strays.len();
            self.read_table(grid, question, all, &lines, &latest);
            let cells = std::mem::replace(&mut self.cells, unread.clone());
            for (latest, entry) in latest.iter_mut().zip(&cells) {
                if entry.value.is_some() || latest.value.is_none() && entry.line.is_some() {
                    *latest = entry.clone();
                }
            }
            if title != Title::Answer {
                let is_unreadable = |&cell: &usize| matches!(cells[cell].value, Some(Err(_)));
                let is_all_read = self.strays.len() == strays && !own.iter().any(is_unreadable);
                self.rounds.push(Round { title, cells, is_all_read });
            }
        }
        self.cells = latest;
        if self.rounds.len() > 1 {
            self.fill_unchanged(grid, question);
        }
    }

    /// A round may leave out what it does not change, so a cell that never changes need not be written at all.
    fn fill_unchanged(&mut self, grid: &Grid, question: &str) {
        let Some(start) = grid.start_of(question) else { return };
        let never_changes = |&index: &usize| {
            let cell = &grid.cells[index];
            // Where the rest start full, books start the boundary at its own value.
            let is_boundary = !start.is_empty() && cell.rule.as_ref().is_none_or(|rule| rule.inputs.is_empty());
            is_boundary || cell.same(start, &cell.key)
        };
        let (unchanged, others): (Vec<usize>, Vec<usize>) =
            grid.cells_of(question).into_iter().partition(never_changes);
        // Headings alone earn nothing.
        let written = others.iter().filter(|&&cell| self.cells[cell].value.is_some()).count();
        if 2 * written <= others.len() {
            return;
        }
        for cell in unchanged {
            if self.cells[cell].value.is_none() {
                self.cells[cell].value = Some(Ok(grid.key(cell).clone()));
            }
        }
    }

    /// A formula may also refer to what a cell held in an `earlier` round.
    fn read_table(&mut self, grid: &Grid, question: &'static str, all: &Labels, lines: &[Line], earlier: &[Entry]) {
        let own = grid.cells_of(question);
        let labels = Labels::new(own.iter().map(|&index| (index, &grid.cells[index])));
        let mut waiting = Vec::new();
        for Answer { line, label, value } in labels.answers(&standardised(lines)) {
            let Some(index) = labels.find(&label) else {
                let (label, example) = (quoted(&label), grid.cells[own[0]].label());
                let message =
                    format!("{label} is not asked for, so it is passed over. Write each answer as `{example} = …`.");
                self.strays.push((question, Feedback::new(Some(line), message)));
                continue;
            };
            if value.trim().is_empty() {
                self.cells[index].line.get_or_insert(line);
                continue;
            }
            // `in[B2] = out[B2] = {a}` answers both.
            let twins = sides(&value).into_iter().rev().skip(1).filter_map(|side| labels.in_full(side)).collect();
            let vocabulary = &grid.cells[index].vocabulary;
            let formula = Reader { vocabulary, cell: &|label| all.in_full(label) }.read(&value);
            let formula = formula.unwrap_or_else(|| Formula::written(vocabulary.read(&value)));
            waiting.push(Waiting { line, index, twins, cells: formula.cells(), formula });
        }

        let is_rewritten =
            |cell: usize| waiting.iter().any(|it: &Waiting| it.index == cell || it.twins.contains(&cell));
        let kept = (0..earlier.len()).map(|cell| earlier[cell].set().filter(|_| !is_rewritten(cell))).collect_vec();

        // A formula can be worked out once its cells have been, so each turn settles at least one more cell.
        let mut twinned = Vec::new();
        for _ in 0..=own.len() {
            let held = |entries: &[Entry], cell: usize| entries[cell].set().or_else(|| *kept.get(cell)?).cloned();
            let is_ready = |it: &mut Waiting| it.cells.iter().all(|&cell| held(&self.cells, cell).is_some());
            for Waiting { line, index, twins, formula, .. } in waiting.extract_if(.., is_ready).collect_vec() {
                twinned.extend(twins.iter().map(|&twin| (twin, index)));
                self.fill(grid, index, line, formula.value(&|cell| held(&self.cells, cell).unwrap_or_default()));
            }
            for (twin, index) in twinned.drain(..).filter(|(twin, _)| waiting.iter().all(|it| it.index != *twin)) {
                if self.cells[twin].value.is_none() {
                    self.cells[twin] = self.cells[index].clone();
                }
            }
        }
        for Waiting { line, index, cells, formula, .. } in waiting {
            let known = |cell: usize| self.cells[cell].set().or_else(|| earlier.get(cell)?.set()).cloned();
            let value = match cells.into_iter().find(|&cell| known(cell).is_none()) {
                None => formula.value(&|cell| known(cell).unwrap_or_default()),
                Some(lacking) => {
                    Err(format!("it refers to `{}`, which has no value here", grid.cells[lacking].label()))
                }
            };
            self.fill(grid, index, line, value);
        }
    }

    fn fill(&mut self, grid: &Grid, index: usize, line: usize, value: Result<Set, String>) {
        let advice = match grid.start_of(grid.cells[index].question) {
            Some(_) => ". If these are rounds, head each with a line such as `Round 2`",
            None => "",
        };
        let entry = &mut self.cells[index];
        entry.value = Some(match (&entry.value, entry.line) {
            (Some(first), Some(other)) if *first != value => {
                Err(format!("it has another answer on line {other}{advice}"))
            }
            _ => value,
        });
        entry.line = Some(line);
    }
}

/// What a cell is said to hold, until the cells that it refers to have been read.
struct Waiting {
    line: usize,
    index: usize,
    /// The cells that are given the same answer, unless they have their own.
    twins: Vec<usize>,
    formula: Formula,
    cells: Vec<usize>,
}
