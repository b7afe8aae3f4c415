//! Watching a run, as the equivalence checker does.

use super::{Datum, Selector};
use crate::{BlockId, RoutineId, StmtId, Type, Value, VarId};

/// What a machine reports. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watch {
    #[default]
    Nothing,
    /// Blocks and comparisons. The observer also supplies input, and the contents of a fragment's arrays.
    Decisions,
    /// Assignments and output.
    Effects,
}

/// A statement of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub routine: RoutineId,
    pub stmt: StmtId,
}

#[expect(unused_variables, reason = "the defaults ignore everything")]
pub trait Observer {
    fn entered(&mut self, routine: RoutineId, block: BlockId) {}

    /// Two numbers are about to decide something: a comparison, a case of a `switch`, `min`, `abs` or a division.
    /// `probe` tells apart the places that report, and is below [`Machine::probes`](super::Machine::probes).
    fn compared(&mut self, probe: usize, site: Site, left: Value, right: Value) {}

    /// A load or a store is about to use this offset of the object with this number.
    fn accessing(&mut self, probe: usize, object: u32, offset: i64, stores: bool) {}

    /// What an element of the fragment's array held at the start. It is asked once, when the run first touches it.
    fn element(&mut self, array: VarId, offset: i64, place: Selector, ty: Type) -> Value {
        Value::zero(ty)
    }

    /// Whether `element` speaks for this array of the fragment, which lies in an area. Of several such arrays that share
    /// storage, the one with the least number is asked.
    fn input_number(&self, array: VarId) -> Option<u32> {
        None
    }

    /// The statement reads storage that nothing has given a value, by way of this variable. It is asked once for each
    /// element. The answer is what the storage holds.
    fn unassigned(&mut self, site: Site, owner: RoutineId, var: VarId, ty: Type) -> Value {
        Value::zero(ty)
    }

    /// The value that `input` reads, or `None` to take it from the stream.
    fn input(&mut self, ty: Type) -> Option<Value> {
        None
    }

    /// The program starts a READ that can tell the end of the input.
    fn attempting(&mut self) {}

    /// The program drops the rest of a line of input. `false` leaves that to the stream.
    fn end_line(&mut self) -> bool {
        false
    }

    /// A statement assigned a variable or an element, which belongs to `owner`. An address is given as an integer.
    fn assigned(&mut self, site: Site, owner: RoutineId, datum: Datum) {}

    /// A statement is about to print.
    fn printing(&mut self, site: Site) {}
}

impl Observer for () {}
