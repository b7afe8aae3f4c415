//! Expressions, in terms of the few operators that Bril has.

use do10_ir::BinaryOp::{self, Add, And, Div, Eq, Ge, Gt, Le, Lt, Max, Min, Mod, Mul, Ne, Or, Pow, Shl, Sub};
use do10_ir::UnaryOp::{self, Abs, Neg, Not, ToChar, ToDouble, ToInt};
use do10_ir::{Expr, Instr, Operand, Type, Value, VarId};

use super::Cause;
use super::emitter::Emitter;

impl Emitter<'_> {
    /// Gives an expression of the source to a variable of the output.
    pub(super) fn assign(&mut self, dest: VarId, value: Expr) -> Result<(), Cause> {
        let last = match value {
            Expr::Copy(Operand::Const(_)) => value,
            Expr::Copy(Operand::Var(var)) if self.is_in_memory(var) => Expr::Deref(var.into()),
            Expr::Copy(a) => Expr::Copy(self.read(a)),
            Expr::Deref(base) => Expr::Deref(self.address(base, None)),
            Expr::Index(base, offset) => Expr::Deref(self.address(base, Some(offset))),
            Expr::Unary(Abs, a) => {
                self.absolute(dest, a);
                return Ok(());
            }
            Expr::Binary(op @ (Min | Max), a, b) => {
                self.extreme(dest, if op == Min { Lt } else { Gt }, a, b);
                return Ok(());
            }
            Expr::Unary(op, a) => self.unary_operation(op, a)?,
            Expr::Binary(op, a, b) => self.binary_operation(op, a, b)?,
        };
        self.push(Instr::assign(dest, last));
        Ok(())
    }

    pub(super) fn evaluate(&mut self, value: Expr) -> Result<Operand, Cause> {
        let dest = self.temporary(value.ty(self.source).expect("the source is well typed"));
        self.assign(dest, value).map(|()| dest.into())
    }

    pub(super) fn address(&mut self, base: Operand, offset: Option<Operand>) -> Operand {
        let base = self.read(base);
        match offset {
            Some(offset) if offset.int() != Some(0) => {
                let offset = self.read(offset);
                self.binary(Add, base, offset)
            }
            _ => base,
        }
    }

    /// Writes all but the last instruction, which it gives.
    fn unary_operation(&mut self, op: UnaryOp, operand: Operand) -> Result<Expr, Cause> {
        let a = self.read(operand);
        Ok(match (op, a.ty(&self.out)) {
            // `0 - x` would lose the sign of a zero.
            (Neg, Type::Double) => Expr::Binary(Mul, a, self.constant(Value::Double(-1.0))),
            (Neg, _) => Expr::Binary(Sub, self.constant(Value::Int(0)), a),
            (Not | ToChar, _) | (ToInt, Type::Char) => Expr::Unary(op, a),
            (ToInt, Type::Integer8) | (ToDouble, Type::Double) => Expr::Copy(a),
            _ => return Err(lacks(op.spelling())),
        })
    }

    /// Writes all but the last instruction, which it gives.
    fn binary_operation(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Result<Expr, Cause> {
        let ty = left.ty(self.source).widened();
        match (op, right.int()) {
            (Add, _) if right.ty(self.source).is_address() => return self.binary_operation(Add, right, left),
            (Sub, Some(n)) if ty.is_address() => return self.binary_operation(Add, left, n.wrapping_neg().into()),
            (Shl, Some(n)) => return self.binary_operation(Mul, left, 1_i64.wrapping_shl(n as u32).into()),
            (Pow, Some(n @ 1..)) => return Ok(self.power(left, n)),
            (Eq | Ne, _) if ty.is_logical() => return Ok(self.equivalence(op == Eq, left, right)),
            _ => {}
        }
        let (a, b) = (self.read(left), self.read(right));
        Ok(match op {
            Sub if ty.is_address() => {
                let zero = self.constant(Value::Int(0));
                Expr::Binary(Add, a, self.binary(Sub, zero, b))
            }
            Add | Sub | Mul | Div | Eq | Lt | Le | Gt | Ge | And | Or => Expr::Binary(op, a, b),
            Ne => Expr::Unary(Not, self.binary(Eq, a, b)),
            Mod if ty.is_integer() => {
                let quotient = self.binary(Div, a, b);
                Expr::Binary(Sub, a, self.binary(Mul, quotient, b))
            }
            _ => return Err(lacks(op.spelling())),
        })
    }

    /// Bril's `eq` does not take truth values.
    fn equivalence(&mut self, equal: bool, left: Operand, right: Operand) -> Expr {
        if let (Operand::Const(known), other) | (other, Operand::Const(known)) = (left, right) {
            let other = self.read(other);
            return if known == Value::Logical(equal) { Expr::Copy(other) } else { Expr::Unary(Not, other) };
        }
        let (a, b) = (self.read(left), self.read(right));
        let (both, either) = (self.binary(And, a, b), self.binary(Or, a, b));
        let (op, kept, negated) = if equal { (Or, both, either) } else { (And, either, both) };
        Expr::Binary(op, kept, self.compute(Expr::Unary(Not, negated)))
    }

    /// Repeated squaring, in the interpreter's order, which decides a real's last digit.
    fn power(&mut self, base: Operand, exponent: i64) -> Expr {
        let (mut square, mut factors) = (Expr::Copy(self.read(base)), Vec::new());
        for bit in 0..exponent.ilog2() {
            let known = self.settled(square);
            if exponent >> bit & 1 == 1 {
                factors.push(known);
            }
            square = Expr::Binary(Mul, known, known);
        }
        match factors.into_iter().reduce(|product, factor| self.binary(Mul, product, factor)) {
            Some(product) => Expr::Binary(Mul, product, self.settled(square)),
            None => square,
        }
    }

    fn settled(&mut self, value: Expr) -> Operand {
        if let Expr::Copy(variable) = value { variable } else { self.compute(value) }
    }

    /// `0 - x` where `x <= 0`, which is right for a negative zero too.
    fn absolute(&mut self, dest: VarId, operand: Operand) {
        let a = self.read(operand);
        let zero = self.constant(Value::zero(a.ty(&self.out)));
        let negative = self.binary(Le, a, zero);
        self.select(dest, negative, Expr::Binary(Sub, zero, a), a);
    }

    /// The right operand where it `beats` the left, or where the left is not a number.
    fn extreme(&mut self, dest: VarId, beats: BinaryOp, left: Operand, right: Operand) {
        let (a, b) = (self.read(left), self.read(right));
        let mut wins = self.binary(beats, b, a);
        if a.ty(&self.out).is_real() {
            let number = self.binary(Eq, a, a);
            let no_number = self.compute(Expr::Unary(Not, number));
            wins = self.binary(Or, wins, no_number);
        }
        self.select(dest, wins, Expr::Copy(b), a);
    }

    /// `dest = if condition { chosen } else { otherwise }`, with no `jmp`.
    fn select(&mut self, dest: VarId, condition: Operand, chosen: Expr, otherwise: Operand) {
        let (change, done) = (self.out.new_label(), self.out.new_label());
        let value = if chosen == Expr::Copy(dest.into()) {
            self.branch(condition, done, change);
            Expr::Copy(otherwise)
        } else {
            if otherwise != dest.into() {
                self.push(Instr::copy(dest, otherwise));
            }
            self.branch(condition, change, done);
            chosen
        };
        self.out.place_label(change);
        self.push(Instr::assign(dest, value));
        self.out.place_label(done);
    }
}

fn lacks(operator: &str) -> Cause {
    format!("it has nothing that computes `{operator}` on these operands").into()
}
