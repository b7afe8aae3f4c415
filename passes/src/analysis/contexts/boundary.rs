//! What goes into a call and what comes out, in terms of the versions of one routine.
//!
//! A variable that is passed as `&k` goes in as the version that the call may read, and comes out as the call's χ. If
//! two parameters may share storage, each write to one is a χ of the other, so aliasing needs no more care here.

use do10_ir::{Arg, Call, EntityRef, Instr, Operand, Routine, StmtId, Storage, VarId, Variable};

use super::CallContext;
use crate::analysis::{Constants, Def, Facts, Given, Lattice, Version};

/// Whether it could hold a constant.
pub(super) fn is_tracked(param: &Variable) -> bool {
    param.is_scalar() && !param.ty.is_address()
}

/// A routine, with its analyses.
#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub(super) routine: &'a Routine,
    pub(super) facts: Facts<'a>,
}

impl<'a> Body<'a> {
    /// Each call that some path reaches.
    pub(super) fn calls(self) -> Vec<(StmtId, &'a Call)> {
        let mut calls = Vec::new();
        for id in self.facts.cfg(self.routine).reachable_stmts() {
            if let Instr::Call(call) = &self.routine[id].instr {
                calls.push((id, &**call));
            }
        }
        calls
    }

    /// The parameters start with these values.
    pub(super) fn on_entry(self, entry: &[Lattice]) -> Given {
        let aliases = self.facts.aliases(self.routine);
        let named = self.routine.params.iter().zip(entry).filter(|&(&param, _)| !aliases.is_pooled(param));
        named.map(|(&param, &value)| (Version::new(aliases.place(param).index()), value)).collect()
    }

    /// What a call's parameters start with.
    pub(super) fn arguments(self, constants: &Constants, id: StmtId, call: &Call, callee: &Routine) -> Vec<Lattice> {
        let params = callee.params.iter().map(|&param| &callee[param]);
        call.args.iter().zip(params).map(|(arg, param)| self.argument(constants, id, arg, param)).collect()
    }

    fn argument(self, constants: &Constants, id: StmtId, arg: &Arg, param: &Variable) -> Lattice {
        if let Some(var) = self.bound_to(arg, param) {
            return self.before(constants, id, var);
        }
        // A fresh cell has the argument's type, and a parameter of another would read it as something else.
        let is_overlaid = param.storage == Storage::Reference && arg.ty != param.ty;
        if !is_tracked(param) || is_overlaid {
            return Lattice::Bottom;
        }
        self.operand(constants, id, arg.value).stored_as(arg.ty).stored_as(param.ty)
    }

    /// The caller's variable that a parameter is another name for.
    fn bound_to(self, arg: &Arg, param: &Variable) -> Option<VarId> {
        let Operand::Addr(var) = arg.value else { return None };
        let is_alike = self.routine[var].is_scalar() && self.routine[var].ty == param.ty;
        (param.storage == Storage::Reference && is_tracked(param) && is_alike).then_some(var)
    }

    /// Adds what a call gives back: its result, and the variables that it was passed by reference.
    pub(super) fn on_return(self, given: &mut Given, id: StmtId, call: &Call, callee: &Routine, outputs: &Outputs) {
        let (aliases, hssa) = (self.facts.aliases(self.routine), self.facts.hssa(self.routine));
        if let Some((dest, result)) = call.dest.zip(outputs.result)
            && !aliases.is_pooled(dest)
        {
            given.insert(hssa.defined_by(id), result.stored_as(self.routine[dest].ty));
        }
        for (nth, arg) in call.args.iter().enumerate() {
            let Some((var, value)) = self.bound_to(arg, &callee[callee.params[nth]]).zip(outputs.exit[nth]) else {
                continue;
            };
            // The result is stored last, over whatever shares its storage.
            let place = aliases.place(var);
            if !aliases.is_pooled(var) && call.dest.is_none_or(|dest| !aliases.may_alias(aliases.place(dest), place)) {
                let chi = hssa.writes(id).find(|&version| hssa.place(version) == place);
                given.extend(chi.map(|chi| (chi, value)));
            }
        }
    }

    /// What the routine gives back before it has been seen to return.
    pub(super) fn no_outputs(self) -> Outputs {
        let exit = self.routine.params.iter().map(|&param| self.at_exit(param).map(|_| Lattice::Top));
        Outputs { exit: exit.collect(), result: self.routine.returns.map(|_| Lattice::Top) }
    }

    pub(super) fn outputs(self, constants: &Constants) -> Outputs {
        let exit = self.routine.params.iter().map(|&param| self.at_exit(param).map(|merge| constants.of(merge)));
        Outputs { exit: exit.collect(), result: self.routine.returns.map(|ty| self.result(constants).stored_as(ty)) }
    }

    /// The last version of a parameter passed by reference, if the routine may write it.
    fn at_exit(self, param: VarId) -> Option<Version> {
        let (routine, hssa) = (self.routine, self.facts.hssa(self.routine));
        if routine[param].storage != Storage::Reference || !is_tracked(&routine[param]) {
            return None;
        }
        let place = self.facts.aliases(routine).place(param);
        hssa.merges(self.facts.cfg(routine).exit()).iter().copied().find(|&merge| hssa.place(merge) == place)
    }

    /// The meet over the ways out that can run.
    fn result(self, constants: &Constants) -> Lattice {
        let cfg = self.facts.cfg(self.routine);
        let mut result = Lattice::Top;
        for edge in cfg.edges_into(cfg.exit()).filter(|&edge| constants.is_executable(edge)) {
            let last = cfg.last(edge.from).map(|id| (id, &self.routine[id].instr));
            result = result.meet(match last {
                Some((id, &Instr::Return(Some(value)))) => self.operand(constants, id, value),
                Some((_, Instr::Stop)) => Lattice::Top,
                _ => Lattice::Bottom,
            });
        }
        result
    }

    fn operand(self, constants: &Constants, id: StmtId, operand: Operand) -> Lattice {
        operand.var().map_or(Lattice::of_fixed(operand), |var| self.before(constants, id, var))
    }

    /// What a variable holds just before a statement. That is known only if the statement may read or write it.
    fn before(self, constants: &Constants, id: StmtId, var: VarId) -> Lattice {
        let (place, hssa) = (self.facts.aliases(self.routine).place(var), self.facts.hssa(self.routine));
        let overwritten = hssa.writes(id).filter_map(|version| match hssa.def(version) {
            Def::Chi(_, earlier) => Some(earlier),
            _ => None,
        });
        let version = hssa.reads(id).iter().copied().chain(overwritten).find(|&version| hssa.place(version) == place);
        version.map_or(Lattice::Bottom, |version| constants.of(version))
    }
}

/// What a context gives back to its callers.
#[derive(Debug, PartialEq)]
pub(super) struct Outputs {
    pub(super) exit: Vec<Option<Lattice>>,
    pub(super) result: Option<Lattice>,
}

impl Outputs {
    pub(super) fn of(context: &CallContext) -> Outputs {
        Outputs { exit: context.exit.clone(), result: context.result }
    }
}
