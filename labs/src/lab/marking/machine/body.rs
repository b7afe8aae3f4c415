//! Reads a routine's body as it stands before `frame` has run. No assembler could: its variables have no places yet.
//!
//! ```text
//! # integer k
//! sw a0, k(sp)
//! addi a0, sp, k
//! call f
//! ```

use do10_ir::machine::{Form, Instruction, Op, Reg, Region, Stage, Symbol};
use do10_ir::{Program, Routine, Span};
use do10_lang::{Language, Options, Source};

/// Of the name of a file that holds one.
pub(crate) const ENDING: &str = "s";

/// Its comments declare the variables that lie in its frame.
pub(crate) fn read(text: &str) -> Option<Program> {
    let declarations: String =
        text.lines().filter_map(|line| line.strip_prefix('#')).map(|it| format!("{it}\n")).collect();
    let source = Source::new("body", &format!("{declarations}results (none)\n"));
    let mut program = do10_lang::read(&source, Language::Tac, &Options::default()).ok()?.program;
    let id = program.entry()?;
    let (routine, mut start) = (&mut program.routines[id], 0);
    routine.stage = Stage::Allocated;
    for line in text.lines() {
        let span = Span { start, end: start + line.len() as u32 };
        if !line.starts_with('#') {
            routine.push(instruction(routine, line)?.into(), span);
        }
        start = span.end + 1;
    }
    (!routine.is_empty()).then_some(program)
}

fn instruction(routine: &Routine, line: &str) -> Option<Instruction> {
    let mut words = line.split([' ', ',', '(', ')', '+']).filter(|word| !word.is_empty());
    let (mut made, mut registers) = (Instruction::new(Op::named(words.next()?)?), Vec::new());
    if made.op == Op::Call {
        return Some(made);
    }
    for word in words {
        match (Reg::named(word), word.parse::<i16>()) {
            (Some(reg), _) => registers.push(reg),
            (_, Ok(constant)) => made.imm = constant.into(),
            _ => made.symbol = Some(Symbol::Slot(routine.lookup(word)?)),
        }
    }
    let [first, second, third] = [0, 1, 2].map(|nth| registers.get(nth).copied().unwrap_or(Reg::ZERO));
    [made.rd, made.rs1, made.rs2] =
        if let Form::Store(..) = made.op.form() { [third, second, first] } else { [first, second, third] };
    // What is stored at a fixed place on the stack is an argument for a call.
    if made.is_store() && made.rs1 == Reg::SP && made.symbol.is_none() {
        made.region = Region::Stack;
    }
    Some(made)
}
