//! Makes a program on which a student's code fails as small as it can be.

use do10_labs::generate::shrink;
use do10_labs::lab::tasks::{Case, Fault, Part};
use rustc_hash::FxHashMap;

use super::solution::{Solution, judge};
use crate::sandbox::{End, Unavailable};

const MOST_RUNS: usize = 40;
const CANDIDATES_IN_A_RUN: usize = 16;

/// A smaller program with a fault of the same kind, and that fault, if there is one.
///
/// Starting the student's program costs far more than one answer does. So the shrinker is told that whatever has not
/// been tried passes; those candidates are tried in one run; and it begins again, knowing more.
pub(crate) fn shrunk(
    solution: &Solution,
    part: &Part,
    case: &Case,
    fault: &Fault,
) -> Result<Option<(Case, Fault)>, Unavailable> {
    let mut known: FxHashMap<String, Option<Fault>> = FxHashMap::default();
    let mut runs_left = if End::is_limit_kind(fault.kind) { 0 } else { MOST_RUNS };
    loop {
        let mut untried: Vec<Case> = Vec::new();
        let smallest = shrink(&case.text, |text| {
            if let Some(outcome) = known.get(text) {
                return outcome.is_some();
            } else if runs_left > 0 && untried.len() < CANDIDATES_IN_A_RUN && untried.iter().all(|it| it.text != text) {
                match case.shrunk_to(text) {
                    Some(candidate) => untried.push(candidate),
                    None => _ = known.insert(text.into(), None),
                }
            }
            false
        });
        if untried.is_empty() {
            return Ok(case.shrunk_to(&smallest).zip(known.remove(&smallest).flatten()));
        }
        runs_left -= 1;
        for (candidate, reply) in untried.iter().zip(solution.ask(&untried)?) {
            let found = judge(part, candidate, &reply).err();
            if found.as_ref().is_some_and(|found| End::is_limit_kind(found.kind)) {
                runs_left = 0;
            }
            if known.entry(candidate.text.clone()).or_insert(found.filter(|it| it.kind == fault.kind)).is_some() {
                break;
            }
        }
    }
}
