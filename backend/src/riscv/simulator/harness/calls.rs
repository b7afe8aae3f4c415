//! Plays the fragment that calls a subprogram, as a caller that gfortran compiled would.

use do10_ir::machine::{Bank, Image, Op, Passing, Reg, RegSet, passing, symbols};
use do10_ir::run::Cause;
use do10_ir::{Call, EntityRef, Expr, Instr, Operand, Program, Routine, SecondaryMap, Type, UnaryOp, Value, VarId};

use super::variables::{Variables, write};
use super::{Rubbish, in_register, no_place, routine_address};
use crate::riscv::simulator::memory::STACK_TOP;
use crate::riscv::simulator::{Core, Ending, Fault};

/// What the caller keeps in the saved registers: a different number in each, and none that a routine would compute.
const KEPT: i64 = 0x5a5a_5a5a_5a5a_5a00;

#[derive(Clone)]
pub(super) struct Callee {
    address: i64,
}

/// The bits of each of the caller's pointers.
type Pointers = SecondaryMap<VarId, i64>;

impl Callee {
    pub(super) fn new(caller: &Routine, library: &Program, image: &Image) -> Result<Callee, String> {
        let mut calls = caller.instrs().filter_map(|it| if let Instr::Call(call) = it { Some(call) } else { None });
        let callee = &library[calls.next().expect("the fragment was written to call it").callee];
        let asks_length = |instr: &Instr| matches!(instr.value(), Some(Expr::Unary(UnaryOp::Length, _)));
        if callee.instrs().any(asks_length) {
            return Err(format!("`{}` asks for an array's length, which no caller can pass to assembly", callee.name));
        }
        let address = routine_address(callee, image);
        let missing =
            || format!("the assembly has no routine `{}`, under the label `{}`", callee.name, symbols::routine(callee));
        Ok(Callee { address: address.ok_or_else(missing)? })
    }

    pub(crate) fn make_calls(&self, core: &mut Core, variables: &Variables, rubbish: Rubbish) -> Result<Ending, Fault> {
        let mut pointers = Pointers::new();
        for instr in variables.entry.instrs() {
            match instr {
                &Instr::Assign { dest, value: Expr::Binary(_, Operand::Addr(array), Operand::Var(offset)) } => {
                    let offset = variables.scalar(core.memory.memory, offset)?.bits() as i64;
                    pointers[dest] = pointer_into(variables, array, offset)?;
                }
                Instr::Call(call) => {
                    pass_arguments(core, call, variables, &pointers, rubbish)?;
                    if let exited @ Ending::Exited(_) = core.call_from_outside(self.address, false)? {
                        return core.end(exited);
                    }
                    if let Some(result) = call.dest.and_then(|dest| variables.placed[dest].as_ref()) {
                        let bits = core.registers[Reg::argument(Bank::of(result.ty), 0).index()];
                        let value = returned(result.ty, bits)?;
                        write(core.memory.memory, result.origin, result.size(), value)?;
                    }
                }
                _ => unreachable!("a caller only points into arrays and calls"),
            }
        }
        core.end(Ending::Returned(0))
    }
}

fn pointer_into(variables: &Variables, array: VarId, offset: i64) -> Result<i64, Fault> {
    let placed = variables.placed[array].as_ref().expect("every argument has a place");
    let address = placed.origin + offset * placed.unit;
    if !placed.addresses.contains(&address) || placed.element_at(address) != address {
        let name = &variables.entry[array].name;
        return Err(no_place(format!("{name}[{offset}] has no place in the machine's {name}")));
    }
    Ok(address)
}

fn pass_arguments(
    core: &mut Core,
    call: &Call,
    variables: &Variables,
    pointers: &Pointers,
    rubbish: Rubbish,
) -> Result<(), Fault> {
    rubbish.fill(core.registers, RegSet::CALLER_SAVED);
    for reg in RegSet::CALLEE_SAVED.iter() {
        core.registers[reg.index()] = KEPT + reg.index() as i64;
    }
    let places = passing(call.args.iter().map(|arg| Bank::of(arg.ty)));
    let stacked = places.iter().filter(|place| matches!(place, Passing::Stack(_))).count() as i64;
    let sp = (STACK_TOP - 8 * stacked) & !15;
    core.registers[Reg::SP.index()] = sp;

    let mut passed = RegSet::from_iter([Reg::RA]);
    for (arg, place) in call.args.iter().zip(places) {
        let bits = match arg.value {
            Operand::Addr(var) => variables.placed[var].as_ref().expect("every argument has a place").origin,
            Operand::Var(var) if arg.ty.is_address() => pointers[var],
            Operand::Var(var) => variables.scalar(core.memory.memory, var)?.bits() as i64,
            Operand::Const(value) => value.bits() as i64,
        };
        let bits = if arg.ty == Type::Real { Op::FmvWX.compute(bits, 0, 0) } else { bits };
        match place {
            Passing::Stack(offset) => write(core.memory.memory, sp + offset, 8, Value::Int(bits))?,
            Passing::Register(reg) => {
                core.registers[reg.index()] = bits;
                passed.insert(reg);
            }
        }
    }
    if let Some(witness) = &mut core.memory.witness {
        witness.start(RegSet(RegSet::CALLER_SAVED.0 & !passed.0), sp);
    }
    Ok(())
}

/// A caller may use all 64 bits of `a0`, and may negate a truth value by flipping its last bit.
fn returned(ty: Type, bits: i64) -> Result<Value, Fault> {
    let broken =
        |what: &str| Fault::new(Cause::Convention, format!("the result in `a0` is {bits:#x}, which is not {what}"));
    match ty {
        Type::Integer if i32::try_from(bits).is_err() => {
            Err(broken("an INTEGER extended by its sign").help("load it with `lw`, or end with `sext.w a0, a0`"))
        }
        Type::Logical | Type::Logical8 if bits & !1 != 0 => Err(broken("a LOGICAL").help("true is 1, and false is 0")),
        _ => Ok(in_register(ty, bits)),
    }
}
