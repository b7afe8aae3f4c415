//! What one run of one program did: the blocks that it entered, and how near each comparison came to its boundary.

use do10_ir::run::Site;
use do10_ir::{BlockId, Cfg, EntityRef, Program, RoutineId, SecondaryMap, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::trial::distance;

/// Sides of a comparison, as bits.
pub(crate) const BELOW: u8 = 1;
pub(crate) const EQUAL: u8 = 2;
pub(crate) const ABOVE: u8 = 4;
/// Integers that are one apart, either way.
const JUST_BELOW: u8 = 8;
const JUST_ABOVE: u8 = 16;

pub(super) struct Trace {
    /// The blocks of all routines are numbered together. This is each routine's first number.
    first_block: SecondaryMap<RoutineId, usize>,
    pub hits: Vec<u32>,
    pub entered: Vec<usize>,
    /// For each block, what came after it in its routine.
    pub next: Vec<Next>,
    /// The block that each routine entered last.
    latest: SecondaryMap<RoutineId, Option<usize>>,
    pub probes: Vec<Probe>,
    pub probed: Vec<usize>,
    /// The offsets last loaded and stored in a few objects.
    recent: [[Option<(u32, i64)>; 2]; 16],
    /// The size of the offset that was farthest from zero.
    pub farthest: u64,
    /// Kept only when it is wanted.
    pub operands: Option<FxHashMap<Site, Operands>>,
    run: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Next {
    Nothing,
    Block(usize),
    End,
    Several,
}

impl Next {
    pub(crate) fn merge(&mut self, next: Next) {
        *self = if *self == Next::Nothing || *self == next { next } else { Next::Several };
    }
}

/// What one statement compared, each with the number of its run.
#[derive(Default, PartialEq)]
pub(crate) struct Operands {
    pub runs: FxHashSet<u32>,
    /// The lesser bits first.
    pub pairs: FxHashSet<(u32, [u64; 2])>,
    /// Of integers only.
    pub differences: FxHashSet<(u32, i64)>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Probe {
    /// The sides that it was on.
    pub sides: u8,
    /// The difference of its operands when that was nearest to zero.
    pub nearest: f64,
    /// The least and the greatest integer that it had on the left.
    pub range: Option<(i64, i64)>,
    /// Its statement, once it has compared two numbers in any run.
    pub site: Option<Site>,
}

impl Trace {
    pub(super) fn new(program: &Program, probes: usize) -> Trace {
        let (mut first_block, mut blocks) = (SecondaryMap::new(), 0);
        for (id, routine) in program.defined() {
            first_block[id] = blocks;
            blocks += routine.len_with_hidden() + 2;
        }
        Trace::with_blocks(first_block, blocks, probes)
    }

    /// Any instruction may compare, and may be a branch with two ways out.
    pub(crate) fn of_assembly(instructions: usize) -> Trace {
        Trace::with_blocks(SecondaryMap::new(), 1 + 2 * instructions, instructions)
    }

    fn with_blocks(first_block: SecondaryMap<RoutineId, usize>, blocks: usize, probes: usize) -> Trace {
        let (hits, probes) = (vec![0; blocks], vec![Probe::default(); probes]);
        Trace {
            first_block,
            hits,
            entered: Vec::new(),
            next: vec![Next::Nothing; blocks],
            latest: SecondaryMap::new(),
            probes,
            probed: Vec::new(),
            recent: [[None; 2]; 16],
            farthest: 0,
            operands: None,
            run: 0,
        }
    }

    pub(crate) fn clear(&mut self) {
        for block in self.entered.drain(..) {
            (self.hits[block], self.next[block]) = (0, Next::Nothing);
        }
        for probe in self.probed.drain(..) {
            (self.probes[probe].sides, self.probes[probe].range) = (0, None);
        }
        (self.recent, self.farthest) = Default::default();
    }

    /// Keeps the operands of what follows, as those of this run.
    pub(crate) fn keep_operands(&mut self, run: u32) {
        self.operands.get_or_insert_default();
        self.run = run;
    }

    pub(crate) fn number(&self, routine: RoutineId, block: BlockId) -> usize {
        debug_assert!(block != Cfg::ENTRY);
        self.first_block[routine] + block.index()
    }

    pub(crate) fn enter(&mut self, routine: RoutineId, block: BlockId) {
        let block = self.number(routine, block);
        if self.hits[block] == 0 {
            self.entered.push(block);
        }
        self.hits[block] += 1;
        if let Some(latest) = self.latest[routine].replace(block) {
            self.next[latest].merge(Next::Block(block));
        }
    }

    pub(crate) fn finish(&mut self) {
        for block in self.latest.values_mut().filter_map(Option::take) {
            self.next[block].merge(Next::End);
        }
    }

    pub(crate) fn compare(&mut self, probe: usize, site: Site, left: Value, right: Value) {
        self.measure(probe, distance(left, right));
        self.probes[probe].site = Some(site);
        if let Value::Int(n) = left {
            widen(&mut self.probes[probe].range, (n, n));
        }
        if let Some(operands) = &mut self.operands {
            let Operands { runs, pairs, differences } = operands.entry(site).or_default();
            runs.insert(self.run);
            pairs.insert((self.run, [left.bits().min(right.bits()), left.bits().max(right.bits())]));
            if let (Value::Int(m), Value::Int(n)) = (left, right) {
                differences.insert((self.run, m.wrapping_sub(n)));
            }
        }
    }

    /// A load or store silently compares its subscript with the last store's, and a store with the last load's.
    pub(crate) fn access(&mut self, probe: usize, object: u32, offset: i64, stores: bool) {
        self.farthest = self.farthest.max(offset.unsigned_abs());
        let recent = &mut self.recent[object as usize % 16];
        let [loaded, stored] = *recent;
        recent[usize::from(stores)] = Some((object, offset));
        for (_, earlier) in [stored, loaded.filter(|_| stores)].into_iter().flatten().filter(|last| last.0 == object) {
            self.measure(probe, offset.saturating_sub(earlier) as f64);
        }
    }

    fn measure(&mut self, index: usize, difference: f64) {
        let side = match difference {
            0.0 => EQUAL,
            -1.0 => BELOW | JUST_BELOW,
            1.0 => ABOVE | JUST_ABOVE,
            ..0.0 => BELOW,
            0.0.. => ABOVE,
            _ => return,
        };
        let probe = &mut self.probes[index];
        if probe.sides == 0 {
            self.probed.push(index);
        }
        if probe.sides == 0 || difference.abs() < probe.nearest.abs() {
            probe.nearest = difference;
        }
        probe.sides |= side;
    }

    pub(crate) fn nearest(&self, probe: usize) -> Option<f64> {
        (self.probes[probe].sides != 0).then_some(self.probes[probe].nearest)
    }
}

/// Makes a range hold another.
pub(crate) fn widen(range: &mut Option<(i64, i64)>, (least, most): (i64, i64)) {
    *range = Some(range.map_or((least, most), |(low, high)| (low.min(least), high.max(most))));
}
