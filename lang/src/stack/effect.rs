//! What each instruction does to the stack, and the statements that say the same of its variables.

use do10_ir::BinaryOp::{self, Add, BitAnd, Ge, Shl, Shr};
use do10_ir::{Arg, Branch, Call, Case, Expr, Instr, Item, Operand, Print, Switch, Test, Type, UnaryOp, VarId};
use itertools::Itertools;

use super::frame::Holder;
use super::instruction::{Instruction, Kind};
use super::jimple::Translator;
use super::listing::Word;
use super::signature::spelt;
use super::{Callee, Failure};

const INT: Type = Type::Integer;

impl Translator<'_> {
    /// Translates the instruction in hand, and says whether the one below may run next.
    pub(super) fn instruction(&mut self) -> Result<bool, Failure> {
        match self.code[self.at] {
            Instruction::Const(value) => self.push(INT, Expr::Copy(i64::from(value).into()))?,
            Instruction::Load(kind, index) => {
                let (value, ty) = self.local(kind, index)?;
                self.push(ty, Expr::Copy(value))?;
            }
            Instruction::Store(kind, index) => {
                let (value, ty) = self.pop_kind(kind)?;
                self.frame.set_local(index, ty);
                self.assign(Holder::Local(index), ty, Expr::Copy(value));
            }
            Instruction::Increment(index, step) => {
                let (value, _) = self.local(Kind::Int, index)?;
                self.assign(Holder::Local(index), INT, Expr::Binary(Add, value, i64::from(step).into()));
            }
            Instruction::Unary(op) => {
                let a = self.pop(INT)?;
                self.push(INT, Expr::Unary(op, a))?;
            }
            Instruction::Binary(op) => {
                let b = if matches!(op, Shl | Shr) { self.pop_distance()? } else { self.pop(INT)? };
                let a = self.pop(INT)?;
                self.push(INT, Expr::Binary(op, a, b))?;
            }
            Instruction::UnsignedShift => self.unsigned_shift()?,
            Instruction::Narrow(bits) => {
                let a = self.pop(INT)?;
                self.push_narrowed(a, bits)?;
            }
            Instruction::ToChar => {
                let a = self.pop(INT)?;
                self.push(INT, Expr::Binary(BitAnd, a, 0xffff.into()))?;
            }
            Instruction::Pop(count) => {
                let depth = self.depth_below(count)?;
                self.frame.stack.truncate(depth);
            }
            Instruction::Dup { count, under } => self.duplicate(count, under)?,
            Instruction::Swap => {
                self.duplicate(1, 1)?;
                self.frame.stack.pop();
            }
            Instruction::If(op, target) => self.branch(op, 0.into(), target)?,
            Instruction::IfCompare(op, target) => {
                let b = self.pop(INT)?;
                self.branch(op, b, target)?;
            }
            Instruction::Goto(target) => {
                let target = self.jump(target)?;
                self.emit(Instr::Goto(target));
            }
            Instruction::Switch(ref cases, default) => self.switch(cases, default)?,
            Instruction::NewArray(ty, dimensions) => self.new_array(ty, dimensions)?,
            Instruction::ArrayLength => {
                let (array, _) = self.pop_kind(Kind::Array)?;
                self.push(INT, Expr::Unary(UnaryOp::Length, array))?;
            }
            Instruction::ArrayLoad(kind) => {
                let (index, (array, ty)) = (self.pop(INT)?, self.pop_kind(Kind::Array)?);
                let element = ty.pointee().filter(|element| element.is_address() == (kind == Kind::Array));
                let needed = if kind == Kind::Int { "`int[]`" } else { "an array of arrays" };
                self.push(element.ok_or_else(|| self.mistyped(needed, Some(ty)))?, Expr::Index(array, index))?;
            }
            Instruction::ArrayStore(kind) => {
                let ((value, ty), index) = (self.pop_kind(kind)?, self.pop(INT)?);
                let base = self.pop(ty.address())?;
                self.emit(Instr::Store { base, offset: Some(index), value });
            }
            Instruction::Invoke(callee) => self.invoke(callee)?,
            Instruction::Return(kind) => self.leave(kind)?,
            Instruction::SystemOut => self.grow(None)?,
            Instruction::Println => self.println()?,
            Instruction::Nop => self.emit(Instr::Nop),
        }
        Ok(!matches!(self.code[self.at], Instruction::Goto(_) | Instruction::Switch(..) | Instruction::Return(_)))
    }

    fn local(&mut self, kind: Kind, index: usize) -> Result<(Operand, Type), Failure> {
        let ty = match (self.frame.local(index), kind) {
            (Some(ty), _) if ty.is_address() == (kind == Kind::Array) => ty,
            (Some(ty), _) => return Err(Failure::wrong(self.span(), format!("x{index} holds `{}` here", spelt(ty)))),
            (None, Kind::Int) => INT,
            (None, Kind::Array) if self.is_fragment() && self.only_holds_array(index) => {
                return Ok((Operand::Addr(self.variables.get(Holder::InputArray(index), INT)), INT.address()));
            }
            (None, Kind::Array) if self.is_fragment() => {
                let message = format!("x{index} is an input array, so it cannot also be assigned or read as an int");
                return Err(Failure::wrong(self.span(), message));
            }
            (None, Kind::Array) => return Err(Failure::outside(self.span(), format!("the object in x{index}"))),
        };
        Ok((self.variables.get(Holder::Local(index), ty).into(), ty))
    }

    fn only_holds_array(&self, index: usize) -> bool {
        self.variables.has(Holder::InputArray(index), INT)
            || !self.code.iter().any(|instruction| {
                use Instruction::{Increment, Load, Store};
                matches!(*instruction, Store(_, other) | Load(Kind::Int, other) | Increment(other, _) if other == index)
            })
    }

    /// The JVM shifts by the distance's low five bits.
    fn pop_distance(&mut self) -> Result<Operand, Failure> {
        if self.constant_on_top().is_none_or(|distance| !(0..32).contains(&distance)) {
            let distance = self.pop(INT)?;
            self.push(INT, Expr::Binary(BitAnd, distance, 31.into()))?;
        }
        self.pop(INT)
    }

    fn unsigned_shift(&mut self) -> Result<(), Failure> {
        let (distance, a) = (self.pop_distance()?, self.pop(INT)?);
        let shifted = Expr::Binary(Shr, self.wide(Expr::Binary(BitAnd, a, 0xffff_ffff.into())), distance);
        if self.constant_on_top().is_some_and(|distance| distance % 32 != 0) {
            return self.push(INT, shifted);
        }
        // A shift by nothing leaves the sign bit set.
        let unsigned = self.wide(shifted);
        self.push_narrowed(unsigned, 32)
    }

    fn push_narrowed(&mut self, value: Operand, bits: i64) -> Result<(), Failure> {
        let raised = self.wide(Expr::Binary(Shl, value, (64 - bits).into()));
        self.push(INT, Expr::Binary(Shr, raised, (64 - bits).into()))
    }

    /// Everything from the copy's place upwards moves up, from the top down. Then the copy fills the gap.
    fn duplicate(&mut self, count: usize, under: usize) -> Result<(), Failure> {
        let (bottom, top) = (self.depth_below(count + under)?, self.frame.stack.len());
        for _ in 0..count {
            self.grow(None)?;
        }
        for slot in top - count..top {
            self.copy_slot(slot, slot + count);
        }
        if under > 0 {
            for slot in (bottom..top - count).rev() {
                self.copy_slot(slot, slot + count);
            }
            for n in 0..count {
                self.copy_slot(top + n, bottom + n);
            }
        }
        Ok(())
    }

    fn copy_slot(&mut self, from: usize, to: usize) {
        self.frame.stack[to] = self.frame.stack[from];
        if let Some(ty) = self.frame.stack[from] {
            let value = self.variables.get(Holder::Stack(from + 1), ty);
            self.assign(Holder::Stack(to + 1), ty, Expr::Copy(value.into()));
        }
    }

    fn branch(&mut self, op: BinaryOp, right: Operand, target: Word) -> Result<(), Failure> {
        let branch = Branch::new(Test::Compare(op, self.pop(INT)?, right), self.jump(target)?);
        self.emit(Instr::Branch(branch));
        Ok(())
    }

    fn switch(&mut self, keyed: &[(i32, Word)], default: Word) -> Result<(), Failure> {
        let (value, mut cases) = (self.pop(INT)?, Vec::new());
        for &(key, target) in keyed.iter().sorted_by_key(|(key, _)| key) {
            cases.push(Case { low: key.into(), high: key.into(), target: self.jump(target)? });
        }
        let default = self.jump(default)?;
        self.emit(if cases.is_empty() {
            Instr::Goto(default)
        } else {
            Instr::Switch(Switch { value, cases, default }.into())
        });
        Ok(())
    }

    fn new_array(&mut self, ty: Type, dimensions: usize) -> Result<(), Failure> {
        let lengths: Vec<_> = (0..dimensions).map(|_| self.pop(INT)).try_collect()?;
        let dest = self.push_slot(ty)?;
        // The JVM refuses a negative length of a row even when there are no rows. `alloc` fails on it.
        for &cells in &lengths[..dimensions - 1] {
            let allowed = self.routine.new_label();
            self.emit(Instr::Branch(Branch::new(Test::Compare(Ge, cells, 0.into()), allowed)));
            self.emit(Instr::Alloc { dest, cells, in_bytes: false });
            self.emit_label(allowed);
        }
        self.allocate(dest, ty, &lengths);
        Ok(())
    }

    /// The last length is this array's. The others are those of its rows, which a loop allocates.
    fn allocate(&mut self, dest: VarId, ty: Type, lengths: &[Operand]) {
        let [ref inner @ .., cells] = *lengths else { return };
        self.emit(Instr::Alloc { dest, cells, in_bytes: false });
        let Some(row_type) = ty.pointee().filter(|_| !inner.is_empty()) else { return };
        let (index, row) = (self.variables.temporary(Type::Integer8), self.variables.temporary(row_type));
        let (top, done) = (self.routine.new_label(), self.routine.new_label());
        self.emit(Instr::copy(index, 0));
        self.emit_label(top);
        self.emit(Instr::Branch(Branch::new(Test::Compare(Ge, index.into(), cells), done)));
        self.allocate(row, row_type, inner);
        self.emit(Instr::Store { base: dest.into(), offset: Some(index.into()), value: row.into() });
        self.emit(Instr::assign(index, Expr::Binary(Add, index.into(), 1.into())));
        self.emit(Instr::Goto(top));
        self.emit_label(done);
    }

    fn invoke(&mut self, Callee { id, signature, .. }: &Callee) -> Result<(), Failure> {
        let arg = |&ty| self.pop(ty).map(|value| Arg { value, ty });
        let mut args: Vec<_> = signature.params.iter().rev().map(arg).try_collect()?;
        args.reverse();
        let dest = signature.returns.map(|ty| self.push_slot(ty)).transpose()?;
        self.emit(Instr::Call(Box::new(Call { dest, callee: *id, args })));
        Ok(())
    }

    fn leave(&mut self, kind: Option<Kind>) -> Result<(), Failure> {
        let value = match (kind, self.routine.returns) {
            (None, None) => None,
            (Some(Kind::Int), None) if self.is_fragment() => {
                let value = self.pop(INT)?;
                self.assign(Holder::Result, INT, Expr::Copy(value));
                None
            }
            (Some(kind), Some(ty)) if ty.is_address() == (kind == Kind::Array) => Some(self.pop(ty)?),
            _ if self.is_fragment() => {
                return Err(Failure::wrong(
                    self.span(),
                    "only a method can return an array: add a line like `static int[] f(int);`",
                ));
            }
            (_, ty) => {
                let returns = ty.map_or("void".into(), spelt);
                return Err(Failure::wrong(
                    self.span(),
                    format!("this does not suit a method that returns `{returns}`"),
                ));
            }
        };
        self.emit(Instr::Return(value));
        Ok(())
    }

    fn println(&mut self) -> Result<(), Failure> {
        let (value, depth) = (self.pop(INT)?, self.depth_below(1)?);
        if let found @ Some(_) = self.frame.stack.remove(depth) {
            return Err(self.mistyped("`System.out`", found));
        }
        let items = vec![Item::Value(Arg { value, ty: INT })];
        self.emit(Instr::Print(Box::new(Print { format: Some("(i0)".into()), items, continued: false })));
        Ok(())
    }

    fn assign(&mut self, place: Holder, ty: Type, value: Expr) {
        let dest = self.variables.get(place, ty);
        self.emit(Instr::assign(dest, value));
    }

    /// A value that may need more than 32 bits.
    fn wide(&mut self, value: Expr) -> Operand {
        let dest = self.variables.temporary(Type::Integer8);
        self.emit(Instr::assign(dest, value));
        dest.into()
    }
}
