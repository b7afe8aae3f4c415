//! The intrinsic functions, by their generic and their specific names.

use do10_ir::Type::{Double, Integer, Real};
use do10_ir::text::counted;
use do10_ir::{BinaryOp as B, Type, UnaryOp as U, Value};
use itertools::Either;

use super::expr::mistyped;
use super::operators::wider;
use super::scope::Meaning;
use super::{Checker, spelt};
use crate::Diagnostic;
use crate::fortran::syntax::{self, ExprKind, Name};
use crate::fortran::typed::Expr;
use crate::fortran::{Result, outside};
use Does::*;
use Takes::*;

#[derive(Clone, Copy)]
enum Takes {
    Numbers,
    Integers,
    Reals,
    /// A specific name takes one type.
    Only(Type),
    Anything,
}

#[derive(Clone, Copy)]
enum Does {
    Unary(U),
    Binary(B),
    /// MAX or MIN of two or more, perhaps converted.
    Extreme(B, Option<Type>),
    /// To this type or, with a second argument, to that kind of it.
    Convert(Type),
    /// Likewise to an integer.
    Round(U),
    /// To a whole number that is still a real, perhaps of another kind.
    Whole(U),
    Difference,
    DoubleProduct,
    Complement,
    BitTest,
    Shift,
    /// Its value depends only on its argument's type.
    Inquiry(fn(Type) -> (Value, Type)),
    IntegerKind,
    RealKind,
}

#[rustfmt::skip]
static INTRINSICS: &[(&str, Takes, Does)] = &[
    ("abs", Numbers, Unary(U::Abs)), ("iabs", Integers, Unary(U::Abs)), ("dabs", Only(Double), Unary(U::Abs)),
    ("mod", Numbers, Binary(B::Mod)), ("amod", Only(Real), Binary(B::Mod)), ("dmod", Only(Double), Binary(B::Mod)),
    ("modulo", Numbers, Binary(B::Modulo)),
    ("sign", Numbers, Binary(B::Sign)), ("isign", Integers, Binary(B::Sign)), ("dsign", Only(Double), Binary(B::Sign)),
    ("dim", Numbers, Difference), ("idim", Integers, Difference), ("ddim", Only(Double), Difference),
    ("dprod", Only(Real), DoubleProduct),

    ("max", Numbers, Extreme(B::Max, None)), ("min", Numbers, Extreme(B::Min, None)),
    ("max0", Integers, Extreme(B::Max, None)), ("min0", Integers, Extreme(B::Min, None)),
    ("amax1", Reals, Extreme(B::Max, Some(Real))), ("amin1", Reals, Extreme(B::Min, Some(Real))),
    ("dmax1", Reals, Extreme(B::Max, Some(Double))), ("dmin1", Reals, Extreme(B::Min, Some(Double))),
    ("amax0", Integers, Extreme(B::Max, Some(Real))), ("amin0", Integers, Extreme(B::Min, Some(Real))),
    ("max1", Reals, Extreme(B::Max, Some(Integer))), ("min1", Reals, Extreme(B::Min, Some(Integer))),

    ("int", Numbers, Convert(Integer)), ("ifix", Only(Real), Convert(Integer)),
    ("idint", Only(Double), Convert(Integer)),
    ("real", Numbers, Convert(Real)), ("float", Integers, Convert(Real)), ("sngl", Reals, Convert(Real)),
    ("dble", Numbers, Convert(Double)), ("dfloat", Integers, Convert(Double)),
    ("nint", Reals, Round(U::Nint)), ("idnint", Only(Double), Round(U::Nint)),
    ("floor", Reals, Round(U::Floor)), ("ceiling", Reals, Round(U::Ceiling)),
    ("aint", Reals, Whole(U::Aint)), ("dint", Only(Double), Unary(U::Aint)),
    ("anint", Reals, Whole(U::Anint)), ("dnint", Only(Double), Unary(U::Anint)),

    ("sqrt", Reals, Unary(U::Sqrt)), ("dsqrt", Only(Double), Unary(U::Sqrt)),
    ("exp", Reals, Unary(U::Exp)), ("dexp", Only(Double), Unary(U::Exp)),
    ("log", Reals, Unary(U::Log)), ("alog", Only(Real), Unary(U::Log)), ("dlog", Only(Double), Unary(U::Log)),
    ("log10", Reals, Unary(U::Log10)), ("alog10", Only(Real), Unary(U::Log10)),
    ("dlog10", Only(Double), Unary(U::Log10)),
    ("sin", Reals, Unary(U::Sin)), ("dsin", Only(Double), Unary(U::Sin)),
    ("cos", Reals, Unary(U::Cos)), ("dcos", Only(Double), Unary(U::Cos)),
    ("tan", Reals, Unary(U::Tan)), ("dtan", Only(Double), Unary(U::Tan)),
    ("asin", Reals, Unary(U::Asin)), ("dasin", Only(Double), Unary(U::Asin)),
    ("acos", Reals, Unary(U::Acos)), ("dacos", Only(Double), Unary(U::Acos)),
    ("atan", Reals, Unary(U::Atan)), ("datan", Only(Double), Unary(U::Atan)),
    ("atan2", Reals, Binary(B::Atan2)), ("datan2", Only(Double), Binary(B::Atan2)),
    ("sinh", Reals, Unary(U::Sinh)), ("dsinh", Only(Double), Unary(U::Sinh)),
    ("cosh", Reals, Unary(U::Cosh)), ("dcosh", Only(Double), Unary(U::Cosh)),
    ("tanh", Reals, Unary(U::Tanh)), ("dtanh", Only(Double), Unary(U::Tanh)),

    ("iand", Integers, Binary(B::BitAnd)), ("ior", Integers, Binary(B::BitOr)), ("ieor", Integers, Binary(B::BitXor)),
    ("and", Integers, Binary(B::BitAnd)), ("or", Integers, Binary(B::BitOr)), ("xor", Integers, Binary(B::BitXor)),
    ("not", Integers, Complement), ("btest", Integers, BitTest), ("ishft", Integers, Shift),

    ("kind", Anything, Inquiry(|ty| (Value::Int(if ty == Type::Char { 1 } else { ty.size() as i64 }), Integer))),
    ("huge", Numbers, Inquiry(|ty| (largest(ty), ty))),
    ("tiny", Reals, Inquiry(|ty| real(ty, f32::MIN_POSITIVE, f64::MIN_POSITIVE))),
    ("epsilon", Reals, Inquiry(|ty| real(ty, f32::EPSILON, f64::EPSILON))),
    ("selected_int_kind", Integers, IntegerKind), ("selected_real_kind", Integers, RealKind),
];

/// Standard or common functions that do10 lacks. Any other unknown name is a routine from elsewhere.
const LEFT_OUT: &str = "\
    aimag associated bessel_jn bessel_yn cabs ccos cexp clog cmplx command_argument_count conjg csin csqrt dcmplx \
    dconjg dimag dreal erfc_scaled iargc selected_char_kind transfer acosd asind atand atan2d cosd sind tand \
    cotan dcosd dsind lnblnk loc sizeof time time8 mclock dtime getpid is_contiguous rank";

pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    INTRINSICS.iter().map(|&(name, ..)| name)
}

pub(crate) fn exists(name: &str) -> bool {
    names().any(|known| known == name)
}

/// The operator that a specific name stands for, with the type of its operands.
pub(crate) fn as_operator(name: &str) -> Option<(Type, Either<U, B>)> {
    let &(_, takes, does) = INTRINSICS.iter().find(|known| known.0 == name)?;
    let ty = match takes {
        Only(ty) => ty,
        Integers => Integer,
        _ if name == "mod" => Integer,
        _ => Real,
    };
    match does {
        Unary(op) | Whole(op) => Some((ty, Either::Left(op))),
        Binary(op) => Some((ty, Either::Right(op))),
        _ => None,
    }
}

pub(crate) fn is_left_out(name: &str) -> bool {
    LEFT_OUT.split(' ').any(|known| known == name)
}

pub(crate) fn unknown(name: &Name) -> Diagnostic {
    if is_left_out(&name.text) {
        return outside(name.span, &format!("intrinsics such as `{name}`"))
            .help("if it is an array of your own, declare its size; if a routine of your own, declare it EXTERNAL");
    }
    Diagnostic::error(name.span, format!("`{name}` is not an intrinsic function")).did_you_mean(&name.text, names())
}

impl Checker<'_, '_> {
    pub(crate) fn intrinsic(&mut self, name: &Name, args: &[syntax::Expr]) -> Result<Expr> {
        let wanted = if name.text == "atan" && args.len() == 2 { "atan2" } else { &name.text };
        let &(_, takes, does) = INTRINSICS.iter().find(|(known, ..)| *known == wanted).ok_or_else(|| unknown(name))?;
        check_count(name, does, args.len())?;
        let (first, rest) = (&args[0], &args[1..]);
        let int = |n| Expr::literal(Value::Int(n), Integer);
        match does {
            Inquiry(answer) => {
                let (value, ty) = answer(check_type(name, takes, self.type_asked_about(first)?, first)?);
                return Ok(Expr::literal(value, ty));
            }
            IntegerKind => return self.constant_arguments(name, ["r"], args).map(|[range]| int(integer_kind(range))),
            RealKind => {
                return self
                    .constant_arguments(name, ["p", "r"], args)
                    .map(|[digits, range]| int(real_kind(digits, range)));
            }
            _ => {}
        }
        let x = self.operand(name, takes, first)?;
        let ty = x.ty;
        Ok(match does {
            Unary(op) => x.unary(op, ty),
            Binary(op) => self.combine(name, takes, op, x, rest)?,
            Extreme(op, result) => {
                let extreme = self.combine(name, takes, op, x, rest)?;
                let ty = result.unwrap_or(extreme.ty);
                extreme.cast(ty)
            }
            Convert(ty) => x.cast(self.result_kind(ty, rest)?),
            Round(op) => x.unary(op, self.result_kind(Integer, rest)?),
            Whole(op) if rest.is_empty() => x.unary(op, ty),
            Whole(op) => x.unary(op, ty).cast(self.result_kind(Real, rest)?),
            Difference => {
                let difference = self.combine(name, takes, B::Sub, x, rest)?;
                let ty = difference.ty;
                // Adding zero makes +0 of the -0 that `dim(-0.0, 0.0)` would give.
                let zero = Expr::literal(Value::zero(ty), ty);
                let positive = difference.binary(B::Max, zero.clone(), ty);
                if ty.is_real() { positive.binary(B::Add, zero, ty) } else { positive }
            }
            DoubleProduct => self.combine(name, takes, B::Mul, x.cast(Double), rest)?,
            Complement => x.binary(B::BitXor, int(-1), ty),
            BitTest => {
                let shifted = self.combine(name, takes, B::Shr, x, rest)?;
                shifted.binary(B::BitAnd, int(1), ty).binary(B::Ne, int(0), Type::Logical)
            }
            Shift => match self.operand(name, takes, &rest[0])? {
                places if let Some(places) = places.integer() => shifted(x, places),
                places => self.elementwise(vec![x, places], ty, name.span, super::library::bits::either_way)?,
            },
            Inquiry(_) | IntegerKind | RealKind => unreachable!("it was answered above"),
        })
    }

    fn type_asked_about(&mut self, arg: &syntax::Expr) -> Result<Type> {
        match arg.reference() {
            // Asking must not make a variable of `e` in `real, parameter :: e = epsilon(e)`.
            Some((name, None)) if self.file.declaring && matches!(self.meaning(&name, false), Meaning::Undecided) => {
                Ok(self.type_of(&name))
            }
            _ => self.actual(arg).map(|arg| self.type_and_rank(&arg.what).0),
        }
    }

    /// Arguments by position or by keyword, with zero for any that is left out.
    fn constant_arguments<const N: usize>(
        &mut self,
        name: &Name,
        keywords: [&str; N],
        args: &[syntax::Expr],
    ) -> Result<[i64; N]> {
        let mut values = [0; N];
        for (position, arg) in args.iter().enumerate() {
            let (position, value) = match &arg.kind {
                ExprKind::Keyword(keyword) => {
                    let (keyword, value) = &**keyword;
                    let unknown = || Diagnostic::error(keyword.span, format!("`{name}` has no argument `{keyword}`"));
                    (keywords.iter().position(|known| *known == keyword.text).ok_or_else(unknown)?, value)
                }
                _ => (position, arg),
            };
            values[position] = self.constant_integer(value)?;
        }
        Ok(values)
    }

    fn operand(&mut self, name: &Name, takes: Takes, arg: &syntax::Expr) -> Result<Expr> {
        if let ExprKind::Keyword(_) = arg.kind {
            return Err(outside(arg.span, &format!("keywords other than KIND= in a call of `{name}`")));
        }
        let value = self.value(arg)?;
        if value.ty == Type::Char && ["max", "min"].contains(&&*name.text) {
            return Err(outside(arg.span, "uses of MAX and MIN on text"));
        }
        check_type(name, takes, value.ty, arg).map(|_| value)
    }

    /// Applies an operator to the arguments in turn. Kinds may be mixed, but not integers with reals.
    fn combine(&mut self, name: &Name, takes: Takes, op: B, mut left: Expr, rest: &[syntax::Expr]) -> Result<Expr> {
        for arg in rest {
            let mut right = self.operand(name, takes, arg)?;
            self.conform(&mut [&mut left, &mut right], arg.span)?;
            if left.ty.is_integer() != right.ty.is_integer() {
                let message =
                    format!("the arguments of `{name}` must be of one type, and the first is {}", spelt(left.ty));
                return Err(mistyped(arg.span, right.ty, &message).help("convert one of them with REAL or INT"));
            }
            let ty = wider(left.ty, right.ty);
            left = left.converted(ty).binary(op, right.converted(ty), ty);
        }
        Ok(left)
    }

    fn result_kind(&mut self, ty: Type, rest: &[syntax::Expr]) -> Result<Type> {
        match rest.first().map(|kind| (kind, &kind.kind)) {
            None => Ok(ty),
            Some((_, ExprKind::Keyword(keyword))) if keyword.0.text == "kind" => self.with_kind(ty, &keyword.1),
            Some((kind, _)) => self.with_kind(ty, kind),
        }
    }
}

/// ISHFT fills with zeros at the width of its type, while the IR shifts 64 bits and keeps the sign.
fn shifted(x: Expr, places: i64) -> Expr {
    let (ty, bits) = (x.ty, x.ty.size() as i64 * 8);
    let with = |x: Expr, op, n| x.binary(op, Expr::literal(Value::Int(n), ty), ty);
    match places {
        0 => x,
        _ if places.unsigned_abs() >= bits as u64 => with(x, B::BitAnd, 0),
        ..0 => with(with(x, B::Shr, -places), B::BitAnd, i64::MAX >> (63 - bits - places)),
        _ if bits == 64 => with(x, B::Shl, places),
        _ => with(with(x, B::Shl, 32 + places), B::Shr, 32),
    }
}

/// The smallest of gfortran's kinds that holds so many digits, even if do10 lacks it.
fn integer_kind(range: i64) -> i64 {
    match range {
        ..=2 => 1,
        3..=4 => 2,
        5..=9 => 4,
        10..=18 => 8,
        19..=38 => 16,
        _ => -1,
    }
}

/// Likewise for a precision and a range of exponents. A negative answer says which of them cannot be had.
fn real_kind(digits: i64, range: i64) -> i64 {
    match (digits, range) {
        (..=6, ..=37) => 4,
        (..=15, ..=307) => 8,
        (..=18, ..=4931) => 10,
        (..=33, ..=4931) => 16,
        (_, ..=4931) => -1,
        (..=33, _) => -2,
        _ => -3,
    }
}

fn check_count(name: &Name, does: Does, given: usize) -> Result<()> {
    let (least, most) = match does {
        Unary(_) | Complement | Inquiry(_) | IntegerKind => (1, 1),
        Convert(_) | Round(_) | Whole(_) | RealKind => (1, 2),
        Binary(_) | Difference | DoubleProduct | BitTest | Shift => (2, 2),
        Extreme(..) => (2, usize::MAX),
    };
    if (least..=most).contains(&given) {
        return Ok(());
    }
    let or_more = if most == usize::MAX { " or more" } else { "" };
    let message = format!("`{name}` takes {}{or_more}, but is given {given}", counted(least, "argument"));
    Err(Diagnostic::error(name.span, message))
}

fn check_type(name: &Name, takes: Takes, ty: Type, arg: &syntax::Expr) -> Result<Type> {
    let (wanted, help) = match takes {
        Numbers if ty == Type::Char => ("a number", "ICHAR gives the code of a letter"),
        Numbers if ty.is_logical() => ("a number", "a truth value is not a number in Fortran"),
        Integers if !ty.is_integer() => ("an INTEGER", "convert it with INT, or use the function's generic name"),
        Reals if !ty.is_real() => ("REAL or DOUBLE PRECISION", "convert it with REAL, or write a constant as in `2.0`"),
        Only(only) if ty != only => (spelt(only), "a generic name, such as SQRT for DSQRT, takes either precision"),
        _ => return Ok(ty),
    };
    Err(mistyped(arg.span, ty, &format!("the argument of `{name}` must be {wanted}")).help(help))
}

pub(crate) fn largest(ty: Type) -> Value {
    match ty {
        Integer => Value::Int(i32::MAX.into()),
        Type::Integer8 => Value::Int(i64::MAX),
        _ => real(ty, f32::MAX, f64::MAX).0,
    }
}

fn real(ty: Type, single: f32, double: f64) -> (Value, Type) {
    (if ty == Real { Value::Real(single) } else { Value::Double(double) }, ty)
}
