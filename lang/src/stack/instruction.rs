//! What each mnemonic means.

use do10_ir::BinaryOp::{self, *};
use do10_ir::{Type, UnaryOp};
use itertools::Itertools;

use super::listing::{Line, Word};
use super::{Callee, Callees, Failure, signature};
use crate::{Diagnostic, limits};

/// Whether an instruction works on ints or on references, as the `i` and `a` of `iload` and `aload` say.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Int,
    Array,
}

#[derive(Clone)]
pub(super) enum Instruction<'a> {
    Const(i32),
    Load(Kind, usize),
    Store(Kind, usize),
    Increment(usize, i32),
    Unary(UnaryOp),
    Binary(BinaryOp),
    UnsignedShift,
    /// Keeps this many bits, and their sign.
    Narrow(i64),
    ToChar,
    Pop(usize),
    /// Copies the top `count` values, and puts the copy below `under` more.
    Dup {
        count: usize,
        under: usize,
    },
    Swap,
    /// Compares with zero.
    If(BinaryOp, Word<'a>),
    IfCompare(BinaryOp, Word<'a>),
    Goto(Word<'a>),
    Switch(Vec<(i32, Word<'a>)>, Word<'a>),
    /// With how many of its dimensions are allocated.
    NewArray(Type, usize),
    ArrayLength,
    ArrayLoad(Kind),
    ArrayStore(Kind),
    Invoke(&'a Callee<'a>),
    Return(Option<Kind>),
    SystemOut,
    Println,
    Nop,
}

/// The instructions that take no operand.
const PLAIN: &[(&str, Instruction)] = {
    use Instruction::*;
    &[
        ("iadd", Binary(Add)),
        ("isub", Binary(Sub)),
        ("imul", Binary(Mul)),
        ("idiv", Binary(Div)),
        ("irem", Binary(Mod)),
        ("iand", Binary(BitAnd)),
        ("ior", Binary(BitOr)),
        ("ixor", Binary(BitXor)),
        ("ishl", Binary(Shl)),
        ("ishr", Binary(Shr)),
        ("iushr", UnsignedShift),
        ("ineg", Unary(UnaryOp::Neg)),
        ("i2b", Narrow(8)),
        ("i2s", Narrow(16)),
        ("i2c", ToChar),
        ("pop", Pop(1)),
        ("pop2", Pop(2)),
        ("dup", Dup { count: 1, under: 0 }),
        ("dup_x1", Dup { count: 1, under: 1 }),
        ("dup_x2", Dup { count: 1, under: 2 }),
        ("dup2", Dup { count: 2, under: 0 }),
        ("dup2_x1", Dup { count: 2, under: 1 }),
        ("dup2_x2", Dup { count: 2, under: 2 }),
        ("swap", Swap),
        ("arraylength", ArrayLength),
        ("iaload", ArrayLoad(Kind::Int)),
        ("baload", ArrayLoad(Kind::Int)),
        ("caload", ArrayLoad(Kind::Int)),
        ("saload", ArrayLoad(Kind::Int)),
        ("aaload", ArrayLoad(Kind::Array)),
        ("iastore", ArrayStore(Kind::Int)),
        ("bastore", ArrayStore(Kind::Int)),
        ("castore", ArrayStore(Kind::Int)),
        ("sastore", ArrayStore(Kind::Int)),
        ("aastore", ArrayStore(Kind::Array)),
        ("ireturn", Return(Some(Kind::Int))),
        ("areturn", Return(Some(Kind::Array))),
        ("return", Return(None)),
        ("nop", Nop),
    ]
};

const WITH_OPERANDS: &str = "iconst bipush sipush ldc iload aload istore astore iinc goto tableswitch lookupswitch \
    ifeq ifne iflt ifle ifgt ifge if_icmpeq if_icmpne if_icmplt if_icmple if_icmpgt if_icmpge \
    newarray anewarray multianewarray invokestatic getstatic invokevirtual";

const ON_OBJECTS: &str = "aconst_null athrow checkcast getfield if_acmpeq if_acmpne ifnonnull ifnull instanceof \
    invokedynamic invokeinterface invokespecial jsr ldc2 monitorenter monitorexit new putfield putstatic ret i2l i2f i2d";

/// What follows the `l`, `f` or `d` of an instruction on longs, floats or doubles.
const ON_WIDE_NUMBERS: &str =
    "const load store aload astore return add sub mul div rem neg shl shr ushr and or xor cmp cmpl cmpg 2i 2l 2f 2d";

pub(super) fn is_mnemonic(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let (stem, _) = split(&word);
    mnemonics().contains(&stem) || is_outside(stem)
}

pub(super) fn decode<'a>(line: &Line<'a>, class: &str, callees: &'a Callees) -> Result<Instruction<'a>, Failure> {
    let mnemonic = line.mnemonic.text.to_ascii_lowercase();
    let (stem, suffix) = split(&mnemonic);
    let suffix = suffix.map(|text| Word { text, span: line.mnemonic.span });
    let operands = suffix.into_iter().chain(line.operands.iter().copied()).collect_vec();
    let outside = |what: &str| Failure::outside(line.span, format!("`{mnemonic} {what}`").replace(" `", "`"));
    let kind = if stem.starts_with('a') { Kind::Array } else { Kind::Int };
    if let Some((_, plain)) = PLAIN.iter().find(|(name, _)| *name == stem && operands.is_empty()) {
        return Ok(plain.clone());
    }
    Ok(match (stem, &operands[..], &line.operands[..]) {
        ("iconst" | "bipush" | "sipush", &[value], _) => Instruction::Const(integer(value)?),
        ("ldc", &[value], _) => {
            let meant = meaning(line, value, "int ")?;
            if meant.trim_start_matches(['-', '+']).bytes().all(|byte| byte.is_ascii_digit()) {
                Instruction::Const(integer(Word { text: meant, ..value })?)
            } else {
                return Err(outside(meant));
            }
        }
        ("iload" | "aload", &[index], _) => Instruction::Load(kind, local(index)?),
        ("istore" | "astore", &[index], _) => Instruction::Store(kind, local(index)?),
        ("iinc", &[index, step], _) => Instruction::Increment(local(index)?, integer(step)?),
        ("goto", _, &[target]) => Instruction::Goto(target),
        (_, _, &[target]) if let Some(op) = comparison(stem, "if") => Instruction::If(op, target),
        (_, _, &[target]) if let Some(op) = comparison(stem, "if_icmp") => Instruction::IfCompare(op, target),
        ("tableswitch" | "lookupswitch", ..) => switch(line)?,
        ("newarray", &[element], _) => {
            let ty = signature::descriptor(&element.text.to_ascii_lowercase())
                .and_then(|descriptor| signature::described(&descriptor));
            Instruction::NewArray(ty.ok_or_else(|| outside(element.text))?.address(), 1)
        }
        ("anewarray" | "multianewarray", &[class, ref rest @ ..], _)
            if rest.len() == usize::from(kind == Kind::Int) =>
        {
            let meant = meaning(line, class, "class ")?.trim_matches('"');
            let ty = signature::described(meant).filter(|ty| ty.is_address()).ok_or_else(|| outside(meant))?;
            match rest {
                &[count] => Instruction::NewArray(ty, dimensions(count, ty)?),
                _ => Instruction::NewArray(ty.address(), 1),
            }
        }
        ("invokestatic" | "invokevirtual" | "getstatic", &[member], _) => {
            let meant =
                meaning(line, member, "Method ")?.trim_start_matches("Field ").trim_start_matches("InterfaceMethod ");
            let found =
                library(stem, meant).or_else(|| callee(meant, class, callees).filter(|_| stem == "invokestatic"));
            found.ok_or_else(|| outside(meant))?
        }
        _ if is_outside(stem) => return Err(outside("")),
        _ if mnemonics().contains(&stem) => {
            return Err(Failure::wrong(line.span, format!("`{mnemonic}` takes {}", operands_of(stem))));
        }
        _ => {
            let error = Diagnostic::error(line.mnemonic.span, format!("the JVM has no instruction `{mnemonic}`"));
            return Err(error.did_you_mean(stem, mnemonics()).into());
        }
    })
}

impl<'a> Instruction<'a> {
    pub(super) fn targets(&self) -> Vec<Word<'a>> {
        match self {
            Instruction::If(_, target) | Instruction::IfCompare(_, target) | Instruction::Goto(target) => vec![*target],
            Instruction::Switch(cases, default) => cases.iter().map(|&(_, target)| target).chain([*default]).collect(),
            _ => Vec::new(),
        }
    }
}

/// `iload_1` is `iload 1`, and `goto_w` is `goto`.
fn split(mnemonic: &str) -> (&str, Option<&str>) {
    match mnemonic.rsplit_once('_') {
        Some((stem, "w")) => (stem, None),
        Some((stem, "m1")) => (stem, Some("-1")),
        Some((stem, digits)) if digits.starts_with(|c: char| c.is_ascii_digit()) => (stem, Some(digits)),
        _ => (mnemonic, None),
    }
}

fn mnemonics<'a>() -> impl Iterator<Item = &'a str> {
    PLAIN.iter().map(|(name, _)| *name).chain(WITH_OPERANDS.split(' '))
}

fn is_outside(stem: &str) -> bool {
    ON_OBJECTS.split(' ').contains(&stem)
        || stem.strip_prefix(['l', 'f', 'd']).is_some_and(|rest| ON_WIDE_NUMBERS.split(' ').contains(&rest))
}

fn operands_of(stem: &str) -> &'static str {
    match stem {
        "iinc" | "multianewarray" => "two operands",
        _ if WITH_OPERANDS.split(' ').contains(&stem) => "one operand",
        _ => "no operand",
    }
}

fn comparison(stem: &str, prefix: &str) -> Option<BinaryOp> {
    let test = stem.strip_prefix(prefix)?;
    let tests = [("eq", Eq), ("ne", Ne), ("lt", Lt), ("le", Le), ("gt", Gt), ("ge", Ge)];
    tests.into_iter().find(|(name, _)| *name == test).map(|(_, op)| op)
}

/// The operand itself, or for `#7` what javap's comment says that it is.
fn meaning<'a>(line: &Line<'a>, operand: Word<'a>, heading: &str) -> Result<&'a str, Failure> {
    match operand.text.starts_with('#') {
        false => Ok(operand.text.trim()),
        true if !line.note.is_empty() => Ok(line.note.trim_start_matches(heading)),
        true => {
            let error = Diagnostic::error(operand.span, "this entry of the constant pool is not known");
            Err(error.help("keep the comment that javap prints after it, or write the value itself").into())
        }
    }
}

fn integer(word: Word) -> Result<i32, Failure> {
    word.text.parse().map_err(|_| Failure::wrong(word.span, format!("`{}` is not a 32-bit integer", word.text)))
}

fn local(word: Word) -> Result<usize, Failure> {
    let refusal = || format!("a local's number is from 0 to the limit, {}", limits::JVM_SLOTS - 1);
    word.text
        .parse()
        .ok()
        .filter(|&index| index < limits::JVM_SLOTS)
        .ok_or_else(|| Failure::wrong(word.span, refusal()))
}

fn dimensions(count: Word, ty: Type) -> Result<usize, Failure> {
    let rank = std::iter::successors(ty.pointee(), |ty| ty.pointee()).count();
    let refusal = || Failure::wrong(count.span, format!("this array has from 1 to {rank} dimensions to allocate"));
    count.text.parse().ok().filter(|count| (1..=rank).contains(count)).ok_or_else(refusal)
}

fn switch<'a>(line: &Line<'a>) -> Result<Instruction<'a>, Failure> {
    let (&[ref cases @ .., (_, default)], false) = (&line.cases[..], line.awaits_case()) else {
        return Err(Failure::wrong(line.span, "a switch needs lines like `1: target`, and then `default: target`"));
    };
    let mut keyed = Vec::new();
    for &(key, target) in cases {
        keyed.push((integer(key)?, target));
    }
    match keyed.iter().duplicates_by(|(key, _)| *key).next() {
        Some((key, target)) => Err(Failure::wrong(target.span, format!("this switch has two cases for {key}"))),
        None => Ok(Instruction::Switch(keyed, default)),
    }
}

/// The little of Java's library that the IR has statements for.
fn library(stem: &str, member: &str) -> Option<Instruction<'static>> {
    Some(match (stem, &*member.replace('.', "/").replace([':', ' '], "")) {
        ("invokestatic", "java/lang/Math/abs(I)I") => Instruction::Unary(UnaryOp::Abs),
        ("invokestatic", "java/lang/Math/min(II)I") => Instruction::Binary(Min),
        ("invokestatic", "java/lang/Math/max(II)I") => Instruction::Binary(Max),
        ("invokestatic", "java/lang/Math/floorMod(II)I") => Instruction::Binary(Modulo),
        ("getstatic", "java/lang/System/outLjava/io/PrintStream;") => Instruction::SystemOut,
        ("invokevirtual", "java/io/PrintStream/println(I)V") => Instruction::Println,
        _ => return None,
    })
}

/// The method of this file that `gcd`, `gcd:(II)I` or `demo/Other.gcd:(II)I` names from within a class.
fn callee<'a>(member: &str, class: &str, callees: &'a Callees) -> Option<Instruction<'a>> {
    let (path, params) = member.split_once('(').map_or((member, None), |(path, rest)| (path, rest.split(')').next()));
    let path = path.trim_end_matches(':');
    let (class, name) = path.rsplit_once(['.', '/']).unwrap_or((class, path));
    let matches = |callee: &&Callee| {
        (callee.class.is_empty() || class.is_empty() || callee.class == class)
            && params.is_none_or(|params| params == callee.signature.descriptor)
    };
    callees.get(name)?.iter().filter(matches).exactly_one().ok().map(Instruction::Invoke)
}
