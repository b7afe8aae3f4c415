//! Writes copies of a loop's body, and puts off their steps and copies until the end of a run, or a way out.

use do10_ir::machine::{Instruction, Op, Reg, Symbol, fits_immediate};
use do10_ir::{BitSet, Label, Position, Span, StepEditor, Type};
use rustc_hash::FxHashMap;

use super::body::{Body, Goes, Line, only_adds_constant, takes_offset};
use super::values::{Value, Values, another_like};

pub(super) struct Copier<'a, 's, 'e> {
    step: &'a mut StepEditor<'s, 'e>,
    pub(super) body: &'a Body,
    at: Position,
    /// Where the closing branch falls to.
    done: Label,
    /// The source of the line that is being copied.
    span: Span,
    values: Values,
    /// Compensation code: what a way out must do first, since the copies have put it off.
    stubs: Vec<(Label, Vec<Instruction>)>,
}

impl<'a, 's, 'e> Copier<'a, 's, 'e> {
    pub(super) fn new(step: &'a mut StepEditor<'s, 'e>, body: &'a Body, at: Position, done: Label) -> Self {
        let span = step[body.stmts[body.lines.len()]].span;
        Copier { step, body, at, done, span, values: Values::default(), stubs: Vec::new() }
    }

    /// A run of trips, as far as the closing jump of the last. Then every live register has its own value.
    pub(super) fn put_trips(&mut self, trips: usize, keeps_tests: bool) {
        let (body, closing_span) = (self.body, self.span);
        for trip in 1..=trips {
            self.put_trip();
            self.span = closing_span;
            if trip < trips && keeps_tests && body.closing.is_branch() {
                let test = self.with_operands(&body.leaving(self.done), true);
                self.put_way_out(test, &body.live_below);
            }
        }
        for instruction in self.values.settling(self.step, &body.live_at_closing) {
            self.put(instruction);
        }
        self.values = Values::default();
    }

    /// Ends the new code with the stubs.
    pub(super) fn finish(mut self) {
        if !self.stubs.is_empty() && self.body.closing.is_branch() {
            self.put(Instruction::jump(self.done));
        }
        for (label, code) in std::mem::take(&mut self.stubs) {
            self.label(label);
            for instruction in code {
                self.put(instruction);
            }
        }
        self.label(self.done);
    }

    fn put_trip(&mut self) {
        let lines = &self.body.lines;
        let mut labels = FxHashMap::default();
        for line in lines {
            if let Goes::ToLine(to) = line.goes {
                labels.entry(to).or_insert_with(|| self.new_label());
            }
        }
        for (nth, line) in lines.iter().enumerate() {
            if let Some(&label) = labels.get(&nth) {
                self.label(label);
            }
            self.span = line.span;
            let instruction = self.with_operands(&line.instruction, line.is_on_every_trip);
            match &line.goes {
                Goes::Nowhere => self.put_work(line, instruction),
                Goes::ToLine(to) => self.put(instruction.at(Symbol::Label(labels[to]))),
                Goes::Out { live } => self.put_way_out(instruction, live),
            }
        }
        if let Some(&label) = labels.get(&lines.len()) {
            self.label(label);
        }
    }

    /// The same instruction, reading each value where it now is. An offset joins its constant, if it has one.
    fn with_operands(&mut self, old: &Instruction, is_on_every_trip: bool) -> Instruction {
        let mut new = old.clone();
        if old.rs2 != Reg::ZERO {
            new.rs2 = self.holder(old.rs2, is_on_every_trip);
        }
        let Value { holder, offset } = self.values.of(old.rs1);
        if offset != 0 && takes_offset(old) && fits_immediate(old.imm + offset) {
            let op = if old.op == Op::Mv { Op::Addi } else { old.op };
            return Instruction { op, rs1: holder, imm: old.imm + offset, ..new };
        }
        Instruction { rs1: self.holder(old.rs1, is_on_every_trip), ..new }
    }

    /// A register that holds a value exactly. What was put off can wait no longer.
    fn holder(&mut self, reg: Reg, is_on_every_trip: bool) -> Reg {
        let value = self.values.of(reg);
        if value.offset == 0 {
            return value.holder;
        }
        let holder = another_like(self.step, reg);
        self.put(value.put_in(self.step, holder));
        if is_on_every_trip {
            self.values.note(reg, Value::held_by(holder));
        }
        holder
    }

    /// An instruction that is no jump.
    fn put_work(&mut self, line: &Line, instruction: Instruction) {
        if instruction.is_store() {
            self.values.forget(&instruction);
        }
        let dest = instruction.rd;
        if !self.body.may_rename(dest) {
            return self.put(instruction);
        }
        let has_steady_operand = self.body.may_rename(line.instruction.rs1) && instruction.symbol.is_none();
        let is_plain_load = has_steady_operand && instruction.is_load();
        if has_steady_operand && only_adds_constant(&instruction) {
            self.values.note(dest, Value { holder: instruction.rs1, offset: instruction.imm });
        } else if is_plain_load && let Some(holder) = self.values.loaded(&instruction) {
            self.values.note(dest, Value::held_by(holder));
        } else {
            let renamed = Instruction { rd: another_like(self.step, dest), ..instruction };
            self.values.note(dest, Value::held_by(renamed.rd));
            if is_plain_load {
                self.values.remember(renamed.clone());
            }
            self.put(renamed);
        }
    }

    /// A jump out of the loop, by way of a stub if any register that is live there lacks its value.
    fn put_way_out(&mut self, jump: Instruction, live: &BitSet) {
        let mut code = self.values.settling(self.step, live);
        if code.is_empty() {
            return self.put(jump);
        }
        code.push(Instruction::jump(jump.target().expect("it jumps")));
        let stub = self.new_label();
        self.stubs.push((stub, code));
        self.put(jump.at(Symbol::Label(stub)));
    }

    pub(super) fn put(&mut self, instruction: Instruction) {
        self.step.insert_from(self.span, self.at, instruction.into());
    }

    pub(super) fn put_binary(&mut self, op: Op, rs1: Reg, rs2: Reg) -> Reg {
        let rd = self.step.temporary(Type::Integer8).into();
        self.put(Instruction::binary(op, rd, rs1, rs2));
        rd
    }

    pub(super) fn put_immediate(&mut self, op: Op, rs1: Reg, imm: i64) -> Reg {
        let rd = self.step.temporary(Type::Integer8).into();
        self.put(Instruction::immediate(op, rd, rs1, imm));
        rd
    }

    pub(super) fn new_label(&mut self) -> Label {
        self.step.new_label()
    }

    pub(super) fn label(&mut self, label: Label) {
        self.step.place_label(label, self.at);
    }
}
