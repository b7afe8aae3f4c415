//! Shows that the original never ends, so that a program which does is no replacement for it.
//!
//! A run that is still going may only be long. It is endless for certain if it comes back to a block with every
//! variable that matters as it was and memory untouched, which Brent's method of cycle detection finds.

use std::io;

use do10_ir::run::{Datum, Observer, Site};
use do10_ir::{
    BinaryOp, BitSet, BlockId, Cfg, EntityRef, Expr, Instr, Item, Operand, Program, Routine, RoutineId, RoutineKind,
    SecondaryMap, Storage, Type, Value, VarId,
};
use rustc_hash::FxHashMap;

use super::allowance::Size;
use super::difference::{Given, Runs};
use super::pair::Pair;
use super::runner::Runner;
use super::{Difference, ORIGINAL, Statement, Symptom};

/// For the trial on which the original has just reached its limit and the other has ended.
pub(crate) fn only_original_loops(runner: &Runner) -> Option<Box<Difference>> {
    let (pair, given) = (runner.pair, Given::last(runner));
    let site = cycle(pair, &given, runner.steps.min(1_000_000))?;
    let runs = Runs::new(pair, &given, runner.steps);
    let symptom = Symptom::Ends(Statement::new(&pair.programs[ORIGINAL], site));
    runs.other_ended().then(|| runs.difference(pair, &given, symptom))
}

/// Whether the original, which has just reached its limit, was caught in a loop near its start.
pub(crate) fn is_caught_early(runner: &Runner) -> bool {
    cycle(runner.pair, &Given::last(runner), runner.steps.min(10_000)).is_some()
}

fn cycle(pair: &Pair, given: &Given, steps: u64) -> Option<Site> {
    let program = &*pair.programs[ORIGINAL];
    let cfgs = program.defined().map(|(id, routine)| (id, Some(Cfg::new(routine)))).collect();
    let deciding = program.defined().map(|(id, routine)| (id, deciding(routine))).collect();
    let mut finder = Finder {
        program,
        cfgs,
        deciding,
        values: FxHashMap::default(),
        mark: None,
        blocks: 0,
        last: None,
        found: None,
    };
    given.replay(pair, ORIGINAL, Size::of(program).for_original(steps), &mut io::sink(), &mut finder);
    finder.found
}

/// The variables that may decide whether a run goes on: those behind a test, or behind a statement that may fail.
fn deciding(routine: &Routine) -> BitSet {
    let mut sources: SecondaryMap<VarId, Vec<VarId>> = SecondaryMap::new();
    let mut waiting = Vec::new();
    for instr in routine.instrs() {
        let is_safe = match instr {
            Instr::Assign { value: Expr::Copy(_), .. } | Instr::Phi(_) => true,
            Instr::Assign { value: Expr::Binary(op, ..), .. } => {
                matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)
            }
            Instr::Print(print)
                if print.items.iter().all(|item| !matches!(item, Item::Value(arg) if arg.ty == Type::Integer)) =>
            {
                continue;
            }
            _ => false,
        };
        match instr.dest().filter(|&dest| is_safe && routine[dest].ty != Type::Integer) {
            Some(dest) => instr.each_use(|var| sources[dest].push(var)),
            None => instr.each_use(|var| waiting.push(var)),
        }
        // A load may read a variable without naming it.
        instr.each_operand(|operand| waiting.extend(if let Operand::Addr(var) = operand { Some(var) } else { None }));
    }
    let mut deciding = BitSet::new();
    while let Some(var) = waiting.pop() {
        deciding.insert(var.index());
        waiting.append(&mut sources[var]);
    }
    deciding
}

struct Finder<'p> {
    program: &'p Program,
    cfgs: SecondaryMap<RoutineId, Option<Cfg>>,
    deciding: SecondaryMap<RoutineId, BitSet>,
    /// What has been assigned since the last block that was not quiet.
    values: FxHashMap<VarId, Value>,
    /// A block, and the values on entering it. It moves on each time the count of blocks doubles.
    mark: Option<(BlockId, FxHashMap<VarId, Value>)>,
    blocks: u64,
    last: Option<(RoutineId, BlockId)>,
    found: Option<Site>,
}

impl Observer for Finder<'_> {
    fn entered(&mut self, id: RoutineId, block: BlockId) {
        let (routine, cfg) = (&self.program[id], self.cfgs[id].as_ref().expect("it has a body"));
        let is_quiet = cfg.stmts(block).iter().all(|&stmt| match &routine[stmt].instr {
            Instr::Store { .. } | Instr::Call(_) | Instr::Input { .. } | Instr::Alloc { .. } | Instr::Free(_) => false,
            instr if instr.is_open() => false,
            instr => instr.dest().is_none_or(|dest| routine[dest].storage == Storage::Local),
        });
        // A call may have returned since the last block, and another begun. Nothing calls a fragment.
        let routine_is_fragment = routine.kind == RoutineKind::Fragment;
        let is_same_call = self.last.replace((id, block)).is_some_and(|(routine, last)| {
            routine == id && (routine_is_fragment || cfg.succs(last).all(|next| next != cfg.exit()))
        });
        if !is_quiet || !is_same_call {
            (self.mark, self.blocks) = (None, 0);
            self.values.clear();
        } else if self.mark.as_ref().is_some_and(|(marked, values)| *marked == block && *values == self.values) {
            self.found.get_or_insert(Site { routine: id, stmt: cfg.stmts(block)[0] });
        } else {
            self.blocks += 1;
            if self.blocks.is_power_of_two() {
                self.mark = Some((block, self.values.clone()));
            }
        }
    }

    fn assigned(&mut self, _: Site, owner: RoutineId, datum: Datum) {
        if self.deciding[owner].contains(datum.var.index()) {
            self.values.insert(datum.var, datum.value);
        }
    }
}
