//! The operations that only a run with a cache has, so that no other run pays for them.

use super::Compiler;
use super::usage::Usage;
use crate::run::code::{Op, Reg};
use crate::{Operand, Routine, SecondaryMap, Storage, VarId};

/// Makes every array exist, so that a pass which removes the last use of one does not move those after it.
pub(crate) fn keep_arrays(routine: &Routine, usage: &mut SecondaryMap<VarId, Usage>) {
    for var in own_arrays(routine) {
        (usage[var].mentioned, usage[var].address_taken, usage[var].exposed) = (true, true, true);
    }
}

/// In order of declaration. A dummy array is its caller's.
fn own_arrays(routine: &Routine) -> impl Iterator<Item = VarId> {
    routine.vars().keys().filter(|&var| !routine[var].is_scalar() && routine[var].storage != Storage::Reference)
}

impl Compiler<'_, '_> {
    pub(super) fn tell_cache(&mut self, op: Op) {
        if self.code.has_cache {
            self.emit(op);
        }
    }

    pub(super) fn place_arrays(&mut self) {
        if !self.code.has_cache {
            return;
        }
        for var in own_arrays(self.routine) {
            let address = self.read(Operand::Addr(var));
            self.emit(Op::PlaceArray(var, address));
        }
    }

    pub(super) fn place_allocation(&mut self, var: VarId, address: Reg) {
        if !self.code.has_cache {
            return;
        }
        if self.routine[var].storage == Storage::Reference {
            let holder = self.read(Operand::Addr(var));
            self.emit(Op::PlaceArgument(var, holder, address));
        } else {
            self.emit(Op::PlaceArray(var, address));
        }
    }

    pub(super) fn count_access(&mut self, size: u64, base: Reg, offset: Reg) {
        self.tell_cache(Op::CountAccess(size as u8, base, offset));
    }

    /// A scalar that is passed by reference may be an element of the caller's array.
    pub(super) fn count_access_to_scalar(&mut self, var: VarId) {
        if self.code.has_cache && self.routine[var].storage == Storage::Reference {
            let (address, zero) = (self.read(Operand::Addr(var)), self.constant(0));
            self.count_access(self.routine[var].ty.size(), address, zero);
        }
    }
}
