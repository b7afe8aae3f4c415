//! The two runs behind a chart of cache misses.

use do10_ir::Variable;
use do10_ir::run::cache::{CacheCounts, CacheShape, count_misses};
use do10_ir::run::{Cause, Datum, Limits};
use do10_passes::Pipeline;
use do10_render::slides::{Misses, Subject};
use do10_runner::{Fault, Run};

use crate::commands::run::{self, Launch};
use crate::failure::{Failure, Outcome};
use crate::input::Loaded;

/// Where a run stops, so that a program that never ends still gives an answer.
pub(crate) const MOST_STEPS: u64 = 1_000_000_000;

/// What is asked of both runs.
pub(crate) struct Trial<'a> {
    pub shape: CacheShape,
    pub launch: Launch,
    pub set: &'a [String],
    pub arguments: &'a [String],
    pub most_steps: u64,
}

impl Trial<'_> {
    /// The program with the record of its passes, and its misses as it was loaded and as they leave it.
    pub(crate) fn subject(&self, mut loaded: Loaded, pipeline: &Pipeline) -> Outcome<(Subject, Misses)> {
        let first = self.launch.start(loaded.program.clone(), &loaded)?;
        let given = run::values(&first, self.arguments, self.set)?;
        // A size that was forgotten is worth a note, but what the arrays hold seldom changes their misses.
        run::note_gaps(&first, &given, Variable::is_scalar);
        let before = self.count(&first, &given, &loaded, "as it is written")?;
        if before.arrays.is_empty() {
            return Err(Failure::refused("this run uses no element of an array, so there are no misses to chart"));
        }

        // The interpreter cannot run machine code, so then the second run is of the last 3AC.
        let mut last_tac = pipeline.reaches_machine().then(|| loaded.program.clone());
        if let Some(program) = &mut last_tac {
            pipeline.clone().short_of_machine().record(program);
        }
        let record = pipeline.record(&mut loaded.program);
        let second = self.launch.start(last_tac.unwrap_or_else(|| loaded.program.clone()), &loaded)?;
        let given = run::values(&second, self.arguments, self.set)?;
        let after = self.count(&second, &given, &loaded, "after the passes")?;

        let inputs = [self.set, self.arguments].concat();
        Ok((super::recorded(loaded, record), Misses { shape: self.shape, inputs, before, after }))
    }

    fn count(&self, run: &Run, given: &[Datum], loaded: &Loaded, when: &str) -> Outcome<CacheCounts> {
        let limits = Limits { steps: self.most_steps, ..Limits::default() };
        count_misses(run.program(), given, self.shape, limits).map_err(|failure| {
            let advice = match failure.cause {
                Cause::Input => "; a run for a slide has nothing to READ, so use a fragment or --routine, with --set",
                Cause::StepLimit => "; try smaller arrays, with a smaller cache",
                _ => "",
            };
            if let Failure::Refused(why) = run::report(Fault::new(failure, run.program()), &loaded.source) {
                return Failure::Refused(why);
            }
            Failure::Refused(format!("cannot count the misses, since the program fails {when}{advice}"))
        })
    }
}
