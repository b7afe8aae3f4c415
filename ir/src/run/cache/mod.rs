//! Counts the misses that a run's arrays would have in a cache.
//!
//! `shape` says how large the cache is, `layout` gives each array an address, `lines` is the cache itself, and
//! `counter` puts the three together. Scalars are taken to be in registers.
//!
//! [`count_misses`] is all that most callers need. [`Machine::with_cache`] is for a run that reads or prints.
//!
//! ```
//! use do10_ir::run::Limits;
//! use do10_ir::run::cache::count_misses;
//! use do10_ir::{Bound, Dimension, Instr, Operand, Program, Routine, RoutineKind, Shape, Span, Type, Variable};
//!
//! // Sixteen INTEGERs, each of which is set to 1.
//! let mut fragment = Routine::new("main", RoutineKind::Fragment);
//! let shape = Shape::Array([Dimension { lower: Bound::Const(1), upper: Some(Bound::Const(16)) }].into());
//! let a = fragment.declare(Variable { shape, ..Variable::scalar("a", Type::Integer) });
//! for nth in 0..16 {
//!     let store = Instr::Store { base: Operand::Addr(a), offset: Some((4 * nth).into()), value: 1.into() };
//!     fragment.push(store, Span::default());
//! }
//! let mut program = Program::default();
//! program.routines.push(fragment);
//!
//! // A line of 32 bytes holds eight of them.
//! let counts = count_misses(&program, &[], "1k,32,2".parse().unwrap(), Limits::default()).unwrap();
//! assert_eq!((counts.of("a").accesses, counts.of("a").misses), (16, 2));
//! assert_eq!(counts.total().misses, 2);
//! ```

mod counter;
mod counts;
mod layout;
mod lines;
mod shape;

use std::io;

pub(super) use counter::Counter;
pub use counts::{CacheCounts, Tally};
pub use shape::CacheShape;

use super::{Cause, Datum, Failure, Limits, Machine};
use crate::{Program, Span};

/// Runs a program of 3AC from an empty cache, with nothing to read, and drops what it prints.
///
/// `given` holds a fragment's inputs, as for [`Machine::run`]. A subprogram needs [`with_caller`](super::with_caller)
/// first.
pub fn count_misses(
    program: &Program,
    given: &[Datum],
    shape: CacheShape,
    limits: Limits,
) -> Result<CacheCounts, Failure> {
    if program.is_machine_code() {
        return Err(unrunnable("misses are counted in 3AC, and this is machine code"));
    }
    let Some(mut machine) = Machine::with_cache(program, Default::default(), shape) else {
        return Err(unrunnable("there is no fragment or main program to run"));
    };
    machine.limits = limits;
    machine.run(given, &mut io::empty(), &mut io::sink()).end?;
    Ok(machine.cache_counts())
}

fn unrunnable(message: &str) -> Failure {
    Failure {
        cause: Cause::Unrunnable,
        message: message.into(),
        site: None,
        span: Span::default(),
        callers: Vec::new(),
    }
}
