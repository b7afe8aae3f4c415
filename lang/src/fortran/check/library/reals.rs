//! The intrinsics that take a real apart. Fortran's fraction lies from 1/2 to 1, and C's from 1 to 2.

use do10_ir::BinaryOp::{Add, Eq, Max, NextAfter, Scalb, Sign, Sub};
use do10_ir::{Type, UnaryOp, Value};

use super::{Arguments, Formula};
use crate::fortran::Result;
use crate::fortran::check::Checker;
use crate::fortran::check::build::int;
use crate::fortran::check::intrinsics::largest;
use crate::fortran::typed::Expr;

impl Checker<'_, '_> {
    /// A second argument takes the type of the first.
    pub(super) fn on_reals(&mut self, args: &Arguments, formula: Formula) -> Result<Expr> {
        let mut operands = vec![self.real(args, "x")?];
        let ty = operands[0].ty;
        match args.given.get(1) {
            Some(("i", _)) => operands.push(self.integers(args, "i")?.cast(ty)),
            Some((keyword, _)) => operands.push(self.real(args, keyword)?.cast(ty)),
            None => {}
        }
        self.elementwise(operands, ty, args.name.span, formula)
    }
}

fn like(x: &Expr, n: i64) -> Expr {
    int(n).cast(x.ty)
}

fn digits(x: &Expr) -> Expr {
    like(x, if x.ty == Type::Real { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS }.into())
}

fn is_zero(x: &Expr) -> Expr {
    x.clone().with(Eq, like(x, 0))
}

pub(crate) fn exponent(checker: &mut Checker, it: &[Expr]) -> Expr {
    let x = &it[0];
    checker.chosen(is_zero(x), like(x, 0), x.clone().unary(UnaryOp::Logb, x.ty).with(Add, like(x, 1)))
}

pub(crate) fn fraction(checker: &mut Checker, it: &[Expr]) -> Expr {
    it[0].clone().with(Scalb, exponent(checker, it).unary(UnaryOp::Neg, it[0].ty))
}

pub(crate) fn scale(_: &mut Checker, it: &[Expr]) -> Expr {
    it[0].clone().with(Scalb, it[1].clone())
}

pub(super) fn set_exponent(checker: &mut Checker, it: &[Expr]) -> Expr {
    fraction(checker, it).with(Scalb, it[1].clone())
}

pub(crate) fn spacing(checker: &mut Checker, it: &[Expr]) -> Expr {
    let x = &it[0];
    let tiny = if x.ty == Type::Real { Value::Real(f32::MIN_POSITIVE) } else { Value::Double(f64::MIN_POSITIVE) };
    let (gap, tiny) = (like(x, 1).with(Scalb, exponent(checker, it).with(Sub, digits(x))), Expr::literal(tiny, x.ty));
    checker.chosen(is_zero(x), tiny.clone(), gap.with(Max, tiny))
}

pub(crate) fn reciprocal_spacing(checker: &mut Checker, it: &[Expr]) -> Expr {
    fraction(checker, it).unary(UnaryOp::Abs, it[0].ty).with(Scalb, digits(&it[0]))
}

pub(crate) fn nearest(_: &mut Checker, it: &[Expr]) -> Expr {
    let (ty, beyond) = (it[0].ty, Expr::literal(largest(it[0].ty), it[0].ty));
    // Twice the largest number is infinite, which no constant of a listing can be.
    it[0].clone().with(NextAfter, beyond.with(Sign, it[1].clone()).binary(Scalb, like(&it[0], 1), ty))
}
