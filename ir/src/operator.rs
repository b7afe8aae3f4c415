//! Operators and intrinsic functions: their spelling, typing and algebra. `arith` computes them.

use crate::{Operand, Type};

/// Declares an operator enum together with its spellings, so that the two cannot drift apart.
macro_rules! operators {
    ($(#[$doc:meta])* $name:ident { $($(#[$op_doc:meta])* $op:ident = $spelling:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($(#[$op_doc])* $op,)* }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$op,)*];

            pub fn spelling(self) -> &'static str {
                match self { $($name::$op => $spelling,)* }
            }
        }
    };
}

operators! {
    /// `-` and `not` are written before their operand; the rest as `f(y)`.
    UnaryOp {
        Neg = "-", Not = "not", Abs = "abs",
        Sqrt = "sqrt", Exp = "exp", Log = "log", Log10 = "log10",
        Sin = "sin", Cos = "cos", Tan = "tan", Asin = "asin", Acos = "acos", Atan = "atan",
        Sinh = "sinh", Cosh = "cosh", Tanh = "tanh", Asinh = "asinh", Acosh = "acosh", Atanh = "atanh",
        Erf = "erf", Erfc = "erfc", Logb = "logb", J0 = "j0", J1 = "j1", Y0 = "y0", Y1 = "y1",
        Gamma = "tgamma", LogGamma = "lgamma",
        Aint = "aint", Anint = "anint", Nint = "nint", Floor = "floor", Ceiling = "ceiling",
        ToInt = "cvttoint", ToReal = "cvttoreal", ToDouble = "cvttodouble", ToChar = "cvttochar",
        /// How many cells the array at an address has.
        Length = "length",
    }
}

operators! {
    /// Those from `Min` on are written as `f(y, z)`; the rest between their operands.
    BinaryOp {
        Add = "+", Sub = "-", Mul = "*", Div = "/", Mod = "%", Pow = "**",
        Eq = "==", Ne = "!=", Lt = "<", Le = "<=", Gt = ">", Ge = ">=",
        And = "and", Or = "or", Shl = "<<", Shr = ">>",
        Min = "min", Max = "max", Sign = "sign", Modulo = "modulo", Atan2 = "atan2",
        Hypot = "hypot", NextAfter = "nextafter", Scalb = "scalb",
        BitAnd = "iand", BitOr = "ior", BitXor = "ieor",
    }
}

/// Whether a function is one of the C library's rarer ones, whose name a program may take for a routine of its own.
pub fn is_rare_function(name: &str) -> bool {
    let unary = UnaryOp::ALL.iter().filter(|op| (UnaryOp::Asinh..=UnaryOp::LogGamma).contains(op));
    let binary = BinaryOp::ALL.iter().filter(|op| (BinaryOp::Hypot..=BinaryOp::Scalb).contains(op));
    unary.map(|op| op.spelling()).chain(binary.map(|op| op.spelling())).any(|known| known == name)
}

impl UnaryOp {
    /// The result's type, if the operator applies. No conversion is implicit.
    pub fn result(self, operand: Type) -> Option<Type> {
        use UnaryOp::*;
        let ty = operand.widened();
        let number = ty.is_integer() || ty.is_real();
        match self {
            Neg | Abs => number.then_some(ty),
            Not => ty.is_logical().then_some(ty),
            Nint | Floor | Ceiling => ty.is_real().then_some(Type::Integer8),
            ToInt => (!ty.is_address()).then_some(Type::Integer8),
            ToReal => number.then_some(Type::Real),
            ToDouble => number.then_some(Type::Double),
            ToChar => ty.is_integer().then_some(Type::Char),
            Length => ty.is_address().then_some(Type::Integer8),
            Sqrt | Exp | Log | Log10 | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh
            | Atanh | Erf | Erfc | Logb | J0 | J1 | Y0 | Y1 | Gamma | LogGamma | Aint | Anint => {
                ty.is_real().then_some(ty)
            }
        }
    }
}

impl BinaryOp {
    /// The result's type, if the operator applies. No conversion is implicit.
    pub fn result(self, left: Type, right: Type) -> Option<Type> {
        use BinaryOp::*;
        let (left, right) = (left.widened(), right.widened());
        match self {
            Add | Sub if left.is_address() && right.is_integer() => Some(left),
            Add if left.is_integer() && right.is_address() => Some(right),
            Pow if left.is_real() && right.is_integer() => Some(left),
            _ if left != right || left.is_address() => None,
            Eq | Ne => Some(Type::Logical),
            Lt | Le | Gt | Ge => (!left.is_logical()).then_some(Type::Logical),
            And | Or => left.is_logical().then_some(left),
            Shl | Shr | BitAnd | BitOr | BitXor => left.is_integer().then_some(left),
            Atan2 | Hypot | NextAfter | Scalb => left.is_real().then_some(left),
            Add | Sub | Mul | Div | Mod | Pow | Min | Max | Sign | Modulo => {
                (left.is_integer() || left.is_real()).then_some(left)
            }
        }
    }

    /// How large the left operand must grow before dividing, shifting or masking it by this constant shows all that it
    /// does, if that is larger than the numbers that people try.
    pub fn period(self, right: Operand) -> Option<i64> {
        let period = match (self, right.int()?) {
            (BinaryOp::Div | BinaryOp::Mod | BinaryOp::Modulo, divisor) => divisor.checked_abs()?,
            (BinaryOp::Shr, places) => 1 << (places & 63).min(62),
            (BinaryOp::BitAnd, mask) if mask & mask.wrapping_add(1) == 0 => mask.checked_add(1)?,
            (BinaryOp::BitAnd, mask) => 1 << mask.trailing_zeros().min(62),
            _ => return None,
        };
        (period >= 100).then_some(period)
    }

    pub fn is_infix(self) -> bool {
        self < BinaryOp::Min
    }

    pub fn is_comparison(self) -> bool {
        (BinaryOp::Eq..=BinaryOp::Ge).contains(&self)
    }

    /// The operator that gives the same result with its operands exchanged.
    pub fn mirrored(self) -> Option<BinaryOp> {
        use BinaryOp::*;
        match self {
            Add | Mul | Eq | Ne | And | Or | BitAnd | BitOr | BitXor => Some(self),
            Lt => Some(Gt),
            Le => Some(Ge),
            Gt => Some(Lt),
            Ge => Some(Le),
            _ => None,
        }
    }

    /// The comparison that holds exactly when this one does not. A NaN leaves `<` on reals without one.
    pub fn opposite(self, operands: Type) -> Option<BinaryOp> {
        use BinaryOp::*;
        match self {
            Eq => Some(Ne),
            Ne => Some(Eq),
            _ if operands.is_real() => None,
            Lt => Some(Ge),
            Le => Some(Gt),
            Gt => Some(Le),
            Ge => Some(Lt),
            _ => None,
        }
    }
}
