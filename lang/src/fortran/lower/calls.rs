//! Calls. A call of an argument becomes a choice among the routines that may have been passed for it.

use do10_ir::{Arg, Case, Instr, Operand, Position, RoutineId, Switch, Type, VarId};

use super::Lowering;
use crate::fortran::typed::{self, Argument, Call, Callee};

impl Lowering<'_> {
    pub(crate) fn call(&mut self, call: &Call, returns: Option<Type>) -> Option<Operand> {
        let args: Vec<Arg> = call.args.iter().map(|arg| self.argument(arg)).collect();
        let dest = returns.map(|ty| self.temporary(ty));
        match call.callee {
            Callee::Routine(callee) => self.call_routine(dest, callee, args),
            Callee::Dummy { tag, site } => self.call_one_of(dest, tag, &self.candidates[site], args),
        }
        dest.map(Operand::Var)
    }

    fn argument(&mut self, arg: &Argument) -> Arg {
        match arg {
            Argument::Designator(place) => {
                Arg { value: self.address(place), ty: self.declared(place.var).ty.address() }
            }
            Argument::Pointer(var) => self.by_reference(*var),
            Argument::Value(value) => Arg { value: self.value(value), ty: value.ty },
        }
    }

    fn by_reference(&self, var: VarId) -> Arg {
        Arg { value: Operand::Addr(var), ty: self.routine[var].ty.address() }
    }

    fn call_routine(&mut self, dest: Option<VarId>, callee: RoutineId, mut args: Vec<Arg>) {
        if self.body.internals.contains(&callee) {
            args.extend(self.body.captured.iter().map(|&var| self.by_reference(var)));
        }
        self.emit(Instr::Call(do10_ir::Call { dest, callee, args }.into()));
    }

    /// The last needs no test.
    fn call_one_of(&mut self, dest: Option<VarId>, tag: VarId, candidates: &[RoutineId], args: Vec<Arg>) {
        let (&last, others) = candidates.split_last().expect("there is a candidate, if only one from outside");
        let (default, end) = (self.routine.new_label(), self.routine.new_label());
        let mut cases = Vec::new();
        for &callee in others {
            cases.push(Case { low: typed::tag(callee), high: typed::tag(callee), target: self.routine.new_label() });
        }
        if !cases.is_empty() {
            self.emit(Instr::Switch(Switch { value: tag.into(), cases: cases.clone(), default }.into()));
        }
        for (case, &callee) in cases.iter().zip(others) {
            self.land(case.target);
            self.call_candidate(dest, tag, callee, args.clone());
            self.go_to(end);
        }
        self.land(default);
        self.call_candidate(dest, tag, last, args);
        self.land(end);
    }

    /// The routine remembers which argument the source called, for the call graph to show.
    fn call_candidate(&mut self, dest: Option<VarId>, tag: VarId, callee: RoutineId, args: Vec<Arg>) {
        self.call_routine(dest, callee, args);
        let call = self.routine.above(Position::End).next().expect("the call has just been added");
        self.routine.calls_of_arguments.push((call, tag));
    }
}
