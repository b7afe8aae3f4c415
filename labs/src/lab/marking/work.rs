//! Kinds of statement, counted in a listing or over runs.

use do10_ir::{BinaryOp, Cfg, EntityRef, Expr, Instr, Program, StmtId};
use do10_render::counted;
use itertools::izip;

use super::samples::{self, Sample, entry};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Work {
    Assignments,
    /// Assignments that compute or load.
    Operations,
    Multiplications,
    Loads,
    Stores,
    Tests,
}

impl Work {
    fn includes(self, instr: &Instr) -> bool {
        use BinaryOp::{Mul, Pow, Shl};
        match (self, instr) {
            (Work::Assignments, _) => instr.dest().is_some(),
            (Work::Operations, Instr::Assign { value, .. }) => !value.is_copy(),
            // A shift or a power is a multiplication by another name.
            (Work::Multiplications, Instr::Assign { value: Expr::Binary(Mul | Shl | Pow, ..), .. }) => true,
            (Work::Loads, Instr::Assign { value, .. }) => value.base().is_some(),
            (Work::Stores, Instr::Store { .. }) | (Work::Tests, Instr::Branch(_) | Instr::Switch(_)) => true,
            _ => false,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Work::Assignments => "assignment",
            Work::Operations => "operation",
            Work::Multiplications => "multiplication",
            Work::Loads => "load",
            Work::Stores => "store",
            Work::Tests => "conditional jump",
        }
    }

    pub(crate) fn listed(self, program: &Program) -> u64 {
        entry(program).instrs().filter(|instr| self.includes(instr)).count() as u64
    }

    /// How many are executed in all the runs together.
    pub(crate) fn executed(self, program: &Program, samples: &[Sample]) -> u64 {
        self.in_each_run(program, samples).iter().sum()
    }

    /// The statement of this kind that runs most often, and how often that is.
    pub(crate) fn busiest(self, program: &Program, samples: &[Sample]) -> Option<(StmtId, u64)> {
        let runs = self.tallies(program, samples);
        let total = |nth: usize| runs.iter().map(|run| run[nth].1).sum();
        runs.first()?.iter().enumerate().map(|(nth, &(id, _))| (id, total(nth))).max_by_key(|&(_, times)| times)
    }

    /// A sentence on the first run in which the answer does more of this than the original.
    pub(crate) fn excess(self, original: &Program, answer: &Program, samples: &[Sample]) -> Option<String> {
        let [before, after] = [original, answer].map(|program| self.in_each_run(program, samples));
        let (sample, before, after) = izip!(samples, before, after).find(|(_, before, after)| after > before)?;
        let (input, after) = (samples::with(sample), counted(after as usize, self.noun()));
        Some(format!("{input} your program executes {after}, and the original only {before}."))
    }

    fn in_each_run(self, program: &Program, samples: &[Sample]) -> Vec<u64> {
        self.tallies(program, samples).iter().map(|run| run.iter().map(|(_, times)| times).sum()).collect()
    }

    /// For each run, how often it executes each statement of this kind.
    fn tallies(self, program: &Program, samples: &[Sample]) -> Vec<Vec<(StmtId, u64)>> {
        let routine = entry(program);
        let stmts: Vec<_> = routine.stmts().filter(|&id| self.includes(&routine[id].instr)).collect();
        tallies(program, &stmts, samples)
    }
}

/// For each run, how often it executes each of these statements.
pub(crate) fn tallies(program: &Program, stmts: &[StmtId], samples: &[Sample]) -> Vec<Vec<(StmtId, u64)>> {
    let cfg = Cfg::new(entry(program));
    let tally = |visits: Vec<u64>| {
        stmts.iter().map(|&id| (id, visits.get(cfg.block_of(id).index()).copied().unwrap_or(0))).collect()
    };
    samples::runs(program, samples).map(|run| tally(run.visits)).collect()
}
