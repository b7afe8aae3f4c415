//! The loads and stores of a careful run that meet storage with no value yet, or a wide INTEGER.
//!
//! An element of the fragment's input gets its value from the observer when the run first touches it. Any other storage
//! that is read unassigned is zero, unless the observer says otherwise, or the program is Bril's and so must fail.

use super::State;
use crate::run::failure::{Cause, Trap};
use crate::run::memory::{Address, Object, Owner, Role};
use crate::{EntityRef, RoutineKind, Storage, Type, VarId};

/// An array in an area whose elements the observer supplies.
pub(crate) struct SharedInput {
    var: VarId,
    address: Address,
    /// Its position in memory, and that of its end.
    start: u64,
    end: u64,
}

impl State<'_> {
    #[inline(never)]
    pub(crate) fn load_carefully(&mut self, op: usize, address: Address, distance: i64, ty: Type) -> Result<u64, Trap> {
        self.supply(address, distance, ty)?;
        let (object, offset) = self.reach(address, distance, ty.size())?;
        let is_assigned = (0..ty.size()).step_by(4).any(|past| self.memory.is_assigned(object, offset, past));
        if is_assigned {
            return Ok(self.memory.value(object, offset, ty));
        }
        let name = object.name;
        let bits = self.unassigned(op, object.role, offset, ty)?;
        self.memory.set_value(name, offset, ty, bits)?;
        Ok(bits)
    }

    #[inline(never)]
    pub(crate) fn store_carefully(&mut self, address: Address, distance: i64, ty: Type, bits: u64) -> Result<(), Trap> {
        // Storing what an element already holds is no change, so its first value matters here too.
        self.supply(address, distance, ty)?;
        let (object, offset) = self.reach(address, distance, ty.size())?;
        self.memory.set_value(object.name, offset, ty, bits)
    }

    fn unassigned(&mut self, op: usize, role: Role, offset: i64, ty: Type) -> Result<u64, Trap> {
        let Role::Variable(Owner { routine, var }) = role else {
            return Err(Cause::Undefined.trap(format!("nothing has been stored in this cell, at offset {offset}")));
        };
        let owner = &self.code.program[routine];
        if owner.forbids_unassigned() {
            return Err(Cause::Undefined.trap(format!("`{}` is used before it is assigned", owner[var].name)));
        }
        Ok(match self.code.site(op) {
            Some(site) if !ty.is_address() => self.observer.unassigned(site, routine, var, ty).bits(),
            _ => 0,
        })
    }

    /// Asks the observer for the elements of input that an access is the first to touch.
    fn supply(&mut self, address: Address, distance: i64, ty: Type) -> Result<(), Trap> {
        for past in (0..ty.size()).step_by(4) {
            let (object, offset) = self.reach(address, distance, ty.size())?;
            if self.memory.is_assigned(object, offset, past) {
                continue;
            } else if self.memory.is_in_area(object) {
                self.supply_shared(u64::from(object.start) + offset as u64 + past)?;
            } else if let (Some(array), Role::Variable(Owner { routine, var })) = (&object.array, object.role)
                && array.lazy
                && self.code.program[routine].kind == RoutineKind::Fragment
            {
                let (name, held) = (object.name, self.code.program[routine][var].ty);
                let start = if object.cells { offset } else { round_down(offset as u64 + past, held.size()) as i64 };
                if !self.memory.is_assigned(object, start, 0) {
                    let place = array.place(start);
                    let bits = self.observer.element(var, start, place, held).bits();
                    self.memory.write(name, start, held.size(), bits)?;
                    self.before.push((var, start, bits & u64::MAX >> (64 - 8 * held.size())));
                }
            }
        }
        Ok(())
    }

    /// The same for a position in an area, which any routine may be seeing in a way of its own.
    fn supply_shared(&mut self, position: u64) -> Result<(), Trap> {
        let Some(input) = self.shared_inputs.iter().find(|input| (input.start..input.end).contains(&position)) else {
            return Ok(());
        };
        let (var, start, ty) = (input.var, input.start, self.entry()[input.var].ty);
        let offset = round_down(position - start, ty.size());
        let (Object { array: Some(array), .. }, _) = self.reach(input.address, 0, ty.size())? else { return Ok(()) };
        let place = array.place(offset as i64);
        let bytes = self.observer.element(var, offset as i64, place, ty).bits().to_le_bytes();
        for past in (0..ty.size()).step_by(4) {
            let (at, word) = (start + offset + past, &bytes[past as usize..][..4]);
            if !self.memory.is_assigned_at(at) {
                self.memory.assign(at, 4, u32::from_le_bytes(word.try_into().expect("four bytes")).into());
                if let Some(first) = self.first_areas.get_mut(at as usize..at as usize + 4) {
                    first.copy_from_slice(word);
                }
            }
        }
        Ok(())
    }

    /// Finds the arrays in areas that the observer supplies, and takes away what DATA gave them.
    pub(super) fn forget_shared_inputs(&mut self) {
        let routine = self.entry();
        let mut numbered = Vec::new();
        for (nth, owner) in self.code.statics.iter().enumerate().filter(|(_, owner)| owner.routine == self.code.entry) {
            if let (Storage::Area { area, offset }, Some(bytes)) =
                (routine[owner.var].storage, routine[owner.var].bytes())
                && let Some(number) = self.observer.input_number(owner.var)
            {
                let start = self.code.areas[area.index()] + offset;
                let end = (start + bytes).min(self.code.areas[area.index() + 1]);
                self.memory.mark(start, end - start, false);
                numbered.push((number, SharedInput { var: owner.var, address: Address::of_static(nth), start, end }));
            }
        }
        numbered.sort_by_key(|(number, _)| *number);
        self.shared_inputs = numbered.into_iter().map(|(_, input)| input).collect();
    }
}

fn round_down(offset: u64, size: u64) -> u64 {
    offset - offset % size
}
