//! The intrinsic functions on text.

use do10_ir::{BinaryOp, Type, UnaryOp};

use super::{Slice, code, letter, single_letter};
use crate::Diagnostic;
use crate::fortran::check::Checker;
use crate::fortran::check::build::{int, truth};
use crate::fortran::check::library::Arguments;
use crate::fortran::typed::{Expr, Kind, Piece};
use crate::fortran::{Result, outside};

/// What INDEX, SCAN and VERIFY each look for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sought {
    Substring,
    Member,
    Stranger,
}

impl Checker<'_, '_> {
    pub(crate) fn len(&mut self, args: &mut Arguments) -> Result<Expr> {
        let length = self.text(args, "string")?.length().at_least_zero();
        self.with_result_kind(args, length)
    }

    pub(crate) fn len_trim(&mut self, args: &mut Arguments) -> Result<Expr> {
        let text = self.text(args, "string")?;
        let length = self.outermost_letter(&text.clone().shaped([]), true).shaped(text.shape);
        self.with_result_kind(args, length)
    }

    pub(crate) fn trim(&mut self, args: &mut Arguments) -> Result<Expr> {
        let text = self.one_text(args, "string")?;
        if let [Piece::Literal(bytes)] = text.pieces() {
            let length = bytes.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1);
            return Ok(Expr::text(vec![Piece::Literal(bytes[..length].into())]));
        }
        let text = self.slice(&text);
        let length = self.outermost_letter(&text.part(int(1), text.length.clone()), true);
        Ok(text.part(int(1), self.kept(length)))
    }

    /// ADJUSTL or ADJUSTR.
    pub(crate) fn adjust(&mut self, args: &mut Arguments, to_right: bool) -> Result<Expr> {
        let text = self.text(args, "string")?;
        let temporary = self.room_for(&text);
        let adjusted = self.whole_of(temporary);
        self.for_each(&text.shape, |this, at| this.adjust_one(&text.at(at), &adjusted.at(at), to_right));
        Ok(adjusted)
    }

    fn adjust_one(&mut self, text: &Expr, adjusted: &Expr, to_right: bool) {
        let source = self.slice(text);
        let length = source.length.clone();
        let edge = self.outermost_letter(&source.part(int(1), length.clone()), to_right);
        let edge = self.kept(edge);
        let shift = if to_right { edge.minus(length.clone()) } else { edge.with(BinaryOp::Max, int(1)).plus(int(-1)) };
        let target = self.slice(adjusted);
        self.count([int(1), length.clone()], 1, |this, nth| {
            let from = nth.clone().plus(shift);
            let is_within = if to_right {
                from.clone().with(BinaryOp::Ge, int(1))
            } else {
                from.clone().with(BinaryOp::Le, length)
            };
            let moved = this.chosen(is_within, source.letter(from), letter(b' '));
            this.emit(Kind::Assign(target.place(nth), moved));
        });
    }

    pub(crate) fn repeat(&mut self, args: &mut Arguments) -> Result<Expr> {
        /// A longer constant is built when it is needed.
        const LONGEST_LITERAL: usize = 1_000;
        let (text, copies) = (self.one_text(args, "string")?, self.whole_number(args, "ncopies")?);
        if let ([Piece::Literal(bytes)], Some(copies @ 0..)) = (text.pieces(), copies.integer())
            && bytes.len().saturating_mul(copies as usize) <= LONGEST_LITERAL
        {
            return Ok(Expr::text(vec![Piece::Literal(bytes.repeat(copies as usize))]));
        }
        let source = self.slice(&text);
        let temporary = self.temporary(Type::Char, &[source.length.clone().times(copies.at_least_zero())]);
        let repeated = self.whole_of(temporary);
        let target = self.slice(&repeated);
        self.count([int(1), target.length.clone()], 1, |this, nth| {
            let from = nth.clone().plus(int(-1)).with(BinaryOp::Mod, source.length.clone()).plus(int(1));
            this.emit(Kind::Assign(target.place(nth), source.letter(from)));
        });
        Ok(repeated)
    }

    /// INDEX, SCAN or VERIFY.
    pub(crate) fn search_text(&mut self, args: &mut Arguments, sought: Sought) -> Result<Expr> {
        let second = if sought == Sought::Substring { "substring" } else { "set" };
        let (mut text, mut other) = (self.text(args, "string")?, self.text(args, second)?);
        let shape = self.conform(&mut [&mut text, &mut other], args.name.span)?;
        let backwards = self.is_backwards(args)?;
        let place = self.computed(Type::Integer, |this| {
            let [text, other] = [text, other].map(|it| this.slice(&it.shaped([])));
            let spare = if sought == Sought::Substring { other.length.clone().plus(int(-1)) } else { int(0) };
            this.first_where(text.length.clone().minus(spare), backwards, |this, at| {
                this.matches(sought, &text, at, &other)
            })
        });
        self.with_result_kind(args, place.shaped(shape))
    }

    fn matches(&mut self, sought: Sought, text: &Slice, at: Expr, other: &Slice) -> Expr {
        let found = self.computed(Type::Integer, |this| {
            this.first_where(other.length.clone(), false, |_, nth| match sought {
                Sought::Substring => {
                    text.letter(at.plus(nth.clone()).plus(int(-1))).with(BinaryOp::Ne, other.letter(nth))
                }
                _ => text.letter(at).with(BinaryOp::Eq, other.letter(nth)),
            })
        });
        found.with(if sought == Sought::Member { BinaryOp::Ne } else { BinaryOp::Eq }, int(0))
    }

    /// The place of the first or the last letter that is no blank, or 0.
    fn outermost_letter(&mut self, text: &Expr, is_last: bool) -> Expr {
        self.computed(Type::Integer, |this| {
            let text = this.slice(text);
            this.first_where(text.length.clone(), is_last, |_, nth| text.letter(nth).with(BinaryOp::Ne, letter(b' ')))
        })
    }

    /// A variable with the first place from 1 to `last` at which a test holds, or 0.
    pub(crate) fn first_where(
        &mut self,
        last: Expr,
        backwards: bool,
        test: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> do10_ir::VarId {
        let found = self.started("at", int(0));
        let (limits, step) = if backwards { ([last, int(1)], -1) } else { ([int(1), last], 1) };
        self.count(limits, step, |this, nth| {
            let holds = test(this, nth.clone());
            this.when(holds, |this| {
                this.set(found, nth);
                this.leave_if(truth(true));
            });
        });
        found
    }

    /// CHAR or ACHAR.
    pub(crate) fn letter_of_code(&mut self, args: &mut Arguments) -> Result<Expr> {
        let code = self.integers(args, "i")?;
        if let Some(code) = code.integer() {
            return Ok(Expr::text(vec![Piece::Literal(vec![code as u8])]));
        }
        let (shape, code) = (code.shape.clone(), if code.rank() == 0 { self.settled(code) } else { code.shaped([]) });
        let letter = code.with(BinaryOp::BitAnd, int(u8::MAX.into())).unary(UnaryOp::ToChar, Type::Char);
        Ok(Expr::text(vec![Piece::Letter(letter)]).shaped(shape))
    }

    /// ICHAR or IACHAR.
    pub(crate) fn code_of_letter(&mut self, args: &mut Arguments) -> Result<Expr> {
        let text = self.text(args, "c")?;
        if text.length().integer().is_some_and(|length| length != 1) {
            return Err(Diagnostic::error(args.required("c")?.span, "this must be one letter"));
        }
        let first = match text.pieces() {
            [only] if let Some(letter) = single_letter(only) => letter,
            _ => self.slice(&text).letter(int(1)),
        };
        self.with_result_kind(args, code(first).shaped(text.shape))
    }

    /// LGE and its kin.
    pub(crate) fn lexically(&mut self, args: &mut Arguments, op: BinaryOp) -> Result<Expr> {
        let (left, right) = (self.text(args, "string_a")?, self.text(args, "string_b")?);
        self.compare(op, left, right, args.name.span)
    }

    fn one_text(&mut self, args: &mut Arguments, keyword: &str) -> Result<Expr> {
        match self.text(args, keyword)? {
            text if text.rank() > 0 => Err(outside(args.name.span, &format!("uses of `{}` on an array", args.name))),
            text => Ok(text),
        }
    }
}
