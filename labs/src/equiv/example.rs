//! Runs of the original that are kept, so that further programs can be compared with it at the interpreter's full speed.

use do10_ir::run::Watch;

use super::pair::Pair;
use super::runner::{Finding, Runner, judge};
use super::supply::{self, Touch};
use super::transcript::Transcript;
use super::trial::Trial;
use super::{Difference, OTHER, difference};

pub(crate) struct Example {
    values: Vec<Touch>,
    stdin: String,
    original: Transcript,
}

impl Example {
    pub(crate) fn last(runner: &Runner) -> Example {
        Example {
            values: runner.supply.values(),
            stdin: runner.supply.stdin.clone(),
            original: runner.original.clone(),
        }
    }
}

/// The first difference on these runs of the pair's original. Only a run that does not match is made again, watched.
pub(crate) fn replay(pair: &Pair, examples: &[Example]) -> Option<Box<Difference>> {
    let (mut player, mut runner) = (pair.player(OTHER, Watch::Nothing), None);
    let size = pair.size(OTHER);
    examples.iter().find_map(|Example { values, stdin, original }| {
        let given = supply::given(values, pair, OTHER, true);
        let other = Transcript::of(&mut player, original.cost.brisk(size), &given, stdin, Some(original), &mut ());
        if let Finding::Same = judge(pair, original, &other) {
            return None;
        }
        let runner = runner.get_or_insert_with(|| Runner::new(pair));
        runner.steps = runner.steps.max(original.cost.executed);
        [false, true].into_iter().find_map(|has_spare_input| {
            let trial = Trial { fixed: supply::fixed(values), has_spare_input, ..Trial::default() };
            matches!(runner.run(&trial), Finding::Differs | Finding::Suspect)
                .then(|| difference::simplest(runner, trial))?
        })
    })
}
