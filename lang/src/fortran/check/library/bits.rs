//! The intrinsics on bits. Fortran's work at the width of their type, while the IR's shifts have 64 bits and keep the
//! sign.

use do10_ir::BinaryOp::{Add, BitAnd, BitOr, BitXor, Ge, Ne, Shl, Shr};
use do10_ir::Type;

use super::{Arguments, Formula};
use crate::fortran::Result;
use crate::fortran::check::Checker;
use crate::fortran::check::build::int;
use crate::fortran::typed::Expr;

impl Checker<'_, '_> {
    pub(crate) fn on_bits(&mut self, args: &Arguments, formula: Formula) -> Result<Expr> {
        let keywords = args.given.iter().filter(|it| it.1.is_some() || it.0 != "size");
        let operands = keywords.map(|it| self.integers(args, it.0)).collect::<Result<Vec<_>>>()?;
        let ty = operands[0].ty;
        self.elementwise(operands, ty, args.name.span, formula)
    }

    pub(crate) fn count_bits(&mut self, args: &Arguments, formula: Formula) -> Result<Expr> {
        Ok(self.on_bits(args, formula)?.cast(Type::Integer))
    }

    pub(crate) fn mask_of_bits(&mut self, args: &Arguments, formula: Formula) -> Result<Expr> {
        let count = self.integers(args, "i")?;
        let count = self.with_result_kind(args, count)?;
        self.elementwise(vec![count.clone()], count.ty, args.name.span, formula)
    }

    /// BGE and its kin. With their highest bits turned over, numbers without signs compare as those with signs do.
    pub(crate) fn compare_bits(&mut self, args: &Arguments, op: do10_ir::BinaryOp) -> Result<Expr> {
        let operands = vec![self.integers(args, "i")?, self.integers(args, "j")?];
        self.elementwise(operands, Type::Logical, args.name.span, |_, it| {
            let unsigned =
                |x: &Expr| x.clone().with(BitAnd, low_bits(int(width(x)))).with(BitXor, int(1).with(Shl, int(63)));
            unsigned(&it[0]).with(op, unsigned(&it[1]))
        })
    }

    /// `call mvbits(from, frompos, len, to, topos)`
    pub(super) fn move_bits(&mut self, args: &Arguments) -> Result<()> {
        let operands = args.given.iter().map(|it| self.integers(args, it.0)).collect::<Result<Vec<_>>>()?;
        let moved = self.elementwise(operands.clone(), operands[3].ty, args.name.span, |this, it| {
            let [bits, mask] = [field(this, it), low_bits(it[2].clone())].map(|low| low.with(Shl, it[4].clone()));
            narrowed(merged(this, &[bits, it[3].clone(), mask]), &it[3])
        })?;
        self.output(args, "to", Type::is_integer)?.inspect(|target| self.store(target, &moved, None));
        Ok(())
    }
}

fn width(x: &Expr) -> i64 {
    x.ty.size() as i64 * 8
}

/// The bits of `value` that an integer like `x` has, with the highest as its sign.
fn narrowed(value: Expr, x: &Expr) -> Expr {
    if width(x) == 64 { value } else { value.with(Shl, int(32)).with(Shr, int(32)) }
}

/// The lowest `count` bits. Two shifts can move by 64 places, which one cannot.
fn low_bits(count: Expr) -> Expr {
    let half = count.clone().with(Shr, int(1));
    int(-1).with(Shl, half.clone()).with(Shl, count.minus(half)).with(BitXor, int(-1))
}

pub(crate) fn left(checker: &mut Checker, it: &[Expr]) -> Expr {
    let shifted = narrowed(it[0].clone().with(Shl, it[1].clone()), &it[0]);
    checker.chosen(it[1].clone().with(Ge, int(width(&it[0]))), int(0), shifted)
}

pub(crate) fn right(checker: &mut Checker, it: &[Expr]) -> Expr {
    let kept = low_bits(int(width(&it[0])).minus(it[1].clone()).at_least_zero());
    narrowed(signed_right(checker, it).with(BitAnd, kept), &it[0])
}

pub(crate) fn signed_right(_: &mut Checker, it: &[Expr]) -> Expr {
    it[0].clone().with(Shr, it[1].clone().with(do10_ir::BinaryOp::Min, int(63)))
}

/// ISHFT, which goes right if its count is negative.
pub(crate) fn either_way(checker: &mut Checker, it: &[Expr]) -> Expr {
    let (leftwards, rightwards) = (left(checker, it), right(checker, &[it[0].clone(), int(0).minus(it[1].clone())]));
    checker.chosen(it[1].clone().with(Ge, int(0)), leftwards, rightwards)
}

pub(crate) fn set(_: &mut Checker, it: &[Expr]) -> Expr {
    narrowed(it[0].clone().with(BitOr, int(1).with(Shl, it[1].clone())), &it[0])
}

pub(crate) fn clear(_: &mut Checker, it: &[Expr]) -> Expr {
    narrowed(it[0].clone().with(BitAnd, int(1).with(Shl, it[1].clone()).with(BitXor, int(-1))), &it[0])
}

pub(crate) fn field(checker: &mut Checker, it: &[Expr]) -> Expr {
    narrowed(signed_right(checker, it).with(BitAnd, low_bits(it[2].clone())), &it[0])
}

/// ISHFTC turns the lowest SIZE bits, and leaves the rest.
pub(crate) fn rotate(checker: &mut Checker, it: &[Expr]) -> Expr {
    let size = it.get(2).cloned().unwrap_or(int(width(&it[0])));
    let places = checker.kept(it[1].clone().with(do10_ir::BinaryOp::Modulo, size.clone()));
    let mask = checker.kept(low_bits(size.clone()));
    let wrapped =
        signed_right(checker, &[it[0].clone(), size.minus(places.clone())]).with(BitAnd, low_bits(places.clone()));
    let turned = it[0].clone().with(Shl, places).with(BitOr, wrapped).with(BitAnd, mask.clone());
    narrowed(it[0].clone().with(BitAnd, mask.with(BitXor, int(-1))).with(BitOr, turned), &it[0])
}

/// DSHIFTL shifts the first integer, and fills it from the second.
pub(crate) fn pair_left(checker: &mut Checker, it: &[Expr]) -> Expr {
    let high = left(checker, &[it[0].clone(), it[2].clone()]);
    high.with(BitOr, right(checker, &[it[1].clone(), int(width(&it[0])).minus(it[2].clone())]))
}

pub(crate) fn pair_right(checker: &mut Checker, it: &[Expr]) -> Expr {
    pair_left(checker, &[it[0].clone(), it[1].clone(), int(width(&it[0])).minus(it[2].clone())])
}

pub(crate) fn low_mask(_: &mut Checker, it: &[Expr]) -> Expr {
    narrowed(low_bits(it[0].clone()), &it[0])
}

pub(crate) fn high_mask(_: &mut Checker, it: &[Expr]) -> Expr {
    narrowed(low_bits(int(width(&it[0])).minus(it[0].clone())).with(BitXor, int(-1)), &it[0])
}

/// The first integer's bits where the mask has ones, and the second's elsewhere.
pub(crate) fn merged(_: &mut Checker, it: &[Expr]) -> Expr {
    it[0].clone().with(BitXor, it[1].clone()).with(BitAnd, it[2].clone()).with(BitXor, it[1].clone())
}

fn bit(x: &Expr, place: Expr) -> Expr {
    x.clone().with(Shr, place).with(BitAnd, int(1))
}

pub(crate) fn ones(checker: &mut Checker, it: &[Expr]) -> Expr {
    let count = checker.started("ones", int(0));
    checker.count([int(0), int(width(&it[0]) - 1)], 1, |this, place| this.update(count, Add, bit(&it[0], place)));
    checker.current(count)
}

pub(crate) fn parity(checker: &mut Checker, it: &[Expr]) -> Expr {
    ones(checker, it).with(BitAnd, int(1))
}

pub(crate) fn leading_zeros(checker: &mut Checker, it: &[Expr]) -> Expr {
    zeros(checker, &it[0], [int(width(&it[0]) - 1), int(0)], -1)
}

pub(crate) fn trailing_zeros(checker: &mut Checker, it: &[Expr]) -> Expr {
    zeros(checker, &it[0], [int(0), int(width(&it[0]) - 1)], 1)
}

fn zeros(checker: &mut Checker, x: &Expr, places: [Expr; 2], step: i64) -> Expr {
    let count = checker.started("zeros", int(0));
    checker.count(places, step, |this, place| {
        this.leave_if(bit(x, place).with(Ne, int(0)));
        this.update(count, Add, int(1));
    });
    checker.current(count)
}
