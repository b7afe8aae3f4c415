//! A run as a user asks for it, which is the same from the command and from the playground.
//!
//! A [`Run`] is a program with somewhere to start. It is put through a pipeline, [`given`] its inputs, and executed.
//! It ends with results, or with a [`Fault`] to report.
//!
//! ```
//! use do10_lang::{Language, Options, Source, read};
//! use do10_passes::Pipeline;
//! use do10_runner::{Manner, Run, given};
//!
//! let program = read(&Source::new("", "y = x * x"), Language::Tac, &Options::default()).unwrap().program;
//! let run = Run::new(program, Language::Tac, None).unwrap().after(&Pipeline::level(1), Manner::default());
//! let given = given::setting(run.entry(), "x=7").unwrap();
//! let outcome = run.execute(&given, Default::default(), &mut std::io::empty(), &mut Vec::new());
//! assert!(outcome.end.unwrap().lines(run.entry()).eq(["y = 49"]));
//! ```

pub mod assembly;
mod compiled;
mod fault;
pub mod given;

use std::io::{BufRead, Write};

use do10_backend::bril;
use do10_ir::run::cache::{CacheCounts, CacheShape};
use do10_ir::run::{Calls, Datum, Limits, Machine, Mode, Outcome, with_caller, with_stand_ins};
use do10_ir::{Program, Routine, RoutineId};
use do10_lang::Language;
use do10_passes::Pipeline;

pub use compiled::{Compiled, Simulated};
pub use fault::Fault;

/// A program that has somewhere to start.
#[derive(Clone)]
pub struct Run {
    program: Program,
    language: Language,
    mode: Mode,
    /// If it was given a caller, what it was before. Passes on loop nests work on the source, which has no such caller.
    uncalled: Option<Box<Uncalled>>,
}

#[derive(Clone)]
struct Uncalled {
    program: Program,
    routine: RoutineId,
    calls: Calls,
    /// The routine that lends its declarations to the caller, and the program that it is in.
    model: (Program, RoutineId),
}

impl Uncalled {
    /// The program with its nests changed and its caller added again, if the pipeline changes any.
    fn with_new_nests(self, pipeline: &Pipeline) -> Option<Program> {
        let Uncalled { mut program, routine, calls, model: (lender, model) } = self;
        pipeline.clone().short_of_tac().run(&mut program);
        if program.nests.is_some() { with_caller(&program, routine, (&lender, model), calls) } else { None }
    }
}

/// A routine to run in place of the main program.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    pub routine: RoutineId,
    pub calls: Calls,
    /// A program whose routine of the same name lends its declarations to the caller.
    pub like: Option<&'a Program>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unrunnable {
    /// It has no main program, and no routine was chosen that could take its place.
    NoStart,
    /// The chosen routine takes an argument that cannot be written down, such as the address of an address.
    Argument,
}

/// How a run departs from an ordinary one.
#[derive(Clone, Copy, Default)]
pub struct Manner<'a> {
    /// Whether the number of statements executed will be reported.
    pub is_counted: bool,
    pub mode: Mode,
    /// The program whose COMMON the stand-ins see, if not this one.
    pub like: Option<&'a Program>,
}

impl Run {
    /// Stack code is given its caller when it is read, so `start` must be in [`do10_lang::Options::routine`] too.
    pub fn new(mut program: Program, language: Language, start: Option<Start>) -> Result<Run, Unrunnable> {
        let mut uncalled = None;
        if let Some(Start { routine, calls, like }) = start
            && language != Language::Stack
            && program.entry() != Some(routine)
        {
            let lent = like.and_then(|like| Some((like, like.routine_named(&program[routine].name)?)));
            let (lender, model) = lent.unwrap_or((&program, routine));
            if program.origin.is_some() {
                let model = (lender.clone(), model);
                uncalled = Some(Box::new(Uncalled { program: program.clone(), routine, calls, model }));
            }
            program = with_caller(&program, routine, (lender, model), calls).ok_or(Unrunnable::Argument)?;
        }
        program.entry().ok_or(Unrunnable::NoStart)?;
        Ok(Run { program, language, mode: Mode::default(), uncalled })
    }

    /// The run of what a pipeline makes of the program. If that is machine code, it is for [`Compiled`] to run.
    pub fn after(self, pipeline: &Pipeline, manner: Manner) -> Run {
        let Run { mut program, language, uncalled, .. } = self;
        if let Some(changed) = uncalled.and_then(|uncalled| uncalled.with_new_nests(pipeline)) {
            program = changed;
        }
        if pipeline.reaches_machine() {
            pipeline.clone().to_assembly().run(&mut program);
            return Run { program, language, mode: manner.mode, uncalled: None };
        }
        pipeline.run(&mut program);
        // Optimised Bril is counted as Bril would execute it.
        let is_as_written = language.is_bril() && pipeline.is_empty();
        if manner.is_counted && !is_as_written {
            program = bril::for_counting(program);
        }
        if manner.mode.stand_ins {
            program = with_stand_ins(&program, manner.like.unwrap_or(&program));
        }
        Run { program, language, mode: manner.mode, uncalled: None }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The routine that it starts at, whose variables hold the inputs and the results.
    pub fn entry(&self) -> &Routine {
        &self.program[self.program.entry().expect("a run has a start")]
    }

    pub fn execute(&self, given: &[Datum], limits: Limits, input: &mut dyn BufRead, output: &mut dyn Write) -> Outcome {
        let mut machine = Machine::in_mode(&self.program, self.mode).expect("a run has a start");
        machine.limits = limits;
        machine.run(given, input, output)
    }

    /// The same, with each array's accesses and misses in a cache.
    pub fn execute_with_cache(
        &self,
        shape: CacheShape,
        given: &[Datum],
        limits: Limits,
        input: &mut dyn BufRead,
        output: &mut dyn Write,
    ) -> (Outcome, CacheCounts) {
        let mut machine = Machine::with_cache(&self.program, self.mode, shape).expect("a run has a start");
        machine.limits = limits;
        (machine.run(given, input, output), machine.cache_counts())
    }
}
