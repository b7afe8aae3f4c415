//! What a caller must know of a routine, and the parameters that the routine gets in the IR.
//!
//! After the arguments that the source names come hidden ones: a text's length, the extents of an array of assumed
//! shape, the bounds of an allocatable one, and whether an optional argument is there.

use do10_ir::{Routine, RoutineId, RoutineKind, Span, Type, VarId, is_rare_function};
use rustc_hash::FxHashSet;
use smol_str::{SmolStr, format_smolstr};

use super::scope::Meaning;
use super::units::Unit;
use super::{Checker, File};
use crate::Diagnostic;
use crate::fortran::syntax::{Intent, UnitKind};

pub(crate) struct Signature {
    pub name: SmolStr,
    /// An interface has none until it is called.
    pub id: Option<RoutineId>,
    pub kind: UnitKind,
    /// Its name in its header or, if the file does not define it, in its first call.
    pub span: Span,
    /// `None` if the file does not describe it.
    pub params: Option<Vec<Param>>,
    pub returns: Option<Type>,
    /// How many dimensions its result has, with one for the letters of text. Such a result comes back on the heap.
    pub result_dimensions: usize,
    pub is_elemental: bool,
}

#[derive(Clone)]
pub(crate) struct Param {
    pub name: SmolStr,
    pub span: Span,
    pub ty: Type,
    pub rank: usize,
    pub passing: Passing,
    pub is_read_only: bool,
    pub is_optional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passing {
    Address,
    Copy,
    AssumedShape,
    Allocatable,
    Procedure,
}

impl Signature {
    pub(crate) fn undescribed(name: SmolStr, kind: UnitKind, span: Span) -> Signature {
        Signature { name, id: None, kind, span, params: None, returns: None, result_dimensions: 0, is_elemental: false }
    }
}

impl File {
    /// Gives each unit a signature of its own index, and its place in the program.
    pub(crate) fn enrol(&mut self, units: &[Unit]) {
        self.routine_names = units.iter().filter(|unit| unit.host.is_none()).map(Unit::name).collect::<FxHashSet<_>>();
        for (index, unit) in units.iter().enumerate() {
            let (name, span) = (unit.name(), unit.name_span());
            let id = unit.has_code().then(|| match unit.host {
                None => self.program.routines.push(Routine::new(name.clone(), unit.routine_kind())),
                Some(_) => self.add_routine(&name, RoutineKind::Subprogram),
            });
            self.signatures.push(Signature { id, ..Signature::undescribed(name.clone(), unit.kind(), span) });
            if unit.host.is_none()
                && unit.kind() != UnitKind::BlockData
                && let Some(first) = self.globals.insert(name.clone(), index)
            {
                let error = Diagnostic::error(span, format!("two routines are called `{name}`"));
                self.report(error.also(self.signatures[first].span, "this is the first"));
            }
        }
    }

    /// Routines in different hosts may share a name, which in the IR they cannot.
    pub(crate) fn add_routine(&mut self, name: &SmolStr, kind: RoutineKind) -> RoutineId {
        let mut unique = name.clone();
        // In a listing, a call of such a name is the operator.
        let is_operator = |name: &str| kind == RoutineKind::Subprogram && is_rare_function(name);
        while is_operator(&unique) || !self.routine_names.insert(unique.clone()) {
            unique = format_smolstr!("{unique}_{}", self.program.routines.len());
        }
        self.program.routines.push(Routine::new(unique, kind))
    }
}

impl Checker<'_, '_> {
    /// Tells the routine's callers about it.
    pub(crate) fn publish(&mut self) {
        let unit = self.scope.unit;
        for (name, _) in &self.scope.commons {
            self.file.declare_common(&name.text);
        }
        if let Some(statement) = self.scope.executable.first().filter(|_| !unit.has_code()) {
            let what = if unit.is_interface { "an interface" } else { unit.kind().keyword() };
            self.file.report(Diagnostic::error(statement.span, format!("{what} holds only declarations and DATA")));
        }
        let (mut params, mut hidden) = (Vec::new(), Vec::new());
        for name in unit.params() {
            let var = self.scope.routine.lookup(&name.text);
            self.scope.routine.params.extend(var);
            let symbol = self.scope.find(&name.text).expect("an argument has a symbol");
            let passing = match symbol.meaning {
                Meaning::Dummy(..) => Passing::Procedure,
                _ if symbol.allocated.is_some() => Passing::Allocatable,
                _ if symbol.has_assumed_shape => Passing::AssumedShape,
                _ if symbol.is_copied => Passing::Copy,
                _ => Passing::Address,
            };
            hidden.extend(symbol.hidden.iter().chain(&symbol.present));
            params.push(Param {
                name: name.text.clone(),
                span: name.span,
                ty: var.map_or(Type::Real, |var| self.scope.routine[var].ty),
                rank: symbol.dimensions.map_or(0, <[_]>::len),
                passing,
                is_read_only: symbol.intent == Some(Intent::In),
                is_optional: symbol.present.is_some(),
            });
        }
        self.scope.routine.params.extend::<Vec<VarId>>(hidden);

        let signature = &mut self.file.signatures[self.outer.len()];
        if let Some(result) = self.scope.result {
            signature.returns = Some(self.scope.routine[result].ty);
            signature.result_dimensions = self.scope.dimensions(result).len();
            if signature.result_dimensions == 0 {
                self.scope.routine.returns = signature.returns;
            } else {
                let descriptor = self.scope.symbol_of(result).hidden.clone();
                self.scope.routine.params.extend([result].into_iter().chain(descriptor));
            }
        }
        signature.params = Some(params);
        signature.is_elemental = unit.header.as_ref().is_some_and(|header| header.elemental);
    }
}
