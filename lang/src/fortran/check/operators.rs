//! The types that operators take and give, and the values of constant expressions.

use do10_ir::{BinaryOp, Span, Type, UnaryOp, Value, arith};

use super::expr::mistyped;
use crate::fortran::Result;
use crate::fortran::syntax::{Operator, Prefix};
use crate::fortran::typed::{Action, Expr, Step};

pub(crate) fn prefix(prefix: Prefix, operand: Expr, span: Span) -> Result<Expr> {
    let ty = operand.ty;
    if ty == Type::Char {
        return Err(mistyped(span, ty, "this operator does not take text"));
    }
    match (prefix, ty.is_logical()) {
        (Prefix::Not, true) => Ok(operand.unary(UnaryOp::Not, ty)),
        (Prefix::Not, false) => Err(mistyped(span, ty, "`.not.` takes a LOGICAL value")),
        (_, true) => Err(mistyped(span, ty, "a sign takes a number").help("to negate a truth value, write `.not.`")),
        (Prefix::Minus, false) => Ok(operand.unary(UnaryOp::Neg, ty)),
        (Prefix::Plus, false) => Ok(operand),
    }
}

pub(crate) fn infix(
    operator: Operator,
    (left, left_span): (Expr, Span),
    (right, right_span): (Expr, Span),
) -> Result<Expr> {
    let Operator { op, logical, span, .. } = operator;
    let operands = [(left.ty, left_span), (right.ty, right_span)];
    if let Some(&(ty, at)) = operands.iter().find(|&&(ty, _)| ty == Type::Char || ty.is_logical() != logical) {
        let (takes, help) = match op {
            _ if ty == Type::Char && !logical => ("numbers", "text is joined with `//`, and compared only with text"),
            _ if logical => ("LOGICAL values", "each side must be a whole condition, as in `k == 1 .or. k == 2`"),
            BinaryOp::Eq | BinaryOp::Ne => ("numbers", "compare truth values with `.eqv.` or `.neqv.`"),
            _ if op.is_comparison() => ("numbers", "comparisons do not chain: write `a < b .and. b < c`"),
            _ => ("numbers", "combine truth values with `.and.` and `.or.`"),
        };
        return Err(mistyped(at, ty, &format!("this operator takes {takes}")).also(span, "the operator").help(help));
    }
    let ty = wider(left.ty, right.ty);
    // `x ** 2` multiplies, and so must not become `x ** 2.0`.
    let right = if op == BinaryOp::Pow && right.ty.is_integer() { right } else { right.converted(ty) };
    let result = if op.is_comparison() && !logical { Type::Logical } else { ty };
    Ok(left.converted(ty).binary(op, right, result))
}

/// The type in which two numbers, or two truth values, are combined.
pub(crate) fn wider(one: Type, other: Type) -> Type {
    one.max(other)
}

impl Expr {
    /// The same value in another type of its class: a number as a number, a truth value as a truth value.
    pub(crate) fn converted(self, ty: Type) -> Expr {
        self.convert(ty, Action::Convert)
    }

    /// A conversion that the source asks for, as with INT or DBLE.
    pub(crate) fn cast(self, ty: Type) -> Expr {
        Expr { ty, ..self.convert(ty, Action::Unary) }
    }

    fn convert(self, ty: Type, action: fn(UnaryOp) -> Action) -> Expr {
        let op = match ty {
            _ if self.ty.widened() == ty.widened() => return self,
            Type::Real => UnaryOp::ToReal,
            Type::Double => UnaryOp::ToDouble,
            _ => UnaryOp::ToInt,
        };
        let constant = self.constant.and_then(|value| arith::unary(op, value).ok());
        self.then(action(op), ty, constant)
    }

    pub(crate) fn unary(self, op: UnaryOp, ty: Type) -> Expr {
        let constant = self.constant.and_then(|value| arith::unary(op, value).ok());
        let exact = self.constant.filter(|_| ty == Type::Real).and_then(|value| arith::unary(op, double(value)).ok());
        exactly(exact, constant, ty).unwrap_or_else(|| self.then(Action::Unary(op), ty, constant))
    }

    pub(crate) fn binary(mut self, op: BinaryOp, mut right: Expr, ty: Type) -> Expr {
        let shape = std::mem::take(&mut right.shape);
        if self.shape.is_empty() {
            self.shape = shape;
        }
        let operands = self.constant.zip(right.constant);
        let constant = operands.and_then(|(left, right)| arith::binary(op, left, right).ok());
        let is_inexact = ty.is_real() && matches!(op, BinaryOp::Pow | BinaryOp::Atan2 | BinaryOp::Hypot);
        let exact = operands.filter(|_| is_inexact).and_then(|(x, y)| arith::binary(op, double(x), double(y)).ok());
        exactly(exact, constant, ty).unwrap_or_else(|| self.then(Action::Binary(op, right), ty, constant))
    }

    fn then(mut self, action: Action, ty: Type, constant: Option<Value>) -> Expr {
        // Most expressions have a step or two, and room for four would treble the tree's size.
        if self.steps.is_empty() {
            self.steps.reserve_exact(1);
        }
        self.steps.push(Step { action, ty });
        Expr { ty, constant: constant.filter(|value| value.is_finite()), ..self }
    }
}

/// gfortran works out `1.1 ** 9` or `sin(0.3)` while compiling, with more digits than a run would use. Where that
/// changes the last digit, the expression is replaced by its value.
fn exactly(exact: Option<Value>, at_run_time: Option<Value>, ty: Type) -> Option<Expr> {
    let rounded = if ty == Type::Real { arith::unary(UnaryOp::ToReal, exact?).ok()? } else { exact? };
    (rounded.is_finite() && Some(rounded) != at_run_time).then(|| Expr::literal(rounded, ty))
}

fn double(number: Value) -> Value {
    arith::unary(UnaryOp::ToDouble, number).unwrap_or(number)
}
