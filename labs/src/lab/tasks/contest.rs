//! How an optimiser is timed: by the statements that its programs execute, beside those of `-O1` and `-O2`.

use do10_ir::{Cfg, EntityRef, Program};
use do10_passes::Pipeline;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::generate::dice::Dice;
use crate::lab::marking::Subject;
use crate::lab::marking::samples::{self, Run, Sample};

const COUNTED_RUNS: usize = 5;
/// The bound of the outer loops in a run that is only compared, so that unrolling for the counted runs does not pass.
const FAR_BOUND: i32 = 150;
/// The original's runs are far within the interpreter's limit, so that a slower answer can still be counted.
const LONGEST_RUN: u64 = 20_000;

/// What is stored with a program, so that marks never depend on what the passes now achieve.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Par {
    /// Of the inputs. A student's code never sees it, so no answer can be made to fit them.
    seed: u32,
    pub counts: Counts,
}

/// Statements executed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub original: u64,
    pub o1: u64,
    pub o2: u64,
}

impl Par {
    /// `None` if the program overflows or is slow on one of the inputs.
    pub(super) fn new(original: &Subject, dice: &mut Dice) -> Option<Par> {
        let seed = dice.between(0, u32::MAX.into()) as u32;
        let samples = inputs(original, seed);
        let is_fit = |run: Run| run.behaviour.1.is_ok() && run.executed <= LONGEST_RUN;
        if !samples::narrow_runs(&original.program, &samples).all(is_fit) {
            return None;
        }
        let [original, o1, o2] = [0, 1, 2].map(|level| {
            let program = optimised(original, level);
            executed(&program, &samples::runs(&program, &samples[..COUNTED_RUNS]).collect_vec())
        });
        Some(Par { seed, counts: Counts { original, o1, o2 } })
    }

    /// The statements that an answer executes, or else how it goes wrong. That never gives a counted input away.
    pub(super) fn count(&self, original: &Subject, answer: &Program) -> Result<u64, String> {
        let samples = inputs(original, self.seed);
        let runs = samples::runs(answer, &samples).collect_vec();
        let differs = |(before, after): (Run, &Run)| before.behaviour.1.is_ok() && before.behaviour != after.behaviour;
        if let Some(last) = samples::narrow_runs(&original.program, &samples).zip(&runs).positions(differs).last() {
            let input = if last == COUNTED_RUNS { samples::with(&samples[last]) } else { "On a counted input".into() };
            return Err(format!("{input} it does not print what the original does."));
        }
        Ok(executed(answer, &runs[..COUNTED_RUNS]))
    }
}

pub(crate) fn optimised(original: &Subject, level: u8) -> Program {
    let mut program = original.program.clone();
    Pipeline::level(level).run(&mut program);
    program
}

/// Those of the counted runs, and then of the far one. Stored counts rest on the way that they are drawn.
fn inputs(original: &Subject, seed: u32) -> Vec<Sample> {
    let mut dice = Dice::new(seed.into());
    let names = original.routine().inputs.iter().map(|&var| original.name(var)).sorted().collect_vec();
    let mut value = |name: &str, run: usize| match name {
        "n" if run == COUNTED_RUNS => FAR_BOUND,
        "n" => dice.between(8, 24) as i32,
        "m" => dice.between(2, 6) as i32,
        _ => dice.between(-9, 20) as i32,
    };
    (0..=COUNTED_RUNS).map(|run| names.iter().map(|name| (name.clone(), value(name, run))).collect()).collect()
}

/// Every statement of the listing counts, so that a phi is no cheaper than a copy.
fn executed(program: &Program, runs: &[Run]) -> u64 {
    let (cfg, mut total) = (Cfg::new(samples::entry(program)), 0);
    for (run, block) in runs.iter().cartesian_product(cfg.blocks().collect_vec()) {
        total += run.visits.get(block.index()).unwrap_or(&0) * cfg.shown(block).count() as u64;
    }
    total
}
