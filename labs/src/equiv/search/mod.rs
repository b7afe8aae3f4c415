//! Looks for an input on which two programs differ.
//!
//! Plain inputs come first. A trial that enters a block a new number of times, or puts a comparison on a new side of
//! its boundary, is kept. Random trials then take turns with trials that `steer` makes from the kept ones.

mod steer;

use std::ops::ControlFlow::{self, Break, Continue};

use do10_ir::Value;
use do10_ir::run::{Cause, Failure};
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::assembly::{partial_access, turns, unset};
use super::example::Example;
use super::pair::Pair;
use super::reach::{self, Coverage};
use super::runner::{Finding, Runner, is_limit};
use super::trial::{Style, Trial, digest};
use super::{
    Difference, ORIGINAL, OTHER, Obstacle, Proof, Statement, Verdict, difference, endless, period, shrink, unassigned,
};

/// With fewer runs than this that count, the programs were not tested.
const ENOUGH_RUNS: u64 = 16;
/// The most statements that the original may run on a typical input.
const MOST_STEPS: u64 = 10_000_000;
/// How many times the usual limit a few runs may take, to get to the far end of a long loop.
const LONG_RUN: u64 = 100;
/// How many times the usual effort to spend before saying that part of the other was not tested.
const LONGER_LOOK: u64 = 4;
/// The most trips that a run is given just to get past a boundary, and how many of those it tries.
const LATEST_TRIP: i64 = 100_000;
const MOST_BOUNDARIES: usize = 4;
const MANY_TRIPS: [i64; 5] = [13, 18, 23, 32, 41];

type Step<T = ()> = ControlFlow<Box<Difference>, T>;

struct Search<'p> {
    runner: Runner<'p>,
    rng: Rng,
    budget: u64,
    coverage: [Coverage; 2],
    kept: Vec<Trial>,
    /// The kept trials before this one have been explored.
    explored: usize,
    attempts: [Vec<u8>; 2],
    tried: u64,
    valid: u64,
    distinct: FxHashSet<u64>,
    examples: Option<&'p mut Vec<Example>>,
    /// Each way in which runs were void, how often, and an example.
    failures: Vec<(u64, Box<Failure>)>,
    /// How many more of these costly things may be done.
    long_runs: u32,
    suspects: u32,
    endless_checks: u32,
    /// Whether every small input catches the original in a loop, which no higher limit would end.
    is_endless: bool,
    /// Something that rules out a pass, though the search goes on for a difference.
    doubt: Option<Obstacle>,
}

/// Each input on which the programs agree goes into `examples`.
pub(crate) fn search(pair: &Pair, examples: Option<&mut Vec<Example>>) -> Verdict {
    let (runner, rules) = (Runner::new(pair), pair.rules);
    let size = pair.programs[ORIGINAL].size() as u64;
    let mut search = Search {
        rng: Rng::with_seed(10),
        budget: rules.effort + rules.effort * size.min(2000) / 100,
        coverage: runner.traces.each_ref().map(Coverage::new),
        kept: Vec::new(),
        explored: 0,
        attempts: runner.traces.each_ref().map(|trace| vec![0; trace.probes.len()]),
        tried: 0,
        valid: 0,
        distinct: FxHashSet::default(),
        examples,
        failures: Vec::new(),
        long_runs: 4,
        suspects: 8,
        endless_checks: 8,
        is_endless: true,
        doubt: None,
        runner,
    };
    match search.run() {
        Break(difference) => Verdict::Differs(difference),
        Continue(verdict) => search.doubt.map_or(verdict, Verdict::CouldNotTest),
    }
}

impl Search<'_> {
    fn run(&mut self) -> Step<Verdict> {
        if let Some(verdict) = self.calibrate()? {
            return Continue(verdict);
        }
        for style in [Style::Zero, Style::Tiny, Style::Small, Style::Long, Style::Medium, Style::Constants] {
            self.attempt(&Trial::styled(0, style, Style::Medium))?;
        }
        self.outlast()?;
        let mut verdict = self.spend_effort()?;
        // An answer is not turned away before a longer look at what was left untested.
        if verdict.untested().is_some() && self.doubt.is_none() {
            if self.runner.pair.answer.is_some() {
                self.lengthen_loops()?;
            }
            self.budget = self.runner.work + LONGER_LOOK * self.budget;
            for attempts in &mut self.attempts {
                attempts.fill(0);
            }
            verdict = self.spend_effort()?;
        }
        Continue(verdict)
    }

    fn spend_effort(&mut self) -> Step<Verdict> {
        while self.has_effort() || self.second_wind() {
            for _ in 0..8 {
                let trial = Trial::random(&mut self.rng);
                self.attempt(&trial)?;
                self.mutate()?;
            }
            if self.explored < self.kept.len() {
                self.explored += 1;
                self.explore(self.kept[self.explored - 1].clone(), false)?;
            }
            let trial = if self.rng.bool() { self.any_kept() } else { Trial::random(&mut self.rng) };
            let is_greedy = self.rng.u8(..4) > 0;
            self.explore(trial, is_greedy)?;
            self.solve_two()?;
        }
        Continue(if self.valid < ENOUGH_RUNS { self.too_few() } else { self.conclude() })
    }

    /// The verdict when the runs have all agreed.
    fn conclude(&mut self) -> Verdict {
        let runs = self.distinct.len() as u64;
        let verdict = |unreached: Result<_, _>| {
            unreached.map_or_else(Verdict::CouldNotTest, |unreached| Verdict::NoDifference { runs, unreached })
        };
        if let Some(answer) = &self.runner.pair.answer {
            return verdict(turns::untested(&mut self.runner, answer, &self.coverage, &self.kept, runs));
        }
        if let Some(site) = reach::untested_period(self.runner.pair, &self.runner.traces[OTHER], &self.coverage[OTHER])
        {
            let statement = Statement::new(&self.runner.pair.programs[OTHER], site);
            return Verdict::CouldNotTest(Obstacle::NewPeriod { statement, runs });
        }
        verdict(reach::unreached(&mut self.runner, &self.coverage, &self.kept, runs))
    }

    /// A divisor, a mask or the end of an array that only one of them has may start to matter on a late trip.
    fn outlast(&mut self) -> Step {
        let [ours, mut theirs] = self.runner.pair.programs.each_ref().map(|program| period::boundaries(program));
        if let Some(assembly) = self.runner.pair.assembly(OTHER) {
            theirs.extend(assembly.boundaries());
        }
        let boundaries = ours.symmetric_difference(&theirs).filter(|&&boundary| boundary <= LATEST_TRIP);
        let (usual, work) = (self.runner.steps, self.runner.work);
        let trial = Trial::styled(0, Style::Positive, Style::Positive);
        for &boundary in boundaries.sorted().rev().take(MOST_BOUNDARIES).rev() {
            self.attempt(&trial)?;
            // Enough for a nest of two loops, if the boundary is low.
            self.runner.steps = (usual + LONG_RUN * (boundary * boundary) as u64).min(MOST_STEPS).max(usual);
            let (keys, start) = (self.integers(), self.runner.work);
            for &(key, ..) in &keys {
                if self.runner.work - start < self.budget {
                    self.attempt(&trial.with(key, Value::Int(boundary + 2)))?;
                }
            }
        }
        self.runner.steps = usual;
        self.budget += self.runner.work - work;
        Continue(())
    }

    /// A loop that has been unrolled and pipelined goes round only after many trips, which in a nest is a long run.
    fn lengthen_loops(&mut self) -> Step {
        let usual = std::mem::replace(&mut self.runner.steps, MOST_STEPS / 4);
        let mut trial = Trial::styled(0, Style::Positive, Style::Positive);
        self.attempt(&trial)?;
        let keys = self.integers();
        for trips in MANY_TRIPS {
            trial.fixed.extend(keys.iter().map(|&(key, ..)| (key, Value::Int(trips))));
            if !matches!(self.attempt(&trial)?, Finding::Same) {
                break;
            }
        }
        self.runner.steps = usual;
        Continue(())
    }

    /// Raises the limit on steps until small inputs stay within it. A program with no input is settled here.
    fn calibrate(&mut self) -> Step<Option<Verdict>> {
        let first = self.runner.steps;
        loop {
            let (mut cut_short, mut longest, mut has_input) = (0, 0, true);
            for seed in 0..4 {
                let finding = self.attempt(&Trial::styled(seed, Style::Positive, Style::Positive))?;
                let at_limit = matches!(&finding, Finding::Void(failure) if is_limit(failure.cause));
                let is_caught = at_limit && endless::is_caught_early(&self.runner);
                let needs_more = at_limit && !is_caught;
                self.is_endless &= is_caught;
                cut_short += usize::from(needs_more);
                longest = longest.max(self.runner.original.cost.executed);
                has_input = !self.runner.supply.touched.is_empty() || !self.runner.pair.slots.is_empty();
                match finding {
                    _ if has_input && cut_short < 3 => {}
                    Finding::Same if self.runner.pair.keeps_values || self.runner.pair.is_seen_to_keep_values() => {
                        return Continue(Some(self.conclude()));
                    }
                    Finding::Same => return Continue(Some(Verdict::Proved(Proof::NoInput))),
                    _ if needs_more && self.runner.steps <= 10 * MOST_STEPS => break,
                    _ => return Continue(Some(self.too_few())),
                }
            }
            if !has_input {
                self.runner.steps *= 8;
            } else if cut_short < 3 {
                self.runner.steps = self.runner.steps.max(4 * longest).min(MOST_STEPS);
                self.budget += self.runner.work;
                return Continue(None);
            } else if self.runner.steps < MOST_STEPS {
                self.runner.steps = MOST_STEPS.min(8 * self.runner.steps);
            } else {
                // These may never end. Other inputs may, and a low limit leaves the effort to find them.
                (self.runner.steps, self.runner.work) = (first, 0);
                return Continue(None);
            }
        }
    }

    /// A slow program gets more than its share, if that is what it takes to run it often enough.
    fn has_effort(&self) -> bool {
        let work = self.runner.work;
        work < self.budget || self.valid < 2 * ENOUGH_RUNS && work < 8 * self.budget
    }

    /// Small inputs can mislead the calibration by failing early. If the rest were cut short, this starts again.
    fn second_wind(&mut self) -> bool {
        let commonest = self.failures.iter().max_by_key(|failure| failure.0);
        let cut_short = commonest.is_some_and(|failure| failure.1.cause == Cause::StepLimit);
        let is_needed =
            cut_short && !self.is_endless && self.valid < ENOUGH_RUNS && self.runner.steps < MOST_STEPS / 100;
        if is_needed {
            self.runner.steps *= 16;
            self.budget += self.runner.work / 4;
        }
        is_needed
    }

    fn too_few(&self) -> Verdict {
        let commonest = self.failures.iter().max_by_key(|failure| failure.0);
        let (error, in_other) = match commonest {
            Some((_, failure)) => {
                (failure.to_string(), failure.cause == Cause::Given && self.runner.pair.answer.is_some())
            }
            None => ("it takes far longer than the original".into(), true),
        };
        let routine = self.runner.pair.routine.clone();
        Verdict::CouldNotTest(Obstacle::TooFewRuns { valid: self.valid, tried: self.tried, error, in_other, routine })
    }

    /// Runs a trial, and learns what there is to learn from it.
    fn attempt(&mut self, trial: &Trial) -> Step<Finding> {
        self.tried += 1;
        let finding = self.runner.run(trial);
        match &finding {
            Finding::Same => self.note_agreement(trial),
            Finding::Void(failure) => {
                match self.failures.iter_mut().find(|(_, example)| example.cause == failure.cause) {
                    Some((count, _)) => *count += 1,
                    None => self.failures.push((1, failure.clone())),
                }
                // This is no error of the original's, so the run cannot be set aside as if it were.
                if failure.cause == Cause::Unrunnable {
                    self.doubt.get_or_insert(Obstacle::Unrunnable(failure.to_string()));
                }
                if failure.cause == Cause::StepLimit && self.endless_checks > 0 && self.runner.other_ends(trial) {
                    self.endless_checks -= 1;
                    if let Some(difference) = endless::only_original_loops(&self.runner) {
                        return Break(difference);
                    }
                }
            }
            Finding::Suspect if self.suspects == 0 => {}
            Finding::Suspect => {
                self.suspects -= 1;
                let simplest = shrink::shrink(&mut self.runner, trial.clone());
                if let Some(difference) = difference::confirm(&mut self.runner, &simplest) {
                    return Break(difference);
                }
                self.runner.run(trial);
            }
            Finding::Differs => {
                if let Some(difference) = difference::simplest(&mut self.runner, trial.clone()) {
                    return Break(difference);
                }
                self.doubt.get_or_insert(Obstacle::Unconfirmed);
                self.runner.run(trial);
            }
        }
        Continue(finding)
    }

    /// Counts the trial that has just been run, and keeps it if it took either program somewhere new.
    fn note_agreement(&mut self, trial: &Trial) {
        self.valid += 1;
        let touched = self.runner.supply.touched.iter();
        let input = touched.fold(0_u64, |sum, touch| sum.wrapping_add(digest(&(touch.key, touch.value))));
        if self.distinct.insert(input)
            && let Some(examples) = &mut self.examples
        {
            examples.push(Example::last(&self.runner));
        }
        let news = [ORIGINAL, OTHER].map(|side| self.coverage[side].add(&self.runner.traces[side], input));
        if news.contains(&true) {
            self.kept.push(trial.clone());
        }
        if self.doubt.is_none() {
            self.doubt = match &self.runner.pair.answer {
                Some(answer) => partial_access(&mut self.runner, answer)
                    .or_else(|| unset::relied_on(&mut self.runner, answer, trial, self.valid)),
                None if self.runner.pair.rules.is_answer => unassigned::relied_on(&mut self.runner, trial),
                None => None,
            };
        }
    }

    fn any_kept(&mut self) -> Trial {
        match self.kept.len() as u32 {
            0 => Trial::random(&mut self.rng),
            count => self.kept[self.rng.u32(..count) as usize].clone(),
        }
    }
}
