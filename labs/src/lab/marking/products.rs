//! Additions that may be a multiplication in disguise, as `i + i` is.
//!
//! A real reduction only adds a fixed step to a variable. An addition that brings an induction variable together with
//! another changing value builds a multiple of it afresh, unless the original had such an addition too.
//!
//! Only the chains from definitions to uses are consulted, so it does not matter what shape a loop is given.

use std::collections::{BTreeMap, BTreeSet};

use do10_ir::{BinaryOp, Expr, Instr, Operand, StmtId, UnaryOp};
use do10_passes::analysis::chains;

use super::Subject;

/// The additions and subtractions of two changing values, of which at least one is an induction variable.
pub(crate) fn sums_of_counters(s: &Subject) -> Vec<StmtId> {
    let flow = ValueFlow::new(s);
    let unsteady: BTreeSet<StmtId> = s.stmts().filter(|&id| flow.is_unsteady(id)).collect();
    let mut sums = Vec::new();
    for id in s.stmts() {
        if let Instr::Assign { value: Expr::Binary(BinaryOp::Add | BinaryOp::Sub, a, b), .. } = *s.instr(id)
            && flow.changes(id, a)
            && flow.changes(id, b)
            && [a, b].into_iter().any(|operand| flow.behind(id, Some(operand)).is_disjoint(&unsteady))
        {
            sums.push(id);
        }
    }
    sums
}

struct ValueFlow<'s> {
    subject: &'s Subject,
    /// For each statement, the variables that it reads, each with the definitions that reach it.
    reads: BTreeMap<StmtId, Vec<(Operand, Vec<StmtId>)>>,
    /// The statements that feed themselves round a loop, as `i = i + 1` does.
    circular: BTreeSet<StmtId>,
}

impl<'s> ValueFlow<'s> {
    fn new(subject: &'s Subject) -> ValueFlow<'s> {
        let (routine, facts) = (subject.routine(), subject.facts());
        let mut flow = ValueFlow { subject, reads: BTreeMap::new(), circular: BTreeSet::new() };
        for chain in chains(routine, facts) {
            if let Some(var) = facts.aliases(routine).variable(chain.place) {
                flow.reads.entry(chain.user).or_default().push((var.into(), chain.definitions));
            }
        }
        flow.circular = subject.stmts().filter(|&id| flow.behind(id, None).contains(&id)).collect();
        flow
    }

    /// Every statement that helps to make one operand of a statement, or else any of them.
    fn behind(&self, id: StmtId, operand: Option<Operand>) -> BTreeSet<StmtId> {
        let (mut found, mut open) = (BTreeSet::new(), vec![(id, operand)]);
        while let Some((user, wanted)) = open.pop() {
            let reads = self.reads.get(&user).into_iter().flatten();
            for (_, definitions) in reads.filter(|(read, _)| wanted.is_none_or(|wanted| wanted == *read)) {
                open.extend(definitions.iter().filter(|&&from| found.insert(from)).map(|&from| (from, None)));
            }
        }
        found
    }

    /// Whether an operand differs from one trip to the next.
    fn changes(&self, id: StmtId, operand: Operand) -> bool {
        !self.behind(id, Some(operand)).is_disjoint(&self.circular)
    }

    /// Whether the statement's value would change by uneven amounts, even if its operands did not.
    fn is_unsteady(&self, id: StmtId) -> bool {
        let both_change = |a, b| self.changes(id, a) && self.changes(id, b);
        match *self.subject.instr(id) {
            Instr::Phi(_) | Instr::Assign { value: Expr::Copy(_) | Expr::Unary(UnaryOp::Neg, _), .. } => false,
            // A running total, such as `s = s + i`.
            Instr::Assign { value: Expr::Binary(BinaryOp::Add | BinaryOp::Sub, a, b), .. } => {
                self.circular.contains(&id) && both_change(a, b)
            }
            Instr::Assign { value: Expr::Binary(BinaryOp::Mul | BinaryOp::Shl, a, b), .. } => {
                self.circular.contains(&id) || both_change(a, b)
            }
            _ => !self.behind(id, None).is_disjoint(&self.circular),
        }
    }
}
