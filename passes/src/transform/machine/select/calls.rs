//! Calls: to the program's own routines, and to those that print, read and allocate.

use do10_ir::machine::{Bank, Instruction, Op, Passing, Reg, RegSet, Region, Symbol, passing};
use do10_ir::run::format;
use do10_ir::{Arg, Call, Dialect, Item, Operand, Print, RoutineKind, StepEditor, Storage, Type, VarId, Wanted};
use smol_str::format_smolstr;

use super::emit::Emitter;
use crate::analysis::machine::NodeId;
use crate::rewrite::declare_named;

pub(super) enum Argument {
    Tree(NodeId),
    Register(Reg, Type),
    /// The address of a symbol.
    Address(Symbol),
}

impl Emitter<'_> {
    pub(super) fn call(
        &mut self,
        step: &mut StepEditor,
        callee: Symbol,
        arguments: Vec<Argument>,
        result: Option<(Reg, Type)>,
    ) {
        let types: Vec<Type> = arguments.iter().map(|argument| self.type_of(argument)).collect();
        let places = passing(types.iter().map(|&ty| Bank::of(ty)));
        let mut placed: Vec<_> = arguments.into_iter().zip(types).zip(places).collect();
        // The stack is filled first, while the argument registers are still free to help.
        placed.sort_by_key(|(_, place)| matches!(place, Passing::Register(_)));
        let mut passed = RegSet::default();
        for ((argument, ty), place) in placed {
            match place {
                Passing::Stack(offset) => {
                    let value = self.argument(step, argument, None);
                    self.push(
                        Instruction::store(ty.widened_to_register(), value, Reg::SP, offset).within(Region::Stack),
                    );
                }
                Passing::Register(reg) if reg.bank(step) == Bank::of(ty) => {
                    passed.insert(self.argument(step, argument, Some(reg)));
                }
                Passing::Register(reg) => {
                    let value = self.argument(step, argument, None);
                    self.push(Instruction::immediate(
                        if ty == Type::Real { Op::FmvXW } else { Op::FmvXD },
                        reg,
                        value,
                        0,
                    ));
                    passed.insert(reg);
                }
            }
        }
        self.push(Instruction { imm: passed.0 as i64, ..Instruction::new(Op::Call) }.at(callee));
        if let Some((reg, ty)) = result {
            self.push(Instruction::copy(Bank::of(ty), reg, Reg::argument(Bank::of(ty), 0)));
        }
    }

    fn type_of(&self, argument: &Argument) -> Type {
        match argument {
            Argument::Tree(id) => self.forest[*id].ty,
            Argument::Register(_, ty) => *ty,
            Argument::Address(_) => Type::Integer8,
        }
    }

    fn argument(&mut self, step: &mut StepEditor, argument: Argument, wanted: Option<Reg>) -> Reg {
        match (argument, wanted) {
            (Argument::Tree(id), _) => self.tree(step, id, wanted),
            (Argument::Register(reg, _), None) => reg,
            (Argument::Register(reg, ty), Some(wanted)) => {
                self.push(Instruction::copy(Bank::of(ty), wanted, reg));
                wanted
            }
            (Argument::Address(symbol), _) => {
                let reg = wanted.unwrap_or_else(|| step.temporary(Type::Integer8).into());
                let (op, base) = if let Symbol::Slot(_) = symbol { (Op::Addi, Reg::SP) } else { (Op::Lla, Reg::ZERO) };
                self.push(Instruction::immediate(op, reg, base, 0).at(symbol));
                reg
            }
        }
    }

    pub(super) fn value(&mut self, operand: impl Into<Operand>) -> Argument {
        Argument::Tree(self.forest.operand(operand.into()))
    }

    pub(super) fn call_routine(&mut self, step: &mut StepEditor, call: &Call) {
        // The routine in hand has been taken out of the program.
        let callee = if call.callee == self.cx.id { &**step } else { &self.cx.program[call.callee] };
        let by_reference: Vec<bool> = match callee.kind {
            RoutineKind::External => vec![self.cx.program.dialect == Dialect::Fortran; call.args.len()],
            _ => callee.params.iter().map(|&param| callee[param].storage == Storage::Reference).collect(),
        };
        let (mut arguments, mut cells) = (Vec::new(), 0);
        for (&arg, by_reference) in call.args.iter().zip(by_reference) {
            if by_reference && !arg.ty.is_address() {
                arguments.push(self.in_cell(step, cells, arg));
                cells += 1;
            } else {
                arguments.push(self.value(arg.value));
            }
        }
        self.call_for(step, call.dest, Symbol::Routine(call.callee), arguments);
    }

    /// A value that is passed by reference needs somewhere to be.
    fn in_cell(&mut self, step: &mut StepEditor, nth: usize, arg: Arg) -> Argument {
        if nth == self.cells.len() {
            self.cells.push(declare_named(step, format_smolstr!("argument{}", nth + 1), Type::Integer8));
        }
        let (cell, value) = (self.cells[nth], self.operand(step, arg.value, None));
        self.push(Instruction::store(arg.ty, value, Reg::SP, 0).at(Symbol::Slot(cell)).within(Region::Slot(cell)));
        Argument::Address(Symbol::Slot(cell))
    }

    fn call_for(&mut self, step: &mut StepEditor, dest: Option<VarId>, callee: Symbol, arguments: Vec<Argument>) {
        let Some(dest) = dest else { return self.call(step, callee, arguments, None) };
        let ty = step[dest].ty;
        self.assign(step, dest, |emitter, step, reg| emitter.call(step, callee, arguments, Some((reg, ty))));
    }

    pub(super) fn call_library(&mut self, step: &mut StepEditor, name: &'static str, arguments: Vec<Argument>) {
        self.call(step, Symbol::Library(name), arguments, None);
    }

    pub(super) fn print(&mut self, step: &mut StepEditor, print: &Print) {
        let is_bril = self.cx.program.dialect == Dialect::Bril && print.format.is_none();
        let choose = |[fortran, bril]: [&'static str; 2]| if is_bril { bril } else { fortran };
        match print.format.as_deref() {
            Some(format::GATHER) => return self.gather(step, &print.items),
            Some(format::STATUS) => return self.stop_with_status(step, &print.items),
            Some(format::GATHERED) => self.call_library(step, "do10.print_by_gathered", Vec::new()),
            Some(format) => self.pass_text(step, "do10.print_format", format),
            None if is_bril => {}
            None => self.call_library(step, "do10.print_list", Vec::new()),
        }
        for item in &print.items {
            match item {
                Item::Text(text) if self.cx.whole.gathers => self.pass_text(step, "do10.print_gathered", text),
                Item::Text(text) => self.pass_text(step, choose(["do10.print_text", "do10.show_text"]), text),
                Item::Value(arg) => {
                    let value = self.value(arg.value);
                    self.call_library(step, choose(printers(arg.ty)), vec![value]);
                }
            }
        }
        if !print.continued {
            self.call_library(step, choose(["do10.print_end", "do10.show_end"]), Vec::new());
        }
    }

    fn gather(&mut self, step: &mut StepEditor, items: &[Item]) {
        for item in items {
            match item {
                Item::Text(text) => self.pass_text(step, "do10.gather_text", text),
                Item::Value(arg) => {
                    let letter = self.value(arg.value);
                    self.call_library(step, "do10.gather_letter", vec![letter]);
                }
            }
        }
    }

    fn stop_with_status(&mut self, step: &mut StepEditor, items: &[Item]) {
        let (mut code, mut message) = (Operand::from(0), String::new());
        for item in items {
            match item {
                Item::Text(text) if text.is_empty() => {}
                Item::Text(text) => message += &format!("{text}\n"),
                Item::Value(arg) => code = arg.value,
            }
        }
        let arguments = vec![
            self.value(code),
            Argument::Address(Symbol::Text(message.as_str().into())),
            self.value(message.len() as i64),
        ];
        self.call_library(step, "do10.stop_with_status", arguments);
    }

    fn pass_text(&mut self, step: &mut StepEditor, callee: &'static str, text: &str) {
        let arguments = vec![Argument::Address(Symbol::Text(text.into())), self.value(text.len() as i64)];
        self.call_library(step, callee, arguments);
    }

    pub(super) fn input(
        &mut self,
        step: &mut StepEditor,
        dest: Option<VarId>,
        ends_line: bool,
        wanted: Wanted,
        operand: Option<Operand>,
    ) {
        if let Some(dest) = dest {
            let callee = match wanted {
                Wanted::Value => readers(step[dest].ty)[usize::from(operand.is_some())],
                Wanted::Word => "do10.read_word",
                Wanted::Text => "do10.read_text",
                Wanted::Letter => "do10.read_letter",
                Wanted::Attempt => "do10.read_attempt",
                Wanted::Status => "do10.read_status",
            };
            let arguments = operand.map(|operand| self.value(operand)).into_iter().collect();
            self.call_for(step, Some(dest), Symbol::Library(callee), arguments);
        }
        if ends_line {
            self.call_library(step, "do10.read_end", Vec::new());
        }
    }

    pub(super) fn alloc(&mut self, step: &mut StepEditor, dest: VarId, cells: Operand, in_bytes: bool) {
        let size = step[dest].ty.pointee().filter(|_| !in_bytes).map_or(1, Type::size) as i64;
        let arguments = vec![self.value(cells), self.value(size.max(self.forest.pointee(dest.into()).unit))];
        let callee = if self.cx.whole.asks_lengths { "do10.alloc_noted" } else { "calloc" };
        self.call_for(step, Some(dest), Symbol::Library(callee), arguments);
    }

    pub(super) fn free(&mut self, step: &mut StepEditor, address: Operand) {
        let address = self.value(address);
        self.call_library(step, "free", vec![address]);
    }

    pub(super) fn length(&mut self, step: &mut StepEditor, dest: VarId, address: Operand) {
        let address = self.value(address);
        self.call_for(step, Some(dest), Symbol::Library("do10.length"), vec![address]);
    }
}

/// In Fortran's manner, and in Bril's.
fn printers(ty: Type) -> [&'static str; 2] {
    match ty {
        Type::Integer => ["do10.print_integer", "do10.show_integer"],
        Type::Integer8 | Type::Address { .. } => ["do10.print_integer8", "do10.show_integer"],
        Type::Real => ["do10.print_real", "do10.show_real"],
        Type::Double => ["do10.print_double", "do10.show_double"],
        Type::Logical | Type::Logical8 => ["do10.print_logical", "do10.show_logical"],
        Type::Char => ["do10.print_char", "do10.show_char"],
    }
}

/// Without a value to give if the input leaves it out, and with one.
fn readers(ty: Type) -> [&'static str; 2] {
    match ty {
        Type::Integer => ["do10.read_integer", "do10.read_integer_or"],
        Type::Integer8 | Type::Address { .. } => ["do10.read_integer8", "do10.read_integer8_or"],
        Type::Real => ["do10.read_real", "do10.read_real_or"],
        Type::Double => ["do10.read_double", "do10.read_double_or"],
        Type::Logical | Type::Logical8 => ["do10.read_logical", "do10.read_logical_or"],
        Type::Char => ["do10.read_char", "do10.read_char_or"],
    }
}
