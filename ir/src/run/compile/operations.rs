//! Chooses the operations that read operands, compute and write results.

use super::Compiler;
use crate::run::code::{Home, Kind, Op, Reg};
use crate::run::{Mode, Watch};
use crate::{Arg, BinaryOp, Expr, Operand, Storage, Type, UnaryOp, VarId};

impl Compiler<'_, '_> {
    pub(super) fn assign(&mut self, dest: VarId, expr: Expr) {
        let routine = self.routine;
        if let Expr::Copy(source) = expr {
            let value = self.read(source);
            return self.write(dest, value, self.is_narrow(source));
        }
        let to = self.destination(Some(dest));
        let fits = match expr {
            Expr::Unary(op, a) => self.unary(op, to, a),
            Expr::Binary(op, a, b) => self.binary(op, to, a, b, self.overflows(routine[dest].ty)),
            Expr::Deref(base) => self.index(to, base, 0.into()),
            Expr::Index(base, offset) => self.index(to, base, offset),
            Expr::Copy(_) => unreachable!("handled above"),
        };
        self.write(dest, to, fits);
    }

    /// Like the next two, says whether the result is sure to fit an INTEGER.
    fn unary(&mut self, op: UnaryOp, to: Reg, operand: Operand) -> bool {
        let ty = operand.ty(self.routine);
        let a = self.read(operand);
        if op == UnaryOp::Abs && self.code.mode.watch > Watch::Nothing {
            let zero = self.constant(0);
            self.watch_comparison(ty, a, zero);
        }
        self.emit(match (op, Kind::of(ty)) {
            (UnaryOp::Length, _) => Op::Length(to, a),
            (UnaryOp::Not, _) => Op::Not(to, a),
            (UnaryOp::ToReal, Kind::Int) => Op::IntToReal(to, a),
            (UnaryOp::ToDouble, Kind::Int) => Op::IntToDouble(to, a),
            (_, kind) => Op::Unary(op, kind, to, a),
        });
        false
    }

    pub(super) fn binary(&mut self, op: BinaryOp, to: Reg, left: Operand, right: Operand, narrow: bool) -> bool {
        use BinaryOp::*;
        let (ty, right_ty) = (left.ty(self.routine), right.ty(self.routine));
        let (a, b) = (self.read(left), self.read(right));
        if op.is_comparison() || matches!(op, Min | Max) {
            self.watch_comparison(ty, a, b);
        } else if matches!(op, Div | Mod | Modulo | Sign)
            && self.code.mode.watch > Watch::Nothing
            && right.var().is_some()
        {
            let zero = self.constant(0);
            self.watch_comparison(ty, b, zero);
        } else if let Some(period) = op.period(right).filter(|_| self.code.mode.watch > Watch::Nothing) {
            let period = self.constant(period as u64);
            self.watch_comparison(ty, a, period);
        }
        let (op, a, b) = mirrored_if_greater(op, a, b);
        let make = match (op, Kind::of(ty)) {
            (Add, _) if ty.is_address() => Op::AddAddress,
            (Add, _) if right_ty.is_address() => |to, a, b| Op::AddAddress(to, b, a),
            (Sub, _) if ty.is_address() => Op::SubAddress,
            (Add, Kind::Int) if narrow => Op::AddNarrow,
            (Sub, Kind::Int) if narrow => Op::SubNarrow,
            (Mul, Kind::Int) if narrow => Op::MulNarrow,
            (Add, Kind::Int) => Op::Add,
            (Sub, Kind::Int) => Op::Sub,
            (Mul, Kind::Int) => Op::Mul,
            (Div, Kind::Int) => Op::Div,
            (Mod, Kind::Int) => Op::Mod,
            (Eq, Kind::Int | Kind::Logical) => Op::Eq,
            (Ne, Kind::Int | Kind::Logical) => Op::Ne,
            (Lt, Kind::Int) => Op::Lt,
            (Le, Kind::Int) => Op::Le,
            (And, _) => Op::And,
            (Or, _) => Op::Or,
            (Add, Kind::Real) => Op::AddReal,
            (Sub, Kind::Real) => Op::SubReal,
            (Mul, Kind::Real) => Op::MulReal,
            (Div, Kind::Real) => Op::DivReal,
            (Lt, Kind::Real) => Op::LtReal,
            (Le, Kind::Real) => Op::LeReal,
            (Add, Kind::Double) => Op::AddDouble,
            (Sub, Kind::Double) => Op::SubDouble,
            (Mul, Kind::Double) => Op::MulDouble,
            (Div, Kind::Double) => Op::DivDouble,
            (Lt, Kind::Double) => Op::LtDouble,
            (Le, Kind::Double) => Op::LeDouble,
            (_, kind) => {
                self.emit(Op::Binary(op, kind, Kind::of(right_ty), to, a, b));
                return false;
            }
        };
        self.emit(make(to, a, b));
        narrow && matches!(op, Add | Sub | Mul) || op == Mod && self.is_narrow(right)
    }

    fn index(&mut self, to: Reg, base: Operand, offset: Operand) -> bool {
        let ty = self.pointee(base);
        let (base, offset) = self.access(base, offset, false);
        self.emit(match self.code.is_careful {
            true if self.is_cell(ty) => Op::LoadCell(ty, to, base, offset),
            true => Op::LoadCareful(ty, to, base, offset),
            false => by_type(ty, [Op::LoadInteger, Op::Load4, Op::Load8])(to, base, offset),
        });
        self.normalise(ty, to);
        ty == Type::Integer
    }

    pub(super) fn store(&mut self, base: Operand, offset: Option<Operand>, value: Operand) {
        let ty = self.pointee(base);
        let (value, (base, offset)) = (self.read(value), self.access(base, offset.unwrap_or(0.into()), true));
        self.emit_store(ty, value, base, offset);
        if self.code.mode.watch == Watch::Effects && !ty.is_address() {
            self.emit(Op::Stored(Kind::of(ty), value, base, offset));
        }
    }

    fn emit_store(&mut self, ty: Type, from: Reg, base: Reg, offset: Reg) {
        self.emit(match self.code.is_careful {
            true if self.is_cell(ty) => Op::StoreCell(from, base, offset),
            true => Op::StoreCareful(ty, from, base, offset),
            false => by_type(ty, [Op::StoreInteger, Op::Store4, Op::Store8])(from, base, offset),
        });
    }

    fn is_cell(&self, ty: Type) -> bool {
        ty.size() == 8 && self.code.mode == Mode::default()
    }

    fn access(&mut self, base: Operand, offset: Operand, stores: bool) -> (Reg, Reg) {
        let is_scalar = matches!(base, Operand::Addr(var) if self.routine[var].is_scalar());
        let size = self.pointee(base).size();
        let (base, offset) = (self.read(base), self.read(offset));
        self.count_access(size, base, offset);
        if self.code.mode.watch > Watch::Nothing && !is_scalar {
            self.emit(Op::Accessing(stores, base, offset));
        }
        (base, offset)
    }

    /// The register that holds an operand, once it has been fetched from memory if it lives there.
    pub(super) fn read(&mut self, operand: Operand) -> Reg {
        let var = match operand {
            Operand::Const(value) => return self.constant(value.bits()),
            Operand::Addr(var) => return self.homes[var].address.expect("a variable whose address is taken has one"),
            Operand::Var(var) => var,
        };
        let ty = self.routine[var].ty;
        let to = self.destination(Some(var));
        match self.homes[var] {
            Home { position: Some(at), .. } => {
                self.emit(by_type(ty, [Op::PeekInteger, Op::Peek4, Op::Peek8])(to, at));
                self.normalise(ty, to);
                self.count_access_to_scalar(var);
            }
            Home { address: Some(_), .. } => _ = self.index(to, Operand::Addr(var), 0.into()),
            _ => {}
        }
        to
    }

    /// Reads an operand that must fit a type.
    pub(super) fn read_as(&mut self, arg: Arg) -> Reg {
        let value = self.read(arg.value);
        if self.overflows(arg.ty) && !self.is_narrow(arg.value) {
            self.emit(Op::CopyNarrow(value, value));
        }
        value
    }

    /// The register in which to compute a variable's next value.
    pub(super) fn destination(&mut self, var: Option<VarId>) -> Reg {
        match var.map(|var| self.homes[var]) {
            Some(Home { value, address: None, position: None }) => value,
            _ => self.scratch(),
        }
    }

    /// Assigns a variable from a register, whose value may already be known to fit.
    pub(super) fn write(&mut self, var: VarId, from: Reg, fits: bool) {
        let ty = self.routine[var].ty;
        match self.homes[var] {
            Home { position: Some(at), .. } => {
                self.emit(by_type(ty, [Op::PokeInteger, Op::Poke4, Op::Poke8])(from, at))
            }
            Home { address: Some(address), .. } => {
                let zero = self.constant(0);
                self.emit_store(ty, from, address, zero);
            }
            Home { value, .. } if self.overflows(ty) && !fits => self.emit(Op::CopyNarrow(value, from)),
            Home { value, .. } if value != from => self.emit(Op::Copy(value, from)),
            _ => {}
        }
        self.count_access_to_scalar(var);
        match self.homes[var].address {
            _ if self.code.mode.watch < Watch::Effects => {}
            // The variable that changes is the caller's.
            Some(address) if self.routine[var].storage == Storage::Reference => {
                let zero = self.constant(0);
                self.emit(Op::Stored(Kind::of(ty), from, address, zero));
            }
            _ => self.emit(Op::Assigned(var, from)),
        }
    }

    /// Assigns a variable with one operation, whose result fits it.
    pub(super) fn write_with(&mut self, var: VarId, op: impl FnOnce(Reg) -> Op) {
        let to = self.destination(Some(var));
        self.emit(op(to));
        self.write(var, to, true);
    }

    /// Whether a destination of this type refuses a value past 32 bits.
    pub(super) fn overflows(&self, ty: Type) -> bool {
        ty == Type::Integer && !self.code.mode.wide
    }

    pub(super) fn is_narrow(&self, operand: Operand) -> bool {
        operand.constant().map_or(operand.ty(self.routine) == Type::Integer, |value| value.fits(Type::Integer))
    }

    /// Through EQUIVALENCE a LOGICAL may hold any bits, but in a register it is 0 or 1.
    fn normalise(&mut self, ty: Type, register: Reg) {
        if ty.is_logical() {
            let zero = self.constant(0);
            self.emit(Op::Ne(register, register, zero));
        }
    }

    fn pointee(&self, base: Operand) -> Type {
        base.ty(self.routine).pointee().expect("a verified program loads and stores only through addresses")
    }
}

/// `a > b` is `b < a`, which halves the comparisons that the machine needs.
pub(super) fn mirrored_if_greater(op: BinaryOp, a: Reg, b: Reg) -> (BinaryOp, Reg, Reg) {
    match op.mirrored() {
        Some(mirrored) if matches!(op, BinaryOp::Gt | BinaryOp::Ge) => (mirrored, b, a),
        _ => (op, a, b),
    }
}

/// Chooses among the forms of an operation for an INTEGER, for other 4-byte types and for 8-byte types.
fn by_type<T>(ty: Type, [integer, four, eight]: [T; 3]) -> T {
    match ty {
        Type::Integer => integer,
        _ if ty.size() == 4 => four,
        _ => eight,
    }
}
