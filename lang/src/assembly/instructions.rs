//! Reads the operands that an instruction's row of the table asks for.

use do10_ir::Span;
use do10_ir::machine::Bank::{self, Float, Integer};
use do10_ir::machine::{Assembled, Form, Op, Reg, Rounding};

use super::operands::{Immediate, Part, offset_and_base, register, rounding};
use super::{Assembler, Read, Statement, Text, mistakes, shorthands};

/// An instruction that has no operands yet.
pub(super) fn bare(op: Op, span: Span) -> Assembled {
    Assembled { op, rd: Reg::ZERO, sources: [Reg::ZERO; 3], imm: 0, length: 1, span }
}

impl<'a> Assembler<'a> {
    pub(super) fn instruction(&mut self, statement: &Statement<'a>) -> Read {
        let lowered;
        let mut name = statement.name.text;
        if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            lowered = name.to_ascii_lowercase();
            name = &lowered;
        }
        match shorthands::row(name, statement) {
            Some(op) => self.row(op, statement),
            None => self.shorthand(name, statement),
        }
    }

    fn row(&mut self, op: Op, statement: &Statement<'a>) -> Read {
        mistakes::check_order(op, statement)?;
        let mut made = bare(op, statement.span());
        let mut immediate = None;
        match op.form() {
            _ if matches!(op, Op::Jal | Op::Jalr) => return self.jump_and_link(made, statement),
            Form::Binary(to, from) => registers(&mut made, statement, to, from, "rd, rs1, rs2")?,
            Form::Unary(to, from) => registers(&mut made, statement, to, from, "rd, rs")?,
            Form::Fused => registers(&mut made, statement, Float, Float, "rd, rs1, rs2, rs3")?,
            Form::Round => registers(&mut made, statement, Integer, Float, "rd, rs")?,
            Form::Immediate(..) => {
                let [rd, rs, constant] = statement.exactly("rd, rs, constant")?;
                (made.rd, made.sources[0]) = (register(rd, Integer)?, register(rs, Integer)?);
                immediate = Some(self.immediate(constant)?);
            }
            Form::Constant(..) => {
                let [rd, constant] = statement.exactly("rd, constant")?;
                (made.rd, immediate) = (register(rd, Integer)?, Some(self.immediate(constant)?));
            }
            Form::Address => {
                let [rd, label] = statement.exactly("rd, label")?;
                // This is how gfortran passes a routine as an argument.
                let is_routine = op == Op::La && (label.text.ends_with('_') || label.text.starts_with("_gfortran"));
                immediate = Some(if is_routine { self.routine(label)? } else { self.immediate(label)? });
                (made.rd, made.length) = (register(rd, Integer)?, 2);
            }
            Form::Load(bank, _) | Form::Store(bank, _) => return self.access(made, bank, statement),
            Form::Branch => {
                let [rs1, rs2, label] = statement.exactly("rs1, rs2, label")?;
                made.sources = [register(rs1, Integer)?, register(rs2, Integer)?, Reg::ZERO];
                immediate = Some(self.immediate(label)?);
            }
            Form::BranchOnZero => {
                let [rs, label] = statement.exactly("rs, label")?;
                (made.sources[0], immediate) = (register(rs, Integer)?, Some(self.immediate(label)?));
            }
            Form::Jump => {
                let [label] = statement.exactly("label")?;
                immediate = Some(self.immediate(label)?);
            }
            Form::Call => {
                let [routine] = statement.exactly("label")?;
                (made.rd, immediate) = (Reg::RA, Some(self.routine(routine)?));
            }
            Form::Return => {
                let [] = statement.exactly("")?;
                made.sources[0] = Reg::RA;
            }
            Form::Bare => [] = statement.exactly("")?,
        }
        self.emit(made, immediate)
    }

    /// A load or a store, at `offset(base)` or at a label.
    fn access(&mut self, mut made: Assembled, bank: Bank, statement: &Statement<'a>) -> Read {
        let is_load = matches!(made.op.form(), Form::Load(..));
        let (value, address, scratch) = match statement.operands[..] {
            [value, address] => (value, address, None),
            [value, address, scratch] if !is_load || bank == Float => (value, address, Some(scratch)),
            _ => return Err(mistakes::operand_count(statement, "register, offset(base)")),
        };
        *if is_load { &mut made.rd } else { &mut made.sources[1] } = register(value, bank)?;
        let immediate = match (offset_and_base(address), scratch) {
            (Some(parts), None) => {
                let (base, offset) = self.based(parts)?;
                made.sources[0] = base;
                offset
            }
            (None, None) if is_load && bank == Integer => {
                made.length = 2;
                Some(Immediate { part: Part::Whole, value: self.expression(address)? })
            }
            (_, None) => return Err(mistakes::no_address(statement, value, address)),
            (_, Some(scratch)) => {
                // The access counts for both halves, so that it is timed as one instruction of length 2.
                let (rd, value) = (register(scratch, Integer)?, self.expression(address)?);
                let high = Assembled { rd, length: 0, ..bare(Op::Lui, made.span) };
                self.emit(high, Some(Immediate { part: Part::High, value }))?;
                (made.sources[0], made.length) = (rd, 2);
                Some(Immediate { part: Part::Low, value })
            }
        };
        self.emit(made, immediate)
    }

    /// The link is `ra` unless it is named.
    fn jump_and_link(&mut self, mut made: Assembled, statement: &Statement<'a>) -> Read {
        let is_indirect = made.op == Op::Jalr;
        let (link, target, offset) = match statement.operands[..] {
            [target] => (None, target, None),
            [link, target] => (Some(link), target, None),
            [link, target, offset] if is_indirect => (Some(link), target, Some(offset)),
            _ => {
                return Err(mistakes::operand_count(
                    statement,
                    if is_indirect { "rd, offset(rs)" } else { "rd, label" },
                ));
            }
        };
        made.rd = link.map_or(Ok(Reg::RA), |link| register(link, Integer))?;
        if is_indirect {
            return self.jump_to_register(made, target, offset);
        }
        let target = if made.rd == Reg::RA { self.routine(target)? } else { self.immediate(target)? };
        self.emit(made, Some(target))
    }

    pub(super) fn jump_to_register(&mut self, mut made: Assembled, target: Text<'a>, offset: Option<Text<'a>>) -> Read {
        let (base, offset) = match (offset_and_base(target), offset) {
            (Some(parts), None) => self.based(parts)?,
            _ => (register(target, Integer)?, offset.map(|offset| self.immediate(offset)).transpose()?),
        };
        made.sources[0] = base;
        self.emit(made, offset)
    }
}

/// Operands that are all registers, as many as `usage` names. An operation on reals may add how it rounds.
fn registers(made: &mut Assembled, statement: &Statement, to: Bank, from: Bank, usage: &str) -> Read {
    let count = 1 + usage.bytes().filter(|&byte| byte == b',').count();
    let mode = match statement.operands.get(count..) {
        Some([]) => None,
        Some(&[mode]) if to == Float || from == Float => Some(mode),
        _ => return Err(mistakes::operand_count(statement, usage)),
    };
    made.rd = register(statement.operands[0], to)?;
    for (source, &text) in made.sources.iter_mut().zip(&statement.operands[1..count]) {
        *source = register(text, from)?;
    }
    let Some(mode) = mode else { return Ok(()) };
    let is_exact = matches!(made.op, Op::FcvtDS | Op::FcvtDW | Op::FcvtDWu);
    match rounding(mode)? {
        code if made.op.form() == Form::Round => made.imm = code,
        code if code == Rounding::NearestEven as i64 || is_exact => {}
        _ => return Err(mode.error("the simulator rounds to nearest, except in a conversion to an integer")),
    }
    Ok(())
}
