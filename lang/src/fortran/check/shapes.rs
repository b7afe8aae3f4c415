//! The dimensions and bounds of declared arrays.

use do10_ir::{BinaryOp, Bound, Dimension, RoutineKind, Shape, Span, Storage, Type, UnaryOp, Value, VarId};
use smol_str::format_smolstr;

use super::Checker;
use super::build::int;
use crate::fortran::syntax::{Expr, ExprKind, Name};
use crate::fortran::typed::{self, Primary};
use crate::fortran::{Result, is_generated, is_refusal, outside};
use crate::{Diagnostic, limits};

pub(crate) const MAX_RANK: usize = 15;
/// Far more than a run may use, and small enough that no sum of sizes overflows.
const MAX_ARRAY_BYTES: u64 = 1 << 40;
/// Takes the place of a dimension that was refused, so that checking can go on.
const STAND_IN: Dimension = Dimension { lower: Bound::Const(1), upper: Some(Bound::Const(1)) };

impl Checker<'_, '_> {
    /// Gives a variable the length and the bounds that it was declared with, the first time that it is asked.
    pub(super) fn shape(&mut self, var: VarId) -> Result<()> {
        let is_text = self.scope.routine[var].ty == Type::Char;
        let symbol = self.scope.symbol_of_mut(var);
        if !(is_text || symbol.is_allocatable || symbol.dimensions.is_some())
            || std::mem::replace(&mut symbol.is_shaped, true)
        {
            return Ok(());
        }
        let (name, written, is_allocatable) = (symbol.name.clone(), symbol.dimensions, symbol.is_allocatable);
        let count = written.map_or(0, <[_]>::len).min(MAX_RANK) + usize::from(is_text);
        self.scope.routine.var_mut(var).shape = Shape::Array(vec![STAND_IN; count.max(1)].into());
        if written.is_some_and(|written| !(1..=MAX_RANK).contains(&written.len())) {
            return Err(Diagnostic::error(name.span, format!("an array has from 1 to {MAX_RANK} dimensions")));
        }
        let is_result = self.scope.result == Some(var);
        if is_result {
            self.scope.routine.var_mut(var).storage = Storage::Reference;
        }
        if is_allocatable {
            return self.allocatable_shape(&name, var, count);
        }
        let written = written.unwrap_or_default();
        let may_wait = self.scope.routine.kind == RoutineKind::Subprogram && !self.scope.symbol_of(var).is_dummy;
        match if is_result { Ok(Vec::new()) } else { self.dimensions(&name, var, written) } {
            Ok(dimensions) if !is_result => self.declared_shape(&name, var, dimensions),
            Err(error) if !(may_wait && is_refusal(&error)) => Err(error),
            // Its bounds are worked out by statements, so it goes on the heap.
            _ => {
                self.make_dynamic(var, count);
                self.scope.symbol_of_mut(var).allocated = None;
                self.scope.automatic.push(var);
                Ok(())
            }
        }
    }

    fn allocatable_shape(&mut self, name: &Name, var: VarId, count: usize) -> Result<()> {
        let (written, length) = (self.scope.symbol_of(var).dimensions, self.scope.symbol_of(var).length);
        self.make_dynamic(var, count.max(1));
        let is_open =
            |it: &Expr| matches!(&it.kind, ExprKind::Range(range) if range.low.is_none() && range.high.is_none());
        if length.is_some_and(is_open) {
            return Err(outside(name.span, "texts of deferred length").help("give it a length, and use TRIM"));
        } else if !written.ok_or_else(|| outside(name.span, "allocatable scalars"))?.iter().all(is_open) {
            return Err(Diagnostic::error(
                name.span,
                format!("`{name}` is ALLOCATABLE, so each of its bounds must be `:`"),
            ));
        } else if self.scope.unit.is_fragment() && !self.scope.unit.deallocates(name) {
            // It could not be one of the results.
            return Err(
                outside(name.span, "allocatable arrays that outlast a fragment").help("add END, to make it a program")
            );
        }
        self.scope.symbol_of_mut(var).fixed_length =
            length.map_or(Some(1), |length| self.constant_integer(length).ok());
        Ok(())
    }

    /// A result outlives its function, whose caller frees it.
    pub(crate) fn allocate_automatic_arrays(&mut self) {
        for var in self.scope.automatic.clone() {
            let (written, length) =
                (self.scope.symbol_of(var).dimensions.unwrap_or_default(), self.scope.symbol_of(var).length);
            self.on_entry(|this| {
                this.attempt(|this| {
                    let mut bounds = Vec::new();
                    if this.scope.routine[var].ty == Type::Char {
                        bounds.push([int(1), length.map_or(Ok(int(1)), |it| this.result_length(it))?]);
                    }
                    for dimension in written {
                        bounds.push(this.written_bounds(dimension)?);
                    }
                    this.allocate(var, bounds);
                    Ok(())
                });
            });
            if self.scope.result != Some(var) {
                self.scope.epilogue.push(typed::Stmt { kind: typed::Kind::Free(var), span: self.scope.span });
            }
        }
    }

    fn result_length(&mut self, written: &Expr) -> Result<typed::Expr> {
        match written.kind {
            ExprKind::Star => Err(outside(written.span, "functions whose length is `*`")),
            _ => Ok(self.integer(written, "a length")?.at_least_zero()),
        }
    }

    fn dimensions(&mut self, name: &Name, var: VarId, written: &[Expr]) -> Result<Vec<Dimension>> {
        let mut dimensions = Vec::new();
        if self.scope.routine[var].ty == Type::Char {
            dimensions.push(Dimension { lower: Bound::Const(1), upper: Some(self.letters(name, var)?) });
        }
        for (index, dimension) in written.iter().enumerate() {
            dimensions.push(self.dimension(name, var, dimension, index + 1, index + 1 == written.len())?);
        }
        Ok(dimensions)
    }

    /// A caller passes the length of a text, whether or not the callee wants it.
    fn letters(&mut self, name: &Name, var: VarId) -> Result<Bound> {
        let passed = self.scope.symbol_of(var).is_dummy.then(|| self.passed_with(var, "len"));
        match (self.scope.symbol_of(var).length, passed) {
            (None, _) => Ok(Bound::Const(1)),
            (Some(Expr { kind: ExprKind::Star, .. }), Some(passed)) => Ok(passed),
            (Some(Expr { kind: ExprKind::Star, span }), None) => Err(Diagnostic::error(
                *span,
                format!("`{name}` is not an argument or a constant, so it needs a length"),
            )),
            (Some(length), _) => Ok(match self.bound(length)? {
                Bound::Const(n) => Bound::Const(n.max(0)),
                bound => bound,
            }),
        }
    }

    fn passed_with(&mut self, var: VarId, what: &str) -> Bound {
        let part =
            self.hidden(format_smolstr!("{}.{what}", self.scope.routine[var].name), Type::Integer, Storage::Local);
        self.scope.symbol_of_mut(part).is_dummy = true;
        self.scope.symbol_of_mut(var).hidden.push(part);
        Bound::Var(part)
    }

    pub(crate) fn declared_shape(&mut self, name: &Name, var: VarId, dimensions: Vec<Dimension>) -> Result<()> {
        let count = dimensions.len();
        let is_fixed =
            dimensions.iter().all(|d| matches!((&d.lower, &d.upper), (Bound::Const(_), Some(Bound::Const(_)))));
        let variable = self.scope.routine.var_mut(var);
        variable.shape = Shape::Array(dimensions.into());
        if is_fixed && variable.bytes().is_none_or(|bytes| bytes > MAX_ARRAY_BYTES) {
            variable.shape = Shape::Array(vec![STAND_IN; count].into());
            let message = format!("`{name}` is too large: the limit is {} GB", MAX_ARRAY_BYTES >> 30);
            return Err(Diagnostic::error(name.span, message));
        }
        Ok(())
    }

    fn dimension(
        &mut self,
        array: &Name,
        var: VarId,
        dimension: &Expr,
        nth: usize,
        is_last: bool,
    ) -> Result<Dimension> {
        let (lower, upper) = match &dimension.kind {
            ExprKind::Range(range) if range.step.is_none() => {
                let lower = range.low.as_ref().map_or(Ok(Bound::Const(1)), |lower| self.bound(lower))?;
                match &range.high {
                    Some(upper) => (lower, upper),
                    None => return self.assumed(array, var, lower, nth, dimension.span),
                }
            }
            _ => (Bound::Const(1), dimension),
        };
        if !matches!(upper.kind, ExprKind::Star) {
            return Ok(Dimension { lower, upper: Some(self.bound(upper)?) });
        }
        if !is_last {
            return Err(Diagnostic::error(upper.span, "only the last dimension may be `*`"));
        }
        if !self.scope.symbol(array).is_dummy && !self.scope.unit.is_fragment() {
            return Err(Diagnostic::error(upper.span, format!("`{array}` is not an argument, so it needs a size")));
        }
        Ok(Dimension { lower, upper: None })
    }

    /// `a(:)` or `a(0:)`, whose extent the caller passes.
    fn assumed(&mut self, array: &Name, var: VarId, lower: Bound, nth: usize, span: Span) -> Result<Dimension> {
        if !self.scope.symbol_of(var).is_dummy {
            let message = format!("`{array}` is not an argument, so it needs a size");
            return Err(Diagnostic::error(span, message).help("give it one, or declare it ALLOCATABLE"));
        }
        self.scope.symbol_of_mut(var).has_assumed_shape = true;
        let size = self.passed_with(var, &format!("size{nth}"));
        let sum = |left: Bound, op, right: Bound| Bound::Binary(op, left.into(), right.into());
        let upper = match lower {
            Bound::Const(1) => size,
            Bound::Const(0) => sum(size, BinaryOp::Sub, Bound::Const(1)),
            _ => sum(sum(size, BinaryOp::Add, lower.clone()), BinaryOp::Sub, Bound::Const(1)),
        };
        Ok(Dimension { lower, upper: Some(upper) })
    }

    fn bound(&mut self, written: &Expr) -> Result<Bound> {
        let count = self.scope.routine.vars().len();
        let bound = self.integer(written, "an array's bound")?;
        let constant = self.evaluated(&bound);
        self.discard_since(count);
        match constant {
            Some(Value::Int(n)) => Ok(Bound::Const(n)),
            _ => self.bound_from(&bound, written.span, &mut 0),
        }
    }

    fn bound_from(&self, expr: &typed::Expr, span: Span, operators: &mut usize) -> Result<Bound> {
        let refusal = || outside(span, "bounds with anything but scalars, arithmetic, MAX, MIN and MOD");
        if let Some(n) = expr.integer() {
            return Ok(Bound::Const(n));
        }
        let mut bound = match &expr.first {
            Primary::Designator(place) if place.subscripts.is_empty() => {
                let variable = &self.scope.routine[place.var];
                let is_set_later =
                    variable.storage == Storage::Local && self.scope.symbol_of(place.var).origin.is_none();
                if is_generated(&variable.name) && is_set_later {
                    return Err(refusal());
                }
                Bound::Var(self.bound_variable(place.var, span)?)
            }
            Primary::Bound(var) => Bound::Var(*var),
            first => Bound::Const(first.integer().ok_or_else(refusal)?),
        };
        for step in &expr.steps {
            *operators += 1;
            if *operators > limits::NESTING {
                return Err(limits::too_deep(span, "the operators of this bound"));
            }
            bound = match &step.action {
                _ if !step.ty.is_integer() => return Err(refusal()),
                typed::Action::Unary(UnaryOp::Neg) => {
                    Bound::Binary(BinaryOp::Sub, Bound::Const(0).into(), bound.into())
                }
                typed::Action::Binary(op, right) => {
                    Bound::Binary(*op, bound.into(), self.bound_from(right, span, operators)?.into())
                }
                _ => return Err(refusal()),
            };
        }
        Ok(bound)
    }

    /// A bound is evaluated on entry, so its variables must have values by then.
    fn bound_variable(&self, var: VarId, span: Span) -> Result<VarId> {
        let symbol = self.scope.symbol_of(var);
        let is_known = match self.scope.routine.kind {
            RoutineKind::Fragment => symbol.initial.is_none(),
            RoutineKind::Main => false,
            _ if self.scope.unit.is_static() => false,
            _ => symbol.is_dummy || symbol.in_common || symbol.origin.is_some() || is_generated(&symbol.name.text),
        };
        if is_known && symbol.dimensions.is_none() {
            return Ok(var);
        }
        let name = &symbol.name;
        let or_else =
            if self.scope.routine.kind == RoutineKind::Subprogram { ", or pass it as an argument" } else { "" };
        Err(Diagnostic::error(span, format!("`{name}` has no value when the array is made, so it cannot be a bound"))
            .help(format!("make it a constant, as in `parameter ({name} = 100)`{or_else}")))
    }
}
