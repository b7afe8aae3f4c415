//! Names that a routine gets from its host, or from the modules that it uses. Each is fetched at its first mention.
//!
//! A variable of a module or of the main program exists once, so it moves to an area that all its users share. One of a
//! subroutine or function exists once for each call, so its internal routines get it as one more argument.

use do10_ir::{Bound, Dimension, Shape, Storage, Type, Value, VarId, Variable};
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::Checker;
use super::scope::{Meaning, Scope, Symbol};
use crate::Diagnostic;
use crate::fortran::syntax::{Name, UnitKind, Use};
use crate::fortran::{Result, is_generated, outside};

/// The constants of `iso_fortran_env` and `iso_c_binding` that are whole numbers, with gfortran's values.
#[rustfmt::skip]
const ENVIRONMENT: [(&str, i64); 12] = [
    ("int8", 1), ("int16", 2), ("int32", 4), ("int64", 8), ("real32", 4), ("real64", 8), ("real128", 16),
    ("input_unit", 5), ("output_unit", 6), ("error_unit", 0), ("iostat_end", -1), ("iostat_eor", -2),
];
const C_KINDS: [(&str, i64); 6] =
    [("c_int", 4), ("c_long", 8), ("c_int32_t", 4), ("c_int64_t", 8), ("c_float", 4), ("c_double", 8)];

fn intrinsic_module(name: &str) -> Option<&'static [(&'static str, i64)]> {
    match name {
        "iso_fortran_env" => Some(&ENVIRONMENT),
        "iso_c_binding" => Some(&C_KINDS),
        _ => None,
    }
}

enum Found {
    /// The index of a scope, and its name there.
    In(usize, SmolStr),
    Constant(i64),
}

impl<'s> Checker<'_, 's> {
    /// Checks a scope that lies above this one.
    fn within(&mut self, index: usize) -> Checker<'_, 's> {
        let (outer, rest) = self.outer.split_at_mut(index);
        Checker { file: self.file, scope: &mut rest[0], outer }
    }

    pub(crate) fn host(&self) -> Option<usize> {
        self.scope.unit.host.map(|back| self.outer.len() - back)
    }

    pub(crate) fn usage(&mut self, usage: &'s Use) -> Result<()> {
        let module = &usage.module;
        if self.module(&module.text).is_none() && intrinsic_module(&module.text).is_none() {
            return Err(match module.text.as_str() {
                name if name.starts_with("ieee_") || name == "omp_lib" => {
                    outside(module.span, &format!("intrinsic modules such as `{module}`"))
                }
                name if self.file.globals.contains_key(name) => {
                    Diagnostic::error(module.span, format!("`{module}` is no module, or uses this one in its turn"))
                }
                _ => Diagnostic::error(module.span, format!("there is no module `{module}` here"))
                    .help("put it in this file, or name its file in the command too"),
            });
        }
        self.scope.uses.push(usage);
        match usage
            .names
            .iter()
            .find(|(_, own)| self.exported(&module.text, &own.text, &mut Default::default()).is_none())
        {
            Some((_, missing)) if intrinsic_module(&module.text).is_some() => {
                Err(outside(missing.span, &format!("parts of `{module}` such as `{missing}`")))
            }
            Some((_, missing)) => Err(Diagnostic::error(missing.span, format!("`{module}` has no public `{missing}`"))),
            None => Ok(()),
        }
    }

    fn module(&self, name: &str) -> Option<usize> {
        let index = *self.file.globals.get(name)?;
        self.outer.get(index).filter(|scope| scope.unit.kind() == UnitKind::Module).map(|_| index)
    }

    /// What a name means here. It is `applied` if a list follows it.
    pub(crate) fn meaning(&mut self, name: &Name, applied: bool) -> Meaning {
        let is_linked = self.scope.unit.host.is_some() || !self.scope.uses.is_empty();
        if is_linked
            && self.scope.find(&name.text).is_none()
            && self.scope.bindings.iter().all(|(bound, _)| *bound != name.text)
            && let Some(found) = self.search(&name.text)
        {
            self.attempt(|this| this.fetch(name, found, applied));
        }
        self.scope.meaning(&name.text)
    }

    fn search(&self, name: &str) -> Option<Found> {
        let (mut scope, mut index, seen) = (&*self.scope, self.outer.len(), &mut FxHashSet::default());
        loop {
            if let Some(found) = self.used(scope, name, seen) {
                return Some(found);
            }
            index -= scope.unit.host?;
            scope = &self.outer[index];
            if scope.find(name).is_some() {
                return Some(Found::In(index, name.into()));
            }
        }
    }

    fn used(&self, scope: &Scope, name: &str, seen: &mut FxHashSet<(usize, SmolStr)>) -> Option<Found> {
        scope.uses.iter().find_map(|usage| {
            let own = match usage.names.iter().find(|(local, _)| local.text == name) {
                Some((_, own)) => &own.text,
                None if usage.is_only || usage.names.iter().any(|(_, own)| own.text == name) => return None,
                None => name,
            };
            self.exported(&usage.module.text, own, seen)
        })
    }

    fn exported(&self, module: &str, name: &str, seen: &mut FxHashSet<(usize, SmolStr)>) -> Option<Found> {
        let Some(index) = self.module(module) else {
            return intrinsic_module(module)?
                .iter()
                .find(|known| known.0 == name)
                .map(|known| Found::Constant(known.1));
        };
        let scope = &self.outer[index];
        let is_public = scope.access.get(name).copied().unwrap_or(!scope.is_private);
        if !is_public || !seen.insert((index, name.into())) {
            return None;
        }
        if scope.find(name).is_some() { Some(Found::In(index, name.into())) } else { self.used(scope, name, seen) }
    }

    fn fetch(&mut self, name: &Name, found: Found, applied: bool) -> Result<()> {
        let (owner, own) = match found {
            Found::In(owner, text) => (owner, Name { text, span: name.span }),
            Found::Constant(n) => {
                self.scope.symbol(name).meaning = Meaning::Constant(Value::Int(n), Type::Integer);
                return Ok(());
            }
        };
        let theirs = self.outer[owner].symbol(&own);
        // A host that only gives a name a type leaves open whether it is a variable or a function.
        let (ty, is_variable) = (theirs.ty, !applied || theirs.dimensions.is_some() || theirs.length.is_some());
        let meaning = match theirs.meaning {
            Meaning::Undecided if is_variable => {
                let var = self.within(owner).variable(&own)?;
                Meaning::Variable(self.import(owner, var, name))
            }
            Meaning::Variable(var) => Meaning::Variable(self.import(owner, var, name)),
            Meaning::Dummy(tag, interface) => Meaning::Dummy(self.import(owner, tag, name), interface),
            Meaning::StatementFunction(_) => return Err(outside(name.span, "calls of a host's statement functions")),
            other => other,
        };
        let symbol = self.scope.symbol(name);
        (symbol.meaning, symbol.ty) = (meaning, ty);
        Ok(())
    }

    /// This routine's own variable for one of another scope's.
    fn import(&mut self, owner: usize, var: VarId, name: &Name) -> VarId {
        let (owner, var) = self.outer[owner].symbol_of(var).origin.unwrap_or((owner, var));
        if let Some(&known) = self.scope.imports.get(&(owner, var)) {
            return known;
        }
        let (mut theirs, original) = (self.outer[owner].symbol_of(var).clone(), self.outer[owner].routine[var].clone());
        let is_static = self.outer[owner].unit.is_static() || theirs.values.is_some();
        if is_static {
            self.outer[owner].symbol_of_mut(var).is_shared = true;
        } else {
            self.outer[owner].capture(var);
        }

        let storage = if is_static { Storage::Local } else { Storage::Reference };
        let is_free = self.scope.find(&name.text).is_none();
        let text = if is_free { name.text.clone() } else { self.scope.generated_name(&name.text) };
        let ours = self.scope.routine.declare(Variable { storage, ..Variable::scalar(text.clone(), original.ty) });
        self.scope.imports.insert((owner, var), ours);
        let name = Name { text, span: name.span };
        self.scope.symbol(&name);

        for part in theirs.hidden.iter_mut().chain(&mut theirs.allocated).chain(&mut theirs.present) {
            *part = self.import_part(owner, *part);
        }
        if !original.is_scalar() {
            let mut bound = |bound: &Bound| self.import_bound(owner, bound, theirs.is_dynamic);
            let dimensions = original.dimensions().iter();
            let dimensions =
                dimensions.map(|it| Dimension { lower: bound(&it.lower), upper: it.upper.as_ref().map(&mut bound) });
            self.scope.routine.var_mut(ours).shape = Shape::Array(dimensions.collect());
        }
        let (meaning, origin) = (Meaning::Variable(ours), Some((owner, var)));
        *self.scope.symbol(&name) = Symbol { name: name.clone(), meaning, origin, ..theirs.borrowed() };
        ours
    }

    /// A variable that the routine has not named, and whose name it may yet use for something else.
    fn import_part(&mut self, owner: usize, var: VarId) -> VarId {
        let own = self.outer[owner].routine[var].name.clone();
        let text = if is_generated(&own) { own } else { self.scope.generated_name(&own) };
        self.import(owner, var, &Name { text, span: self.scope.unit.span })
    }

    /// An array keeps the bounds that it had when its host was called, whatever becomes of their variables.
    fn import_bound(&mut self, owner: usize, bound: &Bound, is_dynamic: bool) -> Bound {
        match *bound {
            Bound::Const(n) => Bound::Const(n),
            Bound::Var(var) if is_dynamic || is_generated(&self.outer[owner].routine[var].name) => {
                Bound::Var(self.import_part(owner, var))
            }
            Bound::Var(var) => {
                let copy = self.within(owner).copied_on_entry(var);
                Bound::Var(self.import_part(owner, copy))
            }
            Bound::Binary(op, ref left, ref right) => {
                let [left, right] = [left, right].map(|side| self.import_bound(owner, side, is_dynamic));
                Bound::Binary(op, left.into(), right.into())
            }
        }
    }

    fn copied_on_entry(&mut self, var: VarId) -> VarId {
        let name = smol_str::format_smolstr!("{}.entry", self.scope.routine[var].name);
        self.scope.routine.lookup(&name).unwrap_or_else(|| {
            let copy = self.hidden(name, Type::Integer8, Storage::Local);
            self.on_entry(|this| this.set(copy, this.current(var)));
            copy
        })
    }

    /// All the internal routines of one host take the same further arguments, so that they can call one another.
    pub(crate) fn take_captured(&mut self) {
        let Some(host) = self.host().filter(|_| self.scope.unit.has_code()) else { return };
        for var in self.outer[host].captured.clone() {
            let ours = self.import_part(host, var);
            self.scope.routine.params.push(ours);
            self.scope.captured.push(ours);
            self.scope.is_internal = true;
        }
    }

    /// Once their owners have been laid out.
    pub(crate) fn share_storage(&mut self) {
        for (&(owner, theirs), &ours) in &self.scope.imports {
            if self.scope.routine[ours].storage == Storage::Local {
                self.scope.routine.var_mut(ours).storage = self.outer[owner].routine[theirs].storage;
            }
        }
    }
}

impl Scope<'_> {
    fn capture(&mut self, var: VarId) {
        if !std::mem::replace(&mut self.symbol_of_mut(var).is_captured, true) {
            self.captured.push(var);
        }
    }
}
