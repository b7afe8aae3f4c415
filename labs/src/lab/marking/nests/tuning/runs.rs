//! Runs a kernel at one size after another, on data that no answer can know, and counts its misses.

use std::collections::BTreeMap;
use std::io;

use do10_ir::run::cache::CacheCounts;
use do10_ir::run::{Cause, Datum, Failure, Limits, Machine, Mode, Observer, Selector, Site, Watch};
use do10_ir::{Program, Routine, RoutineId, Type, Value, VarId};
use itertools::Itertools;

use super::reach::{Comparisons, roundings};
use super::reading::{Answer, words};
use crate::generate::dice::Dice;
use crate::lab::marking::Feedback;
use crate::lab::marking::samples::entry;

/// The name of a kernel's size. Stored targets were counted with the next two, so they must not change.
pub(super) const SIZE: &str = "n";
pub(crate) const MEASURED: i64 = 48;
/// It is fully associative, so it does not matter where an array lies, or in what order they are declared.
pub(crate) const CACHE: &str = "1k,32,32";

/// Every remainder of a small tile or an unrolled loop, and sizes on each side of the measured one.
const SIZES: [i64; 18] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 17, 35, MEASURED, 53];
/// How many of an answer's own numbers, from the largest, get sizes just past them.
const MOST_NUMBERS: usize = 3;
/// The largest size is the first of these at which the original is likely to stay within `LONGEST_RUN`.
const LARGEST: [i64; 3] = [300, 140, 66];
const LONGEST_RUN: u64 = 20_000_000;
/// An answer may run this many times as long as the original, though never for more than `3 * LONGEST_RUN`.
const PATIENCE: u64 = 100;
const LIMITS: Limits = Limits { steps: LONGEST_RUN, depth: 10, memory: 64 << 20, allocation: 1 << 30, output: 1 << 20 };

/// What a run shows from outside.
#[derive(PartialEq)]
struct Behaviour {
    printed: Vec<u8>,
    /// Each scalar, and each element that changed, with its value as it is spelt.
    results: BTreeMap<(String, Selector), String>,
}

struct Run {
    behaviour: Result<Behaviour, Failure>,
    executed: u64,
    counts: CacheCounts,
}

/// An answer beside the original.
pub(super) struct Trial<'a> {
    pub original: &'a Program,
    answer: &'a Answer,
    /// The data follow from the answer's text, so marks are repeatable and yet no answer can be written to fit them.
    salt: u64,
    pub largest: i64,
}

/// At the measured size. `None` if the run fails.
pub(crate) fn misses(program: &Program) -> Option<u64> {
    let run = run(program, MEASURED, 0, LONGEST_RUN / 3, &mut Comparisons::default());
    run.behaviour.is_ok().then(|| run.counts.total().misses)
}

impl<'a> Trial<'a> {
    pub(super) fn new(original: &'a Program, answer: &'a Answer) -> Trial<'a> {
        let work = |size| run(original, size, 0, LONGEST_RUN, &mut Comparisons::default()).executed as f64;
        let (small, double) = (work(8), work(16));
        let is_quick = |size: &i64| double * (double / small).powf((*size as f64 / 16.0).log2()) < LONGEST_RUN as f64;
        let largest = LARGEST.into_iter().find(is_quick).unwrap_or(LARGEST[2]);
        Trial { original, answer, salt: hash(0, answer.source.text.split_whitespace().flat_map(str::bytes)), largest }
    }

    /// Smallest first, so that a fault is shown where it is easiest to follow.
    pub(crate) fn sizes(&self) -> Vec<i64> {
        let numbers = words(&self.answer.source)
            .into_iter()
            .filter_map(|word| word.parse::<i64>().ok())
            .filter(|&it| it < self.largest);
        let own = numbers.sorted().rev().dedup().take(MOST_NUMBERS).flat_map(|it| [it, it + 1, 2 * it + 3]);
        SIZES.into_iter().chain(own.map(|size| size.min(self.largest))).sorted().dedup().collect()
    }

    /// The answer's misses at this size, or how it differs from the original.
    pub(crate) fn compare(&mut self, size: i64, comparisons: &mut Comparisons) -> Result<CacheCounts, Feedback> {
        let theirs = run(self.original, size, self.salt, LONGEST_RUN, &mut Comparisons::default());
        // Nothing is asked of an answer where the original fails.
        let Ok(expected) = theirs.behaviour else { return Ok(CacheCounts::default()) };
        let steps = (PATIENCE * (theirs.executed + 10_000)).min(3 * LONGEST_RUN);
        let ours = run(&self.answer.program, size, self.salt, steps, comparisons);
        let (line, what) = match ours.behaviour {
            Ok(found) if found == expected => return Ok(ours.counts),
            Ok(found) => (None, difference(&expected, &found)),
            Err(failure) if failure.cause == Cause::StepLimit => {
                (None, format!("the original ends after {} statements, but yours runs on", theirs.executed))
            }
            Err(failure) => {
                (self.answer.line(failure.span), format!("the original runs, but yours fails: {}", failure.message))
            }
        };
        Err(Feedback::new(line, format!("With `{SIZE} = {size}` and random data, {what}.")))
    }

    /// Whether the answer goes wrong just as another program does.
    pub(crate) fn answer_is_like(&self, other: &Program) -> bool {
        const TELLING_SIZE: i64 = 9;
        let [original, ours, theirs] = [self.original, &self.answer.program, other]
            .map(|it| run(it, TELLING_SIZE, self.salt, LONGEST_RUN, &mut Comparisons::default()).behaviour.ok());
        ours.is_some() && ours == theirs && ours != original
    }
}

/// A clause on the first result that differs.
fn difference(expected: &Behaviour, found: &Behaviour) -> String {
    const ROUNDING: f64 = 1e-5;
    let mut places = expected.results.keys().merge(found.results.keys());
    let Some(place @ (name, selector)) = places.find(|it| expected.results.get(it) != found.results.get(it)) else {
        return "yours does not print what the original does".into();
    };
    let [theirs, ours] = [expected, found].map(|it| it.results.get(place).map_or("unchanged", String::as_str));
    let is_near = match (theirs.parse::<f64>(), ours.parse::<f64>()) {
        (Ok(theirs), Ok(ours)) => (theirs - ours).abs() < ROUNDING * theirs.abs().max(1.0),
        _ => false,
    };
    let advice =
        if is_near { ". Reals round differently if they are added or multiplied in another order" } else { "" };
    format!("`{name}{selector}` ends up {theirs} in the original, but {ours} in yours{advice}")
}

fn run(program: &Program, size: i64, salt: u64, steps: u64, comparisons: &mut Comparisons) -> Run {
    let routine = entry(program);
    let watch = if roundings(routine).next().is_some() { Watch::Effects } else { Watch::Decisions };
    let mode = Mode { watch, wide: true, ..Mode::default() };
    let machine = match size {
        MEASURED => Machine::with_cache(program, mode, CACHE.parse().expect("it is a cache's shape")),
        _ => Machine::in_mode(program, mode),
    };
    let mut machine = machine.expect("it has an entry");
    machine.limits = Limits { steps, ..LIMITS };

    let given = routine.lookup(SIZE).filter(|var| routine.inputs.contains(var));
    let given = Vec::from_iter(given.map(|var| Datum::scalar(var, Value::Int(size))));
    for datum in &given {
        comparisons.note_value(size, datum);
    }
    let (mut world, mut printed) = (World { routine, size, salt, comparisons }, Vec::new());
    let outcome = machine.run_observed(&given, &mut io::empty(), &mut printed, &mut world);
    let result = |it: Datum| ((routine[it.var].name.to_string(), it.place), it.value.plain().to_string());
    let behaviour =
        outcome.end.map(|end| Behaviour { printed, results: end.results.into_iter().map(result).collect() });
    Run { behaviour, executed: outcome.executed, counts: machine.cache_counts() }
}

/// Supplies the arrays, an answer's own among them.
struct World<'a> {
    routine: &'a Routine,
    size: i64,
    salt: u64,
    comparisons: &'a mut Comparisons,
}

impl Observer for World<'_> {
    fn compared(&mut self, probe: usize, site: Site, left: Value, right: Value) {
        self.comparisons.note(self.size, probe, site, left, right);
    }

    fn assigned(&mut self, _: Site, _: RoutineId, datum: Datum) {
        self.comparisons.note_value(self.size, &datum);
    }

    /// Reals use all their digits, so that sums in another order round differently.
    fn element(&mut self, array: VarId, offset: i64, _: Selector, ty: Type) -> Value {
        let mut dice = Dice::new(hash(self.salt, self.routine[array].name.bytes().chain(offset.to_le_bytes())));
        let real = (0.25 + dice.below(1 << 30) as f64 / 1e9) * dice.pick(&[1.0, -1.0]);
        match Value::zero(ty) {
            Value::Int(_) if !ty.is_address() => Value::Int(1 + dice.below(9) as i64),
            Value::Real(_) => Value::Real(real as f32),
            Value::Double(_) => Value::Double(real),
            Value::Logical(_) => Value::Logical(real > 0.0),
            zero => zero,
        }
    }
}

/// FNV-1a, which is the same on every machine.
fn hash(salt: u64, bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325 ^ salt, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
