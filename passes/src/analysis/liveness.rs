//! Live variables (Aho et al., section 9.2.5): those that some path reads before it assigns them.
//!
//! ```text
//! OUT[B] = ∪ IN[S] over B's successors S          IN[B] = use[B] ∪ (OUT[B] − def[B])
//! ```
//!
//! The members of its sets are [`Place`]s. A load uses all that it may read, but a store kills nothing, since it may
//! write somewhere else. A phi uses each argument at the end of the predecessor that it comes from.

use do10_ir::dataflow::{self, Direction, GenKill, Meet, Solution};
use do10_ir::{BitSet, BlockId, EntityRef, Instr, Routine, StmtId};
use rustc_hash::FxHashMap;

use super::{Aliases, Facts, Place, SetAnalysis};

#[derive(Debug)]
pub struct Liveness {
    places: usize,
    at_exit: BitSet,
    phi_uses: FxHashMap<BlockId, BitSet>,
    solution: Option<Solution<BitSet>>,
}

impl Liveness {
    pub fn new(routine: &Routine, facts: Facts) -> Liveness {
        let (cfg, aliases) = (facts.cfg(routine), facts.aliases(routine));
        let mut phi_uses: FxHashMap<BlockId, BitSet> = FxHashMap::default();
        for block in cfg.blocks() {
            for (_, phi) in cfg.phis(routine, block) {
                for (way, place) in phi.args.iter().filter_map(|&(way, arg)| Some((way, aliases.place(arg.var()?)))) {
                    let uses = phi_uses.entry(cfg.source(block, way)).or_default();
                    aliases.overlapping(place).iter().chain([&place]).for_each(|place| _ = uses.insert(place.index()));
                }
            }
        }
        let at_exit = aliases.at_exit().clone();
        let mut liveness = Liveness { places: aliases.count(), at_exit, phi_uses, solution: None };
        let problem = liveness.problem(routine, facts);
        liveness.solution = Some(dataflow::solve(cfg, &problem));
        liveness
    }

    pub fn solution(&self) -> &Solution<BitSet> {
        self.solution.as_ref().expect("it is solved when it is made")
    }

    /// What is live at the top of a block, ahead of its phis.
    pub fn live_in(&self, block: BlockId) -> &BitSet {
        self.solution().entry(block)
    }

    pub fn live_out(&self, block: BlockId) -> BitSet {
        let mut live = self.solution().exit(block).clone();
        if let Some(uses) = self.at_bottom(block) {
            live.union_with(uses);
        }
        live
    }

    pub fn is_live_in(&self, block: BlockId, place: Place) -> bool {
        self.live_in(block).contains(place.index())
    }

    pub fn is_live_out(&self, block: BlockId, place: Place) -> bool {
        [self.solution().exit(block)].into_iter().chain(self.at_bottom(block)).any(|set| set.contains(place.index()))
    }

    /// Turns what is live after a statement into what is live before it.
    #[inline]
    pub(crate) fn step_back(aliases: &Aliases, id: StmtId, instr: &Instr, live: &mut BitSet) {
        if let Some(dest) = instr.dest() {
            live.remove(aliases.place(dest).index());
        }
        if !instr.is_phi() {
            aliases.each_read(id, instr, |place| _ = live.insert(place.index()));
        }
    }
}

impl SetAnalysis for Liveness {
    fn direction(&self) -> Direction {
        Direction::Backward
    }

    fn meet(&self) -> Meet {
        Meet::Union
    }

    fn universe(&self) -> usize {
        self.places
    }

    fn boundary(&self) -> BitSet {
        self.at_exit.clone()
    }

    fn at_bottom(&self, block: BlockId) -> Option<&BitSet> {
        self.phi_uses.get(&block)
    }

    fn transfer(&self, routine: &Routine, facts: Facts, stmts: &[StmtId]) -> GenKill {
        let aliases = facts.aliases(routine);
        let (mut used, mut defined) = (BitSet::new(), BitSet::new());
        for &id in stmts {
            let instr = &routine[id].instr;
            if !instr.is_phi() {
                aliases.each_read(id, instr, |place| {
                    if !defined.contains(place.index()) {
                        used.insert(place.index());
                    }
                });
            }
            if let Some(dest) = instr.dest() {
                defined.insert(aliases.place(dest).index());
            }
        }
        GenKill { generated: used, killed: defined }
    }
}
