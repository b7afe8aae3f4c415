//! The ways into and out of a routine. In Bril nothing starts at zero, and every cell must be freed.

use do10_ir::{
    BinaryOp, BitSet, EntityRef, Expr, Instr, Operand, RoutineKind, Storage, Type, Value, VarId, Variable, interface,
};
use rustc_hash::FxHashMap;

use super::Cause;
use super::emitter::{Emitter, check_type};

impl Emitter<'_> {
    pub(super) fn prologue(&mut self) -> Result<(), Cause> {
        let source = self.source;
        let params = if source.kind == RoutineKind::Fragment { &source.inputs } else { &source.params };
        if let Some(ty) = source.returns {
            check_type(ty)?;
        }
        for &var in params.iter().chain(&source.results) {
            self.check(var)?;
        }
        let mut interface = source.inputs.iter().chain(&source.results).map(|&var| &source[var]);
        if let Some(Variable { name, .. }) = interface.find(|var| !var.is_scalar() || var.ty.is_address()) {
            return Err(format!("`main` takes and prints only scalars, which `{name}` is not").into());
        }

        for &param in params {
            let mut given = param;
            if self.is_in_memory(param) && source[param].storage == Storage::Local {
                given = self.temporary(source[param].ty);
                self.cell(param, given.into());
                self.frame.push(param);
            }
            self.out.params.push(given);
        }
        let params: BitSet = params.iter().map(|param| param.index()).collect();
        for (var, variable) in source.vars() {
            if self.is_in_memory(var) && variable.storage == Storage::Local && !params.contains(var.index()) {
                self.allocate(var)?;
            }
        }
        let mut unassigned = interface::read_before_assigned(source);
        unassigned.retain(|&var| !self.is_in_memory(var) && !params.contains(var.index()));
        self.initialise(&unassigned);
        Ok(())
    }

    /// What runs off the routine's end.
    pub(super) fn epilogue(&mut self) {
        for &result in &self.source.results {
            self.print([result.into()]);
        }
        if self.out.returns.is_some() { self.leave(None) } else { self.free_frame() }
    }

    pub(super) fn leave(&mut self, value: Option<Operand>) {
        let value = self.out.returns.map(|ty| match value {
            Some(value) => self.read(value),
            None => self.zero(ty),
        });
        self.free_frame();
        self.push(Instr::Return(value));
    }

    /// Points `dest` at a new cell that holds the value.
    pub(super) fn cell(&mut self, dest: VarId, value: Operand) {
        let cells = self.constant(Value::Int(1));
        self.push(Instr::Alloc { dest, cells, in_bytes: false });
        self.store(dest.into(), value);
    }

    /// An array gets a cell for each byte, so that the listing's offsets serve unchanged.
    fn allocate(&mut self, var: VarId) -> Result<(), Cause> {
        let variable = &self.source[var];
        let zero = self.zero(variable.ty);
        self.frame.push(var);
        if variable.is_scalar() {
            self.cell(var, zero);
            return Ok(());
        }
        let unsized_array = || format!("the array `{}` has no constant size to allocate", variable.name);
        let bytes = variable.bytes().and_then(|bytes| i64::try_from(bytes).ok()).ok_or_else(unsized_array)?;
        let size = variable.ty.size() as i64;
        let [cells, step, first] = [bytes.max(size), size, 0].map(|n| self.constant(Value::Int(n)));
        self.push(Instr::Alloc { dest: var, cells, in_bytes: false });

        let (offset, top, done) = (self.temporary(Type::Integer8), self.out.new_label(), self.out.new_label());
        self.push(Instr::copy(offset, first));
        self.out.place_label(top);
        let element = self.binary(BinaryOp::Add, var.into(), offset.into());
        self.store(element, zero);
        self.push(Instr::assign(offset, Expr::Binary(BinaryOp::Add, offset.into(), step)));
        let more = self.binary(BinaryOp::Lt, offset.into(), cells);
        self.branch(more, top, done);
        self.out.place_label(done);
        Ok(())
    }

    /// One instruction each. No run that succeeds goes through an unassigned pointer, so any of its type will do.
    fn initialise(&mut self, vars: &[VarId]) {
        let mut at_hand: FxHashMap<Type, Operand> =
            self.out.params.iter().map(|&p| (self.out[p].ty, p.into())).collect();
        for &var in vars {
            match self.out[var].ty {
                ty if !ty.is_address() => self.push(Instr::copy(var, Value::zero(ty))),
                ty if at_hand.contains_key(&ty) => self.push(Instr::copy(var, at_hand[&ty])),
                ty => {
                    self.dangle(var);
                    at_hand.insert(ty, var.into());
                }
            }
        }
    }

    fn zero(&mut self, ty: Type) -> Operand {
        if !ty.is_address() {
            return self.constant(Value::zero(ty));
        }
        let pointer = self.temporary(ty);
        self.dangle(pointer);
        pointer.into()
    }

    /// Bril has no null pointer. The nearest is one whose cell has been freed.
    fn dangle(&mut self, dest: VarId) {
        let cells = self.constant(Value::Int(1));
        self.push(Instr::Alloc { dest, cells, in_bytes: false });
        self.push(Instr::Free(dest.into()));
    }

    fn free_frame(&mut self) {
        for var in self.frame.clone() {
            self.push(Instr::Free(var.into()));
        }
    }
}
