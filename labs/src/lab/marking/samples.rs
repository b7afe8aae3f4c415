//! A few fixed inputs, on which programs are counted and compared. A problem stores them, so counts never change.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use do10_ir::run::{Cause, Datum, Limits, Machine, Mode, Observer, Selector, Watch};
use do10_ir::{BlockId, EntityRef, Instr, Program, Routine, RoutineId, Type, Value, VarId};
use itertools::Itertools;

use crate::generate::dice::Dice;

/// A value for each scalar input. Arrays and `input` get values that follow from these.
pub(crate) type Sample = BTreeMap<String, i32>;

const COUNT: usize = 16;
/// What any run may take, whatever an answer declares or does.
const LIMITS: Limits = Limits { steps: 200_000, depth: 1_000, memory: 4 << 20, allocation: 64 << 20, output: 1 << 20 };

/// How many inputs are drawn for long runs, and how many of the longest are kept.
const LONG_DRAWN: usize = 48;
const LONG_KEPT: usize = 12;
/// The largest input for a loop, a nest of two and a deeper one. Each makes up to about 2,000 innermost trips.
const LONG_VALUES: [i128; 3] = [2_000, 45, 12];
/// The original's long runs are far within the limit, so that a slower answer can still be counted.
const LONG_STEPS: u64 = LIMITS.steps / 5;

/// What a run shows from outside.
pub(crate) type Behaviour = (Vec<u8>, Result<Vec<String>, Cause>);

pub(crate) struct Run {
    pub behaviour: Behaviour,
    pub executed: u64,
    /// How often each block was entered.
    pub visits: Vec<u64>,
}

/// Inputs on which the program ends without error. The first few are all positive, so that loops run.
pub(crate) fn choose(program: &Program, dice: &mut Dice) -> Vec<Sample> {
    let scalars = scalar_inputs(entry(program));
    let mut sample = |nth: usize| -> Sample {
        let mut value = || match nth {
            0..4 => dice.between(3, 9),
            _ if dice.chance(25) => 0,
            _ => dice.between(-4, 12),
        };
        scalars.clone().map(|name| (name, value() as i32)).collect()
    };
    let samples = (0..COUNT).map(&mut sample).unique().collect_vec();
    let ends = narrow_runs(program, &samples).map(|run| run.behaviour.1.is_ok()).collect_vec();
    samples.into_iter().zip(ends).filter_map(|(sample, ends)| ends.then_some(sample)).collect()
}

/// Inputs for someone's own program. They also say what it reads, and try its constants, so as to take every branch.
pub(crate) fn covering(program: &Program) -> Vec<Sample> {
    const DRAWS: usize = 200;
    const MOST_ADDED: usize = 8;
    let (routine, mut dice) = (entry(program), Dice::new(0));
    let mut samples = choose(program, &mut dice);
    let reads = routine.instrs().filter(|instr| matches!(instr, Instr::Input { .. })).count();
    let names = scalar_inputs(routine).chain((1..=reads as i64).map(nth_input)).collect_vec();

    let mut values = Vec::from_iter(-2..=9);
    for instr in routine.instrs() {
        instr.each_operand(|operand| {
            let constant = operand.int().and_then(|n| i32::try_from(n).ok());
            values.extend(constant.into_iter().flat_map(|n| [n.saturating_sub(1), n, n.saturating_add(1)]));
        });
    }
    let drawn = (0..DRAWS).map(|_| names.iter().map(|name| (name.clone(), dice.pick(&values))).collect());
    let drawn: Vec<Sample> = drawn.unique().collect();

    let route = |run: &Run| run.visits.iter().positions(|&times| times > 0).collect_vec();
    let mut routes = narrow_runs(program, &samples).map(|run| route(&run)).collect_vec();
    let most = samples.len() + MOST_ADDED;
    for (sample, run) in drawn.iter().zip(runs_on(program, &drawn, false, LONG_STEPS)) {
        if samples.len() < most && run.behaviour.1.is_ok() && !routes.contains(&route(&run)) {
            routes.push(route(&run));
            samples.push(sample.clone());
        }
    }
    samples
}

fn scalar_inputs(routine: &Routine) -> impl Iterator<Item = String> + Clone {
    let inputs = routine.inputs.iter().map(|&var| &routine[var]);
    inputs.filter(|var| var.is_scalar() && !var.ty.is_address()).map(|var| var.name.to_string())
}

/// The name under which a sample may hold what is read, counting from 1.
fn nth_input(nth: i64) -> String {
    format!("input {nth}")
}

pub(crate) fn gives_input(sample: &Sample) -> bool {
    sample.contains_key(&nth_input(1))
}

/// Inputs that keep loops of this depth going. They are not stored, so that no answer is written to fit them; but
/// stored targets were measured on them, so the way that they are drawn must not change.
pub(crate) fn long(program: &Program, stored: &[Sample], depth: usize) -> Vec<Sample> {
    let (mut dice, largest) = (Dice::new(0), LONG_VALUES[depth.clamp(1, LONG_VALUES.len()) - 1]);
    let mut value = || if dice.chance(10) { 0 } else { dice.between(-largest / 3, largest) as i32 };
    let names = stored.first().into_iter().flat_map(Sample::keys);
    let drawn = (0..LONG_DRAWN).map(|_| names.clone().map(|name| (name.clone(), value())).collect());
    let mut untried: Vec<Sample> = drawn.chain(stored.iter().cloned()).unique().collect();
    let mut found = Vec::new();
    // An input that the program cannot take, as for a small array, is tried again with smaller values.
    for _ in 0..=largest.ilog(4) {
        let mut smaller = Vec::new();
        for (sample, run) in untried.iter().zip(runs_on(program, &untried, false, LONG_STEPS)) {
            match run.behaviour.1 {
                Ok(_) => found.push((Reverse(run.executed), sample.clone())),
                Err(_) => smaller.push(sample.iter().map(|(name, value)| (name.clone(), value / 4)).collect()),
            }
        }
        untried = smaller;
    }
    let longest = found.into_iter().sorted().dedup().take(LONG_KEPT).map(|(_, sample)| sample).collect_vec();
    if longest.is_empty() { stored.to_vec() } else { longest }
}

/// Runs with integers of 64 bits, as an answer has.
pub(crate) fn runs<'a>(program: &'a Program, samples: &'a [Sample]) -> impl Iterator<Item = Run> + 'a {
    runs_on(program, samples, true, LIMITS.steps)
}

/// Runs in which an integer may overflow, as the original's may.
pub(crate) fn narrow_runs<'a>(program: &'a Program, samples: &'a [Sample]) -> impl Iterator<Item = Run> + 'a {
    runs_on(program, samples, false, LIMITS.steps)
}

fn runs_on<'a>(program: &'a Program, samples: &'a [Sample], wide: bool, steps: u64) -> impl Iterator<Item = Run> + 'a {
    let routine = entry(program);
    let mode = Mode { watch: Watch::Decisions, wide, ..Mode::default() };
    let mut machine = Machine::in_mode(program, mode).expect("it has an entry");
    machine.limits = Limits { steps, ..LIMITS };
    samples.iter().map(move |sample| {
        let given = sample.iter().filter_map(|(name, &n)| {
            let var = routine.lookup(name).filter(|var| routine.inputs.contains(var) && routine[*var].is_scalar())?;
            Some(Datum::scalar(var, typed(n.into(), routine[var].ty)))
        });
        let salt = sample.values().map(|&n| i64::from(n)).sum();
        let (mut world, mut printed) = (World { routine, sample, salt, read: 0, visits: Vec::new() }, Vec::new());
        let outcome = machine.run_observed(&given.collect_vec(), &mut std::io::empty(), &mut printed, &mut world);
        let results = outcome.end.map(|end| end.results.iter().map(|datum| datum.spelt(routine).to_string()).collect());
        let behaviour = (printed, results.map_err(|failure| failure.cause));
        Run { behaviour, executed: outcome.executed, visits: world.visits }
    })
}

/// "With `a = 3, n = 5`"
pub(crate) fn with(sample: &Sample) -> String {
    if sample.is_empty() { "On a trial run".into() } else { format!("With `{}`", spelt(sample)) }
}

pub(crate) fn spelt(sample: &Sample) -> String {
    sample.iter().map(|(name, value)| format!("{name} = {value}")).join(", ")
}

pub(crate) fn entry(program: &Program) -> &Routine {
    &program[program.entry().expect("a lab's program has an entry")]
}

/// Supplies arrays and input. Stored targets were measured with these formulas, so they must not change.
struct World<'a> {
    routine: &'a Routine,
    sample: &'a Sample,
    salt: i64,
    read: i64,
    visits: Vec<u64>,
}

impl Observer for World<'_> {
    fn entered(&mut self, _: RoutineId, block: BlockId) {
        self.visits.resize(self.visits.len().max(block.index() + 1), 0);
        self.visits[block.index()] += 1;
    }

    fn element(&mut self, array: VarId, _: i64, place: Selector, ty: Type) -> Value {
        let spelt = format!("{}{place}", self.routine[array].name);
        let mixed = spelt.bytes().fold(self.salt, |mixed, byte| (mixed * 31 + i64::from(byte)).rem_euclid(1009));
        typed(mixed * 7 % 17 - 4, ty)
    }

    fn input(&mut self, ty: Type) -> Option<Value> {
        self.read += 1;
        let given = self.sample.get(&nth_input(self.read)).map(|&n| n.into());
        Some(typed(given.unwrap_or((self.salt + 5 * self.read).rem_euclid(7) + 2), ty))
    }

    /// There is no real input whose line could end.
    fn end_line(&mut self) -> bool {
        true
    }
}

fn typed(n: i64, ty: Type) -> Value {
    match Value::zero(ty) {
        Value::Int(_) if !ty.is_address() => Value::Int(n),
        Value::Real(_) => Value::Real(n as f32),
        Value::Double(_) => Value::Double(n as f64),
        Value::Logical(_) => Value::Logical(n % 2 != 0),
        zero => zero,
    }
}
