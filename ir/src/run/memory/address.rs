//! An address is an object and an offset, packed into one register.

use super::{Memory, Object, Role};
use crate::run::failure::Trap;

/// The high half names the object and the low half is a signed offset, so no offset can reach another object.
///
/// An object's name is its slot in the table and the generation of that slot, so an address that outlives its
/// object never matches the next tenant. An offset past 32 bits moves its high part into a stand-in object, which
/// keeps address arithmetic exact in 64 bits while the usual case stays one addition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address(pub u64);

pub(super) const SLOTS: u32 = 1 << 22;

impl Address {
    /// The start of the `n`th object of a run. Slot 0 is kept for addresses that were never assigned.
    pub(crate) fn of_static(n: usize) -> Address {
        Address::new(n as u32 + 1, 0)
    }

    #[inline(always)]
    pub(super) fn new(name: u32, offset: i32) -> Address {
        Address(u64::from(name) << 32 | u64::from(offset as u32))
    }

    #[inline(always)]
    pub(super) fn name(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub(super) fn offset(self) -> i64 {
        (self.0 as i32).into()
    }
}

#[inline(always)]
pub(super) fn slot(name: u32) -> usize {
    (name % SLOTS) as usize
}

impl Memory {
    #[inline(always)]
    pub(crate) fn add(&mut self, address: Address, distance: i64) -> Result<Address, Trap> {
        match i32::try_from(address.offset().wrapping_add(distance)) {
            Ok(offset) => Ok(Address::new(address.name(), offset)),
            Err(_) => self.add_far(address, distance),
        }
    }

    #[cold]
    fn add_far(&mut self, address: Address, distance: i64) -> Result<Address, Trap> {
        let (name, offset) = self.resolve(address, distance);
        let high = offset.wrapping_sub((offset as i32).into());
        let name = match self.stand_ins.get(&(name, high)) {
            _ if high == 0 => name,
            Some(&stand_in) => stand_in,
            None => {
                let stand_in = self.insert(Object { role: Role::StandIn { name, high }, ..Object::default() })?.name();
                self.stand_ins.insert((name, high), stand_in);
                stand_in
            }
        };
        Ok(Address::new(name, offset as i32))
    }

    /// The real object's name and the whole offset.
    pub(crate) fn resolve(&self, address: Address, distance: i64) -> (u32, i64) {
        let offset = address.offset().wrapping_add(distance);
        match self.object(address.name()) {
            Some(&Object { role: Role::StandIn { name, high }, .. }) => (name, offset.wrapping_add(high)),
            _ => (address.name(), offset),
        }
    }
}
