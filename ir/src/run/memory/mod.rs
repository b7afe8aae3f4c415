//! Memory: one run of bytes, and a table of the objects that lie in it.
//!
//! An array with no upper bound is dense from offset zero as far as that pays, and sparse beyond.

mod address;
mod careful;
mod object;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

pub(crate) use address::Address;
use address::{SLOTS, slot};
pub use object::Array;
pub(crate) use object::{Object, Owner, Role};

use super::Limits;
use super::failure::{Cause, Trap};
use crate::Type;

/// What an entry of a sparse array costs, with its share of the table.
const SPARSE_WORD: u64 = 64;

#[derive(Default)]
pub(crate) struct Memory {
    bytes: Vec<u8>,
    objects: Vec<Object>,
    /// Names for the next objects, each a vacant slot in its next generation.
    vacant: Vec<u32>,
    /// Likewise, but each still has the eight bytes of the scalar that it last held. Calls make and free many.
    spare: Vec<u32>,
    /// Slots that have used every generation. They start again only when no other slot is left.
    spent: Vec<u32>,
    /// The positions of the free chunks of each size class.
    chunks: Vec<Vec<u32>>,
    stand_ins: FxHashMap<(u32, i64), u32>,
    sparse_words: u64,
    limits: Limits,
    /// How many bytes have been set aside in all.
    pub allocated: u64,
    /// How many of the first bytes are the areas'.
    areas: u32,
    is_careful: bool,
    /// Only a careful run keeps these two. This says of each four bytes whether they have been given a value.
    assigned: Vec<bool>,
    /// The INTEGERs that do not fit their four bytes.
    wide: BTreeMap<(u32, i64), i64>,
}

/// Why an address gave no access.
pub(crate) enum Miss<'a> {
    Unassigned,
    Gone,
    Outside(&'a Object, i64),
}

impl Memory {
    /// Forgets everything, and sets aside zeroed bytes for the areas.
    pub(crate) fn reset(&mut self, areas: u64, limits: Limits, is_careful: bool) -> Result<(), Trap> {
        self.bytes.clear();
        self.objects.clear();
        self.objects.push(Object { name: u32::MAX, ..Object::default() });
        self.vacant.clear();
        self.spare.clear();
        self.spent.clear();
        self.chunks.iter_mut().for_each(Vec::clear);
        self.stand_ins.clear();
        self.wide.clear();
        self.assigned.clear();
        self.is_careful = is_careful;
        (self.sparse_words, self.limits, self.allocated, self.areas) = (0, limits, 0, areas as u32);
        self.extend(areas).map(drop)
    }

    /// The position of an access of 4 or 8 bytes, in the usual case that it is allowed and dense.
    #[inline(always)]
    pub(crate) fn position(&self, address: Address, distance: i64, size: usize) -> Option<u64> {
        let object = self.object(address.name())?;
        let offset = address.offset().wrapping_add(distance) as u64;
        let bytes = if object.cells { offset.wrapping_mul(8) } else { offset };
        let wide = usize::from(size == 8);
        (offset < object.reach[wide].into() && bytes as u8 & object.alignment[wide] == 0)
            .then(|| u64::from(object.start) + bytes)
    }

    #[inline(always)]
    pub(crate) fn peek<const SIZE: usize>(&self, position: u64) -> u64 {
        let (mut word, position) = ([0; 8], position as u32 as usize);
        word[..SIZE].copy_from_slice(&self.bytes[position..position + SIZE]);
        u64::from_le_bytes(word)
    }

    #[inline(always)]
    pub(crate) fn poke<const SIZE: usize>(&mut self, position: u64, bits: u64) {
        let position = position as u32 as usize;
        self.bytes[position..position + SIZE].copy_from_slice(&bits.to_le_bytes()[..SIZE]);
    }

    /// The bits at a position, as a register would have them.
    #[inline(always)]
    pub(crate) fn value_at(&self, position: u64, ty: Type) -> u64 {
        match ty {
            Type::Integer => self.peek::<4>(position) as i32 as u64,
            _ if ty.size() == 4 => self.peek::<4>(position),
            _ => self.peek::<8>(position),
        }
    }

    /// Gives 4 or 8 bytes their value.
    #[inline(always)]
    pub(crate) fn assign(&mut self, position: u64, size: u64, bits: u64) {
        if size == 4 {
            self.poke::<4>(position, bits)
        } else {
            self.poke::<8>(position, bits)
        }
        self.mark(position, size, true);
    }

    /// The object behind an address, and the offset in it, whether or not that is in bounds.
    pub(crate) fn find(&self, address: Address, distance: i64) -> Result<(&Object, i64), Miss<'_>> {
        match self.resolve(address, distance) {
            (0, _) => Err(Miss::Unassigned),
            (name, offset) => Ok((self.object(name).ok_or(Miss::Gone)?, offset)),
        }
    }

    /// The same, for an access that must be in bounds.
    pub(crate) fn check(&self, address: Address, distance: i64, size: u64) -> Result<(&Object, i64), Miss<'_>> {
        let (object, offset) = self.find(address, distance)?;
        if object.holds(offset, size) { Ok((object, offset)) } else { Err(Miss::Outside(object, offset)) }
    }

    /// Reads at an offset that the object holds, dense or not.
    pub(crate) fn read(&self, object: &Object, offset: i64, size: u64) -> u64 {
        words(object, offset, size).rev().fold(0, |high, at| {
            let word = match u32::try_from(at) {
                Ok(at) if at < object.dense => self.peek::<4>(u64::from(object.start + at)),
                _ => object.array.as_ref().and_then(|array| array.sparse.get(&at)).map_or(0, |&word| word.into()),
            };
            high << 32 | word
        })
    }

    /// Writes at an offset that the named object holds, dense or not.
    pub(crate) fn write(&mut self, name: u32, offset: i64, size: u64, bits: u64) -> Result<(), Trap> {
        self.densify(name, offset)?;
        for (at, word) in words(&self.objects[slot(name)], offset, size).zip([bits as u32, (bits >> 32) as u32]) {
            let Object { start, dense, ref mut array, .. } = self.objects[slot(name)];
            match (u32::try_from(at), array) {
                (Ok(at), _) if at < dense => self.assign(u64::from(start + at), 4, word.into()),
                (_, Some(array)) => self.sparse_words += u64::from(array.sparse.insert(at, word).is_none()),
                (_, None) => unreachable!("only an array has a sparse part"),
            }
        }
        self.afford(0)
    }

    /// Extends an endless array's dense part over an offset, if it is near or the array is well filled.
    fn densify(&mut self, name: u32, offset: i64) -> Result<(), Trap> {
        let object = &self.objects[slot(name)];
        let Some(array) = object.array.as_ref().filter(|array| !array.lazy && object.extent.is_none()) else {
            return Ok(());
        };
        let (start, dense) = (object.start, object.dense);
        let wanted = (offset as u64).saturating_mul(object.stride()).saturating_add(8);
        let worthwhile = 256 + 2 * u64::from(dense) + SPARSE_WORD * array.sparse.len() as u64;
        if wanted <= dense.into() || wanted > worthwhile {
            return Ok(());
        }
        let bytes = wanted.max(256).next_power_of_two();
        let moved = self.chunk(bytes)?;
        self.bytes.copy_within(start as usize..(start + dense) as usize, moved as usize);
        self.release_chunk(start, dense);

        let object = &mut self.objects[slot(name)];
        object.set_dense(moved, bytes as u32);
        let sparse = &mut object.array.as_mut().expect("it is an array").sparse;
        for (at, word) in sparse.extract_if(|at, _| (0..bytes.into()).contains(at)) {
            self.bytes[moved as usize + at as usize..][..4].copy_from_slice(&word.to_le_bytes());
            self.sparse_words -= 1;
        }
        Ok(())
    }

    /// The offsets and bits of an array's elements that are not zero, and of those that are sparse, in order.
    pub(crate) fn contents(&self, object: &Object, size: u64) -> Vec<(i64, u64)> {
        let (stride, step) = (object.stride(), if object.cells { 8 } else { size });
        let dense = (0..u64::from(object.dense) / step).map(|n| (n * step / stride) as i64);
        let sparse = object.array.iter().flat_map(|array| array.sparse.keys());
        let sparse = sparse.filter(|&at| at % i128::from(step) == 0).map(|at| (at / i128::from(stride)) as i64);
        let element = |offset| (offset, self.read(object, offset, size));
        let mut contents: Vec<_> =
            dense.map(element).filter(|&(_, bits)| bits != 0).chain(sparse.map(element)).collect();
        contents.sort_unstable();
        contents
    }

    #[inline(always)]
    fn object(&self, name: u32) -> Option<&Object> {
        self.objects.get(slot(name)).filter(|object| object.name == name)
    }

    /// The bytes of all the areas.
    pub(crate) fn areas(&self) -> &[u8] {
        &self.bytes[..self.areas as usize]
    }

    /// Whether the object lies in an area, where others may share its bytes.
    pub(crate) fn is_in_area(&self, object: &Object) -> bool {
        object.dense > 0 && object.start < self.areas
    }

    /// How many of the objects that `alloc` made have not been freed.
    pub(crate) fn unfreed(&self) -> usize {
        self.objects.iter().filter(|object| object.role == Role::Allocated).count()
    }

    pub(crate) fn array_mut(&mut self, name: u32) -> &mut Array {
        self.objects[slot(name)].array.as_mut().expect("it is an array")
    }

    /// Makes an object of zeroed bytes, and gives its address and position.
    #[inline]
    pub(crate) fn allocate(&mut self, mut object: Object) -> Result<(Address, u64), Trap> {
        let bytes = object.extent.unwrap_or(0).saturating_mul(object.stride());
        // A lazy array takes no room, but it must be one that an ordinary run could have.
        let is_lazy = object.array.as_ref().is_some_and(|array| array.lazy);
        if !is_lazy || bytes > u64::from(Limits::default().memory) / 2 {
            object.set_dense(self.chunk(bytes)?, bytes as u32);
        }
        let start = object.start.into();
        Ok((self.insert(object)?, start))
    }

    /// Makes a scalar of 4 or 8 bytes, and gives its address and position.
    #[inline(always)]
    pub(crate) fn scalar(&mut self, role: Role, size: u64, bits: u64) -> Result<(Address, u64), Trap> {
        let name = match self.spare.pop() {
            Some(name) => name,
            None => self.new_scalar()?,
        };
        let object = &mut self.objects[slot(name)];
        (object.name, object.role, object.extent, object.dense) = (name, role, Some(size), size as u32);
        object.reach = [size as u32 - 3, size as u32 / 8];
        let position = object.start.into();
        self.poke::<8>(position, bits);
        Ok((Address::new(name, 0), position))
    }

    #[cold]
    fn new_scalar(&mut self) -> Result<u32, Trap> {
        Ok(self.allocate(Object { extent: Some(8), ..Object::default() })?.0.name())
    }

    /// Adds an object whose bytes, if it has any, are already set aside.
    #[inline]
    pub(crate) fn insert(&mut self, object: Object) -> Result<Address, Trap> {
        let name = match self.vacant.pop() {
            Some(name) => name,
            None => self.new_slot()?,
        };
        self.objects[slot(name)] = Object { name, ..object };
        Ok(Address::new(name, 0))
    }

    fn new_slot(&mut self) -> Result<u32, Trap> {
        if self.objects.len() < SLOTS as usize - 1 {
            self.afford(0)?;
            self.objects.push(Object::default());
            return Ok(self.objects.len() as u32 - 1);
        }
        self.vacant.append(&mut self.spent);
        let full =
            || Cause::MemoryLimit.trap(format!("the program has reached the limit of {SLOTS} objects in memory"));
        self.vacant.pop().ok_or_else(full)
    }

    /// Ends the life of the object that starts at an address.
    #[inline(always)]
    pub(crate) fn release(&mut self, address: Address) {
        let object = &mut self.objects[slot(address.name())];
        match address.name().checked_add(SLOTS) {
            Some(next) if object.array.is_none() && !object.cells => {
                object.name = 0;
                self.spare.push(next);
            }
            _ => self.vacate(address.name()),
        }
    }

    #[inline(never)]
    fn vacate(&mut self, name: u32) {
        let object = &mut self.objects[slot(name)];
        if let Some(array) = object.array.take() {
            self.sparse_words -= array.sparse.len() as u64;
        }
        (object.name, object.role) = (0, Role::Vacant);
        let (start, dense) = (object.start, object.dense);
        self.release_chunk(start, dense);
        match name.checked_add(SLOTS) {
            Some(next) => self.vacant.push(next),
            None => self.spent.push(name % SLOTS),
        }
    }

    /// Finds room for so many zeroed bytes.
    #[inline]
    fn chunk(&mut self, bytes: u64) -> Result<u32, Trap> {
        let (class, size) = size_class(bytes.min(1 << 60));
        if self.allocated.saturating_add(size) > self.limits.allocation {
            self.afford(size)?;
            return Err(self.too_much_allocated());
        }
        let Some(start) = self.chunks.get_mut(class).and_then(Vec::pop) else { return self.extend(size) };
        self.allocated += size;
        match size {
            8 => self.poke::<8>(start.into(), 0),
            _ => self.bytes[start as usize..][..bytes as usize].fill(0),
        }
        self.mark(start.into(), size, false);
        Ok(start)
    }

    #[cold]
    fn too_much_allocated(&self) -> Trap {
        let limit = self.limits.allocation >> 20;
        Cause::MemoryLimit.trap(format!("the program has allocated more in all than the limit of {limit} MB"))
    }

    #[inline]
    fn release_chunk(&mut self, start: u32, bytes: u32) {
        let (class, _) = size_class(bytes.into());
        if self.chunks.len() <= class {
            self.chunks.resize(class + 1, Vec::new());
        }
        self.chunks[class].push(start);
    }

    fn extend(&mut self, bytes: u64) -> Result<u32, Trap> {
        self.afford(bytes)?;
        self.allocated += bytes;
        let start = self.bytes.len();
        self.bytes.resize(start + bytes as usize, 0);
        if self.is_careful {
            self.assigned.resize(self.bytes.len() / 4, false);
        }
        Ok(start as u32)
    }

    /// An object is charged the same on every platform.
    pub(crate) fn used(&self) -> u64 {
        self.bytes.len() as u64
            + 72 * self.objects.len() as u64
            + SPARSE_WORD * (self.sparse_words + self.wide.len() as u64)
    }

    fn afford(&self, more: u64) -> Result<(), Trap> {
        let limit = self.limits.memory;
        if self.used().saturating_add(more) <= limit.into() {
            return Ok(());
        }
        Err(Cause::MemoryLimit.trap(format!("the program needs more memory than the limit of {} MB", limit >> 20)))
    }
}

/// The distances in bytes from the object's start of the words that an access covers.
fn words(object: &Object, offset: i64, size: u64) -> impl DoubleEndedIterator<Item = i128> + use<> {
    let first = i128::from(offset) * i128::from(object.stride());
    (0..size / 4).map(move |n| first + 4 * i128::from(n))
}

/// Rounds a size up to a multiple of 8 with three significant bits, so that freed chunks suit later requests.
#[inline(always)]
fn size_class(bytes: u64) -> (usize, u64) {
    let shift = (bytes | 32).ilog2() - 2;
    let units = bytes.div_ceil(1 << shift);
    (4 * shift as usize + units as usize - 12, units << shift)
}
