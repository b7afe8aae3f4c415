//! How an optimiser stands beside `-O1` and `-O2`.

use do10_labs::lab::tasks::{Case, Counts};
use serde::{Deserialize, Serialize};

use super::solution::Outcome;

/// Statements executed, by all the programs together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// A program that it got wrong counts as it was given.
    pub executed: u64,
    pub beside: Counts,
}

impl Standing {
    /// `None` if the task is no contest. The cases past the last outcome were not tried.
    pub(super) fn of(cases: &[Case], outcomes: &[Outcome]) -> Option<Standing> {
        let mut standing = Standing::default();
        for (nth, case) in cases.iter().enumerate() {
            let counts = case.counts()?;
            standing.executed += outcomes.get(nth).and_then(executed).unwrap_or(counts.original);
            standing.beside.original += counts.original;
            standing.beside.o1 += counts.o1;
            standing.beside.o2 += counts.o2;
        }
        Some(standing)
    }

    /// How much of the way it has come from the originals to `-O1`.
    pub(super) fn share(&self) -> f64 {
        let Counts { original, o1, .. } = self.beside;
        (original.saturating_sub(self.executed) as f64 / original.saturating_sub(o1).max(1) as f64).min(1.0)
    }

    pub(super) fn sentence(&self) -> String {
        let Counts { original, o1, o2 } = self.beside;
        format!(
            "Statements executed: {}. The originals execute {original}; `-O1`, which earns full marks, {o1}; \
             and `-O2` {o2}.",
            self.executed
        )
    }
}

/// The case on which it loses most to `-O1`.
pub(crate) fn furthest_behind<'c>(cases: &'c [Case], outcomes: &[Outcome]) -> Option<&'c Case> {
    let loss = |case: &Case, outcome| executed(outcome)?.checked_sub(case.counts()?.o1);
    cases.iter().zip(outcomes).max_by_key(|(case, outcome)| loss(case, outcome)).map(|(case, _)| case)
}

fn executed(outcome: &Outcome) -> Option<u64> {
    *outcome.as_ref().ok()?
}
