//! The part of a routine before its first executable statement.

use do10_ir::{Span, Storage, Type};
use smol_str::format_smolstr;

use super::scope::{Implicit, Meaning};
use super::{Checker, intrinsics, library, spelt};
use crate::Diagnostic;
use crate::fortran::syntax::{Action, Attribute, Declaration, Entity, Expr, Intent, Kind, Name, TypeSpec, UnitKind};
use crate::fortran::{Result, is_generated, outside};

impl<'s> Checker<'_, 's> {
    pub(crate) fn declarations(&mut self) {
        self.header();
        let statements = &self.scope.unit.statements;
        for (index, statement) in statements.iter().enumerate() {
            match &statement.kind {
                Kind::Declaration(declaration) => self.declaration(declaration),
                Kind::Data(_) | Kind::Format(_) => {}
                Kind::Action(Action::Assign(target, _)) if self.defines_function(target) => {
                    self.scope.definitions.push(statement);
                }
                _ => {
                    self.scope.executable = &statements[index..];
                    break;
                }
            }
        }
        self.attempt(Self::result);
        // Only now is the type of each name in a bound certain. Arrays come last, as their bounds use the rest.
        for arrays in [false, true] {
            for index in 0..self.scope.symbols.len() {
                self.attempt(|this| this.settle(index, arrays));
            }
        }
        for (name, specifics) in &self.scope.unit.generics {
            self.attempt(|this| this.generic(name, specifics));
        }
    }

    /// Makes a variable of a name that can be nothing else.
    fn settle(&mut self, index: usize, with_shape: bool) -> Result<()> {
        let symbol = &self.scope.symbols[index];
        let (name, is_optional) = (symbol.name.clone(), symbol.is_optional);
        let is_variable =
            symbol.is_dummy || symbol.in_common || symbol.saved || symbol.is_allocatable || symbol.dimensions.is_some();
        let is_exported = self.scope.unit.kind() == UnitKind::Module && symbol.ty.is_some();
        let is_text = matches!(symbol.ty, Some((Type::Char, _)));
        match symbol.meaning {
            _ if is_generated(&name.text) => {}
            Meaning::Variable(var) if with_shape => self.shape(var)?,
            _ if with_shape => {}
            Meaning::Undecided if symbol.is_dummy && symbol.ty.is_none() && self.scope.unit.calls(&name) => {
                self.make_procedure(&name, None);
            }
            Meaning::Routine if symbol.is_dummy => _ = self.make_procedure(&name, None),
            Meaning::Procedure(interface) if symbol.is_dummy => _ = self.make_procedure(&name, Some(interface)),
            Meaning::Undecided if is_exported || is_text => _ = self.bare_variable(&name)?,
            _ if is_variable => _ = self.bare_variable(&name)?,
            _ => {}
        }
        if is_optional && with_shape {
            let present = self.hidden(format_smolstr!("{name}.present"), Type::Logical, Storage::Local);
            self.scope.symbol(&name).present = Some(present);
        }
        Ok(())
    }

    fn generic(&mut self, name: &Name, specifics: &[Name]) -> Result<()> {
        let mut signatures = match self.meaning(name, true) {
            Meaning::Generic(earlier) => self.file.generics[earlier].clone(),
            _ => Vec::new(),
        };
        for specific in specifics {
            signatures.push(self.interface_named(specific)?);
        }
        self.scope.symbol(name).meaning = Meaning::Generic(self.file.generics.len());
        self.file.generics.push(signatures);
        Ok(())
    }

    fn interface_named(&mut self, name: &Name) -> Result<usize> {
        match self.meaning(name, true) {
            Meaning::Procedure(index) => Ok(index),
            _ => Err(Diagnostic::error(name.span, format!("`{name}` is not a routine whose interface is known here"))),
        }
    }

    fn header(&mut self) {
        if let Some(host) = self.host().filter(|_| !self.scope.unit.is_interface) {
            self.scope.implicit = self.outer[host].implicit.clone();
        }
        for param in self.scope.unit.params() {
            if is_generated(&param.text) {
                self.file.report(outside(param.span, "alternate returns"));
            }
            if std::mem::replace(&mut self.scope.symbol(param).is_dummy, true) {
                self.file.report(Diagnostic::error(param.span, format!("two arguments are called `{param}`")));
            }
        }
    }

    /// A function's result is a variable, named after the function unless RESULT says otherwise.
    fn result(&mut self) -> Result<()> {
        let Some(header) = self.scope.unit.header.as_ref().filter(|header| header.kind == UnitKind::Function) else {
            return Ok(());
        };
        let name = header.result.as_ref().unwrap_or(&header.name);
        if let Some(spec) = &header.ty {
            let ty = self.type_spec(spec)?;
            self.give_type(name, ty)?;
            self.scope.symbol(name).length = spec.length.as_ref();
        }
        let symbol = self.scope.symbol(name);
        if symbol.is_dummy || symbol.in_common || symbol.saved {
            return Err(Diagnostic::error(
                name.span,
                format!("`{name}` is the result, so it must be a plain variable"),
            )
            .help("a result cannot be an argument, be in COMMON, be saved or have an initial value"));
        }
        self.scope.result = Some(self.bare_variable(name)?);
        Ok(())
    }

    fn declaration(&mut self, declaration: &'s Declaration) {
        match declaration {
            Declaration::Entities(spec, attributes, entities) => {
                // After a bad type the names are still declared, so that their uses raise nothing more.
                let ty = spec.as_ref().map(|spec| self.attempt(|this| this.type_spec(spec)).unwrap_or(Type::Integer));
                for entity in entities {
                    if let Some(spec) = spec {
                        self.scope.symbol(&entity.name).length = entity.length.as_ref().or(spec.length.as_ref());
                    }
                    self.attempt(|this| this.entity(entity, ty, attributes));
                }
            }
            Declaration::ImplicitNone => self.scope.implicit.fill(Implicit::None),
            Declaration::Implicit(implications) => {
                for (spec, letters) in implications {
                    let ty = match self.type_spec(spec) {
                        Ok(Type::Char) => Implicit::Text(spec.length.as_ref()),
                        Ok(ty) => Implicit::Type(ty),
                        Err(error) => Implicit::Refused(error.into()),
                    };
                    for &(first, last) in letters {
                        self.scope.implicit[usize::from(first - b'a')..=usize::from(last - b'a')].fill(ty.clone());
                    }
                }
            }
            Declaration::Common(blocks) => {
                for (block, members) in blocks {
                    self.scope.commons.push((block, members));
                    for member @ Entity { name, .. } in members {
                        self.attempt(|this| this.entity(member, None, &[]));
                        if std::mem::replace(&mut self.scope.symbol(name).in_common, true) {
                            self.file.report(Diagnostic::error(name.span, format!("`{name}` is already in COMMON")));
                        }
                    }
                }
            }
            Declaration::Equivalence(groups) => {
                self.scope.equivalences.extend(groups.iter().map(Vec::as_slice));
                for (name, _) in groups.iter().flatten().filter_map(Expr::reference) {
                    self.scope.symbol(&name).is_equivalenced = true;
                }
            }
            Declaration::Use(usage) => {
                // Without the module, every name that it would have given would be reported too.
                self.file.has_holes |= self.attempt(|this| this.usage(usage)).is_none();
            }
            Declaration::Access { is_public, names } if names.is_empty() => self.scope.is_private = !is_public,
            Declaration::Access { is_public, names } => {
                self.scope.access.extend(names.iter().map(|name| (name.text.clone(), *is_public)));
            }
            Declaration::Specifics(_) | Declaration::Import => {}
            Declaration::SaveAll => self.scope.saves_all = true,
        }
    }

    fn entity(&mut self, entity: &'s Entity, ty: Option<Type>, attributes: &'s [Attribute]) -> Result<()> {
        let name = &entity.name;
        if let Some(ty) = ty {
            self.give_type(name, ty)?;
        }
        let (mut dimensions, mut is_parameter) = (entity.dimensions.as_deref(), false);
        if entity.length.is_some() && ty != Some(Type::Char) {
            return Err(
                outside(name.span, "sizes after a name that is not CHARACTER").help("write them as in `real*8 x`")
            );
        }
        for attribute in attributes {
            let symbol = self.scope.symbol(name);
            match attribute {
                Attribute::Allocatable => symbol.is_allocatable = true,
                Attribute::Optional => symbol.is_optional = symbol.is_dummy,
                Attribute::Value => symbol.is_copied = true,
                Attribute::Access { is_public } => _ = self.scope.access.insert(name.text.clone(), *is_public),
                Attribute::Procedure(Some(interface)) if symbol.is_dummy => {
                    self.scope.symbol(name).meaning = Meaning::Procedure(self.interface_named(interface)?);
                }
                Attribute::Procedure(_) => symbol.meaning = Meaning::Routine,
                Attribute::Dimension(bounds) => dimensions = dimensions.or(Some(bounds)),
                Attribute::Parameter => is_parameter = true,
                Attribute::Save => symbol.saved = true,
                Attribute::Intent(_) if !symbol.is_dummy => {
                    return Err(Diagnostic::error(
                        name.span,
                        format!("`{name}` is not an argument, so it has no INTENT"),
                    ));
                }
                &Attribute::Intent(intent) => {
                    (symbol.intent, symbol.read_only) = (Some(intent), (intent == Intent::In).then_some("INTENT(IN)"));
                }
                Attribute::External | Attribute::Intrinsic if !matches!(symbol.meaning, Meaning::Undecided) => {
                    return Err(already_used(name));
                }
                Attribute::External => symbol.meaning = Meaning::Routine,
                Attribute::Intrinsic if is_intrinsic(&name.text) => symbol.meaning = Meaning::Intrinsic,
                Attribute::Intrinsic => return Err(intrinsics::unknown(name)),
            }
        }
        let symbol = self.scope.symbol(name);
        if dimensions.is_some() && std::mem::replace(&mut symbol.dimensions, dimensions).is_some() {
            return Err(Diagnostic::error(name.span, format!("`{name}` already has its dimensions")));
        }
        match &entity.value {
            None if is_parameter => Err(Diagnostic::error(name.span, format!("the constant `{name}` needs a value"))),
            None => Ok(()),
            Some(value) if is_parameter => self.parameter(name, value),
            Some(value) => {
                (symbol.initial, symbol.saved) = (Some(value), true);
                Ok(())
            }
        }
    }

    fn give_type(&mut self, name: &Name, ty: Type) -> Result<()> {
        let symbol = self.scope.symbol(name);
        if let Some((_, first)) = symbol.ty.replace((ty, name.span)) {
            return Err(Diagnostic::error(name.span, format!("`{name}` is declared twice")).also(first, "first here"));
        }
        match symbol.meaning {
            Meaning::Variable(var) => self.scope.routine.var_mut(var).ty = ty,
            Meaning::Constant(_, implied) if implied != ty => {
                return Err(Diagnostic::error(name.span, format!("`{name}` is already {}", spelt(implied)))
                    .also(symbol.name.span, "it took its implicit type here")
                    .help("put this declaration above the PARAMETER statement"));
            }
            _ => {}
        }
        Ok(())
    }

    fn parameter(&mut self, name: &Name, value: &'s Expr) -> Result<()> {
        let ty = self.type_of(name);
        if ty == Type::Char || self.scope.symbol(name).dimensions.is_some() {
            return self.constant_array(name, value);
        }
        let constant = self.constant(value, ty);
        let symbol = self.scope.symbol(name);
        if !matches!(symbol.meaning, Meaning::Undecided) || symbol.is_dummy {
            return Err(already_used(name));
        }
        symbol.meaning = Meaning::Constant(constant.clone().unwrap_or(do10_ir::Value::zero(ty)), ty);
        constant.map(drop)
    }

    pub(crate) fn type_spec(&mut self, spec: &TypeSpec) -> Result<Type> {
        let ty = match spec.name.text.as_str() {
            "integer" => Type::Integer,
            "real" => Type::Real,
            "doubleprecision" => Type::Double,
            "logical" => Type::Logical,
            "character" => Type::Char,
            _ => return Err(outside(spec.name.span, "COMPLEX variables")),
        };
        spec.size.as_ref().map_or(Ok(ty), |size| self.with_kind(ty, size))
    }

    pub(crate) fn with_kind(&mut self, ty: Type, kind: &Expr) -> Result<Type> {
        of_kind(ty, self.constant_integer(kind)?, kind.span)
    }
}

/// As in gfortran, a kind is a size in bytes.
pub(crate) fn of_kind(ty: Type, kind: i64, span: Span) -> Result<Type> {
    Ok(match (ty, kind) {
        (Type::Integer, 8) => Type::Integer8,
        (Type::Real | Type::Double, 8) => Type::Double,
        (Type::Logical, 8) => Type::Logical8,
        (Type::Integer | Type::Real | Type::Logical, 4) | (Type::Char, 1) => ty,
        _ => {
            let help = if ty == Type::Char { "leave the kind out" } else { "use kind 4 or 8" };
            return Err(outside(span, &format!("{} values of kind {kind}", spelt(ty))).help(help));
        }
    })
}

fn is_intrinsic(name: &str) -> bool {
    intrinsics::exists(name) || library::has_function(name) || library::is_subroutine(name)
}

pub(crate) fn already_used(name: &Name) -> Diagnostic {
    Diagnostic::error(name.span, format!("`{name}` already means something else in this routine"))
}
