//! Gives everything its address, and turns each expression into a number.

use do10_ir::Span;
use do10_ir::machine::{Assembled, Form, Image, Op, length_of_li};

use super::operands::{Immediate, Part};
use super::sections::{Blank, Kind, Section};
use super::symbols::{Symbols, Value};
use super::{Assembler, Read};
use crate::{Diagnostic, limits};

/// Nothing lies so near the end of a segment, so that an overrun is caught.
const GAP: u64 = 2 * Image::PAGE;

struct Linker<'a> {
    symbols: Symbols<'a>,
    image: Image,
    /// For each instruction, the operand that is still to be worked out.
    immediates: Vec<Option<Immediate>>,
}

pub(super) fn link(assembler: Assembler) -> Result<Image, Vec<Diagnostic>> {
    let mut sections = assembler.sections.all;
    let mut linker = Linker { symbols: assembler.symbols, image: Image::default(), immediates: Vec::new() };
    let starts = linker.lay_out(&mut sections);
    linker.place_symbols(&starts);
    linker.settle_postponed().map_err(|error| vec![error])?;

    let mut errors = Vec::new();
    for index in 0..linker.image.code.len() {
        if errors.len() <= limits::MESSAGES {
            errors.extend(linker.complete(index).err());
        }
    }
    for mut section in sections.into_iter().filter(holds_data) {
        for blank in &section.blanks {
            if errors.len() <= limits::MESSAGES {
                errors.extend(linker.fill(blank, &mut section.data.contents[blank.run].1).err());
            }
        }
        linker.image.segments.push(section.data);
    }
    if linker.image.code.is_empty() {
        errors.push(Diagnostic::error(Span::default(), "there are no instructions"));
    }
    if errors.is_empty() { Ok(linker.image) } else { Err(errors) }
}

fn holds_data(section: &Section) -> bool {
    matches!(section.kind, Kind::Constants | Kind::Variables)
}

impl Linker<'_> {
    /// Joins the sections of code, and says where each section starts.
    fn lay_out(&mut self, sections: &mut [Section]) -> Vec<i64> {
        let mut starts = Vec::new();
        let mut free = Image::DATA;
        for section in sections {
            if holds_data(section) {
                starts.push(free);
                section.data.address = free;
                free += (section.data.size.next_multiple_of(Image::PAGE) + GAP) as i64;
            } else {
                starts.push(Image::code_address(self.image.code.len()));
                for (instruction, immediate) in std::mem::take(&mut section.code) {
                    self.image.code.push(instruction);
                    self.immediates.push(immediate);
                }
            }
        }
        starts
    }

    fn place_symbols(&mut self, starts: &[i64]) {
        for symbol in &mut self.symbols.all {
            if let Some(Value { number, section: Some(section) }) = &mut symbol.value {
                *number = number.wrapping_add(starts[*section]);
                if !symbol.name.is_empty() {
                    self.image.labels.insert(symbol.name.into(), *number);
                }
            } else if let Some(Value { number, .. }) = symbol.value {
                self.image.constants.insert(symbol.name.into(), number);
            } else if symbol.may_be_external && symbol.defined_at.is_none() && !symbol.name.is_empty() {
                let number = self.image.external_address(self.image.externals.len());
                symbol.value = Some(Value { number, section: Some(0) });
                self.image.externals.push(symbol.name.into());
            }
        }
        self.symbols.is_laid_out = true;
    }

    /// Each round settles the definitions that wait only for those of earlier rounds.
    fn settle_postponed(&mut self) -> Read {
        let mut waiting = std::mem::take(&mut self.symbols.postponed);
        for _ in 0..limits::NESTING {
            for (symbol, expression) in std::mem::take(&mut waiting) {
                if self.symbols.is_known(expression) {
                    self.symbols.all[symbol].value = Some(self.symbols.evaluate(expression)?);
                } else {
                    waiting.push((symbol, expression));
                }
            }
        }
        // The last is the likeliest to name the root of the trouble.
        waiting.iter().rev().try_for_each(|&(_, expression)| self.symbols.evaluate(expression).map(drop))
    }

    fn complete(&mut self, index: usize) -> Read {
        let Some(immediate) = self.immediates[index] else { return Ok(()) };
        let value = self.part(immediate, index)?;
        self.check(&self.image.code[index], value, immediate.value.span)?;
        let instruction = &mut self.image.code[index];
        instruction.imm = value.number;
        if instruction.op == Op::Li {
            instruction.length = length_of_li(value.number) as u8;
        }
        Ok(())
    }

    /// The low part has a sign, which the high part makes up for.
    fn part(&self, immediate: Immediate, index: usize) -> Read<Value> {
        let high = |n: i64| Value::constant(n.wrapping_add(0x800) >> 12 & 0xfffff);
        let low = |n: i64| Value::constant(n << 52 >> 52);
        let value = self.symbols.evaluate(immediate.value)?;
        Ok(match immediate.part {
            Part::Whole => value,
            Part::High => high(value.number),
            Part::Low => low(value.number),
            Part::RelativeHigh => high(value.number.wrapping_sub(Image::code_address(index))),
            Part::RelativeLow => {
                let partner = self.image.code_index(value.number).and_then(|index| *self.immediates.get(index)?);
                let Some(Immediate { part: Part::RelativeHigh, value: target }) = partner else {
                    let message = "`%pcrel_lo` takes the label of the instruction that has the `%pcrel_hi`";
                    return Err(Diagnostic::error(immediate.value.span, message));
                };
                low(self.symbols.evaluate(target)?.number.wrapping_sub(value.number))
            }
        })
    }

    /// Whether the instruction can take this value.
    fn check(&self, instruction: &Assembled, value: Value, span: Span) -> Read {
        let (op, number) = (instruction.op, value.number);
        let error = |message: String| Diagnostic::error(span, message);
        let (least, most) = match op.form() {
            Form::Immediate(least, most) | Form::Constant(least, most) => (least, most),
            Form::Load(..) | Form::Store(..) if instruction.length == 1 => (-2048, 2047),
            Form::Load(..) | Form::Store(..) => return Ok(()),
            Form::Address if op != Op::Jal => return Ok(()),
            form => {
                let may_leave = !matches!(form, Form::Branch | Form::BranchOnZero);
                let is_code =
                    self.image.code_index(number).is_some() || may_leave && self.image.external_index(number).is_some();
                return if is_code && value.section.is_some() {
                    Ok(())
                } else {
                    Err(error(format!("`{}` must go to the label of an instruction", op.name())))
                };
            }
        };
        if value.section.is_some() {
            let error = error(format!("this is an address, but `{}` takes a constant here", op.name()));
            return Err(error.help("`la` loads an address into a register"));
        }
        if !(least..=most).contains(&number) {
            let error = error(format!("{number} is out of range: `{}` takes {least} to {most}", op.name()));
            return Err(if least < 0 { error.help("`li` loads any constant into a register") } else { error });
        }
        Ok(())
    }

    fn fill(&self, blank: &Blank, run: &mut [u8]) -> Read {
        let (number, size) = (self.symbols.evaluate(blank.value)?.number, blank.bytes.len());
        // It may be meant with a sign or without.
        if !(-1 << (8 * size - 1)..1 << (8 * size)).contains(&i128::from(number)) {
            return Err(Diagnostic::error(blank.value.span, format!("{number} does not fit in {} bits", 8 * size)));
        }
        run[blank.bytes.clone()].copy_from_slice(&number.to_le_bytes()[..size]);
        Ok(())
    }
}
