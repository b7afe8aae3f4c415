//! Puts a run's inputs in place, and collects its results.

use std::cmp::Ordering;

use itertools::{EitherOrBoth, Itertools};

use super::State;
use crate::run::code::Kind;
use crate::run::failure::{Cause, Trap};
use crate::run::memory::{Address, Object, Owner, Role};
use crate::run::{Datum, Selector};
use crate::{EntityRef, Routine, RoutineKind, Storage, VarId};

impl<'a> State<'a> {
    pub(super) fn fill_scalars(&mut self, registers: &mut [u64]) {
        let routine = self.entry();
        registers[..routine.params.len()].fill(0);
        for datum in self.given.iter().filter(|datum| datum.place == Selector::Whole && routine[datum.var].is_scalar())
        {
            let (variable, bits) = (&routine[datum.var], datum.value.bits());
            match variable.storage {
                Storage::Area { area, offset } => {
                    self.memory.assign(self.code.areas[area.index()] + offset, variable.ty.size(), bits);
                }
                _ => registers[self.code.homes[datum.var].value as usize] = bits,
            }
        }
    }

    #[cold]
    pub(crate) fn fill_arrays(&mut self, registers: &[u64]) -> Result<(), Trap> {
        // Bril's `main` may be called again.
        if !self.activations.is_empty() {
            return Ok(());
        }
        let routine = self.entry();
        for Datum { var, place, value } in self.given.iter().filter(|datum| datum.place != Selector::Whole) {
            let (name, size) = (&routine[*var].name, routine[*var].ty.size());
            let Some(object @ Object { array: Some(array), .. }) = self.array_of(*var, registers) else { continue };
            let Some(offset) = array.offset(place).filter(|&offset| object.holds(offset, size)) else {
                return Err(Cause::Given.trap(format!("{name}{place} has no place in {name}{}", array.spelt_bounds())));
            };
            let (object, nth) = (object.name, if object.cells { offset } else { offset / size as i64 });
            self.memory.write(object, offset, size, value.bits())?;
            let array = self.memory.array_mut(object);
            array.given = array.given.max(nth.saturating_add(1).max(0) as u64);
        }
        // A stand-in shows what has changed in any array that it is passed.
        let shows_all = self.code.mode.stand_ins && routine.kind == RoutineKind::Fragment;
        for var in if shows_all { routine.vars().keys().collect() } else { routine.results.clone() } {
            match self.array_of(var, registers) {
                Some(object) if !self.memory.is_in_area(object) => {
                    let contents = self.memory.contents(object, routine[var].ty.size());
                    self.before.extend(contents.into_iter().map(|(offset, bits)| (var, offset, bits)));
                }
                Some(_) if self.first_areas.is_empty() => self.first_areas = self.memory.areas().to_vec(),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn results(&mut self, registers: &[u64]) -> Vec<Datum> {
        self.before.sort_unstable();
        let routine = self.entry();
        let mut results = Vec::new();
        for &var in routine.results.iter().filter(|&&var| !routine[var].ty.is_address()) {
            let (ty, home) = (routine[var].ty, self.code.homes[var]);
            let value = |bits| Kind::of(ty).value(bits);
            let object = home.address.and_then(|at| self.memory.find(Address(registers[at as usize]), 0).ok());
            match (object, home.position.map(|at| registers[at as usize])) {
                (Some((object @ Object { array: Some(array), .. }, _)), _) => {
                    for offset in self.changes(object, ty.size()) {
                        let value = value(self.memory.value(object, offset, ty));
                        results.push(Datum { var, place: array.place(offset), value });
                    }
                }
                (Some((object, _)), _) => results.push(Datum::scalar(var, value(self.memory.value(object, 0, ty)))),
                (None, Some(position)) => results.push(Datum::scalar(var, value(self.memory.value_at(position, ty)))),
                (None, None) => results.push(Datum::scalar(var, value(registers[home.value as usize]))),
            }
        }
        results
    }

    /// The offsets, in order, of the elements of an array that no longer hold what they held at the start. Outside the
    /// fragment that is taken to be zero. `before` must be sorted.
    pub(super) fn changes(&self, object: &Object, size: u64) -> Vec<i64> {
        let mut changed = self.memory.wide_offsets(object).collect_vec();
        if self.memory.is_in_area(object) && !self.first_areas.is_empty() {
            let [first, last] = [&self.first_areas, self.memory.areas()]
                .map(|areas| areas[object.start as usize..][..object.dense as usize].chunks(size as usize));
            changed.extend(first.zip(last).positions(|(old, new)| old != new).map(|n| n as i64 * size as i64));
        } else {
            let before = match object.role {
                Role::Variable(Owner { routine, var }) if routine == self.code.entry => {
                    let [start, end] = [Ordering::Equal, Ordering::Greater]
                        .map(|order| self.before.partition_point(|old| old.0.cmp(&var) < order));
                    &self.before[start..end]
                }
                _ => &[],
            };
            for pair in before.iter().merge_join_by(self.memory.contents(object, size), |old, new| old.1.cmp(&new.0)) {
                let (offset, old, new) = match pair {
                    EitherOrBoth::Both(&(_, offset, old), (_, new)) => (offset, old, new),
                    EitherOrBoth::Left(&(_, offset, old)) => (offset, old, 0),
                    EitherOrBoth::Right((offset, new)) => (offset, 0, new),
                };
                changed.extend((old != new).then_some(offset));
            }
        }
        changed.into_iter().sorted().dedup().collect()
    }

    fn array_of(&self, var: VarId, registers: &[u64]) -> Option<&Object> {
        let address = self.code.homes[var].address.filter(|_| !self.entry()[var].is_scalar())?;
        Some(self.memory.find(Address(registers[address as usize]), 0).ok()?.0)
    }

    pub(super) fn entry(&self) -> &'a Routine {
        &self.code.program[self.code.entry]
    }
}
