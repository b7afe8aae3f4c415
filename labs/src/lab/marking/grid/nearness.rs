//! How near a list comes to the right one.

use itertools::{Itertools, iproduct};

use super::vocabulary::Shape;
use super::{Cell, Set};

/// A group of the answer that is nearly one of the key's.
pub(crate) struct NearMiss<'s> {
    pub given: &'s String,
    pub wanted: &'s String,
    pub lacking: Set,
    pub extra: Set,
    /// The share of a right group's marks that it earns.
    credit: f64,
}

pub(crate) fn share(cell: &Cell, given: &Set, wanted: &Set, unreadable: usize) -> f64 {
    by_members(cell, given, wanted, unreadable).min(beyond_guess(cell, given))
}

/// A blind guess must not pay. After the first, each slip takes an equal step down to nothing, which is reached with
/// as many slips as the guess has. Leaving out one of the guess's own members is no sign of guessing, and takes no step.
pub(crate) fn beyond_guess(cell: &Cell, given: &Set) -> f64 {
    let Some((guess, _)) = &cell.guess else { return 1.0 };
    let slips =
        |list| cell.differences(list, &cell.key).filter(|it| list.contains(*it) || !guess.contains(*it)).count();
    match slips(guess) {
        0 | 1 => 1.0,
        most => 1.0 - (slips(given).clamp(1, most) - 1) as f64 / (most - 1) as f64,
    }
}

/// A list loses a share for each member that is missing, or extra, or unreadable, whichever there are most of.
pub(crate) fn by_members(cell: &Cell, given: &Set, wanted: &Set, unreadable: usize) -> f64 {
    let (missing, extra): (Vec<_>, Vec<_>) = cell.differences(given, wanted).partition(|it| wanted.contains(*it));
    let lost = missing.len().max(extra.len()).max(unreadable) as f64;
    let regained: f64 = near_misses(cell, given, wanted).iter().map(|miss| miss.credit).sum();
    let share = 1.0 - (lost - regained) / wanted.difference(&cell.optional).count().max(1) as f64;
    share.min(ceiling(cell, extra.len(), wanted))
}

/// Listing everything must not pay. After the first, each extra member takes an equal step down to nothing.
fn ceiling(cell: &Cell, extra: usize, wanted: &Set) -> f64 {
    let is_outsider = |choice: &&String| !wanted.contains(*choice) && *choice != "Entry" && *choice != "Exit";
    let outsiders = cell.vocabulary.choices().iter().filter(is_outsider).count();
    if outsiders < 2 { 1.0 } else { 1.0 - extra.saturating_sub(1) as f64 / (outsiders - 1) as f64 }
}

/// Pairs wrong groups with the missing ones that they are most like.
pub(crate) fn near_misses<'s>(cell: &'s Cell, given: &'s Set, wanted: &'s Set) -> Vec<NearMiss<'s>> {
    if !matches!(cell.vocabulary.shape, Shape::Groups(_)) {
        return Vec::new();
    }
    let groups = cell.differences(given, wanted).map(|group| (group, cell.vocabulary.read_members(group).set));
    let (missing, wrong): (Vec<_>, Vec<_>) = groups.partition(|(group, _)| wanted.contains(*group));
    let wrong = wrong.iter().filter(|(_, members)| !cell.vocabulary.is_everything(members));
    let pairs = iproduct!(wrong, &missing).map(|((given, has), (wanted, needs))| {
        let (lacking, extra) = (needs - has, has - needs);
        // Each wrong member costs two shares, so a group that is half wrong earns nothing.
        let credit = 1.0 - 2.0 * lacking.len().max(extra.len()) as f64 / has.len().max(needs.len()) as f64;
        NearMiss { given, wanted, lacking, extra, credit }
    });
    let mut paired: Vec<NearMiss> = Vec::new();
    let overlaps = |miss: &NearMiss| miss.credit >= 0.0;
    for miss in pairs.filter(overlaps).sorted_by(|a, b| b.credit.total_cmp(&a.credit)) {
        if paired.iter().all(|other| other.given != miss.given && other.wanted != miss.wanted) {
            paired.push(miss);
        }
    }
    paired
}
