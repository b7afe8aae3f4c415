//! May one program replace another?
//!
//! It may if, on every input for which the original has no run-time error, it prints the same, ends or not alike, and
//! leaves the same results. [`check`] looks for an input that shows otherwise:
//!
//! 1. `pair` matches the two programs' inputs and results by name.
//! 2. `search` runs both on inputs (`trial`) that it steers towards new blocks and the boundary of every comparison.
//! 3. `shrink` makes an input on which they differ as simple as it can, and `difference` runs that again without any
//!    instruments, so that what is reported is what `do10 run` shows.
//! 4. If they never differ, `reach` asks whether the runs left part of the other program untested, and `unassigned`
//!    whether it leans on a variable's starting at zero.
//!
//! Effort is counted in statements and not in seconds, so the verdict is the same on every machine.

mod difference;
mod endless;
mod example;
mod pair;
mod passes;
#[cfg(not(target_arch = "wasm32"))]
mod prove;
mod reach;
mod runner;
mod search;
mod shrink;
mod supply;
mod trace;
mod trial;
mod unassigned;
mod verdict;
mod wording;

use do10_ir::{Program, RoutineId};

pub use passes::{PassCheck, WrongPass, check_passes};
#[cfg(not(target_arch = "wasm32"))]
pub use prove::{Unproved, prove};
pub use verdict::{Difference, End, Input, Obstacle, Proof, Run, Statement, Symptom, Verdict};

use pair::Pair;

/// How strict and how thorough a check is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    /// Whether it is a difference when only the other program overflows an INTEGER.
    pub overflow_differs: bool,
    /// About how many statements to run for a small program. A larger one gets more.
    pub effort: u64,
    /// Compare only this routine of the original, called by itself.
    pub routine: Option<RoutineId>,
}

impl Rules {
    /// For a student's answer, who is not expected to widen types.
    pub const ANSWER: Rules = Rules { overflow_differs: false, effort: 600_000, routine: None };
    /// For the output of a pass, which never adds an error.
    pub const PASS: Rules = Rules { overflow_differs: true, ..Rules::ANSWER };
}

/// Tests whether `other` may replace `original`. Both must pass [`verify`](do10_ir::verify).
///
/// Where the original has no fragment or main program, each of its subprograms is compared with the one of that name.
pub fn check(original: &Program, other: &Program, rules: Rules) -> Verdict {
    let verdict = test(original, other, rules);
    let unassigned = verdict.passes().then(|| unassigned::relied_on(original, other, rules)).flatten();
    unassigned.map_or(verdict, |names| Verdict::CouldNotTest(Obstacle::Unassigned(names)))
}

fn test(original: &Program, other: &Program, rules: Rules) -> Verdict {
    each_pair(original, other, rules.routine, |pair| search::search(pair, rules, None))
}

/// The weakest of the verdicts on the programs, or on each of their subprograms.
fn each_pair(
    original: &Program,
    other: &Program,
    only: Option<RoutineId>,
    mut judge: impl FnMut(&Pair) -> Verdict,
) -> Verdict {
    let mut verdicts = Vec::new();
    for pair in Pair::all(original, other, only) {
        let is_repeated = pair.as_ref().is_ok_and(|pair| pair.calls > 1);
        match pair.map_or_else(Verdict::CouldNotTest, |pair| judge(&pair)) {
            differs @ Verdict::Differs(_) => return differs,
            verdict if !is_repeated => verdicts.push(verdict),
            // More calls reach more code, so their verdict stands, unless the original cannot bear them.
            verdict => {
                let fewer = verdicts.pop().expect("one call is tried first");
                let too_many = matches!(verdict, Verdict::CouldNotTest(Obstacle::TooFewRuns { in_other: false, .. }));
                verdicts.push(match if too_many { fewer } else { verdict } {
                    Verdict::Proved(_) => Verdict::NoDifference { runs: 1, unreached: 0 },
                    verdict => verdict,
                });
            }
        }
    }
    verdicts.into_iter().fold(Verdict::Proved(Proof::NoInput), Verdict::and)
}

/// Index of the original in every `[T; 2]` here. The other program's is `OTHER`.
const ORIGINAL: usize = 0;
const OTHER: usize = 1;
