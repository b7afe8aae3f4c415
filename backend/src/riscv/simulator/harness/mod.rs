//! Runs assembly in the place of a program, on the inputs that the interpreter takes and with the results that it gives.
//!
//! A main program needs only starting. A fragment's variables lie under labels, which `homes` finds, and `variables`
//! fills them and reads them back. For a subprogram, `calls` plays the caller. In a watched run the `witness` reports
//! to an [`Observer`], as the interpreter does.

mod calls;
mod homes;
mod variables;
mod witness;

use std::io::{BufRead, Write};

use do10_ir::machine::{Bank, Image, Op, Reg, RegSet};
use do10_ir::run::{self, Cause, Datum, Limits, Observer};
use do10_ir::{EntityRef, Instr, Program, Routine, RoutineKind, SecondaryMap, Type, Value, VarId};
use rustc_hash::FxHashSet;

pub use homes::{common_differs, loans, routine_address};
pub(super) use witness::Witness;
pub use witness::{Partial, Rubbish, Unset, branch_block, site_of};

use super::decode::{Step, decode};
use super::{Core, Counts, Ending, Fault, Simulator};
use crate::riscv::{RETURNED, RETURNED_VALUE};
use calls::Callee;
use homes::Home;
use variables::Variables;

/// How one image stands in for one program.
#[derive(Clone)]
pub struct Harness {
    /// The image's instructions, decoded once for all the runs.
    steps: Vec<Step>,
    /// The main program or fragment, whose variables hold the inputs and the results.
    entry: Routine,
    homes: SecondaryMap<VarId, Option<Home>>,
    /// The subprogram that the fragment was written to call.
    callee: Option<Callee>,
    /// The results that are no inputs, and so may hold anything at the start.
    unset: Vec<VarId>,
    /// Whether `exit` means `stop`. A fragment that has no `stop` may use it simply to end.
    can_stop: bool,
}

/// One run.
pub struct Job<'a> {
    pub given: &'a [Datum],
    pub limits: Limits,
    pub input: &'a mut dyn BufRead,
    pub output: &'a mut dyn Write,
    /// It is told of branches, comparisons and calls, and is asked for each element that is touched but was not given.
    pub observer: Option<&'a mut dyn Observer>,
    pub rubbish: Rubbish,
}

pub struct Simulated {
    pub counts: Counts,
    pub end: Result<run::Ending, Fault>,
    /// What a watched run read before anything gave it a value, each with the index of the first instruction to do so.
    pub unset_reads: Vec<(Unset, usize)>,
    /// The instructions with which a watched run changed data of the assembly's own.
    pub own_stores: FxHashSet<usize>,
    /// The first time that a watched run read or wrote only part of a number.
    pub partial: Option<Partial>,
}

impl<'a> Job<'a> {
    /// An ordinary run, which nobody watches.
    pub fn new(given: &'a [Datum], limits: Limits, input: &'a mut dyn BufRead, output: &'a mut dyn Write) -> Job<'a> {
        Job { given, limits, input, output, observer: None, rubbish: Rubbish::NONE }
    }
}

impl Harness {
    /// For assembly that replaces a main program or a fragment. The error says why it cannot.
    pub fn whole(program: &Program, image: &Image) -> Result<Harness, String> {
        let entry = &program[program.entry().expect("a run has a start")];
        let stops = program.routines.values().flat_map(Routine::instrs).any(|instr| *instr == Instr::Stop);
        Ok(Harness {
            homes: homes::of_fragment(program, entry, image)?,
            callee: None,
            unset: homes::unset_results(entry),
            can_stop: stops || image.address("do10.stop").is_some(),
            steps: decode(image),
            entry: entry.clone(),
        })
    }

    /// For assembly that replaces one of `library`'s subprograms, to which [`with_caller`](run::with_caller) has added a
    /// fragment to make `program`.
    pub fn calling(program: &Program, library: &Program, image: &Image) -> Result<Harness, String> {
        let entry = &program[program.entry().expect("a run has a start")];
        let callee = Callee::new(entry, library, image)?;
        Ok(Harness {
            homes: homes::of_caller(program, entry, library, image)?,
            callee: Some(callee),
            unset: Vec::new(),
            can_stop: true,
            steps: decode(image),
            entry: entry.clone(),
        })
    }

    /// Makes the branch with this index go the other way in every run.
    pub fn reverse(&mut self, branch: usize) {
        let op = &mut self.steps[branch].op;
        *op = op.opposite().expect("every branch has an opposite");
    }

    /// All that a run may find with no value.
    pub fn unset(&self) -> impl Iterator<Item = Unset> {
        let registers = self.free_registers().iter().map(Unset::Register);
        self.unset.iter().copied().map(Unset::Variable).chain(registers).chain([Unset::Stack])
    }

    /// The registers that are zero at the start, for want of anything better. A caller keeps values in the saved ones.
    fn free_registers(&self) -> RegSet {
        let saved = if self.callee.is_some() { 0 } else { RegSet::CALLEE_SAVED.0 };
        RegSet(RegSet::CALLER_SAVED.0 | saved)
    }

    pub fn run(&self, image: &Image, job: Job) -> Simulated {
        let (counts, ending, unset_reads, own_stores) = Default::default();
        let mut simulated = Simulated { counts, end: Ok(ending), unset_reads, own_stores, partial: None };
        simulated.end = self.try_run(image, job, &mut simulated);
        simulated
    }

    fn try_run(&self, image: &Image, job: Job, simulated: &mut Simulated) -> Result<run::Ending, Fault> {
        let Job { given, limits, input, output, observer, rubbish } = job;
        let mut simulator = Simulator::with_steps(image, self.steps.as_slice().into(), limits)?;
        let mut variables = Variables::new(self, &mut simulator.memory, image, given)?;
        variables.spoil(&mut simulator.memory, &self.unset, rubbish)?;
        if self.callee.is_none() {
            rubbish.fill(&mut simulator.registers, self.free_registers());
            simulator.pass(&self.arguments(given))?;
        }

        let mut core = simulator.core(input, output);
        if let Some(observer) = observer {
            core.memory.witness = Some(Witness::new(observer, &variables, given, core.memory.memory, rubbish));
        }
        let end = match &self.callee {
            Some(callee) => callee.make_calls(&mut core, &variables, rubbish),
            None => self.run_whole(&mut core),
        };
        simulated.counts = core.counts;
        if let Some(witness) = core.memory.witness.take() {
            (simulated.unset_reads, simulated.own_stores) = (witness.unset_reads, witness.own_stores);
            simulated.partial = witness.partial;
            variables.before.extend(witness.supplied);
        }
        if let Ending::Exited(code) = end?
            && self.can_stop
        {
            let message = String::from_utf8_lossy(&core.library.standard_error).trim_end().into();
            let status = Some(run::Status { code: code.into(), message });
            return Ok(run::Ending { stopped: true, status, ..Default::default() });
        }
        let results = variables.results(core.memory.memory)?;
        Ok(run::Ending { results, returned: self.returned(&mut core), ..Default::default() })
    }

    fn run_whole(&self, core: &mut Core) -> Result<Ending, Fault> {
        let given = RegSet::from_iter([Reg::RA, Reg::argument(Bank::Integer, 0), Reg::argument(Bank::Integer, 1)]);
        if let Some(witness) = &mut core.memory.witness {
            witness.start(RegSet(self.free_registers().0 & !given.0), core.registers[Reg::SP.index()]);
        }
        core.run_program()
    }

    /// What a main program with parameters finds on its command line.
    fn arguments(&self, given: &[Datum]) -> Vec<String> {
        let value = |param| given.iter().rfind(|datum| datum.var == param).map(|datum| datum.value);
        let or_zero = |&param: &VarId| value(param).unwrap_or(Value::zero(self.entry[param].ty));
        self.entry.params.iter().map(|param| or_zero(param).plain().to_string()).collect()
    }

    /// What a fragment returned. do10's own `main` leaves that under a label, and anyone else's in `a0` or `fa0`.
    fn returned(&self, core: &mut Core) -> Option<Value> {
        let ty = self.entry.returns.filter(|ty| self.entry.kind == RoutineKind::Fragment && !ty.is_address())?;
        let mut under = |label| core.memory.load(core.image.address(label)?, 8).ok();
        if under(RETURNED) == Some(0) {
            return None;
        }
        let bits = under(RETURNED_VALUE).unwrap_or(core.registers[Reg::argument(Bank::of(ty), 0).index()]);
        Some(in_register(ty, bits))
    }
}

/// The value of this type that a register holds.
fn in_register(ty: Type, bits: i64) -> Value {
    // `fmv.s` makes a NaN of anything but a single.
    let bits = if ty == Type::Real { Op::FmvS.compute(bits, 0, 0) & 0xffff_ffff } else { bits };
    Value::from_bits(ty, bits as u64)
}

/// An input that the machine has no room for, which is no fault of the assembly's.
fn no_place(message: String) -> Fault {
    Fault::new(Cause::Given, message)
}
