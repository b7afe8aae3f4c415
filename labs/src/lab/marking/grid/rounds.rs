//! A student's own rounds, and the first that goes wrong. They change no mark: that is for the last value of each cell.
//!
//! Any order of visits is right. So a cell may have been worked out from each neighbour's value in this round or in the
//! last, and a neighbour that is not written down may hold whatever its own equation allows.

use itertools::Itertools;

use super::entries::Entry;
use super::headings::Title;
use super::{Grid, Set};
use crate::lab::marking::Feedback;

/// For the prompt.
pub(crate) const TOLD: &str =
    "To have your working checked too, write each round's sets under a line such as `Round 1`.";

/// A cell that could have been worked out in more ways than this is not checked.
const MOST_WAYS: usize = 500;
/// Any rounds after these count for the answer, but are not checked.
const MOST_ROUNDS: usize = 20;

pub(crate) struct Round {
    pub title: Title,
    /// One for each cell of the grid.
    pub cells: Vec<Entry>,
    /// None of its lines was passed over, and none of its sets is unreadable.
    pub is_all_read: bool,
}

/// For each cell, the values that it may be taken to hold. `None` is any.
type Possible = Vec<Option<Vec<Set>>>;

/// `own` are the question's cells, which all start as `start`. `believed` has the student's earlier answers.
pub(super) fn check(grid: &Grid, own: &[usize], start: &Set, rounds: &[Round], believed: &[Set]) -> Option<Feedback> {
    // One heading over a table is only its name.
    if rounds.len() < 2 || rounds.len() > MOST_ROUNDS {
        return None;
    }
    let mut table = believed.to_vec();
    for &cell in own {
        table[cell] = start.clone();
    }
    // Some books start from what the equations make of that, as in `out = gen`.
    let first_values = grid.cells.iter().zip(&table).enumerate().map(|(index, (cell, set))| {
        let other = if own.contains(&index) { cell.derived(&table) } else { Some(cell.key.clone()) };
        Some([set.clone()].into_iter().chain(other).dedup().collect())
    });
    let mut before: Possible = first_values.collect();

    for round in rounds {
        let during = values_during(grid, own, round, &before);
        let written = own.iter().filter(|&&cell| round.cells[cell].value.is_some());
        for &cell in written.sorted_by_key(|&&cell| round.cells[cell].line) {
            if let Some(fault) = fault(grid, cell, round, &during) {
                return Some(fault);
            }
        }
        for &cell in own {
            let entry = &round.cells[cell];
            before[cell] =
                if entry.value.is_some() { entry.set().map(|set| vec![set.clone()]) } else { during[cell].clone() };
        }
    }
    // Nothing can be said of working that was not read.
    let has_sets = rounds.iter().flat_map(|round| &round.cells).any(|entry| entry.value.is_some());
    if !has_sets || !rounds.iter().all(|round| round.is_all_read) {
        return None;
    }
    let all_follow = Feedback::new(None, "Each of your rounds follows from the one before.");
    Some(unsettled(grid, own, rounds.last()?, &before).unwrap_or(all_follow))
}

/// What each cell may hold at some time in a round.
fn values_during(grid: &Grid, own: &[usize], round: &Round, before: &Possible) -> Possible {
    let mut during = before.clone();
    let (written, unwritten): (Vec<usize>, Vec<usize>) =
        own.iter().partition(|&&cell| round.cells[cell].value.is_some());
    for cell in written {
        during[cell] = with(&during[cell], round.cells[cell].set().map(|set| vec![set.clone()]));
    }
    for cell in unwritten {
        during[cell] = with(&during[cell], derivable(grid, cell, &during));
    }
    during
}

fn with(values: &Option<Vec<Set>>, more: Option<Vec<Set>>) -> Option<Vec<Set>> {
    Some(values.as_ref()?.iter().cloned().chain(more?).unique().collect())
}

/// All that a cell's equation can give.
fn derivable(grid: &Grid, cell: usize, possible: &Possible) -> Option<Vec<Set>> {
    let rule = grid.cells[cell].rule.as_ref()?;
    let choices = rule.inputs.iter().map(|&input| possible[input].as_ref()).collect::<Option<Vec<_>>>()?;
    let ways = choices.iter().try_fold(1_usize, |ways, values| ways.checked_mul(values.len()))?;
    let derived = choices.into_iter().multi_cartesian_product().map(|inputs| (rule.derive)(&inputs));
    (ways <= MOST_WAYS).then(|| derived.unique().collect())
}

/// A set that its equation cannot give.
fn fault(grid: &Grid, index: usize, round: &Round, during: &Possible) -> Option<Feedback> {
    let (cell, entry) = (&grid.cells[index], &round.cells[index]);
    let (Title::Round(number), given) = (round.title, entry.set()?) else { return None };
    let allowed = derivable(grid, index, during)?;
    if allowed.iter().any(|set| cell.same(set, given)) {
        return None;
    }
    let nearest = allowed.iter().min_by_key(|set| cell.differences(set, given).count())?;
    let (label, [given, nearest]) = (cell.label(), [given, nearest].map(|set| cell.vocabulary.write(set)));
    let message = format!(
        "Round {number} is the first to go wrong. It has `{label} = {given}`, but {} `{nearest}`.",
        equation_gives(grid, index)
    );
    Some(Feedback::new(entry.line, message))
}

/// A cell that one more round would change.
fn unsettled(grid: &Grid, own: &[usize], last: &Round, values: &Possible) -> Option<Feedback> {
    let Title::Round(number) = last.title else { return None };
    own.iter().find_map(|&index| {
        let (cell, derived) = (&grid.cells[index], derivable(grid, index, values)?);
        let is_settled = values[index].as_ref()?.iter().any(|set| derived.iter().any(|other| cell.same(set, other)));
        let (label, new) = (cell.label(), cell.vocabulary.write(derived.last()?));
        let message = format!(
            "Round {number} cannot be the last, since `{label}` has still to change: {} `{new}`.",
            equation_gives(grid, index)
        );
        (!is_settled).then(|| Feedback::new(last.cells[index].line, message))
    })
}

/// "from your `out[B1]` and `out[B4]` its equation gives"
fn equation_gives(grid: &Grid, cell: usize) -> String {
    let inputs = grid.cells[cell].rule.iter().flat_map(|rule| &rule.inputs);
    let labels = inputs.unique().map(|&input| format!("`{}`", grid.cells[input].label())).collect_vec();
    match &labels[..] {
        [] => "its equation gives".into(),
        [only] => format!("from your {only} its equation gives"),
        [others @ .., last] => format!("from your {} and {last} its equation gives", others.join(", ")),
    }
}
