//! Which variables can share a name: interference, and coalescing as in Chaitin's allocator.
//!
//! Two variables interfere if one is assigned while the other is live, unless by a copy from it. The graph is
//! never written out, since it may be quadratic: each web keeps the set of what is live where it is assigned.
//!
//! ```text
//! b = a          a and b may share a name, since b is only a copy
//! c = a + 1      c interferes with both
//! print a, b, c
//! ```

use do10_ir::{BitSet, EntityRef, Routine, Type, VarId};
use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::{Facts, Liveness, Place};
use crate::support::Table;

pub(crate) struct Webs {
    merged: UnionFind<u32>,
    /// By the variable that `merged` finds for each. One that nobody wants to merge has none.
    webs: Vec<Option<Web>>,
}

/// Variables that are to share a name.
struct Web {
    /// Their places.
    members: BitSet,
    /// The places that are live where one of them is assigned.
    live_at_assignments: BitSet,
    name: Name,
    ty: Type,
    is_shared: bool,
    is_widened: bool,
}

/// The member with the best claim to name a web. Lower is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Name {
    claim: Claim,
    var: VarId,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// The name means something on entry or on exit, so it must stay.
    Pinned,
    Original,
    Version,
    Temporary,
    TemporaryVersion,
}

impl Webs {
    /// Each variable starts in a web of its own. `wanted` gives the pairs that [`Webs::merge`] may be asked for.
    pub(crate) fn new(routine: &Routine, facts: Facts, wanted: impl ExactSizeIterator<Item = (VarId, VarId)>) -> Webs {
        if wanted.len() == 0 {
            return Webs { merged: UnionFind::new(0), webs: Vec::new() };
        }
        let (aliases, is_pinned) = (facts.aliases(routine), super::pinned(routine, facts));
        let count = routine.vars().len();
        let mut found = Webs { merged: UnionFind::new(count), webs: routine.vars().keys().map(|_| None).collect() };
        for (a, b) in wanted.filter(|&(a, b)| aliases.is_register(a) && aliases.is_register(b)) {
            for var in [a, b] {
                found.webs[var.index()]
                    .get_or_insert_with(|| Web::alone(routine, var, aliases.place(var), is_pinned(var)));
            }
        }
        found.find_interference(routine, facts);
        found
    }

    /// Walks each block backwards with the set of live variables.
    fn find_interference(&mut self, routine: &Routine, facts: Facts) {
        let (cfg, aliases, liveness) = (facts.cfg(routine), facts.aliases(routine), facts.liveness(routine));
        for block in cfg.blocks().filter(|&block| cfg.is_reachable(block)) {
            let mut live = liveness.live_out(block).clone();
            let last_phi = cfg.phis(routine, block).last().map(|(id, _)| id);
            for &id in cfg.stmts(block).iter().rev() {
                let instr = &routine[id].instr;
                // A block's phis assign at once, so each interferes with the others, live or not.
                if Some(id) == last_phi {
                    for (_, phi) in cfg.phis(routine, block) {
                        live.insert(aliases.place(phi.dest).index());
                    }
                }
                if let Some(web) = instr.dest().and_then(|dest| self.webs[dest.index()].as_mut()) {
                    match instr.as_copy() {
                        Some((_, source)) => {
                            let mut others = live.clone();
                            others.remove(aliases.place(source).index());
                            web.live_at_assignments.union_with(&others)
                        }
                        None => web.live_at_assignments.union_with(&live),
                    };
                }
                Liveness::step_back(aliases, id, instr, &mut live);
            }
        }
    }

    /// Merges two variables' webs if they do not interfere, and says whether they are now one.
    pub(crate) fn merge(&mut self, a: VarId, b: VarId) -> bool {
        let (a, b) = (self.merged.find_mut(a.as_u32()), self.merged.find_mut(b.as_u32()));
        if a == b {
            return true;
        }
        let Ok([Some(first), Some(second)]) = self.webs.get_disjoint_mut([a as usize, b as usize]) else {
            return false;
        };
        let both_pinned = first.name.claim == Claim::Pinned && second.name.claim == Claim::Pinned;
        if both_pinned || first.interferes_with(second) {
            return false;
        }
        first.absorb(second);
        self.merged.union(a, b);
        // Either may have been chosen to stand for the union.
        self.webs.swap(a as usize, self.merged.find_mut(a) as usize);
        true
    }

    pub(crate) fn name(&self, var: VarId) -> VarId {
        self.web(var).map_or(var, |web| web.name.var)
    }

    /// Whether the name of the variable's web matters on entry or on exit.
    pub(crate) fn is_pinned(&self, var: VarId) -> bool {
        self.web(var).is_some_and(|web| web.name.claim == Claim::Pinned)
    }

    pub(crate) fn is_shared(&self, var: VarId) -> bool {
        self.web(var).is_some_and(|web| web.is_shared)
    }

    /// Whether the variable's web mixes INTEGERs with 64-bit values.
    pub(crate) fn is_widened(&self, var: VarId) -> bool {
        self.web(var).is_some_and(|web| web.is_widened)
    }

    /// For each variable, the others that now go by its name.
    pub(crate) fn namesakes(&self, routine: &Routine) -> Table<VarId> {
        let renamed = routine.vars().keys().map(|var| (self.name(var).as_u32(), var));
        Table::new(routine.vars().len(), &renamed.filter(|&(name, var)| name != var.as_u32()).collect_vec())
    }

    fn web(&self, var: VarId) -> Option<&Web> {
        self.webs[self.merged.try_find(var.as_u32())? as usize].as_ref()
    }
}

impl Web {
    fn alone(routine: &Routine, var: VarId, place: Place, is_pinned: bool) -> Web {
        let claim = match (routine[var].temporary, routine[var].version_of) {
            _ if is_pinned => Claim::Pinned,
            (false, None) => Claim::Original,
            (false, Some(_)) => Claim::Version,
            (true, None) => Claim::Temporary,
            (true, Some(_)) => Claim::TemporaryVersion,
        };
        Web {
            members: BitSet::from_iter([place.index()]),
            live_at_assignments: BitSet::new(),
            name: Name { claim, var },
            ty: routine[var].ty,
            is_shared: false,
            is_widened: false,
        }
    }

    fn interferes_with(&self, other: &Web) -> bool {
        self.live_at_assignments.intersects(&other.members) || other.live_at_assignments.intersects(&self.members)
    }

    fn absorb(&mut self, other: &mut Web) {
        self.members.union_with(&std::mem::take(&mut other.members));
        self.live_at_assignments.union_with(&std::mem::take(&mut other.live_at_assignments));
        self.name = self.name.min(other.name);
        self.is_widened |= other.is_widened || self.ty != other.ty;
        self.is_shared = true;
    }
}
