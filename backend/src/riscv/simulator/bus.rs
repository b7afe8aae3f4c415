//! The way by which instructions and the library reach memory.

use do10_ir::run::Trap;

use super::harness::Witness;
use super::memory::Memory;

pub(super) struct Bus<'r, 'i> {
    pub memory: &'r mut Memory<'i>,
    /// It is told of each access just before it is made.
    pub witness: Option<Witness<'r>>,
}

impl Bus<'_, '_> {
    /// The bytes of a number, with zeros above them.
    #[inline(always)]
    pub(crate) fn load(&mut self, address: i64, width: u8) -> Result<i64, Trap> {
        Ok(match width {
            8 => i64::from_le_bytes(self.array(address)?),
            4 => u32::from_le_bytes(self.array(address)?).into(),
            2 => u16::from_le_bytes(self.array(address)?).into(),
            _ => u8::from_le_bytes(self.array(address)?).into(),
        })
    }

    #[inline(always)]
    pub(crate) fn store(&mut self, address: i64, width: u8, bits: i64) -> Result<(), Trap> {
        match width {
            8 => self.write(address, &bits.to_le_bytes()),
            4 => self.write(address, &(bits as u32).to_le_bytes()),
            2 => self.write(address, &(bits as u16).to_le_bytes()),
            _ => self.write(address, &[bits as u8]),
        }
    }

    #[inline(always)]
    pub(super) fn write(&mut self, address: i64, bytes: &[u8]) -> Result<(), Trap> {
        self.bytes_mut(address, bytes.len() as u64)?.copy_from_slice(bytes);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn bytes(&mut self, address: i64, length: u64) -> Result<&[u8], Trap> {
        Ok(self.reach(address, length, false)?)
    }

    #[inline(always)]
    pub(crate) fn bytes_mut(&mut self, address: i64, length: u64) -> Result<&mut [u8], Trap> {
        self.reach(address, length, true)
    }

    /// The bytes before the next zero, but no more than `most`.
    pub(crate) fn string(&mut self, address: i64, most: usize) -> Result<Vec<u8>, Trap> {
        let mut text = Vec::new();
        while text.len() < most {
            match self.array(address.wrapping_add(text.len() as i64))? {
                [0] => break,
                [byte] => text.push(byte),
            }
        }
        self.memory.work_on(text.len() as u64)?;
        Ok(text)
    }

    pub(super) fn allocate(&mut self, size: u64) -> Result<i64, Trap> {
        self.memory.allocate(size)
    }

    pub(crate) fn size_of_block(&self, address: i64) -> Result<u64, Trap> {
        self.memory.size_of_block(address)
    }

    pub(crate) fn free(&mut self, address: i64) -> Result<(), Trap> {
        self.memory.free(address)
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self, address: i64) -> Result<[u8; N], Trap> {
        Ok(self.bytes(address, N as u64)?.try_into().expect("it has that length"))
    }

    #[inline(always)]
    fn reach(&mut self, address: i64, length: u64, writes: bool) -> Result<&mut [u8], Trap> {
        // Only the library reaches for more than a register holds, and a count of instructions does not see that work.
        if length > 8 {
            self.memory.reach(address, length, writes)?;
            self.memory.work_on(length)?;
        }
        if let Some(witness) = &mut self.witness {
            witness.touching(self.memory, address, length, writes)?;
        }
        self.memory.reach(address, length, writes)
    }
}
