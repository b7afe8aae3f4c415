//! The inputs and results of one run, in the simulator's memory.

use std::ops::Range;
use std::rc::Rc;

use do10_ir::machine::{Image, symbols};
use do10_ir::run::{Array, Datum, Selector, Trap};
use do10_ir::{Bound, Routine, SecondaryMap, Shape, Storage, Type, Value, VarId, arith};
use itertools::EitherOrBoth::{Both, Left, Right};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::homes::Home;
use super::{Harness, Rubbish, Unset, no_place};
use crate::riscv::simulator::Fault;
use crate::riscv::simulator::memory::Memory;

/// Zeros are passed over this many bytes at a time.
const STRETCH: usize = 512;

pub(super) struct Variables<'h> {
    pub entry: &'h Routine,
    pub placed: SecondaryMap<VarId, Option<Placed>>,
    /// The scalars that have no value at the start.
    pub unset: &'h [VarId],
    /// What each word of the arrays held at the start, by its address. The others held zero.
    pub before: FxHashMap<i64, u32>,
}

/// Where a variable lies in this run.
#[derive(Clone)]
pub(super) struct Placed {
    pub var: VarId,
    pub ty: Type,
    /// The address of offset zero, and the bytes from one offset to the next.
    pub origin: i64,
    pub unit: i64,
    pub addresses: Range<i64>,
    /// A scalar has none.
    pub shape: Option<Rc<Array>>,
}

impl<'h> Variables<'h> {
    /// Puts the inputs in place. The scalars go first, since they may give an array its bounds.
    pub(super) fn new(
        harness: &'h Harness,
        memory: &mut Memory,
        image: &Image,
        given: &[Datum],
    ) -> Result<Self, Fault> {
        let (entry, unset) = (&harness.entry, &harness.unset[..]);
        let mut variables = Variables { entry, placed: SecondaryMap::new(), unset, before: FxHashMap::default() };
        for scalars in [true, false] {
            for (var, &home) in harness.homes.iter() {
                if let Some(home) = home.filter(|_| entry[var].is_scalar() == scalars) {
                    variables.placed[var] = Some(variables.place(memory, var, home)?);
                }
            }
            for datum in given.iter().filter(|datum| entry[datum.var].is_scalar() == scalars) {
                variables.give(memory, datum)?;
            }
        }
        variables.give_lengths(memory, image, given)?;
        for placed in entry.results.iter().filter_map(|&var| variables.placed[var].as_ref()) {
            if placed.shape.is_some() {
                variables.before.extend(nonzero_words(memory, &placed.addresses));
            }
        }
        Ok(variables)
    }

    fn place(&self, memory: &mut Memory, var: VarId, home: Home) -> Result<Placed, Fault> {
        let variable = &self.entry[var];
        let mut shape = Array { element_size: variable.ty.size(), ..Array::default() };
        for dimension in variable.dimensions() {
            let upper = dimension.upper.as_ref().map(|upper| self.bound(memory, upper)).transpose()?;
            shape.bounds.push((self.bound(memory, &dimension.lower)?, upper));
        }
        let (room, below) = (home.room.bytes, home.room.below as i64);
        let bytes = shape.extent().filter(|_| variable.storage == Storage::Local).unwrap_or(room);
        let origin = match home.address {
            None => {
                let block = memory.allocate(bytes).map_err(|trap| no_place(trap.1))?;
                memory.arguments.push((block, variable.name.to_string()));
                block + below
            }
            Some(_) if bytes > room => {
                let name = &variable.name;
                return Err(no_place(format!(
                    "`{name}` takes {bytes} bytes, and compiled code sets {room} aside for it"
                )));
            }
            Some(address) => address,
        };
        // Its bounds are known only now, and beyond them an address is wild.
        if home.address.is_some() && bytes < room && !variable.is_scalar() {
            memory.shorten(origin, bytes);
        }
        let addresses = origin - below..origin - below + bytes as i64;
        let shape = (!variable.is_scalar()).then(|| shape.into());
        Ok(Placed { var, ty: variable.ty, origin, unit: home.unit, addresses, shape })
    }

    fn bound(&self, memory: &mut Memory, bound: &Bound) -> Result<i64, Fault> {
        let value = match bound {
            Bound::Const(n) => return Ok(*n),
            Bound::Var(var) => self.scalar(memory, *var)?,
            Bound::Binary(op, a, b) => {
                let (a, b) = (self.bound(memory, a)?, self.bound(memory, b)?);
                arith::binary(*op, Value::Int(a), Value::Int(b)).map_err(|fault| no_place(fault.to_string()))?
            }
        };
        Ok(value.bits() as i64)
    }

    fn give(&self, memory: &mut Memory, datum: &Datum) -> Result<(), Fault> {
        let Some(placed) = &self.placed[datum.var] else { return Ok(()) };
        let Some(address) = placed.address_of(&datum.place) else {
            let name = &self.entry[datum.var].name;
            return Err(no_place(format!("{name}{} has no place in the machine's {name}", datum.place)));
        };
        // If the offsets count bytes, the program never looks at a cell between two elements.
        if placed.element_at(address) == address {
            let size = if placed.shape.is_some() { placed.size() } else { placed.addresses.end - address };
            write(memory, address, size, datum.value)?;
        }
        Ok(())
    }

    /// An array with no end is as long as what is given for it. Code that asks for that finds it under a label.
    fn give_lengths(&self, memory: &mut Memory, image: &Image, given: &[Datum]) -> Result<(), Trap> {
        for placed in self.placed.values().flatten().filter(|placed| placed.shape.is_some()) {
            let variable = &self.entry[placed.var];
            let Some(label) = image.address(&symbols::variable(&format!("{} length", variable.name))) else { continue };
            let step = if variable.shape == Shape::Cells { placed.unit } else { placed.size() };
            let elements = given.iter().filter(|datum| datum.var == placed.var);
            let last = elements.filter_map(|datum| placed.address_of(&datum.place)).max();
            write(memory, label, 8, Value::Int(last.map_or(0, |last| (last - placed.origin) / step + 1).max(0)))?;
        }
        Ok(())
    }

    pub(crate) fn spoil(&self, memory: &mut Memory, vars: &[VarId], rubbish: Rubbish) -> Result<(), Trap> {
        for placed in vars.iter().filter_map(|&var| self.placed[var].as_ref()) {
            if rubbish.spoils(Unset::Variable(placed.var)) {
                for address in placed.addresses.clone().step_by(4) {
                    write(memory, address, 4, Value::Int(rubbish.word(address / 4)))?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn scalar(&self, memory: &mut Memory, var: VarId) -> Result<Value, Trap> {
        match &self.placed[var] {
            Some(placed) => read(memory, placed.origin, placed.ty),
            None => Ok(Value::zero(self.entry[var].ty)),
        }
    }

    /// Each scalar among the results, and each element that has changed.
    pub(crate) fn results(&self, memory: &mut Memory) -> Result<Vec<Datum>, Trap> {
        let mut before: Vec<(i64, u32)> = self.before.iter().map(|(&address, &word)| (address, word)).collect();
        before.sort_unstable();
        let mut results = Vec::new();
        for placed in self.entry.results.iter().filter_map(|&var| self.placed[var].as_ref()) {
            let Some(shape) = &placed.shape else {
                results.push(Datum::scalar(placed.var, read(memory, placed.origin, placed.ty)?));
                continue;
            };
            for address in changed_elements(memory, placed, &before) {
                let (place, value) = (shape.place(placed.offset_of(address)), read(memory, address, placed.ty)?);
                results.push(Datum { var: placed.var, place, value });
            }
        }
        Ok(results)
    }
}

impl Placed {
    pub(crate) fn size(&self) -> i64 {
        self.ty.size() as i64
    }

    pub(crate) fn address_of(&self, place: &Selector) -> Option<i64> {
        let Some(shape) = &self.shape else { return Some(self.origin) };
        let address = self.origin.checked_add(shape.offset(place)?.checked_mul(self.unit)?)?;
        self.addresses.contains(&address).then_some(address)
    }

    /// The start of the element that an address falls in.
    pub(crate) fn element_at(&self, address: i64) -> i64 {
        address - (address - self.origin).rem_euclid(self.size().max(self.unit))
    }

    pub(crate) fn offset_of(&self, element: i64) -> i64 {
        (element - self.origin) / self.unit
    }
}

/// Their addresses, in order. `before` is in order too.
fn changed_elements(memory: &Memory, placed: &Placed, before: &[(i64, u32)]) -> Vec<i64> {
    let first_from = |start: i64| before.partition_point(|&(address, _)| address < start);
    let before = &before[first_from(placed.addresses.start)..first_from(placed.addresses.end)];
    let words = before.iter().merge_join_by(nonzero_words(memory, &placed.addresses), |(a, _), (b, _)| a.cmp(b));
    let changed = words.filter_map(|pair| match pair {
        Both(&(address, old), (_, new)) => (old != new).then_some(address),
        Left(&(address, old)) => (old != 0).then_some(address),
        Right((address, _)) => Some(address),
    });
    changed.map(|address| placed.element_at(address)).dedup().collect()
}

fn nonzero_words(memory: &Memory, addresses: &Range<i64>) -> Vec<(i64, u32)> {
    let ((first, bytes), mut words) = (memory.touched(addresses), Vec::new());
    for (stretch, start) in bytes.chunks(STRETCH).zip((first..).step_by(STRETCH)) {
        if stretch == &[0; STRETCH][..stretch.len()] {
            continue;
        }
        for (word, address) in stretch.as_chunks().0.iter().zip((start..).step_by(4)) {
            words.extend(Some((address, u32::from_le_bytes(*word))).filter(|word| word.1 != 0));
        }
    }
    words
}

pub(super) fn write(memory: &mut Memory, address: i64, size: i64, value: Value) -> Result<(), Trap> {
    memory.reach(address, size as u64, true)?.copy_from_slice(&value.bits().to_le_bytes()[..size as usize]);
    Ok(())
}

fn read(memory: &mut Memory, address: i64, ty: Type) -> Result<Value, Trap> {
    let mut word = [0; 8];
    word[..ty.size() as usize].copy_from_slice(memory.reach(address, ty.size(), false)?);
    let bits = u64::from_le_bytes(word);
    Ok(Value::from_bits(ty, if ty == Type::Integer { bits as i32 as u64 } else { bits }))
}
