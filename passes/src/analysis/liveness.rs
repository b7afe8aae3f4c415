//! Live variables (Aho et al., section 9.2.5): those that some path reads before it assigns them.
//!
//! ```text
//! OUT[B] = ∪ IN[S] over B's successors S          IN[B] = use[B] ∪ (OUT[B] − def[B])
//! ```
//!
//! The members of its sets are [`Place`]s. A load uses all that it may read, but a store kills nothing, since it may
//! write somewhere else. A phi uses each argument on the edge that it comes along.

use do10_ir::dataflow::{self, Direction, GenKill, Meet, Solution};
use do10_ir::trace::{Term, Universe};
use do10_ir::{BitSet, BlockId, Edge, EntityRef, Instr, Routine, StmtId};
use rustc_hash::FxHashMap;

use super::{Aliases, Facts, Place, SetAnalysis};

#[derive(Debug)]
pub struct Liveness {
    places: usize,
    at_exit: BitSet,
    /// What the phis at the end of an edge take from it.
    phi_uses: FxHashMap<Edge, GenKill>,
    solution: Option<Solution<BitSet>>,
}

impl Liveness {
    pub const VIEW: &str = "live";

    pub fn new(routine: &Routine, facts: Facts) -> Liveness {
        let aliases = facts.aliases(routine);
        let (at_exit, phi_uses) = (aliases.at_exit().clone(), phi_uses(routine, facts));
        let mut liveness = Liveness { places: aliases.count(), at_exit, phi_uses, solution: None };
        let problem = liveness.problem(routine, facts);
        liveness.solution = Some(dataflow::solve(facts.cfg(routine), &problem));
        liveness
    }

    pub fn solution(&self) -> &Solution<BitSet> {
        self.solution.as_ref().expect("it is solved when it is made")
    }

    /// What is live at the top of a block, ahead of its phis.
    pub fn live_in(&self, block: BlockId) -> &BitSet {
        self.solution().entry(block)
    }

    pub fn live_out(&self, block: BlockId) -> &BitSet {
        self.solution().exit(block)
    }

    pub fn is_live_in(&self, block: BlockId, place: Place) -> bool {
        self.live_in(block).contains(place.index())
    }

    pub fn is_live_out(&self, block: BlockId, place: Place) -> bool {
        self.live_out(block).contains(place.index())
    }

    /// What the phis at the end of an edge read, if there are any.
    pub(crate) fn read_by_phis(&self, edge: Edge) -> Option<&BitSet> {
        self.phi_uses.get(&edge).map(|uses| &uses.generated)
    }

    /// Turns what is live after a statement into what is live before it.
    #[inline]
    pub(crate) fn step_back(aliases: &Aliases, id: StmtId, instr: &Instr, live: &mut BitSet) {
        if let Some(place) = aliases.defined(instr) {
            live.remove(place.index());
        }
        if !instr.is_phi() {
            aliases.each_read(id, instr, |place| {
                live.insert(place.index());
            });
        }
    }
}

fn phi_uses(routine: &Routine, facts: Facts) -> FxHashMap<Edge, GenKill> {
    let (cfg, aliases) = (facts.cfg(routine), facts.aliases(routine));
    let mut uses: FxHashMap<Edge, GenKill> = FxHashMap::default();
    for block in cfg.blocks().filter(|&block| cfg.phis(routine, block).next().is_some()) {
        for edge in cfg.edges_into(block) {
            let mut used = BitSet::new();
            for var in cfg.phis(routine, block).filter_map(|(_, phi)| phi.args[phi.arg_index(edge)].1.var()) {
                let place = aliases.place(var);
                used.insert(place.index());
                for other in aliases.overlapping(place) {
                    used.insert(other.index());
                }
            }
            uses.insert(edge, GenKill::adding(used));
        }
    }
    uses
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
            if let Some(place) = aliases.defined(instr) {
                defined.insert(place.index());
            }
        }
        GenKill { generated: used, killed: defined }
    }

    fn edge_transfers(&self) -> FxHashMap<Edge, GenKill> {
        self.phi_uses.clone()
    }

    fn edge_does(&self) -> &'static str {
        "gives the phis their arguments"
    }

    fn definition(&self) -> &'static str {
        "A variable is live at a point if some path from there reads it before assigning it."
    }

    fn members(&self, routine: &Routine, facts: Facts) -> Universe {
        let name = |place| Term::symbol(facts.aliases(routine).name(routine, Place::new(place)));
        Universe { members: (0..self.places).map(name).collect(), is_sorted: true }
    }

    fn halves(&self) -> [&'static str; 2] {
        ["use", "def"]
    }
}
