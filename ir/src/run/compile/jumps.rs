//! Compiles jumps, and the phis that they set off.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Compiler;
use super::operations::mirrored_if_greater;
use crate::run::Watch;
use crate::run::code::{self, Jump, Op};
use crate::{BinaryOp, BlockId, Branch, EntityRef, Instr, Label, Phi, StmtId, Switch, Test, Type, Way};

const UNRESOLVED: Jump = Jump { to: 0, correction: 0 };

impl Compiler<'_, '_> {
    pub(super) fn goto(&mut self, target: BlockId, id: StmtId) {
        if target.index() == self.cfg.block_of(id).index() + 1 {
            self.phis(target, Way::Jump(id));
        } else {
            self.repeat_test(target, id);
            self.jump(Op::Goto(UNRESOLVED), target, id);
        }
    }

    /// Going back to a block that only tests, makes that test here, which saves a jump on every trip but the last.
    fn repeat_test(&mut self, header: BlockId, id: StmtId) {
        let start = self.starts[header] as usize;
        if header < self.cfg.block_of(id)
            && self.cfg.phis(self.routine, header).next().is_none()
            && let Some(mut stay) = self.code.ops.get(start).and_then(|test| test.negated())
            && self.code.origins[start].stmt == self.cfg.last(header)
        {
            let correction =
                self.origin.counted as i32 - self.counted_above(self.cfg.position(self.cfg.stmts(header)[0])) as i32;
            *stay.jump_mut().expect("it is a jump") = Jump { to: start as u32 + 1, correction };
            self.emit(stay);
        }
    }

    pub(super) fn branch(&mut self, branch: Branch, id: StmtId) {
        let (mut when, mut target) = (branch.when, self.cfg.block_at(branch.target));
        let mut otherwise = branch.otherwise.map(|label| self.cfg.block_at(label));
        // Falling into the next block is free.
        if let Some(other) = otherwise.filter(|_| target.index() == self.cfg.block_of(id).index() + 1) {
            (when, target, otherwise) = (!when, other, Some(target));
        }
        let on_truth = |truth| if when { Op::If(truth, UNRESOLVED) } else { Op::Unless(truth, UNRESOLVED) };
        let op = match branch.test {
            Test::Open if self.code.mode.stand_ins => {
                let truth = self.scratch();
                self.emit(Op::Input(crate::Wanted::Value, Type::Logical, truth, truth));
                on_truth(truth)
            }
            Test::Open => return self.emit(Op::Unrunnable),
            Test::Truth(operand) => on_truth(self.read(operand)),
            Test::Compare(op, a, b) if a.ty(self.routine).is_integer() => {
                let (a, b) = (self.read(a), self.read(b));
                self.watch_comparison(Type::Integer8, a, b);
                let op = op.opposite(Type::Integer8).filter(|_| !when).unwrap_or(op);
                match mirrored_if_greater(op, a, b) {
                    (BinaryOp::Eq, a, b) => Op::IfEq(a, b, UNRESOLVED),
                    (BinaryOp::Ne, a, b) => Op::IfNe(a, b, UNRESOLVED),
                    (BinaryOp::Lt, a, b) => Op::IfLt(a, b, UNRESOLVED),
                    (_, a, b) => Op::IfLe(a, b, UNRESOLVED),
                }
            }
            Test::Compare(op, a, b) => {
                let truth = self.scratch();
                self.binary(op, truth, a, b, false);
                on_truth(truth)
            }
        };
        self.jump(op, target, id);
        if let Some(otherwise) = otherwise {
            self.goto(otherwise, id);
        }
    }

    /// It is run as a row of `if ?` would be.
    pub(super) fn choice(&mut self, targets: &[Label], id: StmtId) {
        let (&last, others) = targets.split_last().expect("a choice has targets");
        if !self.code.mode.stand_ins {
            return self.emit(Op::Unrunnable);
        }
        let truth = self.scratch();
        for &target in others {
            self.emit(Op::Input(crate::Wanted::Value, Type::Logical, truth, truth));
            self.jump(Op::If(truth, UNRESOLVED), self.cfg.block_at(target), id);
        }
        self.goto(self.cfg.block_at(last), id);
    }

    pub(super) fn switch(&mut self, switch: &Switch, id: StmtId) {
        let value = self.read(switch.value);
        if self.code.mode.watch > Watch::Nothing {
            for limit in switch.cases.iter().flat_map(|case| [case.low, case.high]).dedup() {
                let limit = self.constant(limit as u64);
                self.watch_comparison(Type::Integer8, value, limit);
            }
        }
        self.emit(Op::Switch(value, self.code.switches.len() as u32));
        let cases = switch.cases.iter().zip(0..).map(|(case, n)| (case.low, case.high, n));
        let cases = cases.filter(|(low, high, _)| low <= high).sorted().collect();
        self.code.switches.push(code::Switch { cases, default: switch.cases.len() as u32 });
        for label in switch.cases.iter().map(|case| case.target).chain([switch.default]) {
            self.jump(Op::Goto(UNRESOLVED), self.cfg.block_at(label), id);
        }
    }

    fn jump(&mut self, op: Op, target: BlockId, id: StmtId) {
        self.pending.push((self.code.ops.len(), target, Way::Jump(id)));
        self.emit(op);
    }

    /// A jump to a block with phis goes by way of their copies, which are put after the routine's end.
    pub(super) fn resolve_jumps(&mut self) {
        for (op, target, way) in std::mem::take(&mut self.pending) {
            let leader = self.cfg.stmts(target).first();
            let above = self.counted_above(leader.map_or(self.cfg.listing().len(), |&id| self.cfg.position(id)));
            let correction = self.code.origins[op].counted as i32 - above as i32;
            let mut to = self.starts[target];
            if leader.is_some_and(|&id| self.routine[id].instr.is_phi()) {
                let onward = Op::Goto(Jump { to, correction: 0 });
                to = self.code.ops.len() as u32;
                self.phis(target, way);
                self.emit(onward);
            }
            *self.code.ops[op].jump_mut().expect("only jumps are pending") = Jump { to, correction };
        }
    }

    /// Gives a block's phis their values for one way in. Each reads the variables as they were before any assigned.
    pub(super) fn phis(&mut self, block: BlockId, way: Way) {
        let (cfg, instrs) = (self.cfg, self.instrs);
        let phis = cfg.stmts(block).iter().map_while(|&id| match &*instrs[cfg.position(id)] {
            Instr::Phi(phi @ Phi { dest, .. }) => Some((id, *dest, phi.arg(way)?)),
            _ => None,
        });
        let mut assigned = FxHashSet::default();
        let mut moves = Vec::new();
        self.scratch_used = 0;
        for (id, dest, arg) in phis {
            self.begin(id);
            let mut from = self.read(arg);
            if arg.var().is_some_and(|var| assigned.contains(&var)) {
                let saved = self.scratch();
                self.emit(Op::Copy(saved, from));
                from = saved;
            }
            assigned.insert(dest);
            moves.push((id, dest, from, self.is_narrow(arg)));
        }
        for (id, dest, from, fits) in moves {
            self.begin(id);
            self.write(dest, from, fits);
        }
    }
}
