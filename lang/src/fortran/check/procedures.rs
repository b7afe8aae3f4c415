//! Routines as arguments. What is passed is a number, and a call of it chooses among the routines that can get there.
//!
//! Finding those is a small flow problem: a routine flows to each argument that it is passed for, and on from there.

use std::collections::BTreeSet;

use do10_ir::{Expr, Instr, RoutineId, RoutineKind, Span, Storage, Type, VarId, Variable};
use itertools::Either;
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use super::arguments::{Actual, What};
use super::build::int;
use super::scope::{Meaning, Scope};
use super::signatures::Signature;
use super::{Checker, File, intrinsics};
use crate::Diagnostic;
use crate::fortran::syntax::{Name, UnitKind};
use crate::fortran::typed::{self, Argument, Callee};
use crate::fortran::{Result, outside};

/// The index of a routine's signature, and the position of one of its arguments.
type Dummy = (usize, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// The index of its signature.
    Routine(usize),
    Dummy(Dummy),
}

#[derive(Default)]
pub(crate) struct Flows {
    passes: Vec<Pass>,
    sites: Vec<Site>,
    /// Where each argument is first given something that is no routine.
    data: FxHashMap<Dummy, Span>,
}

/// A call of `callee` has `passed` at this position.
struct Pass {
    passed: Source,
    callee: Source,
    position: usize,
    span: Span,
}

/// A call of an argument.
struct Site {
    name: Name,
    dummy: Dummy,
    types: Vec<Type>,
    returns: Option<Type>,
}

impl Checker<'_, '_> {
    /// An argument has turned out to be a routine.
    pub(crate) fn make_procedure(&mut self, name: &Name, interface: Option<usize>) -> Meaning {
        let tag = match self.scope.meaning(&name.text) {
            Meaning::Variable(var) => var,
            _ => self.hidden(name.text.clone(), Type::Integer, Storage::Reference),
        };
        self.scope.routine.var_mut(tag).ty = Type::Integer;
        self.scope.symbol(name).meaning = Meaning::Dummy(tag, interface);
        Meaning::Dummy(tag, interface)
    }

    pub(crate) fn dummy_of(&self, tag: VarId) -> Dummy {
        let (owner, tag) = self.scope.symbol_of(tag).origin.unwrap_or((self.outer.len(), tag));
        let scope: &Scope = self.outer.get(owner).unwrap_or(self.scope);
        (owner, scope.routine.params.iter().position(|&param| param == tag).unwrap_or_default())
    }

    pub(crate) fn procedure_argument(&mut self, name: &Name, meaning: Meaning) -> Result<What> {
        let index = match meaning {
            Meaning::Dummy(tag, _) => return Ok(What::Procedure(Source::Dummy(self.dummy_of(tag)), self.current(tag))),
            Meaning::Procedure(index) => self.file.definition(index),
            Meaning::Routine if let Some(index) = self.file.global(&name.text) => index,
            Meaning::Routine => {
                let is_typed = self.scope.symbol(name).ty.is_some();
                self.external(name, if is_typed { UnitKind::Function } else { UnitKind::Subroutine })?
            }
            Meaning::Intrinsic if let Some(index) = self.file.wrapper(name) => index,
            _ => {
                return Err(outside(name.span, &format!("arguments such as `{name}`, which is intrinsic or generic,"))
                    .help("call it from a function of your own, and pass that"));
            }
        };
        Ok(What::Procedure(Source::Routine(index), int(typed::tag(self.routine_of(index)))))
    }

    pub(crate) fn note_arguments(&mut self, callee: Source, given: &[Option<Actual>]) {
        for (position, actual) in given.iter().enumerate() {
            match (actual, callee) {
                (&Some(Actual { what: What::Procedure(passed, _), span, .. }), _) => {
                    self.file.flows.passes.push(Pass { passed, callee, position, span });
                }
                (Some(actual), Source::Routine(index)) => {
                    _ = self.file.flows.data.entry((index, position)).or_insert(actual.span)
                }
                _ => {}
            }
        }
    }

    pub(crate) fn call_of_dummy(
        &mut self,
        name: &Name,
        dummy: Dummy,
        args: &[Argument],
        returns: Option<Type>,
    ) -> Callee {
        let Meaning::Dummy(tag, _) = self.scope.meaning(&name.text) else { unreachable!("it is an argument") };
        let types = args.iter().map(|arg| match arg {
            Argument::Designator(place) => self.scope.routine[place.var].ty,
            Argument::Pointer(var) => self.scope.routine[*var].ty.address(),
            Argument::Value(value) => value.ty,
        });
        self.file.flows.sites.push(Site { name: name.clone(), dummy, types: types.collect(), returns });
        Callee::Dummy { tag, site: self.file.flows.sites.len() - 1 }
    }
}

impl File {
    /// The signature of a function that only applies an intrinsic to its arguments.
    fn wrapper(&mut self, name: &Name) -> Option<usize> {
        let (ty, op) = intrinsics::as_operator(&name.text)?;
        let own = format_smolstr!("{name}_");
        if let Some(&index) = self.wrappers.get(&own) {
            return Some(index);
        }
        let id = self.add_routine(&own, RoutineKind::Subprogram);
        let routine = &mut self.program.routines[id];
        let mut param = |name: &str| {
            let var = routine.declare(Variable { storage: Storage::Reference, ..Variable::scalar(name, ty) });
            routine.params.push(var);
            var.into()
        };
        let value = match op {
            Either::Left(op) => Expr::Unary(op, param("x")),
            Either::Right(op) => Expr::Binary(op, param("x"), param("y")),
        };
        let result = routine.declare(routine.next_temporary(ty));
        routine.push(Instr::assign(result, value), name.span);
        routine.push(Instr::Return(Some(result.into())), name.span);
        routine.returns = Some(ty);
        let signature = Signature::undescribed(name.text.clone(), UnitKind::Function, name.span);
        self.signatures.push(Signature { id: Some(id), returns: Some(ty), ..signature });
        self.wrappers.insert(own, self.signatures.len() - 1);
        Some(self.signatures.len() - 1)
    }

    /// For each call of an argument, the routines that it may be.
    pub(crate) fn candidates(&mut self, scopes: &[Scope]) -> Vec<Vec<RoutineId>> {
        let flows = std::mem::take(&mut self.flows);
        let reaching = flows.solve();
        for pass in &flows.passes {
            if let Some(error) = pass.mistake(scopes) {
                self.report(error);
            }
        }
        flows.sites.iter().map(|site| self.callees(site, &flows, &reaching, scopes)).collect()
    }

    fn callees(&mut self, site: &Site, flows: &Flows, reaching: &Reaching, scopes: &[Scope]) -> Vec<RoutineId> {
        let name = &site.name;
        if let Some(&span) = flows.data.get(&site.dummy) {
            let error = Diagnostic::error(span, format!("`{name}` is called as a routine, but this is not one"));
            self.report(error.also(name.span, "the call").help(format!(
                "if this is a routine, declare it EXTERNAL; if `{name}` is an array, declare it as in `dimension \
                 {name}(*)`"
            )));
        }
        let reached = reaching.get(&site.dummy).into_iter().flatten().copied();
        let suits = |&index: &usize| {
            let routine = match (scopes.get(index), self.signatures[index].id) {
                (Some(scope), _) if scope.unit.has_code() => &scope.routine,
                (None, Some(id)) if self.program[id].kind == RoutineKind::Subprogram => &self.program[id],
                _ => return true,
            };
            let wanted = routine.params.iter().map(|&param| routine[param].ty.widened());
            routine.returns == site.returns && wanted.eq(site.types.iter().map(|ty| ty.widened()))
        };
        let suited: Vec<RoutineId> =
            reached.clone().filter(suits).filter_map(|index| self.signatures[index].id).collect();
        if !suited.is_empty() {
            return suited;
        }
        if let Some(index) = reached.min() {
            let Signature { name: passed, span, .. } = &self.signatures[index];
            let error = Diagnostic::error(
                name.span,
                format!("this call does not suit `{passed}`, which is passed for `{name}`"),
            );
            self.report(error.also(*span, "its arguments or its result have other types"));
        }
        // Only a caller in another file can say what it is.
        let id = self.add_routine(&name.text, RoutineKind::External);
        self.program.routines[id].returns = site.returns;
        vec![id]
    }
}

type Reaching = FxHashMap<Dummy, BTreeSet<usize>>;

impl Flows {
    fn solve(&self) -> Reaching {
        let mut reaching = Reaching::default();
        let routines = |source, reaching: &Reaching| match source {
            Source::Routine(index) => BTreeSet::from([index]),
            Source::Dummy(dummy) => reaching.get(&dummy).cloned().unwrap_or_default(),
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            // Callers may stand above their callees or below them, so a round goes both ways.
            for pass in self.passes.iter().chain(self.passes.iter().rev()) {
                let passed = routines(pass.passed, &reaching);
                for callee in routines(pass.callee, &reaching) {
                    let known = reaching.entry((callee, pass.position)).or_default();
                    for &routine in &passed {
                        changed |= known.insert(routine);
                    }
                }
            }
        }
        reaching
    }
}

impl Pass {
    fn mistake(&self, scopes: &[Scope]) -> Option<Diagnostic> {
        if let Source::Routine(index) = self.passed
            && scopes.get(index).is_some_and(|scope| scope.is_internal)
        {
            let refusal =
                outside(self.span, "arguments that are internal routines of a host whose variables they may use");
            return Some(refusal.help("put the routine, and those variables, in a module"));
        }
        let Source::Routine(index) = self.callee else { return None };
        let callee = scopes.get(index).filter(|scope| scope.unit.has_code())?;
        let param = &callee.unit.params()[self.position];
        (!matches!(callee.meaning(&param.text), Meaning::Dummy(..))).then(|| {
            Diagnostic::error(
                self.span,
                format!("this is a routine, but `{}` takes a value for `{param}`", callee.unit.name()),
            )
            .also(param.span, "if this is a routine too, declare it EXTERNAL")
        })
    }
}
