//! The interpreter.
//!
//! A [`Machine`] translates a program once into flat register code (`code`, `compile`), and can then run it any
//! number of times (`execute`). Every address names the object that it was made from, so each load and store is
//! checked against that object alone (`memory`).
//!
//! ```
//! use do10_ir::run::{Datum, Machine};
//! use do10_ir::{BinaryOp, Expr, Instr, Program, Routine, RoutineKind, Span, Type, Value, Variable, interface};
//!
//! let mut fragment = Routine::new("main", RoutineKind::Fragment);
//! let x = fragment.declare(Variable::scalar("x", Type::Integer));
//! fragment.push(Instr::assign(x, Expr::Binary(BinaryOp::Mul, x.into(), x.into())), Span::default());
//! interface::set_results(&mut fragment, vec![x]);
//! let mut program = Program::default();
//! program.routines.push(fragment);
//!
//! let mut machine = Machine::new(&program).expect("it has a fragment to run");
//! let outcome = machine.run(&[Datum::scalar(x, Value::Int(7))], &mut std::io::empty(), &mut Vec::new());
//! assert_eq!(outcome.executed, 1);
//! assert_eq!(outcome.end.unwrap().results, [Datum::scalar(x, Value::Int(49))]);
//! ```

pub mod cache;
mod caller;
mod code;
mod compile;
mod datum;
mod execute;
mod failure;
pub mod format;
mod input;
mod memory;
mod observer;
mod state;
mod streams;

use std::io::{BufRead, Write};

pub use caller::{Calls, needs_stand_in, with_caller, with_stand_ins};
pub use datum::{Datum, Selector};
pub use failure::{Cause, Failure, Trap};
pub use input::{Reader, given_value, parse_value};
pub use memory::Array;
pub use observer::{Observer, Site, Watch};
pub use streams::{Status, Streams};

use crate::{Program, Routine, RoutineKind, Value};
use cache::{CacheCounts, CacheShape, Counter};
use code::Code;
pub(crate) use code::Kind;
use memory::Memory;
use state::State;

/// A program that is ready to run.
pub struct Machine<'p> {
    pub limits: Limits,
    code: Code<'p>,
    /// These are kept between runs only to save allocating them.
    stack: Vec<u64>,
    memory: Memory,
    cache: Option<CacheShape>,
    cache_counts: CacheCounts,
}

/// How a run departs from an ordinary one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode {
    pub watch: Watch,
    /// INTEGERs hold 64 bits, as a textbook assumes, though each still takes four bytes of an array or area.
    pub wide: bool,
    /// What the file leaves open is played from the input: `if ?` reads a truth value, and a routine that it does not
    /// define has a stand-in. [`with_stand_ins`] prepares a program for this.
    pub stand_ins: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Statements executed.
    pub steps: u64,
    /// Calls in progress.
    pub depth: usize,
    /// Bytes of arrays and other storage, and again of the variables of calls in progress.
    pub memory: u32,
    /// Bytes set aside in all, whether or not they were freed since. Clearing them takes time that `steps` does not see.
    pub allocation: u64,
    /// Bytes printed, and edits of formats carried out, in all.
    pub output: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Statements executed, including one that failed.
    pub executed: u64,
    pub end: Result<Ending, Failure>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ending {
    /// A fragment's results in alphabetical order: each scalar, and each element that changed.
    pub results: Vec<Datum>,
    /// The value of the `return` that ended the run, if it had one.
    pub returned: Option<Value>,
    /// It ended at `stop`, which leaves no results.
    pub stopped: bool,
    pub status: Option<Status>,
}

impl Ending {
    pub fn exit_status(&self) -> u8 {
        self.status.as_ref().map_or(0, |status| status.code as u8)
    }

    /// What a user is told of it, given the routine that was run: each result, then what a fragment returned.
    pub fn lines(&self, entry: &Routine) -> impl Iterator<Item = String> {
        let returned = self.returned.filter(|_| entry.kind == RoutineKind::Fragment);
        let results = self.results.iter().map(|result| result.spelt(entry).to_string());
        results.chain(returned.map(|value| format!("return {}", value.plain())))
    }
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { steps: u64::MAX, depth: 1_000_000, memory: 1 << 30, allocation: u64::MAX, output: u64::MAX }
    }
}

impl<'p> Machine<'p> {
    /// Prepares a program that passes [`verify`](crate::verify), unless it has no fragment or main program.
    pub fn new(program: &'p Program) -> Option<Machine<'p>> {
        Machine::in_mode(program, Mode::default())
    }

    /// Prepares a program to report to an [`Observer`]. Only what is watched costs any time.
    pub fn watching(program: &'p Program, watch: Watch) -> Option<Machine<'p>> {
        Machine::in_mode(program, Mode { watch, ..Mode::default() })
    }

    pub fn in_mode(program: &'p Program, mode: Mode) -> Option<Machine<'p>> {
        Machine::prepare(program, mode, None)
    }

    /// Prepares a program to count its arrays' misses in a [`cache`], which is empty at the start of each run.
    pub fn with_cache(program: &'p Program, mode: Mode, shape: CacheShape) -> Option<Machine<'p>> {
        Machine::prepare(program, mode, Some(shape))
    }

    fn prepare(program: &'p Program, mode: Mode, cache: Option<CacheShape>) -> Option<Machine<'p>> {
        let code = compile::compile(program, program.entry()?, mode, cache.is_some());
        let (limits, stack, memory, cache_counts) = Default::default();
        Some(Machine { limits, code, stack, memory, cache, cache_counts })
    }

    /// The accesses and misses of the last run, as far as it got. Without a cache there are none.
    pub fn cache_counts(&self) -> CacheCounts {
        self.cache_counts.clone()
    }

    /// How many places can report to an observer.
    pub fn probes(&self) -> usize {
        self.code.ops.len()
    }

    /// The bytes of memory that the last run took.
    pub fn memory_used(&self) -> u64 {
        self.memory.used()
    }

    /// The bytes that the last run set aside in all.
    pub fn memory_allocated(&self) -> u64 {
        self.memory.allocated
    }

    /// Runs from the start. `given` holds a fragment's inputs or the arguments of Bril's `main`; the rest are zero.
    pub fn run(&mut self, given: &[Datum], input: &mut dyn BufRead, output: &mut dyn Write) -> Outcome {
        self.run_observed(given, input, output, &mut ())
    }

    pub fn run_observed(
        &mut self,
        given: &[Datum],
        input: &mut dyn BufRead,
        output: &mut dyn Write,
        observer: &mut dyn Observer,
    ) -> Outcome {
        let streams = Streams::new(input, output, self.code.program.dialect, self.limits.output);
        let mut state = State::new(&self.code, self.limits, std::mem::take(&mut self.memory), given, streams, observer);
        state.counter = self.cache.map(|shape| Box::new(Counter::new(self.code.program, shape)));
        let outcome = state.run(&mut self.stack);
        if let Some(counter) = state.counter {
            self.cache_counts = counter.finish();
        }
        self.memory = state.memory;
        outcome
    }
}
