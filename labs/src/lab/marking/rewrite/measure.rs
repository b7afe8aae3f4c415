//! The figures that a rewritten program is judged by. Problems store them by name, so none may change its meaning.
//!
//! A figure about loops counts what runs, since a listing's loops can be hidden, rotated or unrolled. Its runs are
//! long, so that setting a loop up costs next to nothing, and unrolling cannot get to the end of one.

use do10_ir::{Instr, Program, Span};
use do10_passes::Pipeline;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::lab::marking::nests::tuning;
use crate::lab::marking::products::sums_of_counters;
use crate::lab::marking::samples::{self, Sample, entry};
use crate::lab::marking::subject::{Breach, Subject};
use crate::lab::marking::work::{Work, tallies};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Measure {
    Statements,
    Operations,
    Branches,
    Loads,
    Phis,
    Names,
    NotSingle,
    OperationsRun,
    StatementsRun,
    /// Version 1 of a problem has the aliases, which counted a listing's loops. Its goals are set afresh.
    #[serde(alias = "loop-statements")]
    LongOperations,
    #[serde(alias = "loop-multiplications")]
    LongMultiplications,
    LongAssignments,
    Misses,
}

impl Measure {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Measure::Statements => "statements",
            Measure::Operations => "operations",
            Measure::Branches => "conditional jumps",
            Measure::Loads => "loads",
            Measure::Phis => "phis",
            Measure::Names => "different names",
            Measure::NotSingle => "variables not in SSA form",
            Measure::OperationsRun | Measure::LongOperations => "operations executed",
            Measure::StatementsRun => "statements executed",
            Measure::LongMultiplications => "multiplications executed",
            Measure::LongAssignments => "assignments executed",
            Measure::Misses => "cache misses",
        }
    }

    /// What the noun leaves unsaid.
    pub(crate) fn notes(self) -> &'static [&'static str] {
        const FIXED: &str = "That is over a few fixed inputs.";
        const LONG: &str = "That is over a few long runs. A few more statements before the loop cost nothing.";
        const OPERATION: &str = "An operation is an assignment that computes or loads something; a copy is none.";
        match self {
            Measure::Statements => &["A plain `goto` is not counted."],
            Measure::Names | Measure::NotSingle => &["Each store that you add counts as one more."],
            Measure::Operations => &[OPERATION],
            Measure::OperationsRun => &[FIXED, OPERATION],
            Measure::StatementsRun => &[FIXED],
            Measure::LongOperations => &[LONG, OPERATION],
            Measure::LongMultiplications => &[
                LONG,
                "A shift counts as a multiplication. So do additions that build a product afresh, such as `i + i`, and any \
                 operations beyond the original's total.",
            ],
            Measure::LongAssignments => &[LONG],
            _ => &[],
        }
    }

    pub(crate) fn is_of_long_runs(self) -> bool {
        matches!(self, Measure::LongOperations | Measure::LongMultiplications | Measure::LongAssignments)
    }

    /// Whether an answer could lower the figure with tests of its own, by sharing one statement among many places or by
    /// looking its results up.
    pub(crate) fn can_be_gamed_by_tests(self) -> bool {
        use Measure::*;
        matches!(self, Statements | Operations | Branches | Loads | OperationsRun)
    }

    /// The part of the figure that is dead code.
    pub(crate) fn of_dead_code(self, program: &Program, original: &Subject) -> u64 {
        let mut live = program.clone();
        Pipeline::parse("dce, dce, dce").expect("it is a pass").run(&mut live);
        self.of(program, original).saturating_sub(self.of(&live, original))
    }

    /// How much more than do10's own program an answer may spend on setting up its loops, in all the runs.
    pub(crate) fn leeway(self, original: &Subject) -> u64 {
        let each_run = match self {
            Measure::LongOperations => 4,
            Measure::LongMultiplications | Measure::LongAssignments => 16,
            _ => return 0,
        };
        each_run * original.long_samples().len() as u64
    }

    /// The inputs that runs are counted on.
    pub(crate) fn samples(self, original: &Subject) -> &[Sample] {
        if self.is_of_long_runs() { original.long_samples() } else { &original.samples }
    }

    /// The figure of a program that stands for the original.
    pub(crate) fn of(self, program: &Program, original: &Subject) -> u64 {
        let (routine, samples) = (entry(program), self.samples(original));
        match self {
            Measure::Statements => routine.instrs().map(statements).sum(),
            Measure::Operations => Work::Operations.listed(program),
            Measure::Branches => Work::Tests.listed(program),
            Measure::Loads => Work::Loads.listed(program),
            Measure::Phis => routine.instrs().filter(|instr| instr.is_phi()).count() as u64,
            Measure::Names => {
                let is_mentioned =
                    |&var: &_| routine.instrs().any(|instr| instr.dest() == Some(var) || instr.uses(var));
                routine.vars().keys().filter(is_mentioned).count() as u64 + extra_stores(program, original)
            }
            Measure::NotSingle => {
                not_single(&Subject::of(program.clone())).count() as u64 + extra_stores(program, original)
            }
            Measure::Misses => tuning::misses(program).unwrap_or(u64::MAX),
            Measure::StatementsRun => samples::runs(program, samples).map(|run| run.executed).sum(),
            Measure::OperationsRun | Measure::LongOperations => Work::Operations.executed(program, samples),
            Measure::LongAssignments => Work::Assignments.executed(program, samples),
            Measure::LongMultiplications => {
                Work::Multiplications.executed(program, samples)
                    + extra_operations(program, original).max(extra_sums(program, original))
            }
        }
    }

    /// What keeps the figure up, where that can be singled out. The span may be empty.
    pub(crate) fn culprit(self, program: &Program, original: &Subject) -> Option<(Span, String)> {
        let routine = entry(program);
        let (id, message) = match self {
            Measure::Phis => {
                (routine.stmts().find(|&id| routine[id].instr.is_phi())?, "This phi is still there.".into())
            }
            Measure::Names | Measure::NotSingle if extra_stores(program, original) > 0 => {
                return Some((Span::default(), "Each store that you have added counts as one more.".into()));
            }
            Measure::NotSingle => {
                let s = &Subject::of(program.clone());
                let Breach { var, at, assigns, .. } = not_single(s).min_by_key(|breach| s.cfg().position(breach.at))?;
                let fault = if assigns {
                    "is assigned a second time here"
                } else {
                    "is read here, but some path gets here without passing its assignment"
                };
                (at, format!("`{}` {fault}.", s.name(var)))
            }
            Measure::LongMultiplications => {
                let (samples, extra) = (original.long_samples(), extra_operations(program, original));
                let sums = extra_sums(program, original);
                match Work::Multiplications.busiest(program, samples).filter(|&(_, times)| times > extra.max(sums)) {
                    Some((id, times)) => (id, format!("This multiplication still runs {times} times.")),
                    None => {
                        let fault = if sums > extra {
                            format!("{sums} additions that build a product afresh, as `i + i` does")
                        } else {
                            format!("{extra} operations more than the original")
                        };
                        let message = format!(
                            "Your program executes {fault}. Keep each product in a variable from one trip to the next, \
                             so that adding a constant brings it up to date."
                        );
                        return Some((Span::default(), message));
                    }
                }
            }
            _ => return None,
        };
        Some((routine[id].span, message))
    }
}

/// A phi stands for a copy on each way in.
fn statements(instr: &Instr) -> u64 {
    match instr {
        Instr::Goto(_) | Instr::Nop => 0,
        Instr::Phi(phi) => phi.args.len() as u64,
        _ => 1,
    }
}

/// A product that is worked out afresh by several additions has not been made cheaper.
fn extra_operations(program: &Program, original: &Subject) -> u64 {
    let executed = |program| Work::Operations.executed(program, original.long_samples());
    executed(program).saturating_sub(executed(&original.program))
}

/// Nor has one that takes a single addition, as `i + i` does.
fn extra_sums(program: &Program, original: &Subject) -> u64 {
    let executed = |s: &Subject| -> u64 {
        let runs = tallies(&s.program, &sums_of_counters(s), original.long_samples());
        runs.iter().flatten().map(|(_, times)| times).sum()
    };
    executed(&Subject::of(program.clone())).saturating_sub(executed(original))
}

/// A variable that is kept in an array is a variable still.
fn extra_stores(program: &Program, original: &Subject) -> u64 {
    Work::Stores.listed(program).saturating_sub(Work::Stores.listed(&original.program))
}

/// One breach for each variable that has any.
fn not_single(s: &Subject) -> impl Iterator<Item = Breach> {
    s.breaches().into_iter().unique_by(|breach| breach.var)
}
