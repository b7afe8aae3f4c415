//! Follows the arrays of one run, and puts each access down to the array that owns the storage.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::layout::{Layout, Room, stretches};
use super::lines::Lines;
use super::{CacheCounts, CacheShape, Tally};
use crate::run::memory::{Object, Owner, Role};
use crate::{AreaId, Dialect, Program, RoutineId, Storage, VarId};

pub(crate) struct Counter<'p> {
    program: &'p Program,
    lines: Lines,
    layout: Layout,
    stretches: Vec<(AreaId, Range<u64>)>,
    /// The room of each stretch that has been met.
    stretch_rooms: Vec<Option<Room>>,
    /// The arrays that exist now, by the names of their objects.
    placed: FxHashMap<u32, Placed>,
    rows: FxHashMap<Identity, usize>,
    counts: CacheCounts,
}

struct Placed {
    room: Room,
    /// How far into the room it starts. Only an array that shares storage starts past zero.
    distance: u64,
    row: usize,
}

/// What makes two arrays one row of the counts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity {
    /// The same variable, in any call of its routine.
    Variable(RoutineId, VarId),
    /// The same place in an area, by whatever name each routine knows it.
    Shared(AreaId, u64),
}

impl<'p> Counter<'p> {
    pub(crate) fn new(program: &'p Program, shape: CacheShape) -> Counter<'p> {
        let stretches = stretches(program);
        Counter {
            program,
            lines: Lines::new(shape),
            layout: Layout::new(shape.line()),
            stretch_rooms: vec![None; stretches.len()],
            stretches,
            placed: FxHashMap::default(),
            rows: FxHashMap::default(),
            counts: CacheCounts::default(),
        }
    }

    /// Gives addresses to an array that a routine declares or has just allocated.
    pub(crate) fn place(&mut self, owner: Owner, object: &Object) {
        let placed = match owner.variable(self.program).storage {
            // The area of an allocatable array holds only its address.
            Storage::Area { area, offset } if object.role == Role::Allocated => {
                Some(self.apart(owner, object, Identity::Shared(area, offset)))
            }
            Storage::Area { area, offset } => self.in_area(owner, area, offset),
            _ => {
                let var = owner.variable(self.program).version_of.unwrap_or(owner.var);
                Some(self.apart(Owner { var, ..owner }, object, Identity::Variable(owner.routine, var)))
            }
        };
        if let Some(placed) = placed {
            self.placed.insert(object.name, placed);
        }
    }

    fn apart(&mut self, owner: Owner, object: &Object, identity: Identity) -> Placed {
        let room = self.layout.take(object.extent.map(|extent| extent.saturating_mul(object.stride())));
        Placed { room, distance: 0, row: self.row(identity, owner) }
    }

    /// An array with no elements is in no stretch.
    fn in_area(&mut self, owner: Owner, area: AreaId, offset: u64) -> Option<Placed> {
        let nth = self.stretches.partition_point(|(other, stretch)| (*other, stretch.end) <= (area, offset));
        let found = self.stretches.get(nth).filter(|(other, stretch)| *other == area && stretch.contains(&offset));
        let Range { start, end } = found?.1;
        let room = *self.stretch_rooms[nth].get_or_insert_with(|| self.layout.take(Some(end - start)));
        Some(Placed { room, distance: offset - start, row: self.row(Identity::Shared(area, start), owner) })
    }

    /// The array's row, which is added under this owner's name if it is new.
    fn row(&mut self, identity: Identity, owner: Owner) -> usize {
        *self.rows.entry(identity).or_insert_with(|| {
            let mut name = owner.variable(self.program).name.to_string();
            if self.counts.arrays.iter().any(|(taken, _)| *taken == name) {
                name = format!("{name} in {}", self.program[owner.routine].name);
            }
            self.counts.arrays.push((name, Tally::default()));
            self.counts.arrays.len() - 1
        })
    }

    /// The object of this name has been freed, or its call has returned.
    pub(crate) fn forget(&mut self, object: u32) {
        if let Some(placed) = self.placed.remove(&object) {
            self.layout.give_back(placed.room);
        }
    }

    /// Counts a load or a store of so many bytes, unless the object is a scalar.
    pub(crate) fn access(&mut self, object: &Object, offset: i64, size: u64) {
        let Some(placed) = self.placed.get(&object.name) else { return };
        // Textbooks index an undeclared array of 3AC by bytes, as in `t = 4 * i`, and say nothing of its elements' size.
        let is_undeclared = object.cells && object.role != Role::Allocated && self.program.dialect != Dialect::Bril;
        let (stride, size) = if is_undeclared { (1, 1) } else { (object.stride(), size) };
        let start = placed.room.start.wrapping_add(placed.distance);
        let is_hit = self.lines.access(start.wrapping_add((offset as u64).wrapping_mul(stride)), size);

        let (_, tally) = &mut self.counts.arrays[placed.row];
        tally.accesses += 1;
        if !is_hit {
            tally.misses += 1;
        }
    }

    pub(crate) fn finish(mut self) -> CacheCounts {
        self.counts.arrays.retain(|(_, tally)| tally.accesses > 0);
        self.counts
    }
}
