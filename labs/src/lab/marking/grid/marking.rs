//! Marks a table so that each slip is charged once, and filling it with anything does not pay.
//!
//! A wrong cell is forgiven if it is what its rule gives from the student's own cells, and can be traced back to one
//! that was charged. A table with many unrelated slips is forgiven nothing, and `repeats` limits what one answer can
//! earn.

use itertools::Itertools;

use super::entries::{self, Entry};
use super::repeats::{self, Repeat};
use super::{Cell, Grid, Set, Table, comments, naming, nearness, rounds};
use crate::lab::marking::report::Merit;
use crate::lab::marking::{Misconception, Sheet};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Blank,
    Unreadable,
    Right,
    Slip,
    /// Wrong, but only because of a slip elsewhere.
    Follows,
}

/// One question's answer, judged.
pub(crate) struct Judged<'g> {
    pub rows: Vec<Row<'g>>,
    /// Each with the first row that it explains.
    pub named: Vec<(Misconception, usize)>,
    pub repeats: Vec<Repeat<'g>>,
}

pub(crate) struct Row<'g> {
    pub index: usize,
    pub cell: &'g Cell<'g>,
    pub entry: &'g Entry,
    /// What the cell's rule gives from the student's other answers.
    pub derived: Option<Set>,
    pub standing: Standing,
}

pub(crate) fn mark(table: &Table, sheet: &Sheet) -> Merit {
    let grid = &table.grid;
    let entries = entries::read(grid, sheet);
    // The key, overlaid with the student's own answers to the questions so far.
    let mut believed = grid.keys();
    for earlier in grid.questions().take_while(|&question| question != table.id) {
        judge(grid, earlier, &entries.cells, &mut believed);
    }
    let working =
        grid.start_of(table.id).and_then(|start| rounds::check(grid, &table.own, start, &entries.rounds, &believed));
    let judged = judge(grid, table.id, &entries.cells, &mut believed);
    let heading = sheet.heading(table.id);
    let strays = entries.strays.into_iter().filter_map(|(question, stray)| (question == table.id).then_some(stray));
    let strays = strays.collect_vec();
    if judged.count(Standing::Blank) == judged.rows.len() && strays.is_empty() {
        return Merit::unattempted(heading, "Not answered yet.");
    }
    let forfeit: f64 = judged.repeats.iter().map(|repeat| repeat.forfeit).sum();
    let share = (judged.rows.iter().map(Row::share).sum::<f64>() - forfeit) / judged.rows.len() as f64;
    Merit {
        share,
        attempted: true,
        feedback: working.into_iter().chain(comments::on(&judged, heading, strays)).collect(),
    }
}

fn judge<'g>(grid: &'g Grid<'g>, question: &str, entries: &'g [Entry], believed: &mut Vec<Set>) -> Judged<'g> {
    let own = grid.cells_of(question);
    let mut table = believed.clone();
    for &index in &own {
        if let Some(given) = entries[index].set() {
            table[index] = given.clone();
        }
    }
    let rows = own.into_iter().map(|index| Row::new(index, &grid.cells[index], &entries[index], &table));
    let mut judged = Judged { rows: rows.collect(), named: Vec::new(), repeats: Vec::new() };
    judged.charge_circles(grid, &table);
    judged.named = naming::mistakes(grid, &judged.rows);
    let shows_work = judged.shows_work();
    if !shows_work {
        for row in judged.rows.iter_mut().filter(|row| row.standing == Standing::Follows) {
            row.standing = Standing::Slip;
        }
    }
    judged.repeats = repeats::find(&judged.rows);
    // A mistaken rule can spread one answer widely.
    judged.repeats.retain(|repeat| repeat.is_guess || judged.named.is_empty());
    if shows_work && !judged.repeats.iter().any(|repeat| repeat.is_guess) {
        *believed = table;
    }
    judged
}

impl Judged<'_> {
    pub(super) fn count(&self, standing: Standing) -> usize {
        self.rows.iter().filter(|row| row.standing == standing).count()
    }

    /// Round a loop, wrong cells can each follow from the next with no slip behind any. The first of them is charged.
    fn charge_circles(&mut self, grid: &Grid, table: &[Set]) {
        let mut traced = grid.cells.iter().zip(table).map(|(cell, set)| !cell.same(set, &cell.key)).collect_vec();
        let mut open = self.rows.iter_mut().filter(|row| row.standing == Standing::Follows).collect_vec();
        for row in &open {
            traced[row.index] = false;
        }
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

    /// Whether its slips are few enough for other cells to follow from them.
    fn shows_work(&self) -> bool {
        match &self.rows[..] {
            _ if !self.named.is_empty() => true,
            [only] if only.cell.is_itemised() => only.share() >= 0.5,
            rows => self.count(Standing::Slip) <= ((rows.len() - self.count(Standing::Blank)) / 3).max(1),
        }
    }
}

impl<'g> Row<'g> {
    fn new(index: usize, cell: &'g Cell<'g>, entry: &'g Entry, table: &[Set]) -> Row<'g> {
        let derived = entry.set().filter(|given| !cell.same(given, &cell.key)).and_then(|_| cell.derived(table));
        let standing = match &entry.value {
            None => Standing::Blank,
            Some(Err(_)) => Standing::Unreadable,
            Some(Ok(given)) if cell.same(given, &cell.key) => Standing::Right,
            Some(Ok(given)) if derived.as_ref().is_some_and(|derived| cell.same(given, derived)) => Standing::Follows,
            Some(Ok(_)) => Standing::Slip,
        };
        Row { index, cell, entry, derived, standing }
    }

    pub(crate) fn earns(&self) -> bool {
        matches!(self.standing, Standing::Right | Standing::Follows)
    }

    /// A cell of a table is right or wrong. A list earns a share for each member.
    fn share(&self) -> f64 {
        match self.entry.set() {
            Some(given) if self.cell.is_itemised() => {
                let share = |wanted| nearness::share(self.cell, given, wanted, self.entry.faults.len());
                self.derived.iter().chain([&self.cell.key]).map(share).fold(0.0, f64::max)
            }
            _ => self.earns().into(),
        }
    }
}
