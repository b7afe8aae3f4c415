//! Induction variables and their families (Aho, Sethi and Ullman, section 10.7).
//!
//! A *basic* induction variable of a loop changes there only by `i = i ± c`, with `c` invariant. A *derived* one is
//! computed from another by negating it, or by adding, subtracting or multiplying by an invariant, so it is `a * i + b`
//! for some basic `i`, whose family it belongs to. Only integers and addresses count, since reals may not be regrouped,
//! and a basic one must not be in memory.
//!
//! ```text
//! L: t1 = i * 4     t1 is derived: 4 * i
//!    t2 = t1 - 4    t2 is derived: 4 * i - 4
//!    i = i + 1      i is basic
//!    goto L
//! ```

mod search;

use do10_ir::{BinaryOp, Expr, Operand, Routine, StmtId, VarId};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Facts, LoopId};
use search::Search;

#[derive(Clone, Debug)]
pub struct Basic {
    pub var: VarId,
    pub loop_id: LoopId,
    /// In listing order.
    pub increments: Vec<Increment>,
}

#[derive(Clone, Copy, Debug)]
pub struct Increment {
    /// The statement that assigns the variable.
    pub stmt: StmtId,
    /// The one that does the sum: the same, or `t = i + 1` before `i = t`.
    pub sum: StmtId,
    /// `Add` or `Sub`.
    pub op: BinaryOp,
    pub by: Operand,
}

#[derive(Clone, Copy, Debug)]
pub struct Derived {
    pub stmt: StmtId,
    pub dest: VarId,
    pub value: Expr,
    /// The operand of `value` that is an induction variable; any other is invariant.
    pub source: VarId,
    /// The index of the entry that gives `source`, unless that is the basic variable itself.
    pub parent: Option<usize>,
    pub basic: VarId,
    /// The outermost loop in which all this holds.
    pub loop_id: LoopId,
    /// Wherever `dest` is live in the loop it equals its function of the basic variable's current value.
    pub in_step: bool,
}

#[derive(Debug, Default)]
pub struct Induction {
    basics: IndexMap<(LoopId, VarId), Basic, FxBuildHasher>,
    /// Parents before their children.
    pub derived: Vec<Derived>,
    /// The first increment of each variable that was passed over for [`Induction::MOST_INCREMENTS`].
    crowded: IndexMap<(LoopId, VarId), StmtId, FxBuildHasher>,
    /// The statements that were passed over for [`Induction::LONGEST_CHAIN`].
    pub(crate) beyond_chain: Vec<StmtId>,
}

impl Induction {
    pub const VIEW: &str = "induction";

    /// A variable that a loop assigns more often than this is not worth keeping anything in step with.
    pub(crate) const MOST_INCREMENTS: usize = 8;

    /// Setting up a derived variable costs a statement for each link from the basic one, so no more are followed.
    pub(crate) const LONGEST_CHAIN: usize = 8;

    pub fn new(routine: &Routine, facts: Facts) -> Induction {
        let mut induction = Induction::basic_only(routine, facts);
        if !induction.basics.is_empty() {
            Search::new(routine, facts).find_derived(&mut induction);
        }
        induction
    }

    pub(crate) fn basic_only(routine: &Routine, facts: Facts) -> Induction {
        let mut induction = Induction::default();
        if !facts.loops(routine).is_empty() {
            Search::new(routine, facts).find_basics(&mut induction);
        }
        induction
    }

    pub fn basic(&self, loop_id: LoopId, var: VarId) -> Option<&Basic> {
        self.basics.get(&(loop_id, var))
    }

    /// Loop by loop, outer loops first.
    pub fn basics(&self) -> impl Iterator<Item = &Basic> {
        self.basics.values()
    }

    pub(crate) fn basics_of(&self, loop_id: LoopId) -> impl Iterator<Item = &Basic> {
        let start = self.basics.partition_point(|_, basic| basic.loop_id < loop_id);
        self.basics[start..].values().take_while(move |basic| basic.loop_id == loop_id)
    }

    /// The entries that lead from the basic variable to this one, itself last.
    pub fn chain(&self, index: usize) -> Vec<&Derived> {
        let mut chain: Vec<_> = self.links_back(Some(index)).collect();
        chain.reverse();
        chain
    }

    /// The variables that might have been basic but for the limit on increments, each with its first increment.
    pub(crate) fn crowded(&self) -> impl Iterator<Item = (VarId, StmtId)> {
        self.crowded.iter().map(|(&(_, var), &increment)| (var, increment))
    }

    pub(crate) fn is_crowded(&self, loop_id: LoopId, var: VarId) -> bool {
        self.crowded.contains_key(&(loop_id, var))
    }

    /// An entry, its parent, and so on.
    fn links_back(&self, index: Option<usize>) -> impl Iterator<Item = &Derived> {
        std::iter::successors(index, |&link| self.derived[link].parent).map(|link| &self.derived[link])
    }
}

impl Increment {
    /// 1 if it adds its step, and -1 if it subtracts it.
    pub(crate) fn sign(&self) -> i64 {
        if self.op == BinaryOp::Sub { -1 } else { 1 }
    }
}

impl Derived {
    /// What this link multiplies its source by.
    pub fn factor(&self) -> Operand {
        let source = Operand::Var(self.source);
        match self.value {
            Expr::Binary(BinaryOp::Mul, a, b) if a == source => b,
            Expr::Binary(BinaryOp::Mul, a, _) => a,
            Expr::Binary(BinaryOp::Sub, _, b) if b == source => (-1).into(),
            Expr::Unary(..) => (-1).into(),
            _ => 1.into(),
        }
    }

    pub(crate) fn multiplies(&self) -> bool {
        matches!(self.value, Expr::Binary(BinaryOp::Mul, ..))
    }
}
