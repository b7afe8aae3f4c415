//! Matches the inputs and results of two programs.

mod subprogram;
mod zeros;

use std::borrow::Cow;

use do10_backend::riscv::simulator::harness::Harness;
use do10_ir::run::{Calls, Cause, Machine, Mode, Site, Watch, needs_stand_in, with_stand_ins};
use do10_ir::{
    Bound, Covered, Expr, Instr, Operand, Program, Routine, RoutineKind, SecondaryMap, Shape, Storage, Type, UnaryOp,
    VarId, Variable, interface,
};
use itertools::Itertools;

pub(crate) use subprogram::{Subprogram, reachable};

use super::allowance::Size;
use super::assembly::{Answer, Simulation};
use super::player::Player;
use super::{Assembly, End, ORIGINAL, OTHER, Obstacle, Rules, Statement, Verdict, instrs};

/// Two programs that can each be run, and that have the same results.
#[derive(Clone)]
pub(crate) struct Pair<'p> {
    pub programs: [Cow<'p, Program>; 2],
    /// Assembly that is run in the other's place. The other program then only names its inputs and results.
    pub answer: Option<Answer<'p>>,
    /// The subprogram that a fragment was written to call.
    pub routine: Option<String>,
    pub calls: Calls,
    /// Whether further calls might go otherwise, so that agreeing on these proves nothing.
    pub keeps_values: bool,
    pub rules: Rules,
    /// Whether either has an `if ?`, or calls a routine that it does not define.
    pub needs_stand_ins: bool,
    /// Whether the input that they leave unread matters, as it does to whoever called a subprogram.
    pub compares_unread: bool,
    pub slots: Vec<Slot>,
    /// The slot of each input of each program.
    pub slot_of: [SecondaryMap<VarId, Option<u32>>; 2],
    /// The other program's name for each of the original's results.
    pub twins: SecondaryMap<VarId, Option<VarId>>,
    /// Those that had to be declared here, since the other never mentions them.
    pub added: Vec<VarId>,
    /// The variables that the original, if it is a fragment, takes to start at zero.
    zeros: Vec<VarId>,
}

/// An input of either program or of both.
#[derive(Clone)]
pub(crate) struct Slot {
    pub vars: [Option<VarId>; 2],
    pub ty: Type,
    pub filling: Filling,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Filling {
    Scalar,
    /// An element gets its value when a run first touches it.
    Lazy,
    /// An array whose length the program asks for, which is as long as its filling.
    Measured,
}

impl<'p> Pair<'p> {
    /// The two programs as they stand.
    pub(super) fn whole(original: &'p Program, other: &'p Program, rules: Rules) -> Result<Pair<'p>, String> {
        Pair::new([Cow::Borrowed(original), Cow::Borrowed(other)], None, Calls::ONCE, rules)
    }

    fn new(
        mut programs: [Cow<'p, Program>; 2],
        routine: Option<String>,
        calls: Calls,
        rules: Rules,
    ) -> Result<Pair<'p>, String> {
        programs[OTHER].entry().ok_or("the other has no fragment or main program to run")?;
        let calls_outside = programs.iter().any(|program| instrs(program).any(|instr| needs_stand_in(program, instr)));
        if calls_outside {
            programs = [ORIGINAL, OTHER].map(|side| Cow::Owned(with_stand_ins(&programs[side], &programs[ORIGINAL])));
        }
        let needs_stand_ins = calls_outside || programs.iter().any(|program| open_tests(program) > 0);
        let reads =
            programs.iter().flat_map(|program| instrs(program)).any(|instr| matches!(instr, Instr::Input { .. }));
        let compares_unread = routine.is_some() && reads;
        let (slots, slot_of, twins, added, zeros) = Default::default();
        let mut pair = Pair {
            programs,
            answer: None,
            routine,
            calls,
            keeps_values: false,
            rules,
            needs_stand_ins,
            compares_unread,
            slots,
            slot_of,
            twins,
            added,
            zeros,
        };
        pair.match_results()?;
        pair.match_kinds();
        pair.settle_zeros();
        pair.match_inputs()?;
        Ok(pair)
    }

    /// The pair with this assembly, if any, as the other program. `file` is the original with all its routines.
    pub(crate) fn played_by(mut self, assembly: Option<&'p Assembly>, file: &Program) -> Result<Pair<'p>, String> {
        let Some(assembly) = assembly else { return Ok(self) };
        if self.needs_stand_ins {
            return Err(
                "the original has an `if ?` or an undefined routine, which nothing can play for assembly".into()
            );
        }
        let harness = match self.routine {
            Some(_) => Harness::calling(&self.programs[OTHER], file, &assembly.image)?,
            None => Harness::whole(&self.programs[OTHER], &assembly.image)?,
        };
        self.answer = Some(Answer { assembly, harness, keeps_values: Default::default() });
        Ok(self)
    }

    /// Whether the other is a subprogram in assembly, and the runs so far show that it keeps values.
    pub(crate) fn is_seen_to_keep_values(&self) -> bool {
        self.routine.is_some() && self.answer.as_ref().is_some_and(|answer| answer.keeps_values.get())
    }

    /// The assembly that runs on one side, if any does.
    pub(super) fn assembly(&self, side: usize) -> Option<&Assembly> {
        self.answer.as_ref().filter(|_| side == OTHER).map(|answer| answer.assembly)
    }

    /// What runs one side. Only an answer's INTEGERs are wide.
    pub(crate) fn player(&self, side: usize, watch: Watch) -> Player<'_> {
        if let Some(answer) = self.answer.as_ref().filter(|_| side == OTHER) {
            return Player::Simulator(Simulation::new(answer, watch > Watch::Nothing));
        }
        let mode = Mode { watch, wide: self.rules.is_answer && side == OTHER, stand_ins: self.needs_stand_ins };
        Player::Interpreter(
            Machine::in_mode(&self.programs[side], mode).expect("both programs of a pair can run").into(),
        )
    }

    pub(crate) fn size(&self, side: usize) -> Size {
        let size = Size::of(&self.programs[side]);
        self.assembly(side).map_or(size, |assembly| size.as_assembly(&assembly.image))
    }

    pub(crate) fn statement(&self, side: usize, site: Site) -> Statement {
        self.assembly(side).map_or_else(|| Statement::new(&self.programs[side], site), |it| it.statement(site))
    }

    /// The `n`th `if ?` that one program meets goes the way of the `n`th that the other meets. A program that has rightly
    /// dropped one falls out of step, so then a difference shows nothing.
    pub(crate) fn vetted(&self, verdict: Verdict) -> Verdict {
        let [ours, theirs] = self.programs.each_ref().map(|program| open_tests(program));
        match verdict {
            Verdict::Differs(_) if ours != theirs || ours > 0 && !self.rules.is_answer => {
                Verdict::CouldNotTest(Obstacle::Mismatch(
                    "they differ when their `if ?` are taken to match, in order, but these may not match".into(),
                ))
            }
            // On a real machine the library may have what the simulator's lacks.
            Verdict::Differs(ref difference)
                if let (Some(_), End::Failed(failure)) = (&self.answer, &difference.runs[OTHER].end)
                    && failure.cause == Cause::Unrunnable =>
            {
                Verdict::CouldNotTest(Obstacle::Mismatch(format!("the other cannot be run: {failure}")))
            }
            verdict => verdict,
        }
    }

    pub(super) fn entry(&self, side: usize) -> &Routine {
        let program = &self.programs[side];
        &program[program.entry().expect("both programs of a pair can run")]
    }

    /// The results are the original's, whatever the other says of its own.
    fn match_results(&mut self) -> Result<(), String> {
        let mut results = Vec::new();
        for var in self.entry(ORIGINAL).results.clone() {
            if self.entry(OTHER).kind != RoutineKind::Fragment {
                return Err("the original is a fragment with results, but the other is a main program".into());
            }
            let variable = &self.entry(ORIGINAL)[var];
            self.twins[var] = match self.twin(var)? {
                None if variable.is_scalar() => {
                    let scalar = Variable::scalar(variable.name.clone(), variable.ty);
                    let added = self.other_mut().declare(scalar);
                    self.added.push(added);
                    Some(added)
                }
                twin => twin,
            };
            if !self.start_alike(var) {
                let name = &self.entry(ORIGINAL)[var].name;
                return Err(format!("the two programs do not give the result `{name}` the same initial values"));
            }
            results.extend(self.twins[var]);
        }
        if results.iter().sorted().ne(self.entry(OTHER).results.iter().sorted()) {
            interface::set_results(self.other_mut(), results.clone());
        }
        if results != self.entry(OTHER).results {
            self.other_mut().results = results;
        }
        Ok(())
    }

    /// Bare statements that replace a main program are one, and so nothing gives them inputs.
    fn match_kinds(&mut self) {
        let original = self.entry(ORIGINAL);
        if original.kind == RoutineKind::Main && original.params.is_empty() && self.entry(OTHER).kind != original.kind {
            let other = self.other_mut();
            (other.kind, other.inputs) = (RoutineKind::Main, Vec::new());
        }
    }

    fn match_inputs(&mut self) -> Result<(), String> {
        let matched = self.matched_inputs()?;
        let mut instrs = self.programs.iter().flat_map(|program| instrs(program));
        let measures =
            instrs.any(|instr| matches!(instr, Instr::Assign { value: Expr::Unary(UnaryOp::Length, _), .. }));
        for vars in matched {
            let variables = || (0..2).filter_map(|side| Some(&self.entry(side)[vars[side]?]));
            let first = variables().next().expect("it is an input of one of them");
            let filling = match first.shape {
                Shape::Scalar => Filling::Scalar,
                Shape::Cells if measures && variables().all(|variable| variable.storage == Storage::Local) => {
                    Filling::Measured
                }
                _ => Filling::Lazy,
            };
            // Whatever is given must fit both.
            let ty = variables().map(|variable| variable.ty).min().expect("there is one");
            if ty != first.ty && first.is_scalar() && !first.temporary && vars[ORIGINAL].is_some() {
                return Err(format!(
                    "the other declares the input `{}` too narrow for the original's values",
                    first.name
                ));
            }
            for (slot_of, var) in self.slot_of.iter_mut().zip(vars) {
                var.inspect(|&var| slot_of[var] = Some(self.slots.len() as u32));
            }
            self.slots.push(Slot { vars, ty, filling });
        }
        Ok(())
    }

    /// Each input of either program, with its name in both.
    fn matched_inputs(&self) -> Result<Vec<[Option<VarId>; 2]>, String> {
        let (original, other) = (self.entry(ORIGINAL), self.entry(OTHER));
        let mut matched = Vec::new();
        if original.kind == RoutineKind::Main && other.kind == RoutineKind::Main {
            let types = |main: &Routine| main.params.iter().map(|&param| main[param].ty.widened()).collect_vec();
            if types(original) != types(other) {
                return Err("the two main programs take different arguments".into());
            }
            matched.extend(original.params.iter().zip(&other.params).map(|(&a, &b)| [Some(a), Some(b)]));
        } else {
            for var in self.inputs(ORIGINAL) {
                matched.push([Some(var), self.twin(var)?.filter(|&twin| !self.is_preset(OTHER, twin))]);
            }
        }
        // A result or a variable that only the other leaves unassigned may hold anything.
        if original.kind == RoutineKind::Fragment || other.kind == RoutineKind::Fragment && !original.params.is_empty()
        {
            let shared: SecondaryMap<VarId, bool> =
                matched.iter().filter_map(|vars| Some((vars[OTHER]?, true))).collect();
            matched.extend(self.inputs(OTHER).filter(|&var| !shared[var]).map(|var| [None, Some(var)]));
        }
        // Names that share storage are one input.
        let mut covered: [Covered; 2] = Default::default();
        matched.retain(|vars| {
            let is_new = [ORIGINAL, OTHER].map(|side| {
                let variable = &self.entry(side)[vars[side]?];
                Some(covered[side].add(variable.storage, variable.bytes().unwrap_or(0)))
            });
            is_new.contains(&Some(true))
        });

        Ok(matched)
    }

    /// An array that is a result counts, because storing what it already holds is no change.
    fn inputs(&self, side: usize) -> impl Iterator<Item = VarId> {
        let routine = self.entry(side);
        let arrays = routine.results.iter().filter(|&&var| !routine[var].is_scalar());
        let all = routine.params.iter().chain(&routine.inputs).chain(arrays).copied().unique();
        all.filter(move |&var| !routine[var].ty.is_address() && !self.is_preset(side, var))
    }

    /// Whether DATA agrees on a fragment's array that is a result. Runs would not tell, since they report only the
    /// elements that changed.
    fn start_alike(&self, result: VarId) -> bool {
        let data = |side: usize, var: VarId| self.programs[side].data(&self.entry(side)[var]);
        self.routine.is_some()
            || self.entry(ORIGINAL)[result].is_scalar()
            || data(ORIGINAL, result) == self.twins[result].map_or(Vec::new(), |twin| data(OTHER, twin))
    }

    /// Whether DATA gives it its value. By the time a subprogram is called, though, COMMON may hold anything.
    fn is_preset(&self, side: usize, var: VarId) -> bool {
        self.routine.is_none() && !self.programs[side].data(&self.entry(side)[var]).is_empty()
    }

    /// The other program's variable of the same name, if it has one that matters.
    fn twin(&self, var: VarId) -> Result<Option<VarId>, String> {
        let (original, other) = (self.entry(ORIGINAL), self.entry(OTHER));
        let name = &original[var].name;
        let any_case = || other.vars().keys().find(|&twin| other[twin].name.eq_ignore_ascii_case(name));
        let is_free = |&twin: &VarId| original.lookup(&other[twin].name).is_none();
        let Some(twin) = other.lookup(name).or_else(|| any_case().filter(is_free)) else { return Ok(None) };
        if layout(&original[var]) == layout(&other[twin]) {
            return Ok(Some(twin));
        }
        let mut mentioned = other[twin].is_scalar() || original[var].is_scalar();
        for instr in other.instrs() {
            instr.each_operand(|operand| mentioned |= operand == Operand::Addr(twin));
        }
        if mentioned { Err(format!("the two programs do not give `{name}` the same type and shape")) } else { Ok(None) }
    }

    fn other_mut(&mut self) -> &mut Routine {
        let program = self.programs[OTHER].to_mut();
        let entry = program.entry().expect("both programs of a pair can run");
        &mut program.routines[entry]
    }
}

fn open_tests(program: &Program) -> usize {
    instrs(program).filter(|instr| instr.is_open()).map(|instr| instr.targets().len().max(2) - 1).sum()
}

/// What must agree for two variables to hold the same values in the same places.
fn layout(variable: &Variable) -> (Type, bool, Vec<Option<i64>>) {
    let constant = |bound: &Bound| if let Bound::Const(n) = bound { Some(*n) } else { None };
    match &variable.shape {
        Shape::Array(dimensions) => {
            let leading = dimensions.iter().rev().skip(1).filter_map(|dimension| dimension.upper.as_ref());
            (variable.ty, false, dimensions.iter().map(|d| &d.lower).chain(leading).map(constant).collect())
        }
        Shape::Cells => (variable.ty, false, Vec::new()),
        Shape::Scalar => (variable.ty.widened(), true, Vec::new()),
    }
}
