//! Bril's operations, and what each takes.

use do10_ir::text::counted;
use do10_ir::{BinaryOp, Type, UnaryOp, Value};

use super::syntax::{self, Instruction};
use crate::Diagnostic;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Const(Value),
    /// With the type of the operands.
    Unary(UnaryOp, Type),
    Binary(BinaryOp, Type),
    Id,
    Alloc,
    PtrAdd,
    Load,
    Store,
    Free,
    Jmp,
    Br,
    Call,
    Ret,
    Print,
    Nop,
}

const OPERATIONS: &[(&str, Operation)] = {
    use {BinaryOp::*, Operation::*, Type::*, UnaryOp::*};
    &[
        ("id", Id),
        ("add", Binary(Add, Integer8)),
        ("sub", Binary(Sub, Integer8)),
        ("mul", Binary(Mul, Integer8)),
        ("div", Binary(Div, Integer8)),
        ("eq", Binary(Eq, Integer8)),
        ("lt", Binary(Lt, Integer8)),
        ("le", Binary(Le, Integer8)),
        ("gt", Binary(Gt, Integer8)),
        ("ge", Binary(Ge, Integer8)),
        ("not", Unary(Not, Logical)),
        ("and", Binary(And, Logical)),
        ("or", Binary(Or, Logical)),
        ("jmp", Jmp),
        ("br", Br),
        ("call", Call),
        ("ret", Ret),
        ("print", Print),
        ("nop", Nop),
        ("alloc", Alloc),
        ("ptradd", PtrAdd),
        ("load", Load),
        ("store", Store),
        ("free", Free),
        ("fadd", Binary(Add, Double)),
        ("fsub", Binary(Sub, Double)),
        ("fmul", Binary(Mul, Double)),
        ("fdiv", Binary(Div, Double)),
        ("feq", Binary(Eq, Double)),
        ("flt", Binary(Lt, Double)),
        ("fle", Binary(Le, Double)),
        ("fgt", Binary(Gt, Double)),
        ("fge", Binary(Ge, Double)),
        ("ceq", Binary(Eq, Char)),
        ("clt", Binary(Lt, Char)),
        ("cle", Binary(Le, Char)),
        ("cgt", Binary(Gt, Char)),
        ("cge", Binary(Ge, Char)),
        ("char2int", Unary(ToInt, Char)),
        ("int2char", Unary(ToChar, Integer8)),
    ]
};

impl Operation {
    /// The instruction's operation, once it is seen to have just the parts that the operation takes.
    pub(super) fn of(instruction: &Instruction) -> Result<Operation, Diagnostic> {
        use Operation::*;
        let Instruction { op, dest, args, funcs, labels, span, .. } = instruction;
        let operation = Operation::named(instruction)?;
        let (arguments, assigns) = match operation {
            Const(_) => (0, true),
            Unary(..) | Id | Alloc | Load => (1, true),
            Binary(..) | PtrAdd => (2, true),
            Jmp | Nop => (0, false),
            Br | Free => (1, false),
            Store => (2, false),
            Ret => (args.len().min(1), false),
            Print => (args.len(), false),
            Call => (args.len(), dest.is_some()),
        };
        let targets = match operation {
            Jmp => 1,
            Br => 2,
            _ => 0,
        };
        // For each part, how many the operation takes and how many the instruction has.
        let parts = [
            ("argument", arguments, args.len()),
            ("label", targets, labels.len()),
            ("function", usize::from(operation == Call), funcs.len()),
            ("destination", usize::from(assigns), usize::from(dest.is_some())),
        ];
        let Some((part, wanted, given)) = parts.into_iter().find(|(_, wanted, given)| wanted != given) else {
            return Ok(operation);
        };
        let error = Diagnostic::error(*span, format!("`{op}` takes {}, but has {given}", counted(wanted, part)));
        Err(if given > wanted { error.help("a missing `;` joins an instruction to the next") } else { error })
    }

    fn named(&Instruction { ref op, value, span, .. }: &Instruction) -> Result<Operation, Diagnostic> {
        if let Some((_, operation)) = OPERATIONS.iter().find(|(name, _)| name == op) {
            return Ok(*operation);
        }
        let extension = match op.as_str() {
            "const" => {
                let missing = || Diagnostic::error(span, "`const` needs a number, `true`, `false` or a character");
                return value.map(Operation::Const).ok_or_else(missing);
            }
            "phi" => "old SSA",
            "speculate" | "commit" | "guard" => "speculation",
            "float2bits" | "bits2float" => "bit-casting",
            "getmbr" | "isnull" => "struct",
            _ => {
                let names = OPERATIONS.iter().map(|(name, _)| *name).chain(["const", "set", "get", "undef"]);
                return Err(Diagnostic::error(span, format!("Bril has no operation `{op}`")).did_you_mean(op, names));
            }
        };
        Err(syntax::outside(span, &format!("`{op}`"), extension))
    }
}
