//! The mathematical routines, which give what the interpreter's own arithmetic does.

use do10_ir::run::Trap;
use do10_ir::{BinaryOp, Type, UnaryOp, Value, arith};

use super::{Core, Played};

/// Each has the type of its first argument.
#[derive(Clone, Copy)]
pub(super) enum Function {
    Unary(UnaryOp, Type),
    Binary(BinaryOp, Type),
    /// `floor` and `ceil`, whose results are reals.
    Whole(fn(f64) -> f64, Type),
    SineAndCosine(Type),
    /// libgcc's power by an integer, which takes the reciprocal last.
    Power(Type),
    /// libgfortran's, which takes it first.
    FortranPower(Type),
}

pub(super) fn function(name: &str) -> Option<Function> {
    if let Some(types) = name.strip_prefix("_gfortran_pow_") {
        let base = types.strip_suffix("_i4").or(types.strip_suffix("_i8"))?;
        let bases = [("i4", Type::Integer), ("i8", Type::Integer8), ("r4", Type::Real), ("r8", Type::Double)];
        return Some(Function::FortranPower(bases.iter().find(|known| known.0 == base)?.1));
    }
    match name {
        "__powisf2" => Some(Function::Power(Type::Real)),
        "__powidf2" => Some(Function::Power(Type::Double)),
        _ => of_type(name, Type::Double).or_else(|| of_type(name.strip_suffix('f')?, Type::Real)),
    }
}

fn of_type(name: &str, ty: Type) -> Option<Function> {
    Some(match name {
        "fabs" => Function::Unary(UnaryOp::Abs, ty),
        "trunc" => Function::Unary(UnaryOp::Aint, ty),
        "round" => Function::Unary(UnaryOp::Anint, ty),
        "lround" | "llround" => Function::Unary(UnaryOp::Nint, ty),
        "floor" => Function::Whole(f64::floor, ty),
        "ceil" => Function::Whole(f64::ceil, ty),
        "pow" => Function::Binary(BinaryOp::Pow, ty),
        "fmod" => Function::Binary(BinaryOp::Mod, ty),
        "atan2" => Function::Binary(BinaryOp::Atan2, ty),
        "hypot" => Function::Binary(BinaryOp::Hypot, ty),
        "nextafter" => Function::Binary(BinaryOp::NextAfter, ty),
        "scalb" => Function::Binary(BinaryOp::Scalb, ty),
        "fmin" => Function::Binary(BinaryOp::Min, ty),
        "fmax" => Function::Binary(BinaryOp::Max, ty),
        "copysign" => Function::Binary(BinaryOp::Sign, ty),
        "sincos" => Function::SineAndCosine(ty),
        _ => {
            let mut named_as_in_c = UnaryOp::ALL.iter().filter(|op| (UnaryOp::Sqrt..=UnaryOp::LogGamma).contains(op));
            Function::Unary(*named_as_in_c.find(|op| op.spelling() == name)?, ty)
        }
    })
}

impl Function {
    pub(super) fn play(self, core: &mut Core) -> Played {
        let unary = |op, x| arith::unary(op, x).map_err(Trap::from);
        let binary = |op, x, y| arith::binary(op, x, y).map_err(Trap::from);
        Ok(Some(match self {
            Function::Unary(op, ty) => unary(op, core.real_argument(0, ty)?)?,
            Function::Binary(op, ty) => binary(op, core.real_argument(0, ty)?, core.real_argument(1, ty)?)?,
            Function::Whole(whole, ty) => match core.real_argument(0, ty)? {
                Value::Real(x) => Value::Real(whole(x.into()) as f32),
                x => Value::Double(whole(f64::from_bits(x.bits()))),
            },
            Function::SineAndCosine(ty) => {
                let x = core.real_argument(0, ty)?;
                for (op, address) in [UnaryOp::Sin, UnaryOp::Cos].into_iter().zip(core.arguments::<2>()?) {
                    core.memory.store(address, ty.size() as u8, unary(op, x)?.bits() as i64)?;
                }
                return Ok(None);
            }
            Function::Power(ty) => {
                let [n] = core.arguments()?;
                binary(BinaryOp::Pow, core.real_argument(0, ty)?, Value::Int((n as i32).into()))?
            }
            Function::FortranPower(ty) if ty.is_integer() => {
                let [m, n] = core.arguments()?;
                let power = binary(BinaryOp::Pow, Value::Int(m), Value::Int(n))?;
                if ty == Type::Integer { Value::Int((power.bits() as i32).into()) } else { power }
            }
            Function::FortranPower(ty) => {
                let [n] = core.arguments()?;
                let base = binary(BinaryOp::Pow, core.real_argument(0, ty)?, Value::Int(n.signum()))?;
                binary(BinaryOp::Pow, base, Value::Int(n.saturating_abs()))?
            }
        }))
    }
}
