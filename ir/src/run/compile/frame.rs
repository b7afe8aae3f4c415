//! Decides where each variable lives, and sets a call's variables up.

use super::Compiler;
use super::usage::Usage;
use crate::run::code::{Home, Kind, Local, Op, Reg};
use crate::run::memory::{Address, Owner};
use crate::{Bound, EntityRef, Operand, RoutineKind, SecondaryMap, Storage, VarId};

impl Compiler<'_, '_> {
    pub(super) fn place_variables(&mut self, usage: &SecondaryMap<VarId, Usage>) {
        let routine = self.routine;
        let mut registers: SecondaryMap<VarId, Option<Reg>> = SecondaryMap::new();
        let vars = || routine.vars().keys().filter(|&var| usage[var].mentioned);
        for var in routine.params.iter().copied().chain(vars().filter(|&var| !usage[var].exposed)) {
            if registers[var].is_none() {
                registers[var] = Some(self.frame.size as Reg);
                self.frame.size += 1;
            }
        }
        // A run may be given a value for any variable. Those that nothing mentions share one register.
        self.homes = SecondaryMap::with_default(Home { value: self.register(0), ..Home::default() });
        for var in vars() {
            let value = registers[var].unwrap_or_else(|| self.register(0));
            let scalar = routine[var].is_scalar();
            let has_position = scalar && !self.code.is_careful;
            let (address, position) = match routine[var].storage {
                Storage::Reference => (Some(value), (scalar && self.code.objects_stay).then(|| self.register(0))),
                Storage::Local if !scalar => (Some(value), None),
                Storage::Local if usage[var].address_taken => {
                    (Some(self.register(0)), has_position.then(|| self.register(0)))
                }
                Storage::Local => (None, None),
                Storage::Area { area, offset } => (
                    (usage[var].address_taken || !has_position).then(|| self.static_address(var)),
                    has_position.then(|| self.constant(self.code.areas[area.index()].saturating_add(offset))),
                ),
            };
            self.homes[var] = Home { value, address, position };
        }
    }

    fn static_address(&mut self, var: VarId) -> Reg {
        self.code.statics.push(Owner { routine: self.origin.routine, var });
        self.constant(Address::of_static(self.code.statics.len() - 1).0)
    }

    /// Gives memory to the scalars that need it and then to the arrays, whose bounds may mention those scalars.
    pub(super) fn prologue(&mut self) {
        let routine = self.routine;
        for &param in &routine.params {
            if routine[param].storage == Storage::Reference && routine[param].is_scalar() {
                let position = self.homes[param].position.unwrap_or_else(|| self.scratch());
                self.emit(Op::Bind(routine[param].ty.size() as u8, position, self.homes[param].value));
            }
        }
        let locals = routine.vars().iter().filter(|(_, variable)| variable.storage == Storage::Local);
        let (scalars, arrays): (Vec<_>, Vec<_>) =
            locals.filter(|&(var, _)| self.homes[var].address.is_some()).partition(|(_, v)| v.is_scalar());
        for (var, variable) in scalars.into_iter().chain(arrays) {
            self.scratch_used = 0;
            let bounds =
                variable.dimensions().iter().map(|d| (self.bound(&d.lower), d.upper.as_ref().map(|b| self.bound(b))));
            let bounds = bounds.collect();
            self.emit(Op::Local(self.code.locals.len() as u32));
            let owner = Owner { routine: self.origin.routine, var };
            let is_given = routine.kind == RoutineKind::Fragment || routine.params.contains(&var);
            self.code.locals.push(Local { owner, home: self.homes[var], ty: variable.ty, is_given, bounds });
        }
        self.place_arrays();
        if self.origin.routine == self.code.entry {
            self.emit(Op::FillArrays);
        }
    }

    fn bound(&mut self, bound: &Bound) -> Reg {
        match bound {
            Bound::Const(n) => self.constant(*n as u64),
            Bound::Var(var) => self.read(Operand::Var(*var)),
            Bound::Binary(op, left, right) => {
                let (left, right, result) = (self.bound(left), self.bound(right), self.scratch());
                self.emit(Op::Binary(*op, Kind::Int, Kind::Int, result, left, right));
                result
            }
        }
    }

    pub(super) fn constant(&mut self, bits: u64) -> Reg {
        self.constants.get(&bits).copied().unwrap_or_else(|| {
            let register = self.register(bits);
            self.constants.insert(bits, register);
            register
        })
    }

    /// A register that is free until the next statement.
    pub(super) fn scratch(&mut self) -> Reg {
        if self.scratch_used == self.scratch.len() {
            let register = self.register(0);
            self.scratch.push(register);
        }
        self.scratch_used += 1;
        self.scratch[self.scratch_used - 1]
    }

    fn register(&mut self, initial: u64) -> Reg {
        self.frame.initial.push(initial);
        self.frame.size += 1;
        self.frame.size as Reg - 1
    }
}
