//! Plays the routines of the C library and of libgfortran, and the services of `ecall`.

mod c;
mod fortran;
mod math;
mod printf;
mod scanf;
mod services;

use do10_ir::machine::{Bank, Image, Op, Reg, RegSet};
use do10_ir::run::Cause;
use do10_ir::{EntityRef, Type, Value};

use super::outcome::{Ending, Fault, Stop};
use super::{A0, Core, FA0};

/// How much of standard error is kept.
const STANDARD_ERROR_BYTES: usize = 1 << 16;

/// What a routine returns, if anything.
type Played = Result<Option<Value>, Stop>;

#[derive(Clone, Copy)]
enum Routine {
    Plain(fn(&mut Core) -> Played),
    Math(math::Function),
}

pub(super) struct Library {
    /// For each of the image's externals.
    routines: Vec<Option<Routine>>,
    statements: fortran::Statements,
    pub standard_error: Vec<u8>,
}

impl Library {
    pub(super) fn new(image: &Image) -> Library {
        let routine = |name: &str| match c::routine(name).or_else(|| fortran::routine(name)) {
            Some(routine) => Some(Routine::Plain(routine)),
            None => math::function(name).map(Routine::Math),
        };
        let routines = image.externals.iter().map(|name| routine(name)).collect();
        Library { routines, statements: Default::default(), standard_error: Vec::new() }
    }

    fn complain(&mut self, text: &[u8]) {
        self.standard_error.extend(text.iter().take(STANDARD_ERROR_BYTES - self.standard_error.len()));
    }
}

impl Core<'_, '_> {
    /// Plays the routine that the instruction `at` calls. It takes no time, and destroys all that it may.
    pub(super) fn play(&mut self, external: usize, at: usize) -> Result<(), Stop> {
        let result = match self.library.routines[external] {
            Some(Routine::Plain(routine)) => routine(self)?,
            Some(Routine::Math(function)) => function.play(self)?,
            None => {
                let name = &self.image.externals[external];
                let message = format!("`{name}` is not defined in this file, nor in the simulator's library");
                return Err(Fault::new(Cause::Unrunnable, message).into());
            }
        };
        self.watch.destroy_all(at, self.registers);
        if let Some(value) = result {
            self.give(value, at);
        }
        Ok(())
    }

    /// A register that the library reads.
    pub(super) fn operand(&self, reg: Reg) -> Result<i64, Stop> {
        self.watch.check_reads(RegSet::from_iter([reg]), self.image)?;
        Ok(self.registers[reg.index()])
    }

    /// The first few integer arguments.
    fn arguments<const N: usize>(&self) -> Result<[i64; N], Stop> {
        let mut arguments = [0; N];
        for (nth, argument) in arguments.iter_mut().enumerate() {
            *argument = self.operand(Reg::argument(Bank::Integer, nth))?;
        }
        Ok(arguments)
    }

    /// An argument of `printf` or its like, which takes even its reals in integer registers and then on the stack.
    fn variadic(&mut self, nth: usize) -> Result<i64, Stop> {
        const IN_REGISTERS: usize = 8;
        match nth.checked_sub(IN_REGISTERS) {
            None => self.operand(Reg::argument(Bank::Integer, nth)),
            Some(slot) => Ok(self.memory.load(self.registers[Reg::SP.index()].wrapping_add(8 * slot as i64), 8)?),
        }
    }

    fn real_argument(&self, nth: usize, ty: Type) -> Result<Value, Stop> {
        let bits = self.operand(Reg::argument(Bank::Float, nth))?;
        // `fmv.s` makes a NaN of anything but a single.
        Ok(real(if ty == Type::Real { Op::FmvS.compute(bits, 0, 0) } else { bits }, ty))
    }

    /// Puts a result in `a0` or `fa0`.
    fn give(&mut self, value: Value, at: usize) {
        let bits = value.bits() as i64;
        let (reg, bits) = match value {
            Value::Real(_) => (FA0, Op::FmvWX.compute(bits, 0, 0)),
            Value::Double(_) => (FA0, bits),
            _ => (A0, bits),
        };
        self.watch.note_write(reg, at, self.registers);
        self.registers[reg.index()] = bits;
        self.ready[reg.index()] = 0;
    }

    fn c_string(&mut self, address: i64) -> Result<Vec<u8>, Stop> {
        Ok(self.memory.string(address, usize::MAX)?)
    }
}

fn real(bits: i64, ty: Type) -> Value {
    if ty == Type::Real { Value::Real(f32::from_bits(bits as u32)) } else { Value::Double(f64::from_bits(bits as u64)) }
}

fn integer(n: i64) -> Played {
    Ok(Some(Value::Int(n)))
}

fn exit<T>(status: i64) -> Result<T, Stop> {
    Err(Stop::Ended(Ending::Exited(status as i32)))
}

fn unsupported<T>(what: impl std::fmt::Display) -> Result<T, Stop> {
    Err(Cause::Unrunnable.trap(format!("the simulator's library does not support {what}")).into())
}
