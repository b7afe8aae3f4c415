//! Marks a table so that each slip is charged once.
//!
//! A wrong cell is forgiven if it is what its rule gives from the student's own cells, and can be traced back to one
//! that was charged. A table with many unrelated slips is forgiven nothing, or filling it with anything would pay.

use do10_render::counted;
use itertools::Itertools;

use super::entries::{self, Entry};
use super::{Cell, Grid, Set, Table};
use crate::lab::report::Merit;
use crate::lab::{Feedback, Misconception, Sheet};

/// More messages than this about one question would bury the first.
const MOST_SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Blank,
    Unreadable,
    Right,
    Slip,
    /// Wrong, but only because of a slip elsewhere.
    Follows,
}

/// One question's answer, judged.
struct Judged<'g, 'a> {
    rows: Vec<Row<'g, 'a>>,
    strays: Vec<Feedback>,
    /// Each with the first row that it explains.
    named: Vec<(Misconception, usize)>,
    is_uniform: bool,
}

struct Row<'g, 'a> {
    index: usize,
    cell: &'g Cell<'a>,
    entry: Entry,
    /// What the cell's rule gives from the student's other answers.
    derived: Option<Set>,
    standing: Standing,
}

pub fn mark(table: &Table, sheet: &Sheet) -> Merit {
    let grid = &table.grid;
    // The key, overlaid with the student's own answers to the questions so far.
    let mut believed = grid.keys();
    for earlier in grid.cells.iter().map(|cell| cell.question).dedup().take_while(|&question| question != table.id) {
        judge(grid, earlier, sheet, &mut believed);
    }
    let judged = judge(grid, table.id, sheet, &mut believed);
    let heading = sheet.section(table.id).map(|section| section.heading);
    if judged.count(Standing::Blank) == judged.rows.len() && judged.strays.is_empty() {
        return Merit::unattempted(heading, "Not answered yet.");
    }
    if judged.is_uniform {
        let uniform = Feedback::new(heading, "Every row has the same answer, which earns nothing.");
        return Merit::nothing(judged.namings().chain([uniform]).collect());
    }
    Merit { share: judged.share(), attempted: true, feedback: judged.feedback(heading) }
}

fn judge<'g, 'a>(grid: &'g Grid<'a>, question: &str, sheet: &Sheet, believed: &mut Vec<Set>) -> Judged<'g, 'a> {
    let own = grid.cells_of(question);
    let entries = entries::read(grid, &own, sheet.lines(question));
    let mut table = believed.clone();
    own.iter()
        .zip(&entries.cells)
        .for_each(|(&index, entry)| entry.set().into_iter().for_each(|set| table[index] = set.clone()));

    let rows = own.iter().zip(entries.cells).map(|(&index, entry)| {
        let cell = &grid.cells[index];
        let derived = entry.set().filter(|given| !cell.same(given, &cell.key)).and_then(|_| cell.derived(&table));
        let standing = match &entry.value {
            None => Standing::Blank,
            Some(Err(_)) => Standing::Unreadable,
            Some(Ok(given)) if cell.same(given, &cell.key) => Standing::Right,
            Some(Ok(given)) if derived.as_ref().is_some_and(|derived| cell.same(given, derived)) => Standing::Follows,
            Some(Ok(_)) => Standing::Slip,
        };
        Row { index, cell, entry, derived, standing }
    });
    let mut judged = Judged { rows: rows.collect(), strays: entries.strays, named: Vec::new(), is_uniform: false };
    judged.is_uniform = judged.rows.len() > 2
        && judged.rows.iter().map(|row| row.entry.set()).all_equal_value().is_ok_and(|set| set.is_some())
        && judged.count(Standing::Right) < judged.rows.len();
    judged.charge_circles(grid, &table);
    judged.name_mistakes(grid);
    if judged.shows_work() {
        *believed = table;
    } else {
        judged
            .rows
            .iter_mut()
            .filter(|row| row.standing == Standing::Follows)
            .for_each(|row| row.standing = Standing::Slip);
    }
    judged
}

impl Judged<'_, '_> {
    fn count(&self, standing: Standing) -> usize {
        self.rows.iter().filter(|row| row.standing == standing).count()
    }

    /// Round a loop, wrong cells can each follow from the next with no slip behind any. The first of them is charged.
    fn charge_circles(&mut self, grid: &Grid, table: &[Set]) {
        let mut traced = grid.cells.iter().zip(table).map(|(cell, set)| !cell.same(set, &cell.key)).collect_vec();
        let mut open = self.rows.iter_mut().filter(|row| row.standing == Standing::Follows).collect_vec();
        open.iter().for_each(|row| traced[row.index] = false);
        while !open.is_empty() {
            let has_cause =
                |row: &&mut Row| row.cell.rule.iter().flat_map(|rule| &rule.inputs).any(|&input| traced[input]);
            let caused = open.iter().position(has_cause);
            let row = open.remove(caused.unwrap_or(0));
            traced[row.index] = true;
            if caused.is_none() {
                row.standing = Standing::Slip;
            }
        }
    }

    /// Names a mistaken rule if the student has what it gives wherever that differs from the key.
    fn name_mistakes(&mut self, grid: &Grid) {
        if self.count(Standing::Slip) == 0 {
            return;
        }
        let mut fitting: Vec<(Misconception, Vec<(usize, String)>)> = Vec::new();
        for (misconception, table) in grid.mistaken_tables(|_| true) {
            let (mut explained, mut fits, mut whole_cells) = (Vec::new(), true, Vec::new());
            for (nth, row) in self.rows.iter().enumerate() {
                let (Some(given), mistaken) = (row.entry.set(), &table[row.index]) else { continue };
                if row.standing == Standing::Slip && !row.cell.same(mistaken, &row.cell.key) {
                    // A set that a mistake changes only by way of earlier cells must match it whole.
                    let is_direct =
                        grid.mistakes.iter().any(|(it, cells)| *it == misconception && cells.contains_key(&row.index));
                    whole_cells.push(row.cell.is_itemised() && is_direct || row.cell.same(given, mistaken));
                }
                for member in row.cell.differences(mistaken, &row.cell.key) {
                    fits &= given.contains(member) == mistaken.contains(member);
                    explained.push((nth, member.clone()));
                }
            }
            // A rule that accounts for little of a very wrong answer fits by chance.
            let errors: usize = self.rows.iter().map(Row::errors).sum();
            let matched = whole_cells.iter().filter(|&&is_matched| is_matched).count();
            let tolerance = if self.is_uniform { 1 } else { self.rows.len().clamp(2, 3) };
            if fits && 2 * matched > whole_cells.len() && tolerance * explained.len() >= errors {
                fitting.push((misconception, explained));
            }
        }
        for (misconception, explained) in &fitting {
            let is_wider =
                |other: &Vec<_>| other.len() > explained.len() && explained.iter().all(|error| other.contains(error));
            if !fitting.iter().any(|(_, other)| is_wider(other))
                && self.named.iter().all(|(named, _)| named != misconception)
            {
                let first =
                    explained.iter().map(|&(nth, _)| nth).find(|&nth| self.rows[nth].standing == Standing::Slip);
                self.named.extend(first.map(|nth| (*misconception, nth)));
            }
        }
    }

    fn shows_work(&self) -> bool {
        match &self.rows[..] {
            _ if self.is_uniform => false,
            _ if !self.named.is_empty() => true,
            [only] if only.cell.is_itemised() => only.share() >= 0.5,
            rows => {
                let answered = rows.len() - self.count(Standing::Blank);
                let wrong = rows.iter().filter(|row| row.standing != Standing::Right).filter_map(|row| row.entry.set());
                let repeats = |set| rows.iter().filter(|row| row.entry.set() == Some(set)).count();
                let is_nearly_uniform = answered > 4 && wrong.map(repeats).any(|repeats| 4 * repeats > 3 * answered);
                self.count(Standing::Slip) <= (answered / 3).max(1) && !is_nearly_uniform
            }
        }
    }

    fn share(&self) -> f64 {
        self.rows.iter().map(Row::share).sum::<f64>() / self.rows.len() as f64
    }

    fn namings(&self) -> impl Iterator<Item = Feedback> {
        self.named.iter().map(|&(named, nth)| Feedback::naming(self.rows[nth].entry.line, named))
    }

    fn feedback(self, heading: Option<usize>) -> Vec<Feedback> {
        let with = |standing| self.rows.iter().filter(move |row| row.standing == standing);
        let mut feedback = self.namings().collect_vec();
        feedback.extend(with(Standing::Unreadable).take(MOST_SHOWN).flat_map(Row::complaints));

        let complaints = with(Standing::Slip).flat_map(Row::complaints).collect_vec();
        let more = complaints.len().saturating_sub(MOST_SHOWN);
        feedback.extend(complaints.into_iter().take(MOST_SHOWN));
        if more > 0 {
            feedback.push(Feedback::new(None, format!("And {} like these.", counted(more, "more slip"))));
        }
        if let Some(first) = with(Standing::Follows).next() {
            let (which, verb) = first.and_others(self.count(Standing::Follows));
            let message = format!("{which} {verb} wrong only because of an earlier slip, which is not charged again.");
            feedback.push(Feedback::new(first.entry.line, message));
        }
        if let Some(first) = with(Standing::Blank).next() {
            let (which, verb) = first.and_others(self.count(Standing::Blank));
            let empty = if first.cell.vocabulary.is_single() { "" } else { " Write an empty set as `{}`." };
            feedback
                .push(Feedback::new(first.entry.line.or(heading), format!("{which} {verb} not answered yet.{empty}")));
        }
        feedback.extend(self.strays.into_iter().take(MOST_SHOWN));
        feedback
    }
}

impl Row<'_, '_> {
    fn errors(&self) -> usize {
        self.entry.set().map_or(0, |given| self.cell.differences(given, &self.cell.key).count())
    }

    /// A cell of a table is right or wrong. A set that is a whole question earns a share for each member.
    fn share(&self) -> f64 {
        match (self.standing, self.entry.set()) {
            (Standing::Right | Standing::Follows, _) => 1.0,
            (Standing::Slip, Some(given)) if self.cell.is_itemised() => {
                let near = |wanted: &Set| {
                    let (missing, extra): (Vec<_>, Vec<_>) =
                        self.cell.differences(given, wanted).partition(|member| wanted.contains(*member));
                    let size = wanted.difference(&self.cell.optional).count().max(1);
                    1.0 - missing.len().max(extra.len()) as f64 / size as f64
                };
                self.derived.iter().chain([&self.cell.key]).map(near).fold(0.0, f64::max)
            }
            _ => 0.0,
        }
    }

    fn complaints(&self) -> Vec<Feedback> {
        let (cell, label) = (self.cell, self.cell.label());
        let here = |message: String| vec![Feedback::new(self.entry.line, message)];
        let given = match &self.entry.value {
            None => return Vec::new(),
            Some(Err(error)) => {
                return here(format!("`{label}` cannot be marked: {error}. {}", cell.vocabulary.format()));
            }
            Some(Ok(given)) if cell.vocabulary.is_single() => {
                return here(format!("`{label}` is not `{}`: {}.", cell.vocabulary.write(given), (cell.why)("", true)));
            }
            Some(Ok(given)) => given,
        };
        // What this cell got wrong by itself comes before what it was handed.
        let was_handed = |member: &String| {
            self.derived.as_ref().is_some_and(|derived| derived.contains(member) == given.contains(member))
        };
        let mut wrong = cell.vocabulary.sorted(cell.differences(given, &cell.key));
        wrong.sort_by_key(|member| was_handed(member));
        wrong.truncate(if cell.is_itemised() { usize::MAX } else { 1 });
        let complaint = |member: &String| {
            let belongs = cell.key.contains(member);
            let message = format!(
                "`{label}` {} `{member}`: {}.",
                if belongs { "lacks" } else { "should not have" },
                (cell.why)(member, belongs)
            );
            Feedback::new(self.entry.members.get(member).copied().or(self.entry.line), message)
        };
        wrong.into_iter().map(complaint).collect()
    }

    /// "`in[B2]` and 3 more", with the verb to go with it.
    fn and_others(&self, count: usize) -> (String, &'static str) {
        match count - 1 {
            0 => (format!("`{}`", self.cell.label()), "is"),
            others => (format!("`{}` and {others} more", self.cell.label()), "are"),
        }
    }
}
