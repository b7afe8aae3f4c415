//! What makes one side's runs: the interpreter, or for assembly the simulator.

use std::io::{BufRead, Write};

use do10_ir::run::{Datum, Limits, Machine, Observer, Outcome};

use super::assembly::Simulation;

pub(crate) enum Player<'p> {
    Interpreter(Box<Machine<'p>>),
    Simulator(Simulation<'p>),
}

impl Player<'_> {
    pub(super) fn run(
        &mut self,
        limits: Limits,
        given: &[Datum],
        input: &mut dyn BufRead,
        output: &mut dyn Write,
        observer: &mut dyn Observer,
    ) -> Outcome {
        match self {
            Player::Interpreter(machine) => {
                machine.limits = limits;
                machine.run_observed(given, input, output, observer)
            }
            Player::Simulator(_) if !cfg!(feature = "all-languages") => panic!("this build has no simulator"),
            Player::Simulator(simulation) => simulation.run(limits, given, input, output, observer),
        }
    }

    /// The bytes that the last run took, and that it set aside in all. Only the original's decide any limit.
    pub(crate) fn memory(&self) -> (u64, u64) {
        match self {
            Player::Interpreter(machine) => (machine.memory_used(), machine.memory_allocated()),
            Player::Simulator(_) => (0, 0),
        }
    }
}
