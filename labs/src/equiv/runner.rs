//! Runs both programs on one trial, and compares them.

use do10_ir::machine::UNSTATED_BYTES;
use do10_ir::run::{Cause, Datum, Ending, Failure, Limits, Observer, Selector, Site, Watch};
use do10_ir::{BlockId, RoutineId, Shape, Type, Value, VarId};

use super::allowance::Size;
use super::assembly::Simulation;
use super::pair::{Filling, Pair};
use super::player::Player;
use super::supply::{self, Supply};
use super::trace::Trace;
use super::transcript::Transcript;
use super::trial::{Key, Trial, magnitude};
use super::unassigned::{Read, Rubbish};
use super::{ORIGINAL, OTHER};

/// In statements, what it costs to start a run, and to make up a value.
const RUN_COST: u64 = 120;
const VALUE_COST: u64 = 25;

pub(crate) struct Runner<'p> {
    pub pair: &'p Pair<'p>,
    /// How many statements the original may run.
    pub steps: u64,
    /// The effort spent so far.
    pub work: u64,
    pub supply: Supply,
    pub traces: [Trace; 2],
    /// What each last read that had no value.
    pub unassigned: [Vec<Read>; 2],
    /// The original's last run.
    pub original: Transcript,
    players: [Player<'p>; 2],
    sizes: [Size; 2],
}

#[derive(Debug)]
pub(crate) enum Finding {
    Same,
    /// The input does not count, because the original failed, or the machine has no room for it.
    Void(Box<Failure>),
    Differs,
    /// The other reached a limit that the original stayed far below. It may only be slow.
    Suspect,
}

impl<'p> Runner<'p> {
    pub(super) fn new(pair: &'p Pair) -> Runner<'p> {
        let players = [ORIGINAL, OTHER].map(|side| pair.player(side, Watch::Decisions));
        let sizes = [ORIGINAL, OTHER].map(|side| pair.size(side));
        Runner {
            pair,
            steps: 1000 + 10 * sizes[ORIGINAL].statements,
            work: 0,
            supply: Supply::new(pair),
            traces: [ORIGINAL, OTHER].map(|side| match &players[side] {
                Player::Interpreter(machine) => Trace::new(&pair.programs[side], machine.probes()),
                Player::Simulator(_) => Trace::of_assembly(sizes[side].statements as usize),
            }),
            unassigned: Default::default(),
            original: Transcript::default(),
            players,
            sizes,
        }
    }

    pub(super) fn run(&mut self, trial: &Trial) -> Finding {
        self.supply.start(self.pair, trial);
        self.traces[OTHER].clear();
        let limits = self.sizes[ORIGINAL].for_original(self.steps);
        self.original = self.run_side(ORIGINAL, trial, limits, Rubbish::default());
        self.original.unread = self.supply.finish(self.pair);
        match &self.original.end {
            Ok(_) => self.run_other(trial, Rubbish::default()),
            Err(failure) => Finding::Void(Box::new(failure.clone())),
        }
    }

    /// Runs the other on the trial that the original has just finished.
    pub(crate) fn run_other(&mut self, trial: &Trial, rubbish: Rubbish) -> Finding {
        let other = self.run_side(OTHER, trial, self.original.cost.brisk(self.sizes[OTHER]), rubbish);
        if let Err(failure) = &other.end
            && self.is_beyond_machine()
        {
            return Finding::Void(Box::new(Failure { cause: Cause::Given, ..failure.clone() }));
        }
        judge(self.pair, &self.original, &other)
    }

    /// An undeclared array has cells without end, but on the machine only so many. Did the original use more?
    fn is_beyond_machine(&self) -> bool {
        const LARGEST_CELL: u64 = 8;
        let mut variables = self.pair.programs[ORIGINAL].routines.values().flat_map(|routine| routine.vars().values());
        self.pair.answer.is_some()
            && self.traces[ORIGINAL].farthest >= UNSTATED_BYTES / 2 / LARGEST_CELL
            && variables.any(|variable| variable.shape == Shape::Cells)
    }

    /// Whether the other program ends, on the trial that the original has just failed to finish.
    pub(crate) fn other_ends(&mut self, trial: &Trial) -> bool {
        let limits = Limits { steps: self.steps, ..self.original.cost.brisk(self.sizes[OTHER]) };
        self.run_side(OTHER, trial, limits, Rubbish::default()).end.is_ok()
    }

    /// The other's player, if the other is assembly.
    pub(crate) fn simulation(&mut self) -> &mut Simulation<'p> {
        let Player::Simulator(simulation) = &mut self.players[OTHER] else { panic!("the other is not assembly") };
        simulation
    }

    fn run_side(&mut self, side: usize, trial: &Trial, limits: Limits, rubbish: Rubbish) -> Transcript {
        let (player, trace, supply) = (&mut self.players[side], &mut self.traces[side], &mut self.supply);
        // Assembly is given the original's elements beforehand, which shows whether the machine has room for them.
        let given = supply::given(&supply.touched, self.pair, side, self.pair.assembly(side).is_some());
        let stdin = if side == OTHER { supply.stdin.clone() } else { String::new() };
        let unassigned = &mut self.unassigned[side];
        unassigned.clear();
        trace.clear();
        let mut watcher = Watcher { pair: self.pair, side, trial, trace, supply, unassigned, rubbish };
        let expected = Some(&self.original).filter(|original| side == OTHER && original.end.is_ok());
        let transcript = Transcript::of(player, limits, &given, &stdin, expected, &mut watcher);
        self.traces[side].finish();
        let values = self.supply.touched.len() as u64;
        let (used, allocated) = player.memory();
        self.work += RUN_COST + transcript.cost.executed / self.sizes[side].pace;
        self.work += VALUE_COST * values / 2 + used.max(allocated) / 128;
        self.work += 2 * transcript.printed.len() as u64;
        transcript
    }
}

/// Compares a run of the other program with a run of the original that ended well.
pub(crate) fn judge(pair: &Pair, original: &Transcript, other: &Transcript) -> Finding {
    let (ours, theirs) = match (&original.end, &other.end) {
        (Err(failure), _) => return Finding::Void(Box::new(failure.clone())),
        (_, Err(failure)) if failure.cause == Cause::Given && pair.answer.is_some() => {
            return Finding::Void(Box::new(failure.clone()));
        }
        _ if !original.printed.starts_with(&other.printed) => return Finding::Differs,
        (_, Err(failure)) if is_limit(failure.cause) => return Finding::Suspect,
        (_, Err(_)) => return Finding::Differs,
        (Ok(ours), Ok(theirs)) => (ours, theirs),
    };
    let same_unread = original.unread == other.unread || !pair.compares_unread || ours.stopped;
    let agree = original.printed.len() == other.printed.len() && same_ending(pair, ours, theirs) && same_unread;
    if agree { Finding::Same } else { Finding::Differs }
}

pub(crate) fn same_ending(pair: &Pair, original: &Ending, other: &Ending) -> bool {
    let same_datum =
        |a: &Datum, b: &Datum| pair.twins[a.var] == Some(b.var) && a.place == b.place && same(a.value, b.value);
    let same_results = original.results.len() == other.results.len()
        && original.results.iter().zip(&other.results).all(|(a, b)| same_datum(a, b));
    let same_return = match (original.returned, other.returned) {
        (Some(a), Some(b)) => same(a, b),
        (a, b) => a == b || !returns_matter(pair),
    };
    let same_status = original.exit_status() == other.exit_status();
    same_results && same_return && same_status && (original.stopped == other.stopped || !stopping_matters(pair))
}

/// Where nothing would follow, `stop` is just a way to end.
pub(crate) fn stopping_matters(pair: &Pair) -> bool {
    pair.routine.is_some() || !pair.entry(ORIGINAL).results.is_empty() || returns_matter(pair)
}

fn returns_matter(pair: &Pair) -> bool {
    pair.entry(ORIGINAL).returns.is_some()
}

/// All NaNs print alike, but the two zeros do not.
pub(super) fn same(a: Value, b: Value) -> bool {
    a == b || magnitude(a).is_nan() && magnitude(b).is_nan()
}

pub(crate) fn is_limit(cause: Cause) -> bool {
    matches!(cause, Cause::StepLimit | Cause::DepthLimit | Cause::MemoryLimit)
}

struct Watcher<'a> {
    pair: &'a Pair<'a>,
    side: usize,
    trial: &'a Trial,
    trace: &'a mut Trace,
    supply: &'a mut Supply,
    unassigned: &'a mut Vec<Read>,
    rubbish: Rubbish,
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

    fn element(&mut self, array: VarId, offset: i64, place: Selector, ty: Type) -> Value {
        match self.pair.slot_of[self.side][array].map(|n| (n, &self.pair.slots[n as usize])) {
            Some((n, slot)) if slot.filling == Filling::Lazy => {
                self.supply.take(self.trial, Key::Element(n, offset), place, slot.ty)
            }
            _ => Value::zero(ty),
        }
    }

    fn input_number(&self, array: VarId) -> Option<u32> {
        self.pair.slot_of[self.side][array].filter(|&n| self.pair.slots[n as usize].filling == Filling::Lazy)
    }

    fn unassigned(&mut self, site: Site, owner: RoutineId, var: VarId, ty: Type) -> Value {
        let read = Read { site, owner, var };
        if !self.unassigned.iter().any(|earlier| earlier.is_of(owner, var)) {
            self.unassigned.push(read);
        }
        self.rubbish.next(read, ty)
    }

    /// The original is given whatever it asks for. The other must make do with the same text.
    fn input(&mut self, ty: Type) -> Option<Value> {
        self.is_supplied().then(|| self.supply.read(self.trial, ty))
    }

    fn attempting(&mut self) {
        if self.is_supplied() {
            self.supply.perhaps_end(self.trial);
        }
    }

    fn end_line(&mut self) -> bool {
        if self.is_supplied() {
            self.supply.end_line(self.trial);
        }
        self.is_supplied()
    }
}

impl Watcher<'_> {
    fn is_supplied(&self) -> bool {
        self.side == ORIGINAL && !self.supply.has_ended
    }
}
