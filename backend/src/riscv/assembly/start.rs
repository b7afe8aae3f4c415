//! `main`, which the C library starts, and which calls the main program or fragment.

use do10_ir::machine::{Bank, Op, Passing, Reg, passing, symbols};
use do10_ir::{Routine, RoutineKind, Storage, Type, VarId};

/// Where a fragment's returned value is left, as a whole register.
pub(crate) const RETURNED_VALUE: &str = "main.value";
/// Whether it returned one. Without this label, it always does.
pub(crate) const RETURNED: &str = "main.returned";

/// Its lines. `finish` ends any line of output that is still open.
pub(super) fn main(entry: &Routine, finish: &[String]) -> Vec<String> {
    let count = entry.params.len() as i64;
    // From `sp` up: arguments on the stack, a cell for each argument, `argv` and `ra`.
    let (cells, top) = (8 * count, 16 * count + 16);
    let mut code = sum("sp", "sp", -top);
    code.extend(access("sd", "ra", top - 8, "sp"));
    if count > 0 {
        code.extend(access("sd", "a1", top - 16, "sp"));
        code.extend([format!("li t0, {count}"), "bgt a0, t0, 1f".into()]);
        code.extend(["li a0, 2".into(), "call exit".into(), "1:".into()]);
    }
    for (&param, nth) in entry.params.iter().zip(0_i64..) {
        code.extend(access("ld", "a0", top - 16, "sp"));
        code.extend(access("ld", "a0", 8 * nth + 8, "a0"));
        code.extend(parsing(entry[param].ty).iter().map(|line| line.to_string()));
        code.extend(access("sd", "a0", cells + 8 * nth, "sp"));
    }
    let is_reference = |param: VarId| entry[param].storage == Storage::Reference;
    let banks = entry.params.iter().map(|&it| if is_reference(it) { Bank::Integer } else { Bank::of(entry[it].ty) });
    for ((&param, place), nth) in entry.params.iter().zip(passing(banks)).zip(0_i64..) {
        let cell = cells + 8 * nth;
        let reg = if let Passing::Register(reg) = place { reg } else { Reg::SCRATCH };
        let name = reg.name().unwrap_or_default();
        code.extend(match (reg.bank(entry), entry[param].ty) {
            _ if is_reference(param) => sum(name, "sp", cell),
            (Bank::Float, Type::Real) => access("flw", name, cell, "sp"),
            (Bank::Float, _) => access("fld", name, cell, "sp"),
            (Bank::Integer, _) => access("ld", name, cell, "sp"),
        });
        if let Passing::Stack(offset) = place {
            code.extend(access("sd", name, offset, "sp"));
        }
    }
    code.push(format!("call {}", symbols::MAIN));
    for label in results(entry) {
        let is_real = label == RETURNED_VALUE && entry.returns.is_some_and(Type::is_real);
        let store = if is_real {
            "fsd fa0"
        } else if label == RETURNED {
            "sd a1"
        } else {
            "sd a0"
        };
        code.push(format!("{store}, {label}, t6"));
    }
    code.extend_from_slice(finish);
    code.push("li a0, 0".into());
    code.extend(access("ld", "ra", top - 8, "sp"));
    code.extend(sum("sp", "sp", top));
    code.push("ret".into());
    code
}

/// An instruction has room for a constant of 12 bits. A larger one goes through `t0`.
const SHORT: std::ops::Range<i64> = -2048..2048;

fn sum(to: &str, base: &str, offset: i64) -> Vec<String> {
    if SHORT.contains(&offset) {
        vec![format!("addi {to}, {base}, {offset}")]
    } else {
        vec![format!("li t0, {offset}"), format!("add {to}, {base}, t0")]
    }
}

/// A load or a store.
fn access(op: &str, reg: &str, offset: i64, base: &str) -> Vec<String> {
    if SHORT.contains(&offset) {
        vec![format!("{op} {reg}, {offset}({base})")]
    } else {
        [sum("t0", base, offset), vec![format!("{op} {reg}, 0(t0)")]].concat()
    }
}

/// The labels under which `main` leaves what a fragment returns.
pub(super) fn results(entry: &Routine) -> Vec<&'static str> {
    if entry.kind != RoutineKind::Fragment || entry.returns.is_none() {
        return Vec::new();
    }
    let mut returns = entry.instrs().filter_map(|instr| instr.machine()).filter(|it| it.op == Op::Ret);
    let has_flag = returns.any(|ret| ret.uses().any(|reg| reg == Reg::argument(Bank::Integer, 1)));
    if has_flag { vec![RETURNED_VALUE, RETURNED] } else { vec![RETURNED_VALUE] }
}

/// From the text at `a0` to the bits of a value in `a0`.
fn parsing(ty: Type) -> &'static [&'static str] {
    match ty {
        Type::Real => &["li a1, 0", "call strtod", "fcvt.s.d fa0, fa0", "fmv.x.w a0, fa0"],
        Type::Double => &["li a1, 0", "call strtod", "fmv.x.d a0, fa0"],
        Type::Logical | Type::Logical8 => &["lbu a0, 0(a0)", "addi a0, a0, -116    # 't'", "seqz a0, a0"],
        Type::Char => &["call do10.decode"],
        Type::Integer | Type::Integer8 | Type::Address { .. } => &["li a1, 0", "li a2, 10", "call strtol"],
    }
}
