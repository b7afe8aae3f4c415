//! What a pass says about itself, and what it is given.

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use do10_ir::machine::Stage;
use do10_ir::run::format::GATHER;
use do10_ir::{Editor, Expr, Instr, Program, Routine, RoutineId, RoutineKind, UnaryOp};
use rustc_hash::FxHashSet;

use crate::Pipeline;
use crate::analysis::machine::CellUnits;
use crate::analysis::{Facts, PointsTo, Precision};
use crate::rewrite::specialise::Plan;

#[derive(Debug)]
pub struct Pass {
    /// As `-p` spells it.
    pub name: &'static str,
    pub title: &'static str,
    /// What it does, in a sentence.
    pub idea: &'static str,
    /// The analyses that it relies on, each named by its type's `VIEW`. Slides show them before it.
    pub relies_on: &'static [&'static str],
    /// Each change rests on its own block alone, so it can be shown without the flow graph.
    pub is_local: bool,
    pub options: Options,
    pub(crate) needs: Needs,
    /// It changes what routines pass to one another, so all that is known of addresses must be found again.
    pub(crate) changes_calls: bool,
    /// A routine in SSA form is still in it afterwards, so the next pass that needs that form need not look.
    pub(crate) keeps_ssa: bool,
    /// If its edits to several routines must agree, this decides them all before `run` makes any.
    pub(crate) plan: Option<fn(&Planning) -> Plan>,
    pub(crate) run: fn(&mut Editor, &Context),
    /// What a pass on loop nests does instead.
    pub(crate) on_loop: crate::nests::Transformation,
}

/// What may follow a pass's name and a colon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Options {
    Words(&'static [&'static str]),
    Number { least: usize, most: usize, default: usize },
}

/// The form that a pass needs its routine in. The pipeline adds the passes that bring it about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needs {
    /// It belongs to the first stage, and works on loop nests.
    Nests,
    Nothing,
    Ssa,
    NoPhis,
    /// No phis, and constants folded into offsets.
    Modes,
    /// It belongs to the machine's stage, and needs the routine to have come at least this far.
    Stage(Stage),
}

impl Pass {
    /// The defaults that a pass's description starts from.
    pub(crate) const PLAIN: Pass = Pass {
        name: "",
        title: "",
        idea: "",
        relies_on: &[],
        is_local: false,
        options: Options::Words(&[]),
        needs: Needs::Nothing,
        changes_calls: false,
        keeps_ssa: false,
        plan: None,
        run: |_, _| {},
        on_loop: |_, _, _| Ok(()),
    };

    /// Whether it makes machine code or works on it. Such passes run after all the others.
    pub fn is_machine(&self) -> bool {
        matches!(self.needs, Needs::Stage(_))
    }

    /// Whether it works on DO loops and subscripts. Such passes run before all the others.
    pub fn is_for_nests(&self) -> bool {
        self.needs == Needs::Nests
    }

    /// Whether it can run only on what another of the machine's passes makes.
    pub(crate) fn needs_result_of(&self, other: &Pass) -> bool {
        match (self.needs, other.name) {
            (Needs::Stage(stage), "select") => stage >= Stage::Selected,
            (Needs::Stage(stage), "allocate") => stage >= Stage::Allocated,
            _ => false,
        }
    }

    /// The pass with this name, which may carry an option.
    pub fn named(name: &str) -> Option<&'static Pass> {
        let bare = name.split([':', '@']).next()?;
        crate::PASSES.iter().copied().find(|pass| pass.name == bare)
    }
}

/// What a pass makes its plan from.
pub(crate) struct Planning<'a> {
    pub(crate) program: &'a Program,
    pub(crate) precision: Precision,
    pub(crate) option: &'a str,
    pub(crate) whole: &'a WholeProgram,
}

/// One round of a pass on one routine. It reads as the routine's [`Facts`].
pub(crate) struct Context<'a> {
    pub(crate) facts: Facts<'a>,
    /// The other routines. The one being edited is empty here.
    pub(crate) program: &'a Program,
    /// What followed the colon, or nothing.
    pub(crate) option: &'a str,
    /// Counts from 0.
    pub(crate) round: usize,
    pub(crate) whole: &'a WholeProgram,
    pub(crate) wants_another: Cell<bool>,
}

impl Context<'_> {
    /// Asks for another round, on fresh analyses, if this one changes anything.
    pub(crate) fn again(&self) {
        self.wants_another.set(true);
    }

    /// The option of a pass that takes a number.
    pub(crate) fn number(&self, pass: &Pass) -> usize {
        let Options::Number { default, .. } = pass.options else { unreachable!("{} takes no number", pass.name) };
        self.option.parse().unwrap_or(default)
    }
}

impl<'a> Deref for Context<'a> {
    type Target = Facts<'a>;

    fn deref(&self) -> &Facts<'a> {
        &self.facts
    }
}

/// What one run of a pass shares between the routines.
pub(crate) struct WholeProgram {
    /// Nothing outside the file calls its routines: it has a main program or fragment, and is linked with nothing.
    pub(crate) has_entry: bool,
    /// A routine that is not to be inlined, nor fitted to its calls.
    pub(crate) kept: Option<RoutineId>,
    pub(crate) inlined: RefCell<FxHashSet<RoutineId>>,
    pub(crate) plan: Plan,
    /// How many more statements the passes that copy code may add.
    room: Cell<usize>,
    /// These three are found only for `select`, before it has changed any routine.
    pub(crate) cell_units: CellUnits,
    pub(crate) asks_lengths: bool,
    pub(crate) gathers: bool,
}

impl WholeProgram {
    /// A program may grow to two and a quarter times its first size, which leaves room under threefold for the jumps
    /// and copies that other passes add. Tiny programs get a little more, and `-O3` eight times as much.
    pub(crate) fn new(program: &Program, original_size: usize, pipeline: &Pipeline, pass: &Pass) -> WholeProgram {
        let largest = (original_size * 9 / 4).max(original_size + 40) * if pipeline.is_lavish { 8 } else { 1 };
        let is_external =
            |instr: &Instr| matches!(instr, Instr::Call(call) if program[call.callee].kind == RoutineKind::External);
        let is_linked = || {
            pass.changes_calls
                && pipeline.reaches_machine()
                && program.routines.values().flat_map(Routine::instrs).any(is_external)
        };
        WholeProgram {
            has_entry: program.entry().is_some() && !is_linked(),
            kept: pipeline.kept,
            inlined: RefCell::default(),
            plan: Plan::default(),
            room: Cell::new(largest.saturating_sub(program.size())),
            cell_units: CellUnits::default(),
            asks_lengths: false,
            gathers: false,
        }
    }

    pub(crate) fn prepare_selection(&mut self, program: &Program, points_to: &PointsTo) {
        let mut values = program.routines.values().flat_map(Routine::instrs).filter_map(Instr::value);
        self.asks_lengths = values.any(|value| matches!(value, Expr::Unary(UnaryOp::Length, _)));
        let is_gather = |instr: &Instr| matches!(instr, Instr::Print(print) if print.format.as_deref() == Some(GATHER));
        self.gathers = program.routines.values().flat_map(Routine::instrs).any(is_gather);
        self.cell_units = CellUnits::new(program, points_to);
    }

    /// Takes room for this many statements, if there is that much left.
    pub(crate) fn spend(&self, statements: usize) -> bool {
        let Some(left) = self.room.get().checked_sub(statements) else { return false };
        self.room.set(left);
        true
    }
}
