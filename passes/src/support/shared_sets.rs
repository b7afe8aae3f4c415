//! Sets of blocks that share structure: search trees whose nodes never change, so a new set copies only one path.
//!
//! They are treaps (Seidel and Aragon). A block stands above those with a lower hash, which keeps a tree shallow.

use std::cell::Cell;
use std::cmp::Ordering::{Equal, Greater, Less};

use do10_ir::{BlockId, EntityRef};

/// The root of a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Set(u32);

#[derive(Debug)]
pub(crate) struct SharedSets {
    /// The first are the sets of one block.
    nodes: Vec<Node>,
    walks: Cell<u32>,
}

#[derive(Debug)]
struct Node {
    block: BlockId,
    below: Set,
    above: Set,
    last_walk: Cell<u32>,
}

/// Visits each node once, however many sets it is in.
pub(crate) struct Walk<'a> {
    nodes: &'a [Node],
    number: u32,
}

impl Set {
    pub(crate) const EMPTY: Set = Set(u32::MAX);

    pub(crate) fn only(block: BlockId) -> Set {
        Set(block.as_u32())
    }
}

impl SharedSets {
    pub(crate) fn new(blocks: usize) -> SharedSets {
        let leaf = |n| Node { block: BlockId::new(n), below: Set::EMPTY, above: Set::EMPTY, last_walk: Cell::new(0) };
        SharedSets { nodes: (0..blocks).map(leaf).collect(), walks: Cell::new(0) }
    }

    pub(crate) fn union(&mut self, a: Set, b: Set) -> Set {
        let (Some(first), Some(second)) = (self.parts(a), self.parts(b)) else {
            return if a == Set::EMPTY { b } else { a };
        };
        if a == b {
            return a;
        }
        let (top, (below, block, above), other) =
            if hash(first.1) >= hash(second.1) { (a, first, b) } else { (b, second, a) };
        let (lower, higher) = self.split(other, block);
        let (below, above) = (self.union(below, lower), self.union(above, higher));
        self.with(top, below, above)
    }

    pub(crate) fn without(&mut self, set: Set, unwanted: BlockId) -> Set {
        let Some((mut below, block, mut above)) = self.parts(set) else { return set };
        match unwanted.cmp(&block) {
            Less => below = self.without(below, unwanted),
            Greater => above = self.without(above, unwanted),
            Equal => return self.union(below, above),
        }
        self.with(set, below, above)
    }

    pub(crate) fn walk(&self) -> Walk<'_> {
        self.walks.update(|walks| walks + 1);
        Walk { nodes: &self.nodes, number: self.walks.get() }
    }

    /// The members below a block, and those above it.
    fn split(&mut self, set: Set, at: BlockId) -> (Set, Set) {
        let Some((below, block, above)) = self.parts(set) else { return (set, set) };
        match at.cmp(&block) {
            Less => {
                let (lower, higher) = self.split(below, at);
                (lower, self.with(set, higher, above))
            }
            Greater => {
                let (lower, higher) = self.split(above, at);
                (self.with(set, below, lower), higher)
            }
            Equal => (below, above),
        }
    }

    fn parts(&self, set: Set) -> Option<(Set, BlockId, Set)> {
        self.nodes.get(set.0 as usize).map(|node| (node.below, node.block, node.above))
    }

    /// A set's root over other subtrees. It is the same node if they are the same.
    fn with(&mut self, set: Set, below: Set, above: Set) -> Set {
        let root = &self.nodes[set.0 as usize];
        if (root.below, root.above) == (below, above) {
            return set;
        }
        self.nodes.push(Node { block: root.block, below, above, last_walk: Cell::new(0) });
        Set(self.nodes.len() as u32 - 1)
    }
}

impl Walk<'_> {
    pub(crate) fn each(&self, set: Set, visit: &mut impl FnMut(BlockId)) {
        if let Some(node) = self.nodes.get(set.0 as usize)
            && node.last_walk.replace(self.number) != self.number
        {
            self.each(node.below, visit);
            visit(node.block);
            self.each(node.above, visit);
        }
    }
}

/// Two rounds of multiplying, since one leaves blocks at even spacing in order.
fn hash(block: BlockId) -> u32 {
    let mixed = block.as_u32().wrapping_mul(0x9e37_79b1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
}
