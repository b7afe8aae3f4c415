//! What a rule may ask of a statement: its shape, and the variables that it reads and writes.

use do10_ir::dataflow::spec::{Kind, Shape};
use do10_ir::{BitSet, EntityRef, Routine, StmtId};

use crate::analysis::Aliases;

/// The sets hold places, so they allow for pointers, calls and shared storage.
pub(super) struct Effects {
    /// `None` on an edge, and at the boundary.
    pub stmt: Option<StmtId>,
    pub shape: Shape,
    pub used: BitSet,
    pub defined: BitSet,
    pub changed: BitSet,
}

impl Effects {
    /// A phi only assigns. Its arguments are read on the edges that they come along.
    pub(super) fn of_statement(routine: &Routine, aliases: &Aliases, id: StmtId) -> Effects {
        let instr = &routine[id].instr;
        let (mut used, mut changed) = (BitSet::new(), BitSet::new());
        if !instr.is_phi() {
            aliases.each_read(id, instr, |place| _ = used.insert(place.index()));
        }
        aliases.each_write(id, instr, |place| _ = changed.insert(place.index()));
        let defined = aliases.defined(instr).map(|place| place.index()).into_iter().collect();
        Effects { stmt: Some(id), shape: Shape::of_statement(instr), used, defined, changed }
    }

    /// What an edge teaches. It reads and writes nothing.
    pub(super) fn of_assumption(shape: Shape) -> Effects {
        Effects { shape, ..Effects::reading(BitSet::new()) }
    }

    pub(super) fn reading(used: BitSet) -> Effects {
        let shape = Shape { kind: Kind::Other, dest: None, operands: Vec::new() };
        Effects { stmt: None, shape, used, defined: BitSet::new(), changed: BitSet::new() }
    }
}
