//! Statements to typed trees: splits a file into routines, gives each name its meaning, and checks types.
//!
//! Every routine's declarations are read before any routine's body, so a call can be checked against its callee.

mod actions;
mod blocks;
mod calls;
mod data;
mod declarations;
mod expr;
mod intrinsics;
mod nest;
mod operators;
mod scope;
mod shapes;
mod statement_functions;
mod storage;
mod transfers;
mod units;

use do10_ir::{AreaId, Program, Routine, RoutineId, RoutineKind, Span, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::Result;
use super::syntax::{Statement, UnitKind};
use super::typed::Body;
use crate::{Diagnostic, Options, Severity, limits};
use scope::Scope;

/// A program whose routines have their variables but no statements yet, and the bodies to lower into them.
pub struct Checked {
    pub program: Program,
    pub bodies: Vec<Body>,
    pub warnings: Vec<Diagnostic>,
}

/// What the routines of a file share.
#[derive(Default)]
struct File {
    program: Program,
    signatures: FxHashMap<SmolStr, Signature>,
    commons: FxHashMap<SmolStr, AreaId>,
    area_names: FxHashSet<SmolStr>,
    called: FxHashSet<RoutineId>,
    /// Whether it has a main program or a fragment.
    can_run: bool,
    /// Whether declarations are still being read, so that arrays may lack their shapes and routines their signatures.
    declaring: bool,
    /// How many operands the uses of statement functions come to.
    inlined: usize,
    messages: Vec<Diagnostic>,
    errors: usize,
}

/// What a caller must know of a routine.
struct Signature {
    id: RoutineId,
    kind: UnitKind,
    /// Its name in its header or, if the file does not define it, in its first call.
    span: Span,
    /// `None` if the file does not define it.
    params: Option<Vec<Param>>,
    returns: Option<Type>,
}

struct Param {
    name: SmolStr,
    span: Span,
    ty: Type,
    is_array: bool,
}

/// Checks one routine.
struct Checker<'a, 's> {
    file: &'a mut File,
    scope: &'a mut Scope<'s>,
}

pub fn check(
    statements: &[Statement],
    options: &Options,
    messages: Vec<Diagnostic>,
) -> Result<Checked, Vec<Diagnostic>> {
    let mut file = File::default();
    messages.into_iter().for_each(|message| file.report(message));
    let units = match units::split(statements) {
        Ok(units) => units,
        Err(error) => return Err([file.messages, vec![error]].concat()),
    };

    file.can_run = units.iter().any(|unit| unit.kind() == UnitKind::Program);
    let mut scopes: Vec<Scope> = units.into_iter().map(|unit| Scope::new(unit, options.lender())).collect();
    let mut ids = Vec::new();
    file.declaring = true;
    for scope in &mut scopes {
        let mut checker = Checker { file: &mut file, scope };
        checker.declarations();
        ids.push(checker.publish());
    }
    file.declaring = false;

    let mut bodies = Vec::new();
    for (mut scope, id) in scopes.into_iter().zip(ids) {
        let mut checker = Checker { file: &mut file, scope: &mut scope };
        checker.statement_functions();
        let mut nested = checker.executable_part();
        let initial = checker.initial_values();
        checker.check_units();
        nested.block.splice(..0, checker.lay_out(initial));
        let Some(id) = id else { continue };
        let (routine, body) = scope.into_body(id, nested);
        file.program.routines[id] = routine;
        bodies.push(body);
    }
    if file.errors > 0 {
        return Err(file.messages);
    }
    for body in &mut bodies {
        body.called = file.called.contains(&body.routine);
    }
    Ok(Checked { program: file.program, bodies, warnings: file.messages })
}

impl File {
    fn report(&mut self, message: Diagnostic) {
        self.errors += usize::from(message.severity == Severity::Error);
        self.messages.push(message);
    }

    /// Whether there is no point in looking for more to say.
    fn is_hopeless(&self) -> bool {
        self.errors > limits::MESSAGES
    }

    fn add_routine(&mut self, name: &SmolStr, kind: RoutineKind) -> RoutineId {
        self.program.routines.push(Routine::new(name.clone(), kind))
    }
}

impl Checker<'_, '_> {
    /// Keeps an error for later, so that one run finds several.
    fn attempt<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        if self.file.is_hopeless() {
            return None;
        }
        check(self).map_err(|error| self.file.report(error)).ok()
    }
}

/// A type as Fortran spells it.
fn spelt(ty: Type) -> &'static str {
    match ty {
        Type::Integer => "INTEGER",
        Type::Integer8 => "INTEGER*8",
        Type::Real => "REAL",
        Type::Double => "DOUBLE PRECISION",
        Type::Logical => "LOGICAL",
        Type::Logical8 => "LOGICAL*8",
        Type::Char | Type::Address { .. } => unreachable!("Fortran has no such variables"),
    }
}
