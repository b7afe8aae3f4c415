//! What `name(…)` means, and calls of the program's own routines.

use do10_ir::{RoutineId, RoutineKind, Span, Type};

use super::arguments::{Actual, Passed, What, matched, miscounted, wrong_type};
use super::procedures::Source;
use super::scope::Meaning;
use super::signatures::{Param, Passing, Signature};
use super::{Checker, intrinsics, library, spelt};
use crate::fortran::syntax::{self, Apply, ExprKind, Name, UnitKind};
use crate::fortran::typed::{Call, Callee, Expr, Kind, Primary};
use crate::fortran::{Result, outside};
use crate::{Diagnostic, limits, suggest};

/// A routine that is about to be called.
struct Target {
    source: Source,
    /// The index of its signature, if it has one.
    signature: Option<usize>,
    /// `None` for a subroutine.
    returns: Option<Type>,
}

impl Checker<'_, '_> {
    /// Part of a variable, or a call of an intrinsic, statement or external function.
    pub(crate) fn applied(&mut self, apply: &Apply, span: Span) -> Result<Expr> {
        let Apply { name, args, square } = apply;
        let meaning = self.meaning(name, true);
        if self.file.declaring {
            return self.applied_in_declaration(apply, meaning, span);
        }
        let is_own = name.text == self.scope.unit.name();
        let is_defined = self.file.global(&name.text).is_some();
        if is_defined && matches!(meaning, Meaning::Undecided) && !is_own {
            self.warn_if_intrinsic(name);
        }
        let is_range = matches!(args[..], [syntax::Expr { kind: ExprKind::Range(_), .. }]);
        let var = match meaning {
            Meaning::Variable(var) if !self.scope.axes(var).is_empty() => var,
            Meaning::Variable(var) if self.scope.routine[var].ty == Type::Char && (is_range || !is_defined) => var,
            Meaning::Variable(var) if self.scope.result == Some(var) && is_own => {
                return Err(Diagnostic::error(name.span, format!("inside itself, `{name}` is the function's result"))
                    .help(format!("to call it again, start it with `recursive function {name}(…) result(r)`")));
            }
            Meaning::Variable(var) if self.scope.routine[var].ty == Type::Char => {
                return self.function_call(name, Meaning::Routine, args);
            }
            Meaning::Variable(var)
                if self.scope.symbol_of(var).is_dummy && self.scope.symbol_of(var).intent.is_none() =>
            {
                let meaning = self.make_procedure(name, None);
                return self.function_call(name, meaning, args);
            }
            Meaning::Variable(var) => var,
            Meaning::Undecided if is_range && self.is_implicitly_text(name) => self.variable(name)?,
            Meaning::StatementFunction(index) => return self.inline_call(name, index, args),
            Meaning::Undecided if *square || self.scope.lent(&name.text).is_some() => {
                self.undeclared_array(name, args.len())?
            }
            Meaning::Undecided | Meaning::Intrinsic if intrinsics::exists(&name.text) && !is_own => {
                return self.intrinsic(name, args);
            }
            Meaning::Undecided if !is_defined => return self.unknown_function(apply),
            Meaning::Intrinsic => {
                let actuals = self.actuals(args)?;
                return self.library_function(name, &actuals);
            }
            Meaning::Constant(..) | Meaning::Formal(..) => self.variable(name)?,
            _ => return self.function_call(name, meaning, args),
        };
        self.part(apply, var)
    }

    fn applied_in_declaration(&mut self, apply: &Apply, meaning: Meaning, span: Span) -> Result<Expr> {
        let Apply { name, args, .. } = apply;
        let is_array = self.scope.find(&name.text).is_some_and(|it| it.dimensions.is_some() || it.length.is_some());
        match meaning {
            Meaning::Undecided | Meaning::Variable(_) if is_array => {
                let var = self.variable(name)?;
                self.part(apply, var)
            }
            Meaning::Undecided | Meaning::Intrinsic if library::has_function(&name.text) => {
                let actuals = self.actuals(args)?;
                self.library_function(name, &actuals)
            }
            Meaning::Undecided | Meaning::Intrinsic
                if intrinsics::exists(&name.text) || intrinsics::is_left_out(&name.text) =>
            {
                self.intrinsic(name, args)
            }
            _ => Err(outside(span, "calls of your own functions in a constant, or in the bounds of an argument,")),
        }
    }

    /// Without EXTERNAL, an intrinsic hides a routine of the same name, which is seldom what its author meant.
    fn warn_if_intrinsic(&mut self, name: &Name) {
        let who = match &name.text {
            text if intrinsics::exists(text) => "this calls",
            text if intrinsics::is_left_out(text) || library::has_function(text) => "gfortran would call",
            _ => return,
        };
        let warning = Diagnostic::warning(name.span, format!("{who} the intrinsic `{name}`, not the one in this file"));
        self.file.report(warning.help(format!("to call your own, declare `external {name}`")));
    }

    /// A name that nothing declares or defines. In a fragment it is an array if it can be, even if it is called
    /// `count`.
    fn unknown_function(&mut self, apply: &Apply) -> Result<Expr> {
        let Apply { name, args, .. } = apply;
        let (is_fragment, is_library) = (self.scope.unit.is_fragment(), library::has_function(&name.text));
        if !is_fragment && intrinsics::is_left_out(&name.text) {
            return Err(intrinsics::unknown(name));
        }
        if args.iter().any(|arg| matches!(arg.kind, ExprKind::Range(_))) {
            let var = if is_fragment {
                self.undeclared_array(name, args.len())?
            } else {
                return Err(self.not_an_array(name, args.len()));
            };
            return self.part(apply, var);
        }
        let actuals = self.actuals(args)?;
        let is_subscript = |actual: &Actual| matches!(self.type_and_rank(&actual.what), (ty, 0) if ty.is_integer());
        if is_fragment && !actuals.is_empty() && actuals.iter().all(is_subscript) && !(is_library && actuals.len() > 1)
        {
            let var = self.undeclared_array(name, args.len())?;
            self.check_rank(name, var, args.len())?;
            let subscripts = actuals.iter().map(|actual| self.value_of(actual)).collect::<Result<_>>()?;
            return Ok(self.subscripted(apply, var, subscripts));
        }
        match is_library {
            true => self.library_function(name, &actuals),
            false if intrinsics::is_left_out(&name.text) => Err(intrinsics::unknown(name)),
            false => self.call_with(name, Meaning::Undecided, &actuals, UnitKind::Function),
        }
    }

    fn inline_call(&mut self, name: &Name, index: usize, args: &[syntax::Expr]) -> Result<Expr> {
        let values = args.iter().map(|arg| self.expr(arg)).collect::<Result<Vec<_>>>()?;
        let function = &self.scope.statement_functions[index];
        if function.formals.len() != args.len() {
            let defined = self.scope.find(&name.text).map(|symbol| symbol.name.span);
            return Err(miscounted(name, function.formals.len(), args.len(), defined));
        }
        for ((value, written), (formal, ty)) in values.iter().zip(args).zip(&function.formals) {
            if value.ty != *ty {
                return Err(wrong_type(name, formal, *ty, value.ty, written.span));
            }
        }
        self.file.inlined += function.size;
        if self.file.inlined > limits::STATEMENTS {
            let limit = limits::STATEMENTS;
            let message = format!("the statement functions are too large written out: the limit is {limit} operands");
            return Err(Diagnostic::error(name.span, message));
        }
        Ok(Expr::new(Primary::Inline(index, values), function.value.ty))
    }

    fn function_call(&mut self, name: &Name, meaning: Meaning, written: &[syntax::Expr]) -> Result<Expr> {
        let actuals = self.actuals(written)?;
        self.call_with(name, meaning, &actuals, UnitKind::Function)
    }

    pub(crate) fn subroutine_call(&mut self, name: &Name, written: &[syntax::Expr]) -> Result<()> {
        let meaning = match self.meaning(name, true) {
            Meaning::Undecided | Meaning::Intrinsic
                if self.file.global(&name.text).is_none() && library::is_subroutine(&name.text) =>
            {
                let actuals = self.actuals(written)?;
                return self.library_subroutine(name, &actuals);
            }
            Meaning::Variable(var) if self.scope.symbol_of(var).is_dummy && self.scope.routine[var].is_scalar() => {
                self.make_procedure(name, None)
            }
            it @ (Meaning::Undecided
            | Meaning::Routine
            | Meaning::Procedure(_)
            | Meaning::Generic(_)
            | Meaning::Dummy(..)) => it,
            _ => return Err(Diagnostic::error(name.span, format!("`{name}` is not a subroutine"))),
        };
        let actuals = self.actuals(written)?;
        self.call_with(name, meaning, &actuals, UnitKind::Subroutine).map(drop)
    }

    /// Gives a function's value. A subroutine's call is a statement, and what this gives for it means nothing.
    fn call_with(&mut self, name: &Name, meaning: Meaning, actuals: &[Actual], kind: UnitKind) -> Result<Expr> {
        let target = self.target_of(name, meaning, actuals, kind)?;
        let signature = target.signature.map(|index| &self.file.signatures[index]);
        let (is_elemental, defined) = (signature.is_some_and(|it| it.is_elemental), signature.map(|it| it.span));
        let params = signature.and_then(|it| it.params.clone()).map_or_else(|| self.implied_params(actuals), Ok)?;
        let names: Vec<&str> = params.iter().map(|param| param.name.as_str()).collect();
        let mut given: Vec<Option<Actual>> =
            matched(name, &names, actuals, defined)?.into_iter().map(|it| it.cloned()).collect();
        if params.iter().zip(&given).any(|(param, actual)| actual.is_none() && !param.is_optional) {
            return Err(miscounted(name, params.iter().filter(|it| !it.is_optional).count(), actuals.len(), defined));
        }
        self.note_arguments(target.source, &given);

        let shape = if is_elemental { self.element_by_element(&mut given, name.span)? } else { Box::default() };
        if shape.is_empty() {
            return self.make_call(name, &target, &params, &given);
        }
        if kind == UnitKind::Subroutine {
            let mut outcome = Ok(super::build::int(0));
            self.for_each(&shape, |this, at| {
                for actual in given.iter_mut().flatten() {
                    if let What::Part(value) | What::Value(value) = &mut actual.what {
                        *value = value.clone().shaped(shape.clone()).at(at);
                    }
                }
                outcome = this.make_call(name, &target, &params, &given);
            });
            return outcome;
        }
        match self.gathered(|this| this.make_call(name, &target, &params, &given)) {
            (needs, Ok(_)) if !needs.is_empty() => Err(outside(name.span, "elemental functions of text, on arrays,")),
            (_, element) => Ok(element?.shaped(shape)),
        }
    }

    /// Replaces each array by its element, and gives their shape.
    fn element_by_element(&mut self, given: &mut [Option<Actual>], span: Span) -> Result<Box<[Expr]>> {
        if given.iter().flatten().all(|actual| self.type_and_rank(&actual.what).1 == 0) {
            return Ok(Box::default());
        }
        for actual in given.iter_mut().flatten() {
            if matches!(actual.what, What::Whole(var) if !self.scope.axes(var).is_empty()) {
                actual.what = What::Part(self.value_of(actual)?);
            }
        }
        let mut values: Vec<&mut Expr> = Vec::new();
        for actual in given.iter_mut().flatten() {
            match &mut actual.what {
                What::Part(value) if value.rank() > 0 => values.push(value),
                What::Value(value) => values.push(value),
                _ => {}
            }
        }
        let shape = self.conform(&mut values, span)?;
        for value in values {
            value.shape = Box::default();
        }
        Ok(shape)
    }

    fn make_call(&mut self, name: &Name, target: &Target, params: &[Param], given: &[Option<Actual>]) -> Result<Expr> {
        let mut passed = Passed::default();
        for (param, actual) in params.iter().zip(given) {
            self.pass(name, param, actual.as_ref(), &mut passed)?;
        }
        let Passed { mut args, mut hidden } = passed;
        args.append(&mut hidden);
        let dimensions = target.signature.map_or(0, |index| self.file.signatures[index].result_dimensions);
        let result = target.returns.filter(|_| dimensions > 0).map(|ty| self.unallocated(ty, dimensions));
        if let Some(result) = result {
            let mut descriptor = Passed::default();
            self.pass_descriptor(result, &mut descriptor);
            args.extend(descriptor.args.into_iter().chain(descriptor.hidden));
        }
        let returns = target.returns.filter(|_| result.is_none());
        let callee = match target.source {
            Source::Routine(index) => Callee::Routine(self.routine_of(index)),
            Source::Dummy(dummy) => self.call_of_dummy(name, dummy, &args, returns),
        };
        let call = Call { callee, args };
        if let Some(ty) = returns {
            return Ok(Expr::new(Primary::Call(call.into(), ty), ty));
        }
        self.emit(Kind::Call(call));
        result.inspect(|&result| self.free_afterwards(result));
        Ok(result.map_or(super::build::int(0), |result| self.whole_of(result)))
    }

    fn target_of(&mut self, name: &Name, meaning: Meaning, actuals: &[Actual], kind: UnitKind) -> Result<Target> {
        let index = match meaning {
            Meaning::Dummy(tag, signature) => {
                let returns = match signature {
                    Some(index) => self.check_kind(name, index, kind)?,
                    None => (kind == UnitKind::Function).then(|| self.declared_result(name)).transpose()?,
                };
                return Ok(Target { source: Source::Dummy(self.dummy_of(tag)), signature, returns });
            }
            Meaning::Generic(nth) => self.specific(name, nth, actuals)?,
            Meaning::Procedure(index) => index,
            _ => self.external(name, kind)?,
        };
        let index = self.file.definition(index);
        let returns = self.check_kind(name, index, kind)?;
        if index == self.outer.len() && !self.scope.unit.is_recursive() {
            return Err(Diagnostic::error(name.span, format!("`{name}` calls itself, but is not RECURSIVE"))
                .also(self.scope.unit.span, "put RECURSIVE before this"));
        }
        Ok(Target { source: Source::Routine(index), signature: Some(index), returns })
    }

    /// The type that it returns.
    fn check_kind(&self, name: &Name, index: usize, kind: UnitKind) -> Result<Option<Type>> {
        let callee = &self.file.signatures[index];
        if callee.kind != kind {
            let (is, wanted) = (callee.kind.keyword(), kind.keyword());
            return Err(Diagnostic::error(name.span, format!("`{name}` is a {is}, not a {wanted}"))
                .also(callee.span, format!("it is a {is} here"))
                .help("CALL runs a subroutine, and a function is used in an expression"));
        }
        Ok(callee.returns.or((kind == UnitKind::Function).then_some(Type::Real)))
    }

    fn declared_result(&mut self, name: &Name) -> Result<Type> {
        match self.type_of(name) {
            Type::Char => Err(outside(name.span, "CHARACTER functions that the file does not describe")),
            ty => Ok(ty),
        }
    }

    /// The routine of a generic name that takes arguments of these types and ranks.
    fn specific(&self, name: &Name, nth: usize, actuals: &[Actual]) -> Result<usize> {
        let suits = |&index: &usize| {
            let Signature { params: Some(params), is_elemental, .. } = &self.file.signatures[index] else {
                return false;
            };
            let names: Vec<&str> = params.iter().map(|param| param.name.as_str()).collect();
            let agrees =
                |(param, actual): (&Param, Option<&Actual>)| match actual.map(|it| self.type_and_rank(&it.what)) {
                    Some((ty, rank)) => {
                        param.passing == Passing::Procedure || ty == param.ty && (rank == param.rank || *is_elemental)
                    }
                    None => param.is_optional,
                };
            matched(name, &names, actuals, None).is_ok_and(|given| params.iter().zip(given).all(agrees))
        };
        let suited = self.file.generics[nth].iter().copied().filter(suits);
        suited.min_by_key(|&index| self.file.signatures[index].is_elemental).ok_or_else(|| {
            Diagnostic::error(name.span, format!("no routine of `{name}` takes arguments of these types and shapes"))
        })
    }

    /// The signature of a routine that is known only by its name. The caller must declare a function's type rightly.
    pub(crate) fn external(&mut self, name: &Name, kind: UnitKind) -> Result<usize> {
        let known = self.file.globals.get(&name.text).copied();
        let returns = known.and_then(|index| self.file.signatures[index].returns);
        let is_declared = self.scope.find(&name.text).is_some_and(|symbol| symbol.ty.is_some());
        let knows_callee = known == Some(self.outer.len()) || self.scope.unit.is_fragment() && !is_declared;
        let ty = match kind {
            UnitKind::Function if known.is_none() => Some(self.declared_result(name)?),
            UnitKind::Function => Some(returns.filter(|_| knows_callee).unwrap_or_else(|| self.type_of(name))),
            _ => None,
        };
        let index = known.unwrap_or_else(|| self.add_external(name, kind, ty));
        let symbol = self.scope.symbol(name);
        if matches!(symbol.meaning, Meaning::Undecided) {
            symbol.meaning = Meaning::Routine;
        }
        match returns.zip(ty) {
            Some((returns, ty)) if returns != ty => {
                let message = format!("`{name}` returns {}, but here it is {}", spelt(returns), spelt(ty));
                Err(Diagnostic::error(name.span, message)
                    .also(self.file.signatures[index].span, "it has that type here")
                    .help(format!("declare `{} {name}` in this routine too", spelt(returns).to_lowercase())))
            }
            _ => Ok(index),
        }
    }

    /// A routine that the file does not define. In a program that is meant to run, that is likely a slip.
    fn add_external(&mut self, name: &Name, kind: UnitKind, returns: Option<Type>) -> usize {
        let is_declared = matches!(self.scope.meaning(&name.text), Meaning::Routine);
        if !is_declared && self.file.messages.len() <= limits::MESSAGES && self.file.can_run {
            let defined = self.file.program.defined().map(|(_, routine)| routine.name.as_str());
            let arrays = self.scope.symbols.iter().filter(|s| s.dimensions.is_some()).map(|s| s.name.text.as_str());
            let known = defined.chain(arrays).chain(intrinsics::names().filter(|_| returns.is_some()));
            let warning = Diagnostic::warning(name.span, format!("`{name}` is not defined in this file"))
                .label("a run will stop here");
            match suggest(&name.text, known.filter(|_| name.text.len() > 2)) {
                Some(near) => self.file.report(warning.help(format!("did you mean `{near}`?"))),
                None => self.file.report(warning.help(match returns {
                    Some(_) => "if it is an array, declare its size; if it is defined elsewhere, declare it EXTERNAL",
                    None => "if it is defined elsewhere, declare it EXTERNAL",
                })),
            }
        }
        let index = self.file.signatures.len();
        self.file.signatures.push(Signature { returns, ..Signature::undescribed(name.text.clone(), kind, name.span) });
        self.routine_of(index);
        index
    }

    /// One that is only described becomes an external routine of the program when it is first wanted.
    pub(crate) fn routine_of(&mut self, index: usize) -> RoutineId {
        let Signature { id, ref name, returns, result_dimensions, .. } = self.file.signatures[index];
        let name = name.clone();
        let id = id.unwrap_or_else(|| {
            let id = self.file.add_routine(&name, RoutineKind::External);
            self.file.program.routines[id].returns = returns.filter(|_| result_dimensions == 0);
            self.file.globals.entry(name).or_insert(index);
            id
        });
        self.file.signatures[index].id = Some(id);
        self.file.called.insert(id);
        id
    }
}
