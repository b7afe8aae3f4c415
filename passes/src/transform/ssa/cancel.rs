//! Cancelling integer terms (Muchnick, section 12.3.1).
//!
//! `simplify` sees one operator at a time. This pass writes a sum, a difference or a test for equality out with the sums
//! that its operands came from, and keeps the result if it needs no more than one operator.
//!
//! Integer arithmetic is done in 64 bits and wraps, so the value is exactly the same. Only an overflow on the way to it
//! can be lost. That would not be so of `<`, nor of reals.
//!
//! ```text
//! u = p + q           u = p + q
//! w = u - p     =>    w = q
//! d = a - b           d = a - b
//! z = d == 0          z = a == b
//! ```

mod sum;

use std::cell::LazyCell;

use do10_ir::{BinaryOp, Branch, Editor, Expr, Instr, Operand, Routine, StmtId, Test, Type, VarId, because};
use smallvec::{SmallVec, smallvec};

use crate::analysis::{Aliases, Def, Hssa, count_readers};
use crate::pass::{Context, Needs, Pass};
use sum::Sum;

pub(crate) const PASS: Pass = Pass {
    name: "cancel",
    title: "Cancelling terms",
    idea: "An integer that one statement adds and a later one takes away need not be added at all.",
    needs: Needs::Ssa,
    keeps_ssa: true,
    run,
    ..Pass::PLAIN
};

/// A simpler expression for a statement, and the statements that were written out to find it.
struct Finding {
    simpler: Expr,
    sources: Vec<StmtId>,
}

/// An operand as a sum: of itself alone, or of what `source` made it from.
struct Side {
    sum: Sum,
    source: Option<StmtId>,
}

struct Search<'a> {
    routine: &'a Routine,
    aliases: &'a Aliases,
    hssa: &'a Hssa,
    /// Whether a variable keeps one value wherever its definition dominates.
    is_single: &'a dyn Fn(VarId) -> bool,
    /// How many times each variable is read.
    readers: &'a dyn Fn(VarId) -> u32,
}

fn run(edit: &mut Editor, cx: &Context) {
    for (id, value, Finding { simpler, sources }) in find(edit, cx) {
        let instr = match edit[id].instr {
            Instr::Assign { dest, .. } => Instr::assign(dest, simpler),
            Instr::Branch(branch) => Instr::Branch(Branch { test: as_test(simpler), ..branch }),
            _ => unreachable!("only assignments and branches have findings"),
        };
        let reason = because!(
            "cancel",
            "{value} comes to {simpler}, given the arithmetic at {sources}",
            sources,
            value,
            simpler
        );
        edit.step(reason).replace(id, instr);
        // A longer chain goes a link at a time.
        cx.again();
    }
}

fn find(routine: &Routine, cx: &Context) -> Vec<(StmtId, Expr, Finding)> {
    let (aliases, hssa) = (cx.aliases(routine), cx.hssa(routine));
    // Most routines have nothing to cancel, and then these two are never worked out.
    let single = LazyCell::new(|| hssa.single_values(routine, aliases));
    let readers = LazyCell::new(|| count_readers(routine));
    let search = Search { routine, aliases, hssa, is_single: &|var| single(var), readers: &|var| readers[var] };

    let mut found = Vec::new();
    for id in cx.cfg(routine).reachable_stmts() {
        let instr = &routine[id].instr;
        if let Some(value) = instr.value().or_else(|| instr.tested())
            && let Some(finding) = search.simplify(id, value)
        {
            found.push((id, value, finding));
        }
    }
    found
}

impl Search<'_> {
    fn simplify(&self, id: StmtId, value: Expr) -> Option<Finding> {
        let Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Eq | BinaryOp::Ne), a, b) = value else {
            return None;
        };
        // Addresses may be added to, but their order is no matter of arithmetic.
        let ty = a.ty(self.routine);
        if !ty.is_integer() && (op.is_comparison() || !ty.is_address()) {
            return None;
        }
        if self.source(id, a).is_none() && self.source(id, b).is_none() {
            return None;
        }
        for left in &self.sides(id, a) {
            for right in &self.sides(id, b) {
                // Two sides are equal if their difference is zero.
                let total = left.sum.combined(op == BinaryOp::Add, &right.sum);
                let simpler = if op.is_comparison() { total.compared_with_zero(op) } else { total.as_expr() };
                let Some(simpler) = simpler else { continue };
                let sources: Vec<StmtId> = left.source.into_iter().chain(right.source).collect();
                if !sources.is_empty() && self.is_better(value, simpler, &sources) {
                    return Some(Finding { simpler, sources });
                }
            }
        }
        None
    }

    /// The ways to write an operand, the fuller first.
    fn sides(&self, id: StmtId, operand: Operand) -> SmallVec<[Side; 2]> {
        let mut sides = smallvec![Side { sum: self.term(id, operand), source: None }];
        if let Some((source, op, a, b)) = self.source(id, operand) {
            let sum = self.term(source, a).combined(op == BinaryOp::Add, &self.term(source, b));
            sides.insert(0, Side { sum, source: Some(source) });
        }
        sides
    }

    /// The addition or subtraction that gave an operand its value.
    fn source(&self, id: StmtId, operand: Operand) -> Option<(StmtId, BinaryOp, Operand, Operand)> {
        let Def::Stmt(def) = self.hssa.def(self.hssa.read(id, self.aliases.place(operand.var()?))) else { return None };
        match self.routine[def].instr.value()? {
            Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), a, b) => Some((def, op, a, b)),
            _ => None,
        }
    }

    fn term(&self, id: StmtId, operand: Operand) -> Sum {
        Sum::of(operand, operand.var().map(|var| self.hssa.read(id, self.aliases.place(var))))
    }

    /// A copy is always a gain. Another operation is one only if it leaves an earlier statement dead.
    fn is_better(&self, value: Expr, simpler: Expr, sources: &[StmtId]) -> bool {
        let type_of = |expr: Expr| expr.ty(self.routine).map(Type::widened);
        let dies = |&source: &StmtId| self.routine[source].instr.dest().is_some_and(|dest| (self.readers)(dest) == 1);
        // What a source read must not have changed since.
        type_of(simpler) == type_of(value)
            && (simpler.is_copy() || sources.iter().any(dies))
            && simpler.vars().all(self.is_single)
    }
}

fn as_test(expr: Expr) -> Test {
    match expr {
        Expr::Binary(op, a, b) => Test::Compare(op, a, b),
        Expr::Copy(outcome) => Test::Truth(outcome),
        _ => unreachable!("a test comes to a comparison or a constant"),
    }
}
