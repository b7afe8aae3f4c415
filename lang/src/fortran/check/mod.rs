//! Statements to typed trees: splits a file into routines, gives each name its meaning, and checks types.
//!
//! Every routine's declarations are read before any routine's body, so a call can be checked against its callee.

mod actions;
mod arguments;
mod arrays;
mod association;
mod blocks;
mod build;
mod calls;
mod data;
mod declarations;
mod evaluate;
mod expr;
mod input;
mod intrinsics;
mod library;
mod nest;
mod nests;
mod operators;
mod procedures;
mod scope;
mod shapes;
mod signatures;
mod statement_functions;
mod storage;
mod text;
mod transfers;
mod units;

use do10_ir::{AreaId, Program, RoutineId, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

pub(crate) use nests::stray_index;

use super::nests::{Found, Text};
use super::parse::Parsed;
use super::syntax::UnitKind;
use super::typed::Body;
use super::{Result, is_refusal};
use crate::{Diagnostic, Options, Severity, limits};
use procedures::Flows;
use scope::{Meaning, Scope};
use signatures::Signature;

/// A program whose routines have their variables but no statements yet, and the bodies to lower into them.
pub(crate) struct Checked {
    pub program: Program,
    pub bodies: Vec<Body>,
    /// For each call of an argument, the routines that it may be.
    pub candidates: Vec<Vec<RoutineId>>,
    pub warnings: Vec<Diagnostic>,
}

/// What the routines of a file share.
#[derive(Default)]
struct File {
    program: Program,
    /// One for each unit, in order, and then those of the routines that the file only calls.
    signatures: Vec<Signature>,
    /// The signatures of the names that need no host or module.
    globals: FxHashMap<SmolStr, usize>,
    /// For each generic name, the signatures that it may stand for.
    generics: Vec<Vec<usize>>,
    routine_names: FxHashSet<SmolStr>,
    flows: Flows,
    /// The signatures of the functions that stand for intrinsics, where those are arguments.
    wrappers: FxHashMap<SmolStr, usize>,
    /// The areas of the clock and of the random numbers, once they are used.
    states: FxHashMap<&'static str, AreaId>,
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
    /// Something that names depend on is missing. From here on only refusals are sure to be true.
    has_holes: bool,
}

/// Checks one routine.
struct Checker<'a, 's> {
    file: &'a mut File,
    scope: &'a mut Scope<'s>,
    /// The scopes above it in the file, among which are its host and its modules. So their number is its own index.
    outer: &'a mut [Scope<'s>],
}

/// The loop nests are looked for only if there is somewhere to put them.
pub(super) fn check(
    parsed: Parsed,
    options: &Options,
    nests: Option<(&Text, &mut Found)>,
) -> Result<Checked, Vec<Diagnostic>> {
    let mut file = File::default();
    for message in parsed.messages {
        file.report(message);
    }
    file.has_holes = parsed.has_holes;
    let units = match units::split(parsed.statements) {
        Ok(units) => units,
        Err(error) => {
            file.report(error);
            return Err(file.messages);
        }
    };
    file.can_run = units.iter().any(|unit| unit.kind() == UnitKind::Program);
    file.enrol(&units);
    let mut scopes: Vec<Scope> = units.iter().map(|unit| Scope::new(unit, options.lender())).collect();
    introduce_to_hosts(&mut file, &mut scopes);

    file.declaring = true;
    in_turn(&mut file, &mut scopes, |checker| {
        checker.declarations();
        checker.publish();
    });
    file.declaring = false;
    in_turn(&mut file, &mut scopes, |checker| checker.body());
    // Only now is it known which of their variables the hosts and modules must share.
    in_turn(&mut file, &mut scopes, |checker| checker.take_captured());
    if let Some((text, found)) = nests {
        in_turn(&mut file, &mut scopes, |checker| checker.find_nests(text, found));
        found.nests.reads_clock = file.states.contains_key(library::CLOCK);
    }
    in_turn(&mut file, &mut scopes, |checker| checker.finish());
    let candidates = file.candidates(&scopes);
    if file.errors > 0 {
        return Err(file.messages);
    }

    let mut bodies = Vec::new();
    for (scope, signature) in scopes.into_iter().zip(&file.signatures) {
        let Some(id) = signature.id.filter(|_| scope.unit.has_code()) else { continue };
        let (mut routine, body) = scope.into_body(id, file.called.contains(&id));
        routine.name = file.program[id].name.clone();
        file.program.routines[id] = routine;
        bodies.push(body);
    }
    Ok(Checked { program: file.program, bodies, candidates, warnings: file.messages })
}

fn in_turn<'s>(file: &mut File, scopes: &mut [Scope<'s>], mut step: impl FnMut(&mut Checker<'_, 's>)) {
    for index in 0..scopes.len() {
        let (outer, rest) = scopes.split_at_mut(index);
        step(&mut Checker { file, scope: &mut rest[0], outer });
    }
}

/// A host knows the routines within it by name.
fn introduce_to_hosts(file: &mut File, scopes: &mut [Scope]) {
    for index in 0..scopes.len() {
        let unit = scopes[index].unit;
        let Some((back, header)) = unit.host.zip(unit.header.as_ref()) else { continue };
        let host = &mut scopes[index - back];
        let symbol = host.symbol(&header.name);
        if !matches!(std::mem::replace(&mut symbol.meaning, Meaning::Procedure(index)), Meaning::Undecided) {
            let error = Diagnostic::error(header.name.span, format!("two routines are called `{}`", header.name));
            file.report(error.also(symbol.name.span, "this is the first"));
        }
        host.internals.extend(file.signatures[index].id.filter(|_| host.unit.kind() != UnitKind::Module));
    }
}

impl File {
    fn report(&mut self, message: Diagnostic) {
        if is_refusal(&message) {
            self.has_holes |= self.declaring;
            if self.messages.iter().any(|earlier| earlier.message == message.message) {
                return;
            }
        } else if self.has_holes || self.messages.last() == Some(&message) {
            return;
        }
        self.errors += usize::from(message.severity == Severity::Error);
        self.messages.push(message);
    }

    /// Whether there is no point in looking for more to say.
    fn is_hopeless(&self) -> bool {
        self.errors > limits::MESSAGES
    }

    /// The signature of a subroutine or function that any routine can call.
    fn global(&self, name: &str) -> Option<usize> {
        let is_callable =
            |&index: &usize| matches!(self.signatures[index].kind, UnitKind::Subroutine | UnitKind::Function);
        self.globals.get(name).copied().filter(is_callable)
    }

    /// An interface gives way to the routine that it describes, if the file has that.
    fn definition(&self, index: usize) -> usize {
        let Signature { id, name, .. } = &self.signatures[index];
        if id.is_some() { index } else { self.global(name).unwrap_or(index) }
    }
}

impl Checker<'_, '_> {
    fn body(&mut self) {
        self.scope.span = self.scope.unit.span;
        self.statement_functions();
        if self.scope.unit.has_code() {
            self.allocate_automatic_arrays();
            self.manage_allocations();
        }
        self.scope.scalarised.clear();
        self.scope.nested = self.executable_part();
        self.scope.nested.scalarised = std::mem::take(&mut self.scope.scalarised);
        self.scope.given = self.initial_values();
        self.check_units();
    }

    /// Gives the variables their storage, and puts the routine's statements together.
    fn finish(&mut self) {
        if let Some(host) = self.host().filter(|_| self.scope.is_internal) {
            self.scope.internals = self.outer[host].internals.clone();
        }
        let mut block = std::mem::take(&mut self.scope.nested.block);
        if self.scope.unit.has_code() {
            self.keep_time(&mut block, true);
        }
        self.scope.turn_dynamic_arrays_into_addresses();
        self.share_storage();
        let initial = self.lay_out();
        block.splice(..0, initial.into_iter().chain(std::mem::take(&mut self.scope.prologue)));
        self.scope.nested.block = block;
    }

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
        Type::Char => "CHARACTER",
        Type::Address { .. } => unreachable!("Fortran has no such variables"),
    }
}
