//! What a routine does on its way in and on its way out, apart from making its frame.

use do10_ir::machine::{Bank, Instruction, Op, Passing, Reg, RegSet, Region, Stage, Symbol, extent, passing};
use do10_ir::{
    BinaryOp, Cfg, Editor, EntityRef, Instr, Operand, Position, Routine, RoutineKind, Shape, StepEditor, Type, Value,
    VarId, Way, because,
};
use itertools::Itertools;
use smol_str::format_smolstr;

use super::calls::Argument;
use super::emit::Emitter;
use crate::analysis::machine::{Forest, Ground, NodeId, Residence};
use crate::pass::Context;
use crate::rewrite::declare_named;

/// Up to this many bytes are cleared by stores, and more by `memset`.
const MOST_CLEARED_IN_LINE: u64 = 64;

/// What is found out before the first edit.
pub(super) struct Ends {
    /// The variables whose first values may be read.
    live: Vec<VarId>,
    /// The arrays that its statements name.
    arrays: Vec<VarId>,
    on_heap: Vec<VarId>,
    /// A fragment's results that are kept in registers, and so must be stored at the end.
    results: Vec<VarId>,
    runs_off_the_end: bool,
    /// A fragment that may end with a value or without one says which in `a1`.
    may_lack_value: bool,
    /// The registers that wait at the common exit with the value and with that flag.
    returned: Vec<Reg>,
}

impl Ends {
    pub(super) fn new(routine: &Routine, cx: &Context, forest: &Forest) -> Ends {
        let (cfg, aliases, liveness) = (cx.cfg(routine), cx.aliases(routine), cx.liveness(routine));
        let mut arrays = Vec::new();
        for instr in routine.instrs() {
            instr.each_operand(|operand| match operand {
                Operand::Addr(var) if !routine[var].is_scalar() => arrays.push(var),
                _ => {}
            });
        }
        let arrays = arrays.into_iter().sorted().dedup().collect_vec();
        let is_on_heap = |var: &VarId| forest.residents[var.index()].residence == Residence::Heap;
        let on_heap = arrays.iter().copied().filter(is_on_heap).collect_vec();

        let is_live = |&var: &VarId| liveness.is_live_in(Cfg::ENTRY, aliases.place(var));
        let sized = arrays.iter().filter(|var| cx.whole.asks_lengths || is_on_heap(var));
        let bounds = sized.flat_map(|&array| routine[array].bound_variables());
        let runs_off_the_end = cfg.edges_into(cfg.exit()).any(|edge| match edge.way {
            Way::Fall => true,
            Way::Jump(id) => !matches!(routine[id].instr, Instr::Return(_) | Instr::Stop),
        });
        let lacks_value = runs_off_the_end || routine.instrs().any(|instr| *instr == Instr::Return(None));
        let is_stored = |&var: &VarId| forest.is_in_register(var) && !routine[var].ty.is_address();
        Ends {
            live: routine.vars().keys().filter(is_live).chain(bounds).sorted().dedup().collect(),
            results: routine.results.iter().copied().filter(is_stored).collect(),
            may_lack_value: routine.kind == RoutineKind::Fragment && lacks_value,
            returned: Vec::new(),
            runs_off_the_end,
            arrays,
            on_heap,
        }
    }
}

impl Emitter<'_> {
    pub(super) fn fix_cell_units(&self, edit: &mut Editor) {
        for &array in self.ends.arrays.iter().filter(|&&array| edit[array].shape == Shape::Cells).collect_vec() {
            let address = Operand::Addr(array);
            let (unit, size) = (self.forest.pointee(address).unit, edit[array].ty.size() as usize);
            let mut step = match self.cx.whole.cell_units.ground(self.cx.points_to, self.cx.id, address) {
                Ground::Multiples => edit.step(because!(
                    "bytes",
                    "every offset into {array} is a multiple of {size}, so they count bytes",
                    array,
                    size
                )),
                Ground::Declared => edit.step(because!(
                    "bytes-shared",
                    "pointers link {array} with a declared array, so its offsets must count bytes too",
                    array
                )),
                Ground::Uneven => edit.step(because!(
                    "cells",
                    "an offset into {array}, or into an array that pointers link with it, is not known to be a multiple \
                     of {unit}, so offsets count elements and are multiplied by that",
                    array,
                    unit = unit as usize
                )),
                Ground::Allocated => edit.step(because!(
                    "cells-shared",
                    "pointers link {array} with allocated storage, so its offsets count elements too, and are \
                     multiplied by {unit}",
                    array,
                    unit = unit as usize
                )),
            };
            step.set_cell_unit(array, unit);
        }
    }

    pub(super) fn enter(&mut self, edit: &mut Editor) {
        let mut step = edit.step(because!(
            "entry",
            "on entry, whatever may be read gets its first value: from the caller, from memory, or else zero"
        ));
        step.reach(Stage::Selected);
        self.forest.at = None;
        self.receive_arguments(&mut step);
        for var in self.ends.live.clone() {
            if !step.params.contains(&var) {
                self.first_value(&mut step, var);
            }
        }
        for array in self.ends.arrays.clone() {
            self.set_up_array(&mut step, array);
        }
        let mut at = Position::Start;
        for (_, instruction) in self.take() {
            at = Position::After(step.insert(at, instruction.into()));
        }
    }

    fn receive_arguments(&mut self, step: &mut StepEditor) {
        let params = step.params.clone();
        let is_reference = |&var: &VarId| self.forest.residents[var.index()].residence == Residence::Reference;
        let by_reference = params.iter().map(is_reference).collect_vec();
        let type_of =
            |(&var, &by_reference): (&VarId, &bool)| if by_reference { step[var].ty.address() } else { step[var].ty };
        let types = params.iter().zip(&by_reference).map(type_of).collect_vec();
        let places = passing(types.iter().map(|&ty| Bank::of(ty)));
        let is_named = named(step);
        for (((param, ty), place), by_reference) in params.into_iter().zip(types).zip(places).zip(by_reference) {
            let receive = |emitter: &mut Self, step: &mut StepEditor, reg| emitter.push(received(step, reg, ty, place));
            if by_reference && is_named[param.index()] {
                self.pointers[param] = declare_named(step, format_smolstr!("&{}", step[param].name), ty).into();
                receive(self, step, self.pointers[param]);
            } else if !by_reference && self.ends.live.binary_search(&param).is_ok() {
                self.assign(step, param, receive);
            }
        }
    }

    /// Storage that outlasts the call has its value already.
    fn first_value(&mut self, step: &mut StepEditor, var: VarId) {
        let ty = step[var].ty;
        let is_input = step.kind == RoutineKind::Fragment && (!step[var].temporary || step.inputs.contains(&var));
        match self.forest.residents[var.index()].residence {
            Residence::Register if is_input => {
                self.push(own_label(Instruction::load(ty, var.into(), Reg::ZERO, 0), var))
            }
            Residence::Register => _ = self.operand(step, Value::zero(ty).into(), Some(var.into())),
            Residence::Frame => self.clear(step, var),
            _ => {}
        }
    }

    fn clear(&mut self, step: &mut StepEditor, var: VarId) {
        let (bytes, region) = (extent(&step[var]).bytes, self.forest.pointee(Operand::Addr(var)).region);
        if bytes > MOST_CLEARED_IN_LINE {
            let arguments = vec![Argument::Address(Symbol::Slot(var)), self.value(0), self.value(bytes as i64)];
            return self.call_library(step, "memset", arguments);
        }
        for offset in (0..bytes).step_by(8) {
            let ty = if bytes - offset < 8 { Type::Integer } else { Type::Integer8 };
            self.push(Instruction::store(ty, Reg::ZERO, Reg::SP, offset as i64).at(Symbol::Slot(var)).within(region));
        }
    }

    fn set_up_array(&mut self, step: &mut StepEditor, array: VarId) {
        let (residence, below) = (self.forest.residents[array.index()].residence, extent(&step[array]).below as i64);
        if residence == Residence::Heap {
            let pointer = declare_named(step, format_smolstr!("&{}", step[array].name), step[array].ty.address());
            let arguments = vec![Argument::Tree(self.bytes_of(step, array)), self.value(1)];
            self.call(step, Symbol::Library("calloc"), arguments, Some((pointer.into(), Type::Integer8)));
            self.pointers[array] = pointer.into();
            let middle = self.moved_by(array, below);
            self.tree(step, middle, Some(pointer.into()));
        }
        if self.cx.whole.asks_lengths && residence != Residence::Reference {
            let start = Argument::Tree(self.moved_by(array, -below));
            let arguments = vec![start, Argument::Tree(self.bytes_of(step, array)), self.length_of(step, array)];
            self.call_library(step, "do10.note_length", arguments);
        }
    }

    fn moved_by(&mut self, array: VarId, bytes: i64) -> NodeId {
        let address = self.forest.operand(Operand::Addr(array));
        if bytes == 0 {
            return address;
        }
        let bytes = self.forest.operand(bytes.into());
        self.forest.binary(BinaryOp::Add, address, bytes)
    }

    fn bytes_of(&mut self, routine: &Routine, array: VarId) -> NodeId {
        match self.elements(routine, array) {
            Some(elements) => self.forest.scaled(elements, routine[array].ty.size() as i64),
            None => self.forest.operand((extent(&routine[array]).bytes as i64).into()),
        }
    }

    /// How many elements an array has, if its declaration says.
    fn elements(&mut self, routine: &Routine, array: VarId) -> Option<NodeId> {
        let variable = &routine[array];
        if let Some(bytes) = variable.bytes() {
            return Some(self.forest.operand(((bytes / variable.ty.size()) as i64).into()));
        }
        let mut product = None;
        for dimension in variable.dimensions() {
            let length = self.forest.length(&dimension.lower, dimension.upper.as_ref()?);
            product = Some(product.map_or(length, |product| self.forest.binary(BinaryOp::Mul, product, length)));
        }
        product
    }

    /// An array with no end is as long as what a fragment was given for it, which whoever runs it leaves under a label.
    fn length_of(&mut self, step: &mut StepEditor, array: VarId) -> Argument {
        if let Some(elements) = self.elements(step, array) {
            return Argument::Tree(elements);
        }
        if step.kind != RoutineKind::Fragment {
            return self.value(0);
        }
        let length = declare_named(step, format_smolstr!("{} length", step[array].name), Type::Integer8);
        self.push(own_label(Instruction::load(Type::Integer8, length.into(), Reg::ZERO, 0), length));
        Argument::Register(length.into(), Type::Integer8)
    }

    /// A function that is given no value returns zero.
    pub(super) fn return_value(&mut self, step: &mut StepEditor, value: Option<Operand>) {
        let mut values = Vec::from_iter(step.returns.map(|ty| value.unwrap_or(Value::zero(ty).into())));
        if self.ends.may_lack_value && step.returns.is_some() {
            values.push(Value::Logical(value.is_some()).into());
        }
        if self.ends.results.is_empty() && self.ends.on_heap.is_empty() {
            let regs = values.into_iter().enumerate().map(|(nth, value)| {
                let reg = Reg::argument(Bank::of(value.ty(step)), nth);
                self.operand(step, value, Some(reg))
            });
            let ret = ret(regs.collect());
            return self.push(ret);
        }
        for (nth, value) in values.into_iter().enumerate() {
            if nth == self.ends.returned.len() {
                self.ends
                    .returned
                    .push(step.temporary(step.returns.filter(|_| nth == 0).unwrap_or(Type::Logical)).into());
            }
            self.operand(step, value, Some(self.ends.returned[nth]));
        }
        if self.forest.at.is_some() {
            let exit = *self.exit.get_or_insert_with(|| step.label_at(Position::End));
            self.push(Instruction::jump(exit));
        }
    }

    /// The `ret` is never reached, but it ends the block.
    pub(super) fn stop(&mut self) {
        self.push(Instruction::new(Op::Call).at(Symbol::Library("do10.stop")));
        self.push(ret(RegSet::default()));
    }

    pub(super) fn leave(&mut self, edit: &mut Editor) {
        if !self.ends.runs_off_the_end && self.exit.is_none() {
            return;
        }
        let mut step = edit.step(because!("exit", "at its end a routine hands over its results, and returns"));
        self.forest.at = None;
        if self.ends.runs_off_the_end {
            self.return_value(&mut step, None);
            self.place(&mut step, self.exit.map_or(Position::End, Position::BeforeLabel));
        }
        if !self.ends.results.is_empty() || !self.ends.on_heap.is_empty() {
            self.common_exit(&mut step);
            self.place(&mut step, Position::End);
        }
    }

    fn common_exit(&mut self, step: &mut StepEditor) {
        for var in self.ends.results.clone() {
            self.push(own_label(Instruction::store(step[var].ty, var.into(), Reg::ZERO, 0), var));
        }
        for array in self.ends.on_heap.clone() {
            let start = Argument::Tree(self.moved_by(array, -(extent(&step[array]).below as i64)));
            self.call_library(step, "free", vec![start]);
        }
        let mut passed = RegSet::default();
        for (nth, value) in self.ends.returned.clone().into_iter().enumerate() {
            let reg = Reg::argument(value.bank(step), nth);
            self.push(Instruction::copy(value.bank(step), reg, value));
            passed.insert(reg);
        }
        self.push(ret(passed));
    }

    fn place(&mut self, step: &mut StepEditor, at: Position) {
        for (_, instruction) in self.take() {
            step.insert(at, instruction.into());
        }
    }
}

/// A `ret`, like a `call`, keeps the set of registers that it passes in its `imm`.
fn ret(passed: RegSet) -> Instruction {
    Instruction { imm: passed.0 as i64, ..Instruction::new(Op::Ret) }
}

fn own_label(access: Instruction, var: VarId) -> Instruction {
    access.at(Symbol::Static(var)).within(Region::Slot(var))
}

fn received(routine: &Routine, reg: Reg, ty: Type, place: Passing) -> Instruction {
    match place {
        Passing::Register(from) if from.bank(routine) == Bank::of(ty) => Instruction::copy(Bank::of(ty), reg, from),
        Passing::Register(from) => {
            Instruction::immediate(if ty == Type::Real { Op::FmvWX } else { Op::FmvDX }, reg, from, 0)
        }
        Passing::Stack(offset) => {
            Instruction::load(ty.widened_to_register(), reg, Reg::SP, offset).at(Symbol::Incoming).within(Region::Stack)
        }
    }
}

/// For each variable, whether a statement or the bounds of an array name it.
fn named(routine: &Routine) -> Vec<bool> {
    let mut is_named = vec![false; routine.vars().len()];
    for instr in routine.instrs() {
        instr.each_operand(|operand| {
            if let Operand::Var(var) | Operand::Addr(var) = operand {
                is_named[var.index()] = true;
            }
        });
        if let Some(dest) = instr.dest() {
            is_named[dest.index()] = true;
        }
    }
    let own_arrays =
        routine.vars().values().filter(|it| it.storage == do10_ir::Storage::Local && it.shape != Shape::Scalar);
    own_arrays.flat_map(|array| array.bound_variables()).for_each(|var| is_named[var.index()] = true);
    is_named
}
