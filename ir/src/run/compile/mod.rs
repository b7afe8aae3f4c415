//! Translates statements into flat code.

mod cache;
mod counts;
mod frame;
mod fuse;
mod jumps;
mod operations;
mod usage;

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::code::{self, Code, Frame, Home, Kind, Op, Origin, Output, Reg, StandIn};
use super::format::Format;
use super::{Mode, Watch};
use crate::{
    Arg, BlockId, Call, Cfg, Dialect, Instr, Item, Operand, Print, Program, Routine, RoutineId, RoutineKind,
    SecondaryMap, Shape, StmtId, Storage, Type, VarId, Variable, Way, interface,
};

pub(crate) fn compile(program: &Program, entry: RoutineId, mode: Mode, has_cache: bool) -> Code<'_> {
    let mut areas = vec![0];
    for area in program.areas.values() {
        areas.push(area.bytes.min(u32::MAX.into()).next_multiple_of(8) + areas[areas.len() - 1]);
    }
    let is_careful = mode != Mode::default() || program.dialect == Dialect::Bril;
    let mut code = Code {
        program,
        entry,
        mode,
        is_careful,
        objects_stay: !is_careful && program.routines.values().all(keeps_objects_still),
        has_cache,
        areas,
        ops: Vec::new(),
        origins: Vec::new(),
        frames: SecondaryMap::new(),
        widest: 0,
        homes: SecondaryMap::new(),
        statics: Vec::new(),
        locals: Vec::new(),
        calls: Vec::new(),
        switches: Vec::new(),
        prints: Vec::new(),
        stand_ins: Vec::new(),
    };
    for (id, routine) in program.defined() {
        let cfg = Cfg::new(routine);
        let mut usage = usage::usage(routine, &cfg);
        // Only memory knows whether it has been assigned.
        if routine.forbids_unassigned() || mode.watch > Watch::Nothing && routine.kind != RoutineKind::Fragment {
            for var in interface::read_before_assigned(routine).into_iter().filter(|var| !routine.params.contains(var))
            {
                (usage[var].address_taken, usage[var].is_plain) = (true, false);
            }
        }
        if has_cache {
            cache::keep_arrays(routine, &mut usage);
        }
        let mut instrs: Vec<_> = routine.instrs().map(Cow::Borrowed).collect();
        let on_entry =
            if mode.watch == Watch::Nothing { fuse::fuse(routine, &cfg, &usage, &mut instrs) } else { Vec::new() };
        let mut compiler = Compiler {
            instrs: &instrs,
            frame: Frame { start: code.ops.len() as u32, ..Frame::default() },
            code: &mut code,
            routine,
            cfg: &cfg,
            origin: Origin { routine: id, stmt: None, counted: 0 },
            homes: SecondaryMap::new(),
            constants: FxHashMap::default(),
            scratch: Vec::new(),
            scratch_used: 0,
            starts: SecondaryMap::new(),
            pending: Vec::new(),
            counts: counts::counts(routine, &cfg),
        };
        compiler.place_variables(&usage);
        compiler.prologue();
        on_entry.into_iter().for_each(|(dest, value)| compiler.assign(dest, value));
        compiler.body();
    }
    code
}

/// An object goes when it is freed, and an array with no end moves as it grows.
fn keeps_objects_still(routine: &Routine) -> bool {
    let is_endless = |variable: &Variable| match &variable.shape {
        Shape::Scalar => false,
        Shape::Array(dimensions) => dimensions.iter().any(|dimension| dimension.upper.is_none()),
        Shape::Cells => true,
    };
    !routine.vars().values().any(|variable| variable.storage == Storage::Local && is_endless(variable))
        && !routine.instrs().any(|instr| matches!(instr, Instr::Free(_)))
}

/// Compiles one routine.
struct Compiler<'a, 'p> {
    code: &'a mut Code<'p>,
    routine: &'p Routine,
    cfg: &'a Cfg,
    /// The statements in listing order, as they are to be run.
    instrs: &'a [Cow<'p, Instr>],
    /// Where the operations now being emitted come from.
    origin: Origin,
    frame: Frame,
    homes: SecondaryMap<VarId, Home>,
    constants: FxHashMap<u64, Reg>,
    /// Registers that hold nothing between statements.
    scratch: Vec<Reg>,
    scratch_used: usize,
    /// Each block's first operation.
    starts: SecondaryMap<BlockId, u32>,
    /// The jumps emitted so far, and the edges that they take.
    pending: Vec<(usize, BlockId, Way)>,
    /// What `counted_above` gives, if some statements are hidden.
    counts: Vec<u32>,
}

impl<'a> Compiler<'a, '_> {
    fn body(mut self) {
        let first_call = self.code.calls.len();
        let mut falls = true;
        for block in self.cfg.blocks() {
            if falls {
                self.phis(block, Way::Fall);
            }
            self.starts[block] = self.code.ops.len() as u32;
            if self.code.mode.watch > Watch::Nothing {
                self.emit(Op::Entered(self.origin.routine, block));
            }
            for &id in self.cfg.stmts(block) {
                self.begin(id);
                self.scratch_used = 0;
                self.statement(id);
                falls = self.routine[id].instr.falls_through();
            }
        }
        self.starts[self.cfg.exit()] = self.code.ops.len() as u32;
        self.leave(None);
        self.resolve_jumps();

        self.code.calls[first_call..].iter_mut().for_each(|call| call.caller_size = self.frame.size);
        self.code.widest = self.code.widest.max(self.frame.size);
        self.code.frames[self.origin.routine] = self.frame;
        if self.origin.routine == self.code.entry {
            self.code.homes = self.homes;
        }
    }

    fn instr(&self, id: StmtId) -> &'a Instr {
        &self.instrs[self.cfg.position(id)]
    }

    fn begin(&mut self, id: StmtId) {
        self.origin = Origin { stmt: Some(id), counted: self.counted_above(self.cfg.position(id) + 1), ..self.origin };
    }

    /// How many of the statements above a position count towards the length of a run.
    fn counted_above(&self, position: usize) -> u32 {
        self.counts.get(position).copied().unwrap_or(position as u32)
    }

    fn statement(&mut self, id: StmtId) {
        let routine = self.routine;
        match self.instr(id) {
            Instr::Assign { dest, value } => self.assign(*dest, *value),
            Instr::Store { base, offset, value } => self.store(*base, *offset, *value),
            Instr::Goto(target) => self.goto(self.cfg.block_at(*target), id),
            Instr::Branch(branch) => self.branch(*branch, id),
            Instr::Switch(switch) => self.switch(switch, id),
            Instr::Choice(targets) => self.choice(targets, id),
            Instr::Call(call) => self.call(call),
            Instr::Return(value) => self.leave(*value),
            Instr::Stop => self.emit(Op::Stop),
            Instr::Print(print) => self.print(print),
            Instr::Input { dest, ends_line, wanted, operand } => {
                if let Some(dest) = *dest {
                    let operand = self.read(operand.unwrap_or(0.into()));
                    self.write_with(dest, |to| Op::Input(*wanted, routine[dest].ty, to, operand));
                }
                if *ends_line {
                    self.emit(Op::EndLine);
                }
            }
            Instr::Alloc { dest, cells, in_bytes } => {
                let cells = self.read(*cells);
                let size = self.routine[*dest].ty.pointee().map_or(0, crate::Type::size) as u8;
                let to = self.destination(Some(*dest));
                self.emit(if *in_bytes { Op::Allocate(to, cells, size) } else { Op::Alloc(to, cells) });
                self.place_allocation(*dest, to);
                self.write(*dest, to, true);
            }
            Instr::Free(address) => {
                let address = self.read(*address);
                self.tell_cache(Op::ForgetArray(address));
                self.emit(Op::Free(address));
            }
            // A phi's work is done on the edges into its block.
            Instr::Phi(_) | Instr::Nop => {}
            Instr::Machine(_) => unreachable!("machine code is for the simulator"),
        }
    }

    fn call(&mut self, call: &Call) {
        let callee = &self.code.program[call.callee];
        if callee.kind == RoutineKind::External {
            return self.stand_in(call);
        }
        let (mut args, mut cells) = (Vec::new(), 0);
        for (&arg, &param) in call.args.iter().zip(&callee.params) {
            let by_reference = callee[param].storage == Storage::Reference;
            let narrow = !by_reference && self.overflows(callee[param].ty);
            let mut value = self.read_as(if narrow { Arg { ty: Type::Integer, ..arg } } else { arg });
            if by_reference && !arg.ty.is_address() {
                let address = self.scratch();
                self.emit(Op::Cell(arg.ty, address, value));
                (value, cells) = (address, cells + 1);
            }
            args.push(value);
        }
        let dest = self.destination(call.dest);
        self.emit(Op::Call(self.code.calls.len() as u32));
        let counted = self.origin.counted;
        self.code.calls.push(code::Call { callee: call.callee, args, dest, cells, counted, caller_size: 0 });
        if let Some(var) = call.dest {
            self.write(var, dest, callee.returns == Some(Type::Integer));
        }
    }

    fn stand_in(&mut self, call: &Call) {
        let result = call.dest.map(|var| self.routine[var].ty);
        // It cannot make up an address.
        let mut made_up = call.args.iter().filter_map(|arg| arg.ty.pointee()).chain(result);
        if !self.code.mode.stand_ins || made_up.any(Type::is_address) {
            return self.emit(Op::Unrunnable);
        }
        let args = call.args.iter().map(|&arg| (arg.ty, self.read_as(arg))).collect();
        let to = self.destination(call.dest);
        self.emit(Op::StandIn(self.code.stand_ins.len() as u32));
        self.code.stand_ins.push(StandIn { callee: call.callee, args, dest: result.map(|ty| (ty, to)) });
        if let Some(var) = call.dest {
            self.write(var, to, true);
        }
    }

    fn leave(&mut self, value: Option<Operand>) {
        if value.is_none() && self.routine.returns.is_some() && self.code.program.dialect == Dialect::Bril {
            return self.emit(Op::NoValue);
        }
        let result = match value.zip(self.routine.returns) {
            Some((value, ty)) => self.read_as(Arg { value, ty }),
            None => self.constant(0),
        };
        self.tell_cache(Op::ForgetLocalArrays);
        self.emit(Op::Return(result, self.origin.counted, value.is_some()));
    }

    fn print(&mut self, print: &Print) {
        let values = print.items.iter().filter_map(|item| match item {
            Item::Value(arg) => Some(self.read_as(*arg)),
            Item::Text(_) => None,
        });
        let output = Output {
            print: print.clone(),
            values: values.collect(),
            format: print.format.as_deref().map(Format::parse),
        };
        self.emit(Op::Print(self.code.prints.len() as u32));
        self.code.prints.push(output);
    }

    fn watch_comparison(&mut self, ty: Type, left: Reg, right: Reg) {
        if self.code.mode.watch > Watch::Nothing && !ty.is_logical() {
            self.emit(Op::Compared(Kind::of(ty), left, right));
        }
    }

    fn emit(&mut self, op: Op) {
        self.code.ops.push(op);
        self.code.origins.push(self.origin);
    }
}
