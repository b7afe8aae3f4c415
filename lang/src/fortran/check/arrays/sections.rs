//! Whole arrays, elements and sections, as values.

use do10_ir::{BinaryOp, Bound, Dimension, Span, Type, VarId};

use super::dependence::folded;
use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::check::Checker;
use crate::fortran::check::build::{index, int};
use crate::fortran::syntax::{self, Apply, ExprKind, Range};
use crate::fortran::typed::{Action, Designator, Expr, Piece, Primary};

impl Checker<'_, '_> {
    /// A variable, whatever its shape.
    pub(crate) fn whole(&mut self, var: VarId, span: Span) -> Result<Expr> {
        if self.scope.routine[var].is_scalar() {
            return Ok(self.current(var));
        }
        let (mut subscripts, mut shape) = (Vec::new(), Vec::new());
        for nth in 0..self.scope.axes(var).len() {
            let (lower, upper) = (self.lower(var, nth), self.upper(var, nth, span)?);
            subscripts.push(index(nth).plus(lower.clone().plus(int(-1))));
            shape.push(upper.minus(lower).plus(int(1)));
        }
        Ok(self.element_of(var, subscripts).shaped(shape))
    }

    /// The same, of an array that is known to have an end.
    pub(crate) fn whole_of(&mut self, var: VarId) -> Expr {
        self.whole(var, self.scope.span).expect("its size is known")
    }

    pub(crate) fn element_of(&mut self, var: VarId, mut subscripts: Vec<Expr>) -> Expr {
        let ty = self.scope.routine[var].ty;
        self.scope.arrays.insert(var);
        if ty != Type::Char {
            return Expr::new(Primary::Designator(Designator { var, subscripts }), ty);
        }
        if let Some(letters) = self.scope.constant_text(var).filter(|_| subscripts.is_empty()) {
            return Expr::text(vec![Piece::Literal(letters)]);
        }
        subscripts.insert(0, int(1));
        Expr::text(vec![Piece::Slice(Designator { var, subscripts }, self.length_of(var))])
    }

    pub(crate) fn lower(&mut self, var: VarId, nth: usize) -> Expr {
        self.bound_value(var, &self.scope.axes(var)[nth].lower.clone())
    }

    pub(crate) fn upper(&mut self, var: VarId, nth: usize, span: Span) -> Result<Expr> {
        let name = &self.scope.routine[var].name;
        let Dimension { upper: Some(upper), .. } = self.scope.axes(var)[nth].clone() else {
            return Err(Diagnostic::error(
                span,
                format!("the size of `{name}` is not known, so it cannot stand whole"),
            )
            .help(format!("name its elements, as in `{name}(1:n)` or `({name}(i), i = 1, n)`")));
        };
        Ok(self.bound_value(var, &upper))
    }

    /// One of an array's bounds. Only a dynamic array's change while a routine runs.
    pub(crate) fn bound_value(&mut self, array: VarId, bound: &Bound) -> Expr {
        match *bound {
            Bound::Const(n) => int(n),
            Bound::Var(var) if self.scope.symbol_of(array).is_dynamic => self.current(var),
            Bound::Var(var) => {
                self.scope.arrays.insert(array);
                self.scope.transferred.insert(array);
                Expr::new(Primary::Bound(var), Type::Integer)
            }
            Bound::Binary(op, ref left, ref right) => {
                let [left, right] = [left, right].map(|side| self.bound_value(array, side));
                match op {
                    BinaryOp::Add => left.plus(right),
                    BinaryOp::Sub => left.minus(right),
                    _ => left.with(op, right),
                }
            }
        }
    }

    /// `a(i, j)`, `a(i, 2:n)`, `a(list, j)`, or the substring `s(2:3)`.
    pub(crate) fn part(&mut self, apply: &Apply, var: VarId) -> Result<Expr> {
        if apply.square && !self.scope.unit.is_fragment() {
            return Err(Diagnostic::error(apply.name.span, "square brackets may stand only in a fragment")
                .help(format!("write `{}(…)`", apply.name)));
        }
        if let ([range], []) = (&apply.args[..], self.scope.axes(var))
            && self.scope.routine[var].ty == Type::Char
        {
            let whole = self.whole(var, apply.name.span)?;
            return self.substring(whole, range);
        }
        self.check_rank(&apply.name, var, apply.args.len())?;
        let (mut subscripts, mut shape) = (Vec::new(), Vec::new());
        for (nth, written) in apply.args.iter().enumerate() {
            let subscript = match &written.kind {
                ExprKind::Range(range) => self.triplet(var, nth, range, written.span)?,
                _ => self.subscript(written)?,
            };
            subscripts.push(if subscript.rank() == 0 {
                subscript
            } else {
                shape.push(subscript.shape[0].clone());
                subscript.at(&[index(shape.len() - 1)])
            });
        }
        for subscript in subscripts
            .iter_mut()
            .filter(|_| !shape.is_empty() || self.scope.routine[var].ty == Type::Char)
            .collect::<Vec<_>>()
        {
            if !subscript.varies() {
                *subscript = self.settled(subscript.clone());
            }
        }
        Ok(self.subscripted(apply, var, subscripts).shaped(shape))
    }

    fn subscript(&mut self, written: &syntax::Expr) -> Result<Expr> {
        let subscript = self.value(written)?;
        if subscript.rank() > 1 {
            return Err(Diagnostic::error(written.span, "a list of subscripts can have only one dimension"));
        }
        self.require_integer(subscript, written, "a subscript")
    }

    /// The subscripts that `low:high:step` stands for.
    fn triplet(&mut self, var: VarId, nth: usize, range: &Range, span: Span) -> Result<Expr> {
        let low = self.range_part(&range.low)?.unwrap_or_else(|| self.lower(var, nth));
        let high = self.range_part(&range.high)?.map_or_else(|| self.upper(var, nth, span), Ok)?;
        match self.range_part(&range.step)?.unwrap_or(int(1)) {
            step if step.integer() == Some(0) => Err(Diagnostic::error(span, "the step of a range cannot be zero")),
            step => Ok(progression(low, high, step)),
        }
    }

    pub(crate) fn range_part(&mut self, written: &Option<syntax::Expr>) -> Result<Option<Expr>> {
        let value = written.as_ref().map(|written| self.integer(written, "part of a range")).transpose()?;
        Ok(value.map(|value| self.settled(value)))
    }

    /// Whether the elements of a variable's section lie side by side, in order.
    pub(crate) fn is_contiguous(&mut self, section: &Expr) -> bool {
        let (mut place, is_whole_text) = match &section.first {
            Primary::Text(pieces) if let [Piece::Slice(place, length)] = &pieces[..] => {
                let letters = self.length_of(place.var);
                (Designator { var: place.var, subscripts: place.subscripts[1..].to_vec() }, *length == letters)
            }
            _ if let Some(place) = section.place() => (place.clone(), true),
            _ => return false,
        };
        let rank = section.rank();
        let is_in_order = place.subscripts.iter_mut().enumerate().all(|(nth, subscript)| {
            let only_shifts = subscript.steps.iter_mut().all(|step| match &mut step.action {
                Action::Binary(BinaryOp::Add | BinaryOp::Sub, right) => !right.varies(),
                _ => false,
            });
            if nth < rank { subscript.first == Primary::Index(nth) && only_shifts } else { !subscript.varies() }
        });
        let is_full = |nth: usize| {
            let (lower, upper) = (self.lower(place.var, nth), self.upper(place.var, nth, Span::default()));
            upper.is_ok_and(|upper| upper.minus(lower).plus(int(1)) == section.shape[nth])
        };
        rank == 0 || is_whole_text && rank <= place.subscripts.len() && is_in_order && (0..rank - 1).all(is_full)
    }
}

/// The array of the values from `low` towards `high`.
pub(crate) fn progression(low: Expr, high: Expr, step: Expr) -> Expr {
    match step.integer() {
        Some(1) => index(0).plus(low.clone().plus(int(-1))).shaped([folded(high.minus(low).plus(int(1)))]),
        Some(-1) => low.clone().plus(int(1)).minus(index(0)).shaped([folded(low.minus(high).plus(int(1)))]),
        _ => {
            let count = folded(high.minus(low.clone()).plus(step.clone())).with(BinaryOp::Div, step.clone());
            index(0).times(step.clone()).plus(low.minus(step)).shaped([count])
        }
    }
}
