//! Integers as linear functions of other versions: the symbolic analysis of Aho et al., section 9.8, done on demand by
//! following definitions back.
//!
//! The loop passes ask where an induction variable starts, what it steps by, and whether another keeps pace with it.
//!
//! ```text
//! t1 = n + 1
//! t2 = t1 * 4    t2 is 4 × n + 4
//! ```

mod ranges;

use std::cell::Cell;
use std::collections::BTreeMap;

use do10_ir::{BinaryOp, Cfg, Expr, Instr, Operand, Routine, StmtId, UnaryOp, VarId};
use itertools::Itertools;

use super::{Aliases, Basic, Def, Facts, Hssa, Increment, Induction, Loops, Version};

/// `constant + Σ coefficient × version`, modulo 2⁶⁴.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linear {
    /// A version of the pool goes with the variable that is read from it.
    terms: BTreeMap<(Version, Option<VarId>), i64>,
    constant: i64,
}

/// Answers questions about the integers of one routine.
pub(crate) struct Symbolic<'a> {
    routine: &'a Routine,
    cfg: &'a Cfg,
    loops: &'a Loops,
    aliases: &'a Aliases,
    hssa: &'a Hssa,
    induction: &'a Induction,
    stopped_at: Cell<Option<SymbolicLimit>>,
}

/// What made an answer vaguer than it might have been. The answer is still right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SymbolicLimit {
    /// [`Symbolic::DEPTH`]
    Depth,
    /// [`Symbolic::MOST_LEADERS`]
    Leaders,
}

impl<'a> Symbolic<'a> {
    /// How many definitions are followed back from a use. Each may have two operands, so the work doubles with each.
    pub(crate) const DEPTH: usize = 6;

    /// How many of a loop's INTEGER counters are tried, to find one that bounds a wider variable.
    pub(crate) const MOST_LEADERS: usize = 8;

    pub(crate) fn new(routine: &'a Routine, facts: Facts<'a>, induction: &'a Induction) -> Symbolic<'a> {
        Symbolic {
            routine,
            cfg: facts.cfg(routine),
            loops: facts.loops(routine),
            aliases: facts.aliases(routine),
            hssa: facts.hssa(routine),
            induction,
            stopped_at: Cell::new(None),
        }
    }

    /// Asks some questions, and says too whether a limit cut any of the answers short.
    pub(crate) fn noting_limit<T>(&self, ask: impl FnOnce() -> T) -> (T, Option<SymbolicLimit>) {
        self.stopped_at.set(None);
        let answer = ask();
        (answer, self.stopped_at.get())
    }

    /// The version that an induction variable enters its loop with, if that is the same on every way in.
    pub(crate) fn start(&self, basic: &Basic) -> Option<Version> {
        let (header, place) = (self.loops[basic.loop_id].header, self.aliases.place(basic.var));
        let merges = self.hssa.merges(header);
        let merge = merges[merges.binary_search_by_key(&place, |&merge| self.hssa.place(merge)).ok()?];
        let is_outside = |block| self.cfg.is_reachable(block) && !self.loops.contains(basic.loop_id, block);
        let args = self.cfg.edges_into(header).zip(self.hssa.merge_args(merge));
        args.filter(|(edge, _)| is_outside(edge.from)).map(|(_, &arg)| arg).all_equal_value().ok()
    }

    /// What an increment adds.
    pub(crate) fn step(&self, increment: &Increment) -> Linear {
        self.of_operand(increment.sum, increment.by, Self::DEPTH).times(increment.sign())
    }

    pub(crate) fn linear(&self, version: Version) -> Linear {
        self.of_version(version, Self::DEPTH)
    }

    pub(crate) fn constant_at(&self, id: StmtId, operand: Operand) -> Option<i64> {
        self.of_operand(id, operand, Self::DEPTH).as_constant()
    }

    /// The `a` such that `follower` keeps pace with `leader`: it moves in the same blocks, by `a` times as much.
    pub(crate) fn factor(&self, leader: &Basic, follower: &Basic) -> Option<i64> {
        if !self.are_stepped_together(leader, follower) {
            return None;
        }
        let pairs = leader.increments.iter().zip(&follower.increments);
        pairs.map(|(lead, follow)| self.step_ratio(lead, follow)).all_equal_value().ok()?
    }

    /// The whole number, other than 0, that the leader's step must be multiplied by to give the follower's.
    pub(crate) fn step_ratio(&self, leader: &Increment, follower: &Increment) -> Option<i64> {
        self.step(follower).ratio(&self.step(leader))
    }

    /// Whether each block steps the two variables equally often.
    pub(crate) fn are_stepped_together(&self, a: &Basic, b: &Basic) -> bool {
        let block = |increment: &Increment| self.cfg.block_of(increment.stmt);
        a.increments.iter().map(block).eq(b.increments.iter().map(block))
    }

    /// Whether a statement runs after one of two variables has been stepped and before the other has.
    pub(crate) fn is_between(&self, id: StmtId, a: &Basic, b: &Basic) -> bool {
        let is_above = |increment: &&Increment| self.cfg.position(increment.stmt) < self.cfg.position(id);
        a.increments.iter().filter(is_above).count() != b.increments.iter().filter(is_above).count()
    }

    fn of_operand(&self, id: StmtId, operand: Operand, depth: usize) -> Linear {
        match operand {
            Operand::Var(var) => {
                let version = self.hssa.read(id, self.aliases.place(var));
                if self.aliases.is_pooled(var) {
                    Linear::term(version, Some(var))
                } else {
                    self.of_version(version, depth)
                }
            }
            _ => Linear::constant(operand.int().unwrap_or(0)),
        }
    }

    /// A version whose definition is not followed stands for itself.
    fn of_version(&self, version: Version, depth: usize) -> Linear {
        self.of_definition(version, depth).unwrap_or_else(|| Linear::term(version, None))
    }

    fn of_definition(&self, version: Version, depth: usize) -> Option<Linear> {
        let (id, value) = self.definition(version)?;
        if !value.operands().all(|operand| operand.ty(self.routine).is_integer()) {
            return None;
        }
        if depth == 0 {
            self.stopped_at.set(Some(SymbolicLimit::Depth));
            return None;
        }
        let linear = |operand| self.of_operand(id, operand, depth - 1);
        match value {
            Expr::Copy(a) => Some(linear(a)),
            Expr::Unary(UnaryOp::Neg, a) => Some(linear(a).times(-1)),
            Expr::Binary(BinaryOp::Add, a, b) => Some(linear(a).plus(1, &linear(b))),
            Expr::Binary(BinaryOp::Sub, a, b) => Some(linear(a).plus(-1, &linear(b))),
            Expr::Binary(BinaryOp::Mul, a, b) => linear(a).product(&linear(b)),
            _ => None,
        }
    }

    /// The assignment that makes a version, if one does.
    fn definition(&self, version: Version) -> Option<(StmtId, Expr)> {
        let Def::Stmt(id) = self.hssa.def(version) else { return None };
        let Instr::Assign { value, .. } = self.routine[id].instr else { return None };
        Some((id, value))
    }
}

impl Linear {
    fn constant(constant: i64) -> Linear {
        Linear { terms: BTreeMap::new(), constant }
    }

    fn term(version: Version, pooled: Option<VarId>) -> Linear {
        Linear { terms: BTreeMap::from([((version, pooled), 1)]), constant: 0 }
    }

    pub(crate) fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `self + factor × other`
    pub(crate) fn plus(mut self, factor: i64, other: &Linear) -> Linear {
        self.constant = self.constant.wrapping_add(factor.wrapping_mul(other.constant));
        for (&term, &coefficient) in &other.terms {
            let sum = self.terms.entry(term).or_default();
            *sum = sum.wrapping_add(factor.wrapping_mul(coefficient));
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
        self
    }

    fn times(&self, factor: i64) -> Linear {
        Linear::default().plus(factor, self)
    }

    /// A product is linear only if one side is a constant.
    fn product(&self, other: &Linear) -> Option<Linear> {
        match self.as_constant() {
            Some(factor) => Some(other.times(factor)),
            None => Some(self.times(other.as_constant()?)),
        }
    }

    /// The non-zero `a` for which `self` is `a × other`. The first coefficients show what it would have to be.
    fn ratio(&self, other: &Linear) -> Option<i64> {
        let first = |linear: &Linear| linear.terms.values().next().copied().unwrap_or(linear.constant);
        let a = first(self).checked_div(first(other))?;
        (a != 0 && *self == other.times(a)).then_some(a)
    }
}
