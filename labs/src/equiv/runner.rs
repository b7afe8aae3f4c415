//! Runs both programs on one trial, and compares them.

use std::io::{self, Write};

use do10_ir::run::{Cause, Datum, Ending, Failure, Machine, Observer, Outcome, Place, Site, Watch};
use do10_ir::{BlockId, RoutineId, Type, Value, VarId, Variable};

use super::pair::{Filling, Pair};
use super::supply::{self, Supply};
use super::trace::Trace;
use super::trial::{Key, Trial, magnitude};
use super::{ORIGINAL, OTHER, Rules};

/// In statements, what it costs to start a run, and to make up a value.
const RUN_COST: u64 = 120;
const VALUE_COST: u64 = 25;

pub struct Runner<'p> {
    pub pair: &'p Pair<'p>,
    pub rules: Rules,
    /// How many statements the original may run.
    pub steps: u64,
    /// The effort spent so far.
    pub work: u64,
    pub supply: Supply,
    pub traces: [Trace; 2],
    /// How many statements the original last ran.
    pub executed: u64,
    /// How the original last ended well.
    pub ending: Ending,
    pub printed: [Vec<u8>; 2],
    machines: [Machine<'p>; 2],
    /// The memory that the programs' own declarations need.
    declared: u64,
}

#[derive(Debug)]
pub enum Finding {
    Same,
    /// The input does not count, because this side failed.
    Void(usize, Box<Failure>),
    Differs,
    /// The other reached a limit that the original stayed far below. It may only be slow.
    Suspect,
}

impl<'p> Runner<'p> {
    pub fn new(pair: &'p Pair, rules: Rules) -> Runner<'p> {
        let machines = machines(pair, Watch::Decisions);
        Runner {
            pair,
            rules,
            steps: 1000 + 10 * pair.programs[ORIGINAL].size() as u64,
            work: 0,
            supply: Supply::new(pair),
            traces: [ORIGINAL, OTHER].map(|side| Trace::new(&pair.programs[side], machines[side].probes())),
            executed: 0,
            ending: Ending::default(),
            machines,
            printed: Default::default(),
            declared: declared_bytes(pair),
        }
    }

    pub fn run(&mut self, trial: &Trial) -> Finding {
        self.supply.start(self.pair, trial);
        self.traces[OTHER].clear();
        let original = self.run_side(ORIGINAL, trial, self.steps, usize::MAX);
        (self.executed, self.supply.by_original) = (original.executed, self.supply.touched.len());
        self.ending = match original.end {
            Ok(ending) => ending,
            Err(failure) => return Finding::Void(ORIGINAL, Box::new(failure)),
        };
        let other = self.run_side(OTHER, trial, allowance(self.pair, self.executed), self.printed[ORIGINAL].len());
        judge(self.pair, self.rules, &self.ending, other.end, &self.printed)
    }

    /// Whether the other program ends, on the trial that the original has just failed to finish.
    pub fn other_ends(&mut self, trial: &Trial) -> bool {
        self.run_side(OTHER, trial, self.steps, usize::MAX).end.is_ok()
    }

    fn run_side(&mut self, side: usize, trial: &Trial, steps: u64, room: usize) -> Outcome {
        let (machine, trace, supply) = (&mut self.machines[side], &mut self.traces[side], &mut self.supply);
        let given = supply::given(&supply.touched, self.pair, side, false);
        let stdin = if side == OTHER { supply.stdin.clone() } else { String::new() };
        trace.clear();
        self.printed[side].clear();
        machine.limits.steps = steps;
        machine.limits.memory = memory_for(self.declared, steps);
        let mut watcher = Watcher { pair: self.pair, side, trial, trace, supply };
        let mut output = Capped { text: &mut self.printed[side], room };
        let outcome = machine.run_observed(&given, &mut stdin.as_bytes(), &mut output, &mut watcher);
        self.traces[side].finish();
        let values = self.supply.touched.len() as u64;
        self.work += RUN_COST + outcome.executed + VALUE_COST * values / 2 + machine.memory_used() / 128;
        self.work += 2 * self.printed[side].len() as u64;
        outcome
    }
}

pub fn machines<'p>(pair: &'p Pair, watch: Watch) -> [Machine<'p>; 2] {
    pair.programs.each_ref().map(|program| Machine::watching(program, watch).expect("both programs of a pair can run"))
}

/// Compares a run of the other program with a run of the original that ended well.
pub fn judge(
    pair: &Pair,
    rules: Rules,
    original: &Ending,
    other: Result<Ending, Failure>,
    printed: &[Vec<u8>; 2],
) -> Finding {
    let other = match other {
        _ if !printed[ORIGINAL].starts_with(&printed[OTHER]) => return Finding::Differs,
        Err(failure) if failure.cause == Cause::Overflow && !rules.overflow_differs => {
            return Finding::Void(OTHER, Box::new(failure));
        }
        Err(failure) if is_limit(failure.cause) => return Finding::Suspect,
        Err(_) => return Finding::Differs,
        Ok(ending) => ending,
    };
    let same_datum =
        |a: &Datum, b: &Datum| pair.twins[a.var] == Some(b.var) && a.place == b.place && same(a.value, b.value);
    let same_results = original.results.len() == other.results.len()
        && original.results.iter().zip(&other.results).all(|(a, b)| same_datum(a, b));
    let same_return = match (original.returned, other.returned) {
        (Some(a), Some(b)) => same(a, b),
        (a, b) => a == b || !returns_matter(pair),
    };
    let same_end = original.stopped == other.stopped || !stopping_matters(pair);
    let agree = printed[ORIGINAL].len() == printed[OTHER].len() && same_results && same_return && same_end;
    if agree { Finding::Same } else { Finding::Differs }
}

/// Where nothing would follow, `stop` is just a way to end.
pub fn stopping_matters(pair: &Pair) -> bool {
    pair.routine.is_some() || !pair.entry(ORIGINAL).results.is_empty() || returns_matter(pair)
}

fn returns_matter(pair: &Pair) -> bool {
    pair.entry(ORIGINAL).returns.is_some()
}

/// All NaNs print alike, but the two zeros do not.
pub fn same(a: Value, b: Value) -> bool {
    a == b || magnitude(a).is_nan() && magnitude(b).is_nan()
}

pub fn is_limit(cause: Cause) -> bool {
    matches!(cause, Cause::StepLimit | Cause::DepthLimit | Cause::MemoryLimit)
}

/// How many statements the other may run, where the original ran so many.
pub fn allowance(pair: &Pair, executed: u64) -> u64 {
    2000 + 20 * (executed + pair.programs[OTHER].size() as u64)
}

pub fn memory_for(declared: u64, steps: u64) -> u32 {
    declared.saturating_mul(4).saturating_add(steps * 256).min(1 << 30) as u32
}

pub fn declared_bytes(pair: &Pair) -> u64 {
    let needs = pair.programs.iter().map(|program| {
        let variables = program.routines.values().flat_map(|routine| routine.vars().values());
        let areas = program.areas.values().map(|area| area.bytes);
        variables.filter_map(Variable::bytes).chain(areas).fold(0, u64::saturating_add)
    });
    needs.fold(0, u64::max)
}

struct Watcher<'a> {
    pair: &'a Pair<'a>,
    side: usize,
    trial: &'a Trial,
    trace: &'a mut Trace,
    supply: &'a mut Supply,
}

impl Observer for Watcher<'_> {
    fn entered(&mut self, routine: RoutineId, block: BlockId) {
        self.trace.enter(routine, block);
    }

    fn compared(&mut self, probe: usize, site: Site, left: Value, right: Value) {
        self.trace.compare(probe, site, left, right);
    }

    fn accessing(&mut self, probe: usize, object: u32, offset: i64, stores: bool) {
        self.trace.access(probe, object, offset, stores);
    }

    fn element(&mut self, array: VarId, offset: i64, place: Place, ty: Type) -> Value {
        match self.pair.slot_of[self.side][array].map(|n| (n, &self.pair.slots[n as usize])) {
            Some((n, slot)) if slot.filling == Filling::Lazy => {
                self.supply.take(self.trial, Key::Element(n, offset), place, slot.ty)
            }
            _ => Value::zero(ty),
        }
    }

    /// The original is given whatever it asks for. The other must make do with the same text.
    fn input(&mut self, ty: Type) -> Option<Value> {
        (self.side == ORIGINAL).then(|| self.supply.read(self.trial, ty))
    }

    fn end_line(&mut self) -> bool {
        if self.side == ORIGINAL {
            self.supply.end_line(self.trial);
        }
        self.side == ORIGINAL
    }
}

/// Collects output, and stops the run once there is more than `room`.
pub struct Capped<'a> {
    pub text: &'a mut Vec<u8>,
    pub room: usize,
}

impl Write for Capped<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.text.extend(bytes);
        if self.text.len() > self.room.min(1 << 26) { Err(io::ErrorKind::StorageFull.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
