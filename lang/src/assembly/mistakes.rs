//! Says what is wrong with a statement that could not be read.

use do10_ir::EntityRef;
use do10_ir::machine::{Bank, Form, Op, Reg};
use do10_ir::text::counted;

use super::operands::{offset_and_base, register_named};
use super::{Read, Statement, Text};
use crate::Diagnostic;

#[rustfmt::skip]
const X86_REGISTERS: [&str; 18] = [
    "eax", "ebx", "ecx", "edx", "esi", "edi", "ebp", "esp", "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "rsp", "rip",
    "xmm0",
];

/// Instructions of other machines, and what does their work here.
const FOREIGN: &[(&[&str], &str, &str)] = &[
    (&["syscall"], "MIPS or x86", "write `ecall`"),
    (&["addu", "addiu", "subu"], "MIPS", "`add`, `addi` and `sub` never trap on overflow"),
    (&["mult", "multu", "mflo", "mfhi"], "MIPS", "`mul`, `div` and `rem` put their result in any register"),
    (&["mov", "movl", "movq"], "x86 or ARM", "`mv` copies a register, and `li` loads a constant"),
    (&["push", "pushq", "pop", "popq"], "x86 or ARM", "move `sp` with `addi`, and use `sd` or `ld`"),
    (&["cmp", "cmpl", "cmpq", "je", "jne"], "x86 or ARM", "a branch such as `blt a0, a1, label` compares for itself"),
    (&["jmp"], "x86", "write `j`"),
    (&["inc", "dec"], "x86", "write `addi`"),
    (&["ldr", "str", "bl"], "ARM", "`ld` loads, `sd` stores and `call` calls"),
];

/// The message for a faulty statement that is not meant for this assembler at all.
pub(super) fn foreign(statement: &Statement) -> Option<Diagnostic> {
    for operand in statement.operands.iter().filter(|operand| !operand.text.starts_with('"')) {
        let mut start = 0;
        for piece in operand.text.split(['(', ')', '[', ']', ' ', '+', '-']) {
            let word = operand.part(start..start + piece.len());
            start += piece.len() + 1;
            if let Some(error) = foreign_word(word) {
                return Some(error);
            }
        }
    }
    None
}

fn foreign_word(word: Text) -> Option<Diagnostic> {
    if X86_REGISTERS.contains(&word.text.trim_start_matches('%').to_lowercase().as_str()) {
        let error = word.error(format!("`{word}` is a register of x86, but do10 reads RISC-V assembly"));
        return Some(error.help("`riscv64-linux-gnu-gfortran -S` writes it"));
    }
    if let Some(name) = word.text.strip_prefix('$') {
        let error = word.error(format!("`{word}` is written as for MIPS or x86, but do10 reads RISC-V assembly"));
        return Some(error.help(match name {
            "v0" | "v1" => "a result goes in `a0`, and the number of a service in `a7`",
            _ => "write registers and constants without `$`",
        }));
    }
    let name = word.text.strip_prefix('%').filter(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '_'))?;
    match name {
        "hi" | "lo" | "pcrel_hi" | "pcrel_lo" => None,
        _ if name.ends_with("pcrel_hi") || name.starts_with("tprel_") => {
            Some(word.error(format!("`{word}` is not supported")).help("`la` loads any address"))
        }
        _ => Some(
            word.error(format!("`{word}` is a virtual register, which the machine does not have"))
                .help("give it one of the machine's own, such as `t0` or `ft0`"),
        ),
    }
}

/// Other assemblers start a comment with `;`.
pub(super) fn after_semicolon(error: Diagnostic, before: &str) -> Diagnostic {
    if before.trim_end().ends_with(';') {
        error.help("`;` separates statements; a comment starts with `#`")
    } else {
        error
    }
}

pub(super) fn no_instruction(
    name: &str,
    statement: &Statement,
    known: impl Iterator<Item = &'static str>,
) -> Diagnostic {
    let word = statement.name;
    if let Some((_, machine, advice)) = FOREIGN.iter().find(|row| row.0.contains(&name)) {
        return word.error(format!("`{word}` is an instruction of {machine}, not of RISC-V")).help(*advice);
    }
    if ["csr", "amo", "lr.", "sc.", "c.", "rdcycle", "rdtime", "fsrm", "fscsr"].iter().any(|set| name.starts_with(set))
    {
        return word.error(format!("`{word}` is not supported")).help("the simulator has the instructions of RV64IMFD");
    }
    let error = word.error(format!("there is no instruction `{word}`"));
    if matches!(name, "subi" | "subiw") {
        error.help("add a negative constant, as in `addi a0, a0, -1`")
    } else if Op::named(&format!("{name}.d")).is_some() {
        error.help(format!("write `{name}.s` for single precision, or `{name}.d` for double"))
    } else if statement.operands.is_empty() {
        error.help("if it is a label, it needs a colon").did_you_mean(name, known)
    } else {
        error.did_you_mean(name, known)
    }
}

pub(super) fn operand_count(statement: &Statement, usage: &str) -> Diagnostic {
    let (name, given) = (statement.name, statement.operands.len());
    let wanted = usage.split_terminator(',').count();
    let error =
        Diagnostic::error(statement.span(), format!("`{name}` takes {}, but has {given}", counted(wanted, "operand")));
    if given < wanted && statement.operands.iter().any(|operand| operand.text.contains(char::is_whitespace)) {
        error.help(format!("put commas between them: `{name} {usage}`"))
    } else {
        error.help(format!("write `{}`", format!("{name} {usage}").trim_end()))
    }
}

/// Such as `t7` or `x32`.
pub(super) fn is_like_register(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    stem != name && ["x", "a", "s", "t", "f", "fa", "fs", "ft"].contains(&stem)
}

fn is_like_constant(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || "-'".contains(c))
}

/// Refuses a register that has changed places with the address or constant that should follow it.
pub(super) fn check_order(op: Op, statement: &Statement) -> Read {
    let is_register = |text: Text| register_named(text.text).is_some();
    let (name, &[early, late]) = (statement.name, &statement.operands[..]) else { return Ok(()) };
    if !is_register(late) || is_register(early) || early.text.is_empty() || is_like_register(early.text) {
        return Ok(());
    }
    let (is_based, is_constant) = (offset_and_base(early).is_some(), is_like_constant(early.text));
    let (last, operands) = match op.form() {
        Form::Load(..) | Form::Store(..) if is_based => ("address", format!("{late}, {early}")),
        Form::Load(Bank::Integer, _) | Form::Address if !is_constant && !is_based => {
            ("label", format!("{late}, {early}"))
        }
        Form::Load(..) | Form::Store(..) if !is_constant => ("label", format!("{late}, {early}, t6")),
        Form::Constant(..) if is_constant && !is_based => ("constant", format!("{late}, {early}")),
        _ => return Ok(()),
    };
    let error = early.error(format!("in `{name}` the register comes first, and then the {last}"));
    Err(error.help(format!("write `{name} {operands}`")))
}

pub(super) fn no_register(text: Text) -> Diagnostic {
    if text.text.is_empty() {
        return text.error("a register is missing here");
    }
    let error = text.error(format!("`{text}` is not a register"));
    if offset_and_base(text).is_some() {
        error.help("only a load or a store reaches memory, and its address is the second operand")
    } else if is_like_constant(text.text) {
        error.help("this instruction takes no constant here; load it into a register with `li`")
    } else if is_like_register(text.text) {
        error.help("there are a0–a7, t0–t6, s0–s11, fa0–fa7, ft0–ft11 and fs0–fs11, or x0–x31 and f0–f31")
    } else {
        error.did_you_mean(text.text, (0..Reg::PHYSICAL).filter_map(|number| Reg::new(number).name()))
    }
}

pub(super) fn no_expression(text: Text) -> Diagnostic {
    match text.text {
        "" => text.error("a constant or a label is missing here").help("`#` starts a comment, and no constant has one"),
        _ if text.text.starts_with('[') => {
            text.error("square brackets are for x86 or ARM").help("an address is written `8(sp)`")
        }
        _ if text.text.starts_with('"') => {
            text.error("a string cannot stand here").help("put it after `.string`, and load its address with `la`")
        }
        _ => text.error(format!("`{text}` is not a constant, a label or an expression of them")),
    }
}

pub(super) fn no_address(statement: &Statement, value: Text, address: Text) -> Diagnostic {
    let name = statement.name;
    if address.text.is_empty() || address.text.starts_with('[') {
        no_expression(address)
    } else if register_named(address.text).is_some() {
        address.error("the base of an address goes in brackets").help(format!("write `{name} {value}, 0({address})`"))
    } else {
        address
            .error(format!("`{name}` needs a spare register to reach a label"))
            .help(format!("write `{name} {value}, {address}, t6`"))
    }
}
