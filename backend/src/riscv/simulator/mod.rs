//! Runs an assembled [`Image`], and counts its instructions and cycles.
//!
//! `decode` prepares each instruction once, and `execute` is the loop. `memory` keeps each object apart, so that a wild
//! address is caught, and `convention` holds each call to the rules. `library` plays the routines that a linker
//! would have added. A `harness` runs an image in the place of a program of do10's, with that program's variables.

mod bus;
mod convention;
mod decode;
mod execute;
pub mod harness;
mod library;
mod memory;
mod outcome;
mod transfer;

use std::borrow::Cow;
use std::io::{BufRead, Write};

use do10_ir::machine::{Bank, Image, Reg};
use do10_ir::run::{Limits, Streams};
use do10_ir::{Dialect, EntityRef};

pub use outcome::{Counts, Ending, Fault, Outcome};

use bus::Bus;
use convention::Watch;
use decode::Step;
use library::Library;
use memory::Memory;
use outcome::Stop;

/// A place for each value of a byte, so that no register's number needs checking.
type PerRegister<T> = [T; 256];

const A0: Reg = Reg::argument(Bank::Integer, 0);
const FA0: Reg = Reg::argument(Bank::Float, 0);

/// A program in memory, with the machine's registers. Both last from one run to the next.
pub struct Simulator<'i> {
    image: &'i Image,
    limits: Limits,
    steps: Cow<'i, [Step]>,
    memory: Memory<'i>,
    registers: PerRegister<i64>,
}

/// One run in progress.
struct Core<'r, 'i> {
    image: &'i Image,
    limits: Limits,
    steps: &'r [Step],
    memory: Bus<'r, 'i>,
    registers: &'r mut PerRegister<i64>,
    /// The cycle in which each register may next be read.
    ready: PerRegister<u64>,
    watch: Watch,
    library: Library,
    streams: Streams<'r>,
    counts: Counts,
}

impl<'i> Simulator<'i> {
    /// Loads a program, unless its data passes the limit on memory. The limit on steps counts instructions.
    pub fn new(image: &'i Image, limits: Limits) -> Result<Simulator<'i>, Fault> {
        Simulator::with_steps(image, decode::decode(image).into(), limits)
    }

    fn with_steps(image: &'i Image, steps: Cow<'i, [Step]>, limits: Limits) -> Result<Simulator<'i>, Fault> {
        let memory = Memory::new(image, limits)?;
        let mut registers = [0; 256];
        registers[Reg::SP.index()] = memory::STACK_TOP;
        Ok(Simulator { image, limits, steps, memory, registers })
    }

    /// The bytes at an address, if they all lie in one object.
    pub fn read(&mut self, address: i64, length: usize) -> Result<&[u8], Fault> {
        Ok(self.memory.reach(address, length as u64, false)?)
    }

    pub fn write(&mut self, address: i64, bytes: &[u8]) -> Result<(), Fault> {
        self.memory.reach(address, bytes.len() as u64, true)?.copy_from_slice(bytes);
        Ok(())
    }

    /// The address of a new block of zeros, as from `calloc`.
    pub fn allocate(&mut self, size: u64) -> Result<i64, Fault> {
        Ok(self.memory.allocate(size)?)
    }

    /// The bits of one of the machine's own registers.
    fn register(&self, reg: Reg) -> i64 {
        self.registers[reg.index()]
    }

    pub fn set_register(&mut self, reg: Reg, bits: i64) {
        if reg != Reg::ZERO {
            self.registers[reg.index()] = bits;
        }
    }

    /// Runs from `main`, or else `_start`, or else the first instruction. `arguments` are those after `argv[0]`.
    pub fn run(&mut self, arguments: &[String], input: &mut dyn BufRead, output: &mut dyn Write) -> Outcome {
        let passed = self.pass(arguments);
        let mut core = self.core(input, output);
        let end = passed.and_then(|()| core.run_program());
        Outcome { counts: core.counts, end, standard_error: core.library.standard_error }
    }

    /// Calls the routine at an address, with the registers as they stand.
    pub fn call(&mut self, routine: i64, input: &mut dyn BufRead, output: &mut dyn Write) -> Outcome {
        let mut core = self.core(input, output);
        let end = core.call_from_outside(routine, false).and_then(|ending| core.end(ending));
        Outcome { counts: core.counts, end, standard_error: core.library.standard_error }
    }

    fn core<'r>(&'r mut self, input: &'r mut dyn BufRead, output: &'r mut dyn Write) -> Core<'r, 'i> {
        Core {
            image: self.image,
            limits: self.limits,
            steps: &self.steps,
            watch: Watch::new(self.register(Reg::SP)),
            memory: Bus { memory: &mut self.memory, witness: None },
            registers: &mut self.registers,
            ready: [0; 256],
            library: Library::new(self.image),
            streams: Streams::new(input, output, Dialect::default(), self.limits.output),
            counts: Counts::default(),
        }
    }

    /// Leaves `argc` and `argv` on the stack, as Linux does for `_start`, and in `a0` and `a1` for `main`.
    fn pass(&mut self, arguments: &[String]) -> Result<(), Fault> {
        let argc = 1 + arguments.len() as i64;
        let mut words = vec![argc];
        let mut sp = memory::STACK_TOP;
        for argument in std::iter::once("a.out").chain(arguments.iter().map(String::as_str)) {
            sp -= argument.len() as i64 + 1;
            self.write(sp, &[argument.as_bytes(), b"\0"].concat())?;
            words.push(sp);
        }
        // A null ends the arguments, and another the environment.
        words.extend([0, 0]);
        sp = (sp - 8 * words.len() as i64) & !15;
        self.write(sp, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
        for (reg, bits) in [(Reg::SP, sp), (A0, argc), (Reg::argument(Bank::Integer, 1), sp + 8)] {
            self.set_register(reg, bits);
        }
        Ok(())
    }
}

impl Core<'_, '_> {
    fn run_program(&mut self) -> Result<Ending, Fault> {
        let (main, start) = (self.image.address("main"), self.image.address("_start"));
        let entry = main.or(start);
        match self.call_from_outside(entry.unwrap_or(Image::CODE), entry.is_none())? {
            // Only `main` returns a status.
            Ending::Returned(_) if main.is_none() => self.end(Ending::Returned(0)),
            ending => self.end(ending),
        }
    }

    /// Runs from an address, with the registers as they stand.
    fn call_from_outside(&mut self, entry: i64, may_run_out: bool) -> Result<Ending, Fault> {
        self.registers[Reg::RA.index()] = convention::OUTSIDE;
        self.watch = Watch::new(self.registers[Reg::SP.index()]);
        let (at, stop) =
            if self.memory.witness.is_some() { self.execute::<true>(entry) } else { self.execute::<false>(entry) };
        let fault = match stop {
            Stop::Ended(ending) => return Ok(ending),
            Stop::RanOut if may_run_out && self.watch.depth() == 0 => return Ok(Ending::Returned(0)),
            Stop::RanOut => outcome::ran_out(),
            Stop::Failed(fault) => *fault,
        };
        Err(fault.placed(self.image, at, self.watch.calls()))
    }

    /// A program may stop in the middle of an output statement.
    fn end(&mut self, ending: Ending) -> Result<Ending, Fault> {
        self.streams.finish()?;
        Ok(ending)
    }
}
