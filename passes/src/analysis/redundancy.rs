//! The factored redundancy graph of one expression: the first five steps of SSAPRE (Kennedy, Chan, Liu, Lo, Tu and
//! Chow). It is SSA form for a hypothetical temporary `h` that holds the expression.
//!
//! 1. *Φ insertion*: `h` gets a Φ wherever two of its values, or two versions of an operand, meet.
//! 2. *Renaming*: occurrences with the same operand versions share a version of `h`. A Φ's operand is ⊥ if none does.
//! 3. *Down-safety*: every path from the Φ computes its value.
//! 4. *Will be available*: a Φ *can* be, if all its ⊥s are at down-safe Φs; it *will* be, unless none of its operands
//!    is really computed, in which case computing it later is as good.
//! 5. *Finalise*: each occurrence is then a first computation or a reload.
//!
//! A load's operands include the version of its memory, so HSSA's χs end its life like an assignment.
//!
//! ```text
//!    if k > 0 goto L
//!    x = a * b          h1, a first computation
//! L:                    h2 = Φ(⊥, h1), which is down-safe and will be available
//!    y = a * b          h2, a reload
//! ```

mod availability;
mod renaming;

use do10_ir::{BitSet, BlockId, Cfg, Edge, EntityRef, Expr, Instr, Operand, Routine, StmtId, VarId};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Aliases, Def, Dominators, Facts, Hssa, Loops, Version, algebra};

pub(crate) struct Redundancy<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    loops: &'a Loops,
    aliases: &'a Aliases,
    hssa: &'a Hssa,
    pub(crate) reals: Vec<Real>,
    pub(crate) phis: Vec<BigPhi>,
    /// A limit that may have hidden some redundancy.
    pub(crate) stopped_at: Option<RedundancyLimit>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum RedundancyLimit {
    /// [`Redundancy::MOST_PHIS`]
    Phis,
    /// [`Redundancy::MOST_BLOCKS`]
    Blocks,
    /// [`Redundancy::MOST_MERGED`]
    Merged,
}

/// Where a value of `h` comes from: an index into `reals` or `phis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Real(usize),
    Phi(usize),
}

/// A real occurrence: a statement that computes the expression.
#[derive(Debug)]
pub(crate) struct Real {
    pub(crate) stmt: StmtId,
    value: Value,
    /// The nearest dominating occurrence or Φ, if it has the same value.
    same_as: Option<Source>,
}

#[derive(Debug)]
pub(crate) struct BigPhi {
    pub(crate) block: BlockId,
    /// Fixed by the first occurrence that it could serve.
    value: Option<Value>,
    pub(crate) operands: SmallVec<[PhiOperand; 2]>,
    pub(crate) down_safe: bool,
    can_be_available: bool,
    later: bool,
}

#[derive(Debug)]
pub(crate) struct PhiOperand {
    pub(crate) edge: Edge,
    /// The last occurrence or Φ that dominates the end of the predecessor.
    above: Option<Source>,
    /// The same if it has the right value, and otherwise ⊥.
    source: Option<Source>,
}

/// The expression as it stands at one point.
#[derive(Clone, Copy, Debug)]
struct Value {
    /// Its "variables" are versions.
    expr: Expr,
    /// For a load, the version of the memory that it reads.
    memory: Option<Version>,
}

impl<'a> Redundancy<'a> {
    /// A Φ is taken not to be down-safe if this many blocks do not show that it is.
    pub(crate) const MOST_BLOCKS: usize = 64;

    /// An expression that would need this many Φs for each occurrence gets none.
    pub(crate) const MOST_PHIS: usize = 16;

    /// Towards that limit, a Φ counts as one more for each so many of its operands.
    const OPERANDS_PER_PHI: usize = 16;

    /// The operands are followed back through this many arguments of merges, for each occurrence.
    const MOST_MERGED: usize = 16;

    /// The statements all compute one expression, but for the versions of its variables.
    pub(crate) fn new(routine: &Routine, facts: Facts<'a>, stmts: &[StmtId]) -> Redundancy<'a> {
        let mut graph = Redundancy {
            cfg: facts.cfg(routine),
            dominators: facts.dominators(routine),
            loops: facts.loops(routine),
            aliases: facts.aliases(routine),
            hssa: facts.hssa(routine),
            reals: Vec::new(),
            phis: Vec::new(),
            stopped_at: None,
        };
        graph.reals = stmts.iter().map(|&stmt| graph.occurrence(routine, stmt)).collect();
        graph.insert_phis(routine);
        graph.rename(routine);
        // A Φ that no occurrence could use is neither safe nor available.
        if graph.phis.iter().any(|phi| phi.value.is_some()) {
            graph.find_down_safe(routine, facts);
            graph.find_will_be_available();
        }
        graph
    }

    /// Step 5: what an occurrence can be reloaded from, if it is redundant.
    pub(crate) fn reload(&self, real: &Real) -> Option<Source> {
        real.same_as.filter(|&source| self.is_available(source))
    }

    /// What brings a Φ's operand; `None` if it must be computed on the edge.
    pub(crate) fn supply(&self, operand: &PhiOperand) -> Option<Source> {
        operand.source.filter(|&source| self.is_available(source))
    }

    /// The expression to compute on an operand's edge.
    pub(crate) fn insertion(&self, routine: &Routine, phi: &BigPhi, operand: &PhiOperand) -> Expr {
        let value = self.translated(routine, phi.value.expect("an available Φ has a value"), operand.edge);
        let variable = |version| self.aliases.variable(self.hssa.place(version));
        value.expr.map(|symbol| version_of(symbol).and_then(variable).map_or(symbol, Operand::Var))
    }

    fn is_available(&self, source: Source) -> bool {
        match source {
            Source::Real(_) => true,
            Source::Phi(phi) => self.phis[phi].will_be_available(),
        }
    }

    fn occurrence(&self, routine: &Routine, stmt: StmtId) -> Real {
        let Instr::Assign { value, .. } = routine[stmt].instr else { unreachable!("an occurrence is an assignment") };
        let version = |var| self.hssa.read(stmt, self.aliases.place(var));
        let expr = value.map(|operand| operand.var().map(version).map_or(operand, symbol));
        let memory = value.base().map(|base| self.hssa.read(stmt, self.aliases.home(base)));
        Real { stmt, value: Value { expr, memory }, same_as: None }
    }

    /// Step 1.
    fn insert_phis(&mut self, routine: &Routine) {
        let joins = self.operand_joins(routine);
        let Some(blocks) = self.phi_blocks(joins) else {
            self.stopped_at = Some(RedundancyLimit::Phis);
            return;
        };
        for block in blocks.iter().map(BlockId::new) {
            let edges = self.cfg.edges_into(block).filter(|edge| self.cfg.is_reachable(edge.from));
            let operands = edges.map(|edge| PhiOperand { edge, above: None, source: None }).collect();
            let phi = BigPhi { block, value: None, operands, down_safe: false, can_be_available: false, later: true };
            self.phis.push(phi);
        }
    }

    /// The blocks where an operand's versions meet. A merge's arguments may be merges too, and are followed back.
    fn operand_joins(&mut self, routine: &Routine) -> Vec<BlockId> {
        let mut versions = self.reals.iter().flat_map(|real| real.value.versions()).collect_vec();
        let mut allowance = Self::MOST_MERGED * self.reals.len();
        let (mut seen, mut joins) = (FxHashSet::default(), Vec::new());
        while let Some(version) = versions.pop() {
            let Some(block) = self.joined_at(routine, version).filter(|_| seen.insert(version)) else { continue };
            joins.push(block);
            let Some(left) = allowance.checked_sub(self.dominators.ways_in(block)) else {
                self.stopped_at = Some(RedundancyLimit::Merged);
                continue;
            };
            allowance = left;
            for edge in self.cfg.edges_into(block).filter(|edge| self.cfg.is_reachable(edge.from)) {
                versions.extend(version_of(self.brought_by(routine, version, edge)));
            }
        }
        joins
    }

    /// Those joins, and the iterated frontier of them and of the occurrences. `None` if there are too many.
    fn phi_blocks(&self, joins: Vec<BlockId>) -> Option<BitSet> {
        let mut blocks: BitSet = joins.iter().map(|block| block.index()).collect();
        let defining = self.reals.iter().map(|real| self.cfg.block_of(real.stmt)).chain(joins).collect_vec();

        let allowance = Self::MOST_PHIS * self.reals.len();
        let extra = |block: BlockId| self.dominators.ways_in(block) / Self::OPERANDS_PER_PHI;
        let mut spent: usize = blocks.iter().map(BlockId::new).map(extra).sum();
        self.dominators.frontiers().iterate(&defining, |join, _| {
            if spent >= allowance || join == self.cfg.exit() || !blocks.insert(join.index()) {
                return false;
            }
            spent += 1 + extra(join);
            true
        });
        (spent < allowance).then_some(blocks)
    }

    /// The block at whose top a version is made by a merge or a phi.
    fn joined_at(&self, routine: &Routine, version: Version) -> Option<BlockId> {
        match self.hssa.def(version) {
            Def::Merge { block, .. } => Some(block),
            Def::Stmt(id) if routine[id].instr.is_phi() => Some(self.cfg.block_of(id)),
            _ => None,
        }
    }
}

impl BigPhi {
    pub(crate) fn will_be_available(&self) -> bool {
        self.can_be_available && !self.later
    }
}

impl Value {
    fn versions(self) -> impl Iterator<Item = Version> {
        self.expr.operands().filter_map(version_of).chain(self.memory)
    }

    fn equals(self, other: Value) -> bool {
        self.memory == other.memory && algebra::canonical(self.expr) == algebra::canonical(other.expr)
    }
}

/// A version dressed as a variable, to stand in a [`Value`].
fn symbol(version: Version) -> Operand {
    Operand::Var(VarId::new(version.index()))
}

fn version_of(symbol: Operand) -> Option<Version> {
    symbol.var().map(|var| Version::new(var.index()))
}
