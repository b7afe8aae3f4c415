//! Which variables can share a name: interference, and coalescing as in Chaitin's allocator.
//!
//! Two variables interfere if one is assigned while the other is live, unless by a copy from it. Only the variables
//! that someone might want to merge are compared, so the graph stays small.

use do10_ir::{BitSet, EntityRef, Instr, Routine, StmtId, Type, VarId};
use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::{Facts, Liveness, Place};
use crate::rewrite;

pub(crate) struct Webs {
    merged: UnionFind<u32>,
    /// By the variable that `merged` finds for each.
    webs: FxHashMap<u32, Web>,
}

struct Web {
    members: Vec<VarId>,
    neighbours: Vec<VarId>,
    /// The member with the best claim to name it. Lower is better.
    name: (Claim, VarId),
    ty: Type,
    is_widened: bool,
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
    pub(crate) fn new(routine: &Routine, facts: Facts, pairs: &[(VarId, VarId, Option<StmtId>)]) -> Webs {
        let mut found = Webs { merged: UnionFind::new(routine.vars().len()), webs: FxHashMap::default() };
        if pairs.is_empty() {
            return found;
        }
        let (aliases, is_pinned) = (facts.aliases(routine), rewrite::pinned(routine, facts));
        let mut related = UnionFind::<u32>::new(routine.vars().len());
        for &(a, b, _) in pairs.iter().filter(|&&(a, b, _)| aliases.is_register(a) && aliases.is_register(b)) {
            related.union(a.as_u32(), b.as_u32());
            for var in [a, b] {
                let claim = match (routine[var].temporary, routine[var].version_of) {
                    _ if is_pinned(var) => Claim::Pinned,
                    (false, None) => Claim::Original,
                    (false, Some(_)) => Claim::Version,
                    (true, None) => Claim::Temporary,
                    (true, Some(_)) => Claim::TemporaryVersion,
                };
                let web = || Web {
                    members: vec![var],
                    neighbours: Vec::new(),
                    name: (claim, var),
                    ty: routine[var].ty,
                    is_widened: false,
                };
                found.webs.entry(var.as_u32()).or_insert_with(web);
            }
        }
        found.find_interference(routine, facts, related.into_labeling());
        found
    }

    fn find_interference(&mut self, routine: &Routine, facts: Facts, family_of: Vec<u32>) {
        let (cfg, aliases, liveness) = (facts.cfg(routine), facts.aliases(routine), facts.liveness(routine));
        let mut families: FxHashMap<u32, BitSet> = FxHashMap::default();
        for &var in self.webs.keys().sorted_unstable() {
            families.entry(family_of[var as usize]).or_default().insert(aliases.place(VarId::from_u32(var)).index());
        }
        for &block in cfg.reverse_postorder() {
            let mut live = liveness.live_out(block);
            for &id in cfg.stmts(block).iter().rev() {
                let instr = &routine[id].instr;
                if let Some((dest, family)) =
                    instr.dest().and_then(|dest| Some((dest, families.get(&family_of[dest.index()])?)))
                {
                    let source = instr.as_copy().map(|(_, source)| source);
                    let others = live.common(family).filter_map(|place| aliases.variable(Place::new(place)));
                    for other in others.filter(|&other| other != dest && Some(other) != source) {
                        for (from, to) in [(dest, other), (other, dest)] {
                            self.webs.entry(from.as_u32()).and_modify(|web| web.neighbours.push(to));
                        }
                    }
                }
                // A block's phis assign at once, so each interferes with the others, live or not.
                match instr {
                    Instr::Phi(phi) => _ = live.insert(aliases.place(phi.dest).index()),
                    _ => Liveness::step_back(aliases, id, instr, &mut live),
                }
            }
        }
    }

    /// Merges two variables' webs if they do not interfere, and says whether they are now one.
    pub(crate) fn merge(&mut self, a: VarId, b: VarId) -> bool {
        let (a, b) = (self.merged.find_mut(a.as_u32()), self.merged.find_mut(b.as_u32()));
        let (Some(first), Some(second)) = (self.webs.get(&a), self.webs.get(&b)) else { return a == b };
        let (fewer, other) = if first.neighbours.len() <= second.neighbours.len() { (first, b) } else { (second, a) };
        let both_pinned = first.name.0 == Claim::Pinned && second.name.0 == Claim::Pinned;
        if a == b || both_pinned || fewer.neighbours.iter().any(|var| self.merged.find(var.as_u32()) == other) {
            return a == b;
        }
        let (first, second) = self.webs.remove(&a).zip(self.webs.remove(&b)).expect("both were just found");
        let (mut web, mut smaller) =
            if first.members.len() >= second.members.len() { (first, second) } else { (second, first) };
        web.members.append(&mut smaller.members);
        web.neighbours.append(&mut smaller.neighbours);
        web.name = web.name.min(smaller.name);
        web.is_widened |= smaller.is_widened || web.ty != smaller.ty;
        self.merged.union(a, b);
        self.webs.insert(self.merged.find_mut(a), web);
        true
    }

    pub(crate) fn name(&self, var: VarId) -> VarId {
        self.web(var).map_or(var, |web| web.name.1)
    }

    pub(crate) fn is_shared(&self, var: VarId) -> bool {
        self.web(var).is_some_and(|web| web.members.len() > 1)
    }

    /// Whether the variable's web mixes INTEGERs with 64-bit values.
    pub(crate) fn is_widened(&self, var: VarId) -> bool {
        self.web(var).is_some_and(|web| web.is_widened)
    }

    /// Each name that several variables now share, with the others.
    pub(crate) fn shared(&self) -> impl Iterator<Item = (VarId, Vec<VarId>)> {
        let webs = self.webs.values().filter(|web| web.members.len() > 1).sorted_by_key(|web| web.name.1);
        webs.map(|web| (web.name.1, web.members.iter().copied().filter(|&var| var != web.name.1).sorted().collect()))
    }

    fn web(&self, var: VarId) -> Option<&Web> {
        self.webs.get(&self.merged.try_find(var.as_u32())?)
    }
}
