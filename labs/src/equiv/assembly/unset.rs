//! Catches assembly that forgets to give a register, a slot of its frame or a result its first value.
//!
//! The simulator starts them at zero, but no machine promises that. So a run that agrees is made again with rubbish in
//! all of them, and must still agree.

use do10_backend::riscv::simulator::harness::{Rubbish, Unset, site_of};
use itertools::Itertools;

use super::Answer;
use crate::equiv::runner::{Finding, Runner};
use crate::equiv::trial::Trial;
use crate::equiv::{OTHER, Obstacle};

/// How many things to spoil one by one, to find which is to blame.
const MOST_SUSPECTS: usize = 100;

/// For the trial on which the two have just agreed. To halve the cost, later runs try only one sign each.
pub(crate) fn relied_on(runner: &mut Runner, answer: &Answer, trial: &Trial, nth_run: u64) -> Option<Obstacle> {
    let reads = runner.simulation().unset_reads.clone();
    let signs: &[i64] = match nth_run {
        ..=16 => &[1, -1],
        _ if nth_run.is_multiple_of(2) => &[1],
        _ => &[-1],
    };
    let &sign = signs.iter().find(|&&sign| matters(runner, trial, Rubbish { sign, only: None }))?;

    let suspects = reads.iter().map(|read| read.0).chain(answer.harness.unset()).unique();
    let culprit = suspects.take(MOST_SUSPECTS).find(|&it| matters(runner, trial, Rubbish { sign, only: Some(it) }));
    let what = match culprit {
        Some(Unset::Register(reg)) => format!("`{}`", reg.name().unwrap_or_default()),
        Some(Unset::Variable(var)) => format!("`{}`", runner.pair.entry(OTHER)[var].name),
        Some(Unset::Stack) => "a word of the stack".into(),
        None => "what it has not yet given a value".into(),
    };
    let read = reads.iter().find(|read| Some(read.0) == culprit);
    Some(Obstacle::Unset { what, read: read.map(|&(_, at)| answer.assembly.statement(site_of(at))) })
}

fn matters(runner: &mut Runner, trial: &Trial, rubbish: Rubbish) -> bool {
    runner.simulation().rubbish = rubbish;
    let finding = runner.run_other(trial, Default::default());
    runner.simulation().rubbish = Rubbish::NONE;
    !matches!(finding, Finding::Same)
}
