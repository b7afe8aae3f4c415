//! Intervals of integers, and arithmetic on them.
//!
//! ```text
//! [1, 10] + [0, 5] = [1, 15]        [-2, 3] * [4, 5] = [-10, 15]
//! ```
//!
//! The bounds are those of 64-bit integers. A result that might wrap round could be anything.

use std::fmt;

use do10_ir::{BinaryOp, Expr, Operand, Routine, Type, UnaryOp, Value, VarId, arith};

/// A bound further from zero than this has come from the size of a type, and tells a reader nothing.
const LARGEST_SHOWN: i64 = 2_000_000_000;

/// The integers from `low` to `high`. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const ANY: Range = Range { low: i64::MIN, high: i64::MAX };
    const INTEGER: Range = Range { low: i32::MIN as i64, high: i32::MAX as i64 };

    pub const fn exactly(n: i64) -> Range {
        Range { low: n, high: n }
    }

    pub(crate) fn of_type(ty: Type) -> Range {
        if ty == Type::Integer { Range::INTEGER } else { Range::ANY }
    }

    fn between(low: i64, high: i64) -> Option<Range> {
        (low <= high).then_some(Range { low, high })
    }

    /// From the least of two true results to the greatest.
    pub(crate) fn unless_wrapped(low: i128, high: i128) -> Range {
        match (i64::try_from(low), i64::try_from(high)) {
            (Ok(low), Ok(high)) => Range { low, high },
            _ => Range::ANY,
        }
    }

    pub fn contains(self, n: i64) -> bool {
        self.low <= n && n <= self.high
    }

    pub fn is_within(self, other: Range) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    /// The least range that holds both.
    pub fn hull(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn common(self, other: Range) -> Option<Range> {
        Range::between(self.low.max(other.low), self.high.min(other.high))
    }

    /// The greatest absolute value in it.
    pub fn magnitude(self) -> i128 {
        i128::from(self.low).abs().max(i128::from(self.high).abs())
    }

    /// What a variable of this type holds once it is assigned. If the value does not fit, the run ends there.
    pub fn stored_as(self, ty: Type) -> Range {
        let Range { low, high } = Range::of_type(ty);
        Range { low: self.low.clamp(low, high), high: self.high.clamp(low, high) }
    }

    /// The same, with no bound in place of one that is too large to be worth reading.
    pub fn rounded(self) -> Range {
        if self.low == self.high {
            return self;
        }
        let low = if self.low < -LARGEST_SHOWN { i64::MIN } else { self.low };
        let high = if self.high > LARGEST_SHOWN { i64::MAX } else { self.high };
        Range { low, high }
    }

    /// The values of an integer expression, given those of its variables.
    pub fn of_expr(routine: &Routine, expr: Expr, range_of: impl Fn(VarId) -> Range) -> Range {
        let range = |operand: Operand| operand.int().map(Range::exactly).or(operand.var().map(&range_of));
        let range = |operand: Operand| range(operand).unwrap_or(Range::ANY);
        let has_integers = expr.operands().all(|operand| operand.ty(routine).is_integer());
        match expr {
            Expr::Copy(a) if has_integers => range(a),
            Expr::Unary(op, a) if has_integers => Range::unary(op, range(a)),
            Expr::Binary(BinaryOp::Mul, a, b) if has_integers && a == b => range(a).squared(),
            Expr::Binary(op, a, b) if has_integers => Range::binary(op, range(a), range(b)).unwrap_or(Range::ANY),
            _ => expr.ty(routine).map_or(Range::ANY, Range::of_type),
        }
    }

    pub fn unary(op: UnaryOp, a: Range) -> Range {
        let (low, high) = (i128::from(a.low), i128::from(a.high));
        match op {
            UnaryOp::ToInt => a,
            UnaryOp::Neg => Range::unless_wrapped(-high, -low),
            UnaryOp::Abs => Range::unless_wrapped(low.max(-high).max(0), a.magnitude()),
            _ => Range::ANY,
        }
    }

    /// `None` if it is sure to fail.
    pub fn binary(op: BinaryOp, a: Range, b: Range) -> Option<Range> {
        use BinaryOp::*;
        if a.low == a.high && b.low == b.high {
            let result = arith::binary(op, Value::Int(a.low), Value::Int(b.low)).ok()?;
            return Some(if let Value::Int(n) = result { Range::exactly(n) } else { Range::ANY });
        }
        let is_shift = b.is_within(Range { low: 0, high: 63 });
        Some(match op {
            Add => Range::by_corners(a, b, |x, y| x + y),
            Sub => Range::by_corners(a, b, |x, y| x - y),
            Mul => Range::by_corners(a, b, |x, y| x * y),
            Min => Range::by_corners(a, b, i128::min),
            Max => Range::by_corners(a, b, i128::max),
            Shl if is_shift => Range::by_corners(a, b, |x, y| x << y),
            Shr if is_shift => Range::by_corners(a, b, |x, y| x >> y),
            Div => b.without_zero().map(|b| Range::by_corners(a, b, |x, y| x / y)).reduce(Range::hull)?,
            // A remainder is smaller than its divisor. That of `%` has the sign of the dividend, and is no larger.
            Mod => {
                let most = b.without_zero().map(Range::magnitude).max()? - 1;
                Range::unless_wrapped(i128::from(a.low).clamp(-most, 0), i128::from(a.high).clamp(0, most))
            }
            Modulo => b.without_zero().map(Range::towards_zero).reduce(Range::hull)?,
            Pow if b == Range::exactly(2) => a.squared(),
            BitAnd if a.low >= 0 || b.low >= 0 => {
                let masks = [a, b].into_iter().filter(|mask| mask.low >= 0);
                Range { low: 0, high: masks.map(|mask| mask.high).min()? }
            }
            _ => Range::ANY,
        })
    }

    fn squared(self) -> Range {
        let size = Range::unary(UnaryOp::Abs, self);
        Range::by_corners(size, size, |x, y| x * y)
    }

    /// For an operator that, with either operand fixed, only rises or only falls.
    fn by_corners(a: Range, b: Range, op: fn(i128, i128) -> i128) -> Range {
        let corners = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
        let mut results = corners.map(|(x, y)| op(x.into(), y.into()));
        results.sort_unstable();
        Range::unless_wrapped(results[0], results[3])
    }

    /// Its negative part and its positive part.
    fn without_zero(self) -> impl Iterator<Item = Range> {
        [Range::between(self.low, self.high.min(-1)), Range::between(self.low.max(1), self.high)].into_iter().flatten()
    }

    /// For a range of one sign, zero and the integers that lie between zero and some member.
    fn towards_zero(self) -> Range {
        if self.low > 0 { Range { low: 0, high: self.high - 1 } } else { Range { low: self.low + 1, high: 0 } }
    }

    /// The members `x` for which `x op y` is true of some `y` in the other range.
    pub fn satisfying(self, op: BinaryOp, other: Range) -> Option<Range> {
        let is_one_value = other.low == other.high;
        match op {
            BinaryOp::Eq => self.common(other),
            BinaryOp::Lt => Range::between(self.low, self.high.min(other.high.checked_sub(1)?)),
            BinaryOp::Le => Range::between(self.low, self.high.min(other.high)),
            BinaryOp::Gt => Range::between(self.low.max(other.low.checked_add(1)?), self.high),
            BinaryOp::Ge => Range::between(self.low.max(other.low), self.high),
            // A range has no holes, so it can lose only an end.
            BinaryOp::Ne if is_one_value && other.low == self.low => self.satisfying(BinaryOp::Gt, other),
            BinaryOp::Ne if is_one_value && other.low == self.high => self.satisfying(BinaryOp::Lt, other),
            _ => Some(self),
        }
    }

    /// The outcome of a comparison, if it is the same for all the members of both.
    pub fn compare(op: BinaryOp, a: Range, b: Range) -> Option<bool> {
        let may_be_true = a.satisfying(op, b).is_some();
        let may_be_false = a.satisfying(op.opposite(Type::Integer)?, b).is_some();
        (may_be_true != may_be_false).then_some(may_be_true)
    }
}

/// `[0, 99]`, or `[1, ∞]`
impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_open = self.low != self.high;
        let low = if is_open && self.low == i64::MIN { "-∞".into() } else { self.low.to_string() };
        let high = if is_open && self.high == i64::MAX { "∞".into() } else { self.high.to_string() };
        write!(f, "[{low}, {high}]")
    }
}
