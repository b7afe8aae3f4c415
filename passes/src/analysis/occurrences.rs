//! Indexes of where each place is read and written, so that a pass can ask about one place without a search.
//!
//! ```text
//! 0: x = a + b    a is read at 0 and 1, and written at 1
//! 1: a = a * x    x is written at 0, and read at 1
//! ```

use std::ops::Range;

use do10_ir::{Cfg, EntityRef, Operand, Routine, SecondaryMap, StmtId, VarId};

use super::{Aliases, Facts, Liveness, LoopId, Loops, Place};
use crate::support::Table;

/// Reads and writes by position in the listing. A phi's arguments count as reads where the phi stands.
#[derive(Debug)]
pub(crate) struct Occurrences {
    reads: Table<u32>,
    writes: Table<u32>,
}

impl Occurrences {
    pub(crate) fn new(routine: &Routine, facts: Facts) -> Occurrences {
        let mut index = Indexer::new(routine, facts.aliases(routine));
        for (position, &id) in facts.cfg(routine).listing().iter().enumerate() {
            index.add(id, position as u32);
        }
        Occurrences { reads: index.reads.into_table(), writes: index.writes.into_table() }
    }

    pub(crate) fn reads(&self, place: Place) -> &[u32] {
        &self.reads[place.index()]
    }

    pub(crate) fn writes(&self, place: Place) -> &[u32] {
        &self.writes[place.index()]
    }

    pub(crate) fn reads_in(&self, place: Place, positions: Range<usize>) -> &[u32] {
        within(self.reads(place), positions, |&position| position as usize)
    }

    pub(crate) fn writes_in(&self, place: Place, positions: Range<usize>) -> &[u32] {
        within(self.writes(place), positions, |&position| position as usize)
    }

    /// The last statement before this one, in its block, that may write the place.
    pub(crate) fn last_write(&self, cfg: &Cfg, place: Place, id: StmtId) -> Option<StmtId> {
        let top = cfg.position(cfg.stmts(cfg.block_of(id))[0]);
        self.writes_in(place, top..cfg.position(id)).last().map(|&position| cfg.listing()[position as usize])
    }

    /// Whether a register is live just after a statement.
    pub(crate) fn is_live_after(&self, cfg: &Cfg, liveness: &Liveness, place: Place, id: StmtId) -> bool {
        let block = cfg.block_of(id);
        let rest = cfg.position(id) + 1..cfg.last(block).map_or(0, |last| cfg.position(last) + 1);
        match (self.reads_in(place, rest.clone()).first(), self.writes_in(place, rest).first()) {
            // A statement reads its operands before it writes.
            (Some(read), Some(write)) => read <= write,
            (Some(_), None) => true,
            (None, Some(_)) => false,
            (None, None) => liveness.is_live_out(block, place),
        }
    }
}

/// How often each variable is read by name. To be one of a fragment's results counts as a read.
pub(crate) fn count_readers(routine: &Routine) -> SecondaryMap<VarId, u32> {
    let mut readers = SecondaryMap::new();
    for instr in routine.instrs() {
        instr.each_use(|var| readers[var] += 1);
    }
    for &result in &routine.results {
        readers[result] += 1;
    }
    readers
}

/// Reads and writes by loop, inner loops included.
///
/// Each place's statements are sorted by their innermost loops. The loops inside a loop follow it in the numbering, so
/// all that is in it lies in one stretch.
#[derive(Debug)]
pub(crate) struct InLoops {
    reads: Table<(LoopId, StmtId)>,
    writes: Table<(LoopId, StmtId)>,
}

impl InLoops {
    pub(crate) fn new(routine: &Routine, facts: Facts) -> InLoops {
        let (cfg, loops) = (facts.cfg(routine), facts.loops(routine));
        let mut index = Indexer::new(routine, facts.aliases(routine));
        for loop_id in loops.ids() {
            for &id in loops.own_blocks(loop_id).iter().flat_map(|&block| cfg.stmts(block)) {
                index.add(id, (loop_id, id));
            }
        }
        InLoops { reads: index.reads.into_table(), writes: index.writes.into_table() }
    }

    pub(crate) fn reads(&self, loops: &Loops, loop_id: LoopId, place: Place) -> impl ExactSizeIterator<Item = StmtId> {
        in_loop(&self.reads[place.index()], loops, loop_id)
    }

    pub(crate) fn writes(&self, loops: &Loops, loop_id: LoopId, place: Place) -> impl ExactSizeIterator<Item = StmtId> {
        in_loop(&self.writes[place.index()], loops, loop_id)
    }

    /// Whether nothing in the loop may change an operand.
    pub(crate) fn is_invariant(&self, loops: &Loops, aliases: &Aliases, loop_id: LoopId, operand: Operand) -> bool {
        operand.var().is_none_or(|var| self.writes(loops, loop_id, aliases.place(var)).len() == 0)
    }
}

fn in_loop(entries: &[(LoopId, StmtId)], loops: &Loops, loop_id: LoopId) -> impl ExactSizeIterator<Item = StmtId> {
    let stretch = within(entries, loop_id.index()..loops[loop_id].end, |(innermost, _)| innermost.index());
    stretch.iter().map(|&(_, id)| id)
}

/// The items of a sorted list whose keys lie in a range, by binary search.
fn within<T>(sorted: &[T], keys: Range<usize>, key: impl Fn(&T) -> usize) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key(item) < keys.start)..];
    &rest[..rest.partition_point(|item| key(item) < keys.end)]
}

/// Files an entry for each statement under the places that it may read, and those that it may write.
struct Indexer<'a, T> {
    routine: &'a Routine,
    aliases: &'a Aliases,
    reads: Entries<T>,
    writes: Entries<T>,
}

impl<'a, T: Copy> Indexer<'a, T> {
    fn new(routine: &'a Routine, aliases: &'a Aliases) -> Indexer<'a, T> {
        let with_room = |room| Entries { all: Vec::with_capacity(room), latest: vec![None; aliases.count()] };
        // Most statements read two places and write one.
        Indexer { routine, aliases, reads: with_room(2 * routine.len()), writes: with_room(routine.len()) }
    }

    fn add(&mut self, id: StmtId, entry: T) {
        let instr = &self.routine[id].instr;
        self.aliases.each_read(id, instr, |place| self.reads.add(place, id, entry));
        self.aliases.each_write(id, instr, |place| self.writes.add(place, id, entry));
    }
}

struct Entries<T> {
    all: Vec<(u32, T)>,
    /// The statement last filed under each place, so that one that names it twice is listed once.
    latest: Vec<Option<StmtId>>,
}

impl<T: Copy> Entries<T> {
    fn add(&mut self, place: Place, id: StmtId, entry: T) {
        if self.latest[place.index()] != Some(id) {
            self.latest[place.index()] = Some(id);
            self.all.push((place.as_u32(), entry));
        }
    }

    fn into_table(self) -> Table<T> {
        Table::new(self.latest.len(), &self.all)
    }
}
