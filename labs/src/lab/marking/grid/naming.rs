//! Finds the mistaken rules that a table was filled in by.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::marking::{Row, Standing};
use super::{Grid, Set};
use crate::lab::marking::Misconception;

/// A slip is a whole cell of a table, or one member of a list. This is its row, and then its member.
type Slip<'r> = (usize, Option<&'r String>);

/// A mistaken rule that the answer agrees with wherever the rule goes wrong.
struct Suspect<'r> {
    misconception: Misconception,
    /// The rows and members that it gets wrong.
    errors: Vec<(usize, String)>,
    explained: Vec<Slip<'r>>,
}

/// Each mistake to name, with the first row that it explains.
pub(crate) fn mistakes(grid: &Grid, rows: &[Row]) -> Vec<(Misconception, usize)> {
    let slips = slips(rows);
    // What could not be read of a list may be just what seems to be missing.
    if slips.is_empty() || rows.iter().any(|row| !row.entry.faults.is_empty()) {
        return Vec::new();
    }
    // A mistake of an earlier question is named there, or else the student did not make it.
    let starts_here = |cells: &BTreeMap<usize, Set>| cells.keys().next().is_some_and(|&first| first >= rows[0].index);
    let is_own = |wanted| grid.mistakes.iter().any(|(it, cells)| *it == wanted && starts_here(cells));
    let suspects = grid.mistaken_tables(is_own).filter_map(|(it, table)| Suspect::new(it, &table, rows, &slips));
    let suspects = suspects.collect_vec();
    // Rules that account for little of a wrong answer fit it by chance.
    let explained = suspects.iter().flat_map(|suspect| &suspect.explained).unique().count();
    if 3 * explained < 2 * slips.len() {
        return Vec::new();
    }
    let widest = suspects.iter().filter(|suspect| !suspects.iter().any(|other| other.goes_beyond(suspect)));
    widest.map(|suspect| (suspect.misconception, suspect.explained[0].0)).unique_by(|(named, _)| *named).collect()
}

fn slips<'r>(rows: &'r [Row]) -> Vec<Slip<'r>> {
    let mut slips = Vec::new();
    for (nth, row) in rows.iter().enumerate().filter(|(_, row)| row.standing == Standing::Slip) {
        match row.entry.set().filter(|_| row.cell.is_itemised()) {
            Some(given) => slips.extend(row.cell.differences(given, &row.cell.key).map(|member| (nth, Some(member)))),
            None => slips.push((nth, None)),
        }
    }
    slips
}

impl<'r> Suspect<'r> {
    /// `table` is what the rule gives.
    fn new(misconception: Misconception, table: &[Set], rows: &[Row], slips: &[Slip<'r>]) -> Option<Suspect<'r>> {
        let mut errors = Vec::new();
        for (nth, row) in rows.iter().enumerate() {
            let (Some(given), mistaken) = (row.entry.set(), &table[row.index]) else { continue };
            for member in row.cell.differences(mistaken, &row.cell.key) {
                if given.contains(member) != mistaken.contains(member) {
                    return None;
                }
                errors.push((nth, member.clone()));
            }
        }
        let explains = |&&(nth, member): &&Slip| match (member, &rows[nth]) {
            (Some(member), _) => errors.contains(&(nth, member.clone())),
            (None, row) => row.entry.set().is_some_and(|given| row.cell.same(given, &table[row.index])),
        };
        let explained = slips.iter().filter(explains).copied().collect_vec();
        (!explained.is_empty()).then_some(Suspect { misconception, errors, explained })
    }

    fn goes_beyond(&self, other: &Suspect) -> bool {
        self.errors.len() > other.errors.len() && other.errors.iter().all(|error| self.errors.contains(error))
    }
}
