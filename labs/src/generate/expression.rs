//! Expressions, each with the range of its values. The 3AC reader takes Fortran's spelling for nearly all of them.

use super::scope::{Array, MEDIUM, Role, SMALL, Var};
use super::{Generator, Kind};

/// The numeric types are in order of promotion.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ty {
    Integer,
    Wide,
    Real,
    Double,
    Logical,
    /// An INTEGER that overlays a real.
    Bits,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Range(pub i128, pub i128);

#[derive(Clone)]
pub(super) struct Term {
    pub text: String,
    pub ty: Ty,
    pub range: Range,
    /// Whether it can be an operand without brackets.
    is_atom: bool,
}

impl Ty {
    pub(crate) fn is_integer(self) -> bool {
        self <= Ty::Wide
    }

    fn is_real(self) -> bool {
        matches!(self, Ty::Real | Ty::Double)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Ty::Integer | Ty::Bits => "integer",
            Ty::Wide => "integer*8",
            Ty::Real => "real",
            Ty::Double => "real*8",
            Ty::Logical => "logical",
        }
    }
}

impl Range {
    // These two are symmetric, so that negation is always safe.
    pub(crate) const INTEGER: Range = Range(-(i32::MAX as i128), i32::MAX as i128);
    pub(crate) const WIDE: Range = Range(-(i64::MAX as i128), i64::MAX as i128);
    /// Anything at all, which for a real includes infinities and NaNs.
    pub(crate) const WRAPPED: Range = Range(i64::MIN as i128, i64::MAX as i128);

    pub(crate) fn around(values: impl IntoIterator<Item = i128>) -> Range {
        values.into_iter().fold(Range(i128::MAX, i128::MIN), |range, n| Range(range.0.min(n), range.1.max(n)))
    }

    pub(crate) fn within(self, other: Range) -> bool {
        other.0 <= self.0 && self.1 <= other.1
    }

    pub(super) fn count(self) -> i128 {
        self.1 - self.0 + 1
    }

    pub(crate) fn size(self) -> i128 {
        self.0.abs().max(self.1.abs())
    }

    pub(crate) fn has_zero(self) -> bool {
        Range(0, 0).within(self)
    }
}

impl Term {
    pub(crate) fn atom(text: String, ty: Ty, range: Range) -> Term {
        Term { text, ty, range, is_atom: true }
    }

    pub(crate) fn operand(&self) -> String {
        if self.is_atom { self.text.clone() } else { format!("({})", self.text) }
    }
}

impl Generator {
    /// The range of an INTEGER*8. Fortran forbids what 3AC defines as wrapping.
    pub(super) fn widest(&self) -> Range {
        if self.is_fortran() { Range::WIDE } else { Range::WRAPPED }
    }

    pub(super) fn literal(&self, n: i128, ty: Ty) -> Term {
        let ty = if ty == Ty::Integer && !Range(n, n).within(Range::INTEGER) { Ty::Wide } else { ty };
        let suffix = match ty {
            Ty::Wide if self.is_fortran() => "_8",
            Ty::Real => ".0",
            Ty::Double => ".0d0",
            _ => "",
        };
        Term { text: format!("{n}{suffix}"), ty, range: Range(n, n), is_atom: n >= 0 }
    }

    /// A value in the range: usually a small one, and otherwise near an end or a power of two.
    pub(super) fn number_in(&mut self, range: Range) -> i128 {
        let n = match self.dice.below(if range.within(MEDIUM) { 4 } else { 8 }) {
            0 => self.dice.between(0, 2),
            1 | 2 => self.dice.between(-2, 7),
            3 => self.dice.between(-20, 20),
            4 => range.0 + self.dice.between(0, 3),
            5 => range.1 - self.dice.between(0, 3),
            _ => self.dice.pick(&[-1, 1]) * (1 << self.dice.pick(&[29, 30, 31, 32, 61, 62])) + self.dice.between(-5, 5),
        };
        if Range(n, n).within(range) { n } else { range.0 + n.rem_euclid(range.count()) }
    }

    pub(super) fn constant(&mut self, ty: Ty, range: Range) -> Term {
        match ty {
            Ty::Logical => Term::atom(self.dice.pick(&[".true.", ".false."]).into(), ty, range),
            Ty::Real | Ty::Double => {
                let digits =
                    self.dice.pick(&["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0.1", "3.25", "-1.5", "3.0"]);
                let text = format!("{digits}{}", if ty == Ty::Double { "d0" } else { "" });
                Term { text, ty, range: Range(-4, 4), is_atom: !digits.starts_with('-') }
            }
            _ => {
                let n = self.number_in(range);
                self.literal(n, ty)
            }
        }
    }

    /// An integer or a real, as `like` is. It is often one that has been seen before.
    pub(super) fn expression(&mut self, like: Ty, depth: u32) -> Term {
        if depth == 0 {
            return self.leaf(like);
        }
        let recent = self.body.seen.iter().rev().filter(|term| term.ty.is_real() == like.is_real()).take(5);
        if self.dice.chance(35)
            && let Some(term) = self.dice.among(recent)
        {
            return term;
        }
        let shallower = [depth - 1, depth - 1].map(|most| self.dice.between(0, most.into()) as u32);
        let left = self.expression(like, shallower[0]);
        let term = match self.dice.weighted(&[64, 10, 8, 10]) {
            0 => {
                let (op, right) = (self.dice.pick(&["+", "+", "-", "*", "*"]), self.expression(like, shallower[1]));
                self.arithmetic(left, op, right)
            }
            1 => self.quotient(left),
            2 => self.identity(left),
            _ => self.intrinsic(left),
        };
        if term.text.len() < 60 {
            self.body.seen.push(term.clone());
        }
        term
    }

    fn leaf(&mut self, like: Ty) -> Term {
        let suits = |ty: Ty| if like.is_real() { ty.is_real() } else { ty.is_integer() };
        let readable = |var: &Var| suits(var.ty) && var.role != Role::Sum && (var.role != Role::Counter || var.held);
        let found = match self.dice.weighted(&[45, 20, 12, 20, 3]) {
            0 => self.var(readable).map(|var| var.term()),
            1 => self.var(|var| readable(var) && var.held).or_else(|| self.var(readable)).map(|var| var.term()),
            2 => self
                .dice
                .among(self.scope.arrays.iter().filter(|array| suits(array.ty)))
                .map(|array| self.element(&array)),
            3 => None,
            _ => self.conversion(like),
        };
        found.unwrap_or_else(|| self.constant(if like.is_real() { like } else { Ty::Integer }, SMALL))
    }

    fn conversion(&mut self, to: Ty) -> Option<Term> {
        let from = self.var(|var| var.is_assignable() && var.range == SMALL && var.ty.is_real() != to.is_real())?;
        let (function, ty) = match to {
            _ if self.kind == Kind::Bril => return None,
            Ty::Real => ("real", to),
            Ty::Double => ("dble", to),
            _ => (self.dice.pick(&["int", "nint"]), Ty::Integer),
        };
        Some(Term::atom(format!("{function}({})", from.name), ty, SMALL))
    }

    /// `+`, `-` or `*`, with the operands reduced first if the result could overflow.
    pub(super) fn arithmetic(&mut self, left: Term, op: &str, right: Term) -> Term {
        let (Range(a, b), Range(c, d), ty) = (left.range, right.range, left.ty.max(right.ty));
        let mut range = match op {
            "+" => Range(a + c, b + d),
            "-" => Range(a - d, b - c),
            _ => Range::around([a * c, a * d, b * c, b * d]),
        };
        if !range.within(if self.is_fortran() && ty == Ty::Integer { Range::INTEGER } else { Range::WIDE }) {
            if self.is_fortran() {
                let (left, right) = (self.reduced(left, MEDIUM), self.reduced(right, MEDIUM));
                return self.arithmetic(left, op, right);
            }
            range = Range::WRAPPED;
        }
        Term { text: format!("{} {op} {}", left.operand(), right.operand()), ty, range, is_atom: false }
    }

    /// A division that is likely to be invariant, by a variable that is not zero here but may be elsewhere.
    pub(super) fn guarded_quotient(&mut self, divisor: &Term) -> Term {
        self.body.divisors.push(divisor.text.clone());
        let dividend = self.constant(Ty::Integer, SMALL).operand();
        Term { text: format!("{dividend} / {}", divisor.text), range: SMALL, is_atom: false, ..*divisor }
    }

    fn quotient(&mut self, left: Term) -> Term {
        let safe = self.var(|var| var.ty.is_integer() && !var.range.has_zero() && !left.ty.is_real());
        let divisor = match (safe, self.var(|var| var.name == "wild" && left.ty.is_real())) {
            (Some(var), _) if self.dice.chance(70) => var.term(),
            (_, Some(wild)) => wild.term(),
            _ => {
                let n = self.dice.pick(&[2, 2, 3, 4, -1, -2, 7, 8]);
                self.literal(n, left.ty)
            }
        };
        let size = left.range.size().max(divisor.ty.is_real().into());
        let is_tame = left.range != Range::WRAPPED && divisor.range != Range::WRAPPED;
        let range = if is_tame { Range(-size, size) } else { Range::WRAPPED };
        let (text, ty) = (format!("{} / {}", left.operand(), divisor.operand()), left.ty.max(divisor.ty));
        Term { text, ty, range, is_atom: false }
    }

    /// What an algebraic simplifier looks for. On reals, most of these must be left alone.
    fn identity(&mut self, term: Term) -> Term {
        let (op, n) =
            self.dice.pick(&[("+", 0), ("-", 0), ("*", 1), ("*", 0), ("*", 2), ("*", -1), ("*", 8), ("-", 1)]);
        let constant = self.literal(n, term.ty);
        match self.dice.below(5) {
            0 => self.arithmetic(term.clone(), "-", term),
            1 | 2 => self.arithmetic(constant, op, term),
            _ => self.arithmetic(term, op, constant),
        }
    }

    fn intrinsic(&mut self, term: Term) -> Term {
        let (size, Term { text, ty, .. }) = (term.range.size(), &term);
        let either_sign = if term.range == Range::WRAPPED { Range::WRAPPED } else { Range(-size, size) };
        let call = |text: String, range| Term::atom(text, *ty, range);
        match self.dice.below(if self.kind == Kind::Bril { 1 } else { 6 }) {
            0 => Term { text: format!("-{}", term.operand()), ty: *ty, range: either_sign, is_atom: false },
            1 => call(format!("abs({text})"), either_sign),
            2 if size <= MEDIUM.1 => {
                Term { text: format!("{} ** 2", term.operand()), ty: *ty, range: Range(0, size * size), is_atom: false }
            }
            3 | 4 if ty.is_integer() => {
                let (n, function) = (self.number_in(SMALL), self.dice.pick(&["min", "max"]));
                let range = Range::around([term.range.0, term.range.1, n]);
                call(format!("{function}({text}, {})", self.literal(n, *ty).text), range)
            }
            // The sign of a zero shows here.
            3 if size <= MEDIUM.1 => call(format!("sign({}, {text})", self.literal(1, *ty).text), Range(-1, 1)),
            4 => call(format!("sqrt(abs({text}))"), either_sign),
            _ => self.reduced(term, Range(-3, 3)),
        }
    }

    /// The term itself if it is in the range, and otherwise a remainder that is.
    pub(super) fn reduced(&mut self, term: Term, to: Range) -> Term {
        let remainder = |term: &Term, size: i128| {
            let range = Range(if term.range.0 >= 0 { 0 } else { -size }, size);
            let modulus = self.literal(size + i128::from(term.ty.is_integer()), term.ty);
            Term::atom(format!("mod({}, {})", term.text, modulus.text), term.ty, range)
        };
        match to.1.min(-to.0).min(1_000_000) {
            _ if term.range.within(to) || to == Range::WRAPPED => term,
            _ if self.kind == Kind::Bril && term.ty.is_real() => term,
            size @ 2.. => remainder(&term, size),
            _ => {
                let half = (to.count() - 1) / 2;
                let (rest, middle) = (remainder(&term, half), self.literal(to.0 + half, Ty::Integer));
                self.arithmetic(rest, "+", middle)
            }
        }
    }

    pub(super) fn element(&mut self, array: &Array) -> Term {
        let subscripts: Vec<Term> = array.bounds.iter().map(|&bounds| self.subscript(bounds)).collect();
        let text = match (self.kind, &subscripts[..]) {
            (Kind::Fortran, _) => {
                format!("{}({})", array.name, itertools::join(subscripts.iter().map(|term| &term.text), ", "))
            }
            (Kind::Bril, [only]) => format!("{}[{} - 1]", array.name, only.operand()),
            (_, []) => format!("{}[{}]", array.name, self.subscript(Range(-2, 9)).text),
            _ => {
                let (mut stride, mut first, mut sum) = (4, 0, Vec::new());
                for (subscript, bounds) in subscripts.iter().zip(array.bounds) {
                    sum.push(format!("{} * {stride}", subscript.operand()));
                    (first, stride) = (first + bounds.0 * stride, stride * bounds.count());
                }
                format!("(addr({}) - {first})[{}]", array.name, sum.join(" + "))
            }
        };
        Term::atom(text, array.ty, SMALL)
    }

    /// Where it can be, a linear function of a loop's index.
    fn subscript(&mut self, bounds: Range) -> Term {
        let fits =
            |var: &Var| var.ty.is_integer() && var.range.count() <= bounds.count() && var.range.within(Range::INTEGER);
        let index = self.var(|var| fits(var) && var.held).filter(|_| self.dice.chance(85));
        let Some(var) = index.or_else(|| self.var(fits).filter(|_| self.dice.chance(50))) else {
            let term = if self.dice.chance(70) { self.constant(Ty::Integer, bounds) } else { self.leaf(Ty::Integer) };
            return self.reduced(term, bounds);
        };
        let mut term = var.term();
        let factor = self.dice.pick(&[1, 1, 1, 2, -1, 3]);
        if factor != 1 && var.range.count() * factor <= bounds.count() && var.range.within(SMALL) {
            term = self.arithmetic(term, "*", self.literal(factor, Ty::Integer));
        }
        if term.range.within(bounds) && self.dice.chance(70) {
            return term;
        }
        let shift = self.dice.between(bounds.0 - term.range.0, bounds.1 - term.range.1);
        let term = self.arithmetic(term, if shift < 0 { "-" } else { "+" }, self.literal(shift.abs(), Ty::Integer));
        self.reduced(term, bounds)
    }

    pub(super) fn condition(&mut self) -> String {
        let like = self.var(|var| var.ty.is_real()).filter(|_| self.dice.chance(20)).map_or(Ty::Integer, |var| var.ty);
        match self.dice.weighted(&[80, 8, 5, 7]) {
            1 => {
                let (left, op) = (self.comparison(like), self.dice.pick(&[".and.", ".or."]));
                format!("{left} {op} {}", self.comparison(Ty::Integer))
            }
            2 => format!(".not. ({})", self.comparison(like)),
            3 if self.has("ok") => "ok".to_owned(),
            _ => self.comparison(like),
        }
    }

    fn comparison(&mut self, like: Ty) -> String {
        let depth = self.dice.chance(30).into();
        let (left, right) = (self.expression(like, depth), self.leaf(like));
        format!("{} {} {}", left.text, self.dice.pick(&["<", "<=", ">", ">=", "==", "/="]), right.text)
    }
}
