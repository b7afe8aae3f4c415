//! Where the arrays lie, as the cache sees them.
//!
//! The interpreter's own memory will not do, since scalars lie among its arrays and a pass that added one would move
//! them. Here arrays alone take room: each starts on a line boundary, after the one that was made before it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{AreaId, Program, Storage};

/// The room for an array with no upper bound. Its offset zero is in the middle, since 3AC's offsets may be negative.
const ENDLESS: u64 = 1 << 32;

/// The addresses that an array has to itself.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// The address of offset zero.
    pub start: u64,
    bytes: u64,
}

pub(crate) struct Layout {
    line: u64,
    /// The first address that no array has had.
    end: u64,
    /// The starts of the rooms that were given back, by their size.
    spare: FxHashMap<u64, Vec<u64>>,
}

impl Layout {
    pub(crate) fn new(line: u64) -> Layout {
        Layout { line, end: 0, spare: FxHashMap::default() }
    }

    /// Room for an array of so many bytes, or of no known size.
    pub(crate) fn take(&mut self, size: Option<u64>) -> Room {
        let bytes = size.unwrap_or(ENDLESS).min(ENDLESS).next_multiple_of(self.line);
        // As on a real stack or heap, an array that is made again and again stays in one place.
        if let Some(start) = self.spare.get_mut(&bytes).and_then(Vec::pop) {
            return Room { start, bytes };
        }
        let below = if bytes == ENDLESS { ENDLESS / 2 } else { 0 };
        let start = self.end.wrapping_add(below);
        self.end = self.end.wrapping_add(bytes);
        Room { start, bytes }
    }

    pub(crate) fn give_back(&mut self, room: Room) {
        self.spare.entry(room.bytes).or_default().push(room.start);
    }
}

/// The bytes of each area that its arrays cover, in order. Arrays that overlap, through EQUIVALENCE or two views of
/// COMMON, make one stretch, which is laid out as one array.
pub(crate) fn stretches(program: &Program) -> Vec<(AreaId, Range<u64>)> {
    let mut arrays = Vec::new();
    for variable in program.routines.values().flat_map(|routine| routine.vars().values()) {
        if let Storage::Area { area, offset } = variable.storage
            && !variable.is_scalar()
        {
            let end = variable.bytes().map_or(program.areas[area].bytes, |bytes| offset.saturating_add(bytes));
            arrays.push((area, offset, end));
        }
    }
    arrays.sort_unstable();

    let mut stretches: Vec<(AreaId, Range<u64>)> = Vec::new();
    for (area, start, end) in arrays {
        match stretches.last_mut() {
            Some((last_area, last)) if *last_area == area && start < last.end => last.end = last.end.max(end),
            _ => stretches.push((area, start..end)),
        }
    }
    stretches.retain(|(_, stretch)| !stretch.is_empty());
    stretches
}
