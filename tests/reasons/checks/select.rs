//! From 3AC to instructions: addressing modes, legalisation and selection.

use do10_ir::machine::{Bank, Form, Instruction, Op, Reg, RegSet, Stage, Symbol};
use do10_ir::{BinaryOp, Dialect, Edit, Expr, Instr, RoutineKind, Storage, Type, UnaryOp, Value};
use do10_passes::analysis::machine::{NodeId, Operator};

use super::local::mentions;
use crate::reasons::claim::Moment::{Pass, Shown};
use crate::reasons::claim::{Check, Claim, Verdict, require};
use crate::reasons::oracle::{Listing, awkward, evaluate, tiles};

const TWELVE_BITS: std::ops::Range<i128> = -(1 << 11)..1 << 11;

pub const CHECKS: &[Check] = &[
    Check::new(
        "modes",
        "mode",
        Pass,
        "{value} is only used as an offset, and a load or store can add so small a constant for nothing",
        |c, l| require(TWELVE_BITS.contains(&displacement(c, l, c.edited()[0])?), "it is not small"),
    ),
    Check::new(
        "modes",
        "too-large",
        Shown,
        "{value} is only used as an offset, but its constant needs over 12 bits",
        |c, l| require(!TWELVE_BITS.contains(&displacement(c, l, c.it())?), "it needs no more"),
    ),
    Check::new("modes", "no-mode", Pass, "three-address code has one operator to a statement", |c, l| {
        require(l.routine().folded_into(c.it()).is_some_and(|sum| c.end.routine().shows(sum)), "it had only one")
    }),
    Check::new("legalise", "switch", Pass, "the machine branches only two ways at a time", |c, l| {
        require(matches!(l.instr(c.it()), Instr::Switch(_)), "it is no switch")?;
        require(c.inserted().iter().all(|&(id, _)| c.end.succs(id).len() <= 2), "more ways are left")
    }),
    Check::new(
        "legalise",
        "no-instruction",
        Pass,
        "the machine has no instruction for the operator of {value}",
        |c, l| {
            let (op, pairs) = operator(c, l)?;
            require(!has_instruction(op, &pairs), "it has one")
        },
    ),
    Check::new(
        "legalise",
        "signed-zero",
        Pass,
        "of 0 and -0, {value} gives whichever comes first, and the machine's instruction may not",
        |c, l| {
            let (op, pairs) = operator(c, l)?;
            let is_zero = |it: Value| evaluate(Expr::Unary(UnaryOp::Abs, it.into())) == Some(Ok(Value::zero(it.ty())));
            let (zeros, others): (Vec<_>, Vec<_>) = pairs.iter().partition(|pair| pair.iter().copied().all(is_zero));
            let gives_first = |&[a, b]: &[Value; 2]| result(op, [a, b]).map(Value::bits) == Some(a.bits());
            require(zeros.len() == 4 && zeros.iter().all(gives_first), "it does not give the first")?;
            require(has_instruction(op, &others) && !has_instruction(op, &pairs), "zeros are not the difference")
        },
    ),
    Check::new(
        "select",
        "in-register",
        Pass,
        "{tree} needs no tile, only a copy to the variable's register",
        |c, l| {
            let node = &l.forest()[tree(c, l)?];
            let is_zero = node.operator == Operator::Constant && node.constant == 0;
            require(is_zero || matches!(node.operator, Operator::Register | Operator::Pointer), "it is not")
        },
    ),
    Check::new("select", "tiles", Pass, "no covering of {tree} costs less than {cost}", |c, l| {
        let least = tiles::all_costs(l.forest(), tree(c, l)?).first().copied();
        require(least == Some(c.count("cost") as u32), "the cheapest has another cost")?;
        costs_that(c)
    }),
    Check::new(
        "select",
        "munch",
        Pass,
        "from the root of {tree} down, the largest tile that fits is taken each time, at a cost of {cost} in all",
        |c, l| {
            let costs = tiles::munched_costs(l.forest(), tree(c, l)?);
            require(costs.contains(&(c.count("cost") as u32)), "the largest tiles have another cost")?;
            costs_that(c)
        },
    ),
    Check::new(
        "select",
        "convention",
        Pass,
        "the calling convention says where arguments and results go",
        follows_convention,
    ),
    Check::new("select", "as-it-is", Pass, "it computes nothing, so it needs no tiles", |c, l| {
        require(matches!(l.instr(c.it()), Instr::Goto(_) | Instr::Nop), "it does something")?;
        require(c.instructions().iter().all(|it| it.op == Op::J), "it becomes more than a jump")
    }),
    Check::new("select", "open", Pass, "no test says which way to go, so a run must stop here", |c, l| {
        require(l.instr(c.it()).is_open() && c.end.instruction(c.it())?.op == Op::Ebreak, "a run goes on")
    }),
    Check::new("select", "library", Pass, "the machine has no instruction for it, so a routine is called", |c, l| {
        let is_arithmetic = l.instr(c.it()).value().is_some_and(|it| !matches!(it, Expr::Unary(UnaryOp::Length, _)));
        require(!is_arithmetic && !matches!(l.instr(c.it()), Instr::Store { .. }), "it has one")?;
        require(c.instructions().iter().any(|it| matches!(it.symbol, Some(Symbol::Library(_)))), "none is called")
    }),
    Check::new(
        "select",
        "entry",
        Pass,
        "on entry, whatever may be read gets its first value: from the caller, from memory, or else zero",
        |c, _| {
            require(c.step.edits().contains(&Edit::Reach(Stage::Selected)), "it is not about the entry")?;
            require(!c.end.live_on_entry().iter().any(|reg| reg.is_virtual()), "a register may be read with no value")
        },
    ),
    Check::new("select", "exit", Pass, "at its end a routine hands over its results, and returns", |c, l| {
        let code = c.instructions();
        let returns = |&id: &_| c.end.instruction(id).is_ok_and(|it| it.op == Op::Ret);
        require(code.iter().any(|it| it.op == Op::Ret) && c.end.preds(c.end.exit).iter().all(returns), "it runs on")?;
        let is_handed_over = |&var: &_| {
            l.lies_in_memory(var)
                || l.routine()[var].ty.is_address()
                || code.iter().any(|it| it.is_store() && it.rs2 == var.into())
        };
        require(l.routine().results.iter().all(is_handed_over), "a result stays in its register")
    }),
];

/// The constant that a sum adds. Its variable must be nothing but the offset of the statement below.
fn displacement(c: &Claim, l: &Listing, sum: do10_ir::StmtId) -> Result<i128, String> {
    require(l.computes(sum, c.expr("value")), "it does not compute that")?;
    let (offset, access) = (l.instr(sum).dest().ok_or("it assigns nothing")?, l.below(sum));
    require(matches!(l.instr(access).accessed(), Some(Expr::Index(_, it)) if it == offset.into()), "it is no offset")?;
    let mut readings = 0;
    l.instr(access).each_use(|var| readings += usize::from(var == offset));
    let is_private = l.stmts().all(|id| id == sum || id == access || !mentions(l.instr(id), offset));
    require(readings == 1 && is_private && !l.may_read(l.exit, l.place(offset)), "it has another use")?;
    match c.expr("value") {
        Expr::Binary(BinaryOp::Add, _, by) if let Some(by) = by.int() => Ok(by.into()),
        Expr::Binary(BinaryOp::Sub, _, by) if let Some(by) = by.int() => Ok(-i128::from(by)),
        _ => Err("it adds no constant".into()),
    }
}

/// The operator of `value`, and every pair of awkward operands of its types.
fn operator(c: &Claim, l: &Listing) -> Result<(BinaryOp, Vec<[Value; 2]>), String> {
    let Expr::Binary(op, a, b) = c.computed(l)? else { return Err("it has no such operator".into()) };
    let [firsts, seconds] = [a, b].map(|operand| awkward(operand.ty(l.routine()).widened()));
    Ok((op, firsts.iter().flat_map(|&a| seconds.iter().map(move |&b| [a, b])).collect()))
}

fn result(op: BinaryOp, [a, b]: [Value; 2]) -> Option<Value> {
    evaluate(Expr::Binary(op, a.into(), b.into()))?.ok()
}

/// Whether any one instruction gives the operator's result for all these operands.
fn has_instruction(op: BinaryOp, pairs: &[[Value; 2]]) -> bool {
    let in_register = |value: Value| match value.ty() {
        Type::Real => Op::FmvWX.compute(value.bits() as i64, 0, 0),
        _ => value.bits() as i64,
    };
    let agrees = |instruction: Op, [a, b]: [Value; 2]| {
        result(op, [a, b]).is_none_or(|it| instruction.compute(in_register(a), in_register(b), 0) == in_register(it))
    };
    let mut binary = Op::ALL.iter().filter(|instruction| matches!(instruction.form(), Form::Binary(..)));
    binary.any(|&instruction| pairs.iter().all(|&pair| agrees(instruction, pair)))
}

/// The tree that the step covers, which must be the one that it names.
fn tree(c: &Claim, l: &Listing) -> Result<NodeId, String> {
    let root = c.edited().into_iter().find_map(|id| l.forest().root(id)).ok_or("it covers no tree")?;
    require(c.words("tree").trim_matches('`') == l.forest().spelt(l.routine(), root), "it covers another tree")?;
    Ok(root)
}

/// A cost counts the instructions that the step writes, but for a call, and for the jump that follows a branch.
fn costs_that(c: &Claim) -> Verdict {
    let code = c.instructions();
    let written: u32 = code.iter().filter(|it| it.op != Op::J).map(|it| it.length()).sum();
    require(written as usize == c.count("cost") || code.iter().any(|it| it.op == Op::Call), "the code costs otherwise")
}

fn follows_convention(c: &Claim, l: &Listing) -> Verdict {
    let code = c.instructions();
    let passes = |it: &Instruction, regs: &[Reg]| {
        regs.iter().all(|&reg| RegSet(it.imm as u64).contains(reg) && code.iter().any(|setter| setter.rd == reg))
    };
    let (call, last) = match (l.instr(c.it()), code.last()) {
        (Instr::Call(call), Some(last)) => (call, last),
        // Where there is more to do on the way out, the value waits at the common exit.
        (Instr::Return(_), Some(last)) => {
            let value = Vec::from_iter(l.routine().returns.map(|ty| Reg::argument(Bank::of(ty), 0)));
            return require(last.op == Op::J || last.op == Op::Ret && passes(last, &value), "the value goes elsewhere");
        }
        _ => return Err("it is no call or return".into()),
    };
    let callee = &l.program[call.callee];
    let is_by_reference = |nth: usize| match callee.kind {
        RoutineKind::External => l.program.dialect == Dialect::Fortran,
        _ => callee[callee.params[nth]].storage == Storage::Reference,
    };
    let reals = (0..call.args.len()).filter(|&nth| call.args[nth].ty.is_real() && !is_by_reference(nth)).count().min(8);
    let integers = (call.args.len() - reals).min(8);
    let regs: Vec<Reg> = [(Bank::Float, reals), (Bank::Integer, integers)]
        .into_iter()
        .flat_map(|(bank, count)| (0..count).map(move |nth| Reg::argument(bank, nth)))
        .collect();
    let is_its_call = |it: &&Instruction| it.symbol == Some(Symbol::Routine(call.callee)) && passes(it, &regs);
    require(code.iter().any(is_its_call), "the arguments go elsewhere")?;
    let takes_result = |ty| code.iter().any(|it| it.as_copy().is_some() && it.rs1 == Reg::argument(Bank::of(ty), 0));
    require(call.dest.map_or(last.op == Op::Call, |dest| takes_result(l.routine()[dest].ty)), "the result is elsewhere")
}
