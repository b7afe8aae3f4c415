//! Memory, as regions with nothing between them: each segment of the image, the stack, and each block of the heap.
//!
//! The segments lie below 4 GiB, and are found by their pages. Above that each region has 4 GiB to itself.
//! Only the part of a region that has been touched is stored, so a large array costs little until it is used.

use std::collections::VecDeque;
use std::ops::Range;

use do10_ir::machine::Image;
use do10_ir::run::{Cause, Limits, Trap};

use super::convention::near;

pub(super) const STACK_TOP: i64 = 0x1_ffff_0000;
/// How far into its 4 GiB a block starts, so that an address just before it is still known for its own. It is past
/// 2 GiB, so that an address which is cut to 32 bits cannot fall in a segment.
const BLOCK_START: i64 = 0x9000_0000;
const LARGEST_REGION: u64 = 1 << 30;
/// The least that is stored on either side of a byte that is touched.
const MARGIN: i64 = 256;
const LARGEST_STORED_AT_ONCE: u64 = 1 << 16;
/// The address of a freed block is not used again until there have been so many.
const MOST_BLOCKS: usize = 1 << 22;
/// What a block costs, even if it is never touched.
const BOOKKEEPING: u64 = 64;

pub(super) struct Memory<'i> {
    image: &'i Image,
    limits: Limits,
    /// The segments, then the stack, then the blocks.
    regions: Vec<Region>,
    /// For each page from [`Image::DATA`] on, the segment that is nearest.
    pages: Vec<u32>,
    pub stack: usize,
    freed: VecDeque<usize>,
    /// The blocks that are a routine's arguments, by their addresses.
    pub arguments: Vec<(i64, String)>,
    /// The bytes that are stored for the segments and the blocks.
    used: u64,
    /// Those that have been cleared, copied or scanned in all.
    worked: u64,
}

struct Region {
    addresses: Range<i64>,
    /// The part that is stored, and its address. The rest is zero.
    bytes: Vec<u8>,
    first: i64,
    is_writable: bool,
    is_freed: bool,
}

impl Region {
    fn new(start: i64, size: u64) -> Region {
        let addresses = start..start + size as i64;
        Region { addresses, bytes: Vec::new(), first: start, is_writable: true, is_freed: false }
    }

    fn size(&self) -> u64 {
        (self.addresses.end - self.addresses.start) as u64
    }

    fn holds(&self, address: i64, length: u64) -> bool {
        self.addresses.contains(&address) && length <= (self.addresses.end - address) as u64
    }

    /// Where some bytes lie in the part that is stored, if they all do.
    #[inline(always)]
    fn range(&self, address: i64, length: u64) -> Option<Range<usize>> {
        let offset = address.wrapping_sub(self.first) as u64;
        let end = offset.checked_add(length).filter(|&end| end <= self.bytes.len() as u64)?;
        Some(offset as usize..end as usize)
    }

    /// What to store so as to take in these addresses. It at least doubles, so that little is copied in all.
    fn widened(&self, wanted: Range<i64>) -> Range<i64> {
        let length = self.bytes.len() as i64;
        let (mut start, mut end) = (wanted.start - MARGIN, wanted.end + MARGIN);
        if length > 0 {
            start = if wanted.start < self.first { start - length } else { self.first };
            end = if wanted.end > self.first + length { end + length } else { self.first + length };
        }
        (start & !7).max(self.addresses.start)..((end + 7) & !7).min(self.addresses.end)
    }
}

impl<'i> Memory<'i> {
    pub(super) fn new(image: &'i Image, limits: Limits) -> Result<Memory<'i>, Trap> {
        let (regions, pages, freed, arguments) = Default::default();
        let stack = image.segments.len();
        let mut memory = Memory { image, limits, regions, pages, stack, freed, arguments, used: 0, worked: 0 };
        for (index, segment) in image.segments.iter().enumerate() {
            // The first page of the gap after it is its own, and the rest are the next segment's.
            let end = (segment.address - Image::DATA) as u64 + segment.size;
            memory.pages.resize(end.div_ceil(Image::PAGE) as usize + 1, index as u32);
            memory.regions.push(Region::new(segment.address, segment.size));
            for (offset, run) in &segment.contents {
                memory.reach(segment.address + *offset as i64, run.len() as u64, true)?.copy_from_slice(run);
            }
            memory.regions[index].is_writable = segment.is_writable;
        }
        let depth = LARGEST_REGION.min(limits.memory.into());
        memory.regions.push(Region::new(STACK_TOP - depth as i64, depth));
        Ok(memory)
    }

    pub(super) fn allocate(&mut self, size: u64) -> Result<i64, Trap> {
        let index = if self.regions.len() - self.stack <= MOST_BLOCKS {
            self.regions.len()
        } else {
            let message = || format!("more blocks are allocated at once than the limit of {MOST_BLOCKS}");
            self.freed.pop_front().ok_or_else(|| Cause::MemoryLimit.trap(message()))?
        };
        if size > LARGEST_REGION {
            return Err(too_much(&amount(LARGEST_REGION)));
        }
        self.spend(BOOKKEEPING)?;
        let start = (((index - self.stack + 1) as i64) << 32) + BLOCK_START;
        match self.regions.get_mut(index) {
            Some(region) => *region = Region::new(start, size),
            None => self.regions.push(Region::new(start, size)),
        }
        if size <= LARGEST_STORED_AT_ONCE {
            self.reach(start, size, true)?;
        }
        Ok(start)
    }

    /// Of the block that starts at an address.
    pub(crate) fn size_of_block(&self, address: i64) -> Result<u64, Trap> {
        let index = self.nearest(address);
        match self.regions.get(index).filter(|region| index > self.stack && region.addresses.start == address) {
            None => Err(Cause::Address.trap(format!("{address:#x} cannot be freed, since `malloc` did not give it"))),
            Some(region) if region.is_freed => Err(Cause::Address.trap("this block has been freed already")),
            Some(region) => Ok(region.size()),
        }
    }

    pub(crate) fn free(&mut self, address: i64) -> Result<(), Trap> {
        self.size_of_block(address)?;
        let index = self.nearest(address);
        self.used -= BOOKKEEPING + self.regions[index].bytes.len() as u64;
        self.regions[index] = Region { is_freed: true, ..Region::new(address, 0) };
        self.freed.push_back(index);
        Ok(())
    }

    /// Cuts short the segment that starts at an address, before it is touched.
    pub(crate) fn shorten(&mut self, address: i64, size: u64) {
        let index = self.nearest(address);
        if self.regions[index].addresses.start == address && self.regions[index].bytes.is_empty() {
            self.regions[index] = Region::new(address, size);
        }
    }

    /// All that may not be zero among some addresses of one region, and where it starts.
    pub(crate) fn touched(&self, addresses: &Range<i64>) -> (i64, &[u8]) {
        let region = &self.regions[self.nearest(addresses.start)];
        let start = addresses.start.max(region.first);
        let length = addresses.end.min(region.first + region.bytes.len() as i64) - start;
        (start, region.range(start, length as u64).map_or(&[], |range| &region.bytes[range]))
    }

    /// The index of the only region that an address could be in, which may be past the last.
    #[inline(always)]
    pub(crate) fn nearest(&self, address: i64) -> usize {
        match (address >> 32) as u32 {
            0 => {
                let page = (address - Image::DATA) as u32 / Image::PAGE as u32;
                self.pages.get(page as usize).map_or(usize::MAX, |&index| index as usize)
            }
            high => self.stack.saturating_add(high as usize - 1),
        }
    }

    #[inline(always)]
    pub(crate) fn reach(&mut self, address: i64, length: u64, writes: bool) -> Result<&mut [u8], Trap> {
        let index = self.nearest(address);
        let region = self.regions.get(index).filter(|region| region.is_writable || !writes);
        match region.and_then(|region| region.range(address, length)) {
            Some(range) => Ok(&mut self.regions[index].bytes[range]),
            None => self.reach_further(address, length, writes),
        }
    }

    /// An access is an error, unless it is only the first to this part of a region.
    #[cold]
    fn reach_further(&mut self, address: i64, length: u64, writes: bool) -> Result<&mut [u8], Trap> {
        if length == 0 {
            return Ok(&mut []);
        }
        let index = self.nearest(address);
        let allows = |region: &&Region| region.holds(address, length) && (region.is_writable || !writes);
        let Some(region) = self.regions.get(index).filter(allows) else {
            return Err(self.refusal(address, length, writes));
        };
        let stored = region.widened(address..address + length as i64);
        let size = (stored.end - stored.start) as usize;
        if index != self.stack {
            self.spend((size - region.bytes.len()) as u64)?;
        }
        let region = &mut self.regions[index];
        let old = std::mem::replace(&mut region.bytes, vec![0; size]);
        if !old.is_empty() {
            region.bytes[(region.first - stored.start) as usize..][..old.len()].copy_from_slice(&old);
        }
        region.first = stored.start;
        Ok(&mut region.bytes[(address - stored.start) as usize..][..length as usize])
    }

    fn refusal(&self, address: i64, length: u64, writes: bool) -> Trap {
        let stack = &self.regions[self.stack];
        if self.nearest(address) == self.stack && address < stack.addresses.start {
            return Cause::MemoryLimit.trap(format!("the stack grows past the limit of {}", amount(stack.size())));
        }
        let (verb, plural) = (if writes { "writes" } else { "reads" }, if length == 1 { "" } else { "s" });
        Cause::Address.trap(format!("this {verb} {length} byte{plural} {}", self.describe(address, length)))
    }

    /// Where a wild address is.
    fn describe(&self, address: i64, length: u64) -> String {
        let index = self.nearest(address);
        let Some(region) = self.regions.get(index) else {
            return match self.image.external_index(address) {
                Some(external) => format!("of `{}`, which is not defined", self.image.externals[external]),
                None if self.image.code_index(near(address) & !3).is_some() => "among the instructions".into(),
                None if self.is_cut_short(address) => {
                    format!("at {address:#x}, which is only the low 32 bits of an address; keep one with `sd` and `ld`")
                }
                None => format!("at the address {address:#x}, where there is nothing"),
            };
        };
        let what = match self.image.segments.get(index) {
            Some(segment) => format!("`{}`", segment.name),
            None if index == self.stack => return "above the top of the stack".into(),
            None if region.is_freed => return "of a block that has been freed".into(),
            None => match self.arguments.iter().find(|argument| argument.0 == region.addresses.start) {
                Some((_, name)) => format!("the argument `{name}`"),
                None => "an allocated block".into(),
            },
        };
        if region.holds(address, length) {
            return format!("in {what}, which is read-only");
        }
        format!("at offset {} of {what}, whose size is {}", address - region.addresses.start, region.size())
    }

    /// Whether this is what `lw` or `lwu` would leave of an address in a block, or in the used part of the stack.
    fn is_cut_short(&self, address: i64) -> bool {
        let whole = |region: &Region| region.addresses.start >> 32 << 32 | i64::from(address as u32);
        let stack = &self.regions[self.stack];
        let is_on_stack = (stack.addresses.end - stack.bytes.len() as i64..stack.addresses.end).contains(&whole(stack));
        let is_in_block = self.regions[self.stack + 1..].iter().any(|block| block.holds(whole(block), 1));
        matches!(address >> 32, 0 | -1) && (is_on_stack || is_in_block)
    }

    fn spend(&mut self, size: u64) -> Result<(), Trap> {
        let most = self.limits.memory.into();
        if size > most - self.used {
            return Err(too_much(&amount(most)));
        }
        self.used += size;
        self.work_on(size)
    }

    /// Counts bytes towards the limit on allocation, which bounds the time that no instruction accounts for.
    pub(crate) fn work_on(&mut self, size: u64) -> Result<(), Trap> {
        self.worked = self.worked.saturating_add(size);
        if self.worked > self.limits.allocation {
            Err(too_much(&(amount(self.limits.allocation) + " in all")))
        } else {
            Ok(())
        }
    }
}

fn too_much(limit: &str) -> Trap {
    Cause::MemoryLimit.trap(format!("the program needs more memory than the limit of {limit}"))
}

fn amount(bytes: u64) -> String {
    if bytes >> 20 == 0 { format!("{bytes} bytes") } else { format!("{} MB", bytes >> 20) }
}
