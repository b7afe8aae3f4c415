//! Checks what each pass did to one program.
//!
//! A right pass keeps what a wrong one before it did, unless that was to add an error. So one search, between the first
//! program and the last, finds what a search after each pass would. For those errors, and for faults that cancel, each
//! program in between is then run on every input that the search tried.
//!
//! The passes on machine code are checked apart, in `machine`.

mod machine;

use do10_ir::run::Calls;
use do10_ir::{Edit, PassRecord, Program, Record, Step, verify};
use rustc_hash::FxHashMap;

use super::example::{Example, replay};
use super::parts::judge_each;
use super::search::search;
use super::{Obstacle, Rules, Verdict};

/// When no pass was found wrong.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PassCheck {
    /// How many passes changed the program, and so were checked.
    pub passes: usize,
    pub runs: u64,
    /// The first pass whose work could not be tested, by its index in the record.
    pub untested: Option<(usize, Obstacle)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WrongPass {
    /// Its index in the record.
    pub pass: usize,
    /// Its first step after which the program is never right again. Machine code cannot be run from step to step.
    pub step: Option<usize>,
    /// The difference that the pass made, or the rule of the IR that it broke.
    pub evidence: String,
}

impl PassCheck {
    fn and(self, later: PassCheck) -> PassCheck {
        let untested = self.untested.or(later.untested);
        PassCheck { passes: self.passes + later.passes, runs: self.runs + later.runs, untested }
    }
}

/// Compares the program after each pass with the original.
pub fn check_passes(record: &Record) -> Result<PassCheck, WrongPass> {
    let passes: Vec<_> = record.passes.iter().enumerate().filter(|(_, pass)| pass.changed()).collect();
    let selects = |(_, pass): &(usize, &PassRecord)| {
        pass.steps.iter().flat_map(Step::edits).any(|edit| matches!(edit, Edit::Reach(_)))
    };
    let (on_tac, on_machine) = passes.split_at(passes.iter().position(selects).unwrap_or(passes.len()));
    let mut checked = PassCheck::default();
    if !on_tac.is_empty() {
        checked = check_span(&record.original, on_tac)?;
    }
    if !on_machine.is_empty() {
        checked = checked.and(machine::check_span(&after(&record.original, on_tac), on_machine)?);
    }
    Ok(checked)
}

fn check_span(original: &Program, passes: &[(usize, &PassRecord)]) -> Result<PassCheck, WrongPass> {
    let mut judge = Judge { original, examples: FxHashMap::default() };
    let whole = judge.judge(&after(original, passes), true);
    let untested = match &whole {
        Ok(Verdict::CouldNotTest(obstacle)) => Some((passes[0].0, obstacle.clone())),
        _ => None,
    };
    // Code that no run reaches is harder to account for across many passes than across a few.
    if passes.len() > 1 && !matches!(untested, None | Some((_, Obstacle::TooFewRuns { in_other: false, .. }))) {
        let (earlier, later) = passes.split_at(passes.len() / 2);
        let (first, second) = (check_span(original, earlier)?, check_span(&after(original, earlier), later)?);
        return Ok(first.and(second));
    }

    let (mut program, mut checked) = (original.clone(), PassCheck { passes: passes.len(), runs: 0, untested });
    for (nth, &(index, pass)) in passes.iter().enumerate() {
        pass.apply(&mut program);
        match judge.judge(&program, whole.is_err()) {
            Err(evidence) => {
                let step = judge.wrong_step(&after(original, &passes[..nth]), pass);
                return Err(WrongPass { pass: index, step: Some(step), evidence });
            }
            Ok(Verdict::CouldNotTest(obstacle)) => _ = checked.untested.get_or_insert((index, obstacle)),
            Ok(Verdict::NoDifference { runs, .. }) => checked.runs += runs,
            Ok(_) => checked.runs += 1,
        }
    }
    Ok(checked)
}

fn after(original: &Program, passes: &[(usize, &PassRecord)]) -> Program {
    let mut program = original.clone();
    for (_, pass) in passes {
        pass.apply(&mut program);
    }
    program
}

struct Judge<'p> {
    original: &'p Program,
    /// From the first search of each subprogram, or of the whole program.
    examples: FxHashMap<(Option<String>, Calls), Vec<Example>>,
}

impl Judge<'_> {
    /// The error is the evidence against the program.
    fn judge(&mut self, program: &Program, searches_afresh: bool) -> Result<Verdict, String> {
        verify(program).map_err(|broken| format!("the IR is broken {broken}"))?;
        let verdict = judge_each(self.original, program, None, Rules::PASS, |pair| {
            let called = (pair.routine.clone(), pair.calls);
            let Some(examples) = self.examples.get(&called) else {
                return search(pair, Some(self.examples.entry(called).or_default()));
            };
            match replay(pair, examples) {
                Some(difference) => Verdict::Differs(difference),
                None if searches_afresh => search(pair, None),
                None => Verdict::NoDifference { runs: examples.len() as u64, unreached: [0, 0] },
            }
        });
        if verdict.difference().is_some() { Err(verdict.to_string()) } else { Ok(verdict) }
    }

    /// A pass need only be whole when it ends, so this looks from the end for the last step that left the program right.
    fn wrong_step(&mut self, before: &Program, pass: &PassRecord) -> usize {
        let edits = (0..pass.steps.len()).filter(|&step| !pass.steps[step].edits().is_empty());
        let was_right = |&step: &usize| {
            let mut program = before.clone();
            for step in &pass.steps[..step] {
                step.apply(&mut program);
            }
            self.judge(&program, true).is_ok()
        };
        edits.rev().find(was_right).unwrap_or(0)
    }
}
