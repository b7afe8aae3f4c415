//! CHARACTER. A variable is an array of letters, and a value is a list of pieces. Nothing is copied to join them.
//!
//! A letter is one byte of the source's UTF-8, as in gfortran.

mod intrinsics;

pub(crate) use intrinsics::Sought;

use do10_ir::{BinaryOp, Type, UnaryOp, Value, VarId};

use super::Checker;
use super::build::int;
use super::expr::mistyped;
use super::scope::Scope;
use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::syntax::{self, ExprKind};
use crate::fortran::typed::{Designator, Expr, Kind, Piece, Primary};

pub(crate) fn letter(byte: u8) -> Expr {
    Expr::literal(Value::Char(byte.into()), Type::Char)
}

fn bytes_of(letters: &[Value]) -> Vec<u8> {
    letters.iter().map(|letter| letter.bits() as u8).collect()
}

impl Piece {
    pub(crate) fn length(&self) -> Expr {
        match self {
            Piece::Literal(bytes) => int(bytes.len() as i64),
            Piece::Letter(_) => int(1),
            Piece::Slice(_, length) => length.clone(),
        }
    }
}

impl Expr {
    pub(crate) fn text(pieces: Vec<Piece>) -> Expr {
        Expr::new(Primary::Text(pieces), Type::Char)
    }

    pub(crate) fn pieces(&self) -> &[Piece] {
        if let Primary::Text(pieces) = &self.first { pieces } else { &[] }
    }

    pub(crate) fn length(&self) -> Expr {
        self.pieces().iter().fold(int(0), |length, piece| length.plus(piece.length()))
    }

    /// `self // other`
    pub(crate) fn joined(self, other: Expr) -> Expr {
        let mut pieces = if let Primary::Text(pieces) = self.first { pieces } else { Vec::new() };
        for piece in other.pieces() {
            match (pieces.last_mut(), piece) {
                (Some(Piece::Literal(bytes)), Piece::Literal(more)) => bytes.extend(more),
                _ => pieces.push(piece.clone()),
            }
        }
        Expr::text(pieces).shaped(if self.shape.is_empty() { other.shape } else { self.shape })
    }
}

/// Text that lies in one place, so that any letter of it can be had.
#[derive(Clone)]
pub(crate) struct Slice {
    pub start: Designator,
    pub length: Expr,
}

impl Slice {
    /// Counting from 1.
    pub(crate) fn place(&self, nth: Expr) -> Designator {
        let mut place = self.start.clone();
        place.subscripts[0] = nth.plus(place.subscripts[0].clone().plus(int(-1)));
        place
    }

    pub(crate) fn letter(&self, nth: Expr) -> Expr {
        Expr::new(Primary::Designator(self.place(nth)), Type::Char)
    }

    pub(crate) fn part(&self, first: Expr, length: Expr) -> Expr {
        Expr::text(vec![Piece::Slice(self.place(first), length)])
    }
}

impl Scope<'_> {
    pub(crate) fn constant_text(&self, var: VarId) -> Option<Vec<u8>> {
        self.symbol_of(var).values.as_deref().map(bytes_of)
    }
}

impl Checker<'_, '_> {
    pub(crate) fn length_of(&mut self, var: VarId) -> Expr {
        if let Some(length) = self.scope.symbol_of(var).fixed_length {
            return int(length);
        }
        let upper = self.scope.dimensions(var)[0].upper.clone().expect("text has a length");
        self.bound_value(var, &upper)
    }

    /// One text, which is copied only if it is in several pieces.
    pub(crate) fn slice(&mut self, text: &Expr) -> Slice {
        let var = match text.pieces() {
            [Piece::Slice(start, length)] => return Slice { start: start.clone(), length: length.clone() },
            [Piece::Literal(bytes)] => self.table(
                Type::Char,
                &[bytes.len() as i64],
                bytes.iter().map(|&byte| Value::Char(byte.into())).collect(),
            ),
            _ => self.copy_of(text, None),
        };
        Slice { start: Designator { var, subscripts: vec![int(1)] }, length: self.length_of(var) }
    }

    pub(crate) fn substring(&mut self, whole: Expr, written: &syntax::Expr) -> Result<Expr> {
        if whole.ty != Type::Char {
            return Err(
                mistyped(written.span, whole.ty, "only CHARACTER has substrings").label("this follows a number")
            );
        }
        let range = match &written.kind {
            ExprKind::Range(range) if range.step.is_none() => range,
            _ => {
                return Err(Diagnostic::error(written.span, "a substring needs its first and last places")
                    .help("for one letter, write `s(k:k)`"));
            }
        };
        let first = self.range_part(&range.low)?.unwrap_or(int(1));
        let last = self.range_part(&range.high)?.unwrap_or_else(|| whole.length());
        if let ([Piece::Literal(bytes)], Some(first @ 1..), Some(last)) =
            (whole.pieces(), first.integer(), last.integer())
            && let Some(part) = bytes.get(first as usize - 1..last.max(first - 1) as usize)
        {
            return Ok(Expr::text(vec![Piece::Literal(part.into())]));
        }
        let length = last.minus(first.clone()).plus(int(1)).at_least_zero();
        Ok(self.slice(&whole).part(first, length).shaped(whole.shape))
    }

    /// Copies as much as fits, and fills the rest with blanks.
    pub(crate) fn store_text(&mut self, target: &Expr, value: &Expr) {
        let (target, mut done) = (self.slice(target), int(0));
        let always_fits = target.length == value.length();
        for piece in value.pieces() {
            let room = target.length.clone().minus(done.clone());
            let count = if always_fits { piece.length() } else { piece.length().with(BinaryOp::Min, room) };
            match single_letter(piece) {
                Some(letter) => self.when(count.clone().with(BinaryOp::Gt, int(0)), |this| {
                    this.emit(Kind::Assign(target.place(done.clone().plus(int(1))), letter));
                }),
                None => {
                    let source = self.slice(&Expr::text(vec![piece.clone()]));
                    self.count([int(1), count.clone()], 1, |this, nth| {
                        this.emit(Kind::Assign(target.place(nth.clone().plus(done.clone())), source.letter(nth)));
                    });
                }
            }
            done = done.plus(count);
            if !always_fits {
                done = self.kept(done);
            }
        }
        if !always_fits {
            self.count([done.plus(int(1)), target.length.clone()], 1, |this, nth| {
                this.emit(Kind::Assign(target.place(nth), letter(b' ')));
            });
        }
    }

    /// The first letters that differ decide, and the shorter text is taken to end in blanks.
    pub(crate) fn compare_texts(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Expr {
        if let ([one], [other]) = (left.pieces(), right.pieces())
            && let Some((one, other)) = single_letter(one).zip(single_letter(other))
        {
            return one.with(op, other);
        }
        let difference = self.computed(Type::Integer, |this| {
            let (sides, difference) = ([left, right].map(|side| this.slice(side)), this.started("order", int(0)));
            this.count(
                [int(1), sides[0].length.clone().with(BinaryOp::Max, sides[1].length.clone())],
                1,
                |this, nth| {
                    let [one, other] = sides.each_ref().map(|side| {
                        let is_within = nth.clone().with(BinaryOp::Le, side.length.clone());
                        code(this.chosen(is_within, side.letter(nth.clone()), letter(b' ')))
                    });
                    this.set(difference, one.with(BinaryOp::Sub, other));
                    this.leave_if(this.current(difference).with(BinaryOp::Ne, int(0)));
                },
            );
            difference
        });
        difference.with(op, int(0))
    }
}

fn single_letter(piece: &Piece) -> Option<Expr> {
    match piece {
        Piece::Literal(bytes) if let &[only] = &bytes[..] => Some(letter(only)),
        Piece::Letter(letter) => Some(letter.clone()),
        Piece::Slice(place, length) if length.integer() == Some(1) => {
            Some(Expr::new(Primary::Designator(place.clone()), Type::Char))
        }
        _ => None,
    }
}

fn code(letter: Expr) -> Expr {
    letter.unary(UnaryOp::ToInt, Type::Integer)
}
