//! Confirms a difference by ordinary runs, and works out where the runs part.

use std::cell::Cell;
use std::io::{self, Write};

use do10_ir::run::{Calls, Cause, Datum, Limits, Machine, Mode, Observer, Selector, Site, Watch};
use do10_ir::{Bound, Routine, RoutineId, RoutineKind, Shape, Storage, Value, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::pair::{Filling, Pair};
use super::runner::{Finding, Runner, judge, same, same_ending};
use super::transcript::Transcript;
use super::trial::Trial;
use super::{Assembly, Difference, End, Input, ORIGINAL, OTHER, Run, Setting, Statement, Symptom, shrink, supply};

/// With more calls than this, the arguments that are zero are left out.
const MOST_CALLS_SPELT: usize = 3;

/// The concrete input that a trial came to.
pub(crate) struct Given {
    data: [Vec<Datum>; 2],
    stdin: String,
}

/// Both programs' runs on one input.
pub(crate) struct Runs([Transcript; 2]);

/// The difference on the simplest trial like this one. Shrinking can turn a difference into mere slowness, so the trial
/// itself gets its turn too.
pub(crate) fn simplest(runner: &mut Runner, trial: Trial) -> Option<Box<Difference>> {
    [shrink::shrink(runner, trial.clone()), trial].iter().find_map(|trial| confirm(runner, trial))
}

/// The difference on this trial, if there really is one.
pub(crate) fn confirm(runner: &mut Runner, trial: &Trial) -> Option<Box<Difference>> {
    runner.run(trial);
    let (pair, mut given) = (runner.pair, Given::last(runner));
    let mut runs = Runs::new(pair, &given, runner.steps);
    // The other may have touched an element for which the original's array has no place.
    if runs.0[ORIGINAL].end.as_ref().is_err_and(|failure| failure.cause == Cause::Given) {
        given.data[ORIGINAL] = supply::given(&runner.supply.touched[..runner.supply.by_original], pair, ORIGINAL, true);
        runs = Runs::new(pair, &given, runner.steps);
    }
    let [original, other] = &runs.0;
    let ending = original.end.as_ref().ok()?;
    if let Finding::Same | Finding::Void(_) = judge(pair, original, other) {
        return None;
    }
    let statement = |site| pair.statement(OTHER, site);
    let symptom = match &other.end {
        _ if !original.printed.starts_with(&other.printed) => output_parts(pair, &given, &runs),
        Err(failure) if failure.cause == Cause::StepLimit => Symptom::RunsOn(failure.site.map(statement)),
        Err(failure) => Symptom::Error(failure.site.map(statement)),
        Ok(_) if original.printed != other.printed => output_parts(pair, &given, &runs),
        Ok(theirs) if same_ending(pair, ending, theirs) => Symptom::Unread([original.unread, other.unread]),
        Ok(theirs) if theirs.stopped != ending.stopped || theirs.exit_status() != ending.exit_status() => {
            Symptom::Ending
        }
        Ok(theirs) => result_parts(pair, &given, &runs, [&ending.results, &theirs.results]).unwrap_or(Symptom::Ending),
    };
    Some(runs.difference(pair, &given, symptom))
}

impl Given {
    pub(crate) fn last(runner: &Runner) -> Given {
        let values = runner.supply.values();
        let data = [ORIGINAL, OTHER].map(|side| supply::given(&values, runner.pair, side, true));
        Given { data, stdin: runner.supply.stdin.clone() }
    }

    /// Runs one side again, and tells the observer everything.
    pub(crate) fn replay(
        &self,
        pair: &Pair,
        side: usize,
        limits: Limits,
        output: &mut dyn Write,
        observer: &mut dyn Observer,
    ) {
        pair.player(side, Watch::Effects).run(limits, &self.data[side], &mut self.stdin.as_bytes(), output, observer);
    }

    fn spelt(&self, pair: &Pair, side: usize) -> Input {
        let (routine, mut input) = (pair.entry(side), Input { stdin: self.stdin.clone(), ..Input::default() });
        let by_var = self.data[side].iter().into_group_map_by(|datum| datum.var);
        for (slot, var) in pair.slots.iter().filter_map(|slot| Some((slot, slot.vars[side]?))) {
            let data = by_var.get(&var).into_iter().flatten().copied();
            if routine.kind == RoutineKind::Main {
                input.arguments.extend(data.map(|datum| datum.value.plain().to_string()));
            } else if side == ORIGINAL || !pair.added.contains(&var) {
                // What is left out is zero, unless DATA gives it a value.
                let keeps_zeros = slot.filling == Filling::Measured
                    || slot.filling == Filling::Scalar && pair.calls.times <= MOST_CALLS_SPELT
                    || !pair.programs[side].data(&routine[var]).is_empty();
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
        Selector::Nth(n) => Some((i64::from(*n), datum.value)),
        Selector::Subscripts(s) if starts_at_one && s.len() == 1 && s[0] <= 2 * data.len() as i64 => {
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
    pub(super) fn new(pair: &Pair, given: &Given, steps: u64) -> Runs {
        let run = |side: usize, limits, expected| {
            let mut player = pair.player(side, Watch::Nothing);
            Transcript::of(&mut player, limits, &given.data[side], &given.stdin, expected, &mut ())
        };
        let original = run(ORIGINAL, pair.size(ORIGINAL).for_original(steps), None);
        let other = run(OTHER, original.cost.patient(), Some(&original).filter(|original| original.end.is_ok()));
        Runs([original, other])
    }

    pub(crate) fn other_ended(&self) -> bool {
        self.0[OTHER].end.is_ok()
    }

    /// The limits within which one side runs again just as far.
    fn limits(&self, side: usize) -> Limits {
        Limits { steps: self.0[side].cost.executed, ..self.0[ORIGINAL].cost.patient() }
    }

    pub(super) fn difference(&self, pair: &Pair, given: &Given, symptom: Symptom) -> Box<Difference> {
        let runs = [ORIGINAL, OTHER].map(|side| {
            let Transcript { end, printed, cost, .. } = &self.0[side];
            let end = match end {
                Ok(ending) if ending.exit_status() != 0 => {
                    End::Finished(vec![format!("stop {}", ending.exit_status())])
                }
                Ok(ending) if ending.stopped => End::Stopped,
                Ok(ending) => {
                    let results = ending.results.iter().map(|datum| datum.spelt(pair.entry(side)).to_string());
                    End::Finished(results.chain(ending.returned.map(|v| format!("return {}", v.plain()))).collect())
                }
                Err(failure) if failure.cause == Cause::StepLimit => End::Unfinished,
                Err(failure) if matches!((failure.cause, &symptom), (Cause::Output(_), Symptom::Output { .. })) => {
                    End::Unfinished
                }
                Err(failure) => End::Failed(Box::new(failure.clone())),
            };
            Run { printed: String::from_utf8_lossy(printed).into_owned(), executed: cost.executed, end }
        });
        let inputs = [ORIGINAL, OTHER].map(|side| given.spelt(pair, side));
        let Calls { times: calls, overlap } = pair.calls;
        let assembly = pair.answer.is_some();
        let wide = !assembly && self.needs_wide(pair, given);
        let setting = Setting { overlap, stand_ins: pair.needs_stand_ins, wide, assembly };
        Box::new(Difference { routine: pair.routine.clone(), calls, setting, inputs, runs, symptom })
    }

    /// Whether an ordinary run of the other would overflow, where this one went on in 64 bits.
    fn needs_wide(&self, pair: &Pair, given: &Given) -> bool {
        let mode = Mode { stand_ins: pair.needs_stand_ins, ..Mode::default() };
        let mut machine = Machine::in_mode(&pair.programs[OTHER], mode).expect("it can run");
        machine.limits = self.limits(OTHER);
        let end = machine.run(&given.data[OTHER], &mut given.stdin.as_bytes(), &mut io::sink()).end;
        pair.rules.is_answer && end.is_err_and(|failure| failure.cause == Cause::Overflow)
    }
}

fn output_parts(pair: &Pair, given: &Given, runs: &Runs) -> Symptom {
    let [original, other] = runs.0.each_ref().map(|run| &run.printed);
    let agreed = original.iter().zip(other).take_while(|(a, b)| a == b).count();
    let printers = [ORIGINAL, OTHER].map(|side| {
        let written = Cell::new(0);
        let mut printer = Printer { written: &written, agreed, site: None, assembly: pair.assembly(side) };
        given.replay(pair, side, runs.limits(side), &mut Counter(&written), &mut printer);
        printer.site.filter(|_| written.get() > agreed).map(|site| pair.statement(side, site))
    });
    Symptom::Output { line: 1 + original[..agreed].iter().filter(|&&byte| byte == b'\n').count(), printers }
}

/// Finds the last `print` that starts within the output that agrees.
struct Printer<'a> {
    written: &'a Cell<usize>,
    agreed: usize,
    site: Option<Site>,
    assembly: Option<&'a Assembly>,
}

impl Observer for Printer<'_> {
    fn printing(&mut self, site: Site) {
        if self.written.get() <= self.agreed && !self.assembly.is_some_and(|assembly| assembly.is_support(site)) {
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
    let name = pair.entry(ORIGINAL)[vars[ORIGINAL]?].name.to_string();
    // Assembly keeps a result in a register for as long as it likes, so its changes cannot be followed.
    if pair.answer.is_some() {
        return Some(Symptom::Result { name, place: place.clone(), values, agreed: 0, next: [None, None] });
    }
    let history = |side: usize, most: usize| {
        let Some(var) = vars[side] else { return Vec::new() };
        let mut history = History { pair, side, var, place, changes: Vec::new(), most };
        given.replay(pair, side, runs.limits(side), &mut io::sink(), &mut history);
        history.changes
    };
    let ours = history(ORIGINAL, usize::MAX);
    let theirs = history(OTHER, ours.len() + 1);
    let histories = [ours, theirs];
    let agreed = histories[ORIGINAL].iter().zip(&histories[OTHER]).take_while(|(a, b)| same(a.1, b.1)).count();
    let next = [ORIGINAL, OTHER].map(|side| {
        histories[side].get(agreed).map(|&(site, value)| (Statement::new(&pair.programs[side], site), value))
    });
    Some(Symptom::Result { name, place: place.clone(), values, agreed, next })
}

/// The changes to one result.
struct History<'a> {
    pair: &'a Pair<'a>,
    side: usize,
    var: VarId,
    place: &'a Selector,
    changes: Vec<(Site, Value)>,
    /// Those after so many are of no interest.
    most: usize,
}

impl Observer for History<'_> {
    fn assigned(&mut self, site: Site, owner: RoutineId, datum: Datum) {
        let program = &self.pair.programs[self.side];
        let (routine, wanted) = (&program[owner], &self.pair.entry(self.side)[self.var]);
        let variable = &routine[datum.var];
        let is_it = match routine.kind {
            _ if wanted.storage != Storage::Local => variable.storage == wanted.storage,
            RoutineKind::Fragment => variable.version_of.unwrap_or(datum.var) == self.var,
            // A function keeps its result under its own name, and so does the fragment for its first call.
            _ => self.pair.calls.times == 1 && routine.name == wanted.name && variable.name == wanted.name,
        };
        let is_change = self.changes.last().is_none_or(|last| !same(last.1, datum.value));
        if is_it && datum.place == *self.place && is_change && self.changes.len() < self.most {
            self.changes.push((site, datum.value));
        }
    }
}
