//! A program that is already in Bril's shape, described once for both the text and the JSON.

use std::fmt::{self, Display, Formatter};

use do10_ir::{BinaryOp, Expr, Instr, Label, Operand, Program, Routine, StmtId, Type, UnaryOp, Value, VarId};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Document {
    /// do10's own. Bril's tools pass over it.
    version: u32,
    functions: Vec<Function>,
}

#[derive(Serialize)]
struct Function {
    name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    args: Vec<Argument>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<Kind>,
    instrs: Vec<Line>,
}

#[derive(Serialize)]
struct Argument {
    name: String,
    r#type: Kind,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Kind {
    Plain(&'static str),
    Pointer { ptr: Box<Kind> },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Line {
    Label { label: String },
    Instruction(Instruction),
}

#[derive(Serialize)]
struct Instruction {
    op: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    dest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<Kind>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    funcs: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    args: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    labels: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<serde_json::Value>,
}

impl Document {
    pub(super) fn new(program: &Program) -> Document {
        Document { version: 1, functions: program.defined().map(|(_, routine)| function(program, routine)).collect() }
    }
}

fn function(program: &Program, routine: &Routine) -> Function {
    // Labels are numbered in order, which keeps a program the same when it is read and written again.
    let targets = routine.instrs().flat_map(Instr::targets).unique().map(|label| (label, routine.target(label)));
    let targets: FxHashMap<Label, Option<StmtId>> = targets.collect();
    let reached: FxHashSet<_> = targets.values().collect();
    let places = || routine.stmts().map(Some).chain([None]);
    let names: FxHashMap<_, _> =
        places().filter(|place| reached.contains(place)).zip((1..).map(|n| format!("L{n}"))).collect();

    let mut instrs = Vec::new();
    for place in places() {
        if let Some(name) = names.get(&place) {
            instrs.push(Line::Label { label: name.clone() });
        }
        if let Some(id) = place {
            let instr = &routine[id].instr;
            let labels = instr.targets().iter().map(|label| names[&targets[label]].clone()).collect();
            instrs.push(Line::Instruction(instruction(program, routine, instr, labels)));
        }
    }
    let argument = |&var: &VarId| Argument { name: name(&routine[var].name), r#type: kind(routine[var].ty) };
    let args = routine.params.iter().map(argument).collect();
    Function { name: name(&routine.name), args, r#type: routine.returns.map(kind), instrs }
}

fn instruction(program: &Program, routine: &Routine, instr: &Instr, labels: Vec<String>) -> Instruction {
    let (mut funcs, mut args, mut value) = (Vec::new(), Vec::new(), None);
    instr.each_operand(|operand| match operand {
        Operand::Var(var) | Operand::Addr(var) => args.push(name(&routine[var].name)),
        Operand::Const(constant) => value = Some(literal(constant)),
    });
    if let Instr::Call(call) = instr {
        funcs.push(name(&program[call.callee].name));
    }
    let (dest, r#type) = instr.dest().map(|var| (name(&routine[var].name), kind(routine[var].ty))).unzip();
    Instruction { op: operation(routine, instr), dest, r#type, funcs, args, labels, value }
}

fn operation(routine: &Routine, instr: &Instr) -> String {
    let name = match *instr {
        Instr::Assign { value, .. } => match value {
            Expr::Copy(Operand::Const(_)) => "const",
            Expr::Copy(_) => "id",
            Expr::Unary(UnaryOp::ToInt, _) => "char2int",
            Expr::Unary(UnaryOp::ToChar, _) => "int2char",
            Expr::Unary(op, _) => op.spelling(),
            Expr::Binary(op, left, _) => return binary_operation(op, left.ty(routine)),
            Expr::Deref(_) | Expr::Index(..) => "load",
        },
        Instr::Store { .. } => "store",
        Instr::Goto(_) => "jmp",
        Instr::Branch(_) => "br",
        Instr::Call(_) => "call",
        Instr::Return(_) => "ret",
        Instr::Print(_) => "print",
        Instr::Alloc { .. } => "alloc",
        Instr::Free(_) => "free",
        Instr::Nop => "nop",
        Instr::Phi(_) | Instr::Switch(_) | Instr::Choice(_) | Instr::Stop | Instr::Input { .. } | Instr::Machine(_) => {
            unreachable!("not in Bril's shape")
        }
    };
    name.to_owned()
}

/// Bril's names for these are the IR's own in lower case, after a prefix for the operands' type.
fn binary_operation(op: BinaryOp, operands: Type) -> String {
    let prefix = match operands {
        Type::Double => "f",
        Type::Char => "c",
        Type::Address { .. } => "ptr",
        _ => "",
    };
    format!("{prefix}{op:?}").to_lowercase()
}

fn kind(ty: Type) -> Kind {
    match (ty.pointee(), ty) {
        (Some(pointee), _) => Kind::Pointer { ptr: Box::new(kind(pointee)) },
        (_, Type::Logical) => Kind::Plain("bool"),
        (_, Type::Double) => Kind::Plain("float"),
        (_, Type::Char) => Kind::Plain("char"),
        _ => Kind::Plain("int"),
    }
}

fn literal(value: Value) -> serde_json::Value {
    match value {
        Value::Int(n) => n.into(),
        Value::Real(x) => x.into(),
        Value::Double(x) => x.into(),
        Value::Logical(truth) => truth.into(),
        Value::Char(c) => c.to_string().into(),
    }
}

/// A name that Bril cannot hold is marked with `%%` and has its odd characters as codes, so that names stay distinct.
fn name(name: &str) -> String {
    let is_letter = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '%' | '.');
    if name.starts_with(|c: char| !c.is_ascii_digit() && c != '.')
        && name.chars().all(is_letter)
        && !name.starts_with("%%")
    {
        return name.to_owned();
    }
    let spelt = |c: char| if c.is_ascii_alphanumeric() { c.to_string() } else { format!(".{}.", u32::from(c)) };
    format!("%%{}", name.chars().map(spelt).format(""))
}

impl Display for Document {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.functions.iter().format("\n").fmt(f)
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "@{}", self.name)?;
        if !self.args.is_empty() {
            write!(f, "({})", self.args.iter().map(|arg| format!("{}: {}", arg.name, arg.r#type)).format(", "))?;
        }
        if let Some(ty) = &self.r#type {
            write!(f, ": {ty}")?;
        }
        writeln!(f, " {{")?;
        for line in &self.instrs {
            match line {
                Line::Label { label } => writeln!(f, ".{label}:")?,
                Line::Instruction(instruction) => writeln!(f, "  {instruction};")?,
            }
        }
        writeln!(f, "}}")
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let (Some(dest), Some(ty)) = (&self.dest, &self.r#type) {
            write!(f, "{dest}: {ty} = ")?;
        }
        f.write_str(&self.op)?;
        for (sign, names) in [("@", &self.funcs), ("", &self.args), (".", &self.labels)] {
            for name in names {
                write!(f, " {sign}{name}")?;
            }
        }
        match &self.value {
            Some(serde_json::Value::String(c)) => match "\0\x07\x08\t\n\x0b\x0c\r".find(c) {
                Some(at) => write!(f, " '\\{}'", &"0abtnvfr"[at..=at]),
                None => write!(f, " '{c}'"),
            },
            Some(value) => write!(f, " {value}"),
            None => Ok(()),
        }
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Kind::Plain(name) => f.write_str(name),
            Kind::Pointer { ptr } => write!(f, "ptr<{ptr}>"),
        }
    }
}
