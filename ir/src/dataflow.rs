//! The one iterative data-flow solver (Aho et al., section 9.3).
//!
//! For a forward analysis it finds the greatest solution of
//!
//! ```text
//! OUT[Entry] = boundary
//! IN[B]      = the meet of OUT[P] over B's predecessors P
//! OUT[B]     = transfer(B, IN[B])
//! ```
//!
//! and for a backward one the same with IN and OUT, Entry and Exit, predecessors and successors exchanged.

use std::cell::LazyCell;

use cranelift_entity::EntityRef;
use itertools::Either::{Left, Right};
use petgraph::visit::{DfsPostOrder, Reversed, Walker};

use crate::{BitSet, BlockId, Cfg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

pub trait Analysis {
    type Fact: Clone + PartialEq;

    fn direction(&self) -> Direction;
    fn boundary(&self) -> Self::Fact;
    /// What every block starts from. Meeting a fact with it must change nothing.
    fn initial(&self) -> Self::Fact;
    fn meet(&self, fact: &mut Self::Fact, other: &Self::Fact);
    /// Carries a fact through a block, in the analysis's direction.
    fn transfer(&self, block: BlockId, fact: &mut Self::Fact);
}

/// The facts at the top and bottom of every node.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution<F> {
    direction: Direction,
    initial: F,
    /// Before and after the transfer function. `None` stands for `initial`, which may be large.
    met: Vec<Option<F>>,
    transferred: Vec<Option<F>>,
}

impl<F> Solution<F> {
    /// IN\[B\].
    pub fn entry(&self, block: BlockId) -> &F {
        self.side(block, self.direction == Direction::Forward)
    }

    /// OUT\[B\].
    pub fn exit(&self, block: BlockId) -> &F {
        self.side(block, self.direction == Direction::Backward)
    }

    fn side(&self, block: BlockId, met: bool) -> &F {
        (if met { &self.met } else { &self.transferred })[block.index()].as_ref().unwrap_or(&self.initial)
    }
}

/// Solves in depth-first order, which settles most routines in two or three rounds.
///
/// That order needs a round for each loop of a nest whose tests are at the top. So later rounds take turns with the
/// depth-first order from Exit, which carries a fact through the whole nest at once.
pub fn solve<A: Analysis>(cfg: &Cfg, analysis: &A) -> Solution<A::Fact> {
    let unreachable = cfg.nodes().filter(|&block| !cfg.is_reachable(block));
    let from_entry: Vec<BlockId> = cfg.reverse_postorder().iter().copied().chain(unreachable).collect();
    let from_exit = LazyCell::new(|| {
        let backwards = Reversed(cfg.graph());
        let postorder = DfsPostOrder::new(backwards, cfg.exit().node()).iter(backwards);
        postorder.map(|node| BlockId::new(node.index())).collect::<Vec<_>>()
    });
    iterate(cfg, analysis, |round| if round > 2 && round % 2 == 1 { &from_exit } else { &from_entry }, |_| {})
}

/// Solves in listing order, as one does by hand. Gives the starting table, then the table after each round, of which
/// the last changed nothing that another block depends on.
pub fn rounds<A: Analysis>(cfg: &Cfg, analysis: &A) -> Vec<Solution<A::Fact>> {
    let (order, mut tables) = (cfg.nodes().collect::<Vec<_>>(), Vec::new());
    iterate(cfg, analysis, |_| &order, |table| tables.push(table.clone()));
    tables
}

/// `order` gives the blocks of each round, which a backward analysis takes from the last.
fn iterate<'o, A: Analysis>(
    cfg: &Cfg,
    analysis: &A,
    order: impl Fn(usize) -> &'o [BlockId],
    mut keep: impl FnMut(&Solution<A::Fact>),
) -> Solution<A::Fact> {
    let direction = analysis.direction();
    let (start, downstream) = match direction {
        Direction::Forward => (Cfg::ENTRY, petgraph::Outgoing),
        Direction::Backward => (cfg.exit(), petgraph::Incoming),
    };
    let blank = vec![None; cfg.size()];
    let mut table = Solution { direction, initial: analysis.initial(), met: blank.clone(), transferred: blank };
    let mut fact = analysis.boundary();
    table.met[start.index()] = Some(fact.clone());
    table.transferred[start.index()] = Some(fact.clone());
    keep(&table);

    // A block whose neighbours have not changed would come out the same, so it is passed over.
    let mut stale: Vec<bool> = cfg.nodes().map(|block| block != start).collect();
    for round in 0.. {
        let (blocks, mut changed) = (order(round).iter(), false);
        for &block in if direction == Direction::Forward { Left(blocks) } else { Right(blocks.rev()) } {
            if !std::mem::take(&mut stale[block.index()]) {
                continue;
            }
            let upstream = cfg.graph().neighbors_directed(block.node(), downstream.opposite());
            let mut facts = upstream.filter_map(|node| table.transferred[node.index()].as_ref());
            fact.clone_from(facts.next().unwrap_or(&table.initial));
            facts.for_each(|other| analysis.meet(&mut fact, other));
            store(&mut table.met[block.index()], &fact);
            analysis.transfer(block, &mut fact);
            if fact != *table.side(block, false) {
                store(&mut table.transferred[block.index()], &fact);
                cfg.graph().neighbors_directed(block.node(), downstream).for_each(|node| stale[node.index()] = true);
                changed = true;
            }
        }
        keep(&table);
        if !changed && !stale.contains(&true) {
            break;
        }
    }
    table
}

/// Reuses the room that the last round's fact had.
fn store<F: Clone>(slot: &mut Option<F>, fact: &F) {
    match slot {
        Some(old) => old.clone_from(fact),
        None => *slot = Some(fact.clone()),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meet {
    /// True on some path.
    Union,
    /// True on every path.
    Intersection,
}

/// A transfer function of the form `gen ∪ (x − kill)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GenKill {
    pub generated: BitSet,
    pub killed: BitSet,
}

impl GenKill {
    pub fn apply(&self, fact: &mut BitSet) {
        fact.subtract(&self.killed);
        fact.union_with(&self.generated);
    }

    /// Makes this the function that does what it did, and then what `next` does.
    pub fn then(&mut self, next: &GenKill) {
        next.apply(&mut self.generated);
        self.killed.union_with(&next.killed);
    }
}

/// A bit-vector problem over the numbers below `universe`.
#[derive(Clone, Debug)]
pub struct SetProblem {
    pub direction: Direction,
    pub meet: Meet,
    pub universe: usize,
    pub boundary: BitSet,
    /// One for each node of the flow graph.
    pub transfers: Vec<GenKill>,
}

impl Analysis for SetProblem {
    type Fact = BitSet;

    fn direction(&self) -> Direction {
        self.direction
    }

    fn boundary(&self) -> BitSet {
        self.boundary.clone()
    }

    fn initial(&self) -> BitSet {
        match self.meet {
            Meet::Union => BitSet::new(),
            Meet::Intersection => BitSet::full(self.universe),
        }
    }

    fn meet(&self, fact: &mut BitSet, other: &BitSet) {
        match self.meet {
            Meet::Union => drop(fact.union_with(other)),
            Meet::Intersection => fact.intersect_with(other),
        }
    }

    fn transfer(&self, block: BlockId, fact: &mut BitSet) {
        self.transfers[block.index()].apply(fact);
    }
}
