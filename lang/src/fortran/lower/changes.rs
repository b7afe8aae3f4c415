//! Which variables a part of a routine may change. It decides whether a DO loop's bound needs a copy.

use do10_ir::{Routine, Storage, VarId, Variable};
use rustc_hash::FxHashSet;

use crate::fortran::typed::{Argument, Body, Call, Counter, Designator, Expr, Item, Kind, Loop, Primary, Stmt};

pub(crate) struct Changes<'a> {
    body: &'a Body,
    /// Those that are assigned, read into, or passed to a routine.
    named: FxHashSet<VarId>,
    /// Those of them that more than one statement or item names so.
    pub repeated: FxHashSet<VarId>,
    calls: bool,
}

impl<'a> Changes<'a> {
    pub(super) fn new(body: &'a Body) -> Changes<'a> {
        Changes { body, named: FxHashSet::default(), repeated: FxHashSet::default(), calls: false }
    }

    pub(super) fn of(body: &'a Body) -> Changes<'a> {
        let mut changes = Changes::new(body);
        changes.block(&body.block);
        changes
    }

    pub(crate) fn has_calls(&self) -> bool {
        self.calls
    }

    /// Whether the variable may change, by its own name or another.
    pub(crate) fn reach(&self, routine: &Routine, var: VarId) -> bool {
        let variable = &routine[var];
        if variable.storage == Storage::Local {
            // A jump may leave a loop and come back into it, having changed anything.
            let is_captured = self.calls && self.body.captured.contains(&var);
            return self.named.contains(&var) || is_captured || self.body.jumps_inward && !variable.temporary;
        }
        self.named.contains(&var)
            || self.body.jumps_inward
            || self.calls && (self.body.called || variable.storage != Storage::Reference)
            || self.named.iter().any(|&other| self.may_share_storage(variable, &routine[other]))
    }

    fn may_share_storage(&self, one: &Variable, other: &Variable) -> bool {
        match (one.storage, other.storage) {
            (Storage::Local, _) | (_, Storage::Local) => false,
            (Storage::Area { area, offset }, Storage::Area { area: other_area, offset: other_offset }) => {
                let ends_by =
                    |variable: &Variable, start, at| variable.bytes().is_some_and(|bytes| start + bytes <= at);
                area == other_area && !ends_by(one, offset, other_offset) && !ends_by(other, other_offset, offset)
            }
            // A caller may pass one variable twice, or pass what is in COMMON.
            _ => self.body.called && one.ty == other.ty,
        }
    }

    pub(crate) fn assign(&mut self, var: VarId) {
        if !self.named.insert(var) {
            self.repeated.insert(var);
        }
    }

    pub(crate) fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            match &stmt.kind {
                Kind::Assign(place, value) => {
                    self.place(place);
                    self.expr(value);
                }
                Kind::If(arms, otherwise) => {
                    for arm in arms {
                        self.expr(&arm.condition);
                        self.block(&arm.block);
                    }
                    self.block(otherwise);
                }
                Kind::Do(control, block) => {
                    match control {
                        Loop::Counted(counter) => self.counter(counter),
                        Loop::While(condition) => self.expr(condition),
                        Loop::Forever => {}
                    }
                    self.block(block);
                }
                Kind::Select(value, cases) => {
                    self.expr(value);
                    for case in cases {
                        self.block(&case.block);
                    }
                }
                Kind::ArithmeticIf(value, _) | Kind::ComputedGoto(value, _) => self.expr(value),
                Kind::Call(call) => {
                    self.call(call);
                    for operand in call.operands() {
                        self.expr(operand);
                    }
                }
                Kind::Read { items, .. } => self.items(items, true),
                Kind::Input(place, ..) => self.place(place),
                Kind::Print(_, items) | Kind::Transfer(items) | Kind::Signal(_, items) => self.items(items, false),
                Kind::Allocate(array) | Kind::Free(array) => self.assign(*array),
                Kind::Label(_)
                | Kind::Leave
                | Kind::Exit(_)
                | Kind::Cycle(_)
                | Kind::Goto(_)
                | Kind::Return
                | Kind::Stop => {}
            }
        }
    }

    pub(crate) fn items(&mut self, items: &[Item], reading: bool) {
        for item in items {
            match item {
                Item::Value(value) => self.expr(value),
                Item::Target(place) => self.place(place),
                Item::Array(array) if reading => self.assign(*array),
                Item::Array(_) | Item::Text(_) => {}
                Item::Code(block) => self.block(block),
                Item::Loop(counter, inner) => {
                    self.counter(counter);
                    self.items(inner, reading);
                }
            }
        }
    }

    pub(crate) fn expr(&mut self, expr: &Expr) {
        expr.each_primary(&mut |primary| match primary {
            Primary::Call(call, _) => self.call(call),
            Primary::Inline(index, _) => self.expr(&self.body.statement_functions[*index].value),
            Primary::After(block, _) => self.block(block),
            _ => {}
        });
    }

    fn place(&mut self, place: &Designator) {
        self.assign(place.var);
        for subscript in &place.subscripts {
            self.expr(subscript);
        }
    }

    fn counter(&mut self, counter: &Counter) {
        self.assign(counter.var);
        for limit in counter.limits() {
            self.expr(limit);
        }
    }

    fn call(&mut self, call: &Call) {
        self.calls = true;
        for arg in &call.args {
            if let &Argument::Designator(Designator { var, .. }) | &Argument::Pointer(var) = arg {
                self.assign(var);
            }
        }
    }
}
