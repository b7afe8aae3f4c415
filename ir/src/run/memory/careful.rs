//! What a careful run knows about memory besides its bytes: which of them have been assigned, and the values of the
//! INTEGERs that are too wide for theirs.

use super::{Address, Memory, Object, slot};
use crate::run::failure::Trap;
use crate::{Type, Value};

impl Memory {
    /// A load in the usual case that it is allowed, dense, assigned and not wide.
    #[inline(always)]
    pub(crate) fn load_plain(&self, address: Address, distance: i64, ty: Type) -> Option<u64> {
        let position = self.position(address, distance, ty.size() as usize)?;
        (self.is_all_assigned(position, ty) && self.wide.is_empty()).then(|| self.value_at(position, ty))
    }

    /// Likewise a store, which says whether it was made. Only in an area does it matter what was there before.
    #[inline(always)]
    pub(crate) fn store_plain(&mut self, address: Address, distance: i64, ty: Type, bits: u64) -> bool {
        let Some(position) = self.position(address, distance, ty.size() as usize) else { return false };
        let is_plain = !is_wide(ty, bits) && self.wide.is_empty();
        if !is_plain || position < self.areas.into() && !self.is_all_assigned(position, ty) {
            return false;
        }
        self.assign(position, ty.size(), bits);
        true
    }

    #[inline(always)]
    fn is_all_assigned(&self, position: u64, ty: Type) -> bool {
        self.is_assigned_at(position) && self.is_assigned_at(position + ty.size() - 4)
    }

    /// The bits of the value at an offset that the object holds, as a register would have them.
    pub(crate) fn value(&self, object: &Object, offset: i64, ty: Type) -> u64 {
        let bits = self.read(object, offset, ty.size());
        match ty {
            Type::Integer => {
                self.wide.get(&self.wide_key(object, offset)).copied().unwrap_or((bits as i32).into()) as u64
            }
            _ => bits,
        }
    }

    /// Stores a register's value at an offset that the named object holds.
    pub(crate) fn set_value(&mut self, name: u32, offset: i64, ty: Type, bits: u64) -> Result<(), Trap> {
        let key = self.wide_key(&self.objects[slot(name)], offset);
        if is_wide(ty, bits) {
            self.wide.insert(key, bits as i64);
        } else {
            self.wide.remove(&key);
        }
        self.write(name, offset, ty.size(), bits)
    }

    /// The offsets at which the object has a wide INTEGER.
    pub(crate) fn wide_offsets(&self, object: &Object) -> impl Iterator<Item = i64> {
        let (name, start) = self.wide_key(object, 0);
        let offsets = self.wide.range((name, i64::MIN)..=(name, i64::MAX)).map(move |(key, _)| key.1 - start);
        offsets.filter(|&offset| object.holds(offset, 4))
    }

    /// Objects in an area overlay one another, so there it is the position that counts.
    fn wide_key(&self, object: &Object, offset: i64) -> (u32, i64) {
        if self.is_in_area(object) { (0, i64::from(object.start) + offset) } else { (object.name, offset) }
    }

    /// Whether the four bytes that lie so far past an offset of the object have been given a value.
    pub(crate) fn is_assigned(&self, object: &Object, offset: i64, past: u64) -> bool {
        let at = i128::from(offset) * i128::from(object.stride()) + i128::from(past);
        match u32::try_from(at) {
            Ok(at) if at < object.dense => self.is_assigned_at((object.start + at).into()),
            _ => object.array.as_ref().is_some_and(|array| array.sparse.contains_key(&at)),
        }
    }

    #[inline(always)]
    pub(crate) fn is_assigned_at(&self, position: u64) -> bool {
        self.assigned.get(position as usize / 4) != Some(&false)
    }

    /// Records that these bytes have a value, or that they have none.
    #[inline(always)]
    pub(crate) fn mark(&mut self, position: u64, bytes: u64, is_assigned: bool) {
        let first = position as u32 as usize / 4;
        if let Some(words) = self.assigned.get_mut(first..first + bytes as usize / 4) {
            words.fill(is_assigned);
        }
    }
}

#[inline(always)]
fn is_wide(ty: Type, bits: u64) -> bool {
    !Value::Int(bits as i64).fits(ty)
}
