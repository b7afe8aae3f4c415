//! The one arithmetic that the constant folder and the interpreter share.
//!
//! Everything is inlined, so a caller that names the operator and the operands' kind gets just that operation.

use crate::{BinaryOp, UnaryOp, Value};

/// Why an operation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("division by zero")]
    DivisionByZero,
    #[error("overflow: the real value is too large for an integer, or is not a number")]
    NotAnInteger,
    #[error("no character has this code")]
    NotACharacter,
    #[error("the operator does not apply to these operands")]
    Mistyped,
}

macro_rules! real_unary {
    ($op:expr, $x:expr, $kind:path) => {
        match $op {
            UnaryOp::Neg => $kind(-$x),
            UnaryOp::Abs => $kind($x.abs()),
            UnaryOp::Sqrt => $kind($x.sqrt()),
            UnaryOp::Exp => $kind($x.exp()),
            UnaryOp::Log => $kind($x.ln()),
            UnaryOp::Log10 => $kind($x.log10()),
            UnaryOp::Sin => $kind($x.sin()),
            UnaryOp::Cos => $kind($x.cos()),
            UnaryOp::Tan => $kind($x.tan()),
            UnaryOp::Asin => $kind($x.asin()),
            UnaryOp::Acos => $kind($x.acos()),
            UnaryOp::Atan => $kind($x.atan()),
            UnaryOp::Sinh => $kind($x.sinh()),
            UnaryOp::Cosh => $kind($x.cosh()),
            UnaryOp::Tanh => $kind($x.tanh()),
            UnaryOp::Asinh => $kind(libm::asinh($x.into()) as _),
            UnaryOp::Acosh => $kind(libm::acosh($x.into()) as _),
            UnaryOp::Atanh => $kind(libm::atanh($x.into()) as _),
            UnaryOp::Erf => $kind(libm::erf($x.into()) as _),
            UnaryOp::Erfc => $kind(libm::erfc($x.into()) as _),
            UnaryOp::Logb if $x == 0.0 || !$x.is_finite() => $kind($x.abs().log2()),
            UnaryOp::Logb => $kind(libm::ilogb($x.into()) as _),
            UnaryOp::J0 => $kind(libm::j0($x.into()) as _),
            UnaryOp::J1 => $kind(libm::j1($x.into()) as _),
            UnaryOp::Y0 => $kind(libm::y0($x.into()) as _),
            UnaryOp::Y1 => $kind(libm::y1($x.into()) as _),
            UnaryOp::Gamma => $kind(libm::tgamma($x.into()) as _),
            UnaryOp::LogGamma => $kind(libm::lgamma($x.into()) as _),
            UnaryOp::Aint => $kind($x.trunc()),
            UnaryOp::Anint => $kind($x.round()),
            UnaryOp::Nint => truncated($x.round().into())?,
            UnaryOp::Floor => truncated($x.floor().into())?,
            UnaryOp::Ceiling => truncated($x.ceil().into())?,
            UnaryOp::ToInt => truncated($x.into())?,
            UnaryOp::ToReal => Value::Real($x as f32),
            UnaryOp::ToDouble => Value::Double($x.into()),
            UnaryOp::Not | UnaryOp::ToChar | UnaryOp::Length => return Err(Fault::Mistyped),
        }
    };
}

#[inline(always)]
pub fn unary(op: UnaryOp, operand: Value) -> Result<Value, Fault> {
    Ok(match (op, operand) {
        (_, Value::Real(x)) => real_unary!(op, x, Value::Real),
        (_, Value::Double(x)) => real_unary!(op, x, Value::Double),
        (UnaryOp::Neg, Value::Int(n)) => Value::Int(n.wrapping_neg()),
        (UnaryOp::Abs, Value::Int(n)) => Value::Int(n.wrapping_abs()),
        (UnaryOp::ToReal, Value::Int(n)) => Value::Real(n as f32),
        (UnaryOp::ToDouble, Value::Int(n)) => Value::Double(n as f64),
        (UnaryOp::ToChar, Value::Int(n)) => {
            Value::Char(u32::try_from(n).ok().and_then(char::from_u32).ok_or(Fault::NotACharacter)?)
        }
        (UnaryOp::ToInt, _) => Value::Int(operand.bits() as i64),
        (UnaryOp::Not, Value::Logical(b)) => Value::Logical(!b),
        _ => return Err(Fault::Mistyped),
    })
}

macro_rules! real_binary {
    ($op:expr, $x:expr, $y:expr, $kind:path) => {
        $kind(match $op {
            BinaryOp::Add => $x + $y,
            BinaryOp::Sub => $x - $y,
            BinaryOp::Mul => $x * $y,
            BinaryOp::Div => $x / $y,
            BinaryOp::Mod => $x % $y,
            BinaryOp::Pow => $x.powf($y),
            BinaryOp::Min if $y < $x || $x.is_nan() => $y,
            BinaryOp::Max if $y > $x || $x.is_nan() => $y,
            BinaryOp::Min | BinaryOp::Max => $x,
            BinaryOp::Sign => $x.copysign($y),
            BinaryOp::Atan2 => $x.atan2($y),
            BinaryOp::Hypot => $x.hypot($y),
            BinaryOp::NextAfter if $y > $x => $x.next_up(),
            BinaryOp::NextAfter if $y < $x => $x.next_down(),
            BinaryOp::NextAfter if $x.is_nan() => $x,
            BinaryOp::NextAfter => $y,
            BinaryOp::Scalb => libm::scalbn($x.into(), $y as i32) as _,
            BinaryOp::Modulo => match $x % $y {
                rest if rest == 0.0 => rest.copysign($y),
                rest if (rest < 0.0) != ($y < 0.0) => rest + $y,
                rest => rest,
            },
            _ => return compare($op, $x, $y),
        })
    };
}

/// Repeated squaring in the order that gfortran's library uses, which decides the last digit.
macro_rules! real_power {
    ($x:expr, $n:expr) => {{
        let product = power($x, $n.unsigned_abs(), 1.0, |a, b| a * b);
        if $n < 0 { 1.0 / product } else { product }
    }};
}

#[inline(always)]
pub fn binary(op: BinaryOp, left: Value, right: Value) -> Result<Value, Fault> {
    Ok(match (left, right) {
        (Value::Int(m), Value::Int(n)) => return integer(op, m, n),
        (Value::Real(x), Value::Real(y)) => real_binary!(op, x, y, Value::Real),
        (Value::Double(x), Value::Double(y)) => real_binary!(op, x, y, Value::Double),
        (Value::Real(x), Value::Int(n)) if op == BinaryOp::Pow => Value::Real(real_power!(x, n)),
        (Value::Double(x), Value::Int(n)) if op == BinaryOp::Pow => Value::Double(real_power!(x, n)),
        (Value::Logical(p), Value::Logical(q)) => match op {
            BinaryOp::And => Value::Logical(p & q),
            BinaryOp::Or => Value::Logical(p | q),
            _ => return compare(op, p, q),
        },
        (Value::Char(c), Value::Char(d)) => return compare(op, c, d),
        _ => return Err(Fault::Mistyped),
    })
}

#[inline(always)]
fn integer(op: BinaryOp, m: i64, n: i64) -> Result<Value, Fault> {
    Ok(Value::Int(match op {
        BinaryOp::Add => m.wrapping_add(n),
        BinaryOp::Sub => m.wrapping_sub(n),
        BinaryOp::Mul => m.wrapping_mul(n),
        BinaryOp::Div | BinaryOp::Mod | BinaryOp::Modulo if n == 0 => return Err(Fault::DivisionByZero),
        BinaryOp::Div => m.wrapping_div(n),
        BinaryOp::Mod => m.wrapping_rem(n),
        BinaryOp::Modulo => match m.wrapping_rem(n) {
            rest if rest != 0 && (rest < 0) != (n < 0) => rest + n,
            rest => rest,
        },
        BinaryOp::Pow if n < 0 && m == 0 => return Err(Fault::DivisionByZero),
        BinaryOp::Pow if n < 0 && m.unsigned_abs() > 1 => 0,
        BinaryOp::Pow => power(m, n.unsigned_abs(), 1, i64::wrapping_mul),
        BinaryOp::Min => m.min(n),
        BinaryOp::Max => m.max(n),
        BinaryOp::Sign if n < 0 => m.wrapping_abs().wrapping_neg(),
        BinaryOp::Sign => m.wrapping_abs(),
        BinaryOp::BitAnd => m & n,
        BinaryOp::BitOr => m | n,
        BinaryOp::BitXor => m ^ n,
        BinaryOp::Shl => m.wrapping_shl(n as u32),
        BinaryOp::Shr => m.wrapping_shr(n as u32),
        _ => return compare(op, m, n),
    }))
}

#[inline(always)]
fn compare<T: PartialOrd>(op: BinaryOp, left: T, right: T) -> Result<Value, Fault> {
    Ok(Value::Logical(match op {
        BinaryOp::Eq => left == right,
        BinaryOp::Ne => left != right,
        BinaryOp::Lt => left < right,
        BinaryOp::Le => left <= right,
        BinaryOp::Gt => left > right,
        BinaryOp::Ge => left >= right,
        _ => return Err(Fault::Mistyped),
    }))
}

fn power<T: Copy>(mut base: T, mut exponent: u64, one: T, times: impl Fn(T, T) -> T) -> T {
    let mut product = one;
    while exponent > 0 {
        if exponent % 2 == 1 {
            product = times(product, base);
        }
        base = times(base, base);
        exponent /= 2;
    }
    product
}

#[inline(always)]
fn truncated(x: f64) -> Result<Value, Fault> {
    let limit = -(i64::MIN as f64);
    if (-limit..limit).contains(&x) { Ok(Value::Int(x as i64)) } else { Err(Fault::NotAnInteger) }
}

/// The greatest common divisor, which for zero and `n` is `n`.
pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Value::{Int, Real};

    #[test]
    fn division_truncates_and_modulo_floors() {
        assert_eq!(binary(BinaryOp::Div, Int(-7), Int(2)), Ok(Int(-3)));
        assert_eq!(binary(BinaryOp::Mod, Int(-7), Int(2)), Ok(Int(-1)));
        assert_eq!(binary(BinaryOp::Modulo, Int(-7), Int(2)), Ok(Int(1)));
        assert_eq!(binary(BinaryOp::Div, Int(i64::MIN), Int(-1)), Ok(Int(i64::MIN)));
        assert_eq!(binary(BinaryOp::Mod, Int(1), Int(0)), Err(Fault::DivisionByZero));
    }

    #[test]
    fn negative_powers_of_integers_truncate() {
        let powers = [2, 1, -1].map(|base| binary(BinaryOp::Pow, Int(base), Int(-3)));
        assert_eq!(powers, [Ok(Int(0)), Ok(Int(1)), Ok(Int(-1))]);
        assert_eq!(binary(BinaryOp::Pow, Real(2.0), Int(-2)), Ok(Real(0.25)));
    }

    #[test]
    fn a_real_too_large_for_an_integer_is_a_fault() {
        assert_eq!(unary(UnaryOp::ToInt, Real(-2.9)), Ok(Int(-2)));
        assert_eq!(unary(UnaryOp::ToInt, Real(1e19)), Err(Fault::NotAnInteger));
        assert_eq!(unary(UnaryOp::Nint, Real(f32::NAN)), Err(Fault::NotAnInteger));
    }
}
