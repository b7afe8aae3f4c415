//! The statements that do not jump.

use do10_ir::{Arg, Call, Dialect, Instr, Item, Operand, Print, RoutineKind, StmtId, Storage};

use super::Cause;
use super::emitter::{Emitter, check_type};

impl Emitter<'_> {
    /// Whether Bril can hold all that the statement names.
    pub(super) fn check_statement(&self, id: StmtId) -> Result<(), Cause> {
        let instr = &self.source[id].instr;
        let mut verdict = instr.dest().map_or(Ok(()), |dest| self.check(dest));
        instr.each_operand(|operand| match operand {
            _ if verdict.is_err() => {}
            Operand::Var(var) | Operand::Addr(var) => verdict = self.check(var),
            Operand::Const(value) => verdict = check_type(value.ty()),
        });
        verdict
    }

    pub(super) fn statement(&mut self, instr: &Instr) -> Result<(), Cause> {
        match *instr {
            Instr::Assign { dest, value } => self.write(dest, |emitter, dest| emitter.assign(dest, value))?,
            Instr::Store { base, offset, value } => {
                let (address, value) = (self.address(base, offset), self.read(value));
                self.store(address, value);
            }
            Instr::Call(ref call) => self.call(call)?,
            Instr::Print(ref print) => self.print(values(print)?),
            Instr::Input { .. } => return Err("it has no input but the arguments of `main`".into()),
            Instr::Alloc { .. } if self.program.dialect != Dialect::Bril => {
                return Err("its cells do not start at zero, and must all be freed".into());
            }
            Instr::Alloc { dest, cells, in_bytes } => {
                let cells = self.read(cells);
                self.write(dest, |emitter, dest| emitter.push(Instr::Alloc { dest, cells, in_bytes }));
            }
            Instr::Free(address) => {
                let address = self.read(address);
                self.push(Instr::Free(address));
            }
            Instr::Nop => self.push(Instr::Nop),
            _ => unreachable!("jumps are written with their blocks, and phis have been removed"),
        }
        Ok(())
    }

    pub(super) fn print(&mut self, values: impl IntoIterator<Item = Operand>) {
        let items = values.into_iter().map(|value| Item::Value(self.arg(value))).collect();
        self.push(Instr::Print(Box::new(Print { format: None, items, continued: false })));
    }

    fn call(&mut self, call: &Call) -> Result<(), Cause> {
        let callee = &self.program[call.callee];
        if callee.kind == RoutineKind::External && self.program.dialect != Dialect::Bril {
            return Err(format!("`{}` is not defined in this file", callee.name).into());
        }
        let (mut args, mut cells) = (Vec::new(), Vec::new());
        for (at, given) in call.args.iter().enumerate() {
            let mut arg = self.arg(given.value);
            if let Some(param) = callee.params.get(at).map(|&param| &callee[param])
                && param.storage == Storage::Reference
            {
                if given.ty.pointee().unwrap_or(given.ty) != param.ty {
                    return Err(format!("a pointer cannot be read at another type, as `{}` would", param.name).into());
                }
                if !arg.ty.is_address() {
                    let cell = self.temporary(arg.ty.address());
                    self.cell(cell, arg.value);
                    arg = Arg { value: cell.into(), ty: arg.ty.address() };
                    cells.push(arg.value);
                }
            }
            args.push(arg);
        }
        let called = |dest| Instr::Call(Box::new(Call { dest, callee: call.callee, args }));
        match call.dest {
            Some(dest) => self.write(dest, |emitter, dest| emitter.push(called(Some(dest)))),
            // Bril insists that a result goes somewhere.
            None => {
                let ignored = callee.returns.map(|ty| self.temporary(ty));
                self.push(called(ignored));
            }
        }
        for cell in cells {
            self.push(Instr::Free(cell));
        }
        Ok(())
    }

    fn arg(&mut self, operand: Operand) -> Arg {
        let value = self.read(operand);
        Arg { value, ty: value.ty(&self.out) }
    }
}

fn values(print: &Print) -> Result<Vec<Operand>, Cause> {
    if print.format.is_some() || print.continued {
        return Err("its `print` takes no format, and always ends the line".into());
    }
    let value = |item: &Item| match item {
        Item::Value(arg) => Ok(arg.value),
        Item::Text(_) => Err("it has no strings".into()),
    };
    print.items.iter().map(value).collect()
}
