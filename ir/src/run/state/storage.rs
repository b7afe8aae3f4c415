//! Makes and frees objects, and handles the loads and stores that the fast path turns down.

use super::State;
use crate::run::Watch;
use crate::run::code::Local;
use crate::run::failure::{Cause, Trap};
use crate::run::memory::{Address, Array, Miss, Object, Role};
use crate::{Bound, Dialect, EntityRef, RoutineKind, Shape, Storage, Type};

impl State<'_> {
    pub(super) fn set_up_areas(&mut self) -> Result<(), Trap> {
        let (program, starts) = (self.code.program, &self.code.areas);
        self.memory.reset(starts[starts.len() - 1], self.limits, self.code.is_careful)?;
        for (area, start) in program.areas.values().zip(starts) {
            for initial in &area.initial {
                let size = initial.ty.size();
                for n in 0..initial.count {
                    self.memory.assign(start + initial.offset + n * size, size, initial.value.bits());
                }
            }
        }
        for &owner in &self.code.statics {
            let variable = owner.variable(program);
            let Storage::Area { area, offset } = variable.storage else { unreachable!("statics are in areas") };
            let room = program.areas[area].bytes.saturating_sub(offset);
            let bytes = variable.bytes().map_or(room, |bytes| bytes.min(room));
            let mut object = Object { extent: Some(bytes), role: Role::Variable(owner), ..Object::default() };
            if let Shape::Array(dimensions) = &variable.shape {
                let constant = |bound: &Bound| if let Bound::Const(n) = *bound { Some(n) } else { None };
                let bounds =
                    dimensions.iter().map(|d| (constant(&d.lower).unwrap_or(1), d.upper.as_ref().and_then(constant)));
                let array = Array { bounds: bounds.collect(), element_size: variable.ty.size(), ..Array::default() };
                object.array = Some(Box::new(array));
            }
            object.set_dense((starts[area.index()] + offset) as u32, bytes as u32);
            self.memory.insert(object)?;
        }
        self.forget_shared_inputs();
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn local(&mut self, local: &Local, registers: &mut [u64]) -> Result<(), Trap> {
        let address = local.home.address.expect("it lives in memory") as usize;
        if !local.owner.variable(self.code.program).is_scalar() {
            registers[address] = self.array(local, registers)?.0;
            return Ok(());
        }
        let (made, position) =
            self.scalar(Role::Variable(local.owner), local.ty, registers[local.home.value as usize])?;
        self.memory.mark(position, 8, local.is_given);
        registers[address] = made.0;
        if let Some(at) = local.home.position {
            registers[at as usize] = position;
        }
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn cell(&mut self, ty: Type, bits: u64) -> Result<Address, Trap> {
        Ok(self.scalar(Role::Argument, ty, bits)?.0)
    }

    #[inline(always)]
    fn scalar(&mut self, role: Role, ty: Type, bits: u64) -> Result<(Address, u64), Trap> {
        let (address, position) = self.memory.scalar(role, ty.size(), bits)?;
        self.owned.push(address);
        if self.code.is_careful {
            let (name, _) = self.memory.resolve(address, 0);
            self.memory.set_value(name, 0, ty, bits)?;
        }
        Ok((address, position))
    }

    #[inline(never)]
    fn array(&mut self, local: &Local, registers: &[u64]) -> Result<Address, Trap> {
        let (program, owner) = (self.code.program, local.owner);
        let value = |register| registers[register as usize] as i64;
        let routine = &program[owner.routine];
        let bounds = local.bounds.iter().map(|&(lower, upper)| (value(lower), upper.map(value))).collect();
        let mut array = Array { bounds, element_size: local.ty.size(), ..Array::default() };
        let (cells, extent) = (array.bounds.is_empty(), array.extent());
        let is_input = self.code.mode.watch > Watch::Nothing && routine.kind == RoutineKind::Fragment;
        // Moving an endless array as it grows would lose what a careful run knows of it.
        array.lazy = is_input || self.code.is_careful && extent.is_none();
        let object =
            Object { cells, extent, role: Role::Variable(owner), array: Some(Box::new(array)), ..Object::default() };
        let (address, _) = self.memory.allocate(object).map_err(|trap| {
            let (name, size) = (&routine[owner.var].name, extent.unwrap_or(0).div_ceil(1 << 20));
            trap.0.trap(format!("there is no room for the {size} MB of `{name}`: {}", trap.1))
        })?;
        self.owned.push(address);
        Ok(address)
    }

    /// Frees the objects of a call that is returning.
    #[inline(never)]
    pub(crate) fn release(&mut self, kept: usize) {
        for &address in &self.owned[kept..] {
            self.memory.release(address);
        }
        self.owned.truncate(kept);
    }

    #[inline(never)]
    pub(crate) fn alloc(&mut self, cells: i64) -> Result<Address, Trap> {
        if cells < 0 || cells == 0 && self.code.program.dialect == Dialect::Bril {
            return Err(Cause::Address.trap(format!("`alloc` cannot make {cells} cells")));
        }
        let object = Object { cells: true, extent: Some(cells as u64), role: Role::Allocated, ..Object::default() };
        let (address, position) = self.memory.allocate(object)?;
        // The cells start at zero, except in Bril.
        if self.code.program.dialect != Dialect::Bril {
            self.memory.mark(position, 8 * cells as u64, true);
        }
        Ok(address)
    }

    #[inline(never)]
    pub(crate) fn allocate(&mut self, bytes: i64, element_size: u8) -> Result<Address, Trap> {
        let bytes =
            u64::try_from(bytes).map_err(|_| Cause::Address.trap(format!("`allocate` cannot make {bytes} bytes")))?;
        let array = Some(Box::new(Array { element_size: element_size.into(), ..Array::default() }));
        let object = Object { extent: Some(bytes), role: Role::Allocated, array, ..Object::default() };
        Ok(self.memory.allocate(object)?.0)
    }

    #[inline(never)]
    pub(crate) fn free(&mut self, address: Address) -> Result<(), Trap> {
        let problem = match self.memory.find(address, 0).map_err(|miss| self.explain(miss, 0))? {
            (Object { role: Role::Allocated, .. }, 0) => {
                self.memory.release(address);
                return Ok(());
            }
            (Object { role: Role::Allocated, .. }, offset) => format!("this is {offset} cells from it"),
            _ => "this is the address of a variable".into(),
        };
        Err(Cause::Address.trap(format!("`free` needs the very address that `alloc` gave, and {problem}")))
    }

    #[inline(never)]
    pub(crate) fn length(&self, address: Address) -> Result<u64, Trap> {
        let (object, _) = self.memory.find(address, 0).map_err(|miss| self.explain(miss, 0))?;
        Ok(match (&object.array, object.extent) {
            (Some(array), Some(bytes)) => bytes / array.element_size,
            (Some(array), None) => array.given,
            (None, Some(cells)) if object.cells => cells,
            (None, _) => 1,
        })
    }

    /// Checks an argument that is not in dense memory, and so has no position.
    #[cold]
    pub(crate) fn bind(&self, address: Address, size: u64) -> Result<u64, Trap> {
        self.reach(address, 0, size).map(|_| 0)
    }

    #[cold]
    pub(crate) fn load(&mut self, address: Address, distance: i64, size: u64) -> Result<u64, Trap> {
        let (object, offset) = self.reach(address, distance, size)?;
        Ok(self.memory.read(object, offset, size))
    }

    #[cold]
    pub(crate) fn store(&mut self, address: Address, distance: i64, size: u64, bits: u64) -> Result<(), Trap> {
        let (object, offset) = self.reach(address, distance, size)?;
        self.memory.write(object.name, offset, size, bits)
    }

    /// The object and the offset of an access that is allowed.
    pub(super) fn reach(&self, address: Address, distance: i64, size: u64) -> Result<(&Object, i64), Trap> {
        self.memory.check(address, distance, size).map_err(|miss| self.explain(miss, size))
    }

    fn explain(&self, miss: Miss, size: u64) -> Trap {
        Cause::Address.trap(match miss {
            Miss::Unassigned => "this address was never assigned, so it points to nothing".into(),
            Miss::Gone => {
                "this address points to memory that was freed, or to a variable of a call that has returned".into()
            }
            Miss::Outside(object, offset) => object.explain(offset, size, self.code.program),
        })
    }
}
