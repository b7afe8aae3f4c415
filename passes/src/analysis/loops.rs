//! Natural loops (Aho et al., section 9.6.6).
//!
//! An edge is a back edge when its head dominates its tail. Its natural loop is the head, or header, and the blocks
//! that reach the tail without passing through the header. Loops that share a header are merged, so any two loops are
//! disjoint or nested. A cycle with two entries has no back edge, and so is no loop.

mod by_hand;
mod nesting;

use std::cell::OnceCell;
use std::ops::Index;

use do10_ir::{BlockId, Cfg, Edge, EntityRef, PrimaryMap};
use smallvec::SmallVec;

use super::Dominators;
use crate::support::{Ancestors, Table};
pub use by_hand::natural_loop;

/// Loops are numbered outside in, so that those inside a loop follow it directly.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(u32);
cranelift_entity::entity_impl!(LoopId, "loop");

#[derive(Debug)]
pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: usize,
    pub back_edges: SmallVec<[Edge; 2]>,
    pub entries: SmallVec<[Edge; 2]>,
    /// The ways out from blocks that are in no loop inside it. [`Loops::exits`] gives them all.
    pub own_exits: SmallVec<[Edge; 2]>,
    /// One past the last loop inside it.
    pub(super) end: usize,
}

#[derive(Debug)]
pub struct Loops {
    loops: PrimaryMap<LoopId, Loop>,
    ancestors: Ancestors<LoopId>,
    innermost: Vec<Option<LoopId>>,
    own_blocks: Table<BlockId>,
    /// Each block's index in reverse postorder.
    order: Vec<Option<u32>>,
    /// Made on demand, since one edge may leave a whole nest.
    exits: OnceCell<Exits>,
}

#[derive(Debug)]
struct Exits {
    edges: Vec<Edge>,
    /// For each loop, the indices of those that leave it.
    leaving: Table<u32>,
}

impl Loops {
    pub const VIEW: &str = "loops";

    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut loops = nesting::find(cfg, dominators);
        for edge in cfg.edges().filter(|edge| cfg.is_reachable(edge.from)) {
            loops.classify(edge, dominators);
        }
        loops
    }

    /// Notes an edge that goes round a loop, or enters one, or leaves one.
    fn classify(&mut self, edge: Edge, dominators: &Dominators) {
        if let Some(id) = self.headed_by(edge.to) {
            if dominators.dominates(edge.to, edge.from) {
                self.loops[id].back_edges.push(edge);
            } else {
                self.loops[id].entries.push(edge);
            }
        }
        if let Some(id) = self.innermost(edge.from)
            && !self.contains(id, edge.to)
        {
            self.loops[id].own_exits.push(edge);
        }
    }

    /// Outer loops before the loops inside them.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        self.loops.keys()
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.innermost(block).filter(|&id| self[id].header == block)
    }

    /// The loops that contain a block, innermost first.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost(block), |&id| self[id].parent)
    }

    /// The outermost loop around a block that passes a test, where a loop passes only if those inside it do.
    pub(crate) fn outermost(&self, block: BlockId, passes: impl FnMut(LoopId) -> bool) -> Option<LoopId> {
        self.ancestors.highest(self.innermost(block)?, passes)
    }

    /// Every edge that leaves a loop.
    pub fn exits(&self, id: LoopId) -> impl ExactSizeIterator<Item = Edge> {
        let exits = self.exits.get_or_init(|| self.find_exits());
        exits.leaving[id.index()].iter().map(|&nth| exits.edges[nth as usize])
    }

    fn find_exits(&self) -> Exits {
        let edges: Vec<Edge> = self.loops.values().flat_map(|found| &found.own_exits).copied().collect();
        let mut pairs = Vec::new();
        for (edge, nth) in edges.iter().zip(0..) {
            for id in self.around(edge.from).take_while(|&id| !self.contains(id, edge.to)) {
                pairs.push((id.as_u32(), nth));
            }
        }
        Exits { edges, leaving: Table::new(self.loops.len(), &pairs) }
    }

    pub fn depth(&self, block: BlockId) -> usize {
        self.innermost(block).map_or(0, |id| self[id].depth)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.innermost(block).is_some_and(|inner| self.encloses(id, inner))
    }

    /// A loop encloses itself.
    pub(crate) fn encloses(&self, outer: LoopId, inner: LoopId) -> bool {
        (outer.index()..self[outer].end).contains(&inner.index())
    }

    pub fn is_innermost(&self, id: LoopId) -> bool {
        self[id].end == id.index() + 1
    }

    /// All of a loop's blocks: its own, the header first, and then those of the loops inside it.
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        self.own_blocks.span(id.index()..self[id].end)
    }

    /// The blocks that are in no loop inside this one, in reverse postorder.
    pub fn own_blocks(&self, id: LoopId) -> &[BlockId] {
        &self.own_blocks[id.index()]
    }

    /// Whether an edge closes a cycle. Every cycle has such an edge, even one that is no natural loop.
    pub fn is_retreating(&self, edge: Edge) -> bool {
        self.order[edge.from.index()].is_some() && self.order[edge.to.index()] <= self.order[edge.from.index()]
    }
}

impl Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}
