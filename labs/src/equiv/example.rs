//! Runs of the original that are kept, so that further programs can be compared with it at the interpreter's full speed.

use do10_ir::run::{Ending, Machine};

use super::pair::Pair;
use super::runner::{Capped, Finding, Runner, allowance, declared_bytes, judge, memory_for};
use super::supply::{self, Touch};
use super::trial::Trial;
use super::{Difference, ORIGINAL, OTHER, Rules, difference};

pub struct Example {
    values: Vec<Touch>,
    stdin: String,
    printed: Vec<u8>,
    executed: u64,
    ending: Ending,
}

impl Example {
    pub fn last(runner: &Runner) -> Example {
        Example {
            values: runner.supply.values(),
            stdin: runner.supply.stdin.clone(),
            printed: runner.printed[ORIGINAL].clone(),
            executed: runner.executed,
            ending: runner.ending.clone(),
        }
    }
}

/// The first difference on these runs of the pair's original. Only a run that does not match is made again, watched.
pub fn replay(pair: &Pair, rules: Rules, examples: &[Example]) -> Option<Box<Difference>> {
    let mut machine = Machine::new(&pair.programs[OTHER]).expect("both programs of a pair can run");
    let (declared, mut runner) = (declared_bytes(pair), None);
    examples.iter().find_map(|example| {
        machine.limits.steps = allowance(pair, example.executed);
        machine.limits.memory = memory_for(declared, machine.limits.steps);
        let (given, mut printed) = (supply::given(&example.values, pair, OTHER, true), Vec::new());
        let mut output = Capped { text: &mut printed, room: example.printed.len() };
        let end = machine.run(&given, &mut example.stdin.as_bytes(), &mut output).end;
        if let Finding::Same = judge(pair, rules, &example.ending, end, &[example.printed.clone(), printed]) {
            return None;
        }
        let runner = runner.get_or_insert_with(|| Runner::new(pair, rules));
        runner.steps = runner.steps.max(example.executed);
        [false, true].into_iter().find_map(|has_spare_input| {
            let trial = Trial { fixed: supply::fixed(&example.values), has_spare_input, ..Trial::default() };
            matches!(runner.run(&trial), Finding::Differs | Finding::Suspect)
                .then(|| difference::simplest(runner, trial))?
        })
    })
}
