//! The invariants of the IR, which every reader and every pass must keep:
//!
//! 1. Printed numbers are distinct, and every label that a jump names is placed.
//! 2. Operands and destinations are scalars, constants are finite, and types agree with no implicit conversion.
//! 3. A call matches its callee's parameters and result.
//! 4. Phis open their block, assign distinct local variables, and have one argument for each way in.
//! 5. A routine is all 3AC or all machine code, which once allocated names no virtual register.

use cranelift_entity::EntityRef;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::layout::Entry;
use crate::machine::Stage;
use crate::text::Speller;
use crate::{
    Arg, Call, Cfg, Expr, Instr, Item, Operand, Program, Routine, RoutineKind, StmtId, Storage, Test, Type, Wanted,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in {routine}, at `{statement}`: {problem}")]
pub struct Broken {
    pub routine: String,
    pub statement: String,
    pub problem: &'static str,
}

type Check = Result<(), &'static str>;

pub fn verify(program: &Program) -> Result<(), Broken> {
    for (routine_id, routine) in program.defined() {
        check_routine(program, routine).map_err(|(id, problem)| {
            let statement = match problem {
                UNPLACED => routine[id].number.to_string(),
                _ => format!("{}. {}", routine[id].number, Speller::new(program, routine_id).stmt(id)),
            };
            Broken { routine: routine.name.to_string(), statement, problem }
        })?;
    }
    Ok(())
}

const UNPLACED: &str = "it jumps to a label that is not in the routine";

fn check_routine(program: &Program, routine: &Routine) -> Result<(), (StmtId, &'static str)> {
    let mut placed = vec![false; routine.capacity()];
    for entry in routine.layout.entries() {
        if let Entry::Label(label) = entry {
            placed[label.index()] = true;
        }
    }
    let mut numbers = FxHashSet::from_iter([routine.end_number()]);
    let mut check_stmt = |id: StmtId| {
        let (instr, is_hidden) = (&routine[id].instr, routine.is_hidden(id));
        require(instr.targets().iter().all(|label| placed[label.index()]), UNPLACED)?;
        require(is_hidden || numbers.insert(routine[id].number), "its number is used twice")?;
        let may_hide = routine.figure.hides(instr) || routine.is_folded(id);
        require(!is_hidden || may_hide, "only an arrow, a filler or an offset is hidden")?;
        check_stage(routine.stage, instr)?;
        check_operands(routine, instr)?;
        check_types(program, routine, instr)
    };
    for id in routine.stmts() {
        check_stmt(id).map_err(|problem| (id, problem))?;
    }
    if routine.has_phis() { check_phis(routine) } else { Ok(()) }
}

fn check_stage(stage: Stage, instr: &Instr) -> Check {
    let suits = match instr {
        Instr::Nop => true,
        Instr::Machine(_) if stage == Stage::Selected => true,
        Instr::Machine(it) => stage > Stage::Selected && ![it.rd, it.rs1, it.rs2].iter().any(|reg| reg.is_virtual()),
        _ => stage == Stage::Tac,
    };
    require(suits, "it does not belong to the routine's stage")
}

fn check_operands(routine: &Routine, instr: &Instr) -> Check {
    let (mut scalars, mut finite) = (instr.dest().is_none_or(|dest| routine[dest].is_scalar()), true);
    instr.each_operand(|operand| match operand {
        Operand::Var(var) => scalars &= routine[var].is_scalar(),
        Operand::Const(value) => finite &= value.is_finite(),
        Operand::Addr(_) => {}
    });
    require(scalars, "an array stands where a scalar must").and(require(finite, "a constant is not finite"))
}

fn check_types(program: &Program, routine: &Routine, instr: &Instr) -> Check {
    let ty = |operand: Operand| operand.ty(routine);
    let agrees = match instr {
        Instr::Assign { dest, value } => assignable(Some(routine[*dest].ty), value.ty(routine)),
        Instr::Store { base, offset, value } => assignable(Expr::load(*base, *offset).ty(routine), Some(ty(*value))),
        Instr::Phi(phi) => phi.args.iter().all(|&(_, arg)| assignable(Some(routine[phi.dest].ty), Some(ty(arg)))),
        Instr::Branch(branch) => match branch.test {
            Test::Compare(op, ..) if !op.is_comparison() => false,
            test => test.expr().is_none_or(|expr| expr.ty(routine).is_some_and(Type::is_logical)),
        },
        Instr::Switch(switch) => ty(switch.value).is_integer(),
        Instr::Call(call) => return check_call(routine, call, &program[call.callee]),
        Instr::Return(Some(value)) => assignable(routine.returns, Some(ty(*value))),
        Instr::Print(print) => print.items.iter().all(|item| match item {
            Item::Value(arg) => holds_its_type(routine, *arg) && !arg.ty.is_address(),
            Item::Text(_) => true,
        }),
        &Instr::Input { dest, wanted, operand, .. } => match (wanted, dest.map(|dest| routine[dest].ty), operand) {
            (_, Some(dest), _) if dest.is_address() => false,
            (Wanted::Value, _, None) => true,
            (Wanted::Value, dest, Some(operand)) => assignable(dest, Some(ty(operand))),
            (Wanted::Letter, dest, None) => dest == Some(Type::Char),
            (_, Some(dest), Some(length)) => wanted.takes_length() && dest.is_integer() && ty(length).is_integer(),
            (_, Some(dest), None) => !wanted.takes_length() && dest.is_integer(),
            (_, None, _) => false,
        },
        Instr::Alloc { dest, cells, .. } => routine[*dest].ty.is_address() && ty(*cells).is_integer(),
        Instr::Free(address) => ty(*address).is_address(),
        Instr::Goto(_) | Instr::Choice(_) | Instr::Return(None) | Instr::Stop | Instr::Nop => true,
        Instr::Machine(_) => true,
    };
    require(agrees, "its types do not agree")
}

fn check_call(routine: &Routine, call: &Call, callee: &Routine) -> Check {
    require(call.args.iter().all(|&arg| holds_its_type(routine, arg)), "an argument is not of its stated type")?;
    if callee.kind == RoutineKind::External {
        return Ok(());
    }
    require(call.args.len() == callee.params.len(), "it passes the wrong number of arguments")?;
    // Old Fortran passes storage of one type for a parameter of another, so any address will do for a reference.
    let matches = call.args.iter().zip(&callee.params).all(|(arg, &param)| {
        callee[param].storage == Storage::Reference && arg.ty.is_address()
            || assignable(Some(callee[param].ty), Some(arg.ty))
    });
    require(matches, "an argument does not match its parameter")?;
    require(call.dest.is_none_or(|dest| assignable(Some(routine[dest].ty), callee.returns)), "its result is mistyped")
}

fn check_phis(routine: &Routine) -> Result<(), (StmtId, &'static str)> {
    let cfg = Cfg::new(routine);
    for block in cfg.blocks() {
        let ways: Vec<_> = cfg.edges_into(block).map(|edge| edge.way).sorted().collect();
        let mut dests = FxHashSet::default();
        for (place, &id) in cfg.stmts(block).iter().enumerate() {
            let Instr::Phi(phi) = &routine[id].instr else { continue };
            require(place == dests.len(), "a phi must open its block")
                .and(require(dests.insert(phi.dest), "two phis of a block assign one variable"))
                .and(require(routine[phi.dest].storage == Storage::Local, "a phi must assign a local variable"))
                .and(require(
                    phi.args.iter().map(|arg| arg.0).sorted().eq(ways.iter().copied()),
                    "a phi needs one argument for each way into its block",
                ))
                .map_err(|problem| (id, problem))?;
        }
    }
    Ok(())
}

fn holds_its_type(routine: &Routine, arg: Arg) -> bool {
    assignable(Some(arg.ty), Some(arg.value.ty(routine)))
}

fn assignable(dest: Option<Type>, value: Option<Type>) -> bool {
    dest.is_some() && dest.map(Type::widened) == value.map(Type::widened)
}

fn require(holds: bool, problem: &'static str) -> Check {
    if holds { Ok(()) } else { Err(problem) }
}
