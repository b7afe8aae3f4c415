//! Confirms a difference by ordinary runs, and works out where the runs part.

use std::cell::Cell;
use std::io::{self, Write};

use do10_ir::run::{Cause, Datum, Machine, Observer, Outcome, Place, Site, Watch};
use do10_ir::{Bound, Routine, RoutineId, RoutineKind, Shape, Storage, Value, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::pair::{Filling, Pair};
use super::runner::{Capped, Finding, Runner, judge, machines, same};
use super::trial::Trial;
use super::{Difference, End, Input, ORIGINAL, OTHER, Run, Statement, Symptom, shrink, supply};

/// How long the other program may run, beyond a hundred times as long as the original, before it is said to run on.
const PATIENCE: u64 = 20_000_000;

/// The concrete input that a trial came to.
pub struct Given {
    pub data: [Vec<Datum>; 2],
    pub stdin: String,
}

/// Both programs' runs on one input.
pub struct Runs {
    outcomes: [Outcome; 2],
    printed: [Vec<u8>; 2],
}

/// The difference on the simplest trial like this one. Shrinking can turn a difference into mere slowness, so the trial
/// itself gets its turn too.
pub fn simplest(runner: &mut Runner, trial: Trial) -> Option<Box<Difference>> {
    [shrink::shrink(runner, trial.clone()), trial].iter().find_map(|trial| confirm(runner, trial))
}

/// The difference on this trial, if there really is one.
pub fn confirm(runner: &mut Runner, trial: &Trial) -> Option<Box<Difference>> {
    runner.run(trial);
    let (pair, mut given) = (runner.pair, Given::last(runner));
    let mut runs = Runs::new(pair, &given, runner.steps);
    // The other may have touched an element for which the original's array has no place.
    if runs.outcomes[ORIGINAL].end.as_ref().is_err_and(|failure| failure.cause == Cause::Given) {
        given.data[ORIGINAL] = supply::given(&runner.supply.touched[..runner.supply.by_original], pair, ORIGINAL, true);
        runs = Runs::new(pair, &given, runner.steps);
    }
    let [original, other] = &runs.outcomes;
    let ending = original.end.as_ref().ok()?;
    if !matches!(
        judge(pair, runner.rules, ending, other.end.clone(), &runs.printed),
        Finding::Differs | Finding::Suspect
    ) {
        return None;
    }
    let statement = |site| Statement::new(&pair.programs[OTHER], site);
    let symptom = match &other.end {
        _ if !runs.printed[ORIGINAL].starts_with(&runs.printed[OTHER]) => output_parts(pair, &given, &runs),
        Err(failure) if failure.cause == Cause::StepLimit => Symptom::RunsOn(failure.site.map(statement)),
        Err(failure) => Symptom::Error(failure.site.map(statement)),
        Ok(_) if runs.printed[ORIGINAL] != runs.printed[OTHER] => output_parts(pair, &given, &runs),
        Ok(other) if other.stopped != ending.stopped => Symptom::Ending,
        Ok(other) => result_parts(pair, &given, &runs, [&ending.results, &other.results]).unwrap_or(Symptom::Ending),
    };
    Some(runs.difference(pair, &given, symptom))
}

impl Given {
    pub fn last(runner: &Runner) -> Given {
        let values = runner.supply.values();
        let data = [ORIGINAL, OTHER].map(|side| supply::given(&values, runner.pair, side, true));
        Given { data, stdin: runner.supply.stdin.clone() }
    }

    /// Runs one side again, for as long as it ran before, and tells the observer everything.
    pub fn replay(&self, pair: &Pair, side: usize, steps: u64, output: &mut dyn Write, observer: &mut dyn Observer) {
        let mut machine = Machine::watching(&pair.programs[side], Watch::Effects).expect("it can run");
        machine.limits.steps = steps;
        machine.run_observed(&self.data[side], &mut self.stdin.as_bytes(), output, observer);
    }

    fn spelt(&self, pair: &Pair, side: usize) -> Input {
        let (routine, mut input) = (pair.entry(side), Input { stdin: self.stdin.clone(), ..Input::default() });
        for (slot, var) in pair.slots.iter().filter_map(|slot| Some((slot, slot.vars[side]?))) {
            let data = self.data[side].iter().filter(|datum| datum.var == var);
            if routine.kind == RoutineKind::Main {
                input.arguments.extend(data.map(|datum| datum.value.plain().to_string()));
            } else if side == ORIGINAL || !pair.added.contains(&var) {
                let keeps_zeros = matches!(slot.filling, Filling::Scalar | Filling::Measured);
                let data = data.filter(|datum| keeps_zeros || datum.value != Value::zero(slot.ty)).collect();
                input.settings.extend(settings(routine, var, data));
            }
        }
        input
    }
}

/// `n=3`; `a=1,0,2` for an array's first elements; or else each element by itself.
fn settings(routine: &Routine, var: VarId, mut data: Vec<&Datum>) -> Vec<String> {
    let variable = &routine[var];
    data.sort_by_key(|datum| &datum.place);
    let starts_at_one = matches!(&variable.shape, Shape::Array(d) if d[0].lower == Bound::Const(1));
    let nth = |datum: &&Datum| match &datum.place {
        Place::Nth(n) => Some((i64::from(*n), datum.value)),
        Place::Subscripts(s) if starts_at_one && s.len() == 1 && s[0] <= 2 * data.len() as i64 => {
            Some((s[0] - 1, datum.value))
        }
        _ => None,
    };
    match data.iter().map(nth).collect::<Option<FxHashMap<_, _>>>().and_then(|map| Some((*map.keys().max()?, map))) {
        Some((last, values)) => {
            let mut list = (0..=last).map(|n| values.get(&n).copied().unwrap_or(Value::zero(variable.ty)).plain());
            vec![format!("{}={}", variable.name, list.join(","))]
        }
        None => data.iter().map(|datum| format!("{}{}={}", variable.name, datum.place, datum.value.plain())).collect(),
    }
}

impl Runs {
    pub fn new(pair: &Pair, given: &Given, steps: u64) -> Runs {
        let [mut original, mut other] = machines(pair, Watch::Nothing);
        let mut printed: [Vec<u8>; 2] = Default::default();
        original.limits.steps = steps;
        let first = original.run(&given.data[ORIGINAL], &mut given.stdin.as_bytes(), &mut printed[ORIGINAL]);
        other.limits.steps = PATIENCE + 100 * first.executed;
        let room = if first.end.is_ok() { printed[ORIGINAL].len() } else { usize::MAX };
        let mut output = Capped { text: &mut printed[OTHER], room };
        let second = other.run(&given.data[OTHER], &mut given.stdin.as_bytes(), &mut output);
        Runs { outcomes: [first, second], printed }
    }

    pub fn other_ended(&self) -> bool {
        self.outcomes[OTHER].end.is_ok()
    }

    pub fn difference(&self, pair: &Pair, given: &Given, symptom: Symptom) -> Box<Difference> {
        let runs = [ORIGINAL, OTHER].map(|side| {
            let Outcome { executed, end } = &self.outcomes[side];
            let end = match end {
                Ok(ending) if ending.stopped => End::Stopped,
                Ok(ending) => {
                    let results = ending.results.iter().map(|datum| datum.spelt(pair.entry(side)).to_string());
                    End::Finished(results.chain(ending.returned.map(|v| format!("return {}", v.plain()))).collect())
                }
                Err(failure) if matches!(failure.cause, Cause::StepLimit | Cause::Output(_)) => End::Unfinished,
                Err(failure) => End::Failed(Box::new(failure.clone())),
            };
            Run { printed: String::from_utf8_lossy(&self.printed[side]).into_owned(), executed: *executed, end }
        });
        let inputs = [ORIGINAL, OTHER].map(|side| given.spelt(pair, side));
        Box::new(Difference { routine: pair.routine.clone(), calls: pair.calls, inputs, runs, symptom })
    }
}

fn output_parts(pair: &Pair, given: &Given, runs: &Runs) -> Symptom {
    let [original, other] = &runs.printed;
    let agreed = original.iter().zip(other).take_while(|(a, b)| a == b).count();
    let printers = [ORIGINAL, OTHER].map(|side| {
        let written = Cell::new(0);
        let mut printer = Printer { written: &written, agreed, site: None };
        given.replay(pair, side, runs.outcomes[side].executed, &mut Counter(&written), &mut printer);
        printer.site.filter(|_| written.get() > agreed).map(|site| Statement::new(&pair.programs[side], site))
    });
    Symptom::Output { line: 1 + original[..agreed].iter().filter(|&&byte| byte == b'\n').count(), printers }
}

/// Finds the last `print` that starts within the output that agrees.
struct Printer<'a> {
    written: &'a Cell<usize>,
    agreed: usize,
    site: Option<Site>,
}

impl Observer for Printer<'_> {
    fn printing(&mut self, site: Site) {
        if self.written.get() <= self.agreed {
            self.site = Some(site);
        }
    }
}

struct Counter<'a>(&'a Cell<usize>);

impl Write for Counter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(|count| count + bytes.len());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The first result that differs, and the first change to it that the programs do not share.
fn result_parts(pair: &Pair, given: &Given, runs: &Runs, results: [&[Datum]; 2]) -> Option<Symptom> {
    let by_place = results.map(|data| data.iter().map(|d| ((d.var, &d.place), d.value)).collect::<FxHashMap<_, _>>());
    let (vars, place, values) = pair.entry(ORIGINAL).results.iter().find_map(|&var| {
        let vars = [Some(var), pair.twins[var]];
        let mut changed = (0..2).flat_map(|side| results[side].iter().filter(move |d| Some(d.var) == vars[side]));
        changed.find_map(|Datum { place, .. }| {
            let values = [ORIGINAL, OTHER].map(|side| by_place[side].get(&(vars[side]?, place)).copied());
            (!values[ORIGINAL].zip(values[OTHER]).is_some_and(|(a, b)| same(a, b))).then_some((vars, place, values))
        })
    })?;
    let histories = [ORIGINAL, OTHER].map(|side| {
        let Some(var) = vars[side] else { return Vec::new() };
        let mut history = History { pair, side, var, place, changes: Vec::new() };
        given.replay(pair, side, runs.outcomes[side].executed, &mut io::sink(), &mut history);
        history.changes
    });
    let agreed = histories[ORIGINAL].iter().zip(&histories[OTHER]).take_while(|(a, b)| same(a.1, b.1)).count();
    let next = [ORIGINAL, OTHER].map(|side| {
        histories[side].get(agreed).map(|&(site, value)| (Statement::new(&pair.programs[side], site), value))
    });
    let name = pair.entry(ORIGINAL)[vars[ORIGINAL]?].name.to_string();
    Some(Symptom::Result { name, place: place.clone(), values, agreed, next })
}

/// The changes to one result.
struct History<'a> {
    pair: &'a Pair<'a>,
    side: usize,
    var: VarId,
    place: &'a Place,
    changes: Vec<(Site, Value)>,
}

impl Observer for History<'_> {
    fn assigned(&mut self, site: Site, owner: RoutineId, datum: Datum) {
        let program = &self.pair.programs[self.side];
        let (routine, wanted) = (&program[owner], &self.pair.entry(self.side)[self.var]);
        let variable = &routine[datum.var];
        let is_it = match routine.kind {
            _ if wanted.storage != Storage::Local => variable.storage == wanted.storage,
            RoutineKind::Fragment => variable.version_of.unwrap_or(datum.var) == self.var,
            // The fragment that calls a subprogram names its variables after the parameters.
            _ => self.pair.routine.as_deref() == Some(&routine.name) && variable.name == wanted.name,
        };
        let is_change = self.changes.last().is_none_or(|last| !same(last.1, datum.value));
        if is_it && datum.place == *self.place && is_change {
            self.changes.push((site, datum.value));
        }
    }
}
