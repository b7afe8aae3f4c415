//! Limits what one answer can earn by being written all over a table.
//!
//! Most cells of a table may share a key such as `varies` or `{}`, so writing it everywhere would pay. The limit
//! tightens with each cell where it is wrong, and loosens with each cell that is got right with another answer.

use itertools::Itertools;

use super::Set;
use super::marking::{Row, Standing};

/// For the handout.
pub(crate) const TOLD: &str = "One answer written all over a table earns little: at most half of the marks if it is wrong once \
                        for each other cell that you get right, a quarter if twice, and so on.";

/// An answer that is given in several cells, and is wrong in some.
pub(crate) struct Repeat<'g> {
    pub answer: &'g Set,
    /// The first row that has it.
    pub first: usize,
    pub uses: usize,
    pub misuses: usize,
    /// It fills the table, and at most one cell shows any other work.
    pub is_guess: bool,
    /// How many cells' worth of marks the limit takes away.
    pub forfeit: f64,
}

pub(crate) fn find<'g>(rows: &[Row<'g>]) -> Vec<Repeat<'g>> {
    let answers = rows.iter().filter_map(|row| row.entry.set()).unique();
    let is_limited = |repeat: &Repeat| repeat.misuses > 0 && repeat.uses > 2;
    answers.map(|answer| Repeat::new(answer, rows)).filter(is_limited).collect()
}

impl<'g> Repeat<'g> {
    fn new(answer: &'g Set, rows: &[Row]) -> Repeat<'g> {
        let has_it = |row: &Row| row.entry.set() == Some(answer);
        let (with, without): (Vec<_>, Vec<_>) = rows.iter().partition(|row| has_it(row));
        let earning = with.iter().filter(|row| row.earns()).count();
        let others = without.iter().filter(|row| row.earns() && !fills_column(row, rows)).count();
        let slips = with.iter().filter(|row| row.standing == Standing::Slip).count();

        // In a guess, a cell follows from the slip above it with no work at all.
        let with_followers = slips + followers_of_slips(rows).into_iter().filter(|row| has_it(row)).count();
        let is_guess = 2 * with.len() > rows.len() && others <= 1 && with_followers > others;
        let misuses = if is_guess { with_followers } else { slips };

        let most = rows.len() as f64 * 0.5_f64.powf(misuses as f64 / others.max(1) as f64);
        // The odd cell of a guess comes under the limit too.
        let allowed = if is_guess { (most - others as f64).max(0.0) } else { most };
        let (first, forfeit) = (rows.iter().position(has_it).unwrap_or(0), (earning as f64 - allowed).max(0.0));
        Repeat { answer, first, uses: with.len(), misuses, is_guess, forfeit }
    }
}

/// Whether a cell's answer is written all down its column, right or wrong, and so shows no work either.
fn fills_column(row: &Row, rows: &[Row]) -> bool {
    let column = rows.iter().filter(|other| other.cell.column == row.cell.column).collect_vec();
    let alike = column.iter().filter(|other| other.entry.set() == row.entry.set()).collect_vec();
    alike.len() + 1 >= column.len() && alike.iter().any(|other| other.standing == Standing::Slip)
}

/// The cells that are wrong because of a slip in this table, and not in an earlier question.
fn followers_of_slips<'r, 'g>(rows: &'r [Row<'g>]) -> Vec<&'r Row<'g>> {
    let with = |standing| rows.iter().filter(move |row| row.standing == standing);
    let mut causes = with(Standing::Slip).map(|row| row.index).collect_vec();
    let (mut open, mut followers) = (with(Standing::Follows).collect_vec(), Vec::new());
    while let Some(cause) = causes.pop() {
        for row in open.extract_if(.., |row| row.cell.rule.iter().any(|rule| rule.inputs.contains(&cause))) {
            causes.push(row.index);
            followers.push(row);
        }
    }
    followers
}
