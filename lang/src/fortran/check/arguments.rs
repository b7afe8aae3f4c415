//! Matches the arguments of a call to its callee's, and passes them.
//!
//! A callee always gets its arrays' elements side by side. A section that is not so is copied to a temporary for the
//! call, and back afterwards.

use do10_ir::text::counted;
use do10_ir::{Span, Type, Value, VarId};

use super::arrays::first_place;
use super::build::{int, truth};
use super::expr::mistyped;
use super::procedures::Source;
use super::scope::Meaning;
use super::signatures::{Param, Passing};
use super::{Checker, spelt};
use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::syntax::{self, ExprKind, Name};
use crate::fortran::typed::{Argument, Designator, Expr, Piece};

#[derive(Clone)]
pub(crate) struct Actual {
    keyword: Option<Name>,
    pub what: What,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) enum What {
    Whole(VarId),
    /// An element, a section or a substring.
    Part(Expr),
    Value(Expr),
    /// With its tag.
    Procedure(Source, Expr),
}

/// What a call passes: the source's arguments, and then the hidden ones.
#[derive(Default)]
pub(crate) struct Passed {
    pub args: Vec<Argument>,
    pub hidden: Vec<Argument>,
}

impl Checker<'_, '_> {
    pub(crate) fn actuals(&mut self, written: &[syntax::Expr]) -> Result<Vec<Actual>> {
        written.iter().map(|arg| self.actual(arg)).collect()
    }

    /// A variable, or part of one, is passed as itself. Anything else, even `(k)`, is a value.
    pub(crate) fn actual(&mut self, arg: &syntax::Expr) -> Result<Actual> {
        let what = match (&arg.kind, arg.reference()) {
            (ExprKind::Keyword(keyword), _) => {
                return Ok(Actual { keyword: Some(keyword.0.clone()), ..self.actual(&keyword.1)? });
            }
            (_, Some((name, None))) => match self.meaning(&name, false) {
                Meaning::Constant(..) | Meaning::Formal(..) => What::Value(self.value(arg)?),
                Meaning::Undecided | Meaning::Variable(_) | Meaning::StatementFunction(_) => {
                    What::Whole(self.variable(&name)?)
                }
                meaning => self.procedure_argument(&name, meaning)?,
            },
            (_, Some((name, Some(_)))) => {
                let value = self.value(arg)?;
                let place = match value.pieces() {
                    [Piece::Slice(place, _)] => Some(place),
                    _ => value.place(),
                };
                match (self.scope.meaning(&name.text), place) {
                    (Meaning::Variable(var), Some(place)) if place.var == var => What::Part(value),
                    _ => What::Value(value),
                }
            }
            _ => What::Value(self.value(arg)?),
        };
        Ok(Actual { keyword: None, what, span: arg.span })
    }

    pub(crate) fn value_of(&mut self, actual: &Actual) -> Result<Expr> {
        match &actual.what {
            What::Whole(var) => self.whole(*var, actual.span),
            What::Part(value) | What::Value(value) => Ok(value.clone()),
            What::Procedure(..) => Err(Diagnostic::error(actual.span, "this is a routine, where a value must stand")),
        }
    }

    pub(crate) fn type_and_rank(&self, what: &What) -> (Type, usize) {
        match what {
            What::Whole(var) => (self.scope.routine[*var].ty, self.scope.axes(*var).len()),
            What::Part(value) | What::Value(value) | What::Procedure(_, value) => (value.ty, value.rank()),
        }
    }

    /// Whether an OPTIONAL argument of this routine's is there.
    pub(crate) fn presence(&self, what: &What) -> Option<Expr> {
        let var = match what {
            What::Whole(var) => *var,
            What::Procedure(_, tag) => tag.place()?.var,
            _ => return None,
        };
        Some(self.current(self.scope.symbol_of(var).present?))
    }

    /// What a routine that nothing describes must be expecting.
    pub(crate) fn implied_params(&self, actuals: &[Actual]) -> Result<Vec<Param>> {
        let params = actuals.iter().map(|actual| {
            if actual.keyword.is_some() {
                return Err(Diagnostic::error(actual.span, "a keyword needs a routine whose arguments are known here"));
            }
            let (ty, rank) = self.type_and_rank(&actual.what);
            let (passing, span) = (Passing::Address, actual.span);
            Ok(Param { name: "".into(), span, ty, rank, passing, is_read_only: false, is_optional: false })
        });
        params.collect()
    }

    pub(crate) fn pass(
        &mut self,
        callee: &Name,
        param: &Param,
        actual: Option<&Actual>,
        passed: &mut Passed,
    ) -> Result<()> {
        match actual {
            None => self.pass_nothing(param, passed),
            Some(Actual { what: What::Procedure(_, tag), .. }) if param.rank == 0 && param.ty != Type::Char => {
                passed.args.push(Argument::Value(tag.clone()));
            }
            Some(actual) => {
                self.check_argument(callee, param, actual)?;
                let copy = (param.passing == Passing::Copy).then(|| self.value_of(actual)).transpose()?;
                let copy = copy.map(|value| Actual { what: What::Value(value), ..actual.clone() });
                self.pass_data(param, copy.as_ref().unwrap_or(actual), passed)?;
            }
        }
        if param.is_optional {
            let own = actual.and_then(|actual| self.presence(&actual.what));
            passed.hidden.push(Argument::Value(own.unwrap_or(truth(actual.is_some()))));
        }
        Ok(())
    }

    fn pass_nothing(&mut self, param: &Param, passed: &mut Passed) {
        let dimensions = param.rank + usize::from(param.ty == Type::Char);
        let extents = match param.passing {
            Passing::Allocatable => {
                let stand_in = self.unallocated(param.ty, dimensions);
                return self.pass_descriptor(stand_in, passed);
            }
            Passing::AssumedShape => dimensions,
            Passing::Address | Passing::Copy | Passing::Procedure => dimensions - param.rank,
        };
        passed.args.push(Argument::Value(Expr::literal(Value::zero(param.ty), param.ty)));
        passed.hidden.extend(vec![Argument::Value(int(0)); extents]);
    }

    /// A new dynamic array, for a callee to allocate.
    pub(crate) fn unallocated(&mut self, ty: Type, dimensions: usize) -> VarId {
        let var = self.own_array("result", ty, Vec::new());
        self.make_dynamic(var, dimensions);
        let allocated = self.scope.symbol_of_mut(var).allocated.take();
        self.set(allocated.expect("it is dynamic"), truth(false));
        var
    }

    pub(crate) fn pass_descriptor(&mut self, var: VarId, passed: &mut Passed) {
        passed.args.push(Argument::Pointer(var));
        let parts = self.scope.symbol_of(var).hidden.iter();
        passed.hidden.extend(parts.map(|&part| Argument::Designator(Designator::whole(part))));
    }

    fn pass_data(&mut self, param: &Param, actual: &Actual, passed: &mut Passed) -> Result<()> {
        if let What::Whole(var) = actual.what {
            self.note_assignment(var, None);
            if param.passing == Passing::Allocatable {
                self.pass_descriptor(var, passed);
                return Ok(());
            }
        }
        let argument = match &actual.what {
            What::Whole(var) => Argument::Designator(Designator::whole(*var)),
            What::Part(part) if self.is_contiguous(part) => {
                Argument::Designator(first_place(&part.at(&vec![int(1); part.rank()])).clone())
            }
            What::Value(value)
                if value.rank() == 0
                    && matches!(value.pieces(), [Piece::Literal(_)])
                    && param.passing != Passing::Copy =>
            {
                Argument::Designator(self.slice(value).start)
            }
            What::Value(value) if value.rank() == 0 && value.ty != Type::Char => Argument::Value(value.clone()),
            What::Part(value) | What::Value(value) | What::Procedure(_, value) => {
                let copy = self.copy_of(value, None);
                if matches!(actual.what, What::Part(_)) && !param.is_read_only {
                    let result = self.whole_of(copy);
                    let (back, ()) = self.gathered(|this| this.store(value, &result, None));
                    self.scope.after.splice(..0, back);
                }
                Argument::Designator(Designator::whole(copy))
            }
        };
        passed.args.push(argument);
        if param.ty == Type::Char {
            let length =
                if let What::Whole(var) = actual.what { self.length_of(var) } else { self.value_of(actual)?.length() };
            passed.hidden.push(Argument::Value(length));
        }
        if param.passing == Passing::AssumedShape {
            let shape = self.value_of(actual)?.shape;
            passed.hidden.extend(shape.into_iter().map(|extent| Argument::Value(extent.at_least_zero())));
        }
        Ok(())
    }

    /// Old Fortran lends an array of one type as work space for another, so that earns only a warning.
    fn check_argument(&mut self, callee: &Name, param: &Param, actual: &Actual) -> Result<()> {
        let ((ty, rank), name) = (self.type_and_rank(&actual.what), &param.name);
        let in_array =
            rank > 0 || matches!(&actual.what, What::Part(part) if !self.scope.axes(first_place(part).var).is_empty());
        let refusal = |wanted: String| {
            let message = format!("the argument `{name}` of `{callee}` must be {wanted}");
            Err(Diagnostic::error(actual.span, message).also(param.span, "the argument"))
        };
        let is_allocatable = matches!(actual.what, What::Whole(var) if self.scope.symbol_of(var).allocated.is_some());
        let is_lent =
            in_array && param.rank > 0 && param.passing == Passing::Address && ![ty, param.ty].contains(&Type::Char);
        let message = match param.passing {
            Passing::Procedure => return refusal("a routine".into()),
            _ if matches!(actual.what, What::Procedure(..)) => return refusal("a value, not a routine".into()),
            _ if ty != param.ty && is_lent => {
                format!("`{callee}` takes this {} storage as {}", spelt(ty), spelt(param.ty))
            }
            _ if ty != param.ty => {
                return Err(wrong_type(callee, name, param.ty, ty, actual.span).also(param.span, "the argument"));
            }
            Passing::Allocatable if !is_allocatable => return refusal("ALLOCATABLE".into()),
            Passing::Allocatable | Passing::AssumedShape if rank != param.rank => {
                return refusal(format!("an array of {}", counted(param.rank, "dimension")));
            }
            _ if name.is_empty() || ty == Type::Char => return Ok(()),
            _ if param.rank > 0 && !in_array => {
                format!("`{callee}` takes an array for `{name}`, but this is a single value")
            }
            _ if param.rank == 0 && rank > 0 => {
                format!("`{callee}` takes a single value for `{name}`, so it gets this array's first element")
            }
            _ => return Ok(()),
        };
        self.file.report(Diagnostic::warning(actual.span, message).also(param.span, "the argument"));
        Ok(())
    }
}

/// For each of the callee's arguments, what it is given: by position, and then by keyword.
pub(crate) fn matched<'a>(
    callee: &Name,
    names: &[&str],
    actuals: &'a [Actual],
    defined: Option<Span>,
) -> Result<Vec<Option<&'a Actual>>> {
    let mut slots = vec![None; names.len()];
    for (position, actual) in actuals.iter().enumerate() {
        let slot = match &actual.keyword {
            None if actuals[..position].last().is_some_and(|last| last.keyword.is_some()) => {
                return Err(Diagnostic::error(actual.span, "after an argument with a keyword, each must have one"));
            }
            None => slots.get_mut(position).ok_or_else(|| miscounted(callee, names.len(), actuals.len(), defined))?,
            Some(keyword) => match names.iter().position(|name| *name == keyword.text) {
                Some(position) => &mut slots[position],
                None => {
                    let error =
                        Diagnostic::error(keyword.span, format!("`{callee}` takes no argument `{keyword}` here"));
                    return Err(error.help(format!("it takes {}", names.join(", "))));
                }
            },
        };
        if slot.replace(actual).is_some() {
            return Err(Diagnostic::error(actual.span, "this argument has been given already"));
        }
    }
    Ok(slots)
}

pub(crate) fn miscounted(name: &Name, wanted: usize, given: usize, defined: Option<Span>) -> Diagnostic {
    let error =
        Diagnostic::error(name.span, format!("`{name}` takes {}, but is given {given}", counted(wanted, "argument")));
    match defined {
        Some(defined) => error.also(defined, "it is defined here"),
        None => error,
    }
}

pub(crate) fn wrong_type(callee: &Name, param: &str, wanted: Type, given: Type, span: Span) -> Diagnostic {
    mistyped(span, given, &format!("the argument `{param}` of `{callee}` must be {}", spelt(wanted)))
        .help("an argument is never converted, so the types must agree: 1 is INTEGER, 1.0 REAL, 1d0 DOUBLE PRECISION")
}
