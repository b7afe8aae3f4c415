//! Typed trees to three-address code, by the textbook's syntax-directed scheme.
//!
//! It is naive on purpose, since the passes need something to do: each operator gets a new temporary, and each
//! element has its address worked out afresh.

mod calls;
mod changes;
mod control;
mod expr;
mod input;
mod memory;
mod transfers;

use do10_ir::{Instr, Label, Operand, Routine, RoutineId, RoutineKind, Span, Type, VarId, interface};
use rustc_hash::{FxHashMap, FxHashSet};

use super::is_generated;
use super::typed::{Block, Body, Kind, Stmt};

struct Lowering<'a> {
    routine: &'a mut Routine,
    body: &'a Body,
    /// For each call of an argument, the routines that it may be.
    candidates: &'a [Vec<RoutineId>],
    /// Of the statement in hand.
    span: Span,
    /// Whether control can arrive at the next statement. A jump that the source did not write is left out if not.
    reachable: bool,
    labels: FxHashMap<u32, Label>,
    jumped_to: FxHashSet<Label>,
    /// The open DO loops, from the outermost.
    loops: Vec<OpenLoop>,
    counters: FxHashSet<VarId>,
    /// Copies, made on entry, of the variables in array bounds that may change later.
    frozen: FxHashMap<VarId, VarId>,
    /// The arguments of the statement function that is being written out.
    formals: Vec<Operand>,
    /// The format of the PRINT in hand.
    format: Option<String>,
    history: input::History,
    /// Where a shared epilogue starts, once it has been written.
    epilogue: Option<Label>,
}

/// Where a loop's CYCLE and EXIT go.
struct OpenLoop {
    cycle: Label,
    exit: Label,
}

pub(crate) fn lower(routine: &mut Routine, body: &Body, candidates: &[Vec<RoutineId>]) {
    let mut lowering = Lowering {
        routine,
        body,
        candidates,
        span: body.header,
        reachable: true,
        labels: FxHashMap::default(),
        jumped_to: FxHashSet::default(),
        loops: Vec::new(),
        counters: FxHashSet::default(),
        frozen: FxHashMap::default(),
        formals: Vec::new(),
        format: None,
        epilogue: None,
        history: input::History::default(),
    };
    lowering.freeze_bounds();
    for (nth, stmt) in body.block.iter().enumerate() {
        lowering.history.begin(nth);
        lowering.stmt(stmt);
    }
    if (body.result.is_some() || !body.epilogue.is_empty()) && lowering.reachable {
        lowering.span = body.end;
        lowering.leave();
    }
    let counters = lowering.counters;
    if routine.kind == RoutineKind::Fragment {
        let mut results = interface::assigned(routine);
        results.retain(|var| !counters.contains(var) && !is_generated(&routine[*var].name));
        interface::set_results(routine, results);
        let mut inputs = std::mem::take(&mut routine.inputs);
        inputs.retain(|&var| !routine[var].ty.is_address() && !is_generated(&routine[var].name));
        routine.inputs = inputs;
    }
}

impl Lowering<'_> {
    fn block(&mut self, block: &Block) {
        for stmt in block {
            self.stmt(stmt);
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.span = stmt.span;
        match &stmt.kind {
            Kind::Label(number) if self.body.targets.contains(number) => {
                let label = self.label(*number);
                self.routine.place_label(label);
                self.reachable = true;
            }
            Kind::Label(_) => {}
            Kind::Assign(place, value) => self.assign(place, |this| this.value(value)),
            Kind::If(arms, otherwise) => self.if_block(arms, otherwise),
            Kind::ArithmeticIf(value, labels) => self.arithmetic_if(value, *labels),
            Kind::Do(control, block) => self.do_loop(control, block),
            Kind::Exit(_) | Kind::Cycle(_) | Kind::Leave | Kind::Goto(_) => {
                let target = self.jump_target(&stmt.kind).expect("it is a jump");
                self.emit(Instr::Goto(target));
            }
            Kind::ComputedGoto(index, labels) => self.computed_goto(index, labels),
            Kind::Select(value, cases) => self.select(value, cases),
            Kind::Call(call) => _ = self.call(call, None),
            Kind::Return => self.leave(),
            // A fragment that stops still has its results.
            Kind::Stop if self.routine.kind == RoutineKind::Fragment => self.leave(),
            Kind::Stop => self.emit(Instr::Stop),
            Kind::Read { items, is_open } => self.read(items, *is_open),
            Kind::Input(place, wanted, operand) => self.input(place, *wanted, operand),
            Kind::Print(format, items) => self.print(format, items),
            Kind::Transfer(items) => self.more_items(items),
            Kind::Signal(format, items) => self.print_items(&Some(format.to_string()), items, true),
            Kind::Allocate(array) => {
                let cells = self.size_in_bytes(*array);
                self.emit(Instr::Alloc { dest: *array, cells, in_bytes: true });
            }
            Kind::Free(array) => self.emit(Instr::Free((*array).into())),
        }
    }

    fn leave(&mut self) {
        /// Each RETURN has its own copy of an epilogue with up to this many statements. They share a longer one.
        const MOST_COPIED: usize = 8;
        if let Some(shared) = self.epilogue {
            return self.emit(Instr::Goto(shared));
        }
        if self.body.epilogue.len() > MOST_COPIED {
            let shared = self.routine.new_label();
            self.routine.place_label(shared);
            self.epilogue = Some(shared);
        }
        self.block(&self.body.epilogue);
        self.emit(Instr::Return(self.body.result.map(Operand::Var)));
    }

    fn emit(&mut self, instr: Instr) {
        self.jumped_to.extend(instr.targets());
        self.reachable = instr.falls_through();
        self.routine.push(instr, self.span);
    }

    fn temporary(&mut self, ty: Type) -> VarId {
        self.routine.declare(self.routine.next_temporary(ty))
    }

    /// `t = value`
    fn compute(&mut self, value: do10_ir::Expr) -> VarId {
        let temporary = self.temporary(value.ty(self.routine).expect("the tree is well typed"));
        self.emit(Instr::assign(temporary, value));
        temporary
    }

    /// The IR's label for one of the source's.
    fn label(&mut self, number: u32) -> Label {
        *self.labels.entry(number).or_insert_with(|| self.routine.new_label())
    }

    /// Places a label that only jumps above it can name, if any does.
    fn land(&mut self, label: Label) {
        if self.jumped_to.contains(&label) {
            self.routine.place_label(label);
            self.reachable = true;
        }
    }

    /// A jump that the source did not write.
    fn go_to(&mut self, label: Label) {
        if self.reachable {
            self.emit(Instr::Goto(label));
        }
    }
}
