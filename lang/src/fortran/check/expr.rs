//! Gives an expression its type.

use do10_ir::text::counted;
use do10_ir::{BinaryOp, Bound, Span, Type, Value, VarId};

use super::scope::Meaning;
use super::storage::out_of_bounds;
use super::{Checker, operators, spelt};
use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::syntax::{self, Apply, ExprKind, Name, Operator};
use crate::fortran::typed::{Expr, Piece, Primary};
use crate::parsing::joined;

impl Checker<'_, '_> {
    /// A scalar that is a number or a truth value.
    pub(crate) fn expr(&mut self, expr: &syntax::Expr) -> Result<Expr> {
        match self.value(expr)? {
            value if value.rank() > 0 => Err(Diagnostic::error(expr.span, "a single value must stand here")
                .label("this is an array")
                .help(if value.ty.is_logical() { "reduce it with ALL or ANY" } else { "give it a subscript" })),
            value if value.ty == Type::Char => Err(mistyped(expr.span, value.ty, "text cannot stand here")),
            value => Ok(value),
        }
    }

    /// Any value. An array or a text may leave statements in the scope, but a scalar carries its own.
    pub(crate) fn value(&mut self, expr: &syntax::Expr) -> Result<Expr> {
        let marks = (self.scope.before.len(), self.scope.after.len());
        let value = self.bare_value(expr)?;
        if value.rank() > 0 || value.ty == Type::Char || marks == (self.scope.before.len(), self.scope.after.len()) {
            return Ok(value);
        }
        let (before, after) = (self.scope.before.split_off(marks.0), self.scope.after.split_off(marks.1));
        if value.constant.is_some() {
            return Ok(value);
        }
        Ok(self.computed(value.ty, |this| {
            (this.scope.before, this.scope.after) = (before, after);
            this.started("s", value)
        }))
    }

    fn bare_value(&mut self, expr: &syntax::Expr) -> Result<Expr> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Number(spelling, kind) => self.literal(spelling, kind.as_deref(), span),
            ExprKind::Logical(truth, kind) => {
                let ty = kind.as_ref().map_or(Ok(Type::Logical), |kind| self.with_kind(Type::Logical, kind))?;
                Ok(Expr::literal(Value::Logical(*truth), ty))
            }
            ExprKind::Text(text) => Ok(Expr::text(vec![Piece::Literal(text.as_bytes().into())])),
            ExprKind::Name(text) => self.named(&Name { text: text.clone(), span }),
            ExprKind::Apply(apply) => self.applied(apply, span),
            ExprKind::Substring(whole, range) => {
                let whole = self.value(whole)?;
                self.substring(whole, range)
            }
            ExprKind::Constructor(entries, ty) => self.constructor(entries, ty.as_deref(), span),
            ExprKind::Bracketed(inner) => self.value(inner),
            ExprKind::Prefix(prefix, operand) => operators::prefix(*prefix, self.value(operand)?, operand.span),
            ExprKind::Chain(first, rest) => {
                let (mut left, mut left_span) = (self.value(first)?, first.span);
                for (operator, right) in rest {
                    let right = (self.value(right)?, right.span);
                    let whole = joined(left_span, right.1);
                    (left, left_span) = (self.infix(*operator, (left, left_span), right)?, whole);
                }
                Ok(left)
            }
            _ => Err(misplaced(expr)),
        }
    }

    fn infix(&mut self, operator: Operator, left: (Expr, Span), right: (Expr, Span)) -> Result<Expr> {
        let ((mut left, left_span), (mut right, right_span)) = (left, right);
        let shape = self.conform(&mut [&mut left, &mut right], operator.span)?;
        if operator.joins {
            for (value, span) in [(&left, left_span), (&right, right_span)] {
                if value.ty != Type::Char {
                    return Err(mistyped(span, value.ty, "`//` joins text"));
                }
            }
            return Ok(left.joined(right));
        }
        let are_texts = left.ty == Type::Char && right.ty == Type::Char;
        if are_texts && operator.op.is_comparison() && !operator.logical {
            return Ok(self.compare_texts(operator.op, &left.shaped([]), &right.shaped([])).shaped(shape));
        }
        operators::infix(operator, (left, left_span), (right, right_span))
    }

    pub(crate) fn compare(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let operator = Operator { op, logical: left.ty.is_logical(), joins: false, span };
        self.infix(operator, (left, span), (right, span))
    }

    /// A scalar as it is assigned to a variable of this type.
    pub(crate) fn converted(&mut self, expr: &syntax::Expr, ty: Type) -> Result<Expr> {
        as_assigned(self.expr(expr)?, ty, expr.span)
    }

    /// The same for any value.
    pub(crate) fn assignable(&mut self, expr: &syntax::Expr, ty: Type) -> Result<Expr> {
        as_assigned(self.value(expr)?, ty, expr.span)
    }

    pub(crate) fn condition(&mut self, expr: &syntax::Expr) -> Result<Expr> {
        match self.expr(expr)? {
            condition if condition.ty.is_logical() => Ok(condition),
            other => {
                Err(mistyped(expr.span, other.ty, "a condition must be LOGICAL").help("compare it, as in `k /= 0`"))
            }
        }
    }

    pub(super) fn integer(&mut self, expr: &syntax::Expr, what: &str) -> Result<Expr> {
        let value = self.expr(expr)?;
        self.require_integer(value, expr, what)
    }

    pub(crate) fn require_integer(&self, value: Expr, written: &syntax::Expr, what: &str) -> Result<Expr> {
        if value.ty.is_integer() {
            return Ok(value);
        }
        let error = mistyped(written.span, value.ty, &format!("{what} must be an INTEGER"));
        Err(match &written.kind {
            ExprKind::Name(name) if self.scope.find(name).is_some_and(|symbol| symbol.ty.is_none()) => error
                .help(format!("declare `integer {name}`; an undeclared name is INTEGER only if it starts with I to N")),
            _ if value.ty.is_real() => error.help("convert it with INT or NINT"),
            _ => error,
        })
    }

    pub(crate) fn number(&mut self, expr: &syntax::Expr, what: &str) -> Result<Expr> {
        match self.expr(expr)? {
            value if value.ty.is_logical() => Err(mistyped(expr.span, value.ty, &format!("{what} takes a number"))),
            value => Ok(value),
        }
    }

    /// The value of a constant expression, as a variable of this type would hold it.
    pub(crate) fn constant(&mut self, expr: &syntax::Expr, ty: Type) -> Result<Value> {
        match self.known(|this| this.converted(expr, ty))? {
            Some(value) if value.fits(ty) => Ok(value),
            Some(value) => Err(too_large_for_integer(expr.span, &value.to_string())),
            None => Err(not_constant(expr.span)),
        }
    }

    pub(crate) fn constant_integer(&mut self, expr: &syntax::Expr) -> Result<i64> {
        match self.known(|this| this.integer(expr, "this"))? {
            Some(Value::Int(n)) => Ok(n),
            _ => Err(not_constant(expr.span)),
        }
    }

    fn known(&mut self, check: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Option<Value>> {
        let count = self.scope.routine.vars().len();
        let value = check(self).map(|value| self.evaluated(&value));
        self.discard_since(count);
        value
    }

    fn literal(&mut self, spelling: &str, kind: Option<&syntax::Expr>, span: Span) -> Result<Expr> {
        let ty = match spelling {
            _ if spelling.bytes().all(|byte| byte.is_ascii_digit()) => Type::Integer,
            _ if spelling.contains('d') => Type::Double,
            _ => Type::Real,
        };
        let ty = kind.map_or(Ok(ty), |kind| self.with_kind(ty, kind))?;
        let value = match ty {
            // What is less than the least REAL is not rounded up to it.
            Type::Real if spelling.parse().is_ok_and(|x: f64| x < f32::from_bits(1).into()) => Some(Value::Real(0.0)),
            Type::Real => spelling.parse().map(Value::Real).ok(),
            Type::Double => spelling.replace('d', "e").parse().map(Value::Double).ok(),
            _ => spelling.parse().map(Value::Int).ok(),
        };
        match value.filter(|value| value.is_finite()) {
            Some(value) if value.fits(ty) => Ok(Expr::literal(value, ty)),
            Some(_) => {
                Err(too_large_for_integer(span, spelling).help(format!("write `{spelling}_8` for an INTEGER*8")))
            }
            None => Err(Diagnostic::error(span, format!("this number is too large for {}", spelt(ty)))),
        }
    }

    fn named(&mut self, name: &Name) -> Result<Expr> {
        match self.meaning(name, false) {
            Meaning::Constant(value, ty) => {
                Ok(Expr::new(Primary::Parameter((name.text.clone(), value, ty).into()), ty))
            }
            Meaning::Formal(index, ty) => Ok(Expr::new(Primary::Formal(index), ty)),
            _ => {
                let var = self.variable(name)?;
                self.whole(var, name.span)
            }
        }
    }

    pub(crate) fn subscripted(&mut self, apply: &Apply, var: VarId, subscripts: Vec<Expr>) -> Expr {
        // Old routines declare an argument as `x(1)` whatever its size.
        let is_dummy = self.scope.routine[var].storage == do10_ir::Storage::Reference;
        for ((subscript, written), dimension) in subscripts.iter().zip(&apply.args).zip(self.scope.axes(var)) {
            if let (Some(at), &Bound::Const(lower), &Some(Bound::Const(upper))) =
                (subscript.integer(), &dimension.lower, &dimension.upper)
                && !(is_dummy || (lower..=upper).contains(&at) || self.file.errors > 0)
            {
                self.file.report(Diagnostic::warning(written.span, out_of_bounds(&apply.name, at, lower, upper)));
            }
        }
        self.element_of(var, subscripts)
    }

    pub(crate) fn check_rank(&self, name: &Name, var: VarId, subscripts: usize) -> Result<()> {
        let first = self.scope.symbol_of(var).name.span;
        let error = match self.scope.axes(var).len() {
            0 => self.not_an_array(name, subscripts),
            rank if rank == subscripts => return Ok(()),
            rank => {
                let (rank, given) = (counted(rank, "dimension"), counted(subscripts, "subscript"));
                Diagnostic::error(name.span, format!("`{name}` has {rank}, but is given {given}"))
            }
        };
        Err(if first == name.span { error } else { error.also(first, "it first appears here") })
    }

    pub(crate) fn not_an_array(&self, name: &Name, rank: usize) -> Diagnostic {
        let arrays = self.scope.symbols.iter().filter(|symbol| symbol.dimensions.is_some());
        Diagnostic::error(name.span, format!("`{name}` is not an array"))
            .help(format!(
                "to make it one, declare it as in `dimension {name}({})`",
                vec!["10"; rank.clamp(1, 7)].join(", ")
            ))
            .did_you_mean(&name.text, arrays.map(|symbol| &symbol.name.text).filter(|_| name.text.len() > 2))
    }
}

fn as_assigned(value: Expr, ty: Type, span: Span) -> Result<Expr> {
    let help = match (ty, value.ty) {
        (Type::Char, Type::Char) => return Ok(value),
        (Type::Char, _) => "text stands between quotes, and a number does not turn into it",
        (_, Type::Char) => "declare the variable CHARACTER",
        _ if value.ty.is_logical() == ty.is_logical() => return Ok(value.converted(ty)),
        _ if ty.is_logical() => "a truth value is .true., .false. or a comparison such as `k /= 0`",
        _ => "Fortran does not turn a truth value into a number; declare the variable LOGICAL, or use an IF",
    };
    Err(mistyped(span, value.ty, &format!("this must be {}", spelt(ty))).help(help))
}

/// The error for something that has its place in Fortran, but not as a value.
fn misplaced(expr: &syntax::Expr) -> Diagnostic {
    match &expr.kind {
        ExprKind::Range(..) => Diagnostic::error(expr.span, "a range can stand only in the subscripts of an array"),
        ExprKind::ImpliedDo(..) => Diagnostic::error(expr.span, "an implied DO cannot stand here")
            .help("to make an array of it, put it in square brackets"),
        ExprKind::Keyword(_) => Diagnostic::error(expr.span, "`=` assigns, and cannot stand inside an expression")
            .help("to compare, write `==` or `.eq.`"),
        _ => Diagnostic::error(expr.span, "a value must stand here"),
    }
}

pub(crate) fn mistyped(span: Span, found: Type, message: &str) -> Diagnostic {
    Diagnostic::error(span, message).label(format!("this is {}", spelt(found)))
}

pub(crate) fn not_constant(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this must be a constant")
        .help("use only numbers and PARAMETERs that are defined above, in arithmetic that cannot fail")
}

fn too_large_for_integer(span: Span, digits: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{digits} is too large for an INTEGER, which ends at {}", i32::MAX))
}
