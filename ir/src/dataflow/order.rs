//! The orders in which a solver can take the blocks. They change how long it takes but, unless it widens, not where
//! it ends.

use cranelift_entity::EntityRef;
use petgraph::visit::{DfsPostOrder, Reversed, Walker};

use super::Direction;
use crate::{BitSet, BlockId, Cfg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Listing,
    ReverseListing,
    /// Each block after its successors, except along edges that close a cycle. It suits a backward analysis.
    Postorder,
    /// Each block before them. It suits a forward one.
    ReversePostorder,
}

impl Order {
    pub const NAMES: [(&str, Order); 4] = [
        ("listing", Order::Listing),
        ("reverse-listing", Order::ReverseListing),
        ("postorder", Order::Postorder),
        ("reverse-postorder", Order::ReversePostorder),
    ];

    /// The order that one would use on paper.
    pub fn by_hand(direction: Direction) -> Order {
        if direction == Direction::Forward { Order::Listing } else { Order::ReverseListing }
    }

    pub(crate) fn depth_first(direction: Direction) -> Order {
        if direction == Direction::Forward { Order::ReversePostorder } else { Order::Postorder }
    }

    /// Every node. In reverse postorder, those that Entry does not reach come last.
    pub fn blocks(self, cfg: &Cfg) -> Vec<BlockId> {
        let unreachable = cfg.nodes().filter(|&block| !cfg.is_reachable(block));
        let depth_first = cfg.reverse_postorder().iter().copied().chain(unreachable);
        match self {
            Order::Listing => cfg.nodes().collect(),
            Order::ReverseListing => cfg.nodes().rev().collect(),
            Order::ReversePostorder => depth_first.collect(),
            Order::Postorder => depth_first.rev().collect(),
        }
    }

    pub(super) fn words(self) -> &'static str {
        match self {
            Order::Listing => "from first to last",
            Order::ReverseListing => "from last to first",
            Order::Postorder => "in postorder",
            Order::ReversePostorder => "in reverse postorder",
        }
    }
}

/// The nodes that reach Exit, in the direction of flow, as a depth-first search back from Exit finds them.
pub(super) fn from_exit(cfg: &Cfg, direction: Direction) -> Vec<BlockId> {
    let backwards = Reversed(cfg.graph());
    let postorder = DfsPostOrder::new(backwards, cfg.exit().node()).iter(backwards);
    let mut blocks: Vec<BlockId> = postorder.map(|node| BlockId::new(node.index())).collect();
    if direction == Direction::Backward {
        blocks.reverse();
    }
    blocks
}

/// The blocks at which an edge goes back in depth-first order. Every cycle has one, and a loop's header is one.
pub(super) fn heads(cfg: &Cfg) -> BitSet {
    // What no path from Entry reaches comes first, in listing order, so that an edge from there closes nothing.
    let mut rank: Vec<usize> = (0..cfg.size()).collect();
    for (n, block) in cfg.reverse_postorder().iter().enumerate() {
        rank[block.index()] = cfg.size() + n;
    }
    let going_back = cfg.edges().filter(|edge| rank[edge.to.index()] <= rank[edge.from.index()]);
    going_back.map(|edge| edge.to.index()).collect()
}
