//! The intrinsics that take more than an operator or two: those on arrays, text and bits, and the subroutines.

pub(super) mod bits;
mod reals;
mod subroutines;

use do10_ir::{BinaryOp as B, Type, UnaryOp as U};

pub(crate) use subroutines::{CLOCK, is_subroutine};

use super::Checker;
use super::arguments::{Actual, matched};
use super::expr::mistyped;
use super::text::Sought;
use crate::Diagnostic;
use crate::fortran::syntax::Name;
use crate::fortran::typed::{Expr, Piece};
use crate::fortran::{Result, outside};

type Builder = fn(&mut Checker, &mut Arguments) -> Result<Expr>;
/// It is given the arguments in order, each a scalar that may be named many times.
type Formula = fn(&mut Checker, &[Expr]) -> Expr;

/// Each with the keywords of its arguments, in order.
#[rustfmt::skip]
static FUNCTIONS: &[(&str, &str, Builder)] = &[
    ("size", "array dim kind", |c, a| c.size(a)), ("shape", "source", |c, a| c.shape_of(a)),
    ("lbound", "array dim kind", |c, a| c.bounds_of(a, false)), ("ubound", "array dim kind", |c, a| c.bounds_of(a, true)),
    ("allocated", "array", |c, a| c.allocated(a)), ("present", "a", |c, a| c.present(a)),

    ("sum", "array dim mask", |c, a| c.total(a, B::Add)), ("product", "array dim mask", |c, a| c.total(a, B::Mul)),
    ("maxval", "array dim mask", |c, a| c.total(a, B::Max)), ("minval", "array dim mask", |c, a| c.total(a, B::Min)),
    ("iall", "array dim mask", |c, a| c.total(a, B::BitAnd)), ("iany", "array dim mask", |c, a| c.total(a, B::BitOr)),
    ("iparity", "array dim mask", |c, a| c.total(a, B::BitXor)), ("parity", "mask dim", |c, a| c.tally(a, B::Ne)),
    ("any", "mask dim", |c, a| c.tally(a, B::Or)), ("all", "mask dim", |c, a| c.tally(a, B::And)),
    ("count", "mask dim kind", |c, a| c.tally(a, B::Add)),
    ("maxloc", "array dim mask kind back", |c, a| c.location(a, B::Gt)), ("minloc", "array dim mask kind back", |c, a| c.location(a, B::Lt)),
    ("findloc", "array value dim mask kind back", |c, a| c.location(a, B::Eq)),
    ("norm2", "x dim", |c, a| c.norm(a)), ("dot_product", "vector_a vector_b", |c, a| c.dot_product(a)),
    ("matmul", "matrix_a matrix_b", |c, a| c.matrix_product(a)),

    ("transpose", "matrix", |c, a| c.transpose(a)), ("reshape", "source shape pad order", |c, a| c.reshape(a)),
    ("spread", "source dim ncopies", |c, a| c.spread(a)), ("pack", "array mask", |c, a| c.pack(a)),
    ("cshift", "array shift dim", |c, a| c.shift(a, true)), ("eoshift", "array shift boundary dim", |c, a| c.shift(a, false)),
    ("merge", "tsource fsource mask", |c, a| c.merge(a)), ("unpack", "vector mask field", |c, a| c.unpack(a)),

    ("len", "string kind", |c, a| c.len(a)), ("len_trim", "string kind", |c, a| c.len_trim(a)),
    ("trim", "string", |c, a| c.trim(a)), ("repeat", "string ncopies", |c, a| c.repeat(a)),
    ("adjustl", "string", |c, a| c.adjust(a, false)), ("adjustr", "string", |c, a| c.adjust(a, true)),
    ("index", "string substring back kind", |c, a| c.search_text(a, Sought::Substring)),
    ("scan", "string set back kind", |c, a| c.search_text(a, Sought::Member)),
    ("verify", "string set back kind", |c, a| c.search_text(a, Sought::Stranger)),
    ("char", "i", |c, a| c.letter_of_code(a)), ("achar", "i", |c, a| c.letter_of_code(a)),
    ("ichar", "c kind", |c, a| c.code_of_letter(a)), ("iachar", "c kind", |c, a| c.code_of_letter(a)),
    ("lge", "string_a string_b", |c, a| c.lexically(a, B::Ge)), ("lgt", "string_a string_b", |c, a| c.lexically(a, B::Gt)),
    ("lle", "string_a string_b", |c, a| c.lexically(a, B::Le)), ("llt", "string_a string_b", |c, a| c.lexically(a, B::Lt)),
    ("new_line", "a", |_, _| Ok(Expr::text(vec![Piece::Literal(vec![b'\n'])]))),

    ("ibset", "i pos", |c, a| c.on_bits(a, bits::set)), ("ibclr", "i pos", |c, a| c.on_bits(a, bits::clear)),
    ("ibits", "i pos len", |c, a| c.on_bits(a, bits::field)), ("ishftc", "i shift size", |c, a| c.on_bits(a, bits::rotate)),
    ("shiftl", "i shift", |c, a| c.on_bits(a, bits::left)), ("lshift", "i shift", |c, a| c.on_bits(a, bits::left)),
    ("shiftr", "i shift", |c, a| c.on_bits(a, bits::right)),
    ("shifta", "i shift", |c, a| c.on_bits(a, bits::signed_right)), ("rshift", "i shift", |c, a| c.on_bits(a, bits::signed_right)),
    ("popcnt", "i", |c, a| c.count_bits(a, bits::ones)), ("poppar", "i", |c, a| c.count_bits(a, bits::parity)),
    ("leadz", "i", |c, a| c.count_bits(a, bits::leading_zeros)), ("trailz", "i", |c, a| c.count_bits(a, bits::trailing_zeros)),
    ("dshiftl", "i j shift", |c, a| c.on_bits(a, bits::pair_left)), ("dshiftr", "i j shift", |c, a| c.on_bits(a, bits::pair_right)),
    ("maskl", "i kind", |c, a| c.mask_of_bits(a, bits::high_mask)), ("maskr", "i kind", |c, a| c.mask_of_bits(a, bits::low_mask)),
    ("merge_bits", "i j mask", |c, a| c.on_bits(a, bits::merged)),
    ("bge", "i j", |c, a| c.compare_bits(a, B::Ge)), ("bgt", "i j", |c, a| c.compare_bits(a, B::Gt)),
    ("ble", "i j", |c, a| c.compare_bits(a, B::Le)), ("blt", "i j", |c, a| c.compare_bits(a, B::Lt)),
    ("exponent", "x", |c, a| c.on_reals(a, reals::exponent).map(|it| it.cast(Type::Integer))),
    ("fraction", "x", |c, a| c.on_reals(a, reals::fraction)), ("scale", "x i", |c, a| c.on_reals(a, reals::scale)),
    ("spacing", "x", |c, a| c.on_reals(a, reals::spacing)), ("rrspacing", "x", |c, a| c.on_reals(a, reals::reciprocal_spacing)),
    ("set_exponent", "x i", |c, a| c.on_reals(a, reals::set_exponent)), ("nearest", "x s", |c, a| c.on_reals(a, reals::nearest)),
    ("bit_size", "i", |c, a| c.model(a, [32, 64, 0, 0])), ("storage_size", "a", |c, a| c.model(a, [32, 64, 32, 64])),
    ("digits", "x", |c, a| c.model(a, [31, 63, 24, 53])), ("radix", "x", |c, a| c.model(a, [2; 4])),
    ("precision", "x", |c, a| c.model(a, [0, 0, 6, 15])), ("range", "x", |c, a| c.model(a, [9, 18, 37, 307])),
    ("maxexponent", "x", |c, a| c.model(a, [0, 0, 128, 1024])), ("minexponent", "x", |c, a| c.model(a, [0, 0, -125, -1021])),

    ("erf", "x", |c, a| c.special(a, U::Erf)), ("derf", "x", |c, a| c.special(a, U::Erf)),
    ("erfc", "x", |c, a| c.special(a, U::Erfc)), ("derfc", "x", |c, a| c.special(a, U::Erfc)),
    ("gamma", "x", |c, a| c.special(a, U::Gamma)), ("dgamma", "x", |c, a| c.special(a, U::Gamma)),
    ("log_gamma", "x", |c, a| c.special(a, U::LogGamma)), ("lgamma", "x", |c, a| c.special(a, U::LogGamma)),
    ("algama", "x", |c, a| c.special(a, U::LogGamma)), ("dlgama", "x", |c, a| c.special(a, U::LogGamma)),
    ("asinh", "x", |c, a| c.special(a, U::Asinh)), ("acosh", "x", |c, a| c.special(a, U::Acosh)),
    ("atanh", "x", |c, a| c.special(a, U::Atanh)), ("hypot", "x y", |c, a| c.hypot(a)),
    ("bessel_j0", "x", |c, a| c.special(a, U::J0)), ("bessel_j1", "x", |c, a| c.special(a, U::J1)),
    ("bessel_y0", "x", |c, a| c.special(a, U::Y0)), ("bessel_y1", "x", |c, a| c.special(a, U::Y1)),
    ("is_iostat_end", "i", |c, a| c.integers(a, "i").map(|i| i.with(B::Eq, super::build::int(-1)))),
    ("rand", "flag", |c, a| c.rand(a, Type::Real)), ("irand", "flag", |c, a| c.rand(a, Type::Integer)),
    ("isnan", "x", |c, a| c.is_nan(a)), ("logical", "l kind", |c, a| c.logical(a, "l").and_then(|l| c.with_result_kind(a, l))),
    ("second", "", |c, _| Ok(c.seconds(Type::Real))), ("secnds", "x", |c, a| c.seconds_since(a)),
    ("etime", "values", |c, a| c.elapsed(a)),
];

pub(crate) fn has_function(name: &str) -> bool {
    FUNCTIONS.iter().any(|known| known.0 == name)
}

/// The arguments of one call, by keyword.
pub(crate) struct Arguments<'a> {
    pub name: &'a Name,
    given: Vec<(&'static str, Option<&'a Actual>)>,
}

impl<'a> Arguments<'a> {
    fn new(name: &'a Name, keywords: &'static str, actuals: &'a [Actual]) -> Result<Arguments<'a>> {
        let keywords: Vec<&str> = keywords.split_whitespace().collect();
        let given = matched(name, &keywords, actuals, None)?;
        Ok(Arguments { name, given: keywords.into_iter().zip(given).collect() })
    }

    pub(crate) fn get(&self, keyword: &str) -> Option<&'a Actual> {
        self.given.iter().find_map(|&(known, actual)| actual.filter(|_| known == keyword))
    }

    pub(crate) fn required(&self, keyword: &str) -> Result<&'a Actual> {
        let message = || format!("`{}` needs its argument {}", self.name, keyword.to_uppercase());
        self.get(keyword).ok_or_else(|| Diagnostic::error(self.name.span, message()))
    }

    pub(crate) fn rename(&mut self, old: &str, new: &'static str) {
        for it in self.given.iter_mut().filter(|it| it.0 == old) {
            it.0 = new;
        }
    }
}

impl Checker<'_, '_> {
    pub(crate) fn library_function(&mut self, name: &Name, actuals: &[Actual]) -> Result<Expr> {
        let found = FUNCTIONS.iter().find(|known| known.0 == name.text);
        let &(_, keywords, build) = found.ok_or_else(|| super::intrinsics::unknown(name))?;
        build(self, &mut Arguments::new(name, keywords, actuals)?)
    }

    pub(crate) fn any(&mut self, args: &Arguments, keyword: &str) -> Result<Expr> {
        self.value_of(args.required(keyword)?)
    }

    pub(crate) fn optional(&mut self, args: &Arguments, keyword: &str) -> Result<Option<Expr>> {
        args.get(keyword).map(|actual| self.value_of(actual)).transpose()
    }

    /// An argument that must be what `wanted` says, which `is_right` tests.
    fn such(&mut self, args: &Arguments, keyword: &str, wanted: &str, is_right: fn(&Expr) -> bool) -> Result<Expr> {
        let (value, span) = (self.any(args, keyword)?, args.required(keyword)?.span);
        let message = format!("the argument {} of `{}` must be {wanted}", keyword.to_uppercase(), args.name);
        match is_right(&value) {
            true => Ok(value),
            false if value.rank() == 0 => Err(mistyped(span, value.ty, &message)),
            false => Err(Diagnostic::error(span, message)),
        }
    }

    pub(crate) fn array(&mut self, args: &Arguments, keyword: &str) -> Result<Expr> {
        self.such(args, keyword, "an array", |it| it.rank() > 0)
    }

    pub(crate) fn numbers(&mut self, args: &Arguments, keyword: &str) -> Result<Expr> {
        let value = self.any(args, keyword)?;
        let takes_text = ["maxval", "minval", "maxloc", "minloc"].contains(&&*args.name.text);
        let takes_truths = ["matmul", "dot_product"].contains(&&*args.name.text);
        if takes_text && value.ty == Type::Char || takes_truths && value.ty.is_logical() {
            return Err(outside(args.name.span, &format!("uses of `{}` on {}", args.name, super::spelt(value.ty))));
        }
        self.such(args, keyword, "an array of numbers", |it| it.rank() > 0 && (it.ty.is_integer() || it.ty.is_real()))
    }

    pub(crate) fn reals(&mut self, args: &Arguments, keyword: &str) -> Result<Expr> {
        self.such(args, keyword, "an array of reals", |it| it.rank() > 0 && it.ty.is_real())
    }

    pub(crate) fn truths(&mut self, args: &Arguments, keyword: &str) -> Result<Expr> {
        self.such(args, keyword, "a LOGICAL array", |it| it.rank() > 0 && it.ty.is_logical())
    }

    pub(crate) fn logical(&mut self, args: &Arguments, keyword: &str) -> Result<Expr> {
        self.such(args, keyword, "LOGICAL", |it| it.ty.is_logical())
    }

    pub(crate) fn integers(&mut self, args: &Arguments, keyword: &str) -> Result<Expr> {
        self.such(args, keyword, "an INTEGER", |it| it.ty.is_integer())
    }

    fn real(&mut self, args: &Arguments, keyword: &str) -> Result<Expr> {
        self.such(args, keyword, "REAL or DOUBLE PRECISION", |it| it.ty.is_real())
    }

    pub(super) fn text(&mut self, args: &Arguments, keyword: &str) -> Result<Expr> {
        self.such(args, keyword, "CHARACTER", |it| it.ty == Type::Char)
    }

    pub(crate) fn whole_number(&mut self, args: &Arguments, keyword: &str) -> Result<Expr> {
        let value = self.such(args, keyword, "a single INTEGER", |it| it.rank() == 0 && it.ty.is_integer())?;
        Ok(self.settled(value))
    }

    pub(crate) fn is_backwards(&mut self, args: &Arguments) -> Result<bool> {
        match self.optional(args, "back")?.map(|back| back.constant) {
            None => Ok(false),
            Some(Some(do10_ir::Value::Logical(backwards))) => Ok(backwards),
            _ => Err(outside(args.name.span, "values of BACK that are not LOGICAL constants")),
        }
    }

    /// An integer or a truth value, of the kind that KIND asks for or else of the usual one.
    pub(crate) fn with_result_kind(&mut self, args: &Arguments, value: Expr) -> Result<Expr> {
        let usual = if value.ty.is_logical() { Type::Logical } else { Type::Integer };
        match self.optional(args, "kind")? {
            Some(kind) => {
                Ok(value.cast(super::declarations::of_kind(usual, kind.integer().unwrap_or(0), args.name.span)?))
            }
            None => Ok(value.cast(usual)),
        }
    }

    /// A figure that depends only on the type: INTEGER, INTEGER*8, REAL or DOUBLE PRECISION. Zero is for none.
    fn model(&mut self, args: &Arguments, figures: [i64; 4]) -> Result<Expr> {
        let actual = args.required(args.given[0].0)?;
        let (ty, _) = self.type_and_rank(&actual.what);
        let nth = [Type::Integer, Type::Integer8, Type::Real, Type::Double].iter().position(|&it| it == ty);
        match nth.map(|nth| figures[nth]) {
            None | Some(0) => Err(mistyped(actual.span, ty, &format!("`{}` does not apply to this type", args.name))),
            Some(figure) => {
                Ok(super::build::int(figure).cast(if args.name.text == "bit_size" { ty } else { Type::Integer }))
            }
        }
    }

    fn special(&mut self, args: &Arguments, op: U) -> Result<Expr> {
        let x = self.real(args, "x")?;
        let ty = x.ty;
        Ok(x.unary(op, ty))
    }

    fn hypot(&mut self, args: &Arguments) -> Result<Expr> {
        let (mut x, mut y) = (self.real(args, "x")?, self.real(args, "y")?);
        self.conform(&mut [&mut x, &mut y], args.name.span)?;
        let ty = x.ty;
        Ok(x.binary(B::Hypot, y.converted(ty), ty))
    }

    fn is_nan(&mut self, args: &Arguments) -> Result<Expr> {
        let x = self.real(args, "x")?;
        self.elementwise(vec![x], Type::Logical, args.name.span, |_, x| x[0].clone().with(B::Ne, x[0].clone()))
    }

    /// A formula that names its operands more than once. Each is worked out only once.
    pub(crate) fn elementwise(
        &mut self,
        mut operands: Vec<Expr>,
        ty: Type,
        span: do10_ir::Span,
        formula: impl FnOnce(&mut Self, &[Expr]) -> Expr,
    ) -> Result<Expr> {
        let shape = self.conform(&mut operands.iter_mut().collect::<Vec<_>>(), span)?;
        let value = self.computed(ty, |this| {
            let operands: Vec<Expr> = operands.into_iter().map(|operand| this.kept(operand.shaped([]))).collect();
            let result = formula(this, &operands);
            this.started("s", result)
        });
        Ok(self.evaluated(&value).map_or(value, |constant| Expr::literal(constant, ty)).shaped(shape))
    }
}
